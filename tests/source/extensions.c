/* Launches that stand in macros, in templates, and in the host code of a PyTorch extension. */
#include "opened.h"

#define FILL_AS(name) \
    "__global__ void " name "(float *a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 1; }\n"
#define FILL FILL_AS("k")
#define TENSORS "#include <torch/extension.h>\n"

static void a_macro_gives_its_launch(void **state) {
    (void)state;
    static const char *const programs[] = {
        FILL "#define GO k<<<2, 32>>>(a, 8)\nint main() { GO; }",
        FILL "#define GO(f, g, n) do { \\\n dim3 grid(g); f<<<grid, 32>>>(a, n); } while (0)\n"
             "int main() { GO(k, max(1, 2), 4 + 4); }",
        FILL "#define GO(f, ...) f<<<2, 32>>>(__VA_ARGS__)\nint main() { GO(k, a, 8); }",
        FILL "#define GO(...) k<<<2, 32>>>(a, 8 __VA_ARGS__)\nint main() { GO(); }",
        FILL "#ifdef __INTELLISENSE__\n#define ON(g, b)\n#else\n#define ON(g, b) <<< g, b >>>\n"
             "#endif\nint main() { k ON(2, 32) (a, 8); }",
        FILL "#define GO(n) k<<<2, 32>>>(a, n)\n#define TWICE(n) { puts(#n); GO(2 * n); }\n"
             "int main() { TWICE(4) }",
        FILL "#define GO k<<<1, 1>>>(a, 1)\n#undef GO\n#define GO k<<<2, 32>>>(a, 8)\n"
             "int main() { GO; }",
    };
    for (int i = 0; i < COUNT_OF(programs); i++)
        assert_launch(programs[i], "k<<<2, 32>>>(a, 8)");
}

static void a_macro_may_define_the_launching_function(void **state) {
    (void)state;
    assert_launch(
        FILL_AS("fill_f32") "#define BIND(type, n) \\\n"
                            "void run_##type(float *a) { fill_ ## type<<<2, 32>>>(a, n); }\n"
                            "BIND(f32, 8)\n",
        "fill_f32<<<2, 32>>>(a, 8)");
}

static void a_launch_that_hangs_on_a_condition_is_a_stated_guess(void **state) {
    (void)state;
    assert_assumes(FILL "#ifdef WIDE\n#define GO k<<<2, 64>>>(a, 8)\n#else\n"
                        "#define GO k<<<2, 32>>>(a, 8)\n#endif\nint main() { GO; }",
                   "The launch is a guess");
}

static void a_macro_that_names_itself_leaves_a_stated_guess(void **state) {
    (void)state;
    assert_assumes(FILL "#define k(a, n) k<<<2, 32>>>(a, n)\nint main() { k(a, 8); }",
                   "The launch is a guess");
}

static void a_tensors_sizes_are_guessed_and_the_rest_is_the_programs(void **state) {
    (void)state;
    const char *text =
        TENSORS "template <int STEP> __global__ void k(float *a, int n) {\n"
                "  static_assert(STEP % 3 == 0);\n"
                "  int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) a[i * STEP] = 1; }\n"
                "#define CHECK(t) if (!t.is_cuda()) { throw 1; }\n"
                "void run(torch::Tensor x) {\n  CHECK(x)\n  constexpr int step = 3;\n"
                "  auto y = torch::empty_like(x); int n = x.numel() / x.size(-1);\n"
                "  k<step><<<(n + 95) / 96, 96>>>(y.data_ptr<float>(), n); }";
    Opened opened = open_kernel(text, NULL);
    assert_has(launch_of(&opened).text, "k<3><<<");
    assert_int_equal(opened.build.program->block_threads, 96);
    assert_has(assumptions_of(&opened).text, "Guessed arguments: n =");
    close_kernel(&opened);
}

static void a_dispatch_over_types_takes_float(void **state) {
    (void)state;
    assert_launch(TENSORS "template <class T> __global__ void k(T *a) { a[threadIdx.x] = 1; }\n"
                          "void run(at::Tensor x) {\n"
                          "  AT_DISPATCH_FLOATING_TYPES(x.scalar_type(), \"k\", ([&] {\n"
                          "    k<scalar_t><<<2, 96>>>(x.data_ptr<scalar_t>()); })); }",
                  "k<float><<<2, 96>>>(a)");
}

#define COLUMN                                                                       \
    TENSORS "template <class T> __global__ void k(\n"                                \
            "  torch::PackedTensorAccessor32<T, 3, torch::RestrictPtrTraits> a) {\n" \
            "  if (threadIdx.x < a.size(0)) a[threadIdx.x][1][2] = 1; }\n"

static void a_tensors_strides_follow_its_sizes_until_they_are_given(void **state) {
    (void)state;
    Opened opened = open_kernel(COLUMN "// coalex: launch k<double><<<1, 32>>>(a)\n", NULL);
    choose(&opened, "a.size1=5");
    choose(&opened, "a.size2=7");
    assert_int_equal(first_address(&opened, 0, 3), 8 * (3 * 5 * 7 + 7 + 2));
    assert_has(assumptions_of(&opened).text, "Strides that are not given are guessed");
    choose(&opened, "a.stride0=1");
    assert_int_equal(first_address(&opened, 0, 3), 8 * (3 + 7 + 2));
    close_kernel(&opened);
}

