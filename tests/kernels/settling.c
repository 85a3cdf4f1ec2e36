/* Where a series of launches runs, and when its times are enough. */
#include "coalex/program/layout.h"
#include "gpu/timing/samples.h"

#include <math.h>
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

/* Every `period`th launch takes 420 us. */
static Timing settle_with_two_modes(int64_t places, double period) {
    Samples samples = {.warm_up_us = 360, .places = places};
    while (!samples_timing(&samples).settled)
        for (int left = samples_next_batch(&samples); left > 0; left--, samples.count++)
            samples.times_us[samples.count] = fmod(samples.count, period) < 1 ? 420 : 360;
    return samples_timing(&samples);
}

static void a_second_mode_keeps_a_figure_from_settling_early(void **state) {
    (void)state;
    assert_true(settle_with_two_modes(1, 2.3).launches > 50);
}

static void a_few_more_slow_places_move_the_figure_only_a_little(void **state) {
    (void)state;
    double fewer = settle_with_two_modes(200, 2.1).time_us;
    double more = settle_with_two_modes(200, 1.9).time_us;
    assert_true(fewer < more && more < 1.02 * fewer);
}

static void a_slow_place_is_not_taken_for_other_work(void **state) {
    (void)state;
    Samples samples = {.warm_up_us = 1000, .places = 8, .count = 24};
    for (int i = 0; i < samples.count; i++)
        samples.times_us[i] = i % 8 == 3 ? 2500 : 1000;
    assert_int_equal(samples_timing(&samples).stalls, 0);
    samples.times_us[9] = samples.times_us[20] = 2500;
    assert_int_equal(samples_timing(&samples).stalls, 2);
    samples.places = 1;
    assert_int_equal(samples_timing(&samples).stalls, 5);
}

static Layout layout_for(int64_t cycle_bytes) {
    return layout_of((int64_t[]){4096}, 1, cycle_bytes);
}

static void a_small_cycle_takes_each_window_once_and_spreads_out_early(void **state) {
    (void)state;
    for (int windows = 2; windows <= 64; windows++) {
        Layout layout = layout_for(4 * KIB * windows);
        uint64_t taken = 0;
        bool reached_far_half = false;
        for (int launch = 0; launch < windows; launch++) {
            int64_t window = layout_window_offset(&layout, launch) / 4096;
            taken |= UINT64_C(1) << window;
            reached_far_half |= launch < 4 && window >= windows / 2;
        }
        assert_int_equal(taken, UINT64_MAX >> (64 - windows));
        assert_true(reached_far_half);
    }
}

static void a_cycle_through_dram_goes_in_order(void **state) {
    (void)state;
    Layout layout = layout_for(GIB);
    assert_int_equal(layout_window_offset(&layout, 3), 3 * 4096);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(steady_launches_settle_early),
        cmocka_unit_test(a_run_of_unlucky_places_does_not_set_the_figure),
        cmocka_unit_test(endless_places_stop_at_the_time_budget),
        cmocka_unit_test(a_second_mode_keeps_a_figure_from_settling_early),
        cmocka_unit_test(a_few_more_slow_places_move_the_figure_only_a_little),
        cmocka_unit_test(a_slow_place_is_not_taken_for_other_work),
        cmocka_unit_test(a_small_cycle_takes_each_window_once_and_spreads_out_early),
        cmocka_unit_test(a_cycle_through_dram_goes_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
