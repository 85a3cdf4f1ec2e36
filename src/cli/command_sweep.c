#include "cli.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    const Options *options;
    Sweep *sweep;
    bool streams; /* rows are printed as they come */
    int printed, reported_failures;
    bool work_failed;
    Progress progress;
} Output;

static bool refuse_output(int cause, Error *error) {
    return error_work(error, "cannot write the output: %s", strerror(cause));
}

/* Rows that go anywhere else, even into a pipe, may end up on the progress line. */
static bool is_plain_file(int file) {
    struct stat status;
    return fstat(file, &status) == 0 && S_ISREG(status.st_mode);
}

static bool print_new_row(Output *output, Error *error) {
    const Sweep *sweep = output->sweep;
    Format format = output->options->format;
    if (output->printed == sweep->done)
        return true;
    bool failed = output->reported_failures < sweep->failures;
    if (failed || (output->streams && !is_plain_file(STDOUT_FILENO)))
        progress_clear(&output->progress);
    if (output->streams && output->printed == 0)
        sweep_write_head(stdout, sweep, format);
    if (failed)
        write_error(output->options, sweep_point_name(sweep, output->printed).text,
                    &sweep->last_failure);
    output->work_failed |= failed && !sweep->last_failure.bad_input;
    output->reported_failures = sweep->failures;
    bool written =
        !output->streams || sweep_write_row(stdout, sweep, output->printed, format, error);
    output->printed++;
    return written && (fflush(stdout) == 0 || refuse_output(errno, error));
}

/* Fails as the next write would, which may be far off. */
static bool has_reader(Error *error) {
    struct pollfd out = {.fd = STDOUT_FILENO};
    return poll(&out, 1, 0) != 1 || !(out.revents & POLLERR) || refuse_output(EPIPE, error);
}

void drive_sweep(Sweep *sweep, Gpu *gpu) {
    bool busy = sweep_advance(sweep, gpu);
    if (gpu && !busy)
        gpu_wait(gpu);
    for (GpuEvent event; gpu && gpu_next_event(gpu, &event);)
        sweep_note_event(sweep, gpu, &event);
}

void warn_of_origin(const Sweep *sweep) {
    Phrase origin;
    text_clean_line(origin.text, sizeof origin.text, sweep_origin(sweep).text);
    if (sweep_origin_is_doubtful(sweep))
        fprintf(stderr, "coalex: figures are %s\n", origin.text);
}

static bool run_points(Output *output, Gpu *gpu, Error *error) {
    Sweep *sweep = output->sweep;
    bool written = true;
    while (written && !sweep_finished(sweep) && !interruption()) {
        progress_show(&output->progress,
                      word_format("Point %d of %d", sweep->done + 1, sweep->point_count).text,
                      sweep_progress(sweep));
        drive_sweep(sweep, gpu);
        written = print_new_row(output, error) && (sweep_finished(sweep) || has_reader(error));
    }
    progress_clear(&output->progress);
    return written;
}

/* An interrupted sweep still ends its document, with the rows that it has. */
static bool run_sweep(Options *options, Sweep *sweep, Gpu *gpu, Error *error) {
    bool streams = options->format != FORMAT_MARKDOWN && options->format != FORMAT_SVG;
    Output output = {
        .options = options, .sweep = sweep, .streams = streams, .progress = progress_start()};
    catch_interruption();
    bool written = run_points(&output, gpu, error);
    options->signal = interruption();
    if (written && streams && sweep->done > 0)
        written = sweep_write_foot(stdout, sweep, options->format, error);
    else if (written && (sweep->done > 0 || options->signal))
        written = document_sweep(stdout, sweep, options->format, error);
    if (!written)
        return false;
    if (options->format == FORMAT_CSV || options->format == FORMAT_JSON)
        warn_of_origin(sweep);
    if (options->signal) {
        fflush(stdout);
        fprintf(stderr, "coalex: stopped after %d of %d points\n", sweep->done, sweep->point_count);
        return true;
    }
    if (sweep->stopped) {
        *error = sweep->last_failure;
        return false;
    }
    if (output.work_failed)
        return error_work(error, "%d of %d points failed", sweep->failures, sweep->point_count);
    return sweep->failures < sweep->point_count ||
           error_input(error, "no point of the sweep is valid");
}

static bool add_axes(const Options *options, Sweep *sweep, Error *error) {
    if (options->vary_count == 0)
        return error_input(error, "say what to sweep, such as --vary stride=1..32");
    if (options->format == FORMAT_SVG && options->vary_count > 2)
        return error_input(error, "a plot shows one or two --vary; use --format csv for more");
    for (int i = 0; i < options->vary_count; i++)
        if (!sweep_parse_axis(sweep, options->varies[i], error))
            return false;
    return true;
}

bool command_sweep(Options *options, Error *error) {
    Sweep *sweep =
        sweep_new(&options->setting, &options->hardware, !options->model_only, options->exact);
    if (!sweep)
        return error_no_memory(error);
    sweep->profile = options->report.profile;
    sweep->recording = options->recording;
    sweep->threads = parallel_cores();
    Gpu *gpu = NULL;
    bool done =
        add_axes(options, sweep, error) &&
        (options->model_only || (gpu = gpu_start(options->gpu)) || error_no_memory(error)) &&
        run_sweep(options, sweep, gpu, error);
    gpu_stop(gpu);
    sweep_free(sweep);
    return done;
}
