/* One record of what is known about a launch. Every figure and sentence derives from it, so no two
 * can disagree. A counted value beats a modelled one, and that beats a predicted one. */
#pragma once

#include "coalex/report/report.h"

typedef enum { BASIS_NONE, BASIS_PREDICTED, BASIS_MODELLED, BASIS_COUNTED, BASIS_COUNT } Basis;

/* "", "predicted", "model", "counted" */
extern const char *const basis_names[BASIS_COUNT];

/* How much of a report to go by. Each includes those before it. */
typedef enum { BY_MODEL, BY_CLOCK, BY_COUNTERS, KNOWLEDGE_COUNT } Knowledge;

typedef enum { LEVEL_LANES, LEVEL_L1, LEVEL_L2, LEVEL_DRAM, LEVEL_COUNT } Level;

/* Bytes of one launch. Atomics count as writes. NAN with BASIS_NONE. */
typedef struct {
    double read, written;
    Basis basis;
} Volume;

static inline double volume_total(Volume volume) {
    return volume.read + volume.written;
}

/* The bytes that the launch needs, tables included. Each of the knobs' passes counts anew. */
typedef struct {
    Bounds read, written;
    double table_bytes; /* of `read` */
    double read_lines;  /* at least */
    Volume sectors;     /* the least that their whole sectors take */
} Needs;

/* Where the data comes from. */
typedef enum {
    RESIDENCE_UNKNOWN,
    RESIDENCE_NEAR_L2, /* too close to L2's size to tell without counters */
    RESIDENCE_SHARED,
    RESIDENCE_L1,
    RESIDENCE_L2,
    RESIDENCE_L2_AND_DRAM,
    RESIDENCE_DRAM,
    RESIDENCE_COUNT,
} Residence;

/* What a share of a peak is taken of. */
typedef enum {
    SHARE_NONE,
    SHARE_USEFUL,        /* useful bytes, of DRAM's peak */
    SHARE_DRAM,          /* DRAM's traffic, where that is not what the lanes use */
    SHARE_SHARED_USEFUL, /* useful bytes, of shared memory's peak */
    SHARE_BANKS,         /* the banks' wavefronts, where lanes share words */
    SHARE_KIND_COUNT,
} ShareKind;

typedef struct {
    ShareKind kind;
    double value; /* from 0 to 1; NAN with SHARE_NONE */
    Basis basis;  /* of the bytes */
    bool at_least;
} PeakShare;

typedef struct {
    const Report *report;
    const Program *program;
    const Hardware *gpu;  /* that the time is of */
    const Counts *counts; /* these four: NULL until known, or if not to be gone by */
    const Prediction *prediction;
    const Timing *timing;
    const Counters *counters;

    bool prediction_holds;       /* the clock, if there is one, bears it out */
    double time_us;              /* measured, else predicted, else NAN */
    Volume traffic[LEVEL_COUNT]; /* of global memory */
    Needs needs;
    /* DRAM's traffic if no byte left the caches too early. It hardly depends on their luck. */
    Volume first_touches;
    bool dram_is_sure; /* counted, or as good as; otherwise only `first_touches` is to be quoted */
    double shared_wavefronts;

    double footprint_bytes; /* of the lines that are touched, or NAN */
    Residence residence;
    PeakShare share;
} Evidence;

/* Otherwise `footprint_bytes` is only an estimate. */
bool evidence_knows_footprint(const Evidence *evidence);
/* Whether the prediction allows for far less than that, as it does for skewed draws. */
bool evidence_footprints_differ(const Evidence *evidence);

/* Borrows the report. */
Evidence evidence_of(const Report *report, Knowledge knowledge);
/* By all that the report knows. */
Evidence report_evidence(const Report *report);

/* Of the launch's time, the share for which it keeps a stage busy. Needs a prediction. */
double evidence_busy(const Evidence *evidence, Stage stage);
/* Some of DRAM's traffic over what its peak allows in the launch's time. NAN without a peak. */
double evidence_dram_share(const Evidence *evidence, double bytes);
/* The wavefronts of shared memory over those that all SMs can do in that time. */
double evidence_banks_share(const Evidence *evidence);
/* What DRAM moves, less the counters' own noise, over the sectors that the launch needs. */
double evidence_fetched_share(const Evidence *evidence);
/* Whether lanes use so many bytes twice, or tables add so many, that useful bytes misstate the
 * traffic. */
bool evidence_reuses_bytes(const Evidence *evidence);
/* The measured rate of the bytes that are used, each taken once. NAN if that is not known. */
double evidence_distinct_gbps(const Evidence *evidence);
/* Whether that rate is the one to hold against DRAM's peak. */
bool evidence_quotes_distinct(const Evidence *evidence);

typedef enum { AGREEMENT_UNKNOWN, AGREEMENT_YES, AGREEMENT_NO } Agreement;

/* One of the hardware's counts beside the model's. */
typedef struct {
    const char *name; /* "sectors" */
    double counted, modelled;
    Agreement agreement;
    bool is_equal; /* within the model's margin; contention can add to a count that agrees */
} Tie;

enum { MAX_TIES = 5 };

typedef struct {
    Tie items[MAX_TIES];
    int count;
    Agreement agreement; /* of all */
} Ties;

/* Of the counts that the hardware gave for memory that the program uses. */
Ties evidence_ties(const Evidence *evidence);
/* Of all operations. NAN if they were not counted. */
SharedCounts counters_shared_total(const Counters *counters);
