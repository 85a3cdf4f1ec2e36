coalex_test(docs_examples examples.c page.c shell.c LIBRARIES terminal_session)
set_tests_properties(docs_examples PROPERTIES TIMEOUT 300)
