/* What the explorer spends: bytes on the link, launches on the GPU, and CPU time. */
#include "session.h"

#include "coalex/clock.h"
#include "support/knob_walk.h"

#include <string.h>
#include <sys/param.h>
#include <time.h>

/* That nothing happens can only be seen by watching for a while. */
#define QUIET_SECONDS 0.5
#define FRAME_SECONDS 0.01

enum {
    FIRST_FRAME_BYTES = 5000,
    KEY_BYTES = 2500,
    UNREPEATED_KEY_BYTES = 3500,
    WALK_KEYS = 160,
    VERDICT_ROW = 21
};

static void use_logging_double(Session *session) {
    use_double(session);
    scratch_write(&session->folder, "work", "");
    change_environment(session, "DOUBLE_LOG=work");
}

static int launches(const Session *session) {
    char *log = scratch_read(&session->folder, "work");
    int count = 0;
    for (const char *at = log; at && (at = strstr(at, "queue")); at++)
        count++;
    free(log);
    return count;
}

static int launches_once_idle(Session *session) {
    int before = 0;
    do {
        before = launches(session);
        pty_await_quiet(session->pty, QUIET_SECONDS);
    } while (launches(session) != before);
    return before;
}

static int64_t cpu_nanoseconds(const Session *session) {
    clockid_t clock = 0;
    struct timespec used;
    assert_int_equal(clock_getcpuclockid(pty_pid(session->pty), &clock), 0);
    assert_int_equal(clock_gettime(clock, &used), 0);
    return used.tv_sec * INT64_C(1000000000) + used.tv_nsec;
}

static void start_settled(Session *session) {
    use_logging_double(session);
    start(session, NULL);
    expect(session, "Measured ");
    launches_once_idle(session);
}

static void the_first_frame_suits_a_slow_link(void **state) {
    Session *session = *state;
    start(session, WORDS("--stride", "2"));
    const char *sent = pty_raw(session->pty).text, *end = strstr(sent, "quit");
    assert_non_null(end);
    assert_in_range(end - sent, 1, FIRST_FRAME_BYTES);
}

typedef struct {
    const char *terminal;
    bool live, plots, mute, brief;
    size_t most_bytes;
} Walk;

static void await_setting(Session *session, const KnobStep *step, const Setting *setting) {
    Word value = control_words(step->control, control_value(setting, step->control));
    expect(session, word_format(" %s]", value.text).text);
}

/* The verdict comes last, or else the plot loses its count of points. */
static void await_last_frame(Session *session, const Walk *walk) {
    if (walk->live) {
        expect(session, "Measuring");
        expect(session, "Measured ");
    }
    pty_await_quiet(session->pty, FRAME_SECONDS);
    if (walk->plots)
        expect(session, "by stride ─");
    while (!walk->plots && pty_cell(session->pty, 1, VERDICT_ROW).glyph == ' ')
        assert_true(pty_step(session->pty, clock_seconds() + PATIENCE_SECONDS));
    pty_await_quiet(session->pty, FRAME_SECONDS);
}

static size_t bytes_of_step(Session *session, const Walk *walk, const KnobStep *step,
                            const Setting *before) {
    char key = control_key(step->control);
    press(session, (char[]){key, '\0'}, word_format("[%c ", key).text);
    await_setting(session, step, before);
    pty_await_quiet(session->pty, FRAME_SECONDS);
    size_t sent = pty_raw(session->pty).length;
    pty_send(session->pty, step->direction > 0 ? PTY_UP : PTY_DOWN);
    await_setting(session, step, &step->setting);
    await_last_frame(session, walk);
    return pty_raw(session->pty).length - sent;
}

static void take_walk(Session *session, Walk walk) {
    if (walk.live)
        use_double(session);
    change_environment(session, walk.terminal);
    session->pty =
        pty_start(session_program(session, walk.live ? NULL : WORDS("--replay", "h100")), 80, 24);
    if (walk.mute)
        pty_mute(session->pty);
    expect(session, walk.live ? "Measured " : "Recorded ");
    if (walk.plots)
        press(session, "S", "by stride ─");
    Setting setting = {.knobs = knobs_initial()};
    size_t most = 0;
    for (int i = 0; i < (walk.brief ? WALK_KEYS / 3 : WALK_KEYS); i++) {
        KnobStep step = knob_walk_step(setting, WALK_KEYS + i);
        size_t bytes = bytes_of_step(session, &walk, &step, &setting);
        if (bytes > walk.most_bytes)
            fail_msg("key %d took %zu bytes, to\n%s", i, bytes, pty_screen(session->pty));
        most = MAX(most, bytes);
        setting = step.setting;
    }
    print_message("most bytes for a key: %zu\n", most);
}

