#include "declarator.h"

TokenRun template_parameters(const CToken *tokens, TokenRun declaration) {
    int first = declaration.from;
    int close = is_word(&tokens[first], "template")
                    ? closing_angle(tokens, first + 1, declaration.to)
                    : NONE;
    return close == NONE ? (TokenRun){NONE, NONE} : (TokenRun){first + 2, close};
}

int step_over(const CToken *tokens, int at, int end) {
    int angle = tokens[at].kind == C_NAME ? closing_angle(tokens, at + 1, end) : NONE;
    return angle != NONE ? angle + 1 : token_after(tokens, at);
}

Declarator read_declarator(const CToken *tokens, TokenRun item) {
    Declarator declarator = {.name = NONE, .initialiser = {item.to, item.to}};
    for (int at = item.from; at < item.to; at = step_over(tokens, at, item.to)) {
        const CToken *token = &tokens[at];
        if (is_among(token, ATTRIBUTES)) {
            at += is_mark(token + 1, '(');
        } else if (are_marks(token, "(*")) {
            declarator.name = read_declarator(tokens, inside(tokens, at)).name;
            declarator.is_pointer = !is_mark(&tokens[token_after(tokens, at)], '(');
            at = token_after(tokens, at) - 1 + !declarator.is_pointer;
        } else if (is_any_mark(token, "=({")) {
            declarator.initialiser.from = at;
            break;
        } else if (token->kind == C_NAME && !is_keyword(token)) {
            declarator.name = at;
        }
        declarator.is_pointer |= is_mark(token, '*');
        declarator.is_array |= is_mark(token, '[');
    }
    return declarator;
}

bool looks_like_declaration(const CToken *tokens, TokenRun statement) {
    int at = statement.from;
    if (tokens[at].kind != C_NAME ||
        is_among(&tokens[at], "return delete goto throw break continue new else case"))
        return false;
    for (at = step_over(tokens, at, statement.to); are_marks(&tokens[at], "::");)
        at = step_over(tokens, at + 2, statement.to);
    if (at < statement.to && are_marks(&tokens[at], "(*"))
        return is_any_mark(&tokens[token_after(tokens, at)], "([");
    while (at < statement.to && is_any_mark(&tokens[at], "*&"))
        at++;
    return at < statement.to && tokens[at].kind == C_NAME;
}

bool follows_type(const CToken *name) {
    return name[-1].kind == C_NAME && !is_among(name - 1, "else do return");
}

bool is_used_as_type(const CToken *name) {
    bool starts_pointer = is_mark(name + 1, '*') && is_any_mark(name - 1, "(,;{") &&
                          is_any_mark(name + 3, ",)=;") && name[1].spaced != name[2].spaced;
    return name[1].kind == C_NAME || starts_pointer;
}

bool starts_statement(const CToken *tokens, int at) {
    const CToken *before = &tokens[at - 1];
    if (is_mark(before, ')'))
        return is_among(&tokens[before->partner - 1], "if constexpr for while");
    return is_any_mark(before, ";{}") || is_among(before, "else do") || before->kind == C_DIRECTIVE;
}
