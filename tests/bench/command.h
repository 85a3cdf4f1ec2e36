/* Programs that the benchmark runs on pipes. Failures go to the table. */
#pragma once

#include "coalex/text.h"
#include "support/child.h"

#define COMMAND_SECONDS 20.0

/* Waits for it. False, after reporting `what` and its message, unless its status is 0. */
bool command_succeeded(Child *child, const char *what);
/* Runs coalex with `arguments`, split at spaces, in `folder`. The caller frees the child. */
Child coalex_start(const char *folder, const char *arguments);
/* A number under "measured" in the report of `coalex run ARGUMENTS`, or NAN. */
double coalex_measured(const char *folder, const char *arguments, const char *name);
