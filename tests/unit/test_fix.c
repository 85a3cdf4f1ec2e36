/* The fixes: each applies where it should, and moves the same bytes. */
#include "coalex/fix.h"
#include "coalex/random_pattern.h"
#include "support.h"

typedef struct {
    Pattern *pattern;
    Launch *launch;
    Fixes fixes;
} Proposal;

static void propose(Proposal *proposal, const char *text) {
    Error error;
    proposal->pattern = parsed(text);
    proposal->launch = launch_new(proposal->pattern, &(Bindings){0}, &error);
    expect_success(proposal->launch, &error);
    Setting setting = setting_with(proposal->pattern, "");
    fixes_propose(&proposal->fixes, &setting, proposal->launch, 90);
}

static void drop(Proposal *proposal) {
    fixes_free(&proposal->fixes);
    launch_free(proposal->launch);
    pattern_free(proposal->pattern);
}

/* False if the rewrite has an invalid address, as a widened access may. */
static bool count(const Pattern *pattern, Tally *total) {
    static Census census;
    Error error;
    Launch *launch = launch_new(pattern, &(Bindings){0}, &error);
    expect_success(launch, &error);
    bool valid = take_census(launch, true, &census, &error);
    *total = census.total;
    launch_free(launch);
    return valid;
}

static int find_fix(const Fixes *fixes, const char *name) {
    for (int i = 0; i < fixes->count; i++)
        if (strncmp(fixes->names[i].text, name, strlen(name)) == 0)
            return i;
    stop_test("no fix is named '%s'", name);
}

static void each_rewrite_cures_what_it_is_for(void **state) {
    (void)state;
    static const struct {
        const char *text, *fix;
        double sectors, requests; /* after it, as shares of before */
    } cases[] = {
        {"grid 64; load float a[gx + 1]", "align the", 0.8, 1},
        {"grid 64; load char a[gx]; store char b[gx]", "widen: 16", 1, 1.0 / 16},
        {"grid 64; load float a[blockIdx.x*256 + threadIdx.x + 3]", "align, widen: 4", 0.8, 0.25},
        {"grid 64; for j in 0..4 { load float a[gx*4 + j] }", "widen: 4 elements a turn", 0.25,
         0.25},
        {"block 32, 8; grid 4, 16; store float a[gx*128 + gy]", "swap", 0.125, 1},
        {"block 32, 8; grid 4, 16; store float a[(blockIdx.x*32 + threadIdx.x)*128 + gy]", "swap",
         0.125, 1},
        {"grid 64; load float3 a[gx]", "struct of arrays", 1.0 / 3, 1},
        {"grid 64; load float p@[gx*32 + 12]; store float p@[gx*32]", "struct of arrays", 0.125, 1},
        {"block 32, 8; grid 8, 8; load float a[gy*1001 + gx]", "pad", 32.0 / 39, 1},
        {"grid 64; load float a[gx]; store float b[gx]", "more in flight: 4 items", 1, 1},
        {"grid 8; for k in 0..9 { load int a[k*2048 + gx]; store int b[k*2048 + gx] }",
         "more in flight: unroll", 1, 1},
    };
    static Proposal proposal;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        propose(&proposal, cases[i].text);
        const Pattern *fixed = proposal.fixes.patterns[find_fix(&proposal.fixes, cases[i].fix)];
        Tally before, after;
        assert_true(count(proposal.pattern, &before));
        assert_true(count(fixed, &after));
        expect_near(after.useful_bytes, before.useful_bytes, 0, fixed->text);
        expect_near(after.sectors, cases[i].sectors * before.sectors, 1e-9, fixed->text);
        expect_near(after.requests, cases[i].requests * before.requests, 1e-9, fixed->text);
        drop(&proposal);
    }
}

/* Widening may go past a ragged edge; the trial drops it if that is more than a trace. */
static void rewrites_of_random_patterns_move_the_same_bytes(void **state) {
    (void)state;
    static Proposal proposal;
    int compared = 0;
    for (int seed = 0; seed < 150; seed++) {
        char *text = random_pattern_text(seed, 90, &(Error){0});
        propose(&proposal, text);
        Tally before, after;
        assert_true(count(proposal.pattern, &before));
        for (int i = 0; i < proposal.fixes.count; i++) {
            const Pattern *fixed = proposal.fixes.patterns[i];
            if (!fixed || strstr(proposal.fixes.names[i].text, "widen"))
                continue;
            if (!count(fixed, &after))
                stop_test("invalid rewrite:\n%s", fixed->text);
            expect_near(after.useful_bytes, before.useful_bytes, 0, fixed->text);
            compared++;
        }
        drop(&proposal);
        free(text);
    }
    assert_true(compared > 100);
}

static void knob_fixes_undo_what_costs(void **state) {
    (void)state;
    static Fixes fixes;
    Setting setting = setting_with(NULL, "stride=2 offset=1 map=column in-flight=2 op=write");
    fixes_propose(&fixes, &setting, NULL, 90);
    assert_int_equal(fixes.settings[find_fix(&fixes, "align")].knobs.value[KNOB_OFFSET], 0);
    assert_int_equal(fixes.settings[find_fix(&fixes, "struct of")].knobs.value[KNOB_STRIDE], 1);
    assert_int_equal(fixes.settings[find_fix(&fixes, "swap")].knobs.value[KNOB_MAP], MAP_LINEAR);
    assert_int_equal(fixes.settings[find_fix(&fixes, "more in")].knobs.value[KNOB_IN_FLIGHT], 8);
    for (int i = 0; i < fixes.count; i++)
        assert_true(setting_check(&fixes.settings[i], 90, &(Error){0}));
    fixes_free(&fixes);
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rewrite_cures_what_it_is_for),
        cmocka_unit_test(rewrites_of_random_patterns_move_the_same_bytes),
        cmocka_unit_test(knob_fixes_undo_what_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
