#include "declarations.h"

#include <ctype.h>
#include <string.h>

#define DEVICE_WORDS "__device__ __global__ __constant__ __shared__ __managed__ constexpr"
#define INTEGER_WORDS                                                                      \
    "int unsigned long short char auto size_t uint ushort ulong int32_t uint32_t int64_t " \
    "uint64_t"

#define TYPE_WORDS                                                                             \
    "const constexpr static extern inline struct class enum union typedef using namespace "    \
    "template unsigned signed long short int float double char bool void auto friend virtual " \
    "explicit volatile mutable typename operator"

enum { PROSE_WORDS = 3 };

static void define(Unit *unit, int symbol) {
    if (symbol == NONE)
        return;
    Definition definition = {unit->declarations.count, unit->symbols.items[symbol].definition};
    if (LIST_ADD(unit->definitions, definition))
        unit->symbols.items[symbol].definition = unit->definitions.count - 1;
    else
        unit->out_of_memory = true;
}

static void add(Unit *unit, Declaration declaration) {
    unit->out_of_memory |= !LIST_ADD(unit->declarations, declaration);
}

static Declaration declaration_of(DeclarationKind kind, TokenRun tokens) {
    return (Declaration){kind, tokens, NONE, NONE, NONE, NONE, .value = {0, 0}};
}

/* In order, so that a macro made of earlier ones is known too. */
static void add_macro(Unit *unit, int at, bool is_conditional) {
    const CToken *directive = &unit->tokens.items[at];
    Symbol *macro = &unit->symbols.items[directive->symbol];
    CScanner words = scan_within(directive);
    scan_next(&words);
    scan_next(&words);
    bool takes_arguments = *words.at == '(';
    for (CToken token; (token = scan_next(&words)).kind != C_END;) {
        int symbol = token.kind == C_NAME ? unit_symbol(unit, token.text, token.length) : NONE;
        Symbol used = symbol == NONE ? (Symbol){0} : unit->symbols.items[symbol];
        macro->marks_device |= is_among(&token, DEVICE_WORDS) || used.marks_device;
        macro->marks_kernel |= is_word(&token, "__global__") || used.marks_kernel;
        macro->ends_statement = is_any_mark(&token, ";}");
    }
    Declaration declaration = declaration_of(DECLARATION_MACRO, (TokenRun){at, at + 1});
    declaration.name = at;
    declaration.is_conditional = is_conditional;
    if (!takes_arguments)
        declaration.value = declaration.tokens;
    define(unit, directive->symbol);
    add(unit, declaration);
}

static bool is_assignment(const CToken *token) {
    return is_mark(token, '=') && !is_mark(token + 1, '=');
}

/* `int n(5)` and `dim3 block(16, N)` are variables. */
static bool holds_parameters(const CToken *tokens, int bracket) {
    const CToken *first = &tokens[bracket + 1];
    return !is_mark(first, '*') && (is_mark(first, ')') || is_keyword(first) ||
                                    looks_like_declaration(tokens, inside(tokens, bracket)) ||
                                    is_any_mark(&tokens[token_after(tokens, bracket)], "{:"));
}

/* At a (: takes it for a function's parameters, if it can be. */
static void note_parameters(const CToken *tokens, int at, int name, Declaration *declaration) {
    if (declaration->parameters != NONE || name == NONE || is_among(&tokens[name], ATTRIBUTES))
        return;
    if (is_word(&tokens[name], "operator") ||
        (!is_keyword(&tokens[name]) && holds_parameters(tokens, at))) {
        declaration->parameters = at;
        declaration->name = name;
    }
}

/* A macro's call often has no semicolon. */
static bool is_lone_call(const CToken *tokens, int from) {
    if (tokens[from].kind != C_NAME || !is_mark(&tokens[from + 1], '(') ||
        is_among(&tokens[from], ATTRIBUTES) || is_keyword(&tokens[from]))
        return false;
    const CToken *next = &tokens[token_after(tokens, from + 1)];
    return !is_any_mark(next, ";{:=") &&
           (next->line != next[-1].line || next->file != next[-1].file);
}

