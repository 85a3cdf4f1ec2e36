/* The lines above and below the grid. */
#include "grid.h"

#include "banks.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

static Phrase place_in_banks(const Report *report, int lane) {
    BankMap map = banks_on_show(report);
    const LaneBank *place = &map.lanes[lane];
    Phrase words = phrase_format("bank %d", place->bank);
    if (map.lane_banks > 1)
        words = phrase_format("banks %d-%d", place->bank, place->bank + map.lane_banks - 1);
    phrase_append(&words, ", wavefront %d", place->wavefront + 1);
    if (place->leader != lane)
        phrase_append(&words, ", with lane %d", place->leader);
    return words;
}

void draw_cursor_line(Canvas canvas, const Report *report, int lane) {
    int x = canvas_print(canvas, 1, 0, ROLE_CURSOR, "lane %d", lane);
    if (!request_has_lane(&report->shown.request, lane)) {
        canvas_print(canvas, x, 0, ROLE_TEXT, " is idle");
        return;
    }
    int64_t address = report->shown.request.addresses[lane];
    Phrase place = phrase_format("sector %d of line %" PRId64,
                                 (int)(address % LINE_BYTES / SECTOR_BYTES), address / LINE_BYTES);
    if (report_site(report)->space == SPACE_SHARED)
        place = place_in_banks(report, lane);
    canvas_print(canvas, x, 0, ROLE_TEXT, ", thread %s: byte %" PRId64 ", %s",
                 thread_name(report, lane).text, address, place.text);
}

/* How much a title says of the request's cost. */
typedef enum { DETAIL_COUNTS, DETAIL_SHARE, DETAIL_BYTES } Detail;

static Phrase wavefronts_in_words(const Report *report, Detail detail) {
    Generation generation = report_generation(report);
    if (generation != GENERATION_7)
        return phrase_format(" on cc %s: shared memory is not shown", generations[generation].name);
    BankCost cost = banks_on_show(report).cost;
    Phrase words = phrase_format(": %s", word_plural(cost.wavefronts, "wavefront").text);
    if (cost.wavefronts > cost.ideal)
        phrase_append(&words, " where %d would do", cost.ideal);
    else if (detail > DETAIL_COUNTS)
        phrase_append(&words, ", no conflict");
    return words;
}

static Phrase sectors_in_words(const Report *report, Detail detail) {
    const RequestCost *cost = &report->shown.cost;
    Generation generation = report_generation(report);
    Transactions moved = report_transactions(report, generation);
    Phrase words = phrase_format(": %s, %s", word_plural(cost->lines, "line").text,
                                 word_plural(cost->sectors, "sector").text);
    if (generation != GENERATION_7)
        words = phrase_format(" on cc %s: %s", generations[generation].name,
                              transactions_summary(&moved).text);
    if (moved.bytes == 0)
        return words;
    Word share = word_percent((double)cost->distinct_bytes / moved.bytes);
    if (cost_is_broadcast(cost, report->shown.request.width))
        phrase_append(&words, ", a broadcast");
    else if (cost->repeats > 0 && generation == GENERATION_7)
        phrase_append(&words, ", %s", word_plural(cost->repeats, "repeat").text);
    else if (detail == DETAIL_BYTES)
        phrase_append(&words, ", %d of %d B used (%s)", cost->distinct_bytes, moved.bytes,
                      share.text);
    else if (detail == DETAIL_SHARE)
        phrase_append(&words, ", %s used", share.text);
    return words;
}

static Phrase grid_title(const Report *report, const char *subject, Detail detail) {
    if (report_site(report)->space == SPACE_SHARED)
        return phrase_format("%s%s", subject, wavefronts_in_words(report, detail).text);
    return phrase_format("%s%s", subject, sectors_in_words(report, detail).text);
}

/* The access and the warp, or the one of them that there is room for. */
static Phrase title_subject(const Report *report, const char *name, int width) {
    enum { RULE_AND_SPACES = 3 };
    Phrase access = site_heading(report);
    Phrase warp = phrase_format(
        "%s %d", name, (int)(report->shown.position.warp % report->build.program->block_warps));
    if (!*access.text)
        return warp;
    Phrase both = phrase_format("%s. %s", access.text, warp.text);
    if (text_width(grid_title(report, both.text, DETAIL_COUNTS).text) + RULE_AND_SPACES <= width)
        return both;
    return width >= NARROWEST_NAMED_GRID ? access : warp;
}

static bool fit_in_rule(Canvas canvas, const char *title, const char *place) {
    enum { RULE_AND_SPACES = 7 };
    return text_width(title) + text_width(place) + RULE_AND_SPACES <= canvas.width;
}

