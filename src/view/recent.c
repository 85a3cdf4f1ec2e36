/* The current result above the last few. */
#include "parts.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_ROWS = 40, WIDTH_FOR_NAMES = 30, WIDTH_FOR_BARS = 56 };
enum { COST_WIDTH = 5, TIME_WIDTH = 9, GBPS_WIDTH = 7 };

typedef struct {
    bool patterns;
    bool controls[MAX_CONTROLS];
} Differences;

static void note_differences(Differences *differences, const Setting *a, const Setting *b) {
    if (!settings_share_subject(a, b)) {
        differences->patterns = true;
        return;
    }
    Controls controls = setting_controls(a);
    for (const int *control = controls.ids; control < controls.ids + controls.count; control++) {
        bool only_follows = !control_is_given(a, *control) && !control_is_given(b, *control);
        if (!only_follows && control_value(a, *control) != control_value(b, *control))
            differences->controls[*control] = true;
    }
}

static Word control_item(const Setting *setting, int control) {
    int64_t value = control_value(setting, control);
    if (control == KNOB_ELEM)
        return control_words(setting, control, value);
    if (control == KNOB_MAP || control == KNOB_OP)
        return control_text(setting, control, value);
    return word_format("%s %s", control_label(setting, control),
                       control_text(setting, control, value).text);
}

static Phrase describe(const Setting *setting, const Differences *differences) {
    Phrase text = {0};
    for (int control = 0; control < MAX_CONTROLS; control++)
        if (differences->controls[control] && setting_has_control(setting, control))
            phrase_add_item(&text, "%s", control_item(setting, control).text);
    if (!differences->patterns || (setting_is_knobs(setting) && *text.text))
        return text;
    return phrase_format("%s%s%s", setting_subject_name(setting), *text.text ? ", " : "",
                         text.text);
}

Phrase setting_difference(const Setting *setting, const Setting *other) {
    Differences differences = {0};
    note_differences(&differences, setting, other);
    return describe(setting, &differences);
}

static bool in_shared_memory(const Setting *setting) {
    return setting_is_knobs(setting) && setting->knobs.value[KNOB_FOOTPRINT] == HOME_SHARED;
}

/* Of a mean request: its sectors, or its wavefronts in a launch that has only those. */
static Word request_cost_words(const Outcome *outcome) {
    const Summary *summary = &outcome->summary;
    double mean = (summary->sectors + summary->repeats) / summary->requests;
    if (summary->counted && mean > 0)
        return word_format("%.*f", fabs(mean - round(mean)) < 0.05 ? 0 : 1, mean);
    if (!setting_is_knobs(&outcome->setting))
        return (Word){0};
    if (in_shared_memory(&outcome->setting))
        return word_format("%d wf", summary->first_cost.wavefronts);
    return word_format("%d", summary->first_cost.sectors);
}

/* Where the user owns the launch, rows compare by time: a better kernel may move fewer bytes. */
typedef struct {
    bool by_time, shows_predictions, shows_cost;
    int name_width, end, bar_width;
    double longest; /* bar */
} Columns;

static double bar_length(const Columns *columns, const Summary *summary) {
    return columns->by_time ? summary_time_us(summary) : summary_gbps(summary);
}

static Columns columns_for(Canvas canvas, const Screen *screen) {
    Columns columns = {.by_time = !setting_is_knobs(&screen->report->setting),
                       .shows_predictions = screen->no_gpu || screen->report->options.recording,
                       .end = canvas.width - 1};
    if (canvas.width >= WIDTH_FOR_BARS) {
        columns.bar_width = canvas.width / (columns.by_time ? 5 : 3);
        columns.end -= columns.bar_width + 1;
    }
    columns.shows_cost = !columns.by_time || columns.bar_width > 0;
    columns.name_width = columns.end - GBPS_WIDTH - (columns.by_time ? TIME_WIDTH : 0) -
                         (columns.shows_cost ? COST_WIDTH : 0);
    return columns;
}

