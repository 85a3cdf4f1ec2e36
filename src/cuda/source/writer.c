#include "writer.h"

#include <inttypes.h>
#include <stdarg.h>
#include <string.h>

enum { LONGEST_GAP = 400 }; /* of lines or columns that is filled with blanks */

Word numbered_file(int file) {
    return word_format(NUMBERED_FILE "%d.cu", file);
}

void write_text(Writer *writer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(writer->out, format, arguments);
    va_end(arguments);
}

void write_piece(Writer *writer, int piece) {
    writer->piece = piece;
    fprintf(writer->out, "\n#line %d \"" PIECE_FILE "\"\n", piece);
}

static void move_to(Writer *writer, const CToken *token) {
    if (writer->line == 0 || token->file != writer->file || token->line < writer->line ||
        token->line > writer->line + LONGEST_GAP) {
        fprintf(writer->out, "\n#line %d \"%s\"\n", token->line, numbered_file(token->file).text);
        writer->file = token->file;
        writer->line = token->line;
        writer->column = 1;
    }
    for (; writer->line < token->line; writer->line++, writer->column = 1)
        fputc('\n', writer->out);
    int gap = token->column - writer->column;
    if (gap < 1 || gap > LONGEST_GAP)
        gap = token->spaced && writer->column > 1;
    writer->column += fprintf(writer->out, "%*s", gap, "");
}

/* As an ordinary string, so that no line of it can pass for a directive. */
static int put_raw_string(FILE *out, const CToken *token) {
    const char *from = (const char *)memchr(token->text, '(', (size_t)token->length) + 1;
    const char *to = token->text + token->length - (from - token->text - 1);
    int written = fprintf(out, "\"");
    for (; from < to; from++) {
        if (*from == '\n')
            written += fprintf(out, "\\n");
        else
            written += fprintf(out, "%s%c", strchr("\"\\", *from) ? "\\" : "", *from);
    }
    return written + fprintf(out, "\"");
}

/* Nothing that it writes can look for a file, continue a line, or spell # as %:. */
static int put_token(FILE *out, const CToken *token) {
    if (token->kind == C_LITERAL && token->text[0] == 'R')
        return put_raw_string(out, token);
    if (token->kind == C_LITERAL && token->text[token->length] == '_')
        return fprintf(out, "%.*s ", token->length, token->text); /* extern "C"__global__ */
    if (is_among(token, "__has_include __has_include_next"))
        return fprintf(out, "COALEX_NO");
    if (is_mark(token, '\\'))
        return fprintf(out, "@");
    if (is_mark(token, '%') && token->text[1] == ':')
        return fprintf(out, "%% ");
    return fprintf(out, "%.*s", token->length, token->text);
}

static const Override *override_of(const Writer *writer, int symbol) {
    for (int i = 0; i < writer->overrides->count; i++)
        if (writer->overrides->items[i].symbol == symbol)
            return &writer->overrides->items[i];
    return NULL;
}

void write_preamble(Writer *writer) {
    const Unit *unit = writer->selection->unit;
    write_text(writer,
               "#define COALEX_NO(...) 0\n"
               /* As nvcc has them, but not the toolkit's headers under NVRTC. */
               "#define __linux__ 1\n#define __unix__ 1\n#define __NVCC__ 1\n#define __GNUC__ 12\n"
               "#undef CUDA_VERSION\n#undef CUDART_VERSION\n#define CUDART_VERSION CUDA_VERSION\n"
               "#define CUDA_VERSION (1000 * __CUDACC_VER_MAJOR__ + 10 * __CUDACC_VER_MINOR__)\n");
    for (int i = 0; i < writer->overrides->count; i++) {
        const Override *given = &writer->overrides->items[i];
        if (!constant_declaration(unit, given->symbol))
            write_text(writer, "constexpr auto %s = %" PRId64 ";\n",
                       spelling(&unit->symbols.items[given->symbol].token).text, given->value);
    }
}

static bool is_hidden_macro(const Writer *writer, int at) {
    const Unit *unit = writer->selection->unit;
    const CToken *directive = &unit->tokens.items[at];
    for (int i = unit->symbols.items[directive->symbol].definition; i != NONE;
         i = unit->definitions.items[i].next) {
        int index = unit->definitions.items[i].declaration;
        const Declaration *declaration = &unit->declarations.items[index];
        if (declaration->tokens.from == at && directive->file == FILE_STANDARD)
            return !writer->selection->taken[index];
        if (declaration_file(unit, declaration) == FILE_FLAGS && directive->file != FILE_FLAGS)
            return true;
    }
    return false;
}

/* Keeps the type that a suffix gave the old value. */
static void put_macro_value(FILE *out, CScanner old, int64_t value) {
    Word suffix = {0};
    for (CToken token; (token = scan_next(&old)).kind != C_END;)
        if (token.kind == C_NUMBER && !*suffix.text && strpbrk(spelling(&token).text, "uUlL"))
            suffix = word_format("%s", strpbrk(spelling(&token).text, "uUlL"));
    fprintf(out, " %" PRId64 "%s", value, suffix.text);
}

