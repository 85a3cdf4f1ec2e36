/* Gathers the bytes of a launch at each level, from the best source that has them. */
#include "parts.h"

#include <math.h>

#define SURE_REUSE 1.08     /* predicted traffic this near the first touches owes nothing to luck */
#define SURE_TIME 1.15      /* the clock bears a prediction out if it is within this, either way */
#define DRAM_PIECE_BYTES 64 /* that it reads of a line at least */
#define LITTLE_REUSE 1.15
#define BUSY_DRAM 0.62
#define WHOLE 0.99
#define COUNTING_SLACK 1.01

const char *const basis_names[BASIS_COUNT] = {"", "predicted", "model", "counted"};

static const Volume unknown_volume = {NAN, NAN, BASIS_NONE};

static void take_modelled(Evidence *evidence) {
    const Program *program = evidence->program;
    Volume *lanes = &evidence->traffic[LEVEL_LANES], *sectors = &evidence->traffic[LEVEL_L1];
    *lanes = *sectors = (Volume){.basis = BASIS_MODELLED};
    for (int i = 0; i < program_all_sites(program); i++) {
        const Tally *tally = &evidence->counts->accesses[i];
        if (program->sites[i].space != SPACE_GLOBAL)
            continue;
        if (program->sites[i].op == OP_LOAD) {
            lanes->read += tally->useful_bytes;
            sectors->read += tally->sectors * SECTOR_BYTES;
        } else {
            lanes->written += tally->useful_bytes;
            sectors->written += (tally->sectors + tally->repeats) * SECTOR_BYTES;
        }
    }
    evidence->shared_wavefronts = evidence->counts->shared.wavefronts;
}

static void add_bounds(Bounds *sum, Bounds part) {
    sum->least += part.least;
    sum->most += part.most;
    sum->likely += part.likely;
}

static Needs needs_of_buffers(const Program *program, const Counts *counts) {
    Needs needs = {.sectors.basis = BASIS_MODELLED};
    for (int i = 0; i < program->buffer_count; i++) {
        const BufferUse *use = &counts->buffers[i];
        if (program->buffers[i].space != SPACE_GLOBAL)
            continue;
        add_bounds(&needs.read, use->read.bytes);
        add_bounds(&needs.written, use->written.bytes);
        needs.read_lines += use->read.lines.least;
        needs.sectors.read += use->read.sectors.least * SECTOR_BYTES;
        needs.sectors.written += use->written.sectors.least * SECTOR_BYTES;
        if (program->buffers[i].entries > 0)
            needs.table_bytes += use->read.bytes.least;
    }
    return needs;
}

/* The knobs come back to a byte only to make the launch long enough, so each request's count. */
static Needs needs_of_knobs(const Report *report, const Counts *counts) {
    const Program *program = report->build.program;
    Needs needs = needs_of_buffers(program, counts);
    needs.read = needs.written = (Bounds){0};
    for (int i = 0; i < program->site_count; i++) {
        double bytes = counts->accesses[i].distinct_bytes;
        if (program->sites[i].space == SPACE_GLOBAL)
            add_bounds(program->sites[i].op == OP_LOAD ? &needs.read : &needs.written,
                       (Bounds){bytes, bytes, bytes});
    }
    double passes = (double)report->build.sizing.passes;
    needs.read_lines *= passes;
    needs.sectors.read = fmax(passes * needs.sectors.read, needs.read.least);
    needs.sectors.written = fmax(passes * needs.sectors.written, needs.written.least);
    return needs;
}

/* An H100 follows a hint for 256 bytes only some of the time. */
static bool prefetches_far(const Program *program) {
    for (int i = 0; i < program->site_count; i++)
        if (program->sites[i].prefetch > LINE_BYTES)
            return true;
    return false;
}

