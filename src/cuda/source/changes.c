#include "changes.h"

#include "declarator.h"

enum { LONGEST_ASSIGNMENT = 3 }; /* marks, as in <<= */

static bool is_increment(const CToken *token) {
    return (are_marks(token, "++") || are_marks(token, "--")) && !token[1].spaced;
}

static bool assigns(const CToken *next) {
    if (are_marks(next, "<<=") || are_marks(next, ">>=") || is_increment(next))
        return true;
    if (is_any_mark(next, "+-*/%&|^"))
        return is_mark(next + 1, '=');
    return is_mark(next, '=') && !is_mark(next + 1, '=');
}

static bool names_stream_type(const CToken *token) {
    return is_among(token, "istream iostream ifstream fstream istringstream stringstream");
}

/* `file >> shape.rows >> columns`, or the same after `istringstream(line)` */
static bool is_extracted(const Unit *unit, int name) {
    const CToken *tokens = unit->tokens.items;
    if (!is_mark(&tokens[name - 1], '>') || !are_marks(&tokens[name - 2], ">>"))
        return false;
    for (int at = name - 1; tokens[at].kind == C_NAME || is_any_mark(&tokens[at], ">.])"); at--) {
        if (tokens[at].kind == C_NAME &&
            (is_word(&tokens[at], "cin") || names_stream_type(&tokens[at]) ||
             unit->symbols.items[tokens[at].symbol].is_stream))
            return true;
        at = tokens[at].partner; /* over what brackets enclose */
    }
    return false;
}

/* `int &other = variable;` */
static bool gets_other_name(const CToken *tokens, TokenRun variable) {
    const CToken *name = &tokens[variable.from];
    return variable.from > 4 && is_any_mark(&tokens[variable.to], ",;") && is_mark(name - 1, '=') &&
           is_mark(name - 3, '&') && !is_word(name - 4, "const") && !is_word(name - 5, "const");
}

/* The function that gets what is at `at` within an argument, and that argument's place; or NULL. */
static const CToken *callee_around(const CToken *tokens, int at, int *position) {
    *position = 0;
    for (at--; at > 0 && !is_any_mark(&tokens[at], "([{;"); at--) {
        *position += is_mark(&tokens[at], ',');
        at = tokens[at].partner; /* over what brackets enclose */
    }
    if (!is_mark(&tokens[at], '('))
        return NULL;
    int angle = is_mark(&tokens[at - 1], '>') ? opening_angle(tokens, at - 1) : NONE;
    const CToken *callee = &tokens[(angle == NONE ? at : angle) - 1];
    return callee->kind == C_NAME ? callee : NULL;
}

bool is_argument_of(const CToken *tokens, int at, const char *pattern, int place) {
    int position = 0;
    const CToken *callee = callee_around(tokens, at, &position);
    return callee && position == place && is_like(pattern, spelling(callee).text);
}

const CToken *copied_to(const Unit *unit, int name) {
    const CToken *tokens = unit->tokens.items;
    if (tokens[name].kind != C_NAME)
        return NULL;
    bool is_table =
        unit->symbols.items[tokens[name].symbol].is_listed_array && is_mark(&tokens[name + 1], ',');
    if (!(is_table || is_mark(&tokens[name - 1], '&')) ||
        !is_argument_of(tokens, name, "cudaMemcpy?(ToSymbol)?(Async)", 1))
        return NULL;
    while (!is_mark(&tokens[name], ','))
        name = tokens[name - 1].partner;
    return &tokens[name - 1];
}

static bool escapes(const Unit *unit, int at) {
    const CToken *name = &unit->tokens.items[at];
    return (is_mark(name - 1, '&') && is_any_mark(name - 2, "(,)=") && !name->spaced &&
            !copied_to(unit, at)) ||
           is_extracted(unit, at);
}

/* `#define GROW(x) (x) *= 2` */
static bool macro_assigns(const CToken *directive, int position) {
    CScanner words = scan_within(directive);
    CToken parameter = {0}, token;
    scan_next(&words);
    scan_next(&words);
    for (int place = 0; (token = scan_next(&words)).kind != C_END && !is_mark(&token, ')');)
        if (token.kind == C_NAME && place++ == position)
            parameter = token;
    while (parameter.kind == C_NAME && (token = scan_next(&words)).kind != C_END) {
        if (!same_spelling(&token, &parameter))
            continue;
        CScanner rest = words;
        CToken next[LONGEST_ASSIGNMENT] = {scan_next(&rest)};
        for (int i = !is_mark(next, ')'); i < COUNT_OF(next); i++)
            next[i] = scan_next(&rest);
        if (assigns(next))
            return true;
    }
    return false;
}

