/* What the explorer does between keys. In order of urgency: measure the current setting, compile
 * its neighbours, count its requests, measure the pin, and sweep. */
#include "explorer.h"

enum { SWEEP_VALUES = MAX_CHOICES + 1 };

/* The report that the GPU's replies are about, if it is not the sweep's. */
static Report *measuring(const Explorer *explorer) {
    if (report_awaits_gpu(explorer->report))
        return explorer->report;
    return explorer->pinned && report_awaits_gpu(explorer->pinned) ? explorer->pinned : NULL;
}

/* The one that may use the GPU when no report needs it. */
static Sweep *active_sweep(const Explorer *explorer) {
    bool tries = explorer->trial && !sweep_finished(explorer->trial->sweep);
    return tries ? explorer->trial->sweep : explorer->sweep;
}

static void drop_requests(Explorer *explorer) {
    report_stop_waiting(explorer->report);
    if (explorer->pinned)
        report_stop_waiting(explorer->pinned);
    if (active_sweep(explorer))
        sweep_interrupt(active_sweep(explorer));
}

void explorer_pause(Explorer *explorer) {
    drop_requests(explorer);
    gpu_cancel(explorer->gpu);
}

static void measure(Explorer *explorer, Report *report) {
    drop_requests(explorer);
    gpu_forget_prepared(explorer->gpu);
    report_measure(report, explorer->gpu);
}

bool explorer_has_figures(const Explorer *explorer) {
    return !explorer->has_no_gpu || explorer->options.report.recording;
}

void explorer_measure(Explorer *explorer) {
    if (explorer->report->state == MEASURE_UNASKED && explorer_has_figures(explorer))
        measure(explorer, explorer->report);
}

void explorer_drop_sweep(Explorer *explorer) {
    sweep_free(explorer->sweep);
    explorer->sweep = NULL;
}

static void start_sweep(Explorer *explorer, const int *controls, int count) {
    const Setting *setting = &explorer->report->setting;
    if (explorer->sweep && explorer->sweep->current && !measuring(explorer))
        gpu_cancel(explorer->gpu);
    sweep_free(explorer->sweep);
    explorer->sweep =
        sweep_new(setting, &explorer->hardware, explorer_has_figures(explorer), false);
    if (explorer->sweep) {
        explorer->sweep->profile = explorer->options.report.profile;
        explorer->sweep->recording = explorer->options.report.recording;
    }
    bool started = explorer->sweep || error_no_memory(&explorer->error);
    for (int i = 0; i < count && started; i++) {
        int64_t values[SWEEP_VALUES];
        int found = control_sweep_values(setting, controls[i], explorer->hardware.arch, values,
                                         SWEEP_VALUES);
        started = sweep_add_axis(explorer->sweep, controls[i], values, found, &explorer->error);
    }
    if (!started) {
        explorer_drop_sweep(explorer);
        explorer_fail(explorer);
    }
}

void explorer_sweep(Explorer *explorer, int unused) {
    (void)unused;
    fixes_close(explorer);
    const Sweep *sweep = explorer->sweep;
    int controls[2] = {explorer->control}, count = 1;
    bool repeats = sweep && sweep->axis_count == 1 && sweep->axes[0].control == explorer->control;
    if (sweep && sweep->axis_count == 1 && !repeats) {
        controls[count++] = explorer->control;
        controls[0] = sweep->axes[0].control;
    }
    start_sweep(explorer, controls, count);
    explorer->pane = PANE_PLOT;
}

void explorer_follow_with_sweep(Explorer *explorer) {
    Sweep *sweep = explorer->sweep;
    if (!sweep)
        return;
    Setting current = explorer->report->setting, base = sweep->base;
    int controls[MAX_AXES];
    bool applies = current.pattern == base.pattern;
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        controls[axis] = sweep->axes[axis].control;
        applies = applies && setting_has_control(&current, controls[axis]);
        control_set(&current, controls[axis], sweep->axes[axis].values[0]);
        control_set(&base, controls[axis], sweep->axes[axis].values[0]);
    }
    if (applies && setting_equal(&current, &base) &&
        sweep->measures == explorer_has_figures(explorer) &&
        sweep->recording == explorer->options.report.recording)
        return;
    if (applies && explorer->pane == PANE_PLOT) {
        start_sweep(explorer, controls, sweep->axis_count);
    } else {
        explorer_drop_sweep(explorer);
    }
}