static void every_measured_key_suits_a_slow_link(void **state) {
    take_walk(*state, (Walk){"TERM=xterm-256color", .live = true, .most_bytes = KEY_BYTES});
}

static void every_measured_key_suits_a_slow_link_in_tmux(void **state) {
    take_walk(*state,
              (Walk){"TERM=tmux-256color", .live = true, .brief = true, .most_bytes = KEY_BYTES});
}

static void every_replayed_key_suits_a_slow_link(void **state) {
    take_walk(*state, (Walk){"TERM=xterm-256color", .most_bytes = KEY_BYTES});
}

static void every_key_under_a_plot_suits_a_slow_link(void **state) {
    take_walk(*state, (Walk){"TERM=tmux-256color", .plots = true, .most_bytes = KEY_BYTES});
}

static void a_terminal_that_may_not_repeat_is_not_asked_to(void **state) {
    Session *session = *state;
    take_walk(session,
              (Walk){"TERM=tmux-256color", .mute = true, .most_bytes = UNREPEATED_KEY_BYTES});
    const char *sent = strstr(pty_raw(session->pty).text, "coalex");
    while ((sent = strstr(sent + 1, "\033[")))
        assert_int_not_equal(sent[2 + strspn(sent + 2, "0123456789")], 'b');
}

/* Neighbouring kernels compile for a while after the start, so stillness may take a few looks. */
static void an_idle_explorer_sends_nothing_and_uses_no_cpu(void **state) {
    Session *session = *state;
    start_settled(session);
    bool still = false;
    for (int look = 0; !still && look * QUIET_SECONDS < PATIENCE_SECONDS; look++) {
        size_t bytes = pty_raw(session->pty).length;
        int64_t cpu = cpu_nanoseconds(session);
        pty_await_quiet(session->pty, 2 * QUIET_SECONDS);
        still = pty_raw(session->pty).length == bytes && cpu_nanoseconds(session) == cpu;
    }
    assert_true(still);
}

static void a_resize_never_measures_again(void **state) {
    Session *session = *state;
    start_settled(session);
    int before = launches(session);
    assert_true(before > 0);
    pty_resize(session->pty, 140, 44);
    expect(session, "DRAM, in theory");
    assert_int_equal(launches_once_idle(session), before);
}

/* Without a shell that controls jobs, the kernel would ignore the stop. */
static void control_z_restores_the_terminal_and_rests_the_gpu(void **state) {
    Session *session = *state;
    use_logging_double(session);
    Program shell = session_program(
        session, WORDS("-c", "set -m; \"$COALEX\"; echo At the shell; read -r line; fg"));
    shell.program = "bash";
    session->pty = pty_start(shell, 80, 24);
    expect(session, "Measured ");
    press(session, "SoS", "by stride");
    press(session, "\032", "At the shell");
    assert_true(pty_is_restored(session->pty));
    pty_await_quiet(session->pty, QUIET_SECONDS);
    int before = launches(session);
    pty_await_quiet(session->pty, QUIET_SECONDS);
    assert_int_equal(launches(session), before);
    press(session, PTY_ENTER, "q quit");
    assert_false(pty_is_restored(session->pty));
    press(session, "+", "[o offset 1]");
    expect(session, "Measuring");
    expect(session, "Measured ");
    assert_true(launches(session) > before);
    quit(session);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SESSION_TEST(the_first_frame_suits_a_slow_link),
        SESSION_TEST(every_measured_key_suits_a_slow_link),
        SESSION_TEST(every_measured_key_suits_a_slow_link_in_tmux),
        SESSION_TEST(every_replayed_key_suits_a_slow_link),
        SESSION_TEST(every_key_under_a_plot_suits_a_slow_link),
        SESSION_TEST(a_terminal_that_may_not_repeat_is_not_asked_to),
        SESSION_TEST(an_idle_explorer_sends_nothing_and_uses_no_cpu),
        SESSION_TEST(a_resize_never_measures_again),
        SESSION_TEST(control_z_restores_the_terminal_and_rests_the_gpu),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
