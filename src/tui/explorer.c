/* Changing the setting: history, recent results and the pin. */
#include "explorer.h"

#include "coalex/clock.h"

#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define MOMENT_SECONDS 1.0

enum { VETTING_SLICES = 16 };

void explorer_notify(Explorer *explorer, const char *format, ...) {
    Phrase notice;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(notice.text, sizeof notice.text, format, arguments);
    va_end(arguments);
    text_clean_line(explorer->notice.text, sizeof explorer->notice.text, notice.text);
}

bool explorer_fail(Explorer *explorer) {
    explorer->has_error = true;
    return false;
}

Report *explorer_new_report(Explorer *explorer, const Setting *setting) {
    Report *report = report_new(setting, &explorer->hardware, false, &explorer->error);
    if (report)
        report->options = explorer->options.report;
    return report;
}

/* Settings that a held key only passed through leave no row. */
static void remember(Explorer *explorer, const Report *report) {
    Outcome outcome = {report->setting, report_summary(report)};
    bool is_live = !explorer->has_no_gpu && !explorer->options.report.recording;
    if (!outcome.summary.measured && (is_live || !report->prediction))
        return;
    explorer->recent_count = MIN(explorer->recent_count + 1, RECENT_OUTCOMES);
    memmove(explorer->recent + 1, explorer->recent,
            (size_t)(explorer->recent_count - 1) * sizeof outcome);
    explorer->recent[0] = outcome;
}

void explorer_use_generation(Explorer *explorer, const GenerationInfo *generation) {
    explorer->options.report.generation = explorer->report->options.generation = generation;
    if (explorer->pinned)
        explorer->pinned->options.generation = generation;
}

static void replace_report(Explorer *explorer, Report *report) {
    Report *old = explorer->report;
    if (old && old->setting.pattern == report->setting.pattern)
        report_show(report, old->position, &(Error){0});
    if (old && report->cost.lanes == 0) {
        Position first;
        if (position_first(report->evaluator, &first, &(Error){0}))
            report_show(report, first, &(Error){0});
    }
    if (old)
        remember(explorer, old);
    if (old != explorer->pinned)
        report_free(old);
    explorer->report = report;
    explorer->neighbours_prepared = 0;
    explorer->has_moved = false;
    fixes_close(explorer);
    if (!setting_has_control(&report->setting, explorer->control))
        explorer->control = setting_controls(&report->setting).ids[0];
    explorer_follow_with_sweep(explorer);
    tour_note_setting(explorer);
}

static void record_step(Explorer *explorer, const Setting *setting) {
    if (explorer->history_at + 1 == UNDO_STEPS) {
        explorer->history_at -= UNDO_STEPS / 2;
        memmove(explorer->history, explorer->history + UNDO_STEPS / 2,
                UNDO_STEPS / 2 * sizeof *setting);
    }
    explorer->history_at += explorer->history_count > 0;
    explorer->history[explorer->history_at] = *setting;
    explorer->history_count = explorer->history_at + 1;
}

bool explorer_choose(Explorer *explorer, const Setting *setting) {
    Report *report = explorer_new_report(explorer, setting);
    if (!report)
        return explorer_fail(explorer);
    if (!explorer->report || !setting_equal(setting, &explorer->report->setting))
        record_step(explorer, setting);
    replace_report(explorer, report);
    return true;
}

bool explorer_hurry(Explorer *explorer, Report *report) {
    for (double deadline = clock_seconds() + MOMENT_SECONDS; report_analyse(report);)
        if (clock_seconds() > deadline)
            return error_work(&explorer->error,
                              "Still counting this launch; try again in a moment.");
    return report_count_all(report, &explorer->error);
}

bool explorer_vet(Report *report, Error *error) {
    for (int slice = 0; slice < VETTING_SLICES && report_count(report); slice++)
        continue;
    if (report->faulty)
        *error = report->error;
    return !report->faulty;
}

Setting explorer_setting_for(const Explorer *explorer, const Pattern *pattern) {
    Setting setting = {.pattern = pattern, .knobs = explorer->report->setting.knobs};
    control_set(&setting, KNOB_CACHE, CACHE_DEFAULT);
    control_set(&setting, KNOB_PREFETCH, 0);
    if (pattern) /* a pattern's modes apply to loads */
        control_set(&setting, KNOB_OP, KNOB_READ);
    return setting;
}