/* What does not fit goes in whole items: first the bytes, then the place from its start. */
Canvas draw_grid_title(Canvas canvas, const Report *report, const char *name) {
    Phrase where = report_whereabouts(report), subject = title_subject(report, name, canvas.width);
    const char *comma = strrchr(where.text, ',');
    ptrdiff_t innermost = comma ? comma + strlen(", ") - where.text : 0;
    int idle = WARP_LANES - __builtin_popcount(report->shown.request.active);
    if (idle > 0 && report->build.program->site_count > 0)
        phrase_add_item(&where, "%d idle", idle);
    Phrase title = grid_title(report, subject.text, DETAIL_BYTES);
    if (!fit_in_rule(canvas, title.text, where.text))
        title = grid_title(report, subject.text, DETAIL_SHARE);
    if (!fit_in_rule(canvas, title.text, where.text + innermost))
        title = grid_title(report, subject.text, DETAIL_COUNTS);
    Canvas body = canvas_heading(canvas, ROLE_STRONG, title.text);
    const char *shown = where.text;
    while (*shown && !fit_in_rule(canvas, title.text, shown))
        shown = strstr(shown, ", ") ? strstr(shown, ", ") + 2 : "";
    if (*shown)
        canvas_print_right(canvas, canvas.width - 1, 0, ROLE_TEXT,
                           phrase_format(" %s ", shown).text);
    return body;
}

static int draw_key(Canvas canvas, int x, Role role, const char *glyphs, const char *meaning) {
    if (x + text_width(glyphs) + 1 + text_width(meaning) > canvas.width)
        return x;
    x = canvas_print(canvas, x, 0, role, "%s", glyphs);
    return canvas_print(canvas, x, 0, ROLE_DIM, "%s%s", *glyphs ? " " : "", meaning) + 2;
}

/* Steps that differ by a line are those of one pitch that is no multiple of a line. */
static Word spacing_words(const Report *report) {
    const Shown *shown = &report->shown;
    if (report_spans_buffers(report))
        return word_format("in several buffers");
    int64_t least = INT64_MAX, most = 0;
    int last = shown->cost.lines - 1;
    for (int i = 0; i < last; i++) {
        int64_t step = shown->lines[i + 1].number - shown->lines[i].number;
        least = MIN(least, step);
        most = MAX(most, step);
    }
    if (most <= 1)
        return word_format("lines are adjacent");
    Word nearest = word_bytes((double)least * LINE_BYTES);
    Word farthest = word_bytes((double)most * LINE_BYTES);
    if (least == most || strcmp(nearest.text, farthest.text) == 0)
        return word_format("lines are %s apart", nearest.text);
    return word_format("%s to %s apart", nearest.text, farthest.text);
}

void draw_grid_legend(Canvas canvas, const Grid *grid, int cell_bytes, bool in_columns) {
    const RequestCost *cost = &grid->report->shown.cost;
    bool shares = cost->distinct_bytes < cost->useful_bytes;
    bool terse =
        grid->has_partial || grid->overlay != OVERLAY_NONE || in_columns || shares || grid->has_gap;
    int x = 1;
    if (in_columns && cost->lines > 1)
        x = canvas_print(canvas, x, 0, ROLE_STRONG, "%s", spacing_words(grid->report).text) + 2;
    x = draw_key(canvas, x, ROLE_USED, "█", "used");
    if (shares)
        x = draw_key(canvas, x, ROLE_USED, "▓", "by several");
    if (grid->has_partial)
        x = draw_key(canvas, x, ROLE_USED, "▌", "partly");
    if (grid->overlay != OVERLAY_NONE)
        x = draw_key(canvas, x, ROLE_REUSED, "▒",
                     grid->overlay == OVERLAY_WARPS ? "nearby warps" : "other instructions");
    x = draw_key(canvas, x, ROLE_WASTED, "░", terse ? "unused" : "moved but unused");
    x = draw_key(canvas, x, ROLE_DIM, "·", "untouched");
    if (grid->has_gap)
        x = draw_key(canvas, x, ROLE_WASTED, "≈", "lines left out");
    if (grid->has_bare_numbers)
        x = draw_key(canvas, x, ROLE_DIM, "", "n = lane");
    draw_key(canvas, x, ROLE_DIM, "", word_format("cell = %d B", cell_bytes).text);
}

void draw_banks_legend(Canvas canvas, const Report *report) {
    BankMap map = banks_on_show(report);
    bool shares = false;
    for (int lane = 0; lane < WARP_LANES; lane++)
        shares |= request_has_lane(&report->shown.request, lane) && map.lanes[lane].leader != lane;
    int x = draw_key(canvas, 1, ROLE_DIM, "", "row = wavefront");
    x = draw_key(canvas, x, ROLE_USED, "█", "lane");
    if (map.cost.wavefronts > map.cost.ideal)
        x = draw_key(canvas, x, ROLE_WASTED, "█", "under another: conflict");
    if (shares)
        x = draw_key(canvas, x, ROLE_USED, "▓", "share a word");
    if (map.group_lanes < WARP_LANES)
        x = draw_key(canvas, x, ROLE_KEY, "[", word_format("group of %d", map.group_lanes).text);
    draw_key(canvas, x, ROLE_DIM, "·", "idle bank");
}
