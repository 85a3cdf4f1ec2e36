/* The request on show, with all that the views say about it, so that they need run nothing. */
#pragma once

#include "coalex/model/generation.h"
#include "coalex/model/model.h"

typedef enum { OVERLAY_NONE, OVERLAY_INSTRUCTIONS, OVERLAY_WARPS, OVERLAY_COUNT } Overlay;

/* For each of the request's lines, the bytes that nearby requests use too. */
typedef struct {
    LineUse lines[WARP_LANES];
    int wasted_bytes_used; /* of the bytes that the request fetches and does not use */
    bool is_partial;       /* there are more requests than were looked at */
} Reuse;

/* A walk through the nearby requests: for each overlay, back and then forth. */
typedef struct {
    Overlay overlay; /* OVERLAY_COUNT once it is over */
    int direction, steps;
    int nearby; /* of the steps, those that count towards the walk's length */
    Position position;
} NearbyWalk;

typedef struct {
    Cursor *cursor;
    RequestCost first_cost; /* of the launch's first request */

    Position position;
    Request request;
    RequestCost cost;
    LineUse lines[WARP_LANES]; /* in order of address */
    Phrase iterations;         /* "j=2, u=0": of the loops that make more than one */

    /* Its surroundings, after shown_look_around. */
    NearbyWalk walk;
    Reuse reuse[OVERLAY_COUNT]; /* whole once the walk is over */
    PartitionLoad partitions;
    bool partitions_faulty;
    Error partitions_fault;
} Shown;

/* Borrows the program, and shows its first request. Whether it succeeds or not, it is for
 * shown_release. */
bool shown_start(Shown *shown, const Program *program, Error *error);
void shown_release(Shown *shown);

/* On a fault, these keep the request on show. The first goes to the nearest that exists. */
bool shown_go_to(Shown *shown, Position position, Error *error);
bool shown_go_to_first(Shown *shown, Error *error);
bool shown_move(Shown *shown, Move move, int direction, Error *error);

/* With a rationed cursor, this only begins the walk. */
void shown_look_around(Shown *shown, Generation generation);
/* One step of the walk. Returns whether there was one to take. */
bool shown_look_further(Shown *shown);

static inline bool shown_has_looked_around(const Shown *shown) {
    return shown->walk.overlay == OVERLAY_COUNT;
}
