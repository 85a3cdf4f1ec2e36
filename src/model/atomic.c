/* L1 sends an atomic to L2 a line at a time, with one lane for each word. A lane waits while a
 * lower one waits for the same place in a line of the same tag bank, and its sector then goes
 * again. That is certain within one line. Between lines it depends on a hash of the full address.
 */
#include "atomic.h"

#include <sys/param.h>

enum { WORD_BYTES = 4, WORDS_IN_LINE = LINE_BYTES / WORD_BYTES };

typedef struct {
    uint8_t turns;            /* the most lanes on one word */
    uint8_t unhindered_turns; /* the same, among lanes that no other line can hold back */
    uint8_t hindered_lanes;   /* the rest, each of which might go alone */
} SectorTurns;

void count_atomic_repeats(const Request *request, const uint8_t *lane_lines, RequestCost *cost) {
    uint32_t on_line[WARP_LANES] = {0}, at_place[WORDS_IN_LINE] = {0}; /* the lanes so far */
    SectorTurns sectors[WARP_LANES * SECTORS_IN_LINE] = {0};
    for (uint32_t waiting = request->active; waiting; waiting &= waiting - 1) {
        int lane = __builtin_ctz(waiting), line = lane_lines[lane];
        int offset = (int)(request->addresses[lane] & (LINE_BYTES - 1));
        uint32_t rivals = at_place[offset / WORD_BYTES] |= 1U << lane;
        on_line[line] |= 1U << lane;
        uint8_t turn = (uint8_t)__builtin_popcount(rivals & on_line[line]);
        SectorTurns *sector = &sectors[line * SECTORS_IN_LINE + offset / SECTOR_BYTES];
        sector->turns = MAX(sector->turns, turn);
        if (rivals & ~on_line[line])
            sector->hindered_lanes++;
        else
            sector->unhindered_turns = MAX(sector->unhindered_turns, turn);
    }
    for (const SectorTurns *sector = sectors; sector < sectors + cost->lines * SECTORS_IN_LINE;
         sector++) {
        cost->repeats += MAX(sector->turns - 1, 0);
        cost->possible_repeats += sector->unhindered_turns + sector->hindered_lanes - sector->turns;
    }
}
