/* Measures this GPU's profile and stores it. */
#include "cli.h"

#include "coalex/store/profile.h"

#include <math.h>
#include <stdlib.h>

#define WORTH_A_WARNING 0.1 /* a microbenchmark's noise, or the fitted model's error on it */

enum { PASSES = 2 }; /* the first also brings the clocks up */

static bool measure(const Calibration *calibration, Gpu *gpu, Timing *best, Error *error) {
    Progress progress = progress_start();
    bool measured = true;
    for (CostId cost = 0; cost < COST_COUNT; cost++)
        gpu_prepare(gpu, calibration_program(calibration, cost));
    for (int step = 0; step < PASSES * COST_COUNT && measured; step++) {
        CostId cost = (CostId)(step % COST_COUNT);
        Timing timing = {0};
        progress_show(&progress, "Calibrating", (double)step / (PASSES * COST_COUNT));
        measured = gpu_await_timing(gpu, calibration_program(calibration, cost), &timing, error);
        if (step < COST_COUNT || timing.time_us < best[cost].time_us)
            best[cost] = timing;
    }
    progress_clear(&progress);
    return measured;
}

static void warn_of_doubts(const Calibration *calibration, const Profile *profile,
                           const Timing *timings) {
    for (CostId cost = 0; cost < COST_COUNT; cost++) {
        double miss =
            calibration_predicted_us(calibration, cost, profile) / timings[cost].time_us - 1;
        if (timings[cost].uncertainty > WORTH_A_WARNING)
            fprintf(stderr, "coalex: %s is uncertain by %s; is the GPU busy with other work?\n",
                    cost_names[cost], word_percent(timings[cost].uncertainty).text);
        else if (fabs(miss) > WORTH_A_WARNING)
            fprintf(stderr, "coalex: the model misses %s by %s on this GPU\n", cost_names[cost],
                    word_percent(fabs(miss)).text);
    }
}

static void warn_of_clocks(const Hardware *gpu, const Timing *timings) {
    const Timing *slowest = NULL;
    for (const Timing *timing = timings; timing < timings + COST_COUNT; timing++)
        if (timing->low_clock && (!slowest || timing->clock_mhz < slowest->clock_mhz))
            slowest = timing;
    if (slowest)
        fprintf(stderr, "coalex: %s The profile predicts for such clocks.\n",
                timing_clock_words(slowest, gpu).text);
}

static bool calibrate(Gpu *gpu, Profile *profile, Error *error) {
    Hardware hardware;
    Timing timings[COST_COUNT];
    double measured_us[COST_COUNT];
    Calibration *calibration =
        gpu_await_hardware(gpu, &hardware, error) ? calibration_new(&hardware, error) : NULL;
    bool done = calibration && measure(calibration, gpu, timings, error);
    for (CostId cost = 0; done && cost < COST_COUNT; cost++)
        measured_us[cost] = timings[cost].time_us;
    done = done && calibration_fit(calibration, measured_us, profile, error);
    if (done) {
        warn_of_doubts(calibration, profile, timings);
        warn_of_clocks(&hardware, timings);
    }
    calibration_free(calibration);
    return done;
}

/* The profile is printed too, so that it is not lost if it cannot be stored. */
bool command_calibrate(Options *options, Error *error) {
    Profile profile;
    Phrase path;
    Gpu *gpu = gpu_start(options->gpu);
    bool done = gpu ? calibrate(gpu, &profile, error) : error_no_memory(error);
    gpu_stop(gpu);
    char *text = done ? profile_text(&profile, error) : NULL;
    if (!text)
        return false;
    bool stored = profile_store(&profile, &path, error);
    fputs(text, stdout);
    free(text);
    if (!stored)
        return false;
    text_clean_line(path.text, sizeof path.text, phrase_format("%s", path.text).text);
    fprintf(stderr, "coalex: stored the profile of %s in %s\n", profile.hardware.name, path.text);
    return true;
}
