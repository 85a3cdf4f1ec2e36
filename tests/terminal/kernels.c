/* A real kernel in the explorer: its source, knobs, pastes, edits, and a file saved elsewhere. */
#include "session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define LAUNCH \
    "// coalex: param n = 4096, 8192\n// coalex: launch copy<<<n/256, 256>>>(out, in, n)\n"
#define KERNEL(index)                                              \
    "const int STEP = 2;\n"                                        \
    "__global__ void copy(float *out, const float *in, int n) {\n" \
    "    int i = blockIdx.x*blockDim.x + threadIdx.x;\n"           \
    "    float x = in[" index "];\n"                               \
    "    if (i < n) out[i] = x;\n"                                 \
    "}\n"

static void skip_without_compiler(void) {
    if (!build_can_measure())
        skip();
}

static void start_on(Session *session, const char *text) {
    skip_without_compiler();
    scratch_write(&session->folder, "mine.cu", text);
    start(session, WORDS("mine.cu"));
}

static void start_on_copy(Session *session) {
    start_on(session, KERNEL("STEP*i") LAUNCH);
    expect(session, "Load in, 1 of 2. Warp 0: 2 lines, 8 sectors");
}

/* Moves right until the knob is the selected one. */
static void select_knob(Session *session, const char *caption) {
    for (int tries = 0; tries < 20; tries++) {
        pty_await_quiet(session->pty, 0.05);
        const char *selected = strchr(pty_screen(session->pty), '[');
        const char *found = selected ? strstr(selected, caption) : NULL;
        if (found && found < strchr(selected, ']'))
            return;
        pty_send(session->pty, PTY_RIGHT);
    }
    fail_msg("no knob reads %s", caption);
}

static void each_line_shows_its_cost(void **state) {
    start_on_copy(*state);
    expect(*state, "8 sectors  67%");
    expect(*state, "4 sectors  33%");
    expect(*state, ">4 float x = in[STEP*i];");
    press(*state, "a", ">5 if (i < n) out[i] = x;");
    quit(*state);
}

static void a_long_line_keeps_the_access_on_show_in_view(void **state) {
    start_on(*state, "__global__ void k(float *dst, const float *t) {\n"
                     "    int a_long_name = blockIdx.x*blockDim.x + threadIdx.x;\n"
                     "    dst[a_long_name + 0*a_long_name + 0*a_long_name + 0*a_long_name] ="
                     " t[4*a_long_name];\n}\n");
    expect(*state, "t: 16 sectors  80%"); /* its own share, not the line's */
    expect(*state, "t[4*a_long_name];");
    press(*state, "a", ">3 dst[a_long_name");
    quit(*state);
}

static void a_constant_is_a_knob_that_can_be_undone_pinned_and_swept(void **state) {
    start_on_copy(*state);
    select_knob(*state, "STEP");
    press(*state, "p=4" PTY_ENTER, "4 lines, 16 sectors");
    press(*state, "u", "2 lines, 8 sectors");
    press(*state, "U", "4 lines, 16 sectors");
    press(*state, "S", "by STEP ─");
    press(*state, "xpost.md" PTY_ENTER, "Saved post.md");
    assert_file_contains(*state, "post.md", "STEP");
    quit(*state);
}

static void each_key_launches_again(void **state) {
    use_double(*state);
    start_on_copy(*state);
    expect(*state, "Measured ");
    select_knob(*state, "n=");
    press(*state, PTY_UP, "Measuring");
    expect(*state, "Measured ");
    expect(*state, "n 4096");
    quit(*state);
}

static void it_is_compiled_again_for_the_gpu_that_answers(void **state) {
    use_double(*state);
    change_environment(*state, "DOUBLE_ARCH=80");
    start_on(*state, KERNEL("(__CUDA_ARCH__ == 800 ? 3 : 2)*i") LAUNCH);
    expect(*state, "3 lines, 12 sectors");
    expect(*state, "Measured ");
    quit(*state);
}

/* The store comes after millions of instructions. */
static void a_late_request_is_reached_between_keys(void **state) {
    start_on(*state, "__global__ void k(int *out, const int *in) {\n"
                     "    int sum = 0;\n"
                     "    for (int i = 0; i < 20000; i++) sum += in[i*i % 1024];\n"
                     "    out[4*threadIdx.x] = sum;\n"
                     "}\n// coalex: launch k<<<1, 64>>>(out, in)\n");
    expect(*state, "1 sector");
    expect(*state, "16 sectors");
    press(*state, "0a", "Store out, 2 of 2. Warp 0: 4 lines, 16 sectors");
    press(*state, "a[", "iteration 19999");
    quit(*state);
}

