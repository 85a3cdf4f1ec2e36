/* Writes a launch so that it tells its shapes, its arguments and how its pointers are related. */
#include "host_writer.h"

#include <string.h>

static void write_configuration(const HostWriter *host, TokenRun list) {
    static const char *const calls[] = {"coalex_shape<TELL_GRID>(", "coalex_shape<TELL_BLOCK>(",
                                        "coalex_shape<TELL_SHARED>("};
    for (int i = 0; i < COUNT_OF(calls); i++) {
        TokenRun item;
        if (!take_item(host->tokens, &list, &item))
            write_text(host->writer, "%s0);", calls[i]);
        else if (begin_piece(host, item.from) == 0)
            write_between(host, calls[i], item, ");");
    }
}

/* An argument of the form `a`, `a + E` or `&a[E]`. */
typedef struct {
    const CToken *base; /* NULL for any other form */
    TokenRun offset;    /* "+ E", "E" or nothing */
} PointerSyntax;

static PointerSyntax pointer_syntax(const HostWriter *host, TokenRun item) {
    const CToken *first = &host->tokens[item.from];
    for (int at = item.from; at < item.to; at++)
        if (change_at(host->body->unit, at).kind == CHANGE_ASSIGNED)
            return (PointerSyntax){0};
    if (first->kind == C_NAME && (item.to == item.from + 1 || is_mark(first + 1, '+')))
        return (PointerSyntax){first, {item.from + 1, item.to}};
    if (is_mark(first, '&') && first[1].kind == C_NAME && is_mark(first + 2, '[') &&
        first[2].partner == item.to - 1)
        return (PointerSyntax){first + 1, inside(host->tokens, item.from + 2)};
    return (PointerSyntax){0};
}

/* A post often leaves its pointers undeclared, but their offsets still have values. */
static void write_offset(const HostWriter *host, int argument, TokenRun item) {
    TokenRun offset = pointer_syntax(host, item).offset;
    if (offset.from == offset.to || begin_piece(host, item.from + 1) > 0)
        return;
    write_text(host->writer, "coalex_tell<TELL_OFFSET>(%d, %s", argument,
               is_mark(&host->tokens[offset.from], '+') ? "0 " : "");
    write_between(host, "", offset, ");");
}

static void write_same_buffer(const HostWriter *host, TokenRun arguments, int argument,
                              TokenRun item) {
    PointerSyntax own = pointer_syntax(host, item);
    TokenRun earlier;
    for (int i = 0; own.base && i < argument && take_item(host->tokens, &arguments, &earlier);
         i++) {
        PointerSyntax other = pointer_syntax(host, earlier);
        if (!other.base || !same_spelling(own.base, other.base))
            continue;
        if (item.to == item.from + 1 && earlier.to == earlier.from + 1) {
            write_text(host->writer, "coalex_tell<TELL_SAME>(%d, %d);", argument, i);
            return;
        }
        write_text(host->writer, "coalex_tell<TELL_BESIDE>(%d);", argument);
    }
}

static void write_host_name(const HostWriter *host, int argument, const CToken *name) {
    const HostBody *body = host->body;
    for (int i = 0; i < body->statements.count; i++) {
        const CToken *target = host_copies(body, &body->statements.items[i], &(TokenRun){0, 0});
        if (target && same_spelling(target, name)) {
            write_text(host->writer, "coalex_tell<TELL_HOST_NAME>(%d, %d);", argument,
                       name->symbol);
            return;
        }
    }
}

static void write_pointer_facts(const HostWriter *host, const LaunchSyntax *launch) {
    TokenRun list = launch->arguments, item;
    for (int i = 0; take_item(host->tokens, &list, &item); i++) {
        if (host->refusals[item.from] > 0 || host->refusals[launch->callee.from] > 0)
            write_offset(host, i, item);
        if (item.to == item.from + 1)
            write_host_name(host, i, &host->tokens[item.from]);
        if (item.to == item.from + 1 && (is_among(&host->tokens[item.from], "NULL nullptr") ||
                                         strcmp(spelling(&host->tokens[item.from]).text, "0") == 0))
            write_text(host->writer, "coalex_tell<TELL_SAME>(%d, -1);", i);
        else
            write_same_buffer(host, launch->arguments, i, item);
    }
}

