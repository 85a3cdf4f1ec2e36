/* Verdicts on launches whose times on an H100 are known, and whose causes have been established. */
#include "measured.h"
#include "unit/support.h"

typedef struct {
    const char *pattern; /* of data/cases, or NULL for the knobs */
    const char *changes;
    double figure; /* GB/s for the knobs, microseconds for a pattern */
    const char *says[2];
} Finding;

static const Finding findings[] = {
    {NULL, "", 3176, {"Limited by DRAM", "every byte"}},
    {NULL, "stride=16", 194, {"Limited by DRAM", "64 bytes at a time"}},
    {NULL, "offset=1", 3188, {"absorb the excess", "DRAM moves each byte once"}},
    {NULL, "offset=1 op=write", 1847, {"Limited by L2", "partly written"}},
    {NULL, "stride=2", 1588, {"twice the bytes", "part of each 32-byte sector"}},
    {NULL, "stride=2 op=write", 738, {"Limited by DRAM", "must be read first"}},
    {NULL, "map=chunk", 3183, {"Limited by DRAM", "L1 absorbs"}},
    {NULL, "map=chunk cache=cg", 931, {"Limited by L2", "L1 bypassed"}},
    {NULL, "stride=32", 175, {"16 times", "64 bytes at a time"}},
    {NULL, "stride=32 prefetch=128", 96.8, {"32 times", "prefetch"}},
    {NULL, "elem=1 in-flight=1", 424, {"block launch", "ns each"}},
    {NULL, "map=broadcast", 6303, {"a broadcast", "DRAM"}},
    {"row-gather", "", 633.8, {"block launch", "1,048,576 blocks"}},
    {"wrapped-stride", "S=1", 319.3, {"block launch", "524,288 blocks"}},
    {"wrapped-stride", "S=2", 321.1, {"block launch", "hides the cost"}},
    {"struct-copy", "SIZE=32", 245.3, {"absorb the excess", "DRAM moves each byte once"}},
    {"struct-copy", "SIZE=16", 325.8, {"Too few bytes in flight", "latency"}},
    {"transpose-write", "", 720.5, {"Limited by L2", "partly written"}},
    {"transpose-read", "", 278.3, {"Limited by DRAM", "DRAM"}},
    {"offset-bytes", "", 9.5, {"block launch", "too short"}},
    {"warp-order", "", 867.9, {"Too few bytes in flight", "60 of 132 SMs"}},
    {"matmul-swapped", "", 4421.8, {"Limited by L1", "fits in L2"}},
};

static Report *analysed(const Pattern *pattern, const char *changes) {
    Error error;
    Setting setting = setting_with(pattern, changes);
    Report *report = report_new(&setting, &nominal_hardware, false, &error);
    expect_success(report && report_count_all(report, &error), &error);
    return report;
}

static void check_finding(const Finding *finding) {
    Error error;
    Pattern *pattern =
        finding->pattern
            ? pattern_open(phrase_format("data/cases/%s.warp", finding->pattern).text, &error)
            : NULL;
    Report *report = analysed(pattern, finding->changes);
    for (int measured = 0; measured < 2; measured++) {
        Phrase verdict = report_verdict(report);
        expect_text(verdict.text, finding->says[0]);
        if (measured || !strstr(verdict.text, "close behind"))
            expect_text(verdict.text, finding->says[1]);
        take_time(report,
                  pattern ? finding->figure
                          : report->analysis.counts->total.useful_bytes / finding->figure / 1e3);
    }
    report_free(report);
    pattern_free(pattern);
}

static void known_causes_are_named_before_and_after_measuring(void **state) {
    (void)state;
    for (int i = 0; i < COUNT_OF(findings); i++)
        check_finding(&findings[i]);
}

static void a_doubtful_figure_says_why(void **state) {
    (void)state;
    Report *report = analysed(NULL, "");
    take_time(report, 3 * report->analysis.prediction->time_us);
    expect_text(report_verdict(report).text, "The model disagrees");

    report->measurement.counters_state = COUNTERS_READ;
    report->measurement.counters = counters_unknown();
    report->measurement.counters.total = (RequestCounts){report->analysis.counts->total.requests,
                                                         report->analysis.counts->total.sectors};
    Evidence evidence = report_evidence(report);
    assert_int_equal(evidence_ties(&evidence).agreement, AGREEMENT_YES);
    report->measurement.counters.total.sectors *= 1.05;
    expect_text(report_verdict(report).text, "The counters disagree");

    report->measurement.timing.stalls = 3;
    expect_text(report_verdict(report).text, "Other work shares this GPU");
    report_free(report);
}

static void a_saturated_dram_overrules_the_model(void **state) {
    (void)state;
    Report *report = analysed(NULL, "elem=1 in-flight=1");
    take_time(report, report->analysis.counts->total.useful_bytes / 3100e3);
    expect_text(report_verdict(report).text, "Limited by DRAM");
    report_free(report);
}

static void waits_that_the_clock_refutes_leave_a_busy_l1_as_the_limit(void **state) {
    (void)state;
    Report *report = analysed(NULL, "footprint=l1 stride=32");
    Prediction prediction = *report->analysis.prediction;
    double time_us = prediction.stage_us[STAGE_L1] / 0.8;
    prediction.stage_us[STAGE_LATENCY] = 0.95 * time_us;
    prediction.time_us = 1.5 * time_us;
    take_time(report, time_us);
    Evidence evidence = report_evidence(report);
    evidence.prediction = &prediction;
    Verdict verdict = verdict_of(&evidence);
    expect_text(verdict_words(&verdict, &evidence).text, "Limited by L1");
    prediction.stage_us[STAGE_L1] = 0.4 * time_us;
    assert_int_equal(verdict_of(&evidence).limit.kind, CLAIM_UNEXPLAINED);
    report_free(report);
}

