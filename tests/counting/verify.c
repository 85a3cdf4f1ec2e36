/* `coalex verify` on the doubles. They run no kernel, so every pattern disagrees. */
#include "support/child.h"
#include "unit/support.h"

#include "coalex/warp/random_pattern.h"

enum { PATIENCE_SECONDS = 60, SEED_WITHOUT_BOUNDS_CHECK = 2 };

static Child verify(const char *const *arguments, const char *setting) {
    return child_run(
        (Invocation){.arguments = arguments,
                     .environment = WORDS("LD_LIBRARY_PATH=" DOUBLE_FOLDER,
                                          "COALEX_CUPTI=" DOUBLE_FOLDER "/libcuda.so.1", setting)},
        NULL, PATIENCE_SECONDS);
}

static Child verify_one(const char *setting) {
    return verify(WORDS("verify", "--count", "1", "--seed",
                        word_format("%d", SEED_WITHOUT_BOUNDS_CHECK).text),
                  setting);
}

static void a_disagreement_prints_the_pattern_and_fails(void **state) {
    (void)state;
    Child child = verify_one("DOUBLE_ARCH=90");
    assert_int_equal(child.status, 1);
    expect_text(child.out.text, "Test double (compute capability 9.0)");
    expect_text(child.out.text, "--seed 2 --count 1");
    expect_text(child.out.text, "addresses             0 of 1");
    expect_text(child.out.text, "sectors               0 of 1");
    expect_text(child.out.text, "# load requests: the model has 8, the GPU 2");
    char *text = random_pattern_text(SEED_WITHOUT_BOUNDS_CHECK, 90, &(Error){0});
    expect_text(child.out.text, text);
    pattern_free(parsed(strchr(child.out.text, '#')));
    expect_text(child.err.text, "1 of 1 patterns disagree");
    free(text);
    child_free(&child);
}

static void addresses_are_checked_without_counters(void **state) {
    (void)state;
    Child child = verify_one("DOUBLE_REFUSAL=35");
    expect_text(child.out.text, "addresses             0 of 1");
    expect_text(child.out.text, "requests         not checked");
    expect_text(child.out.text, "No counters: no permission");
    child_free(&child);
}

static void without_a_gpu_it_says_so(void **state) {
    (void)state;
    Child child = verify_one("DOUBLE_DEVICES=0");
    assert_int_equal(child.status, 1);
    assert_int_equal(child.out.length, 0);
    expect_text(child.err.text, "no GPU");
    child_free(&child);
}

static void a_report_says_why_a_kernel_that_prints_is_not_compared(void **state) {
    (void)state;
    Child child = child_run(
        (Invocation){.arguments = WORDS("run", "-", "--counters"),
                     .environment =
                         WORDS("LD_LIBRARY_PATH=" DOUBLE_FOLDER,
                               "COALEX_CUPTI=" DOUBLE_FOLDER "/libcuda.so.1", "COLUMNS=200")},
        "__global__ void k(int *a) { printf(\"%d\", a[threadIdx.x]); }", PATIENCE_SECONDS);
    expect_text(child.out.text, "line 1, which the model leaves out");
    child_free(&child);
}

static void bad_flags_are_bad_input(void **state) {
    static const char *const flags[][2] = {{"--count=0", "count cannot be"},
                                           {"--seed=-1", "seed cannot be"},
                                           {"--device=3", "there is no GPU 3"},
                                           {"--stride=2", "does not apply to verify"},
                                           {"odd-pitch", "unexpected"}};
    (void)state;
    for (int i = 0; i < COUNT_OF(flags); i++) {
        Child child = verify(WORDS("verify", flags[i][0]), "DOUBLE_DEVICES=1");
        assert_int_equal(child.status, 2);
        expect_text(child.err.text, flags[i][1]);
        child_free(&child);
    }
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_disagreement_prints_the_pattern_and_fails),
        cmocka_unit_test(addresses_are_checked_without_counters),
        cmocka_unit_test(without_a_gpu_it_says_so),
        cmocka_unit_test(a_report_says_why_a_kernel_that_prints_is_not_compared),
        cmocka_unit_test(bad_flags_are_bad_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
