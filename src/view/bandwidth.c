/* The measured figure, or why there is none. */
#include "parts.h"

#include "coalex/report/claim.h"

#include <ctype.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

enum { USUAL_DIGITS_END = 17, HEADING_MARGINS = 3, FEWEST_ROWS_WITH_DIGITS = 5 };

/* Shares of a peak, for the colour. */
#define GOOD_SHARE 0.6
#define POOR_SHARE 0.25

Word timing_words(const Timing *timing) {
    Word figure = word_format("%s GB/s", word_figure(timing_gbps(timing)).text);
    if (timing->useful_bytes == 0) /* a kernel's, until it is counted */
        figure = word_duration(timing->time_us);
    if (!timing->settled)
        return word_format("%s, unsettled", figure.text);
    if (timing->launches < 2)
        return figure;
    return word_format("%s ±%.1f%%", figure.text, fmax(100 * timing->noise, 0.1));
}

Word marked_gbps(const Summary *summary) {
    return word_format("%s%s%s", summary->measured ? "" : "~",
                       word_figure(summary_gbps(summary)).text,
                       summary->measured && !summary->timing.settled ? "?" : "");
}

Word prediction_words(const Report *report) {
    return word_format("%s GB/s in %s", word_figure(report_predicted_gbps(report)).text,
                       word_duration(report->analysis.prediction->time_us).text);
}

Phrase sentence_of(const char *text) {
    return phrase_format("%c%s.", toupper((unsigned char)*text), text + (*text != '\0'));
}

static const Timing *previous_timing(const Screen *screen) {
    for (int i = 0; i < screen->recent_count; i++)
        if (screen->recent[i].summary.measured)
            return &screen->recent[i].summary.timing;
    return NULL;
}

/* Only what is known to be good or poor is coloured so. */
static Role role_of_share(PeakShare share) {
    if (share.value >= GOOD_SHARE)
        return ROLE_MEASURED;
    return share.value < POOR_SHARE && !share.at_least ? ROLE_WASTED : ROLE_STRONG;
}

/* A kernel leads with its time, which is also known before its bytes are counted. */
static Figure with_numbers(Figure figure, const Report *report, double time_us, double gbps) {
    Word time = word_duration(time_us);
    if (!report->setting.kernel) {
        figure.digits = word_figure(gbps);
        figure.unit = word_format("GB/s");
        figure.beside = word_format(" in %s", time.text);
        return figure;
    }
    const char *space = strchr(time.text, ' ');
    figure.digits = word_format("%.*s", (int)(space - time.text), time.text);
    figure.unit = word_format("%s", space + 1);
    if (gbps > 0)
        figure.beside = word_format(" at %s GB/s", word_figure(gbps).text);
    return figure;
}

static Figure timed_figure(const Report *report) {
    const Timing *timing = &report->measurement.timing;
    Figure figure = {FIGURE_TIMED, .role = ROLE_DIM, .caveat = "unsettled"};
    if (timing->settled) {
        figure.role = role_of_share(report_evidence(report).share);
        figure.caveat = timing->recorded ? "recorded" : "";
    }
    if (timing->useful_bytes == 0 && !report->setting.kernel)
        return figure;
    return with_numbers(figure, report, timing->time_us, timing_gbps(timing));
}

/* A measurement is moments away, so the old digits stay until then. */
Figure figure_on_show(const Screen *screen) {
    const Report *report = screen->report;
    const Timing *stale = previous_timing(screen);
    if (screen->tour && screen->tour->hides_figure)
        return (Figure){.kind = FIGURE_HIDDEN};
    if (report->analysis.faulty || (report->measurement.state == MEASURE_FAILED && !screen->no_gpu))
        return (Figure){.kind = FIGURE_FAILED};
    if (report->measurement.state == MEASURE_TIMED)
        return timed_figure(report);
    if (report->measurement.state == MEASURE_WAITING && stale)
        return with_numbers((Figure){FIGURE_STALE, .role = ROLE_DIM, .caveat = "stale"}, report,
                            stale->time_us, timing_gbps(stale));
    if (report->analysis.prediction)
        return with_numbers(
            (Figure){FIGURE_PREDICTED, .role = ROLE_PREDICTED, .caveat = "predicted"}, report,
            report->analysis.prediction->time_us, report_predicted_gbps(report));
    return (Figure){.kind = FIGURE_NONE};
}

/* Returns the column for the words beside them. */
static int draw_digits(Canvas canvas, const Screen *screen, const Figure *figure) {
    return 1 + MAX(draw_large_number(canvas, 1, figure->role, figure->digits.text, screen->ascii),
                   USUAL_DIGITS_END);
}

