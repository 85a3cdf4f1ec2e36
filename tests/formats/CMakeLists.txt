add_library(formats_support STATIC support.c)
target_link_libraries(formats_support PUBLIC terminal_session)

foreach(name IN ITEMS released lessons limits strangers saving)
  coalex_test(formats_${name} ${name}.c LIBRARIES formats_support)
endforeach()
target_compile_definitions(formats_strangers PRIVATE C_COMPILER="${CMAKE_C_COMPILER}")
