/* The sentence that explains the request on show. */
#include "explain_banks.h"
#include "spread.h"

#include "coalex/model/banks.h"
#include "coalex/report/claim.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define NOTABLE_EXCESS 0.01

enum { OF_COST, OF_CACHES, OF_OTHERS }; /* Explanation.claims */

/* Stretches of lanes whose elements follow each other in memory. */
static int count_runs(const Request *request, int size) {
    int runs = 0;
    for (int lane = 0; lane < WARP_LANES; lane++)
        runs += request_has_lane(request, lane) &&
                !(lane > 0 && request_has_lane(request, lane - 1) &&
                  request->addresses[lane] - request->addresses[lane - 1] == size);
    return runs;
}

/* Where a block's rows are shorter than a warp: the spacing within each of them, or 0 if it varies.
 */
static int64_t spacing_in_rows(const Report *report) {
    int64_t row_lanes = report->build.program->block[0], spacing = 0;
    if (row_lanes >= WARP_LANES || WARP_LANES % row_lanes != 0)
        return 0;
    Request row = report->shown.request;
    for (int64_t first = 0; first < WARP_LANES; first += row_lanes) {
        row.active = report->shown.request.active & (((1U << row_lanes) - 1) << first);
        if (__builtin_popcount(row.active) < 2)
            continue;
        int64_t own = spread_of(&row).spacing;
        if (own == 0 || (spacing != 0 && own != spacing))
            return 0;
        spacing = own;
    }
    return spacing;
}

static Phrase explain_ideal(const Report *report, Spread spread) {
    const RequestCost *cost = &report->shown.cost;
    Word sectors = word_plural(cost->sectors, "sector");
    if (cost_is_broadcast(cost, report->shown.request.width))
        return phrase_format(
            "All %d lanes share one address: a broadcast, which one sector serves.", cost->lanes);
    if (cost->distinct_bytes < cost->useful_bytes)
        return phrase_format("Lanes share addresses, so %s serve%s all %d.", sectors.text,
                             cost->sectors == 1 ? "s" : "", cost->lanes);
    if (cost->useful_bytes < cost->sectors * SECTOR_BYTES)
        return phrase_format("%s use%s %d of the %d B moved, but no request of this size can "
                             "take fewer sectors.",
                             word_plural(cost->lanes, "active lane").text,
                             cost->lanes == 1 ? "s" : "", cost->useful_bytes,
                             cost->sectors * SECTOR_BYTES);
    if (cost->lines > howmany(cost->sectors, SECTORS_IN_LINE))
        return phrase_format("Every byte of the %s is used, though they lie on %d lines.",
                             sectors.text, cost->lines);
    if (spread.spacing != report->shown.request.width)
        return phrase_format("Lane order %s: the warp still fills %s and wastes nothing.",
                             report->shown.request.width > BANK_BYTES ? "costs no sectors"
                                                                      : "does not matter",
                             sectors.text);
    return phrase_format("Fully coalesced: %d lanes fill %s and waste nothing.", cost->lanes,
                         sectors.text);
}

/* Wide loads pass L1 in groups of lanes, and its data lies in the banks of shared memory. */
static bool explain_lane_order(const Report *report, Explanation *explanation) {
    const Request *request = &report->shown.request;
    BankMap map = bank_map(request, ACCESS_PLAIN);
    if (request->op != OP_LOAD || request->width <= BANK_BYTES ||
        map.cost.wavefronts <= MAX(map.cost.ideal, report->shown.cost.lines))
        return false;
    explanation->claims[OF_CACHES] = (Claim){
        .kind = CLAIM_REQUEST_PASSES, .figure = map.cost.wavefronts, .other = map.cost.ideal};
    explanation->words = phrase_format(
        "No sector is wasted, but lane order matters: %d B loads pass L1 %d lanes at a time, and "
        "these take %d passes where %d would do.",
        request->width, map.group_lanes, map.cost.wavefronts, map.cost.ideal);
    return true;
}

static Phrase explain_excess(const Report *report, Spread spread) {
    const RequestCost *cost = &report->shown.cost;
    const Site *site = report_site(report);
    int size = site->width * site->pieces, runs = count_runs(&report->shown.request, size);
    Phrase cause = phrase_format("Lanes are scattered");
    if (report_spans_buffers(report))
        cause = phrase_format("Lanes go to different buffers");
    else if (spread.highest + site->width - spread.lowest == cost->distinct_bytes)
        cause = phrase_format("The warp starts %d B into a sector",
                              (int)(spread.lowest % SECTOR_BYTES));
    else if (site->pieces > 1 && llabs(spread.spacing) == size)
        cause = phrase_format("A %d B struct takes %d instructions", size, site->pieces);
    else if (spread.spacing != 0)
        cause =
            phrase_format("Lanes lie %s B apart", word_count((double)llabs(spread.spacing)).text);
    else if (2 * runs <= cost->lanes)
        cause = phrase_format(site->pieces > 1
                                  ? "The warp takes %d separate runs, of structs in %d instructions"
                                  : "The warp takes %d separate runs",
                              runs, site->pieces);
    else if (spacing_in_rows(report) != 0)
        cause = phrase_format("Along threadIdx.x, lanes lie %s B apart",
                              word_count((double)llabs(spacing_in_rows(report))).text);
    phrase_append(&cause, ": %d sectors where %d would do", cost->sectors, cost->ideal_sectors);
    return cause;
}

