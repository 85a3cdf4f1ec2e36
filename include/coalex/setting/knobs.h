/* The knob explorer's knobs, and the pattern that they amount to. */
#pragma once

#include "coalex/program/hardware.h"
#include "coalex/program/request.h"

typedef enum {
    KNOB_ELEM,
    KNOB_STRIDE,
    KNOB_OFFSET,
    KNOB_MAP,
    KNOB_WIDTH,
    KNOB_CACHE,
    KNOB_OP,
    KNOB_LANES,
    KNOB_IN_FLIGHT,
    KNOB_BLOCK,
    KNOB_FOOTPRINT,
    KNOB_PREFETCH,
    KNOB_COUNT,
} KnobId;

typedef enum { KNOB_READ, KNOB_WRITE, KNOB_COPY } KnobOp;

/* The footprint knob holds one of these, or a number of bytes. */
typedef enum { HOME_L1, HOME_L2, HOME_DRAM, HOME_SHARED } Home;

typedef enum {
    MAP_LINEAR,
    MAP_REVERSED,
    MAP_SHUFFLED,
    MAP_BROADCAST,
    MAP_CHUNK,
    MAP_COLUMN,
    MAP_WARP_MAJOR,
    MAP_WARP_RANDOM,
    MAP_RANDOM,
    MAP_COUNT,
} MapId;

/* Where a warp's lanes lie, which is all that sizing and the fixes need to know of a mapping. */
typedef enum {
    SPREAD_TOGETHER, /* on consecutive items, in any order */
    SPREAD_ONE_ITEM,
    SPREAD_RUNS,         /* a thread's accesses in flight apart */
    SPREAD_ROWS,         /* the width knob apart */
    SPREAD_RANDOM_WARPS, /* together, at a random place */
    SPREAD_RANDOM_LANES,
} LaneSpread;

typedef struct {
    const char *name; /* also of its template, under kernels/maps/ */
    const char *words;
    LaneSpread spread;
} Mapping;

extern const Mapping mappings[MAP_COUNT];

/* A size is spelled as 48M, and keys double or halve it. */
typedef enum { KNOB_PLAIN, KNOB_BYTES, KNOB_SIZE } KnobUnit;

typedef struct {
    const char *name;  /* the flag, and the blank in the templates */
    const char *label; /* on screen */
    const char *help;
    char key;
    KnobUnit unit;
    int64_t initial;
    int64_t least, most;    /* any number from here to there is valid; 0 and 0 allow none */
    const int64_t *ladder;  /* the values that keys step through, ended by NONE; NULL steps by 1 */
    const int64_t *plotted; /* the values that a sweep takes, ended by NONE; NULL for the listed */
    const char *(*value_name)(int64_t value);  /* NULL, or NULL for a value without a name */
    const char *(*value_words)(int64_t value); /* for the screen, or NULL to show the name */
} Knob;

extern const Knob knob_table[KNOB_COUNT];

typedef struct {
    int64_t value[KNOB_COUNT];
} Knobs;

Knobs knobs_initial(void);

static inline LaneSpread knobs_spread(const int64_t *values) {
    return mappings[values[KNOB_MAP]].spread;
}

/* Why a knob means nothing where the others stand, as a sentence without its stop; or NULL. */
const char *knobs_why_unused(const Knobs *knobs, KnobId knob);

/* The knob's listed value number `rung`, or NONE just past the last. */
int64_t knob_listed_value(KnobId knob, int rung);
bool knob_has_value(KnobId knob, int64_t value);
/* As a flag spells it. */
Word knob_value_text(KnobId knob, int64_t value);
/* As the screen says it. */
Word knob_value_words(KnobId knob, int64_t value);
/* "1 to 32", "read, write, copy" */
Phrase knob_valid_values(KnobId knob);
bool knob_parse(KnobId knob, const char *text, int64_t *value, Error *error);
/* The next value up (+1) or down (-1). Names wrap around; numbers stay at their ends. */
int64_t knob_step(KnobId knob, int64_t value, int direction);

/* The launch that the knobs get on some hardware. Sizes are for each buffer. */
typedef struct {
    int64_t blocks;      /* along x: they walk the items once. In shared memory, along y */
    int64_t shifts;      /* along y: passes over fresh lines in the gaps between items */
    int64_t passes;      /* along z: passes over the same bytes */
    int64_t repeats;     /* of the same bytes inside each thread, so that they come from L1 */
    int64_t shift_items; /* elements from one shift to the next */
    int64_t items;       /* that a random mapping picks from, or of a shared array */
    int64_t cycle_bytes;
    int64_t span_bytes;
    double pass_bytes; /* of the lines that one shift touches or draws on, in all buffers */
    Home home;         /* where the touched lines fit */
    bool squeezed;     /* free memory made the span smaller than wanted */
} Sizing;

Sizing knobs_sizing(const Knobs *knobs, const Hardware *gpu);

/* Each returns pattern text that the caller frees, or NULL. */
char *knobs_pattern_text(const Knobs *knobs, const Sizing *sizing, Error *error);
/* One access a thread, with the knobs' element, operation and block, for a typed index. */
char *knobs_plain_pattern_text(const Knobs *knobs, Error *error);
