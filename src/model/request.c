#include "coalex/model.h"

#include "atomic.h"

#include <sys/param.h>

enum { SLOT_BITS = 8 };

unsigned line_sectors(const LineUse *line) {
    return (unsigned)((uint32_t)line->used[0] != 0) | (unsigned)(line->used[0] >> 32 != 0) << 1 |
           (unsigned)((uint32_t)line->used[1] != 0) << 2 |
           (unsigned)(line->used[1] >> 32 != 0) << 3;
}

/* `slots` is an open hash table of positions in `lines`, plus one. */
static LineUse *find_line(int64_t number, uint8_t *slots, LineUse *lines, int *count) {
    uint8_t slot = (uint8_t)((uint64_t)number * 0x9E3779B97F4A7C15 >> (64 - SLOT_BITS));
    for (; slots[slot]; slot++)
        if (lines[slots[slot] - 1].number == number)
            return &lines[slots[slot] - 1];
    lines[*count] = (LineUse){.number = number};
    *count += 1;
    slots[slot] = (uint8_t)*count;
    return &lines[*count - 1];
}

/* Most requests are full, with addresses that never fall, and then each step to a new sector or
 * line counts one. Returns false for any other. */
static bool count_rising(const Request *request, RequestCost *cost) {
    if (request->active != UINT32_MAX)
        return false;
    int words = 1, sectors = 1, lines = 1;
    for (int lane = 1; lane < WARP_LANES; lane++) {
        int64_t address = request->addresses[lane], previous = request->addresses[lane - 1];
        if (address < previous)
            return false;
        words += address != previous;
        sectors += (address ^ previous) >= SECTOR_BYTES;
        lines += (address ^ previous) >= LINE_BYTES;
    }
    *cost = (RequestCost){.lanes = WARP_LANES,
                          .sectors = sectors,
                          .lines = lines,
                          .distinct_bytes = words * request->width};
    return true;
}

static RequestCost count_any(const Request *request, LineUse lines[WARP_LANES]) {
    LineUse own_lines[WARP_LANES], *line = NULL;
    uint8_t slots[1 << SLOT_BITS] = {0}, lane_lines[WARP_LANES] = {0};
    lines = lines ? lines : own_lines;
    RequestCost cost = {0};
    int distinct_lanes = 0;
    uint64_t word = (UINT64_C(1) << request->width) - 1;
    /* A word is aligned to its width, so it lies within one sector. */
    for (uint32_t waiting = request->active; waiting; waiting &= waiting - 1) {
        uint64_t address = (uint64_t)request->addresses[__builtin_ctz(waiting)];
        int64_t number = (int64_t)(address / LINE_BYTES);
        if (!line || line->number != number)
            line = find_line(number, slots, lines, &cost.lines);
        lane_lines[__builtin_ctz(waiting)] = (uint8_t)(line - lines);
        uint64_t *half = &line->used[address / 64 % 2], before = *half;
        cost.sectors += (uint32_t)(before >> (address & SECTOR_BYTES)) == 0;
        distinct_lanes += !(before >> address % 64 & 1);
        *half = before | word << address % 64;
        cost.lanes++;
    }
    cost.distinct_bytes = distinct_lanes * request->width;
    if (request->op == OP_ATOMIC)
        count_atomic_repeats(request, lane_lines, &cost);
    return cost;
}

RequestCost request_cost(const Request *request, LineUse lines[WARP_LANES]) {
    RequestCost cost;
    if (lines || request->op == OP_ATOMIC || !count_rising(request, &cost))
        cost = count_any(request, lines);
    cost.useful_bytes = cost.lanes * request->width;
    cost.ideal_sectors = MIN(cost.sectors, howmany(cost.useful_bytes, SECTOR_BYTES));
    return cost;
}

bool cost_is_broadcast(const RequestCost *cost, int width) {
    return cost->lanes > 1 && cost->distinct_bytes == width;
}
