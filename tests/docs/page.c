#include "page.h"

#include "support/child.h"

#include <string.h>

#define FENCE "```"

static int line_of(const Page *page, const char *place) {
    int line = 1;
    for (const char *at = page->text; at < place; at++)
        line += *at == '\n';
    return line;
}

bool page_next(Page *page, Snippet *snippet) {
    const char *opening = strchr(page->cursor, '`');
    if (!opening)
        return false;
    size_t ticks = strspn(opening, "`");
    *snippet = (Snippet){.fenced = ticks >= strlen(FENCE)};
    const char *start = opening + ticks;
    if (snippet->fenced) {
        snippet->language = word_format("%.*s", (int)strcspn(start, " \n"), start);
        start = strchrnul(start, '\n');
        start += *start != '\0';
    }
    const char *end = memmem(start, strlen(start), opening, ticks);
    support_require(end != NULL,
                    phrase_format("an end to the code on line %d", line_of(page, opening)).text);
    snippet->line = line_of(page, start);
    snippet->text = strndup(start, (size_t)(end - start));
    support_require(snippet->text != NULL, "strndup");
    for (char *at = snippet->text; !snippet->fenced && (at = strchr(at, '\n'));)
        *at = ' ';
    page->cursor = end + ticks;
    return true;
}
