/* The explorer's layout. It depends on the size and the chosen pane, never on a knob's value. */
#include "chrome.h"
#include "message.h"
#include "panes.h"

#include <sys/param.h>

enum {
    SIDE_WIDTH = 42, /* of the measured figure */
    GRID_ROWS = 11,
    TALL_GRID_ROWS = 19,
    SHORTEST_GRID_ROWS = 6,
    FIGURE_ROWS = 6,
    DETAILED_FIGURE_ROWS = 12,
    VERDICT_ROWS = 2,
    TOUR_ROWS = 3,
};

static void draw_shown_grid(Canvas canvas, const Screen *screen) {
    draw_grid(canvas, screen->report, "Warp", screen->lane, screen->overlay);
}

static int grid_height(int rows, int wanted_below) {
    if (rows - wanted_below >= TALL_GRID_ROWS + 6)
        return TALL_GRID_ROWS;
    return MAX(MIN(rows - wanted_below, GRID_ROWS), MIN(rows - 1, SHORTEST_GRID_ROWS));
}

/* Until the first change, the place of the recent results says why nothing is live. */
static void draw_recent_or_problem(Canvas canvas, const Screen *screen) {
    if (screen->no_gpu && screen->recent_count == 0 && !screen->tour)
        draw_problem(canvas, "Nothing is measured here", screen->no_gpu);
    else
        draw_recent(canvas, screen);
}

static void draw_side_by_side(Canvas side, const Screen *screen) {
    int grid_width = side.width > WIDE_GRID_WIDTH + SIDE_WIDTH ? WIDE_GRID_WIDTH : GRID_WIDTH;
    Canvas main = canvas_take_columns(&side, grid_width);
    canvas_take_columns(&side, 1);
    int below = screen->pane == PANE_RECENT ? 3 : chosen_pane_rows(screen);
    draw_shown_grid(canvas_take_rows(&main, grid_height(main.height, below)), screen);
    canvas_take_rows(&main, main.height > below + 2);
    draw_pane_stack(main, screen);
    int figure_rows = side.height >= DETAILED_FIGURE_ROWS + 5 ? DETAILED_FIGURE_ROWS : FIGURE_ROWS;
    draw_bandwidth(canvas_take_rows(&side, figure_rows), screen);
    draw_recent_or_problem(side, screen);
}

static void draw_figure_and_recent(Canvas canvas, const Screen *screen) {
    bool failed = figure_on_show(screen).kind == FIGURE_FAILED;
    if (canvas.width < SIDE_WIDTH + 30 || canvas.height < 5 || failed) {
        draw_bandwidth(canvas, screen);
        return;
    }
    draw_bandwidth(canvas_take_columns(&canvas, SIDE_WIDTH), screen);
    canvas_take_columns(&canvas, 1);
    draw_recent_or_problem(canvas, screen);
}

static void draw_stacked(Canvas canvas, const Screen *screen) {
    int chosen_rows = screen->pane == PANE_RECENT ? 0 : MAX(chosen_pane_rows(screen), 7);
    bool full_figure =
        canvas.height >= GRID_ROWS + FIGURE_ROWS + chosen_rows - (chosen_rows ? 0 : 4);
    int figure_rows = full_figure ? FIGURE_ROWS : 1;
    draw_shown_grid(
        canvas_take_rows(&canvas, grid_height(canvas.height, figure_rows + chosen_rows)), screen);
    draw_figure_and_recent(canvas_take_rows(&canvas, figure_rows), screen);
    draw_pane_stack(canvas, screen);
}

static Canvas take_bottom_rows(Canvas *rest, int rows) {
    Canvas bottom = *rest;
    *rest = canvas_take_rows(&bottom, MAX(rest->height - rows, 0));
    return bottom;
}

void view_screen(Canvas canvas, const Screen *screen) {
    if (screen->presenter && !screen->list && screen->pane == PANE_RECENT) {
        draw_presenter(canvas, screen);
        return;
    }
    const Report *report = screen->report;
    bool roomy = canvas.height >= 20, airy = canvas.height >= 34;
    bool wide = canvas.width > GRID_WIDTH + SIDE_WIDTH - 4;
    draw_header(canvas_take_rows(&canvas, 1), screen);
    draw_footer(take_bottom_rows(&canvas, 1), screen);
    if (screen->list) {
        draw_list(canvas, screen->list);
        return;
    }
    canvas_take_rows(&canvas, airy);
    int control_rows = roomy ? MIN(controls_rows(&report->setting, canvas.width), 2 + airy) : 1;
    draw_controls(canvas_take_rows(&canvas, control_rows), &report->setting, screen->control);
    draw_code(canvas_take_rows(&canvas, canvas.height >= 12), report);
    canvas_take_rows(&canvas, airy);

    /* At 80x24, any other pane takes the verdict's rows. */
    bool has_verdict = roomy && (wide || airy || screen->pane == PANE_RECENT);
    int verdict_rows =
        has_verdict ? VERDICT_ROWS + (airy && !wide) * VERDICT_ROWS + (airy && wide) : 0;
    if (screen->tour)
        verdict_rows = MAX(verdict_rows, roomy ? TOUR_ROWS : 0);
    Message message = message_for(screen, canvas.width, verdict_rows);
    Canvas body = canvas;
    take_bottom_rows(&body, message.own_rows);
    (wide ? draw_side_by_side : draw_stacked)(body, screen);
    draw_message(canvas, &message);
}
