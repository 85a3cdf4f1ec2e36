/* A sweep's rows, for people and for programs. */
#include "coalex/report/sweep.h"

#include "coalex/report/report.h"
#include "coalex/store/json.h"

#include <math.h>
#include <string.h>
#include <sys/param.h>

typedef enum {
    REQUESTS,
    SECTORS,
    IDEAL_SECTORS,
    LINES,
    USEFUL_BYTES,
    SECTORS_A_REQUEST,
    LINES_A_REQUEST,
    EFFICIENCY,
    TIME,
    GBPS,
    NOISE,
    PEAK_SHARE,
    PREDICTED_GBPS,
    EXACT, /* these two are words */
    SOURCE,
    MARGIN,
    PREDICTED_TIME,
    SHARED_REQUESTS,
    WAVEFRONTS,
    IDEAL_WAVEFRONTS,
    WAVEFRONTS_A_REQUEST,
    REPEATS,
    FIGURE_COUNT,
} Figure;

static Word word_decimal(double value) {
    return word_format("%.2f", value);
}

/* In the order of CSV, where new columns go last. */
static const struct {
    const char *name;
    const char *heading; /* for people; NULL for a count */
    Word (*show)(double);
} columns[FIGURE_COUNT] = {
    [REQUESTS] = {"requests", NULL, NULL},
    [SECTORS] = {"sectors", NULL, NULL},
    [IDEAL_SECTORS] = {"ideal_sectors", NULL, NULL},
    [LINES] = {"lines", NULL, NULL},
    [USEFUL_BYTES] = {"useful_bytes", NULL, NULL},
    [SECTORS_A_REQUEST] = {"sectors_per_request", "sectors/req", word_decimal},
    [LINES_A_REQUEST] = {"lines_per_request", "lines/req", word_decimal},
    [EFFICIENCY] = {"efficiency", "ideal/sectors", word_percent},
    [TIME] = {"time_us", "time", word_duration},
    [GBPS] = {"gbps", "GB/s", word_figure},
    [NOISE] = {"noise", "noise", word_percent},
    [PEAK_SHARE] = {"peak_share", "of peak", word_percent},
    [PREDICTED_GBPS] = {"predicted_gbps", "predicted GB/s", word_figure},
    [EXACT] = {"exact", NULL, NULL},
    [SOURCE] = {"source", NULL, NULL},
    [MARGIN] = {"margin", "margin", word_percent},
    [PREDICTED_TIME] = {"predicted_time_us", "predicted time", word_duration},
    [SHARED_REQUESTS] = {"shared_requests", NULL, NULL},
    [WAVEFRONTS] = {"wavefronts", NULL, NULL},
    [IDEAL_WAVEFRONTS] = {"ideal_wavefronts", NULL, NULL},
    [WAVEFRONTS_A_REQUEST] = {"wavefronts_per_request", "wavefronts/req", word_decimal},
    [REPEATS] = {"repeats", NULL, NULL},
};

static bool is_measured(Figure figure) {
    return figure >= TIME && figure <= PEAK_SHARE;
}

static double figure_of(const Summary *row, Figure figure) {
    const double figures[FIGURE_COUNT] = {
        [REQUESTS] = row->requests,
        [SECTORS] = row->sectors,
        [IDEAL_SECTORS] = row->ideal_sectors,
        [LINES] = row->lines,
        [USEFUL_BYTES] = row->useful_bytes,
        [SECTORS_A_REQUEST] = (row->sectors + row->repeats) / row->requests,
        [LINES_A_REQUEST] = row->lines / row->requests,
        [EFFICIENCY] = row->ideal_sectors / (row->sectors + row->repeats),
        [TIME] = row->timing.time_us,
        [GBPS] = timing_gbps(&row->timing),
        [NOISE] = row->timing.launches > 1 ? row->timing.noise : NAN,
        [PEAK_SHARE] = row->peak_share,
        [PREDICTED_GBPS] = row->measured ? NAN : summary_gbps(row),
        [MARGIN] = row->margin,
        [PREDICTED_TIME] = row->measured ? NAN : row->predicted_us,
        [SHARED_REQUESTS] = row->shared_requests,
        [WAVEFRONTS] = row->wavefronts,
        [IDEAL_WAVEFRONTS] = row->ideal_wavefronts,
        [WAVEFRONTS_A_REQUEST] = row->wavefronts / row->shared_requests,
        [REPEATS] = row->repeats,
    };
    if (!(is_measured(figure) ? row->measured : row->counted))
        return NAN;
    return columns[figure].heading ? figures[figure]
                                   : rounded_to_margin(figures[figure], row->margin);
}

