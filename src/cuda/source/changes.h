/* Where host code changes a variable. */
#pragma once

#include "unit.h"

typedef enum {
    CHANGE_NONE = 0,
    CHANGE_ASSIGNED = 1,
    CHANGE_BY_HELPER = 2, /* a function or macro of the file may assign to it, as a method may */
    CHANGE_UNKNOWN = 4,   /* its address is taken, or it is read from the input */
} ChangeKind;

typedef struct {
    ChangeKind kind;
    TokenRun variable; /* with its members */
} Change;

/* Once, before change_at. */
void unit_prepare_changes(Unit *unit);
/* Of the variable whose name is at `at`. */
Change change_at(const Unit *unit, int at);
/* Whether the token stands in that argument, from 0, of a function whose name fits. */
bool is_argument_of(const CToken *tokens, int at, const char *pattern, int place);
/* For the `n` of `cudaMemcpy(target, &n, ...)`, or a listed array in its place, the last token of
 * the target; else NULL. */
const CToken *copied_to(const Unit *unit, int name);
/* Or the environment. */
bool reads_command_line(const CToken *tokens, TokenRun expression);
/* Whether an expression may add to a pointer, as `a + 1`, `&a[1]` and a function that returns
 * such do. */
bool may_move_pointer(const Unit *unit, TokenRun expression);
