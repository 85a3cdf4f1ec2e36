/* Text as people write and read it. Strings are UTF-8; call text_use_utf8 first. */
#pragma once

#include "coalex/base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <wchar.h>

#define KIB (INT64_C(1) << 10)
#define MIB (INT64_C(1) << 20)
#define GIB (INT64_C(1) << 30)

#define BYTE_ORDER_MARK "\uFEFF"

/* Short strings returned by value, to be used within the calling expression or copied. */
typedef struct {
    char text[64];
} Word;
typedef struct {
    char text[512];
} Phrase;

/* Sets the process to UTF-8 with C numbers. Returns whether the user's locale is UTF-8 too. */
bool text_use_utf8(void);

/* Decodes one character and moves past it. A bad byte reads as U+FFFD. */
wchar_t text_next(const char **cursor);
/* Columns that the text takes on a terminal. */
int text_width(const char *text);

/* A copy with plain newlines, spaces, dashes and quotes, and nothing that a terminal obeys.
 * The caller frees it. NULL without memory. */
char *text_clean(const char *text);
/* The same on one line, cut to fit. */
void text_clean_line(char *out, size_t size, const char *text);
/* A cleaned text, to be saved over a file that holds `bytes`: with its line ends, and with the
 * lines that have not changed as they were. The caller frees it. */
char *text_restored(const char *text, const char *bytes, Error *error);

Word word_format(const char *format, ...) PRINTF_LIKE(1);
Phrase phrase_format(const char *format, ...) PRINTF_LIKE(1);
void phrase_append(Phrase *phrase, const char *format, ...) PRINTF_LIKE(2);
/* The same, after a comma unless the list is still empty. */
void phrase_add_item(Phrase *list, const char *format, ...) PRINTF_LIKE(2);

Word word_bytes(double bytes);                    /* "1.5 GiB" */
Word word_rough_bytes(double bytes);              /* "~300 MiB", of more than 0 */
Word word_count(double count);                    /* "8,388,608" */
Word word_estimate(double count, double margin);  /* "8,390,000": see rounded_to_margin */
Word word_plural(double count, const char *noun); /* "1 line", "2 lines" */
Word word_percent(double fraction);               /* "12.5%" */
Word word_margin(double margin);                  /* "0.3%": rounded up */
Word word_figure(double value);                   /* "3176", "97.8", "0.42" */
Word word_duration(double microseconds);          /* "338 us", "4.42 ms" */

/* A count without the digits that its relative margin makes meaningless. */
double rounded_to_margin(double count, double margin);

/* Finds the known name nearest to a mistyped one. Start from {.typed = name}. */
typedef struct {
    const char *typed;
    const char *nearest; /* NULL while nothing is near enough */
    int distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
/* "; did you mean 'name'?", or nothing. */
Phrase suggestion_phrase(const Suggestion *suggestion);

/* A string written through stdio. It must stay in place between begin and end. */
typedef struct {
    FILE *out;
    char *text;
    size_t length;
} TextBuffer;

bool text_buffer_begin(TextBuffer *buffer, Error *error);
/* Returns the string, which the caller frees, or NULL without memory. */
char *text_buffer_end(TextBuffer *buffer, Error *error);
