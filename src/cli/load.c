/* From the flags to a setting. */
#include "cli.h"

#include <string.h>

enum { ANY_ARCH = 1000 };

static bool set_control(Setting *setting, int control, const char *text, Error *error) {
    int64_t value = 0;
    if (control_parse(control, text, &value, error)) {
        control_set(setting, control, value);
        return true;
    }
    if (control >= KNOB_COUNT)
        error_input(error, "--set %s: %s", control_name(setting, control), error->message);
    return false;
}

static bool apply_set(Setting *setting, const char *text, Error *error) {
    const char *equals = strchr(text, '=');
    int control = 0;
    if (!equals)
        return error_input(error, "--set takes NAME=VALUE, such as N=1024, not '%.40s'", text);
    Word name = word_format("%.*s", (int)strcspn(text, " ="), text);
    return setting_find_control(setting, name.text, &control, error) &&
           set_control(setting, control, equals + 1, error);
}

bool options_load_setting(Options *options, Error *error) {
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
        if (options->knobs[knob] && !set_control(setting, knob, options->knobs[knob], error))
            return false;
    }
    for (int i = 0; i < options->set_count; i++)
        if (!apply_set(setting, options->sets[i], error))
            return false;
    /* In a sweep, a varied knob may settle a conflict. */
    return options->vary_count > 0 || setting_check(setting, ANY_ARCH, error);
}
