coalex_test(screens screens.c LIBRARIES unit_support)
