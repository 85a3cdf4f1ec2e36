/* Numbers that a kernel reads from memory, and what the program copies there. */
#include "opened.h"

#include <string.h>

#define STRIDED                       \
    "__constant__ int gap_of_rows;\n" \
    "__global__ void k(char *a) { a[threadIdx.x * gap_of_rows] = 1; }\n"
#define COPY(from) "cudaMemcpyToSymbol(gap_of_rows, &" from ", 4);\n"

/* Of lane 1, at the last access. */
static void assert_address(const char *text, const char *set, int64_t address, const char *said) {
    Opened opened = open_kernel(text, NULL);
    if (set)
        choose(&opened, set);
    assert_int_equal(first_address(&opened, opened.build.program->site_count - 1, 1), address);
    assert_has(assumptions_of(&opened).text, said);
    close_kernel(&opened);
}

static void a_variable_holds_what_was_last_copied(void **state) {
    (void)state;
    const char *text =
        STRIDED "int main() { int s = 5 * 8; CHECK(cudaMemcpyToSymbol(gap_of_rows, &s, 4));\n"
                "k<<<1, s>>>(a); s = 7;" COPY("s") "k<<<1, 40>>>(a); }";
    assert_address(text, NULL, 40, "Guessed variables: gap_of_rows = 40.");
    assert_address(text, "kernel=2", 7, "gap_of_rows = 7.");
    assert_launch(text, "k<<<1, 40>>>(a)");
}

static void a_typed_launch_keeps_the_copy(void **state) {
    (void)state;
    assert_address(STRIDED
                   "int main() { int s = 9;" COPY("s") "k<<<1, 32>>>(a); }\n"
                                                       "// coalex: launch k<<<4, 64>>>(a)\n",
                   NULL, 9, "gap_of_rows = 9.");
}

static void given_data_outranks_the_copy(void **state) {
    (void)state;
    assert_address(STRIDED "int main() { int s = 9;" COPY("s") "k<<<1, 32>>>(a); }\n"
                                                               "// coalex: data gap_of_rows = 11\n",
                   NULL, 11, "");
}

static void a_struct_is_copied_through_a_pointer(void **state) {
    (void)state;
    assert_address("struct Shape { float scale; short rows; int pitch; };\n"
                   "__global__ void k(char *a, const Shape *shape) {\n"
                   "  if (threadIdx.x < shape->rows) a[threadIdx.x * shape->pitch] = 1; }\n"
                   "int main() { char *a; Shape host, *device; host.rows = 20; host.pitch = 300;\n"
                   "  cudaMemcpy(device, (void *)&host, sizeof host, cudaMemcpyHostToDevice);\n"
                   "  k<<<1, 32>>>(a, device); }",
                   NULL, 300, "shape.rows = 20");
}

static void an_array_is_not_taken_for_its_first_elements(void **state) {
    (void)state;
    assert_address(
        "__global__ void k(char *a, const int *index) { a[index[threadIdx.x + 30]] = 1; }\n"
        "int main() { char *a; int host[64], *device; fill(host);\n"
        "  cudaMemcpy(device, &host, sizeof host, cudaMemcpyHostToDevice);\n"
        "  k<<<1, 32>>>(a, device); }",
        NULL, 31, "The contents of index matter");
}

#define INITIALISED                        \
    "__constant__ int dims[2] = {1, 3};\n" \
    "__global__ void k(char *a) { a[threadIdx.x * dims[1]] = 1; }\n"

static void a_copy_outranks_initial_contents(void **state) {
    (void)state;
    assert_address(INITIALISED
                   "int main() { int h[] = {5, 6}; cudaMemcpyToSymbol(dims, h, sizeof(h));\n"
                   "k<<<1, 32>>>(a); }",
                   NULL, 6, "dims.1 = 6");
}

