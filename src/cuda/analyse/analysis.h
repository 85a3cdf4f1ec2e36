/* What can be said of a kernel before it is launched: where its pointers lead, what cannot be
 * known, and which operations the addresses and branches need. */
#pragma once

#include "graph.h"

enum { MAX_AREAS = 256, AREA_WORDS = MAX_AREAS / 64 };

typedef struct {
    uint64_t words[AREA_WORDS];
} Areas;

/* What a value may depend on. */
typedef enum {
    TRAIT_THREAD = 1,
    TRAIT_BLOCK = 2,
    TRAIT_DATA = 4,   /* the contents of a buffer */
    TRAIT_TICKET = 8, /* what a counter held when this block added to it */
    TRAIT_LANE = 16,  /* threadIdx.x or the lane, where TRAIT_THREAD also stands for doubt */
} Trait;

/* The memory behind one pointer argument, or one variable. */
typedef struct {
    int at;       /* among the argument bytes, or NONE */
    int variable; /* or NONE */
    StateSpace space;
    bool is_pointer, is_integer; /* of an argument, if the code shows either */
    bool read, written, has_atomics;
    bool steers;    /* its contents reach an address or a branch, counted or not */
    bool irregular; /* data decides how far its accesses reach */
    bool unseen;    /* some of its accesses are not counted */
    PtxType type;

    /* Of its contents. */
    Areas points_to;
    int traits;
    int cause, unknown_from; /* why they cannot be known, and from which step on */
    int needed_until;        /* writes before this step are in the slice; 0 if no read is */
} Area;

/* A cause is the operation whose result could not be known, or NONE. */
typedef struct {
    Areas points_to;
    int traits, cause, writes;
    bool needed;
} ValueFacts;

typedef struct {
    int traits, cause; /* of whether it runs */
    int branch_cause;
    bool needed, branch_needed;
} BlockFacts;

/* An operation that can be reached. They are listed in the graph's order. */
typedef struct {
    Op *op;
    int block;
    int horizon;   /* steps before this one may have run before it */
    Areas reaches; /* of a memory operation */
    int cause;     /* why it cannot be run */
    bool needed;
} OpFacts;

typedef struct {
    Code *code;
    Graph graph;
    OpFacts *steps;
    int step_count;
    ValueFacts *values;
    int value_count;
    BlockFacts *blocks;
    Area areas[MAX_AREAS];
    int area_count;
    int approximation; /* a step whose last bits steer a global or shared access, or NONE */
    bool follows_unknowns, only_for_user; /* while slicing */
    bool changed;                         /* in this pass */
    int64_t work;
} Analysis;

static inline void areas_add(Areas *areas, int area) {
    areas->words[area / 64] |= UINT64_C(1) << (area % 64);
}
/* The first from `area` on, or NONE. */
int areas_next(const Areas *areas, int area);
#define EACH_AREA(area, areas) \
    for (int(area) = areas_next(areas, 0); (area) != NONE; (area) = areas_next(areas, (area) + 1))

/* The analysis starts zeroed, and is to be released even after an error. */
bool analysis_run(Analysis *analysis, Code *code, Error *error);
void code_analysis_release(Analysis *analysis);

/* The stages, in order. */
bool analysis_find_areas(Analysis *analysis, Error *error);
bool analysis_find_unknowns(Analysis *analysis, Error *error);
bool analysis_slice(Analysis *analysis, Error *error);
bool analysis_find_waits(Analysis *analysis, Error *error);

/* Repeats a pass until it changes nothing. */
bool analysis_settle(Analysis *analysis, void (*pass)(Analysis *), Error *error);
bool analysis_reaches(const Analysis *analysis, const OpFacts *step, StateSpace space);
