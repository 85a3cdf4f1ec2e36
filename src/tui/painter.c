/* The grid changes colour every few cells, and a change costs 11 bytes where a hop over cells
 * costs 4. So cells are painted one colour at a time, which ncurses' refresh cannot do. A cell that
 * still awaits its colour is stale, and anything may be written over it on the way. */
#include "painter.h"

#include "output.h"

#include <curses.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>

enum { UNKNOWN = -2, HOP_BYTES = 4, REPEAT_BYTES = 4, FEWEST_ERASED = 4, LONGEST_OVERPAINT = 8 };

static struct {
    Pen pens[ROLE_COUNT], pen;
    Canvas wanted, shown;
    int x, y; /* of the cursor */
    bool can_repeat;
} painter;

void painter_use_theme(const Theme *theme) {
    for (int role = 0; role < ROLE_COUNT; role++)
        painter.pens[role] = pen_for(theme->styles[role]);
}

void painter_use_repeat(void) {
    painter.can_repeat = true;
}

void painter_forget(void) {
    canvas_free(painter.shown);
    painter.shown = (Canvas){0};
    painter.pen = PLAIN_PEN;
    painter.y = UNKNOWN;
}

Cell painter_cell(int x, int y) {
    return canvas_cell(painter.shown, x, y);
}

static Cell wanted_cell(int x, int y) {
    return canvas_cell(painter.wanted, x, y);
}

static bool is_blank(Cell cell) {
    return cell.glyph == ' ' && !painter.pens[cell.role].reverse;
}

/* A blank looks the same in any colour. */
static bool look_alike(Cell one, Cell other) {
    return one.glyph == other.glyph &&
           (one.role == other.role || (is_blank(one) && is_blank(other)) ||
            pens_equal(painter.pens[one.role], painter.pens[other.role]));
}

static bool is_stale(int x, int y) {
    return !look_alike(wanted_cell(x, y), painter_cell(x, y));
}

static bool suits_pen(Cell cell) {
    return is_blank(cell) ? !painter.pen.reverse : pens_equal(painter.pens[cell.role], painter.pen);
}

static bool is_drawing(Cell cell) {
    return cell.glyph > 0x7F;
}

static int bytes_of(Cell cell) {
    return cell.glyph < 0x80 ? 1 : cell.glyph < 0x800 ? 2 : 3;
}

static void take_pen(Pen pen) {
    output_change_pen(painter.pen, pen);
    painter.pen = pen;
}

static void note_shown(Cell cell, int count) {
    canvas_repeat(painter.shown, painter.x, painter.y, cell.role, cell.glyph, count);
    painter.x += count;
}

static void put_cell(Cell cell) {
    output_glyph(cell.glyph ? cell.glyph : ' ');
    note_shown(cell, 1);
    if (wcwidth(cell.glyph) == 2)
        note_shown(wanted_cell(painter.x, painter.y), 1);
    if (painter.x >= painter.wanted.width)
        painter.y = UNKNOWN; /* terminals differ on when they wrap */
}

/* What can be typed at `x` to get past it. No glyph if nothing can. */
static Cell stepping_stone(int x) {
    Cell cell = wanted_cell(x, painter.y);
    if (suits_pen(cell))
        return wcwidth(cell.glyph) == 1 ? cell : (Cell){0};
    return is_stale(x, painter.y) && !painter.pen.reverse ? (Cell){.glyph = ' '} : (Cell){0};
}

static bool is_cheaper_to_type(int end) {
    int bytes = 0;
    for (int x = painter.x; x < end && bytes <= HOP_BYTES; x++) {
        Cell stone = stepping_stone(x);
        bytes += stone.glyph ? bytes_of(stone) : HOP_BYTES + 1;
    }
    return bytes <= HOP_BYTES;
}

static void move_to(int x, int y) {
    if (y == painter.y + 1 && output_capability("cud1", 0, 0)) {
        painter.y = y;
        /* A line feed may or may not have kept the column. */
        painter.x = x < HOP_BYTES && output_capability("cr", 0, 0) ? 0 : INT_MAX;
    }
    bool is_ahead = y == painter.y && x >= painter.x;
    if (is_ahead && is_cheaper_to_type(x))
        while (painter.x < x)
            put_cell(stepping_stone(painter.x));
    else if (!(is_ahead && output_capability("cuf", x - painter.x, 0)) &&
             !(y == painter.y && output_capability("hpa", x, 0)))
        output_capability("cup", y, x);
    painter.x = x;
    painter.y = y;
}

