#include "terminal.h"

#include "coalex/tui.h"
#include "signals.h"

#include <curses.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define PASTE_ON "\033[?2004h"
#define PASTE_OFF "\033[?2004l"

enum { ESCAPE_MILLISECONDS = 15 };

static struct {
    SCREEN *screen;
    FILE *in;
    bool ascii;
    attr_t attributes[ROLE_COUNT];
} terminal;

bool tui_possible(void) {
    const char *type = getenv("TERM");
    if (!isatty(STDOUT_FILENO) || (type && strcmp(type, "dumb") == 0))
        return false;
    return isatty(STDIN_FILENO) || tcgetpgrp(STDOUT_FILENO) > 0;
}

static void send_raw(const char *sequence) {
    fputs(sequence, stdout);
    fflush(stdout);
}

static void choose_attributes(void) {
    const char *no_colour = getenv("NO_COLOR");
    bool coloured = !(no_colour && *no_colour) && has_colors() && start_color() == OK &&
                    use_default_colors() == OK;
    for (int role = 0; role < ROLE_COUNT; role++) {
        const RoleStyle *style = &role_styles[role];
        int colour = !coloured ? -1 : COLORS == 256 ? style->colour : style->basic_colour;
        bool reverse = style->reverse && (coloured || style->colour < 0);
        attr_t attributes = (style->bold ? A_BOLD : 0) | (reverse ? A_REVERSE : 0);
        if (colour >= 0 && init_pair((short)(role + 1), (short)colour, -1) == OK)
            attributes |= COLOR_PAIR(role + 1);
        terminal.attributes[role] = attributes;
    }
}

static const char *capability(const char *name) {
    const char *sequence = tigetstr(name);
    return sequence && !strstr(sequence, "$<") ? sequence : "";
}

/* A server often lacks the entry of a new terminal, and those all understand xterm's. */
static SCREEN *open_screen(void) {
    const char *types[] = {getenv("TERM"), "xterm-256color", "xterm", "vt100"};
    SCREEN *screen = NULL;
    for (int i = 0; i < COUNT_OF(types) && !screen; i++)
        screen = types[i] ? newterm(types[i], stdout, terminal.in) : NULL;
    return screen;
}

bool terminal_open(bool ascii, Error *error) {
    terminal.ascii = ascii;
    terminal.in = isatty(STDIN_FILENO) ? stdin : fopen("/dev/tty", "re");
    if (!terminal.in)
        return error_work(error, "cannot open the terminal for keys");
    signals_catch(fileno(terminal.in));
    if (!(terminal.screen = open_screen()))
        return error_work(error, "no terminal description was found; install ncurses-base");
    cbreak();
    noecho();
    nonl();
    nodelay(stdscr, TRUE);
    keypad(stdscr, TRUE);
    leaveok(stdscr, TRUE);
    typeahead(-1);
    set_escdelay(ESCAPE_MILLISECONDS);
    terminal_define_keys();
    choose_attributes();
    curs_set(0);
    signals_restore_on_crash(phrase_format("\033[m%s%s%s" PASTE_OFF, capability("rmkx"),
                                           capability("cnorm"), capability("rmcup"))
                                 .text);
    send_raw(PASTE_ON);
    return true;
}

int terminal_close(void) {
    terminal_leave();
    delscreen(terminal.screen);
    if (terminal.in != stdin)
        fclose(terminal.in);
    return signals_release();
}

int terminal_input_file(void) {
    return fileno(terminal.in);
}

Canvas terminal_canvas(void) {
    return canvas_new(COLS, LINES);
}

void terminal_show(Canvas canvas) {
    for (int y = 0; y < canvas.height; y++) {
        for (int x = 0; x < canvas.width; x++) {
            Cell cell = canvas_cell(canvas, x, y);
            wchar_t glyph[] = {terminal.ascii ? glyph_in_ascii(cell.glyph) : cell.glyph, 0};
            /* A blank needs no colour, and each change of colour costs bytes on a slow link. */
            bool blank = glyph[0] == ' ' && !role_styles[cell.role].reverse;
            attr_t attributes = terminal.attributes[blank ? ROLE_TEXT : cell.role];
            cchar_t character;
            if (glyph[0] && setcchar(&character, glyph, attributes & ~A_COLOR,
                                     (short)PAIR_NUMBER((int)attributes), NULL) == OK)
                mvadd_wch(y, x, &character);
        }
    }
    refresh();
}

void terminal_repair(void) {
    clearok(curscr, TRUE);
}

static void follow_size(void) {
    struct winsize size;
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0)
        resize_term(size.ws_row, size.ws_col);
    terminal_repair();
}

void terminal_leave(void) {
    endwin();
    send_raw(PASTE_OFF);
}

void terminal_return(void) {
    reset_prog_mode();
    follow_size();
    send_raw(PASTE_ON);
}

void terminal_suspend(void) {
    terminal_leave();
    signals_stop_self();
    terminal_return();
}

TerminalState terminal_wait(struct pollfd other, bool busy) {
    struct pollfd watches[] = {{terminal_input_file(), POLLIN, 0}, other};
    SignalKind signal = signals_poll(watches, COUNT_OF(watches), busy);
    if (signal == SIGNAL_END || watches[0].revents & (POLLHUP | POLLERR | POLLNVAL))
        return TERMINAL_GONE;
    if (signal == SIGNAL_RESIZE)
        follow_size();
    return signal == SIGNAL_RESIZE ? TERMINAL_RESIZED
           : signal == SIGNAL_STOP ? TERMINAL_SUSPENDING
                                   : TERMINAL_FINE;
}

/* OSC 52 takes base64. */
void terminal_copy(const char *text) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    size_t length = strlen(text);
    fputs("\033]52;c;", stdout);
    for (size_t at = 0; at < length; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < length ? (unsigned char)text[at + i] : 0);
        for (size_t i = 0; i < 4; i++)
            putchar(at + i <= length ? digits[bits >> (18 - 6 * i) & 63] : '=');
    }
    send_raw("\a");
}
