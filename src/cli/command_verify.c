/* Checks the model against the GPU on random patterns. */
#include "cli.h"
#include "verify.h"

#include "coalex/warp/program.h"
#include "coalex/warp/random_pattern.h"

#include <stdlib.h>

enum { COMPILED_AHEAD = 8, USUAL_PATTERNS = 100, USUAL_SETTINGS = 250 };

static void trial_free(Trial *trial) {
    program_free(trial->program);
    launch_free(trial->launch);
    pattern_free(trial->pattern);
}

/* Frees `text`, which is NULL if it could not be drawn. Call trial_free either way. */
static bool trial_of_text(Trial *trial, char *text, int arch, Error *error) {
    *trial = (Trial){0};
    trial->pattern = text ? pattern_parse(text, ".", error) : NULL;
    trial->launch =
        trial->pattern ? launch_new(trial->pattern, &(Bindings){.arch = arch}, error) : NULL;
    trial->program = trial->launch ? launch_program_new(trial->launch, error) : NULL;
    free(text);
    return trial->program != NULL;
}

static bool trial_make(Trial *trial, int64_t seed, int arch, Error *error) {
    bool made = trial_of_text(trial, random_pattern_text(seed, arch, error), arch, error);
    trial->seed = seed;
    return made;
}

static void compile_ahead(Gpu *gpu, int64_t seed, int arch) {
    Trial trial;
    if (trial_make(&trial, seed, arch, &(Error){0}))
        gpu_prepare(gpu, trial.program);
    trial_free(&trial);
}

static void expect(Trial *trial, const Site *site, const Tally *tally) {
    if (site->space == SPACE_SHARED) {
        SharedCounts *shared = &trial->expected_shared[site->op];
        shared->wavefronts += tally->wavefronts;
        shared->conflicts += tally->wavefronts - tally->ideal_wavefronts;
        return;
    }
    trial->expected[site->op].requests += tally->requests;
    trial->expected[site->op].sectors += tally->sectors + tally->repeats;
    trial->possible_repeats += tally->possible_repeats;
}

static bool count_expected(Trial *trial, Error *error) {
    CountRun *count_run = counts_start(trial->program, true);
    if (!count_run)
        return error_no_memory(error);
    CountState state = counts_finish(count_run, error);
    for (int i = 0; state == COUNTS_DONE && i < trial->program->site_count; i++)
        expect(trial, &trial->program->sites[i], &counts_result(count_run)->accesses[i]);
    counts_free(count_run);
    return state == COUNTS_DONE;
}

/* False if interrupted first. */
static bool await_event(Gpu *gpu, GpuEvent *event) {
    for (; !interruption(); gpu_wait(gpu))
        if (gpu_next_event(gpu, event))
            return true;
    return false;
}

/* Returns whether the trial is over. */
static bool note_event(Trial *trial, const GpuEvent *event) {
    if (event->kind == GPU_TRACED) {
        trial->traced = true;
        trial->addresses = event->addresses;
        return false;
    }
    if (event->kind == GPU_READY || event->kind == GPU_TIMED || event->kind == GPU_RESTARTED)
        return false;
    trial->counted = event->kind == GPU_COUNTED;
    trial->failed = !trial->counted && event->kind != GPU_NO_COUNTERS;
    trial->counters = event->counters;
    trial->error = event->error;
    return true;
}

static bool is_available(const GpuEvent *event, Error *error) {
    *error = event->error;
    return event->kind != GPU_UNAVAILABLE;
}

/* An interruption is no failure. */
static bool await_outcome(Gpu *gpu, Trial *trial, Error *error) {
    for (GpuEvent event; await_event(gpu, &event);) {
        if (!is_available(&event, error))
            return false;
        if (note_event(trial, &event))
            break;
    }
    return true;
}

/* Beside other work, even its own warp's, a shared access may take another wavefront whatever its
 * addresses. So those of an `op` that took more than the model has are counted again, alone. */