static void write_directive(Writer *writer, int at, bool within_code) {
    const CToken *directive = &writer->selection->unit->tokens.items[at];
    CScanner words = scan_within(directive);
    CToken word = scan_next(&words);
    CScanner rest = words;
    CToken first = scan_next(&rest);
    if ((directive->symbol != NONE && is_hidden_macro(writer, at)) ||
        (is_word(&word, "pragma") && !is_word(&first, "pack") && !within_code))
        return;
    if (writer->piece || writer->column > 1)
        writer->line = 0;
    move_to(writer, directive);
    fprintf(writer->out, "#%s", spelling(&word).text);
    const Override *given =
        directive->symbol != NONE ? override_of(writer, directive->symbol) : NULL;
    if (given) {
        fprintf(writer->out, " %.*s", first.length, first.text);
        put_macro_value(writer->out, rest, given->value);
    }
    for (CToken token; !given && (token = scan_next(&words)).kind != C_END;) {
        fputs(token.spaced ? " " : "", writer->out);
        if (writer->for_host && is_word(&token, "__CUDA_ARCH__"))
            fputs("COALEX_UNDEFINED", writer->out);
        else
            put_token(writer->out, &token);
    }
    fputc('\n', writer->out);
    writer->line = 0; /* a #line may have stood in a branch that is skipped */
    writer->column = 1;
    if (writer->piece)
        write_piece(writer, writer->piece);
}

void write_directives(Writer *writer, int before) {
    for (; writer->passed < before; writer->passed++)
        if (writer->selection->unit->tokens.items[writer->passed].kind == C_DIRECTIVE)
            write_directive(writer, writer->passed, false);
}

static bool is_left_out(const Writer *writer, int at) {
    const Unit *unit = writer->selection->unit;
    for (int i = 0; i < unit->host_methods.count && !writer->keeps_methods; i++) {
        TokenRun method = unit->host_methods.items[i].tokens;
        if (at >= method.from && at < method.to)
            return true;
    }
    return false;
}

/* NVRTC refuses `[] __device__ (...)`, and takes every lambda to be the device's. */
static bool annotates_lambda(const CToken *token) {
    if (!is_among(token, "__host__ __device__"))
        return false;
    const CToken *before = token - 1 - is_among(token - 1, "__host__ __device__");
    return is_mark(before, ']') && !is_mark(before - 1, ']');
}

void write_tokens(Writer *writer, TokenRun tokens) {
    const Unit *unit = writer->selection->unit;
    write_directives(writer, tokens.from);
    for (int at = tokens.from; at < tokens.to; at++) {
        const CToken *token = &unit->tokens.items[at];
        if (token->kind == C_DIRECTIVE && at >= writer->passed)
            write_directive(writer, at, !writer->piece && !is_left_out(writer, at));
        if (at >= writer->passed)
            writer->passed = at + 1;
        if (token->kind == C_DIRECTIVE || is_left_out(writer, at) || annotates_lambda(token))
            continue;
        /* Device code that was cut off must not pass for whole. */
        if (token->made_up && !writer->piece && !is_mark(token, ';'))
            continue;
        if (!writer->piece)
            move_to(writer, token);
        else if (token->spaced || at == tokens.from)
            fputc(' ', writer->out);
        writer->column +=
            is_mark(token, '#') ? fprintf(writer->out, "@") : put_token(writer->out, token);
    }
}

/* `typedef float real;` and `#define real float` make one too. */
static bool is_real_type(const Unit *unit, const CToken *type) {
    int definition = type->kind == C_NAME ? unit->symbols.items[type->symbol].definition : NONE;
    if (definition == NONE)
        return is_among(type, "float double");
    TokenRun run = unit->declarations.items[unit->definitions.items[definition].declaration].tokens;
    return is_like("@(typedef|using|#)* @(float|double)?([ ;]*)",
                   run_text(unit->tokens.items, run).text);
}

/* nvcc lets device code use `const float b = 1 / a;`. For NVRTC it must be constexpr. */
static bool is_real_constant(const Unit *unit, const Declaration *declaration) {
    const CToken *first = &unit->tokens.items[declaration->tokens.from];
    first += is_word(first, "static");
    return declaration->kind == DECLARATION_VARIABLE && is_word(first, "const") &&
           is_real_type(unit, first + 1) && is_mark(first + 3, '=');
}

void write_declaration(Writer *writer, const Declaration *declaration) {
    const Unit *unit = writer->selection->unit;
    TokenRun rest = declaration->tokens, list = declaration->value, value;
    write_directives(writer, rest.from);
    if (is_real_constant(unit, declaration)) {
        write_text(writer, " constexpr ");
        writer->line = 0;
    }
    for (int symbol; (symbol = take_constant(unit, &list, &value)) != NONE;) {
        const Override *given = override_of(writer, symbol);
        if (!given)
            continue;
        write_tokens(writer, (TokenRun){rest.from, value.from});
        write_text(writer, " %" PRId64, given->value);
        rest.from = value.to;
    }
    write_tokens(writer, rest);
}

/* Without defaults and __grid_constant__, which a type cannot have. */
static void write_bare_parameters(Writer *writer, TokenRun list) {
    const CToken *tokens = writer->selection->unit->tokens.items;
    for (TokenRun item; take_item(tokens, &list, &item);) {
        item.to = find_mark(tokens, item, '=');
        for (int at = item.from; at < item.to; at++) {
            if (!is_word(&tokens[at], "__grid_constant__"))
                continue;
            write_tokens(writer, (TokenRun){item.from, at});
            item.from = at + 1;
        }
        write_tokens(writer, item);
        write_text(writer, list.from < list.to ? "," : "");
    }
}

void write_kernel_type(Writer *writer, const Declaration *kernel) {
    const CToken *tokens = writer->selection->unit->tokens.items;
    TokenRun header = template_parameters(tokens, kernel->tokens);
    if (header.from != NONE)
        write_tokens(writer, (TokenRun){kernel->tokens.from, header.to + 1});
    write_text(writer, " using " KERNEL_TYPE " = void(", kernel->name);
    write_bare_parameters(writer, inside(tokens, kernel->parameters));
    write_text(writer, ");");
    writer->line = 0;
}
