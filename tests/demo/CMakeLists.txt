add_executable(coalex-demo film.c main.c)
target_link_libraries(coalex-demo PRIVATE coalex_view test_support)
set_target_properties(coalex-demo PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(coalex-demo coalex)

coalex_test(demo_scene scene.c LIBRARIES terminal_session)
target_compile_definitions(demo_scene PRIVATE DEMO_PROGRAM="$<TARGET_FILE:coalex-demo>")
add_dependencies(demo_scene coalex-demo)
