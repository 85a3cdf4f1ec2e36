/* What is said on, and of, GPUs that are not a cool H100. */
#include "session.h"

static void expect_warning(Session *session, const char *const *arguments, const char *words) {
    run(session, arguments, NULL, 0);
    assert_contains(session->child.err.text, words);
}

static void every_command_that_measures_tells_of_low_clocks(void **state) {
    Session *session = *state;
    use_double(session);
    change_environment(session, "DOUBLE_TOP_MHZ=1200");
    change_environment(session, "DOUBLE_THROTTLED=1");
    const char *const *commands[] = {WORDS("sweep", "--vary", "stride=1"),
                                     WORDS("sweep", "--vary", "stride=1", "--format", "markdown"),
                                     WORDS("fix", "--stride", "2")};
    for (int i = 0; i < COUNT_OF(commands); i++)
        assert_contains(run(session, commands[i], NULL, 0), "measured at low clocks");
    assert_contains(run(session, WORDS("run", "--format", "csv"), NULL, 0), "only 1200 of");
    expect_warning(session, WORDS("sweep", "--vary", "stride=1", "--format", "csv"), "low clocks");
    expect_warning(session, WORDS("record", "a.json", "--vary", "stride=1"), "low clocks");
    expect_warning(session, WORDS("calibrate"), "only 1200 of");
    start(session, NULL);
    expect(session, "low clocks");
    quit(session);
}

static void a_stream_is_not_called_scattered_on_a_card_that_copies_slowly(void **state) {
    const char *text =
        run(*state,
            WORDS("model", "--gpu", "t4", "--op", "copy", "--block", "1024", "--in-flight", "1"),
            NULL, 0);
    assert_contains(text, "Limited by DRAM");
    assert_lacks(text, "scattered");
    assert_contains(run(*state, WORDS("model", "--gpu", "t4", "--stride", "64"), NULL, 0),
                    "scattered");
}

static void a_verdict_beside_a_measurement_names_the_card_that_it_is_of(void **state) {
    use_double(*state);
    assert_contains(run(*state, WORDS("run", "--gpu", "b200", "--format", "json"), NULL, 0),
                    "Predicted for this launch on B200 (not measured by coalex):");
}

static void data_formats_and_exports_keep_the_card(void **state) {
    assert_contains(run(*state, WORDS("model", "--gpu", "t4", "--format", "csv"), NULL, 0),
                    "not measured by coalex");
    expect_warning(
        *state, WORDS("sweep", "--model", "--vary", "stride=1", "--gpu", "t4", "--format", "json"),
        "T4 (not measured by coalex)");
    assert_contains(run(*state, WORDS("export", "--gpu", "rtx5090", "--elem", "32"), NULL, 0),
                    "coalex export --elem 32 --gpu rtx5090");
}

static void a_lesson_says_that_a_peak_is_unknown(void **state) {
    use_double(*state);
    change_environment(*state, "DOUBLE_INTEGRATED=1");
    start(*state, WORDS("tour"));
    expect_sentence(*state, "a peak of an unknown rate");
    pty_send(((Session *)*state)->pty, " ");
    expect_sentence(*state, "an unknown share of the peak");
    quit(*state);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_command_that_measures_tells_of_low_clocks),
        SESSION_TEST(a_stream_is_not_called_scattered_on_a_card_that_copies_slowly),
        SESSION_TEST(a_verdict_beside_a_measurement_names_the_card_that_it_is_of),
        SESSION_TEST(data_formats_and_exports_keep_the_card),
        SESSION_TEST(a_lesson_says_that_a_peak_is_unknown),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
