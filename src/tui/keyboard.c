#include "terminal.h"

#include <curses.h>

enum { CODE_PASTE_BEGIN = KEY_MAX + 1000, CODE_PASTE_END };

static const struct {
    int code, key;
    const char *sequences[3];
} special_keys[] = {
    {KEY_UP, INPUT_UP, {"\033[A", "\033OA"}},
    {KEY_DOWN, INPUT_DOWN, {"\033[B", "\033OB"}},
    {KEY_RIGHT, INPUT_RIGHT, {"\033[C", "\033OC"}},
    {KEY_LEFT, INPUT_LEFT, {"\033[D", "\033OD"}},
    {KEY_PPAGE, INPUT_PAGE_UP, {"\033[5~"}},
    {KEY_NPAGE, INPUT_PAGE_DOWN, {"\033[6~"}},
    {KEY_HOME, INPUT_HOME, {"\033[H", "\033OH", "\033[1~"}},
    {KEY_END, INPUT_END, {"\033[F", "\033OF", "\033[4~"}},
    {KEY_DC, INPUT_DELETE, {"\033[3~"}},
    {KEY_BTAB, INPUT_BACK_TAB, {"\033[Z"}},
    {KEY_BACKSPACE, INPUT_BACKSPACE, {NULL}},
    {KEY_ENTER, INPUT_ENTER, {NULL}},
    {CODE_PASTE_BEGIN, INPUT_PASTE_BEGIN, {"\033[200~"}},
    {CODE_PASTE_END, INPUT_PASTE_END, {"\033[201~"}},
};

void terminal_define_keys(void) {
    for (int i = 0; i < COUNT_OF(special_keys); i++)
        for (int j = 0; j < 3 && special_keys[i].sequences[j]; j++)
            define_key(special_keys[i].sequences[j], special_keys[i].code);
}

/* The tail of a sequence that nobody knows would otherwise act as keys. */
static bool skip_unknown_sequence(void) {
    int next = getch();
    if (next != '[') {
        if (next != ERR)
            ungetch(next);
        return false;
    }
    do
        next = getch();
    while (next != ERR && next < '@');
    return true;
}

int terminal_key(void) {
    wint_t code = 0;
    for (int kind = 0; (kind = get_wch(&code)) != ERR;) {
        for (int i = 0; i < COUNT_OF(special_keys) && kind == KEY_CODE_YES; i++)
            if (special_keys[i].code == (int)code)
                return special_keys[i].key;
        if (kind == OK && code != 0 && !(code == INPUT_ESCAPE && skip_unknown_sequence()))
            return code == '\n' ? INPUT_ENTER : code == '\b' ? INPUT_BACKSPACE : (int)code;
    }
    return INPUT_NONE;
}
