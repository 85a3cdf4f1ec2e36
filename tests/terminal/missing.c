/* Without a driver, a GPU or NVRTC, coalex still draws, and says what is missing. */
#include "session.h"

#include <dlfcn.h>

enum { MOST_KEYS = 100 };

static void expect_grid_and_reason(Session *session, const char *reason, const char *remedy) {
    start(session, NULL);
    expect_sentence(session, reason);
    expect_sentence(session, remedy);
    press(session, PTY_UP, "Warp 0: 2 lines, 8 sectors");
    quit(session);
    expect_refusal(session, WORDS("run"), 1, WORDS(reason, remedy));
    assert_contains(run(session, WORDS("model"), NULL, 0), "Warp 0: 1 line, 4 sectors");
}

static void no_driver(void **state) {
    if (!build_can_measure() || dlopen("libcuda.so.1", RTLD_LAZY))
        skip();
    expect_grid_and_reason(*state, "libcuda.so.1 was not found", "install the driver");
}

static void no_gpu(void **state) {
    use_double(*state);
    change_environment(*state, "DOUBLE_DEVICES=0");
    change_environment(*state, "CUDA_VISIBLE_DEVICES");
    expect_grid_and_reason(*state, "the NVIDIA driver sees none", "nvidia-smi");
}

static void a_key_finds_a_gpu_that_has_come(void **state) {
    Session *session = *state;
    use_double_once_installed(session);
    start(session, NULL);
    expect(session, "NO GPU: RECORDED");
    press(session, "p+", "0.50x");
    install_double(session);
    for (int keys = 0; !pty_await(session->pty, "LIVE", PATIENCE_SECONDS / MOST_KEYS); keys++) {
        assert_in_range(keys, 0, MOST_KEYS);
        pty_send(session->pty, "s");
    }
    expect(session, "Measured ");
    expect(session, "the pin");
    assert_lacks(pty_screen(session->pty), "stride 1");
    assert_lacks(pty_screen(session->pty), "H100");
    quit(session);
}

static void a_vain_attempt_leaves_the_screen_alone(void **state) {
    Session *session = *state;
    start(session, NULL);
    expect(session, "NO GPU: RECORDED");
    size_t sent = pty_raw(session->pty).length;
    press(session, "X", "compare only these rows");
    press(session, "z+", "[s stride 2]");
    expect(session, "0.50x");
    assert_lacks(pty_raw(session->pty).text + sent, "Measuring");
    quit(session);
}

static void no_nvrtc(void **state) {
    use_double(*state);
    change_environment(*state, "COALEX_NVRTC=/nonexistent");
    expect_grid_and_reason(*state, "COALEX_NVRTC names /nonexistent", "unset it");
}

static void no_toolkit_in_the_build(void **state) {
    if (build_can_measure())
        skip();
    expect_grid_and_reason(*state, "cannot measure", "CUDA Toolkit");
}

static void no_such_device(void **state) {
    use_double(*state);
    change_environment(*state, "DOUBLE_DEVICES=2");
    expect_refusal(*state, WORDS("run", "--device", "2"), 2, WORDS("no GPU 2", "0 to 1"));
}

static void a_sweep_without_a_gpu_fails(void **state) {
    Session *session = *state;
    run(session, WORDS("sweep", "--vary", "stride=1,2"), NULL, 1);
    assert_contains(session->child.err.text, "coalex: ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(no_driver),
        SESSION_TEST(no_gpu),
        SESSION_TEST(no_nvrtc),
        SESSION_TEST(no_toolkit_in_the_build),
        SESSION_TEST(a_key_finds_a_gpu_that_has_come),
        SESSION_TEST(a_vain_attempt_leaves_the_screen_alone),
        SESSION_TEST(no_such_device),
        SESSION_TEST(a_sweep_without_a_gpu_fails),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
