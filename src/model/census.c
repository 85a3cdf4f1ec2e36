/* Counts a launch's requests access by access: a first look sizes the job, and then either a walk
 * visits every request or rounds of draws go on until they agree. */
#include "coalex/hash.h"
#include "tally.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    SLICE_REQUESTS = 1024,
    ROUND_DRAWS = 960, /* a multiple of most numbers of warps in a block */
    LEAST_ROUNDS = 12,
    LEAST_FULL_ROUNDS = 3,
    WATCHED_COUNTS = 5,
};

#define WANTED_MARGIN 0.006
#define MOST_VISITS 0x1p22
#define MOST_SKEW 32 /* a loop this much longer than the mean could hide 1% from a sample */

/* One access's requests: warps of the blocks that can run it, and turns of its loops. */
typedef struct {
    BlockBox box;
    int64_t warps;
    Period period;       /* what a walk visits */
    int64_t hop;         /* from one drawn warp to the next */
    int64_t round_draws; /* all warps, where their loops differ and they are few enough */
    int64_t rounds, draws;
    int64_t hits;                   /* draws with an active lane */
    bool walked;                    /* counted exactly, in place of its sample */
    double visits;                  /* sum of the draws' weights, idle or not */
    Tally sum, round;               /* of the finished rounds, and of the current one */
    double squares[WATCHED_COUNTS]; /* of the finished rounds' counts */
} Population;

typedef enum { PHASE_FIRST_LOOK, PHASE_COUNT, PHASE_DONE } Phase;

struct CensusTaker {
    const Launch *launch;
    Evaluator *evaluator;
    bool must_be_exact;
    Phase phase;
    int access;
    bool started; /* on this access, in this phase */
    int64_t warp; /* within the population */
    int64_t turn_counts[MAX_LOOP_DEPTH];
    int entered; /* levels of `position` that the evaluator has entered: the warp, then loops */
    uint64_t phases[MAX_LOOP_DEPTH];
    Position position;
    Copies copies; /* of the warp being walked */
    Census census;
    Population populations[];
};

CensusTaker *census_start(const Launch *launch, bool exact) {
    size_t accesses = (size_t)launch->pattern->access_count;
    CensusTaker *taker = calloc(1, sizeof *taker + accesses * sizeof(Population));
    if (!taker || !(taker->evaluator = evaluator_new(launch))) {
        free(taker);
        return NULL;
    }
    taker->launch = launch;
    taker->must_be_exact = exact;
    return taker;
}

void census_free(CensusTaker *taker) {
    if (taker)
        evaluator_free(taker->evaluator);
    free(taker);
}

const Census *census_result(const CensusTaker *taker) {
    return &taker->census;
}

static int64_t warps_in(const Launch *launch, const BlockBox *box) {
    int64_t warps = launch->block_warps;
    for (int axis = 0; axis < 3; axis++)
        warps *= box->end[axis] - box->first[axis];
    return warps;
}

static int64_t warps_to_walk(const CensusTaker *taker) {
    return warps_in(taker->launch, &taker->populations[taker->access].period.box);
}

double census_progress(const CensusTaker *taker) {
    if (taker->phase == PHASE_FIRST_LOOK || taker->phase == PHASE_DONE)
        return taker->phase == PHASE_DONE;
    double warps = fmax((double)warps_to_walk(taker), 1);
    double within = taker->populations[taker->access].walked ? (double)taker->warp / warps : 0;
    return (taker->access + within) / taker->launch->pattern->access_count;
}

static int64_t greatest_common_divisor(int64_t a, int64_t b) {
    return b == 0 ? a : greatest_common_divisor(b, a % b);
}

static bool describe_population(const Launch *launch, int access, Population *population) {
    BlockBox *box = &population->box;
    if (!active_blocks(launch, access, box))
        return false;
    int64_t warps = warps_in(launch, box);
    population->warps = warps;
    population->period = period_of(launch, access, box);
    /* Hops by the golden ratio spread evenly over the launch, and visit each place in a block or
     * a row of blocks equally often. */
    population->hop = (int64_t)(0.6180339887498949 * (double)warps);
    while (warps > 1 && greatest_common_divisor(population->hop, warps) != 1)
        population->hop++;
    const Access *target = &launch->pattern->accesses[access];
    bool uneven = false;
    for (int level = 0; level < target->depth; level++)
        uneven |= launch_loop_turns(launch, target->loops[level]) == NONE;
    bool every_warp = warps > 0 && warps <= (uneven ? 1 << 17 : ROUND_DRAWS);
    population->round_draws = warps == 0   ? 0
                              : every_warp ? roundup(ROUND_DRAWS, warps)
                                           : ROUND_DRAWS;
    return true;
}

