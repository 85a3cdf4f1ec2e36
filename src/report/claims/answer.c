/* The one sentence that a report leads with: which access wastes most, and whether that matters. */
#include "ratios.h"
#include "words.h"

#include "coalex/model/waste.h"

#define WASTEFUL 1.05 /* an access's cost over its ideal */
#define SLIGHT 0.01   /* its excess, of all that the launch does */

typedef enum { WASTE_UNJUDGED, WASTE_SETS_TIME, WASTE_COSTS_LITTLE, WASTE_IS_SLIGHT } Consequence;

typedef struct {
    int site; /* or NONE */
    Consequence consequence;
} Answer;

/* Where a buffer's sectors are all used in the end, DRAM moves no unused byte for it. */
static bool leaves_sectors_unused(const Footprint *footprint) {
    return footprint->sectors.most * SECTOR_BYTES > WASTEFUL * footprint->bytes.least;
}

static bool is_blamed(const Counts *counts, const Site *site, const Verdict *verdict) {
    const BufferUse *use = &counts->buffers[site->buffer];
    if (site->space == SPACE_SHARED)
        return verdict->cause.kind == CLAIM_CONFLICTS;
    if (verdict->cause.kind == CLAIM_L2_LOCAL)
        return site->space == SPACE_LOCAL && site->op == OP_STORE;
    switch (verdict->cause.kind) {
    case CLAIM_DRAM_FILLS:
    case CLAIM_L2_PARTIAL:
        return site->op == OP_STORE;
    case CLAIM_DRAM_UPDATES:
        return site->op == OP_STORE && leaves_sectors_unused(&use->written);
    case CLAIM_DRAM_SECTORS:
        return site->op == OP_LOAD && leaves_sectors_unused(&use->read);
    case CLAIM_DRAM_PIECES:
    case CLAIM_L2_BYPASSED:
    case CLAIM_L2_SECTORS:
        return site->op == OP_LOAD;
    case CLAIM_L2_ATOMICS:
    case CLAIM_L2_HOT_LINES:
        return site->op == OP_ATOMIC;
    default:
        return verdict->cause.kind == CLAIM_L1_PASSES || verdict->limit.subject == STAGE_SCATTER;
    }
}

static bool is_slight(const Counts *counts, int site) {
    Burden own = tally_burden(&counts->accesses[site]);
    double launch = tally_burden(&counts->total).whole + tally_burden(&counts->shared).whole +
                    tally_burden(&counts->local).whole;
    return own.whole - own.ideal < SLIGHT * launch;
}

/* It goes no further than the verdict, whose claims are checked. */
static Answer answer_of(const Evidence *evidence) {
    Verdict verdict = verdict_of(evidence);
    int sites[MAX_SITES], count = report_rank_accesses(evidence->report, sites);
    Answer answer = {NONE, WASTE_UNJUDGED};
    for (int i = 0; i < count; i++) {
        const Tally *tally = &evidence->counts->accesses[sites[i]];
        if (tally_cost(tally) <= WASTEFUL * tally_ideal(tally))
            continue;
        if (verdict.limit.kind == CLAIM_LIMIT && !is_slight(evidence->counts, sites[i]) &&
            is_blamed(evidence->counts, &evidence->program->sites[sites[i]], &verdict))
            return (Answer){sites[i], WASTE_SETS_TIME};
        if (answer.site == NONE)
            answer.site = sites[i];
    }
    if (answer.site != NONE && evidence->program->sites[answer.site].space == SPACE_GLOBAL &&
        verdict.cause.kind == CLAIM_DRAM_ONCE)
        answer.consequence = WASTE_COSTS_LITTLE;
    else if (answer.site != NONE && is_slight(evidence->counts, answer.site))
        answer.consequence = WASTE_IS_SLIGHT;
    return answer;
}

bool report_show_answer(Report *report, Error *error) {
    Evidence evidence = report_evidence(report);
    int site = answer_of(&evidence).site;
    if (site == NONE)
        return report_show_costliest(report, error);
    return report_show(report, report_typical_request(report, site), error);
}

static Phrase no_waste_words(const Evidence *evidence) {
    const Counts *counts = evidence->counts;
    const char *which = evidence->program->uncounted_count > 0 ? "counted " : "";
    if (counts->total.requests > 0 && counts->shared.requests > 0)
        return phrase_format("The %saccesses are coalesced, and their banks hardly conflict.",
                             which);
    if (counts->shared.requests > 0)
        return phrase_format("The %saccesses have no bank conflicts to speak of.", which);
    if (counts->total.requests > 0)
        return phrase_format("The %saccesses are coalesced, with %s excess sectors.", which,
                             tally_cost(&counts->total) > counts->total.ideal_sectors ? "few"
                                                                                      : "no");
    return (Phrase){0};
}

Phrase report_answer(const Report *report) {
    Evidence evidence = report_evidence(report);
    Answer answer = answer_of(&evidence);
    if (answer.site == NONE)
        return no_waste_words(&evidence);
    const Tally *tally = &evidence.counts->accesses[answer.site];
    Phrase cost = phrase_format("%s %s a request, where %s would do",
                                short_number(tally_cost(tally) / tally->requests).text,
                                tally->wavefronts > 0 ? "wavefronts" : "sectors",
                                short_number(tally_ideal(tally) / tally->requests).text);
    if (tally->repeats > tally->sectors - tally->ideal_sectors)
        cost = phrase_format("%s sectors a request, as lanes that add to one word go in turn",
                             short_number(tally_cost(tally) / tally->requests).text);
    if (answer.consequence == WASTE_SETS_TIME)
        return phrase_format("The %s the problem: %s.",
                             site_clause(&evidence, answer.site, "is", "are").text, cost.text);
    static const char *const endings[] = {[WASTE_UNJUDGED] = "",
                                          [WASTE_COSTS_LITTLE] = ", but that costs DRAM nothing",
                                          [WASTE_IS_SLIGHT] =
                                              ", but that is little of the launch's traffic"};
    return phrase_format("The %s %s%s.", site_clause(&evidence, answer.site, "takes", "take").text,
                         cost.text, endings[answer.consequence]);
}

Phrase report_verdict_in_context(const Report *report) {
    Evidence evidence = report_evidence(report);
    Verdict verdict = verdict_of(&evidence);
    verdict.is_predicted &= evidence.timing != NULL;
    if (verdict.cause.kind == CLAIM_CONFLICTS)
        verdict.cause.subject = NONE;
    if (verdict.aside.kind == CLAIM_CONFLICTS_HIDDEN &&
        verdict.aside.subject == answer_of(&evidence).site)
        verdict.aside = (Claim){0};
    return verdict_words(&verdict, &evidence);
}
