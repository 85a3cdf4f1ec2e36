/* Types a line into a shell on a terminal, as a reader of the docs would. */
#pragma once

#include "terminal/session.h"

typedef struct {
    bool succeeded;
    bool measured; /* it launched a kernel, so its figures are the double's */
    char *output;  /* with plain newlines; the caller frees it */
} Outcome;

/* Puts coalex on the PATH, the driver's double in place of a GPU, and the user's files in the
 * session's folder. Skips the test in a build that cannot measure. */
void shell_set_up(Session *session);
/* The explorer gets q after its first frame, and a long measurement gets Ctrl-C. */
Outcome shell_run(Session *session, const char *line);
