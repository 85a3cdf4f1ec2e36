/* The fixes for a user's own kernel: each is made where it is safe, and only there. */
#include "terminal/session.h"

#include <string.h>

static const char tile_launch[] = "k<<<dim3(32, 32), dim3(32, 32)>>>(out, in)";

static const char *fixes_of(Session *session, const char *body, const char *format) {
    scratch_write(
        &session->folder, "k.cu",
        phrase_format("__global__ void k(float *out, const float *in) {\n%s\n}", body).text);
    return run(session,
               WORDS("fix", "--model", "k.cu", "--launch", tile_launch, "--format", format), NULL,
               0);
}

#define THREAD \
    "int x = threadIdx.x, y = threadIdx.y, at = (blockIdx.y*32 + blockIdx.x)*1024 + y*32 + x;\n"

static void a_tile_is_padded_as_a_diff(void **state) {
    const char *text = fixes_of(
        *state,
        THREAD
        "__shared__ float t[32][1 << 5];\nt[y][x] = in[at]; __syncthreads(); out[at] = t[x][y];",
        "text");
    assert_contains(text, "Best: pad the shared rows by 1");
    assert_contains(text, "--- k.cu\n+++ k.cu\n@@ -1,5 +1,5 @@\n");
    assert_contains(text,
                    "-__shared__ float t[32][1 << 5];\n+__shared__ float t[32][(1 << 5) + 1];\n");
    assert_contains(text, " }\n\\ No newline at end of file\n");
}

static void a_tile_that_is_also_flat_is_left_to_the_user(void **state) {
    const char *text = fixes_of(*state,
                                THREAD "__shared__ float t[32][32];\n(&t[0][0])[y*32 + x] = "
                                       "in[at]; __syncthreads(); out[at] = t[x][y];",
                                "text");
    assert_null(strstr(text, "pad the shared"));
    assert_contains(text, "By hand, for the load of t on line 4: pad");
    text = fixes_of(*state,
                    THREAD "__shared__ float t[32][32];\n"
                           "t[0][y*32 + x] = in[at]; __syncthreads(); out[at] = t[x][y];",
                    "text");
    assert_null(strstr(text, "pad the shared"));
}

static void threads_are_swapped_unless_warps_matter(void **state) {
    const char *index =
        "int at = (blockIdx.x*32 + threadIdx.x)*1024 + blockIdx.y*32 + threadIdx.y;\n";
    const char *json = fixes_of(*state, phrase_format("%sout[at] = in[at];", index).text, "json");
    assert_contains(json, "(blockIdx.x*32 + threadIdx.y)*1024 + blockIdx.y*32 + threadIdx.x");
    assert_contains(json, "const float *__restrict__ in");
    json = fixes_of(
        *state, phrase_format("%sout[at] = __shfl_down_sync(~0u, in[at], 1);", index).text, "json");
    assert_null(strstr(json, "swap"));
}

static void warps_are_turned_in_a_block_that_is_not_square(void **state) {
    Session *session = *state;
    scratch_write(&session->folder, "k.cu",
                  "__global__ void k(float *out, const float *in) {\n"
                  "int at = (blockIdx.x*32 + threadIdx.x)*1024 + blockIdx.y*8 + threadIdx.y;\n"
                  "out[at] = in[at]; }\n");
    const char *text = run(
        session,
        WORDS("fix", "--model", "k.cu", "--launch", "k<<<dim3(128, 128), dim3(32, 8)>>>(out, in)"),
        NULL, 0);
    assert_contains(text, "Best: run warps along threadIdx.y");
    assert_contains(text, "blockIdx.y*8 + ((threadIdx.y * blockDim.x + threadIdx.x) % blockDim.y)");
    assert_null(strstr(text, "coalex: set"));
}

