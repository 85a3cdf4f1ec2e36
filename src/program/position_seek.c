/* Positions in a program that can seek. */
#include "positions.h"

#include <sys/param.h>

enum { SEARCHED_WARPS = 64, SEARCHED_INSTRUCTIONS = 64 };

/* Clamps each iteration to its loop, outermost first, and gives the loops' counts. */
static bool settle_iterations(Cursor *cursor, Position *position, int64_t *counts, Error *error) {
    const Site *site = &cursor->program->sites[position->access];
    const SeekOps *seek = cursor->program->ops->seek;
    seek->enter_warp(cursor, position->warp);
    for (int level = 0; level < MAX_LOOP_DEPTH; level++) {
        Iterations iterations = {0};
        bool in_loop = level < site->depth;
        if (in_loop && !seek->count_iterations(cursor, site->loops[level], &iterations, error))
            return false;
        counts[level] = iterations.most;
        position->iterations[level] = MAX(MIN(position->iterations[level], counts[level] - 1), 0);
        if (in_loop)
            seek->enter_iteration(cursor, site->loops[level], position->iterations[level]);
    }
    return true;
}

static bool request_at(Cursor *cursor, const Position *position, Request *request,
                       int64_t *iteration_counts, Error *error) {
    const Site *site = &cursor->program->sites[position->access];
    const SeekOps *seek = cursor->program->ops->seek;
    seek->enter_warp(cursor, position->warp);
    for (int level = 0; level < site->depth; level++) {
        Iterations iterations;
        if (!seek->count_iterations(cursor, site->loops[level], &iterations, error))
            return false;
        seek->enter_iteration(cursor, site->loops[level], position->iterations[level]);
        if (iteration_counts)
            iteration_counts[level] = iterations.most;
    }
    *request = (Request){0};
    if (!seek->request(cursor, position->access, request, error))
        return false;
    request_advance(request, (int64_t)position->piece * request->width);
    return true;
}

static Phrase iteration_names(Cursor *cursor, const Position *position) {
    const Site *site = &cursor->program->sites[position->access];
    Phrase names = {0};
    Request request = {0};
    int64_t counts[MAX_LOOP_DEPTH] = {0};
    request_at(cursor, position, &request, counts, &(Error){0});
    int lane = request.active ? __builtin_ctz(request.active) : 0;
    for (int level = 0; level < site->depth; level++) {
        if (counts[level] <= 1)
            continue;
        Word name = cursor->program->ops->seek->name_iteration(cursor, site->loops[level], lane);
        phrase_add_item(&names, "%s", name.text);
    }
    return names;
}

static bool clamp(Cursor *cursor, Position *position, Error *error) {
    int64_t counts[MAX_LOOP_DEPTH];
    return settle_iterations(cursor, position, counts, error);
}

static int shared_loops(const Site *a, const Site *b) {
    int level = 0;
    while (level < MIN(a->depth, b->depth) && a->loops[level] == b->loops[level])
        level++;
    return level;
}

/* Goes to `access`, keeping the iterations of the outer `kept` loops and entering the others at the
 * end that a move in `direction` reaches first. */
static void go_to_access(const Program *program, Position *position, int access, int kept,
                         int direction) {
    position->access = access;
    position->piece = direction > 0 ? 0 : program->sites[access].pieces - 1;
    for (int level = kept; level < MAX_LOOP_DEPTH; level++)
        position->iterations[level] = direction > 0 ? 0 : INT64_MAX;
}

/* The access that comes first in the body of the loop at `level`, when moving in `direction`. */
static int body_entrance(const Program *program, int access, int level, int direction) {
    const Site *inside = &program->sites[access];
    while (access - direction >= 0 && access - direction < program->site_count &&
           shared_loops(inside, &program->sites[access - direction]) > level)
        access -= direction;
    return access;
}

static void move_instruction(const Program *program, Position *position, const int64_t *counts,
                             int direction) {
    const Site *site = &program->sites[position->access];
    position->piece += direction;
    if (position->piece >= 0 && position->piece < program->sites[position->access].pieces)
        return;
    int next = (int)wrapped(position->access + direction, program->site_count);
    int kept = next == position->access + direction ? shared_loops(site, &program->sites[next]) : 0;
    for (int level = site->depth - 1; level >= kept; level--) {
        int64_t iteration = position->iterations[level] + direction;
        if (iteration >= 0 && iteration < counts[level]) {
            position->iterations[level] = iteration;
            next = body_entrance(program, position->access, level, direction);
            kept = level + 1;
        }
    }
    go_to_access(program, position, next, kept, direction);
}

static void move_iteration(const Site *site, Position *position, const int64_t *counts,
                           int direction) {
    for (int level = site->depth - 1; level >= 0; level--) {
        int64_t iteration = position->iterations[level] + direction;
        if (iteration >= 0 && iteration < counts[level]) {
            position->iterations[level] = iteration;
            return;
        }
        position->iterations[level] = iteration < 0 ? INT64_MAX : 0;
    }
}

static bool move_position(Cursor *cursor, Position *position, Move move, int direction,
                          Error *error) {
    const Program *program = cursor->program;
    const Site *sites = program->sites;
    int64_t counts[MAX_LOOP_DEPTH];
    if (!settle_iterations(cursor, position, counts, error))
        return false;
    if (move == MOVE_INSTRUCTION) {
        move_instruction(program, position, counts, direction);
    } else if (move == MOVE_ITERATION) {
        move_iteration(&sites[position->access], position, counts, direction);
    } else if (move == MOVE_ACCESS) {
        int next = (int)wrapped(position->access + direction, program->site_count);
        go_to_access(program, position, next, shared_loops(&sites[position->access], &sites[next]),
                     +1);
    } else {
        position->warp = warp_after(program, position->warp, move, direction);
    }
    return settle_iterations(cursor, position, counts, error);
}

static bool find_in_warp(Cursor *cursor, Position *position, bool *found, Error *error) {
    for (int i = 0; i < SEARCHED_INSTRUCTIONS; i++) {
        Request request;
        if (!request_at(cursor, position, &request, NULL, error))
            return false;
        *found = request.active != 0;
        if (*found)
            break;
        if (!move_position(cursor, position, MOVE_INSTRUCTION, +1, error))
            return false;
        if (position->access == 0 && position->piece == 0 && cursor->program->sites[0].depth == 0)
            break;
    }
    return true;
}

static bool find_first(Cursor *cursor, Position *position, Error *error) {
    const Program *program = cursor->program;
    int64_t first = program->warps;
    for (int access = 0; access < program->site_count && first > 0; access++) {
        BlockBox box;
        if (!program->ops->seek->active_blocks(program, access, &box))
            return error_no_memory(error);
        if (box_blocks(&box) > 0)
            first = MIN(first, program_block_of_box(program, &box, 0) * program->block_warps);
    }
    bool found = false;
    for (int64_t warp = first; warp < MIN(first + SEARCHED_WARPS, program->warps) && !found;
         warp++) {
        *position = (Position){.warp = warp};
        if (!find_in_warp(cursor, position, &found, error))
            return false;
    }
    if (!found)
        *position = (Position){0};
    return true;
}

const Positions positions_by_seeking = {move_position, clamp, find_first, request_at,
                                        iteration_names};
