/* The fixes: each applies where it should, and moves the same bytes. */
#include "coalex/base/embedded.h"
#include "coalex/model/banks.h"
#include "coalex/rewrite/fix.h"
#include "coalex/warp/random_pattern.h"
#include "touched.h"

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
    fixes_begin(&proposal->fixes, &setting);
    fixes_propose(&proposal->fixes, 0, 0, &nominal_hardware);
}

static void drop(Proposal *proposal) {
    fixes_free(&proposal->fixes);
    launch_free(proposal->launch);
    pattern_free(proposal->pattern);
}

/* False if the rewrite has an invalid address, as a widened access may. */
static bool count(const Pattern *pattern, Tally *total) {
    static Counts counts;
    Error error;
    Launch *launch = launch_new(pattern, &(Bindings){0}, &error);
    expect_success(launch, &error);
    bool valid = take_counts(launch, true, &counts, &error);
    *total = counts.total;
    launch_free(launch);
    return valid;
}

static int find_fix(const Fixes *fixes, const char *name) {
    for (int i = 0; i < fixes->count; i++)
        if (strncmp(fixes->items[i].step.text, name, strlen(name)) == 0)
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
        {"grid 64; for j in 0..4 { load float a[gx*4 + j] }", "widen: 4 elements an", 0.25, 0.25},
        {"block 32, 8; grid 4, 16; store float a[gx*128 + gy]", "swap", 0.125, 1},
        {"block 32, 8; grid 4, 16; store float a[(blockIdx.x*32 + threadIdx.x)*128 + gy]", "swap",
         0.125, 1},
        {"block 8, 8, 4; grid 4, 4, 8; load float a[(gx*32 + gy)*32 + gz]", "swap x and z", 0.125,
         1},
        {"block 4, 64; grid 32, 2; load float a[gy*128 + gx]", "block 32x8", 0.5, 1},
        {"grid 2; for i in 0..64 { load float a[gx*64 + i] }", "a warp for", 0.125, 1},
        {"grid 8; store float a[4*gx]; store float a[4*gx + 1]; store float a[4*gx + 2]\n"
         "store float a[4*gx + 3]",
         "widen each", 0.25, 0.25},
        {"grid 4; for i in gx..1<<20 step blockDim.x*gridDim.x { load float a[i] }", "more blocks",
         1, 1},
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
        const Pattern *fixed =
            proposal.fixes.items[find_fix(&proposal.fixes, cases[i].fix)].pattern;
        Tally before, after;
        assert_true(count(proposal.pattern, &before));
        assert_true(count(fixed, &after));
        expect_near(after.useful_bytes, before.useful_bytes, 0, fixed->text);
        expect_near(after.sectors, cases[i].sectors * before.sectors, 1e-9, fixed->text);
        expect_near(after.requests, cases[i].requests * before.requests, 1e-9, fixed->text);
        drop(&proposal);
    }
}

static void each_layout_of_a_tile_removes_its_conflicts(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"block 32, 8; grid 2; shared float t[32][1 << 5] # a tile\n"
         "store float t[warp][lane]; sync; load float t[lane][warp | 1]",
         "pad the rows of t by 1"},
        {"block 32, 8; grid 2; param W = 32; shared double t[2][32][W]\n"
         "store double t[1][warp][lane]; sync; load double t[0][lane][warp & 3]",
         "swizzle t"},
        {"block 16, 16; grid 2; shared float t[16][16]; load float t[threadIdx.x][threadIdx.y]",
         "pad the rows of t by 2"},
        {"block 64; grid 2; shared int s[512]; atomic int s[8*threadIdx.x]",
         "pad s after every 32"},
    };
    static Proposal proposal;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        propose(&proposal, cases[i][0]);
        const Pattern *fixed = proposal.fixes.items[find_fix(&proposal.fixes, cases[i][1])].pattern;
        Subject subject = subject_of(fixed->text);
        for (Position at = {0}; at.warp < subject.launch->warps; at.warp++) {
            for (at.access = 0; at.access < fixed->access_count; at.access++) {
                Request request = request_at(subject, at);
                expect_near(bank_cost(&request, ACCESS_PLAIN).degree, 1, 0, fixed->text);
            }
        }
        subject_free(subject);
        drop(&proposal);
    }
}

