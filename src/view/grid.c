/* One warp's request on its 128-byte lines. */
#include "parts.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum {
    MARGIN = 8,
    TALLEST_STRIP = 3,
    ROOMY_ROWS = 12,
    NARROWEST_DIVIDED_SECTOR = 8,
    CLOSE_UP_BYTES = 64,
    COLUMN_LABEL_WIDTH = 4,
    LARGEST_PLAIN_ADDRESS = 999999
};

/* Who uses each byte of one line. */
typedef struct {
    int8_t lanes[LINE_BYTES]; /* the first lane, or NONE */
    bool shared[LINE_BYTES], cursor[LINE_BYTES], reused[LINE_BYTES];
    unsigned sectors;
} Line;

typedef struct {
    const Report *report;
    int lane;
    Overlay overlay;
    Reuse reuse;
    Transactions moved;
    bool has_partial, has_gap, has_numbers; /* among what has been drawn */
} Grid;

/* A stretch of a line, and its scale. */
typedef struct {
    int first, end, cell_bytes;
    bool dividers; /* between sectors */
} Span;

static Line untouched_line(void) {
    Line line = {0};
    memset(line.lanes, NONE, sizeof line.lanes);
    return line;
}

static Line line_at(const Grid *grid, int index) {
    const Request *request = &grid->report->request;
    const LineUse *use = &grid->report->lines[index];
    Line line = untouched_line();
    for (const Transaction *item = grid->moved.items; item < grid->moved.items + grid->moved.count;
         item++)
        if (item->address / LINE_BYTES == use->number)
            line.sectors |= ((1U << item->bytes / SECTOR_BYTES) - 1)
                            << item->address % LINE_BYTES / SECTOR_BYTES;
    for (int lane = WARP_LANES - 1; lane >= 0; lane--) {
        if (!request_has_lane(request, lane) ||
            request->addresses[lane] / LINE_BYTES != use->number)
            continue;
        int start = (int)(request->addresses[lane] % LINE_BYTES);
        for (int byte = start; byte < start + request->width; byte++) {
            line.shared[byte] = line.lanes[byte] != NONE;
            line.lanes[byte] = (int8_t)lane;
            line.cursor[byte] |= lane == grid->lane;
        }
    }
    for (int byte = 0; byte < LINE_BYTES; byte++)
        line.reused[byte] = grid->reuse.lines[index].used[byte / 64] >> byte % 64 & 1;
    return line;
}

static Cell unused_cell(const Line *line, int first, int end) {
    for (int byte = first; byte < end; byte++)
        if (line->reused[byte])
            return (Cell){.glyph = L'▒', .role = ROLE_REUSED};
    return line->sectors >> first / SECTOR_BYTES & 1 ? (Cell){.glyph = L'░', .role = ROLE_WASTED}
                                                     : (Cell){.glyph = L'·', .role = ROLE_DIM};
}

/* By place and not by lane, so that a shift leaves most cells as they are. */
static bool is_odd_neighbour(const Line *line, int byte, int width) {
    return byte / width % 2 == 1 &&
           (line->lanes[byte - width] != NONE ||
            (byte + width < LINE_BYTES && line->lanes[byte + width] != NONE));
}

static Cell cell_at(Grid *grid, const Line *line, int first, int bytes) {
    int used = 0, lowest = NONE, highest = NONE;
    bool shared = false, cursor = false;
    for (int byte = first; byte < first + bytes; byte++) {
        if (line->lanes[byte] == NONE)
            continue;
        lowest = used++ ? lowest : byte;
        highest = byte;
        shared |= line->shared[byte];
        cursor |= line->cursor[byte];
    }
    if (used == 0)
        return unused_cell(line, first, first + bytes);
    int width = grid->report->request.width;
    bool odd = width >= bytes && is_odd_neighbour(line, lowest, width);
    Role role = cursor ? ROLE_CURSOR : odd ? ROLE_USED_ODD : ROLE_USED;
    Target lane = {TARGET_LANE, line->lanes[lowest]};
    if (used == bytes)
        return (Cell){shared ? L'▓' : L'█', role, lane};
    grid->has_partial = true;
    int middle = first + bytes / 2;
    return (Cell){highest < middle ? L'▌' : lowest >= middle ? L'▐' : L'■', role, lane};
}

