/* Host code that changes a launch's values in other ways than by assignment. */
#include "opened.h"

#include "support/scratch.h"

#include <string.h>

#define FILL "__global__ void k(float *a, int n) { if (threadIdx.x < n) a[threadIdx.x] = 1; }\n"
#define MAIN(statements) \
    "int main() {\nfloat *a; int n = 8, m = 24;\n" statements "\nk<<<1, 32>>>(a, n);\n}\n"

#define WITH_SIZE(types, statements) \
    FILL types "\nint main() { float *a; " statements " k<<<1, 32>>>(a, s.n); }\n"

static void a_helper_changes_what_it_takes_by_reference(void **state) {
    (void)state;
    assert_launch(FILL MAIN("std::swap(n, m);"), "k<<<1, 32>>>(a, 24)");
    assert_launch(FILL "bool add(int step, int &sum) { sum += step; return true; }\n" MAIN(
                      "if (!add(m, n)) return 1;"),
                  "k<<<1, 32>>>(a, 32)");
    assert_launch(FILL "void check(Matrix &c, int n) { c.verify(n); }\n" MAIN("check(c, n);"),
                  "k<<<1, 32>>>(a, 8)");
}

static void a_value_that_may_have_changed_is_a_stated_guess(void **state) {
    (void)state;
    assert_assumes(FILL MAIN("auto grow = [&]() { n *= 4; }; grow();"), "Guessed arguments: n =");
    assert_assumes(FILL MAIN("int got = scanf(\"%d\", &n);"), "Guessed arguments: n =");
    assert_assumes(FILL MAIN("if (!(std::cin >> m >> n)) return 1;"), "Guessed arguments: n =");
    assert_assumes(FILL MAIN("int *size = &n; *size = 3;"), "Guessed arguments: n =");
}

static void so_is_one_that_input_reaches(void **state) {
    (void)state;
    static const char *const programs[] = {
        FILL MAIN("std::ifstream file(\"sizes\"); file >> n;"),
        FILL MAIN("std::istringstream(line) >> shape.rows >> rest[0] >> n;"),
        FILL MAIN("int head[2] = {4, 4}; fread(head, 4, 2, file); n = head[1];"),
        FILL MAIN("int head[2] = {4, 4}; scanf(\"%d\", &head[1]); n = head[1];"),
        FILL MAIN("int head[2] = {4, 4}; int *p = head; *p = 5; n = head[0];"),
        FILL MAIN("readSize(\"sizes\", n);"),
    };
    for (int i = 0; i < COUNT_OF(programs); i++)
        assert_assumes(programs[i], "Guessed arguments: n =");
    assert_launch(FILL MAIN("int shifted = m >> n; int sizes[] = {4, 5, 6};\n"
                            "n += sizeof(sizes) / sizeof *sizes + sizes[1];"),
                  "k<<<1, 32>>>(a, 16)");
}

static void so_is_one_that_code_which_is_not_followed_changes(void **state) {
    (void)state;
    static const char *const programs[] = {
        FILL MAIN("int &other = n; other = 3;"),
        FILL MAIN("std::tie(n, m) = image.size();"),
        FILL MAIN("if (strcmp(setting(), \"large\") == 0) n = 20;"),
        FILL "int main() { int n = 8; auto go = [&]() { k<<<1, 32>>>(a, n); }; n = 3; go(); }",
        FILL "int main() { int n = 8; each([&](int n) { k<<<1, 32>>>(a, n); }); }",
        FILL "__global__ void warm(float *a) { *a = 0; }\n" MAIN(
            "auto step = [&]() -> void { warm<<<1, 1>>>(a); n *= 2; }; step();"),
        FILL MAIN("while (file >> record) n++;"),
        FILL "struct Size { int n; void load() { n = read_size(); } };\n"
             "int main() { Size size{4}; size.load(); k<<<1, 32>>>(a, size.n); }",
        FILL "int size = 4;\nvoid grow() { size <<= 1; }\n"
             "int main() { grow(); k<<<1, 32>>>(a, size); }",
        FILL "__global__ void warm(float *a) { *a = 0; }\n" MAIN(
            "for (int i = 0; i < 3; i++) { warm<<<1, 1>>>(a); int twice = 2; n *= twice; }"),
    };
    for (int i = 0; i < COUNT_OF(programs); i++)
        assert_assumes(programs[i], "Guessed arguments: n =");
}

