#include "coalex/report.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define REPEATABILITY 0.005 /* of one setting's figure from run to run */

static void release(Report *report) {
    census_free(report->taker);
    evaluator_free(report->evaluator);
    launch_free(report->launch);
    pattern_free(report->generated);
}

void report_free(Report *report) {
    if (report)
        release(report);
    free(report);
}

static bool bind(Report *report, Error *error) {
    const Setting *setting = &report->setting;
    if (!setting_check(setting, report->hardware.arch, error))
        return false;
    if (!setting->pattern) {
        report->sizing = knobs_sizing(&setting->knobs, &report->hardware);
        char *text = knobs_pattern_text(&setting->knobs, &report->sizing, error);
        report->generated = text ? pattern_parse(text, ".", error) : NULL;
        free(text);
    }
    const Pattern *pattern = setting->pattern ? setting->pattern : report->generated;
    Bindings bindings = setting_bindings(setting);
    return pattern && (report->launch = launch_new(pattern, &bindings, error));
}

static bool build(Report *report, Error *error) {
    if (!bind(report, error))
        return false;
    report->evaluator = evaluator_new(report->launch);
    report->taker = census_start(report->launch, report->exact);
    if (!report->evaluator || !report->taker)
        return error_no_memory(error);
    Position first;
    if (!position_first(report->evaluator, &first, error) || !report_show(report, first, error))
        return false;
    report->first_cost = report->cost;
    return true;
}

Report *report_new(const Setting *setting, const Hardware *hardware, bool exact, Error *error) {
    Report *report = malloc(sizeof *report);
    if (!report) {
        error_no_memory(error);
        return NULL;
    }
    *report = (Report){.setting = *setting, .hardware = *hardware, .exact = exact};
    if (build(report, error))
        return report;
    report_free(report);
    return NULL;
}

void setting_prepare(const Setting *setting, const Hardware *hardware, Gpu *gpu) {
    Report report = {.setting = *setting, .hardware = *hardware};
    if (bind(&report, &(Error){0}))
        gpu_prepare(gpu, report.launch);
    release(&report);
}

static int compare_lines(const void *a, const void *b) {
    int64_t left = ((const LineUse *)a)->number, right = ((const LineUse *)b)->number;
    return (left > right) - (left < right);
}

bool report_show(Report *report, Position position, Error *error) {
    Request request;
    int64_t counts[MAX_LOOP_DEPTH] = {0};
    if (!position_clamp(report->evaluator, &position, error) ||
        !evaluator_request_at(report->evaluator, &position, &request, counts, error))
        return false;
    report->position = position;
    report->request = request;
    memcpy(report->turn_counts, counts, sizeof counts);
    report->cost = request_cost(&request, report->lines);
    qsort(report->lines, (size_t)report->cost.lines, sizeof *report->lines, compare_lines);
    return true;
}

bool report_move(Report *report, Move move, int direction, Error *error) {
    Position position = report->position;
    return position_move(report->evaluator, &position, move, direction, error) &&
           report_show(report, position, error);
}

bool report_count(Report *report) {
    if (report->census || report->faulty)
        return false;
    CensusState state = census_advance(report->taker, &report->error);
    report->census = state == CENSUS_DONE ? census_result(report->taker) : NULL;
    report->faulty = state == CENSUS_FAULT;
    return state == CENSUS_WORKING;
}

bool report_count_all(Report *report, Error *error) {
    while (report_count(report))
        continue;
    if (report->faulty)
        *error = report->error;
    return !report->faulty;
}

void report_measure(Report *report, Gpu *gpu) {
    report->state = MEASURE_WAITING;
    gpu_measure(gpu, report->launch);
}

bool report_awaits_gpu(const Report *report) {
    return report->state == MEASURE_WAITING ||
           (report->state == MEASURE_TIMED && !report->timing.settled);
}