static void a_diff_fits_a_file_as_windows_saved_it(void **state) {
    Session *session = *state;
    scratch_write(
        &session->folder, "my k.cu",
        "\uFEFF__global__ void k(float *out) {\r\n"
        "out[(blockIdx.x*32 + threadIdx.x)*1024 + blockIdx.y*32 + threadIdx.y] = 1;\r\n}\r\n");
    const char *text = run(
        session,
        WORDS("fix", "--model", "my k.cu", "--launch", "k<<<dim3(128, 32), dim3(32, 32)>>>(out)"),
        NULL, 0);
    assert_contains(text,
                    "+++ my k.cu\t\n@@ -1,3 +1,3 @@\n \uFEFF__global__ void k(float *out) {\r\n-");
    assert_contains(text, "threadIdx.x] = 1;\r\n }\r\n");
}

static void advice_for_one_line_is_given_once(void **state) {
    const char *text = fixes_of(*state, THREAD "out[4*at] = in[4*at];", "text");
    const char *advice = strstr(text, "By hand");
    assert_contains(text, "By hand, for the accesses on line 3: keep each field");
    assert_null(strstr(advice + 1, "By hand"));
}

static void another_launch_is_not_offered_without_outputs_to_compare(void **state) {
    const char *json = fixes_of(*state, "out[threadIdx.x*999] = in[blockIdx.x];", "json");
    assert_null(strstr(json, "\"name\": \"block"));
}

static void a_misaligned_buffer_is_moved_back(void **state) {
    Session *session = *state;
    scratch_write(&session->folder, "k.cu",
                  "__global__ void k(float *out) { out[blockIdx.x*1024 + threadIdx.x] = 1; }\n");
    const char *text =
        run(*state, WORDS("fix", "--model", "k.cu", "--launch", "k<<<65536, 1024>>>(out + 1)"),
            NULL, 0);
    assert_contains(text, "Best: align the buffers");
    assert_contains(text, "+// coalex: set out");
}

static void check_passes_over_a_file_of_host_code(void **state) {
    Session *session = *state;
    scratch_write(&session->folder, "host.cu", "int main() { return 0; }\n");
    assert_contains(run(session, WORDS("check", "host.cu"), NULL, 0), "host.cu: note: not checked");
}

static void check_does_not_fail_a_kernel_on_guessed_contents(void **state) {
    Session *session = *state;
    scratch_write(&session->folder, "letters.cu",
                  "__global__ void k(char *text, int *out) {\n"
                  "    __shared__ int bins[26];\n"
                  "    out[threadIdx.x] = atomicAdd(&bins[text[threadIdx.x] - 'a'], 1);\n"
                  "}\n");
    const char *text = run(session, WORDS("check", "letters.cu"), NULL, 0);
    assert_contains(text, "letters.cu:3: note: not checked: thread");
    assert_contains(text, "are a guess");
}

static void check_says_where_a_pass_rests_on_guessed_contents(void **state) {
    Session *session = *state;
    scratch_write(&session->folder, "gather.cu",
                  "__global__ void k(float *a, const int *index) {\n"
                  "    int i = threadIdx.x; a[index[i]] = 1;\n"
                  "}\n");
    assert_contains(run(session, WORDS("check", "gather.cu"), NULL, 0),
                    "gather.cu:2: note: not checked: its addresses come from data");
    assert_string_equal(run(session, WORDS("check", "gather.cu", "--data", "index = i"), NULL, 0),
                        "");
    assert_contains(run(session, WORDS("check", "gather.cu", "--data", "index = 8*i"), NULL, 1),
                    ": int i = threadIdx.x; a[index[i]] = 1\n");
}

static void restrict_is_not_added_where_buffers_overlap(void **state) {
    Session *session = *state;
    static const char *const endings[] = {
        "// coalex: launch k<<<4096, 256>>>(a, a)\n",
        "int main() { float *a; k<<<4096, 256>>>(a + 32, a); }\n",
    };
    for (int i = 0; i < COUNT_OF(endings); i++) {
        scratch_write(
            &session->folder, "k.cu",
            phrase_format("__global__ void k(float *out, const float *in) {\n"
                          "for (int j = 0; j < 8; j++) out[threadIdx.x] += in[threadIdx.x];\n}\n%s",
                          endings[i])
                .text);
        assert_lacks(run(session, WORDS("fix", "--model", "k.cu"), NULL, 0), "__restrict__");
    }
}

