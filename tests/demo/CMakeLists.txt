add_executable(coalex-demo film.c main.c)
target_link_libraries(coalex-demo PRIVATE coalex_view test_support)
set_target_properties(coalex-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(coalex-demo coalex)