/* Past a line that starts with three plain words, as no declaration does; otherwise `from`. */
static int past_prose(const CToken *tokens, int from) {
    int at = from;
    while (at < from + PROSE_WORDS && tokens[at].kind == C_NAME &&
           tokens[at].line == tokens[from].line && !is_among(&tokens[at], TYPE_WORDS) &&
           tokens[at].text[0] != '_' && (tokens[at].length == 1 || islower(tokens[at].text[1])))
        at++;
    if (at < from + PROSE_WORDS || is_any_mark(&tokens[at], "(;=[{<"))
        return from;
    while (tokens[at].kind != C_END && tokens[at].line == tokens[from].line &&
           !tokens[at].made_up && !is_mark(&tokens[at], '{'))
        at++;
    return at;
}

/* Finds where the declaration that starts at `from` ends, and whether it is a function. */
static Declaration measure(const CToken *tokens, int from, int end) {
    Declaration declaration = declaration_of(DECLARATION_VARIABLE, (TokenRun){from, end});
    if (past_prose(tokens, from) > from)
        return declaration_of(DECLARATION_STATEMENT, (TokenRun){from, past_prose(tokens, from)});
    if (is_lone_call(tokens, from))
        return declaration_of(DECLARATION_STATEMENT,
                              (TokenRun){from, token_after(tokens, from + 1)});
    bool has_value = false, lists_members = false;
    bool is_control =
        is_among(&tokens[from], "for if else while switch") || is_mark(&tokens[from], '{');
    int name = NONE, at = from;
    for (; at < end && !is_any_mark(&tokens[at], ";}"); at = step_over(tokens, at, end)) {
        const CToken *token = &tokens[at];
        bool is_function = declaration.parameters != NONE;
        if (is_word(token, "operator") && !is_function) {
            name = at;
            at += are_marks(token + 1, "()") ? 2 : 0;
            while (at + 1 < end && !is_any_mark(&tokens[at + 1], "(;{"))
                at++;
            at = at == name ? at : at - (tokens[at].partner > at);
        } else if (token->kind == C_NAME) {
            name = at;
        } else if (is_mark(token, '(') && !has_value && !is_control) {
            note_parameters(tokens, at, name, &declaration);
        } else if (is_mark(token, ':') && is_function) {
            lists_members = true;
        } else if (is_assignment(token)) {
            has_value = true;
        } else if (is_mark(token, '{') &&
                   (is_control || (is_function && !(lists_members && token[-1].kind == C_NAME)))) {
            declaration.body = is_function ? at : NONE;
            at = token_after(tokens, at) - 1;
            break;
        }
    }
    bool ends_scope = at < end && is_mark(&tokens[at], '}') && tokens[at].partner < from;
    declaration.tokens.to = at < end ? at + !ends_scope : end;
    if (declaration.parameters != NONE)
        declaration.kind = DECLARATION_FUNCTION;
    return declaration;
}

static void read_markers(const Unit *unit, Declaration *declaration) {
    const CToken *tokens = unit->tokens.items;
    int end = declaration->parameters != NONE ? declaration->parameters : declaration->tokens.to;
    for (int at = declaration->tokens.from; at < end; at = token_after(tokens, at)) {
        if (tokens[at].kind != C_NAME)
            continue;
        const Symbol *symbol = &unit->symbols.items[tokens[at].symbol];
        bool is_constant =
            declaration->kind == DECLARATION_VARIABLE && is_word(&tokens[at], "const");
        bool is_texture = declaration->kind == DECLARATION_VARIABLE &&
                          is_word(&tokens[at], "texture") && is_mark(&tokens[at + 1], '<');
        declaration->for_device |= is_among(&tokens[at], DEVICE_WORDS) || symbol->marks_device ||
                                   is_constant || is_texture;
        declaration->is_kernel |= is_word(&tokens[at], "__global__") || symbol->marks_kernel;
    }
}

