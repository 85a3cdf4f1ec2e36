/* A report as JSON. doc/command-line.md lists the keys. */
#include "coalex/store/json.h"
#include "coalex/report/claim.h"

#include <math.h>

/* Each of these takes `value` over. Without memory the object is NULL, which stays so. */
static void put(json_t *object, const char *key, json_t *value) {
    json_object_set_new(object, key, value);
}

static void put_figure(json_t *object, const char *key, double value) {
    put(object, key, json_figure(value));
}

static void put_text(json_t *object, const char *key, const char *text) {
    put(object, key, *text ? json_string(text) : json_null());
}

static json_t *setting_json(const Setting *setting) {
    json_t *object = json_object();
    Controls controls = setting_controls(setting);
    for (int i = 0; i < controls.count; i++) {
        int control = controls.ids[i];
        put(object, control_name(setting, control),
            json_control(setting, control, control_value(setting, control)));
    }
    return object;
}

static json_t *shape_json(const int64_t *shape) {
    return json_pack("[III]", (json_int_t)shape[0], (json_int_t)shape[1], (json_int_t)shape[2]);
}

static json_t *launch_json(const Report *report) {
    const Program *program = report->build.program;
    Occupancy occupancy = occupancy_of(program, &report->hardware);
    json_t *launch = json_object();
    put(launch, "block", shape_json(program->block));
    put(launch, "grid", shape_json(program->grid));
    put(launch, "footprint", json_string(report_footprint(report).text));
    put(launch, "shared_bytes", json_integer(program->shared_bytes));
    put(launch, "resident_blocks", json_integer(occupancy.blocks));
    put(launch, "resident_warps", json_integer(occupancy.warps));
    put_text(launch, "resident_cap", occupancy_cap_names[occupancy.cap]);
    return launch;
}

static json_t *transactions_json(const Report *report) {
    json_t *transactions = json_array();
    Transactions moved = report_transactions(report, report_generation(report));
    for (const Transaction *item = moved.items; item < moved.items + moved.count; item++)
        json_array_append_new(
            transactions,
            json_pack("{sIsi}", "address", (json_int_t)item->address, "bytes", item->bytes));
    return transactions;
}

static json_t *warp_json(const Report *report) {
    const Shown *shown = &report->shown;
    bool is_shared = report_site(report)->space == SPACE_SHARED;
    json_t *warp = json_object(), *addresses = json_array();
    for (int lane = 0; lane < WARP_LANES; lane++)
        json_array_append_new(addresses, request_has_lane(&shown->request, lane)
                                             ? json_integer(shown->request.addresses[lane])
                                             : json_null());
    put_text(warp, "arch", generations[report_generation(report)].arch);
    put(warp, "addresses", addresses);
    put_figure(warp, "width", shown->request.width);
    put(warp, "sectors", is_shared ? json_null() : json_integer(shown->cost.sectors));
    put(warp, "ideal_sectors", is_shared ? json_null() : json_integer(shown->cost.ideal_sectors));
    put(warp, "lines", is_shared ? json_null() : json_integer(shown->cost.lines));
    put(warp, "transactions", is_shared ? json_array() : transactions_json(report));
    put(warp, "index", json_integer(shown->position.warp));
    put_figure(warp, "access", shown->position.access);
    put(warp, "wavefronts", is_shared ? json_integer(shown->cost.wavefronts) : json_null());
    put(warp, "ideal_wavefronts",
        is_shared ? json_integer(shown->cost.ideal_wavefronts) : json_null());
    return warp;
}

static void put_count(json_t *object, const char *key, double count, const Tally *tally) {
    put_figure(object, key, rounded_to_margin(count, tally->margin));
}

static void put_counts(json_t *object, const Tally *tally, double margin) {
    json_t *histogram = json_object();
    for (int cost = 1; cost <= WARP_LANES; cost++)
        if (tally->histogram[cost] > 0)
            put_count(histogram, word_format("%d", cost).text, tally->histogram[cost], tally);
    put_count(object, "requests", tally->requests, tally);
    put_count(object, "sectors", tally->sectors, tally);
    put_count(object, "repeats", tally->repeats, tally);
    put_count(object, "ideal_sectors", tally->ideal_sectors, tally);
    put_count(object, "lines", tally->lines, tally);
    put_count(object, "useful_bytes", tally->useful_bytes, tally);
    put(object, "histogram", histogram);
    put_figure(object, "margin", margin);
}

