/* Where a launch's data comes from. */
#include "parts.h"

#include <math.h>

/* Footprints, in sizes of L2. Its two halves keep copies, so much less than all of it is safe. */
#define SURELY_IN_L2 0.45
#define WRITTEN_IN_L2 0.32  /* beyond this, L2 writes lines back although it keeps them */
#define STREAMED_IN_L2 0.03 /* of lines that any other may evict, however stale */
#define PAST_L2 1.25
#define SURELY_PAST_L2 2.0
#define ALIKE_FOOTPRINTS 0.5 /* the lesser of two estimates, over the greater */
#define FAR_PAST_L2 8.0      /* random accesses hardly ever hit */

/* Of the needed sectors, the share that DRAM moves. */
#define MOSTLY_FETCHED 0.75
#define ALL_FETCHED 0.95
#define HARDLY_FETCHED 0.1

#define DRAM_NOISE_BYTES (2.0 * MIB) /* that the counters see beside any kernel */
#define L1_FOOTPRINT (128.0 * KIB)
#define L1_MISSES 0.1 /* of the sectors of data that lives there */

double evidence_fetched_share(const Evidence *evidence) {
    Volume dram = evidence->traffic[LEVEL_DRAM];
    double noise = dram.basis == BASIS_COUNTED ? DRAM_NOISE_BYTES : 0;
    double needed = volume_total(evidence->needs.sectors);
    /* A small launch with L2 emptied first moves no more than the noise. */
    if (evidence->timing && evidence->timing->emptied_l2)
        noise = 0;
    return isnan(volume_total(dram)) ? NAN : fmax(volume_total(dram) - noise, 0) / needed;
}

double footprint_of(const Evidence *evidence) {
    if (!evidence->counts)
        return NAN;
    if (evidence->program->cycle_bytes > 0)
        return evidence->prediction ? evidence->prediction->footprint_bytes : NAN;
    return counts_touched_bytes(evidence->counts, evidence->program);
}

bool draws_may_hit_l2(const Evidence *evidence) {
    const Sizing *sizing = &evidence->report->build.sizing;
    return sizing->items > 0 && sizing->pass_bytes < FAR_PAST_L2 * (double)evidence->gpu->l2_bytes;
}

bool evidence_knows_footprint(const Evidence *evidence) {
    if (!evidence->counts)
        return false;
    Bounds lines = {0};
    for (int i = 0; i < evidence->program->buffer_count; i++) {
        lines.least += evidence->counts->buffers[i].touched.lines.least;
        lines.most += evidence->counts->buffers[i].touched.lines.most;
    }
    return !isnan(bounds_value(lines));
}

bool evidence_footprints_differ(const Evidence *evidence) {
    const Prediction *prediction = evidence->prediction;
    return prediction &&
           prediction->least_footprint_bytes < ALIKE_FOOTPRINTS * evidence->footprint_bytes;
}

static bool uses_space(const Program *program, Space space) {
    for (int i = 0; i < program->site_count; i++)
        if (program->sites[i].space == space)
            return true;
    return false;
}

static bool can_stay_in_l1(const Program *program) {
    for (int i = 0; i < program->site_count; i++) {
        const Site *site = &program->sites[i];
        if (site->space == SPACE_GLOBAL &&
            (site->op != OP_LOAD || cache_modes[site->cache].bypasses_l1 ||
             site->cache == CACHE_NO_ALLOCATE))
            return false;
    }
    return !program_omits_global(program);
}

/* Of the footprint. Before the counts, all of it may be. */
static double written_share(const Evidence *evidence) {
    const Program *program = evidence->program;
    double written = 0, touched = 0;
    for (int i = 0; i < program->buffer_count && evidence->counts; i++) {
        written += evidence->counts->buffers[i].written.lines.most;
        touched += evidence->counts->buffers[i].touched.lines.most;
    }
    return touched > 0 ? written / touched : 1;
}

static double surely_in_l2(const Evidence *evidence) {
    const Program *program = evidence->program;
    for (int i = 0; i < program->site_count; i++)
        if (program->sites[i].cache == CACHE_CS || program->sites[i].cache == CACHE_NO_ALLOCATE)
            return STREAMED_IN_L2;
    return fmin(SURELY_IN_L2, WRITTEN_IN_L2 / written_share(evidence));
}