/* Whole lines of what is read, and of what is written in part. */
static double most_first_reads(const Evidence *evidence) {
    double lines = 0;
    for (int i = 0; i < evidence->program->buffer_count; i++) {
        const BufferUse *use = &evidence->counts->buffers[i];
        bool writes_whole_sectors =
            use->written.bytes.least >= WHOLE * use->written.sectors.most * SECTOR_BYTES;
        lines += use->read.lines.most + (writes_whole_sectors ? 0 : use->written.lines.most);
    }
    return lines * LINE_BYTES;
}

static Volume least_dram_of(const Needs *needs) {
    Volume least = needs->sectors;
    least.read = fmax(least.read, needs->read_lines * DRAM_PIECE_BYTES);
    return least;
}

/* L2 may lose an element between the accesses to its pieces. */
static bool may_part_pieces(const Program *program) {
    for (int i = 0; i < program->site_count; i++)
        if (program->sites[i].pieces > 2)
            return true;
    return false;
}

static Volume first_touches_of(const Evidence *evidence) {
    bool too_fast = SURE_TIME * evidence->time_us < evidence->prediction->time_us;
    bool dram_is_counted = evidence->counters && !isnan(evidence->counters->dram_read_bytes);
    if (!dram_is_counted && draws_may_hit_l2(evidence)) {
        Needs distinct = needs_of_buffers(evidence->program, evidence->counts);
        return least_dram_of(&distinct);
    }
    if (!dram_is_counted && (too_fast || prefetches_far(evidence->program)))
        return least_dram_of(&evidence->needs);
    const Report *report = evidence->report;
    const Sizing *sizing = &report->build.sizing;
    if (sizing->items > 0 && !draws_may_hit_l2(evidence) && !may_part_pieces(evidence->program))
        return evidence->traffic[LEVEL_DRAM];
    double passes = report->build.generated ? (double)sizing->passes : 1;
    double read = evidence->prediction->dram_first_read_bytes;
    if (!prefetches_far(evidence->program))
        read = fmin(read, most_first_reads(evidence));
    return (Volume){passes * read, passes * evidence->prediction->dram_first_write_bytes,
                    BASIS_PREDICTED};
}

/* The model's caches overflow smoothly, so data that fits still leaves a trace in DRAM. */
static double without_trace(const Prediction *prediction, double dram_bytes) {
    const double trace_share = 0.001;
    return dram_bytes < trace_share * prediction->footprint_bytes ? 0 : dram_bytes;
}

static void take_predicted(Evidence *evidence) {
    const Prediction *prediction = evidence->prediction;
    evidence->traffic[LEVEL_L2] =
        (Volume){prediction->l2_read_sectors * SECTOR_BYTES,
                 (prediction->l2_write_sectors + prediction->l2_atomic_sectors) * SECTOR_BYTES,
                 BASIS_PREDICTED};
    evidence->traffic[LEVEL_DRAM] =
        (Volume){without_trace(prediction, prediction->dram_read_bytes),
                 without_trace(prediction, prediction->dram_write_bytes), BASIS_PREDICTED};
    double slowdown = evidence->time_us / prediction->time_us;
    evidence->prediction_holds = slowdown < SURE_TIME && slowdown > 1 / SURE_TIME;
    evidence->first_touches = first_touches_of(evidence);
}

static void take_if_known(Volume *volume, double read, double written) {
    if (!isnan(read + written))
        *volume = (Volume){read, written, BASIS_COUNTED};
}

static void take_counted(Evidence *evidence) {
    const Counters *counters = evidence->counters;
    double stores = counters->ops[OP_STORE].sectors, atomics = counters->ops[OP_ATOMIC].sectors;
    take_if_known(&evidence->traffic[LEVEL_L1], counters->ops[OP_LOAD].sectors * SECTOR_BYTES,
                  (stores + atomics) * SECTOR_BYTES);
    take_if_known(&evidence->traffic[LEVEL_L2], counters->l2_read_sectors * SECTOR_BYTES,
                  (counters->l2_write_sectors + atomics) * SECTOR_BYTES);
    /* DRAM's counters see the whole GPU: lines that earlier work left dirty are written now. */
    bool only_reads = evidence->traffic[LEVEL_L2].basis == BASIS_COUNTED &&
                      evidence->traffic[LEVEL_L2].written == 0;
    take_if_known(&evidence->traffic[LEVEL_DRAM], counters->dram_read_bytes,
                  only_reads ? 0 : counters->dram_write_bytes);
    double wavefronts = counters_shared_total(counters).wavefronts;
    if (!isnan(wavefronts))
        evidence->shared_wavefronts = wavefronts;
}

