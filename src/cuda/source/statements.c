#include "statements.h"

#include <stdlib.h>
#include <sys/param.h>

enum { DEEPEST_STATEMENTS = 200 };

static int skip_directives(const CToken *tokens, int at, int end) {
    while (at < end && tokens[at].kind == C_DIRECTIVE)
        at++;
    return at;
}

static int past_semicolon(const CToken *tokens, int at, int end) {
    int semicolon = find_mark(tokens, (TokenRun){at, end}, ';');
    return semicolon < end ? semicolon + 1 : end;
}

/* As `CHECK(x)` may, a macro's call can be a statement with no semicolon. */
static int past_simple(const Unit *unit, int at, int end) {
    const CToken *tokens = unit->tokens.items;
    bool is_whole = tokens[at].kind == C_NAME && is_mark(&tokens[at + 1], '(') &&
                    unit->symbols.items[tokens[at].symbol].ends_statement &&
                    tokens[token_after(tokens, at + 1)].kind == C_NAME;
    return is_whole ? MIN(token_after(tokens, at + 1), end) : past_semicolon(tokens, at, end);
}

static int past_label(const CToken *tokens, int at, int end) {
    while (at < end && (!is_mark(&tokens[at], ':') || is_mark(&tokens[at + 1], ':')))
        at = token_after(tokens, at) + are_marks(&tokens[at], "::");
    return at < end ? at + 1 : end;
}

static HostKind kind_at(const CToken *tokens, int at, int end) {
    const CToken *first = &tokens[at];
    bool has_condition = is_mark(&first[1 + is_word(first + 1, "constexpr")], '(');
    if (is_mark(first, '{') || (is_word(first, "try") && is_mark(first + 1, '{')))
        return HOST_BLOCK;
    if (has_condition && is_word(first, "if"))
        return HOST_IF;
    if (has_condition && is_among(first, "for while catch"))
        return HOST_LOOP;
    if (has_condition && is_word(first, "switch"))
        return HOST_SWITCH;
    if (is_word(first, "do"))
        return HOST_DO;
    if (is_word(first, "else"))
        return HOST_ELSE;
    if (is_word(first, "case") ||
        (first->kind == C_NAME && is_mark(first + 1, ':') && !is_mark(first + 2, ':')))
        return HOST_LABEL;
    if (is_among(first, "break continue"))
        return HOST_JUMP;
    if (is_word(first, "return"))
        return HOST_RETURN;
    return looks_like_declaration(tokens, (TokenRun){at, end}) ? HOST_DECLARATION : HOST_SIMPLE;
}

static int read_statement(HostBody *body, TokenRun rest, int parent, int depth);

/* These return the token after what they read, or NONE without memory. */
static int read_children(HostBody *body, TokenRun rest, int parent, int depth) {
    while (rest.from != NONE &&
           skip_directives(body->unit->tokens.items, rest.from, rest.to) < rest.to)
        rest.from = read_statement(body, rest, parent, depth);
    return rest.from == NONE ? NONE : rest.to;
}

static int read_controlled(HostBody *body, int index, TokenRun rest, int depth) {
    const CToken *tokens = body->unit->tokens.items;
    int bracket = rest.from + 1 + is_word(&tokens[rest.from + 1], "constexpr");
    TokenRun condition = body->statements.items[index].condition = inside(tokens, bracket);
    int clause_end = find_mark(tokens, condition, ';');
    if (is_word(&tokens[rest.from], "for") && clause_end < condition.to &&
        read_statement(body, (TokenRun){condition.from, clause_end + 1}, index, depth) == NONE)
        return NONE;
    int at = read_statement(body, (TokenRun){token_after(tokens, bracket), rest.to}, index, depth);
    int next = at == NONE ? rest.to : skip_directives(tokens, at, rest.to);
    if (is_word(&tokens[rest.from], "if") && next < rest.to && is_word(&tokens[next], "else"))
        return read_statement(body, (TokenRun){next, rest.to}, index, depth);
    return at;
}

static int read_parts(HostBody *body, int index, TokenRun rest, int depth) {
    const CToken *tokens = body->unit->tokens.items;
    int at = rest.from;
    switch (body->statements.items[index].kind) {
    case HOST_BLOCK:
        at += is_word(&tokens[at], "try");
        return read_children(body, inside(tokens, at), index, depth) == NONE
                   ? NONE
                   : token_after(tokens, at);
    case HOST_IF:
    case HOST_LOOP:
    case HOST_SWITCH:
        return read_controlled(body, index, rest, depth);
    case HOST_ELSE:
        return read_statement(body, (TokenRun){at + 1, rest.to}, index, depth);
    case HOST_DO:
        at = read_statement(body, (TokenRun){at + 1, rest.to}, index, depth);
        if (at != NONE && at + 1 < rest.to)
            body->statements.items[index].condition = inside(tokens, at + 1);
        return at == NONE ? NONE : past_semicolon(tokens, at, rest.to);
    case HOST_LABEL:
        return past_label(tokens, at, rest.to);
    default:
        return past_simple(body->unit, at, rest.to);
    }
}

