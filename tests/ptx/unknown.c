/* What cannot be counted is listed with its line, and the rest is still counted. */
#include "sketch.h"

/* The sketch ends in a store that must be counted. */
static void assert_listed(Sketch sketch, int line, const char *words) {
    Phrase body = phrase_format("%s\n%s", sketch.body, SHOW("77"));
    sketch.body = body.text;
    const Outcome *outcome = sketch_run(sketch);
    const Program *program = outcome->program;
    assert_true(program->uncounted_count > 0 && outcome->count > 0);
    assert_int_equal(program->uncounted[program->uncounted_count - 1].line, line);
    assert_contains(program->uncounted[program->uncounted_count - 1].reason.text, words);
    assert_int_equal(outcome->steps[outcome->count - 1].request.addresses[0], 77);
    assert_int_equal(outcome->steps[outcome->count - 1].request.active, UINT32_MAX);
    for (int i = 0; i < outcome->count; i++)
        assert_int_not_equal(program->sites[outcome->steps[i].position.access].line, line);
}

static void accesses_that_are_not_modelled_are_listed(void **state) {
    (void)state;
    assert_listed((Sketch){.body = "tex.1d.v4.s32.s32 {%r0, %r1, %r2, %r3}, [%b, {%t}];"}, 2,
                  "textures");
    assert_listed((Sketch){.body = "cp.async.bulk.global.shared::cta.bulk_group [%b], [%r0], 64;"},
                  2, "TMA");
    assert_listed((Sketch){.body = "prefetch.global.L2 [%b];"}, 2, "prefetch");
    assert_listed((Sketch){.before = ".extern .func vprintf();", .body = "call vprintf;"}, 2,
                  "printf");
    assert_listed((Sketch){.before = ".extern .func _Z5scalefi();", .body = "call _Z5scalefi;"}, 2,
                  "what scale does");
    assert_listed((Sketch){.before = ".extern .func _ZNK1A3getEv();", .body = "call _ZNK1A3getEv;"},
                  2, "what get does");
    assert_listed((Sketch){.before = ".extern .func _Zng1A();", .body = "call _Zng1A;"}, 2,
                  "what the call does");
    assert_listed((Sketch){.before = ".func f() { call f; }", .body = "call f;"}, 1, "recursive");
}

static void an_unknown_value_spoils_the_addresses_that_it_feeds(void **state) {
    (void)state;
    assert_listed((Sketch){.body = "mov.u32 %r0, %smid;\n" SHOW("%r0")}, 3,
                  "its address depends on %smid at line 2");
    assert_listed((Sketch){.before = ".shared .b32 word;",
                           .body = "vset4.u32.u32.lt %r0, %t, %t, %t; st.shared.u32 [word], %r0;"
                                   "ld.shared.u32 %r1, [word];\n" SHOW("%r1")},
                  3, "vset4 at line 2");
    assert_listed((Sketch){.body = "ld.global.u64 %d0, [%b];\nld.u32 %r0, [%d0];"}, 3,
                  "its pointer");
}

static void an_unknown_branch_spoils_what_it_decides(void **state) {
    (void)state;
    assert_listed(
        (Sketch){.body = "mov.u32 %r0, %clock; setp.eq.u32 %p0, %r0, %t; @%p0 bra past;\n" SHOW(
                     "1") "past:"},
        3, "whether it runs depends on %clock");
    assert_listed((Sketch){.body = "mov.u32 %r1, 0; loop: add.u32 %r1, %r1, 1; mov.u32 %r0, %clock;"
                                   "setp.lt.u32 %p0, %r0, 9; @%p0 bra loop;\n" SHOW("%r1")},
                  3, "its address depends on %clock");
}

static void the_order_of_blocks_is_not_guessed(void **state) {
    (void)state;
    assert_listed(
        (Sketch){.body = WORD_OF_B("%t") "atom.global.add.u32 %r0, [%d8], 1;\n" SHOW("%r0")}, 3,
        "the order in which blocks reach the atomic at line 2");
    assert_listed((Sketch){.body =
                               "st.global.u32 [%b+4], 1; spin:\nld.volatile.global.u32 %r0, [%b];"
                               "setp.eq.u32 %p0, %r0, 0; @%p0 bra spin;"},
                  3, "other blocks");
    Sketch queue = {.body = "next: atom.global.add.u32 %r0, [%b], 1; setp.ge.u32 %p0, %r0, 99;"
                            "@%p0 bra done;\n" SHOW("%r0") "bra next; done:"};
    assert_listed(queue, 3, "the order in which blocks");
    assert_true(sketch_run(queue)->facts->pointers[1].steers);
}

static void an_approximate_function_is_owned_up_to(void **state) {
    (void)state;
    const Outcome *outcome = sketch_run((Sketch){
        .body = "ex2.approx.f32 %r1, 3.0;\nex2.approx.f32 %r0, 5.0; cvt.rni.u32.f32 %r0, %r0;" SHOW(
            "%r0")});
    assert_int_equal(outcome->steps[0].request.addresses[0], 32);
    assert_int_equal(outcome->program->assumption_count, 2);
    assert_contains(outcome->program->assumptions[0].text, "approximate float function at line 3");
}

static void an_assertion_that_cannot_be_checked_spoils_nothing(void **state) {
    (void)state;
    const Outcome *outcome = sketch_run(
        (Sketch){.body = "mov.u32 %r0, %smid; setp.gt.u32 %p0, %r0, 999; @%p0 trap;" SHOW("%t")});
    assert_int_equal(outcome->count, 1);
    assert_int_equal(outcome->program->uncounted_count, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accesses_that_are_not_modelled_are_listed),
        cmocka_unit_test(an_unknown_value_spoils_the_addresses_that_it_feeds),
        cmocka_unit_test(an_unknown_branch_spoils_what_it_decides),
        cmocka_unit_test(the_order_of_blocks_is_not_guessed),
        cmocka_unit_test(an_approximate_function_is_owned_up_to),
        cmocka_unit_test(an_assertion_that_cannot_be_checked_spoils_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
