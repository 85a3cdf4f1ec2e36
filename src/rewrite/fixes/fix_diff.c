/* A kernel's fix as a unified diff. Its edits keep each line in its place, and its other changes
 * are `// coalex:` lines at the end, so no search for matching lines is needed. */
#include "coalex/rewrite/fix.h"

#include "coalex/base/file.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { CONTEXT_LINES = 3 };

/* What cleaning took from the user's file, and patch needs to find again. */
typedef struct {
    const char *start, *line_end;
} Saved;

typedef struct {
    const char **starts; /* and one past the last */
    int count;
    Saved saved;
} Lines;

/* `path` may be NULL. */
static Saved saved_as(const char *path) {
    Saved saved = {"", "\n"};
    Error ignored;
    if (!path || !file_is_plain(path, NULL, &ignored))
        return saved;
    char *bytes = file_read_text(path, MAX_SOURCE_BYTES, &ignored);
    if (bytes && strncmp(bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        saved.start = BYTE_ORDER_MARK;
    if (bytes && strstr(bytes, "\r\n"))
        saved.line_end = "\r\n";
    free(bytes);
    return saved;
}

static bool split_lines(const char *text, Saved saved, Lines *lines) {
    *lines = (Lines){calloc(strlen(text) + 2, sizeof *lines->starts), 0, saved};
    if (!lines->starts)
        return false;
    for (; *text; text += *text == '\n') {
        lines->starts[lines->count++] = text;
        text += strcspn(text, "\n");
    }
    lines->starts[lines->count] = text;
    return true;
}

static int line_length(const Lines *lines, int line) {
    return (int)(lines->starts[line + 1] - lines->starts[line]);
}

static bool differs(const Lines *old, const Lines *changed, int line) {
    return line >= old->count || line_length(old, line) != line_length(changed, line) ||
           memcmp(old->starts[line], changed->starts[line], (size_t)line_length(old, line)) != 0;
}

static void write_line(FILE *out, char mark, const Lines *lines, int line) {
    bool is_ended = lines->starts[line + 1][-1] == '\n';
    fprintf(out, "%c%s%.*s", mark, line == 0 ? lines->saved.start : "",
            line_length(lines, line) - is_ended, lines->starts[line]);
    fputs(is_ended ? lines->saved.line_end : "\n\\ No newline at end of file\n", out);
}

static void write_hunk(FILE *out, const Lines *old, const Lines *changed, int first, int end) {
    fprintf(out, "@@ -%d,%d +%d,%d @@\n", first + 1, MIN(end, old->count) - first, first + 1,
            end - first);
    for (int line = first; line < end; line++) {
        bool is_changed = differs(old, changed, line);
        if (line < old->count)
            write_line(out, is_changed ? '-' : ' ', old, line);
        if (is_changed)
            write_line(out, '+', changed, line);
    }
}

static void write_hunks(FILE *out, const Lines *old, const Lines *changed) {
    for (int first = 0; first < changed->count; first++) {
        if (!differs(old, changed, first))
            continue;
        int last = first;
        for (int line = first; line < changed->count && line <= last + 2 * CONTEXT_LINES; line++)
            last = differs(old, changed, line) ? line : last;
        write_hunk(out, old, changed, MAX(first - CONTEXT_LINES, 0),
                   MIN(last + 1 + CONTEXT_LINES, changed->count));
        first = last;
    }
}

/* The fix's source, and a line for each control to which it gives another value. */
static char *changed_text(const Setting *base, const Setting *fixed, Error *error) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    const char *text = kernel_file_text(fixed->kernel);
    const char *line_end = *text && text[strlen(text) - 1] != '\n' ? "\n" : "";
    fputs(text, buffer.out);
    Controls controls = setting_controls(fixed);
    for (int i = 0; i < controls.count; i++) {
        int control = controls.ids[i], old = 0;
        const char *name = control_name(fixed, control);
        Word value = control_text(fixed, control, control_value(fixed, control));
        if (!setting_find_control(base, name, &old, &(Error){0}) ||
            strcmp(value.text, control_text(base, old, control_value(base, old)).text) == 0)
            continue;
        fprintf(buffer.out, "%s// coalex: set %s=%s\n", line_end, name, value.text);
        line_end = "";
    }
    return text_buffer_end(&buffer, error);
}

static char *diff_of(const char *path, const Lines *old, const Lines *changed, Error *error) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    Phrase name;
    text_clean_line(name.text, sizeof name.text, path ? path : "kernel.cu");
    if (strchr(name.text, ' ')) /* only a tab then tells patch where the name ends */
        phrase_append(&name, "\t");
    fprintf(buffer.out, "--- %s\n+++ %s\n", name.text, name.text);
    write_hunks(buffer.out, old, changed);
    return text_buffer_end(&buffer, error);
}

char *fix_diff(const Fixes *fixes, int fix, Error *error) {
    const Setting *base = &fixes->items[0].setting;
    char *text = changed_text(base, &fixes->items[fix].setting, error), *diff = NULL;
    if (!text)
        return NULL;
    const char *path = kernel_file_path(base->kernel);
    Saved saved = saved_as(path);
    Lines old = {0}, changed = {0};
    if (split_lines(kernel_file_text(base->kernel), saved, &old) &&
        split_lines(text, saved, &changed))
        diff = diff_of(path, &old, &changed, error);
    else
        error_no_memory(error);
    free(old.starts);
    free(changed.starts);
    free(text);
    return diff;
}
