/* Gathers the tokens of a file and its headers, and pairs their brackets. */
#include "unit.h"

#include "launch_macros.h"

#include "coalex/base/embedded.h"
#include "coalex/base/file.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

enum { DEEPEST_INCLUDES = 64, DEEPEST_INCLUDERS = 3, DEEPEST_NESTING = 256 };

/* An #if whose first branch leaves a bracket open has others that open it again. */
typedef struct {
    int depth;
    bool repeats_brackets;
} Branching;

typedef struct {
    Unit *unit;
    const char *folder;
    const KernelFlags *flags;
    Error *error;
    const char *own_path; /* the real one, or NULL */
    bool has_own_text;
    int64_t bytes;
    int open[DEEPEST_NESTING], depth; /* brackets */
    Branching branchings[DEEPEST_NESTING];
    int branching_count, repeating; /* how many of those repeat brackets */
} Reader;

static void append(Unit *unit, CToken token) {
    token.partner = unit->tokens.count;
    unit->out_of_memory |= !LIST_ADD(unit->tokens, token);
}

static void append_made_up(Unit *unit, const char *mark) {
    CToken token = unit->tokens.items[unit->tokens.count - 1];
    append(unit, (CToken){C_MARK, mark, 1, token.file, token.line, token.column + token.length,
                          .made_up = true, .symbol = NONE});
}

static void pair_with_last(Reader *reader) {
    CTokens *tokens = &reader->unit->tokens;
    int open = reader->open[--reader->depth];
    tokens->items[open].partner = tokens->count - 1;
    tokens->items[tokens->count - 1].partner = open;
}

static const CToken *innermost(const Reader *reader) {
    return &reader->unit->tokens.items[reader->depth > 0 ? reader->open[reader->depth - 1] : 0];
}

static void close_innermost(Reader *reader) {
    const CToken *open = innermost(reader);
    append_made_up(reader->unit, strchr("()[]{}", open->text[0]) + 1);
    pair_with_last(reader);
}

static bool opens_scope(const CToken *brace) {
    const CToken *before = brace - 1;
    if (before->kind == C_LITERAL)
        return is_word(before - 1, "extern");
    while (!is_word(before, "namespace") && (before->kind == C_NAME || is_mark(before, ':')))
        before--;
    return is_word(before, "namespace");
}

/* Where the declaration starts whose __global__ comes next. What stands on the lines before it may
 * be prose, or host code that was cut off. */
static int start_of_kernel(const Unit *unit, const CToken *global) {
    const CToken *tokens = unit->tokens.items;
    int start = unit->tokens.count;
    for (;;) {
        const CToken *before = &tokens[start - 1];
        int angle = is_mark(before, '>') ? opening_angle(tokens, start - 1) : NONE;
        bool same_line = before->file == global->file && before->line == global->line;
        if (angle != NONE && is_word(&tokens[angle - 1], "template"))
            start = angle - 1;
        else if (is_mark(before, ')') && before->partner > 0 &&
                 is_among(&tokens[before->partner - 1], "__launch_bounds__ __attribute__"))
            start = before->partner - 1;
        else if (is_among(before, "static inline extern void") || before->kind == C_LITERAL ||
                 (same_line && before->kind == C_NAME))
            start--;
        else
            return start;
    }
}

/* Words that stand before a kernel or an #include would run into the next declaration. */
static void end_prose(Reader *reader) {
    const CToken *last = &reader->unit->tokens.items[reader->unit->tokens.count - 1];
    bool follows_directive = last->kind == C_DIRECTIVE;
    while (last->kind == C_DIRECTIVE)
        last--;
    bool is_outermost = reader->depth == 0 || opens_scope(innermost(reader));
    if (is_outermost && last->kind != C_END && !is_any_mark(last, follows_directive ? ";{>" : ";{"))
        append_made_up(reader->unit, ";");
}

/* Ends whatever is unfinished, and has the kernel's first tokens read again. */
static bool make_way_for_kernel(Reader *reader, const CToken *global, CTokens *again) {
    Unit *unit = reader->unit;
    int start = start_of_kernel(unit, global);
    for (int at = start; at < unit->tokens.count; at++)
        if (!LIST_ADD(*again, unit->tokens.items[at]))
            return false;
    unit->tokens.count = start;
    while (reader->depth > 0 && !opens_scope(innermost(reader)))
        close_innermost(reader);
    end_prose(reader);
    return true;
}

