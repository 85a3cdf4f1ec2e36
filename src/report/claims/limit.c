/* Which stage sets a launch's time. */
#include "decide.h"

#include <math.h>

/* Shares of the launch's time for which a stage is busy. */
#define BUSY_ENOUGH 0.6
#define SURELY_BUSY 0.7
#define BUSY_BY_PTX 0.75 /* which has up to 1.5 times the instructions of its machine code */
#define MOSTLY_FIXED_COST 0.3
#define OVERRATED 1.3 /* the model is wrong about a stage that would outlast the launch so far */
#define RULED_OUT 2.0 /* and so far, it tells nothing */
#define NEAR_TIE 0.9  /* of the busiest stage's share */
#define RIVALRY 0.75  /* the same, where there is only a prediction to go by */

/* Shares of DRAM's peak. */
#define SATURATED 0.85 /* or of shared memory's */
#define GOOD_COPY 0.88
#define NEARLY_SATURATED 0.72
#define BYTES_EXPLAIN 0.62
#define DRAM_IS_BUSY 0.58
#define DRAM_MATTERS 0.1
#define SCATTERED 1.3 /* DRAM's busy share over its share of the peak; a stream has up to 1.2 */

static double sure_dram_share(const Evidence *evidence) {
    if (evidence->residence < RESIDENCE_L2_AND_DRAM)
        return 0;
    return evidence_dram_share(evidence, volume_total(quotable_dram(evidence)));
}

static bool is_of_dram(Stage stage) {
    return stage == STAGE_DRAM || stage == STAGE_SCATTER;
}

static bool is_counted(const Evidence *evidence, Stage stage) {
    return evidence->traffic[is_of_dram(stage) ? LEVEL_DRAM : LEVEL_L2].basis == BASIS_COUNTED;
}

/* The time of these stages follows from work that the prediction may have got wrong. */
static double least_busy(const Evidence *evidence, Stage stage) {
    if (stage == STAGE_ARITHMETIC && evidence->report->setting.kernel && !evidence->counters)
        return BUSY_BY_PTX;
    if ((stage != STAGE_L2 && stage != STAGE_SCATTER) || is_counted(evidence, stage))
        return BUSY_ENOUGH;
    return SURELY_BUSY;
}

/* `besides` may be STAGE_COUNT. DRAM's two stages count as one. */
static Stage busiest_stage(const double *busy, Stage besides, double most) {
    Stage busiest = STAGE_COUNT;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        bool excluded = stage == besides || (is_of_dram(stage) && is_of_dram(besides));
        if (!excluded && busy[stage] <= most &&
            (busiest == STAGE_COUNT || busy[stage] > busy[busiest]))
            busiest = stage;
    }
    return busiest;
}

static bool is_overrated(const Evidence *evidence) {
    return evidence->prediction->time_us > OVERRATED * evidence->time_us;
}

static Stage likeliest_stage(const Evidence *evidence, const double *busy) {
    Stage stage = busiest_stage(busy, STAGE_COUNT, OVERRATED);
    if (stage == STAGE_COUNT || busy[stage] < BUSY_ENOUGH)
        stage = busiest_stage(busy, STAGE_COUNT, INFINITY);
    /* DRAM's time cannot be avoided, so a stage that barely exceeds it is not worth blaming. */
    double share = sure_dram_share(evidence);
    if (stage == STAGE_L2 && busy[STAGE_DRAM] > NEAR_TIE * busy[stage] && share >= BYTES_EXPLAIN)
        return STAGE_DRAM;
    /* Nor is one whose traffic is only predicted. */
    if (stage == STAGE_L2 && evidence->timing && !is_counted(evidence, stage) &&
        share >= NEARLY_SATURATED)
        return STAGE_DRAM;
    /* Where the clock refutes the waits, work on the SM that fills most of the time remains. */
    Stage next = busiest_stage(busy, STAGE_LATENCY, INFINITY);
    if (stage == STAGE_LATENCY && is_overrated(evidence) &&
        (next == STAGE_L1 || next == STAGE_SHARED) && busy[next] >= SURELY_BUSY)
        return next;
    return stage;
}

/* Whether L1 may keep more of the access from L2 than is predicted, as timing has it. */
static bool l1_may_spare(const Evidence *evidence, const Site *site) {
    if (site->space != SPACE_GLOBAL)
        return false;
    if (site->op == OP_STORE) /* its pieces may merge */
        return site->pieces > 1 && !evidence->prediction_holds;
    double bytes = evidence->counts->buffers[site->buffer].read.lines.most * LINE_BYTES;
    return site->cache == CACHE_NO_ALLOCATE ||
           (site->op == OP_LOAD && site->scattered && bytes <= hardware_l1(evidence->gpu).bytes);
}

static bool l1_may_spare_l2(const Evidence *evidence) {
    for (int i = 0; i < evidence->program->site_count; i++)
        if (l1_may_spare(evidence, &evidence->program->sites[i]))
            return true;
    return false;
}

/* With DRAM's bytes unsure, it could be anything from idle to the limit. */
static bool is_up_to_caches(const Evidence *evidence, const double *busy, Stage stage) {
    if (stage == STAGE_L2 && !is_counted(evidence, stage) &&
        (is_overrated(evidence) || l1_may_spare_l2(evidence) ||
         evidence->residence == RESIDENCE_L1))
        return true;
    if (evidence->dram_is_sure || sure_dram_share(evidence) >= BYTES_EXPLAIN)
        return false;
    /* Fewer bytes than are predicted may still fill the time. */
    if (is_of_dram(stage) || busy[STAGE_DRAM] > OVERRATED)
        return true;
    double predicted = evidence_dram_share(evidence, volume_total(evidence->traffic[LEVEL_DRAM]));
    if (stage == STAGE_LATENCY && predicted > NOTABLE * sure_dram_share(evidence))
        return predicted > NEAR_TIE * busy[stage] / 2;
    double all_fetched = evidence_dram_share(evidence, volume_total(evidence->first_touches));
    return evidence->residence != RESIDENCE_DRAM && all_fetched > NEAR_TIE * busy[stage];
}

