/* L1 sends an atomic to L2 a line at a time, with one lane for each word. A lane waits while a
 * lower one waits for the same place in a line of the same tag bank, and its sector then goes
 * again. That is certain within one line. Between lines it depends on a hash of the full address.
 */
#include "atomic.h"

#include <sys/param.h>

enum {
    WORD_BYTES = 4,
    WORDS_IN_SECTOR = SECTOR_BYTES / WORD_BYTES,
    WORDS_IN_LINE = LINE_BYTES / WORD_BYTES
};

typedef struct {
    uint8_t lanes_on_word[WORDS_IN_SECTOR];
    uint8_t turns;            /* the most lanes on one word */
    uint8_t unhindered_turns; /* the same, among lanes that no other line can hold back */
} SectorTurns;

void count_atomic_repeats(const Request *request, const uint8_t *lane_lines, RequestCost *cost) {
    if (cost->sectors == cost->lanes)
        return;
    uint32_t lines_at_place[WORDS_IN_LINE] = {0}; /* a bit for each line so far */
    SectorTurns sectors[WARP_LANES][SECTORS_IN_LINE] = {0};
    int least = 0, most = 0;
    for (uint32_t waiting = request->active; waiting; waiting &= waiting - 1) {
        int lane = __builtin_ctz(waiting), line = lane_lines[lane];
        unsigned place = (unsigned)request->addresses[lane] % LINE_BYTES / WORD_BYTES;
        SectorTurns *sector = &sectors[line][place / WORDS_IN_SECTOR];
        uint8_t turn = ++sector->lanes_on_word[place % WORDS_IN_SECTOR];
        lines_at_place[place] |= 1U << line;
        bool hindered = lines_at_place[place] != 1U << line; /* so it might go alone */
        least += turn > sector->turns;
        most += hindered | (turn > sector->unhindered_turns);
        sector->turns = MAX(sector->turns, turn);
        if (!hindered)
            sector->unhindered_turns = MAX(sector->unhindered_turns, turn);
    }
    cost->repeats = least - cost->sectors;
    cost->possible_repeats = most - least;
}
