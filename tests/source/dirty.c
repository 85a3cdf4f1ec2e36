/* Code as it is posted. */
#include "opened.h"

#include "support/child.h"

#define COPY                                                       \
    "__global__ void copy(float *out, const float *in, int n) {\n" \
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"         \
    "    if (i < n) out[i] = in[i];\n"                             \
    "}\n"

static void a_post_opens_with_its_prose_and_its_cut_off_main(void **state) {
    (void)state;
    assert_launch("\xEF\xBB\xBFHere is my kernel, why isn\u2019t it faster?\r\n```cpp\r\n"
                  "#include \"stdafx.h\"\r\n#include <windows.h>\r\n#define BLOCK 128\r\n"
                  "extern \u201CC\u201D__global__\u00A0void copy(float* out, __int64 n, DWORD "
                  "stride)\r\n{\r\n"
                  "\u00A0\u00A0unsigned __int64 i = blockIdx.x*blockDim.x+threadIdx.x;\r\n"
                  "  if (i < n) out[i*stride] = \u2018x\u2019;\r\n}\r\n```\r\nand I call it so:\r\n"
                  "int main() {\r\n  const int n = 1000;\r\n  ...\r\n"
                  "  CUDA_SAFE_CALL(cudaMalloc((void**)&d_out, n*4));\r\n"
                  "  copy<< <(int)ceil(n/(float)BLOCK), BLOCK>> >(d_out, n, 3);\r\n"
                  "  for (int i = 0; i < n; i",
                  "copy<<<8, 128>>>(out, 1000, 3)");
}

#define NUMBERED(one, two, three, four)                                  \
    one "template <int N>\n" two "__global__ void k(float *a) {\n" three \
        "  a[N * threadIdx.x] = 1; }\n" four "int main() { k<2><<<3, 64>>>(a); }\n"

static void what_a_page_puts_around_code_is_taken_off(void **state) {
    (void)state;
    static const char *const posts[] = {
        NUMBERED("     1\t", "     2\t", "     3\t", "     4\t"),
        NUMBERED("9. ", "10. ", "11. ", "12. "),
        NUMBERED("01", "02", "03", "04"),
        NUMBERED("41\n", "42\n", "43\n", "44\n"),
        NUMBERED("1 | ", "\n2 | ", "\n3 | ", "\n4 | "),
        NUMBERED("1 /*\n2 */\n3 ", "4 ", "5 ", "6 "),
        NUMBERED("> ", "> ", "> ", "> "),
        NUMBERED("[code]", "", "", "") "[/code]",
        NUMBERED("$ cat t1.cu\n", "", "  ...\n  \u2026\n", "") "$ nvcc t1.cu\n",
        "template &lt;int N&gt; __global__ void k(float *a) { a[N * threadIdx.x] = 1; }\n"
        "int main() { k&lt;2&gt;&lt;&lt;&lt;3, 64&gt;&gt;&gt;(a); }",
        "template <int N> **global** void k(float *a) { a[N * threadIdx.x] = 1; }\n"
        "int main() { k<2><<<3, 64>>>(a); }",
        "device int shared = 2;\ntemplate <int N> global void k(float *a) { a[N] = shared; }\n"
        "int main() { k<2><<<3, 64>>>(a); }",
    };
    for (int i = 0; i < COUNT_OF(posts); i++) {
        assert_true(is_kernel_file(NULL, posts[i]));
        assert_launch(posts[i], "k<2><<<3, 64>>>(a)");
    }
}

static void valid_code_that_looks_like_a_page_stays_as_it_is(void **state) {
    (void)state;
    static const char text[] =
        "/* 1. first\n2. __global__ void */\ntemplate <class T\n"
        "> __global__ void k(T *a, int code, int flag, int lt) {\n"
        "int t[] = {\n1,\n2\n}, u = a[code] +\n1 * flag +\n2 * code +\n3 | flag;\n"
        "float f[] = {\n1.f,\n2.f,\n3ULL,\n4e1}; int *p = &lt;\n}\n"
        "int print(int n,\n...\n);\n";
    KernelFile *file = kernel_file_new(text, NULL, NULL, &(Error){0});
    assert_non_null(file);
    assert_string_equal(kernel_file_text(file), text);
    kernel_file_free(file);
}