/* Short, since it shares its row with the recent results. */
static Phrase compared(const Summary *now, const Summary *other, const char *name,
                       const char *owner) {
    Comparison comparison = summary_compare(now, other);
    bool by_time = comparison.by_time;
    comparison.by_time = false;
    if (!comparison.measurable || !by_time)
        return comparison_phrase(comparison, name);
    return comparison_phrase(comparison, owner);
}

/* A kernel has no GB/s until it is counted. */
static bool have_a_ratio(const Summary *now, const Summary *other) {
    return isnormal(summary_compare(now, other).ratio);
}

static Phrase comparison_line(const Screen *screen) {
    Summary now = report_summary(screen->report);
    if (screen->pinned && screen->pinned->measurement.state == MEASURE_TIMED && !screen->tour) {
        Summary pin = report_summary(screen->pinned);
        if (have_a_ratio(&now, &pin))
            return compared(&now, &pin, "the pin", "the pin's time");
    } else if (screen->recent_count > 0 && screen->recent[0].summary.measured &&
               have_a_ratio(&now, &screen->recent[0].summary)) {
        const Summary *last = &screen->recent[0].summary;
        return compared(&now, last,
                        summary_compare(&now, last).measurable ? "the last run" : "before",
                        "the last run's time");
    }
    return phrase_format("timed over %d launch%s", now.timing.launches,
                         now.timing.launches == 1 ? "" : "es");
}

static void draw_detail(Canvas *rest, const char *name, double gbps, const char *source) {
    if (gbps > 0)
        canvas_print(canvas_take_rows(rest, 1), 1, 0, ROLE_DIM, "%-8s %6s GB/s  %s", name,
                     word_figure(gbps).text, source);
}

static void draw_details(Canvas canvas, const Evidence *evidence) {
    const Timing *timing = evidence->timing;
    const Counts *counts = evidence->counts;
    draw_detail(&canvas, "useful", timing_gbps(timing), timing->recorded ? "recorded" : "measured");
    if (evidence_reuses_bytes(evidence))
        draw_detail(&canvas, "distinct", evidence_distinct_gbps(evidence), "no byte twice");
    if (counts && counts->total.useful_bytes > 0)
        draw_detail(&canvas, "sectors",
                    timing_gbps(timing) * counts->total.sectors * SECTOR_BYTES /
                        counts->total.useful_bytes,
                    "by the model");
    if (evidence->prediction)
        draw_detail(&canvas, "useful", report_predicted_gbps(evidence->report), "predicted");
    if (evidence->residence == RESIDENCE_SHARED)
        draw_detail(&canvas, "peak", hardware_shared_peak_gbps(evidence->gpu), "shared, in theory");
    else
        draw_detail(&canvas, "peak", evidence->gpu->peak_gbps, "DRAM, in theory");
}

/* For a heading that stands alone. The comparison with the pin comes before the share of peak. */
static void add_what_fits(Phrase *title, const Screen *screen, Word share, int width) {
    Phrase comparison = {0};
    if (screen->pinned && !screen->tour)
        comparison = phrase_format("; %s", comparison_line(screen).text);
    int room = width - text_width(title->text);
    if (text_width(comparison.text) > room)
        comparison = (Phrase){0};
    if (*share.text &&
        text_width(", ") + text_width(share.text) + text_width(comparison.text) <= room)
        phrase_append(title, ", %s", share.text);
    phrase_append(title, "%s", comparison.text);
}

static Canvas draw_measured_heading(Canvas canvas, const Screen *screen, const Evidence *evidence) {
    const Timing *timing = evidence->timing;
    Phrase title = phrase_format("%s %s", timing_origin(timing), timing_words(timing).text);
    if (timing->low_clock)
        phrase_append(&title, ", low clocks");
    if (timing->recorded)
        phrase_append(&title, " on %s", hardware_short_name(evidence->gpu).text);
    else if (report_shows_other_generation(screen->report))
        phrase_append(&title, " on cc %.1f", evidence->gpu->arch / 10.0);
    if (canvas.height < FEWEST_ROWS_WITH_DIGITS)
        add_what_fits(&title, screen, share_words(evidence), canvas.width - HEADING_MARGINS);
    return canvas_heading(canvas, timing->settled ? ROLE_MEASURED : ROLE_DIM, title.text);
}

