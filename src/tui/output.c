#include "output.h"

#include <curses.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

#define PLAIN_RENDITION "\033[m"
#define REPORT_CURSOR "\033[6n"

/* A report from the first row would read as a function key. */
enum { TEST_ROW = 1, TEST_REPEATS = 3 };

Pen pen_for(RoleStyle style) {
    const char *no_colour = getenv("NO_COLOR");
    int colours = (no_colour && *no_colour) || !tigetstr("setaf") ? 0 : tigetnum("colors");
    int colour = colours < 8 ? OWN_COLOUR : colours == 256 ? style.colour : style.basic_colour;
    /* A coloured background that has lost its colour would look like a selection. */
    bool reverse = style.reverse && (colours >= 8 || style.colour == OWN_COLOUR);
    return (Pen){colour, style.bold, reverse};
}

bool output_capability(const char *name, int first, int second) {
    const char *sequence = tigetstr(name);
    if (!sequence)
        return false;
    const char *filled = strchr(sequence, '%') ? tiparm(sequence, first, second) : sequence;
    return filled && putp(filled) == OK;
}

/* sgr0 also leaves the alternate character set, which is never entered. */
static void drop_attributes(void) {
    const char *sequence = tigetstr("sgr0");
    if (sequence)
        putp(strstr(sequence, PLAIN_RENDITION) ? PLAIN_RENDITION : sequence);
}

void output_change_pen(Pen old, Pen pen) {
    if ((old.bold && !pen.bold) || (old.reverse && !pen.reverse) ||
        (old.colour != OWN_COLOUR && pen.colour == OWN_COLOUR)) {
        drop_attributes();
        old = PLAIN_PEN;
    }
    if (pen.bold && !old.bold)
        output_capability("bold", 0, 0);
    if (pen.reverse && !old.reverse)
        output_capability("rev", 0, 0);
    if (pen.colour != old.colour)
        output_capability("setaf", pen.colour, 0);
}

void output_glyph(wchar_t glyph) {
    char bytes[MB_LEN_MAX] = {(char)glyph};
    size_t length = glyph < 0x80 ? 1 : wcrtomb(bytes, glyph, &(mbstate_t){0});
    if (length != (size_t)-1)
        fwrite_unlocked(bytes, 1, length, stdout);
}

void output_repeat(int count) {
    printf("\033[%db", count);
}

/* terminfo's rep is no guide: it covers only one-byte characters, and terminals that lack it go by
 * the name of xterm. */
void output_test_repeat(void) {
    const char *request = tigetstr("u7");
    if (!request || strcmp(request, REPORT_CURSOR) != 0 || !output_capability("cup", TEST_ROW, 0))
        return;
    output_glyph(L'·');
    output_repeat(TEST_REPEATS);
    fputs(REPORT_CURSOR, stdout);
    fflush(stdout);
}

bool output_repeat_worked(int row, int column) {
    return row == TEST_ROW + 1 && column == TEST_REPEATS + 2;
}
