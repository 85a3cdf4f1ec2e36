#include "launch_macros.h"

#include <string.h>

enum { MOST_PARAMETERS = 32 };

typedef struct {
    CToken parameters[MOST_PARAMETERS];
    CScanner arguments[MOST_PARAMETERS];
    int count;
    bool is_variadic;
} MacroCall;

static Symbol *symbol_of(const Unit *unit, const CToken *name) {
    int symbol = name->kind == C_NAME ? unit_symbol(unit, name->text, name->length) : NONE;
    return symbol == NONE ? NULL : &unit->symbols.items[symbol];
}

/* One that defines a kernel too is left whole, so that the kernel keeps its lines. */
static bool holds_launch(const Unit *unit, CScanner body) {
    bool launches = false;
    int angles = 0;
    for (CToken token; (token = scan_next(&body)).kind != C_END;) {
        const Symbol *used = symbol_of(unit, &token);
        if (is_word(&token, "__global__"))
            return false;
        angles = is_mark(&token, '<') ? angles + 1 : 0;
        launches |= angles == (int)strlen("<<<") || (used && used->launch_macro > 0);
    }
    return launches;
}

void launch_macro_note(Unit *unit, int directive) {
    CScanner words = scan_within(&unit->tokens.items[directive]);
    CToken word = scan_next(&words), name = scan_next(&words);
    Symbol *macro = symbol_of(unit, &name);
    if (macro && is_word(&word, "undef"))
        macro->launch_macro = 0;
    else if (macro && holds_launch(unit, words))
        macro->launch_macro = macro->launch_macro == 0 ? directive : NONE;
}

static bool read_parameters(CScanner *definition, MacroCall *call) {
    static const char rest[] = "__VA_ARGS__";
    scan_next(definition);
    for (CToken token; token = scan_next(definition), !is_mark(&token, ')');) {
        if (token.kind == C_END || call->count == MOST_PARAMETERS)
            return false;
        if (token.kind == C_NAME)
            call->parameters[call->count++] = token;
        else if (is_mark(&token, '.') && !call->is_variadic)
            call->parameters[call->count++] = (CToken){C_NAME, rest, .length = sizeof rest - 1};
        call->is_variadic |= is_mark(&token, '.');
    }
    return true;
}

static bool read_arguments(CScanner *text, MacroCall *call) {
    CToken token = scan_next(text);
    if (!is_mark(&token, '('))
        return false;
    int count = 0;
    call->arguments[0] = *text;
    for (int depth = 1; depth > 0;) {
        token = scan_next(text);
        depth += is_mark(&token, '(') - is_mark(&token, ')');
        bool takes_rest = call->is_variadic && count == call->count - 1;
        if (token.kind == C_END || token.kind == C_DIRECTIVE || is_word(&token, "__global__"))
            return false;
        if (depth > 1 || (depth == 1 && (!is_mark(&token, ',') || takes_rest)))
            continue;
        call->arguments[count++].end = token.text;
        if (count == MOST_PARAMETERS)
            return false;
        call->arguments[count] = *text;
    }
    call->arguments[count].end = text->at; /* for a `...` that is given nothing */
    return count == call->count || (count == 1 && call->count == 0) ||
           (call->is_variadic && count == call->count - 1);
}

static void write_argument(FILE *out, CScanner argument) {
    bool is_first = true;
    for (CToken token; (token = scan_next(&argument)).kind != C_END; is_first = false)
        fprintf(out, "%s%.*s", token.spaced && !is_first ? " " : "", token.length, token.text);
}

static int parameter_number(const MacroCall *call, const CToken *token) {
    for (int i = 0; i < call->count; i++)
        if (same_spelling(&call->parameters[i], token))
            return i;
    return NONE;
}

/* `a ## b` is written with no space. What `#a` says is nothing to a launch. */
static void write_body(FILE *out, CScanner body, const MacroCall *call) {
    int hashes = 0;
    bool follows_argument = false;
    for (CToken token; (token = scan_next(&body)).kind != C_END;) {
        if (is_mark(&token, '#')) {
            hashes++;
            continue;
        }
        int parameter = parameter_number(call, &token);
        if (hashes < 2 && (token.spaced || parameter != NONE || follows_argument))
            fputc(' ', out);
        if (hashes == 1)
            fputs("\"\"", out);
        else if (parameter != NONE)
            write_argument(out, call->arguments[parameter]);
        else
            fprintf(out, "%.*s", token.length, token.text);
        follows_argument = parameter != NONE;
        hashes = 0;
    }
}

char *launch_macro_expand(const Unit *unit, const CToken *name, CScanner *rest) {
    const Symbol *macro = name->symbol == NONE ? NULL : &unit->symbols.items[name->symbol];
    if (!macro || macro->launch_macro <= 0)
        return NULL;
    CScanner definition = scan_within(&unit->tokens.items[macro->launch_macro]), after = *rest;
    scan_next(&definition);
    scan_next(&definition);
    MacroCall call = {0};
    TextBuffer buffer;
    bool takes_arguments = *definition.at == '(';
    if ((takes_arguments &&
         !(read_parameters(&definition, &call) && read_arguments(&after, &call))) ||
        !text_buffer_begin(&buffer, &(Error){0}))
        return NULL;
    write_body(buffer.out, definition, &call);
    char *text = text_buffer_end(&buffer, &(Error){0});
    if (text)
        *rest = after;
    return text;
}
