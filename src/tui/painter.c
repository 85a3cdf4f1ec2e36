/* The grid changes colour every few cells, and a change costs 11 bytes where a hop over cells
 * costs 4. So each row is painted one colour at a time, which ncurses' refresh cannot do. */
#include "painter.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>

enum { UNKNOWN = -1, HOP_BYTES = 4, FEWEST_ERASED = 4 };

typedef struct {
    int colour;
    bool bold, reverse;
} Pen;

static const Pen plain_pen = {.colour = OWN_COLOUR};

static struct {
    Pen pens[ROLE_COUNT], pen;
    Canvas shown;
    int x, y; /* of the cursor */
    bool ascii;
} painter;

void painter_use_theme(const Theme *theme) {
    const char *no_colour = getenv("NO_COLOR");
    int colours = (no_colour && *no_colour) || !tigetstr("setaf") ? 0 : tigetnum("colors");
    for (int role = 0; role < ROLE_COUNT; role++) {
        RoleStyle style = theme->styles[role];
        int colour = colours < 8 ? OWN_COLOUR : colours == 256 ? style.colour : style.basic_colour;
        /* A coloured background that has lost its colour would look like a selection. */
        bool reverse = style.reverse && (colours >= 8 || style.colour == OWN_COLOUR);
        painter.pens[role] = (Pen){colour, style.bold, reverse};
    }
}

void painter_forget(void) {
    canvas_free(painter.shown);
    painter.shown = (Canvas){0};
    painter.pen = plain_pen;
    painter.y = UNKNOWN;
}

Cell painter_cell(int x, int y) {
    return canvas_cell(painter.shown, x, y);
}

/* Returns whether the terminal has the capability. */
static bool send_capability(const char *capability, int first, int second) {
    const char *sequence = tigetstr(capability);
    if (!sequence)
        return false;
    const char *filled = strchr(sequence, '%') ? tiparm(sequence, first, second) : sequence;
    return filled && putp(filled) == OK;
}

static bool same_pen(Pen one, Pen other) {
    return one.colour == other.colour && one.bold == other.bold && one.reverse == other.reverse;
}

static void take_pen(Pen pen) {
    Pen old = painter.pen;
    if ((old.bold && !pen.bold) || (old.reverse && !pen.reverse) ||
        (old.colour != OWN_COLOUR && pen.colour == OWN_COLOUR)) {
        send_capability("sgr0", 0, 0);
        old = plain_pen;
    }
    if (pen.bold && !old.bold)
        send_capability("bold", 0, 0);
    if (pen.reverse && !old.reverse)
        send_capability("rev", 0, 0);
    if (pen.colour != old.colour)
        send_capability("setaf", pen.colour, 0);
    painter.pen = pen;
}

static bool is_blank(Cell cell) {
    return cell.glyph == ' ' && !painter.pens[cell.role].reverse;
}

/* A blank looks the same in any colour. */
static bool suits_pen(Cell cell) {
    return is_blank(cell) ? !painter.pen.reverse : same_pen(painter.pens[cell.role], painter.pen);
}

static bool is_shown(Canvas canvas, int x, int y) {
    Cell cell = canvas_cell(canvas, x, y), old = painter_cell(x, y);
    return (is_blank(cell) && is_blank(old)) ||
           (cell.glyph == old.glyph && same_pen(painter.pens[cell.role], painter.pens[old.role]));
}

static void note_shown(Canvas canvas, int x, int y) {
    Cell cell = canvas_cell(canvas, x, y);
    canvas_put(painter.shown, x, y, cell.role, cell.glyph);
}

static void put_cell(Canvas canvas) {
    wchar_t glyph = canvas_cell(canvas, painter.x, painter.y).glyph;
    glyph = painter.ascii ? glyph_in_ascii(glyph) : glyph;
    printf("%lc", (wint_t)(glyph ? glyph : ' '));
    note_shown(canvas, painter.x++, painter.y);
    if (wcwidth(glyph) == 2)
        note_shown(canvas, painter.x++, painter.y);
    if (painter.x >= canvas.width)
        painter.y = UNKNOWN; /* terminals differ on when they wrap */
}

static bool is_cheaper_to_retype(Canvas canvas, int end) {
    for (int x = painter.x; x < end; x++) {
        Cell cell = canvas_cell(canvas, x, painter.y);
        if (cell.glyph < ' ' || cell.glyph > '~' || !suits_pen(cell))
            return false;
    }
    return end - painter.x <= HOP_BYTES;
}

static void move_to(Canvas canvas, int x, int y) {
    bool is_ahead = y == painter.y && x >= painter.x;
    if (is_ahead && is_cheaper_to_retype(canvas, x))
        while (painter.x < x)
            put_cell(canvas);
    else if (!(is_ahead && send_capability("cuf", x - painter.x, 0)) &&
             !(y == painter.y && send_capability("hpa", x, 0)))
        send_capability("cup", y, x);
    painter.x = x;
    painter.y = y;
}

/* Erases the blank end of the row, where that is cheaper than spaces. */
static void erase_row_end(Canvas canvas, int y) {
    int start = canvas.width, changed = 0;
    for (int x = canvas.width - 1; x >= 0 && is_blank(canvas_cell(canvas, x, y)); x--) {
        changed += !is_shown(canvas, x, y);
        start = is_shown(canvas, x, y) ? start : x;
    }
    if (changed < FEWEST_ERASED)
        return;
    if (painter.pen.reverse)
        take_pen(plain_pen);
    move_to(canvas, start, y);
    if (send_capability("el", 0, 0))
        canvas_repeat(painter.shown, start, y, ROLE_TEXT, ' ', canvas.width - start);
}

/* Blanks go with the text before them, so that a pass does not cross the row just for those. */
static void paint_with_pen(Canvas canvas, int y, int first, int end) {
    bool follows_own = true;
    for (int x = first; x < end; x++) {
        Cell cell = canvas_cell(canvas, x, y);
        follows_own = suits_pen(cell) && (follows_own || !is_blank(cell));
        if (follows_own && !is_shown(canvas, x, y)) {
            move_to(canvas, x, y);
            put_cell(canvas);
        }
    }
}

static void paint_row(Canvas canvas, int y) {
    /* On some terminals the very last cell scrolls the screen. */
    int end = canvas.width - (y == canvas.height - 1 && tigetflag("xenl") <= 0);
    for (int x = 0; x < end; x++) {
        Cell cell = canvas_cell(canvas, x, y);
        if (is_shown(canvas, x, y))
            continue;
        if (!suits_pen(cell))
            take_pen(is_blank(cell) ? plain_pen : painter.pens[cell.role]);
        paint_with_pen(canvas, y, x, end);
    }
}

void painter_show(Canvas canvas, bool ascii) {
    if (!painter.shown.cells)
        painter.shown = canvas_new(canvas.width, canvas.height);
    painter.ascii = ascii;
    for (int y = 0; y < canvas.height; y++) {
        erase_row_end(canvas, y);
        paint_row(canvas, y);
        for (int x = 0; x < canvas.width; x++)
            canvas_mark(painter.shown, x, y, 1, canvas_cell(canvas, x, y).target);
    }
    take_pen(plain_pen);
    fflush(stdout);
}