bool explorer_adopt(Explorer *explorer, Pattern *pattern, Setting setting) {
    OwnedPattern *owned = malloc(sizeof *owned);
    setting.pattern = pattern;
    Report *report = owned ? explorer_new_report(explorer, &setting) : NULL;
    if (!report || !explorer_vet(report, &explorer->error)) {
        if (!owned)
            error_no_memory(&explorer->error);
        report_free(report);
        pattern_free(pattern);
        free(owned);
        return explorer_fail(explorer);
    }
    *owned = (OwnedPattern){pattern, explorer->patterns};
    explorer->patterns = owned;
    explorer->control = setting_controls(&setting).ids[0];
    record_step(explorer, &setting);
    replace_report(explorer, report);
    return true;
}

void explorer_travel(Explorer *explorer, int direction) {
    int step = explorer->history_at + direction;
    if (step < 0 || step >= explorer->history_count) {
        explorer_notify(explorer, "Nothing to %s.", direction < 0 ? "undo" : "redo");
        return;
    }
    Report *report = explorer_new_report(explorer, &explorer->history[step]);
    if (!report) {
        explorer_fail(explorer);
        return;
    }
    explorer->history_at = step;
    replace_report(explorer, report);
}

void explorer_drop_pin(Explorer *explorer) {
    if (explorer->pinned != explorer->report)
        report_free(explorer->pinned);
    explorer->pinned = NULL;
}

/* The pin is the current report itself, so a figure still on its way reaches it too. */
void explorer_pin(Explorer *explorer, int unused) {
    (void)unused;
    Report *old = explorer->pinned;
    bool unpins = old && setting_equal(&old->setting, &explorer->report->setting);
    explorer_drop_pin(explorer);
    explorer->pinned = unpins ? NULL : explorer->report;
    if (unpins && explorer->pane == PANE_COMPARE)
        explorer->pane = PANE_RECENT;
    explorer_notify(explorer, unpins ? "Unpinned."
                                     : "Pinned. Change something to compare; P shows both grids.");
}

static const char *footer_keys(const Explorer *explorer) {
    if (explorer->list.count > 0)
        return explorer->list.selected == NONE ? "Up/Down scroll  Esc close  q close"
                                               : "Up/Down choose  Enter open  Esc close";
    if (explorer->trial && explorer->pane == PANE_FIXES)
        return "Up/Down choose  Enter adopt  Esc close  ? help  q quit";
    return "Up/Down change  Left/Right knob  = type  v view  X fix  p pin  S sweep  G older GPUs  "
           "w warp  "
           "n instruction  : index  g gallery  u undo  y copy  ? help  q quit";
}

Screen explorer_screen(const Explorer *explorer, PromptLine *line) {
    const Prompt *prompt = &explorer->prompt;
    *line = (PromptLine){prompt->label.text, prompt->text, prompt->cursor, prompt->hint.text};
    Screen screen = {
        .report = explorer->preview ? explorer->preview : explorer->report,
        .pinned = explorer->pinned,
        .recent = explorer->recent,
        .recent_count = explorer->recent_count,
        .sweep = explorer->preview ? NULL : explorer->sweep,
        .trial = explorer->preview ? NULL : explorer->trial,
        .trial_place = explorer->trial_place,
        .has_moved = explorer->has_moved,
        .no_gpu = explorer->has_no_gpu ? &explorer->no_gpu : NULL,
        .device = explorer->options.device,
        .control = explorer->control,
        .lane = explorer->lane,
        .overlay = explorer->overlay,
        .presenter = explorer->options.appearance.presenter,
        .ascii = explorer->options.ascii,
        .error = explorer->has_error ? &explorer->error : NULL,
        .notice = *explorer->notice.text ? explorer->notice.text : NULL,
        .prompt = prompt->kind ? line : NULL,
        .list = explorer->list.count > 0 ? &explorer->list : NULL,
        .keys = footer_keys(explorer),
    };
    screen.pane = pane_available(&screen, explorer->pane) ? explorer->pane : PANE_RECENT;
    return screen;
}
