/* Counts a launch by running whole blocks: first block 0, and then rounds that each double a
 * stratified sample, until it is good enough or the rest is quick to run as well. Budgets are in
 * fuel and not in seconds, so that every machine gives the same counts. */
#include "crew.h"
#include "margin.h"
#include "method.h"
#include "model/footprint/probe.h"
#include "sorting.h"

#include <math.h>
#include <stdlib.h>

/* About 30 million make a second. */
#define QUICK_FUEL 1.5e6
#define SPARE_FUEL 2e5
#define PATIENT_FUEL 2e7
#define MOST_BLOCK_FUEL (INT64_C(1) << 26)
#define MOST_EXACT_BLOCK_FUEL (INT64_C(1) << 32)
#define MOST_EXACT_FUEL 0x1p40

enum {
    FIRST_DRAWS = 8,   /* over the whole grid */
    LEAST_DRAWS = 2,   /* of a stratum, to tell its spread */
    KIND_DRAWS = 16,   /* of one that a comparison cuts across, as `x < y` does a diagonal */
    SPARSEST_WALK = 2, /* a stratum is walked sooner than have one block in so many drawn */
};

typedef struct {
    bool must_be_exact;
    Counts *counts;
    Strata strata;
    Sorting *sorting; /* while it lasts */
    Crew *crew;
    Probe *probe;
    double draws; /* that the last round aimed at; 0 while block 0 runs */
    double expected_fuel;
} BlockRun;

static void run_free(void *job) {
    BlockRun *run = job;
    probe_free(run->probe);
    sorting_free(run->sorting);
    crew_free(run->crew);
    strata_release(&run->strata);
    free(run);
}

static void *run_start(const Program *program, bool exact, Counts *counts) {
    BlockRun *run = calloc(1, sizeof *run);
    if (!run)
        return NULL;
    run->must_be_exact = exact;
    run->counts = counts;
    run->crew = crew_new(&run->strata, exact ? MOST_EXACT_BLOCK_FUEL : MOST_BLOCK_FUEL, exact);
    if (run->crew && strata_start(&run->strata, program)) {
        run->strata.items[0].walked = true;
        return run;
    }
    run_free(run);
    return NULL;
}

static double fuel_spent(const Strata *strata) {
    double fuel = 0;
    for (int i = 0; i < strata->count; i++)
        fuel += strata->items[i].fuel;
    return fuel;
}

static double fuel_to_finish(const Strata *strata) {
    double fuel = 0;
    for (const Stratum *stratum = strata->items; stratum < strata->items + strata->count; stratum++)
        fuel +=
            stratum->fuel / (double)stratum->counted * (double)(stratum->size - stratum->counted);
    return fuel;
}

static double run_progress(const void *job) {
    const BlockRun *run = job;
    return run->expected_fuel > 0 ? fmin(fuel_spent(&run->strata) / run->expected_fuel, 1) : 0;
}

/* Data can make any one block far costlier than the rest, as the hub of a graph does. Guessed data
 * is even, so it takes a branch as well. */
static bool follows_data(const Program *program) {
    bool gates = false;
    for (int site = 0; site < program->site_count; site++)
        gates |= program->sites[site].gated;
    return program->follows_given_data || (gates && program_scatters(program));
}

/* The widest over the sums of each operation in each space. */
static Margin margin_of_sums(const Strata *strata) {
    const Program *program = strata->program;
    Margin widest = {0};
    for (Space space = 0; space < SPACE_COUNT; space++) {
        for (MemoryOp op = OP_LOAD; op <= OP_ATOMIC; op++) {
            bool chosen[MAX_SITES] = {0};
            for (int site = 0; site < program->site_count; site++)
                chosen[site] = program->sites[site].space == space && program->sites[site].op == op;
            Margin margin = strata_margin(strata, chosen);
            widest = (Margin){fmax(widest.noise, margin.noise), fmax(widest.unseen, margin.unseen)};
        }
    }
    return widest;
}

static double affordable_blocks(const BlockRun *run) {
    return PATIENT_FUEL / run->strata.items[0].fuel;
}

/* The blocks of a kind that lies scattered through its box are seldom all alike. */
static int least_draws(const BlockRun *run, const Stratum *stratum) {
    bool has_time = affordable_blocks(run) >= 2 * KIND_DRAWS * run->strata.count;
    return stratum->runs.count > 1 && has_time ? KIND_DRAWS : LEAST_DRAWS;
}

static bool plan_round(BlockRun *run, double draws, Error *error) {
    Strata *strata = &run->strata;
    run->draws = draws;
    for (Stratum *stratum = strata->items; stratum < strata->items + strata->count; stratum++) {
        double share = (double)stratum->size / (double)strata->program->blocks;
        int wanted = least_draws(run, stratum);
        while (wanted < share * draws)
            wanted *= 2;
        if (stratum->walked || (int64_t)wanted * SPARSEST_WALK > stratum->size)
            stratum->walked = true;
        else if (!stratum_draw(stratum, strata->program, wanted))
            return error_no_memory(error);
    }
    return true;
}