static bool is_reference(const CToken *tokens, int parameters, int position) {
    TokenRun list = inside(tokens, parameters), item;
    for (int place = 0; take_item(tokens, &list, &item); place++)
        if (place == position)
            return find_mark(tokens, item, '&') < item.to && !is_word(&tokens[item.from], "const");
    return false;
}

static bool takes_by_reference(const Unit *unit, const CToken *callee, int position) {
    const CToken *tokens = unit->tokens.items;
    for (int i = unit->symbols.items[callee->symbol].definition; i != NONE;
         i = unit->definitions.items[i].next) {
        const Declaration *function =
            &unit->declarations.items[unit->definitions.items[i].declaration];
        if (function->kind == DECLARATION_MACRO &&
            macro_assigns(&tokens[function->tokens.from], position))
            return true;
        if (function->kind == DECLARATION_FUNCTION && function->parameters != NONE &&
            is_reference(tokens, function->parameters, position))
            return true;
    }
    for (int i = 0; i < unit->host_methods.count; i++) {
        const HostMethod *method = &unit->host_methods.items[i];
        if (tokens[method->name].symbol == callee->symbol &&
            is_reference(tokens, method->parameters, position))
            return true;
    }
    return false;
}

/* `readShape(path, rows, columns)` from a missing header may well take references. */
static bool is_missing_reader(const Unit *unit, const CToken *callee) {
    return unit->symbols.items[callee->symbol].definition == NONE &&
           is_like("@(read|parse|load)?*", spelling(callee).text);
}

static ChangeKind change_by_call(const Unit *unit, TokenRun argument) {
    const CToken *tokens = unit->tokens.items;
    if (!is_any_mark(&tokens[argument.from - 1], "(,") || !is_any_mark(&tokens[argument.to], ",)"))
        return CHANGE_NONE;
    int position = 0;
    const CToken *callee = callee_around(tokens, argument.from, &position);
    if (!callee)
        return CHANGE_NONE;
    if (is_word(callee, "tie") || takes_by_reference(unit, callee, position))
        return CHANGE_BY_HELPER;
    return is_missing_reader(unit, callee) && !reads_command_line(tokens, argument) ? CHANGE_UNKNOWN
                                                                                    : CHANGE_NONE;
}

static int past_subscripts(const CToken *tokens, int at) {
    while (is_mark(&tokens[at], '['))
        at = token_after(tokens, at);
    return at;
}

/* `int sizes[] = {1, 2};` Nothing is known of what any other array holds. */
static bool lists_array(const CToken *tokens, int name) {
    const CToken *next = &tokens[past_subscripts(tokens, name + 1)];
    return next > &tokens[name + 1] && is_mark(next + is_mark(next, '='), '{');
}

static int past_members(const CToken *tokens, int at) {
    while (is_mark(&tokens[at], '.') && tokens[at + 1].kind == C_NAME)
        at += 2;
    return at;
}

/* `grow()` or `grow<2>()` */
static bool calls_changer(const Unit *unit, int name) {
    const CToken *tokens = unit->tokens.items;
    if (tokens[name].kind != C_NAME || !unit->symbols.items[tokens[name].symbol].changes_members)
        return false;
    return is_mark(&tokens[step_over(tokens, name, unit->tokens.count)], '(');
}

static bool may_change_member(const Unit *unit, int at, bool returns_reference) {
    const CToken *tokens = unit->tokens.items, *name = &tokens[at];
    if (name->kind != C_NAME || is_mark(name - 1, '.') || follows_type(name))
        return false;
    const Symbol *symbol = &unit->symbols.items[name->symbol];
    if (is_word(name, "this"))
        return !are_marks(name + 1, "->");
    if (calls_changer(unit, at))
        return true;
    return symbol->is_value_member && (change_at(unit, at).kind != CHANGE_NONE ||
                                       assigns(&tokens[past_subscripts(tokens, at + 1)]) ||
                                       (returns_reference && is_word(name - 1, "return")));
}

/* `void grow() { size *= 2; }`. One whose body is missing gets its object by address. */
static bool changes_members(const Unit *unit, int name, int parameters, int body) {
    const CToken *tokens = unit->tokens.items;
    if (body == NONE)
        return unit->symbols.items[tokens[name].symbol].definition == NONE &&
               !is_word(&tokens[token_after(tokens, parameters)], "const");
    for (int at = body; at < tokens[body].partner; at++)
        if (may_change_member(unit, at, is_mark(&tokens[name - 1], '&')))
            return true;
    return false;
}

