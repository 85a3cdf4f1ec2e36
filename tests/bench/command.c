#include "command.h"

#include "table.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { MOST_WORDS = 32 };

bool command_succeeded(Child *child, const char *what) {
    child_finish(child, COMMAND_SECONDS);
    const char *message = child->status == STATUS_TIMED_OUT ? "timed out" : child->err.text;
    if (child->status != 0)
        table_failure("%s: %.*s (status %d)", what, (int)strcspn(message, "\n"), message,
                      child->status);
    return child->status == 0;
}

Child coalex_start(const char *folder, const char *arguments) {
    Phrase text = phrase_format("%s", arguments);
    const char *words[MOST_WORDS + 1] = {0};
    char *rest = NULL;
    for (int i = 0; i < MOST_WORDS; i++)
        if (!(words[i] = strtok_r(i ? NULL : text.text, " ", &rest)))
            break;
    return child_start((Program){.arguments = words, .folder = folder}, NULL);
}

double coalex_measured(const char *folder, const char *arguments, const char *name) {
    Child run = coalex_start(folder, phrase_format("run --format json %s", arguments).text);
    json_t *report = command_succeeded(&run, arguments) ? json_loads(run.out.text, 0, NULL) : NULL;
    const json_t *number = json_object_get(json_object_get(report, "measured"), name);
    double value = json_is_number(number) ? json_number_value(number) : NAN;
    json_decref(report);
    child_free(&run);
    return value;
}
