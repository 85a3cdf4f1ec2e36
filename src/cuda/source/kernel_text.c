#include "kernel_text.h"

#include <fnmatch.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

#define SYSTEM_HEADERS                                                                             \
    "@(+([a-z_])|std*.h|@(math|float|limits|string|time|assert|unistd|errno|ctype|inttypes|fcntl|" \
    "omp|windows|conio|mma|getopt|pthread).h|sys/*|GL/"                                            \
    "*|cuda*|cu@(blas|rand|fft|dnn|sparse|Complex)*|cub/*|thrust/"                                 \
    "*|cooperative_groups*|@(device|vector|math|sm)_*)"

enum { LISTED_HEADERS = 3 };

#define DYNAMIC_PARALLELISM \
    "; coalex cannot open a kernel that launches others or calls the runtime"

/* A template's specialisations come with it, and a plain kernel's overloads do not. */
static void take_kernel(Selection *selection, int chosen) {
    const Unit *unit = selection->unit;
    const Declaration *declarations = unit->declarations.items;
    for (int i = 0; i < unit->declarations.count; i++) {
        const Declaration *other = &declarations[i];
        bool is_specialisation =
            chosen != NONE && other->kind == DECLARATION_FUNCTION &&
            declared_symbol(unit, other) == declared_symbol(unit, &declarations[chosen]) &&
            is_word(&unit->tokens.items[other->tokens.from], "template") &&
            is_mark(&unit->tokens.items[other->tokens.from + 1], '<') &&
            is_word(&unit->tokens.items[declarations[chosen].tokens.from], "template") &&
            (other->body == NONE || are_marks(&unit->tokens.items[other->tokens.from + 1], "<>") ||
             are_marks(&unit->tokens.items[declarations[chosen].tokens.from + 1], "<>"));
        if (other->is_kernel && (chosen == NONE || i == chosen || is_specialisation))
            selection_take(selection, i);
    }
}

/* `overloaded` is a kernel whose type is wanted, or NULL. */
static char *kernel_text(const Selection *selection, const Overrides *overrides,
                         const Declaration *overloaded, Error *error) {
    const Unit *unit = selection->unit;
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    Writer writer = {buffer.out, selection, overrides, .column = 1};
    write_toolkit_includes(buffer.out, selection);
    write_preamble(&writer);
    for (int i = 0; i < unit->declarations.count; i++) {
        const Declaration *declaration = &unit->declarations.items[i];
        if (declaration->kind == DECLARATION_SCOPE ||
            (selection->taken[i] && declaration->kind != DECLARATION_MACRO))
            write_declaration(&writer, declaration);
        if (declaration == overloaded)
            write_kernel_type(&writer, declaration);
    }
    write_directives(&writer, unit->tokens.count);
    fputc('\n', buffer.out);
    return text_buffer_end(&buffer, error);
}

typedef struct {
    int file, line, column; /* the file is NONE for a place that is not the user's */
    Phrase text;
} Message;

static void read_place(const Unit *unit, const char *name, long line, Message *message) {
    long file = strtol(name + strlen(NUMBERED_FILE), NULL, 10);
    if (file == FILE_MAIN || (file >= FIRST_HEADER && file < unit->files.count)) {
        message->file = (int)file;
        message->line = (int)line;
    }
}

/* FILE(LINE): error: TEXT, then the source line and a caret, each after two spaces, and then
 * "... at line LINE of FILE" for each template on the way. */