static int read_statement(HostBody *body, TokenRun rest, int parent, int depth) {
    const CToken *tokens = body->unit->tokens.items;
    rest.from = skip_directives(tokens, rest.from, rest.to);
    while (rest.from < rest.to &&
           (is_mark(&tokens[rest.from], '.') || tokens[rest.from].text[0] < 0))
        rest.from++; /* dots stand for code that was left out */
    if (rest.from >= rest.to || depth > DEEPEST_STATEMENTS)
        return rest.to;
    int index = body->statements.count;
    if (!LIST_ADD(body->statements,
                  (HostStatement){.kind = kind_at(tokens, rest.from, rest.to), .parent = parent}))
        return NONE;
    int end = read_parts(body, index, rest, depth + 1);
    body->statements.items[index].tokens = (TokenRun){rest.from, end};
    body->statements.items[index].end = body->statements.count;
    return end;
}

bool host_next_launch(const HostBody *body, int *at, int end, LaunchSyntax *launch) {
    const CToken *tokens = body->unit->tokens.items;
    for (int first = *at; *at < end; ++*at) {
        const CToken *token = &tokens[*at];
        bool found = launch_syntax(tokens, *at, (TokenRun){first, end}, launch);
        if (!found && token->kind == C_NAME && body->launchers[token->symbol] &&
            token->symbol != body->own_symbol) {
            int angle = closing_angle(tokens, *at + 1, end);
            int bracket = (angle == NONE ? *at : angle) + 1, from = *at;
            while (from - 3 >= first && are_marks(&tokens[from - 2], "::"))
                from -= 3;
            *launch = (LaunchSyntax){.callee = {from, bracket},
                                     .arguments = inside(tokens, bracket),
                                     .name = *at,
                                     .end = token_after(tokens, bracket)};
            found = is_mark(&tokens[bracket], '(');
        }
        if (found) {
            *at = launch->end;
            return true;
        }
    }
    return false;
}

Change host_change(const HostBody *body, int at) {
    const CToken *name = &body->unit->tokens.items[at];
    return name->kind == C_NAME && body->needed[name->symbol] ? change_at(body->unit, at)
                                                              : (Change){0};
}

/* A bit for each kind of change that the tokens make to a needed variable. */
static unsigned changes_in(const HostBody *body, TokenRun tokens) {
    unsigned kinds = 0;
    for (int at = tokens.from; at < tokens.to; at++)
        kinds |= host_change(body, at).kind;
    return kinds;
}

bool host_loop_is_ranged(const HostBody *body, const HostStatement *loop) {
    return find_mark(body->unit->tokens.items, loop->condition, ':') < loop->condition.to;
}

bool host_allocates_rows(const HostBody *body, TokenRun statement, TokenRun *pitch,
                         TokenRun *width) {
    const CToken *tokens = body->unit->tokens.items;
    for (int at = statement.from; at < statement.to; at++) {
        TokenRun list = inside(tokens, at + 1), pointer;
        if (is_word(&tokens[at], "cudaMallocPitch"))
            return take_item(tokens, &list, &pointer) && take_item(tokens, &list, pitch) &&
                   take_item(tokens, &list, width);
        if (is_word(&tokens[at], "cudaMalloc3D"))
            return take_item(tokens, &list, pitch) && take_item(tokens, &list, width);
    }
    return false;
}

/* `cudaMemcpyToSymbol(target, &n, 4, 8)`, from the comma after the source on. */
static bool copies_to_offset(const CToken *tokens, TokenRun rest) {
    const CToken *comma = &tokens[find_mark(tokens, (TokenRun){rest.from + 1, rest.to}, ',')];
    return comma < tokens + rest.to && !is_like("@(0|cudaMemcpy*)", spelling(comma + 1).text);
}

