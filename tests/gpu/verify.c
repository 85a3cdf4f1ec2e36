/* `coalex verify` on a real GPU: addresses always, and counters where they are permitted. */
#include "fixture.h"
#include "support/child.h"

#include <string.h>

enum { PATIENCE_SECONDS = 300 };

static void random_patterns_agree_with_the_gpu(void **state) {
    (void)state;
    Child child = child_run(
        (Invocation){.program = coalex_path(), .arguments = WORDS("verify", "--count", "40")}, NULL,
        PATIENCE_SECONDS);
    printf("%s%s", child.out.length ? child.out.text : "", child.err.length ? child.err.text : "");
    assert_int_equal(child.status, 0);
    assert_non_null(strstr(child.out.text, "addresses           40 of 40"));
    assert_true(strstr(child.out.text, "sectors             40 of 40") ||
                strstr(child.out.text, "No counters: "));
    child_free(&child);
}

/* On an H100, this pattern's stores take more wavefronts beside their own warp's loads. */
static void contention_within_a_warp_is_no_disagreement(void **state) {
    (void)state;
    Child child =
        child_run((Invocation){.program = coalex_path(),
                               .arguments = WORDS("verify", "--count", "1", "--seed", "410048")},
                  NULL, PATIENCE_SECONDS);
    assert_int_equal(child.status, 0);
    assert_true(strstr(child.out.text, "wavefronts            1 of 1") ||
                strstr(child.out.text, "No counters: "));
    child_free(&child);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_patterns_agree_with_the_gpu),
        cmocka_unit_test(contention_within_a_warp_is_no_disagreement),
    };
    fixture_open();
    fixture_exit(cmocka_run_group_tests(tests, NULL, NULL));
}
