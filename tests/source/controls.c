/* A kernel's knobs, and saving them. */
#include "opened.h"

#include "coalex/store/recording.h"
#include "support/child.h"
#include "support/scratch.h"

#include <poll.h>

static const char program[] =
    "#define STEP 2\n#define UNUSED 5\n"
    "template <int THREADS> __global__ void pick(float *out, const int *index, int n) {\n"
    "    int i = blockIdx.x * THREADS + threadIdx.x;\n"
    "    if (i < n) out[index[i] * STEP] = 1;\n}\n"
    "__global__ void cover(float *a, int n) {\n"
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n    if (i < n) a[i] += 1;\n}\n"
    "__global__ void stride(float *a, int n) {\n"
    "    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += blockDim.x * gridDim.x)\n"
    "        a[i] = 1;\n}\n"
    "int main() {\n    int n = 10000;\n    pick<128><<<(n + 127) / 128, 128>>>(a, b, n);\n"
    "    cover<<<(n + 255) / 256, 256>>>(a, n);\n    stride<<<4, 256>>>(a, n);\n}\n";

static CompileState compile_state(const Opened *opened) {
    return kernel_file_compile(opened->setting.kernel, &opened->setting.choices, &nominal_hardware,
                               &(CompileFailure){0});
}

static int control_named(const Opened *opened, const char *name) {
    int control = NONE;
    assert_true(setting_find_control(&opened->setting, name, &control, &(Error){0}));
    return control;
}

static void each_kernel_has_the_controls_that_bear_on_it(void **state) {
    (void)state;
    Opened opened = open_kernel(program, NULL);
    assert_string_equal(controls_of(&opened).text,
                        "kernel=pick n=10000 THREADS=128 STEP=2 block=128 grid=79 contents=ordered "
                        "cache=default l2=warm out.offset=0 index.offset=0");
    assert_true(control_step(&opened.setting, control_named(&opened, "kernel"), -1, 0));
    choose(&opened, "n=20000");
    assert_string_equal(controls_of(&opened).text,
                        "kernel=stride n=20000 block=256 grid=4 cache=default l2=warm a.offset=0");
    close_kernel(&opened);
    assert_false(try_open(&opened, program, NULL, NULL, WORDS("STPE=1")));
    assert_has(opened.error.message, "did you mean 'STEP'");
    close_kernel(&opened);
}

static void the_grid_follows_so_that_the_work_stays_covered(void **state) {
    (void)state;
    Opened opened = open_kernel(program, NULL);
    choose(&opened, "THREADS=64");
    assert_string_equal(launch_of(&opened).text, "pick<64><<<157, 64>>>(out, index, 10000)");
    choose(&opened, "kernel=cover");
    choose(&opened, "block=1024");
    choose(&opened, "n=3000");
    assert_string_equal(launch_of(&opened).text, "cover<<<3, 1024>>>(a, 3000)");
    choose(&opened, "grid=7");
    assert_int_equal(opened.build.program->blocks, 7);
    close_kernel(&opened);
}

static void only_constants_need_the_compiler_and_it_is_not_waited_for(void **state) {
    (void)state;
    Opened opened = open_kernel(program, NULL);
    for (const char *const *set = WORDS("n=5", "block=64", "grid=2", "contents=random",
                                        "l2=emptied", "cache=cg", "out.offset=1");
         *set; set++) {
        assert_true(setting_assign(&opened.setting, *set, &opened.error));
        assert_int_equal(compile_state(&opened), COMPILE_DONE);
    }
    assert_true(setting_assign(&opened.setting, "STEP=3", &opened.error));
    assert_int_equal(compile_state(&opened), COMPILE_WORKING);
    struct pollfd finished = {kernel_file_descriptor(opened.setting.kernel), POLLIN, 0};
    assert_int_equal(poll(&finished, 1, -1), 1);
    assert_int_equal(compile_state(&opened), COMPILE_DONE);
    assert_int_equal(poll(&finished, 1, 0), 0);
    close_kernel(&opened);
}

static void each_control_reaches_the_addresses(void **state) {
    (void)state;
    Opened opened = open_kernel(program, NULL);
    assert_int_equal(first_address(&opened, 1, 5), 5 * 2 * 4);
    choose(&opened, "STEP=3");
    choose(&opened, "out.offset=1");
    assert_int_equal(first_address(&opened, 1, 5), (5 * 3 + 1) * 4);
    choose(&opened, "contents=same");
    assert_int_equal(first_address(&opened, 1, 5), (3 + 1) * 4);
    choose(&opened, "contents=random");
    assert_int_not_equal(first_address(&opened, 1, 5) - first_address(&opened, 1, 4), 3 * 4);
    assert_has(assumptions_of(&opened).text, "random, and below 10,000");
    close_kernel(&opened);
}