static void every_guess_is_on_screen(void **state) {
    start_on(*state, KERNEL("i"));
    expect(*state, " guessed ─");
    press(*state, "v", "256");
    quit(*state);
}

static void a_tall_screen_has_the_guesses_once(void **state) {
    Session *session = *state;
    skip_without_compiler();
    scratch_write(&session->folder, "mine.cu", KERNEL("i"));
    start_sized(session, WORDS("mine.cu"), 100, 40);
    expect(session, "Predicted:");
    const char *heading = " guessed ─", *first = strstr(pty_screen(session->pty), heading);
    assert_non_null(first);
    assert_lacks(first + 1, heading);
    quit(session);
}

static void saving_elsewhere_redraws_and_keeps_the_knobs(void **state) {
    Session *session = *state;
    start_on_copy(session);
    select_knob(session, "STEP");
    press(session, "=4" PTY_ENTER, "4 lines, 16 sectors");
    scratch_write(&session->folder, "new.cu", KERNEL("2*STEP*i") LAUNCH);
    assert_int_equal(rename(scratch_path(&session->folder, "new.cu").text,
                            scratch_path(&session->folder, "mine.cu").text),
                     0);
    expect(session, "8 lines, 32 sectors");
    press(session, "u", "4 lines, 16 sectors");
    quit(session);
}

static void an_error_shows_at_its_line_and_the_last_good_state_stays(void **state) {
    Session *session = *state;
    start_on_copy(session);
    scratch_write(&session->folder, "mine.cu", KERNEL("STEP*") LAUNCH);
    expect(session, "line 4");
    expect(session, "2 lines, 8 sectors");
    press(session, "w", "Warp 1");
    expect(session, "FILE HAS ERRORS");
    scratch_write(&session->folder, "mine.cu", KERNEL("3*i") LAUNCH);
    expect(session, "3 lines, 12 sectors");
    expect_gone(session, "FILE HAS ERRORS");
    quit(session);
}

static void a_saved_pattern_is_read_again_too(void **state) {
    Session *session = *state;
    scratch_write(&session->folder, "mine.warp", "param S = 1, 2\nload float a[S*gx]\n");
    start(session, WORDS("mine.warp"));
    press(session, PTY_UP, "2 lines, 8 sectors");
    scratch_write(&session->folder, "mine.warp",
                  "param T = 2\nparam S = 1\nload float a[T*S*gx]\n");
    expect(session, "4 lines, 16 sectors");
    quit(session);
}

static void a_pasted_kernel_is_opened_and_never_acts_as_keys(void **state) {
    skip_without_compiler();
    start(*state, NULL);
    press(*state, PTY_PASTE(KERNEL("3*i")), "3 lines, 12 sectors");
    press(*state, "u", "s stride");
    quit(*state);
}

static void pasted_statements_keep_their_fields_types_and_guards(void **state) {
    skip_without_compiler();
    start(*state, NULL);
    press(*state,
          PTY_PASTE("const int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
                    "float x = data[3*i + 1];\n"),
          "3 lines, 12 sectors");
    press(*state, ":" PTY_PASTE("if (threadIdx.x % 2 == 0) out[threadIdx.x] = 1;"), "16 idle");
    quit(*state);
}

static void an_undefined_constant_is_asked_for(void **state) {
    skip_without_compiler();
    start(*state, NULL);
    press(*state, PTY_PASTE(KERNEL("WIDTH*i")), "WIDTH =");
    press(*state, PTY_ESCAPE, "line 4");
    expect(*state, "q quit");
    press(*state, PTY_PASTE(KERNEL("WIDTH*i")), "\n WIDTH =");
    press(*state, "1<<2" PTY_ENTER, "4 lines, 16 sectors");
    quit(*state);
}

static void it_is_asked_for_at_the_start_too(void **state) {
    Session *session = *state;
    skip_without_compiler();
    scratch_write(&session->folder, "mine.cu", KERNEL("WIDTH*i"));
    session->pty = pty_start(session_program(session, WORDS("mine.cu")), 80, 24);
    expect(session, "WIDTH =");
    press(session, "3" PTY_ENTER, "3 lines, 12 sectors");
    quit(session);
}

