/* A host function's body as a tree of statements, by its braces and semicolons, and which of them
 * the values of its launches depend on. */
#pragma once

#include "changes.h"
#include "declarator.h"
#include "selection.h"

typedef enum {
    HOST_SIMPLE,
    HOST_DECLARATION,
    HOST_BLOCK,
    HOST_IF, /* its children are one statement and perhaps a HOST_ELSE */
    HOST_ELSE,
    HOST_LOOP, /* a `for` has its first clause as a child before the body */
    HOST_DO,
    HOST_SWITCH,
    HOST_LABEL,
    HOST_JUMP, /* break or continue */
    HOST_RETURN,
} HostKind;

enum { AROUND_LOOP = 1 << HOST_LOOP | 1 << HOST_DO, AROUND_SWITCH = 1 << HOST_SWITCH };

typedef struct {
    HostKind kind;
    TokenRun tokens;
    TokenRun condition; /* for a loop, all between its brackets */
    int parent, end;    /* statements; its descendants lie between it and `end` */
    bool launches;      /* it holds a launch, or a call that leads to one */
    bool skips;         /* it holds a `continue` or `return` that may pass over a launch */
    bool kept;
} HostStatement;

typedef struct {
    LIST(HostStatement) statements; /* the first is a block of them all */
    bool *needed;                   /* for each symbol */
    const Unit *unit;
    const bool *launchers; /* for each symbol: a host function that leads to a launch */
    int own_symbol;
} HostBody;

/* `function` is NULL for statements that stand outside any. Whether it succeeds or not, the body is
 * for host_body_release. */
bool host_body_read(HostBody *body, const Unit *unit, const bool *launchers,
                    const Declaration *function, TokenRun tokens);
void host_body_release(HostBody *body);
/* Names all that the kept statements will say. */
void host_body_name(const HostBody *body, Selection *selection);

/* The next launch, or call of a launcher, from `*at` on. A call has no configuration. */
bool host_next_launch(const HostBody *body, int *at, int end, LaunchSyntax *launch);
/* The innermost statement of those kinds that holds it, or else the whole body. */
const HostStatement *host_around(const HostBody *body, const HostStatement *inner, unsigned kinds);
/* Of a needed variable only. */
Change host_change(const HostBody *body, int at);
/* Whether a variable of this name is declared within the statement. */
bool host_declares(const HostBody *body, const HostStatement *around, const CToken *name);
bool host_loop_is_ranged(const HostBody *body, const HostStatement *loop);
/* Whether a needed variable may differ from one iteration to the next. */
bool host_loop_varies(const HostBody *body, const HostStatement *loop);
/* Whether the probe wants the value that a variable is declared with. */
bool host_initialises(const HostBody *body, Declarator declarator);
/* What gets the pitch and what gives the width, in a call of cudaMallocPitch or cudaMalloc3D. False
 * if the statement has none. */
bool host_allocates_rows(const HostBody *body, TokenRun statement, TokenRun *pitch,
                         TokenRun *width);
/* Where the statement copies a variable to a pointer that a launch needs, or to a variable of the
 * GPU: that target, and the variable. Otherwise NULL. */
const CToken *host_copies(const HostBody *body, const HostStatement *statement, TokenRun *variable);
/* Whether the statement does more for the needed variables than to hand them to unknown code. */
bool host_computes(const HostBody *body, const HostStatement *statement);
