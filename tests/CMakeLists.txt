pkg_check_modules(CMOCKA REQUIRED IMPORTED_TARGET cmocka)

# coalex_test(NAME SOURCE... [LIBRARIES LIBRARY...]) adds a cmocka program. Exit status 77 skips it.
function(coalex_test name)
  cmake_parse_arguments(PARSE_ARGV 1 test "" "" LIBRARIES)
  add_executable(${name} ${test_UNPARSED_ARGUMENTS})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src ${PROJECT_SOURCE_DIR}/tests)
  target_link_libraries(${name} PRIVATE coalex_view PkgConfig::CMOCKA ${test_LIBRARIES})
  add_dependencies(${name} coalex)
  add_test(NAME ${name} COMMAND ${name} WORKING_DIRECTORY ${PROJECT_SOURCE_DIR}/tests)
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77
                                          ENVIRONMENT "COALEX=$<TARGET_FILE:coalex>")
endfunction()

file(GLOB suites CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(suite IN LISTS suites)
  get_filename_component(folder ${suite} DIRECTORY)
  add_subdirectory(${folder})
endforeach()