/* Returns whether that is news. */
static bool note_changer(Unit *unit, int name, int parameters, int body) {
    Symbol *symbol = &unit->symbols.items[unit->tokens.items[name].symbol];
    if (symbol->changes_members || !changes_members(unit, name, parameters, body))
        return false;
    symbol->changes_members = true;
    return true;
}

/* A method may change members through another, which may stand after it. */
static void find_changers(Unit *unit) {
    const CToken *tokens = unit->tokens.items;
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = 0; i < unit->host_methods.count; i++) {
            const HostMethod *method = &unit->host_methods.items[i];
            grew |= note_changer(unit, method->name, method->parameters, method->body);
        }
        for (int at = 1; at < unit->tokens.count; at++) {
            if (tokens[at].kind != C_NAME || !is_mark(&tokens[at + 1], '('))
                continue;
            int body = token_after(tokens, at + 1);
            body += is_word(&tokens[body], "noexcept");
            if (is_mark(&tokens[body], '{') && !is_keyword(&tokens[at]))
                grew |= note_changer(unit, at, at + 1, body);
        }
    }
}

/* Other operators than these show as assignments. */
static void find_changing_operators(Unit *unit) {
    const CToken *tokens = unit->tokens.items;
    for (int i = 0; i < unit->host_methods.count; i++) {
        const HostMethod *method = &unit->host_methods.items[i];
        const CToken *name = &tokens[method->name];
        if (method->owner != NONE && is_word(name, "operator") && is_any_mark(name + 1, "([<") &&
            changes_members(unit, method->name, method->parameters, method->body))
            unit->symbols.items[tokens[method->owner].symbol].has_changing_operator = true;
    }
    for (int i = 0; i < unit->declarations.count; i++) { /* `operator<<(Size &size, int n)` */
        const Declaration *function = &unit->declarations.items[i];
        if (function->kind != DECLARATION_FUNCTION || !are_marks(&tokens[function->name + 1], "<<"))
            continue;
        const CToken *type = &tokens[function->parameters + 1];
        if (type->kind == C_NAME && is_mark(type + 1, '&'))
            unit->symbols.items[type->symbol].has_changing_operator = true;
    }
    for (const CToken *name = tokens + 2; name < tokens + unit->tokens.count; name++) {
        const CToken *type = name - 1 - is_mark(name - 1, '&');
        if (name->kind == C_NAME && type->kind == C_NAME && !is_keyword(name))
            unit->symbols.items[name->symbol].has_changing_operator |=
                unit->symbols.items[type->symbol].has_changing_operator;
    }
}

void unit_prepare_changes(Unit *unit) {
    const CToken *tokens = unit->tokens.items;
    for (int at = 0; at < unit->tokens.count; at++) {
        if (tokens[at].kind != C_NAME)
            continue;
        Symbol *symbol = &unit->symbols.items[tokens[at].symbol];
        symbol->is_array |= is_mark(&tokens[at + 1], '[') && follows_type(&tokens[at]);
        symbol->is_listed_array |= lists_array(tokens, at);
        symbol->is_stream |= names_stream_type(&tokens[at - 1 - is_mark(&tokens[at - 1], '&')]);
    }
    find_changers(unit);
    find_changing_operators(unit);
}

static ChangeKind change_of_array(const Unit *unit, int name) {
    const CToken *tokens = unit->tokens.items;
    TokenRun element = {name, past_subscripts(tokens, name + 1)};
    if (assigns(&tokens[element.to]))
        return CHANGE_ASSIGNED;
    if (element.to > name + 1)
        return escapes(unit, name) ? CHANGE_UNKNOWN : change_by_call(unit, element);
    /* Its name alone is its address, but not in `sizeof(a)`, `size(a)` or `for (int n : a)`. */
    const CToken *before = &tokens[name - 1 - is_mark(&tokens[name - 1], '(')];
    bool is_measured = before->kind == C_NAME &&
                       is_like("*@(size|count|len|elem)*", spelling(before).text) &&
                       !is_mark(&tokens[element.to], ',');
    return is_measured || is_any_mark(&tokens[name - 1], ":*") || copied_to(unit, name)
               ? CHANGE_NONE
               : CHANGE_UNKNOWN;
}

