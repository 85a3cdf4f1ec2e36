#include "written_type.h"

#include "declarations.h"
#include "declarator.h"

#define TOOLKIT_TYPES                                                                        \
    "@(?(u)@(char|short|int|long|longlong|float|double)[1-4]|?(u)int+([0-9])_t|size_t|?(__)" \
    "@(half|nv_bfloat16)?(2)|curandState*)"

enum { MOST_USES = 64 }; /* that are followed, since templates may name each other */

static const TokenRun no_type = {0, 0};

static TokenRun item_number(const CToken *tokens, TokenRun list, int index) {
    for (TokenRun item; take_item(tokens, &list, &item); index--)
        if (index == 0)
            return item;
    return no_type;
}

static int parameter_number(const CToken *tokens, const Declaration *function, const CToken *name) {
    TokenRun list = template_parameters(tokens, function->tokens), item;
    for (int index = 0; list.from != NONE && take_item(tokens, &list, &item); index++)
        if (same_spelling(&tokens[find_mark(tokens, item, '=') - 1], name))
            return index;
    return NONE;
}

static bool is_type_everywhere(const Unit *unit, const CToken *name) {
    if (is_keyword(name) || is_like(TOOLKIT_TYPES, spelling(name).text))
        return true;
    int latest = name->kind == C_NAME ? unit->symbols.items[name->symbol].definition : NONE;
    if (latest == NONE)
        return false;
    const Declaration *type =
        &unit->declarations.items[unit->definitions.items[latest].declaration];
    return type->kind == DECLARATION_TYPE && type->scope == NONE && !type->is_conditional &&
           !is_callers_file(unit, declaration_file(unit, type));
}

static TokenRun find_type(const Unit *unit, const Declaration *function, int index, int *uses_left);

static TokenRun type_of_argument(const Unit *unit, const Declaration *user, TokenRun argument,
                                 int *uses_left) {
    const CToken *tokens = unit->tokens.items;
    int own = argument.to == argument.from + 1
                  ? parameter_number(tokens, user, &tokens[argument.from])
                  : NONE;
    if (own != NONE)
        return find_type(unit, user, own, uses_left);
    for (int at = argument.from; at < argument.to; at++)
        if (!is_type_everywhere(unit, &tokens[at]))
            return no_type;
    return argument;
}

static TokenRun find_type(const Unit *unit, const Declaration *function, int index,
                          int *uses_left) {
    const CToken *tokens = unit->tokens.items;
    for (int i = 0; i < unit->declarations.count; i++) {
        const Declaration *user = &unit->declarations.items[i];
        for (int at = user->body; at != NONE && at < user->tokens.to; at++) {
            if (!same_spelling(&tokens[at], &tokens[function->name]) ||
                !is_mark(&tokens[at + 1], '<') || is_mark(&tokens[at + 2], '<'))
                continue;
            int close = closing_angle(tokens, at + 1, user->tokens.to);
            if (close == NONE || --*uses_left < 0)
                continue;
            TokenRun argument = item_number(tokens, (TokenRun){at + 2, close}, index);
            TokenRun type = type_of_argument(unit, user, argument, uses_left);
            if (type.from < type.to)
                return type;
        }
    }
    return no_type;
}

TokenRun written_type(const Unit *unit, const Declaration *function, int index) {
    return find_type(unit, function, index, &(int){MOST_USES});
}
