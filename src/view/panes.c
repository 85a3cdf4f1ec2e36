/* The views that share the screen with the grid and the measured figure. */
#include "panes.h"

static bool has_threads(const Screen *screen) {
    return screen->report->launch->block[0] < screen->report->launch->block_threads;
}

static bool has_answer(const Screen *screen) {
    const Pattern *pattern = screen->report->launch->pattern;
    return *pattern->note || *pattern->answer;
}

static int write_answer(Canvas canvas, const Pattern *pattern) {
    canvas = canvas_part(canvas, 1, 0, canvas.width - 2, canvas.height);
    int rows = canvas_wrap(canvas, ROLE_STRONG, pattern->note);
    canvas_take_rows(&canvas, rows);
    return rows + canvas_wrap(canvas, ROLE_TEXT, pattern->answer);
}

static void draw_answer(Canvas canvas, const Screen *screen) {
    write_answer(canvas_heading(canvas, ROLE_STRONG, "The pattern's own notes"),
                 screen->report->launch->pattern);
}

static int answer_rows(const Screen *screen) {
    return 1 + write_answer((Canvas){.width = GRID_WIDTH}, screen->report->launch->pattern);
}

static bool has_pin(const Screen *screen) {
    return screen->pinned != NULL;
}

static void draw_compare(Canvas canvas, const Screen *screen) {
    const Report *pinned = screen->pinned;
    draw_grid(canvas_take_rows(&canvas, canvas.height - 1), pinned, "Pinned warp", NONE,
              screen->overlay);
    Phrase difference = setting_difference(&pinned->setting, &screen->report->setting);
    int x = canvas_print(canvas, 1, 0, ROLE_STRONG, "Pinned: %s",
                         *difference.text ? difference.text : "this setting");
    if (pinned->state == MEASURE_TIMED)
        canvas_print(canvas, x, 0, ROLE_MEASURED, ", %s%s in %s",
                     pinned->timing.recorded ? "recorded " : "", timing_words(&pinned->timing).text,
                     word_duration(pinned->timing.time_us).text);
}

static bool has_sweep(const Screen *screen) {
    return screen->sweep != NULL;
}

static void draw_sweep(Canvas canvas, const Screen *screen) {
    draw_plot(canvas, screen->sweep, &screen->report->setting);
}

static int sweep_rows(const Screen *screen) {
    const Sweep *sweep = screen->sweep;
    return sweep->axis_count > 1 ? 2 + sweep->axes[0].count : 10;
}

static bool has_partitions(const Screen *screen) {
    return generations[report_generation(screen->report)].card.partitions > 0;
}

static bool has_trial(const Screen *screen) {
    return screen->trial != NULL;
}

static void draw_trial(Canvas canvas, const Screen *screen) {
    draw_fixes(canvas, screen->trial, screen->trial_place, screen->report->state == MEASURE_TIMED);
}

static int trial_rows(const Screen *screen) {
    return 1 + screen->trial->fixes.count;
}

const char *const pane_names[PANE_COUNT + 1] = {"recent", "traffic", "accesses",    "histogram",
                                                "lanes",  "threads", "generations", "partitions",
                                                "notes",  "compare"};

const Pane panes[PANE_COUNT] = {
    [PANE_RECENT] = {draw_recent, 6, NULL, NULL},
    [PANE_TRAFFIC] = {draw_traffic, TRAFFIC_ROWS, NULL, NULL},
    [PANE_ACCESSES] = {draw_accesses, 0, accesses_rows, NULL},
    [PANE_HISTOGRAM] = {draw_histogram, 0, histogram_rows, NULL},
    [PANE_LANES] = {draw_lanes, 6, NULL, NULL},
    [PANE_THREADS] = {draw_threads, 0, threads_rows, has_threads},
    [PANE_GENERATIONS] = {draw_generations, GENERATIONS_ROWS, NULL, NULL},
    [PANE_PARTITIONS] = {draw_partitions, PARTITIONS_ROWS, NULL, has_partitions},
    [PANE_ANSWER] = {draw_answer, 0, answer_rows, has_answer},
    [PANE_COMPARE] = {draw_compare, 10, NULL, has_pin},
    [PANE_PLOT] = {draw_sweep, 0, sweep_rows, has_sweep},
    [PANE_FIXES] = {draw_trial, 0, trial_rows, has_trial},
};

int pane_rows(const Screen *screen, PaneId pane) {
    return panes[pane].rows ? panes[pane].rows(screen) : panes[pane].fixed_rows;
}

bool pane_available(const Screen *screen, PaneId pane) {
    return !panes[pane].available || panes[pane].available(screen);
}