static void macros_arrays_and_lists_give_their_values(void **state) {
    (void)state;
    assert_launch(FILL "#define GROW(by, x) (x) *= by\n" MAIN("GROW(2, n);"),
                  "k<<<1, 32>>>(a, 16)");
    assert_launch(FILL MAIN("int sizes[] = {3, 4}; sizes[0] = 9; n = sizes[0];"),
                  "k<<<1, 32>>>(a, 9)");
    assert_launch(FILL MAIN("std::vector<int> list{5, 6, 7}; n = list.size();"),
                  "k<<<1, 32>>>(a, 3)");
}

static void a_launch_that_only_a_later_iteration_makes_is_marked(void **state) {
    (void)state;
    assert_assumes(FILL
                   "int main() { for (int i = 0; i < 3; i++) if (i == 2) k<<<1, 32>>>(a, i); }",
                   "its loop's first iteration");
    assert_assumes(FILL "int main() { for (int i = 0; i < 3; i++) {\n"
                        "if (i == 0) { puts(\"none\"); continue; }\nk<<<1, 32>>>(a, i); } }",
                   "its loop's first iteration");
    const char *later = FILL "int main() { for (int i = 1; i < 3; i++) {\n"
                             "if (i == 2) continue;\nk<<<1, 32>>>(a, i); } }";
    Opened opened = open_kernel(later, NULL);
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
    assert_launch(later, "k<<<1, 32>>>(a, 1)");
    assert_launch(
        FILL MAIN("#ifdef EVERY\nfor (int i = 0; i < 3; i++) k<<<2, 32>>>(a, i);\n#endif"),
        "k<<<1, 32>>>(a, 8)");
}

static void a_switch_reaches_its_default_or_falls_through(void **state) {
    (void)state;
    assert_launch(FILL "int main() { int mode = 0; switch (mode) {\n"
                       "case 1: k<<<1, 32>>>(a, 1); break;\ndefault: k<<<1, 32>>>(a, 2); } }",
                  "k<<<1, 32>>>(a, 2)");
    assert_launch(FILL "int main() { int mode = 2; switch (mode) {\n"
                       "default: k<<<1, 32>>>(a, 1); break;\n"
                       "case 2: case 3: k<<<1, 32>>>(a, 2); } }",
                  "k<<<1, 32>>>(a, 2)");
}

static void a_call_that_returns_early_launches_nothing(void **state) {
    (void)state;
    assert_launch(FILL "void run(float *a, int n) { if (n < 8) return; k<<<1, 32>>>(a, n); }\n"
                       "int main() { float *a; run(a, 4); run(a, 16); }",
                  "k<<<1, 32>>>(a, 16)");
}

static void the_program_is_compiled_as_by_nvcc_on_linux(void **state) {
    (void)state;
    assert_launch(FILL MAIN("#if __linux__ && __NVCC__ && __GNUC__ > 4\nn = 16;\n#endif"),
                  "k<<<1, 32>>>(a, 16)");
}

static void a_lambdas_pointer_may_have_any_offset(void **state) {
    (void)state;
    assert_assumes(FILL "int main() { auto go = [](float *p) { k<<<1, 32>>>(p, 8); }; go(a + 1); }",
                   "a.offset = 0");
}

static void an_argument_is_not_shown_as_a_constant_of_its_name(void **state) {
    (void)state;
    Opened opened =
        open_kernel("const int n = 5;\n" FILL "int main() { k<<<1, 32>>>(a, n * 4); }", NULL);
    assert_has(controls_of(&opened).text, "arg.n=20 n=5");
    choose(&opened, "n=6");
    assert_string_equal(launch_of(&opened).text, "k<<<1, 32>>>(a, 24)");
    close_kernel(&opened);
}