static int column_of(Span span, int byte) {
    int offset = byte - span.first;
    return offset / span.cell_bytes + (span.dividers ? offset / SECTOR_BYTES + 1 : 0);
}

static int span_width(Span span) {
    return column_of(span, span.end);
}

static void draw_strip(Canvas canvas, int x, int y, Grid *grid, const Line *line, Span span) {
    for (int byte = span.first; byte < span.end; byte += span.cell_bytes) {
        Cell cell = cell_at(grid, line, byte, span.cell_bytes);
        canvas_put(canvas, x + column_of(span, byte), y, cell.role, cell.glyph);
        canvas_mark(canvas, x + column_of(span, byte), y, 1, cell.target);
    }
    for (int byte = span.first; byte <= span.end && span.dividers; byte += SECTOR_BYTES)
        canvas_put(canvas, x + column_of(span, byte) - 1, y, ROLE_DIM, L'│');
}

static Word lane_label(const Grid *grid, const Line *line, int byte) {
    if (cost_is_broadcast(&grid->report->cost, grid->report->request.width))
        return word_format("all %d", grid->report->cost.lanes);
    return word_format("%d%s", line->lanes[byte], line->shared[byte] ? "+" : "");
}

/* Numbers as many lanes as fit with a space between, at even steps. */
static void draw_lane_labels(Canvas canvas, int y, const Grid *grid, const Line *line, Span span) {
    int width = grid->report->request.width, free_from = 0;
    for (int byte = span.first; byte < span.end; byte += width) {
        int x = MARGIN + column_of(span, byte);
        if (line->lanes[byte] == NONE || x < free_from)
            continue;
        Word label = lane_label(grid, line, byte);
        canvas_print(canvas, x, y, ROLE_TEXT, "%s", label.text);
        canvas_mark(canvas, x, y, text_width(label.text), (Target){TARGET_LANE, line->lanes[byte]});
        free_from = x + MAX((int)strlen(label.text) + 1, width < 3 * span.cell_bytes ? 4 : 3);
    }
    for (int byte = span.first; byte < span.end; byte += width) {
        int x = MARGIN + column_of(span, byte);
        if (line->cursor[byte]) {
            canvas_repeat(canvas, x - 1, y, ROLE_TEXT, ' ', 4);
            canvas_print(canvas, x, y, ROLE_SELECTED, "%d", grid->lane);
        }
    }
}

static bool follows_gap(Grid *grid, int index) {
    const LineUse *lines = grid->report->lines;
    bool gap = index > 0 && lines[index].number > lines[index - 1].number + 1;
    grid->has_gap |= gap;
    return gap;
}

/* Large addresses count from the first line, to fit the margin. */
static Word address_label(const Report *report, int index, int byte) {
    int64_t address = report->lines[index].number * LINE_BYTES + byte;
    if (report->lines[report->cost.lines - 1].number * LINE_BYTES <= LARGEST_PLAIN_ADDRESS)
        return word_format("%" PRId64, address);
    int64_t offset = address - report->lines[0].number * LINE_BYTES;
    int unit = 0;
    for (; offset > (unit ? 9999 : 99999); unit++)
        offset /= KIB;
    return word_format("+%" PRId64 "%.*s", offset, unit > 0, &" KMGTPE"[unit]);
}

static int first_lane(const Line *line) {
    int lane = WARP_LANES;
    for (int byte = 0; byte < LINE_BYTES; byte++)
        lane = line->lanes[byte] == NONE ? lane : MIN(lane, line->lanes[byte]);
    return lane;
}

