/* Inputs on which an earlier release said something false. The times and counters are an H100's. */
#include "coalex/model/generation.h"
#include "coalex/view/view.h"
#include "measured.h"
#include "unit/rows.h"
#include "unit/support.h"

#include <libgen.h>
#include <math.h>

static const char *wanted_arguments;
static Case found;

static void take_if_wanted(char **fields) {
    if (strcmp(fields[ARGUMENTS], wanted_arguments) == 0 && !found.report) {
        found = case_open(wanted_arguments);
        take_row(found.report, fields);
    }
}

static Case measured(const char *arguments) {
    wanted_arguments = arguments;
    found = (Case){0};
    for_each_row("data/traffic.csv", take_if_wanted);
    if (!found.report)
        stop_test("no row is for %s", arguments);
    return found;
}

/* The header and the verdict. */
static Phrase said(const Report *report, Knowledge knowledge) {
    Evidence evidence = evidence_of(report, knowledge);
    Verdict verdict = verdict_of(&evidence);
    return phrase_format("%s; %s; %s", residence_words(evidence.residence),
                         share_words(&evidence).text, verdict_words(&verdict, &evidence).text);
}

static void expect_never_said(const Report *report, const char *words) {
    for (Knowledge knowledge = 0; knowledge < KNOWLEDGE_COUNT; knowledge++)
        if (strstr(said(report, knowledge).text, words))
            stop_test("'%s' is in: %s", words, said(report, knowledge).text);
}

static void expect_always_said(const Report *report, const char *words) {
    for (Knowledge knowledge = 0; knowledge < KNOWLEDGE_COUNT; knowledge++)
        expect_text(said(report, knowledge).text, words);
}

static double predicted_dram(const Report *report) {
    return volume_total(evidence_of(report, BY_MODEL).traffic[LEVEL_DRAM]);
}

static Case gather_of(const char *text) {
    return case_of(pattern_parse(phrase_format("block 256\n%s", text).text, ".", &(Error){0}), "");
}

/* Each spans 256 MiB, and draws on at most 8. */
static void a_gather_from_few_lines_is_not_put_in_dram(void **state) {
    (void)state;
    const char *const texts[] = {
        "grid 262144\nload float a[rand(gx/32) % 65536*1024 + lane]",
        "grid 262144\nload float a[rand(blockIdx.x) % 8192*8192 + threadIdx.x]",
        "grid 65536\nload float a[rand(gx) % 4096*16384 + rand(gx + 1) % 4*32]",
        "grid 512\nfor k in 0..128 {\nload float a[rand(128*gx + k) % 4096*16384 + k % 4*32]\n}"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        Case gather = gather_of(texts[i]);
        assert_string_equal(report_footprint(gather.report).text, "");
        bool has_long_blocks = strstr(texts[i], "for") != NULL;
        assert_true(has_long_blocks || predicted_dram(gather.report) == 0);
        case_free(gather);
    }
}

static void a_gather_of_whole_rows_or_beside_a_hot_line_is_in_dram(void **state) {
    (void)state;
    const char *const texts[] = {
        "grid 262144\nload float a[rand(gx/32) % 2097152*32 + lane]",
        "grid 65536\nfor k in 0..16 {\nload float a[rand(blockIdx.x) % 16384*4096 + 256*k + "
        "threadIdx.x]\n}",
        "grid 131072\nload float a[rand(gx) % 67108864*(rand(gx + 1) % 2)]"};
    for (int i = 0; i < COUNT_OF(texts); i++) {
        Case gather = gather_of(texts[i]);
        expect_text(report_footprint(gather.report).text, "~");
        expect_text(report_footprint(gather.report).text, " MiB in DRAM");
        case_free(gather);
    }
}

/* A fifth of 2^20 draws go anywhere among 2^20 rows of 512 B, and meet 93 MiB of them. */
static void the_cold_tail_of_a_skewed_gather_comes_from_dram(void **state) {
    (void)state;
    Case gather = gather_of("grid 524288\nlet draw = gx/128\n"
                            "let row = rand(draw) % (rand(draw + 7777777) % 5 ? 1000 : 1048576)\n"
                            "load float a[128*row + gx % 128]");
    expect_near(predicted_dram(gather.report), 93 * MIB, 0.3, "DRAM");
    assert_null(strstr(report_footprint(gather.report).text, "L2"));
    case_free(gather);
}

static void columns_come_from_dram(void **state) {
    (void)state;
    const char *const arguments[] = {"--map column", "column-read.warp"};
    const double bytes[] = {416 * MIB, GIB};
    for (int i = 0; i < COUNT_OF(arguments); i++) {
        Case columns = measured(arguments[i]);
        expect_always_said(columns.report, "in DRAM");
        expect_never_said(columns.report, "idle");
        expect_near(predicted_dram(columns.report), bytes[i], 0.1, arguments[i]);
        case_free(columns);
    }
}

