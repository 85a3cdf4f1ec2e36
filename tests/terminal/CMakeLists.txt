add_library(terminal_session STATIC session.c)
target_link_libraries(terminal_session PUBLIC test_support PkgConfig::CMOCKA)
if(measures)
  target_compile_definitions(terminal_session PRIVATE
                             DOUBLE_FOLDER="$<TARGET_FILE_DIR:driver_double>")
  add_dependencies(terminal_session driver_double)
endif()

foreach(name IN ITEMS appearance kinds economy painting random_keys slow_link
                      keys measuring missing prompts files edits large kernels lifetime options check
                      reports why teaching sharing other_cards)
  coalex_test(terminal_${name} ${name}.c LIBRARIES terminal_session)
  set_tests_properties(terminal_${name} PROPERTIES TIMEOUT 300)
endforeach()
target_link_libraries(terminal_painting PRIVATE coalex_tui)
