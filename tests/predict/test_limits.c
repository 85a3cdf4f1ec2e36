/* Shared memory, barriers, occupancy, arithmetic and scattering, each as the limit of a launch. */
#include "coalex/base/embedded.h"
#include "coalex/base/file.h"
#include "subject.h"
#include "unit/rows.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>
#include <stdlib.h>
#include <string.h>

#define assert_near(value, wanted, share) assert_float_equal((value) / (wanted), 1, share)

static Prediction predicted(const char *text, const char *choices) {
    Profile profile = profile_for(&nominal_hardware);
    Subject subject = subject_new(text, ".", choices, &profile.hardware);
    Prediction prediction = subject_predict(&subject, &profile);
    subject_free(&subject);
    return prediction;
}

static int transposes_checked;

static void check_transpose(char **fields) {
    enum { KERNEL = 0, TIME_US = 3 };
    const char *tiled = embedded_text("gallery/tiled-transpose.warp");
    char *naive = file_read_text("data/naive-transpose.warp", MIB, &(Error){0});
    assert_non_null(naive);
    const struct {
        const char *kernel, *text, *choices;
        Stage limit;
    } transposes[] = {{"naive transpose", naive, "", STAGE_L2},
                      {"tile unpadded", tiled, "", STAGE_SHARED},
                      {"tile padded", tiled, "PAD=1", STAGE_DRAM},
                      {"tile swizzled", tiled, "SWIZZLE=1", STAGE_DRAM}};
    for (int i = 0; i < COUNT_OF(transposes); i++) {
        if (strcmp(fields[KERNEL], transposes[i].kernel) != 0)
            continue;
        Prediction prediction = predicted(transposes[i].text, transposes[i].choices);
        print_message("%s: %.0f us for %s\n", fields[KERNEL], prediction.time_us, fields[TIME_US]);
        assert_near(prediction.time_us, strtod(fields[TIME_US], NULL), 0.15);
        assert_int_equal(prediction.limit, transposes[i].limit);
        transposes_checked++;
    }
    free(naive);
}

static void each_transpose_gets_its_time_and_its_limit(void **state) {
    (void)state;
    for_each_row("data/tiles.csv", check_transpose);
    assert_int_equal(transposes_checked, 4);
}

static void a_large_tile_leaves_room_for_few_blocks(void **state) {
    (void)state;
    static const char text[] = "param KIB = 4\nblock 256\ngrid 1<<16\nshared float t[KIB*256]\n"
                               "load float4 in[gx]\nstore float t[threadIdx.x]\nsync\n"
                               "load float t[255 - threadIdx.x]\nstore float4 out[gx]\n";
    Prediction small = predicted(text, ""), large = predicted(text, "KIB=128");
    assert_int_equal(small.occupancy.cap, CAP_WARPS);
    assert_int_equal(small.limit, STAGE_DRAM);
    assert_int_equal(large.occupancy.cap, CAP_SHARED);
    assert_int_equal(large.occupancy.warps, 8);
    assert_int_equal(large.limit, STAGE_LATENCY);
    assert_true(large.barrier_us > 0 && large.barrier_us < large.stage_us[STAGE_LATENCY]);
}

static void occupancy_follows_each_architecture(void **state) {
    (void)state;
    static const struct {
        int arch, warps, registers, shared_kib, blocks;
        OccupancyCap cap;
    } cases[] = {
        {90, 8, 32, 0, 8, CAP_WARPS},     {90, 1, 32, 0, 32, CAP_BLOCKS},
        {90, 8, 72, 4, 3, CAP_REGISTERS}, {90, 3, 40, 0, 16, CAP_REGISTERS},
        {90, 4, 32, 57, 3, CAP_SHARED},   {90, 32, 72, 0, 0, CAP_REGISTERS},
        {75, 8, 32, 0, 4, CAP_WARPS},     {75, 2, 32, 32, 2, CAP_SHARED},
        {86, 1, 32, 0, 16, CAP_BLOCKS},   {89, 1, 32, 0, 24, CAP_BLOCKS},
        {100, 1, 32, 0, 32, CAP_BLOCKS},  {110, 1, 32, 0, 24, CAP_BLOCKS},
        {120, 32, 32, 0, 1, CAP_WARPS},   {120, 4, 32, 50, 1, CAP_SHARED},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Hardware gpu = {.arch = cases[i].arch, .multiprocessors = 100};
        hardware_complete(&gpu);
        Program program = {.block_warps = cases[i].warps,
                           .blocks = 1 << 20,
                           .registers = cases[i].registers,
                           .shared_bytes = cases[i].shared_kib * KIB};
        Occupancy occupancy = occupancy_of(&program, &gpu);
        assert_int_equal(occupancy.blocks, cases[i].blocks);
        assert_int_equal(occupancy.cap, cases[i].cap);
    }
    Program few = {.block_warps = 8, .blocks = 133, .registers = 32};
    assert_int_equal(occupancy_of(&few, &nominal_hardware).blocks, 2);
    assert_int_equal(occupancy_of(&few, &nominal_hardware).cap, CAP_GRID);
}

static void hashing_and_dividing_can_be_the_limit(void **state) {
    (void)state;
    Prediction hashed = predicted(
        "block 256\ngrid 1<<14\nfor i in 0..64 {\nload char a[rand(rand(gx + i) % 1001) % 31]\n}",
        "");
    assert_int_equal(hashed.limit, STAGE_ARITHMETIC);
}

static void random_writes_are_bound_by_their_number(void **state) {
    (void)state;
    Prediction random = predicted(NULL, "op=write map=random");
    assert_int_equal(random.limit, STAGE_SCATTER);
    assert_true(random.stage_us[STAGE_DRAM] < random.time_us / 2);
    assert_true(predicted(NULL, "op=write").stage_us[STAGE_SCATTER] == 0);
}

static void an_emptied_l2_must_be_filled_again(void **state) {
    (void)state;
    Profile profile = profile_for(&nominal_hardware);
    Subject subject =
        subject_new("block 256\ngrid 4096\nload float4 a[gx]", ".", "", &profile.hardware);
    Prediction warm = subject_predict(&subject, &profile);
    subject.options.cold_l2 = true;
    Prediction cold = subject_predict(&subject, &profile);
    subject_free(&subject);
    assert_true(warm.dram_read_bytes < MIB);
    assert_near(cold.dram_read_bytes, 16.0 * MIB, 0.01);
    assert_true(cold.time_us > warm.time_us);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_transpose_gets_its_time_and_its_limit),
        cmocka_unit_test(a_large_tile_leaves_room_for_few_blocks),
        cmocka_unit_test(occupancy_follows_each_architecture),
        cmocka_unit_test(hashing_and_dividing_can_be_the_limit),
        cmocka_unit_test(random_writes_are_bound_by_their_number),
        cmocka_unit_test(an_emptied_l2_must_be_filled_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
