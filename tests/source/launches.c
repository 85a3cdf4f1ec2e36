/* --launch, --data and their `// coalex:` lines. */
#include "opened.h"

#include "support/scratch.h"

#include <string.h>

#define GATHER                                                                  \
    "#define HALF (WHOLE / 2)\n#define WHOLE 64\n"                              \
    "template <class T> __global__ void k(T *out, const int *index, int n) {\n" \
    "    if (threadIdx.x < n) out[index[threadIdx.x]] = 1;\n}\n"
#define LAUNCH "k<float><<<1, 32>>>(out, index, 32)"

static void a_launch_takes_params_constants_and_offsets(void **state) {
    (void)state;
    Opened opened =
        open_kernel("// coalex: param N = 100\n"
                    "// coalex: launch k<double><<<dim3(N/10, 2), {HALF, 3}, 2*sizeof(int)>>>"
                    "((double*)a + 2, &b[N], N);\n" GATHER,
                    NULL);
    const Program *program = opened.build.program;
    assert_memory_equal(program->grid, ((int64_t[]){10, 2, 1}), sizeof program->grid);
    assert_memory_equal(program->block, ((int64_t[]){32, 3, 1}), sizeof program->block);
    assert_int_equal(program->shared_bytes, 8);
    assert_string_equal(program->buffers[0].name, "a");
    assert_int_equal(first_address(&opened, 0, 1), 4 * 101);
    close_kernel(&opened);
}

static void numbers_reach_the_kernel_in_its_own_types(void **state) {
    (void)state;
    Opened opened = open_kernel(
        "struct S { char c; struct { double d; short s[2]; } in; };\n"
        "__global__ void k(char *a, S s, float f, half h, bool b) {\n"
        "    a[(int)(s.c + s.in.d * 100 + s.in.s[1] + f * 1000) + (b ? __half_as_short(h) : 0)] = "
        "1;\n}\n",
        &(KernelFlags){.launches = {"k<<<1, 1>>>(a, {-1, {0.5, {0, 7}}}, 1.0f/4, 1.5f, true)"}});
    assert_int_equal(first_address(&opened, 0, 0), -1 + 50 + 7 + 250 + 0x3E00);
    close_kernel(&opened);
}

static void data_is_computed_in_64_bits_and_converted(void **state) {
    (void)state;
    Opened opened = open_kernel(
        GATHER, &(KernelFlags){.launches = {"k<float><<<1, 32>>>(out, index + 1000000, 32)"},
                               .data = {"index = int: (i*i*7) % 1000003 + HALF"}});
    assert_int_equal(first_address(&opened, 1, 5),
                     4 * (INT64_C(1000005) * 1000005 * 7 % 1000003 + 32));
    assert_int_equal(opened.build.program->assumption_count, 0);
    close_kernel(&opened);
}

static const char *first_fault(Opened *opened) {
    Cursor *cursor = cursor_new(opened->build.program);
    cursor_start_block(cursor, 0);
    RunState run;
    while ((run = cursor_next(cursor, &(int64_t){1000}, &(Step){0}, &opened->error)) == RUN_STEP)
        continue;
    assert_int_equal(run, RUN_FAULT);
    cursor_free(cursor);
    return opened->error.message;
}

static void data_that_is_undefined_is_refused(void **state) {
    (void)state;
    Opened opened = open_kernel(
        GATHER, &(KernelFlags){.launches = {LAUNCH}, .data = {"index = 100 / (i - 3)"}});
    assert_has(first_fault(&opened), "data of index divides by zero");
    close_kernel(&opened);
}

static void data_comes_from_text_and_from_npy(void **state) {
    (void)state;
    static const char header[] =
        "\x93NUMPY\1\0\x3A\0{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }\n";
    Phrase folder = scratch_make();
    scratch_write(&folder, "index.txt", "5\n9\n");
    FILE *npy = fopen(scratch_path(&folder, "index.npy").text, "we");
    assert_non_null(npy);
    fwrite(header, 1, sizeof header - 1, npy);
    fwrite((float[]){5, 9.5f}, sizeof(float), 2, npy);
    fclose(npy);
    for (int i = 0; i < 2; i++) {
        Phrase text =
            phrase_format("// coalex: data index = \"index.%s\"\n%s", i ? "npy" : "txt", GATHER);
        Opened opened;
        assert_true(try_open(&opened, text.text, scratch_path(&folder, "k.cu").text,
                             &(KernelFlags){.launches = {"k<float><<<1, 32>>>(out, index, N)"}},
                             (const char *[]){"N=2", NULL}));
        assert_int_equal(first_address(&opened, 1, 1), 4 * 9);
        choose(&opened, "N=3");
        assert_has(first_fault(&opened), "reads element 2 of index, whose data has only 2");
        close_kernel(&opened);
    }
    scratch_remove(&folder);
}

