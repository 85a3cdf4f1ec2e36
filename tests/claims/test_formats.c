/* What each format says of shared memory, of a user's kernel, and first of all. */
#include "coalex/view/view.h"
#include "measured.h"
#include "unit/support.h"

#include <jansson.h>

enum { POST_LINES = 35 };

static const char tile[] = "block 32, 8; grid 64, 64\n"
                           "shared float tile[32][32]\n"
                           "load float in[gy*2048 + gx]\n"
                           "store float tile[threadIdx.y][threadIdx.x]\n"
                           "sync\n"
                           "load float tile[threadIdx.x][threadIdx.y]\n";

static void json_keeps_shared_accesses_apart(void **state) {
    (void)state;
    Case opened = case_of(parsed(tile), "");
    char *text = document_of(opened.report, FORMAT_JSON);
    json_t *root = json_loads(text, 0, NULL), *global_wavefronts = NULL;
    const char *space = NULL;
    int line = 0, wavefronts = 0, ideal = 0, requests = 0, all_wavefronts = 0;
    assert_int_equal(json_unpack(root, "{s[{so}{}{sssisisi}]s{si}s{si}s[!]s[!]}", "accesses",
                                 "wavefronts", &global_wavefronts, "space", &space, "line", &line,
                                 "wavefronts", &wavefronts, "ideal_wavefronts", &ideal, "total",
                                 "requests", &requests, "shared", "wavefronts", &all_wavefronts,
                                 "assumptions", "not_counted"),
                     0);
    const int warps = 8 * 64 * 64;
    assert_true(json_is_null(global_wavefronts));
    assert_string_equal(space, "shared");
    assert_true(line == 6 && wavefronts == 32 * warps && ideal == warps);
    assert_true(requests == warps && all_wavefronts == 33 * warps);
    json_decref(root);
    free(text);
    text = document_of(opened.report, FORMAT_CSV);
    expect_text(text, ",shared,6,1048576,32768,,0\n");
    free(text);
    case_free(opened);
}

static void older_rules_do_not_show_shared_memory(void **state) {
    (void)state;
    Case opened = case_of(NULL, "footprint=shared stride=32");
    report_use_generation(opened.report, &generations[GENERATION_1_2]);
    expect_text(report_explanation(opened.report).text, "Shared memory is not shown");
    case_free(opened);
}

static void shared_memory_has_its_own_peak(void **state) {
    (void)state;
    Case opened = case_of(NULL, "footprint=shared");
    take_time(opened.report, report_useful_bytes(opened.report) / (0.95 * 33454e3));
    Evidence evidence = report_evidence(opened.report);
    assert_string_equal(share_words(&evidence).text, "95% of shared peak");
    case_free(opened);
}

static void residents_name_their_cap(void **state) {
    (void)state;
    Case opened = case_of(
        parsed("block 128; grid 4096; shared float t[12288]; load float t[threadIdx.x]"), "");
    assert_string_equal(
        report_residents(opened.report).text,
        "4 blocks and 16 of 64 warps on an SM, capped by shared memory (48 KiB a block)");
    case_free(opened);
}

/* The program is a pattern's, with what a kernel's would have besides. */
static void every_format_gives_guesses_and_what_is_not_counted(void **state) {
    (void)state;
    Case opened = case_of(parsed(tile), "");
    Program *program = opened.report->build.program;
    program->assumptions = &(Phrase){"=Guessed \"n\" as 7."};
    program->uncounted = &(Uncounted){12, {"it is a texture"}, false};
    program->assumption_count = program->uncounted_count = 1;
    for (Format format = FORMAT_TEXT; format <= FORMAT_SVG; format++) {
        char *text = document_of(opened.report, format);
        expect_text(text, "Guessed");
        expect_text(text, "it is a texture");
        free(text);
    }
    program->uncounted_count = 0;
    char *csv = document_of(opened.report, FORMAT_CSV);
    expect_text(csv, ",\"'=Guessed \"\"n\"\" as 7.\",0\n");
    free(csv);
    case_free(opened);
}

static void only_the_clock_names_a_limit_beside_what_is_not_counted(void **state) {
    (void)state;
    Case opened = case_of(NULL, "");
    Report *report = opened.report;
    double predicted_us = report_evidence(report).time_us;
    report->build.program->uncounted = &(Uncounted){12, {"a shared atomic retries"}, true};
    report->build.program->uncounted_count = 1;
    expect_text(report_verdict(report).text, "The limit is not known");
    take_time(report, 4 * predicted_us);
    expect_text(report_verdict(report).text, "The limit is not known");
    take_time(report, predicted_us);
    expect_text(report_verdict(report).text, "Limited by DRAM");
    case_free(opened);
}

static int lines_before(const char *text, const char *end) {
    int lines = 0;
    for (; text < end; text++)
        lines += *text == '\n';
    return lines;
}

