add_test(NAME design_includes COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/includes ${PROJECT_SOURCE_DIR})
add_test(NAME design_planted COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/planted ${PROJECT_SOURCE_DIR})
