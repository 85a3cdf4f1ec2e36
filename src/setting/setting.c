#include "coalex/setting/setting.h"

#include "coalex/warp/pattern.h"

#include <string.h>

/* The cache mode follows the kernel's own controls, but for the last few. */
static Controls controls_of_kernel(const Setting *setting) {
    int own[MAX_KERNEL_CONTROLS], count = kernel_controls(setting->kernel, &setting->choices, own);
    Controls controls = {0};
    for (int i = 0; i < count; i++) {
        if (own[i] == CHOICE_L2)
            controls.ids[controls.count++] = KNOB_CACHE;
        controls.ids[controls.count++] = KNOB_COUNT + own[i];
    }
    if (count == 0)
        controls.ids[controls.count++] = KNOB_CACHE;
    return controls;
}

static bool kernel_has_control(const Setting *setting, int control) {
    if (control < KNOB_COUNT || !*control_name(setting, control))
        return control == KNOB_CACHE;
    Controls controls = controls_of_kernel(setting);
    for (int i = 0; i < controls.count; i++)
        if (controls.ids[i] == control)
            return true;
    return false;
}

Controls setting_controls(const Setting *setting) {
    if (setting->kernel)
        return controls_of_kernel(setting);
    Controls controls = {0};
    for (int param = 0; setting->pattern && param < setting->pattern->param_count; param++)
        controls.ids[controls.count++] = KNOB_COUNT + param;
    for (int knob = 0; knob < KNOB_COUNT; knob++)
        if (setting_has_control(setting, knob))
            controls.ids[controls.count++] = knob;
    return controls;
}

bool setting_has_control(const Setting *setting, int control) {
    if (setting->kernel)
        return kernel_has_control(setting, control);
    if (control >= KNOB_COUNT)
        return setting->pattern && control - KNOB_COUNT < setting->pattern->param_count;
    if (setting->pattern)
        return control == KNOB_CACHE || control == KNOB_PREFETCH;
    return control != KNOB_WIDTH || knobs_spread(setting->knobs.value) == SPREAD_ROWS;
}

bool setting_find_control(const Setting *setting, const char *name, int *control, Error *error) {
    Controls controls = setting_controls(setting);
    if (setting_is_knobs(setting) && !setting_has_control(setting, KNOB_WIDTH))
        controls.ids[controls.count++] = KNOB_WIDTH;
    Suggestion suggestion = {.typed = name};
    Phrase names = {0};
    for (int i = 0; i < controls.count; i++) {
        *control = controls.ids[i];
        if (strcmp(name, control_name(setting, *control)) == 0)
            return true;
        suggestion_offer(&suggestion, control_name(setting, *control));
        phrase_add_item(&names, "%s", control_name(setting, *control));
    }
    /* A kernel's names are known only once it has compiled, which may need this one. */
    bool is_open = setting->kernel && (controls.count == 1 || strcmp(name, "kernel") == 0);
    int claimed = is_open ? kernel_control_claim(setting->kernel, name) : NONE;
    *control = KNOB_COUNT + claimed;
    if (claimed != NONE)
        return true;
    return error_input(error, "no knob or param is named '%.40s'; the names are %.250s%s", name,
                       names.text, suggestion_phrase(&suggestion).text);
}

bool setting_equal(const Setting *a, const Setting *b) {
    if (!settings_share_subject(a, b) || memcmp(&a->knobs, &b->knobs, sizeof a->knobs) != 0)
        return false;
    Controls controls = setting_controls(a);
    for (const int *control = controls.ids; control < controls.ids + controls.count; control++)
        if ((control_is_given(a, *control) || control_is_given(b, *control)) &&
            control_value(a, *control) != control_value(b, *control))
            return false;
    return true;
}

Bindings setting_bindings(const Setting *setting) {
    if (!setting->pattern)
        return (Bindings){0};
    Bindings bindings = setting->params;
    bindings.cache = (CacheMode)setting->knobs.value[KNOB_CACHE];
    bindings.prefetch = (int)setting->knobs.value[KNOB_PREFETCH];
    return bindings;
}

bool control_assign(Setting *setting, int control, const char *text, Error *error) {
    int64_t value = 0;
    if (control_parse(setting, control, text, &value, error)) {
        control_set(setting, control, value);
        return true;
    }
    if (control >= KNOB_COUNT && !setting->kernel)
        error_input(error, "%s: %s", control_name(setting, control), error->message);
    return false;
}

bool setting_assign(Setting *setting, const char *text, Error *error) {
    const char *equals = strchr(text, '=');
    int control = 0;
    if (!equals)
        return error_input(error, "a value is given as NAME=VALUE, such as N=1024, not '%.40s'",
                           text);
    Word name = word_format("%.*s", (int)strcspn(text, " ="), text);
    return setting_find_control(setting, name.text, &control, error) &&
           control_assign(setting, control, equals + 1, error);
}

const char *setting_subject_name(const Setting *setting) {
    const Pattern *pattern = setting->pattern;
    if (setting_is_knobs(setting))
        return "knobs";
    if (setting->kernel && kernel_file_revision(setting->kernel))
        return kernel_file_revision(setting->kernel);
    if (setting->kernel)
        return kernel_file_path(setting->kernel) ? kernel_file_path(setting->kernel) : "pasted";
    if (pattern->origin)
        return pattern->origin;
    return *pattern->label.text ? pattern->label.text : "stdin";
}

/* A kernel's controls are numbered as they stand on the screen. */
static int number_of(const Setting *setting, int control) {
    if (!setting->kernel)
        return control - KNOB_COUNT + 1;
    Controls controls = setting_controls(setting);
    for (int i = 0, number = 0; i < controls.count; i++) {
        number += controls.ids[i] >= KNOB_COUNT;
        if (controls.ids[i] == control)
            return number;
    }
    return NONE;
}

char control_key(const Setting *setting, int control) {
    if (control < KNOB_COUNT)
        return knob_table[control].key;
    int number = number_of(setting, control);
    return (char)(number >= 1 && number <= 9 ? '0' + number : 0);
}