static Message first_message(const Unit *unit, const char *log) {
    Message message = {.file = NONE, .column = 1};
    const char *label = strstr(log, "error");
    /* Where a kernel's first parameter has an unknown type, that is the second message. */
    if (label && strstr(label, "\"__global__\" does not apply") &&
        strstr(label, "error: identifier"))
        label = strstr(label, "error: identifier");
    const char *start = label ? label : log;
    while (start > log && start[-1] != '\n')
        start--;
    const char *text = label ? strstr(label, ": ") : NULL, *end = strstr(start, "\n\n");
    text = text ? text + 2 : log;
    end = end ? end : start + strlen(start);
    message.text = phrase_format("%.*s", (int)strcspn(text, "\n"), text);
    const char *caret = memmem(start, (size_t)(end - start), " ^", 2),
               *bracket = strchr(start, '(');
    if (strncmp(start, NUMBERED_FILE, strlen(NUMBERED_FILE)) == 0 && bracket)
        read_place(unit, start, strtol(bracket + 1, NULL, 10), &message);
    const char *caret_line = caret ? memrchr(start, '\n', (size_t)(caret - start)) : NULL;
    if (message.file != NONE && caret_line && caret > caret_line + 1)
        message.column = (int)(caret - caret_line) - 1;
    for (const char *at = start;
         message.file == NONE && (at = strstr(at + 1, "at line ")) && at < end;) {
        char *after = NULL;
        long line = strtol(at + strlen("at line "), &after, 10);
        if (strncmp(after, " of " NUMBERED_FILE, strlen(" of " NUMBERED_FILE)) == 0)
            read_place(unit, after + strlen(" of "), line, &message);
    }
    return message;
}

/* Whether the name is used as a number would be, and not as a type, a function or an array. */
static bool may_be_constant(const Unit *unit, int symbol) {
    for (const CToken *token = unit->tokens.items + 1; token->kind != C_END; token++) {
        if (token->kind == C_NAME && token->symbol == symbol &&
            (is_used_as_type(token) || is_any_mark(token + 1, "([.") ||
             are_marks(token + 1, "::") || (is_mark(token + 1, '<') && is_mark(token + 3, '>'))))
            return false;
    }
    return true;
}

Phrase missing_headers(const Unit *unit, HeaderChoice choice) {
    Phrase names = {0};
    bool lies_above = false;
    for (int i = 0, listed = 0; i < unit->other_headers.count && listed < LISTED_HEADERS; i++) {
        const char *name = unit->other_headers.items[i].name.text;
        if (fnmatch(SYSTEM_HEADERS, name, FNM_EXTMATCH | FNM_CASEFOLD) == 0 ||
            strstr(names.text, name) ||
            (choice == QUOTED_HEADERS && !unit->other_headers.items[i].is_quoted))
            continue;
        phrase_add_item(&names, "%.60s", name);
        listed++;
        lies_above |= strstr(name, "../") != NULL;
    }
    if (!*names.text)
        return names;
    return phrase_format("; not in the file's folder or under -I: %s%s", names.text,
                         lies_above ? ". To allow '..', give -I that folder" : "");
}

static Phrase advice(const Unit *unit, const Message *message, CompileFailure *failure) {
    Word name = {0};
    int length = 0;
    if (strstr(message->text.text, "device-side kernel launch"))
        return phrase_format(DYNAMIC_PARALLELISM);
    if (sscanf(message->text.text, "identifier \"%47[^\"]\" is undefined%n", name.text, &length) !=
            1 ||
        length == 0)
        return missing_headers(unit, ANY_HEADERS);
    int symbol = unit_symbol(unit, name.text, (int)strlen(name.text));
    if (symbol == NONE)
        return missing_headers(unit, ANY_HEADERS);
    int latest = unit->symbols.items[symbol].definition;
    const Declaration *known =
        latest == NONE ? NULL
                       : &unit->declarations.items[unit->definitions.items[latest].declaration];
    if (known && known->kind == DECLARATION_FUNCTION && !known->for_device)
        return phrase_format(" in device code: it has no __device__");
    if (known && is_word(&unit->tokens.items[known->tokens.from], "surface"))
        return phrase_format(": it is a surface reference, which CUDA 12 removed");
    if (fnmatch("cuda[A-Z]*", name.text, 0) == 0 && !may_be_constant(unit, symbol))
        return phrase_format(DYNAMIC_PARALLELISM);
    if (!may_be_constant(unit, symbol))
        return missing_headers(unit, ANY_HEADERS);
    failure->missing = name;
    return phrase_format("; if it is a constant, give it with -D %s=VALUE%s", name.text,
                         missing_headers(unit, ANY_HEADERS).text);
}