static bool plan_first_round(BlockRun *run, Error *error) {
    bool has_time = affordable_blocks(run) >= 2 * FIRST_DRAWS;
    return plan_round(run, has_time ? FIRST_DRAWS : LEAST_DRAWS, error);
}

/* Very long blocks leave no time for the edges, nor for many kinds. */
static bool plan_strata(BlockRun *run, Error *error) {
    Strata *strata = &run->strata;
    double most_strata = fmin(affordable_blocks(run) / LEAST_DRAWS, MAX_STRATA);
    if (!strata_divide(strata, most_strata >= EDGE_STRATA))
        return error_no_memory(error);
    if (run->must_be_exact || !sorting_is_possible(strata->program))
        return plan_first_round(run, error);
    run->sorting = sorting_new(strata, (int)most_strata);
    return run->sorting || error_no_memory(error);
}

static bool plan_walk(BlockRun *run, double fuel, Error *error) {
    if (fuel > MOST_EXACT_FUEL)
        return error_input(
            error,
            "an exact count would run about %.2g instructions, and the limit is 2^%d "
            "(%.2g); leave out --exact for a sample",
            fuel, ilogb(MOST_EXACT_FUEL), MOST_EXACT_FUEL);
    for (int i = 0; i < run->strata.count; i++)
        run->strata.items[i].walked = true;
    run->expected_fuel = fuel;
    return true;
}

/* A round costs about what all before it did. */
static bool wants_another_round(const BlockRun *run, double spent) {
    if (run->draws >= MOST_DRAWN_BLOCKS || 2 * spent > PATIENT_FUEL)
        return false;
    Margin margin = margin_of_sums(&run->strata);
    double whole = margin.noise + margin.unseen;
    return margin.noise > WANTED_MARGIN || (whole > WANTED_MARGIN && 2 * spent <= QUICK_FUEL) ||
           (whole > WANTED_MARGIN / 2 && 2 * spent <= SPARE_FUEL);
}

static void conclude(BlockRun *run, bool exact) {
    const Strata *strata = &run->strata;
    const Stratum *end = strata->items + strata->count;
    Counts *counts = run->counts;
    counts->exact = counts->checked = exact;
    for (int site = 0; site < program_all_sites(strata->program); site++) {
        Sums sums = {0};
        for (const Stratum *stratum = strata->items; stratum < end; stratum++)
            sums_merge(&sums, &stratum->sums[site],
                       (double)stratum->size / (double)stratum->counted);
        counts->accesses[site] = sums_tally(&sums, 1);
        if (exact)
            continue;
        bool chosen[MAX_SITES] = {0};
        chosen[site] = true;
        Margin margin = strata_margin(strata, chosen);
        counts->accesses[site].margin = margin.noise + margin.unseen;
    }
    for (const Stratum *stratum = strata->items; stratum < end; stratum++) {
        double scale = (double)stratum->size / (double)stratum->counted;
        counts->instructions += scale * (double)stratum->work.instructions;
        counts->barriers += scale * (double)stratum->work.barriers;
    }
}

static CountState plan(BlockRun *run, Error *error) {
    if (run->draws == 0)
        return plan_strata(run, error) ? COUNTS_WORKING : COUNTS_FAULT;
    double spent = fuel_spent(&run->strata), remaining = fuel_to_finish(&run->strata);
    double walk_budget = follows_data(run->strata.program) ? PATIENT_FUEL - spent : QUICK_FUEL;
    if (remaining > 0 && (run->must_be_exact || remaining <= fmax(walk_budget, spent / 2)))
        return plan_walk(run, spent + remaining, error) ? COUNTS_WORKING : COUNTS_FAULT;
    if (remaining > 0 && wants_another_round(run, spent))
        return plan_round(run, 2 * run->draws, error) ? COUNTS_WORKING : COUNTS_FAULT;
    conclude(run, remaining == 0);
    return COUNTS_DONE;
}

static CountState sort_on(BlockRun *run, Error *error) {
    CountState state = sorting_advance(run->sorting, error);
    if (state != COUNTS_DONE)
        return state;
    sorting_free(run->sorting);
    run->sorting = NULL;
    return plan_first_round(run, error) ? COUNTS_WORKING : COUNTS_FAULT;
}

static CountState run_advance(void *job, int threads, Error *error) {
    BlockRun *run = job;
    if (run->sorting)
        return sort_on(run, error);
    CountState state = crew_advance(run->crew, threads, error);
    return state == COUNTS_DONE ? plan(run, error) : state;
}

static bool run_trace(void *job, Footprints *footprints) {
    BlockRun *run = job;
    if (!run->probe)
        run->probe = probe_new(run->strata.program, run->counts, footprints);
    return run->probe && probe_advance(run->probe);
}

const CountMethod count_by_block = {run_start, run_advance, run_trace, run_progress, run_free};
