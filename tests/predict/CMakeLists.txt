add_library(predict_support STATIC generator.c subject.c)
target_link_libraries(predict_support PUBLIC coalex_report test_support)

add_executable(predict_measure measure.c)
target_link_libraries(predict_measure PRIVATE predict_support)