static bool add_paired(Reader *reader, CToken token) {
    Unit *unit = reader->unit;
    bool counts = reader->repeating == 0;
    while (counts && is_mark(&token, '}') && is_any_mark(innermost(reader), "(["))
        close_innermost(reader);
    append(unit, token);
    if (!counts || token.kind != C_MARK || unit->out_of_memory)
        return true;
    if (is_any_mark(&token, "([{")) {
        if (reader->depth == DEEPEST_NESTING)
            return error_input(reader->error, "brackets nest deeper than the limit of %d",
                               DEEPEST_NESTING);
        reader->open[reader->depth++] = unit->tokens.count - 1;
    } else if (is_any_mark(&token, ")]}") &&
               is_mark(innermost(reader), strchr("()[]{}", token.text[0])[-1])) {
        pair_with_last(reader);
    }
    return true;
}

static bool add_token(Reader *reader, CToken token) {
    CTokens again = {0};
    bool added = !is_word(&token, "__global__") || make_way_for_kernel(reader, &token, &again) ||
                 error_no_memory(reader->error);
    for (int i = 0; i < again.count && added; i++)
        added = add_paired(reader, again.items[i]);
    free(again.items);
    return added && add_paired(reader, token);
}

static void follow_branches(Reader *reader, const CToken *word) {
    if (is_among(word, "if ifdef ifndef") && reader->branching_count < DEEPEST_NESTING) {
        reader->branchings[reader->branching_count++] = (Branching){reader->depth, false};
        return;
    }
    if (reader->branching_count == 0)
        return;
    Branching *last = &reader->branchings[reader->branching_count - 1];
    if (is_among(word, "else elif") && !last->repeats_brackets && last->depth != reader->depth) {
        last->repeats_brackets = true;
        reader->repeating++;
    } else if (is_word(word, "endif")) {
        reader->repeating -= last->repeats_brackets;
        reader->branching_count--;
    }
}

static bool count_bytes(Reader *reader, const char *text) {
    reader->bytes += (int64_t)strlen(text);
    return reader->bytes <= MAX_SOURCE_BYTES ||
           error_input(reader->error, "the source and its headers are longer than the limit of %s",
                       word_bytes(MAX_SOURCE_BYTES).text);
}

/* Takes over what the file points to. */
static bool add_file(Reader *reader, SourceFile file) {
    if (!file.text || !LIST_ADD(reader->unit->files, file)) {
        free(file.path);
        free(file.text);
        return error_no_memory(reader->error);
    }
    return count_bytes(reader, file.text);
}

static bool read_file(Reader *reader, int file, int nesting);

static bool read_own_text(Reader *reader, int nesting) {
    if (reader->has_own_text)
        return true;
    reader->has_own_text = true;
    return read_file(reader, FILE_MAIN, nesting);
}

/* Takes over the path. Each header is read once. */
static bool read_header(Reader *reader, char *path, int nesting) {
    Unit *unit = reader->unit;
    bool is_own = reader->own_path && strcmp(path, reader->own_path) == 0;
    bool is_known = is_own || nesting == DEEPEST_INCLUDES;
    for (int i = FIRST_HEADER; i < unit->files.count; i++)
        is_known |= strcmp(unit->files.items[i].path, path) == 0;
    char *raw = is_known ? NULL : file_read_text(path, MAX_SOURCE_BYTES, reader->error);
    if (!raw) {
        free(path);
        return is_own ? read_own_text(reader, nesting) : is_known;
    }
    SourceFile header = {path, source_clean(raw)};
    free(raw);
    return add_file(reader, header) && read_file(reader, unit->files.count - 1, nesting);
}

/* A header that is missing, or out of reach, is passed over: if the kernel needs it, the compiler
 * says what it lacks. */
