/* What is said of kernels whose code the compiler shapes in its own ways. */
#include "opened.h"

#include "coalex/model/model.h"
#include "coalex/program/position.h"

#include <math.h>
#include <string.h>

static Opened launched(const char *text, const char *launch) {
    return open_kernel(text, &(KernelFlags){.launches = {launch}});
}

static Tally total_of(const Program *program, bool exact) {
    Error error;
    CountRun *run = counts_start(program, exact);
    assert_int_equal(counts_finish(run, &error), COUNTS_DONE);
    assert_int_equal(counts_result(run)->exact, exact);
    Tally total = counts_result(run)->total;
    counts_free(run);
    return total;
}

static void a_margin_holds_where_a_guard_cuts_across_the_grid(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"x < y", "k<<<dim3(94, 94), dim3(32, 32)>>>(a, 3000)"},
        {"2*x < y", "k<<<dim3(81, 323), dim3(32, 8)>>>(a, 2584)"},
        {"abs(x - y) < 7", "k<<<dim3(86, 342), dim3(32, 8)>>>(a, 2733)"},
        {"x + y + z < n", "k<<<dim3(13, 50, 50), dim3(16, 4, 4)>>>(a, 200)"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Phrase text = phrase_format("__global__ void k(float *a, int n) {\n"
                                    "int x = blockIdx.x*blockDim.x + threadIdx.x;\n"
                                    "int y = blockIdx.y*blockDim.y + threadIdx.y;\n"
                                    "int z = blockIdx.z*blockDim.z + threadIdx.z;\n"
                                    "if (x < n && y < n && %s) a[(z*n + y)*n + x] = 0;\n}\n",
                                    cases[i][0]);
        Opened opened = launched(text.text, cases[i][1]);
        Tally sampled = total_of(opened.build.program, false);
        Tally exact = total_of(opened.build.program, true);
        assert_true(fabs(sampled.requests - exact.requests) <= sampled.margin * exact.requests);
        assert_true(fabs(sampled.sectors - exact.sectors) <= sampled.margin * exact.sectors);
        close_kernel(&opened);
    }
}

static void a_counter_does_not_depend_on_the_sum_beside_it(void **state) {
    (void)state;
    Opened opened =
        launched("__global__ void k(const int *a, const int *b, int *c, int n) {\n"
                 "int row = threadIdx.y, col = threadIdx.x;\nc[row*n + col] = 0;\n"
                 "for (int k = 0; k < n; k++) c[row*n + col] += a[row*n + k] * b[k*n + col];\n}\n",
                 "k<<<1, dim3(32, 32)>>>(a, b, c, 64)");
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
}

static void a_divisions_branches_are_not_the_users(void **state) {
    (void)state;
    Opened opened = launched("__global__ void k(const char *in, float *out) {\n"
                             "for (size_t i = threadIdx.x; i < 1024000; i += blockDim.x)\n"
                             "    out[i] = in[i] / 127.0f;\n}\n",
                             "k<<<1, 128>>>(in, out)");
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
}

static void each_of_two_tiles_keeps_its_name(void **state) {
    (void)state;
    Opened opened = launched("__global__ void k(int *a) {\n__shared__ int s[1024], t[1024];\n"
                             "int x = threadIdx.x, y = threadIdx.y, n = blockDim.x, sum = 0;\n"
                             "s[y*n + x] = a[x]; t[y*n + x] = a[y]; __syncthreads();\n"
                             "for (int j = 0; j < n; j++)\n"
                             "    sum += s[y*n + j] * t[j*n + x];\n"
                             "a[y*n + x] = sum + t[2*x] + t[2*x + 1];\n}\n",
                             "k<<<1, dim3(32, 32)>>>(a)");
    const Program *program = opened.build.program;
    int loads = 0;
    for (const Site *site = program->sites; site < program->sites + program->site_count; site++) {
        if (site->line == 7 && site->space == SPACE_SHARED) {
            assert_string_equal(program->buffers[site->buffer].name, "t");
            loads++;
        }
    }
    assert_true(loads > 0);
    close_kernel(&opened);
}

static int64_t address_at(Cursor *cursor, Position position) {
    Request request;
    Error error;
    assert_true(position_request(cursor, &position, &request, NULL, &error));
    assert_int_equal(request.active, UINT32_MAX);
    return request.addresses[1];
}

