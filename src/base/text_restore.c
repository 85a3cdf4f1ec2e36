/* Gives a cleaned text back the bytes that its file had. */
#include "coalex/base/list.h"
#include "coalex/base/text.h"

#include <stdlib.h>
#include <string.h>

/* Without its line end. */
typedef struct {
    const char *bytes;
    int length;
    char *clean;
} Line;

typedef struct {
    LIST(Line) lines;
    int next; /* the likeliest to be wanted */
} Original;

static bool read_lines(Original *original, const char *bytes) {
    while (*bytes) {
        size_t length = strcspn(bytes, "\r\n");
        char *own = strndup(bytes, length);
        Line line = {bytes, (int)length, own ? text_clean(own) : NULL};
        free(own);
        if (!line.clean || !LIST_ADD(original->lines, line)) {
            free(line.clean);
            return false;
        }
        bytes += length;
        bytes += *bytes == '\r';
        bytes += *bytes == '\n';
    }
    return true;
}

/* NULL for a line that is new or changed. */
static const Line *find_line(Original *original, const char *text, size_t length) {
    for (int i = 0; i < original->lines.count; i++) {
        int number = (original->next + i) % original->lines.count;
        const Line *line = &original->lines.items[number];
        if (strncmp(line->clean, text, length) == 0 && line->clean[length] == '\0') {
            original->next = number + 1;
            return line;
        }
    }
    return NULL;
}

static void write_lines(FILE *out, const char *text, Original *original, const char *line_end) {
    while (*text) {
        size_t length = strcspn(text, "\n");
        const Line *kept = find_line(original, text, length);
        fwrite(kept ? kept->bytes : text, 1, kept ? (size_t)kept->length : length, out);
        text += length;
        if (*text == '\n') {
            fputs(line_end, out);
            text++;
        }
    }
}

char *text_restored(const char *text, const char *bytes, Error *error) {
    size_t mark =
        strncmp(bytes, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0 ? strlen(BYTE_ORDER_MARK) : 0;
    Original original = {0};
    TextBuffer buffer;
    char *restored = NULL;
    if ((read_lines(&original, bytes + mark) || error_no_memory(error)) &&
        text_buffer_begin(&buffer, error)) {
        fwrite(bytes, 1, mark, buffer.out);
        write_lines(buffer.out, text, &original, strstr(bytes, "\r\n") ? "\r\n" : "\n");
        restored = text_buffer_end(&buffer, error);
    }
    for (int i = 0; i < original.lines.count; i++)
        free(original.lines.items[i].clean);
    free(original.lines.items);
    return restored;
}
