#include "pools.h"

#include "coalex/base/hash.h"

#include <math.h>
#include <stdlib.h>

#define TAIL_SURPLUS 1.5 /* less may be chance */

enum {
    SLOT_BITS = 15,
    MOST_LINES = 1 << (SLOT_BITS - 1),
    MOST_FUEL = 200000,
    LEAST_BLOCKS = 16, /* a longer block is cut short, so that the search gets to so many */
    SLICE_FUEL = 2 * MOST_FUEL / LEAST_BLOCKS,
    LEAST_MEETINGS = 6, /* fewer may be chance */
    FEW_LINES = 8192,   /* that any L2 holds, whatever the pool */
    RARE_BLOCKS = 3,
    MET_BLOCK = MAX_BUFFERS,
};

/* A line of a buffer, or a block that has run. */
typedef struct {
    uint64_t key;
    int latest_block, blocks; /* that have used it */
} Slot;

typedef struct {
    double lines;                 /* that just so many blocks have used */
    int meetings, latest_meeting; /* blocks that have brought some line up to that */
} Rarity;

typedef struct {
    bool wanted;
    double requests, lines, uses; /* a block uses a line once at most */
    Rarity by_blocks[RARE_BLOCKS + 1];
} Catch;

struct PoolSearch {
    const Shape *shape;
    Cursor *cursor;
    int64_t fuel, draws;
    int blocks, used_slots;
    Catch catches[MAX_BUFFERS];
    Slot slots[1 << SLOT_BITS];
};

/* Lines that come in order would pass for a pool without end. */
static bool needs_search(const Shape *shape, int buffer) {
    Bounds lines = shape->counts->buffers[buffer].touched.lines;
    for (const Stream *stream = shape->streams; stream < shape->streams + shape->stream_count;
         stream++)
        if (site_reaches(stream->site, buffer) &&
            (!stream->site->scattered || stream->site->has_other_buffers))
            return false;
    return lines.likely > FEW_LINES && isnan(bounds_value(lines));
}

PoolSearch *pool_search_new(const Shape *shape) {
    PoolSearch *search = NULL;
    for (int buffer = 0; buffer < shape->program->buffer_count; buffer++)
        if (needs_search(shape, buffer) && (search || (search = calloc(1, sizeof *search))))
            search->catches[buffer].wanted = true;
    if (!search || !(search->cursor = cursor_new(shape->program))) {
        free(search);
        return NULL;
    }
    search->shape = shape;
    search->fuel = MOST_FUEL;
    return search;
}

void pool_search_free(PoolSearch *search) {
    if (search)
        cursor_free(search->cursor);
    free(search);
}

/* Returns how many blocks have now used it, or 0 if the present one had before. */
static int mark(PoolSearch *search, int buffer, int64_t number) {
    uint64_t key = (uint64_t)number * (MAX_BUFFERS + 1) + (uint64_t)buffer;
    size_t at = (size_t)hash63((int64_t)key) % COUNT_OF(search->slots);
    while (search->slots[at].blocks > 0 && search->slots[at].key != key)
        at = (at + 1) % COUNT_OF(search->slots);
    Slot *slot = &search->slots[at];
    if (slot->blocks > 0 && slot->latest_block == search->blocks)
        return 0;
    search->used_slots += slot->blocks == 0;
    *slot = (Slot){key, search->blocks, slot->blocks + 1};
    return slot->blocks;
}

static void note_line(PoolSearch *search, int buffer, int64_t line) {
    Catch *caught = &search->catches[buffer];
    int blocks = mark(search, buffer, line);
    if (blocks == 0)
        return;
    caught->uses++;
    caught->lines += blocks == 1;
    if (blocks - 1 <= RARE_BLOCKS)
        caught->by_blocks[blocks - 1].lines--;
    if (blocks > RARE_BLOCKS)
        return;
    Rarity *rarity = &caught->by_blocks[blocks];
    rarity->lines++;
    rarity->meetings += rarity->latest_meeting != search->blocks;
    rarity->latest_meeting = search->blocks;
}

