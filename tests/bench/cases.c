/* Times of whole patterns, against those of plain CUDA kernels. */
#include "bench.h"
#include "command.h"
#include "csv.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define ALLOWED_PERCENT 10.0

static Phrase case_arguments(const Csv *csv) {
    Phrase arguments = phrase_format("cases/%s.warp", csv_cell(csv, "pattern"));
    Word sets = word_format("%s", csv_cell(csv, "set"));
    char *rest = NULL;
    for (char *set = strtok_r(sets.text, " ", &rest); set; set = strtok_r(NULL, " ", &rest))
        phrase_append(&arguments, " --set %s", set);
    return arguments;
}

static double case_difference(const Bench *bench, const Csv *csv) {
    Phrase arguments = case_arguments(csv);
    double time_us = coalex_measured(bench->data, arguments.text, "time_us");
    double reference = strtod(csv_cell(csv, "time_us"), NULL);
    if (fabs(percent_off(time_us, reference)) > ALLOWED_PERCENT)
        table_note("%+.0f%%: %.1f against %.1f us, %s", percent_off(time_us, reference), time_us,
                   reference, arguments.text);
    return fabs(percent_off(time_us, reference));
}

void bench_cases(const Bench *bench) {
    Csv csv;
    if (!csv_open(&csv, bench->data, "cases.csv"))
        return;
    Series differences = {0};
    while (csv_next(&csv))
        series_add(&differences, case_difference(bench, &csv));
    csv_close(&csv);
    table_at_most(word_format("largest difference of %d (median %.1f)", differences.count,
                              series_quantile(&differences, 0.5))
                      .text,
                  series_quantile(&differences, 1), ALLOWED_PERCENT, "%");
}