static void explain(const Unit *unit, int declaration, const char *log, CompileFailure *failure) {
    Message message = first_message(unit, log);
    if (message.file == NONE && declaration != NONE) {
        const CToken *name = &unit->tokens.items[unit->declarations.items[declaration].name];
        message = (Message){name->file, name->line, name->column, message.text};
    }
    Phrase hint = advice(unit, &message, failure);
    Error *error = &failure->error;
    if (strstr(message.text.text, "could not open source file") ||
        strstr(message.text.text, "cannot open source file"))
        hint = phrase_format("; the kernel needs the CUDA Toolkit's headers beside NVRTC");
    if (message.file == FILE_MAIN) {
        error_at(error, (Place){message.line, message.column}, "%s%s", message.text.text,
                 hint.text);
        error_quote(error, unit->files.items[FILE_MAIN].text);
    } else if (message.file != NONE) {
        error_input(error, "%s:%d: %s%s", basename(strdupa(unit->files.items[message.file].path)),
                    message.line, message.text.text, hint.text);
    } else {
        error_input(error, "%s%s", message.text.text, hint.text);
    }
}

typedef struct {
    const Selection *selection;
    const Overrides *overrides;
    const CompileTarget *target;
    char **assembly; /* may be NULL */
    bool compiled;
} Compilation;

/* Gives PTX or the compiler's messages. */
static char *compile_selection(Compilation *compilation, const char *instance,
                               const Declaration *overloaded, Error *error) {
    char *text = kernel_text(compilation->selection, compilation->overrides, overloaded, error);
    if (!text)
        return NULL;
    NvrtcSource source = selection_source(compilation->selection, text);
    source.instance = instance;
    source.line_info = true;
    char *result = process_compile(compilation->target, source, &compilation->compiled,
                                   compilation->assembly, error);
    free(text);
    return result;
}

/* "(ns::KERNEL_TYPE<16> *)ns::tile<16>" */
static Phrase with_cast(const Unit *unit, const Declaration *kernel, const char *instance) {
    int name_end = (int)strcspn(instance, "<");
    return phrase_format("(%.*s" KERNEL_TYPE "%s *)%s",
                         name_end - unit->tokens.items[kernel->name].length, instance, kernel->name,
                         instance + name_end, instance);
}

/* Only the compiler knows all the names that it overloads, such as log. */
static char *compile_instance(Compilation *compilation, int declaration, const char *instance,
                              Error *error) {
    char *result = compile_selection(compilation, instance, NULL, error);
    if (!result || compilation->compiled || !instance ||
        !strstr(result, "cannot determine which instance of"))
        return result;
    free(result);
    const Unit *unit = compilation->selection->unit;
    const Declaration *kernel = &unit->declarations.items[declaration];
    return compile_selection(compilation, with_cast(unit, kernel, instance).text, kernel, error);
}

char *compile_kernel(const Unit *unit, int declaration, const char *instance,
                     const Overrides *overrides, const CompileTarget *target, KernelExtras *extras,
                     CompileFailure *failure) {
    Selection selection;
    Compilation compilation = {&selection, overrides, target,
                               .assembly = extras ? &extras->assembly : NULL};
    char *result = NULL;
    if (selection_start(&selection, unit, false, &failure->error)) {
        take_kernel(&selection, declaration);
        selection_name_text(&selection, instance ? instance : "");
        selection_close(&selection);
        if (extras)
            memcpy(extras->named, selection.named, (size_t)unit->symbols.count * sizeof(bool));
        result = compile_instance(&compilation, declaration, instance, &failure->error);
    }
    selection_release(&selection);
    if (!result && failure->error.bad_input) /* NVRTC can crash on a template that is undefined */
        error_input(&failure->error, "%s%s", failure->error.message,
                    missing_headers(unit, ANY_HEADERS).text);
    if (compilation.compiled || !result)
        return result;
    explain(unit, declaration, result, failure);
    free(result);
    return NULL;
}