static void any_request_of_a_long_block_can_be_shown(void **state) {
    (void)state;
    Opened opened =
        launched("__global__ void k(const float *a, float *c, int n) {\nfloat sum = 0;\n"
                 "for (int j = 0; j < n; j++) sum += a[j];\n"
                 "c[32 * threadIdx.x] = sum;\n}\n",
                 "k<<<1, 256>>>(a, c, 30000)");
    Cursor *cursor = cursor_new(opened.build.program);
    assert_int_equal(address_at(cursor, (Position){.access = 1}), 128);
    assert_int_equal(address_at(cursor, (Position){.warp = 3, .iterations = {5}}), 20);
    assert_int_equal(address_at(cursor, (Position){.warp = 7, .iterations = {20000}}), 80000);
    Position position = {0};
    assert_true(position_move(cursor, &position, MOVE_ITERATION, -1, &(Error){0}));
    assert_int_equal(position.iterations[0], 29999);
    assert_true(position_first(cursor, &position, &(Error){0}));
    assert_int_equal(position.iterations[0], 0);
    cursor_free(cursor);
    close_kernel(&opened);
}

/* As the explorer moves: a slice at a time, from the start each time. */
static Position moved_in_slices(Cursor *cursor, Position from, Move move, int direction) {
    enum { MOST_SLICES = 1000 };
    for (int slice = 0; slice < MOST_SLICES; slice++) {
        Position position = from;
        Request request;
        position_ration(cursor);
        if (position_move(cursor, &position, move, direction, &(Error){0}) &&
            position_request(cursor, &position, &request, NULL, &(Error){0}))
            return position;
    }
    fail_msg("the move never ends");
    return from;
}

static void moves_wrap_round_the_whole_of_a_long_block(void **state) {
    (void)state;
    Opened opened =
        launched("__global__ void k(const float *a, float *c, int n) {\nfloat sum = 0;\n"
                 "for (int j = 0; j < n; j++) sum += a[j];\n"
                 "for (int j = 0; j < n; j++) c[j] = sum;\n}\n",
                 "k<<<1, 256>>>(a, c, 20000)");
    Cursor *cursor = cursor_new(opened.build.program);
    Position last = moved_in_slices(cursor, (Position){0}, MOVE_INSTRUCTION, -1);
    assert_int_equal(last.access, 1);
    assert_int_equal(last.iterations[0], 19999);
    Position again = moved_in_slices(cursor, last, MOVE_ITERATION, 1);
    assert_int_equal(again.access, 1);
    assert_int_equal(again.iterations[0], 0);
    Position first = moved_in_slices(cursor, last, MOVE_INSTRUCTION, 1);
    assert_int_equal(first.access, 0);
    assert_int_equal(first.iterations[0], 0);
    cursor_free(cursor);
    close_kernel(&opened);
}

static void several_loads_of_a_statement_are_not_taken_for_iterations(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"out[i] = a[i] + a[i*32];", "request 0"},
        {"float s = 0;\nfor (int k = 0; k < n; k++)\ns += a[i*n + k] *\na[k*n + i];\nout[i] = s;",
         "request 0"},
        {"float s = 0;\nfor (int k = 0; k < 4; k++)\ns += a[k*n + i];\nout[i] = s;", "iteration 0"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Phrase text = phrase_format(
            "__global__ void k(float *out, const float *a, int n) {\nint i = threadIdx.x;\n%s\n}\n",
            cases[i][0]);
        Opened opened = launched(text.text, "k<<<1, 32>>>(out, a, 64)");
        Cursor *cursor = cursor_new(opened.build.program);
        assert_string_equal(position_iteration_names(cursor, &(Position){0}).text, cases[i][1]);
        cursor_free(cursor);
        close_kernel(&opened);
    }
}

static void too_much_static_shared_memory_is_refused(void **state) {
    (void)state;
#define BODY "{ __shared__ T s[16384]; s[threadIdx.x] = 1; __syncthreads(); *a = s[5]; }\n"
    assert_refused("typedef float T;\n__global__ void k(T *a) " BODY, NULL, 0,
                   "declares 64 KiB of shared memory, and over 48 KiB does not compile");
    assert_refused("template <class T> __global__ void k(T *a) " BODY, NULL, 0, "> is a guess");
#undef BODY
}