static void a_flag_takes_the_place_of_the_files_line(void **state) {
    (void)state;
    Opened opened = open_kernel(
        "// coalex: launch k<char><<<9, 9>>>(x, y, 9)\n// coalex: data index = 1\n" GATHER,
        &(KernelFlags){.launches = {LAUNCH}, .data = {"index = 2"}});
    assert_int_equal(first_address(&opened, 1, 0), 4 * 2);
    close_kernel(&opened);
}

static void mistakes_are_refused_with_their_cause(void **state) {
    (void)state;
    static const char *const launches[][2] = {
        {"k<float>(out, index, 1)", "--launch: expected the form"},
        {"kk<float><<<1, 1>>>(out, index, 1)", "did you mean 'k'"},
        {"k<float><<<1, 1>>>(out, index)", "k takes 3 arguments: out, index, n"},
        {"k<float><<<1, 1>>>(out, 5, 1)", "index is a pointer"},
        {"k<float><<<M, 1>>>(out, index, 1)", "--set M=VALUE"},
        {"k<float><<<1, 2048>>>(out, index, 1)", "1 to 1024 threads"},
        {"k<float><<<0, 1>>>(out, index, 1)", "a grid has 1 to"},
        {"k<float><<<1, 1>>>(out, index, 5000000000)", "n has 32 bits"},
    };
    for (int i = 0; i < COUNT_OF(launches); i++)
        assert_refused(GATHER, &(KernelFlags){.launches = {launches[i][0]}}, 0, launches[i][1]);
    assert_refused(GATHER, &(KernelFlags){.data = {"indx = i"}}, 0,
                   "no buffer is named indx; did you mean 'index'");
    assert_refused(GATHER, &(KernelFlags){.data = {"index = real: i"}}, 0, "type 'real'");
    assert_refused(GATHER "// coalex: lunch k\n", NULL, 6, "did you mean 'launch'");
    assert_refused("\n// coalex: param A = B\n// coalex: param B = A\n"
                   "// coalex: launch k<int><<<A, 1>>>(a, b, 1)\n" GATHER,
                   NULL, 2, "depends on itself");
}

static void ptx_opens_with_its_last_unused_arguments_left_out(void **state) {
    (void)state;
    static const char ptx[] =
        ".version 8.0 // by Jos\u00E9\n.target sm_80\n.address_size 64\n"
        ".visible .entry _Z4fillPfi(.param .u64 a, .param .u32 step, .param .u64 scratch)\n"
        ".reqntid 64\n{\n.reg .b32 %r<4>;\n.reg .b64 %d<4>;\n"
        "ld.param.u64 %d1, [a];\nld.param.u32 %r1, [step];\nmov.u32 %r2, %tid.x;\n"
        "mad.wide.u32 %d2, %r1, %r2, %d1;\nst.global.u8 [%d2], %r2;\nret;\n}\n";
    Opened opened = open_kernel(ptx, &(KernelFlags){.launches = {"fill<<<2, 64>>>(x, 12)"}});
    assert_int_equal(first_address(&opened, 0, 1), 12);
    assert_int_equal(opened.build.program->sites[0].line, 13);
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
    opened = open_kernel(ptx, NULL);
    assert_int_equal(opened.build.program->block_threads, 64);
    close_kernel(&opened);
}

static void a_numba_array_is_guessed_to_lie_in_rows(void **state) {
    (void)state;
    Phrase ptx = {
        ".version 8.0\n.target sm_80\n.address_size 64\n.entry _ZN8__main__1kE5ArrayIfLi2E1AE("};
    for (int i = 0; i < 9; i++)
        phrase_append(&ptx, "%s.param .u64 p%d", i ? "," : "", i);
    phrase_append(
        &ptx,
        "){\n.reg .b64 %%d<4>;\n.reg .b32 %%r;\nld.param.u64 %%d0,[p4];\nld.param.u64 %%d1,[p7];\n"
        "mov.u32 %%r,%%tid.x;\ncvt.u64.u32 %%d2,%%r;\nmad.lo.u64 %%d3,%%d1,%%d2,%%d0;\n"
        "st.global.u32 [%%d3],%%r;\nret;\n}\n");
    Opened opened = open_kernel(ptx.text, NULL);
    assert_has(assumptions_of(&opened).text, "arg4.shape1 = 4096");
    assert_int_equal(first_address(&opened, 0, 1), 4096 * 4);
    close_kernel(&opened);
}