/* No launch moves more than the peak allows. A count that does is of a launch that found other
 * data in L2 than the timed ones did, and a prediction that does is wrong. */
static void hold_dram_to_the_clock(Evidence *evidence) {
    Volume *dram = &evidence->traffic[LEVEL_DRAM];
    if (evidence_dram_share(evidence, volume_total(*dram)) > COUNTING_SLACK)
        *dram = unknown_volume;
}

static bool dram_is_sure(const Evidence *evidence) {
    Volume dram = evidence->traffic[LEVEL_DRAM];
    if (dram.basis != BASIS_PREDICTED)
        return dram.basis == BASIS_COUNTED;
    if (evidence->residence != RESIDENCE_DRAM)
        return residence_is_a_cache(evidence->residence);
    double over_first = volume_total(dram) / volume_total(evidence->first_touches);
    /* L2 can lose only what is asked of it twice, and the clock would show that only at a busy
     * DRAM. */
    bool leans_on_l2 =
        volume_total(evidence->traffic[LEVEL_L2]) > LITTLE_REUSE * volume_total(dram);
    if (leans_on_l2 && !(evidence_dram_share(evidence, volume_total(dram)) >= BUSY_DRAM))
        return false;
    return over_first < SURE_REUSE && over_first > 1 / SURE_REUSE && evidence->prediction_holds;
}

static Evidence sources_of(const Report *report, Knowledge knowledge) {
    const Measurement *measurement = &report->measurement;
    Evidence evidence = {.report = report,
                         .program = report->build.program,
                         .gpu = &report->hardware,
                         .counts = report->analysis.counts,
                         .prediction = report->analysis.prediction,
                         .time_us = NAN};
    if (knowledge >= BY_CLOCK && measurement->state == MEASURE_TIMED) {
        evidence.timing = &measurement->timing;
        evidence.time_us = measurement->timing.time_us;
    } else if (evidence.prediction) {
        evidence.gpu = &report->analysis.profile.hardware;
        evidence.time_us = evidence.prediction->time_us;
    }
    if (knowledge >= BY_COUNTERS && measurement->counters_state == COUNTERS_READ)
        evidence.counters = &measurement->counters;
    return evidence;
}

Evidence evidence_of(const Report *report, Knowledge knowledge) {
    Evidence evidence = sources_of(report, knowledge);
    for (Level level = 0; level < LEVEL_COUNT; level++)
        evidence.traffic[level] = unknown_volume;
    evidence.first_touches = unknown_volume;
    evidence.shared_wavefronts = NAN;
    evidence.needs = (Needs){{NAN, NAN, NAN}, {NAN, NAN, NAN}, NAN, NAN, unknown_volume};
    if (evidence.counts) {
        take_modelled(&evidence);
        evidence.needs = report->build.generated
                             ? needs_of_knobs(report, evidence.counts)
                             : needs_of_buffers(evidence.program, evidence.counts);
    }
    if (evidence.prediction)
        take_predicted(&evidence);
    if (evidence.counters)
        take_counted(&evidence);
    hold_dram_to_the_clock(&evidence);
    evidence.footprint_bytes = footprint_of(&evidence);
    evidence.residence = residence_of(&evidence);
    evidence.dram_is_sure = dram_is_sure(&evidence);
    evidence.share = peak_share_of(&evidence);
    return evidence;
}

Evidence report_evidence(const Report *report) {
    return evidence_of(report, BY_COUNTERS);
}