static void host_code_that_is_cut_off_before_the_kernel_does_no_harm(void **state) {
    (void)state;
    assert_launch("void check(std::vector<int> v) {\n    for (auto x : v) { foo(x,\n" COPY,
                  "copy<<<65536, 256>>>(out, in, 16777216)");
}

static void a_launch_outside_any_function_is_followed(void **state) {
    (void)state;
    assert_launch(COPY "int n = 1000;\ndim3 block(64);\ncudaMalloc(&a, n * 4);\n"
                       "copy<<<(n + 63) / 64, block>>>(a, b, n);\ncudaDeviceSynchronize();\n",
                  "copy<<<16, 64>>>(out, in, 1000)");
}

static void the_hosts_headers_are_stood_in_for(void **state) {
    (void)state;
    assert_launch("#include <iostream>\n#include <opencv2/opencv.hpp>\n"
                  "using namespace std;\nusing namespace std::chrono;\nusing namespace cv;\n"
                  "typedef unsigned long long uint64_t;\n"
                  "const float third = 1 / 3.f;\nconst float ninth = third * third;\n"
                  "constexpr int rows = std::min(8, 4);\nstatic_assert(rows == 4);\n"
                  "struct P { float x; void print() const { cout << x; } };\n"
                  "__global__ void k(half *h, P *p, uint8_t *b, uint64_t *w) {\n"
                  "    h[0] = std::min(p->x, FLT_MAX) + M_PI * ninth + __shfl_down(b[0], 1);\n"
                  "    w[0] = std::numeric_limits<int>::max() + pow(2, b[1]) + sqrt(b[rows]);\n}\n",
                  "k<<<1, 1>>>(h, p, b, w)");
}

static void only_the_branches_of_an_if_that_hold_count(void **state) {
    (void)state;
    assert_launch(
        "#if 0\nit's { not code\n#endif\n"
        "#ifdef OLD\n__global__ void old(float *a) {}\nvoid f(int a) {\n"
        "#else\nvoid f(long a) {\n#endif\n}\n"
        "__global__ void k(float *a,\n#ifdef OLD\n int m,\n#endif\n int n) { a[0] = n; }\n",
        "k<<<1, 1>>>(a, 16777216)");
}

static void kernels_that_a_macro_defines_open(void **state) {
    (void)state;
    Opened opened = open_kernel("#define KERNEL(name, op) __global__ void name(float *a) "
                                "{ a[threadIdx.x] op 1; }\nKERNEL(up, +=)\nKERNEL(down, -=)\n",
                                NULL);
    choose(&opened, "kernel=down");
    assert_string_equal(launch_of(&opened).text, "down<<<1, 256>>>(arg0)");
    close_kernel(&opened);
}

static void an_error_is_the_compilers_at_the_users_line(void **state) {
    (void)state;
    assert_refused("int main() {\n}\n__global__ void k(float *a) {\n\ta[0] = 1 +;\n}\n", NULL, 4,
                   "expected an expression");
    assert_refused("\n__global__ void k(float *a) {\n    if (a) {\n", NULL, 2, "expected a \"}\"");
    assert_refused("#include \"types.h\"\n__global__ void\nk(Node *a) {}\n", NULL, 3,
                   "\"Node\" is undefined; not in the file's folder or under -I: types.h");
    assert_refused("float f() { return 1; }\n__global__ void k(float *a) { *a = f(); }", NULL, 2,
                   "it has no __device__");
    assert_refused("int main() { k<<<1, 1>>>(); }", NULL, 0, "no __global__ function");
}