/* What the caches do about excess bytes that other requests use. */
static const char *consequence(const Report *report, bool by_same_warp, Claim *claim) {
    CacheMode cache = report_site(report)->cache;
    if (report->shown.request.op != OP_LOAD)
        return ", and the caches have to merge the parts";
    if (!by_same_warp || cache == CACHE_NO_ALLOCATE)
        return ", so caches can hide the excess";
    if (!cache_modes[cache].bypasses_l1)
        return ", which L1 can keep for them";
    claim->kind = CLAIM_REQUEST_REFETCHED;
    return ", which L1 does not keep for them";
}

/* What becomes of the bytes that the request moves and does not use. */
static Phrase fate_of_excess(const Report *report, Claim *claim) {
    const Shown *shown = &report->shown;
    int wasted = shown->cost.sectors * SECTOR_BYTES - shown->cost.distinct_bytes;
    int by_warp = shown->reuse[OVERLAY_INSTRUCTIONS].wasted_bytes_used;
    int by_others = shown->reuse[OVERLAY_WARPS].wasted_bytes_used;
    int used = MAX(by_warp, by_others);
    bool loads = shown->request.op == OP_LOAD;
    if (used == 0 && loads)
        return phrase_format(", and no nearby request uses the rest.");
    if (used == 0)
        return phrase_format(", and no nearby request writes the rest.");
    bool is_least = by_warp >= by_others && shown->reuse[OVERLAY_INSTRUCTIONS].is_partial;
    Word part = word_format("%s%d of the other %d B", is_least ? "at least " : "", used, wasted);
    return phrase_format(
        ". %s %s %s%s.", by_warp >= by_others ? "The warp's other requests" : "Nearby warps",
        loads ? "use" : "write", used == wasted ? "the rest" : part.text,
        2 * used >= wasted ? consequence(report, by_warp >= by_others, claim) : "");
}

/* The request on show can be the only good one. */
static void add_others(const Report *report, Explanation *explanation) {
    const Counts *counts = report->analysis.counts;
    double excess = counts ? 1 - counts->total.ideal_sectors / counts->total.sectors : 0;
    if (!(excess > NOTABLE_EXCESS))
        return;
    explanation->claims[OF_OTHERS] = (Claim){.kind = CLAIM_OTHERS_WORSE, .figure = excess};
    phrase_append(&explanation->words,
                  " Other requests do worse: %s of the launch's sectors are excess.",
                  word_percent(excess).text);
}

static Phrase explain_repeats(const RequestCost *cost) {
    return phrase_format("Lanes that add to the same word go one after another, so %s %s sent "
                         "%s%d times%s.",
                         word_plural(cost->sectors, "sector").text,
                         cost->sectors == 1 ? "is" : "are",
                         cost->possible_repeats > 0 ? "at least " : "",
                         cost->sectors + cost->repeats, cost->sectors == 1 ? "" : " in all");
}

static Explanation explain_sectors(const Report *report) {
    const RequestCost *cost = &report->shown.cost;
    Spread spread = spread_of(&report->shown.request);
    Explanation explanation = {
        .claims[OF_COST] = {.kind = CLAIM_REQUEST_SECTORS, .figure = cost->sectors}};
    if (cost->repeats > 0)
        return (Explanation){.words = explain_repeats(cost)};
    if (cost->sectors > cost->ideal_sectors) {
        explanation.words =
            phrase_format("%s%s", explain_excess(report, spread).text,
                          fate_of_excess(report, &explanation.claims[OF_CACHES]).text);
        return explanation;
    }
    if (!explain_lane_order(report, &explanation))
        explanation.words = explain_ideal(report, spread);
    add_others(report, &explanation);
    return explanation;
}

static Phrase explain_by_older_rules(const Report *report) {
    const GenerationInfo *generation = &generations[report_generation(report)];
    if (report_site(report)->space == SPACE_SHARED)
        return phrase_format(
            "Shared memory is not shown for %s (%s), whose banks have other rules.",
            generation->name, generation->family);
    return phrase_format("On %s (%s): %s.", generation->name, generation->family, generation->rule);
}

Explanation explanation_of(const Report *report) {
    const Site *site = report_site(report);
    if (report->build.program->site_count == 0)
        return (Explanation){0};
    if (report->shown.cost.lanes == 0)
        return (Explanation){
            .words = phrase_format("No lane of this warp is active here, so it makes no request.")};
    if (report_generation(report) != GENERATION_7)
        return (Explanation){.words = explain_by_older_rules(report)};
    if (site->space == SPACE_SHARED)
        return (Explanation){.words = explain_banks(&report->shown.request, site->kind),
                             .claims[OF_COST] = {.kind = CLAIM_REQUEST_WAVEFRONTS,
                                                 .figure = report->shown.cost.wavefronts}};
    Explanation explanation = explain_sectors(report);
    if (site->space == SPACE_LOCAL)
        return (Explanation){.words = phrase_format("In local memory, where the lanes' words are "
                                                    "interleaved. %s",
                                                    explanation.words.text)};
    return explanation;
}

Phrase report_explanation(const Report *report) {
    return explanation_of(report).words;
}
