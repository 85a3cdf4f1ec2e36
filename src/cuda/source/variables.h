/* Numbers that a kernel reads from memory, and not from its arguments: a __constant__ size, or a
 * struct of parameters. Their values are guesses even where the program's copy is found, since
 * other code may change them. */
#pragma once

#include "instance.h"

/* What the program copies into the variable, or to where its pointer of this name points; or NULL.
 */
const Call *copy_into(const Instance *instance, const char *name);
bool copy_is_known(const Call *copy);
/* Whether any code of the file may give it another value than its initial one. */
bool variable_is_set_elsewhere(const Instance *instance, const char *name);

typedef struct {
    const Instance *instance;
    const char *name; /* of the buffer */
    Contents kind;
    int64_t range;
} VariableGuess;

/* Fills a buffer with the fields, and adds "NAME = VALUE" to the list for each. */
bool variable_fill(const VariableGuess *guess, const Field *fields, int count,
                   BufferContents *contents, Phrase *list, Error *error);
