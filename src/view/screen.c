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
    ROWS_FOR_CODE = 12,
    RECENT_ROWS = 7,       /* above other panes */
    PANE_WIDTH = 72,       /* that any pane can be read in */
    BRIEF_SOURCE_ROWS = 4, /* of a kernel, above its grid */
};

static void draw_shown_grid(Canvas canvas, const Screen *screen) {
    draw_grid(canvas, screen->report, "Warp", screen->lane, screen->overlay);
}

static int grid_height(int rows, int wanted_below) {
    if (rows - wanted_below >= TALL_GRID_ROWS + 6)
        return TALL_GRID_ROWS;
    return MAX(MIN(rows - wanted_below, GRID_ROWS), MIN(rows - 1, SHORTEST_GRID_ROWS));
}

static bool hides_figure(const Screen *screen) {
    return screen->tour && screen->tour->hides_figure;
}

/* Until the first change, the place of the recent results has the pattern's notes if they found no
 * other, or else says why nothing is live. */
static void draw_recent_or_problem(Canvas canvas, const PaneStack *stack, const Screen *screen) {
    bool is_fresh = screen->recent_count == 0 && !screen->tour;
    bool is_recorded = screen->report->measurement.state == MEASURE_TIMED;
    if (is_fresh && screen->report->setting.pattern && has_notes(screen) &&
        !stack->is_drawn[PANE_ANSWER]) {
        draw_notes(canvas, screen);
        if (screen->no_gpu)
            canvas_print_right(canvas, canvas.width - 1, 0, ROLE_DIM, " no GPU: see ? ");
    } else if (is_fresh && screen->no_gpu) {
        draw_problem(canvas, is_recorded ? "No GPU, so this is a recording" : "No GPU here",
                     screen->no_gpu);
    } else {
        draw_recent(canvas, screen);
    }
}

/* The grids of the other accesses from number `first` on, as far as they fit. Returns the next. */
static int stack_glances(Canvas *rest, const Screen *screen, int first) {
    Report other = *screen->report;
    for (int i = first; i < screen->glance_count; i++) {
        other.shown = screen->glances[i];
        int rows = grid_rows(&other);
        if (other.shown.position.access == screen->report->shown.position.access)
            continue;
        if (rows > rest->height)
            return i;
        Canvas place = canvas_take_rows(rest, rows);
        draw_grid(place, &other, "Warp", NONE, OVERLAY_NONE);
        for (int y = 0; y < rows; y++)
            canvas_mark(place, 0, y, place.width,
                        (Target){TARGET_ACCESS, other.shown.position.access});
        canvas_take_rows(rest, 1);
    }
    return screen->glance_count;
}

static bool holds_panes(int width) {
    return width >= PANE_WIDTH;
}

/* The figure, and the source if there is room. Returns the place of the recent results, and leaves
 * what is over in `side`. */
static Canvas draw_side(Canvas *side, PaneStack *stack, const Screen *screen) {
    bool is_detailed =
        setting_is_knobs(&screen->report->setting) && side->height >= DETAILED_FIGURE_ROWS + 5;
    draw_bandwidth(canvas_take_rows(side, is_detailed ? DETAILED_FIGURE_ROWS : FIGURE_ROWS),
                   screen);
    bool holds_grids = side->width >= NARROWEST_NAMED_GRID && screen->glance_count > 1;
    if (!(holds_panes(side->width) || holds_grids) || side->height < 2 * RECENT_ROWS)
        return canvas_take_rows(side, side->height);
    Canvas recent = canvas_take_rows(side, RECENT_ROWS);
    if (hides_figure(screen) || !holds_panes(side->width) || !pane_available(screen, PANE_SOURCE))
        return recent;
    int guesses = pane_available(screen, PANE_GUESSES) ? guesses_rows(screen) + 2 : 0;
    int rows = MIN(source_rows(screen), MAX(side->height - guesses, side->height / 2));
    draw_source(canvas_take_rows(side, rows), screen);
    canvas_take_rows(side, 1);
    stack->is_drawn[PANE_SOURCE] = true;
    return recent;
}

static void draw_side_by_side(Canvas side, const Screen *screen) {
    bool is_knobs = setting_is_knobs(&screen->report->setting);
    bool has_wide_grid = side.width > WIDE_GRID_WIDTH + (is_knobs ? SIDE_WIDTH : PANE_WIDTH);
    Canvas main = canvas_take_columns(&side, has_wide_grid ? WIDE_GRID_WIDTH : GRID_WIDTH);
    canvas_take_columns(&side, 1);
    PaneStack stack = {0};
    Canvas recent = draw_side(&side, &stack, screen);

    bool has_chosen = screen->pane != PANE_RECENT && !stack.is_drawn[screen->pane];
    int below = has_chosen ? chosen_pane_rows(screen) : 3;
    int rows = grid_height(main.height, below);
    draw_shown_grid(canvas_take_rows(&main, is_knobs ? rows : MIN(rows, GRID_ROWS)), screen);
    canvas_take_rows(&main, main.height > below + 2);
    if (hides_figure(screen))
        return;
    stack_chosen_pane(&stack, &main, screen);
    stack_panes(&stack, &main, screen, LAST_ASKED_PANE);
    int glance = 0;
    if (holds_panes(side.width))
        stack_panes(&stack, &side, screen, LAST_PANE);
    else
        glance = stack_glances(&side, screen, 0);
    stack_panes(&stack, &main, screen, PANE_SOURCE);
    stack_glances(&main, screen, glance);
    stack_panes(&stack, &main, screen, LAST_PANE);
    draw_recent_or_problem(recent, &stack, screen);
}

