/* Puts a verdict together: the limit and its cause, any sign of a bug, and a doubt or a remark. */
#include "decide.h"

#include <math.h>

#define TIME_DISAGREES 1.35 /* measured over predicted, either way */
#define BRIEF_LAUNCH 5.0    /* times the fixed cost of a kernel */
#define COVERED 0.9         /* of a buffer */
#define REPEATED 1.5        /* times that each byte is touched */
#define MAIN_BUFFER 0.1     /* of the bytes that lanes ask for */

static const Claim no_claim = {0};

/* Gaps mean nothing where data picks the addresses, and an access to several buffers is not counted
 * by buffer. */
static bool can_judge_use(const Program *program, int buffer) {
    for (const Site *site = program->sites; site < program->sites + program->site_count; site++)
        if (site_reaches(site, buffer) && (site->scattered || site->has_other_buffers))
            return false;
    return program->buffers[buffer].space == SPACE_GLOBAL && program->buffers[buffer].entries == 0;
}

/* Unused bytes within a sector show as excess already, so only whole sectors make a gap. */
static Claim bug_in(const Evidence *evidence, int buffer) {
    const BufferUse *use = &evidence->counts->buffers[buffer];
    double span = (double)(use->touched.end_byte - use->touched.first_byte);
    double bytes = bounds_value(use->touched.bytes);
    double touches = fmax(use->read.lane_bytes, use->written.lane_bytes) / bytes;
    if (use->touched.sectors.most * SECTOR_BYTES < COVERED * span && !isnan(bytes))
        return (Claim){.kind = CLAIM_GAPS,
                       .figure = bytes / span,
                       .other = touches >= REPEATED ? touches : NAN,
                       .subject = buffer,
                       .rival =
                           use->read.lane_bytes >= use->written.lane_bytes ? OP_LOAD : OP_STORE};
    for (int i = 0; i < evidence->program->site_count; i++)
        if (evidence->program->sites[i].buffer == buffer &&
            evidence->program->sites[i].op == OP_ATOMIC)
            return no_claim;
    double stores = use->written.lane_bytes / bounds_value(use->written.bytes);
    if (stores >= REPEATED)
        return (Claim){.kind = CLAIM_REPEATED_STORES, .figure = stores, .subject = buffer};
    return no_claim;
}

/* Of the busiest buffer that has one. The knobs leave gaps and repeat themselves on purpose. */
static Claim bug_of(const Evidence *evidence) {
    const Program *program = evidence->program;
    Claim bug = no_claim;
    double most = MAIN_BUFFER * evidence->counts->total.useful_bytes;
    if (evidence->report->build.generated || program_omits_global(program))
        return no_claim;
    for (int i = 0; i < program->buffer_count; i++) {
        double asked = evidence->counts->buffers[i].touched.lane_bytes;
        if (asked <= most || !can_judge_use(program, i))
            continue;
        Claim claim = bug_in(evidence, i);
        if (claim.kind != CLAIM_NONE) {
            bug = claim;
            most = asked;
        }
    }
    return bug;
}

static Claim doubt_of_counts(const Evidence *evidence) {
    Ties ties = evidence_ties(evidence);
    for (int i = ties.count - 1; i >= 0; i--)
        if (ties.items[i].agreement == AGREEMENT_NO)
            return (Claim){.kind = CLAIM_COUNTS_DIFFER,
                           .figure = ties.items[i].counted,
                           .other = ties.items[i].modelled,
                           .subject = i};
    return no_claim;
}

/* The gravest reason to distrust the measurement or the model. */
static Claim doubt_of(const Evidence *evidence) {
    const Timing *timing = evidence->timing;
    if (!timing)
        return no_claim;
    if (timing->without_lock)
        return (Claim){.kind = CLAIM_WITHOUT_LOCK};
    if (timing_is_disturbed(timing))
        return (Claim){
            .kind = CLAIM_DISTURBED, .figure = timing->stalls, .other = timing->launches};
    if (timing->low_clock)
        return (Claim){.kind = CLAIM_LOW_CLOCK};
    Claim counts = doubt_of_counts(evidence);
    if (counts.kind != CLAIM_NONE)
        return counts;
    /* A kernel's local memory may hold its own arrays, and its accesses are on show. */
    if (timing->spilled_bytes > 0 && !evidence->report->setting.kernel)
        return (Claim){.kind = CLAIM_SPILLS, .figure = timing->spilled_bytes};
    double ratio = timing->time_us / evidence->prediction->time_us;
    if (timing->settled && !evidence->report->options.profile &&
        (ratio > TIME_DISAGREES || ratio < 1 / TIME_DISAGREES))
        return (Claim){.kind = CLAIM_TIME_DIFFERS, .figure = evidence->prediction->time_us};
    return no_claim;
}

