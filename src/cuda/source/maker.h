/* What plan_program gathers on its way from a plan to a Program. */
#pragma once

#include "plan.h"

#include <assert.h>

enum { MOST_ASSUMPTIONS = 20 };

typedef struct {
    const Instance *instance;
    const KernelPlan *plan;
    Scope scope;
    KernelBuffer buffers[MAX_BUFFERS];
    JobPointer pointers[MAX_FIELDS];
    Phrase assumptions[MOST_ASSUMPTIONS];
    int buffer_count, pointer_count, assumption_count;
    Phrase guessed, counters, variables, tables, initial; /* lists of buffers' names */
    int64_t range;                                        /* of guessed contents */
    int64_t used_range;                                   /* by the widest of their types */
} Maker;

static inline Phrase *new_assumption(Maker *maker) {
    assert(maker->assumption_count < MOST_ASSUMPTIONS);
    return &maker->assumptions[maker->assumption_count++];
}
