coalex_test(screens screens.c LIBRARIES unit_support)
coalex_test(screens_themes themes.c LIBRARIES unit_support)