/* The template takes the compiler many seconds, and Esc gives up on it. */
static void keys_do_not_wait_for_the_compiler(void **state) {
    skip_without_compiler();
    start(*state, NULL);
    press(*state,
          PTY_PASTE("template <int N, long K> struct T {\n"
                    "    static const int v = T<N - 1, 2*K>::v ^ T<N - 1, 2*K + 1>::v; };\n"
                    "template <long K> struct T<0, K> { static const int v = 1; };\n"
                    "__global__ void k(int *a) { a[threadIdx.x] = T<40, 1>::v; }\n"),
          "COMPILING");
    press(*state, "w", "Warp 1");
    expect(*state, "COMPILING");
    pty_send(((Session *)*state)->pty, PTY_ESCAPE);
    expect_gone(*state, "COMPILING");
    quit(*state);
}

static void an_edit_is_compiled_and_saved_with_its_launch(void **state) {
    Session *session = *state;
    change_environment(session, "EDITOR=sed -i s/STEP.i/5*i/");
    start_on(session, KERNEL("STEP*i"));
    press(session, "E", "5 lines, 20 sectors");
    assert_file_contains(session, "mine.cu", "STEP*i");
    press(session, "F\t" PTY_ENTER, "mine.cu exists");
    press(session, PTY_ENTER, "Saved mine.cu");
    quit(session);
    assert_lacks(pty_raw(session->pty).text, "is kept in");
    assert_file_contains(session, "mine.cu", "in[5*i]");
    assert_file_contains(session, "mine.cu", "// coalex: launch");
}

static void saving_keeps_the_bytes_of_lines_that_have_not_changed(void **state) {
    Session *session = *state;
#define WINDOWS_FILE                                         \
    "\xEF\xBB\xBF// \xD0\xD0 \xE2\x80\x9Cin\xE2\x80\x9D\r\n" \
    "// \xC1\xC1 \"in\"\r\n__global__ void k(float *a) { a[2*threadIdx.x] = 1; }\r\n"
    start_on(session, WINDOWS_FILE);
    expect(session, "2 lines, 8 sectors");
    press(session, "F\t" PTY_ENTER, "mine.cu exists");
    press(session, PTY_ENTER, "Saved mine.cu");
    quit(session);
    assert_file_contains(session, "mine.cu", WINDOWS_FILE "// coalex: launch");
    assert_file_contains(session, "mine.cu", "(a)\r\n");
}

#define TWO_KERNELS                                                                             \
    "__global__ void first(float *in, float *out) { out[threadIdx.x*32] = in[threadIdx.x]; }\n" \
    "__global__ void second(float *in, float *out) { out[threadIdx.x] = in[threadIdx.x*32]; }\n"

static void another_kernel_opens_on_its_own_costliest_access(void **state) {
    Session *session = *state;
    start_on(session, TWO_KERNELS);
    expect(session, "Store out, 2 of 2");
    select_knob(session, "first");
    press(session, PTY_UP, "Load in, 1 of 2. Warp 0: 32 lines");
    quit(session);
}

static void a_report_names_the_kernels_that_it_leaves_out(void **state) {
    skip_without_compiler();
    assert_contains(run(*state, WORDS("model", "-"), TWO_KERNELS, 0), "The file also has second;");
    assert_lacks(run(*state, WORDS("model", "-", "--kernel", "first"), TWO_KERNELS, 0), "also has");
}

static void a_fix_is_adopted_and_saved(void **state) {
    Session *session = *state;
    start_on(session, "__global__ void k(float *out, const float *in) {\n"
                      "    __shared__ float s[32][32];\n"
                      "    int x = threadIdx.x, y = threadIdx.y, i = blockIdx.x*1024 + y*32 + x;\n"
                      "    s[x][y] = in[i];\n"
                      "    __syncthreads();\n"
                      "    out[i] = s[31 - x][y];\n"
                      "}\n// coalex: launch k<<<65536, dim3(32, 32)>>>(out, in)\n");
    expect(session, "32-way conflict");
    press(session, "X", "pad");
    pty_await_quiet(session->pty, 1);
    press(session, PTY_ENTER, "Adopted");
    expect(session, "no conflict");
    select_knob(session, "l2");
    press(session, "S", "by l2 ─");
    pty_await_quiet(session->pty, 1);
    press(session, "xplot.svg" PTY_ENTER, "Saved plot.svg");
    char *plot = scratch_read(&session->folder, "plot.svg");
    assert_contains(plot, "--vary");
    assert_lacks(plot, "mine.cu");
    free(plot);
    press(session, "Ffixed.cu" PTY_ENTER, "Saved fixed.cu");
    quit(session);
    assert_lacks(run(session, WORDS("model", "fixed.cu"), NULL, 0), "32 wavefronts");
}

