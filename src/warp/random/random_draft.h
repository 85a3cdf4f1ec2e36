/* A random pattern while it is written. C leaves open the order in which arguments are evaluated,
 * so no call may have two arguments that draw. */
#pragma once

#include "coalex/warp/pattern.h"

enum { MOST_DRAFT_NAMES = 32 };

typedef struct {
    FILE *out;
    int arch;
    bool is_alone; /* as random_pattern_alone_text, for `lone_op` */
    MemoryOp lone_op;
    uint64_t state;
    Word names[MOST_DRAFT_NAMES]; /* params, lets and loop variables in scope; none is negative */
    int name_count, names_made;
    int depth;
    int accesses_left;
    int uneven_loops;            /* around this place, whose iterations may differ by thread */
    int shared_bytes;            /* of the array s; 0 in a pattern without shared memory */
    int tile_rows, tile_columns; /* of the array t */
    Phrase last_index;           /* in scope, or empty */
} Draft;

#define DRAW_FROM(draft, array) ((array)[draw_below(draft, COUNT_OF(array))])

int draw_below(Draft *draft, int end);
/* Both ends are included. */
int draw_between(Draft *draft, int least, int greatest);
bool draw_chance(Draft *draft, int percent);

/* These are expressions whose values are never negative. */
Word draw_variable(Draft *draft);
Phrase draw_index(Draft *draft);
/* Lanes that share words or banks, in the ways that the bank rule tells apart. */
Phrase draw_bank_index(Draft *draft);
Phrase draw_predicate(Draft *draft);