static int64_t warp_in_launch(const Launch *launch, const BlockBox *box, int64_t warp) {
    int64_t rest = warp / launch->block_warps, block = 0, scale = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t extent = box->end[axis] - box->first[axis];
        block += scale * (box->first[axis] + rest % extent);
        rest /= extent;
        scale *= launch->grid[axis];
    }
    return block * launch->block_warps + warp % launch->block_warps;
}

static bool count_request(CensusTaker *taker, Tally *tally, Copies copies, Error *error) {
    Request request;
    if (!evaluator_request(taker->evaluator, taker->access, &request, error))
        return false;
    taker->populations[taker->access].hits += request.active != 0;
    tally_add(tally, &request, taker->launch->forms[taker->access].pieces, &taker->position,
              copies);
    return true;
}

static void enter_warp(CensusTaker *taker, const BlockBox *box, int64_t warp) {
    taker->position = (Position){warp_in_launch(taker->launch, box, warp), taker->access, 0, {0}};
    evaluator_enter_warp(taker->evaluator, taker->position.warp);
}

/* One warp, and in each loop the turn that lies `phases[level] / 2^64` of the way through. */
static bool draw(CensusTaker *taker, int64_t warp, const uint64_t *phases, double weight,
                 Error *error) {
    const Access *access = &taker->launch->pattern->accesses[taker->access];
    Population *population = &taker->populations[taker->access];
    enter_warp(taker, &population->box, warp);
    for (int level = 0; level < access->depth; level++) {
        int64_t turns = 0;
        if (!evaluator_count_turns(taker->evaluator, access->loops[level], &turns, error))
            return false;
        int64_t turn = (int64_t)((double)phases[level] * 0x1p-64 * (double)turns);
        taker->position.turns[level] = MAX(MIN(turn, turns - 1), 0);
        evaluator_enter_turn(taker->evaluator, access->loops[level], taker->position.turns[level]);
        weight *= (double)turns;
    }
    population->visits += weight;
    return count_request(taker, &population->round, (Copies){.weight = weight}, error);
}

/* Most faults are at an edge, so the first and last requests are always looked at. */
static bool draw_edges(CensusTaker *taker, Error *error) {
    int64_t warps = taker->populations[taker->access].warps;
    /* So is the first block, to have the worst warp come from there if it can. */
    for (int warp = 1; warp < MIN(warps, taker->launch->block_warps); warp++)
        if (!draw(taker, warp, (const uint64_t[MAX_LOOP_DEPTH]){0}, 0, error))
            return false;
    for (int edge = 0; edge < 4 && warps > 0; edge++) {
        uint64_t phases[MAX_LOOP_DEPTH];
        for (int level = 0; level < MAX_LOOP_DEPTH; level++)
            phases[level] = edge & 1 ? UINT64_MAX : 0;
        if (!draw(taker, edge & 2 ? warps - 1 : 0, phases, 0, error))
            return false;
    }
    return true;
}

static void watched_counts(const Tally *tally, double *counts) {
    counts[0] = tally->requests;
    counts[1] = tally->sectors;
    counts[2] = tally->ideal_sectors;
    counts[3] = tally->lines;
    counts[4] = tally->useful_bytes;
}

static void start_round(CensusTaker *taker, const Population *population) {
    long long seed = (population->rounds * MAX_ACCESSES + taker->access) * (MAX_LOOP_DEPTH + 1);
    taker->warp = population->warps ? hash63(seed) % population->warps : 0;
    for (int level = 0; level < MAX_LOOP_DEPTH; level++)
        taker->phases[level] = (uint64_t)hash63(seed + 1 + level) << 1;
}

static void finish_round(Population *population) {
    double counts[WATCHED_COUNTS];
    watched_counts(&population->round, counts);
    for (int i = 0; i < WATCHED_COUNTS; i++)
        population->squares[i] += counts[i] * counts[i];
    tally_merge(&population->sum, &population->round, 1);
    population->round = (Tally){0};
    population->rounds++;
    population->draws = 0;
}

/* Draws a slice of the current round. */
static bool sample(CensusTaker *taker, Error *error) {
    /* The fractions of the roots of 2, 3, 7, 11, 13, 17, 19 and 23: no two loops move in step. */
    static const uint64_t hops[MAX_LOOP_DEPTH] = {
        0x6A09E667F3BCC908, 0xBB67AE8584CAA73B, 0xA54FF53A5F1D36F1, 0x510E527FADE682D1,
        0x9B05688C2B3E6C1F, 0x1F83D9ABFB41BD6B, 0x5BE0CD19137E2179, 0xCBBB9D5DC1059ED8};
    Population *population = &taker->populations[taker->access];
    if (population->draws == 0)
        start_round(taker, population);
    int slice = SLICE_REQUESTS / taker->launch->forms[taker->access].pieces;
    for (; slice > 0 && population->draws < population->round_draws; slice--, population->draws++) {
        double weight = (double)population->warps / (double)population->round_draws;
        if (!draw(taker, taker->warp, taker->phases, weight, error))
            return false;
        taker->warp = (taker->warp + population->hop) % population->warps;
        for (int level = 0; level < MAX_LOOP_DEPTH; level++)
            taker->phases[level] += hops[level];
    }
    if (population->draws == population->round_draws)
        finish_round(population);
    return true;
}