static bool include(Reader *reader, const CToken *bracket, int nesting) {
    Unit *unit = reader->unit;
    if (bracket->kind != C_LITERAL && !is_mark(bracket, '<'))
        return true;
    Phrase name =
        phrase_format("%.*s", (int)strcspn(bracket->text + 1, "\">\n"), bracket->text + 1);
    char *path = find_header(name.text, unit->files.items[bracket->file].path, reader->folder,
                             reader->flags);
    if (path)
        return read_header(reader, path, nesting + 1);
    if (reader->depth > 0 && !opens_scope(innermost(reader)))
        unit->lost_lines = name;
    OtherHeader header = {name, bracket->kind == C_LITERAL};
    return LIST_ADD(unit->other_headers, header) || error_no_memory(reader->error);
}

/* What `#if 0` hides need not be code. Stops before its #else or #endif. */
static void skip_disabled(CScanner *scanner) {
    for (int depth = 0;;) {
        CScanner before = *scanner;
        CToken token = scan_next(scanner);
        CScanner words = scan_within(&token);
        CToken word = token.kind == C_DIRECTIVE ? scan_next(&words) : (CToken){0};
        if (token.kind == C_END || (depth == 0 && is_among(&word, "else elif endif"))) {
            *scanner = before;
            return;
        }
        depth += is_among(&word, "if ifdef ifndef") - is_word(&word, "endif");
    }
}

/* The compiler gets only the directives named here, so none can make it open a file. */
static bool add_directive(Reader *reader, CScanner *scanner, CToken directive, int nesting) {
    CScanner words = scan_within(&directive);
    CToken word = scan_next(&words), first = scan_next(&words);
    if (is_word(&word, "include")) {
        end_prose(reader);
        return include(reader, &first, nesting);
    }
    bool passes = is_among(&word, "define undef if ifdef ifndef elif else endif") ||
                  (is_word(&word, "pragma") && is_among(&first, "unroll nounroll pack"));
    if (!passes)
        return true;
    follow_branches(reader, &word);
    if (is_word(&word, "if") && spelling(&first).text[0] == '0' && first.length == 1 &&
        scan_next(&(CScanner){words.at, words.end, words.at, 0, 0, false}).kind == C_END)
        skip_disabled(scanner);
    if (is_word(&word, "define") && first.kind == C_NAME)
        directive.symbol = unit_intern(reader->unit, first);
    for (CToken token = first; token.kind != C_END; token = scan_next(&words))
        if (token.kind == C_NAME)
            unit_intern(reader->unit, token);
    append(reader->unit, directive);
    if (is_among(&word, "define undef") && !reader->unit->out_of_memory)
        launch_macro_note(reader->unit, reader->unit->tokens.count - 1);
    return true;
}

static bool read_tokens(Reader *reader, CScanner scanner, int nesting);

/* Takes over the text. A macro is no macro within itself. */
static bool read_expansion(Reader *reader, const CToken *name, char *text, int nesting) {
    Unit *unit = reader->unit;
    if (!LIST_ADD(unit->expansions, text)) {
        free(text);
        return error_no_memory(reader->error);
    }
    CScanner scanner = scan_start(text, name->file);
    scanner.line = name->line;
    scanner.starts_line = false;
    int definition = unit->symbols.items[name->symbol].launch_macro;
    unit->symbols.items[name->symbol].launch_macro = NONE;
    bool read = count_bytes(reader, text) && read_tokens(reader, scanner, nesting + 1);
    unit->symbols.items[name->symbol].launch_macro = definition;
    return read;
}

static bool add_code(Reader *reader, CScanner *scanner, CToken token, int nesting) {
    if (token.kind == C_NAME)
        token.symbol = unit_intern(reader->unit, token);
    char *expansion =
        nesting < DEEPEST_INCLUDES ? launch_macro_expand(reader->unit, &token, scanner) : NULL;
    return expansion ? read_expansion(reader, &token, expansion, nesting)
                     : add_token(reader, token);
}

static bool read_tokens(Reader *reader, CScanner scanner, int nesting) {
    for (CToken token; (token = scan_next(&scanner)).kind != C_END;) {
        if (token.kind == C_DIRECTIVE ? !add_directive(reader, &scanner, token, nesting)
                                      : !add_code(reader, &scanner, token, nesting))
            return false;
        if (reader->unit->out_of_memory)
            return error_no_memory(reader->error);
    }
    return true;
}

