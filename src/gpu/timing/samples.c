#include "samples.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define WANTED_UNCERTAINTY 0.005
#define BUDGET_US 100e3
#define TIME_SLICE_US 500 /* the least that another process's time slice takes */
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
    return timing->without_lock || timing->stalls >= 2 || 4 * timing->stalls > timing->launches;
}

Phrase timing_clock_words(const Timing *timing, const Hardware *gpu) {
    return phrase_format("The SMs ran at only %d of their %d MHz%s.", timing->clock_mhz,
                         gpu->clock_mhz, timing->throttled ? ", held back by heat or power" : "");
}

static int compare_times(const void *a, const void *b) {
    double left = *(const double *)a, right = *(const double *)b;
    return (left > right) - (left < right);
}

typedef struct {
    double values[MOST_SAMPLES];
    int count;
} Sorted;

static Sorted sorted_copy(const double *values, int count) {
    Sorted sorted = {.count = count};
    memcpy(sorted.values, values, (size_t)count * sizeof *values);
    qsort(sorted.values, (size_t)count, sizeof *values, compare_times);
    return sorted;
}

static double sorted_median(const Sorted *sorted) {
    return (sorted->values[(sorted->count - 1) / 2] + sorted->values[sorted->count / 2]) / 2;
}

static double median_of(const double *values, int count) {
    Sorted sorted = sorted_copy(values, count);
    return sorted_median(&sorted);
}

/* Places fall into a few groups of like times, and a median would jump from one to the next. */
static double mean_of_middle_half(const Sorted *sorted) {
    int left_out = sorted->count / 4;
    double total = 0;
    for (int i = left_out; i < sorted->count - left_out; i++)
        total += sorted->values[i];
    return total / (sorted->count - 2 * left_out);
}

/* Half the median's 95% interval, from ranks alone. Unlike a deviation, it sees a second mode. */
static double rank_interval(const Sorted *sorted) {
    int left_out = (int)fmax(sorted->count / 2.0 - 0.98 * sqrt(sorted->count), 0);
    return (sorted->values[sorted->count - 1 - left_out] - sorted->values[left_out]) / 2;
}

/* The median deviation, scaled to a normal distribution's, shrugs off a stray launch. */
static double deviation_from(double middle, const Samples *samples) {
    double deviations[MOST_SAMPLES];
    for (int i = 0; i < samples->count; i++)
        deviations[i] = fabs(samples->times_us[i] - middle);
    return 1.4826 * median_of(deviations, samples->count);
}

/* Clocks that are still rising show as a difference between the two halves. */
static double drift_of(const Samples *samples) {
    int half = samples->count / 2;
    return fabs(median_of(samples->times_us, half) -
                median_of(samples->times_us + half, samples->count - half));
}

/* A launch is held against those at its own place, since another place can be twice as slow. */
static int count_stalls(const Samples *samples) {
    int stalls = 0, places = (int)fmin(fmax((double)samples->places, 1), MOST_SAMPLES);
    for (int place = 0; place < places; place++) {
        double fastest_us = places == 1 ? samples->warm_up_us : INFINITY;
        for (int i = place; i < samples->count; i += places)
            fastest_us = fmin(fastest_us, samples->times_us[i]);
        for (int i = place; i < samples->count; i += places)
            stalls += samples->times_us[i] > 1.2 * fastest_us + TIME_SLICE_US;
    }
    return stalls;
}

static double total_us(const Samples *samples) {
    double total = 0;
    for (int i = 0; i < samples->count; i++)
        total += samples->times_us[i];
    return total;
}

static bool are_enough(const Samples *samples, double uncertainty) {
    int count = samples->count;
    double spent = total_us(samples) + count * samples->pause_us;
    bool precise = count >= LEAST_SAMPLES && count >= samples->places && spent >= BATCH_US &&
                   uncertainty <= WANTED_UNCERTAINTY;
    return precise || (count >= FIRST_BATCH && spent >= BUDGET_US) ||
           count + LARGEST_BATCH > MOST_SAMPLES;
}

Timing samples_timing(const Samples *samples) {
    int count = samples->count;
    if (count == 0)
        return (Timing){.time_us = samples->warm_up_us,
                        .launches = 1,
                        .settled = samples->warm_up_us > ONE_LAUNCH_IS_ENOUGH_US};
    Sorted sorted = sorted_copy(samples->times_us, count);
    double middle = samples->places > 1 ? mean_of_middle_half(&sorted) : sorted_median(&sorted);
    Timing timing = {.time_us = middle,
                     .noise = deviation_from(middle, samples) / middle,
                     .launches = count,
                     .stalls = count_stalls(samples)};
    timing.uncertainty = timing_uncertainty(timing.noise, count);
    if (count >= LEAST_SAMPLES)
        timing.uncertainty =
            fmax(timing.uncertainty, fmax(rank_interval(&sorted), drift_of(samples) / 2) / middle);
    timing.settled = are_enough(samples, timing.uncertainty);
    return timing;
}

int samples_next_batch(const Samples *samples) {
    double time_us = samples_timing(samples).time_us + samples->pause_us;
    if (samples->count < FIRST_BATCH)
        return time_us > BUDGET_US / FIRST_BATCH ? 1 : FIRST_BATCH;
    return (int)fmin(fmax(BATCH_US / time_us, FIRST_BATCH), LARGEST_BATCH);
}
