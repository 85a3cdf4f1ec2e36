add_library(source_support STATIC opened.c)
target_link_libraries(source_support PUBLIC coalex_setting coalex_model test_support PkgConfig::CMOCKA)

foreach(subject dirty programs host variables extensions launches controls compiler compiled safety)
  coalex_test(source_${subject} ${subject}.c LIBRARIES source_support)
endforeach()