static void passes_over_48_mib_waste_nothing(void **state) {
    (void)state;
    Case passes = measured("--footprint 48M");
    expect_never_said(passes.report, "times");
    expect_text(said(passes.report, BY_COUNTERS).text, "every byte that it moves is used");
    case_free(passes);
}

static void a_broadcast_store_wastes_more_than_once(void **state) {
    (void)state;
    Case stores = measured("--op write --elem 8 --map broadcast");
    expect_never_said(stores.report, " 0.");
    for (Knowledge knowledge = 0; knowledge < KNOWLEDGE_COUNT; knowledge++) {
        Evidence evidence = evidence_of(stores.report, knowledge);
        Claim cause = verdict_of(&evidence).cause;
        assert_true(cause.kind != CLAIM_DRAM_FILLS || fabs(cause.figure - 8) < 0.5);
    }
    case_free(stores);
}

static void random_stores_are_limited_by_their_rate(void **state) {
    (void)state;
    Case stores = measured("--op write --elem 4 --map random");
    expect_always_said(stores.report, "rate of scattered accesses");
    expect_text(said(stores.report, BY_COUNTERS).text, "at 26% of the peak");
    case_free(stores);
}

static void overlapping_warps_are_pointed_out(void **state) {
    (void)state;
    Case warps = measured("overlapping-warps.warp");
    expect_always_said(warps.report, "from L2");
    expect_always_said(warps.report, "Reads overlap: threads touch only 19% of");
    expect_never_said(warps.report, "of peak");
    Evidence evidence = report_evidence(warps.report);
    Claim cause = verdict_of(&evidence).cause;
    assert_true(cause.kind != CLAIM_IN_FLIGHT || cause.other > 1.2 * cause.figure);
    case_free(warps);
}

static void distinct_bytes_leave_out_gaps_and_repeats(void **state) {
    (void)state;
    Case lanes = case_of(parsed("grid 65536; load float a[blockIdx.x*256 + lane]"), "");
    const Report *report = lanes.report;
    expect_near(counts_distinct_bytes(report->analysis.counts, report->build.program), 8 * MIB, 0,
                "bytes");
    expect_text(report_verdict(report).text, "% of a, and read those bytes 8 times");
    case_free(lanes);
    Case sparse = case_of(parsed("grid 16; load float a[gx*4096]"), "");
    expect_text(report_verdict(sparse.report).text, "touch only 0.1% or less of a");
    case_free(sparse);
}

static void data_near_the_size_of_l2_is_in_one_place(void **state) {
    (void)state;
    Case read = measured("read-near-l2.warp --set MIB=48");
    expect_never_said(read.report, "in L2");
    expect_never_said(read.report, "from L2");
    expect_text(said(read.report, BY_COUNTERS).text, "in DRAM");
    expect_text(said(read.report, BY_COUNTERS).text, "Limited by DRAM");
    case_free(read);
}

static Pattern *gather_through_identity(void) {
    const int entries = 1 << 24;
    FILE *table = scratch_create("ident.txt");
    for (int i = 0; i < entries; i++)
        fprintf(table, "%d\n", i);
    fclose(table);
    Error error;
    char *text = pattern_read_text("data/faults/gather-table.warp", &error);
    Phrase path = scratch_path("ident.txt");
    Pattern *pattern = text ? pattern_parse(text, dirname(path.text), &error) : NULL;
    expect_success(pattern, &error);
    free(text);
    return pattern;
}

static void a_table_is_traffic(void **state) {
    (void)state;
    Case gather = case_of(gather_through_identity(), "");
    take_time(gather.report, 88.5); /* 45% of the peak by the useful bytes */
    expect_never_said(gather.report, "needed again");
    expect_near(100 * report_evidence(gather.report).share.value, 68, 0.07,
                "the share of the peak");
    char *text = document_of(gather.report, FORMAT_TEXT);
    expect_text(text, "table t, 16,777,216 entries");
    free(text);
    case_free(gather);
}

static void the_order_of_wide_lanes_matters(void **state) {
    (void)state;
    Case mixed = measured("lane-order.warp --set MIX=1");
    expect_text(report_explanation(mixed.report).text, "lane order matters");
    expect_text(report_explanation(mixed.report).text, "4 passes where 2 would do");
    expect_near(mixed.report->analysis.prediction->time_us, 269, 0.15, "the time");
    case_free(mixed);
}

static void grouped_blocks_read_less(void **state) {
    (void)state;
    Case plain = measured("gemm-order.warp --set GROUP=1"),
         grouped = measured("gemm-order.warp --set GROUP=8");
    assert_true(predicted_dram(grouped.report) < predicted_dram(plain.report) / 1.5);
    case_free(plain);
    case_free(grouped);
}

