/* What NVIDIA's assembler changes. Skipped without NVRTC. */
#include "sketch.h"

#include <string.h>

#define THREE_WORDS(qualifier)                                                               \
    "mov.u32 %r8, tile; mad.lo.u32 %r9, %t, 16, %r8; st.shared.u32 [%r9], %t; bar.sync 0;\n" \
    "ld" qualifier ".shared.u32 %r0, [%r9+4];\nld" qualifier ".shared.u32 %r1, [%r9+8];\n"   \
    "ld" qualifier                                                                           \
    ".shared.u32 %r2, [%r9]; mad.lo.u32 %r0, %r0, %r1, %r2; st.global.u32 [%a], %r0;"

static void neighbouring_shared_loads_become_one(void **state) {
    (void)state;
    Sketch sketch = {
        .before = ".shared .align 4 .b32 tile[128];", .body = THREE_WORDS(""), .assembled = true};
    const Outcome *outcome = sketch_run(sketch);
    assert_int_equal(outcome->count, 3);
    assert_int_equal(outcome->steps[1].request.width, 16);
    assert_int_equal(outcome->steps[1].request.addresses[3], 48);
    assert_in_range(outcome->program->registers, 4, 31);
    assert_int_equal(outcome->program->assumption_count, 0);

    sketch.body = THREE_WORDS(".volatile");
    assert_int_equal(sketch_run(sketch)->count, 5);
    sketch.assembled = false;
    assert_contains(sketch_run(sketch)->program->assumptions[0].text, "gave no machine code");
}

static void the_loads_of_several_iterations_become_one(void **state) {
    (void)state;
    Sketch sketch = {.before = ".shared .align 16 .b32 tile[256];",
                     .assembled = true,
                     .body = "mov.u32 %r8, tile; mad.lo.u32 %r9, %t, 32, %r8; mov.u32 %r0, 0;\n"
                             "st.shared.u32 [%r9], %t; bar.sync 0; mov.u32 %r2, 0;\n"
                             "again:\nld.shared.u32 %r1, [%r9];\n"
                             "mad.lo.u32 %r0, %r0, %r1, %r1; add.u32 %r9, %r9, 4;\n"
                             "add.u32 %r2, %r2, 1; setp.ne.u32 %p1, %r2, 8;\n@%p1 bra again;\n"
                             "st.global.u32 [%a], %r0;"};
    const Outcome *outcome = sketch_run(sketch);
    assert_int_equal(outcome->count, 4);
    assert_int_equal(outcome->steps[2].request.width, 16);
    assert_int_equal(outcome->steps[2].request.addresses[1], 48);
}

static void two_loads_with_a_gap_stay_two(void **state) {
    (void)state;
    Sketch sketch = {.before = ".shared .align 16 .b32 tile[128];",
                     .assembled = true,
                     .body = "mov.u32 %r8, tile; mad.lo.u32 %r9, %t, 16, %r8;\n"
                             "st.shared.u32 [%r9+4], %t; bar.sync 0;\n"
                             "ld.shared.u32 %r0, [%r9];\nld.shared.u32 %r1, [%r9+8];\n"
                             "ld.shared.u32 %r2, [%r9+8];\n"
                             "mad.lo.u32 %r3, %r0, %r1, %r2; st.global.u32 [%a], %r3;"};
    const Outcome *outcome = sketch_run(sketch);
    assert_int_equal(outcome->count, 4);
    assert_int_equal(outcome->steps[1].request.addresses[1], 16);
    assert_int_equal(outcome->steps[2].request.addresses[1], 24);
}

/* Nine turns are two rounds of four and a single one, and the first load is made once in each. */
static void an_unrolled_loop_keeps_what_the_turn_before_loaded(void **state) {
    (void)state;
    Sketch sketch = {
        .n = 9,
        .assembled = true,
        .body = WORD_OF_B("%t") "mov.u32 %r0, 1; mov.u32 %r3, %n;\n"
                                "again:\nld.global.u32 %r1, [%d8];\nld.global.u32 %r2, [%d8+4];\n"
                                "mad.lo.u32 %r0, %r0, %r1, %r2; add.u64 %d8, %d8, 4;\n"
                                "add.s32 %r3, %r3, -1; setp.gt.s32 %p1, %r3, 0;\n@%p1 bra again;\n"
                                "st.global.u32 [%a], %r0;"};
    assert_int_equal(sketch_run(sketch)->count, 3 + 9 + 1);
}

