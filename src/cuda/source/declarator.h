/* Finds the names within one declaration. */
#pragma once

#include "scanner.h"

/* Words before a bracket that holds no parameters. */
#define ATTRIBUTES                                                                               \
    "__align__ alignas __attribute__ __declspec __launch_bounds__ __cluster_dims__ __maxnreg__ " \
    "__builtin_align__ decltype noexcept throw"

/* One of `a`, `*b = 0` and `c[4]` in `int a, *b = 0, c[4];`. */
typedef struct {
    int name; /* a token, or NONE */
    bool is_pointer, is_array;
    TokenRun initialiser; /* with its = or brackets; empty if there is none */
} Declarator;

Declarator read_declarator(const CToken *tokens, TokenRun item);
/* Whether a statement starts with a type and a name. */
bool looks_like_declaration(const CToken *tokens, TokenRun statement);
/* What stands between the < and > of a leading `template`. Starts at NONE if there is none. */
TokenRun template_parameters(const CToken *tokens, TokenRun declaration);
/* The next token, past the template arguments of a name and what a bracket encloses. */
int step_over(const CToken *tokens, int at, int end);
/* Whether a name stands before another, or before a pointer's: `Node node`, `(Node *node,`. */
bool is_used_as_type(const CToken *name);
/* Whether a name stands after another, as it does where it is declared. */
bool follows_type(const CToken *name);
bool starts_statement(const CToken *tokens, int at);
