#include "guess_template.h"

#include "declarator.h"
#include "written_type.h"

#include <ctype.h>
#include <string.h>

/* By the names that people give them. */
static const char *value_by_its_name(const CToken *tokens, TokenRun parameter, bool is_flat) {
    int name = read_declarator(tokens, parameter).name;
    Word word = name == NONE ? (Word){0} : spelling(&tokens[name]);
    if (is_word(&tokens[parameter.to - 2], "bool"))
        return "false";
    if (is_like("*pad*", word.text))
        return "0";
    if (is_like("?(k)B[MN]", word.text))
        return "64";
    if (is_like("?(k)BK", word.text))
        return "8";
    if (is_like("*@(item|elem|vec|unroll|per_thread|perthread)*", word.text))
        return "4";
    /* A thread's own tile, whose loops are unrolled: at 16 they take many seconds to compile. */
    if (is_like("?(k)thread?(_)@([MNK]|tile*|size?(_)[MNKXY])", word.text))
        return "4";
    if (is_like("*warp?(_)size*", word.text))
        return "32";
    if (is_like("@(*block*|*thread*|NT|BS|TPB)", word.text))
        return is_flat ? "256" : "16";
    return is_like("*@(tile|size|dim)*", word.text) ? "32" : "4";
}

/* As a tile's side is, in N * N or [N][N]. */
static bool is_squared(const CToken *tokens, const CToken *name, TokenRun within) {
    for (const CToken *token = tokens + within.from; token < tokens + within.to; token++)
        if (same_spelling(token, name) &&
            ((is_mark(token + 1, '*') && same_spelling(token + 2, name)) ||
             (are_marks(token + 1, "][") && same_spelling(token + 3, name))))
            return true;
    return false;
}

/* As in `S *states`, in a kernel that calls cuRAND. */
static bool is_random_state(const CToken *tokens, const CToken *type, TokenRun kernel) {
    bool is_state = false, calls_curand = false;
    for (const CToken *token = tokens + kernel.from; token < tokens + kernel.to; token++) {
        calls_curand |= is_like("curand_*", spelling(token).text);
        is_state |= same_spelling(token, type) &&
                    is_like("*state*", spelling(token + 1 + is_mark(token + 1, '*')).text);
    }
    return is_state && calls_curand;
}

static Phrase guess_type(const Unit *unit, const Declaration *kernel, int index,
                         const CToken *name) {
    const CToken *tokens = unit->tokens.items;
    TokenRun written = written_type(unit, kernel, index);
    if (written.from < written.to)
        return run_text(tokens, written);
    if (is_random_state(tokens, name, kernel->tokens))
        return phrase_format("curandState");
    bool is_integer = is_like("*@(index|idx|int|size|offset|key)*", spelling(name).text);
    return phrase_format("%s", is_integer ? "int" : "float");
}

/* The 16 of `static_assert(M == 16)`, or NULL. */
static const CToken *asserted_value(const CToken *tokens, const CToken *name, TokenRun kernel) {
    for (int at = kernel.from; at < kernel.to; at++) {
        TokenRun test = inside(tokens, at + 1);
        for (int i = test.from; is_word(&tokens[at], "static_assert") && i < test.to; i++)
            if (is_any_mark(&tokens[i - 1], "(&") && same_spelling(&tokens[i], name) &&
                are_marks(&tokens[i + 1], "==") && tokens[i + 3].kind == C_NUMBER &&
                is_any_mark(&tokens[i + 4], ",)&|"))
                return &tokens[i + 3];
    }
    return NULL;
}

static Phrase guess_value(const CToken *tokens, TokenRun parameter, TokenRun kernel, bool is_flat) {
    const CToken *asserted = asserted_value(tokens, &tokens[parameter.to - 1], kernel);
    if (asserted)
        return phrase_format("%s", spelling(asserted).text);
    const char *guess = value_by_its_name(tokens, parameter, is_flat);
    if (is_squared(tokens, &tokens[parameter.to - 1], kernel) && strcmp(guess, "256") == 0)
        guess = "32";
    const CToken *type = &tokens[parameter.to - 2];
    bool is_enumeration = isdigit(*guess) && type->kind == C_NAME && !is_keyword(type) &&
                          !is_like("@(*_t|u@(int|short|long))", spelling(type).text);
    if (is_enumeration)
        return phrase_format("(%s)0",
                             run_text(tokens, (TokenRun){parameter.from, parameter.to - 1}).text);
    return phrase_format("%s", guess);
}

Phrase guess_template_arguments(const Unit *unit, const Declaration *kernel) {
    const CToken *tokens = unit->tokens.items;
    TokenRun list = template_parameters(tokens, kernel->tokens);
    if (list.from == NONE)
        return (Phrase){0};
    bool is_flat = true;
    for (int at = kernel->body; at < kernel->tokens.to; at++)
        is_flat &= !is_word(&tokens[at], "threadIdx") || !is_word(&tokens[at + 2], "y");
    Phrase arguments = {"<"};
    TokenRun item;
    for (int index = 0;
         take_item(tokens, &list, &item) && find_mark(tokens, item, '=') == item.to &&
         find_mark(tokens, item, '.') == item.to;
         index++) {
        Phrase guess = is_among(&tokens[item.from], "typename class")
                           ? guess_type(unit, kernel, index, &tokens[item.to - 1])
                           : guess_value(tokens, item, kernel->tokens, is_flat);
        phrase_append(&arguments, "%s%s", index > 0 ? ", " : "", guess.text);
    }
    phrase_append(&arguments, ">");
    return arguments;
}