static void draw_row(Canvas canvas, const Columns *columns, const Outcome *outcome,
                     const char *name, bool is_current) {
    const Summary *summary = &outcome->summary;
    Role role = is_current ? ROLE_STRONG : ROLE_TEXT;
    if (!*name)
        name = is_current ? "now" : "before";
    canvas_print(canvas_part(canvas, 0, 0, columns->name_width, 1), 0, 0, role, "%s %s",
                 is_current ? ">" : " ", name);
    if (columns->shows_cost)
        canvas_print_right(canvas, columns->name_width + COST_WIDTH, 0, role,
                           request_cost_words(outcome).text);
    double length = bar_length(columns, summary);
    if (!(length > 0) || (!summary->measured && !columns->shows_predictions)) {
        canvas_print_right(canvas, columns->end, 0, ROLE_DIM, "-");
        return;
    }
    if (!summary->measured)
        role = ROLE_PREDICTED;
    if (columns->by_time)
        canvas_print_right(
            canvas, columns->end - GBPS_WIDTH, 0, role,
            word_format("%s%s", summary->measured ? "" : "~", word_duration(length).text).text);
    if (summary_gbps(summary) > 0)
        canvas_print_right(canvas, columns->end, 0, role, marked_gbps(summary).text);
    canvas_repeat(canvas, columns->end + 1, 0, summary->measured ? ROLE_MEASURED : ROLE_PREDICTED,
                  L'■', (int)ceil(columns->bar_width * length / columns->longest));
}

static void draw_column_names(Canvas canvas, const Columns *columns, const Setting *setting) {
    const char *cost = in_shared_memory(setting) ? " wavefronts" : " sectors";
    Word names =
        word_format("%s%*s%*s ", columns->shows_cost ? cost : "", columns->by_time ? TIME_WIDTH : 0,
                    columns->by_time ? "time" : "", GBPS_WIDTH, "GB/s");
    if (canvas.width >= WIDTH_FOR_NAMES)
        canvas_print_right(canvas, columns->end + 1, 0, ROLE_DIM, names.text);
}

static bool is_earlier_version(const Setting *setting, const Setting *now) {
    return !settings_share_subject(setting, now) &&
           strcmp(setting_subject_name(setting), setting_subject_name(now)) == 0;
}

void draw_recent(Canvas canvas, const Screen *screen) {
    if (screen->tour && screen->tour->hides_figure)
        return;
    Canvas body = canvas_heading(canvas, ROLE_STRONG, "Recent");
    Columns columns = columns_for(canvas, screen);
    draw_column_names(canvas, &columns, &screen->report->setting);
    Outcome now = {screen->report->setting, report_summary(screen->report)}, pin;
    const Outcome *rows[MOST_ROWS] = {&now};
    int known = 1;
    for (; known < MOST_ROWS && known <= screen->recent_count; known++)
        rows[known] = &screen->recent[known - 1];
    bool lists_pin = screen->tour && screen->pinned && known == 1;
    if (lists_pin) {
        pin = (Outcome){screen->pinned->setting, report_summary(screen->pinned)};
        rows[known++] = &pin;
    }
    int count = MIN(body.height, known);
    Differences differences = {0};
    for (int i = 0; i < count; i++) {
        note_differences(&differences, &rows[i]->setting, &rows[MAX(i - 1, 0)]->setting);
        columns.longest = fmax(columns.longest, bar_length(&columns, &rows[i]->summary));
    }
    /* Where the names would be cut off, each row gives only the change that led to it. */
    bool fit = true;
    for (int i = 0; i < count; i++)
        fit &= 2 + text_width(describe(&rows[i]->setting, &differences).text) <= columns.name_width;
    for (int i = 0; i < count; i++) {
        const Setting *setting = &rows[i]->setting;
        const Outcome *neighbour = rows[i + 1 < known ? i + 1 : MAX(i - 1, 0)];
        Phrase name = describe(setting, &differences);
        if (!fit && !lists_pin)
            name = setting_difference(setting, &neighbour->setting);
        if (is_earlier_version(setting, &now.setting))
            name = phrase_format("earlier %s", name.text);
        draw_row(canvas_take_rows(&body, 1), &columns, rows[i], name.text, i == 0);
    }
}
