/* Positions in a program that only runs forwards. The cursor keeps a stretch of each of the blocks
 * that it ran last, as one list of requests for each warp. */
#include "positions.h"

#include "coalex/base/list.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    KEPT_BLOCKS = 4,
    SLICE_FUEL = 1 << 16,     /* about 2 ms */
    SLICE_REQUESTS = 1 << 12, /* each takes fresh memory, which costs more than its fuel */
    MOST_FUEL = 1 << 26,
    MOST_REQUESTS = 1 << 16, /* of a block: 18 MB */
    SEARCHED_BLOCKS = 64,
};

typedef struct {
    Request request;
    int site;
    int64_t iteration;
} Visit;

/* Visits to each site, and to all. */
typedef struct {
    int of_site[MAX_SITES], all;
} VisitCounts;

typedef struct {
    LIST(Visit) visits;
    VisitCounts dropped; /* before these */
    VisitCounts known;   /* as far as the block has ever run */
    int first_site;
} WarpLog;

typedef struct {
    int64_t block;
    int64_t spent; /* fuel; 0 in a log that is not in use */
    int requests;
    bool has_ended; /* in this run or an earlier one */
    bool is_cut;    /* by MOST_FUEL */
    WarpLog warps[MAX_BLOCK_WARPS];
} BlockLog;

struct Replay {
    BlockLog logs[KEPT_BLOCKS];
    int oldest;
    const BlockLog *running; /* whose block the cursor is in */
    /* Where the last move by an instruction began, since the stretch may leave that behind. */
    Position origin;
    int origin_number; /* among its warp's requests, or NONE */
    bool has_origin;
};

void replay_free(Replay *replay) {
    for (int i = 0; replay && i < KEPT_BLOCKS; i++)
        for (int warp = 0; warp < MAX_BLOCK_WARPS; warp++)
            free(replay->logs[i].warps[warp].visits.items);
    free(replay);
}

static bool append(WarpLog *log, const Step *step) {
    const Position *position = &step->position;
    if (position->iterations[0] == log->known.of_site[position->access]) {
        log->known.of_site[position->access]++;
        if (log->known.all++ == 0)
            log->first_site = position->access;
    }
    return LIST_ADD(log->visits, (Visit){step->request, position->access, position->iterations[0]});
}

static void restart(Cursor *cursor, BlockLog *log) {
    for (WarpLog *warp = log->warps; warp < log->warps + cursor->program->block_warps; warp++) {
        warp->visits.count = 0;
        warp->dropped = (VisitCounts){0};
    }
    log->requests = 0;
    log->spent = 0;
    cursor_start_block(cursor, log->block);
    cursor->replay->running = log;
}

static bool is_full(const BlockLog *log) {
    return log->requests == MOST_REQUESTS;
}

static void drop_older_half(const Cursor *cursor, BlockLog *log) {
    log->requests = 0;
    for (WarpLog *warp = log->warps; warp < log->warps + cursor->program->block_warps; warp++) {
        Visit *visits = warp->visits.items;
        int dropped = warp->visits.count / 2;
        for (int i = 0; i < dropped; i++)
            warp->dropped.of_site[visits[i].site]++;
        warp->dropped.all += dropped;
        warp->visits.count -= dropped;
        log->requests += warp->visits.count;
        if (dropped > 0)
            memmove(visits, visits + dropped, (size_t)warp->visits.count * sizeof *visits);
    }
}

/* What comes before a fault can still be shown. The count reports the fault. */
static bool record_slice(Cursor *cursor, BlockLog *log, Error *error) {
    const Program *program = cursor->program;
    int64_t left = SLICE_FUEL;
    RunState state = RUN_STEP;
    for (int end = MIN(log->requests + SLICE_REQUESTS, MOST_REQUESTS); log->requests < end;
         log->requests++) {
        Step step;
        state = cursor_next(cursor, &left, &step, error);
        if (state != RUN_STEP)
            break;
        if (step.position.access < program->site_count &&
            !append(&log->warps[step.position.warp % program->block_warps], &step))
            return error_no_memory(error);
    }
    if (state == RUN_FAULT && log->requests == 0) {
        log->spent = 0;
        return false;
    }
    log->spent += MAX(SLICE_FUEL - left, 1);
    bool goes_on = state == RUN_PAUSE || state == RUN_STEP;
    log->is_cut |= goes_on && log->spent >= MOST_FUEL;
    log->has_ended |= !goes_on || log->is_cut;
    return true;
}