static void counted_traffic_replaces_the_predicted(void **state) {
    (void)state;
    Report *report = analysed(NULL, "stride=16");
    Evidence before = report_evidence(report);
    const Volume *predicted = before.traffic;
    expect_near(predicted[LEVEL_L1].read, 8 * predicted[LEVEL_LANES].read, 0, "L1");
    expect_near(predicted[LEVEL_DRAM].read, 2 * predicted[LEVEL_L2].read, 0.05, "DRAM");
    assert_int_equal(predicted[LEVEL_DRAM].basis, BASIS_PREDICTED);
    report->measurement.counters_state = COUNTERS_READ;
    report->measurement.counters = counters_unknown();
    report->measurement.counters.dram_read_bytes = 12345;
    report->measurement.counters.dram_write_bytes = 0;
    Evidence after = report_evidence(report);
    const Volume *counted = after.traffic;
    assert_true(counted[LEVEL_DRAM].basis == BASIS_COUNTED && counted[LEVEL_DRAM].read == 12345);
    assert_true(counted[LEVEL_L2].basis == BASIS_PREDICTED &&
                counted[LEVEL_L2].read == predicted[LEVEL_L2].read);
    report_free(report);
}

static void the_request_on_show_is_explained(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"load float p@[gx*32]; load float p@[gx*32 + 12]", "use 128 of the other 896 B"},
        {"block 16, 16; load uchar3 image[gy*1918 + gx]", "2 separate runs"},
        {"block 16, 16; load float a[gx*500 + gy]", "Along threadIdx.x, lanes lie 2,000 B apart"},
        {"block 16, 16; load float a[gx*(500 + gy)]", "Lanes are scattered"},
        {"atomic int a[0]", "one after another, so 1 sector is sent 32 times"},
        {"atomic int a[lane%7]", "1 sector is sent 5 times"},
        {"load float a[gx*2]", "no nearby request uses the rest"},
        {"for j in 0..32 { load char a[32*gx + j]; load char b[gx + j]; store char c[gx] }",
         "other requests use the rest"},
        {"for j in 0..8 { store float a[8*gx + j]; for k in 0..99 { load float b[gx + 32*k] } }",
         "write at least 256 of the other 896 B"},
        {"shared float4 t[8]; load float4 t[0]", "served 16 at a time, in 2 wavefronts"},
        {"shared float4 t[8]; load float4 t[0] if lane == 0", "one wavefront serves it"},
        {"shared double t[32]; load double t[lane/2] if lane%2 == 0",
         "no pair has two active lanes"},
        {"load float a[gx + 1]", "starts 4 B into a sector"},
        {"load float a[gx]; load float b[gx*8]", "Other requests do worse"},
        {"shared float t[1024]; load float t[lane*32]",
         "128 B apart, which puts all 32 in bank 0: 32 wavefronts where 1"},
        {"shared float t[1024]; load float t[lane*2]",
         "only 16 of the 32 banks: 2 wavefronts where 1"},
        {"shared float t[1024]; load float t[lane%16 + lane/16*64]",
         "Lanes 0 and 16 need words 256 B apart"},
        {"shared float t[1024]; load float t[lane*33 % 1024]", "no two lanes meet in a bank"},
        {"shared float t[1024]; load float t[lane/4]", "share its word"},
        {"shared float4 t[256]; load float4 t[lane]", "8 at a time, so 4 wavefronts"},
        {"shared int t[32]; atomic int t[lane/2]", "Lanes 0 and 1 add to one word"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Pattern *pattern = parsed(cases[i][0]);
        Report *report = analysed(pattern, "");
        expect_text(report_explanation(report).text, cases[i][1]);
        report_free(report);
        pattern_free(pattern);
    }
}

/* The audit must be able to fail. */
static void counters_that_tell_another_story_contradict_the_verdict(void **state) {
    (void)state;
    static const struct {
        const char *changes;
        double dram_read_bytes;
        const char *contradicted;
    } cases[] = {{"", 0, "in DRAM"},
                 {"stride=2", 0.7 * GIB, "reads twice the bytes"},
                 {"footprint=l2", 0.4 * GIB, "in L2"}};
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Report *report = analysed(NULL, cases[i].changes);
        take_time(report, report->analysis.prediction->time_us);
        report->measurement.counters_state = COUNTERS_READ;
        report->measurement.counters = counters_unknown();
        report->measurement.counters.dram_read_bytes = cases[i].dram_read_bytes;
        report->measurement.counters.dram_write_bytes = 0;
        AuditTotals totals[KNOWLEDGE_COUNT] = {0};
        TextBuffer notes;
        assert_true(text_buffer_begin(&notes, &(Error){0}));
        assert_true(report_audit(report, totals, notes.out) > 0);
        char *text = text_buffer_end(&notes, &(Error){0});
        expect_text(text, cases[i].contradicted);
        free(text);
        report_free(report);
    }
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(known_causes_are_named_before_and_after_measuring),
        cmocka_unit_test(counters_that_tell_another_story_contradict_the_verdict),
        cmocka_unit_test(a_doubtful_figure_says_why),
        cmocka_unit_test(a_saturated_dram_overrules_the_model),
        cmocka_unit_test(waits_that_the_clock_refutes_leave_a_busy_l1_as_the_limit),
        cmocka_unit_test(counted_traffic_replaces_the_predicted),
        cmocka_unit_test(the_request_on_show_is_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
