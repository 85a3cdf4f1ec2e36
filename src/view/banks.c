#include "banks.h"

#include <sys/param.h>

enum {
    MARGIN = 7,       /* for the wavefront's number and its group's bracket */
    LANES_WIDTH = 8,  /* on the right */
    WIDEST_BANK = 4,  /* in cells */
    TALLEST_ROW = 4,  /* with the lanes' numbers above it */
    DOCUMENT_ROWS = 8 /* below the banks' numbers */
};

typedef struct {
    const Request *request;
    const BankMap *map;
    int cursor;
    int pitch; /* cells for each bank */
} Banks;

/* A row holds the wavefronts from `first` to before `end`: several, where they outnumber the rows.
 */
typedef struct {
    int first, end;
} Row;

BankMap banks_on_show(const Report *report) {
    return bank_map(&report->shown.request, report_site(report)->kind);
}

static bool row_serves(const Banks *banks, Row row, int lane) {
    int first = banks->map->lanes[lane].wavefront, again = first + banks->map->reads;
    return request_has_lane(banks->request, lane) &&
           ((first >= row.first && first < row.end) || (again >= row.first && again < row.end));
}

/* NONE for a wavefront that the request does not have. */
static int group_of(const Banks *banks, int wavefront) {
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (row_serves(banks, (Row){wavefront, wavefront + 1}, lane))
            return banks->map->lanes[lane].group;
    return NONE;
}

/* A group's first wavefront is due. Each further one is the cost of a conflict. */
static bool is_conflict(const Banks *banks, int wavefront) {
    bool begins_writes = wavefront > 0 && wavefront == banks->map->reads;
    return !begins_writes && group_of(banks, wavefront) == group_of(banks, wavefront - 1);
}

static int lanes_served_with(const Banks *banks, int leader) {
    int count = 0;
    for (int lane = 0; lane < WARP_LANES; lane++)
        count += request_has_lane(banks->request, lane) && banks->map->lanes[lane].leader == leader;
    return count;
}

static int lane_column(const Banks *banks, int lane) {
    return MARGIN + banks->pitch * banks->map->lanes[lane].bank;
}

static bool row_has_cursor(const Banks *banks, Row row) {
    return banks->cursor != NONE && row_serves(banks, row, banks->cursor);
}

static void draw_lane(Canvas canvas, int y, const Banks *banks, int lane) {
    const LaneBank *place = &banks->map->lanes[lane];
    Role role = is_conflict(banks, place->wavefront) ? ROLE_WASTED : ROLE_USED;
    if (role == ROLE_USED && place->bank / banks->map->lane_banks % 2 == 1)
        role = ROLE_USED_ODD;
    if (lane == banks->cursor)
        role = ROLE_CURSOR;
    wchar_t glyph = lanes_served_with(banks, place->leader) > 1 ? L'▓' : L'█';
    int x = lane_column(banks, lane), gap = banks->pitch > 1;
    int width = banks->pitch * banks->map->lane_banks - gap;
    canvas_repeat(canvas, x, y, role, glyph, width);
    canvas_mark(canvas, x, y, width + gap, (Target){TARGET_LANE, lane});
}

static void draw_strip_of_banks(Canvas canvas, int y, const Banks *banks, Row row) {
    for (int bank = 0; bank < BANKS; bank++)
        canvas_put(canvas, MARGIN + banks->pitch * bank, y, ROLE_DIM, L'·');
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (row_serves(banks, row, lane) && banks->map->lanes[lane].leader == lane)
            draw_lane(canvas, y, banks, lane);
    if (row_has_cursor(banks, row))
        draw_lane(canvas, y, banks, banks->cursor);
}

static int lane_in_bank(const Banks *banks, Row row, int bank) {
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (row_serves(banks, row, lane) && banks->map->lanes[lane].bank == bank)
            return lane;
    return NONE;
}

