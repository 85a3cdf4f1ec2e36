/* A .cu with the user's own headers, as one list of tokens cut into declarations. It does not
 * change, so threads may share it. */
#pragma once

#include "headers.h"
#include "scanner.h"

#include "coalex/cuda/kernel_file.h"

enum { FILE_MAIN, FILE_STANDARD, FILE_FLAGS, FIRST_HEADER };

typedef struct {
    char *path; /* NULL but for headers */
    char *text;
} SourceFile;

typedef enum {
    DECLARATION_MACRO,
    DECLARATION_SCOPE,     /* the opening or the end of a namespace or an extern "C" */
    DECLARATION_USING,     /* using namespace */
    DECLARATION_TYPE,      /* also an alias, of a type or a namespace */
    DECLARATION_VARIABLE,  /* or a member */
    DECLARATION_FUNCTION,  /* with or without a body */
    DECLARATION_STATEMENT, /* host code outside any function, a macro's call, or prose */
} DeclarationKind;

typedef struct {
    DeclarationKind kind;
    TokenRun tokens;
    int name;             /* the token of the first name that it declares, or NONE */
    int parameters, body; /* a function's ( and {, or NONE */
    int scope;            /* the declaration that opens its namespace, or NONE */
    bool for_device, is_kernel;
    bool is_conditional; /* it stands within an #if */
    TokenRun value;      /* what may give integer constants: a macro, or declarators */
} Declaration;

/* That a declaration declares a symbol. */
typedef struct {
    int declaration;
    int next; /* of the same symbol, or NONE */
} Definition;

/* A member function that device code cannot call. */
typedef struct {
    TokenRun tokens;
    int name, parameters, body; /* tokens, as in a Declaration */
    int owner, owner_end;       /* the name of its struct, or NONE, and the } */
} HostMethod;

typedef struct {
    CToken token;
    int definition;                  /* the latest, or NONE */
    bool marks_device, marks_kernel; /* a macro that stands for __device__, or for __global__ */
    bool ends_statement;             /* a macro that needs no semicolon after it */
    int launch_macro;                /* its one #define with a launch; else 0, or NONE */
    bool is_member;                  /* of some struct */
    bool is_value_member;            /* and no pointer */
    bool changes_members;            /* a function that may assign to one of those */
    bool has_changing_operator;      /* a struct with such an operator, or a variable of it */
    bool is_stream;                  /* as in `ifstream file(path);` */
    bool is_array;                   /* as in `Size sizes[2];` */
    bool is_listed_array;            /* as in `int sizes[] = {1, 2};` */
} Symbol;

/* One that is included, but not read. */
typedef struct {
    Phrase name;
    bool is_quoted;
} OtherHeader;

typedef struct {
    LIST(SourceFile) files;
    LIST(char *) expansions; /* of macros that launch. Their tokens have the call's line */
    CTokens tokens;          /* a C_END on either side */
    LIST(Symbol) symbols;
    void *symbol_tree;
    LIST(Declaration) declarations;
    LIST(Definition) definitions;
    LIST(HostMethod) host_methods;
    Phrase lost_lines; /* a missing header that is included within a body, or "" */
    LIST(OtherHeader) other_headers;
    int includer; /* the file in whose place it was read, or 0 */
    int caller; /* the neighbour that calls it, or 0. That and later files are only for the probe */
    bool out_of_memory;
} Unit;

typedef struct {
    const char *text;          /* clean */
    const char *path, *folder; /* may be NULL */
    const char *caller;        /* the real path of a file to read after it, or NULL */
} UnitOrigin;

/* A file that neither launches nor has a main is read in its place within a neighbour that includes
 * it, if there is one. Whether it succeeds or not, the unit is for unit_release. */
bool unit_read(Unit *unit, const UnitOrigin *origin, const KernelFlags *flags, Error *error);
void unit_release(Unit *unit);
/* NONE if the name occurs nowhere. */
int unit_symbol(const Unit *unit, const char *name, int length);
/* The same, but adds a new name. NONE if memory runs out. */
int unit_intern(Unit *unit, CToken name);

static inline bool is_callers_file(const Unit *unit, int file) {
    return unit->caller > 0 && file >= unit->caller;
}