static void draw_measured(Canvas canvas, const Screen *screen, const Figure *figure) {
    Evidence evidence = report_evidence(screen->report);
    Canvas body = draw_measured_heading(canvas, screen, &evidence);
    if (canvas.height < FEWEST_ROWS_WITH_DIGITS || !*figure->digits.text)
        return;
    int x = draw_digits(body, screen, figure);
    canvas_print(body, x, 0, ROLE_TEXT, "%s%s", figure->unit.text, figure->beside.text);
    double distinct_gbps = evidence_distinct_gbps(&evidence);
    if (evidence_quotes_distinct(&evidence))
        canvas_print(body, x, 1, ROLE_TEXT, "%s distinct", word_figure(distinct_gbps).text);
    canvas_print(body, x, 2, ROLE_STRONG, "%s", share_words(&evidence).text);
    if (evidence.share.kind != SHARE_NONE) {
        canvas_repeat(body, 1, 3, ROLE_DIM, L'·', body.width - 2);
        draw_bar(body, 1, 3, body.width - 2, evidence.share.value, figure->role, screen->ascii);
    }
    if (evidence.timing->settled)
        canvas_print(body, 1, 4, ROLE_TEXT, "%s", comparison_line(screen).text);
    if (body.height >= 9)
        draw_details(canvas_part(body, 0, 6, body.width, body.height), &evidence);
}

static Canvas draw_untimed_heading(Canvas canvas, const Report *report) {
    Phrase title =
        phrase_format("%s", report->measurement.state == MEASURE_WAITING      ? "Measuring"
                            : report->measurement.state == MEASURE_UNRECORDED ? "Not recorded"
                                                                              : "Not measured");
    if (!report->analysis.prediction)
        return canvas_heading(canvas, ROLE_DIM, title.text);
    phrase_append(&title, "; predicted %s GB/s", word_figure(report_predicted_gbps(report)).text);
    if (canvas.height < FEWEST_ROWS_WITH_DIGITS)
        phrase_append(&title, " for %s", report_predicted_gpu(report).text);
    return canvas_heading(canvas, ROLE_PREDICTED, title.text);
}

static void draw_untimed(Canvas canvas, const Screen *screen, const Figure *figure) {
    const Report *report = screen->report;
    Canvas body = draw_untimed_heading(canvas, report);
    if (canvas.height < FEWEST_ROWS_WITH_DIGITS)
        return;
    int x = draw_digits(body, screen, figure);
    if (figure->kind == FIGURE_STALE) {
        canvas_print(body, x, 0, ROLE_DIM, "%s, stale", figure->unit.text);
    } else if (figure->kind == FIGURE_PREDICTED) {
        canvas_print(body, x, 0, ROLE_TEXT, "%s%s,", figure->unit.text, figure->beside.text);
        canvas_print(body, x, 1, ROLE_STRONG, "predicted for");
        const Profile *profile = &report->analysis.profile;
        canvas_print(body, x, 2, ROLE_TEXT, "%s", hardware_short_name(&profile->hardware).text);
        const char *caveat = profile_caveat(profile);
        if (*caveat)
            canvas_print(body, MIN(x, body.width - (int)strlen(caveat) - 2), 3, ROLE_DIM, "(%s)",
                         caveat);
    }
    if (report->measurement.state == MEASURE_WAITING && !*report->hardware.name)
        canvas_print(body, 1, 4, ROLE_DIM, "Starting the GPU.");
}

void draw_problem(Canvas canvas, const char *title, const Error *problem) {
    Canvas body = canvas_heading(canvas, ROLE_WASTED, title);
    if (problem->place.line == 0)
        canvas_wrap(canvas_part(body, 1, 0, body.width - 1, body.height), ROLE_TEXT,
                    sentence_of(problem->message).text);
}

static void draw_hidden(Canvas canvas, const Report *report) {
    Canvas body = canvas_heading(canvas, ROLE_KEY, "Guess first");
    canvas_print(body, 1, 1, ROLE_STRONG, "? ? ? ?  %s", report->setting.kernel ? "us" : "GB/s");
    canvas_print(body, 1, 3, ROLE_DIM, "Space reveals the figure.");
}

void draw_bandwidth(Canvas canvas, const Screen *screen) {
    Figure figure = figure_on_show(screen);
    if (figure.kind == FIGURE_HIDDEN)
        draw_hidden(canvas, screen->report);
    else if (figure.kind == FIGURE_FAILED)
        draw_problem(canvas, "Not measured", report_error(screen->report));
    else if (figure.kind == FIGURE_TIMED)
        draw_measured(canvas, screen, &figure);
    else
        draw_untimed(canvas, screen, &figure);
}
