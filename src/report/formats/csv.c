/* A report as CSV. Names start with a letter, and need no quotes. */
#include "coalex/report/report.h"
#include "coalex/store/json.h"

#include <math.h>
#include <string.h>

static void write_count(FILE *out, double count, const Tally *tally) {
    fprintf(out, "%.0f,", rounded_to_margin(count, tally->margin));
}

static void write_counts(FILE *out, const Counts *counts, const Tally *tally) {
    const double figures[] = {tally->requests, tally->sectors, tally->ideal_sectors, tally->lines,
                              tally->useful_bytes};
    for (int i = 0; i < COUNT_OF(figures); i++)
        write_count(out, figures[i], tally);
    fputs(counts->exact ? "true," : "false,", out);
}

static void write_wavefronts(FILE *out, const Tally *tally) {
    if (tally->wavefronts == 0) {
        fputs(",,", out);
        return;
    }
    write_count(out, tally->wavefronts, tally);
    write_count(out, tally->ideal_wavefronts, tally);
}

static void write_times(FILE *out, const Report *report) {
    const Timing *timing = &report->measurement.timing;
    const Prediction *prediction = report->analysis.prediction;
    if (report->measurement.state == MEASURE_TIMED)
        fprintf(out, "%.6g,%.6g,%.3g,%s,", timing->time_us, timing_gbps(timing), timing->noise,
                timing_source(timing));
    else
        fputs(",,,,", out);
    fprintf(out, "%.6g,%.6g,%s,", prediction->time_us, report_predicted_gbps(report),
            stage_names[prediction->limit]);
}

/* All share one quoted cell. A spreadsheet would run a cell that starts like a formula. */
static void write_caveat(FILE *out, Phrase sentence, int *written) {
    if ((*written)++ == 0)
        fputs(strchr("=+-@", sentence.text[0]) ? "\"'" : "\"", out);
    else
        fputc(' ', out);
    for (const char *c = sentence.text; *c; c++)
        fprintf(out, *c == '"' ? "%c\"" : "%c", *c);
}

static void write_caveats(FILE *out, const Report *report) {
    const Timing *timing = &report->measurement.timing;
    Phrase sentence;
    int written = 0;
    while (report_caveat(report, written, &sentence))
        write_caveat(out, sentence, &written);
    if (report->measurement.state == MEASURE_TIMED && timing->low_clock)
        write_caveat(out, timing_clock_words(timing, &report->hardware), &written);
    if (!report->analysis.profile.calibrated)
        write_caveat(
            out,
            phrase_format("The predicted GPU is %s.", profile_caveat(&report->analysis.profile)),
            &written);
    fputs(written > 0 ? "\"" : "", out);
}

static void end_row(FILE *out, const Tally *tally) {
    fprintf(out, ",%.0f\n", rounded_to_margin(tally->repeats, tally->margin));
}

void report_write_csv(FILE *out, const Report *report) {
    const Program *program = report->build.program;
    const Counts *counts = report->analysis.counts;
    fputs("op,buffer,requests,sectors,ideal_sectors,lines,useful_bytes,exact,time_us,gbps,noise,"
          "source,predicted_time_us,predicted_gbps,predicted_limit,margin,space,line,wavefronts,"
          "ideal_wavefronts,caveats,repeats\n",
          out);
    for (int i = 0; i < program->site_count; i++) {
        const Site *site = &program->sites[i];
        const Tally *tally = &counts->accesses[i];
        fprintf(out, "%s,%s,", memory_op_names[site->op], site_buffer_name(program, site).text);
        write_counts(out, counts, tally);
        double margin = counts_margin_of(counts, i);
        fprintf(out, ",,,,,,,%s,%s,%d,", isnan(margin) ? "" : word_format("%.3g", margin).text,
                space_names[site->space], site->line);
        write_wavefronts(out, tally);
        end_row(out, tally);
    }
    fputs("total,,", out);
    write_counts(out, counts, &counts->total);
    write_times(out, report);
    fprintf(out, "%.3g,,,", counts->margin);
    write_wavefronts(out, &counts->shared);
    write_caveats(out, report);
    end_row(out, &counts->total);
}
