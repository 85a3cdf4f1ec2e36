/* A trial's result in words and as JSON. */
#include "coalex/model/waste.h"
#include "coalex/report/trial.h"
#include "coalex/store/json.h"

#include <math.h>
#include <stdlib.h>

enum { FIXES_FORMAT = 1 };

#define ROWS_APART 0.75 /* lines a sector, above which lanes lie on lines of their own */
#define SHORTEST_QUOTED_US 0.1
#define FIELDS_APART 1.5 /* times the ideal sectors, which misalignment alone seldom costs */

/* Data that L2 holds can beat DRAM's peak, and then nothing is known of a least time. */
static void append_distance(Phrase *answer, const FixTrial *trial, int fix) {
    const Sweep *sweep = trial->sweep;
    const Hardware *gpu = sweep->profile ? &sweep->profile->hardware : &sweep->hardware;
    const Counts *counts = trial->report->analysis.counts;
    double bytes = counts ? counts_distinct_bytes(counts, trial->report->build.program) : NAN;
    double least_us = bytes / gpu->peak_gbps / 1e3;
    double times = fix_trial_time_us(trial, fix) / least_us;
    if (!setting_is_knobs(&sweep->base) && least_us >= SHORTEST_QUOTED_US && isfinite(times) &&
        times >= 1)
        phrase_append(answer,
                      " That is %.1f times the %s in which DRAM at its peak moves these %s once.",
                      times, word_duration(least_us).text, word_bytes(bytes).text);
}

static Word figure_of(const FixTrial *trial, int fix) {
    if (setting_is_knobs(&trial->sweep->base))
        return word_format("%s GB/s", word_figure(summary_gbps(&trial->sweep->points[fix])).text);
    return word_duration(fix_trial_time_us(trial, fix));
}

static const char *agreement(const Outputs *outputs) {
    if (!outputs_exist(outputs))
        return "have not been compared";
    return outputs->norm > 0 ? "agree, but for the rounding of float atomics" : "agree";
}

Phrase fix_trial_answer(const FixTrial *trial) {
    Ranking ranking = fix_trial_ranking(trial);
    if (ranking.count == 0)
        return (Phrase){0};
    int best = ranking.fixes[0];
    const char *origin = trial->sweep->measures ? "Measured" : "Predicted";
    Phrase answer;
    if (best == 0)
        answer = phrase_format("No fix that was tried is faster. %s: %s.", origin,
                               figure_of(trial, 0).text);
    else
        answer =
            phrase_format("Best: %s. %s: %s in place of %s, %.3g times as fast.",
                          fix_name(&trial->fixes, best).text, origin, figure_of(trial, best).text,
                          figure_of(trial, 0).text, fix_trial_gain(trial, best).ratio);
    append_distance(&answer, trial, best);
    if (trial->sweep->base.kernel && best != 0)
        phrase_append(&answer, " Its outputs %s.",
                      agreement(&trial->sweep->points[0].timing.outputs));
    if (ranking.wrong_count > 0)
        phrase_append(&answer, " Left out: %s whose outputs were not seen to agree.",
                      word_plural(ranking.wrong_count, "change").text);
    return answer;
}

static const char *remedy(const Site *site, const Tally *tally) {
    if (site->space == SPACE_SHARED)
        return "pad the array's rows, XOR the column with the row, or let neighbouring threads "
               "take neighbouring words";
    if (site->scattered)
        return "sort or group the indices so that a warp's lie together, or give each row to a "
               "warp";
    if (tally->lines > ROWS_APART * tally->sectors)
        return "let threadIdx.x run along the row, give each row to a warp, or stage the data "
               "through a __shared__ tile";
    if (tally->sectors > FIELDS_APART * tally->ideal_sectors)
        return "keep each field in an array of its own, or align elements to 16 B and move them "
               "whole";
    return "start each row on a multiple of 32 bytes, as cudaMallocPitch does";
}

