#include "cli.h"

#include <stdlib.h>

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
    return sweep->points[0].counted || sweep->points[0].measured;
}

static bool write_best_diff(const FixTrial *trial, Error *error) {
    Ranking ranking = fix_trial_ranking(trial);
    if (!trial->sweep->base.kernel || ranking.count == 0 || ranking.fixes[0] == 0)
        return true;
    char *diff = fix_diff(&trial->fixes, ranking.fixes[0], error);
    if (diff)
        printf("\n%s", diff);
    free(diff);
    return diff != NULL;
}

static bool write_fixes(const Options *options, const FixTrial *trial, Error *error) {
    if (options->format == FORMAT_JSON) {
        warn_of_origin(trial->sweep);
        return fix_trial_write_json(stdout, trial, error);
    }
    return document_fixes(stdout, trial, options->ascii, error) && write_best_diff(trial, error);
}

bool command_fix(Options *options, Error *error) {
    if (options->format != FORMAT_TEXT && options->format != FORMAT_JSON)
        return error_input(error, "fix writes text or json");
    /* The GPU process starts while the setting is counted. */
    Gpu *gpu = NULL;
    if (!options->model_only && !(gpu = gpu_start(options->gpu)))
        return error_no_memory(error);
    Report *report = new_report(options, error);
    bool counted = report && report_count_all(report, error);
    FixTrial *trial = counted ? fix_trial_new(report, !options->model_only, error) : NULL;
    bool done = trial && try_fixes(trial->sweep, gpu, error) && write_fixes(options, trial, error);
    options->signal = interruption();
    gpu_stop(gpu);
    fix_trial_free(trial);
    report_free(report);
    return done;
}
