/* The values that a probe's registers are sure to hold. The compiler folds no conversion of a real
 * number to an integer, nor anything that follows from one. */
#pragma once

#include "cuda/ptx/module.h"

typedef struct {
    const PtxModule *module;
    const PtxFunction *function;
    PtxTerm *values; /* for each register: a number, a variable's address, or TERM_SINK */
    int64_t *shifts; /* for each register: see folded_shift */
    int *settings;   /* for each register: how many instructions set it */
    int *passed;     /* for each register: how many of those have been passed */
    bool *in_loop;   /* for each instruction: a later one may run before it */
} Folding;

/* Whether it succeeds or not, the folding is for folding_release. */
bool folding_start(Folding *folding, const PtxModule *module, const PtxFunction *function);
void folding_release(Folding *folding);
/* For each of the function's instructions in turn, counted from 0. */
void folding_pass(Folding *folding, int index);
PtxTerm folded(const Folding *folding, PtxTerm term);

#define UNKNOWN_SHIFT INT64_MIN

/* The bytes that have been added to a pointer, wherever that came from. */
int64_t folded_shift(const Folding *folding, PtxTerm pointer);
