/* The launches that a program's own host code makes, and the guesses where it makes none. */
#include "opened.h"

#include "support/child.h"
#include "support/scratch.h"

#include <string.h>

#define SCALE                                                             \
    "template <class T, int STEP> __global__ void scale(T *a, int n) {\n" \
    "    int i = (blockIdx.x * blockDim.x + threadIdx.x) * STEP;\n"       \
    "    if (i < n) a[i] *= 2;\n"                                         \
    "}\n"

static void values_are_followed_through_functions_branches_and_loops(void **state) {
    (void)state;
    Opened opened = open_kernel(
        SCALE "int SIZE = 5000;\n"
              "int up(int a, int b) { printf(\"%d\", a); return a % b ? a / b + 1 : a / b; }\n"
              "void pick(int n, int &threads) { threads = n < 64 ? 32 : 64; }\n"
              "template <class T> bool run(int n, int version) {\n"
              "    thrust::device_vector<T> v(n);\n    T *raw = v.data().get();\n"
              "    int threads;\n    pick(n, threads);\n"
              "    switch (version) {\n"
              "    case 1: scale<T, 1><<<up(n, threads), threads>>>(raw, n); break;\n"
              "    case 2: scale<T, 2><<<up(n, 2 * threads), threads>>>(raw, n); break;\n    }\n"
              "    return check(v);\n}\n"
              "int main(int argc, char **argv) {\n    int n = SIZE;\n"
              "    if (argc > 1) n = atoi(argv[1]);\n    if (hasFlag(argv, \"big\")) n *= 8;\n"
              "    for (int twice = 1; twice < 3; twice++) run<double>(n * twice, 2);\n"
              "    bool passed = run<float>(n + 1, 1);\n}\n",
        NULL);
    assert_string_equal(launch_of(&opened).text, "scale<double, 2><<<40, 64>>>(a, 5000)");
    assert_int_equal(opened.build.program->assumption_count, 0);
    choose(&opened, "kernel=scale.2");
    assert_string_equal(launch_of(&opened).text, "scale<float, 1><<<79, 64>>>(a, 5001)");
    close_kernel(&opened);
}

static void a_value_that_is_read_at_run_time_is_a_stated_guess(void **state) {
    (void)state;
    Opened opened = open_kernel(SCALE "int main() {\n    int n = 10;\n    scanf(\"%d\", &n);\n"
                                      "    scale<float, 1><<<n / 128, 128>>>(a, n);\n}\n",
                                NULL);
    assert_string_equal(launch_of(&opened).text, "scale<float, 1><<<131072, 128>>>(a, 16777216)");
    assert_has(assumptions_of(&opened).text, "grid 131072.");
    assert_has(assumptions_of(&opened).text, "n = 16777216");
    close_kernel(&opened);
}

static void structs_null_and_repeated_pointers_are_passed_as_the_program_does(void **state) {
    (void)state;
    assert_launch("typedef struct { short value; int width; float *cells; float2 at; } Matrix;\n"
                  "namespace mine { static __global__ void k(Matrix m, int *a, int *b, int *c) {\n"
                  "    m.cells[m.width + m.value] = c ? *c : *a + *b + m.at.y;\n} }\n"
                  "int main() {\n    Matrix m;\n    int *p;\n    m.value = -3;\n    m.width = 9;\n"
                  "    m.at = make_float2(0.5f, 2);\n    cudaMalloc(&m.cells, 4);\n"
                  "    mine::k<<<2, dim3(8, 4), 16, stream>>>(m, p, p, NULL);\n}\n",
                  "mine::k<<<2, dim3(8, 4), 16>>>({-3, 9, m_cells, 0.5, 2}, a, a, nullptr)");
}

#define COPY "__global__ void k(float *a, float *b) { a[threadIdx.x] = b[threadIdx.x]; }\n"