static void draw_sector_names(Canvas canvas, Span span, const char *last_column) {
    canvas_print_right(canvas, MARGIN - 1, 0, ROLE_DIM, "byte");
    int cells = SECTOR_BYTES / span.cell_bytes;
    for (int sector = 0; sector < SECTORS_IN_LINE; sector++) {
        Word name = word_format(cells >= 8 ? "sector %d" : "%d", sector);
        int x =
            MARGIN + column_of(span, sector * SECTOR_BYTES) + (cells - text_width(name.text)) / 2;
        canvas_print(canvas, x, 0, ROLE_DIM, "%s", name.text);
    }
    if (MARGIN + span_width(span) + 3 <= canvas.width)
        canvas_print_right(canvas, MARGIN + span_width(span) + 3, 0, ROLE_DIM, last_column);
}

/* One group's transactions on a line, as brackets under the strip. False if it has none there. */
static bool draw_group(Canvas canvas, const Grid *grid, int64_t line, int group, Span span) {
    const Transactions *moved = &grid->moved;
    int repeats[SECTORS_IN_LINE] = {0};
    bool any = false;
    for (const Transaction *item = moved->items; item < moved->items + moved->count; item++) {
        if (item->group != group || item->address / LINE_BYTES != line)
            continue;
        int byte = (int)(item->address % LINE_BYTES), count = ++repeats[byte / SECTOR_BYTES];
        int x = MARGIN + column_of(span, byte),
            width = MARGIN + column_of(span, byte + item->bytes - 1) + 1 - x;
        Word size = count > 1 ? word_format(" %dx%d B ", count, item->bytes)
                              : word_format(" %d B ", item->bytes);
        canvas_repeat(canvas, x, 0, ROLE_WASTED, L'─', width);
        canvas_put(canvas, x, 0, ROLE_WASTED, L'├');
        canvas_put(canvas, x + width - 1, 0, ROLE_WASTED, L'┤');
        if (text_width(size.text) + 2 <= width)
            canvas_print(canvas, x + (width - text_width(size.text)) / 2, 0, ROLE_TEXT, "%s",
                         size.text);
        any = true;
    }
    if (any)
        canvas_print_right(
            canvas, MARGIN - 1, 0, ROLE_DIM,
            word_format("%d-%d", group * moved->group_lanes, (group + 1) * moved->group_lanes - 1)
                .text);
    return any;
}

static void draw_groups(Canvas canvas, const Grid *grid, int index, Span span) {
    for (int group = 0; group < WARP_LANES / grid->moved.group_lanes; group++)
        if (draw_group(canvas, grid, grid->report->lines[index].number, group, span))
            canvas_take_rows(&canvas, 1);
}

static void draw_line(Canvas canvas, Grid *grid, int index, Span span, bool labelled) {
    Line line = line_at(grid, index);
    if (labelled) {
        canvas_print_right(canvas, MARGIN - 1, 0, ROLE_DIM,
                           span.cell_bytes == 1 && span.end - span.first < LINE_BYTES ? "zoom"
                                                                                      : "lane");
        draw_lane_labels(canvas, 0, grid, &line, span);
    } else if (MARGIN + span_width(span) + 3 <= canvas.width) {
        canvas_print(canvas, MARGIN + span_width(span), 0, ROLE_TEXT, "%3d", first_lane(&line));
    }
    bool has_groups = report_generation(grid->report) != GENERATION_7;
    for (int y = labelled; y < (has_groups ? labelled + 1 : canvas.height); y++)
        draw_strip(canvas, MARGIN, y, grid, &line, span);
    if (has_groups)
        draw_groups(canvas_part(canvas, 0, labelled + 1, canvas.width, canvas.height), grid, index,
                    span);
    canvas_print_right(canvas, MARGIN - 1, labelled, ROLE_TEXT,
                       address_label(grid->report, index, span.first).text);
    if (span.first == 0 && follows_gap(grid, index))
        canvas_put(canvas, 0, labelled, ROLE_WASTED, L'≈');
}

