/* Measures generated patterns for tests/data/predicted.csv; measure-again runs it.
 *   predict_measure time|count SEED COUNT
 * `count` is for a profiler: it launches each kernel three times, of which the last finds L2 as a
 * timed launch does. */
#include "generator.h"
#include "subject.h"
#include "support/scratch.h"

#include <stdlib.h>
#include <string.h>

enum { COUNTED_LAUNCHES = 3 };

static bool measure(Gpu *gpu, const Phrase *folder, int seed, int number, int launches, Error *error) {
    char *text = generator_pattern(seed, number);
    Subject subject = subject_new(text, folder->text, "", &nominal_hardware);
    Timing timing = {0};
    bool measured = true;
    for (int i = 0; i < launches && measured; i++)
        measured = gpu_await_timing(gpu, subject.report->launch, &timing, error);
    if (measured)
        printf("%d,%d,%s,%s,%.2f\n", seed, number, subject.pattern->title, text_digest(text).text, timing.time_us);
    subject_free(&subject);
    free(text);
    return measured;
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], GPU_PROCESS_ARGUMENT) == 0)
        return gpu_process_main(argv[2]);
    if (argc != 4) {
        fputs("usage: predict_measure time|count SEED COUNT\n", stderr);
        return 2;
    }
    bool once = strcmp(argv[1], "count") == 0;
    int seed = (int)strtol(argv[2], NULL, 10), count = (int)strtol(argv[3], NULL, 10);
    Error error = {0};
    Phrase folder = scratch_make();
    generator_write_table(&folder);
    Gpu *gpu = gpu_start((GpuOptions){.once = once});
    bool measured = gpu || error_no_memory(&error);
    for (int number = 0; number < count && measured; number++)
        measured = measure(gpu, &folder, seed, number, once ? COUNTED_LAUNCHES : 1, &error);
    if (!measured)
        fprintf(stderr, "predict_measure: %s\n", error.message);
    gpu_stop(gpu);
    scratch_remove(&folder);
    return !measured;
}
