#include "choosing.h"

#include "measuring.h"
#include "showing.h"

#include "coalex/warp/pattern.h"

enum { VETTING_SLICES = 16 };

void choose_generation(Explorer *explorer, const GenerationInfo *generation) {
    explorer->device.options.generation = generation;
    results_use_generation(&explorer->results, generation);
}

void close_fixes(Explorer *explorer) {
    results_drop_trial(&explorer->results);
    if (explorer->focus.pane == PANE_FIXES)
        explorer->focus.pane = PANE_RECENT;
}

void open_fixes(Explorer *explorer) {
    Results *results = &explorer->results;
    close_fixes(explorer);
    if (results->sweep)
        sweep_interrupt(results->sweep);
    results->trial =
        fix_trial_new(results->report, device_is_live(&explorer->device), &explorer->status.error);
    explorer->focus.trial_place = 0;
    if (results->trial)
        explorer->focus.pane = PANE_FIXES;
    else
        status_fail(&explorer->status);
}

/* A new pattern or kernel opens on its costliest access. Otherwise the place stays. */
static Goal goal_in(const Explorer *explorer, const Setting *setting, bool is_new) {
    if (is_new && setting_is_knobs(setting))
        return (Goal){.kind = GOAL_NONE};
    if (is_new || explorer->agenda.goal.kind == GOAL_COSTLIEST)
        return (Goal){.kind = GOAL_COSTLIEST};
    return (Goal){GOAL_POSITION, .position = showing_position(explorer), .avoids_idle = true};
}

static int64_t chosen_kernel(const Setting *setting) {
    return setting->kernel ? control_value(setting, KNOB_COUNT + CHOICE_KERNEL) : NONE;
}

static void show(Explorer *explorer, Report *report) {
    Results *results = &explorer->results;
    const Report *old = results->report;
    bool is_new = !old || !settings_share_subject(&old->setting, &report->setting);
    bool is_other_code = is_new || chosen_kernel(&old->setting) != chosen_kernel(&report->setting);
    Goal goal = goal_in(explorer, &report->setting, is_other_code);
    if (is_new)
        watch_follow(&explorer->watch, &report->setting);
    close_fixes(explorer);
    /* With a GPU, a setting that a held key only passed through leaves no row. */
    bool was_hidden = old && tour_hides_figure(&explorer->tour, results);
    results_replace(results, report, !device_is_live(&explorer->device));
    if (was_hidden)
        results->recent_count = 0;
    explorer->agenda = (Agenda){0};
    explorer->focus.has_moved = false;
    show_goal(explorer, goal);
    if (!setting_has_control(&report->setting, explorer->focus.control))
        explorer->focus.control = setting_controls(&report->setting).ids[0];
    measure_sweep_again(explorer);
    if (tour_outlived_rules(&explorer->tour, results))
        choose_generation(explorer, NULL);
}

CompileState choose_once_compiled(Explorer *explorer, const Setting *setting) {
    if (!setting->kernel)
        return COMPILE_DONE;
    CompileFailure failure;
    CompileState state = kernel_file_compile(setting->kernel, &setting->choices,
                                             &explorer->device.hardware, &failure);
    if (state != COMPILE_FAILED)
        return state;
    explorer->pending.complaint = failure.error;
    explorer->pending.missing = failure.missing;
    if (!*failure.missing.text) {
        explorer->status.error = failure.error;
        pending_drop(&explorer->pending);
        status_fail(&explorer->status);
    }
    return state;
}

bool choose_wanted(Explorer *explorer) {
    Pending *pending = &explorer->pending;
    const Setting setting = pending->wanted;
    CompileState state = choose_once_compiled(explorer, &setting);
    if (state != COMPILE_DONE)
        return state == COMPILE_FAILED;
    pending->is_wanted = false;
    const Report *old = explorer->results.report;
    Report *report = device_new_report(&explorer->device, &setting, &explorer->status.error);
    if (!report) {
        status_fail(&explorer->status);
        return true;
    }
    if (pending->travel != 0)
        explorer->history.at += pending->travel;
    else if (!old || !setting_equal(&setting, &old->setting))
        history_add(&explorer->history, &setting);
    show(explorer, report);
    return true;
}

