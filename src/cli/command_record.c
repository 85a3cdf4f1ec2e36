/* Measures many settings into a recording. */
#include "cli.h"

#include "coalex/base/embedded.h"
#include "coalex/base/list.h"
#include "coalex/base/save.h"
#include "coalex/warp/pattern.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Each line is a sweep of the knobs. Together they cover what a few keys can reach. */
static const char *const usual_sweeps[][4] = {
    {"op=read..copy", "elem=1..64", "stride=0..16,24,32,33,64,128"},
    {"stride=17..64"},
    {"op=read..copy", "elem=1,2,4,8,16", "stride=1,2", "offset=1..8,12,16,24,32"},
    {"op=read..copy", "stride=3,4,6,8,12,16,24,32,64", "offset=1..4"},
    {"op=read..copy", "elem=1,2,4,8,16", "map=linear..random"},
    {"op=read..copy", "map=linear..random", "cache=default..wt"},
    {"map=linear..random", "stride=2,4,8", "offset=0,1"},
    {"cache=default..cv", "stride=1,2,4,8,16,32,64", "offset=0,1"},
    {"prefetch=64..256", "stride=1,2,4,8,16,32,64", "map=linear,random"},
    {"op=read..copy", "elem=1,4,16", "in-flight=1..16"},
    {"op=read..copy", "lanes=1..32"},
    {"op=read..copy", "block=1..64:x2,96,128,192,256,384,512,768,1024"},
    {"op=read..copy", "elem=1,4,16", "footprint=l1,l2", "stride=1,2,4,8"},
    {"footprint=shared", "op=read..copy", "elem=1..64", "stride=0..9,12,16,17,24,32,33,64"},
    {"footprint=shared", "stride=10..40"},
    {"footprint=shared", "op=read,write", "elem=1,2,4,8,16", "map=linear..random"},
    {"footprint=shared", "elem=1,4,8,16", "stride=1,2", "offset=1..4"},
    {"footprint=shared", "map=column", "width=2..64:x2,33"},
    {"footprint=32K,128K,1M,4M,16M,32M,64M,256M,1G"},
};

typedef struct {
    Recording *recording; /* of what this run measures */
    Gpu *gpu;
    LIST(Setting) settings; /* still to be measured */
    Pattern *patterns[64];
    int pattern_count;
} RecordJob;

static bool want(RecordJob *job, const Setting *setting, Error *error) {
    if (!setting_check(setting, recording_hardware(job->recording)->arch, &(Error){0}))
        return true;
    return LIST_ADD(job->settings, *setting) || error_no_memory(error);
}

static bool want_sweep(RecordJob *job, const Setting *base, const char *const *varies, int count,
                       Error *error) {
    Sweep *sweep = sweep_new(base, &nominal_hardware, false, false);
    if (!sweep)
        return error_no_memory(error);
    bool wanted = true;
    for (int i = 0; i < count && varies[i] && wanted; i++)
        wanted = sweep_parse_axis(sweep, varies[i], error);
    for (int point = 0; point < sweep->point_count && wanted; point++) {
        Setting setting = sweep_setting(sweep, point);
        wanted = want(job, &setting, error);
    }
    sweep_free(sweep);
    return wanted;
}

/* The setting, and those with up to `changes` controls from number `first` on at another value. */
static bool want_neighbourhood(RecordJob *job, const Setting *setting, int first, int changes,
                               Error *error) {
    Controls controls = setting_controls(setting);
    bool wanted = want(job, setting, error);
    for (int i = first; i < controls.count && changes > 0 && controls.ids[i] != KNOB_PREFETCH;
         i++) {
        int control = controls.ids[i];
        int64_t values[MAX_CHOICES + 1] = {CACHE_CG};
        int count = control == KNOB_CACHE
                        ? 1
                        : control_sweep_values(setting, control, 0, values, COUNT_OF(values));
        for (int j = 0; j < count && wanted; j++) {
            Setting changed = *setting;
            control_set(&changed, control, values[j]);
            wanted = values[j] == control_value(setting, control) ||
                     want_neighbourhood(job, &changed, i + 1, changes - 1, error);
        }
    }
    return wanted;
}

static bool want_step_sweep(RecordJob *job, const LessonStep *step, Error *error) {
    for (int i = 0; i < step->swept_count; i++) {
        Setting point = step->setting;
        control_choose(&point, step->swept_control, step->swept_values[i]);
        if (!want(job, &point, error))
            return false;
    }
    return true;
}

static bool want_lesson(RecordJob *job, const Lesson *lesson, Error *error) {
    for (const LessonStep *step = lesson->steps; step < lesson->steps + lesson->step_count; step++)
        if (!want(job, &step->setting, error) || !want_step_sweep(job, step, error) ||
            (step->has_baseline && !want(job, &step->baseline, error)))
            return false;
    return true;
}

static bool want_the_usual(RecordJob *job, Error *error) {
    Setting setting = {.knobs = knobs_initial()};
    for (int i = 0; i < COUNT_OF(usual_sweeps); i++)
        if (!want_sweep(job, &setting, usual_sweeps[i], COUNT_OF(usual_sweeps[i]), error))
            return false;
    Word name;
    for (const char *text = NULL; job->pattern_count < COUNT_OF(job->patterns) &&
                                  gallery_entry(job->pattern_count, &name, &text);) {
        setting.pattern = job->patterns[job->pattern_count++] =
            gallery_open_pattern(name.text, error);
        if (!setting.pattern || !want_neighbourhood(job, &setting, 0, 2, error))
            return false;
    }
    return true;
}

