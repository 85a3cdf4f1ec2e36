/* One block of a kernel, part of the way through. */
#pragma once

#include "launched.h"
#include "numbers.h"
#include "pages.h"

enum { BARRIER_COUNT = 16, MAX_COUNTERS = 16, MAX_SPLITS = 64 };

typedef enum { WARP_RUNS, WARP_WAITS, WARP_ENDED } WarpState;

/* Lanes that are to go on from one operation. */
typedef struct {
    int at;
    uint32_t lanes;
} Group;

enum { SIDE_TAKEN, SIDE_NOT_TAKEN, SIDE_MET /* again since */, SIDE_COUNT };

/* Lanes that parted at one of the machine code's forks. */
typedef struct {
    uint64_t fork;
    uint32_t sides[SIDE_COUNT];
} Split;

typedef struct {
    Lanes *registers;
    int number; /* in its block */
    WarpState state;
    uint32_t all; /* the lanes that exist */
    Group running;
    Group parted[WARP_LANES]; /* the earliest last */
    int parted_count;
    uint32_t served; /* lanes of the present access that have had their request */
    int barrier, tally;
    bool has_waited;
    int64_t *visits;       /* for each site */
    uint64_t *last_merged; /* for each access that was widened: the address that it last named */
    int split_count;
    Split splits[MAX_SPLITS];
} Warp;

typedef struct {
    int arrived, expected; /* warps; 0 expects all that have not ended */
} Barrier;

/* What the launch's first block adds to one address. */
typedef struct {
    uint64_t address, added;
} Counter;

typedef struct {
    Cursor cursor;
    const Launched *launched;
    const Kernel *kernel;
    const Lanes *constants_end;
    int64_t block, wanted_block;

    Warp warps[MAX_BLOCK_WARPS];
    int next_warp, live_warps;
    int64_t run_length; /* of the next warp so far */
    Barrier barriers[BARRIER_COUNT];
    int tally;

    Lanes *registers;
    int64_t *visits;
    uint64_t *last_merged;
    unsigned char *shared, *local; /* NULL if their contents do not matter */
    uint64_t spare;
    uint64_t bad_address; /* of the request that faulted, or 0 */
    Pages pages;

    Counter counters[MAX_COUNTERS];
    int counter_count;
    bool learns; /* the first block runs unseen, to fill in the counters */
    bool has_learnt;
} Machine;

static INLINED const Lanes *operand_lanes(const Machine *machine, const Warp *warp, int place) {
    return (place < 0 ? machine->constants_end : warp->registers) + place;
}

#define EACH_LANE(lane, lanes)                                               \
    for (uint32_t lanes_left = (lanes), (lane) = 0;                          \
         lanes_left && ((lane) = (uint32_t)__builtin_ctz(lanes_left), true); \
         lanes_left &= lanes_left - 1)

/* lanes.c: runs the warp's operations up to the first that reaches memory or a barrier, ends or
 * traps, or until the fuel is spent. Returns the lanes for which that one is to run. */
uint32_t warp_compute(Machine *machine, Warp *warp, int64_t *fuel);
/* Takes up the earliest of the parted lanes. False if there are none. */
bool warp_resume(Warp *warp);

/* splits.c, for operations with FLAG_ASSEMBLED. The second gives those of the lanes that make
 * their request with the first. */
void warp_note_branch(const Machine *machine, Warp *warp, const Op *op, uint32_t taken);
uint32_t warp_first_together(const Machine *machine, Warp *warp, const Op *op, uint32_t lanes);

/* one_by_one.c: an operation from DO_INTEGER to DO_TALLIED. */
void warp_compute_slowly(Machine *machine, Warp *warp, const Op *op, uint32_t lanes);

/* requests.c */
typedef enum { SERVED_NONE, SERVED_REQUEST, SERVED_FAULT } Served;
/* Gives the request of those lanes that are not yet served and share the first one's space. */
Served warp_request(Machine *machine, Warp *warp, const Op *op, uint32_t lanes, Step *step,
                    Error *error);

/* memory.c */
bool warp_move_data(Machine *machine, Warp *warp, const Op *op, uint32_t lanes, Error *error);

/* fault.c. These return false. */
bool machine_fault(const Machine *machine, const Warp *warp, const Op *op, uint32_t lane,
                   Error *error, const char *format, ...) PRINTF_LIKE(6);
bool machine_bad_address(const Machine *machine, const Warp *warp, const Op *op, uint32_t lane,
                         uint64_t address, Error *error);

static INLINED int64_t segment_offset(uint64_t address) {
    return (int64_t)(address - segment_base((int)(address >> SEGMENT_SHIFT)));
}

/* 0 for what is no segment. */
static INLINED int64_t segment_bytes(const Launched *launched, uint64_t segment) {
    return segment < COUNT_OF(launched->segment_sizes) ? launched->segment_sizes[segment] : 0;
}