/* `sizes[0].n = 4` or `sizes[0].grow()` */
static bool changes_element(const Unit *unit, int name) {
    const CToken *tokens = unit->tokens.items;
    if (!unit->symbols.items[tokens[name].symbol].is_array || !is_mark(&tokens[name + 1], '['))
        return false;
    int dot = past_subscripts(tokens, name + 1), end = past_members(tokens, dot);
    return end > dot &&
           (assigns(&tokens[end]) || calls_changer(unit, end - 1) || escapes(unit, name));
}

/* `size.grow()`, `size->grow()`, `size.sides[0] = 4` or `size << 4;` */
static Change change_of_object(const Unit *unit, TokenRun variable) {
    const CToken *tokens = unit->tokens.items, *next = &tokens[variable.to];
    const Symbol *last = &unit->symbols.items[next[-1].symbol];
    bool ends_in_member = variable.to > variable.from + 1;
    if (ends_in_member && calls_changer(unit, variable.to - 1))
        return (Change){CHANGE_BY_HELPER, {variable.from, variable.to - 2}};
    if (are_marks(next, "->") && calls_changer(unit, variable.to + 2))
        return (Change){CHANGE_BY_HELPER, variable};
    bool sets_element = ends_in_member && last->is_value_member && is_mark(next, '[') &&
                        assigns(&tokens[past_subscripts(tokens, variable.to)]);
    bool is_operand = last->has_changing_operator && is_any_mark(next, "([<") &&
                      starts_statement(tokens, variable.from);
    return (Change){sets_element || is_operand ? CHANGE_UNKNOWN : CHANGE_NONE, variable};
}

Change change_at(const Unit *unit, int at) {
    const CToken *tokens = unit->tokens.items, *name = &tokens[at];
    if (name->kind != C_NAME || is_mark(name - 1, '.'))
        return (Change){0};
    TokenRun variable = {at, past_members(tokens, at + 1)};
    if (changes_element(unit, at))
        return (Change){CHANGE_UNKNOWN, variable};
    Change of_object = change_of_object(unit, variable);
    if (of_object.kind != CHANGE_NONE)
        return of_object;
    ChangeKind of_array =
        unit->symbols.items[name->symbol].is_listed_array ? change_of_array(unit, at) : CHANGE_NONE;
    if (of_array != CHANGE_NONE)
        return (Change){of_array, variable};
    if (is_any_mark(&tokens[variable.to], "[("))
        return (Change){0};
    /* A copy may go on past the member that it starts at. */
    if (escapes(unit, at) && is_argument_of(tokens, at, "@(*memcpy*|fread)", 0))
        return (Change){CHANGE_UNKNOWN, {at, at + 1}};
    if (escapes(unit, at) || gets_other_name(tokens, variable))
        return (Change){CHANGE_UNKNOWN, variable};
    if (assigns(&tokens[variable.to]) || is_increment(name - 2))
        return (Change){CHANGE_ASSIGNED, variable};
    return (Change){change_by_call(unit, variable), variable};
}

bool reads_command_line(const CToken *tokens, TokenRun expression) {
    for (int at = expression.from; at < expression.to; at++)
        if (is_among(&tokens[at], "argc argv getenv"))
            return true;
    return false;
}

static bool adds(const CToken *tokens, TokenRun expression) {
    for (int at = expression.from; at < expression.to; at++)
        if (is_mark(&tokens[at], '+') ||
            (is_mark(&tokens[at], '&') && at + 2 < expression.to && is_mark(&tokens[at + 2], '[')))
            return true;
    return false;
}

static bool returns_sum(const Unit *unit, const CToken *callee) {
    const CToken *tokens = unit->tokens.items;
    for (int i = unit->symbols.items[callee->symbol].definition; i != NONE;
         i = unit->definitions.items[i].next) {
        const Declaration *function =
            &unit->declarations.items[unit->definitions.items[i].declaration];
        if (function->kind != DECLARATION_FUNCTION || function->body == NONE)
            continue;
        for (int at = function->body; at < function->tokens.to; at++) {
            TokenRun rest = {at, function->tokens.to};
            if (is_word(&tokens[at], "return") &&
                adds(tokens, (TokenRun){at, find_mark(tokens, rest, ';')}))
                return true;
        }
    }
    return false;
}

bool may_move_pointer(const Unit *unit, TokenRun expression) {
    const CToken *tokens = unit->tokens.items;
    for (int at = expression.from; at < expression.to; at++)
        if (tokens[at].kind == C_NAME && returns_sum(unit, &tokens[at]))
            return true;
    return adds(tokens, expression);
}
