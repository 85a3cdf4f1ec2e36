#include "probe_host.h"

#include "host_writer.h"
#include "probe_refusals.h"

static void write_statement(const HostWriter *host, int index);

/* For code that is left out. */
static void write_forgetting(const HostWriter *host, TokenRun code) {
    for (int at = code.from; at < code.to; at++) {
        Change change = host_change(host->body, at);
        if (change.kind != CHANGE_NONE)
            write_text(host->writer, "coalex_forget(%s);",
                       run_text(host->tokens, change.variable).text);
    }
}

static void write_forgetting_others(const HostWriter *host, const HostStatement *statement) {
    for (int at = statement->tokens.from; at < statement->tokens.to; at++)
        if (host_change(host->body, at).kind != CHANGE_NONE &&
            !host_declares(host->body, statement, &host->tokens[at]))
            write_forgetting(host, (TokenRun){at, at + 1});
}

/* After a loop or a branch whose course is not followed. */
static void write_forgetting_after(const HostWriter *host, const HostStatement *control) {
    if (begin_piece(host, control->tokens.to - 1) == 0)
        write_forgetting_others(host, control);
}

static void write_variables(const HostWriter *host, TokenRun statement, int refusals) {
    statement.to -= is_mark(&host->tokens[statement.to - 1], ';');
    TokenRun list = statement, item;
    bool is_type = is_among(&host->tokens[statement.from], "typedef using struct enum");
    if (is_type) {
        write_between(host, "", statement, ";");
        return;
    }
    while (take_item(host->tokens, &list, &item)) {
        Declarator declarator = read_declarator(host->tokens, item);
        bool is_known = refusals == 0 && host_initialises(host->body, declarator);
        TokenRun head = {item.from, is_known ? item.to : declarator.initialiser.from};
        if (is_word(&host->tokens[head.from], "static"))
            head.from++;
        write_tokens(host->writer, head);
        if (head.to < item.to && !declarator.is_array)
            write_text(host->writer, " = %s", stand_in(host, declarator.initialiser));
        write_text(host->writer, list.from < list.to ? "," : ";");
    }
    for (list = statement; take_item(host->tokens, &list, &item);) {
        Declarator declarator = read_declarator(host->tokens, item);
        if (declarator.name != NONE && declarator.initialiser.from == item.to)
            write_text(host->writer, "coalex_unset(%s);",
                       spelling(&host->tokens[declarator.name]).text);
        if (refusals > 0 || !host_initialises(host->body, declarator))
            write_forgetting(host, declarator.initialiser);
    }
}

void write_untyped(Writer *writer, TokenRun declaration) {
    const CToken *tokens = writer->selection->unit->tokens.items;
    for (TokenRun item; take_item(tokens, &declaration, &item);) {
        int name = read_declarator(tokens, item).name;
        if (name != NONE)
            write_text(writer, "coalex_any %s;", spelling(&tokens[name]).text);
    }
}

static void write_leaf(const HostWriter *host, const HostStatement *statement) {
    TokenRun rest = statement->tokens, pitch, width, copied;
    if (statement->launches) {
        write_launches(host, statement);
        return;
    }
    int refusals = begin_piece(host, rest.from);
    if (statement->kind == HOST_DECLARATION && refusals == REFUSED_WITH_TYPE) {
        write_untyped(host->writer, rest);
        write_forgetting_others(host, statement);
    }
    if (refusals >= REFUSED_WITH_TYPE)
        return;
    const CToken *target = refusals == 0 ? host_copies(host->body, statement, &copied) : NULL;
    if (target) {
        write_text(host->writer, "coalex_tell<TELL_COPY>(%d);", target->symbol);
        write_between(host, "coalex_field(", copied, ", 0);");
    }
    if (statement->kind == HOST_DECLARATION)
        write_variables(host, rest, refusals);
    else if (refusals == 0 && host_allocates_rows(host->body, rest, &pitch, &width))
        write_between(host, "coalex_pitch(", (TokenRun){pitch.from, width.to}, ")");
    else if (refusals == 0 && !target &&
             (statement->kind != HOST_SIMPLE || host_computes(host->body, statement)))
        write_tokens(host->writer, rest);
    else if (statement->kind == HOST_RETURN)
        write_text(host->writer, "return coalex_any();");
    else
        write_forgetting(host, rest);
    write_text(host->writer, ";");
}