/* The half line around the cursor, or the first lane, at one byte a cell. */
static void draw_close_up(Canvas canvas, Grid *grid) {
    const Request *request = &grid->report->request;
    bool on_cursor = grid->lane != NONE && request_has_lane(request, grid->lane);
    int64_t address = request->addresses[on_cursor ? grid->lane : __builtin_ctz(request->active)];
    int index = 0, first = (int)MIN(address % LINE_BYTES / SECTOR_BYTES * SECTOR_BYTES, 64);
    while (grid->report->lines[index].number != address / LINE_BYTES)
        index++;
    draw_line(canvas, grid, index, (Span){first, first + CLOSE_UP_BYTES, 1, true}, true);
}

static void draw_rows(Canvas canvas, Grid *grid, Span span) {
    int lines = grid->report->cost.lines;
    bool has_groups = report_generation(grid->report) != GENERATION_7;
    bool labelled = (has_groups ? 4 : 2) * lines < canvas.height;
    draw_sector_names(canvas_take_rows(&canvas, 1), span, labelled ? "" : "lane");
    bool zooms = labelled && !has_groups && span.cell_bytes == 2 &&
                 canvas.height >= 2 * lines + 3 &&
                 (grid->report->request.width < 4 || grid->lane != NONE);
    /* A lone line gets the next one below it, so that nothing moves when the warp spills over. */
    bool shows_next = lines == 1 && !zooms && canvas.height >= 2 * (1 + TALLEST_STRIP);
    int rows = labelled ? MIN((canvas.height - 3 * zooms) / lines, 1 + TALLEST_STRIP)
               : has_groups && 3 * lines <= canvas.height ? 3
                                                          : 1;
    /* A row between tall strips sets a line's lane numbers apart from the line above. */
    int drawn_rows = rows - (rows > TALLEST_STRIP && !has_groups && canvas.height < ROOMY_ROWS);
    for (int index = 0; index < lines; index++) {
        draw_line(canvas_part(canvas, 0, 0, canvas.width, drawn_rows), grid, index, span, labelled);
        canvas_take_rows(&canvas, rows);
    }
    Line untouched = untouched_line();
    for (int y = 1; y < drawn_rows && shows_next; y++)
        draw_strip(canvas, MARGIN, y, grid, &untouched, span);
    if (shows_next)
        canvas_print_right(canvas, MARGIN - 1, 1, ROLE_DIM,
                           address_label(grid->report, 0, LINE_BYTES).text);
    if (zooms)
        draw_close_up(canvas_part(canvas, 0, 1, canvas.width, MIN(canvas.height - 1, drawn_rows)),
                      grid);
}

static void draw_column_label(Canvas canvas, Grid *grid, const Line *line, int index) {
    bool cursor = memchr(line->cursor, true, sizeof line->cursor);
    canvas_print(canvas, 1, 0, cursor ? ROLE_SELECTED : ROLE_DIM, "%2d",
                 cursor ? grid->lane : first_lane(line));
    canvas_mark(canvas, 1, 0, 2, (Target){TARGET_LANE, first_lane(line)});
    if (follows_gap(grid, index))
        canvas_put(canvas, 3, 0, ROLE_DIM, L'≈');
    grid->has_numbers = true;
}

/* Many lines stand in columns, each behind the number of its first lane if that fits. Returns the
 * scale. */
static int draw_columns(Canvas canvas, Grid *grid) {
    int lines = grid->report->cost.lines;
    int most_columns = MAX(canvas.width / (1 + SECTORS_IN_LINE), 1);
    int columns = MIN(howmany(lines, canvas.height), most_columns);
    int rows = MIN(howmany(lines, columns), canvas.height), width = canvas.width / columns;
    int shown = lines <= rows * columns ? lines : rows * columns - 1;
    int margin = width >= COLUMN_LABEL_WIDTH + SECTORS_IN_LINE ? COLUMN_LABEL_WIDTH : 1;
    Span span = {0, LINE_BYTES, 1, false};
    while (span.cell_bytes < SECTOR_BYTES && margin + span_width(span) > width)
        span.cell_bytes *= 2;
    span.dividers = SECTOR_BYTES / span.cell_bytes >= NARROWEST_DIVIDED_SECTOR &&
                    margin + span_width(span) + SECTORS_IN_LINE + 1 <= width;
    for (int index = 0; index < shown; index++) {
        Line line = line_at(grid, index);
        Canvas place = canvas_part(canvas, index / rows * width, index % rows, width, 1);
        if (margin == COLUMN_LABEL_WIDTH)
            draw_column_label(place, grid, &line, index);
        draw_strip(place, margin, 0, grid, &line, span);
    }
    if (shown < lines)
        canvas_print(canvas, shown / rows * width + 1, shown % rows, ROLE_TEXT, "+%d",
                     lines - shown);
    return span.cell_bytes;
}