static void printfs_values_are_not_the_users_stores(void **state) {
    (void)state;
    Opened opened = launched("__global__ void k(int n) {\nint t[40];\n"
                             "for (int j = 0; j < n; j++) t[j] = j;\nint half = t[n / 2];\n"
                             "printf(\"%d %d %f\", threadIdx.x, half, n * 0.5);\n"
                             "if (n > 5) printf(\"%d\", n);\n}\n",
                             "k<<<1, 32>>>(8)");
    const Program *program = opened.build.program;
    assert_int_equal(program->sites[0].line, 3);
    assert_int_equal(program->sites[program->site_count - 1].line, 4);
    assert_int_equal(program->uncounted_count, 2);
    close_kernel(&opened);
}

static void an_approximation_is_named_only_where_it_steers_the_users_access(void **state) {
    (void)state;
    static const struct {
        const char *statement;
        bool steers;
    } cases[] = {
        {"a[i] = cosf(i / powf(10000.f, i / 64.f));", false},
        {"if (cosf(i / powf(10000.f, i / 64.f)) > 0) a[i] = 1;", true},
        {"for (float x = i; x < 9; x += __expf(x)) a[i + (int)x] = x;", true},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Phrase text = phrase_format("__global__ void k(float *a) {\nint i = threadIdx.x;\n%s\n}\n",
                                    cases[i].statement);
        Opened opened = launched(text.text, "k<<<1, 32>>>(a)");
        assert_int_equal(strstr(assumptions_of(&opened).text, "approximate") != NULL,
                         cases[i].steers);
        close_kernel(&opened);
    }
}

static void a_hoisted_load_keeps_its_line(void **state) {
    (void)state;
    static const struct {
        const char *body; /* from line 3 */
        int line;
        const char *assumed;
    } cases[] = {
        {"for (int j = 0; j < n; j++)\nsum += a[i] * c[j];", 4, ""},
        {"for (int j = 0; j < n; j++) {\nfloat x = a[i];\nsum += x * c[j];\n}", 4, ""},
        {"float x = a[i];\nfor (int j = 0; j < n; j++)\nsum += x * c[j];", 3, ""},
        {"float x = *(a + i);\nfor (int j = 0; j < n; j++)\nsum += x * c[j];", 3, ""},
        {"const float &r = a[i];\nfloat x = r;\nfor (int j = 0; j < n; j++)\nsum += x * c[j];", 4,
         ""},
        {"const float &r = a[i];\nfloat x = c[0] + n;\nx = x * i + r;\nfor (int j = 0; j < n; "
         "j++)\nsum += x * c[j];",
         5, ""},
        {"const float *row = a + i;\nfor (int j = 0; j < n; j++)\nsum += *row * c[j];", 5,
         "shown at line 5"},
    };
    for (int i = 0; i < COUNT_OF(cases); i++) {
        Phrase text =
            phrase_format("__global__ void k(const float *a, const float *c, float *out, int n) {\n"
                          "int i = threadIdx.x; float sum = 0;\n%s\nout[i] = sum;\n}\n",
                          cases[i].body);
        Opened opened = launched(text.text, "k<<<1, 32>>>(a, c, out, 64)");
        const Program *program = opened.build.program;
        const Site *site = program->sites;
        while (strcmp(program->buffers[site->buffer].name, "a") != 0)
            site++;
        assert_int_equal(site->line, cases[i].line);
        if (*cases[i].assumed)
            assert_has(assumptions_of(&opened).text, cases[i].assumed);
        else
            assert_string_equal(assumptions_of(&opened).text, "");
        close_kernel(&opened);
    }
}

static void the_assemblers_refusal_has_no_mangled_name(void **state) {
    (void)state;
    assert_assumes(
        "__device__ float scale(float x);\n__global__ void k(float *a) { *a = scale(*a); }\n",
        "'scale'");
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_margin_holds_where_a_guard_cuts_across_the_grid),
        cmocka_unit_test(a_counter_does_not_depend_on_the_sum_beside_it),
        cmocka_unit_test(a_divisions_branches_are_not_the_users),
        cmocka_unit_test(several_loads_of_a_statement_are_not_taken_for_iterations),
        cmocka_unit_test(each_of_two_tiles_keeps_its_name),
        cmocka_unit_test(any_request_of_a_long_block_can_be_shown),
        cmocka_unit_test(moves_wrap_round_the_whole_of_a_long_block),
        cmocka_unit_test(too_much_static_shared_memory_is_refused),
        cmocka_unit_test(printfs_values_are_not_the_users_stores),
        cmocka_unit_test(an_approximation_is_named_only_where_it_steers_the_users_access),
        cmocka_unit_test(a_hoisted_load_keeps_its_line),
        cmocka_unit_test(the_assemblers_refusal_has_no_mangled_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