static void a_pointers_offset_is_followed_or_stated(void **state) {
    (void)state;
    assert_launch(COPY "int main() { float *p; int n = 3; k<<<1, 32>>>(p + n + 2, &q[2*n]); }",
                  "k<<<1, 32>>>(a + 5, b + 6)");
    Opened opened = open_kernel(
        COPY "int main() { float *p; k<<<1, 32>>>(p + shift(), (float *)(bytes + 4)); }", NULL);
    assert_has(assumptions_of(&opened).text, "a.offset = 0, b.offset = 0");
    choose(&opened, "a.offset=1");
    assert_has(assumptions_of(&opened).text, "arguments: b.offset = 0");
    close_kernel(&opened);
}

static void a_block_that_is_too_large_is_named(void **state) {
    (void)state;
    Opened opened = open_kernel(COPY "int main() { k<<<1, dim3(64, 64)>>>(p, q); }", NULL);
    assert_has(assumptions_of(&opened).text, "its block has 4,096 threads");
    close_kernel(&opened);
}

static void a_guess_covers_the_kernels_bounds_and_fits_its_tile(void **state) {
    (void)state;
    assert_launch("__global__ void k(float *a, int w, int h) {\n"
                  "    int x = blockIdx.x * blockDim.x + threadIdx.x;\n"
                  "    int y = blockIdx.y * blockDim.y + threadIdx.y;\n"
                  "    if (x < w && y < h) a[y * w + x] = 0;\n}\n",
                  "k<<<dim3(128, 512), dim3(32, 8)>>>(a, 4096, 4096)");
    assert_launch("__global__ void k(float *a, int rows, int columns) {\n"
                  "    for (int c = threadIdx.x; c < columns; c += blockDim.x)\n"
                  "        a[blockIdx.x * columns + c] = 0;\n}\n",
                  "k<<<4096, 256>>>(a, 4096, 4096)");
    assert_launch(
        "__global__ void k(float *a) {\n    __shared__ float s[64];\n"
        "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "    s[threadIdx.x] = a[i];\n    __syncthreads();\n    a[i] = s[threadIdx.x ^ 1];\n}\n",
        "k<<<262144, 64>>>(a)");
}

static void a_guess_takes_its_block_from_a_constant_that_the_file_lacks(void **state) {
    (void)state;
    Opened opened;
    assert_true(try_open(&opened,
                         "__global__ void k(float *a) { a[threadIdx.y * TILE + threadIdx.x] = 1; }",
                         NULL, NULL, WORDS("TILE=24")));
    assert_string_equal(launch_of(&opened).text, "k<<<1, dim3(24, 24)>>>(a)");
    close_kernel(&opened);
}

static void guessed_contents_stay_within_the_table_that_they_index(void **state) {
    (void)state;
    Opened opened =
        open_kernel("__global__ void k(const int *keys, int *out) {\n"
                    "    __shared__ int bins[256];\n"
                    "    atomicAdd(&bins[keys[blockIdx.x * blockDim.x + threadIdx.x]], 1);\n"
                    "    out[threadIdx.x] = bins[threadIdx.x];\n}\n",
                    NULL);
    assert_has(assumptions_of(&opened).text,
               "keys matter, and are a guess: in order from 0, and below 256.");
    close_kernel(&opened);
}

static void a_kernel_is_read_within_the_neighbour_that_includes_it(void **state) {
    (void)state;
    static const char text[] = "__global__ void k(real *a) { a[threadIdx.x] = 1; }\n";
    Phrase folder = scratch_make();
    scratch_write(&folder, "k.cu", text);
    scratch_write(&folder, "main.cu",
                  "typedef double real;\n#include \"k.cu\"\nint main() { k<<<3, 96>>>(a); }\n");
    Opened opened;
    assert_true(try_open(&opened, text, scratch_path(&folder, "k.cu").text, NULL, NULL));
    assert_string_equal(launch_of(&opened).text, "k<<<3, 96>>>(a)");
    assert_int_equal(opened.build.program->sites[0].width, 8);
    assert_int_equal(opened.build.program->sites[0].line, 1);
    assert_has(assumptions_of(&opened).text, "part of main.cu");
    close_kernel(&opened);
    scratch_remove(&folder);
}

