#include "explain_banks.h"
#include "spread.h"

#include "coalex/model/banks.h"

#include <assert.h>
#include <stdlib.h>

/* The lanes of one group that meet in the bank with the most wavefronts. */
typedef struct {
    int first, second; /* two of them that are served apart */
    int bank, lanes;
    int banks_used; /* by the whole group */
} Collision;

static bool meet(const BankMap *map, int a, int b) {
    return map->lanes[a].group == map->lanes[b].group && map->lanes[a].bank == map->lanes[b].bank;
}

static Collision collision_at(const Request *request, const BankMap *map, int first, int *degree) {
    Collision collision = {.first = first, .second = NONE, .bank = map->lanes[first].bank};
    uint32_t banks = 0;
    *degree = 0;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!request_has_lane(request, lane) || map->lanes[lane].group != map->lanes[first].group)
            continue;
        banks |= 1U << map->lanes[lane].bank;
        if (!meet(map, first, lane))
            continue;
        collision.lanes++;
        *degree += map->lanes[lane].leader == lane;
        if (collision.second == NONE && map->lanes[lane].leader != map->lanes[first].leader)
            collision.second = lane;
    }
    collision.banks_used = __builtin_popcount(banks) * map->lane_banks;
    return collision;
}

static Collision worst_collision(const Request *request, const BankMap *map) {
    Collision worst = {.second = NONE};
    int most = 0;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!request_has_lane(request, lane))
            continue;
        int degree = 0;
        Collision collision = collision_at(request, map, lane, &degree);
        if (degree > most) {
            most = degree;
            worst = collision;
        }
    }
    assert(worst.second != NONE);
    return worst;
}

static Phrase cause_of_conflict(const Request *request, const BankMap *map) {
    Collision collision = worst_collision(request, map);
    int64_t spacing = llabs(spread_of(request).spacing);
    int64_t apart =
        llabs(request->addresses[collision.second] - request->addresses[collision.first]);
    Word group = map->group_lanes < WARP_LANES ? word_format("each group of %d", map->group_lanes)
                                               : word_format("the warp");
    if (map->by_lanes && apart == 0)
        return phrase_format("Lanes %d and %d add to one word, and such lanes take turns",
                             collision.first, collision.second);
    if (spacing > 0 && collision.banks_used == 1)
        return phrase_format("Lanes lie %s B apart, which puts all %d in bank %d",
                             word_count((double)spacing).text, collision.lanes, collision.bank);
    if (spacing > 0)
        return phrase_format("Lanes lie %s B apart, so %s uses only %d of the %d banks",
                             word_count((double)spacing).text, group.text, collision.banks_used,
                             BANKS);
    return phrase_format("Lanes %d and %d%s need words %s B apart, which lie in one bank (%d)",
                         collision.first, collision.second,
                         map->group_lanes < WARP_LANES ? " are served together and" : "",
                         word_count((double)apart).text, collision.bank);
}

static Phrase explain_no_conflict(const Request *request, const BankMap *map) {
    Spread spread = spread_of(request);
    int lanes = __builtin_popcount(request->active), leaders = 0;
    for (int lane = 0; lane < WARP_LANES; lane++)
        leaders += request_has_lane(request, lane) && map->lanes[lane].leader == lane;
    Word wavefronts = word_plural(map->cost.wavefronts, "wavefront");
    bool is_broadcast = lanes > 1 && spread.lowest == spread.highest;
    if (is_broadcast && map->cost.wavefronts > 1)
        return phrase_format("No conflict: all %d lanes share one address, but are served %d at a "
                             "time, in %s.",
                             lanes, map->group_lanes, wavefronts.text);
    if (is_broadcast)
        return phrase_format("No conflict: all %d lanes share one address, so it takes %s.", lanes,
                             wavefronts.text);
    if (map->doubled && lanes > 1)
        return phrase_format("No conflict: %s, so %d are served at a time, in %s.",
                             leaders < lanes ? "lanes load in pairs"
                                             : "no pair has two active lanes",
                             map->group_lanes, wavefronts.text);
    if (map->cost.wavefronts > 1)
        return phrase_format("No conflict: lanes of %d B are served %d at a time, so %s are the "
                             "least.",
                             request->width, map->group_lanes, wavefronts.text);
    if (leaders < lanes)
        return phrase_format("No conflict: lanes that meet in a bank share its word, so one "
                             "wavefront serves all %d.",
                             lanes);
    return phrase_format("No conflict: no two lanes meet in a bank, so one wavefront serves %s.",
                         lanes > 1 ? word_format("all %d", lanes).text : "it");
}

Phrase explain_banks(const Request *request, AccessKind kind) {
    BankMap map = bank_map(request, kind);
    if (map.cost.wavefronts == map.cost.ideal && kind == ACCESS_SWAP)
        return phrase_format("No conflict: a compare-and-swap reads and then writes, so %d "
                             "wavefronts are the least.",
                             map.cost.wavefronts);
    if (map.cost.wavefronts == map.cost.ideal)
        return explain_no_conflict(request, &map);
    return phrase_format("%s: %d wavefronts where %d would do.",
                         cause_of_conflict(request, &map).text, map.cost.wavefronts,
                         map.cost.ideal);
}