/* Returns whether this hardware gives the knobs another pattern, which is then measured. */
static bool refit(Report *report, Gpu *gpu, const Hardware *hardware) {
    report->hardware = *hardware;
    Report fitted = {.setting = report->setting, .hardware = *hardware, .exact = report->exact};
    bool differs = report->generated && build(&fitted, &(Error){0}) && fitted.generated &&
                   strcmp(fitted.generated->text, report->generated->text) != 0;
    if (!differs) {
        release(&fitted);
        return false;
    }
    report_show(&fitted, report->position, &(Error){0});
    release(report);
    *report = fitted;
    report_measure(report, gpu);
    return true;
}

static void fail(Report *report, const Error *error) {
    report->state = MEASURE_FAILED;
    if (!report->faulty)
        report->error = *error;
}

static void fail_for_memory(Report *report, const Error *cause) {
    Error error = *cause;
    if (report->generated)
        error_input(&error, "%s: lower the stride, in-flight or block", cause->message);
    fail(report, &error);
}

void report_note_event(Report *report, Gpu *gpu, const GpuEvent *event) {
    if (!report_awaits_gpu(report))
        return;
    if (event->kind == GPU_READY) {
        refit(report, gpu, &event->hardware);
    } else if (event->kind == GPU_TIMED) {
        report->state = MEASURE_TIMED;
        report->timing = event->timing;
    } else if (event->kind == GPU_TOO_LARGE) {
        if (!refit(report, gpu, &event->hardware))
            fail_for_memory(report, &event->error);
    } else if (event->kind != GPU_RESTARTED) {
        fail(report, &event->error);
    }
}

static double distinct_share(const Report *report) {
    if (!report->census || report->census->total.useful_bytes == 0)
        return NAN;
    return census_distinct_bytes(report->census, report->launch) /
           report->census->total.useful_bytes;
}

double report_distinct_gbps(const Report *report) {
    return report->state == MEASURE_TIMED ? timing_gbps(&report->timing) * distinct_share(report)
                                          : NAN;
}

bool report_reuses_bytes(const Report *report) {
    return distinct_share(report) < 0.98;
}

Home report_home(const Report *report) {
    if (report->generated)
        return report->sizing.home;
    if (!report->census || report->launch->cycle_bytes > 0)
        return HOME_DRAM;
    double touched = census_touched_bytes(report->census, report->launch);
    return touched < (double)report->hardware.l2_bytes ? HOME_L2 : HOME_DRAM;
}

double report_peak_share(const Report *report) {
    if (report->state != MEASURE_TIMED || report_home(report) != HOME_DRAM ||
        !(report->hardware.peak_gbps > 0))
        return NAN;
    /* The knobs' passes over the span all come from DRAM, so one request tells their share. */
    const RequestCost *first = &report->first_cost;
    double share = report->generated ? (double)first->distinct_bytes / first->useful_bytes
                                     : distinct_share(report);
    return timing_gbps(&report->timing) * share / report->hardware.peak_gbps;
}

Summary report_summary(const Report *report) {
    Summary summary = {.first_cost = report->first_cost,
                       .measured = report->state == MEASURE_TIMED,
                       .peak_share = report_peak_share(report),
                       .timing = report->timing};
    if (report->census) {
        const Tally *total = &report->census->total;
        summary.counted = true;
        summary.exact = report->census->exact;
        summary.requests = total->requests;
        summary.sectors = total->sectors;
        summary.ideal_sectors = total->ideal_sectors;
        summary.lines = total->lines;
        summary.useful_bytes = total->useful_bytes;
    }
    return summary;
}

Comparison timing_compare(const Timing *timing, const Timing *baseline) {
    Comparison comparison = {.ratio = timing_gbps(timing) / timing_gbps(baseline),
                             .uncertainty = hypot(fmax(timing->uncertainty, REPEATABILITY),
                                                  fmax(baseline->uncertainty, REPEATABILITY))};
    comparison.measurable = fabs(comparison.ratio - 1) > comparison.uncertainty;
    return comparison;
}

Phrase comparison_phrase(Comparison comparison, const char *what) {
    if (!comparison.measurable)
        return phrase_format("no measurable difference from %s", what);
    int decimals = comparison.ratio < 0.1 || fabs(comparison.ratio - 1) < 0.015 ? 3 : 2;
    return phrase_format("%.*fx ±%.1f%% %s", decimals, comparison.ratio,
                         100 * comparison.uncertainty, what);
}
