/* Shared memory: the knobs' speed and the gallery's tiles against plain CUDA kernels, and how
 * quickly a key is answered there. */
#include "bench.h"
#include "command.h"
#include "csv.h"
#include "explorer.h"
#include "table.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define SHARED_PEAK_GBPS 33454.0
#define ALLOWED_PERCENT 5.0

enum { WALKED_STRIDES = 33 };

static double measure_row(Pty *pty, const char *op, const char *elem, const char *stride) {
    Phrase keys =
        phrase_format("r=%s" PTY_ENTER "e=%s" PTY_ENTER "s=%s" PTY_ENTER, op, elem, stride);
    Word name = word_format("%s of %s B at stride %s", op, elem, stride);
    return explorer_measure(pty, keys.text, name.text, LIKELY_SETTLED_SECONDS);
}

/* The row's stride, or NULL if the knobs cannot state it. */
static const char *stride_of(const Csv *csv) {
    const char *op = csv_cell(csv, "op"), *pattern = csv_cell(csv, "pattern");
    if (strcmp(op, "load") != 0 && strcmp(op, "store") != 0)
        return NULL;
    if (strcmp(pattern, "broadcast") == 0)
        return "0";
    return strncmp(pattern, "stride ", strlen("stride ")) == 0 ? pattern + strlen("stride ") : NULL;
}

static void compare_rows(const Bench *bench, Pty *pty) {
    Csv csv;
    if (!csv_open(&csv, bench->data, "bank-bandwidth.csv"))
        return;
    Series differences = {0}, conflict_free = {0};
    while (csv_next(&csv)) {
        const char *stride = stride_of(&csv), *elem = csv_cell(&csv, "elem");
        if (!stride)
            continue;
        bool loads = strcmp(csv_cell(&csv, "op"), "load") == 0;
        double gbps = measure_row(pty, loads ? "read" : "write", elem, stride);
        double off = percent_off(gbps, strtod(csv_cell(&csv, "lane_gbps"), NULL));
        series_add(&differences, fabs(off));
        if (loads && strcmp(stride, "1") == 0)
            series_add(&conflict_free, 100 * gbps / SHARED_PEAK_GBPS);
        if (fabs(off) > ALLOWED_PERCENT)
            table_note("%+.1f%%: %s of %s B at stride %s", off, csv_cell(&csv, "op"), elem, stride);
    }
    csv_close(&csv);
    table_at_least("slowest conflict-free load, of peak", series_quantile(&conflict_free, 0), 95,
                   "%");
    table_at_most(word_format("largest difference over %d settings", differences.count).text,
                  series_quantile(&differences, 1), ALLOWED_PERCENT, "%");
}

static void walk_strides(Pty *pty) {
    measure_row(pty, "read", "4", "0");
    Series milliseconds = {0};
    for (int stride = 1; stride <= WALKED_STRIDES; stride++) {
        Response response = explorer_press(pty, PTY_UP, word_format("stride %d", stride).text);
        series_add(&milliseconds, 1e3 * response.measured_seconds);
        pty_await_quiet(pty, LIKELY_SETTLED_SECONDS);
    }
    table_at_most("key to measured GB/s, median", series_quantile(&milliseconds, 0.5), 10, "ms");
    table_at_most("key to measured GB/s, 95th percentile", series_quantile(&milliseconds, 0.95), 20,
                  "ms");
}

void bench_banks(const Bench *bench) {
    Pty *pty = explorer_open_measured();
    if (!pty)
        return;
    explorer_measure(pty, "f=shared" PTY_ENTER, "shared memory", LIKELY_SETTLED_SECONDS);
    walk_strides(pty);
    compare_rows(bench, pty);
    explorer_close(pty);
}

void bench_tiles(const Bench *bench) {
    static const char *const twins[][2] = {
        {"naive transpose", "naive-transpose.warp"},
        {"tile unpadded", "tiled-transpose"},
        {"tile padded", "tiled-transpose --set PAD=1"},
        {"tile swizzled", "tiled-transpose --set SWIZZLE=1"},
    };
    Csv csv;
    if (!csv_open(&csv, bench->data, "tiles.csv"))
        return;
    while (csv_next(&csv)) {
        for (int i = 0; i < COUNT_OF(twins); i++) {
            if (strcmp(csv_cell(&csv, "kernel"), twins[i][0]) != 0)
                continue;
            double time_us = coalex_measured(bench->data, twins[i][1], "time_us");
            double reference = strtod(csv_cell(&csv, "time_us"), NULL);
            table_at_most(word_format("%s (%.0f us), off plain CUDA", twins[i][0], time_us).text,
                          fabs(percent_off(time_us, reference)), ALLOWED_PERCENT, "%");
        }
    }
    csv_close(&csv);
}