const CToken *host_copies(const HostBody *body, const HostStatement *statement,
                          TokenRun *variable) {
    const Unit *unit = body->unit;
    const CToken *tokens = unit->tokens.items;
    if (statement->kind != HOST_SIMPLE || statement->launches ||
        !body->statements.items[0].launches)
        return NULL;
    for (int at = statement->tokens.from; at < statement->tokens.to; at++) {
        const CToken *target = copied_to(unit, at);
        if (!target || target->kind != C_NAME || !is_any_mark(target - 1, "()"))
            continue;
        *variable = (TokenRun){at, at + 1};
        while (is_mark(&tokens[variable->to], '.') && tokens[variable->to + 1].kind == C_NAME)
            variable->to += 2;
        bool is_variable = unit->symbols.items[target->symbol].definition != NONE;
        bool is_read =
            is_variable || (body->needed[target->symbol] && is_mark(&tokens[at - 1], '&'));
        TokenRun rest = {variable->to,
                         find_mark(tokens, (TokenRun){at, statement->tokens.to}, ')')};
        return is_read && is_mark(&tokens[rest.from], ',') && !copies_to_offset(tokens, rest)
                   ? target
                   : NULL;
    }
    return NULL;
}

bool host_computes(const HostBody *body, const HostStatement *statement) {
    return changes_in(body, statement->tokens) & (CHANGE_ASSIGNED | CHANGE_BY_HELPER);
}

bool host_declares(const HostBody *body, const HostStatement *around, const CToken *name) {
    const CToken *tokens = body->unit->tokens.items;
    for (const HostStatement *inner = around; inner < body->statements.items + around->end;
         inner++) {
        TokenRun list = inner->kind == HOST_DECLARATION ? inner->tokens : (TokenRun){0, 0};
        for (TokenRun item; take_item(tokens, &list, &item);) {
            int declared = read_declarator(tokens, item).name;
            if (declared != NONE && same_spelling(&tokens[declared], name))
                return true;
        }
    }
    return false;
}

bool host_loop_varies(const HostBody *body, const HostStatement *loop) {
    return host_loop_is_ranged(body, loop) || changes_in(body, loop->tokens);
}

bool host_initialises(const HostBody *body, Declarator declarator) {
    const CToken *tokens = body->unit->tokens.items;
    TokenRun value = declarator.initialiser;
    if (declarator.name == NONE || !body->needed[tokens[declarator.name].symbol])
        return false;
    /* What allocates a pointer need not compile. Another's name, or null, ends in a word. */
    return !declarator.is_pointer || tokens[value.to - 1].kind == C_NAME ||
           may_move_pointer(body->unit, value);
}

const HostStatement *host_around(const HostBody *body, const HostStatement *inner, unsigned kinds) {
    while (inner->parent != NONE && !(kinds & 1u << inner->kind))
        inner = &body->statements.items[inner->parent];
    return inner;
}

static bool matters(const HostBody *body, const HostStatement *statement) {
    const CToken *tokens = body->unit->tokens.items;
    TokenRun list = statement->tokens;
    if (statement->kind == HOST_DECLARATION) {
        for (TokenRun item; take_item(tokens, &list, &item);) {
            Declarator declarator = read_declarator(tokens, item);
            if ((declarator.name != NONE && body->needed[tokens[declarator.name].symbol]) ||
                changes_in(body, declarator.initialiser))
                return true;
        }
    } else if (statement->kind == HOST_SIMPLE) {
        return changes_in(body, list) || host_copies(body, statement, &list);
    } else if (statement->kind == HOST_IF) {
        unsigned kinds = changes_in(body, statement->condition);
        return reads_command_line(tokens, statement->condition) ? kinds & CHANGE_BY_HELPER : kinds;
    } else if (statement->kind == HOST_LABEL || statement->kind == HOST_JUMP) {
        const HostStatement *around = host_around(body, statement, AROUND_LOOP | AROUND_SWITCH);
        bool is_case = is_among(&tokens[list.from], "case default");
        return around->kept && (is_case || (statement->kind == HOST_JUMP && !around->launches));
    }
    return statement->kind == HOST_RETURN && !body->statements.items[0].launches;
}

typedef void Visit(void *context, TokenRun tokens);

/* Visits what the probe will say of a kept statement, but not of its children. */
static void visit_said(const HostBody *body, const HostStatement *statement, Visit *visit,
                       void *context) {
    const CToken *tokens = body->unit->tokens.items;
    TokenRun list = statement->tokens, pitch, width;
    bool is_leaf = statement->kind <= HOST_DECLARATION || statement->kind >= HOST_LABEL;
    if (!is_leaf) {
        bool is_counted = statement->kind == HOST_DO || statement->kind == HOST_LOOP;
        if (!statement->launches || !is_counted || host_loop_is_ranged(body, statement))
            visit(context, statement->condition);
    } else if (statement->skips) {
        return;
    } else if (statement->launches) {
        for (LaunchSyntax launch; host_next_launch(body, &list.from, list.to, &launch);)
            visit(context, (TokenRun){launch.callee.from, launch.end});
    } else if (statement->kind == HOST_DECLARATION) {
        for (TokenRun item; take_item(tokens, &list, &item);) {
            Declarator declarator = read_declarator(tokens, item);
            bool has_value = host_initialises(body, declarator);
            int name = declarator.name == NONE ? item.from : declarator.name;
            visit(context, (TokenRun){item.from, name});
            visit(context, (TokenRun){name + 1, has_value ? item.to : declarator.initialiser.from});
        }
    } else if (host_copies(body, statement, &list)) {
        visit(context, list);
    } else if (host_allocates_rows(body, statement->tokens, &pitch, &width)) {
        visit(context, (TokenRun){pitch.from, width.to});
    } else if (statement->kind != HOST_SIMPLE || host_computes(body, statement)) {
        visit(context, statement->tokens);
    }
}

