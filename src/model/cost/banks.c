#include "coalex/model/banks.h"

#include <assert.h>
#include <sys/param.h>

/* A unit is what a lane occupies: its element, but at least one bank's word. Units are aligned, so
 * two of them cover the same banks or have none in common. */
static int unit_bytes(const Request *request) {
    return MAX(request->width, BANK_BYTES);
}

/* Every active lane has the address of lane ^ `partner_bit`, or an idle lane there. */
static bool lanes_pair_up(const Request *request, int partner_bit) {
    for (int lane = 0; lane < WARP_LANES; lane++) {
        int partner = lane ^ partner_bit;
        if (request->addresses[lane] != request->addresses[partner] &&
            request_has_lane(request, lane) && request_has_lane(request, partner))
            return false;
    }
    return true;
}

static bool groups_double(const Request *request, AccessKind kind) {
    return request->width > BANK_BYTES && request->op == OP_LOAD && kind != ACCESS_MATRIX &&
           (lanes_pair_up(request, 1) || lanes_pair_up(request, 2));
}

/* The different words that a group wants from one bank, in the order of their first lanes. */
typedef struct {
    int64_t highest;
    uint8_t leaders[WARP_LANES];
} BankQueue;

/* Gives each of the lanes its place in its bank's queue, and returns the longest queue's length. */
static int serve_group(const Request *request, uint32_t lanes, int group, BankMap *map) {
    BankQueue queues[BANKS];
    uint8_t lengths[BANKS] = {0};
    int longest = 0;
    for (; lanes; lanes &= lanes - 1) {
        int lane = __builtin_ctz(lanes);
        int64_t word = request->addresses[lane] >> 2;
        int bank = (int)(word & (BANKS - 1));
        BankQueue *queue = &queues[bank];

        /* Rising addresses, which most conflicts have, need no search. */
        int place = lengths[bank];
        if (place == 0 || word > queue->highest) {
            queue->highest = word;
        } else if (!map->by_lanes) {
            place = 0;
            while (place < lengths[bank] && request->addresses[queue->leaders[place]] >> 2 != word)
                place++;
        }
        if (place == lengths[bank])
            queue->leaders[lengths[bank]++] = (uint8_t)lane;

        longest = MAX(longest, place + 1);
        map->lanes[lane] = (LaneBank){.group = group,
                                      .wavefront = map->cost.wavefronts + place,
                                      .bank = bank,
                                      .leader = queue->leaders[place]};
    }
    return longest;
}

static void serve(const Request *request, AccessKind kind, BankMap *map) {
    assert(request->width > 0 && request->width <= SECTOR_BYTES);
    map->cost = (BankCost){0};
    map->lane_banks = unit_bytes(request) / BANK_BYTES;
    map->doubled = groups_double(request, kind);
    map->by_lanes = request->op == OP_ATOMIC && kind != ACCESS_INCREMENT;
    map->group_lanes = BANKS / map->lane_banks;
    if (map->doubled)
        map->group_lanes *= 2;

    uint32_t first_group = UINT32_MAX >> (WARP_LANES - map->group_lanes);
    for (int group = 0; group * map->group_lanes < WARP_LANES; group++) {
        uint32_t lanes = request->active & first_group << group * map->group_lanes;
        int wavefronts = serve_group(request, lanes, group, map);
        map->cost.wavefronts += wavefronts;
        map->cost.ideal += wavefronts > 0;
        map->cost.degree = MAX(map->cost.degree, wavefronts);
        map->cost.cycles += MAX(wavefronts, 1);
    }
    if (kind == ACCESS_SWAP) { /* reads, then writes */
        map->reads = map->cost.wavefronts;
        map->cost.wavefronts *= 2;
        map->cost.ideal *= 2;
        map->cost.cycles *= 2;
    }
    if (kind == ACCESS_MATRIX) /* has only as many groups as matrices */
        map->cost.cycles = map->cost.wavefronts;
}

BankCost bank_cost(const Request *request, AccessKind kind) {
    BankMap map;
    serve(request, kind, &map);
    return map.cost;
}

BankMap bank_map(const Request *request, AccessKind kind) {
    BankMap map = {0};
    serve(request, kind, &map);
    return map;
}
