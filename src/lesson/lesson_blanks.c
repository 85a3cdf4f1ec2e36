/* The figures that a lesson's text can quote. */
#include "coalex/lesson/lesson.h"

#include "coalex/report/evidence.h"

#include "ratio.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#define BASELINE_PREFIX "base."

static const Word unknown = {"..."};

static Word gbps(const Report *report) {
    if (report->measurement.state == MEASURE_TIMED)
        return word_format("%s GB/s", word_figure(timing_gbps(&report->measurement.timing)).text);
    if (report->measurement.state == MEASURE_WAITING || !report->analysis.prediction)
        return unknown;
    return word_format("a predicted %s GB/s", word_figure(report_predicted_gbps(report)).text);
}

static Word peak(const Report *report) {
    double gbps = report->hardware.peak_gbps;
    if (report_evidence(report).residence == RESIDENCE_SHARED)
        gbps = hardware_shared_peak_gbps(&report->hardware);
    if (gbps > 0)
        return word_format("%s GB/s", word_figure(gbps).text);
    return *report->hardware.name ? word_format("an unknown rate") : unknown;
}

/* As in the panel: none for data in a cache, and the traffic's where bytes are shared. */
static Word share(const Report *report) {
    Evidence evidence = report_evidence(report);
    const PeakShare *of_peak = &evidence.share;
    if (evidence.residence == RESIDENCE_L1 || evidence.residence == RESIDENCE_L2)
        return word_format("no share (from %s)", evidence.residence == RESIDENCE_L2 ? "L2" : "L1");
    if (report->measurement.state == MEASURE_WAITING || !evidence.prediction)
        return unknown;
    if (of_peak->kind == SHARE_NONE)
        return word_format("an unknown share");
    const char *mark = evidence.timing ? "" : "a predicted ";
    if (of_peak->kind == SHARE_USEFUL || of_peak->kind == SHARE_SHARED_USEFUL)
        return word_format("%s%s", mark, word_percent(of_peak->value).text);
    const char *source = of_peak->basis == BASIS_COUNTED ? ", counted" : ", by the model";
    return word_format("%s%.0f%%%s (%s traffic%s)", mark, 100 * of_peak->value,
                       of_peak->at_least ? " or more" : "",
                       of_peak->kind == SHARE_DRAM ? "DRAM's" : "the banks'",
                       evidence.timing ? source : "");
}

static Word duration(const Report *report) {
    Summary summary = report_summary(report);
    if (report->measurement.state == MEASURE_WAITING || isnan(summary_time_us(&summary)))
        return unknown;
    return word_format("%s%s", summary.measured ? "" : "a predicted ",
                       word_duration(summary_time_us(&summary)).text);
}

static Word sectors(const RequestCost *cost) {
    return word_plural(cost->sectors, "sector");
}

static Word wavefronts(const RequestCost *cost) {
    return word_plural(cost->wavefronts, "wavefront");
}

static Word ideal(const RequestCost *cost) {
    return word_format("%d", cost->ideal_sectors + cost->ideal_wavefronts);
}

static Word lines(const RequestCost *cost) {
    return word_plural(cost->lines, "line");
}

static Word transactions(const Report *report) {
    Transactions moved = report_transactions(report, report_generation(report));
    return transactions_summary(&moved);
}

static Word gpu(const Report *report) {
    if (*report->hardware.name)
        return hardware_short_name(&report->hardware);
    return report->analysis.prediction ? report_predicted_gpu(report) : unknown;
}

static const struct {
    const char *name;
    Word (*fill)(const Report *report);
    Word (*of_request)(const RequestCost *cost); /* instead */
} blanks[] = {
    {"gbps", gbps, NULL},   {"time", duration, NULL},   {"peak", peak, NULL},
    {"share", share, NULL}, {"sectors", NULL, sectors}, {"wavefronts", NULL, wavefronts},
    {"ideal", NULL, ideal}, {"lines", NULL, lines},     {"transactions", transactions, NULL},
    {"gpu", gpu, NULL}};

static bool is_comparison(const char *name) {
    return strcmp(name, "ratio") == 0 || strcmp(name, "speedup") == 0;
}

