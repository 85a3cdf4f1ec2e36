/* Starting the plot's sweep, and keeping it in step with the setting. */
#include "explorer.h"

enum { SWEEP_VALUES = MAX_CHOICES + 1 };

void explorer_drop_sweep(Explorer *explorer) {
    sweep_free(explorer->sweep);
    explorer->sweep = NULL;
}

static void start_sweep(Explorer *explorer, const int *controls, int count) {
    const Setting *setting = &explorer->report->setting;
    if (explorer->sweep && explorer->sweep->current && !explorer_awaits_gpu(explorer))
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

void explorer_sweep(Explorer *explorer) {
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