static void a_missing_constant_is_named_and_can_be_given_in_each_way(void **state) {
    (void)state;
    static const char text[] = "__global__ void k(float *a) {\n    a[threadIdx.x * STEP] = 1;\n}\n";
    assert_refused(text, NULL, 2, "-D STEP=VALUE");
    Opened opened;
    CompileFailure failure;
    assert_false(try_open(&opened, text, NULL, NULL, NULL));
    assert_int_equal(kernel_file_compile(opened.setting.kernel, &opened.setting.choices,
                                         &nominal_hardware, &failure),
                     COMPILE_FAILED);
    assert_string_equal(failure.missing.text, "STEP");
    choose(&opened, "STEP=3");
    assert_int_equal(first_address(&opened, 0, 1), 12);
    close_kernel(&opened);

    opened = open_kernel(text, &(KernelFlags){.defines = {"STEP=5"}});
    assert_int_equal(first_address(&opened, 0, 1), 20);
    close_kernel(&opened);
    opened = open_kernel(phrase_format("// coalex: param STEP = 7, 8\n%s", text).text, NULL);
    assert_int_equal(first_address(&opened, 0, 1), 28);
    close_kernel(&opened);
}

static void a_statement_is_wrapped_and_keeps_its_loads(void **state) {
    (void)state;
    static const struct {
        const char *text;
        int64_t second_lane; /* of the first access */
    } snippets[] = {
        {"int j = 2*gx; x = a[j];", 8},
        {"a[i*33]", 132},
        {"atomicAdd(sum, a[i]);", 4},
        {"(in + 1)[i]", 8},
        {"x = *(b + 32*i) * (n + 1);", 128},
        {"*reinterpret_cast<float4*>(&in[4*i])", 16},
        {"float4 v = ((float4*)p)[tid];", 16},
        {"out[i] = in[3*i] * alpha // scaled", 12},
        {"for (int k = 0; k < 4; k++)\n    sum += m[i*4 + k];", 16},
    };
    for (int i = 0; i < COUNT_OF(snippets); i++) {
        Opened opened = open_kernel(snippets[i].text, NULL);
        assert_int_equal(opened.build.program->sites[0].op, OP_LOAD);
        assert_int_equal(first_address(&opened, 0, 1), snippets[i].second_lane);
        assert_has(assumptions_of(&opened).text, "wrapped");
        close_kernel(&opened);
    }
}

static void the_added_store_is_stated_and_gives_each_row_its_own_place(void **state) {
    (void)state;
    Opened opened = open_kernel("out[col*N + row]", NULL);
    assert_has(assumptions_of(&opened).text, "The store to result_ is added");
    choose(&opened, "block=16x2");
    assert_int_not_equal(first_address(&opened, 1, 0), first_address(&opened, 1, 16));
    close_kernel(&opened);
}

static void a_header_that_is_missing_from_a_body_is_stated(void **state) {
    (void)state;
    Opened opened = open_kernel("#include \"host.h\"\n__global__ void k(float *a) {\n"
                                "#include \"body.inc\"\n    a[threadIdx.x] = 1;\n}\n",
                                NULL);
    assert_has(assumptions_of(&opened).text, "body.inc is not in the file's folder");
    close_kernel(&opened);
}

static void a_pattern_is_told_from_cuda(void **state) {
    (void)state;
    assert_true(is_kernel_file(NULL, COPY));
    assert_true(is_kernel_file(NULL, "b[i] = a[2*i];"));
    assert_true(is_kernel_file(NULL, "// made by nvcc\n.version 8.0\n"));
    assert_true(is_kernel_file("A.CU", NULL));
    assert_false(is_kernel_file(NULL, "note As in a __global__ function.\nload float a[gx];"));
    assert_false(is_kernel_file("a.warp", COPY));
}

static void the_samples_vector_arithmetic_is_stood_in_for(void **state) {
    (void)state;
    Opened opened = open_kernel(
        "#include <helper_math.h>\n__global__ void k(char *out) {\n"
        "    float3 v = make_float3(make_uint2(threadIdx.x, 2), 3) * 2 - make_float3(1);\n"
        "    v += cross(v, -make_float3(0, 0, 1));\n"
        "    int4 w = clamp(make_int4(make_int3(lerp(v, 3 * v, 0.5f)), 99), -2, 9);\n"
        "    out[500 + dot(w, make_int4(1, 10, 100, 1000))] = 1;\n}\n",
        NULL);
    /* v is (1, 3, 5) and then (-2, 4, 5), and w is (-2, 8, 9, 9). */
    assert_int_equal(first_address(&opened, 0, 1), 500 - 2 + 80 + 900 + 9000);
    assert_has(assumptions_of(&opened).text, "helper_math.h is not in");
    close_kernel(&opened);
}

