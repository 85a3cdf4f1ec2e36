#include "coalex/report/shown.h"

#include "coalex/model/banks.h"

#include <stdlib.h>
#include <string.h>

/* Each way. Forwards, only those to the same buffer count, up to a limit; to go as far back could
 * run a long block again. */
enum { NEARBY_REQUESTS = 32, MOST_STEPS = 256 };

bool shown_start(Shown *shown, const Program *program, Error *error) {
    *shown = (Shown){.cursor = cursor_new(program)};
    if (!shown->cursor)
        return error_no_memory(error);
    if (!shown_go_to_first(shown, error))
        return false;
    shown->first_cost = shown->cost;
    return true;
}

void shown_release(Shown *shown) {
    cursor_free(shown->cursor);
}

static int compare_lines(const void *a, const void *b) {
    int64_t left = ((const LineUse *)a)->number, right = ((const LineUse *)b)->number;
    return (left > right) - (left < right);
}

bool shown_go_to(Shown *shown, Position position, Error *error) {
    Request request;
    if (!position_clamp(shown->cursor, &position, error) ||
        !position_request(shown->cursor, &position, &request, NULL, error))
        return false;
    shown->position = position;
    shown->request = request;
    shown->iterations = position_iteration_names(shown->cursor, &position);
    shown->cost = request_cost(&request, shown->lines);
    const Site *site = &shown->cursor->program->sites[position.access];
    if (site->space == SPACE_SHARED) {
        BankCost banks = bank_cost(&request, site->kind);
        shown->cost = (RequestCost){.lanes = shown->cost.lanes,
                                    .useful_bytes = shown->cost.useful_bytes,
                                    .distinct_bytes = shown->cost.distinct_bytes,
                                    .wavefronts = banks.wavefronts,
                                    .ideal_wavefronts = banks.ideal};
    }
    qsort(shown->lines, (size_t)shown->cost.lines, sizeof *shown->lines, compare_lines);
    return true;
}

bool shown_go_to_first(Shown *shown, Error *error) {
    Position first;
    return position_first(shown->cursor, &first, error) && shown_go_to(shown, first, error);
}

bool shown_move(Shown *shown, Move move, int direction, Error *error) {
    Position position = shown->position;
    return position_move(shown->cursor, &position, move, direction, error) &&
           shown_go_to(shown, position, error);
}

static bool is_alike(const Shown *shown, const Position *position) {
    const Site *sites = shown->cursor->program->sites;
    const Site *own = &sites[shown->position.access], *other = &sites[position->access];
    return other->buffer == own->buffer && other->op == own->op;
}

static void mark_used_bytes(const Shown *shown, const Position *position, Reuse *reuse) {
    Request request;
    if (!position_request(shown->cursor, position, &request, NULL, &(Error){0}))
        return;
    LineUse lines[WARP_LANES];
    int count = request_cost(&request, lines).lines;
    for (int i = 0; i < count; i++)
        for (int j = 0; j < shown->cost.lines; j++)
            for (int half = 0; half < 2 && lines[i].number == shown->lines[j].number; half++)
                reuse->lines[j].used[half] |= lines[i].used[half];
}

static int wasted_bytes_used(const LineUse *own, const LineUse *others) {
    int bytes = 0;
    for (int sector = 0; sector < SECTORS_IN_LINE; sector++) {
        uint64_t theirs = others->used[sector / 2] & ~own->used[sector / 2];
        if (line_sectors(own) >> sector & 1)
            bytes += __builtin_popcount((uint32_t)(theirs >> sector % 2 * SECTOR_BYTES));
    }
    return bytes;
}

static void begin_leg(Shown *shown, Overlay overlay, int direction) {
    shown->walk = (NearbyWalk){overlay, direction, .position = shown->position};
}

static void end_leg(Shown *shown) {
    Overlay overlay = shown->walk.overlay;
    if (shown->walk.direction < 0) {
        begin_leg(shown, overlay, 1);
        return;
    }
    Reuse *reuse = &shown->reuse[overlay];
    for (int i = 0; i < shown->cost.lines; i++)
        reuse->wasted_bytes_used += wasted_bytes_used(&shown->lines[i], &reuse->lines[i]);
    begin_leg(shown, overlay + 1, -1);
}

bool shown_look_further(Shown *shown) {
    NearbyWalk *walk = &shown->walk;
    if (walk->overlay == OVERLAY_NONE || shown_has_looked_around(shown))
        return false;
    if (shown->cursor->ration.applies)
        position_ration(shown->cursor);
    Move move = walk->overlay == OVERLAY_WARPS ? MOVE_WARP : MOVE_INSTRUCTION;
    Position next = walk->position;
    bool moved = position_move(shown->cursor, &next, move, walk->direction, &(Error){0}) &&
                 memcmp(&next, &shown->position, sizeof next) != 0;
    bool counts = moved && is_alike(shown, &next);
    if (counts)
        mark_used_bytes(shown, &next, &shown->reuse[walk->overlay]);
    if (position_is_unfinished(shown->cursor))
        return true;
    walk->position = next;
    walk->nearby += counts || walk->direction < 0;
    bool is_far = moved && (++walk->steps == MOST_STEPS || walk->nearby == NEARBY_REQUESTS);
    shown->reuse[walk->overlay].is_partial |= is_far;
    if (!moved || is_far)
        end_leg(shown);
    return true;
}

void shown_look_around(Shown *shown, Generation generation) {
    bool is_rationed = shown->cursor->ration.applies;
    shown->cursor->ration.applies = false; /* the partitions need many blocks at once */
    shown->partitions_faulty = !partition_load(shown->cursor, &shown->position, generation,
                                               &shown->partitions, &shown->partitions_fault);
    shown->cursor->ration.applies = is_rationed;
    memset(shown->reuse, 0, sizeof shown->reuse);
    begin_leg(shown, OVERLAY_INSTRUCTIONS, -1);
    while (!is_rationed && shown_look_further(shown))
        continue;
}
