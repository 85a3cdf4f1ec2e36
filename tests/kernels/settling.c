/* When a series of launch times is enough. */
#include "gpu/samples.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* The first `slow` launches take 420 us and the rest 360, as in unlucky and usual places. */
static Timing settle(int64_t places, int slow) {
    Samples samples = {.warm_up_us = 420, .places = places};
    while (!samples_timing(&samples).settled)
        for (int left = samples_next_batch(&samples); left > 0; left--, samples.count++)
            samples.times_us[samples.count] = samples.count < slow ? 420 : 360;
    return samples_timing(&samples);
}

static void steady_launches_settle_early(void **state) {
    (void)state;
    Timing timing = settle(1, 0);
    assert_in_range(timing.launches, 9, 20);
    assert_int_equal(timing.time_us, 360);
}

static void a_run_of_unlucky_places_does_not_set_the_figure(void **state) {
    (void)state;
    Timing timing = settle(200, 30);
    assert_true(timing.launches >= 200);
    assert_int_equal(timing.time_us, 360);
}

static void endless_places_stop_at_the_time_budget(void **state) {
    (void)state;
    assert_in_range(settle(1000000, 0).launches, 100000 / 360, 100000 / 360 + LARGEST_BATCH);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_launches_settle_early),
        cmocka_unit_test(a_run_of_unlucky_places_does_not_set_the_figure),
        cmocka_unit_test(endless_places_stop_at_the_time_budget),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
