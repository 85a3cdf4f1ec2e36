/* Statements, and the pattern as a whole. */
#include "coalex/base/embedded.h"
#include "coalex/warp/launch.h"
#include "coalex/warp/table.h"
#include "parser.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

static bool parse_statements(Parser *parser);

static Statement *add_statement(Parser *parser, StatementKind kind) {
    Pattern *pattern = parser->pattern;
    if (pattern->statement_count == MAX_STATEMENTS) {
        parser_too_many(parser, "statements", MAX_STATEMENTS);
        return NULL;
    }
    Statement *statement = &pattern->statements[pattern->statement_count++];
    *statement = (Statement){.kind = kind,
                             .predefined = parser->in_prelude,
                             .node = NONE,
                             .access = pattern->access_count,
                             .end = pattern->statement_count,
                             .unroll = NONE,
                             .condition = NONE,
                             .place = parser->lexer.token.place};
    return statement;
}

/* A repeated line adds to the text. */
static bool parse_prose(Parser *parser, char *prose, size_t size) {
    Token line = lexer_take_line(&parser->lexer);
    size_t used = strlen(prose);
    if (used + (size_t)line.length + 2 > size)
        return error_at(parser->error, line.place, "this text is too long: the limit is %zu bytes",
                        size - 2);
    snprintf(prose + used, size - used, "%s%.*s", used ? " " : "", line.length, line.start);
    for (char *tab = prose; (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return true;
}

static bool parse_title(Parser *parser) {
    return parse_prose(parser, parser->pattern->title, sizeof parser->pattern->title);
}

static bool parse_note(Parser *parser) {
    return parse_prose(parser, parser->pattern->note, sizeof parser->pattern->note);
}

static bool parse_answer(Parser *parser) {
    return parse_prose(parser, parser->pattern->answer, sizeof parser->pattern->answer);
}

/* "1,024" would read as the choices 1 and 024. */
static bool refuse_thousands(Parser *parser) {
    Token token = parser->lexer.token;
    bool grouped = token.kind == TOKEN_NUMBER && token.length == 3 && token.start[0] == '0' &&
                   token.start[-1] == ',';
    return !grouped || error_at(parser->error, token.place,
                                "a comma starts another value; write numbers without commas");
}

/* param = "param" NAME "=" constant {"," constant} */
static bool parse_param(Parser *parser) {
    Pattern *pattern = parser->pattern;
    if (pattern->param_count == MAX_PARAMS)
        return parser_too_many(parser, "params", MAX_PARAMS);
    Param *param = &pattern->params[pattern->param_count];
    Node node = {.kind = NODE_PARAM,
                 .operand_count = 1,
                 .place = parser->lexer.token.place,
                 .value = pattern->param_count++};
    if (!parser_new_name(parser, param->name) || !parser_expect(parser, "="))
        return false;
    param->choices_from = parser_offset(parser);
    do {
        if (param->choice_count == MAX_CHOICES)
            return parser_too_many(parser, "values for a param", MAX_CHOICES);
        if (!refuse_thousands(parser) ||
            (param->choices[param->choice_count++] = parse_constant(parser, 0, "a param")) == NONE)
            return false;
    } while (lexer_accept(&parser->lexer, ","));
    node.operands[0] = param->choices[0];
    param->node = parser_add_node(parser, node);
    parser_define(parser, param->name, param->node, NONE);
    return param->node != NONE;
}

/* shape = constant {"," constant} */
static bool parse_shape(Parser *parser, int *nodes, int most, unsigned allowed, const char *what) {
    if (nodes[0] != NONE)
        return error_at(parser->error, parser->lexer.token.place, "%s is given twice", what);
    int axis = 0;
    do {
        if (!refuse_thousands(parser) ||
            (nodes[axis++] = parse_constant(parser, allowed, what)) == NONE)
            return false;
    } while (axis < most && lexer_accept(&parser->lexer, ","));
    return true;
}

static bool parse_block(Parser *parser) {
    return parse_shape(parser, parser->pattern->block, 3, 0, "block");
}

static bool parse_grid(Parser *parser) {
    return parse_shape(parser, parser->pattern->grid, 3, USES_BLOCK_DIM, "grid");
}

static bool parse_cycle(Parser *parser) {
    return parse_shape(parser, &parser->pattern->cycle, 1, USES_BLOCK_DIM | USES_GRID_DIM, "cycle");
}

static bool define_statement(Parser *parser, Statement *statement, Node node) {
    node.value = statement - parser->pattern->statements;
    statement->node = parser_add_node(parser, node);
    parser_define(parser, statement->name, statement->node, NONE);
    return statement->node != NONE;
}

/* let = ("let" | integer type) NAME "=" expression {"," NAME "=" expression} */
static bool parse_declarations(Parser *parser, StatedType stated) {
    do {
        Node node = {.kind = NODE_LET, .operand_count = 1, .place = parser->lexer.token.place};
        Statement *statement = add_statement(parser, STATEMENT_LET);
        if (!statement || !parser_new_name(parser, statement->name) || !parser_expect(parser, "="))
            return false;
        node.operands[0] = parse_initializer(parser, stated);
        if (!define_statement(parser, statement, node))
            return false;
        typing_set(parser, statement->node, typing_of_name(parser, node.operands[0]));
    } while (lexer_accept(&parser->lexer, ","));
    return true;
}

static bool parse_let(Parser *parser) {
    return parse_declarations(parser, (StatedType){STATED_NONE});
}

/* table = "table" NAME "=" STRING */
static bool parse_table(Parser *parser) {
    Pattern *pattern = parser->pattern;
    if (pattern->table_count == MAX_TABLES)
        return parser_too_many(parser, "tables", MAX_TABLES);
    Table *table = &pattern->tables[pattern->table_count];
    if (!parser_new_name(parser, table->name) || !parser_expect(parser, "="))
        return false;
    if (parser->lexer.token.kind != TOKEN_STRING)
        return parser_expected(parser, "a file name in double quotes");
    Token file = lexer_take(&parser->lexer);
    int index = pattern->table_count++;
    parser_define(parser, table->name, NONE, index);
    if (parser->lender && strcmp(parser->lender->tables[index].name, table->name) == 0) {
        *table = parser->lender->tables[index];
        table->borrowed = true;
    }
    table->file_from = (int)(file.start + 1 - pattern->text);
    table->file_length = file.length - 2;
    parser->table_places[index] = file.place;
    return true;
}

static bool load_table(const Parser *parser, int index) {
    const Pattern *pattern = parser->pattern;
    Table *table = &parser->pattern->tables[index];
    const char *file = pattern->text + table->file_from;
    char *path = NULL;
    if (asprintf(&path, "%s%s%.*s", *file == '/' ? "" : pattern->directory, *file == '/' ? "" : "/",
                 table->file_length, file) < 0)
        return error_no_memory(parser->error);
    bool loaded = table_load(table, path, parser->table_places[index], parser->error);
    free(path);
    return loaded;
}

/* Last of all, so that a typo is found without waiting for a large file. */
static bool load_tables(const Parser *parser) {
    for (int i = 0; i < parser->pattern->table_count; i++)
        if (!parser->pattern->tables[i].borrowed && !load_table(parser, i))
            return false;
    return true;
}

/* bounds = NAME "in" expression ".." expression ["step" expression] ["unroll" constant] */
static bool parse_bounds(Parser *parser, Statement *loop, int *bounds) {
    Lexer *lexer = &parser->lexer;
    if (token_is(lexer->token, "("))
        return error_at(parser->error, lexer->token.place,
                        "write a loop as: for i in FIRST..END step STEP {");
    if (!parser_new_name(parser, loop->name) || !parser_expect(parser, "in") ||
        (bounds[0] = parse_expression(parser, USE_NUMBER)) == NONE ||
        !parser_expect(parser, "..") || (bounds[1] = parse_expression(parser, USE_NUMBER)) == NONE)
        return false;
    bounds[2] = lexer_accept(lexer, "step") ? parse_expression(parser, USE_NUMBER)
                                            : parser_add_number(parser, 1);
    return bounds[2] != NONE && (!lexer_accept(lexer, "unroll") ||
                                 (loop->unroll = parse_constant(parser, 0, "unroll")) != NONE);
}

/* loop = "for" bounds "{" statements "}" */
static bool parse_loop(Parser *parser) {
    if (parser->depth == MAX_LOOP_DEPTH)
        return parser_too_many(parser, "loops inside each other", MAX_LOOP_DEPTH);
    Node node = {.kind = NODE_LOOP,
                 .operand_count = 3,
                 .uses = USES_LOOP,
                 .depth = parser->depth + 1,
                 .place = parser->lexer.token.place};
    int outer_symbols = parser->symbol_count;
    Statement *loop = add_statement(parser, STATEMENT_LOOP);
    if (!loop || !parse_bounds(parser, loop, node.operands))
        return false;
    lexer_accept(&parser->lexer, "\n");
    if (!parser_expect(parser, "{") || !define_statement(parser, loop, node))
        return false;
    parser->loops[parser->depth++] = loop->end - 1;
    if (!parse_statements(parser))
        return false;
    parser->depth--;
    parser->symbol_count = outer_symbols;
    loop->end = parser->pattern->statement_count;
    if (!lexer_accept(&parser->lexer, "}"))
        return error_at(parser->error, node.place, "this loop has no closing '}'");
    return loop->access < parser->pattern->access_count ||
           error_at(parser->error, node.place, "this loop has no load, store or atomic");
}

/* sync = "sync" ["if" expression] */
static bool parse_sync(Parser *parser) {
    Statement *sync = add_statement(parser, STATEMENT_SYNC);
    if (!sync)
        return false;
    lexer_take(&parser->lexer);
    if (!lexer_accept(&parser->lexer, "if"))
        return true;
    if ((sync->condition = parse_expression(parser, USE_CONDITION)) == NONE)
        return false;
    return !(parser->pattern->nodes[sync->condition].uses & USES_POSITION) ||
           error_at(parser->error, sync->place,
                    "every thread of a block must reach a barrier, so its condition cannot depend "
                    "on the thread, the block or a loop");
}

static const struct {
    const char *keyword;
    bool (*parse)(Parser *);
    bool in_loops;
} statement_forms[] = {
    {"title", parse_title, false}, {"note", parse_note, false},     {"answer", parse_answer, false},
    {"param", parse_param, false}, {"block", parse_block, false},   {"grid", parse_grid, false},
    {"cycle", parse_cycle, false}, {"table", parse_table, false},   {"let", parse_let, true},
    {"for", parse_loop, true},     {"shared", parse_shared, false},
};

static bool unknown_statement(Parser *parser) {
    Token token = parser->lexer.token;
    Word typed = token_word(token);
    Suggestion suggestion = {.typed = typed.text};
    for (int i = 0; i < COUNT_OF(statement_forms); i++)
        suggestion_offer(&suggestion, statement_forms[i].keyword);
    for (int i = 0; i < COUNT_OF(memory_op_names); i++)
        suggestion_offer(&suggestion, memory_op_names[i]);
    suggestion_offer(&suggestion, "sync");
    if (!parser_refuse_real(parser, token))
        return false;
    if (token_is(token, "if"))
        return error_at(parser->error, token.place,
                        "a condition follows its access: load float a[gx] if gx < N");
    if (token_is(token, "__shared__"))
        return error_at(parser->error, token.place, "write this as: shared float tile[32][33]");
    if (token_is(token, "__syncthreads"))
        return error_at(parser->error, token.place, "write a barrier as: sync");
    if (token_is(token, "struct"))
        return error_at(parser->error, token.place,
                        "write a whole struct as bytes(SIZE, ALIGN), and a field by its byte "
                        "address: load float p@[gx*32 + 12]");
    if (token.kind == TOKEN_NAME && token.start[token.length] == '[')
        return error_at(parser->error, token.place,
                        "write each access on a line of its own, with load or store and its type: "
                        "store float %s[gx]",
                        typed.text);
    if (!suggestion.nearest)
        return parser_expected(
            parser, "param, block, grid, let, table, shared, for, sync, load, store or atomic");
    return error_at(parser->error, token.place, "unknown statement '%s'%s", typed.text,
                    suggestion_phrase(&suggestion).text);
}

static bool parse_statement(Parser *parser) {
    Lexer *lexer = &parser->lexer;
    for (int i = 0; i < COUNT_OF(statement_forms); i++) {
        if (!token_is(lexer->token, statement_forms[i].keyword))
            continue;
        if (parser->depth > 0 && !statement_forms[i].in_loops)
            return error_at(parser->error, lexer->token.place, "%s belongs outside every loop",
                            statement_forms[i].keyword);
        if (!token_starts_prose(lexer->token))
            lexer_take(lexer);
        return statement_forms[i].parse(parser);
    }
    for (MemoryOp op = OP_LOAD; op <= OP_ATOMIC; op++)
        if (token_is(lexer->token, memory_op_names[op]))
            return add_statement(parser, STATEMENT_ACCESS) && parse_access(parser, op);
    if (token_is(lexer->token, "sync"))
        return parse_sync(parser);
    StatedType stated = parse_integer_type(lexer);
    return stated.kind != STATED_NONE ? parse_declarations(parser, stated)
                                      : unknown_statement(parser);
}

static bool at_end_of_statements(const Parser *parser) {
    Token token = parser->lexer.token;
    return token.kind == TOKEN_END || (parser->depth > 0 && token_is(token, "}"));
}

/* statements = {[statement] (newline | ";")} */
static bool parse_statements(Parser *parser) {
    while (!at_end_of_statements(parser)) {
        if (parser->lexer.token.kind != TOKEN_BREAK && !parse_statement(parser))
            return false;
        if (parser->lexer.token.kind == TOKEN_BREAK)
            lexer_take(&parser->lexer);
        else if (!at_end_of_statements(parser))
            return parser_expected(parser, "the end of the line");
    }
    return true;
}

static bool parse_pattern(Pattern *pattern, const Pattern *lender, Error *error) {
    Parser parser = {.pattern = pattern, .lender = lender, .error = error, .in_prelude = true};
    parser.lexer = lexer_start(embedded_text("prelude.warp"));
    if (!parse_statements(&parser))
        return false;
    parser.in_prelude = false;
    parser.lexer = lexer_start(pattern->text);
    if (!parse_statements(&parser) || !load_tables(&parser))
        return error_quote(error, pattern->text);
    return pattern->access_count > 0 ||
           error_input(error, "the pattern has no access; add one such as: load float a[gx]");
}

static Pattern *pattern_new(const char *text, const char *directory, Error *error) {
    if (strlen(text) > MAX_PATTERN_BYTES) {
        error_input(error, "the pattern is longer than the limit of %s",
                    word_bytes(MAX_PATTERN_BYTES).text);
        return NULL;
    }
    Pattern *pattern = calloc(1, sizeof *pattern);
    if (!pattern || !(pattern->text = text_clean(text)) ||
        !(pattern->directory = strdup(directory)) ||
        !(pattern->nodes = malloc(MAX_NODES * sizeof(Node)))) {
        pattern_free(pattern);
        error_no_memory(error);
        return NULL;
    }
    for (int axis = 0; axis < 3; axis++)
        pattern->block[axis] = pattern->grid[axis] = NONE;
    pattern->cycle = NONE;
    return pattern;
}

static Pattern *parse_or_free(Pattern *pattern, const Pattern *lender, Error *error) {
    if (!pattern || !parse_pattern(pattern, lender, error)) {
        pattern_free(pattern);
        return NULL;
    }
    assert(pattern->node_count > 0); /* it has an access */
    Node *fitted = realloc(pattern->nodes, (size_t)pattern->node_count * sizeof(Node));
    if (fitted)
        pattern->nodes = fitted;
    return pattern;
}

Pattern *pattern_parse(const char *text, const char *directory, Error *error) {
    return parse_or_free(pattern_new(text, directory, error), NULL, error);
}

Pattern *pattern_parse_beside(const char *text, const Pattern *base, Error *error) {
    return parse_or_free(pattern_new(text, base->directory, error), base, error);
}

void pattern_free(Pattern *pattern) {
    if (!pattern)
        return;
    for (int i = 0; i < pattern->table_count; i++)
        if (!pattern->tables[i].borrowed)
            free(pattern->tables[i].entries);
    free(pattern->nodes);
    free(pattern->text);
    free(pattern->directory);
    free(pattern->origin);
    free(pattern);
}

bool pattern_constant(const char *text, int64_t *value, Error *error) {
    Pattern *scratch = pattern_new(text, ".", error);
    if (!scratch)
        return false;
    Parser parser = {.pattern = scratch, .lexer = lexer_start(scratch->text), .error = error};
    int node = parse_constant(&parser, 0, "a value");
    bool known = node != NONE &&
                 (parser.lexer.token.kind == TOKEN_END || parser_expected(&parser, "the end")) &&
                 pattern_values(scratch, &(Bindings){0}, &node, 1, value, error);
    if (!known)
        error->place = (Place){0};
    pattern_free(scratch);
    return known;
}