static bool has_knobs(const Options *options) {
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        if (options->knobs[knob])
            return true;
    return options->set_count > 0;
}

static bool plan(RecordJob *job, const Options *options, Error *error) {
    if (options->vary_count > 0 || (has_knobs(options) && setting_is_knobs(&options->setting)))
        return want_sweep(job, &options->setting, options->varies, options->vary_count, error);
    if (!setting_is_knobs(&options->setting))
        return want_neighbourhood(job, &options->setting, 0, options->kernel ? 1 : 2, error);
    return want_lesson(job, options->lesson, error) &&
           (options->lesson_name || want_the_usual(job, error));
}

static Setting listed_setting(const void *settings, int point) {
    return ((const Setting *)settings)[point];
}

/* Only times are kept, so nothing is counted on the way. A figure that other work disturbed is not.
 */
static bool measure(RecordJob *job, Options *options, Error *error) {
    Sweep *sweep = sweep_new(&options->setting, recording_hardware(job->recording), true, false);
    if (!sweep)
        return error_no_memory(error);
    sweep->only_times = true;
    PointList list = {.context = job->settings.items, .point = listed_setting};
    bool kept = sweep_list_points(sweep, list, job->settings.count, job->settings.count, error);
    Progress progress = progress_start();
    catch_interruption();
    while (kept && !sweep_finished(sweep) && !(options->signal = interruption())) {
        progress_show(&progress, "Recording", (double)sweep->done / sweep->point_count);
        drive_sweep(sweep, job->gpu);
    }
    progress_clear(&progress);
    int lost = 0, slowed = 0;
    for (int i = 0; i < sweep->done && kept; i++) {
        const Summary *point = &sweep->points[i];
        bool usable = point->measured && !timing_is_disturbed(&point->timing);
        lost += !usable;
        slowed += usable && point->timing.low_clock;
        kept = !usable ||
               recording_add(job->recording, &job->settings.items[i], &point->timing, error);
    }
    if (lost > 0)
        fprintf(stderr, "coalex: left out %s that failed or that other work disturbed%s%s\n",
                word_plural(lost, "setting").text, sweep->failures ? "; the last failure: " : "",
                sweep->last_failure.message);
    if (slowed > 0)
        fprintf(stderr, "coalex: recorded %s at low clocks, which a replay will not say\n",
                word_plural(slowed, "setting").text);
    if (kept && lost > 0 && lost == sweep->done)
        kept = error_work(error, "nothing was recorded");
    sweep_free(sweep);
    return kept;
}

/* A file that exists is added to, if it is a recording of this kind of GPU, and never replaced. */
static Recording *open_for_adding(const char *path, const Hardware *hardware, Error *error) {
    if (access(path, F_OK) != 0)
        return recording_new(hardware, error);
    /* A bare name might be that of a shipped recording. */
    Recording *recording =
        recording_open(strchr(path, '/') ? path : phrase_format("./%s", path).text, error);
    if (!recording || strcmp(recording_hardware(recording)->name, hardware->name) == 0)
        return recording;
    error_input(error, "%s was recorded on %s, and this GPU is %s; choose another file", path,
                recording_hardware(recording)->name, hardware->name);
    recording_free(recording);
    return NULL;
}

/* The file is read anew, since another coalex may have added to it meanwhile. */
static bool store(const Recording *fresh, const char *path, int *size, Error *error) {
    Recording *whole = open_for_adding(path, recording_hardware(fresh), error);
    char *text =
        whole && recording_merge(whole, fresh, error) ? recording_text(whole, error) : NULL;
    bool saved = text && save_text(path, text, true, &(bool){false}, error);
    *size = saved ? recording_size(whole) : 0;
    recording_free(whole);
    free(text);
    return saved;
}

/* Adds to the error where the measurements went. Returns false. */
static bool rescue(const Recording *fresh, Error *error) {
    char *text = recording_text(fresh, &(Error){0});
    Phrase spare;
    if (text && save_spare(text, ".json", &spare))
        error_work(error, "%.250s; the new figures are kept in %s", error->message, spare.text);
    else if (text && fputs(text, stdout) >= 0 && fflush(stdout) == 0)
        error_work(error, "%.330s; the new figures are on standard output", error->message);
    free(text);
    return false;
}

bool command_record(Options *options, Error *error) {
    const char *path = options->output_name;
    RecordJob job = {.gpu = gpu_start(options->gpu)};
    if (!job.gpu)
        return error_no_memory(error);
    Hardware hardware;
    int size = 0;
    /* The first store finds a path that cannot be written, before the time is spent. */
    bool done = gpu_await_hardware(job.gpu, &hardware, error) &&
                (job.recording = recording_new(&hardware, error)) && plan(&job, options, error) &&
                (job.settings.count > 0 || error_input(error, "none of these settings is valid")) &&
                store(job.recording, path, &size, error) && measure(&job, options, error) &&
                (store(job.recording, path, &size, error) || rescue(job.recording, error));
    if (done)
        printf("The recording holds %s.\n", word_plural(size, "setting").text);
    gpu_stop(job.gpu);
    recording_free(job.recording);
    for (int i = 0; i < job.pattern_count; i++)
        pattern_free(job.patterns[i]);
    free(job.settings.items);
    return done;
}
