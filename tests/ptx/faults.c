/* A kernel that goes wrong is stopped with its line and thread. */
#include "sketch.h"

static void assert_fault(Sketch sketch, int line, const char *words) {
    sketch.blocks = 8;
    const Outcome *outcome = sketch_block(sketch, 5);
    assert_int_equal(outcome->state, RUN_FAULT);
    assert_true(outcome->error.bad_input);
    assert_int_equal(outcome->error.place.line, line);
    assert_contains(outcome->error.message, words);
}

static void bad_addresses_are_named(void **state) {
    (void)state;
    assert_fault((Sketch){.body = WORD_OF_B("%t") "\nld.global.u32 %r0, [%d8-80000000];"}, 3,
                 "thread 0 of block 5 reads 80,000,000 bytes before the start of b");
    assert_fault((Sketch){.body = WORD_OF_B("%t") "st.global.v2.u32 [%d8], {%t, %t};"}, 2,
                 "thread 1 of block 5 writes 8 bytes at byte 4 of b, which is misaligned");
    assert_fault((Sketch){.body = "ld.global.u32 %r0, [%b+0x7000000000000000];"}, 2, "far outside");
    assert_fault(
        (Sketch){.before = ".global .b32 few[7];",
                 .body = "mov.u64 %d0, few; mad.wide.u32 %d0, %t, 4, %d0; st.global.u32 [%d0], 0;"},
        2, "thread 7 of block 5 writes at byte 28 of few, which has 28 bytes");
    assert_fault(
        (Sketch){.before = ".extern .shared .align 16 .b8 dynamic[];",
                 .threads = 64,
                 .dynamic_shared_bytes = 160,
                 .body =
                     "mov.u32 %r0, dynamic; mad.lo.u32 %r0, %t, 4, %r0; st.shared.u32 [%r0], 0;"},
        2, "thread 40 of block 5 writes at byte 160 of the block's shared memory");
}

static void a_barrier_that_never_completes_is_named(void **state) {
    (void)state;
    assert_fault((Sketch){.threads = 64, .body = "\nbar.sync 1, 96;"}, 3,
                 "never completes: 2 of its 3 warps");
    assert_fault((Sketch){.threads = 64, .body = "shr.u32 %r0, %t, 5; bar.sync %r0;"}, 2,
                 "never completes");
    Sketch some_leave = {.threads = 96,
                         .body = "setp.ge.u32 %p0, %t, 40; @%p0 ret; bar.sync 0;" SHOW("%t")};
    assert_int_equal(sketch_run(some_leave)->count, 2);
}

static void a_failed_assertion_is_named(void **state) {
    (void)state;
    assert_fault(
        (Sketch){.before = ".extern .func __assertfail();",
                 .body = "setp.ne.u32 %p0, %t, 9; @%p0 bra fine;\ncall __assertfail; fine:"},
        3, "thread 9 of block 5 fails an assertion");
}

static void an_endless_loop_only_spends_fuel(void **state) {
    (void)state;
    const Outcome *outcome = sketch_block((Sketch){.body = SHOW("%t") "\n\nloop: bra loop;"}, 0);
    assert_int_equal(outcome->state, RUN_PAUSE);
    Job job;
    Error error = {0};
    assert_false(outcome->program->ops->describe_job(outcome->program, &job, &error));
    assert_contains(error.message, "endless");
    assert_int_equal(error.place.line, 4);
}

static void a_matrix_takes_a_whole_warp(void **state) {
    (void)state;
    assert_fault((Sketch){.before = ".shared .align 16 .b8 tile[512];",
                          .threads = 48,
                          .body = "ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%r0}, [tile];"},
                 2,
                 "thread 32 of block 5 moves a matrix, which takes a whole warp, and its warp has "
                 "16 threads");
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(bad_addresses_are_named),
        cmocka_unit_test(a_barrier_that_never_completes_is_named),
        cmocka_unit_test(a_failed_assertion_is_named),
        cmocka_unit_test(an_endless_loop_only_spends_fuel),
        cmocka_unit_test(a_matrix_takes_a_whole_warp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