/* What becomes of the excess sectors or wavefronts under a limit that is not of their making. */
static Claim remark_on_excess(const Evidence *evidence, Stage limit) {
    bool memory_bound = limit <= STAGE_L1 || limit == STAGE_SCATTER;
    Claim conflicts = conflicts_of(evidence), absorbed = absorption_of(evidence);
    if (limit != STAGE_SHARED && conflicts.kind != CLAIM_NONE) {
        conflicts.kind = CLAIM_CONFLICTS_HIDDEN;
        return conflicts;
    }
    if (limit != STAGE_DRAM && limit != STAGE_SCATTER && absorbed.kind != CLAIM_NONE &&
        (!memory_bound || absorbed.subject == ABSORBER_L1))
        return absorbed;
    if (!memory_bound && limit != STAGE_LATENCY && excess_ratio(evidence) > NOTABLE)
        return (Claim){.kind = CLAIM_EXCESS_HIDDEN, .figure = excess_ratio(evidence)};
    return no_claim;
}

static bool latency_shows(const Evidence *evidence) {
    const double *stage_us = evidence->prediction->stage_us;
    const double rival = 0.6, lost = 1.25;
    return stage_us[STAGE_LATENCY] > rival * stage_us[STAGE_DRAM] &&
           evidence_busy(evidence, STAGE_DRAM) < 1 / lost;
}

static Claim remark_of(const Evidence *evidence, const Claim *limit_claim) {
    const Report *report = evidence->report;
    const Prediction *prediction = evidence->prediction;
    bool has_limit = limit_claim->kind == CLAIM_LIMIT || limit_claim->kind == CLAIM_LIMIT_EITHER;
    Stage limit = has_limit ? (Stage)limit_claim->subject : STAGE_COUNT;
    if (limit_claim->kind == CLAIM_BRIEF)
        limit = STAGE_SHORT;
    bool wants_dram =
        !report->build.generated || report->setting.knobs.value[KNOB_FOOTPRINT] == HOME_DRAM;
    bool cached = evidence->residence == RESIDENCE_L1 || evidence->residence == RESIDENCE_L2;
    if (report->build.sizing.squeezed)
        return (Claim){.kind = CLAIM_SQUEEZED, .figure = (double)report->build.sizing.span_bytes};
    if (limit != STAGE_SHORT && evidence->program->blocks < evidence->gpu->multiprocessors)
        return (Claim){.kind = CLAIM_IDLE_SMS,
                       .figure = (double)evidence->program->blocks,
                       .other = evidence->gpu->multiprocessors};
    if (limit_claim->kind == CLAIM_LEFT_OUT)
        return no_claim;
    if (limit != STAGE_SHORT &&
        evidence->time_us < BRIEF_LAUNCH * prediction->stage_us[STAGE_SHORT])
        return (Claim){.kind = CLAIM_BRIEF};
    if (cached && wants_dram)
        return (Claim){.kind = CLAIM_FITS_L2};
    if (limit_claim->kind != CLAIM_LIMIT)
        return no_claim;
    if (limit == STAGE_DRAM && evidence->dram_is_sure && latency_shows(evidence))
        return (Claim){.kind = CLAIM_MORE_IN_FLIGHT};
    return remark_on_excess(evidence, limit);
}

Verdict verdict_of(const Evidence *evidence) {
    Verdict verdict = {0};
    if (!evidence->prediction)
        return verdict;
    /* A prediction for another GPU says nothing of this one's time. */
    Evidence stages = *evidence;
    if (evidence->report->options.profile)
        stages = evidence_of(evidence->report, BY_MODEL);
    verdict.is_predicted = !stages.timing;
    verdict.limit = limit_of(&stages);
    if (verdict.limit.kind == CLAIM_NO_REQUESTS)
        return verdict;
    if (verdict.limit.kind == CLAIM_LIMIT ||
        (verdict.limit.kind == CLAIM_LIMIT_EITHER && verdict.limit.subject != STAGE_DRAM))
        verdict.cause = cause_of(&stages, (Stage)verdict.limit.subject);
    verdict.bug = bug_of(evidence);
    verdict.aside = doubt_of(evidence);
    if (verdict.aside.kind == CLAIM_NONE)
        verdict.aside = remark_of(&stages, &verdict.limit);
    return verdict;
}