/* A figure that only refines the one on show, or that is not yet a point of its sweep. */
static bool is_passing(const Explorer *explorer, const GpuEvent *event) {
    const Report *report = measuring(explorer);
    return event->kind == GPU_TIMED &&
           (!report || (report->state == MEASURE_TIMED && !event->timing.settled));
}

static void note_ready(Explorer *explorer) {
    explorer->neighbours_prepared = 0;
    if (explorer->pinned && explorer->pinned->state == MEASURE_UNASKED)
        report_move_to(explorer->pinned, &explorer->hardware);
}

Frame explorer_note_event(Explorer *explorer, const GpuEvent *event) {
    if (explorer->has_no_gpu)
        return device_note_attempt(explorer, event) ? FRAME_NOW : FRAME_NONE;
    Frame frame = is_passing(explorer, event) ? FRAME_SOON : FRAME_NOW;
    if (event->kind == GPU_READY || event->kind == GPU_TIMED || event->kind == GPU_TOO_LARGE)
        explorer->hardware = event->hardware;
    if (event->kind == GPU_READY)
        note_ready(explorer);
    if (event->kind == GPU_RESTARTED)
        explorer_notify(explorer, "T%s.", event->error.message + 1);
    if (event->kind == GPU_UNAVAILABLE)
        device_lost(explorer, &event->error);
    else if (measuring(explorer))
        report_note_event(measuring(explorer), explorer->gpu, event);
    else if (active_sweep(explorer))
        sweep_note_event(active_sweep(explorer), explorer->gpu, event);
    return frame;
}

/* Each control's next value up and down, starting with the selected one. */
static bool prepare_neighbour(Explorer *explorer) {
    Setting neighbour = explorer->report->setting;
    Controls controls = setting_controls(&neighbour);
    int step = explorer->neighbours_prepared;
    if (explorer->has_no_gpu || explorer->options.report.recording ||
        explorer->report->state == MEASURE_WAITING || step / 2 > controls.count)
        return false;
    explorer->neighbours_prepared++;
    int control = step < 2 ? explorer->control : controls.ids[step / 2 - 1];
    if ((step < 2 || control != explorer->control) &&
        control_step(&neighbour, control, step % 2 ? -1 : 1, explorer->hardware.arch))
        setting_prepare(&neighbour, &explorer->hardware, explorer->gpu);
    return true;
}

static bool count(Report *report, Frame *frame) {
    if (!report || report->prediction || report->faulty)
        return false;
    if (!report_analyse(report))
        *frame = report->state == MEASURE_WAITING ? FRAME_SOON : FRAME_NOW;
    return true;
}

bool explorer_work(Explorer *explorer, Frame *frame) {
    explorer_measure(explorer);
    if (prepare_neighbour(explorer) || count(explorer->preview, frame) ||
        count(explorer->report, frame) || count(explorer->pinned, frame))
        return true;
    if (measuring(explorer))
        return false;
    if (explorer->pinned && explorer->pinned->state == MEASURE_UNASKED &&
        explorer_has_figures(explorer)) {
        measure(explorer, explorer->pinned);
        *frame = FRAME_NOW;
        return true;
    }
    Sweep *sweep = active_sweep(explorer);
    int done = sweep ? sweep->done : 0;
    bool advanced = sweep && sweep_advance(sweep, explorer->gpu);
    if (sweep && sweep->done != done)
        *frame = sweep_finished(sweep) ? FRAME_NOW : FRAME_SOON;
    return advanced;
}