/* The braces are written outside any #if that the children open or close. */
static void write_children(const HostWriter *host, int first, int end, TokenRun tokens) {
    const HostStatement *statements = host->body->statements.items;
    write_directives(host->writer, tokens.from);
    write_text(host->writer, "{");
    int branches = 0;
    for (int child = first; child < end; child = statements[child].end) {
        write_statement(host, child);
        if (statements[child].skips && statements[statements[child].parent].launches) {
            write_text(host->writer,
                       "coalex_tell<TELL_BRANCH>(); coalex_tell<TELL_HOLDS>(!coalex_skips);");
            branches++;
        }
    }
    write_directives(host->writer, tokens.to);
    for (; branches > 0; branches--)
        write_text(host->writer, "coalex_tell<TELL_JOIN>();");
    write_text(host->writer, "}");
}

static void write_one(const HostWriter *host, int index) {
    const HostStatement *statement = &host->body->statements.items[index];
    write_children(host, index, statement->end, statement->tokens);
}

static void write_branch(const HostWriter *host, const HostStatement *control, const char *test,
                         int child) {
    write_text(host->writer, "coalex_tell<TELL_BRANCH>();");
    if (begin_piece(host, control->tokens.from) == 0)
        write_between(host, test, control->condition, "));");
    write_one(host, child);
    write_text(host->writer, "coalex_tell<TELL_JOIN>();");
}

static void write_first_iteration(const HostWriter *host, int index) {
    const HostStatement *statements = host->body->statements.items, *loop = &statements[index];
    int child = index + 1;
    bool varies = host_loop_varies(host->body, loop);
    write_directives(host->writer, loop->tokens.from);
    write_text(host->writer, "{ bool coalex_skips = false; coalex_tell<TELL_BRANCH>(%d);", varies);
    if (loop->kind == HOST_LOOP && statements[child].end == loop->end &&
        host_loop_is_ranged(host->body, loop) && begin_piece(host, loop->tokens.from) == 0) {
        write_between(host, "for (", loop->condition, ") {");
        write_one(host, child);
        write_text(host->writer, "break; }");
    } else {
        write_children(host, child, loop->end, loop->tokens);
    }
    write_text(host->writer, "coalex_tell<TELL_JOIN>(); }");
    if (varies)
        write_forgetting_after(host, loop);
}

/* Each branch on the way to a launch is taken, and each loop is run once. */
static void write_flattened(const HostWriter *host, int index) {
    const HostStatement *statements = host->body->statements.items, *control = &statements[index];
    int child = index + 1, second = statements[child].end;
    if (control->kind == HOST_IF) {
        if (statements[child].launches)
            write_branch(host, control, "coalex_tell<TELL_HOLDS>(!!(", child);
        if (second < control->end && statements[second].launches)
            write_branch(host, control, "coalex_tell<TELL_HOLDS>(!(", second);
    } else if (control->kind == HOST_SWITCH) {
        write_text(host->writer,
                   "{ coalex_tell<TELL_BRANCH>(); long long coalex_case = coalex_any();");
        if (begin_piece(host, control->tokens.from) == 0)
            write_between(host, "coalex_case = (long long)(", control->condition, ");");
        write_one(host, child);
        write_text(host->writer, "coalex_tell<TELL_JOIN>(); }");
    } else {
        write_first_iteration(host, index);
    }
}

static bool is_case(const HostWriter *host, const HostStatement *statement) {
    return statement->kind == HOST_LABEL &&
           is_word(&host->tokens[statement->tokens.from], "case") &&
           host->refusals[statement->tokens.from] == 0;
}