static void note_step(PoolSearch *search, const Step *step) {
    const Site *site = &search->shape->program->sites[step->position.access];
    if (site->space != SPACE_GLOBAL || site->buffer < 0 || !search->catches[site->buffer].wanted)
        return;
    search->catches[site->buffer].requests += site->pieces;
    int64_t previous = NONE;
    for (uint32_t lanes = step->request.active; lanes; lanes &= lanes - 1) {
        int64_t first = step->request.addresses[__builtin_ctz(lanes)];
        int64_t end = first + (int64_t)site->width * site->pieces;
        for (int64_t line = first / LINE_BYTES; line * LINE_BYTES < end; previous = line++)
            if (line != previous && search->used_slots < MOST_LINES)
                note_line(search, site->buffer, line);
    }
}

static void run_block(PoolSearch *search, int64_t block) {
    const int64_t block_fuel = MOST_FUEL / LEAST_BLOCKS;
    int64_t fuel = block_fuel;
    int most_slots = search->used_slots + MOST_LINES / LEAST_BLOCKS;
    Step step;
    Error ignored;
    cursor_start_block(search->cursor, block);
    while (search->used_slots < most_slots && fuel > 0 &&
           cursor_next(search->cursor, &fuel, &step, &ignored) == RUN_STEP)
        note_step(search, &step);
    search->fuel -= block_fuel - fuel;
}

static bool has_more(const PoolSearch *search) {
    return search->fuel > 0 && search->used_slots < MOST_LINES &&
           (double)search->draws < search->shape->active_blocks;
}

/* Blocks are drawn at random, since an even step could keep time with the indices. */
bool pool_search_advance(PoolSearch *search) {
    const Shape *shape = search->shape;
    for (int64_t until = search->fuel - SLICE_FUEL; search->fuel > until && has_more(search);) {
        int64_t block = hash63(search->draws++) % (int64_t)shape->active_blocks;
        search->blocks++;
        if (mark(search, MET_BLOCK, block) == 1)
            run_block(search, program_block_of_box(shape->program, &shape->box, block));
        else
            search->blocks--;
    }
    return has_more(search);
}

/* Chao's estimate of the lines that no block has met, from those that one and two have. */
static double unseen_lines(double once, double twice) {
    return once * fmax(once - 1, 0) / (2 * (twice + 1));
}

/* Even draws give lines that are used once, twice and thrice in Poisson's ratios. Far more of the
 * first lie outside the pool. */
static double tail_lines(const Catch *caught) {
    const Rarity *used = caught->by_blocks;
    double within = 2 * used[2].lines * used[2].lines / (3 * fmax(used[3].lines, 1));
    bool has_tail = used[3].meetings >= LEAST_MEETINGS && used[1].lines > TAIL_SURPLUS * within;
    return has_tail ? used[1].lines - within : 0;
}

/* What was cut from the blocks may have drawn on the same lines, or on others. */
Pool pool_search_result(const PoolSearch *search, const Stream *stream) {
    const Catch *caught = search ? &search->catches[stream->site->buffer] : NULL;
    if (!caught || caught->by_blocks[2].meetings < LEAST_MEETINGS)
        return (Pool){INFINITY, INFINITY, 0};
    const Shape *shape = search->shape;
    double requests = 0;
    for (int i = 0; i < shape->stream_count; i++)
        if (shape->streams[i].site->buffer == stream->site->buffer)
            requests += shape->streams[i].tally->requests;
    double seen_share = caught->requests / search->blocks / (requests / shape->active_blocks);
    double once = caught->by_blocks[1].lines, twice = caught->by_blocks[2].lines;
    double tail = tail_lines(caught);
    double lines = caught->lines - tail + unseen_lines(once - tail, twice);
    return (Pool){.least = caught->lines + unseen_lines(once, twice),
                  .lines = lines / fmin(seen_share, 1),
                  .tail_share = tail / caught->uses};
}
