add_executable(coalex-bench bandwidth.c cases.c command.c counters.c csv.c explorer.c export.c
                            expression.c keys.c main.c model.c sharing.c start.c sweep.c table.c)
target_sources(coalex-bench PRIVATE $<IF:$<BOOL:${measures}>,memcpy.c,memcpy_no_toolkit.c>)
target_include_directories(coalex-bench PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_compile_definitions(coalex-bench PRIVATE DATA_FOLDER="${PROJECT_SOURCE_DIR}/tests/data")
target_link_libraries(coalex-bench PRIVATE coalex_report test_support)
set_target_properties(coalex-bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(coalex-bench coalex)