static double margin_of(const Population *population) {
    double counts[WATCHED_COUNTS], rounds = (double)population->rounds;
    if (population->sum.requests == 0)
        return population->visits > 0;
    /* Evenly spread rounds can all agree by luck, so allow for three worst requests unseen. */
    double sectors_seen =
        (double)population->hits * population->sum.sectors / population->sum.requests;
    double margin = fmin(3 * WARP_LANES / sectors_seen, 1);
    watched_counts(&population->sum, counts);
    for (int i = 0; i < WATCHED_COUNTS; i++) {
        double mean = counts[i] / rounds;
        double variance = fmax(population->squares[i] / rounds - mean * mean, 0) / (rounds - 1);
        margin = fmax(margin, 3 * sqrt(variance) / mean);
    }
    return margin;
}

static double affordable_draws(const CensusTaker *taker) {
    return MOST_VISITS / taker->launch->pattern->access_count /
           taker->launch->forms[taker->access].pieces;
}

static double draws_made(const Population *population) {
    return (double)(population->rounds * population->round_draws);
}

/* The steps that a walk would take, as far as the finished rounds tell. */
static double walk_length(const Population *population) {
    return fmax(population->visits / (double)population->rounds, (double)population->warps);
}

static bool has_margin(const Population *population) {
    bool long_rounds = population->round_draws > 8 * (int64_t)ROUND_DRAWS;
    return population->rounds >= (long_rounds ? LEAST_FULL_ROUNDS : LEAST_ROUNDS);
}

static bool has_enough(const CensusTaker *taker, const Population *population) {
    return has_margin(population) && (margin_of(population) <= WANTED_MARGIN ||
                                      draws_made(population) >= affordable_draws(taker));
}

/* An access that few warps run needs more draws than it has requests to choose from. */
static bool walking_is_cheaper(const CensusTaker *taker, const Population *population) {
    if (!has_margin(population) || margin_of(population) <= WANTED_MARGIN)
        return false;
    double needed = draws_made(population) * pow(margin_of(population) / WANTED_MARGIN, 2);
    return walk_length(population) <= fmin(needed, 2 * affordable_draws(taker));
}

/* A loop from one table entry to another, as over a sparse matrix's row, is taken to go between
 * neighbours. Its range would be the whole table's. */
static double span_between_entries(const Pattern *pattern, int loop) {
    const int *bounds = pattern->nodes[loop].operands;
    if (!(pattern->nodes[bounds[0]].uses & pattern->nodes[bounds[1]].uses & USES_TABLE))
        return INFINITY;
    double span = 0;
    for (int i = 0; i < pattern->table_count; i++)
        span = fmax(span, pattern->tables[i].largest_step);
    return span;
}

/* The most turns that ranges allow one warp to make, through all loops around the access. */
static double most_turns(const Launch *launch, const Access *access) {
    double turns = 1;
    for (int level = 0; level < access->depth; level++) {
        int loop = launch->pattern->statements[access->loops[level]].node;
        const Range *values = &launch->ranges[loop];
        const Range *step = &launch->ranges[launch->pattern->nodes[loop].operands[2]];
        double shortest_step = fmax(fmax((double)step->least, -(double)step->greatest), 1);
        double span = fmin((double)values->greatest - (double)values->least,
                           span_between_entries(launch->pattern, loop));
        turns *= 1 + floor(span / shortest_step);
    }
    return turns;
}

/* A few warps with very long loops, such as the hubs of a graph, may hold most of the work. */
static bool should_draw_every_warp(const CensusTaker *taker, const Population *population) {
    const Access *access = &taker->launch->pattern->accesses[taker->access];
    double warps = (double)population->warps;
    return population->round_draws < population->warps && warps <= MOST_VISITS / 2 &&
           most_turns(taker->launch, access) > MOST_SKEW * walk_length(population) / warps;
}

static void enter_next_warp(CensusTaker *taker) {
    const Period *period = &taker->populations[taker->access].period;
    if (taker->warp % taker->launch->block_warps == 0) {
        enter_warp(taker, &period->box, taker->warp);
        taker->copies = period_copies(period, taker->launch, taker->position.warp);
    } else {
        evaluator_enter_warp(taker->evaluator, ++taker->position.warp);
    }
}