typedef struct {
    HostBody *body;
    bool grew;
} Needs;

static void need(void *context, TokenRun tokens) {
    Needs *needs = context;
    const CToken *all = needs->body->unit->tokens.items;
    for (const CToken *token = all + tokens.from; token < all + tokens.to; token++) {
        if (token->kind == C_NAME && !is_keyword(token) && !is_mark(token - 1, '.')) {
            needs->grew |= !needs->body->needed[token->symbol];
            needs->body->needed[token->symbol] = true;
        }
    }
}

static void keep_what_matters(HostBody *body) {
    HostStatement *statements = body->statements.items;
    for (Needs needs = {body, true}; needs.grew;) {
        needs.grew = false;
        for (int i = body->statements.count - 1; i >= 0; i--) {
            if (!statements[i].kept &&
                (statements[i].launches || statements[i].skips || matters(body, &statements[i])))
                needs.grew = statements[i].kept = true;
            if (!statements[i].kept)
                continue;
            visit_said(body, &statements[i], need, &needs);
            if (i > 0)
                statements[statements[i].parent].kept = true;
        }
    }
}

/* `main` returns early for want of a command line, which is no reason to doubt its launches. */
static bool may_skip_launch(const HostBody *body, const HostStatement *statement) {
    const HostStatement *loop = host_around(body, statement, AROUND_LOOP | AROUND_SWITCH);
    const Unit *unit = body->unit;
    if (statement->kind == HOST_RETURN)
        return body->statements.items[0].launches && body->own_symbol != NONE &&
               !is_word(&unit->symbols.items[body->own_symbol].token, "main") &&
               (loop->launches || loop->parent == NONE);
    return is_word(&unit->tokens.items[statement->tokens.from], "continue") && loop->launches &&
           loop->kind != HOST_SWITCH && loop->parent != NONE;
}

static void mark_skips(HostBody *body) {
    HostStatement *statements = body->statements.items;
    for (int i = 1; i < body->statements.count; i++) {
        if (!may_skip_launch(body, &statements[i]) || statements[statements[i].parent].launches)
            continue;
        for (int inner = i; !statements[inner].launches; inner = statements[inner].parent)
            statements[inner].skips = true;
    }
}

bool host_body_read(HostBody *body, const Unit *unit, const bool *launchers,
                    const Declaration *function, TokenRun tokens) {
    *body = (HostBody){.unit = unit,
                       .launchers = launchers,
                       .own_symbol = function ? declared_symbol(unit, function) : NONE,
                       .needed = calloc((size_t)unit->symbols.count, sizeof(bool))};
    if (!body->needed ||
        !LIST_ADD(body->statements, (HostStatement){HOST_BLOCK, tokens, .parent = NONE}) ||
        read_children(body, tokens, 0, 0) == NONE)
        return false;
    HostStatement *statements = body->statements.items;
    statements[0].end = body->statements.count;
    for (int i = body->statements.count - 1; i > 0; i--) {
        int at = statements[i].tokens.from;
        if (statements[i].end == i + 1 && statements[i].kind != HOST_BLOCK)
            statements[i].launches =
                host_next_launch(body, &at, statements[i].tokens.to, &(LaunchSyntax){0});
        statements[statements[i].parent].launches |= statements[i].launches;
    }
    TokenRun list = function && !statements[0].launches
                        ? inside(unit->tokens.items, function->parameters)
                        : (TokenRun){0, 0};
    for (TokenRun item; take_item(unit->tokens.items, &list, &item);)
        if (find_mark(unit->tokens.items, item, '&') < item.to)
            need(&(Needs){body, false}, item);
    mark_skips(body);
    keep_what_matters(body);
    return true;
}

void host_body_release(HostBody *body) {
    free(body->statements.items);
    free(body->needed);
}

static void name(void *selection, TokenRun tokens) {
    selection_name_all(selection, tokens);
}

void host_body_name(const HostBody *body, Selection *selection) {
    for (int i = 0; i < body->statements.count; i++)
        if (body->statements.items[i].kept)
            visit_said(body, &body->statements.items[i], name, selection);
}
