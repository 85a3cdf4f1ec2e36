/* Which blocks a sample runs, and what they say of the rest. The blocks at the grid's edges often
 * do less or more than the others, so each face, edge and corner is a stratum: a part of the grid
 * that is sampled apart. Sorting then divides those by their blocks' kinds. */
#pragma once

#include "tally.h"

#include "coalex/base/list.h"

enum { EDGE_STRATA = 27, MAX_STRATA = 96, MOST_DRAWN_BLOCKS = 4096 /* of one stratum */ };

typedef struct {
    int64_t place; /* in the stratum */
    double column; /* its x, as a share of the grid's width */
    int neighbour; /* the nearest of the stratum's later drawn blocks; in the last, NONE */
    float *counts; /* the watched ones, for each site */
} DrawnBlock;

/* A stratum's blocks from `place` on follow each other in its box, from `box_place` on. */
typedef struct {
    int64_t place, box_place;
} BlockRange;

typedef struct {
    BlockBox box;
    bool flat; /* the box's x numbers the blocks of the whole grid */
    int64_t size;
    uint64_t kind;
    LIST(BlockRange) runs; /* none if it has the whole box */
    DrawnBlock *drawn;     /* in order; one from each of so many equal stretches */
    int drawn_count;
    bool walked; /* every block is counted, or about to be */

    /* Of the blocks counted so far. */
    int64_t counted;
    double fuel;
    BlockWork work;
    Sums *sums; /* for each site */
} Stratum;

typedef struct {
    const Program *program;
    Stratum items[MAX_STRATA];
    int count;
    bool is_sorted; /* each holds blocks of one kind */
} Strata;

/* These are false without memory. The first makes block 0 the only stratum. */
bool strata_start(Strata *strata, const Program *program);
/* Adds the other blocks: in up to 26 strata, or else in two, the last block and those between. */
bool strata_divide(Strata *strata, bool by_edges);
/* For sorting. The first adds an empty stratum in the same box, or is NULL. After the second, the
 * blocks by which `size` grows are those from that place of the box on. */
Stratum *strata_add_kind(Strata *strata, const Stratum *parent, uint64_t kind);
bool stratum_begin_run(Stratum *stratum, int64_t box_place);
/* Doubles the drawn blocks until they are `wanted`. A new one has no counts yet. */
bool stratum_draw(Stratum *stratum, const Program *program, int wanted);
void strata_release(Strata *strata);

int64_t stratum_block(const Stratum *stratum, const Program *program, int64_t place);
bool stratum_has_drawn(const Stratum *stratum, int64_t place);
