/* What coalex had to guess about a kernel, and what it could not count. */
#include "parts.h"

int guess_count(const Report *report) {
    return report->build.program->assumption_count + report->build.program->uncounted_count;
}

static int write_guesses(Canvas canvas, const Report *report) {
    const Program *program = report->build.program;
    int rows = 0;
    Phrase caveat;
    for (int i = 0; i < guess_count(report) && report_caveat(report, i, &caveat); i++) {
        Role role = i < program->uncounted_count ? ROLE_ERROR : ROLE_TEXT;
        rows += canvas_wrap(canvas_part(canvas, 1, rows, canvas.width - 1, canvas.height), role,
                            caveat.text);
    }
    return rows;
}

Word guesses_summary(const Report *report) {
    const Program *program = report->build.program;
    Word guesses = {0};
    if (program->assumption_count > 0)
        guesses = word_format("%d guessed", program->assumption_count);
    if (program->uncounted_count == 0)
        return guesses;
    return word_format("%.20s%s%d not counted", guesses.text, *guesses.text ? ", " : "",
                       program->uncounted_count);
}

void draw_guesses(Canvas canvas, const Screen *screen) {
    Canvas body = canvas_heading(canvas, ROLE_WASTED, guesses_summary(screen->report).text);
    if (write_guesses(body, screen->report) > body.height && screen->pane != PANE_GUESSES)
        canvas_print_right(canvas, canvas.width - 1, 0, ROLE_TEXT, " v shows all ");
}

int guesses_rows(const Screen *screen) {
    return 1 + write_guesses((Canvas){.width = GRID_WIDTH - 1}, screen->report);
}
