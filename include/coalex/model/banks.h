/* What a request to shared memory costs, by the rules of compute capability 7.0 and later. Pure
 * functions. See doc/counters.md. */
#pragma once

#include "coalex/program/program.h"

typedef struct {
    int wavefronts;
    int ideal;  /* without conflicts: one for each group with an active lane */
    int degree; /* the wavefronts of the worst group: 4 is a "4-way conflict" */
    int cycles; /* of the SM: the wavefronts, and one for each group that is idle */
} BankCost;

/* For ACCESS_MATRIX, the active lanes are those that name a row: 8 for each matrix. */
BankCost bank_cost(const Request *request, AccessKind kind);

typedef struct {
    int group;
    int wavefront; /* that serves it, counted from 0 through the whole request */
    int bank;      /* the first of BankMap.lane_banks */
    int leader;    /* the first lane of those that are served as one with it; often itself */
} LaneBank;

/* How a request is served, lane by lane. */
typedef struct {
    BankCost cost;
    int group_lanes; /* 32, 16 or 8 neighbours, who are served before the next group begins */
    int lane_banks;  /* 1, 2 or 4 that each lane covers */
    bool doubled;    /* the groups are twice their usual size, since lanes load in pairs */
    bool by_lanes;   /* an atomic for which lanes on one word collide, and do not share it */
    int reads;       /* of a compare-and-swap: wavefronts that come again to write; otherwise 0 */
    LaneBank lanes[WARP_LANES]; /* meaningless for idle lanes */
} BankMap;

BankMap bank_map(const Request *request, AccessKind kind);