static void an_edit_of_the_axes_suits_all_of_the_programs_launches(void **state) {
    Session *session = *state;
    static const char *const launches[] = {
        "k<<<grid, dim3(32, 32)>>>(a);\nk<<<grid, dim3(32, 8)>>>(a);",
        "for (int y = 32; y >= 8; y /= 2) k<<<grid, dim3(32, y)>>>(a);",
        "#define GO(y) k<<<grid, dim3(32, y)>>>(a)\nk<<<grid, dim3(32, 32)>>>(a);\nGO(8);",
    };
    for (int i = 0; i < COUNT_OF(launches); i++) {
        Phrase text = phrase_format(
            "__global__ void k(float *out) {\n"
            "int at = (blockIdx.x*32 + threadIdx.x)*4096 + blockIdx.y*32 + threadIdx.y;\n"
            "for (int j = 0; j < 32; j += blockDim.y) out[at + j] = 1;\n}\n"
            "int main() {\nfloat *a;\ndim3 grid(128, 128);\n%s\n}\n",
            launches[i]);
        scratch_write(&session->folder, "k.cu", text.text);
        assert_contains(run(session, WORDS("fix", "--model", "k.cu"), NULL, 0),
                        "Best: run warps along threadIdx.y");
    }
}

static void a_line_of_a_header_is_given_with_the_header(void **state) {
    Session *session = *state;
    scratch_write(&session->folder, "k.cuh",
                  "\n\n__global__ void k(float *a) {\n__shared__ float s[32];\n"
                  "s[threadIdx.x] = 1; __syncthreads();\na[32 * threadIdx.x] = s[0];\n}\n");
    scratch_write(&session->folder, "main.cu",
                  "#include \"k.cuh\"\nint main() { float *a; k<<<1, 32>>>(a); }\n");
    assert_contains(run(session, WORDS("check", "main.cu"), NULL, 1), "/k.cuh:6: warning");
    expect_refusal(session, WORDS("model", "main.cu", "--set", "block=64"), 2, WORDS("/k.cuh:5:"));
}

static void a_tile_is_padded_by_as_much_as_its_conflict_needs(void **state) {
    const char *text = fixes_of(
        *state,
        THREAD
        "__shared__ int t[8][128];\nint j = y*32 + x, sum = 0;\n"
        "t[j / 128][j % 128] = in[at]; __syncthreads();\n"
        "for (int k = 0; k < 32; k++) sum += t[(j + k) % 8][j / 8] * (k + j);\nout[at] = sum;",
        "text");
    assert_contains(text, "Best: pad the shared rows by 4");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(check_does_not_fail_a_kernel_on_guessed_contents),
        SESSION_TEST(a_tile_is_padded_as_a_diff),
        SESSION_TEST(a_tile_that_is_also_flat_is_left_to_the_user),
        SESSION_TEST(threads_are_swapped_unless_warps_matter),
        SESSION_TEST(warps_are_turned_in_a_block_that_is_not_square),
        SESSION_TEST(a_diff_fits_a_file_as_windows_saved_it),
        SESSION_TEST(advice_for_one_line_is_given_once),
        SESSION_TEST(check_passes_over_a_file_of_host_code),
        SESSION_TEST(another_launch_is_not_offered_without_outputs_to_compare),
        SESSION_TEST(a_misaligned_buffer_is_moved_back),
        SESSION_TEST(check_says_where_a_pass_rests_on_guessed_contents),
        SESSION_TEST(restrict_is_not_added_where_buffers_overlap),
        SESSION_TEST(an_edit_of_the_axes_suits_all_of_the_programs_launches),
        SESSION_TEST(a_line_of_a_header_is_given_with_the_header),
        SESSION_TEST(a_tile_is_padded_by_as_much_as_its_conflict_needs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