/* Visits a slice of the requests in order, like an odometer of warps and turns. */
static bool walk(CensusTaker *taker, Error *error) {
    const Access *access = &taker->launch->pattern->accesses[taker->access];
    int64_t *turns = taker->position.turns, warps = warps_to_walk(taker);
    int slice = SLICE_REQUESTS / taker->launch->forms[taker->access].pieces;
    for (; slice > 0 && taker->warp < warps; slice--) {
        if (taker->entered == 0) {
            enter_next_warp(taker);
            taker->entered = 1;
        }
        for (; taker->entered <= access->depth; taker->entered++) {
            int level = taker->entered - 1;
            if (turns[level] == 0 && !evaluator_count_turns(taker->evaluator, access->loops[level],
                                                            &taker->turn_counts[level], error))
                return false;
            evaluator_enter_turn(taker->evaluator, access->loops[level], turns[level]);
        }
        if (!count_request(taker, &taker->census.accesses[taker->access], taker->copies, error))
            return false;
        int level = access->depth - 1;
        for (; level >= 0 && ++turns[level] >= taker->turn_counts[level]; level--)
            turns[level] = 0;
        taker->entered = level + 1;
        taker->warp += level < 0;
    }
    return true;
}

static void choose_method(CensusTaker *taker) {
    int accesses = taker->launch->pattern->access_count;
    double requests = 0, visits = 0;
    for (int i = 0; i < accesses; i++) {
        requests += taker->populations[i].sum.requests;
        visits += walk_length(&taker->populations[i]);
    }
    /* The first look is rough, so it errs toward counting everything. */
    bool small = requests <= 1.25 * CENSUS_EXACT_REQUESTS && visits <= MOST_VISITS;
    for (int i = 0; i < accesses; i++)
        taker->populations[i].walked =
            small || taker->must_be_exact || taker->populations[i].warps == 0;
}

static void conclude(CensusTaker *taker) {
    Census *census = &taker->census;
    census->exact = census->checked = true;
    for (int i = 0; i < taker->launch->pattern->access_count; i++) {
        const Population *population = &taker->populations[i];
        if (!population->walked) {
            census->exact = false;
            tally_merge(&census->accesses[i], &population->sum, 1 / (double)population->rounds);
            tally_round(&census->accesses[i]);
            census->margin = fmax(census->margin, margin_of(population));
            census->checked &= launch_proven_extent(taker->launch, i) != NONE;
        }
        tally_merge(&census->total, &census->accesses[i], 1);
    }
}

static void finish_access(CensusTaker *taker) {
    taker->started = false;
    taker->warp = 0;
    if (++taker->access < taker->launch->pattern->access_count)
        return;
    taker->access = 0;
    if (taker->phase == PHASE_FIRST_LOOK)
        choose_method(taker);
    else
        conclude(taker);
    taker->phase++;
}

static void decide_after_round(CensusTaker *taker, Population *population) {
    if (taker->phase == PHASE_FIRST_LOOK && should_draw_every_warp(taker, population)) {
        *population = (Population){.box = population->box,
                                   .warps = population->warps,
                                   .period = population->period,
                                   .hop = population->hop,
                                   .round_draws = population->warps};
    } else if (taker->phase == PHASE_COUNT && walking_is_cheaper(taker, population)) {
        population->walked = true;
        taker->warp = 0;
    } else if (taker->phase == PHASE_FIRST_LOOK || has_enough(taker, population)) {
        finish_access(taker);
    }
}

CensusState census_advance(CensusTaker *taker, Error *error) {
    if (taker->phase == PHASE_DONE)
        return CENSUS_DONE;
    Population *population = &taker->populations[taker->access];
    if (taker->phase == PHASE_FIRST_LOOK && !taker->started) {
        if (!describe_population(taker->launch, taker->access, population))
            return error_no_memory(error), CENSUS_FAULT;
        if (!draw_edges(taker, error))
            return CENSUS_FAULT;
    }
    taker->started = true;
    if (!(population->walked ? walk(taker, error) : sample(taker, error)))
        return CENSUS_FAULT;
    if (population->walked && taker->warp == warps_to_walk(taker))
        finish_access(taker);
    else if (!population->walked && population->draws == 0)
        decide_after_round(taker, population);
    return taker->phase == PHASE_DONE ? CENSUS_DONE : CENSUS_WORKING;
}

CensusState census_finish(CensusTaker *taker, Error *error) {
    CensusState state = CENSUS_WORKING;
    while (state == CENSUS_WORKING)
        state = census_advance(taker, error);
    return state;
}
