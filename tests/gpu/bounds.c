/* Where ranges prove nothing, a pass on the GPU sizes the buffers and finds invalid threads. */
#include "fixture.h"

#include <string.h>
#include <sys/param.h>

enum { BUFFER_ALIGNMENT = 256 };

static bool needs_check(const Subject *subject) {
    Evaluator *evaluator = evaluator_new(subject->report->build.launch);
    bool proven = evaluator && extents_prove(evaluator, &(Extents){0});
    evaluator_free(evaluator);
    return !proven ||
           subject_fails(subject, "ranges prove it, so it does not test the bounds check");
}

static bool layout_matches(const Subject *subject, const Run *run) {
    const Layout *layout = &run->layout;
    const Pattern *pattern = subject->pattern;
    const Counts *counts = subject->report->analysis.counts;
    int64_t ends[MAX_ACCESSES] = {0};
    for (int i = 0; i < pattern->access_count; i++) {
        int64_t *end = &ends[pattern->accesses[i].buffer];
        *end = MAX(*end, counts->accesses[i].end_byte);
    }
    for (int i = 0; i < pattern->buffer_count; i++)
        if (layout->sizes[i] != roundup(ends[i], BUFFER_ALIGNMENT))
            return subject_fails(subject, "%s has %lld bytes for %lld", pattern->buffers[i],
                                 (long long)layout->sizes[i], (long long)ends[i]);
    return run->useful_bytes == counts->total.useful_bytes ||
           subject_fails(subject, "%.0f useful bytes, and the model counts %.0f", run->useful_bytes,
                         counts->total.useful_bytes);
}

static bool is_sized_exactly(const Subject *subject) {
    Error error;
    if (!report_count_all(subject->report, &error))
        return subject_fails(subject, "%s", error.message);
    Run run;
    return subject_prepare(subject, JOB_TIMED, &run) && needs_check(subject) &&
           layout_matches(subject, &run);
}

static void sizes_buffers_exactly(void **state) {
    (void)state;
    Subjects *subjects = subjects_new(&device.hardware);
    subjects_add(subjects, "kernels/patterns/tables.warp", "");
    subjects_add(subjects, "kernels/patterns/guarded-division.warp", "");
    subjects_add(subjects, "kernels/patterns/negative-step.warp", "");
    subjects_add(subjects, "kernels/patterns/ragged-nest.warp", "");
    /* More blocks than the bounds check runs at once. The last byte just needs a further 256. */
    subjects_add_text(subjects, "block 32, 2\ngrid 50, 40, 9\n"
                                "load char a[((gz*80 + gy)*1600 + gx) - 255] if gx >= 255");
    subjects_add_text(subjects, "block 256\ngrid 4000\nstore float3 a[gx - 1] if gx > 0");
    compile_ahead(subjects, KERNEL_BOUNDS);
    subjects_check(subjects, is_sized_exactly);
}

/* Each pattern goes wrong in this thread alone. */
#define CULPRIT "block 128\ngrid 3000\nlet culprit = gx == 2900*128 + 77\n"

static bool is_refused(const Subject *subject) {
    Error expected = {0}, error = {0};
    const Program *program = subject->report->build.program;
    Run run;
    bool prepared = program_prepare(program, &run, &error);
    GpuEvent event = {.error = error, .has_fault = run.has_fault, .fault = run.fault};
    gpu_explain_fault(program, &event);
    error = event.error;
    if (prepared || report_count_all(subject->report, &expected))
        return subject_fails(subject, "the %s accepts it", prepared ? "GPU" : "model");
    return (error.bad_input && error.place.line == expected.place.line &&
            strcmp(error.message, expected.message) == 0 && strstr(error.message, "77") &&
            strstr(error.message, "2900")) ||
           subject_fails(subject, "says '%s', and the model '%s'", error.message, expected.message);
}

static void names_the_invalid_thread(void **state) {
    static const char *const texts[] = {
        CULPRIT "load float a[culprit ? -1 : gx]",
        CULPRIT "store float a@[4*gx + 2*culprit]",
        CULPRIT "load float a[gx/(1 - culprit)]",
        CULPRIT "load float a[gx] if gx % (1 - culprit) == 0",
        CULPRIT "load float a[(culprit << 62)*4 % 8]",
        CULPRIT "load float a[((1 << 62) + (culprit << 62)) % 8]",
        CULPRIT "table order = \"order.txt\"\nload float a[order[63 + culprit]]",
        CULPRIT "for i in 0..2 step 1 - culprit {\nload float a[i]\n}",
        CULPRIT "for i in 0..2 {\nfor j in 0..3 {\natomic int a[1 - culprit*i*j]\n}\n}",
    };
    (void)state;
    Subjects *subjects = subjects_new(&device.hardware);
    for (int i = 0; i < COUNT_OF(texts); i++)
        subjects_add_text(subjects, texts[i]);
    compile_ahead(subjects, KERNEL_BOUNDS);
    subjects_check(subjects, is_refused);
}

int main(void) {
    /* Refusals go first, to show that they leave the GPU usable. */
    const struct CMUnitTest tests[] = {cmocka_unit_test(names_the_invalid_thread),
                                       cmocka_unit_test(sizes_buffers_exactly)};
    fixture_open();
    fixture_exit(cmocka_run_group_tests(tests, NULL, NULL));
}