/* In `FOR_ALL_TYPES(DEFINE_KERNEL)`, it is the argument that says what is made. */
static void read_macro_arguments(const Unit *unit, Declaration *call) {
    const CToken *tokens = unit->tokens.items, *name = &tokens[call->tokens.from];
    if (name->kind != C_NAME || !is_mark(name + 1, '(') ||
        unit->symbols.items[name->symbol].definition == NONE)
        return;
    TokenRun list = inside(tokens, call->tokens.from + 1);
    for (TokenRun item; take_item(tokens, &list, &item);) {
        if (item.to != item.from + 1 || tokens[item.from].kind != C_NAME)
            continue;
        const Symbol *argument = &unit->symbols.items[tokens[item.from].symbol];
        call->is_kernel |= argument->marks_kernel;
        call->for_device |= argument->marks_device;
    }
}

static void define_declarators(Unit *unit, TokenRun list, Declaration *declaration) {
    const CToken *tokens = unit->tokens.items;
    for (TokenRun item; take_item(tokens, &list, &item);) {
        int name = read_declarator(tokens, item).name;
        if (name == NONE)
            continue;
        define(unit, tokens[name].symbol);
        if (declaration->name == NONE)
            declaration->name = name;
    }
}

/* `struct NAME : BASE`, without the base. */
static TokenRun without_bases(const CToken *tokens, TokenRun head) {
    return (TokenRun){head.from, find_mark(tokens, head, ':')};
}

/* `head` goes from `struct` to the brace. */
static void read_members(Unit *unit, TokenRun head) {
    const CToken *tokens = unit->tokens.items;
    TokenRun body = inside(tokens, head.to);
    int owner = read_declarator(tokens, without_bases(tokens, head)).name;
    for (int at = body.from; at < body.to;) {
        if (tokens[at].kind != C_NAME && !is_mark(&tokens[at], '~')) {
            at = token_after(tokens, at);
            continue;
        }
        if (is_among(&tokens[at], "public private protected")) {
            at++;
            continue;
        }
        Declaration member = measure(tokens, at, body.to);
        read_markers(unit, &member);
        TokenRun list = {at, member.tokens.to - 1};
        int brace = find_mark(tokens, list, '{');
        bool is_defaulted = is_among(&tokens[member.tokens.to - 2], "default delete");
        HostMethod method = {member.tokens, member.name, member.parameters,
                             member.body,   owner,       body.to};
        if (member.kind == DECLARATION_FUNCTION && !member.for_device && !is_defaulted)
            unit->out_of_memory |= !LIST_ADD(unit->host_methods, method);
        if (is_among(&tokens[at], "struct union class") && brace < list.to) {
            read_members(unit, (TokenRun){at, brace});
            list.from = token_after(tokens, brace);
        }
        for (TokenRun item;
             member.kind == DECLARATION_VARIABLE && take_item(tokens, &list, &item);) {
            Declarator declarator = read_declarator(tokens, item);
            if (declarator.name == NONE)
                continue;
            Symbol *symbol = &unit->symbols.items[tokens[declarator.name].symbol];
            symbol->is_member = true;
            symbol->is_value_member |= !declarator.is_pointer;
        }
        at = member.tokens.to;
    }
}

/* A struct within a function is written whole, so it has no methods to leave out. */
static void read_local_members(Unit *unit, const Declaration *function) {
    const CToken *tokens = unit->tokens.items;
    int methods = unit->host_methods.count;
    for (int at = function->body; at != NONE && at < function->tokens.to; at++)
        if (is_word(&tokens[at], "struct") && is_mark(&tokens[at + 2], '{'))
            read_members(unit, (TokenRun){at, at + 2});
    unit->host_methods.count = methods;
}