typedef struct {
    Figure figures[FIGURE_COUNT];
    int count;
} Columns;

static void add_columns(Columns *chosen, bool wanted, Figure first, Figure last) {
    for (Figure figure = first; wanted && figure <= last; figure++)
        chosen->figures[chosen->count++] = figure;
}

static Columns columns_of(const Sweep *sweep, Format format) {
    Columns chosen = {0};
    if (format == FORMAT_CSV) {
        add_columns(&chosen, true, REQUESTS, FIGURE_COUNT - 1);
        return chosen;
    }
    bool predicts = !sweep->measures || sweep->recording;
    bool by_time = !setting_is_knobs(&sweep->base);
    add_columns(&chosen, sweep->uses[SPACE_GLOBAL], SECTORS_A_REQUEST, EFFICIENCY);
    add_columns(&chosen, sweep->uses[SPACE_SHARED], WAVEFRONTS_A_REQUEST, WAVEFRONTS_A_REQUEST);
    add_columns(&chosen, sweep->measures, TIME, PEAK_SHARE);
    add_columns(&chosen, predicts && by_time, PREDICTED_TIME, PREDICTED_TIME);
    add_columns(&chosen, predicts, PREDICTED_GBPS, PREDICTED_GBPS);
    return chosen;
}

static int axis_width(const Sweep *sweep, int index) {
    const Axis *axis = &sweep->axes[index];
    size_t width = strlen(control_name(&sweep->base, axis->control));
    for (int i = 0; i < axis->count; i += i < 16 || i >= axis->count - 2 ? 1 : axis->count - 2 - i)
        width = MAX(width, strlen(control_text(&sweep->base, axis->control, axis->values[i]).text));
    return (int)width;
}

static void write_cell(FILE *out, Format format, bool first, int width, const char *text) {
    if (format == FORMAT_CSV)
        fprintf(out, "%s%s", first ? "" : ",", text);
    else if (format == FORMAT_MARKDOWN)
        fprintf(out, "%s %s |", first ? "|" : "", text);
    else
        fprintf(out, "%s%*s", first ? "" : "  ", width, text);
}

static Word figure_text(const Summary *row, Figure figure, Format format) {
    if (figure == EXACT)
        return row->counted ? word_format("%s", row->exact ? "true" : "false") : (Word){0};
    if (figure == SOURCE)
        return row->measured ? word_format("%s", timing_source(&row->timing)) : (Word){0};
    double value = figure_of(row, figure);
    if (isnan(value))
        return word_format("%s", format == FORMAT_CSV ? "" : "-");
    if (format != FORMAT_CSV)
        return columns[figure].show(value);
    return word_format(columns[figure].heading ? "%.6g" : "%.0f", value);
}

enum { HEADINGS = -1, ALIGNMENTS = -2 };