/* Wasteful accesses on one line that call for the same change. */
static bool share_advice(const Program *program, const Counts *counts, int site, int other) {
    return program->sites[other].line == program->sites[site].line &&
           site_is_wasteful(program, counts, other) &&
           remedy(&program->sites[other], &counts->accesses[other]) ==
               remedy(&program->sites[site], &counts->accesses[site]);
}

static Word advised_accesses(const Program *program, const Counts *counts, int site) {
    const Site *own = &program->sites[site];
    for (int later = site + 1; later < program->site_count; later++)
        if (program->sites[later].buffer != own->buffer &&
            share_advice(program, counts, site, later))
            return word_format("accesses");
    return word_format("%s of %s", memory_op_names[own->op], site_buffer_name(program, own).text);
}

Phrase fix_trial_advice(const FixTrial *trial, int site) {
    const Counts *counts = trial->report->analysis.counts;
    const Program *program = trial->report->build.program;
    if (!trial->sweep->base.kernel || !counts || !site_is_wasteful(program, counts, site))
        return (Phrase){0};
    const Site *wasteful = &program->sites[site];
    for (int earlier = 0; earlier < site; earlier++)
        if (share_advice(program, counts, site, earlier) ||
            (program->sites[earlier].buffer == wasteful->buffer &&
             site_is_wasteful(program, counts, earlier)))
            return (Phrase){0};
    Ranking ranking = fix_trial_ranking(trial);
    unsigned taken = ranking.count > 0 ? trial->fixes.items[ranking.fixes[0]].kinds : 0;
    if (taken &
        (wasteful->space == SPACE_SHARED ? 1U << FIX_BANKS : 1U << FIX_AXES | 1U << FIX_ALIGN))
        return (Phrase){0};
    return phrase_format("By hand, for the %s on line %d: %s.",
                         advised_accesses(program, counts, site).text, wasteful->line,
                         remedy(wasteful, &counts->accesses[site]));
}

static char *changed_text(const FixTrial *trial, int fix, Error *error) {
    const Setting *setting = &trial->fixes.items[fix].setting;
    if (setting->kernel)
        return setting_kernel_text(setting, error);
    return setting_pattern_text(setting, &trial->sweep->hardware, error);
}

static bool append_fix(json_t *list, const FixTrial *trial, int fix, Error *error) {
    char *text = changed_text(trial, fix, error);
    if (!text)
        return false;
    json_t *object = json_object();
    json_object_set_new(object, "name", json_string(fix_name(&trial->fixes, fix).text));
    json_object_set_new(object, "time_us", json_figure(fix_trial_time_us(trial, fix)));
    json_object_set_new(object, "speedup", json_figure(fix_trial_gain(trial, fix).ratio));
    json_object_set_new(object, "measured", json_boolean(trial->sweep->measures));
    json_object_set_new(object, "text", json_string(text));
    free(text);
    char *diff = trial->sweep->base.kernel && fix != 0 ? fix_diff(&trial->fixes, fix, error) : NULL;
    if (diff)
        json_object_set_new(object, "diff", json_string(diff));
    free(diff);
    return json_array_append_new(list, object) == 0 || error_no_memory(error);
}

bool fix_trial_write_json(FILE *out, const FixTrial *trial, Error *error) {
    Ranking ranking = fix_trial_ranking(trial);
    json_t *list = json_array();
    bool listed = true;
    for (int place = 0; listed && place < ranking.count; place++) {
        listed = append_fix(list, trial, ranking.fixes[place], error);
        for (int i = 0; listed && ranking.fixes[place] == 0 && i < ranking.same_count; i++)
            listed = append_fix(list, trial, ranking.same[i], error);
    }
    if (!listed) {
        json_decref(list);
        return false;
    }
    json_t *root = json_pack("{siso}", "format", FIXES_FORMAT, "fixes", list);
    if (!json_write(out, root, JSON_INDENT(2), error))
        return false;
    fputc('\n', out);
    return true;
}