/* A new version of the file on show stays on its way, and takes the change along. */
static bool want(Explorer *explorer, Setting setting, int travel) {
    Pending *pending = &explorer->pending;
    if (!pending->incoming.keeps_choices ||
        !settings_share_subject(&setting, &explorer->results.report->setting))
        pending_drop(pending);
    pending->wanted = setting;
    pending->is_wanted = true;
    pending->travel = travel;
    explorer->status.has_error = false;
    if (!pending->incoming.setting.kernel)
        choose_wanted(explorer);
    return !explorer->status.has_error;
}

bool choose_setting(Explorer *explorer, const Setting *setting) {
    return want(explorer, *setting, 0);
}

void choose_again_for_device(Explorer *explorer) {
    measuring_pause(explorer);
    if (!pending_setting(&explorer->pending))
        choose_setting(explorer, &explorer->results.report->setting);
}

void choose_from_history(Explorer *explorer, int direction) {
    const Pending *pending = &explorer->pending;
    int travel = direction + (pending->is_wanted ? pending->travel : 0);
    const Setting *setting = history_neighbour(&explorer->history, travel);
    if (setting)
        want(explorer, *setting, travel);
    else
        status_notify(&explorer->status, "Nothing to %s.", direction < 0 ? "undo" : "redo");
}

const Setting *latest_setting(const Explorer *explorer) {
    const Setting *shown = &explorer->results.report->setting, *wanted = &explorer->pending.wanted;
    return explorer->pending.is_wanted && settings_share_subject(wanted, shown) ? wanted : shown;
}

/* Finds most faults before a pattern is accepted. A kernel is counted while the GPU loads it. */
static bool passes_first_look(Report *report, Error *error) {
    if (report->setting.kernel)
        return true;
    for (int slice = 0; slice < VETTING_SLICES && report_count(report); slice++)
        continue;
    if (report->analysis.faulty)
        *error = *report_error(report);
    return !report->analysis.faulty;
}

Setting setting_around(const Explorer *explorer, const Pattern *pattern) {
    Setting setting = {.pattern = pattern, .knobs = explorer->results.report->setting.knobs};
    control_set(&setting, KNOB_CACHE, CACHE_DEFAULT);
    control_set(&setting, KNOB_PREFETCH, 0);
    if (pattern) /* a pattern's modes apply to loads */
        control_set(&setting, KNOB_OP, KNOB_READ);
    return setting;
}

static void shed_subjects(Explorer *explorer) {
    if (explorer->export.errand) /* which may use any of them */
        return;
    const Report *pinned = explorer->results.pinned;
    const Setting *spared = pinned ? &pinned->setting : NULL;
    for (Subject shed; history_shed(&explorer->history, spared, &shed);) {
        results_drop_preview(&explorer->results); /* it may borrow the tables */
        results_forget_subject(&explorer->results, shed);
        subject_free(shed);
    }
}

bool choose_subject(Explorer *explorer, Subject subject, Setting setting) {
    Error *error = &explorer->status.error;
    setting.pattern = subject.pattern;
    setting.kernel = subject.kernel;
    pending_drop(&explorer->pending);
    Report *report = device_new_report(&explorer->device, &setting, error);
    if (!report || !passes_first_look(report, error) ||
        !(history_own(&explorer->history, subject) || error_no_memory(error))) {
        report_free(report);
        subject_free(subject);
        return status_fail(&explorer->status);
    }
    explorer->focus.control = setting_controls(&setting).ids[0];
    history_add(&explorer->history, &setting);
    show(explorer, report);
    shed_subjects(explorer);
    return true;
}