static json_t *access_json(const Program *program, const Counts *counts, int index) {
    const Site *site = &program->sites[index];
    const Tally *tally = &counts->accesses[index];
    bool is_shared = site->space == SPACE_SHARED;
    json_t *access = json_object();
    put_text(access, "op", memory_op_names[site->op]);
    put_text(access, "buffer", site_buffer_name(program, site).text);
    put_text(access, "space", space_names[site->space]);
    put_figure(access, "line", site->line);
    put_figure(access, "width", site->width);
    put(access, "broadcast", json_boolean(tally_is_broadcast(tally)));
    put_counts(access, tally, counts_margin_of(counts, index));
    put_count(access, "wavefronts", is_shared ? tally->wavefronts : NAN, tally);
    put_count(access, "ideal_wavefronts", is_shared ? tally->ideal_wavefronts : NAN, tally);
    return access;
}

static json_t *accesses_json(const Program *program, const Counts *counts) {
    json_t *accesses = json_array();
    for (int i = 0; i < program->site_count; i++)
        json_array_append_new(accesses, access_json(program, counts, i));
    return accesses;
}

static json_t *total_json(const Report *report) {
    const Counts *counts = report->analysis.counts;
    json_t *total = json_object();
    put(total, "exact", json_boolean(counts->exact));
    put(total, "every_thread_checked",
        json_boolean(counts->checked || report->measurement.state == MEASURE_TIMED));
    put_counts(total, &counts->total, counts->margin);
    put_count(total, "distinct_bytes", counts_distinct_bytes(counts, report->build.program),
              &counts->total);
    return total;
}

static json_t *shared_json(const Tally *tally) {
    json_t *shared = json_object();
    put_count(shared, "requests", tally->requests, tally);
    put_count(shared, "wavefronts", tally->wavefronts, tally);
    put_count(shared, "ideal_wavefronts", tally->ideal_wavefronts, tally);
    return shared;
}

static json_t *local_json(const Tally *tally) {
    json_t *local = json_object();
    put_count(local, "requests", tally->requests, tally);
    put_count(local, "sectors", tally->sectors, tally);
    return local;
}

static json_t *tables_json(const Program *program) {
    json_t *tables = json_array();
    for (const Buffer *buffer = program->buffers; buffer < program->buffers + program->buffer_count;
         buffer++)
        if (buffer->entries > 0)
            json_array_append_new(tables, json_pack("{sssI}", "name", buffer->name, "entries",
                                                    (json_int_t)buffer->entries));
    return tables;
}

static void put_share(json_t *measured, const Evidence *evidence) {
    static const char *const kinds[SHARE_KIND_COUNT] = {"", "useful", "dram", "shared_useful",
                                                        "banks"};
    double peak = evidence->gpu->peak_gbps;
    if (evidence->residence == RESIDENCE_SHARED)
        peak = hardware_shared_peak_gbps(evidence->gpu);
    put_figure(measured, "peak_gbps", peak > 0 ? peak : NAN);
    put_figure(measured, "peak_share", evidence->share.value);
    put_text(measured, "peak_share_of", kinds[evidence->share.kind]);
    put(measured, "peak_share_at_least", json_boolean(evidence->share.at_least));
}

static json_t *measured_json(const Evidence *evidence) {
    const Timing *timing = evidence->timing;
    if (!timing)
        return json_null();
    bool spread_known = timing->launches > 1;
    json_t *measured = json_object();
    put_text(measured, "source", timing_source(timing));
    put_text(measured, "arch", word_format("%.1f", evidence->gpu->arch / 10.0).text);
    put(measured, "device", json_device(evidence->gpu));
    put(measured, "time_us", json_real(timing->time_us));
    put(measured, "gbps", json_real(timing_gbps(timing)));
    put_figure(measured, "noise", spread_known ? timing->noise : NAN);
    put_figure(measured, "uncertainty", spread_known ? timing->uncertainty : NAN);
    put_share(measured, evidence);
    put_figure(measured, "distinct_gbps", evidence_distinct_gbps(evidence));
    put_figure(measured, "useful_bytes", round(timing->useful_bytes));
    put_figure(measured, "launches", timing->launches);
    put(measured, "settled", json_boolean(timing->settled));
    put(measured, "emptied_l2", json_boolean(timing->emptied_l2));
    put_text(measured, "driver", hardware_driver(evidence->gpu).text);
    return measured;
}