static void draw_figure_and_recent(Canvas canvas, const PaneStack *stack, const Screen *screen) {
    bool failed = figure_on_show(screen).kind == FIGURE_FAILED;
    if (canvas.width < SIDE_WIDTH + 30 || canvas.height < 5 || failed) {
        draw_bandwidth(canvas, screen);
        return;
    }
    draw_bandwidth(canvas_take_columns(&canvas, SIDE_WIDTH), screen);
    canvas_take_columns(&canvas, 1);
    if (screen->recent_count == 0 && !stack->is_drawn[PANE_GUESSES] &&
        pane_available(screen, PANE_GUESSES))
        draw_guesses(canvas, screen);
    else
        draw_recent_or_problem(canvas, stack, screen);
}

static void draw_stacked(Canvas canvas, const Screen *screen) {
    int chosen_rows = screen->pane == PANE_RECENT ? 0 : MAX(chosen_pane_rows(screen), 7);
    bool full_figure =
        canvas.height >= GRID_ROWS + FIGURE_ROWS + chosen_rows - (chosen_rows ? 0 : 4);
    int figure_rows = full_figure ? FIGURE_ROWS : 1;
    draw_shown_grid(
        canvas_take_rows(&canvas, grid_height(canvas.height, figure_rows + chosen_rows)), screen);
    Canvas figure = canvas_take_rows(&canvas, figure_rows);
    PaneStack stack = {0};
    if (!hides_figure(screen)) {
        stack_chosen_pane(&stack, &canvas, screen);
        stack_panes(&stack, &canvas, screen, PANE_SOURCE);
        stack_glances(&canvas, screen, 0);
        stack_panes(&stack, &canvas, screen, LAST_PANE);
    }
    draw_figure_and_recent(figure, &stack, screen);
}

/* Of any access, so that nothing moves when another one is shown. */
static bool has_long_code(const Report *report, int width) {
    const Program *program = report->build.program;
    for (int i = 0; i < program->site_count && report->setting.pattern; i++)
        if (text_width(program->sites[i].text.text) >= width)
            return true;
    return false;
}

/* A kernel's lines and their costs take what rows the grid, the figure and the verdict can spare.
 * The grid can spare the headings of its columns. */
static void draw_code_or_source(Canvas *rest, const Screen *screen, bool is_wide) {
    int spare = rest->height - (GRID_ROWS - 1) - FIGURE_ROWS - VERDICT_ROWS;
    const Report *report = screen->report;
    if (!report->setting.kernel || hides_figure(screen)) {
        int rows = spare > 2 && has_long_code(report, rest->width) ? 2 : 1;
        draw_code(canvas_take_rows(rest, rest->height >= ROWS_FOR_CODE ? rows : 0), report);
        return;
    }
    int rows = MIN(MIN(spare, BRIEF_SOURCE_ROWS), source_access_rows(report));
    if (is_wide || screen->pane != PANE_RECENT || rows < 1)
        rows = rest->height >= ROWS_FOR_CODE;
    draw_source_lines(canvas_take_rows(rest, rows), report);
}

static Canvas take_bottom_rows(Canvas *rest, int rows) {
    Canvas bottom = *rest;
    *rest = canvas_take_rows(&bottom, MAX(rest->height - rows, 0));
    return bottom;
}

void view_screen(Canvas canvas, const Screen *screen) {
    if (screen->tour && screen->tour->is_page && screen->pane == PANE_RECENT && !screen->prompt &&
        !screen->error && !screen->notice) {
        draw_page(canvas, screen);
        return;
    }
    if (screen->presenter && !screen->list && screen->pane == PANE_RECENT) {
        draw_presenter(canvas, screen);
        return;
    }
    const Setting *setting = screen->wanted ? screen->wanted : &screen->report->setting;
    bool roomy = canvas.height >= 20, airy = canvas.height >= 34;
    bool wide = canvas.width > GRID_WIDTH + SIDE_WIDTH - 4;
    draw_header(canvas_take_rows(&canvas, 1), screen);
    draw_footer(take_bottom_rows(&canvas, 1), screen);
    if (screen->list) {
        draw_list(canvas, screen->list);
        return;
    }
    canvas_take_rows(&canvas, airy);
    stack_controls(&canvas, setting, screen->control, roomy ? 2 + airy : 1);
    draw_code_or_source(&canvas, screen, wide);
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
