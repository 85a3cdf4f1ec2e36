/* The table of keys, from which help comes too, and the small actions in it. */
#include "explorer.h"

static void change_control(Explorer *explorer, int direction,
                           bool (*change)(Setting *, int control, int direction, int arch)) {
    const Setting before = explorer->report->setting;
    Setting setting = before;
    int control = explorer->control;
    if (!change(&setting, control, direction, explorer->hardware.arch)) {
        explorer_notify(explorer, "%s has no %s value to step to%s.",
                        control_name(&setting, control), direction > 0 ? "higher" : "lower",
                        control < KNOB_COUNT ? "" : "; = types any");
        return;
    }
    if (explorer_choose(explorer, &setting) && control == KNOB_OP &&
        (setting.knobs.value[KNOB_CACHE] != before.knobs.value[KNOB_CACHE] ||
         setting.knobs.value[KNOB_PREFETCH] != before.knobs.value[KNOB_PREFETCH]))
        explorer_notify(
            explorer, "A cache mode or prefetch that this operation lacks is back at its default.");
}

static void step(Explorer *explorer, int direction) {
    change_control(explorer, direction, control_step);
}

static void leap(Explorer *explorer, int direction) {
    change_control(explorer, direction, control_leap);
}

static void select_neighbour(Explorer *explorer, int direction) {
    Controls controls = setting_controls(&explorer->report->setting);
    int at = 0;
    while (controls.ids[at] != explorer->control)
        at++;
    explorer->control = controls.ids[(at + direction + controls.count) % controls.count];
}

static void reset(Explorer *explorer, int unused) {
    (void)unused;
    explorer_choose(explorer, &(Setting){.pattern = explorer->report->setting.pattern,
                                         .knobs = knobs_initial()});
}

static void measure_again(Explorer *explorer, int unused) {
    (void)unused;
    explorer_choose(explorer, &explorer->report->setting);
}

/* The argument is the Move plus one, negative to go back. */
static void move(Explorer *explorer, int argument) {
    int direction = argument > 0 ? 1 : -1;
    explorer->has_moved = true;
    if (!report_move(explorer->report, (Move)(argument * direction - 1), direction,
                     &explorer->error))
        explorer_fail(explorer);
}

static void move_lane(Explorer *explorer, int direction) {
    int from = explorer->lane == NONE && direction < 0 ? 0 : explorer->lane;
    explorer->lane = (from + direction + WARP_LANES) % WARP_LANES;
}

static void show_worst(Explorer *explorer, int unused) {
    (void)unused;
    Report *report = explorer->report;
    explorer->has_moved = true;
    if (!explorer_hurry(explorer, report) ||
        !report_show(report, report->census->total.worst, &explorer->error))
        explorer_fail(explorer);
    else if (report->cost.sectors == report->cost.ideal_sectors)
        explorer_notify(explorer, "No request %s has excess sectors.",
                        report->census->exact ? "of the launch" : "in the sample");
}

static void show_first(Explorer *explorer, int unused) {
    (void)unused;
    Position first;
    explorer->has_moved = false;
    if (!position_first(explorer->report->evaluator, &first, &explorer->error) ||
        !report_show(explorer->report, first, &explorer->error))
        explorer_fail(explorer);
}

static void cycle_overlay(Explorer *explorer, int unused) {
    (void)unused;
    explorer->overlay = (explorer->overlay + 1) % OVERLAY_COUNT;
}

static void cycle_pane(Explorer *explorer, int direction) {
    Screen screen = explorer_screen(explorer, &(PromptLine){0});
    explorer->pane = screen.pane;
    do
        explorer->pane = (PaneId)(((int)explorer->pane + direction + PANE_COUNT) % PANE_COUNT);
    while (!pane_available(&screen, explorer->pane));
}

/* From the GPU's own rules, through the others from the oldest on, and back. */
static void cycle_generation(Explorer *explorer, int unused) {
    (void)unused;
    Generation own = generation_of(explorer->hardware.arch);
    const GenerationInfo *now = explorer->options.report.generation;
    Generation next = now ? (Generation)(now - generations) + 1 : 0;
    next += next == own;
    explorer_use_generation(explorer, next < GENERATION_COUNT ? &generations[next] : NULL);
}