static void assert_saves_whole(Opened *opened) {
    char *text = setting_kernel_text(&opened->setting, &opened->error);
    assert_non_null(text);
    Opened again = open_kernel(text, NULL);
    assert_string_equal(controls_of(&again).text, controls_of(opened).text);
    assert_int_equal(first_address(&again, 1, 7), first_address(opened, 1, 7));
    assert_int_equal(again.build.program->sites[1].line, opened->build.program->sites[1].line);
    free(text);
    close_kernel(&again);
    close_kernel(opened);
}

static void a_saved_file_means_the_same_without_flags(void **state) {
    (void)state;
    Opened opened;
    assert_true(try_open(&opened, program, NULL, NULL,
                         WORDS("STEP=5", "THREADS=32", "n=999", "index.offset=3", "contents=random",
                               "l2=emptied", "cache=cg")));
    assert_saves_whole(&opened);
    KernelFlags flags = {.launches = {"pick<64><<<M/64, 64>>>(x, y, M)"},
                         .data = {"y = i*i % M"},
                         .defines = {"STEP=9"}};
    assert_true(try_open(&opened, program, NULL, &flags, WORDS("M=640", "grid=3")));
    assert_saves_whole(&opened);
}

static void choices_carry_over_to_the_file_as_it_is_saved_again(void **state) {
    (void)state;
    Opened old, new;
    assert_true(try_open(&old, program, NULL, NULL, WORDS("kernel=cover", "n=77")));
    assert_true(try_open(&new, program, NULL, NULL, WORDS("STEP=4")));
    new.setting.choices =
        kernel_choices_carry(old.setting.kernel, &old.setting.choices, new.setting.kernel);
    choose(&new, "block=32");
    assert_string_equal(launch_of(&new).text, "cover<<<3, 32>>>(a, 77)");
    assert_int_equal(kernel_file_digest(old.setting.kernel),
                     kernel_file_digest(new.setting.kernel));
    close_kernel(&old);
    close_kernel(&new);
}

static void a_recording_finds_a_kernel_by_its_code_and_its_knobs(void **state) {
    (void)state;
    Opened opened = open_kernel(program, NULL);
    Phrase folder = scratch_make();
    Recording *shipped = recording_open("h100", &opened.error);
    Recording *fresh = recording_new(recording_hardware(shipped), &opened.error);
    choose(&opened, "kernel=cover");
    /* Only the counts know a kernel's bytes, and recording does not count. */
    assert_true(recording_add(fresh, &opened.setting, &(Timing){.time_us = 7, .launches = 9},
                              &opened.error));
    char *text = recording_text(fresh, &opened.error);
    scratch_write(&folder, "lab.json", text);
    close_kernel(&opened);

    Recording *stored = recording_open(scratch_path(&folder, "lab.json").text, &opened.error);
    assert_non_null(stored);
    Timing timing;
    opened = open_kernel(program, NULL);
    assert_false(recording_find(stored, &opened.setting, &timing));
    choose(&opened, "kernel=2");
    assert_true(recording_find(stored, &opened.setting, &timing));
    assert_true(timing.time_us == 7);
    choose(&opened, "l2=emptied");
    assert_false(recording_find(stored, &opened.setting, &timing));
    close_kernel(&opened);
    recording_free(stored);
    recording_free(fresh);
    recording_free(shipped);
    free(text);
    scratch_remove(&folder);
}

static void each_constant_of_a_list_is_a_knob(void **state) {
    (void)state;
    Opened opened = open_kernel("const int ROW = 4, PAIR[] = {1, 2}, SKIP = 2, BOTH = ROW + SKIP;\n"
                                "__global__ void k(char *a) { a[threadIdx.x * ROW + BOTH] = 1; }",
                                NULL);
    assert_has(controls_of(&opened).text, "ROW=4 SKIP=2 ");
    choose(&opened, "SKIP=7");
    choose(&opened, "ROW=10");
    assert_int_equal(first_address(&opened, 0, 1), 27);
    close_kernel(&opened);
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_kernel_has_the_controls_that_bear_on_it),
        cmocka_unit_test(the_grid_follows_so_that_the_work_stays_covered),
        cmocka_unit_test(only_constants_need_the_compiler_and_it_is_not_waited_for),
        cmocka_unit_test(each_control_reaches_the_addresses),
        cmocka_unit_test(a_saved_file_means_the_same_without_flags),
        cmocka_unit_test(a_recording_finds_a_kernel_by_its_code_and_its_knobs),
        cmocka_unit_test(choices_carry_over_to_the_file_as_it_is_saved_again),
        cmocka_unit_test(each_constant_of_a_list_is_a_knob),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