static void a_launch_of_one_block_does_not_hide_the_one_before_it(void **state) {
    (void)state;
    assert_assumes(FILL "int main() { k<<<blocks(), 32>>>(a, 4096); k<<<1, 32>>>(a, blocks()); }",
                   "The launch is a guess: grid");
}

static void a_constant_may_be_of_a_type_that_stands_for_float(void **state) {
    (void)state;
    static const char *const types[] = {"typedef float real;", "using real = double;",
                                        "#define real float"};
    for (int i = 0; i < COUNT_OF(types); i++)
        assert_launch(phrase_format("%s\nconst real side = 1.9;\nconst real area = side * side;\n"
                                    "__global__ void k(float *a) { *a = area; }\n"
                                    "int main() { k<<<1, 32>>>(a); }",
                                    types[i])
                          .text,
                      "k<<<1, 32>>>(a)");
}

static void a_default_stands_where_the_command_line_could_change_it(void **state) {
    (void)state;
    assert_launch(FILL MAIN("if (argc > 1 && sscanf(argv[1], \"%d\", &n) != 1) return 1;"),
                  "k<<<1, 32>>>(a, 8)");
}

static void host_code_knows_no_architecture(void **state) {
    (void)state;
    assert_launch(FILL MAIN("#ifdef __CUDA_ARCH__\nn = 16;\n#endif"), "k<<<1, 32>>>(a, 8)");
}

static void the_standard_library_does_not_lose_a_launch(void **state) {
    (void)state;
    assert_launch(FILL MAIN("n = std::max<size_t>(n, m);"), "k<<<1, 32>>>(a, 24)");
    assert_launch(FILL "void go(std::atomic<bool> &stop, float *a) { k<<<3, 32>>>(a, 5); }\n",
                  "k<<<3, 32>>>(a, 5)");
}

static void an_offset_is_followed_through_variables_and_calls(void **state) {
    (void)state;
    assert_launch(FILL "int main() { float *all; float *a = &all[2]; a++; k<<<1, 32>>>(a, 8); }",
                  "k<<<1, 32>>>(a + 3, 8)");
    assert_launch(FILL
                  "void go(float *a) { k<<<1, 32>>>(a + 2, 8); }\n"
                  "int main() { char *bytes; cudaMalloc(&bytes, 999); go((float *)(bytes + 4)); }",
                  "k<<<1, 32>>>(a + 3, 8)");
    assert_assumes(FILL "int main() { float *all, *a = all + rank(); k<<<1, 32>>>(a, 8); }",
                   "a.offset = 0");
    assert_launch(FILL "float *row(float *all, int i) { return all + 3 * i; }\n"
                       "int main() { float *all; float *a = row(all, 1); k<<<1, 32>>>(a, 8); }",
                  "k<<<1, 32>>>(a + 3, 8)");
    assert_launch(FILL "int main() { thrust::device_vector<float> v(9);\n"
                       "k<<<1, 32>>>(thrust::raw_pointer_cast(&v[3]), 8); }",
                  "k<<<1, 32>>>(a + 3, 8)");
}

static void pointers_into_one_buffer_are_said_to_be_parted(void **state) {
    (void)state;
#define GATHER \
    "__global__ void k(int *a, int *b, int *c) { c[a[threadIdx.x] + b[threadIdx.x]] = 1; }\n"
    assert_assumes(GATHER "int main() { k<<<1, 32>>>(&d[2], d + 64, c); }",
                   "Taken as separate buffers, though the program points them into another's: b.");
    assert_refused(GATHER "// coalex: launch k<<<1, 32>>>(d, d + 64, c)\n// coalex: data b = i\n",
                   NULL, 3, "b points into the buffer d");
}

