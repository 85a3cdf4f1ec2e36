/* The build runs `coalex TEMPLATE_ARGUMENT FROM TO` on the templates in src/package, so that the
 * manual page and the completions come from the program's own tables. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#define TEMPLATE_ARGUMENT "--fill-template"

/* Copies a file, with a list in place of each line such as @flags@. Reports its own failure. */
bool template_fill(const char *from, const char *to);

/* In scdoc. */
void manual_write_commands(FILE *out);
void manual_write_knobs(FILE *out);
void manual_write_flags(FILE *out);
void manual_write_keys(FILE *out);
void manual_write_gallery(FILE *out);

/* Lines of CONTEXT WORD DESCRIPTION, to stand within single quotes in bash, zsh or fish.
 * CONTEXT is `coalex`, a subcommand, or a flag that takes a value. WORD may come next there;
 * @file stands for any file, and @value for what cannot be listed. */
void completion_write_table(FILE *out);
