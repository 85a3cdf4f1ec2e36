#include "strata.h"

#include "coalex/base/hash.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum { RANKED_BLOCKS = 32 };

static bool add_stratum(Strata *strata, BlockBox box, bool flat) {
    if (box_blocks(&box) <= 0)
        return true;
    Sums *sums = calloc((size_t)program_all_sites(strata->program) + 1, sizeof *sums);
    strata->items[strata->count++] =
        (Stratum){.box = box, .flat = flat, .size = box_blocks(&box), .sums = sums};
    return sums != NULL;
}

static bool add_run(Strata *strata, int64_t first, int64_t end) {
    return add_stratum(strata, (BlockBox){{first, 0, 0}, {end, 1, 1}}, true);
}

bool strata_start(Strata *strata, const Program *program) {
    *strata = (Strata){.program = program};
    return add_run(strata, 0, 1);
}

bool strata_divide(Strata *strata, bool by_edges) {
    const Program *program = strata->program;
    if (!by_edges)
        return program->blocks == 1 || (add_run(strata, 1, program->blocks - 1) &&
                                        add_run(strata, program->blocks - 1, program->blocks));
    for (int stratum = 1; stratum < EDGE_STRATA; stratum++) {
        BlockBox box;
        for (int axis = 0, digits = stratum; axis < 3; axis++, digits /= 3) {
            int64_t extent = program->grid[axis];
            const int64_t cuts[] = {0, 1, extent > 1 ? extent - 1 : 1, extent};
            box.first[axis] = cuts[digits % 3];
            box.end[axis] = cuts[digits % 3 + 1];
        }
        if (!add_stratum(strata, box, false))
            return false;
    }
    return true;
}

Stratum *strata_add_kind(Strata *strata, const Stratum *parent, uint64_t kind) {
    if (!add_stratum(strata, parent->box, parent->flat))
        return NULL;
    Stratum *added = &strata->items[strata->count - 1];
    added->size = 0;
    added->kind = kind;
    return added;
}

bool stratum_begin_run(Stratum *stratum, int64_t box_place) {
    return LIST_ADD(stratum->runs, (BlockRange){stratum->size, box_place});
}

void strata_release(Strata *strata) {
    for (Stratum *stratum = strata->items; stratum < strata->items + strata->count; stratum++) {
        for (int i = 0; i < stratum->drawn_count; i++)
            free(stratum->drawn[i].counts);
        free(stratum->drawn);
        free(stratum->runs.items);
        free(stratum->sums);
    }
}

/* The stratum's blocks that follow each other in its box, around the one at `place`. */
static BlockRange run_around(const Stratum *stratum, int64_t place, int64_t *length) {
    const BlockRange *runs = stratum->runs.items;
    int run = 0;
    for (int beyond = stratum->runs.count; beyond - run > 1;) {
        int middle = (run + beyond) / 2;
        if (runs[middle].place <= place)
            run = middle;
        else
            beyond = middle;
    }
    BlockRange found = runs ? runs[run] : (BlockRange){0};
    *length = (run + 1 < stratum->runs.count ? runs[run + 1].place : stratum->size) - found.place;
    return found;
}

/* Every other row runs backwards, so that blocks with near places are near in the grid. */
static int64_t place_in_box(const Stratum *stratum, int64_t place) {
    int64_t length = 0, width = stratum->box.end[0] - stratum->box.first[0];
    BlockRange run = run_around(stratum, place, &length);
    int64_t forwards = run.box_place + place - run.place, row = forwards / width;
    int64_t first = MAX(run.box_place, row * width),
            end = MIN(run.box_place + length, (row + 1) * width);
    return row % 2 ? first + (end - 1 - forwards) : forwards;
}

int64_t stratum_block(const Stratum *stratum, const Program *program, int64_t place) {
    place = place_in_box(stratum, place);
    if (stratum->flat)
        return stratum->box.first[0] + place;
    return program_block_of_box(program, &stratum->box, place);
}

/* Where stretch number `index` of `count` begins. */
static int64_t stretch_start(const Stratum *stratum, int index, int count) {
    return stratum->size / count * index + stratum->size % count * index / count;
}

static int compare_columns(const void *left, const void *right) {
    const DrawnBlock *a = left, *b = right;
    return a->column != b->column ? (a->column > b->column) - (a->column < b->column)
                                  : (a->place > b->place) - (a->place < b->place);
}

/* Stretches spread the draws over a grid's rows. To spread them over its columns too, each is one
 * of several random blocks, by a rank along x that hops evenly. Every block stays as likely. */
static DrawnBlock draw_in_stretch(const Stratum *stratum, const Program *program, int index,
                                  int count) {
    const uint64_t golden_hop = 0x9E3779B97F4A7C15;
    int64_t first = stretch_start(stratum, index, count),
            length = stretch_start(stratum, index + 1, count) - first;
    int offered = program->blocks > program->grid[0] ? RANKED_BLOCKS : 1;
    DrawnBlock blocks[RANKED_BLOCKS];
    for (int i = 0; i < offered; i++) {
        int64_t place = first + hash63((int64_t)(count + index) * offered + i) % length;
        int64_t x = stratum_block(stratum, program, place) % program->grid[0];
        blocks[i] = (DrawnBlock){place, (double)x / (double)program->grid[0], NONE, NULL};
    }
    qsort(blocks, (size_t)offered, sizeof *blocks, compare_columns);
    uint64_t phase = ((uint64_t)hash63(count + stratum->size) << 1) +
                     golden_hop * (uint64_t)(stratum->drawn_count > 0 ? index / 2 : index);
    return blocks[(phase >> 32) * (uint64_t)offered >> 32];
}

static int nearest_later(const Stratum *stratum, int index) {
    const DrawnBlock *own = &stratum->drawn[index];
    int nearest = NONE;
    double least = INFINITY;
    for (int i = index + 1; i < stratum->drawn_count; i++) {
        double down = (double)(stratum->drawn[i].place - own->place) / (double)stratum->size;
        if (down >= least)
            break;
        double distance = down + fabs(stratum->drawn[i].column - own->column);
        nearest = distance < least ? i : nearest;
        least = fmin(least, distance);
    }
    return nearest;
}

bool stratum_draw(Stratum *stratum, const Program *program, int wanted) {
    if (wanted <= stratum->drawn_count)
        return true;
    DrawnBlock *drawn = calloc((size_t)wanted, sizeof *drawn);
    if (!drawn)
        return false;
    for (int i = 0, kept = 0; i < wanted; i++) {
        bool has_one = kept < stratum->drawn_count &&
                       stratum->drawn[kept].place < stretch_start(stratum, i + 1, wanted);
        drawn[i] = has_one ? stratum->drawn[kept++] : draw_in_stretch(stratum, program, i, wanted);
    }
    free(stratum->drawn);
    stratum->drawn = drawn;
    stratum->drawn_count = wanted;
    for (int i = 0; i < wanted; i++)
        drawn[i].neighbour = nearest_later(stratum, i);
    return true;
}

static int compare_places(const void *place, const void *drawn) {
    int64_t left = *(const int64_t *)place, right = ((const DrawnBlock *)drawn)->place;
    return (left > right) - (left < right);
}

bool stratum_has_drawn(const Stratum *stratum, int64_t place) {
    return stratum->drawn_count > 0 && bsearch(&place, stratum->drawn, (size_t)stratum->drawn_count,
                                               sizeof *stratum->drawn, compare_places);
}