static void what_cannot_change_a_value_leaves_it_known(void **state) {
    (void)state;
    static const char *const programs[] = {
        FILL "struct Size { int n; int twice() { return 2 * n; } };\n"
             "int main() { Size size{8}; size.twice(); k<<<1, 32>>>(a, size.n); }",
        FILL "int size = 8;\nvoid wait(int size) { while (size--); }\n"
             "int main() { k<<<1, 32>>>(a, size); }",
        FILL "int main() { int n = 8; auto go = [&] { k<<<1, 32>>>(a, n); }; go(); n = 3; }",
        FILL "int main() { int n = 8; auto go = [=] { k<<<1, 32>>>(a, n); }; n = 3; go(); }",
        FILL "int main() { int n = 8; time([&] { k<<<1, 32>>>(a, n); }); n = 3; }",
        FILL MAIN("if (getenv(\"SIZE\")) n = 3;"),
        FILL "int main(int argc, char **argv) { int n = 3;\n"
             "if (argc < 2 || !strcmp(argv[1], \"all\")) n = 8; k<<<1, 32>>>(a, n); }",
        FILL "void unused(float *a, int n) { k<<<n / 32, 32>>>(a, n); }\n" MAIN(""),
    };
    for (int i = 0; i < COUNT_OF(programs); i++)
        assert_launch(programs[i], "k<<<1, 32>>>(a, 8)");
}

static void a_volumes_pitch_is_that_of_the_allocation(void **state) {
    (void)state;
    assert_launch(
        "__global__ void k(cudaPitchedPtr p) { ((char *)p.ptr)[threadIdx.x * p.pitch] = 1; }\n"
        "int main() {\ncudaPitchedPtr p;\ncudaMalloc3D(&p, make_cudaExtent(260, 16, 2));\n"
        "k<<<1, 32>>>(p);\n}\n",
        "k<<<1, 32>>>({p_ptr, 512, 260, 16})");
}

static void a_neighbours_variable_is_no_call(void **state) {
    (void)state;
    static const char text[] = FILL "void go(float *a) { k<<<3, 32>>>(a, 5); }\n";
    Phrase folder = scratch_make();
    scratch_write(&folder, "k.cu", text);
    scratch_write(&folder, "other.cu", "void f(int *a) { for (int k = 0; k<9; k++) a[k] = 0; }\n");
    Opened opened;
    assert_true(try_open(&opened, text, scratch_path(&folder, "k.cu").text, NULL, NULL));
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
    scratch_remove(&folder);
}

static void two_unknown_values_are_not_taken_to_be_equal(void **state) {
    (void)state;
    assert_assumes(FILL MAIN("n = rows(); m = columns(); n /= m;"), "Guessed arguments: n =");
    assert_assumes(FILL
                   "void run(float *a, int all, int part) { k<<<1, 32>>>(a, all - part + 1); }",
                   "Guessed arguments: n =");
}

static void a_constructor_gives_its_values(void **state) {
    (void)state;
    static const char *const programs[] = {
        WITH_SIZE("struct S { int n = 16; S() { n = 20; } };", "S s;"),
        WITH_SIZE("struct S { int r, n; S(int x, int y) : r(x), n(x * y) {} };", "S s{4, 5};"),
        WITH_SIZE("struct S { int n; char *p; S(int x) : n(x) { p = (char *)malloc(n); } };",
                  "S s(20);"),
        WITH_SIZE("", "struct S { int n = 16; void set(int x) { n = x; } }; S s; s.set(20);"),
        WITH_SIZE("struct B { int n = 16; }; struct S : B { S() { this->n = 20; } };", "S s;"),
        WITH_SIZE(
            "int half_of(int x) { return x / 2; }\n"
            "template <class T> class S { public: T n; explicit S(T x) { n = half_of(x); } };",
            "S<int> s(40);"),
        WITH_SIZE("struct O { struct S { int n = 1; S() { n = 5; } } s; O() { s.n *= 4; } };",
                  "O o; O::S s = o.s;"),
        WITH_SIZE("struct S { int n = 10; S() {} S(const S &o) : n(2 * o.n) {} };",
                  "S t; S s = t;"),
        WITH_SIZE("struct S { int n = 10; S &operator=(const S &o) { n += o.n; return *this; } };",
                  "S s, t; s = t;"),
        WITH_SIZE("struct S { int n; S(int x) : n(x) {} S(std::string path) { load(path); } };",
                  "S s(20);"),
    };
    for (int i = 0; i < COUNT_OF(programs); i++)
        assert_launch(programs[i], "k<<<1, 32>>>(a, 20)");
    assert_launch(FILL "struct S { dim3 grid, block; S() { grid = dim3(9); block = dim3(64); } };\n"
                       "int main() { S s; k<<<s.grid, s.block>>>(a, 8); }",
                  "k<<<9, 64>>>(a, 8)");
}

