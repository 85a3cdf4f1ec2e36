/* What `coalex verify` has found. */
#pragma once

#include "cli.h"

#include "coalex/gpu/gpu.h"
#include "coalex/model/model.h"
#include "coalex/warp/launch.h"

typedef enum {
    CHECK_ADDRESSES,
    CHECK_REQUESTS,
    CHECK_SECTORS,
    CHECK_WAVEFRONTS,
    CHECK_IDEAL,
    CHECK_COUNT
} CheckKind;

typedef struct {
    int patterns, agreeing;
    double compared; /* of what the check counts */
} CheckTotals;

/* One small pattern on the GPU. */
typedef struct {
    int64_t seed;
    Pattern *pattern;
    Launch *launch;
    Program *program;
    RequestCounts expected[3]; /* by MemoryOp */
    SharedCounts expected_shared[3];
    double possible_repeats; /* that atomics may add to their expected sectors */
    bool traced, counted, failed;
    AddressCheck addresses;
    Counters counters;
    double lone_wavefronts[3]; /* the counters', from a run alone if they were above expected */
    Error error;               /* why it failed, or has no counters */
} Trial;

typedef struct {
    Hardware hardware;
    int64_t first_seed;
    bool only_shared;
    int trials, wrong_trials;
    int repeating_trials; /* that agree only with some of their possible repeats */
    int contended_trials; /* that agree only when they have the banks to themselves */
    CheckTotals checks[CHECK_COUNT];
    Error no_counters;        /* the last reason, if there was one */
    TextBuffer disagreements; /* in full, for the end of the report */
} Findings;

/* Adds a finished trial. */
void findings_add(Findings *findings, const Trial *trial);
/* The table, without the disagreements. */
void findings_write(FILE *out, const Findings *findings);

/* The lines that say where a check ran. */
void write_verify_heading(FILE *out, const Hardware *hardware);
/* Checks what coalex says about `count` random settings, and prints the findings. */
bool verify_sentences(const Options *options, int count, bool with_heading, Error *error);
