/* Writes a unit's tokens as the text that the compiler gets. Comments never reach it, nor any
 * directive that unit_read left out. */
#pragma once

#include "selection.h"

/* A value that the user chose for one of the file's constants, or for one that it lacks. */
typedef struct {
    int symbol;
    int64_t value;
} Override;

typedef struct {
    Override items[MAX_KERNEL_CONTROLS];
    int count;
} Overrides;

typedef struct {
    FILE *out;
    const Selection *selection;
    const Overrides *overrides;
    /* The compiler's messages give a token's own file and line, unless this is set. Then they give
     * it as the line, in the file PIECE_FILE. */
    int piece;
    int file, line, column; /* where the compiler takes the text to be; line 0 if nowhere */
    int passed;             /* the directives before this token have been written */
    bool for_host;          /* its directives must find no __CUDA_ARCH__ */
    bool keeps_methods;     /* the host's, which are otherwise left out */
} Writer;

#define PIECE_FILE "/coalex/piece"
#define KERNEL_TYPE "coalex_kernel_type_%d" /* by the token of the kernel's name */
#define NUMBERED_FILE "/coalex/file"

/* As the compiler knows one of the unit's files. */
Word numbered_file(int file);
/* What the tokens need before them, such as the constants that the file lacks. */
void write_preamble(Writer *writer);
void write_piece(Writer *writer, int piece);
void write_text(Writer *writer, const char *format, ...) PRINTF_LIKE(2);
/* The directives before a token, as far as they have not been written. */
void write_directives(Writer *writer, int before);
/* With the directives before and among them. */
void write_tokens(Writer *writer, TokenRun tokens);
void write_declaration(Writer *writer, const Declaration *declaration);
/* Declares KERNEL_TYPE as the kernel's type, with its template's parameters. A cast to that tells
 * it from other functions of its name. */
void write_kernel_type(Writer *writer, const Declaration *kernel);
