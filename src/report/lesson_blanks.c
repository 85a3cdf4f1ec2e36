/* The figures that a lesson's text can quote. */
#include "coalex/lesson.h"

#include <math.h>
#include <string.h>

#define BASELINE_PREFIX "base."

static const Word unknown = {"..."};

static Word gbps(const Report *report) {
    if (report->state == MEASURE_TIMED)
        return word_format("%s GB/s", word_figure(timing_gbps(&report->timing)).text);
    if (report->state == MEASURE_WAITING || !report->prediction)
        return unknown;
    return word_format("a predicted %s GB/s", word_figure(report_predicted_gbps(report)).text);
}

static Word peak(const Report *report) {
    return word_format("%s GB/s", word_figure(report->hardware.peak_gbps).text);
}

static Word share(const Report *report) {
    Summary summary = report_summary(report);
    double of_peak = report->state == MEASURE_WAITING
                         ? NAN
                         : summary_gbps(&summary) / report->hardware.peak_gbps;
    return isnan(of_peak) ? unknown : word_percent(of_peak);
}

static Word sectors(const Report *report) {
    return word_plural(report->first_cost.sectors, "sector");
}

static Word ideal(const Report *report) {
    return word_format("%d", report->first_cost.ideal_sectors);
}

static Word lines(const Report *report) {
    return word_plural(report->first_cost.lines, "line");
}

static Word transactions(const Report *report) {
    Transactions moved = report_transactions(report, report_generation(report));
    return transactions_summary(&moved);
}

static Word gpu(const Report *report) {
    return *report->hardware.name ? hardware_short_name(&report->hardware)
           : report->prediction   ? report_predicted_gpu(report)
                                  : unknown;
}

static const struct {
    const char *name;
    Word (*fill)(const Report *report);
} blanks[] = {{"gbps", gbps},
              {"peak", peak},
              {"share", share},
              {"sectors", sectors},
              {"ideal", ideal},
              {"lines", lines},
              {"transactions", transactions},
              {"gpu", gpu}};

static Word ratio(const Report *report, const Report *baseline) {
    Summary ours = report_summary(report), theirs = report_summary(baseline);
    double value = summary_gbps(&ours) / summary_gbps(&theirs);
    if (isnan(value) || report->state == MEASURE_WAITING || baseline->state == MEASURE_WAITING)
        return unknown;
    return word_format("%.2fx", value);
}

/* The length of the "{name}" that starts the text, or 0. */
static int read_blank(const char *text, char name[32]) {
    int length = 0;
    return *text == '{' && sscanf(text, "{%31[A-Za-z._-]}%n", name, &length) == 1 ? length : 0;
}

static bool is_of_baseline(const char *name) {
    return strncmp(name, BASELINE_PREFIX, strlen(BASELINE_PREFIX)) == 0;
}

static int find_blank(const char *name) {
    for (int i = 0; i < COUNT_OF(blanks); i++)
        if (strcmp(name + (is_of_baseline(name) ? strlen(BASELINE_PREFIX) : 0), blanks[i].name) ==
            0)
            return i;
    return NONE;
}

const char *lesson_bad_blank(const char *text, bool has_baseline, Phrase *valid) {
    *valid = (Phrase){0};
    for (int i = 0; i < COUNT_OF(blanks); i++)
        phrase_append(valid, "%s, ", blanks[i].name);
    phrase_append(valid, "and after an against line, ratio and " BASELINE_PREFIX "NAME");
    for (char name[32]; *text; text++) {
        if (!read_blank(text, name))
            continue;
        bool compares = strcmp(name, "ratio") == 0;
        if ((!compares && find_blank(name) == NONE) ||
            ((compares || is_of_baseline(name)) && !has_baseline))
            return text;
    }
    return NULL;
}

static Word filled_blank(const char *name, const Report *report, const Report *baseline) {
    if (strcmp(name, "ratio") == 0)
        return baseline ? ratio(report, baseline) : unknown;
    const Report *subject = is_of_baseline(name) ? baseline : report;
    return subject && find_blank(name) != NONE ? blanks[find_blank(name)].fill(subject) : unknown;
}

StepText lesson_fill(const char *text, const Report *report, const Report *baseline) {
    StepText filled = {0};
    for (size_t used = 0; *text && used + sizeof(Word) < sizeof filled.text;) {
        char name[32];
        int length = read_blank(text, name);
        if (length > 0)
            used += (size_t)sprintf(filled.text + used, "%s",
                                    filled_blank(name, report, baseline).text);
        else
            filled.text[used++] = *text;
        text += length > 0 ? length : 1;
    }
    return filled;
}
