/* From the flags to a setting. */
#include "cli.h"

enum { ANY_ARCH = 1000 };

static bool load_recording(Options *options, Error *error) {
    if (options->model_only || options->report.counters)
        return error_input(
            error, "--replay takes its figures from the recording, so it does not go with --%s",
            options->model_only ? "model" : "counters");
    if (!(options->recording = recording_open(options->replay_name, error)))
        return false;
    options->report.recording = options->recording;
    options->hardware = *recording_hardware(options->recording);
    options->gpu.device = NONE;
    return true;
}

bool options_load_setting(Options *options, Error *error) {
    if ((options->replay_name && !load_recording(options, error)) ||
        (options->command->bit & (FOR_TOUR | FOR_RECORD) &&
         !(options->lesson = lesson_open(options->lesson_name, pane_names, error))))
        return false;
    if (options->pattern_name && !(options->pattern = pattern_open(options->pattern_name, error)))
        return false;
    Setting *setting = &options->setting;
    *setting = (Setting){.pattern = options->pattern, .knobs = knobs_initial()};
    for (int knob = 0; knob < KNOB_COUNT; knob++) {
        if (options->knobs[knob] && options->pattern && !setting_has_control(setting, knob))
            return error_input(error,
                               "--%s is a knob of the knob explorer; a pattern takes --set, "
                               "--cache and --prefetch",
                               knob_table[knob].name);
        if (options->knobs[knob] && !control_assign(setting, knob, options->knobs[knob], error))
            return false;
    }
    for (int i = 0; i < options->set_count; i++)
        if (!setting_assign(setting, options->sets[i], error))
            return false;
    /* In a sweep, a varied knob may settle a conflict. */
    return options->vary_count > 0 || setting_check(setting, ANY_ARCH, error);
}
