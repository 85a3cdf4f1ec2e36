#include "ini_text.h"

#include <ini.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *rest;
    int line, failed_line;
    IniTaker *take;
    void *context;
    Error cause;
} Reading;

/* Without a comment or the spaces at its end. */
static int content_length(const char *line) {
    int length = 0;
    for (int i = 0; line[i] && line[i] != '\n'; i++) {
        if (strchr("#;", line[i]) && (i == 0 || line[i - 1] == ' '))
            break;
        length = line[i] == ' ' ? length : i + 1;
    }
    return length;
}

/* inih would cut a long comment into two lines, and join an indented key to the one above. */
static char *next_line(char *line, int size, void *stream) {
    Reading *reading = stream;
    if (!*reading->rest || reading->failed_line)
        return NULL;
    reading->line++;
    const char *start = reading->rest + strspn(reading->rest, " "), *end = strchrnul(start, '\n');
    reading->rest = end + (*end != '\0');
    if (snprintf(line, (size_t)size, "%.*s\n", content_length(start), start) < size)
        return line;
    reading->failed_line = reading->line;
    error_input(&reading->cause, "an entry can be at most %d bytes long", size - 2);
    return NULL;
}

static int take_entry(void *user, const char *section, const char *name, const char *value) {
    (void)section;
    Reading *reading = user;
    if (!reading->take(reading->context, name, value ? value : "", &reading->cause))
        reading->failed_line = reading->line;
    return !reading->failed_line;
}

bool ini_text_read(const char *text, const char *origin, IniTaker *take, void *context,
                   Error *error) {
    char *clean = text_clean(text);
    if (!clean)
        return error_no_memory(error);
    for (char *tab = clean; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    Reading reading = {.rest = clean, .take = take, .context = context};
    int line = ini_parse_stream(next_line, &reading, take_entry, &reading);
    free(clean);
    if (line != 0 && line != reading.failed_line)
        return error_input(error, "%s:%d: expected NAME = VALUE or [SECTION]", origin, line);
    return !reading.failed_line ||
           error_input(error, "%s:%d: %s", origin, reading.failed_line, reading.cause.message);
}