static Tally global_tally(const Pattern *pattern) {
    Subject subject = subject_of(pattern->text);
    const Counts *counts = counts_of(subject.launch, true);
    Tally sum = {0};
    for (int i = 0; i < pattern->access_count; i++) {
        if (pattern->accesses[i].space != SPACE_GLOBAL)
            continue;
        sum.useful_bytes += counts->accesses[i].useful_bytes;
        sum.sectors += counts->accesses[i].sectors;
        sum.end_byte += counts->accesses[i].end_byte;
    }
    subject_free(subject);
    return sum;
}

static void a_tile_coalesces_both_sides_of_a_transpose(void **state) {
    (void)state;
    static const char *const texts[] = {
        "param N = 128; block 32, 8; grid N/32, N/8\n"
        "load float in[gy*N + gx]; store float out[gx*N + gy]",
        "block 16, 8; grid 5, 9; int x = blockIdx.x*blockDim.x + threadIdx.x; let pitch = 96\n"
        "load double a[x*pitch + gy] if x < 72; load double b[tid*pitch + gy] if x < 72\n"
        "store double c[gy*pitch + x] if x < 72",
        "block 64; grid 2, 40; load int in[gy*128 + gx]; store int out[gx*64 + blockIdx.y]",
    };
    static Proposal proposal;
    for (int i = 0; i < COUNT_OF(texts); i++) {
        propose(&proposal, texts[i]);
        const Pattern *fixed = proposal.fixes.items[find_fix(&proposal.fixes, "stage")].pattern;
        Tally before = global_tally(proposal.pattern), after = global_tally(fixed);
        expect_near(after.useful_bytes, before.useful_bytes, 0, fixed->text);
        expect_near((double)after.end_byte, (double)before.end_byte, 0, fixed->text);
        expect_near(after.sectors, after.useful_bytes / SECTOR_BYTES, 0, fixed->text);
        drop(&proposal);
    }
}

/* Layouts move the data; every other rewrite must touch each byte just as often as before. */
static int compare_bytes(const char *text, bool combines) {
    static Proposal proposal;
    int compared = 0;
    propose(&proposal, text);
    Touched before = touched_by(proposal.pattern);
    for (int i = 0; i < proposal.fixes.count; i++) {
        const Pattern *fixed = proposal.fixes.items[i].pattern;
        Phrase steps = fix_name(&proposal.fixes, i);
        const char *name = steps.text;
        if (!fixed)
            continue;
        if (combines && proposal.fixes.items[i].parent == 0)
            fixes_propose(&proposal.fixes, i, 1U << FIX_CACHE | 1U << FIX_PREFETCH,
                          &nominal_hardware);
        Touched after = touched_by(fixed);
        /* A widened access may be misaligned, and then the trial drops it. */
        if (!after.valid && strstr(name, "widen"))
            continue;
        bool moves_data = strstr(name, "align") || strstr(name, "pitch") || strstr(name, "struct");
        if (!after.valid || after.bytes != before.bytes ||
            (!moves_data && after.fingerprint != before.fingerprint))
            stop_test("other bytes:\n%s\n%s", text, fixed->text);
        compared++;
    }
    drop(&proposal);
    return compared;
}

static void rewrites_of_random_patterns_touch_the_same_bytes(void **state) {
    (void)state;
    int compared = 0;
    for (int seed = 0; seed < 60; seed++) {
        char *text = random_pattern_text(seed, 90, &(Error){0});
        compared += compare_bytes(text, false);
        free(text);
    }
    assert_true(compared > 40);
}