static void initial_contents_are_stated_only_if_the_program_may_change_them(void **state) {
    (void)state;
    assert_address(INITIALISED
                   "int main() { int s = 8; cudaMemcpyToSymbol(dims, &s, 4, 4); k<<<1, 32>>>(a); }",
                   NULL, 3, "may change dims");
    assert_address(INITIALISED "void set(int *h) { cudaMemcpyToSymbol(dims, h, 8); }", NULL, 3,
                   "may change dims");
    Opened opened = open_kernel(INITIALISED "int main() { k<<<1, 32>>>(a); }", NULL);
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
}

static void a_copy_back_may_pass_the_member_that_it_names(void **state) {
    (void)state;
    assert_assumes("struct P { int m, n; };\n"
                   "__global__ void k(float *a, int n) { if (threadIdx.x < n) a[0] = 1; }\n"
                   "int main() { P p = {1, 2}; cudaMemcpyFromSymbol(&p.m, d, sizeof p); k<<<1, "
                   "32>>>(a, p.n); }",
                   "Guessed arguments: n =");
}

static void what_is_copied_back_is_unknown(void **state) {
    (void)state;
    assert_assumes("__global__ void k(float *a, int n) { if (threadIdx.x < n) a[0] = 1; }\n"
                   "int main() { int n = 8; cudaMemcpy(&n, count, 4, cudaMemcpyDeviceToHost);\n"
                   "  k<<<1, 32>>>(a, n); }",
                   "Guessed arguments: n =");
}

static void without_a_copy_a_variable_is_guessed_by_its_name(void **state) {
    (void)state;
    assert_address(
        "__constant__ int d_stride, d_size;\n"
        "__global__ void k(char *a) { if (threadIdx.x < d_size) a[threadIdx.x * d_stride] = 1; }",
        NULL, 2, "d_size = 256, d_stride = 2.");
}

static void guessed_contents_stay_within_their_type(void **state) {
    (void)state;
    assert_assumes("__global__ void k(const signed char *in, int *a) {\n"
                   "  a[in[blockIdx.x * blockDim.x + threadIdx.x]] = 1; }",
                   "below 128.");
}

static void a_table_of_pointers_is_said_to_be_null(void **state) {
    (void)state;
    Opened opened =
        open_kernel("__global__ void k(float **rows) { rows[blockIdx.x][threadIdx.x] = 1; }", NULL);
    assert_has(assumptions_of(&opened).text, "The pointers in rows are null");
    assert_null(strstr(assumptions_of(&opened).text, "--data"));
    close_kernel(&opened);
}

static void constant_memory_is_listed_only_where_lanes_may_differ(void **state) {
    (void)state;
    Opened opened =
        open_kernel("__constant__ float w[256];\n"
                    "__global__ void k(float *a, int n) {\n"
                    "  float sum = 0; for (int j = 0; j < n; j++) sum += w[j + threadIdx.x / 32];\n"
                    "  a[threadIdx.x] = sum * w[threadIdx.x]; }",
                    NULL);
    assert_int_equal(opened.build.program->uncounted_count, 1);
    assert_int_equal(opened.build.program->uncounted[0].line, 4);
    close_kernel(&opened);
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_variable_holds_what_was_last_copied),
        cmocka_unit_test(a_typed_launch_keeps_the_copy),
        cmocka_unit_test(given_data_outranks_the_copy),
        cmocka_unit_test(a_struct_is_copied_through_a_pointer),
        cmocka_unit_test(an_array_is_not_taken_for_its_first_elements),
        cmocka_unit_test(a_copy_outranks_initial_contents),
        cmocka_unit_test(initial_contents_are_stated_only_if_the_program_may_change_them),
        cmocka_unit_test(a_copy_back_may_pass_the_member_that_it_names),
        cmocka_unit_test(what_is_copied_back_is_unknown),
        cmocka_unit_test(without_a_copy_a_variable_is_guessed_by_its_name),
        cmocka_unit_test(guessed_contents_stay_within_their_type),
        cmocka_unit_test(a_table_of_pointers_is_said_to_be_null),
        cmocka_unit_test(constant_memory_is_listed_only_where_lanes_may_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
