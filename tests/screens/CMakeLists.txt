coalex_test(screens screens.c)