static BlockLog *block_log(Cursor *cursor, int64_t block, Error *error) {
    if (!cursor->replay && !(cursor->replay = calloc(1, sizeof *cursor->replay))) {
        error_no_memory(error);
        return NULL;
    }
    Replay *replay = cursor->replay;
    for (int i = 0; i < KEPT_BLOCKS; i++)
        if (replay->logs[i].spent > 0 && replay->logs[i].block == block)
            return &replay->logs[i];
    BlockLog *log = &replay->logs[replay->oldest];
    replay->oldest = (replay->oldest + 1) % KEPT_BLOCKS;
    log->block = block;
    log->has_ended = log->is_cut = false;
    for (int warp = 0; warp < cursor->program->block_warps; warp++)
        log->warps[warp].known = (VisitCounts){0};
    restart(cursor, log);
    return record_slice(cursor, log, error) ? log : NULL;
}

static bool run_slice(Cursor *cursor, BlockLog *log, bool from_start, Error *error) {
    if (cursor->ration.applies && cursor->ration.slices-- <= 0)
        return error_work(error, "the block has not run that far yet");
    if (from_start || cursor->replay->running != log)
        restart(cursor, log);
    if (is_full(log))
        drop_older_half(cursor, log);
    return record_slice(cursor, log, error);
}

/* The logs of a position's block and warp. */
typedef struct {
    BlockLog *block;
    const WarpLog *warp;
} Spot;

static bool find_spot(Cursor *cursor, const Position *position, Spot *spot, Error *error) {
    int block_warps = cursor->program->block_warps;
    spot->block = block_log(cursor, position->warp / block_warps, error);
    if (spot->block)
        spot->warp = &spot->block->warps[position->warp % block_warps];
    return spot->block != NULL;
}

/* Runs the block on, until one of its known counts has passed `number` or is final. */
static bool learn(Cursor *cursor, Spot spot, const int *known, int64_t number, Error *error) {
    while (*known <= number && !spot.block->has_ended)
        if (!run_slice(cursor, spot.block, false, error))
            return false;
    return true;
}

/* The site's last iteration up to the position's, or NONE if the warp never comes there. */
static bool last_iteration(Cursor *cursor, Spot spot, const Position *position, int64_t *iteration,
                           Error *error) {
    const int *known = &spot.warp->known.of_site[position->access];
    if (!learn(cursor, spot, known, position->iterations[0], error))
        return false;
    *iteration = MIN(position->iterations[0], *known - 1);
    return *iteration != NONE || !spot.block->is_cut || spot.warp->known.all == 0 ||
           error_work(error, "the request lies too far into its block to be drawn");
}

/* Brings a visit that is known into the stretch. Returns its index there, or NONE after an error.
 */
static int fetch_visit(Cursor *cursor, Spot spot, int site, int64_t iteration, Error *error) {
    const WarpLog *warp = spot.warp;
    do {
        for (int i = 0; i < warp->visits.count; i++)
            if (warp->visits.items[i].site == site && warp->visits.items[i].iteration == iteration)
                return i;
    } while (run_slice(cursor, spot.block, iteration < warp->dropped.of_site[site], error));
    return NONE;
}

/* The same, by its number among the warp's requests. */
static int fetch_number(Cursor *cursor, Spot spot, int number, Error *error) {
    const WarpLog *warp = spot.warp;
    while (number < warp->dropped.all || number >= warp->dropped.all + warp->visits.count)
        if (!run_slice(cursor, spot.block, number < warp->dropped.all, error))
            return NONE;
    return number - warp->dropped.all;
}

static bool clamp_iterations(Cursor *cursor, Position *position, Error *error) {
    Spot spot;
    int64_t iteration = 0;
    if (!find_spot(cursor, position, &spot, error) ||
        !last_iteration(cursor, spot, position, &iteration, error))
        return false;
    *position = (Position){
        .warp = position->warp, .access = position->access, .iterations = {MAX(iteration, 0)}};
    return true;
}