static int draw_key(Canvas canvas, int x, Role role, const char *glyphs, const char *meaning) {
    if (x + text_width(glyphs) + 1 + text_width(meaning) > canvas.width)
        return x;
    x = canvas_print(canvas, x, 0, role, "%s", glyphs);
    return canvas_print(canvas, x, 0, ROLE_DIM, "%s%s", *glyphs ? " " : "", meaning) + 2;
}

static void draw_legend(Canvas canvas, const Grid *grid, int cell_bytes, bool in_columns) {
    const RequestCost *cost = &grid->report->cost;
    bool shares = cost->distinct_bytes < cost->useful_bytes;
    bool terse = grid->has_partial || grid->overlay != OVERLAY_NONE || in_columns || shares;
    int x = draw_key(canvas, 1, ROLE_USED, "█", "used");
    if (shares)
        x = draw_key(canvas, x, ROLE_USED, "▓", "shared");
    if (grid->has_partial)
        x = draw_key(canvas, x, ROLE_USED, "▌", "partly");
    if (grid->overlay != OVERLAY_NONE)
        x = draw_key(canvas, x, ROLE_REUSED, "▒",
                     grid->overlay == OVERLAY_WARPS ? "nearby warps" : "other instructions");
    x = draw_key(canvas, x, ROLE_WASTED, "░", terse ? "unused" : "moved but unused");
    x = draw_key(canvas, x, ROLE_DIM, "·", "untouched");
    x = draw_key(canvas, x, ROLE_DIM, "", word_format("cell = %d B", cell_bytes).text);
    if (grid->has_gap)
        x = draw_key(canvas, x, ROLE_DIM, "≈", "gap");
    if (grid->has_numbers)
        draw_key(canvas, x, ROLE_DIM, "", "n = first lane");
}

void draw_grid(Canvas canvas, const Report *report, const char *name, int lane, Overlay overlay) {
    Grid grid = {report,
                 lane,
                 overlay,
                 report_reuse(report, overlay),
                 report_transactions(report, report_generation(report)),
                 false,
                 false,
                 false};
    Canvas legend = draw_grid_title(canvas, report, name);
    Canvas body = canvas_take_rows(&legend, legend.height - (legend.height >= 4));
    if (report->cost.lanes == 0)
        canvas_print(body, 1, 1, ROLE_DIM, "All 32 lanes are idle.");
    if (report->cost.lanes == 0 || body.height == 0)
        return;
    Span span = {0, LINE_BYTES, 1, true};
    while (span.cell_bytes < SECTOR_BYTES && MARGIN + span_width(span) > body.width)
        span.cell_bytes *= 2;
    bool in_columns = report->cost.lines >= body.height;
    if (in_columns)
        span.cell_bytes = draw_columns(body, &grid);
    else
        draw_rows(body, &grid, span);
    if (lane == NONE)
        draw_legend(legend, &grid, span.cell_bytes, in_columns);
    else
        draw_cursor_line(legend, report, lane);
}

int grid_rows(const Report *report) {
    int lines = report->cost.lines;
    if (lines <= 4 && report_generation(report) != GENERATION_7)
        return 3 + (1 + TALLEST_STRIP) * lines;
    if (lines > 12)
        return 2 + howmany(lines, lines > 16 ? 4 : 2);
    return 3 + (lines > 6 ? lines : 2 * lines + (report->request.width < 4 && lines <= 2 ? 3 : 0));
}
