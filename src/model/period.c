/* Blocks whose addresses differ by whole lines cost the same, so a walk visits one for all. */
#include "tally.h"

#include <math.h>
#include <sys/param.h>

/* Bytes from one block to the next along the axis, or NAN if the blocks differ in more. */
static double block_slope(const Launch *launch, int index, int axis) {
    const Pattern *pattern = launch->pattern;
    const Access *access = &pattern->accesses[index];
    double slopes[MAX_NODES];
    launch_slopes(launch, NODE_BLOCK_IDX, axis, slopes);
    bool alike = access->predicate == NONE || slopes[access->predicate] == 0;
    for (int level = 0; level < access->depth; level++)
        for (int i = 0; i < 3; i++)
            alike &= slopes[pattern->nodes[pattern->statements[access->loops[level]].node]
                                .operands[i]] == 0;
    return alike ? slopes[access->index] * launch->forms[index].scale : NAN;
}

Period period_of(const Launch *launch, int access, const BlockBox *box) {
    Period period = {.box = *box};
    bool safe = launch_proven_extent(launch, access) != NONE; /* skipped blocks go unchecked */
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = box->end[axis] - box->first[axis], blocks = 1;
        double slope = safe ? block_slope(launch, access, axis) : NAN;
        period.extents[axis] = extent;
        if (!(fabs(slope) < 0x1p50))
            continue;
        while (blocks * (int64_t)slope % LINE_BYTES != 0)
            blocks *= 2;
        period.box.end[axis] = box->first[axis] + MIN(blocks, extent);
        period.bytes[axis] = blocks * (int64_t)slope;
    }
    return period;
}

Copies period_copies(const Period *period, const Launch *launch, int64_t warp) {
    int64_t index[3];
    launch_block_index(launch, warp / launch->block_warps, index);
    Copies copies = {.weight = 1};
    for (int axis = 0; axis < 3; axis++) {
        int64_t first = period->box.first[axis], blocks = period->box.end[axis] - first;
        int64_t later = (period->extents[axis] - 1 - (index[axis] - first)) / blocks;
        copies.weight *= (double)(1 + later);
        *(period->bytes[axis] < 0 ? &copies.below : &copies.above) += later * period->bytes[axis];
    }
    return copies;
}
