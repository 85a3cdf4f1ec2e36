#pragma once

#include "coalex/error.h"

/* The file gets all of `text` or stays as it was. Without `replace`, an existing file fails the
 * call and sets *exists. */
bool save_text(const char *path, const char *text, bool replace, bool *exists, Error *error);
/* Writes and closes the file. */
bool write_text(int file, const char *text);