/* The second text has the first one's probe, and the third has not. */
static void each_edit_is_seen_whether_to_the_kernel_or_to_its_launch(void **state) {
    (void)state;
    static const struct {
        const char *index, *count, *launch;
        int second_lane;
    } edits[] = {{"threadIdx.x", "64", "k<<<2, 32>>>(a, 64)", 4},
                 {"3 * threadIdx.x + 0", "64", "k<<<2, 32>>>(a, 64)", 12},
                 {"3 * threadIdx.x + 0", "96", "k<<<3, 32>>>(a, 96)", 12}};
    for (int i = 0; i < COUNT_OF(edits); i++) {
        Phrase text = phrase_format("__global__ void k(float *a, int n) { a[%s] = n; }\n"
                                    "int main() { float *a; int n = %s; k<<<n / 32, 32>>>(a, n); }",
                                    edits[i].index, edits[i].count);
        Opened opened = open_kernel(text.text, NULL);
        assert_string_equal(launch_of(&opened).text, edits[i].launch);
        assert_int_equal(first_address(&opened, 0, 1), edits[i].second_lane);
        close_kernel(&opened);
    }
}

static void a_fault_that_a_smaller_guess_avoids_is_stated(void **state) {
    (void)state;
    Opened opened = open_kernel("__global__ void k(float *a) {\n    __shared__ float s[256];\n"
                                "    s[threadIdx.x] = a[threadIdx.x];\n    __syncthreads();\n"
                                "    a[threadIdx.x] = s[threadIdx.x + 1];\n}\n",
                                NULL);
    assert_string_equal(launch_of(&opened).text, "k<<<1, 128>>>(a)");
    assert_has(assumptions_of(&opened).text, "(grid 1, block 256) fails at line 5");
    choose(&opened, "block=64");
    assert_null(strstr(assumptions_of(&opened).text, "fails"));
    close_kernel(&opened);
}

static void guessed_sizes_keep_a_block_short(void **state) {
    (void)state;
    assert_launch("__global__ void k(float *a, int m) {\n"
                  "    for (int i = 0; i < m; i++)\n        for (int j = 0; j < m; j++)\n"
                  "            for (int l = 0; l < m; l++) atomicAdd(a + threadIdx.x + l, 1);\n}\n",
                  "k<<<1, 256>>>(a, 64)");
}

static void a_groups_rank_does_not_make_a_guess_three_dimensional(void **state) {
    (void)state;
    assert_launch("#include <cooperative_groups.h>\n__global__ void k(float *a, int n) {\n"
                  "    int i = cooperative_groups::this_grid().thread_rank();\n"
                  "    if (i < n) a[i] = ((float4 *)a)[i / 4].z;\n}\n",
                  "k<<<65536, 256>>>(a, 16777216)");
}

static void the_first_kernel_is_one_that_the_program_launches_in_earnest(void **state) {
    (void)state;
    assert_launch("__global__ void unused(int *a) {}\n__global__ void lone(int *a) {}\n"
                  "__global__ void parent(int *a) { lone<<<1, 1>>>(a); }\n" COPY
                  "int main() { lone<<<1, 1>>>(p); parent<<<1, 32>>>(p); k<<<2, 64>>>(p, q); }",
                  "k<<<2, 64>>>(a, b)");
}

static void a_vectors_type_and_size_are_followed_unless_it_grows(void **state) {
    (void)state;
#define WITH_VECTOR(statement)                                                            \
    "template <class T> __global__ void k(T *a, int n) { if (blockIdx.x < n) *a = 1; }\n" \
    "int main() {\n    std::vector<short> h(300, 1);\n" statement                         \
    "    thrust::device_vector<short> d = h;\n"                                           \
    "    k<<<2, 32>>>(thrust::raw_pointer_cast(d.data()), d.size());\n}\n"
    assert_launch(WITH_VECTOR(""), "k<short><<<2, 32>>>(a, 300)");
    Opened opened = open_kernel(WITH_VECTOR("h.push_back(2);\n"), NULL);
    assert_has(assumptions_of(&opened).text, "Guessed arguments: n =");
    close_kernel(&opened);
}

