/* Finds from a kernel's own requests how far the rows of its shared tiles must be moved apart. */
#include "fix.h"

#include "coalex/setting/build.h"

#include <sys/param.h>

enum { FUEL = 1 << 16 }; /* a few milliseconds of the first block */

/* Counted in units: words, or elements where those are wider. */
typedef struct {
    int excess;  /* units in the fullest bank, beyond an even share */
    int padding; /* elements */
} Conflict;

static bool holds(const int64_t *units, int count, int64_t unit) {
    for (int i = 0; i < count; i++)
        if (units[i] == unit)
            return true;
    return false;
}

/* Lanes that take n neighbours from each of several rows need the rows moved on by n. */
static Conflict conflict_of(const Request *request) {
    int unit_bytes = MAX(request->width, BANK_BYTES), banks = BANKS * BANK_BYTES / unit_bytes;
    int64_t units[WARP_LANES];
    int in_bank[BANKS] = {0}, count = 0, fullest = 0, longest = 1;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        int64_t unit = request->addresses[lane] / unit_bytes;
        if (request_has_lane(request, lane) && !holds(units, count, unit))
            units[count++] = unit;
    }
    for (int i = 0; i < count; i++) {
        int sharers = ++in_bank[units[i] & (banks - 1)], run = 1;
        while (holds(units, count, units[i] + run))
            run++;
        fullest = MAX(fullest, sharers);
        longest = MAX(longest, run);
    }
    return (Conflict){fullest - howmany(count, banks), longest * unit_bytes / request->width};
}

static Conflict worst_conflict(Cursor *cursor) {
    Conflict worst = {0};
    Step step;
    int64_t fuel = FUEL;
    cursor_start_block(cursor, 0);
    while (cursor_next(cursor, &fuel, &step, &(Error){0}) == RUN_STEP) {
        const Site *site = &cursor->program->sites[step.position.access];
        if (site->space != SPACE_SHARED || site->scattered)
            continue;
        Conflict conflict = conflict_of(&step.request);
        if (conflict.excess > worst.excess)
            worst = conflict;
    }
    return worst;
}

int needed_padding(const Proposer *proposer) {
    Build build;
    bool is_built =
        setting_build(proposer_setting(proposer), proposer->hardware, &build, &(Error){0});
    Cursor *cursor = is_built ? cursor_new(build.program) : NULL;
    int padding = 0;
    if (cursor) {
        padding = worst_conflict(cursor).padding;
        cursor_free(cursor);
    }
    build_release(&build);
    return padding;
}