static void write_launch(const HostWriter *host, const LaunchSyntax *launch) {
    bool is_kernel = launch->configuration.to > 0;
    int refusals = host->refusals[launch->callee.from];
    if (refusals > 1)
        return;
    write_directives(host->writer, launch->callee.from);
    if (is_kernel)
        write_configuration(host, launch->configuration);
    begin_piece(host, launch->callee.from);
    write_between(host, "", launch->callee, "(");
    TokenRun list = launch->arguments;
    for (TokenRun item; take_item(host->tokens, &list, &item);) {
        if (begin_piece(host, item.from) == 0 && refusals == 0)
            write_tokens(host->writer, item);
        else
            write_text(host->writer, "%s", stand_in(host, item));
        write_text(host->writer, list.from < list.to ? "," : "");
    }
    write_piece(host->writer, launch->callee.from);
    write_text(host->writer, ");");
    if (is_kernel)
        write_pointer_facts(host, launch);
}

/* The `[` of the statement's first lambda, or NONE. */
static int find_lambda(const CToken *tokens, TokenRun statement) {
    for (int at = statement.from + 1; at < statement.to; at++)
        if (is_mark(&tokens[at], '[') && is_any_mark(&tokens[at - 1], "=(,") &&
            is_any_mark(&tokens[token_after(tokens, at)], "({"))
            return at;
    return NONE;
}

/* Where a lambda that is named, and sees its variables change, is first used. */
static int first_use(const HostWriter *host, const HostStatement *statement, int lambda) {
    const CToken *tokens = host->tokens;
    TokenRun captures = inside(tokens, lambda);
    int at = statement->tokens.to, end = host->body->statements.items[0].tokens.to;
    if (!is_mark(&tokens[lambda - 1], '=') || find_mark(tokens, captures, '&') == captures.to)
        return at;
    while (at < end && !same_spelling(&tokens[at], &tokens[lambda - 2]))
        at++;
    return at;
}

static bool is_declared(const CToken *name) {
    bool is_after_type = is_keyword(name - 2) && !is_among(name - 2, "else do return");
    return follows_type(name) || (is_any_mark(name - 1, "&*") && is_after_type);
}

/* What a lambda declares or changes is not followed, nor what changes before it runs. */
static bool is_unknown_in_lambda(const HostWriter *host, const HostStatement *statement, int at) {
    const CToken *token = &host->tokens[at];
    if (token->kind != C_NAME || !host->body->needed[token->symbol])
        return false;
    if (is_declared(token))
        return at < statement->tokens.to;
    return host_change(host->body, at).kind & (CHANGE_ASSIGNED | CHANGE_BY_HELPER);
}

static bool is_first_unknown(const HostWriter *host, const HostStatement *statement, int lambda,
                             int at) {
    bool is_first = is_unknown_in_lambda(host, statement, at);
    for (int earlier = lambda; is_first && earlier < at; earlier++)
        is_first = !same_spelling(&host->tokens[earlier], &host->tokens[at]) ||
                   !is_unknown_in_lambda(host, statement, earlier);
    return is_first;
}

static void open_lambda(const HostWriter *host, const HostStatement *statement, int lambda) {
    write_directives(host->writer, statement->tokens.from);
    write_text(host->writer, "{");
    /* PyTorch compiles the lambda for several types. This is the usual one. */
    Word caller = spelling(&host->tokens[statement->tokens.from]);
    if (is_like("AT_DISPATCH_@(FLOATING|ALL|INTEGRAL)_TYPES*", caller.text))
        write_text(host->writer, "using scalar_t = %s;",
                   strstr(caller.text, "INTEGRAL") ? "int" : "float");
    int end = first_use(host, statement, lambda);
    for (int at = lambda; at < end; at++)
        if (is_first_unknown(host, statement, lambda, at))
            write_text(host->writer, "%s %s;",
                       is_mark(&host->tokens[at - 1], '*') ? "coalex_moved" : "coalex_any",
                       spelling(&host->tokens[at]).text);
}

/* What it changes without declaring it stays unknown. */
static void close_lambda(const HostWriter *host, const HostStatement *statement, int lambda) {
    bool is_refused = begin_piece(host, statement->tokens.to - 1) > 0;
    write_text(host->writer, "}");
    for (int at = lambda; at < statement->tokens.to && !is_refused; at++)
        if (is_first_unknown(host, statement, lambda, at) && !is_declared(&host->tokens[at]))
            write_text(host->writer, "coalex_forget(%s);", spelling(&host->tokens[at]).text);
}

void write_launches(const HostWriter *host, const HostStatement *statement) {
    TokenRun rest = statement->tokens;
    int lambda = find_lambda(host->tokens, rest);
    if (lambda != NONE)
        open_lambda(host, statement, lambda);
    for (LaunchSyntax launch; host_next_launch(host->body, &rest.from, rest.to, &launch);)
        write_launch(host, &launch);
    if (lambda != NONE)
        close_lambda(host, statement, lambda);
}