static void a_post_is_short_and_begins_with_the_answer(void **state) {
    (void)state;
    Word name;
    const char *source = NULL;
    for (int i = 0; gallery_entry(i, &name, &source); i++) {
        Case opened = case_of(gallery_open_pattern(name.text, &(Error){0}), "");
        assert_true(report_show_costliest(opened.report, &(Error){0}));
        char *post = document_of(opened.report, FORMAT_MARKDOWN);
        assert_memory_equal(post, "**The ", strlen("**The "));
        expect_text(post, "Sectors/Req");
        const char *end = strstr(post, word_format("coalex model %s\n```\n", name.text).text);
        assert_non_null(end);
        assert_in_range(lines_before(post, end) + 2, 1, POST_LINES);
        free(post);
        case_free(opened);
    }
}

static void the_answer_blames_only_what_sets_the_time(void **state) {
    (void)state;
    static const struct {
        const char *changes;
        double gbps; /* on an H100 */
        const char *says;
    } cases[] = {
        {"", 3176, "coalesced, with no excess"},
        {"stride=2", 1588, "The load is the problem: 8 sectors a request, where 4 would do."},
        {"offset=1", 3188, "but that costs DRAM nothing"},
        {"offset=1 op=write", 1847, "The store is the problem"},
        {"footprint=shared stride=32", 1030, "problem: 32 wavefronts a request"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Case opened = case_of(NULL, cases[i].changes);
        take_time(opened.report, report_useful_bytes(opened.report) / cases[i].gbps / 1e3);
        expect_text(report_answer(opened.report).text, cases[i].says);
        case_free(opened);
    }
}

static void atomics_on_one_word_are_no_broadcast(void **state) {
    (void)state;
    Case opened = case_of(parsed("grid 4096; atomic int a[0]"), "");
    char *text = document_of(opened.report, FORMAT_TEXT);
    expect_text(text, "32 sectors a request, as lanes");
    expect_text(text, "1 sector, 31 repeats");
    assert_null(strstr(text, "broadcast"));
    free(text);
    case_free(opened);
}

static void a_loaded_sector_is_not_read_for_its_store(void **state) {
    (void)state;
    Case opened = case_of(parsed("grid 262144; load float a[gx*2]; store float a[gx*2]"), "");
    expect_text(report_verdict(opened.report).text,
                "twice the bytes that are used: it writes whole");
    case_free(opened);
}

static void extra_wavefronts_are_shown_beside_the_models(void **state) {
    (void)state;
    Case opened = case_of(parsed("shared float s[256]; load float s[threadIdx.x]"), "");
    Counters counters = counters_unknown();
    memset(counters.shared, 0, sizeof counters.shared);
    take_time(opened.report, 4);
    opened.report->measurement.counters_state = COUNTERS_READ;
    for (int extra = 0; extra <= 1; extra++) {
        counters.shared[OP_LOAD].wavefronts =
            opened.report->analysis.counts->shared.wavefronts + extra;
        opened.report->measurement.counters = counters;
        char *text = document_of(opened.report, FORMAT_TEXT);
        expect_text(text, extra ? "Contention can add" : "as the model has it");
        free(text);
    }
    case_free(opened);
}

static void patterns_compare_by_time(void **state) {
    (void)state;
    Case few = case_of(parsed("grid 1024; load float a[gx]"), "");
    Case many = case_of(parsed("grid 4096; load float a[gx]"), "");
    take_time(few.report, 10);
    take_time(many.report, 20);
    Summary ours = report_summary(few.report), theirs = report_summary(many.report);
    assert_string_equal(comparison_phrase(summary_compare(&ours, &theirs), "the pin").text,
                        "0.50x ±0.7% the time of the pin");
    case_free(few);
    case_free(many);
}

static void unused_bytes_are_not_blamed_on_a_buffer_that_has_none(void **state) {
    (void)state;
    Case opened = case_of(parsed("grid 65536\nload float a[2*gx]\nload float3 p[gx]"), "");
    expect_text(report_answer(opened.report).text, "The load of a on line 2 is the problem");
    case_free(opened);
}

static void the_typical_request_is_of_the_cost_that_adds_up_to_most(void **state) {
    (void)state;
    Case opened = case_of(parsed("block 33; grid 50000; load float a[gx]"), "");
    assert_true(report_show_answer(opened.report, &(Error){0}));
    assert_int_equal(opened.report->shown.cost.sectors, 5);
    case_free(opened);
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_keeps_shared_accesses_apart),
        cmocka_unit_test(older_rules_do_not_show_shared_memory),
        cmocka_unit_test(shared_memory_has_its_own_peak),
        cmocka_unit_test(residents_name_their_cap),
        cmocka_unit_test(every_format_gives_guesses_and_what_is_not_counted),
        cmocka_unit_test(only_the_clock_names_a_limit_beside_what_is_not_counted),
        cmocka_unit_test(a_post_is_short_and_begins_with_the_answer),
        cmocka_unit_test(the_answer_blames_only_what_sets_the_time),
        cmocka_unit_test(atomics_on_one_word_are_no_broadcast),
        cmocka_unit_test(a_loaded_sector_is_not_read_for_its_store),
        cmocka_unit_test(extra_wavefronts_are_shown_beside_the_models),
        cmocka_unit_test(patterns_compare_by_time),
        cmocka_unit_test(unused_bytes_are_not_blamed_on_a_buffer_that_has_none),
        cmocka_unit_test(the_typical_request_is_of_the_cost_that_adds_up_to_most),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
