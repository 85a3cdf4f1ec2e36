/* Bars and large digits. */
#include "parts.h"

#include <math.h>

void draw_bar(Canvas canvas, int x, int y, int width, double share, Role role) {
    int halves = share > 0 ? (int)fmax(1, round(2 * width * fmin(share, 1))) : 0;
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

int draw_large_number(Canvas canvas, int x, Role role, const char *number) {
    static const wchar_t *const font[] = {
        L"█▀█▄█ ▀▀█▀▀██ ██▀▀█▀▀▀▀██▀██▀█",
        L"█ █ █ █▀▀▀▀█▀▀█▀▀██▀█  ██▀█▀▀█",
        L"▀▀▀▀▀▀▀▀▀▀▀▀  ▀▀▀▀▀▀▀  ▀▀▀▀▀▀▀",
    };
    for (; *number; number++) {
        if (*number < '0' || *number > '9') {
            canvas_put(canvas, x, 2, role, L'▀');
            x += 2;
            continue;
        }
        for (int y = 0; y < COUNT_OF(font); y++)
            for (int column = 0; column < 3; column++)
                canvas_put(canvas, x + column, y, role, font[y][3 * (*number - '0') + column]);
        x += 4;
    }
    return x;
}