static void a_pitch_is_that_of_the_allocation(void **state) {
    (void)state;
    assert_launch(
        "__global__ void k(char *a, size_t pitch) { a[threadIdx.x * pitch] = 1; }\n"
        "int main() {\n    char *a;\n    size_t pitch;\n    int width = 130;\n"
        "    CHECK(cudaMallocPitch((void **)&a, &pitch, width * sizeof(float), rows()));\n"
        "    k<<<1, 32>>>(a, pitch);\n}\n",
        "k<<<1, 32>>>(a, 1024)");
    Opened opened = open_kernel("__global__ void k(cudaPitchedPtr p, cudaExtent e) {\n"
                                "    ((char *)p.ptr)[threadIdx.x % e.width * p.pitch] = 1;\n}\n",
                                NULL);
    assert_has(controls_of(&opened).text, "p.pitch=");
    assert_has(controls_of(&opened).text, "e.width=");
    close_kernel(&opened);
}

static void many_calls_of_a_missing_function_do_not_lose_the_launch(void **state) {
    (void)state;
#define OPTION "    if (hasFlag(argv)) n = 1;\n"
    assert_launch(COPY "int main(int argc, char **argv) {\n    int n = 7;\n" OPTION OPTION OPTION
                      OPTION OPTION OPTION "    k<<<n, 32>>>(p, q);\n}\n",
                  "k<<<7, 32>>>(a, b)");
}

static void sizes_come_from_the_neighbour_that_calls_the_file(void **state) {
    (void)state;
    static const char text[] = "struct P { float x; };\n"
                               "__global__ void k(P *a, int n) { a[threadIdx.x].x = n; }\n"
                               "void run(P *a, int n) { k<<<n / 32, 32>>>(a, n); }\n";
    Phrase folder = scratch_make();
    scratch_write(&folder, "k.cu", text);
    scratch_write(&folder, "k_old.cu", "void run(int n) {}\nint main() { run(5); }\n");
    scratch_write(&folder, "main.cpp",
                  "struct P { float x; };\nvoid run(P *, int);\n"
                  "int main() { P *a; const int n = 640; run(a, n); }\n");
    Opened opened;
    assert_true(try_open(&opened, text, scratch_path(&folder, "k.cu").text, NULL, NULL));
    assert_string_equal(launch_of(&opened).text, "k<<<20, 32>>>(a, 640)");
    assert_has(assumptions_of(&opened).text, "from main.cpp");
    close_kernel(&opened);
    scratch_remove(&folder);
}

static void the_known_side_of_a_grid_is_kept(void **state) {
    (void)state;
    Opened opened = open_kernel(
        "__global__ void k(int *a) { a[blockIdx.y * gridDim.x + blockIdx.x] = 1; }\n"
        "int main() { Device *gpu = first(); int x = gpu->cores; k<<<dim3(x, 7), 1>>>(a); }",
        NULL);
    assert_int_equal(opened.build.program->grid[1], 7);
    assert_has(assumptions_of(&opened).text, "The launch is a guess: grid");
    close_kernel(&opened);
}

static void sizes_may_come_of_real_arithmetic(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"ceil(n / 256.0), 256", "4, 256"},
        {"ceil(n / 256), 256", "3, 256"},
        {"(n + 99) / 100, sqrt(n + 24)", "10, 32"},
        {"ceil(n / 300.f) / 8 * 10, max(n / 7, 5)", "5, 142"},
        {"n % 3 ? n >> 2 : 9, (int)(n * 0.0625f + 0.5f)", "250, 63"},
        {"min((size_t)n * 3, (size_t)2999), floor(n / 32.0) - 2", "2999, 29"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Phrase text =
            phrase_format("__global__ void k(int *a, int m) { a[0] = m; }\n"
                          "int main() { int ten = 10, n = pow(ten, 3); k<<<%s>>>(a, 1 - n); }",
                          cases[i][0]);
        assert_launch(text.text, phrase_format("k<<<%s>>>(a, -999)", cases[i][1]).text);
    }
}

