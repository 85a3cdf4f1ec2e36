add_library(unit_support STATIC support.c random_expression.c)
target_link_libraries(unit_support PUBLIC coalex_model PkgConfig::CMOCKA)

foreach(subject atomic census evaluator faults generation hardware_counts knob_model parser position
                random_pattern ranges setting sweep_list table trace)
  coalex_test(unit_${subject} test_${subject}.c LIBRARIES unit_support)
endforeach()
target_compile_definitions(unit_evaluator PRIVATE C_COMPILER="${CMAKE_C_COMPILER}")
