/* The declarations that some code needs, found by following its names. The compiler sees no others,
 * so host code may be as broken as it likes. */
#pragma once

#include "declarations.h"

#include "coalex/compiler/nvrtc_library.h"

typedef struct {
    const Unit *unit;
    bool for_probe; /* host declarations are taken too, and no kernel's body is followed */
    bool *named;    /* for each symbol */
    bool *taken;    /* for each declaration */
    int *pending, pending_count; /* symbols whose declarations have yet to be taken */
    Phrase foreign_names;        /* of a text, that the unit does not have; with spaces between */
} Selection;

/* Whether it succeeds or not, the selection is for selection_release. */
bool selection_start(Selection *selection, const Unit *unit, bool for_probe, Error *error);
void selection_release(Selection *selection);
void selection_name(Selection *selection, int symbol);
void selection_name_all(Selection *selection, TokenRun tokens);
/* Those of a text that is not part of the unit. */
void selection_name_text(Selection *selection, const char *text);
/* `index` is a declaration's. */
void selection_take(Selection *selection, int index);
/* Takes all that has been named, and what that names in turn. A host function's body is left to
 * the caller. */
void selection_close(Selection *selection);
/* Whether a name that is not the user's own fits a shell's pattern. */
bool selection_names_any(const Selection *selection, const char *pattern);
/* Whether kernels/source/torch.cuh stands in for PyTorch's headers. */
bool selection_uses_torch(const Selection *selection);
/* The header that kernels/source/vector_math.cuh stands in for, or NULL if the symbols need none.
 */
const char *missing_vector_header(const Unit *unit, const bool *named);
/* The #include lines of the toolkit's headers that the named symbols call for. */
void write_toolkit_includes(FILE *out, const Selection *selection);
/* The selection's text, with the options that it calls for. */
NvrtcSource selection_source(const Selection *selection, const char *text);
