/* Pairs of driver, NVRTC and GPU: those that work, and what the others say. */
#include "terminal/session.h"

#include "coalex/base/library.h"
#include "coalex/compiler/nvrtc_library.h"

#include <cuda.h>
#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *loaded_path(const char *file) {
    void *library = dlopen(file, RTLD_LAZY | RTLD_NOLOAD);
    struct link_map *loaded = NULL;
    return library && dlinfo(library, RTLD_DI_LINKMAP, (void *)&loaded) == 0 ? loaded->l_name
                                                                             : NULL;
}

static void link_from_toolkit(const Session *session, const char *file) {
    Phrase target = phrase_format(TOOLKIT_LIBRARY_DIR "/%s", file);
    if (access(target.text, R_OK) != 0)
        skip();
    assert_int_equal(symlink(target.text, scratch_path(&session->folder, file).text), 0);
}

/* Left to itself, NVRTC looks for them only on the library path. */
static void nvrtc_takes_the_builtins_beside_it(void **state) {
    Session *session = *state;
    Word builtins =
        word_format("libnvrtc-builtins.so.%d.%d", CUDA_VERSION / 1000, CUDA_VERSION % 1000 / 10);
    link_from_toolkit(session, "libnvrtc.so");
    link_from_toolkit(session, builtins.text);
    setenv("COALEX_NVRTC", scratch_path(&session->folder, "libnvrtc.so").text, 1);
    bool opened = nvrtc_open(CUDA_VERSION, 0, &(Error){0});
    unsetenv("COALEX_NVRTC");
    assert_true(opened);
    assert_contains(loaded_path(builtins.text), session->folder.text);
}

static void expect_failure(Session *session, const char *change, const char *const *phrases) {
    use_double(session);
    change_environment(session, change);
    expect_refusal(session, WORDS("run"), 1, phrases);
}

static void a_gpu_newer_than_nvrtc_gets_ptx(void **state) {
    use_double(*state);
    change_environment(*state, "DOUBLE_OLD_JIT=1");
    assert_contains(run(*state, WORDS("run"), NULL, 0), "Measured");
    expect_failure(*state, "DOUBLE_ARCH=990", WORDS("error 222", "update the driver"));
    change_environment(*state, "DOUBLE_OLD_JIT");
    assert_contains(run(*state, WORDS("run"), NULL, 0), "Measured");
}

static void a_gpu_that_is_too_old_is_told_so(void **state) {
    expect_failure(*state, "DOUBLE_ARCH=35", WORDS("needs compute capability 5.0", "has 3.5"));
}

static void a_gpu_older_than_nvrtc_is_told_what_to_install(void **state) {
    enum { VOLTA = 70 };
    if (nvrtc_open(CUDA_VERSION, VOLTA, &(Error){0})) /* this machine has one that serves it */
        skip();
    expect_failure(*state, "DOUBLE_ARCH=70", WORDS("no NVRTC for this GPU", "Install CUDA"));
    assert_contains(run(*state, WORDS("doctor"), NULL, 0), "pip install");
}

static void compute_modes_are_named(void **state) {
    expect_failure(*state, "DOUBLE_MODE=2", WORDS("lets no program", "--compute-mode=DEFAULT"));
    expect_failure(*state, "DOUBLE_MODE=3", WORDS("one program at a time"));
}

static void a_driver_that_cannot_start_gets_advice(void **state) {
    expect_failure(*state, "DOUBLE_START_ERROR=803", WORDS("error 803", "reboot"));
    expect_failure(*state, "DOUBLE_START_ERROR=34", WORDS("stub", "LD_LIBRARY_PATH"));
}

static void forcing_ptx_for_other_programs_does_no_harm(void **state) {
    use_double(*state);
    change_environment(*state, "CUDA_FORCE_PTX_JIT=1");
    assert_contains(run(*state, WORDS("run"), NULL, 0), "Measured");
}

static void the_doctor_says_what_is_found_and_what_is_missing(void **state) {
    use_double(*state);
    const char *text = run(*state, WORDS("doctor"), NULL, 0);
    assert_contains(text, "GPU        Test double, compute capability 9.0");
    assert_contains(text, "libnvrtc.so");
    change_environment(*state, "COALEX_NVRTC=/nonexistent");
    text = run(*state, WORDS("doctor"), NULL, 0);
    assert_contains(text, "NVRTC      MISSING");
    assert_contains(text, "Cost: nothing is measured, and no .cu opens");
    assert_contains(text, "To get it: unset COALEX_NVRTC");
}

/* A name that the library path lacks stands for an NVRTC that only pip has put there. */
static void libraries_are_found_where_pip_and_conda_put_them(void **state) {
    static const char *const places[][3] = {
        {"VIRTUAL_ENV", "", "lib/python3.12/site-packages/nvidia/cu13/lib"},
        {"CONDA_PREFIX", "", "lib"},
        {"PATH", "/bin", "lib/python3.9/dist-packages/nvidia/cuda_nvrtc/lib"},
        {"HOME", "", WHEEL_FOLDER "/nvidia/cu13/lib"},
    };
    Session *session = *state;
    assert_int_equal(mkdir(scratch_path(&session->folder, "bin").text, S_IRWXU), 0);
    for (int i = 0; i < COUNT_OF(places); i++) {
        Word file = word_format("libwheel%d.so", i);
        Phrase path = phrase_format("%s/%s/%s", session->folder.text, places[i][2], file.text);
        for (char *slash = path.text; (slash = strchr(slash + 1, '/'));)
            mkdir(phrase_format("%.*s", (int)(slash - path.text), path.text).text, S_IRWXU);
        assert_int_equal(symlink(loaded_path("libc.so.6"), path.text), 0);
        Library library = {0};
        assert_false(library_find(&library, file.text, ""));
        Phrase before = phrase_format("%s", getenv(places[i][0]) ? getenv(places[i][0]) : "");
        setenv(places[i][0], phrase_format("%s%s", session->folder.text, places[i][1]).text, 1);
        bool found = library_find(&library, file.text, "");
        setenv(places[i][0], before.text, 1);
        assert_true(found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(nvrtc_takes_the_builtins_beside_it),
        SESSION_TEST(a_gpu_newer_than_nvrtc_gets_ptx),
        SESSION_TEST(a_gpu_that_is_too_old_is_told_so),
        SESSION_TEST(a_gpu_older_than_nvrtc_is_told_what_to_install),
        SESSION_TEST(compute_modes_are_named),
        SESSION_TEST(a_driver_that_cannot_start_gets_advice),
        SESSION_TEST(forcing_ptx_for_other_programs_does_no_harm),
        SESSION_TEST(the_doctor_says_what_is_found_and_what_is_missing),
        SESSION_TEST(libraries_are_found_where_pip_and_conda_put_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