/* On some terminals the very last cell scrolls the screen. */
static int row_end(int y) {
    return painter.wanted.width - (y == painter.wanted.height - 1 && tigetflag("xenl") <= 0);
}

/* Carries the cell just sent on to the last stale one like it, where that saves bytes. */
static void repeat_cell(Cell cell) {
    int end = painter.x, saved = 0;
    for (int x = end; x < MIN(row_end(painter.y), end + LONGEST_OVERPAINT + 1); x++) {
        bool alike = look_alike(wanted_cell(x, painter.y), cell), stale = is_stale(x, painter.y);
        if (!alike && !(stale && is_drawing(cell)))
            break;
        if (alike && stale) {
            saved += bytes_of(cell) + MIN(x - end, HOP_BYTES);
            end = x + 1;
        }
    }
    if (saved <= REPEAT_BYTES + is_drawing(cell) * bytes_of(cell))
        return;
    output_repeat(end - painter.x);
    note_shown(cell, end - painter.x);
    if (painter.x >= painter.wanted.width - 1)
        painter.y = UNKNOWN; /* libvterm would wrap a column early */
}

/* Blanks go with the text before them, so that a pass does not cross the row just for those.
 * Returns whether it painted anything. */
static bool paint_with_pen(int y, int first, bool only_drawings) {
    bool follows_own = !only_drawings, painted = false;
    for (int x = first, end = row_end(y); x < end; x++) {
        Cell cell = wanted_cell(x, y);
        follows_own =
            suits_pen(cell) && (is_blank(cell) ? follows_own : !only_drawings || is_drawing(cell));
        if (!follows_own || !is_stale(x, y))
            continue;
        move_to(x, y);
        put_cell(cell);
        if (painter.can_repeat && painter.y == y && wcwidth(cell.glyph) == 1)
            repeat_cell(cell);
        painted = true;
    }
    return painted;
}

/* Erases the blank end of the row, where that is cheaper than spaces. */
static void erase_row_end(int y) {
    int width = painter.wanted.width, start = width, stale = 0;
    for (int x = width - 1; x >= 0 && is_blank(wanted_cell(x, y)); x--) {
        stale += is_stale(x, y);
        start = is_stale(x, y) ? x : start;
    }
    if (stale < FEWEST_ERASED)
        return;
    if (painter.pen.reverse)
        take_pen(PLAIN_PEN);
    move_to(start, y);
    if (output_capability("el", 0, 0))
        canvas_repeat(painter.shown, start, y, ROLE_TEXT, ' ', width - start);
}

/* The commonest goes first, since it gains most from running over the others. */
static Role commonest_drawing(int y, int first) {
    int counts[ROLE_COUNT] = {0};
    Role commonest = wanted_cell(first, y).role;
    for (int x = first, end = row_end(y); x < end; x++) {
        Cell cell = wanted_cell(x, y);
        if (is_drawing(cell) && is_stale(x, y) && ++counts[cell.role] > counts[commonest])
            commonest = cell.role;
    }
    return commonest;
}

/* A drawing mostly goes on in the rows below, so its pen does too. */
static void paint_drawing(int y, int first) {
    take_pen(painter.pens[commonest_drawing(y, first)]);
    paint_with_pen(y, first, false);
    while (++y < painter.wanted.height && paint_with_pen(y, 0, true))
        continue;
}

static void paint_text(int y, int first) {
    Cell cell = wanted_cell(first, y);
    if (!suits_pen(cell))
        take_pen(is_blank(cell) ? PLAIN_PEN : painter.pens[cell.role]);
    paint_with_pen(y, first, false);
}

static void paint_row(int y) {
    for (int x = 0, end = row_end(y); x < end; x++)
        for (int pass = 0; pass < ROLE_COUNT && is_stale(x, y); pass++)
            (is_drawing(wanted_cell(x, y)) ? paint_drawing : paint_text)(y, x);
}

void painter_show(Canvas canvas) {
    if (!painter.shown.cells)
        painter.shown = canvas_new(canvas.width, canvas.height);
    painter.wanted = canvas;
    size_t row_bytes = (size_t)MIN(canvas.width, painter.shown.width) * sizeof(Cell);
    for (int y = 0; y < MIN(canvas.height, painter.shown.height); y++) {
        Cell *wanted = canvas_row(canvas, y), *shown = canvas_row(painter.shown, y);
        if (memcmp(wanted, shown, row_bytes) == 0)
            continue;
        erase_row_end(y);
        paint_row(y);
        memcpy(shown, wanted, row_bytes); /* with what a click picks */
    }
    take_pen(PLAIN_PEN);
    fflush(stdout);
}
