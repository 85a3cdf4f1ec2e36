#pragma once

#include "coalex/model.h"

/* Adds every piece of the element whose first piece is `request`, `weight` times each. */
void tally_add(Tally *tally, Request *request, int pieces, const Position *position, double weight);
/* Adds `scale` times `part`. */
void tally_merge(Tally *tally, const Tally *part, double scale);
/* Makes every count a whole number. */
void tally_round(Tally *tally);

/* The smallest box that ranges can find around the blocks that run the access. May be empty. */
bool active_blocks(const Launch *launch, int access, BlockBox *box);