static void toggle_counters(Explorer *explorer, int unused) {
    bool on = explorer->options.report.counters = !explorer->options.report.counters;
    measure_again(explorer, unused);
    explorer_notify(explorer,
                    on ? "Counters are on; the traffic view (v) shows them." : "Counters are off.");
}

/* A tour's question quotes the pin, so it stays until the answer is out. */
static void pin(Explorer *explorer, int unused) {
    if (tour_hides_figure(explorer))
        explorer_notify(explorer, "Guess first: Space reveals the figure, and then p pins it.");
    else
        explorer_pin(explorer, unused);
}

static void compare(Explorer *explorer, int unused) {
    (void)unused;
    if (explorer->pinned)
        explorer->pane = explorer->pane == PANE_COMPARE ? PANE_RECENT : PANE_COMPARE;
    else
        explorer_notify(explorer, "Nothing is pinned yet; p pins the current result.");
}

/* Undoes one thing at a time: a running sweep, the lane cursor, then the view. */
static void cancel(Explorer *explorer, int unused) {
    (void)unused;
    bool sweeping = explorer->sweep && !sweep_finished(explorer->sweep);
    if (sweeping || report_awaits_timing(explorer->report)) {
        explorer_pause(explorer);
        if (sweeping)
            explorer->sweep->stopped = true;
        if (explorer->report->state == MEASURE_UNASKED && *explorer->hardware.name) {
            explorer->report->state = MEASURE_FAILED;
            error_input(&explorer->report->error, "cancelled; R measures again");
        }
    } else if (explorer->lane != NONE) {
        explorer->lane = NONE;
    } else {
        explorer->pane = PANE_RECENT;
        explorer->overlay = OVERLAY_NONE;
        explorer_drop_sweep(explorer);
    }
}

static void quit(Explorer *explorer, int unused) {
    (void)unused;
    explorer->quitting = true;
}

typedef struct {
    const char *label; /* of its keys, in help; NULL for a heading */
    const char *help;
    void (*run)(Explorer *explorer, int argument);
    int argument;
    int keys[3];
    int reverse_keys[3]; /* run it with the argument negated */
} Action;