/* struct NAME : BASE { ... } DECLARATORS; with or without typedef. False if it has no body. */
static bool read_tagged(Unit *unit, TokenRun rest, Declaration *declaration) {
    const CToken *tokens = unit->tokens.items;
    int tag = rest.from;
    while (tag < rest.to && tokens[tag].kind == C_NAME &&
           !is_among(&tokens[tag], "struct class union enum"))
        tag++;
    int brace = find_mark(tokens, rest, '{');
    if (!is_among(&tokens[tag], "struct class union enum") || brace == rest.to ||
        find_mark(tokens, rest, '=') < brace)
        return false;
    define_declarators(unit, without_bases(tokens, (TokenRun){tag, brace}), declaration);
    define_declarators(unit, (TokenRun){token_after(tokens, brace), rest.to}, declaration);
    if (is_word(&tokens[tag], "enum"))
        define_declarators(unit, inside(tokens, brace), declaration);
    else
        read_members(unit, (TokenRun){tag, brace});
    return true;
}

/* An operator is needed wherever the types of its parameters are. */
static void define_function(Unit *unit, const Declaration *function) {
    const CToken *tokens = unit->tokens.items;
    if (!is_word(&tokens[function->name], "operator")) {
        define(unit, tokens[function->name].symbol);
        if (function->name > 3 && are_marks(&tokens[function->name - 2], "::"))
            define(unit, tokens[function->name - 3].symbol);
        return;
    }
    for (int at = function->tokens.from; at < tokens[function->parameters].partner; at++)
        if (tokens[at].kind == C_NAME && !is_keyword(&tokens[at]) &&
            !is_any_mark(&tokens[at + 1], ",)"))
            define(unit, tokens[at].symbol);
}

static void note_integer_value(const CToken *tokens, TokenRun rest, Declaration *variable) {
    bool is_integer = false, is_fixed = false;
    for (int at = rest.from; at < variable->name; at++) {
        is_integer |= is_among(&tokens[at], INTEGER_WORDS);
        is_fixed |= is_among(&tokens[at], "const constexpr");
    }
    if (is_integer && is_fixed)
        variable->value = rest;
}

static void classify(Unit *unit, Declaration *declaration) {
    const CToken *tokens = unit->tokens.items;
    TokenRun rest = {declaration->tokens.from, declaration->tokens.to - 1};
    TokenRun header = template_parameters(tokens, rest);
    if (header.from != NONE)
        rest.from = header.to + 1;
    const CToken *first = &tokens[rest.from];
    if (past_prose(tokens, declaration->tokens.from) > declaration->tokens.from)
        return;
    if (is_word(first, "using") && is_word(first + 1, "namespace")) {
        declaration->kind = DECLARATION_USING;
    } else if (declaration->kind == DECLARATION_FUNCTION && !is_word(first, "typedef") &&
               declaration->name > rest.from) {
        define_function(unit, declaration);
        read_local_members(unit, declaration);
    } else if (read_tagged(unit, rest, declaration)) {
        declaration->kind = DECLARATION_TYPE;
    } else if (is_among(first, "typedef using namespace") ||
               (is_among(first, "struct class union") && rest.to - rest.from == 2)) {
        declaration->kind = DECLARATION_TYPE;
        define_declarators(unit, rest, declaration);
    } else if (declaration->kind == DECLARATION_VARIABLE && looks_like_declaration(tokens, rest)) {
        define_declarators(unit, rest, declaration);
        note_integer_value(tokens, rest, declaration);
    } else {
        declaration->kind = DECLARATION_STATEMENT;
        read_macro_arguments(unit, declaration);
    }
    read_markers(unit, declaration);
}

/* The { of `namespace a::b {` or `extern "C" {`, or NONE. */
static int scope_brace(const CToken *tokens, int at) {
    if (is_word(&tokens[at], "extern") && tokens[at + 1].kind == C_LITERAL)
        at += 2;
    else if (is_word(&tokens[at + is_word(&tokens[at], "inline")], "namespace"))
        while (tokens[at].kind == C_NAME || is_mark(&tokens[at], ':'))
            at++;
    else
        return NONE;
    return is_mark(&tokens[at], '{') ? at : NONE;
}

typedef struct {
    int at;       /* the directives before this token have been seen */
    int branches; /* that are open there */
} Directives;