static bool read_file(Reader *reader, int file, int nesting) {
    return read_tokens(reader, scan_start(reader->unit->files.items[file].text, file), nesting);
}

static char *flags_as_directives(const KernelFlags *flags) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, &(Error){0}))
        return NULL;
    for (int i = 0; flags->defines[i]; i++) {
        Phrase define;
        text_clean_line(define.text, sizeof define.text, flags->defines[i]);
        char *value = define.text, *name = strsep(&value, "=");
        fprintf(buffer.out, "#define %s %s\n\n", name, value ? value : "1");
    }
    return text_buffer_end(&buffer, &(Error){0});
}

/* What that file lacks is nothing to the kernel. */
static bool read_caller(Reader *reader, const char *path) {
    Unit *unit = reader->unit;
    Phrase lost_lines = unit->lost_lines;
    int other_headers = unit->other_headers.count;
    char *copy = strdup(path);
    unit->caller = unit->files.count;
    end_prose(reader);
    bool read = copy ? read_header(reader, copy, 0) : error_no_memory(reader->error);
    unit->lost_lines = lost_lines;
    unit->other_headers.count = other_headers;
    if (unit->caller == unit->files.count) /* the file includes it */
        unit->caller = 0;
    return read;
}

static bool read_user_files(Reader *reader, const UnitOrigin *origin) {
    const char *text = origin->text, *path = origin->path;
    bool is_whole = !path || strstr(text, "<<<") || strstr(text, " main(");
    char *real = path ? realpath(path, NULL) : NULL;
    char *includer = is_whole ? NULL : find_includer(path, reader->folder);
    for (int level = 1; includer && level < DEEPEST_INCLUDERS; level++) {
        char *outer = find_includer(includer, reader->folder);
        if (outer) {
            free(includer);
            includer = outer;
        }
    }
    reader->own_path = real;
    reader->unit->includer = includer && (!real || strcmp(includer, real) != 0) ? FIRST_HEADER : 0;
    bool read = (!includer || read_header(reader, includer, 0)) && read_own_text(reader, 0);
    read = read && (!origin->caller || read_caller(reader, origin->caller));
    reader->own_path = NULL;
    free(real);
    return read;
}

bool unit_read(Unit *unit, const UnitOrigin *origin, const KernelFlags *flags, Error *error) {
    Reader reader = {.unit = unit, .folder = origin->folder, .flags = flags, .error = error};
    CToken end = {.text = "", .symbol = NONE};
    *unit = (Unit){0};
    append(unit, end);
    if (unit->out_of_memory)
        return error_no_memory(error);
    if (!add_file(&reader, (SourceFile){NULL, strdup(origin->text)}) ||
        !add_file(&reader, (SourceFile){NULL, strdup(embedded_text("source/standard.cuh"))}) ||
        !add_file(&reader, (SourceFile){NULL, flags_as_directives(flags)}) ||
        !read_file(&reader, FILE_STANDARD, 0) || !read_file(&reader, FILE_FLAGS, 0) ||
        !read_user_files(&reader, origin))
        return false;
    while (reader.depth > 0 && !unit->out_of_memory)
        close_innermost(&reader);
    append_made_up(unit, ";");
    for (; reader.branching_count > 0; reader.branching_count--)
        append(unit, (CToken){C_DIRECTIVE, "#endif", 6, FILE_STANDARD, 1, 1, .symbol = NONE});
    append(unit, end);
    return (!unit->out_of_memory && end_tokens(&unit->tokens)) || error_no_memory(error);
}

void unit_release(Unit *unit) {
    for (int i = 0; i < unit->files.count; i++) {
        free(unit->files.items[i].path);
        free(unit->files.items[i].text);
    }
    for (int i = 0; i < unit->expansions.count; i++)
        free(unit->expansions.items[i]);
    free(unit->expansions.items);
    tdestroy(unit->symbol_tree, free);
    free(unit->files.items);
    free(unit->tokens.items);
    free(unit->symbols.items);
    free(unit->declarations.items);
    free(unit->definitions.items);
    free(unit->host_methods.items);
    free(unit->other_headers.items);
    *unit = (Unit){0};
}