/* Of GB/s, or for a speedup of times. */
double lesson_ratio(const Report *report, const Report *baseline, bool is_speedup) {
    if (report->measurement.state == MEASURE_WAITING ||
        baseline->measurement.state == MEASURE_WAITING)
        return NAN;
    Summary ours = report_summary(report), theirs = report_summary(baseline);
    if (is_speedup && ours.by_time && theirs.by_time)
        return summary_time_us(&theirs) / summary_time_us(&ours);
    return summary_gbps(&ours) / summary_gbps(&theirs);
}

static Word ratio(const Report *report, const Report *baseline, bool is_speedup) {
    double value = lesson_ratio(report, baseline, is_speedup);
    if (isnan(value))
        return unknown;
    Summary ours = report_summary(report), theirs = report_summary(baseline);
    static const char *const by_number_measured[] = {"a predicted ", "a partly predicted ", ""};
    return word_format("%s%.2fx", by_number_measured[ours.measured + theirs.measured], value);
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

/* Other braces are prose, so that a lesson can quote code. */
static bool is_unclosed_blank(const char *text) {
    return *text == '{' && isalpha((unsigned char)text[1]) &&
           text[1 + strcspn(text + 1, "{}")] != '}';
}

static Phrase unknown_blank_fault(const char *name) {
    Phrase fault = phrase_format("no blank is named {%s}; the blanks are ", name);
    for (int i = 0; i < COUNT_OF(blanks); i++)
        phrase_append(&fault, "%s, ", blanks[i].name);
    phrase_append(&fault, "ratio, speedup and " BASELINE_PREFIX "NAME");
    return fault;
}

/* Empty if there is none. */
static Phrase blank_fault(const char *name, bool has_baseline, bool in_question) {
    bool compares = is_comparison(name);
    if (!compares && find_blank(name) == NONE)
        return unknown_blank_fault(name);
    if (in_question && (compares || strcmp(name, "gbps") == 0 || strcmp(name, "time") == 0 ||
                        strcmp(name, "share") == 0))
        return phrase_format("{%s} would give away the hidden figure; move it to a say line", name);
    if ((compares || is_of_baseline(name)) && !has_baseline)
        return phrase_format("{%s} needs an against line earlier in this step", name);
    return (Phrase){0};
}

const char *lesson_bad_blank(const char *text, bool has_baseline, bool in_question, Phrase *fault) {
    *fault = (Phrase){0};
    for (char name[32]; *text; text++) {
        if (read_blank(text, name))
            *fault = blank_fault(name, has_baseline, in_question);
        else if (is_unclosed_blank(text))
            *fault = phrase_format("this blank has no closing }");
        if (*fault->text)
            return text;
    }
    return NULL;
}

/* The worst of the step's access. Without one it is the launch's first request, or for wavefronts
 * its worst in shared memory. NULL until that is known. */
static const RequestCost *quoted_request(const Report *report, int access, bool is_shared) {
    const Counts *counts = report->analysis.counts;
    if (access == NONE && !is_shared)
        return &report->shown.first_cost;
    if (!counts || access >= report->build.program->site_count)
        return NULL;
    return access == NONE ? &counts->shared.worst_cost : &counts->accesses[access].worst_cost;
}

/* {ideal} is of the request that the blank before it quoted, which `is_shared` remembers. */
static Word filled_blank(const char *name, int access, const Report *report, const Report *baseline,
                         bool *is_shared) {
    if (is_comparison(name))
        return baseline ? ratio(report, baseline, strcmp(name, "speedup") == 0) : unknown;
    const Report *subject = is_of_baseline(name) ? baseline : report;
    int blank = find_blank(name);
    if (!subject || blank == NONE)
        return unknown;
    if (blanks[blank].fill)
        return blanks[blank].fill(subject);
    if (blanks[blank].of_request != ideal)
        *is_shared = blanks[blank].of_request == wavefronts;
    const RequestCost *cost = quoted_request(subject, access, *is_shared);
    return cost ? blanks[blank].of_request(cost) : unknown;
}

StepText lesson_fill(const char *text, int access, const Report *report, const Report *baseline) {
    StepText filled = {0};
    bool is_shared = false;
    for (size_t used = 0; *text && used + sizeof(Word) < sizeof filled.text;) {
        char name[32];
        int length = read_blank(text, name);
        if (length > 0)
            used += (size_t)sprintf(filled.text + used, "%s",
                                    filled_blank(name, access, report, baseline, &is_shared).text);
        else
            filled.text[used++] = *text;
        text += length > 0 ? length : 1;
    }
    return filled;
}
