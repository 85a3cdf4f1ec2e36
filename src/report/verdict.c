/* The sentence that explains a report. */
#include "coalex/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define SHORT_LAUNCH_US 20

/* How the active lanes' addresses lie. */
typedef struct {
    int64_t lowest, highest;
    int64_t spacing; /* from each lane to the next, or 0 if that varies */
} Spread;

static Spread spread_of(const Request *request) {
    Spread spread = {.lowest = INT64_MAX};
    int seen = 0;
    int64_t previous = 0;
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!request_has_lane(request, lane))
            continue;
        int64_t address = request->addresses[lane];
        spread.lowest = MIN(spread.lowest, address);
        spread.highest = MAX(spread.highest, address);
        if (++seen > 1)
            spread.spacing =
                seen == 2 || address - previous == spread.spacing ? address - previous : 0;
        previous = address;
    }
    return spread;
}

static Phrase explain_ideal(const Report *report, Spread spread) {
    const RequestCost *cost = &report->cost;
    Word sectors = word_plural(cost->sectors, "sector");
    if (cost_is_broadcast(cost, report->request.width))
        return phrase_format(
            "All %d lanes share one address: a broadcast, which one sector serves.", cost->lanes);
    if (cost->distinct_bytes < cost->useful_bytes)
        return phrase_format("Lanes share addresses, so %s serve%s all %d.", sectors.text,
                             cost->sectors == 1 ? "s" : "", cost->lanes);
    if (cost->useful_bytes < cost->sectors * SECTOR_BYTES)
        return phrase_format("%s use%s %d of the %d B fetched, but no request of this size can "
                             "take fewer sectors.",
                             word_plural(cost->lanes, "active lane").text,
                             cost->lanes == 1 ? "s" : "", cost->useful_bytes,
                             cost->sectors * SECTOR_BYTES);
    if (cost->lines > howmany(cost->sectors, SECTORS_IN_LINE))
        return phrase_format("Every byte of the %s is used, though they lie on %d lines.",
                             sectors.text, cost->lines);
    if (spread.spacing != report->request.width)
        return phrase_format(
            "Lane order does not matter: the warp still fills %s and wastes nothing.",
            sectors.text);
    return phrase_format("Fully coalesced: %d lanes fill %s and waste nothing.", cost->lanes,
                         sectors.text);
}

static Phrase explain_excess(const Report *report, Spread spread) {
    const RequestCost *cost = &report->cost;
    const AccessForm *form = &report->launch->forms[report->position.access];
    Phrase cause = phrase_format("Lanes are scattered");
    if (spread.highest + form->width - spread.lowest == cost->distinct_bytes)
        cause = phrase_format("The warp starts %d B into a sector",
                              (int)(spread.lowest % SECTOR_BYTES));
    else if (form->pieces > 1 && llabs(spread.spacing) == form->size)
        cause = phrase_format("A %d B struct takes %d instructions", form->size, form->pieces);
    else if (spread.spacing != 0)
        cause =
            phrase_format("Lanes lie %s B apart", word_count((double)llabs(spread.spacing)).text);
    phrase_append(&cause, ": %d sectors where %d would do", cost->sectors, cost->ideal_sectors);
    return cause;
}

/* What becomes of the bytes that the request moves and does not use. */
static const char *fate_of_excess(const Report *report) {
    const RequestCost *cost = &report->cost;
    const AccessForm *form = &report->launch->forms[report->position.access];
    int wasted = cost->sectors * SECTOR_BYTES - cost->distinct_bytes;
    bool loads = report->request.op == OP_LOAD;
    if (2 * report_reuse(report, OVERLAY_INSTRUCTIONS).wasted_bytes_used >= wasted)
        return !loads ? ". Its other instructions write the rest, but each goes to L2 on its own."
               : cache_modes[form->cache].bypasses_l1
                   ? ". Its other instructions use the rest, and without L1 fetch it again."
                   : ". Its other instructions use the rest, which L1 can keep for them.";
    if (2 * report_reuse(report, OVERLAY_WARPS).wasted_bytes_used >= wasted)
        return loads ? ". Nearby warps use the rest, so caches can hide the excess."
                     : ". Nearby warps write the rest, and L2 has to merge the parts.";
    return loads ? ", and no nearby request uses the rest."
                 : ". A partly written sector costs more than a partly read one.";
}

static Phrase caveat(const Report *report) {
    bool timed = report->state == MEASURE_TIMED;
    if (timed && report->timing.spilled_bytes > 0)
        return phrase_format(" Registers spill (%d B a thread), which slows the kernel.",
                             report->timing.spilled_bytes);
    if (timed && report->timing.time_us < SHORT_LAUNCH_US)
        return phrase_format(" The launch is too short to load the GPU.");
    if (report->generated && report->sizing.squeezed)
        return phrase_format(" Little GPU memory is free, so the data spans only %s.",
                             word_bytes((double)report->sizing.span_bytes).text);
    bool wants_dram =
        !report->generated || report->setting.knobs.value[KNOB_FOOTPRINT] == HOME_DRAM;
    if (wants_dram && report_home(report) != HOME_DRAM && (timed || report->generated))
        return phrase_format(" What is touched fits in cache, so this does not time DRAM.");
    return (Phrase){0};
}

/* The request on show can be the only good one. */
static Phrase others(const Report *report) {
    const Tally *total = report->census ? &report->census->total : NULL;
    double excess = total ? 1 - total->ideal_sectors / total->sectors : 0;
    if (report->cost.sectors > report->cost.ideal_sectors || !(excess > 0.01))
        return (Phrase){0};
    return phrase_format(" Other requests do worse: %s of the launch's sectors are excess.",
                         word_percent(excess).text);
}

Phrase report_verdict(const Report *report) {
    Spread spread = spread_of(&report->request);
    Phrase verdict = phrase_format("No lane of this warp is active here, so it makes no request.");
    if (report->cost.sectors > report->cost.ideal_sectors) {
        verdict = explain_excess(report, spread);
        phrase_append(&verdict, "%s", fate_of_excess(report));
    } else if (report->cost.lanes > 0) {
        verdict = explain_ideal(report, spread);
    }
    phrase_append(&verdict, "%s%s", others(report).text, caveat(report).text);
    return verdict;
}