static json_t *predicted_json(const Report *report) {
    const Prediction *prediction = report->analysis.prediction;
    json_t *predicted = json_object(), *stages = json_object();
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        put_figure(stages, stage_names[stage], prediction->stage_us[stage]);
    put_figure(predicted, "time_us", prediction->time_us);
    put_figure(predicted, "gbps", report_predicted_gbps(report));
    put_figure(predicted, "l2_read_sectors", round(prediction->l2_read_sectors));
    put_figure(predicted, "l2_write_sectors", round(prediction->l2_write_sectors));
    put_figure(predicted, "dram_read_bytes", round(prediction->dram_read_bytes));
    put_figure(predicted, "dram_write_bytes", round(prediction->dram_write_bytes));
    put_text(predicted, "limit", stage_names[prediction->limit]);
    put(predicted, "stage_us", stages);
    put(predicted, "device", json_string(report->analysis.profile.hardware.name));
    put(predicted, "calibrated", json_boolean(report->analysis.profile.calibrated));
    return predicted;
}

static json_t *counters_json(const Evidence *evidence) {
    const Counters *counters = evidence->counters;
    if (!counters)
        return json_null();
    Agreement agreement = evidence_ties(evidence).agreement;
    SharedCounts shared = counters_shared_total(counters);
    json_t *object = json_object();
    put_figure(object, "requests", counters->total.requests);
    put_figure(object, "sectors", counters->total.sectors);
    put_figure(object, "l2_read_sectors", counters->l2_read_sectors);
    put_figure(object, "l2_write_sectors", counters->l2_write_sectors);
    put_figure(object, "dram_read_bytes", counters->dram_read_bytes);
    put_figure(object, "dram_write_bytes", counters->dram_write_bytes);
    put_figure(object, "l1_hit_sectors", counters->l1_hit_sectors);
    put_figure(object, "l2_hit_sectors", counters->l2_hit_sectors);
    put_figure(object, "shared_requests", shared.requests);
    put_figure(object, "shared_wavefronts", shared.wavefronts);
    put_figure(object, "bank_conflicts", shared.conflicts);
    put_figure(object, "local_sectors",
               counters->local[OP_LOAD].sectors + counters->local[OP_STORE].sectors);
    put(object, "agree",
        agreement == AGREEMENT_UNKNOWN ? json_null() : json_boolean(agreement == AGREEMENT_YES));
    return object;
}

static json_t *assumptions_json(const Program *program) {
    json_t *assumptions = json_array();
    for (int i = 0; i < program->assumption_count; i++)
        json_array_append_new(assumptions, json_string(program->assumptions[i].text));
    return assumptions;
}

static json_t *not_counted_json(const Program *program) {
    json_t *accesses = json_array();
    for (int i = 0; i < program->uncounted_count; i++)
        json_array_append_new(accesses, json_pack("{siss}", "line", program->uncounted[i].line,
                                                  "reason", program->uncounted[i].reason.text));
    return accesses;
}

bool report_write_json(FILE *out, const Report *report, Error *error) {
    Evidence evidence = report_evidence(report);
    const Program *program = evidence.program;
    json_t *root = json_object();
    put_figure(root, "format", REPORT_FORMAT);
    put(root, "title", json_string(program->title));
    put(root, "setting", setting_json(&report->setting));
    put(root, "launch", launch_json(report));
    put(root, "warp", warp_json(report));
    put(root, "accesses", accesses_json(program, evidence.counts));
    put(root, "total", total_json(report));
    put(root, "shared", shared_json(&evidence.counts->shared));
    put(root, "local", local_json(&evidence.counts->local));
    put(root, "tables", tables_json(program));
    put(root, "assumptions", assumptions_json(program));
    put(root, "not_counted", not_counted_json(program));
    put(root, "predicted", predicted_json(report));
    put(root, "measured", measured_json(&evidence));
    put(root, "counters", counters_json(&evidence));
    put(root, "answer", json_string(report_answer(report).text));
    put(root, "verdict", json_string(report_verdict(report).text));
    return json_write(out, root, JSON_INDENT(2), error) && (fputc('\n', out), true);
}