static const Action actions[] = {
    {NULL, "Change", NULL, 0, {0}, {0}},
    {"Up Down", "step the knob (also + -)", step, 1, {INPUT_UP, '+'}, {INPUT_DOWN, '-'}},
    {"* /", "double, halve (PgUp PgDn)", leap, 1, {INPUT_PAGE_UP, '*'}, {INPUT_PAGE_DOWN, '/'}},
    {"> <",
     "next knob (Right Left)",
     select_neighbour,
     1,
     {INPUT_RIGHT, '>', INPUT_TAB},
     {INPUT_LEFT, '<', INPUT_BACK_TAB}},
    {"=", "type a value", ask_value, 0, {'='}, {0}},
    {"u U", "undo, redo", explorer_travel, -1, {'u'}, {'U'}},
    {"d R", "defaults, measure again", reset, 0, {'d'}, {0}},
    {"", NULL, measure_again, 0, {'R'}, {0}},
    {"D", "next GPU of this machine", device_next, 0, {'D'}, {0}},
    {NULL, "Look (a capital goes back)", NULL, 0, {0}, {0}},
    {"w W", "next warp", move, MOVE_WARP + 1, {'w'}, {'W'}},
    {"n N", "next instruction", move, MOVE_INSTRUCTION + 1, {'n'}, {'N'}},
    {"a A", "next access", move, MOVE_ACCESS + 1, {'a'}, {'A'}},
    {"] [", "next, previous loop turn", move, MOVE_TURN + 1, {']'}, {'['}},
    {"} {", "next, previous block", move, MOVE_BLOCK + 1, {'}'}, {'{'}},
    {". ,", "next, previous lane", move_lane, 1, {'.'}, {','}},
    {"! 0", "worst warp, first warp", show_worst, 0, {'!'}, {0}},
    {"", NULL, show_first, 0, {'0', INPUT_HOME}, {0}},
    {"O", "overlay nearby requests", cycle_overlay, 0, {'O'}, {0}},
    {"v V", "next view", cycle_pane, 1, {'v'}, {'V'}},
    {"p P", "pin, show both grids", pin, 0, {'p'}, {0}},
    {"", NULL, compare, 0, {'P'}, {0}},
    {"S", "sweep; a 2nd knob: heat map", explorer_sweep, 0, {'S'}, {0}},
    {NULL, "Find out why", NULL, 0, {0}, {0}},
    {"Space B",
     "tour: reveal or next; back",
     tour_advance,
     1,
     {' ', INPUT_ENTER},
     {'B', INPUT_BACKSPACE}},
    {"Q", "tour: leave; return to it", tour_toggle, 0, {'Q'}, {0}},
    {"X", "try the fixes", fixes_try, 0, {'X'}, {0}},
    {"G", "older GPUs' rules", cycle_generation, 0, {'G'}, {0}},
    {"C", "hardware counters on, off", toggle_counters, 0, {'C'}, {0}},
    {NULL, "Present", NULL, 0, {0}, {0}},
    {"t T", "theme, presenter layout", cycle_theme, 0, {'t'}, {0}},
    {"", NULL, toggle_presenter, 0, {'T'}, {0}},
    {"K", "mouse on, off", toggle_mouse, 0, {'K'}, {0}},
    {"", NULL, pick_clicked, 0, {INPUT_CLICK}, {0}},
    {NULL, "Ask and post", NULL, 0, {0}, {0}},
    {":", "type or paste an index", ask_index, 0, {':'}, {0}},
    {"g", "gallery of questions", gallery_open, 0, {'g'}, {0}},
    {"E F", "edit, save the pattern", edit_pattern, 0, {'E'}, {0}},
    {"", NULL, ask_save, 0, {'F'}, {0}},
    {"y x", "copy Markdown, export file", copy_markdown, 0, {'y'}, {0}},
    {"", NULL, ask_export, 0, {'x'}, {0}},
    {"Esc z", "cancel, close the view", cancel, 0, {INPUT_ESCAPE, 'z'}, {0}},
    {"? q", "help, quit", help_open, 0, {'?'}, {0}},
    {"", NULL, quit, 0, {'q'}, {0}},
};

bool tui_action_help(int index, const char **keys, const char **help) {
    if (index >= COUNT_OF(actions))
        return false;
    *keys = actions[index].label;
    *help = actions[index].help;
    return true;
}

static bool select_by_key(Explorer *explorer, int key) {
    for (int control = 0; control < MAX_CONTROLS; control++) {
        if (control_key(control) != key)
            continue;
        if (setting_has_control(&explorer->report->setting, control))
            explorer->control = control;
        else if (control < KNOB_COUNT)
            explorer_notify(explorer, "%s applies only to %s.", knob_table[control].name,
                            explorer->report->generated
                                ? "the column mapping"
                                : "the knob explorer, first in the gallery (g)");
        return true;
    }
    return false;
}

void actions_press(Explorer *explorer, int key) {
    if (select_by_key(explorer, key))
        return;
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++)
        for (int i = 0; i < COUNT_OF(action->keys); i++)
            if (action->keys[i] == key || action->reverse_keys[i] == key)
                action->run(explorer,
                            action->keys[i] == key ? action->argument : -action->argument);
}

void help_open(Explorer *explorer, int unused) {
    (void)unused;
    explorer->list = (List){.title = "Help", .rows = explorer->list_rows, .selected = NONE};
    const Report *report = explorer->report;
    if (explorer->has_no_gpu || report->counters_state == COUNTERS_MISSING) {
        snprintf(explorer->list_detail, sizeof explorer->list_detail, "%s: %s.",
                 explorer->has_no_gpu ? "Nothing is measured" : "No counters",
                 explorer->has_no_gpu ? explorer->no_gpu.message : report->no_counters.message);
        explorer->list.detail = explorer->list_detail;
    }
    list_add(explorer, "", "Select a knob");
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        list_add(explorer, word_format("%c", knob_table[knob].key).text, knob_table[knob].help);
    list_add(explorer, "1 to 9", "a pattern's params");
    for (const Action *action = actions; action < actions + COUNT_OF(actions); action++)
        if (action->help)
            list_add(explorer, action->label ? action->label : "", action->help);
}