static void a_faulty_edit_is_kept(void **state) {
    change_environment(*state, "EDITOR=sed -i s/STEP.i/5*/");
    start_on_copy(*state);
    press(*state, "E", "line 4");
    expect_sentence(*state, "E returns to your text");
    quit(*state);
    expect(*state, "your edit is kept in");
}

/* Only for that GPU does the template take the compiler many seconds. */
static void keys_do_not_wait_when_a_gpu_of_another_kind_comes(void **state) {
    Session *session = *state;
    use_double_once_installed(session);
    change_environment(session, "DOUBLE_ARCH=80");
    start_on(session, "template <int N, long K> struct T {\n"
                      "    static const int v = T<N - 1, 2*K>::v ^ T<N - 1, 2*K + 1>::v; };\n"
                      "template <long K> struct T<0, K> { static const int v = 1; };\n"
                      "__global__ void k(int *a) {\n"
                      "    a[threadIdx.x] = T<__CUDA_ARCH__ == 800 ? 40 : 1, 1>::v;\n}\n");
    expect(session, "Warp 0");
    pty_send(session->pty, "p");
    install_double(session);
    for (int keys = 0; !pty_await(session->pty, "COMPILING", 0.5); keys++) {
        assert_in_range(keys, 0, 2 * PATIENCE_SECONDS);
        pty_send(session->pty, PTY_RIGHT);
    }
    press(session, "w", "Warp 1");
    quit(session);
}

static void a_fault_is_told_with_the_guesses_that_led_to_it(void **state) {
    skip_without_compiler();
    scratch_write(&((Session *)*state)->folder, "k.cu",
                  "__global__ void k(int *text) { assert(text[threadIdx.x] >= 'a'); }");
    expect_refusal(*state, WORDS("model", "k.cu"), 2, WORDS("assertion", "contents of text"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(each_line_shows_its_cost),
        SESSION_TEST(a_long_line_keeps_the_access_on_show_in_view),
        SESSION_TEST(a_constant_is_a_knob_that_can_be_undone_pinned_and_swept),
        SESSION_TEST(each_key_launches_again),
        SESSION_TEST(it_is_compiled_again_for_the_gpu_that_answers),
        SESSION_TEST(a_late_request_is_reached_between_keys),
        SESSION_TEST(every_guess_is_on_screen),
        SESSION_TEST(a_tall_screen_has_the_guesses_once),
        SESSION_TEST(saving_elsewhere_redraws_and_keeps_the_knobs),
        SESSION_TEST(an_error_shows_at_its_line_and_the_last_good_state_stays),
        SESSION_TEST(a_saved_pattern_is_read_again_too),
        SESSION_TEST(a_pasted_kernel_is_opened_and_never_acts_as_keys),
        SESSION_TEST(pasted_statements_keep_their_fields_types_and_guards),
        SESSION_TEST(an_undefined_constant_is_asked_for),
        SESSION_TEST(it_is_asked_for_at_the_start_too),
        SESSION_TEST(keys_do_not_wait_for_the_compiler),
        SESSION_TEST(an_edit_is_compiled_and_saved_with_its_launch),
        SESSION_TEST(saving_keeps_the_bytes_of_lines_that_have_not_changed),
        SESSION_TEST(another_kernel_opens_on_its_own_costliest_access),
        SESSION_TEST(a_report_names_the_kernels_that_it_leaves_out),
        SESSION_TEST(a_fix_is_adopted_and_saved),
        SESSION_TEST(a_faulty_edit_is_kept),
        SESSION_TEST(keys_do_not_wait_when_a_gpu_of_another_kind_comes),
        SESSION_TEST(a_fault_is_told_with_the_guesses_that_led_to_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
