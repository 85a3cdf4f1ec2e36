#include "verify.h"

#include "coalex/report/evidence.h"

#include <inttypes.h>
#include <math.h>

static const char *const check_names[CHECK_COUNT] = {"addresses", "requests", "sectors",
                                                     "wavefronts", "ideal"};

static void add_check(CheckTotals *totals, bool agrees, double compared) {
    totals->patterns++;
    totals->agreeing += agrees;
    totals->compared += compared;
}

static double count_of(const RequestCounts *counts, CheckKind kind) {
    return kind == CHECK_REQUESTS ? counts->requests : counts->sectors;
}

static void compare_counts(Findings *findings, const Trial *trial, CheckKind kind, FILE *notes) {
    double total = count_of(&trial->counters.total, kind);
    if (isnan(total)) {
        error_work(&findings->no_counters, "this GPU gives no value for them; use a whole GPU");
        return;
    }
    bool agrees = true;
    for (int op = 0; op < COUNT_OF(trial->counters.ops); op++) {
        double model = count_of(&trial->expected[op], kind);
        double gpu = count_of(&trial->counters.ops[op], kind);
        double leeway = op == OP_ATOMIC && kind == CHECK_SECTORS ? trial->possible_repeats : 0;
        if (gpu >= model && gpu <= model + leeway) {
            findings->repeating_trials += gpu > model;
            continue;
        }
        agrees = false;
        fprintf(notes, "# %s %s: the model has %.0f%s, the GPU %.0f\n", memory_op_names[op],
                check_names[kind], model,
                leeway > 0 ? word_format(" to %.0f", model + leeway).text : "", gpu);
    }
    add_check(&findings->checks[kind], agrees, total);
}

static double shared_count_of(const SharedCounts *counts, CheckKind kind) {
    return kind == CHECK_WAVEFRONTS ? counts->wavefronts : counts->wavefronts - counts->conflicts;
}

static void compare_shared(Findings *findings, const Trial *trial, CheckKind kind, FILE *notes) {
    SharedCounts total = counters_shared_total(&trial->counters);
    if (isnan(shared_count_of(&total, kind)))
        return;
    bool agrees = true, is_contended = false;
    for (int op = 0; op < COUNT_OF(trial->counters.shared); op++) {
        double model = shared_count_of(&trial->expected_shared[op], kind);
        double together = shared_count_of(&trial->counters.shared[op], kind);
        double gpu = kind == CHECK_WAVEFRONTS ? trial->lone_wavefronts[op] : together;
        is_contended |= together > gpu;
        if (gpu == model)
            continue;
        agrees = false;
        fprintf(notes, "# shared %s %s: the model has %.0f, the GPU %.0f\n", memory_op_names[op],
                check_names[kind], model, gpu);
    }
    findings->contended_trials += agrees && is_contended;
    add_check(&findings->checks[kind], agrees, shared_count_of(&total, kind));
}

/* The notes are comments, so that they and the pattern can be saved as one file and run. */
void findings_add(Findings *findings, const Trial *trial) {
    FILE *notes = findings->disagreements.out;
    long start = ftell(notes);
    if (trial->traced)
        add_check(&findings->checks[CHECK_ADDRESSES], trial->addresses.wrong == 0,
                  (double)trial->addresses.compared);
    if (trial->traced && trial->addresses.wrong > 0)
        fprintf(notes, "# %" PRId64 " of %" PRId64 " addresses differ, first at %s\n",
                trial->addresses.wrong, trial->addresses.compared, trial->addresses.first_wrong);
    for (CheckKind kind = CHECK_REQUESTS; trial->counted && kind < CHECK_COUNT; kind++)
        (kind < CHECK_WAVEFRONTS ? compare_counts : compare_shared)(findings, trial, kind, notes);
    if (trial->failed) {
        char line[sizeof trial->error.message];
        text_clean_line(line, sizeof line, trial->error.message);
        fprintf(notes, "# failed: %s\n", line);
    } else if (!trial->counted) {
        findings->no_counters = trial->error;
    }
    findings->trials++;
    if (ftell(notes) > start) {
        findings->wrong_trials++;
        fprintf(notes, "%s\n", trial->pattern->text);
    }
}

void write_verify_heading(FILE *out, const Hardware *hardware) {
    fprintf(out, "GPU       %s (compute capability %.1f)\n", hardware->name, hardware->arch / 10.0);
    fprintf(out, "Driver    %s\n", hardware_driver(hardware).text);
    fputs("Version   coalex " COALEX_VERSION "\n", out);
}

void findings_write(FILE *out, const Findings *findings) {
    write_verify_heading(out, &findings->hardware);
    fprintf(out, "Patterns  --seed %" PRId64 " --count %d%s\n\n", findings->first_seed,
            findings->trials, findings->only_shared ? " --shared" : "");
    fprintf(out, "%-10s %17s %14s\n", "Check", "Patterns agreeing", "Compared");
    for (CheckKind kind = 0; kind < CHECK_COUNT; kind++) {
        const CheckTotals *totals = &findings->checks[kind];
        if (totals->patterns == 0)
            fprintf(out, "%-10s %17s\n", check_names[kind], "not checked");
        else
            fprintf(out, "%-10s %17s %14s\n", check_names[kind],
                    word_format("%d of %d", totals->agreeing, totals->patterns).text,
                    word_count(totals->compared).text);
    }
    if (findings->repeating_trials > 0)
        fprintf(
            out,
            "\nIn %s, atomics sent more sectors than the model's least, but within its range.\n",
            word_plural(findings->repeating_trials, "pattern").text);
    if (findings->contended_trials > 0)
        fprintf(out,
                "\nIn %s, contention added wavefronts; alone, each kind of access was exact.\n",
                word_plural(findings->contended_trials, "pattern").text);
    if (*findings->no_counters.message)
        fprintf(out, "\nNo counters: %s\n", findings->no_counters.message);
}