static void write_match(const HostWriter *host, const HostStatement *label) {
    write_text(
        host->writer, " || coalex_case == (long long)(%s)",
        run_text(host->tokens, (TokenRun){label->tokens.from + 1, label->tokens.to - 1}).text);
}

/* It is reached by its own value, or by that of a case just above it. */
static void write_case(const HostWriter *host, const HostStatement *label) {
    const HostStatement *around = host_around(host->body, label, AROUND_SWITCH);
    if (begin_piece(host, label->tokens.from) > 0)
        return;
    if (!around->launches) {
        write_between(host, "", label->tokens, ";");
        return;
    }
    write_text(host->writer, "coalex_tell<TELL_HOLDS>(false");
    for (; label->kind == HOST_LABEL; label--) {
        if (is_case(host, label))
            write_match(host, label);
        if (!is_word(&host->tokens[label->tokens.from], "default"))
            continue;
        write_text(host->writer, " || !(false");
        for (const HostStatement *other = around;
             other < host->body->statements.items + around->end; other++)
            if (is_case(host, other) && host_around(host->body, other, AROUND_SWITCH) == around)
                write_match(host, other);
        write_text(host->writer, ")");
    }
    write_text(host->writer, ");");
}

/* The program is taken to have no command line, so a condition on that fails. */
static void write_refused_control(const HostWriter *host, int index) {
    const HostStatement *statements = host->body->statements.items, *control = &statements[index];
    int second = statements[index + 1].end;
    if (!reads_command_line(host->tokens, control->condition)) {
        write_forgetting_after(host, control);
        return;
    }
    if (control->kind != HOST_IF)
        return;
    /* `argc < 2 || !strcmp(argv[1], "all")` */
    TokenRun first = {control->condition.from, find_mark(host->tokens, control->condition, '|')};
    if (host->refusals[control->tokens.from] == 1 && are_marks(&host->tokens[first.to], "||") &&
        first.to < control->condition.to && is_word(&host->tokens[first.from], "argc")) {
        write_between(host, "if (", first, ")");
        write_one(host, index + 1);
        write_text(host->writer, second < control->end ? " else " : "");
    }
    if (second < control->end)
        write_one(host, second);
}

static void write_control(const HostWriter *host, int index) {
    const HostStatement *statements = host->body->statements.items, *control = &statements[index];
    int child = index + 1, second = statements[child].end;
    if (begin_piece(host, control->tokens.from) > 0) {
        write_refused_control(host, index);
    } else if (control->kind == HOST_IF) {
        write_between(host, "if (", control->condition, ")");
        write_one(host, child);
        if (second < control->end) {
            write_text(host->writer, " else ");
            write_one(host, second);
        }
    } else if (control->kind == HOST_DO) {
        write_text(host->writer, "do");
        write_one(host, child);
        write_piece(host->writer, control->tokens.from);
        write_between(host, "while (", control->condition, ");");
    } else {
        write_tokens(host->writer, (TokenRun){control->tokens.from, control->condition.to + 1});
        write_one(host, second < control->end ? second : child);
    }
}

static void write_statement(const HostWriter *host, int index) {
    const HostStatement *statement = &host->body->statements.items[index];
    if (!statement->kept)
        return;
    if (statement->kind == HOST_BLOCK || statement->kind == HOST_ELSE)
        write_children(host, index + 1, statement->end, statement->tokens);
    else if (statement->kind == HOST_LABEL)
        write_case(host, statement);
    else if (statement->end == index + 1 && statement->skips)
        write_text(host->writer, "coalex_skips = true;");
    else if (statement->end == index + 1)
        write_leaf(host, statement);
    else if (statement->launches)
        write_flattened(host, index);
    else
        write_control(host, index);
}

void write_host_body(Writer *writer, const HostBody *body, const uint8_t *refusals) {
    writer->for_host = true;
    write_directives(writer, body->statements.items[0].tokens.from);
    write_text(writer, "{ bool coalex_skips = false;");
    write_statement(&(HostWriter){writer, body, body->unit->tokens.items, refusals}, 0);
    write_text(writer, "}");
    writer->for_host = false;
}