static bool count_lone_wavefronts(Gpu *gpu, Trial *trial, MemoryOp op, int arch, Error *error) {
    trial->lone_wavefronts[op] = trial->counters.shared[op].wavefronts;
    bool took_more = trial->lone_wavefronts[op] > trial->expected_shared[op].wavefronts;
    if (!took_more || !random_pattern_uses_shared(trial->seed))
        return true;

    Trial alone;
    char *text = random_pattern_alone_text(trial->seed, op, arch, error);
    bool running = trial_of_text(&alone, text, arch, error);
    if (running) {
        gpu_measure(gpu, alone.program);
        running = await_outcome(gpu, &alone, error);
    }
    if (alone.counted)
        trial->lone_wavefronts[op] = alone.counters.shared[op].wavefronts;
    trial_free(&alone);
    return running;
}

static bool run_trial(Gpu *gpu, Trial *trial, Findings *findings, Error *error) {
    gpu_measure(gpu, trial->program);
    bool running = count_expected(trial, error) && await_outcome(gpu, trial, error);
    for (int op = 0; running && trial->counted && op < COUNT_OF(trial->lone_wavefronts); op++)
        running = count_lone_wavefronts(gpu, trial, (MemoryOp)op, findings->hardware.arch, error);
    if (running && !interruption())
        findings_add(findings, trial);
    return running;
}

/* The first from `seed` on that is to be tried. */
static int64_t wanted_seed(const Findings *findings, int64_t seed) {
    while (findings->only_shared && !random_pattern_uses_shared(seed))
        seed++;
    return seed;
}

static bool run_trials(Gpu *gpu, int count, Findings *findings, Error *error) {
    int arch = findings->hardware.arch, compiled = 0;
    int64_t next = findings->first_seed, ahead = next;
    Progress progress = progress_start();
    bool running = true;
    for (int i = 0; i < count && running && !interruption(); i++, next++) {
        progress_show(&progress, word_format("Pattern %d of %d", i + 1, count).text,
                      (double)i / count);
        for (; compiled < count && compiled <= i + COMPILED_AHEAD; compiled++, ahead++) {
            ahead = wanted_seed(findings, ahead);
            compile_ahead(gpu, ahead, arch);
        }
        Trial trial;
        next = wanted_seed(findings, next);
        running = trial_make(&trial, next, arch, error) && run_trial(gpu, &trial, findings, error);
        trial_free(&trial);
    }
    progress_clear(&progress);
    return running;
}

/* What was checked before an interruption or a failure is still printed. */
static bool run_and_print(const Options *options, int count, Gpu *gpu, Error *error) {
    Findings findings = {.first_seed = options->seed, .only_shared = options->only_shared};
    if (!gpu_await_hardware(gpu, &findings.hardware, error) ||
        !text_buffer_begin(&findings.disagreements, error))
        return false;
    bool finished = run_trials(gpu, count, &findings, error);
    char *disagreements = text_buffer_end(&findings.disagreements, error);
    if (!disagreements)
        return false;
    if (findings.trials > 0) {
        findings_write(stdout, &findings);
        printf("%s%s", *disagreements ? "\n" : "", disagreements);
        fflush(stdout);
    }
    free(disagreements);
    return finished && (findings.wrong_trials == 0 ||
                        error_work(error, "%d of %d patterns disagree; please report the above",
                                   findings.wrong_trials, findings.trials));
}

static bool verify_counts(const Options *options, int count, Error *error) {
    Gpu *gpu = gpu_start((GpuOptions){
        .device = options->gpu.device, .once = true, .counters = true, .traces = true});
    bool done = gpu ? run_and_print(options, count, gpu, error) : error_no_memory(error);
    gpu_stop(gpu);
    return done;
}

bool command_verify(Options *options, Error *error) {
    int patterns = options->count, settings = options->sentences;
    if (options->format != FORMAT_TEXT && (options->format != FORMAT_CSV || patterns > 0))
        return error_input(error, "verify prints text, or with --format csv the measurements "
                                  "of --sentences alone");
    if (patterns == 0 && options->only_shared)
        patterns = USUAL_PATTERNS;
    if (patterns == 0 && settings == 0) {
        patterns = options->format == FORMAT_TEXT ? USUAL_PATTERNS : 0;
        settings = USUAL_SETTINGS;
    }
    catch_interruption();
    bool done = patterns == 0 || verify_counts(options, patterns, error);
    if (done && settings > 0 && !interruption())
        done = verify_sentences(options, settings, patterns == 0, error);
    options->signal = interruption();
    return done;
}