/* Numbers as many lanes as fit with a space between. */
static void draw_lane_numbers(Canvas canvas, const Banks *banks, Row row) {
    canvas_print_right(canvas, MARGIN - 2, 0, ROLE_DIM, "lane");
    for (int bank = 0, free_from = 0; bank < BANKS; bank++) {
        int lane = lane_in_bank(banks, row, bank), x = MARGIN + banks->pitch * bank;
        if (lane == NONE || x < free_from)
            continue;
        int sharers = lanes_served_with(banks, lane);
        Word label = word_format("%d%s", lane, sharers > 1 ? "+" : "");
        if (sharers == __builtin_popcount(banks->request->active) && sharers > 1)
            label = word_format("all %d", sharers);
        int end = canvas_print(canvas, x, 0, ROLE_TEXT, "%s", label.text);
        canvas_mark(canvas, x, 0, end - x, (Target){TARGET_LANE, lane});
        free_from = MAX(end + 1, x + 3);
    }
    if (row_has_cursor(banks, row)) {
        int x = lane_column(banks, banks->cursor);
        canvas_repeat(canvas, x - 1, 0, ROLE_TEXT, ' ', 4);
        canvas_print(canvas, x, 0, ROLE_SELECTED, "%d", banks->cursor);
    }
}

/* "0-3,8" */
static Phrase lanes_in_words(const Banks *banks, Row row) {
    Phrase words = {0};
    for (int lane = 0; lane < WARP_LANES; lane++) {
        if (!row_serves(banks, row, lane))
            continue;
        int first = lane;
        while (lane + 1 < WARP_LANES && row_serves(banks, row, lane + 1))
            lane++;
        phrase_append(&words, "%s%d", *words.text ? "," : "", first);
        if (lane > first)
            phrase_append(&words, "-%d", lane);
    }
    return words;
}

static wchar_t group_bracket(const Banks *banks, Row row) {
    bool begins = !is_conflict(banks, row.first);
    bool ends = group_of(banks, row.end) != group_of(banks, row.end - 1);
    if (begins)
        return ends ? L'[' : L'┌';
    return ends ? L'└' : L'│';
}

static void draw_row(Canvas canvas, const Banks *banks, Row row) {
    bool is_numbered = canvas.height > 1;
    if (is_numbered)
        draw_lane_numbers(canvas_take_rows(&canvas, 1), banks, row);
    for (int y = 0; y < canvas.height; y++)
        draw_strip_of_banks(canvas, y, banks, row);
    Word number = word_format("%d", row.end);
    if (row.end > row.first + 1)
        number = word_format("%d-%d", row.first + 1, row.end);
    canvas_print_right(canvas, MARGIN - 2, 0,
                       is_conflict(banks, row.end - 1) ? ROLE_WASTED : ROLE_TEXT, number.text);
    if (banks->map->group_lanes < WARP_LANES)
        canvas_put(canvas, MARGIN - 2, 0, ROLE_KEY, group_bracket(banks, row));
    int lanes_column = MARGIN + banks->pitch * BANKS + 1;
    Phrase lanes = lanes_in_words(banks, row);
    if (lanes_column + MAX(LANES_WIDTH, is_numbered ? text_width(lanes.text) : 0) <= canvas.width)
        canvas_print(canvas, lanes_column, 0, ROLE_TEXT, "%s", lanes.text);
}

static void draw_bank_numbers(Canvas canvas, int pitch) {
    canvas_print_right(canvas, MARGIN - 2, 0, ROLE_DIM, "bank");
    int step = 1;
    while (step * pitch < 3)
        step *= 2;
    for (int bank = 0; bank < BANKS; bank += step)
        canvas_print(canvas, MARGIN + pitch * bank, 0, ROLE_DIM, "%d", bank);
    int lanes_column = MARGIN + pitch * BANKS + 1;
    if (lanes_column + LANES_WIDTH <= canvas.width)
        canvas_print(canvas, lanes_column, 0, ROLE_DIM, "lanes");
}

void draw_banks(Canvas canvas, const Request *request, const BankMap *map, int cursor) {
    int fitting = (canvas.width - MARGIN - 1 - LANES_WIDTH) / BANKS;
    Banks banks = {request, map, cursor, MAX(MIN(fitting, WIDEST_BANK), 1)};
    if (canvas.height > 1)
        draw_bank_numbers(canvas_take_rows(&canvas, 1), banks.pitch);
    int wavefronts = map->cost.wavefronts;
    if (canvas.height == 0 || wavefronts == 0)
        return;
    int height = MAX(MIN(canvas.height / wavefronts, TALLEST_ROW), 1);
    int merged = howmany(wavefronts, canvas.height);
    while (__builtin_popcount((unsigned)merged) > 1)
        merged++; /* so that rows end where equal groups do */
    for (int first = 0; first < wavefronts; first += merged)
        draw_row(canvas_take_rows(&canvas, height), &banks,
                 (Row){first, MIN(first + merged, wavefronts)});
}

int banks_rows(const BankMap *map) {
    return 1 + MIN(2 * map->cost.wavefronts, DOCUMENT_ROWS);
}
