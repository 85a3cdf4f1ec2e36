/* Bars and large digits. */
#include "parts.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

/* In dots. At scale 1 a dot is half a cell, which is about square. */
enum { DIGIT_WIDTH = 3, DIGIT_HEIGHT = 5, USUAL_DIGITS = 4 };

void draw_bar(Canvas canvas, int x, int y, int width, double share, Role role, bool ascii) {
    int halves = share > 0 ? (int)fmax(1, round(2 * width * fmin(share, 1))) : 0;
    halves += ascii && halves % 2;
    canvas_repeat(canvas, x, y, role, L'█', halves / 2);
    if (halves % 2)
        canvas_put(canvas, x + halves / 2, y, role, L'▌');
}

void draw_upright_bar(Canvas canvas, double share, Role role) {
    int halves = share > 0 ? (int)fmax(1, round(2 * canvas.height * share)) : 0;
    for (int y = 0; 2 * y < halves; y++)
        canvas_repeat(canvas, 0, canvas.height - 1 - y, role, 2 * y + 1 < halves ? L'█' : L'▄',
                      canvas.width);
}

static bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static bool has_dot(char character, int column, int row) {
    static const char *const font[DIGIT_HEIGHT] = {
        "### # ####### ################", //
        "# ###   #  ## ##  #    ## ## #", //
        "# # # ###############  #######", //
        "# # # #    #  #  ## #  ## #  #", //
        "############  #######  #######", //
    };
    if (!is_digit(character))
        return row == DIGIT_HEIGHT - 1;
    return row < DIGIT_HEIGHT && font[row][DIGIT_WIDTH * (character - '0') + column] == '#';
}

/* ASCII has no half blocks, so small digits are drawn as on a calculator. */
static int draw_strokes(Canvas canvas, int x, Role role, const char *number) {
    static const char *const font[] = {
        " _     _  _     _  _  _  _  _ ", //
        "| |  | _| _||_||_ |_   ||_||_|", //
        "|_|  ||_  _|  | _||_|  ||_| _|", //
    };
    for (; *number; x += 1 + (is_digit(*number) ? DIGIT_WIDTH : 1), number++)
        if (!is_digit(*number))
            canvas_put(canvas, x, COUNT_OF(font) - 1, role, L'.');
        else
            for (int y = 0; y < COUNT_OF(font); y++)
                canvas_print(canvas, x, y, role, "%.*s", DIGIT_WIDTH,
                             &font[y][(size_t)DIGIT_WIDTH * (size_t)(*number - '0')]);
    return x;
}

static int draw_dots(Canvas canvas, int x, Role role, const char *number, int scale) {
    for (; *number; number++) {
        int width = scale * (is_digit(*number) ? DIGIT_WIDTH : 1);
        for (int y = 0; 2 * y < DIGIT_HEIGHT * scale; y++) {
            for (int column = 0; column < width; column++) {
                bool upper = has_dot(*number, column / scale, 2 * y / scale);
                bool lower = has_dot(*number, column / scale, (2 * y + 1) / scale);
                canvas_put(canvas, x + column, y, role, L" ▀▄█"[upper + 2 * lower]);
            }
        }
        x += width + scale;
    }
    return x;
}

int draw_large_number(Canvas canvas, int x, Role role, const char *number, bool ascii) {
    return ascii ? draw_strokes(canvas, x, role, number) : draw_dots(canvas, x, role, number, 1);
}

/* A short number is no larger than a usual one, so the size holds while a key is held. */
int draw_huge_number(Canvas canvas, Role role, const char *number, bool ascii) {
    int dots = (DIGIT_WIDTH + 1) * MAX((int)strlen(number), USUAL_DIGITS);
    int scale = MAX(MIN(canvas.width / dots, 2 * canvas.height / DIGIT_HEIGHT), 1);
    return scale == 1 ? draw_large_number(canvas, 0, role, number, ascii)
                      : draw_dots(canvas, 0, role, number, scale);
}