static void what_a_method_may_have_set_is_a_stated_guess(void **state) {
    (void)state;
    static const char *const programs[] = {
        WITH_SIZE("class S { public: int n = 16; S(); }; S::S() { n = 20; }", "S s;"),
        WITH_SIZE("struct S { int n = 16; S() { n = setting(); } };", "S s;"),
        WITH_SIZE("struct S { int n = 16; char name[4000]; S(); };", "S s;"),
        WITH_SIZE("struct S { const int n = 16; const int m; S(int); };", "S s(20);"),
        WITH_SIZE("void set(int *p) { *p = 20; } struct S { int n = 16; S() { set(&n); } };",
                  "S s;"),
        WITH_SIZE("struct S { int n = 16; void a() { b(); } void b() noexcept { n = 20; } };",
                  "S s; s.a();"),
        WITH_SIZE("struct S { int n = 16; template <int X> void set() { n = X; } };",
                  "S s; s.set<20>();"),
        WITH_SIZE("struct S { int n = 16; }; void operator<<(S &s, int x) { s.n = x; }",
                  "S s; s << 20;"),
        WITH_SIZE("struct S { int n = 16; void set(int x) { n = x; } };",
                  "S all[2]; all[0].set(20); S s = all[0];"),
        WITH_SIZE("struct S { int n = 16; };", "S all[999]; all[0].n = 20; S s = all[0];"),
        WITH_SIZE("struct S { int n = 16; void load(); };", "S s; s.load();"),
        WITH_SIZE("struct S { int n = 16; void load() { fill(this); } };", "S s; s.load();"),
        WITH_SIZE("struct S { int n = 16; int &size() { return n; } };", "S s; s.size() = 20;"),
        WITH_SIZE("struct S { int n = 16; void operator()(int x) { n = x; } };", "S s; s(20);"),
        WITH_SIZE("struct S { int n = 16; void operator<<(int x) { n = x; } };", "S s; s << 20;"),
        WITH_SIZE("struct S { int n = 16; void set(int x) { n = x; } };",
                  "S *p = new S; p->set(20); S s = *p;"),
        WITH_SIZE("struct S { int n = 16; }; struct T { void get(int &x) { x = 20; } };",
                  "S s; T t; t.get(s.n);"),
        WITH_SIZE("struct S { int n, sides[2]; S() { sides[0] = 16; } };",
                  "S s; s.sides[0] = 20; s.n = s.sides[0];"),
    };
    for (int i = 0; i < COUNT_OF(programs); i++)
        assert_assumes(programs[i], "Guessed arguments: n =");
}

static void a_launchers_types_need_not_compile(void **state) {
    (void)state;
#define RESULT "struct Result { bool ok = true; std::string text; };\n"
#define BODY " { float *a; k<<<3, 32>>>(a, n); return {}; }\n"
    static const char *const programs[] = {
        FILL RESULT "Result run(int n)" BODY "int main() { Result r = run(5); }",
        FILL RESULT "Result run(int n);\nint main() { run(5); }\nResult run(int n)" BODY,
        FILL RESULT "int run(Result &r, int n)" BODY "int main() { Result r; run(r, 5); }",
        FILL RESULT "Result run() { float *a, *b; k<<<3, 32>>>(b, 5); return {}; }\n"
                    "int main() { Result r = run(); }",
        FILL "static lib::Result run(int n)" BODY "int main() { run(5); }",
        FILL "template <int n> std::vector<lib::Row> run()" BODY "int main() { run<5>(); }",
    };
    for (int i = 0; i < COUNT_OF(programs); i++)
        assert_launch(programs[i], "k<<<3, 32>>>(a, 5)");
}