static void pass_directives(Unit *unit, Directives *seen, int end) {
    for (; seen->at < end; seen->at++) {
        const CToken *token = &unit->tokens.items[seen->at];
        if (token->kind != C_DIRECTIVE)
            continue;
        CScanner words = scan_within(token);
        CToken word = scan_next(&words);
        seen->branches += is_among(&word, "if ifdef ifndef") - is_word(&word, "endif");
        if (token->symbol != NONE)
            add_macro(unit, seen->at, seen->branches > 0);
    }
}

bool unit_cut(Unit *unit, Error *error) {
    const CToken *tokens = unit->tokens.items;
    int end = unit->tokens.count - 1, scope = NONE;
    Directives seen = {0};
    for (int at = 1; at < end && !unit->out_of_memory;) {
        pass_directives(unit, &seen, at + 1);
        int brace = scope_brace(tokens, at);
        bool ends_scope =
            scope != NONE && tokens[at].partner == unit->declarations.items[scope].tokens.to - 1;
        if (tokens[at].kind != C_NAME && !is_mark(&tokens[at], '{') && !ends_scope) {
            at++;
            continue;
        }
        Declaration declaration =
            declaration_of(DECLARATION_SCOPE, (TokenRun){at, (brace == NONE ? at : brace) + 1});
        if (brace == NONE && !ends_scope) {
            declaration = measure(tokens, at, end);
            classify(unit, &declaration);
        }
        for (int name = at; name < brace; name++)
            if (tokens[name].kind == C_NAME && !is_keyword(&tokens[name]))
                define(unit, tokens[name].symbol);
        declaration.scope = scope;
        declaration.is_conditional = seen.branches > 0;
        if (ends_scope)
            scope = unit->declarations.items[scope].scope;
        else if (brace != NONE)
            scope = unit->declarations.count;
        add(unit, declaration);
        at = declaration.tokens.to;
    }
    pass_directives(unit, &seen, end);
    return !unit->out_of_memory || error_no_memory(error);
}

int take_constant(const Unit *unit, TokenRun *list, TokenRun *value) {
    const CToken *tokens = unit->tokens.items;
    for (TokenRun item; take_item(tokens, list, &item);) {
        Declarator declarator = read_declarator(tokens, item);
        *value = (TokenRun){declarator.initialiser.from + 1, item.to};
        if (declarator.name != NONE && !declarator.is_pointer && !declarator.is_array &&
            is_mark(&tokens[declarator.initialiser.from], '=') && value->from < value->to)
            return tokens[declarator.name].symbol;
    }
    return NONE;
}

TokenRun constant_value(const Unit *unit, const Declaration *declaration, int symbol) {
    if (declaration_file(unit, declaration) == FILE_STANDARD)
        return (TokenRun){0, 0};
    if (declaration->kind == DECLARATION_MACRO)
        return declaration->value;
    TokenRun list = declaration->value, value;
    for (int declared; (declared = take_constant(unit, &list, &value)) != NONE;)
        if (declared == symbol)
            return value;
    return (TokenRun){0, 0};
}

const Declaration *constant_declaration(const Unit *unit, int symbol) {
    const Declaration *first = NULL;
    for (int i = symbol == NONE ? NONE : unit->symbols.items[symbol].definition; i != NONE;
         i = unit->definitions.items[i].next) {
        const Declaration *found =
            &unit->declarations.items[unit->definitions.items[i].declaration];
        if (constant_value(unit, found, symbol).to > 0)
            first = found;
    }
    return first;
}

Phrase qualified_name(const Unit *unit, const Declaration *declaration) {
    const CToken *tokens = unit->tokens.items;
    Phrase name = run_text(tokens, (TokenRun){declaration->name, declaration->name + 1});
    for (int i = declaration->scope; i != NONE; i = unit->declarations.items[i].scope) {
        TokenRun opening = unit->declarations.items[i].tokens;
        if (is_word(&tokens[opening.from], "namespace") && opening.to - opening.from > 2)
            name = phrase_format(
                "%s::%s", run_text(tokens, (TokenRun){opening.from + 1, opening.to - 1}).text,
                name.text);
    }
    return name;
}
