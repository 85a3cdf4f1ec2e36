/* Carries a pattern's comments over to its rewrite, each beside the statement that it was about. */
#include "coalex/warp/lexer.h"
#include "fix.h"
#include "structure.h"

#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *start;
    int length;
} Span;

typedef struct {
    Span text;
    Word subject; /* "load a", "block", or the name that it defines */
    bool taken;
} Line;

typedef struct {
    Span text;
    int line; /* of the rewrite, or NONE while it waits for a statement */
    bool trails, is_prose;
} Comment;

typedef struct {
    const Launch *launch;
    Line *lines;
    Comment *comments;
    int line_count, comment_count;
    int waiting;   /* the first comment that may still wait */
    int accesses;  /* passed so far */
    int last_line; /* that matches a statement on the original's current line, or NONE */
} Carrier;

static bool is_access(Token keyword) {
    return token_is(keyword, "load") || token_is(keyword, "store") || token_is(keyword, "atomic");
}

/* Of the statement that starts at the lexer's token. */
static Word subject_of(Lexer lexer) {
    Token first = lexer_take(&lexer), name = first;
    if (token_is(first, "block") || token_is(first, "grid") || token_is(first, "cycle") ||
        token_is(first, "title") || token_is(first, "}"))
        return token_word(first);
    while (lexer.token.kind != TOKEN_END && lexer.token.kind != TOKEN_BREAK &&
           !token_is(lexer.token, "=") && !token_is(lexer.token, "[") &&
           !token_is(lexer.token, "@") && !(token_is(first, "for") && name.start != first.start))
        name = lexer_take(&lexer);
    return word_format("%s %s", is_access(first) ? token_word(first).text : "",
                       token_word(name).text);
}

static int split_lines(const char *text, Line *lines) {
    int count = 0;
    for (const char *end = NULL; (end = strchr(text, '\n')); text = end + 1, count++)
        if (lines)
            lines[count] = (Line){{text, (int)(end - text)}, subject_of(lexer_start(text)), false};
    return count;
}

static void add_comment(Carrier *carrier, Span text, bool is_prose) {
    /* The rewrite's own comment on a line would hide the start of one that spans several. */
    bool trails = carrier->last_line != NONE && !memchr(text.start, '\n', (size_t)text.length);
    carrier->comments[carrier->comment_count++] =
        (Comment){text, carrier->last_line, trails, is_prose};
}

static void place_waiting(Carrier *carrier, int line) {
    for (; carrier->waiting < carrier->comment_count; carrier->waiting++)
        if (carrier->comments[carrier->waiting].line == NONE)
            carrier->comments[carrier->waiting].line = line;
}

/* The comments of a statement that the rewrite leaves out go on to the next one. */
static void match_statement(Carrier *carrier, Lexer lexer) {
    carrier->last_line = NONE;
    if (is_access(lexer.token) && !access_is_live(carrier->launch, carrier->accesses++))
        return;
    Word subject = subject_of(lexer);
    for (int i = 0; i < carrier->line_count && carrier->last_line == NONE; i++) {
        if (carrier->lines[i].taken || strcmp(carrier->lines[i].subject.text, subject.text) != 0)
            continue;
        carrier->lines[i].taken = true;
        carrier->last_line = i;
        place_waiting(carrier, i);
    }
}

/* What lies between two tokens is blanks, continued lines and comments. */
static void note_gap(Carrier *carrier, const char *from, const char *to) {
    from += strspn(from, " \t\\\n");
    while (to > from && strchr(" \t\\\n", to[-1]))
        to--;
    if (to > from)
        add_comment(carrier, (Span){from, (int)(to - from)}, false);
}

static bool starts_statement(const Carrier *carrier, Token token, Token before) {
    const Pattern *pattern = carrier->launch->pattern;
    if (is_access(token)) /* or else it is a name on a wrapped line */
        return carrier->accesses < pattern->access_count &&
               token.start == pattern->text + pattern->accesses[carrier->accesses].from;
    return token_is(token, "}") ||
           (token.kind == TOKEN_NAME && (before.kind == TOKEN_BREAK || token_is(before, "{")));
}

static void collect(Carrier *carrier) {
    Token before = {.kind = TOKEN_BREAK};
    Lexer lexer = lexer_start(carrier->launch->pattern->text);
    for (;; before = lexer_take(&lexer)) {
        note_gap(carrier, lexer.taken_end, lexer.token.start);
        Token token = lexer.token;
        bool starts = starts_statement(carrier, token, before);
        bool is_prose = starts && token_starts_prose(token);
        /* Notes and answers describe the old pattern, so they stay only as comments. */
        bool becomes_comment = is_prose && !token_is(token, "title");
        if (starts && !becomes_comment)
            match_statement(carrier, lexer);
        if (is_prose) {
            Token rest = lexer_take_line(&lexer);
            if (becomes_comment)
                add_comment(carrier,
                            (Span){token.start, (int)(rest.start - token.start) + rest.length},
                            true);
        }
        if (lexer.token.kind == TOKEN_END)
            break;
        if (*lexer.token.start == '\n')
            carrier->last_line = NONE;
    }
    place_waiting(carrier, carrier->line_count);
}

static void write_comments(FILE *out, const Carrier *carrier, int line, bool trailing) {
    int indent = line < carrier->line_count ? (int)strspn(carrier->lines[line].text.start, " ") : 0;
    for (const Comment *comment = carrier->comments;
         comment < carrier->comments + carrier->comment_count; comment++)
        if (comment->line == line && comment->trails == trailing)
            fprintf(out, "%*s%s%.*s\n", trailing ? 3 : indent, "", comment->is_prose ? "# " : "",
                    comment->text.length, comment->text.start);
}

static void write_all(FILE *out, const Carrier *carrier) {
    for (int i = 0; i < carrier->line_count; i++) {
        write_comments(out, carrier, i, false);
        fprintf(out, "%.*s", carrier->lines[i].text.length, carrier->lines[i].text.start);
        long bare = ftell(out);
        write_comments(out, carrier, i, true);
        fputs(ftell(out) == bare ? "\n" : "", out);
    }
    write_comments(out, carrier, carrier->line_count, false);
}

char *fix_with_comments(const char *rewrite, const Launch *launch, Error *error) {
    /* A comment and the token after it take two bytes at least. */
    Carrier carrier = {.launch = launch,
                       .lines = calloc((size_t)split_lines(rewrite, NULL) + 1, sizeof(Line)),
                       .comments = calloc(strlen(launch->pattern->text) / 2 + 1, sizeof(Comment)),
                       .last_line = NONE};
    TextBuffer buffer;
    char *text = NULL;
    if (!carrier.lines || !carrier.comments) {
        error_no_memory(error);
    } else if (text_buffer_begin(&buffer, error)) {
        carrier.line_count = split_lines(rewrite, carrier.lines);
        collect(&carrier);
        write_all(buffer.out, &carrier);
        text = text_buffer_end(&buffer, error);
    }
    free(carrier.lines);
    free(carrier.comments);
    return text;
}
