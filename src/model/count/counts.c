/* Counts a launch by the method that suits its program, sums up, and finds the footprints. */
#include "method.h"
#include "tally.h"

#include <math.h>
#include <stdlib.h>

typedef enum { STAGE_COUNT, STAGE_TRACE, STAGE_FOOTPRINTS, STAGE_DONE } Stage;

struct CountRun {
    Stage stage;
    const Program *program;
    const CountMethod *method;
    void *counting; /* the method's; these two only until they are done */
    Footprints *footprints;
    Counts counts;
};

CountRun *counts_start(const Program *program, bool exact) {
    CountRun *count_run = calloc(1, sizeof *count_run);
    if (!count_run)
        return NULL;
    count_run->program = program;
    count_run->method = program->ops->seek ? &count_by_site : &count_by_block;
    count_run->counting = count_run->method->start(program, exact, &count_run->counts);
    count_run->footprints = footprints_new(program);
    if (count_run->counting && count_run->footprints)
        return count_run;
    counts_free(count_run);
    return NULL;
}

void counts_free(CountRun *count_run) {
    if (!count_run)
        return;
    if (count_run->counting)
        count_run->method->free(count_run->counting);
    footprints_free(count_run->footprints);
    free(count_run);
}

const Counts *counts_result(const CountRun *count_run) {
    return &count_run->counts;
}

double counts_progress(const CountRun *count_run) {
    return count_run->stage == STAGE_COUNT ? count_run->method->progress(count_run->counting) : 1;
}

static Tally *total_of(Counts *counts, const Program *program, int site) {
    if (site >= program->site_count)
        return &counts->tables;
    Tally *by_space[SPACE_COUNT] = {&counts->total, &counts->shared, &counts->local};
    return by_space[program->sites[site].space];
}

static void sum_up(Counts *counts, const Program *program) {
    for (int site = 0; site < program_all_sites(program); site++) {
        const Tally *tally = &counts->accesses[site];
        tally_join(total_of(counts, program, site), tally);
        if (site < program->site_count)
            counts->margin = fmax(counts->margin, tally->margin);
    }
}

CountState counts_advance_on(CountRun *count_run, int threads, Error *error) {
    const CountMethod *method = count_run->method;
    if (count_run->stage == STAGE_COUNT) {
        CountState state = method->advance(count_run->counting, threads, error);
        if (state != COUNTS_DONE)
            return state;
        sum_up(&count_run->counts, count_run->program);
        count_run->stage = STAGE_TRACE;
    } else if (count_run->stage == STAGE_TRACE &&
               !method->trace(count_run->counting, count_run->footprints)) {
        method->free(count_run->counting);
        count_run->counting = NULL;
        count_run->stage = STAGE_FOOTPRINTS;
    } else if (count_run->stage == STAGE_FOOTPRINTS &&
               !footprints_advance(count_run->footprints, &count_run->counts)) {
        footprints_free(count_run->footprints);
        count_run->footprints = NULL;
        count_run->stage = STAGE_DONE;
    }
    return count_run->stage == STAGE_DONE ? COUNTS_DONE : COUNTS_WORKING;
}

CountState counts_advance(CountRun *count_run, Error *error) {
    return counts_advance_on(count_run, 1, error);
}

CountState counts_finish(CountRun *count_run, Error *error) {
    CountState state = COUNTS_WORKING;
    while (state == COUNTS_WORKING)
        state = counts_advance(count_run, error);
    return state;
}

double counts_margin_of(const Counts *counts, int site) {
    const Tally *tally = &counts->accesses[site];
    return counts->exact || tally->requests > 0 ? tally->margin : NAN;
}