/* Below 1 for a card whose plain copy falls further short of its peak than an H100's. */
static double stream_efficiency(const Evidence *evidence) {
    const double *costs = evidence->report->analysis.profile.costs;
    double copy_ns = (costs[COST_DRAM_READ] + costs[COST_DRAM_WRITE]) * costs[COST_DRAM_TURNAROUND];
    return fmin(2 * SECTOR_BYTES / copy_ns / evidence->gpu->peak_gbps / GOOD_COPY, 1);
}

/* DRAM takes longer than its bytes would only where they are scattered. */
static Stage named_stage(const Evidence *evidence, const double *busy, Stage stage) {
    double share = sure_dram_share(evidence);
    if (!is_of_dram(stage) || !(evidence->gpu->peak_gbps > 0))
        return stage;
    bool is_slow = busy[stage] * stream_efficiency(evidence) > SCATTERED * share;
    return share < BYTES_EXPLAIN && is_slow ? STAGE_SCATTER : STAGE_DRAM;
}

static Claim measured_limit(const Evidence *evidence, const double *busy, Stage stage) {
    Stage named = named_stage(evidence, busy, stage);
    bool explains = busy[stage] >= least_busy(evidence, named) && busy[stage] < RULED_OUT;
    /* No counter bears latency out, so the clock must. */
    if (named == STAGE_LATENCY && is_overrated(evidence))
        return (Claim){.kind = CLAIM_UNEXPLAINED,
                       .figure = evidence->prediction->time_us / evidence->time_us};
    if (named == STAGE_DRAM && evidence->gpu->peak_gbps > 0)
        explains = sure_dram_share(evidence) >= BYTES_EXPLAIN;
    if (!explains && named == STAGE_DRAM && !is_counted(evidence, named) &&
        sure_dram_share(evidence) >= DRAM_IS_BUSY)
        return (Claim){.kind = CLAIM_LIMIT_EITHER, .subject = STAGE_DRAM, .rival = STAGE_SCATTER};
    if (!explains)
        return (Claim){.kind = CLAIM_UNEXPLAINED, .figure = busy[stage], .subject = (int)named};
    return (Claim){.kind = CLAIM_LIMIT, .subject = (int)named};
}

static Claim predicted_limit(const Evidence *evidence, const double *busy, Stage stage) {
    Stage named = named_stage(evidence, busy, stage), rival = busiest_stage(busy, stage, INFINITY);
    if (named == STAGE_DRAM || busy[rival] <= RIVALRY * busy[stage])
        return (Claim){.kind = CLAIM_LIMIT, .subject = (int)named};
    return (Claim){.kind = CLAIM_LIMIT_EITHER, .subject = (int)named, .rival = (int)rival};
}

static Claim limit_by_busy_stages(const Evidence *evidence) {
    double busy[STAGE_COUNT];
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        busy[stage] = evidence_busy(evidence, stage);
    Stage stage = likeliest_stage(evidence, busy);
    if (!is_up_to_caches(evidence, busy, stage))
        return (evidence->timing ? measured_limit : predicted_limit)(evidence, busy, stage);
    double share = sure_dram_share(evidence);
    double unavoidable =
        volume_total(evidence->first_touches) / volume_total(evidence->traffic[LEVEL_DRAM]);
    if (is_of_dram(stage) && evidence->residence == RESIDENCE_DRAM &&
        ((busy[stage] * unavoidable >= SURELY_BUSY && share >= DRAM_MATTERS) ||
         share >= DRAM_IS_BUSY))
        return (Claim){.kind = CLAIM_LIMIT_EITHER, .subject = STAGE_DRAM, .rival = STAGE_SCATTER};
    return (Claim){.kind = CLAIM_UP_TO_CACHES};
}

Claim limit_of(const Evidence *evidence) {
    const Counts *counts = evidence->counts;
    if (counts->total.requests + counts->shared.requests + counts->local.requests == 0)
        return (Claim){.kind = CLAIM_NO_REQUESTS};
    /* Only the clock can show that the counted accesses fill the time. */
    bool is_partial = evidence->program->uncounted_count > 0;
    if (is_partial && !evidence->timing)
        return (Claim){.kind = CLAIM_LEFT_OUT};
    if (sure_dram_share(evidence) >= SATURATED)
        return (Claim){.kind = CLAIM_LIMIT, .subject = STAGE_DRAM};
    if (evidence->timing && evidence_banks_share(evidence) >= SATURATED)
        return (Claim){.kind = CLAIM_LIMIT, .subject = STAGE_SHARED};
    Claim claim = limit_by_busy_stages(evidence);
    bool names_none = claim.kind == CLAIM_UNEXPLAINED || claim.kind == CLAIM_UP_TO_CACHES;
    if (names_none && evidence_busy(evidence, STAGE_SHORT) > MOSTLY_FIXED_COST)
        return (Claim){.kind = CLAIM_BRIEF};
    return names_none && is_partial ? (Claim){.kind = CLAIM_LEFT_OUT} : claim;
}