static void a_texture_reference_opens_and_is_listed(void **state) {
    (void)state;
    Opened opened = open_kernel("texture<uchar4, 2, cudaReadModeNormalizedFloat> image;\n"
                                "__global__ void k(float4 *out) {\n"
                                "    out[threadIdx.x] = tex2D(image, threadIdx.x, 0);\n}\n",
                                NULL);
    assert_int_equal(opened.build.program->site_count, 1);
    assert_int_equal(opened.build.program->uncounted_count, 1);
    assert_int_equal(opened.build.program->uncounted[0].line, 3);
    close_kernel(&opened);
}

static void a_kernel_with_random_numbers_opens(void **state) {
    (void)state;
    assert_launch("__global__ void k(curandState *s, float *a) { *a = curand_normal(s); }",
                  "k<<<1, 1>>>(s, a)");
}

static void common_library_names_are_stood_in_for(void **state) {
    (void)state;
    Opened opened = open_kernel(
        "#include <thrust/complex.h>\n"
        "__global__ void k(thrust::complex<float> *z, int n) {\n"
        "    std::array<int, 2> steps = {3, 9};\n"
        "    CUDA_KERNEL_LOOP(i, n) z[i * std::clamp(steps[1], 0, 5)] = std::hypot(1.f, 2.f);\n}\n",
        NULL);
    assert_int_equal(first_address(&opened, 0, 1), 5 * 8);
    close_kernel(&opened);
}

static void what_cannot_open_says_what_is_needed(void **state) {
    (void)state;
    assert_refused("__global__ void k(int n) {\n    if (n) k<<<1, 1>>>(n - 1);\n}\n", NULL, 2,
                   "a kernel that launches others");
    assert_refused("#include \"../types.h\"\n__global__ void k(int n, Node *a) {}\n", NULL, 2,
                   "give -I that folder");
    assert_refused("p[i].mass = 1;", NULL, 3, "types were guessed: paste a whole kernel");
    assert_refused("template <class F> __global__ void each(F f) { f(1); }\n"
                   "int main() { each<<<1, 1>>>([=] __device__(int i) { a[i] = 1; }); }",
                   NULL, 1, "pass a struct with an operator()");
    assert_refused("template <class T> __global__ void each(T *a) { a->x = 1; }", NULL, 1,
                   "each<float> is a guess");
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_post_opens_with_its_prose_and_its_cut_off_main),
        cmocka_unit_test(what_a_page_puts_around_code_is_taken_off),
        cmocka_unit_test(valid_code_that_looks_like_a_page_stays_as_it_is),
        cmocka_unit_test(host_code_that_is_cut_off_before_the_kernel_does_no_harm),
        cmocka_unit_test(a_launch_outside_any_function_is_followed),
        cmocka_unit_test(the_hosts_headers_are_stood_in_for),
        cmocka_unit_test(only_the_branches_of_an_if_that_hold_count),
        cmocka_unit_test(kernels_that_a_macro_defines_open),
        cmocka_unit_test(an_error_is_the_compilers_at_the_users_line),
        cmocka_unit_test(a_missing_constant_is_named_and_can_be_given_in_each_way),
        cmocka_unit_test(a_statement_is_wrapped_and_keeps_its_loads),
        cmocka_unit_test(the_added_store_is_stated_and_gives_each_row_its_own_place),
        cmocka_unit_test(a_header_that_is_missing_from_a_body_is_stated),
        cmocka_unit_test(a_pattern_is_told_from_cuda),
        cmocka_unit_test(the_samples_vector_arithmetic_is_stood_in_for),
        cmocka_unit_test(a_texture_reference_opens_and_is_listed),
        cmocka_unit_test(a_kernel_with_random_numbers_opens),
        cmocka_unit_test(common_library_names_are_stood_in_for),
        cmocka_unit_test(what_cannot_open_says_what_is_needed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