/* `point` is a row, HEADINGS, or Markdown's row of ALIGNMENTS. */
static void write_line(FILE *out, const Sweep *sweep, int point, Format format) {
    for (int axis = 0; axis < sweep->axis_count; axis++) {
        int control = sweep->axes[axis].control;
        Word text = point >= 0
                        ? control_text(&sweep->base, control, sweep_value(sweep, point, axis))
                        : word_format(format == FORMAT_MARKDOWN ? "`%s`" : "%s",
                                      control_name(&sweep->base, control));
        write_cell(out, format, axis == 0, axis_width(sweep, axis),
                   point == ALIGNMENTS ? "---:" : text.text);
    }
    Columns chosen = columns_of(sweep, format);
    for (int i = 0; i < chosen.count; i++) {
        Figure figure = chosen.figures[i];
        const char *heading = format == FORMAT_CSV ? columns[figure].name : columns[figure].heading;
        if (format != FORMAT_CSV && figure == GBPS && sweep->recording)
            heading = "recorded GB/s";
        Word text = point >= 0 ? figure_text(&sweep->points[point], figure, format)
                               : word_format("%s", point == HEADINGS ? heading : "---:");
        write_cell(out, format, false, MAX((int)strlen(heading), 7), text.text);
    }
    fputc('\n', out);
}

void sweep_write_head(FILE *out, const Sweep *sweep, Format format) {
    if (format == FORMAT_JSON)
        fprintf(out, "{\"format\": %d, \"rows\": [", REPORT_FORMAT);
    else
        write_line(out, sweep, HEADINGS, format);
    if (format == FORMAT_MARKDOWN)
        write_line(out, sweep, ALIGNMENTS, format);
}

bool sweep_write_row(FILE *out, const Sweep *sweep, int point, Format format, Error *error) {
    if (format != FORMAT_JSON) {
        write_line(out, sweep, point, format);
        return true;
    }
    json_t *setting = json_object(), *row = json_pack("{so}", "setting", setting);
    for (int axis = 0; row && axis < sweep->axis_count; axis++)
        json_object_set_new(
            setting, control_name(&sweep->base, sweep->axes[axis].control),
            json_control(&sweep->base, sweep->axes[axis].control, sweep_value(sweep, point, axis)));
    const Summary *summary = &sweep->points[point];
    for (Figure figure = 0; figure < FIGURE_COUNT; figure++)
        if (figure != EXACT && figure != SOURCE)
            json_object_set_new(row, columns[figure].name, json_figure(figure_of(summary, figure)));
    json_object_set_new(row, "exact",
                        summary->counted ? json_boolean(summary->exact) : json_null());
    fputs(point ? ",\n  " : "\n  ", out);
    return json_write(out, row, 0, error);
}

static void write_margin(FILE *out, const Sweep *sweep) {
    double margin = 0;
    int sampled = 0;
    for (const Summary *row = sweep->points; row < sweep->points + sweep->done; row++) {
        margin = fmax(margin, row->margin);
        sampled += row->counted && !row->exact;
    }
    if (sampled > 0)
        fprintf(out, "\nThe counts of %s are from samples, within %s.\n",
                word_plural(sampled, "row").text, word_margin(margin).text);
}

bool sweep_write_foot(FILE *out, const Sweep *sweep, Format format, Error *error) {
    if (format == FORMAT_TEXT || format == FORMAT_MARKDOWN)
        write_margin(out, sweep);
    /* A post names a predicted card in its own words. */
    if ((format == FORMAT_TEXT || (format == FORMAT_MARKDOWN && sweep->measures)) &&
        sweep_origin_is_doubtful(sweep))
        fprintf(out, "\nFigures are %s.\n", sweep_origin(sweep).text);
    if (format != FORMAT_JSON)
        return true;
    fprintf(out, "\n], \"complete\": %s, \"source\": %s, \"device\": ",
            sweep->done == sweep->point_count ? "true" : "false",
            sweep->recording  ? "\"recorded\""
            : sweep->measures ? "\"live\""
                              : "null");
    bool written = json_write(out, json_device(&sweep->hardware), JSON_ENCODE_ANY, error);
    fputs("}\n", out);
    return written;
}

bool sweep_write_table(FILE *out, const Sweep *sweep, Format format, Error *error) {
    sweep_write_head(out, sweep, format);
    for (int point = 0; point < sweep->done; point++)
        if (!sweep_write_row(out, sweep, point, format, error))
            return false;
    return sweep_write_foot(out, sweep, format, error);
}