static void offsets_in_bytes_are_guessed_as_zeros(void **state) {
    (void)state;
    assert_assumes("__global__ void k(const int *offsets, char *a) {\n"
                   "*(float *)(a + offsets[threadIdx.x]) = 1; }",
                   "are a guess: all 0.");
}

static void a_guessed_block_follows_the_numbers_in_the_index(void **state) {
    (void)state;
    assert_assumes("__global__ void k(float *a) { a[blockIdx.x * 96 + threadIdx.x] = 1; }",
                   "block 96.");
    assert_assumes("__global__ void k(float *a, int n) { __shared__ float t[32][33];\n"
                   "int x = blockIdx.x * 32 + threadIdx.x, y = blockIdx.y * 32 + threadIdx.y;\n"
                   "t[threadIdx.y][threadIdx.x] = a[y * n + x]; __syncthreads();\n"
                   "a[y * n + x] = t[threadIdx.x][threadIdx.y]; }",
                   "block 32x32.");
    assert_assumes(
        "__global__ void k(float *a, int n) { for (int j = 0; j < 32; j += 4)\n"
        "a[(blockIdx.y * 32 + threadIdx.y + j) * n + blockIdx.x * 32 + threadIdx.x] = 1; }",
        "block 32x4.");
}

static void a_zero_is_not_guessed_where_it_idles_the_kernel(void **state) {
    (void)state;
    assert_assumes("__global__ void k(float *a, int j) { if ((threadIdx.x ^ j) > threadIdx.x) "
                   "a[threadIdx.x] = 1; }",
                   "j = 1.");
    assert_assumes("__global__ void k(float *a, int j) { a[threadIdx.x + j] = 1; }", "j = 0.");
}

static void a_guessed_block_is_a_whole_warp_for_matrices(void **state) {
    (void)state;
    assert_assumes(
        "using namespace nvcuda;\n__global__ void k(float *c) {\n"
        "wmma::fragment<wmma::accumulator, 16, 16, 16, float> f; wmma::fill_fragment(f, 0);\n"
        "wmma::store_matrix_sync(c, f, 16, wmma::mem_row_major); }",
        "block 32.");
}

static void a_guess_shrinks_for_three_nested_loops(void **state) {
    (void)state;
    assert_launch("__global__ void k(float *a, float *b, int n, int m, int d) {\n"
                  "for (int i = 0; i < n; i++) for (int j = 0; j < m; j++)\n"
                  "for (int l = 0; l < d; l++) a[i + l * n] += b[j + l * m]; }\n"
                  "int main() { k<<<1, 1>>>(a, b, n, m, d); }",
                  "k<<<1, 1>>>(a, b, 64, 64, 64)");
}

static void a_threads_tile_is_guessed_small(void **state) {
    (void)state;
    assert_assumes("template <int THREADS, int THREAD_M, int THREAD_TILE_N>\n"
                   "__global__ void k(float *a) { a[threadIdx.x * THREAD_M * THREAD_TILE_N] = 1; }",
                   "k<256, 4, 4>");
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_launch_takes_params_constants_and_offsets),
        cmocka_unit_test(numbers_reach_the_kernel_in_its_own_types),
        cmocka_unit_test(data_is_computed_in_64_bits_and_converted),
        cmocka_unit_test(data_that_is_undefined_is_refused),
        cmocka_unit_test(data_comes_from_text_and_from_npy),
        cmocka_unit_test(a_flag_takes_the_place_of_the_files_line),
        cmocka_unit_test(mistakes_are_refused_with_their_cause),
        cmocka_unit_test(ptx_opens_with_its_last_unused_arguments_left_out),
        cmocka_unit_test(a_numba_array_is_guessed_to_lie_in_rows),
        cmocka_unit_test(offsets_in_bytes_are_guessed_as_zeros),
        cmocka_unit_test(a_guessed_block_follows_the_numbers_in_the_index),
        cmocka_unit_test(a_zero_is_not_guessed_where_it_idles_the_kernel),
        cmocka_unit_test(a_guessed_block_is_a_whole_warp_for_matrices),
        cmocka_unit_test(a_guess_shrinks_for_three_nested_loops),
        cmocka_unit_test(a_threads_tile_is_guessed_small),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
