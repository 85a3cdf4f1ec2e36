/* How quickly the model counts. */
#include "bench.h"
#include "coalex/embedded.h"
#include "command.h"
#include "table.h"

#include <glob.h>
#include <jansson.h>
#include <math.h>

#define ANSWER_MILLISECONDS 150.0

/* The start of the process is included, and is under a hundredth of the time. */
static void time_exact_count(const Bench *bench, const char *pattern) {
    Child model =
        coalex_start(bench->data, phrase_format("model --exact --format json %s", pattern).text);
    if (command_succeeded(&model, pattern)) {
        json_t *report = json_loads(model.out.text, 0, NULL);
        double requests =
            json_number_value(json_object_get(json_object_get(report, "total"), "requests"));
        table_at_least(word_format("requests a second, %s", pattern).text,
                       requests / (model.finished - model.started) / 1e6, 2, "million");
        json_decref(report);
    }
    child_free(&model);
}

static double answer_milliseconds(const char *pattern) {
    double milliseconds = 1e3 * coalex_seconds(NULL, phrase_format("model %s", pattern).text);
    if (milliseconds > ANSWER_MILLISECONDS)
        table_note("%.0f ms: %s", milliseconds, pattern);
    return milliseconds;
}

void bench_model(const Bench *bench) {
    /* No two of their blocks are provably alike, so every request is evaluated. */
    time_exact_count(bench, "cases/row-gather.warp");
    time_exact_count(bench, "cases/transpose-read.warp");
    Series times = {0};
    glob_t cases = {0};
    if (glob(phrase_format("%s/cases/*.warp", bench->data).text, 0, NULL, &cases) != 0)
        table_failure("no patterns in %s/cases; set COALEX_DATA", bench->data);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        series_add(&times, answer_milliseconds(cases.gl_pathv[i]));
    globfree(&cases);
    Word name;
    const char *text = NULL;
    for (int i = 0; gallery_entry(i, &name, &text); i++)
        series_add(&times, answer_milliseconds(name.text));
    table_at_most(word_format("slowest of %d patterns (median %.0f)", times.count,
                              series_quantile(&times, 0.5))
                      .text,
                  series_quantile(&times, 1), ANSWER_MILLISECONDS, "ms");
}
