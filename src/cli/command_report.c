/* The subcommands that are about one setting. */
#include "cli.h"

#include "coalex/tui/tui.h"

#include <math.h>

#include <string.h>

/* A fault may come of a guess, and no report follows to state that. */
static void add_assumptions(Error *error, const Program *program) {
    for (int i = program->assumption_count - 1; i >= 0; i--) {
        size_t used = strlen(error->message), room = sizeof error->message - used;
        const char *joint = used > 0 && error->message[used - 1] == '.' ? " " : ". ";
        if (strlen(joint) + strlen(program->assumptions[i].text) < room)
            snprintf(error->message + used, room, "%s%s", joint, program->assumptions[i].text);
    }
}

Report *new_report(const Options *options, Error *error) {
    Report *report =
        report_new_unseen(&options->setting, &options->hardware, options->exact, error);
    if (report) {
        ReportOptions wanted = options->report;
        wanted.counters &= !options->no_counters;
        wanted.threads = parallel_cores();
        report_set_options(report, wanted);
    }
    return report;
}

bool complete_report(Report *report, Gpu *gpu, Error *error) {
    Progress progress = progress_start();
    if (gpu)
        report_measure(report, gpu);
    for (bool counting = true;
         (counting || report_awaits_gpu(report)) && !report->analysis.faulty;) {
        GpuEvent event;
        while (gpu && gpu_next_event(gpu, &event))
            report_note_event(report, gpu, &event);
        counting = report_analyse(report);
        if (counting && !report->analysis.counts)
            progress_show(&progress, "Counting", counts_progress(report->analysis.count_run));
        if (!counting && report_awaits_gpu(report)) {
            progress_show(&progress, "Measuring", NAN);
            gpu_wait(gpu);
        }
    }
    progress_clear(&progress);
    *error = *report_error(report);
    if (report->analysis.faulty ||
        (report->measurement.state == MEASURE_FAILED && error->bad_input))
        add_assumptions(error, report->build.program);
    return !report->analysis.faulty;
}

/* The explorer's report on a pipe shows what its screen would. */
static bool replay_in_place_of_gpu(Options *options, Report *report, Error *error) {
    write_error(options, "not measured", error);
    if (!(options->recording = fallback_recording(&report->options, &report->hardware)))
        return true;
    report_change_source(report, options->recording, recording_hardware(options->recording));
    report_measure(report, NULL);
    return complete_report(report, NULL, error);
}

static bool print_report(Options *options, Gpu *gpu, bool must_measure, Error *error) {
    Report *report = new_report(options, error);
    bool printable = report && complete_report(report, gpu, error);
    if (printable && report->measurement.state == MEASURE_FAILED)
        printable =
            !must_measure && !error->bad_input && replay_in_place_of_gpu(options, report, error);
    if (printable && report->measurement.state == MEASURE_UNRECORDED)
        fputs("coalex: the recording lacks this setting, so there is only a prediction\n", stderr);
    if (printable && report->measurement.counters_state == COUNTERS_MISSING)
        write_error(options, "no counters", &report->measurement.no_counters);
    /* The JSON's warp is the launch's first; a reader gets the one that the answer is about. */
    if (printable && options->format != FORMAT_JSON)
        printable = (!setting_is_knobs(&report->setting) && report_show_answer(report, error)) ||
                    report_show_first(report, error);
    bool printed = printable && document_report(stdout, report, NULL, NULL, options->format,
                                                options->ascii, error);
    report_free(report);
    return printed;
}

bool command_model(Options *options, Error *error) {
    return print_report(options, NULL, false, error);
}

bool command_run(Options *options, Error *error) {
    Gpu *gpu = gpu_start(options->gpu);
    bool done = gpu ? print_report(options, gpu, true, error) : error_no_memory(error);
    fflush(stdout);
    gpu_stop(gpu);
    return done;
}

bool command_explore(Options *options, Error *error) {
    Gpu *gpu = gpu_start(options->gpu);
    if (!gpu)
        return error_no_memory(error);
    TuiOptions tui = {.ascii = options->ascii,
                      .appearance = options->appearance,
                      .device = options->gpu.device,
                      .hardware = options->hardware,
                      .report = options->report,
                      .lesson = options->lesson};
    tui.report.counters = !options->no_counters;
    bool done = tui_possible() ? tui_run(&options->setting, gpu, tui, &options->signal, error)
                               : print_report(options, gpu, false, error);
    gpu_stop(gpu);
    return done;
}

bool command_export(Options *options, Error *error) {
    Report *report = new_report(options, error);
    bool done = report && complete_report(report, NULL, error) &&
                report_write_cuda(stdout, report, EXPORT_CHECKED_REQUESTS, error);
    report_free(report);
    return done;
}
