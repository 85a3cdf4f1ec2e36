#include "pools.h"

#include "coalex/base/hash.h"

#include <math.h>
#include <stdlib.h>

enum {
    SLOT_BITS = 15,
    MOST_LINES = 1 << (SLOT_BITS - 1),
    MOST_FUEL = 200000,
    LEAST_BLOCKS = 16, /* a longer block is cut short, so that the search gets to so many */
    SLICE_FUEL = 2 * MOST_FUEL / LEAST_BLOCKS,
    LEAST_MEETINGS = 6, /* fewer may be chance */
    FEW_LINES = 8192,   /* that any L2 holds, whatever the pool */
    MET_BLOCK = MAX_BUFFERS,
};

/* A line of a buffer, or a block that has run. */
typedef struct {
    uint64_t key;
    int latest_block, blocks; /* that have used it */
} Slot;

typedef struct {
    bool wanted;
    double requests, once, twice, lines; /* used by one block, by two, and by any */
    int meetings, latest_meeting;        /* blocks that were the second on some line */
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
    caught->lines += blocks == 1;
    caught->once += (blocks == 1) - (blocks == 2);
    caught->twice += (blocks == 2) - (blocks == 3);
    if (blocks == 2 && caught->latest_meeting != search->blocks) {
        caught->latest_meeting = search->blocks;
        caught->meetings++;
    }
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

/* Chao's estimate of the lines that no block has met goes by the rare ones, so a few hot lines do
 * not mislead it. What was cut from the blocks may have drawn on the same lines, or on others. */
Pool pool_search_result(const PoolSearch *search, const Stream *stream) {
    const Catch *caught = search ? &search->catches[stream->site->buffer] : NULL;
    if (!caught || caught->meetings < LEAST_MEETINGS)
        return (Pool){INFINITY, INFINITY};
    const Shape *shape = search->shape;
    double requests = 0;
    for (int i = 0; i < shape->stream_count; i++)
        if (shape->streams[i].site->buffer == stream->site->buffer)
            requests += shape->streams[i].tally->requests;
    double seen_share = caught->requests / search->blocks / (requests / shape->active_blocks);
    double lines = caught->lines + caught->once * (caught->once - 1) / (2 * (caught->twice + 1));
    return (Pool){lines, lines / fmin(seen_share, 1)};
}
