#include "samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WANTED_UNCERTAINTY 0.005
#define BUDGET_US 100e3
#define TIME_SLICE_US 500 /* the least that another process's turn takes */
#define BATCH_US 2.5e3
#define ONE_LAUNCH_IS_ENOUGH_US 1e6

enum { FIRST_BATCH = 3, LEAST_SAMPLES = 9 };

double timing_gbps(const Timing *timing) {
    return timing->useful_bytes / timing->time_us / 1e3;
}

const char *timing_origin(const Timing *timing) {
    return timing->recorded ? "Recorded" : "Measured";
}

double timing_uncertainty(double noise, int launches) {
    return 1.96 * 1.2533 * noise / sqrt(launches);
}

bool timing_is_disturbed(const Timing *timing) {
    return timing->out_of_turn || timing->stalls >= 2 || 4 * timing->stalls > timing->launches;
}

static int compare_times(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

static double median_of(const double *values, int count) {
    double sorted[MOST_SAMPLES];
    memcpy(sorted, values, (size_t)count * sizeof *values);
    qsort(sorted, (size_t)count, sizeof *sorted, compare_times);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

static double total_us(const Samples *samples) {
    double total = 0;
    for (int i = 0; i < samples->count; i++)
        total += samples->times_us[i];
    return total;
}

Timing samples_timing(const Samples *samples) {
    int count = samples->count;
    const double *times = samples->times_us;
    if (count == 0)
        return (Timing){.time_us = samples->warm_up_us,
                        .launches = 1,
                        .settled = samples->warm_up_us > ONE_LAUNCH_IS_ENOUGH_US};
    Timing timing = {.time_us = median_of(times, count), .launches = count};
    double deviations[MOST_SAMPLES];
    for (int i = 0; i < count; i++)
        deviations[i] = fabs(times[i] - timing.time_us);
    double fastest = samples->warm_up_us;
    for (int i = 0; i < count; i++)
        fastest = fmin(fastest, times[i]);
    for (int i = 0; i < count; i++)
        timing.stalls += times[i] > 1.2 * fastest + TIME_SLICE_US;
    /* The median deviation, scaled to a normal distribution's, shrugs off a stray launch. */
    timing.noise = 1.4826 * median_of(deviations, count) / timing.time_us;
    timing.uncertainty = timing_uncertainty(timing.noise, count);
    if (count >= LEAST_SAMPLES) {
        /* Clocks that are still rising show as a difference between the two halves. */
        double drift =
            median_of(times, count / 2) - median_of(times + count / 2, count - count / 2);
        timing.uncertainty = fmax(timing.uncertainty, fabs(drift) / timing.time_us / 2);
    }
    double spent = total_us(samples);
    timing.settled = count + LARGEST_BATCH > MOST_SAMPLES ||
                     (count >= FIRST_BATCH && spent >= BUDGET_US) ||
                     (count >= LEAST_SAMPLES && count >= samples->places && spent >= BATCH_US &&
                      timing.uncertainty <= WANTED_UNCERTAINTY);
    return timing;
}

int samples_next_batch(const Samples *samples) {
    double time_us = samples_timing(samples).time_us;
    if (samples->count < FIRST_BATCH)
        return time_us > BUDGET_US / FIRST_BATCH ? 1 : FIRST_BATCH;
    return (int)fmin(fmax(BATCH_US / time_us, FIRST_BATCH), LARGEST_BATCH);
}
