#include "cli.h"

static bool try_fixes(Sweep *sweep, Gpu *gpu, Error *error) {
    Progress progress = progress_start();
    catch_interruption();
    while (!sweep_finished(sweep) && !interruption() &&
           !(sweep->done == 1 && sweep->failures == 1)) {
        progress_show(&progress, "Trying fixes", sweep_progress(sweep));
        drive_sweep(sweep, gpu);
    }
    progress_clear(&progress);
    *error = sweep->last_failure;
    if (interruption() && sweep->done == 0)
        return error_work(error, "stopped before the first figure");
    if (sweep->stopped && sweep->measures)
        error_work(error, "%.340s; add --model to rank the fixes by prediction",
                   sweep->last_failure.message);
    return sweep->points[0].counted;
}

bool command_fix(Options *options, Error *error) {
    Report *report = new_report(options, error);
    FixTrial *trial = report ? fix_trial_new(report, !options->model_only, error) : NULL;
    Gpu *gpu = NULL;
    bool done =
        trial &&
        (options->model_only || (gpu = gpu_start(options->gpu)) || error_no_memory(error)) &&
        try_fixes(trial->sweep, gpu, error) && document_fixes(stdout, trial, options->ascii, error);
    options->signal = interruption();
    gpu_stop(gpu);
    fix_trial_free(trial);
    report_free(report);
    return done;
}
