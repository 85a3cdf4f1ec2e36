/* Runs a launch on the CPU, one warp at a time with its lanes in step. */
#pragma once

#include "coalex/launch.h"

/* One instruction of one warp. Addresses count bytes from the buffer's start. */
typedef struct {
    int64_t addresses[WARP_LANES]; /* meaningless for idle lanes */
    uint32_t active;               /* a bit a lane */
    int width;
    MemoryOp op;
} Request;

/* Names one request of a launch. */
typedef struct {
    int64_t warp; /* counted through all blocks */
    int access, piece;
    int64_t turns[MAX_LOOP_DEPTH]; /* of the loops around the access, outermost first */
} Position;

typedef struct Evaluator Evaluator;

/* Borrows the launch. NULL without memory. */
Evaluator *evaluator_new(const Launch *launch);
void evaluator_free(Evaluator *evaluator);
const Launch *evaluator_launch(const Evaluator *evaluator);

/* Enter a warp, then a turn of each loop from the outermost in, then ask for requests.
 * A fault in an active lane gives false and a quoted error that names the thread. */
void evaluator_enter_warp(Evaluator *evaluator, int64_t warp);
/* Turns of the loop statement in the lane that makes most. */
bool evaluator_count_turns(Evaluator *evaluator, int loop, int64_t *turns, Error *error);
/* These two: only after evaluator_count_turns for the same loop. The first gives the turns of the
 * lane that makes fewest, among those that come to the loop. */
int64_t evaluator_shared_turns(const Evaluator *evaluator, int loop);
void evaluator_enter_turn(Evaluator *evaluator, int loop, int64_t turn);
/* The access's first piece. */
bool evaluator_request(Evaluator *evaluator, int access, Request *request, Error *error);

/* All of the above in one step. `turn_counts` may be NULL; it gets one count a loop. */
bool evaluator_request_at(Evaluator *evaluator, const Position *position, Request *request,
                          int64_t *turn_counts, Error *error);
/* A node's value in one lane of the warp and turns last entered. */
int64_t evaluator_value(Evaluator *evaluator, int node, int lane);
/* How often lanes run the access in the whole launch, if one block tells; else NONE. */
double evaluator_lane_runs(Evaluator *evaluator, int access);

void request_advance(Request *request, int64_t bytes);

static inline bool request_has_lane(const Request *request, int lane) {
    return request->active >> lane & 1;
}