static void a_tensor_may_be_given_whole(void **state) {
    (void)state;
    Opened opened = open_kernel(
        COLUMN "// coalex: launch k<at::Half><<<1, 32>>>({a, {32, 2, 3}, {1, 32, 64}})\n", NULL);
    assert_int_equal(first_address(&opened, 0, 3), 2 * (3 + 32 + 2 * 64));
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
}

static void a_tensor_may_be_given_by_its_sizes(void **state) {
    (void)state;
    Opened opened =
        open_kernel(COLUMN "// coalex: launch k<char><<<1, 32>>>({a, {32, 2, 3}})\n", NULL);
    assert_int_equal(first_address(&opened, 0, 3), 3 * 6 + 3 + 2);
    close_kernel(&opened);
}

static void the_host_may_make_the_accessor(void **state) {
    (void)state;
    Opened opened = open_kernel(
        COLUMN "void run(torch::Tensor x) {\n"
               "  k<<<1, 96>>>(x.packed_accessor32<short, 3, torch::RestrictPtrTraits>()); }",
        NULL);
    assert_has(launch_of(&opened).text, "k<short><<<1, 96>>>({a, ");
    close_kernel(&opened);
}

static void short_reals_compute_and_round_as_pytorchs_do(void **state) {
    (void)state;
    Opened opened = open_kernel(
        TENSORS
        "__global__ void k(char *a, at::Half h, c10::BFloat16 b) {\n"
        "  static_assert(sizeof(h * 2) == 2 && sizeof(2.f * h) == 4 && sizeof(b / 1.) == 8);\n"
        "  static_assert(sizeof(at::acc_type<at::Half, true>) == 4);\n"
        "  h += 1; b += 1; a[threadIdx.x ? (int)(h + 0.f) : b > 0 ? (int)-(-b) : 0] = 1; }\n"
        "// coalex: launch k<<<1, 32>>>(a, 2048, 256)\n",
        NULL);
    assert_int_equal(first_address(&opened, 0, 0), 256);
    assert_int_equal(first_address(&opened, 0, 1), 2048);
    close_kernel(&opened);
}

static void an_instantiated_launcher_gives_its_launch(void **state) {
    (void)state;
    assert_launch(
        "template <class T, int STEP> __global__ void k(T *a) { a[threadIdx.x * STEP] = 1; }\n"
        "template <class T> void run(T *a) { k<T, 3><<<2, 96>>>(a); }\n"
        "template void run<double>(double *a);\ntemplate void run<int>(int *a);",
        "k<double, 3><<<2, 96>>>(a)");
}

static void a_kernel_may_take_a_tensor_map(void **state) {
    (void)state;
    assert_assumes("__global__ void k(const __grid_constant__ CUtensorMap map, float *a) {\n"
                   "a[threadIdx.x] = sizeof map; }",
                   "The launch is a guess");
}

static void a_lambda_in_device_code_may_be_annotated(void **state) {
    (void)state;
    Opened opened = open_kernel("__global__ void k(char *a) {\n"
                                "  auto twice = [] __host__ __device__(int i) { return 2 * i; };\n"
                                "  a[twice(threadIdx.x)] = 1; }",
                                NULL);
    assert_int_equal(first_address(&opened, 0, 3), 6);
    close_kernel(&opened);
}

static void a_name_may_be_long(void **state) {
    (void)state;
#define LONG_NAME "gemm_m16n8k16_stages_dynamic_shared_transposed_swizzled_register_kernel"
    assert_assumes(FILL_AS(LONG_NAME), "Guessed arguments: n =");
}

static void a_template_is_guessed_as_it_asserts(void **state) {
    (void)state;
    assert_assumes("template <int M, int N> __global__ void k(float *a) {\n"
                   "static_assert(M == 24 && N == 40, \"shape\"); a[threadIdx.x * M + N] = 1; }",
                   "k<24, 40>");
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_macro_gives_its_launch),
        cmocka_unit_test(a_macro_may_define_the_launching_function),
        cmocka_unit_test(a_launch_that_hangs_on_a_condition_is_a_stated_guess),
        cmocka_unit_test(a_macro_that_names_itself_leaves_a_stated_guess),
        cmocka_unit_test(a_tensors_sizes_are_guessed_and_the_rest_is_the_programs),
        cmocka_unit_test(a_dispatch_over_types_takes_float),
        cmocka_unit_test(a_tensors_strides_follow_its_sizes_until_they_are_given),
        cmocka_unit_test(a_tensor_may_be_given_whole),
        cmocka_unit_test(a_tensor_may_be_given_by_its_sizes),
        cmocka_unit_test(the_host_may_make_the_accessor),
        cmocka_unit_test(short_reals_compute_and_round_as_pytorchs_do),
        cmocka_unit_test(an_instantiated_launcher_gives_its_launch),
        cmocka_unit_test(a_kernel_may_take_a_tensor_map),
        cmocka_unit_test(a_lambda_in_device_code_may_be_annotated),
        cmocka_unit_test(a_name_may_be_long),
        cmocka_unit_test(a_template_is_guessed_as_it_asserts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
