/* A report as a CUDA program. */
#include "coalex/report/report.h"
#include "coalex/warp/job.h"

static void take_extents(const Report *counted, Extents *extents) {
    for (int i = 0; i < counted->build.launch->pattern->access_count; i++) {
        const Tally *tally = &counted->analysis.counts->accesses[i];
        if (counted->analysis.counts->exact)
            extents->ends[i] = tally->end_byte;
        if (counted->analysis.counts->exact || extents->runs[i] == NONE)
            extents->runs[i] = tally->useful_bytes / counted->build.launch->forms[i].size;
    }
}

/* Ranges ignore predicates, and so may ask for buffers far beyond what the threads use. */
static bool ranges_suffice(const Report *report, const Extents *extents) {
    for (int i = 0; i < report->build.launch->pattern->access_count; i++)
        if (extents->ends[i] == NONE ||
            extents->ends[i] / 2 > report->analysis.counts->accesses[i].end_byte + GIB)
            return false;
    return true;
}

/* The program has no checks, so every thread that ranges cannot vouch for is run here first. */
static bool check_every_thread(const Report *report, double most_checked, Extents *extents,
                               Error *error) {
    if (report->analysis.counts->total.requests > most_checked)
        return error_input(error,
                           "an export must check all %s requests, and the limit is %s. Use a "
                           "smaller launch, or keep each index in range with min and max",
                           word_count(report->analysis.counts->total.requests).text,
                           word_count(most_checked).text);
    Report *exact = report_new_unseen(&report->setting, &report->hardware, true, error);
    if (exact)
        exact->options.threads = report->options.threads;
    bool checked = exact && report_count_all(exact, error);
    if (checked)
        take_extents(exact, extents);
    report_free(exact);
    return checked;
}

bool report_write_cuda(FILE *out, const Report *report, double most_checked, Error *error) {
    Extents extents;
    Evaluator *evaluator = evaluator_new(report->build.launch);
    if (!evaluator)
        return error_no_memory(error);
    extents_prove(evaluator, &extents);
    evaluator_free(evaluator);
    take_extents(report, &extents);
    Phrase command = setting_command(&report->setting, "export", NULL);
    command_append_gpu(&command, report->options.profile);
    return (ranges_suffice(report, &extents) ||
            check_every_thread(report, most_checked, &extents, error)) &&
           export_program(out, report->build.launch, &extents, command.text, error);
}
