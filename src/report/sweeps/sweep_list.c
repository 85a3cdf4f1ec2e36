/* A sweep's lists of values, as --vary spells them. */
#include "coalex/report/sweep.h"

#include "coalex/warp/pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const Setting *setting;
    int control;
    int64_t *values; /* room for MAX_SWEEP_POINTS */
    int count;
} List;

static bool append(List *list, int64_t value, Error *error) {
    if (list->count == MAX_SWEEP_POINTS)
        return error_input(error, "the sweep has more than the limit of %s points",
                           word_count(MAX_SWEEP_POINTS).text);
    list->values[list->count++] = value;
    return true;
}

/* A range keeps only the values that a knob has: elem=1..16 skips 5. */
static bool is_valid(int control, int64_t value) {
    return control >= KNOB_COUNT || knob_has_value((KnobId)control, value);
}

/* range = FIRST ".." LAST [":" STEP | ":x" FACTOR]; LAST is included */
static bool parse_range(List *list, const char *first_text, char *rest, Error *error) {
    char *last_text = strsep(&rest, ":");
    bool multiplies = rest && *rest == 'x';
    int64_t value = 0, last = 0, step = 1;
    if (!control_parse(list->setting, list->control, first_text, &value, error) ||
        !control_parse(list->setting, list->control, last_text, &last, error) ||
        (rest && !pattern_constant(rest + multiplies, &step, error)))
        return false;
    if (last < value || step < 1 + multiplies || (multiplies && value < 1))
        return error_input(error, "a range must rise, as in 1..32, 0..64:8 or 1..1024:x2");
    for (bool overflows = false; value <= last && !overflows;) {
        if (is_valid(list->control, value) && !append(list, value, error))
            return false;
        overflows = multiplies ? __builtin_mul_overflow(value, step, &value)
                               : __builtin_add_overflow(value, step, &value);
    }
    return true;
}

static bool parse_list(List *list, char *text, Error *error) {
    for (char *item = NULL; (item = strsep(&text, ","));) {
        item += strspn(item, " ");
        char *dots = strstr(item, "..");
        int64_t value = 0;
        if (dots)
            *dots = '\0';
        if (dots ? !parse_range(list, item, dots + 2, error)
                 : !control_parse(list->setting, list->control, item, &value, error) ||
                       !append(list, value, error))
            return false;
    }
    return true;
}

bool sweep_parse_axis(Sweep *sweep, const char *text, Error *error) {
    char *values = strdupa(text), *name = strsep(&values, "=");
    List list = {.setting = &sweep->base};
    if (!values)
        return error_input(error, "--vary takes NAME=LIST, such as stride=1,2,4 or stride=1..32");
    if (!setting_find_control(&sweep->base, name, &list.control, error))
        return false;
    if (!(list.values = calloc(MAX_SWEEP_POINTS, sizeof *list.values)))
        return error_no_memory(error);
    bool added = parse_list(&list, values, error) &&
                 sweep_add_axis(sweep, list.control, list.values, list.count, error);
    free(list.values);
    return added;
}

Phrase sweep_point_name(const Sweep *sweep, int point) {
    Phrase name = {0};
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        int control = sweep->axes[axis].control;
        phrase_append(&name, "%s%s=%s", axis ? " " : "", control_name(&sweep->base, control),
                      control_text(&sweep->base, control, sweep_value(sweep, point, axis)).text);
    }
    return name;
}

/* The end of the run of evenly spaced numbers that starts at `first`. */
static int run_end(const Axis *axis, int first) {
    const int64_t *values = axis->values;
    bool named = axis->control < KNOB_COUNT && knob_table[axis->control].value_name;
    int end = first + 1;
    while (!named && end < axis->count && values[end - 1] >= 0 && values[end] > values[end - 1] &&
           values[end] - values[end - 1] == values[first + 1] - values[first])
        end++;
    return end - first > 3 ? end : first + 1;
}

Phrase sweep_command(const Sweep *sweep, const char *file) {
    Phrase command =
        setting_command(&sweep->base, sweep->measures ? "sweep" : "sweep --model", file);
    for (const Axis *axis = sweep->axes; axis < sweep->axes + sweep->axis_count; axis++) {
        const int64_t *values = axis->values;
        phrase_append(&command, " --vary %s=", control_name(&sweep->base, axis->control));
        for (int first = 0, end = 0; first < axis->count; first = end) {
            end = run_end(axis, first);
            phrase_append(&command, "%s%s", first ? "," : "",
                          control_text(&sweep->base, axis->control, values[first]).text);
            if (end - first > 1)
                phrase_append(&command, "..%" PRId64, values[end - 1]);
            if (end - first > 1 && values[first + 1] - values[first] > 1)
                phrase_append(&command, ":%" PRId64, values[first + 1] - values[first]);
        }
    }
    if (sweep->exact)
        phrase_append(&command, " --exact");
    command_append_gpu(&command, sweep->profile);
    command_append_replay(&command, sweep->recording);
    return command;
}

/* Empty if nothing held the GPU back. */
static const char *hindrance(const Sweep *sweep) {
    const char *words = "";
    for (const Summary *point = sweep->points; point < sweep->points + sweep->done; point++) {
        if (point->measured && point->timing.low_clock)
            return " at low clocks";
        if (point->measured && timing_is_disturbed(&point->timing))
            words = " beside other work";
    }
    return words;
}

bool sweep_origin_is_doubtful(const Sweep *sweep) {
    return sweep->measures ? *hindrance(sweep) != '\0'
                           : sweep->profile && !sweep->profile->calibrated;
}

Phrase sweep_origin(const Sweep *sweep) {
    if (sweep->measures)
        return phrase_format("measured%s", hindrance(sweep));
    if (!sweep->profile)
        return phrase_format("predicted");
    return phrase_format("predicted for %s", profile_gpu(sweep->profile).text);
}