static void a_load_that_no_turn_changes_is_made_once(void **state) {
    (void)state;
    Sketch sketch = {
        .n = 7,
        .assembled = true,
        .body = WORD_OF_B("%t") "mov.u32 %r0, 1; mov.u32 %r3, %n;\n"
                                "again:\nld.global.nc.u32 %r1, [%d8];\n"
                                "mad.lo.u32 %r0, %r0, %r0, %r1;\n"
                                "add.s32 %r3, %r3, -1; setp.gt.s32 %p1, %r3, 0;\n@%p1 bra again;\n"
                                "st.global.u32 [%a], %r0;"};
    assert_int_equal(sketch_run(sketch)->count, 2);
}

static void only_the_elements_that_are_read_are_loaded(void **state) {
    (void)state;
    Sketch sketch = {.n = 8,
                     .assembled = true,
                     .body = "mad.wide.u32 %d8, %t, 16, %b; mov.u32 %r0, 1; mov.u32 %r3, %n;\n"
                             "again:\nld.global.v4.u32 {%r4, %r1, %r5, %r2}, [%d8];\n"
                             "mad.lo.u32 %r0, %r0, %r1, %r2; add.u64 %d8, %d8, 512;\n"
                             "add.s32 %r3, %r3, -1; setp.gt.s32 %p1, %r3, 0;\n@%p1 bra again;\n"
                             "st.global.u32 [%a], %r0;"};
    const Outcome *outcome = sketch_run(sketch);
    assert_int_equal(outcome->count, 2 * 8 + 1);
    assert_int_equal(outcome->steps[0].request.addresses[0], 4);
    assert_int_equal(outcome->steps[1].request.addresses[0], 12);
}

static void a_repeated_global_load_is_dropped(void **state) {
    (void)state;
    Sketch sketch = {.assembled = true,
                     .body = WORD_OF_B("%t") "ld.global.u32 %r0, [%d8]; ld.global.u32 %r1, [%d8];"
                                             "add.u32 %r0, %r0, %r1; st.global.u32 [%a], %r0;"};
    assert_int_equal(sketch_run(sketch)->count, 2);
}

static void global_stores_merge_where_their_alignment_is_known(void **state) {
    (void)state;
    Sketch sketch = {.assembled = true,
                     .body = "mad.wide.u32 %d8, %t, 16, %b; st.global.v2.u32 [%d8], {%t, %x};\n"
                             "st.global.u32 [%d8+8], %t;\nst.global.u32 [%d8+12], %n;"};
    const Outcome *outcome = sketch_run(sketch);
    assert_int_equal(outcome->count, 2);
    assert_int_equal(outcome->steps[1].request.width, 8);
    assert_int_equal(outcome->steps[1].request.addresses[1], 24);
}

static void the_retries_of_a_shared_float_atomic_are_listed(void **state) {
    (void)state;
    Sketch sketch = {.before = ".shared .align 4 .f32 sum;",
                     .body = "red.shared.add.f32 [sum], 1.0;",
                     .threads = 64};
    const Outcome *outcome = sketch_run(sketch);
    assert_int_equal(outcome->program->uncounted_count, 1);
    assert_contains(outcome->program->uncounted[0].reason.text, "other warps make it retry");
}

static void a_refusal_quotes_only_the_first_error(void **state) {
    (void)state;
    Error error = {0};
    PtxModule *module =
        ptx_parse(".version 8.0\n.target sm_90\n.address_size 64\n"
                  ".entry error() { .reg .b32 %r; first.b32 %r;\nsecond.b32 %r; ret; }",
                  &error);
    assert_non_null(module);
    assert_null(ptx_assemble(module, 0, 90, &error));
    ptx_free(module);
    skip_without_compiler(&error);
    assert_contains(error.message, "first");
    assert_null(strstr(error.message, "ptxas"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(neighbouring_shared_loads_become_one),
        cmocka_unit_test(the_loads_of_several_iterations_become_one),
        cmocka_unit_test(two_loads_with_a_gap_stay_two),
        cmocka_unit_test(an_unrolled_loop_keeps_what_the_turn_before_loaded),
        cmocka_unit_test(a_load_that_no_turn_changes_is_made_once),
        cmocka_unit_test(only_the_elements_that_are_read_are_loaded),
        cmocka_unit_test(a_repeated_global_load_is_dropped),
        cmocka_unit_test(global_stores_merge_where_their_alignment_is_known),
        cmocka_unit_test(the_retries_of_a_shared_float_atomic_are_listed),
        cmocka_unit_test(a_refusal_quotes_only_the_first_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