static void a_neighbours_launch_that_fails_is_stated_and_replaced(void **state) {
    (void)state;
    static const char text[] = "__global__ void k(int *a) {\n    assert(blockDim.x < 300);\n"
                               "    a[threadIdx.x] = 1;\n}\n";
    Phrase folder = scratch_make();
    scratch_write(&folder, "main.cu",
                  "__global__ void k(int *a);\nint main() { k<<<3, 512>>>(a); }\n");
    Opened opened;
    assert_true(try_open(&opened, text, scratch_path(&folder, "k.cu").text, NULL, NULL));
    assert_string_equal(launch_of(&opened).text, "k<<<1, 256>>>(a)");
    assert_has(assumptions_of(&opened).text,
               "The program's launch (grid 3, block 512) fails at line 2");
    close_kernel(&opened);
    scratch_remove(&folder);
}

static void a_flat_block_fills_its_square_tile(void **state) {
    (void)state;
    assert_launch("template <int BLOCKSIZE> __global__ void k(float *a) {\n"
                  "    __shared__ float s[BLOCKSIZE * BLOCKSIZE];\n"
                  "    s[threadIdx.x] = a[threadIdx.x];\n    __syncthreads();\n"
                  "    a[threadIdx.x] = s[threadIdx.x ^ 1];\n}\n",
                  "k<32><<<1, 1024>>>(a)");
}

static void a_block_is_as_high_as_its_step_down_the_tile(void **state) {
    (void)state;
    Opened opened =
        open_kernel("const int TILE = 32;\nconst int STEP = 4;\n__global__ void k(float *a) {\n"
                    "    __shared__ float s[TILE][TILE];\n"
                    "    for (int j = 0; j < TILE; j += STEP)\n"
                    "        s[threadIdx.y + j][threadIdx.x] = j;\n"
                    "    __syncthreads();\n    a[0] = s[threadIdx.x][0];\n}\n",
                    NULL);
    assert_string_equal(launch_of(&opened).text, "k<<<1, dim3(32, 4)>>>(a)");
    assert_null(strstr(assumptions_of(&opened).text, "fails"));
    close_kernel(&opened);
}

static void a_guessed_type_is_one_that_the_file_writes(void **state) {
    (void)state;
    assert_launch("template <class T> __global__ void k(T *a) { a[threadIdx.x].z ^= 1; }\n"
                  "struct Test { template <class U> void go(U *a); };\n"
                  "template <int N, class U> void Test::go(U *a) { k<U><<<1, 32>>>(a); }\n"
                  "void all(Test t) { typedef int4 Own; t.go<1, Own>(0); t.go<1, int3>(0); }\n",
                  "k<int3><<<1, 256>>>(a)");
    Opened opened = open_kernel("#include <curand_kernel.h>\n"
                                "template <class S> __global__ void k(float *a, S *states) {\n"
                                "    a[threadIdx.x] = curand_uniform(&states[threadIdx.x]);\n}\n",
                                NULL);
    assert_has(launch_of(&opened).text, "k<curandState");
    close_kernel(&opened);
}

static void a_kernels_name_may_be_overloaded(void **state) {
    (void)state;
    assert_launch("__global__ void log(float *a, int n = 1) { a[n] = log(*a); }\n"
                  "int main() { log<<<2, 32>>>(a, 3); }",
                  "log<<<2, 32>>>(a, 3)");
    assert_assumes("__global__ void exp(float *a, const __grid_constant__ int n) { a[n] = 1; }",
                   "Guessed arguments: n =");
    assert_assumes("namespace lib {\nusing Size = int;\n__device__ int k(int n) { return n; }\n"
                   "__global__ void k(float *a, Size n) { a[k(n)] = 1; }\n}",
                   "Guessed arguments: n =");
    assert_assumes("template <class T> __device__ T k(T n) { return n; }\n"
                   "template <class T> __global__ void k(T *a, int n) { a[k(n)] = 1; }",
                   "Guessed arguments: n =");
    assert_assumes("__global__ void k(float *a, int n) { a[n] = 1; }\n"
                   "__global__ void k(int *a) { *a = 1; }",
                   "Guessed arguments: n =");
}

