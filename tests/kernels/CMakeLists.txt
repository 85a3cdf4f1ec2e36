add_library(kernel_subjects STATIC subject.c command.c)
target_include_directories(kernel_subjects PUBLIC ${PROJECT_SOURCE_DIR}/src
                                                  ${PROJECT_SOURCE_DIR}/tests)
target_link_libraries(kernel_subjects PUBLIC coalex_report PkgConfig::CMOCKA)
target_compile_definitions(kernel_subjects PRIVATE TOOLKIT_BIN_DIR="${CUDAToolkit_BIN_DIR}")