static void rows_of_threads_hardly_leave_l2(void **state) {
    (void)state;
    Case rows = measured("row-per-thread.warp");
    assert_true(predicted_dram(rows.report) < 2 * 51e6);
    expect_never_said(rows.report, "idle");
    case_free(rows);
}

static void one_guard_gives_one_count(void **state) {
    (void)state;
    Case transpose = case_of(gallery_open_pattern("transpose", &(Error){0}), "");
    char *csv = document_of(transpose.report, FORMAT_CSV);
    expect_text(csv, "load,in,1128000,");
    expect_text(csv, "store,out,1128000,");
    free(csv);
    case_free(transpose);
}

static void an_unsettled_figure_looks_so(void **state) {
    (void)state;
    Case knobs = case_open("--elem 64 --stride 4 --offset 3 --map reversed --cache cs");
    take_time(knobs.report, report_useful_bytes(knobs.report) / 1846e3);
    for (int settled = 0; settled < 2; settled++) {
        knobs.report->measurement.timing.settled = settled;
        report_stop_waiting(knobs.report);
        char *text = document_of(knobs.report, FORMAT_TEXT);
        expect_text(text, settled ? "1846 GB/s ±" : "1846 GB/s, unsettled");
        free(text);
    }
    case_free(knobs);
}

static void the_warp_order_answer_agrees_with_the_partitions(void **state) {
    (void)state;
    for (int per_warp = 0; per_warp < 2; per_warp++) {
        Case order = case_of(gallery_open_pattern("warp-order", &(Error){0}),
                             word_format("PER_WARP=%d", per_warp).text);
        report_use_generation(order.report, &generations[GENERATION_1_2]);
        expect_near(partition_imbalance(&order.report->shown.partitions), per_warp ? 8 : 1, 0,
                    "the imbalance");
        expect_text(order.report->build.program->answer,
                    per_warp ? "they do queue at one" : "spread evenly");
        case_free(order);
    }
}

static void a_sample_shows_its_margin_and_no_empty_digits(void **state) {
    (void)state;
    Case sampled = case_of(
        parsed("grid 1<<18; load float a[rand(gx) % 999983] if rand(gx/32 + 1) % 7 < 3"), "");
    const Tally *total = &sampled.report->analysis.counts->total;
    assert_true(total->margin > 0);
    double rounded = rounded_to_margin(total->sectors, total->margin);
    assert_true(fmod(rounded, 1000) == 0 && fabs(rounded / total->sectors - 1) < total->margin / 4);
    const struct {
        Format format;
        Word words;
    } formats[] = {{FORMAT_TEXT, word_format("±%s", word_margin(total->margin).text)},
                   {FORMAT_MARKDOWN, word_format("±%s", word_margin(total->margin).text)},
                   {FORMAT_CSV, word_format(",%.0f,", rounded)},
                   {FORMAT_CSV, word_format(",%.3g,global", total->margin)},
                   {FORMAT_JSON, word_format("\"sectors\": %.0f,", rounded)}};
    for (int i = 0; i < COUNT_OF(formats); i++) {
        char *text = document_of(sampled.report, formats[i].format);
        expect_text(text, formats[i].words.text);
        free(text);
    }
    case_free(sampled);
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_gather_from_few_lines_is_not_put_in_dram),
        cmocka_unit_test(a_gather_of_whole_rows_or_beside_a_hot_line_is_in_dram),
        cmocka_unit_test(the_cold_tail_of_a_skewed_gather_comes_from_dram),
        cmocka_unit_test(columns_come_from_dram),
        cmocka_unit_test(passes_over_48_mib_waste_nothing),
        cmocka_unit_test(a_broadcast_store_wastes_more_than_once),
        cmocka_unit_test(random_stores_are_limited_by_their_rate),
        cmocka_unit_test(overlapping_warps_are_pointed_out),
        cmocka_unit_test(distinct_bytes_leave_out_gaps_and_repeats),
        cmocka_unit_test(data_near_the_size_of_l2_is_in_one_place),
        cmocka_unit_test(a_table_is_traffic),
        cmocka_unit_test(the_order_of_wide_lanes_matters),
        cmocka_unit_test(grouped_blocks_read_less),
        cmocka_unit_test(rows_of_threads_hardly_leave_l2),
        cmocka_unit_test(one_guard_gives_one_count),
        cmocka_unit_test(an_unsettled_figure_looks_so),
        cmocka_unit_test(the_warp_order_answer_agrees_with_the_partitions),
        cmocka_unit_test(a_sample_shows_its_margin_and_no_empty_digits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
