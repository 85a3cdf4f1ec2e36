/* Compiles one kernel of a unit, with what it needs and no more. */
#pragma once

#include "compiler_process.h"
#include "writer.h"

/* What else is learnt of one kernel. */
typedef struct {
    bool *named;    /* for each symbol: the kernel's code names it. The caller provides it */
    char *assembly; /* as from ptx_assemble, or NULL. The caller frees it */
} KernelExtras;

/* `declaration` is NONE where macros hide the kernels: all are compiled then, without `extras`.
 * `instance` is "tile<16>". Gives PTX, which the caller frees. */
char *compile_kernel(const Unit *unit, int declaration, const char *instance,
                     const Overrides *overrides, const CompileTarget *target, KernelExtras *extras,
                     CompileFailure *failure);

typedef enum { ANY_HEADERS, QUOTED_HEADERS } HeaderChoice;

/* "; not in the file's folder or under -I: util.h", to end a sentence with. Empty if only the
 * system's headers were passed over. */
Phrase missing_headers(const Unit *unit, HeaderChoice choice);