static bool request_at(Cursor *cursor, const Position *position, Request *request,
                       int64_t *iteration_counts, Error *error) {
    *request = (Request){.width = 1};
    if (cursor->program->site_count == 0)
        return true;
    Spot spot;
    int64_t iteration = 0;
    if (!find_spot(cursor, position, &spot, error) ||
        !last_iteration(cursor, spot, position, &iteration, error))
        return false;
    const Site *site = &cursor->program->sites[position->access];
    *request = (Request){.width = site->width, .op = site->op};
    if (iteration == position->iterations[0]) {
        int index = fetch_visit(cursor, spot, position->access, iteration, error);
        if (index == NONE)
            return false;
        *request = spot.warp->visits.items[index].request;
    }
    /* Of a block that has not been run to its end, the count is not known. */
    if (iteration_counts)
        iteration_counts[0] = spot.warp->known.of_site[position->access];
    return true;
}

static bool note_origin(Cursor *cursor, Spot spot, const Position *position, Error *error) {
    Replay *replay = cursor->replay;
    if (replay->has_origin && memcmp(&replay->origin, position, sizeof *position) == 0)
        return true;
    int64_t iteration = 0;
    if (!last_iteration(cursor, spot, position, &iteration, error))
        return false;
    int index =
        iteration == NONE ? 0 : fetch_visit(cursor, spot, position->access, iteration, error);
    if (index == NONE)
        return false;
    replay->origin = *position;
    replay->origin_number = iteration == NONE ? NONE : spot.warp->dropped.all + index;
    replay->has_origin = true;
    return true;
}

static bool move_instruction(Cursor *cursor, Position *position, int direction, Error *error) {
    Spot spot;
    if (!find_spot(cursor, position, &spot, error) || !note_origin(cursor, spot, position, error))
        return false;
    int origin = cursor->replay->origin_number, next = origin == NONE ? 0 : origin + direction;
    const int *count = &spot.warp->known.all;
    if (!learn(cursor, spot, count, next < 0 ? INT64_MAX : next, error))
        return false;
    if (*count == 0)
        return true;
    int index = fetch_number(cursor, spot, (int)wrapped(next, *count), error);
    if (index == NONE)
        return false;
    const Visit *visit = &spot.warp->visits.items[index];
    *position =
        (Position){.warp = position->warp, .access = visit->site, .iterations = {visit->iteration}};
    return true;
}

static bool move_iteration(Cursor *cursor, Position *position, int direction, Error *error) {
    int64_t wanted = position->iterations[0] + direction;
    position->iterations[0] = wanted < 0 ? INT64_MAX : wanted;
    if (!clamp_iterations(cursor, position, error))
        return false;
    if (position->iterations[0] < wanted)
        position->iterations[0] = 0;
    return true;
}

static bool move_position(Cursor *cursor, Position *position, Move move, int direction,
                          Error *error) {
    const Program *program = cursor->program;
    if (program->site_count == 0)
        return true;
    if (move == MOVE_INSTRUCTION)
        return move_instruction(cursor, position, direction, error);
    if (move == MOVE_ITERATION)
        return move_iteration(cursor, position, direction, error);
    if (move == MOVE_ACCESS) {
        position->access = (int)wrapped(position->access + direction, program->site_count);
        position->iterations[0] = 0;
    } else {
        position->warp = warp_after(program, position->warp, move, direction);
    }
    return clamp_iterations(cursor, position, error);
}

static bool find_first(Cursor *cursor, Position *position, Error *error) {
    const Program *program = cursor->program;
    *position = (Position){0};
    int64_t spent = 0;
    for (int64_t block = 0; block < MIN(program->blocks, SEARCHED_BLOCKS) && spent < SLICE_FUEL;
         block++) {
        const BlockLog *log = block_log(cursor, block, error);
        if (!log)
            return false;
        for (int warp = 0; warp < program->block_warps; warp++) {
            if (log->warps[warp].known.all > 0) {
                *position = (Position){.warp = block * program->block_warps + warp,
                                       .access = log->warps[warp].first_site};
                return true;
            }
        }
        spent += log->spent;
    }
    return true;
}

static Phrase iteration_names(Cursor *cursor, const Position *position) {
    Request request;
    int64_t count = 0;
    if (!request_at(cursor, position, &request, &count, &(Error){0}) || count <= 1)
        return (Phrase){0};
    bool is_group = cursor->program->sites[position->access].is_group;
    return phrase_format("%s %" PRId64, is_group ? "request" : "iteration",
                         position->iterations[0]);
}

const Positions positions_by_replay = {move_position, clamp_iterations, find_first, request_at,
                                       iteration_names};