static void combined_rewrites_touch_the_same_bytes(void **state) {
    (void)state;
    static const char *const texts[] = {
        "block 16, 8; grid 5, 9; load float a[gy*80 + gx] if gx != 7; load char c[gx + lane]\n"
        "store float b[gx*72 + gy] if gy < 70",
        "block 8, 2, 4; grid 5, 3, 9; let j = gx; load short a[(gz*6 + gy)*40 + j]\n"
        "store short b[(blockIdx.x*8 + threadIdx.x)*216 + gy*36 + gz]",
        "block 96; grid 2, 2; load int first[tid]; for r in 0..2 { for i in 1..129 step 2 {\n"
        "load int a[gx*130 + i + r] if warp != gy }; atomic int sum[blockIdx.x] }",
        "block 64; grid 3; for i in 40..threadIdx.x % 7 step -1 { store int a[gx*64 + i] }",
        "block 64; grid 4; let i = rand(gx) % 99 * 8; load short a[i]; store short b[8*gx]\n"
        "load short a[i + 1]; store short b[8*gx + 1]; store short b[8*gx + 2]; load short a[i + "
        "3]",
        "block 64; grid 2; for i in gx..5000 step gridDim.x*64 { load int a[i + gridDim.x]\n"
        "store int b[i] }",
        "block 32, 4; grid 8, 8; let gx = threadIdx.x; load int a[gx*999 + gy + blockIdx.x]",
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        assert_true(compare_bytes(texts[i], true) > 0);
}

static void a_transpose_by_one_flat_index_gets_a_tile(void **state) {
    (void)state;
    static const char *const texts[] = {
        "grid 48; load float in[gx]; store float out[gx%96*128 + gx/96]",
        "grid 16; int i = blockIdx.x*blockDim.x + threadIdx.x\n"
        "load float in[(i & 63)*64 + (i >> 6)]; store float out[i] if threadIdx.x != 9",
        "param W = 40, 8; grid 76; let w = gx%W; let rest = gx/W; let h = rest%3\n"
        "let c = rest/3%48; let n = gx/(W*3*48); load int in[gx] if gx < 19400\n"
        "store int out[((n*3 + h)*W + w)*48 + c] if gx < 19400",
        "grid 5; load float in[tid]; store float out[gx%50*32 + gx/50]",
    };
    static Proposal proposal;
    for (int i = 0; i < COUNT_OF(texts); i++) {
        compare_bytes(texts[i], true);
        propose(&proposal, texts[i]);
        const Pattern *fixed = proposal.fixes.items[find_fix(&proposal.fixes, "stage")].pattern;
        assert_true(global_tally(fixed).sectors < global_tally(proposal.pattern).sectors / 3);
        drop(&proposal);
    }
    compare_bytes("grid 48; load float in[gx%7]; store float out[gx%96*128 + gx/96]", false);
    compare_bytes("grid 6; load float in[gx%9000]; store float out[gx%48*32 + gx/48%64 + gx/9000]",
                  false);
}

static void widening_under_a_guard_touches_the_same_bytes(void **state) {
    (void)state;
    static const char *const guards[] = {
        "(gx + gy)%2 == 0", "gx < 100",          "gx < 101",     "gx <= 99",  "gx <= 100",
        "100 > gx",         "gx >= 6 && gy < 3", "gx + 1 < 100", "lane < 30", "gx != 7",
        "gx + gy < 64",     "!(gx >= 64)",       "2*gx < 100",   "gx > 3",    "gy % 2"};
    static const char *const shapes[] = {
        "block 32, 2; grid 4, 2; load float a[gy*128 + gx] if %s",
        "grid 1; for j in gx..1001 step 256 { load float a[j] if %s }",
        "grid 4; for j in 0..gx%%3 { load short a[j*1024 + gx] if %s }",
        "block 32; grid 1; for gx in 0..128 { load float a[lane*128 + gx] if %s }"};
    for (int i = 0; i < COUNT_OF(guards); i++)
        for (int j = 0; j < COUNT_OF(shapes); j++)
            compare_bytes(phrase_format(shapes[j], guards[i]).text, false);
    static Proposal proposal;
    propose(&proposal, phrase_format(shapes[0], "gx < 100 && gy < 3").text);
    find_fix(&proposal.fixes, "widen: 4");
    drop(&proposal);
}

/* NONE if the pattern is invalid at these values. */
static double useful_bytes(const Pattern *pattern, const char *changes) {
    static Counts counts;
    Setting setting = setting_with(pattern, changes);
    Launch *launch = launch_new(pattern, &setting.params, &(Error){0});
    bool valid = launch && take_counts(launch, false, &counts, &(Error){0});
    launch_free(launch);
    return valid ? counts.total.useful_bytes : NONE;
}

/* Tries each listed value of each param that a rewrite keeps. Returns how many. */
static int compare_at_other_values(const Pattern *original, const Pattern *fixed, double share) {
    int compared = 0;
    for (const Param *param = fixed->params; param < fixed->params + fixed->param_count; param++) {
        int64_t values[MAX_CHOICES];
        assert_true(pattern_values(fixed, &(Bindings){0}, param->choices, param->choice_count,
                                   values, &(Error){0}));
        for (int i = 1; i < param->choice_count; i++, compared++) {
            Word change = word_format("%s=%" PRId64, param->name, values[i]);
            expect_near(useful_bytes(fixed, change.text), useful_bytes(original, change.text),
                        share, fixed->text);
        }
    }
    return compared;
}

static int compare_rewrites(const char *text, double share) {
    static Proposal proposal;
    int compared = 0;
    propose(&proposal, text);
    for (int i = 0; i < proposal.fixes.count; i++)
        if (proposal.fixes.items[i].pattern)
            compared +=
                compare_at_other_values(proposal.pattern, proposal.fixes.items[i].pattern, share);
    drop(&proposal);
    return compared;
}

/* The gallery's launches are so large that their counts are sampled. */
static void gallery_rewrites_hold_for_each_param_that_they_keep(void **state) {
    (void)state;
    Word name;
    const char *text = NULL;
    int compared = 0;
    for (int i = 0; gallery_entry(i, &name, &text); i++)
        compared += compare_rewrites(text, 0.01);
    assert_true(compared > 10);
}

static void rewrites_freeze_the_params_that_they_assume(void **state) {
    (void)state;
    static const char *const texts[] = {
        "param N = 2048, 1700; grid (N + 255)/256; load float a[gx] if gx < N",
        "param ON = 0, 1; grid 8; load float a[gx] if ON; load char b[gx] if !ON",
        "param SIZE = 4, 8; grid 8; load bytes(SIZE, SIZE) a[gx]",
        "param STEP = 1, 2; grid 8; for k in 0..8 step STEP { store int a[gx*8 + k] }",
        "param TURNS = 0, 2; grid 8; load int a[gx]; for k in 0..TURNS { load int b[k] }",
        "param ROWS = 1, 3; grid 8, ROWS; load int a[gx]",
        "param ROWS = 1, 3; block 32, ROWS; grid 8; load int a[gx]",
        "param ROWS = 8, 5; block 32, 8; grid 2, ROWS; load int a[gx*64 + gy]",
        "param ROWS = 2, 5; block 8, 8; grid 2, ROWS; load int a[gx] if gy < gridDim.y",
    };
    for (int i = 0; i < COUNT_OF(texts); i++)
        compare_rewrites(texts[i], 0);
}

static void swapping_keeps_the_params_of_a_transpose(void **state) {
    (void)state;
    static Proposal proposal;
    propose(&proposal, embedded_text("gallery/transpose.warp"));
    assert_int_equal(proposal.fixes.items[find_fix(&proposal.fixes, "swap")].pattern->param_count,
                     2);
    drop(&proposal);
}

static void grid_stride_loops_keep_their_grid(void **state) {
    (void)state;
    static const struct {
        const char *text;
        bool widens;
    } cases[] = {
        {"grid 132; for i in gx..1<<18 step blockDim.x*gridDim.x { store float a[i] }", true},
        {"grid 33; for i in gx..100000 step 33*256 { load float a[i] }", true},
        {"grid 132; for i in gx..1<<18 step 132*256 { load float a[i] }; store float b[gx]", false},
        {"grid 132; for i in gx..1<<18 step 132*256 { load float a[i] if blockIdx.x < 9 }", false},
    };
    static Proposal proposal;
    for (int i = 0; i < COUNT_OF(cases); i++) {
        propose(&proposal, cases[i].text);
        bool widens = false;
        for (int fix = 0; fix < proposal.fixes.count; fix++) {
            const Pattern *fixed = proposal.fixes.items[fix].pattern;
            if (!fixed || proposal.fixes.items[fix].kinds & (1U << FIX_BLOCK | 1U << FIX_GRID))
                continue;
            Tally before, after;
            assert_true(count(proposal.pattern, &before));
            assert_true(count(fixed, &after));
            expect_near(after.useful_bytes, before.useful_bytes, 0, fixed->text);
            expect_text(fixed->text,
                        word_format("grid %" PRId64 "\n", proposal.launch->grid[0]).text);
            widens |= strstr(fixed->title, "widen") != NULL;
        }
        assert_int_equal(widens, cases[i].widens);
        drop(&proposal);
    }
}

static void more_items_name_the_old_gx_once(void **state) {
    (void)state;
    static Proposal proposal;
    propose(&proposal, "grid 64; load float a[gx]; store float b[tid]");
    const char *text = proposal.fixes.items[find_fix(&proposal.fixes, "more in")].pattern->text;
    expect_text(text, "a[part_gx]");
    expect_text(text, "b[part_gx]");
    drop(&proposal);
}

static void knob_fixes_undo_what_costs(void **state) {
    (void)state;
    static Fixes fixes;
    Setting setting = setting_with(NULL, "stride=2 offset=1 map=column in-flight=2 op=write");
    fixes_begin(&fixes, &setting);
    fixes_propose(&fixes, 0, 0, &nominal_hardware);
    assert_int_equal(fixes.items[find_fix(&fixes, "align")].setting.knobs.value[KNOB_OFFSET], 0);
    assert_int_equal(fixes.items[find_fix(&fixes, "struct of")].setting.knobs.value[KNOB_STRIDE],
                     1);
    assert_int_equal(fixes.items[find_fix(&fixes, "swap")].setting.knobs.value[KNOB_MAP],
                     MAP_LINEAR);
    assert_int_equal(fixes.items[find_fix(&fixes, "more in")].setting.knobs.value[KNOB_IN_FLIGHT],
                     8);
    for (int i = 0; i < fixes.count; i++)
        assert_true(setting_check(&fixes.items[i].setting, 90, &(Error){0}));
    fixes_free(&fixes);
}

static void a_rewrite_keeps_each_comment_with_its_statement(void **state) {
    (void)state;
    Proposal proposal;
    propose(&proposal, "# From the forum\n"
                       "title Copy # 1\n"
                       "note Is it slow?\n"
                       "answer Set SOA=0 to see\n"
                       "param SOA = 1, 0 /* the\nlayout */\n"
                       "grid 64 // enough\n"
                       "const int i = gx + 1; // one off\n"
                       "for k in 0..2 { # twice\n"
                       "  load float a[8*i] if !SOA # structs\n"
                       "  // the plain case\n"
                       "  load float a[i] if SOA # arrays\n"
                       "}\n"
                       "# The end");
    static const char *const parts[] = {
        "# From the forum\ntitle Copy # 1: align",
        "\n# note Is it slow?\n# answer Set SOA=0 to see\n/* the\nlayout */\nlet SOA = 1",
        "\ngrid 64   // enough\n",
        "\nint i = gx + 1   // one off\n",
        "{   # twice\n  # structs\n  // the plain case\n  load float a[",
        " if SOA   # arrays\n}\n# The end\n",
    };
    for (int i = 0; i < COUNT_OF(parts); i++)
        expect_text(proposal.fixes.items[find_fix(&proposal.fixes, "align the")].pattern->text,
                    parts[i]);
    drop(&proposal);
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_rewrite_cures_what_it_is_for),
        cmocka_unit_test(each_layout_of_a_tile_removes_its_conflicts),
        cmocka_unit_test(a_tile_coalesces_both_sides_of_a_transpose),
        cmocka_unit_test(rewrites_of_random_patterns_touch_the_same_bytes),
        cmocka_unit_test(combined_rewrites_touch_the_same_bytes),
        cmocka_unit_test(a_transpose_by_one_flat_index_gets_a_tile),
        cmocka_unit_test(widening_under_a_guard_touches_the_same_bytes),
        cmocka_unit_test(gallery_rewrites_hold_for_each_param_that_they_keep),
        cmocka_unit_test(rewrites_freeze_the_params_that_they_assume),
        cmocka_unit_test(swapping_keeps_the_params_of_a_transpose),
        cmocka_unit_test(grid_stride_loops_keep_their_grid),
        cmocka_unit_test(more_items_name_the_old_gx_once),
        cmocka_unit_test(a_rewrite_keeps_each_comment_with_its_statement),
        cmocka_unit_test(knob_fixes_undo_what_costs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
