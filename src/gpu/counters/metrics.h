/* The hardware's metrics, and the Counters that they add up to. */
#pragma once

#include "coalex/gpu/gpu.h"

/* Metrics beyond those that every reading has. Each group takes 8 to 20 ms more. */
enum {
    METRICS_SHARED = 1,
    METRICS_LOCAL = 2,
    METRICS_L2_HITS = 4,
    METRICS_ATOMICS = 8,
    METRICS_MATRICES = 16,
};
enum { MOST_METRICS = 48 };

typedef struct {
    const char *name;
    size_t field; /* in Counters, which is the sum of those of its metrics that the chip has */
    unsigned group;
} Metric;

/* Ended by one without a name. */
extern const Metric metrics[];

Counters metrics_sum(unsigned choice, const Metric *const *chosen, const double *values, int count);