static void a_macro_may_take_the_macro_that_makes_kernels(void **state) {
    (void)state;
#define DEFINE "#define DEFINE(NAME, T) __global__ void fill_##NAME(T *a) { *a = 1; }\n"
#define ALL "#define ALL(F) F(f32, float) F(i32, int)\n"
    Opened opened = open_kernel(DEFINE ALL "ALL(DEFINE)\n", NULL);
    choose(&opened, "kernel=fill_i32");
    assert_has(launch_of(&opened).text, "fill_i32<<<");
    close_kernel(&opened);
    assert_launch("#define ONE(NAME, T) __device__ T one_##NAME() { return 1; }\n" ALL "ALL(ONE)\n"
                  "__global__ void k(int *a) { *a = one_i32(); }\nint main() { k<<<1, 32>>>(a); }",
                  "k<<<1, 32>>>(a)");
    assert_refused("#include \"types.h\"\n" DEFINE "ALL(DEFINE)\nint f() { return 0; }\n", NULL, 0,
                   "under -I: types.h");
    assert_refused("#include \"../kernels.h\"\nint f() { return 0; }\n", NULL, 0, "../kernels.h");
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_are_followed_through_functions_branches_and_loops),
        cmocka_unit_test(a_value_that_is_read_at_run_time_is_a_stated_guess),
        cmocka_unit_test(structs_null_and_repeated_pointers_are_passed_as_the_program_does),
        cmocka_unit_test(a_pointers_offset_is_followed_or_stated),
        cmocka_unit_test(a_block_that_is_too_large_is_named),
        cmocka_unit_test(a_guess_covers_the_kernels_bounds_and_fits_its_tile),
        cmocka_unit_test(a_guess_takes_its_block_from_a_constant_that_the_file_lacks),
        cmocka_unit_test(guessed_contents_stay_within_the_table_that_they_index),
        cmocka_unit_test(a_kernel_is_read_within_the_neighbour_that_includes_it),
        cmocka_unit_test(each_edit_is_seen_whether_to_the_kernel_or_to_its_launch),
        cmocka_unit_test(a_fault_that_a_smaller_guess_avoids_is_stated),
        cmocka_unit_test(a_block_is_as_high_as_its_step_down_the_tile),
        cmocka_unit_test(a_guessed_type_is_one_that_the_file_writes),
        cmocka_unit_test(guessed_sizes_keep_a_block_short),
        cmocka_unit_test(a_groups_rank_does_not_make_a_guess_three_dimensional),
        cmocka_unit_test(the_first_kernel_is_one_that_the_program_launches_in_earnest),
        cmocka_unit_test(a_vectors_type_and_size_are_followed_unless_it_grows),
        cmocka_unit_test(a_pitch_is_that_of_the_allocation),
        cmocka_unit_test(many_calls_of_a_missing_function_do_not_lose_the_launch),
        cmocka_unit_test(sizes_come_from_the_neighbour_that_calls_the_file),
        cmocka_unit_test(the_known_side_of_a_grid_is_kept),
        cmocka_unit_test(sizes_may_come_of_real_arithmetic),
        cmocka_unit_test(a_neighbours_launch_that_fails_is_stated_and_replaced),
        cmocka_unit_test(a_flat_block_fills_its_square_tile),
        cmocka_unit_test(a_kernels_name_may_be_overloaded),
        cmocka_unit_test(a_macro_may_take_the_macro_that_makes_kernels),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
