#pragma once

#include "coalex/model.h"

/* How many requests one stands for, and how far their addresses reach from its own. */
typedef struct {
    double weight;
    int64_t below, above;
} Copies;

/* Adds every piece of the element whose first piece is `request`. */
void tally_add(Tally *tally, Request *request, int pieces, const Position *position, Copies copies);
/* Adds `scale` times `part`. */
void tally_merge(Tally *tally, const Tally *part, double scale);
/* Makes every count a whole number. */
void tally_round(Tally *tally);

/* The smallest box that ranges can find around the blocks that run the access. May be empty. */
bool active_blocks(const Launch *launch, int access, BlockBox *box);

/* The blocks of a box that stand for all the others. */
typedef struct {
    BlockBox box;
    int64_t extents[3]; /* of the whole box */
    int64_t bytes[3];   /* from a block to the next one like it */
} Period;

Period period_of(const Launch *launch, int access, const BlockBox *box);
/* For a warp of period->box. */
Copies period_copies(const Period *period, const Launch *launch, int64_t warp);
