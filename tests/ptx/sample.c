/* A sample of a kernel's blocks against all of them. */
#include "sketch.h"

#include "coalex/model/model.h"

#include <math.h>

enum { BLOCKS = 100000, THREADS = 64 };

/* Every thread stores once. Where %p0 then holds, it stores 4,000 times more. %r0 is its index. */
#define ODD_WHERE(condition)                                                                      \
    "mad.lo.u32 %r0, %x, 64, %t;" WORD_OF_B(                                                      \
        "%r0") "st.global.u32 [%d8], 0;" condition "@!%p0 ret; mov.u32 %r9, 0;\n"                 \
               "again: st.global.u32 [%a], %r9; add.u32 %r9, %r9, 1; setp.lt.u32 %p1, %r9, 4000;" \
               "@%p1 bra again;"

static Tally total_of(const Program *program, bool exact) {
    Error error;
    CountRun *run = counts_start(program, exact);
    assert_int_equal(counts_finish(run, &error), COUNTS_DONE);
    assert_int_equal(counts_result(run)->exact, exact);
    Tally total = counts_result(run)->total;
    counts_free(run);
    return total;
}

/* Returns the margin. */
static double expect_within_margin(const char *body) {
    const Program *program =
        sketch_block((Sketch){.body = body, .threads = THREADS, .blocks = BLOCKS}, 0)->program;
    Tally sampled = total_of(program, false), exact = total_of(program, true);
    assert_true(fabs(sampled.requests - exact.requests) <= sampled.margin * exact.requests);
    return sampled.margin;
}

static void a_lone_odd_block_is_found(void **state) {
    (void)state;
    expect_within_margin(ODD_WHERE("setp.eq.u32 %p0, %x, 7777;"));
    expect_within_margin(ODD_WHERE("rem.u32 %r1, %x, 9973; setp.eq.u32 %p0, %r1, 500;"));
}

static void so_is_a_lone_odd_thread(void **state) {
    (void)state;
    expect_within_margin(ODD_WHERE("setp.eq.u32 %p0, %r0, 1234567;"));
    expect_within_margin(ODD_WHERE("sub.u32 %r1, %r0, 1234567; setp.lt.u32 %p0, %r1, 5;"));
    expect_within_margin(ODD_WHERE("rem.u32 %r1, %r0, 700001; setp.eq.u32 %p0, %r1, 9;"));
}

static void a_known_odd_block_widens_no_margin(void **state) {
    (void)state;
    assert_true(expect_within_margin(ODD_WHERE("setp.eq.u32 %p0, %x, 0;")) < 0.01);
}

static void an_access_that_the_sample_never_meets_has_no_margin(void **state) {
    (void)state;
    Sketch sketch = {
        .body = ODD_WHERE("setp.eq.u32 %p0, %x, 200000;"), .threads = THREADS, .blocks = BLOCKS};
    CountRun *run = counts_start(sketch_block(sketch, 0)->program, false);
    assert_int_equal(counts_finish(run, &(Error){0}), COUNTS_DONE);
    const Counts *counts = counts_result(run);
    assert_true(counts_margin_of(counts, 0) < 0.01);
    assert_true(counts->accesses[1].requests == 0 && isnan(counts_margin_of(counts, 1)));
    counts_free(run);
}

static void work_that_grows_across_a_triangle_is_sampled_closely(void **state) {
    (void)state;
    const char *body = "mov.u32 %r1, %ctaid.y; sub.s32 %r2, %r1, %x; mul.lo.s32 %r2, %r2, 16;"
                       "setp.le.s32 %p0, %r2, 0; @%p0 ret;"
                       "again: st.global.u32 [%a], %r2; sub.s32 %r2, %r2, 1; setp.gt.s32 %p1, %r2, "
                       "0; @%p1 bra again;";
    for (int side = 200; side <= 500; side += 100) {
        const Program *program =
            sketch_block((Sketch){.body = body, .blocks = side, .rows = side}, 0)->program;
        Tally sampled = total_of(program, false);
        double exact = 16 * (pow(side, 3) - side) / 6;
        assert_true(sampled.margin < 0.02);
        assert_true(fabs(sampled.requests - exact) <= sampled.margin * exact);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lone_odd_block_is_found),
        cmocka_unit_test(so_is_a_lone_odd_thread),
        cmocka_unit_test(a_known_odd_block_widens_no_margin),
        cmocka_unit_test(an_access_that_the_sample_never_meets_has_no_margin),
        cmocka_unit_test(work_that_grows_across_a_triangle_is_sampled_closely),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