static void a_shape_may_stand_at_file_scope(void **state) {
    (void)state;
    static const char *const shapes[] = {
        "dim3 block(64);\ndim3 grid(N / block.x);",
        "const dim3 block(64);\nstatic const dim3 grid(N / block.x);",
        "dim3 block{64}, grid = dim3(N / block.x);",
        "int threads(64);\ndim3 block = threads;\nint blocks = N / block.x;\ndim3 grid(blocks);",
    };
    for (int i = 0; i < COUNT_OF(shapes); i++)
        assert_launch(phrase_format("const int N = 320;\n%s\n%s"
                                    "int main() { k<<<grid, block>>>(a, 8); }",
                                    shapes[i], FILL)
                          .text,
                      "k<<<5, 64>>>(a, 8)");
    assert_assumes(FILL "dim3 block(64), grid(5);\nvoid grow() { grid.x *= 2; }\n"
                        "int main() { grow(); k<<<grid, block>>>(a, 8); }",
                   "The launch is a guess: grid");
    assert_assumes(FILL "int m = 1, n = 8;\nvoid grow() { n *= 2; }\n"
                        "int main() { grow(); k<<<1, 32>>>(a, n); }",
                   "Guessed arguments: n =");
}

static void a_guess_names_the_headers_that_were_not_read(void **state) {
    (void)state;
#define HEADERS "#include <opencv2/core.hpp>\n#include \"cuda_runtime.h\"\n#include \"../util.h\"\n"
    assert_assumes(HEADERS FILL MAIN("n = usual_size();"),
                   "not in the file's folder or under -I: ../util.h. To allow '..', give -I");
    Opened opened = open_kernel(HEADERS FILL MAIN(""), NULL);
    assert_string_equal(assumptions_of(&opened).text, "");
    close_kernel(&opened);
}

int main(void) {
    need_compiler();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_helper_changes_what_it_takes_by_reference),
        cmocka_unit_test(a_value_that_may_have_changed_is_a_stated_guess),
        cmocka_unit_test(so_is_one_that_input_reaches),
        cmocka_unit_test(so_is_one_that_code_which_is_not_followed_changes),
        cmocka_unit_test(macros_arrays_and_lists_give_their_values),
        cmocka_unit_test(a_launch_that_only_a_later_iteration_makes_is_marked),
        cmocka_unit_test(a_switch_reaches_its_default_or_falls_through),
        cmocka_unit_test(a_call_that_returns_early_launches_nothing),
        cmocka_unit_test(the_program_is_compiled_as_by_nvcc_on_linux),
        cmocka_unit_test(a_lambdas_pointer_may_have_any_offset),
        cmocka_unit_test(an_argument_is_not_shown_as_a_constant_of_its_name),
        cmocka_unit_test(pointers_into_one_buffer_are_said_to_be_parted),
        cmocka_unit_test(what_cannot_change_a_value_leaves_it_known),
        cmocka_unit_test(a_launch_of_one_block_does_not_hide_the_one_before_it),
        cmocka_unit_test(a_constant_may_be_of_a_type_that_stands_for_float),
        cmocka_unit_test(a_default_stands_where_the_command_line_could_change_it),
        cmocka_unit_test(host_code_knows_no_architecture),
        cmocka_unit_test(the_standard_library_does_not_lose_a_launch),
        cmocka_unit_test(an_offset_is_followed_through_variables_and_calls),
        cmocka_unit_test(a_volumes_pitch_is_that_of_the_allocation),
        cmocka_unit_test(a_neighbours_variable_is_no_call),
        cmocka_unit_test(two_unknown_values_are_not_taken_to_be_equal),
        cmocka_unit_test(a_constructor_gives_its_values),
        cmocka_unit_test(what_a_method_may_have_set_is_a_stated_guess),
        cmocka_unit_test(a_launchers_types_need_not_compile),
        cmocka_unit_test(a_shape_may_stand_at_file_scope),
        cmocka_unit_test(a_guess_names_the_headers_that_were_not_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
