/* Editing the bottom line. */
#include "explorer.h"

#include <string.h>
#include <wctype.h>

static void set_text(Prompt *prompt, const char *text) {
    text_clean_line(prompt->text, sizeof prompt->text, text);
    prompt->cursor = (int)strlen(prompt->text);
    prompt->edited = true;
}

void prompt_open(Explorer *explorer, const PromptKind *kind, const char *label, const char *text) {
    explorer->once_counted = NULL;
    explorer->prompt = (Prompt){.kind = kind, .label = word_format("%s", label)};
    set_text(&explorer->prompt, text);
}

static int step_character(const Prompt *prompt, int at, int direction) {
    if (direction < 0 ? at == 0 : prompt->text[at] == '\0')
        return at;
    do
        at += direction;
    while (at > 0 && (prompt->text[at] & 0xC0) == 0x80);
    return at;
}

static void erase(Prompt *prompt, int from, int to) {
    memmove(prompt->text + from, prompt->text + to, strlen(prompt->text + to) + 1);
    prompt->cursor = from;
    prompt->edited = true;
}

static void insert(Explorer *explorer, int key) {
    Prompt *prompt = &explorer->prompt;
    char plain[8];
    text_clean_line(plain, sizeof plain, word_format("%lc", (wint_t)key).text);
    size_t length = strlen(plain);
    char *at = prompt->text + prompt->cursor;
    if (strlen(prompt->text) + length >= sizeof prompt->text) {
        explorer_notify(explorer, "The line is full; E edits a pattern of any length.");
        return;
    }
    memmove(at + length, at, strlen(at) + 1);
    for (size_t i = 0; i < length; i++)
        at[i] = plain[i];
    prompt->cursor += (int)length;
    prompt->edited = true;
}

/* A pasted line's comment would swallow the lines after it. */
static void join_pasted_line(Explorer *explorer) {
    Prompt *prompt = &explorer->prompt;
    const char *comment = strstr(prompt->text, "//");
    if (comment && comment < prompt->text + prompt->cursor)
        erase(prompt, (int)(comment - prompt->text), prompt->cursor);
    insert(explorer, ' ');
}

static int word_start(const Prompt *prompt) {
    int at = prompt->cursor;
    while (at > 0 && prompt->text[at - 1] == ' ')
        at--;
    while (at > 0 && prompt->text[at - 1] != ' ')
        at--;
    return at;
}

static void edit(Explorer *explorer, int key) {
    Prompt *prompt = &explorer->prompt;
    int at = prompt->cursor, end = (int)strlen(prompt->text);
    if (key == INPUT_LEFT || key == INPUT_RIGHT)
        prompt->cursor = step_character(prompt, at, key == INPUT_LEFT ? -1 : 1);
    else if (key == INPUT_HOME || key == CONTROL('A'))
        prompt->cursor = 0;
    else if (key == INPUT_END || key == CONTROL('E'))
        prompt->cursor = end;
    else if (key == INPUT_BACKSPACE)
        erase(prompt, step_character(prompt, at, -1), at);
    else if (key == INPUT_DELETE || key == CONTROL('D'))
        erase(prompt, at, step_character(prompt, at, 1));
    else if (key == CONTROL('U') || key == CONTROL('W'))
        erase(prompt, key == CONTROL('U') ? 0 : word_start(prompt), at);
    else if (key == CONTROL('K'))
        erase(prompt, at, end);
    else if ((key == INPUT_UP || key == INPUT_TAB) && *prompt->recalled)
        set_text(prompt, prompt->recalled);
    else if (key < INPUT_UP && iswprint((wint_t)key))
        insert(explorer, key);
}

void prompt_settle(Explorer *explorer) {
    Prompt *prompt = &explorer->prompt;
    if (!prompt->kind || !prompt->edited)
        return;
    prompt->edited = prompt->confirmed = false;
    if (prompt->kind->changed)
        prompt->kind->changed(explorer);
}

void prompt_press(Explorer *explorer, int key) {
    Prompt *prompt = &explorer->prompt;
    explorer->once_counted = NULL; /* it was for the text as it stood */
    if (explorer->pasting && (key == INPUT_ENTER || key == INPUT_TAB)) {
        join_pasted_line(explorer);
    } else if (key == INPUT_ENTER || (key == INPUT_ESCAPE && !explorer->pasting)) {
        prompt->confirmed &= !prompt->edited;
        prompt->edited = false;
        bool is_blank = prompt->text[strspn(prompt->text, " ")] == '\0';
        if (key == INPUT_ESCAPE || is_blank || prompt->kind->accept(explorer)) {
            prompt->kind = NULL;
            drop_preview(explorer);
        }
    } else {
        edit(explorer, key);
    }
}