static Residence which_cache(const Evidence *evidence) {
    bool is_small =
        evidence->footprint_bytes <= fmin(L1_FOOTPRINT, hardware_l1(evidence->gpu).bytes);
    if (evidence->report->build.generated)
        is_small = evidence->report->build.sizing.home == HOME_L1;
    if (!is_small || !can_stay_in_l1(evidence->program))
        return RESIDENCE_L2;
    double misses = evidence->traffic[LEVEL_L2].read / evidence->traffic[LEVEL_L1].read;
    bool made_to_stay = evidence->report->build.sizing.repeats > 1;
    return misses < L1_MISSES || (isnan(misses) && made_to_stay) ? RESIDENCE_L1 : RESIDENCE_L2;
}

static Residence counted_residence(const Evidence *evidence) {
    double fetched = evidence_fetched_share(evidence);
    if (fetched >= MOSTLY_FETCHED)
        return RESIDENCE_DRAM;
    return fetched > HARDLY_FETCHED ? RESIDENCE_L2_AND_DRAM : which_cache(evidence);
}

/* The knobs are sized to put the data somewhere, so their header need not wait for the counts. */
static Residence intended_residence(const Evidence *evidence) {
    const Report *report = evidence->report;
    const Sizing *sizing = &report->build.sizing;
    if (!report->build.generated)
        return RESIDENCE_UNKNOWN;
    if (sizing->home == HOME_DRAM)
        return RESIDENCE_DRAM;
    double spans = (double)sizing->span_bytes * evidence->program->buffer_count;
    bool fits = sizing->home == HOME_L1 ||
                spans <= surely_in_l2(evidence) * (double)evidence->gpu->l2_bytes;
    return fits ? which_cache(evidence) : RESIDENCE_UNKNOWN;
}

static Residence residence_by_size(const Evidence *evidence) {
    double l2_bytes = (double)evidence->gpu->l2_bytes, sizes = evidence->footprint_bytes / l2_bytes;
    if (setting_empties_l2(&evidence->report->setting))
        return RESIDENCE_DRAM;
    if (isnan(sizes))
        return intended_residence(evidence);
    /* Where addresses are scattered, both the counts and the prediction only estimate it. */
    double predicted = evidence->prediction ? evidence->prediction->footprint_bytes : NAN;
    double other = evidence_knows_footprint(evidence) ? sizes : predicted / l2_bytes;
    if (isnan(other))
        return intended_residence(evidence);
    if (fmax(sizes, other) <= surely_in_l2(evidence))
        return which_cache(evidence);
    sizes = fmin(sizes, other);
    /* Skewed draws show only their busiest lines, so this may be far too little, or all. */
    double least = evidence->prediction ? evidence->prediction->least_footprint_bytes : NAN;
    if (!evidence_knows_footprint(evidence) && !evidence->report->build.generated &&
        least < SURELY_PAST_L2 * l2_bytes && evidence_footprints_differ(evidence))
        return RESIDENCE_UNKNOWN;
    bool made_to_fit =
        evidence->report->build.generated && evidence->report->build.sizing.home != HOME_DRAM;
    if (sizes <= SURELY_IN_L2)
        return RESIDENCE_UNKNOWN;
    if (made_to_fit && !evidence_knows_footprint(evidence))
        return intended_residence(evidence);
    if (sizes >= SURELY_PAST_L2)
        return RESIDENCE_DRAM;
    bool streams = evidence->prediction && !evidence->prediction->near_l2 &&
                   evidence_fetched_share(evidence) >= ALL_FETCHED;
    return sizes >= PAST_L2 && streams ? RESIDENCE_DRAM : RESIDENCE_NEAR_L2;
}

Residence residence_of(const Evidence *evidence) {
    const Counts *counts = evidence->counts;
    bool idle = counts && counts->total.requests == 0;
    if (idle || !uses_space(evidence->program, SPACE_GLOBAL))
        return uses_space(evidence->program, SPACE_SHARED) ? RESIDENCE_SHARED : RESIDENCE_UNKNOWN;
    if (counts && evidence->traffic[LEVEL_DRAM].basis == BASIS_COUNTED)
        return counted_residence(evidence);
    if (program_omits_global(evidence->program))
        return RESIDENCE_UNKNOWN;
    Residence residence = residence_by_size(evidence);
    bool too_fast = evidence_dram_share(evidence, volume_total(evidence->needs.sectors)) > 1;
    return residence == RESIDENCE_DRAM && too_fast ? RESIDENCE_UNKNOWN : residence;
}
