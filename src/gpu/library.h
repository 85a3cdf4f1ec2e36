/* CUDA's libraries are opened at run time, so that coalex starts on a machine without them. */
#pragma once

#include "coalex/error.h"

#include <stddef.h>

typedef struct {
    const char *name;
    size_t offset; /* of its pointer in the table of functions */
} LibraryFunction;

/* Returns the name of a function that the library lacks, or NULL. */
const char *library_bind(void *library, const LibraryFunction *functions, int count, void *table);
