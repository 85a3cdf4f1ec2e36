/* How quickly a sweep of 100 points ends. Start-up is over when the first row arrives. */
#include "bench.h"
#include "command.h"
#include "table.h"

static void time_sweep(const Bench *bench, const char *what, const char *arguments) {
    Child sweep = coalex_start(bench->data, phrase_format("sweep --format csv %s", arguments).text);
    if (command_succeeded(&sweep, arguments))
        table_at_most(word_format("100 %s, after start-up (%.2f in all)", what,
                                  sweep.finished - sweep.started)
                          .text,
                      sweep.finished - sweep.first_output, 1.5, "s");
    child_free(&sweep);
}

void bench_sweep(const Bench *bench) {
    time_sweep(bench, "strides", "--vary stride=1..100");
    time_sweep(bench, "params", "cases/array-header.warp --vary HEADER=0..396:4");
}
