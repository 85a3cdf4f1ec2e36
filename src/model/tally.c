#include "tally.h"

#include <math.h>
#include <sys/param.h>

static void note_worst(Tally *tally, const Position *position, const RequestCost *cost) {
    const RequestCost *worst = &tally->worst_cost;
    int margin = (cost->sectors - cost->ideal_sectors) - (worst->sectors - worst->ideal_sectors);
    margin = margin ? margin : cost->sectors - worst->sectors;
    margin = margin ? margin : cost->lines - worst->lines;
    if (margin > 0 || (margin == 0 && position->warp < tally->worst.warp)) {
        tally->worst = *position;
        tally->worst_cost = *cost;
    }
}

static void note_bytes(Tally *tally, int64_t first, int64_t end) {
    tally->first_byte = tally->end_byte ? MIN(tally->first_byte, first) : first;
    tally->end_byte = MAX(tally->end_byte, end);
}

static void add_request(Tally *tally, const Request *request, const Position *position,
                        double weight) {
    RequestCost cost = request_cost(request, NULL);
    tally->requests += weight;
    tally->sectors += weight * cost.sectors;
    tally->repeats += weight * cost.repeats;
    tally->possible_repeats += weight * cost.possible_repeats;
    tally->ideal_sectors += weight * cost.ideal_sectors;
    tally->lines += weight * cost.lines;
    tally->useful_bytes += weight * cost.useful_bytes;
    tally->distinct_bytes += weight * cost.distinct_bytes;
    tally->broadcasts += weight * cost_is_broadcast(&cost, request->width);
    tally->histogram[cost.sectors] += weight;
    note_worst(tally, position, &cost);
}

void tally_add(Tally *tally, Request *request, int pieces, const Position *position,
               Copies copies) {
    if (request->active == 0)
        return;
    int64_t first = INT64_MAX, last = 0;
    for (uint32_t waiting = request->active; waiting; waiting &= waiting - 1) {
        first = MIN(first, request->addresses[__builtin_ctz(waiting)]);
        last = MAX(last, request->addresses[__builtin_ctz(waiting)]);
    }
    note_bytes(tally, first + copies.below, last + copies.above + (int64_t)pieces * request->width);
    add_request(tally, request, position, copies.weight);
    for (Position piece = *position; ++piece.piece < pieces;) {
        request_advance(request, request->width);
        add_request(tally, request, &piece, copies.weight);
    }
}

void tally_merge(Tally *tally, const Tally *part, double scale) {
    if (part->end_byte == 0)
        return;
    tally->requests += scale * part->requests;
    tally->sectors += scale * part->sectors;
    tally->repeats += scale * part->repeats;
    tally->possible_repeats += scale * part->possible_repeats;
    tally->ideal_sectors += scale * part->ideal_sectors;
    tally->lines += scale * part->lines;
    tally->useful_bytes += scale * part->useful_bytes;
    tally->distinct_bytes += scale * part->distinct_bytes;
    tally->broadcasts += scale * part->broadcasts;
    for (int sectors = 0; sectors <= WARP_LANES; sectors++)
        tally->histogram[sectors] += scale * part->histogram[sectors];
    note_bytes(tally, part->first_byte, part->end_byte);
    note_worst(tally, &part->worst, &part->worst_cost);
}

void tally_round(Tally *tally) {
    double *counts[] = {&tally->requests,   &tally->sectors,      &tally->ideal_sectors,
                        &tally->lines,      &tally->useful_bytes, &tally->distinct_bytes,
                        &tally->broadcasts, &tally->repeats,      &tally->possible_repeats};
    for (int i = 0; i < COUNT_OF(counts); i++)
        *counts[i] = round(*counts[i]);
    for (int sectors = 0; sectors <= WARP_LANES; sectors++)
        tally->histogram[sectors] = round(tally->histogram[sectors]);
}

bool tally_is_broadcast(const Tally *tally) {
    return tally->broadcasts > 0.9 * tally->requests;
}

double census_distinct_bytes(const Census *census, const Launch *launch) {
    const Pattern *pattern = launch->pattern;
    double total = 0;
    for (int buffer = 0; buffer < pattern->buffer_count; buffer++) {
        Tally by_op[COUNT_OF(memory_op_names)] = {0};
        for (int i = 0; i < pattern->access_count; i++)
            if (pattern->accesses[i].buffer == buffer)
                tally_merge(&by_op[pattern->accesses[i].op], &census->accesses[i], 1);
        for (int op = 0; op < COUNT_OF(by_op); op++) {
            double extent = (double)(by_op[op].end_byte - by_op[op].first_byte);
            /* A sample just misses the buffer's two ends. */
            bool reuses = by_op[op].distinct_bytes > 1.02 * extent;
            total += reuses ? extent : by_op[op].distinct_bytes;
        }
    }
    return total;
}

double census_touched_bytes(const Census *census, const Launch *launch) {
    double total = 0;
    for (int buffer = 0; buffer < launch->pattern->buffer_count; buffer++) {
        Tally all = {0};
        double lines[COUNT_OF(memory_op_names)] = {
            0}; /* a store mostly follows a load of its line */
        for (int i = 0; i < launch->pattern->access_count; i++) {
            if (launch->pattern->accesses[i].buffer == buffer) {
                tally_merge(&all, &census->accesses[i], 1);
                lines[launch->pattern->accesses[i].op] += census->accesses[i].lines;
            }
        }
        total += fmin((double)(all.end_byte - all.first_byte),
                      LINE_BYTES * fmax(lines[OP_LOAD], lines[OP_STORE] + lines[OP_ATOMIC]));
    }
    return total;
}
