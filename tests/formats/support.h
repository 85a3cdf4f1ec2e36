#pragma once

#include "terminal/session.h"

#include <string.h>

void put_file(const Session *session, const char *name, const char *text);
/* `head`, `part` many times, and `tail`. */
void put_repeated(const Session *session, const char *name, const char *head, const char *part,
                  int count, const char *tail);
/* Runs a line in a shell and expects the status. Returns standard output. */
const char *run_shell(Session *session, const char *shell, const char *line, int status);
