/* Kinds of terminal, their colours and their fonts. */
#include "session.h"

#include <string.h>

#define QUIET_SECONDS 0.3
#define CODE_PAGE_437 L"█▓▒░·│─▌▐■▄▀»«≈±├┤┌┐└┘┬┴┼"

static void show_grid_on(Session *session, const char *terminal) {
    change_environment(session, terminal);
    start(session, NULL);
    press(session, PTY_UP "+", "Warp 0: 3 lines");
    expect(session, "untouched");
}

/* The screen down to the grid's legend, without the header or spaces at the end of a row. */
static char *grid_cells(Session *session) {
    pty_await_quiet(session->pty, QUIET_SECONDS);
    const char *screen = strchr(pty_screen(session->pty), '\n'), *end = strstr(screen, "untouched");
    char *cells = calloc(strlen(screen) + 1, 1), *out = cells;
    for (; screen < end; screen++)
        if (*screen != ' ' || screen[strspn(screen, " ")] != '\n')
            *out++ = *screen;
    return cells;
}

static void every_terminal_gets_the_same_cells(void **state) {
    static const char *const terminals[] = {"TERM=tmux-256color", "TERM=screen", "TERM=linux",
                                            "TERM=vt100"};
    Session *session = *state;
    show_grid_on(session, "TERM=xterm-256color");
    char *expected = grid_cells(session);
    for (int i = 0; i < COUNT_OF(terminals); i++) {
        show_grid_on(session, terminals[i]);
        char *cells = grid_cells(session);
        assert_string_equal(cells, expected);
        free(cells);
        assert_lacks(pty_raw(session->pty).text, "\016"); /* shift to the alternate set */
        assert_lacks(pty_raw(session->pty).text, "$<");
    }
    free(expected);
}

static void every_view_keeps_to_code_page_437(void **state) {
    Session *session = *state;
    start_sized(session, WORDS("--elem", "12"), 140, 60);
    for (const char *key = "Op+.SGGvvvvvvvvvvPXzeSm+++T?"; *key; key++) {
        pty_send(session->pty, (char[]){*key, '\0'});
        pty_await_quiet(session->pty, QUIET_SECONDS / 5);
    }
    expect(session, "Select a knob");
    pty_await_quiet(session->pty, QUIET_SECONDS);
    const char *sent = pty_raw(session->pty).text;
    assert_lacks(sent, "\033(0");
    while (*sent) {
        wchar_t glyph = text_next(&sent);
        if (glyph > 0x7F && !wcschr(CODE_PAGE_437, glyph))
            fail_msg("U+%04X was sent", (unsigned)glyph);
    }
}

static void eight_colours_are_enough(void **state) {
    Session *session = *state;
    show_grid_on(session, "TERM=xterm");
    assert_contains(pty_raw(session->pty).text, "\033[34m");
    assert_contains(pty_raw(session->pty).text, "\033[33m");
    assert_lacks(pty_raw(session->pty).text, "38;5");
}

/* Whether a sequence starts with this digit and has more: 3 sets the text, 4 the background. */
static bool sets_colour(const char *sent, char digit) {
    for (; (sent = strstr(sent, "\033[")); sent++) {
        size_t length = strspn(sent + 2, "0123456789;");
        if (sent[2] == digit && length > 1 && sent[2 + length] == 'm')
            return true;
    }
    return false;
}

static void the_background_is_kept_and_no_color_is_honoured(void **state) {
    Session *session = *state;
    show_grid_on(session, "NO_COLOR=");
    assert_true(sets_colour(pty_raw(session->pty).text, '3'));
    assert_false(sets_colour(pty_raw(session->pty).text, '4'));
    show_grid_on(session, "NO_COLOR=1");
    assert_false(sets_colour(pty_raw(session->pty).text, '3'));
    expect(session, "██░░░░██");
}

static void control_l_repairs_the_screen(void **state) {
    Session *session = *state;
    show_grid_on(session, "TERM=xterm-256color");
    char *expected = grid_cells(session);
    Phrase intruder = phrase_format("/proc/%d/fd", pty_pid(session->pty));
    scratch_write(&intruder, "1", "\033[5;1HBroadcast message");
    expect(session, "Broadcast message");
    pty_send(session->pty, "\f");
    expect_gone(session, "Broadcast message");
    expect(session, "q quit");
    char *cells = grid_cells(session);
    assert_string_equal(cells, expected);
    free(cells);
    free(expected);
}

int main(void) {
    text_use_utf8();
    const struct CMUnitTest tests[] = {
        SESSION_TEST(every_terminal_gets_the_same_cells),
        SESSION_TEST(every_view_keeps_to_code_page_437),
        SESSION_TEST(eight_colours_are_enough),
        SESSION_TEST(the_background_is_kept_and_no_color_is_honoured),
        SESSION_TEST(control_l_repairs_the_screen),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
