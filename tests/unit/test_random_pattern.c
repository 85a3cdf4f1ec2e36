#include "support.h"

#include "coalex/warp/random_pattern.h"

enum { SEEDS = 500 };

static char *text_of(int64_t seed, int arch) {
    Error error;
    char *text = random_pattern_text(seed, arch, &error);
    expect_success(text != NULL, &error);
    return text;
}

static void every_pattern_is_valid_active_and_small(void **state) {
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        char *text = text_of(seed, 90);
        Subject subject = subject_of(text);
        const Counts *counts = counts_of(subject.launch, true);
        if (!counts->checked || counts->total.requests + counts->shared.requests == 0 ||
            counts->total.requests > COUNTS_EXACT_REQUESTS || counts->total.end_byte > 256 * MIB)
            stop_test("%.0f requests up to byte %" PRId64 ":\n%s", counts->total.requests,
                      counts->total.end_byte, text);
        subject_free(subject);
        free(text);
    }
}

/* A seed in a bug report must give the same pattern with any compiler. */
static void a_seed_gives_one_text(void **state) {
    (void)state;
    char *text = text_of(187, 90);
    assert_string_equal(text, "title Random pattern 187\n"
                              "block 10, 7, 1\n"
                              "grid 5\n"
                              "atomic float3 c[61]\n"
                              "for i0 in 0..rand(gx)%2 {\n"
                              "  atomic double c[gx + i0*i0%1152]\n"
                              "  store uchar4 c[(gx ^ 8)]\n"
                              "}\n");
    free(text);
}

static void the_patterns_cover_the_language(void **state) {
    static const char *const features[] = {
        "load ",         "store ",      "atomic half", "atomic int", "atomic double", " char ",
        "short3",        "float4",      "bytes(",      "@[",         " if ",          " && ",
        "\n    for",     "step -",      "unroll 4",    "..rand(",    "param ",        "let ",
        "cache ca",      "cache cg",    "cache cs",    "cache nc",   "cache cv",      "cache wb",
        "cache wt",      "no-allocate", "prefetch 64", "block 33,",  "block 5, 3, 7", "block 1024",
        "atomic int s[", "float4 s[",   " s@[",        " t[",        "  sync"};
    (void)state;
    int seen[COUNT_OF(features)] = {0};
    for (int seed = 0; seed < SEEDS; seed++) {
        char *text = text_of(seed, 90);
        for (int i = 0; i < COUNT_OF(features); i++)
            seen[i] += strstr(text, features[i]) != NULL;
        free(text);
    }
    for (int i = 0; i < COUNT_OF(features); i++)
        if (seen[i] < 10)
            stop_test("only %d patterns have '%s'", seen[i], features[i]);
}

static void an_old_gpu_gets_only_modes_that_it_has(void **state) {
    (void)state;
    for (int seed = 0; seed < SEEDS; seed++) {
        char *text = text_of(seed, 60);
        assert_null(strstr(text, "no-allocate"));
        assert_null(strstr(text, "prefetch"));
        free(text);
    }
}

typedef struct {
    double wavefronts, other_requests;
} Share;

static Share share_of_shared(MemoryOp op, char *text) {
    Subject subject = subject_of(text);
    const Counts *counts = counts_of(subject.launch, true);
    Share share = {0};
    for (int i = 0; i < subject.pattern->access_count; i++) {
        const Access *access = &subject.pattern->accesses[i];
        if (access->space == SPACE_SHARED && access->op == op)
            share.wavefronts += counts->accesses[i].wavefronts;
        else
            share.other_requests += counts->accesses[i].requests;
    }
    subject_free(subject);
    free(text);
    return share;
}

static void alone_a_pattern_keeps_one_kind_of_shared_access_and_no_other(void **state) {
    (void)state;
    for (MemoryOp op = OP_LOAD; op <= OP_ATOMIC; op++) {
        int mixed = 0;
        for (int seed = 0; seed < SEEDS; seed += 4) {
            Share whole = share_of_shared(op, text_of(seed, 90));
            Share alone = share_of_shared(op, random_pattern_alone_text(seed, op, 90, &(Error){0}));
            assert_true(alone.wavefronts == whole.wavefronts && alone.other_requests == 0);
            mixed += whole.wavefronts > 0 && whole.other_requests > 0;
        }
        assert_true(mixed >= 10);
    }
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pattern_is_valid_active_and_small),
        cmocka_unit_test(alone_a_pattern_keeps_one_kind_of_shared_access_and_no_other),
        cmocka_unit_test(a_seed_gives_one_text),
        cmocka_unit_test(the_patterns_cover_the_language),
        cmocka_unit_test(an_old_gpu_gets_only_modes_that_it_has),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
