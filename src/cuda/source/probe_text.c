#include "probe_text.h"

#include "probe_host.h"
#include "probe_types.h"

#include "coalex/base/embedded.h"

static bool is_refused_type(const Probe *probe, const CToken *name) {
    const Unit *unit = probe->unit;
    int latest = name->kind == C_NAME ? unit->symbols.items[name->symbol].definition : NONE;
    if (latest == NONE)
        return false;
    const Declaration *type =
        &unit->declarations.items[unit->definitions.items[latest].declaration];
    return type->kind == DECLARATION_TYPE && probe->refusals.counts[type->tokens.from] > 0;
}

/* One of the host's libraries, such as std::string and cv::Mat, or a struct that holds one. */
static bool has_host_type(const Probe *probe, TokenRun parameter) {
    for (int at = parameter.from; at < parameter.to; at++)
        if (is_refused_type(probe, &probe->tokens[at]))
            return true;
    return find_mark(probe->tokens, parameter, ':') < parameter.to;
}

static void write_plain_parameters(Probe *probe, const Declaration *function) {
    Writer *writer = &probe->writer;
    TokenRun list = inside(probe->tokens, function->parameters);
    write_text(writer, "(");
    for (TokenRun item; take_item(probe->tokens, &list, &item);) {
        int name = read_declarator(probe->tokens, item).name;
        if (has_host_type(probe, item) && name != NONE)
            write_text(writer, "coalex_any %s", spelling(&probe->tokens[name]).text);
        else
            write_tokens(writer, item);
        write_text(writer, list.from < list.to ? "," : "");
    }
    write_text(writer, ")");
}

/* Its definition or its prototype, but not `template void launch<float>(...);`. */
static bool is_launcher(const Probe *probe, const Declaration *function) {
    const CToken *first = &probe->tokens[function->tokens.from];
    return function->kind == DECLARATION_FUNCTION && !function->for_device &&
           probe->launchers[declared_symbol(probe->unit, function)] &&
           !are_marks(&probe->tokens[function->name - 2], "::") &&
           (!is_word(first, "template") || is_mark(first + 1, '<'));
}

/* The probe never uses a launcher's result, so its type need not compile. An unknown type there
 * would derail the compiler, which would then refuse sound statements too. */
static bool loses_result(const Probe *probe, const Declaration *function) {
    return is_launcher(probe, function) && (!is_keyword(&probe->tokens[function->name - 1]) ||
                                            probe->refusals.counts[function->tokens.from] > 0);
}

static void write_head(Probe *probe, const Declaration *function, const char *attribute) {
    Writer *writer = &probe->writer;
    TokenRun start = {function->tokens.from, function->name};
    if (loses_result(probe, function)) {
        TokenRun header = template_parameters(probe->tokens, start);
        write_tokens(writer,
                     (TokenRun){start.from, header.from == NONE ? start.from : header.to + 1});
        write_text(writer, " void");
    } else {
        write_tokens(writer, start);
    }
    write_text(writer, " %s ", attribute);
    if (is_word(&probe->tokens[function->name], "main"))
        write_text(writer, "coalex_main");
    else
        write_tokens(writer, (TokenRun){function->name, function->name + 1});
    if (probe->refusals.counts[function->tokens.from] == 0)
        write_tokens(writer,
                     (TokenRun){function->name + 1,
                                function->body == NONE ? function->tokens.to - 1 : function->body});
    else
        write_plain_parameters(probe, function);
}

/* A plain kernel may have the name of a built-in function, such as log. */
static bool may_have_namesake(const Unit *unit, const Declaration *kernel) {
    int latest = unit->symbols.items[declared_symbol(unit, kernel)].definition;
    return !is_word(&unit->tokens.items[kernel->tokens.from], "template") ||
           unit->definitions.items[latest].next != NONE;
}

/* An overloaded name is refused at first, and then gets a cast. */
static void write_requests(Probe *probe, int index) {
    const Declaration *kernel = &probe->unit->declarations.items[index];
    Writer *writer = &probe->writer;
    int refusals = probe->refusals.counts[kernel->body];
    bool is_overloaded = refusals == 1 && may_have_namesake(probe->unit, kernel);
    if (refusals > 0 && !is_overloaded)
        return;
    write_piece(writer, kernel->body);
    if (is_overloaded)
        write_kernel_type(writer, kernel);
    for (int i = 0; i < probe->order->request_count; i++) {
        const char *arguments = probe->order->requests[i].template_arguments.text;
        if (probe->order->requests[i].declaration != index)
            continue;
        write_text(
            writer,
            "COALEX_ROOT void coalex_request_%d() { coalex_tell<TELL_REQUEST>(%d); coalex_call(", i,
            i);
        if (is_overloaded)
            write_text(writer, "(" KERNEL_TYPE "%s *)", kernel->name, arguments);
        write_text(writer, "%.*s%s); }", probe->tokens[kernel->name].length,
                   probe->tokens[kernel->name].text, arguments);
    }
}

static void write_kernel(Probe *probe, int index) {
    const Declaration *kernel = &probe->unit->declarations.items[index];
    Writer *writer = &probe->writer;
    write_head(probe, kernel, "__attribute__((always_inline))");
    write_text(writer, "{ coalex_tell<TELL_KERNEL>(%d, (long long)__PRETTY_FUNCTION__);", index);
    TokenRun list = inside(probe->tokens, kernel->parameters), item;
    writer->passed = list.from; /* the #ifs among the parameters hold again */
    while (take_item(probe->tokens, &list, &item)) {
        int name = read_declarator(probe->tokens, item).name;
        write_directives(writer, name == NONE ? item.to : name);
        if (name == NONE || name == item.from || probe->refusals.counts[name] > 0) {
            write_text(writer, "coalex_tell<TELL_PARAMETER>(-1);");
            continue;
        }
        write_piece(writer, name);
        write_text(writer, "coalex_tell<TELL_PARAMETER>(%d); coalex_field(%.*s, 0);",
                   probe->tokens[name].symbol, probe->tokens[name].length,
                   probe->tokens[name].text);
    }
    write_directives(writer, kernel->tokens.to);
    write_text(writer, "}");
    write_requests(probe, index);
}

/* The function's name, with the arguments of the first `template void launch<float>(...);`. */
static TokenRun instantiated_name(const Probe *probe, const Declaration *function) {
    const Unit *unit = probe->unit;
    TokenRun name = {function->name, function->name + 1};
    for (int i = unit->symbols.items[declared_symbol(unit, function)].definition; i != NONE;
         i = unit->definitions.items[i].next) {
        const Declaration *other =
            &unit->declarations.items[unit->definitions.items[i].declaration];
        const CToken *first = &probe->tokens[other->tokens.from];
        if (other->parameters != NONE && is_word(first, "template") && !is_mark(first + 1, '<'))
            name = (TokenRun){other->name, other->parameters};
    }
    return name;
}

static void write_host_function(Probe *probe, int index) {
    const Declaration *function = &probe->unit->declarations.items[index];
    const CToken *name = &probe->tokens[function->name];
    Writer *writer = &probe->writer;
    write_head(probe, function, "__attribute__((always_inline))");
    write_text(writer, "{");
    write_host_body(writer, &probe->bodies[index], probe->refusals.counts);
    write_directives(writer, function->tokens.to);
    write_piece(writer, function->tokens.to - 1);
    bool returns = !is_word(name - 1, "void") && !loses_result(probe, function) &&
                   probe->refusals.counts[function->tokens.to - 1] == 0;
    write_text(writer, returns ? "return coalex_any(); }" : "}");
    if (!probe->launchers[name->symbol] || probe->called[name->symbol] ||
        probe->refusals.counts[function->body] > 0)
        return;
    write_piece(writer, function->body);
    write_text(writer, "COALEX_ROOT void coalex_root_%d() {", index);
    if (!is_word(name, "main"))
        write_text(writer, "coalex_call(%s); }",
                   run_text(probe->tokens, instantiated_name(probe, function)).text);
    else if (find_mark(probe->tokens, inside(probe->tokens, function->parameters), ',') <
             probe->tokens[function->parameters].partner)
        write_text(writer, "coalex_main(1, coalex_any()); }");
    else
        write_text(writer, "coalex_main(); }");
}

/* Up to where it declares a variable of that name itself. */
static bool changes_global(const Probe *probe, const Declaration *code, const CToken *name) {
    bool changes = false;
    for (int at = code->tokens.from; at < code->tokens.to; at++) {
        if (probe->tokens[at].kind != C_NAME || probe->tokens[at].symbol != name->symbol)
            continue;
        if (follows_type(&probe->tokens[at]))
            return changes;
        changes |= change_at(probe->unit, at).kind != CHANGE_NONE;
    }
    return changes;
}

static bool is_ever_changed(const Probe *probe, const Declaration *variable, int name) {
    for (int i = 0; i < probe->unit->declarations.count; i++) {
        const Declaration *code = &probe->unit->declarations.items[i];
        if (code != variable && changes_global(probe, code, &probe->tokens[name]))
            return true;
    }
    return false;
}

/* Whether all that it declares keep the values that they start with. */
static bool keeps_values(const Probe *probe, const Declaration *variable) {
    TokenRun list = variable->tokens;
    for (TokenRun item; take_item(probe->tokens, &list, &item);) {
        int name = read_declarator(probe->tokens, item).name;
        if (name == NONE || !is_any_mark(&probe->tokens[name + 1], "=({") ||
            is_ever_changed(probe, variable, name))
            return false;
    }
    return true;
}

/* The compiler knows a global variable's value only if it is const. Another's value may use its
 * members, as in `dim3 grid(n / block.x)`, only if it is constexpr. */
static const char *fixing_word(const Probe *probe, const Declaration *variable) {
    if (variable->name == NONE)
        return "";
    bool is_shape = is_word(&probe->tokens[variable->name - 1], "dim3"), is_const = false;
    for (int at = variable->tokens.from; at < variable->name; at++) {
        if (is_among(&probe->tokens[at], "constexpr __device__ __constant__ __managed__"))
            return "";
        is_const |= is_word(&probe->tokens[at], "const");
    }
    if ((variable->for_device && !(is_const && is_shape)) || !keeps_values(probe, variable))
        return "";
    return is_shape ? "constexpr " : "const ";
}

static void write_variable(Probe *probe, const Declaration *variable) {
    int refusals = probe->refusals.counts[variable->tokens.from];
    if (refusals == REFUSED_WITH_TYPE) {
        write_untyped(&probe->writer, variable->tokens);
        return;
    }
    write_text(&probe->writer, "%s", refusals == 0 ? fixing_word(probe, variable) : "");
    write_declaration(&probe->writer, variable);
}

static bool may_be_member(const Probe *probe, int symbol) {
    const Symbol *name = &probe->unit->symbols.items[symbol];
    if (is_among(&name->token, "x y z w") || (name->is_member && probe->selection.named[symbol]))
        return true;
    return is_among(&name->token, "width height depth ptr pitch xsize ysize") &&
           selection_names_any(&probe->selection, "cuda@(Extent|PitchedPtr)");
}

static void write_members(Probe *probe) {
    const Unit *unit = probe->unit;
    FILE *out = probe->writer.out;
    for (int pass = 0; pass < 2; pass++) {
        for (int symbol = 0; symbol < unit->symbols.count; symbol++) {
            const CToken *name = &unit->symbols.items[symbol].token;
            if (!may_be_member(probe, symbol))
                continue;
            if (pass == 0)
                fprintf(out, "COALEX_MEMBER(%d, %.*s)\n", symbol, name->length, name->text);
            else
                fprintf(out, "coalex_member_%d(value, offset, 0);\n", symbol);
        }
        fputs(pass == 0 ? "template <class T> COALEX_INLINE void coalex_members(const T &value, "
                          "long long offset) {\n"
                        : "}\n",
              out);
    }
}

/* How often it may be refused, and still be written more modestly. */
static int chances(const Probe *probe, const Declaration *declaration) {
    if (declaration->kind == DECLARATION_VARIABLE)
        return REFUSED_WITH_TYPE;
    return is_launcher(probe, declaration);
}

static void write_prototype(Probe *probe, const Declaration *function) {
    write_head(probe, function, "");
    write_text(&probe->writer, ";");
}

static void write_code(Probe *probe, int index) {
    const Declaration *declaration = &probe->unit->declarations.items[index];
    int refusals = probe->refusals.counts[declaration->tokens.from];
    bool is_taken = probe->selection.taken[index] && declaration->kind != DECLARATION_MACRO &&
                    refusals <= chances(probe, declaration);
    if (!is_taken && declaration->kind != DECLARATION_SCOPE)
        return;
    write_directives(&probe->writer, declaration->tokens.from);
    write_piece(&probe->writer, declaration->tokens.from);
    if (declaration->is_kernel && declaration->body != NONE)
        write_kernel(probe, index);
    else if (is_host_function(declaration) && probe->bodies[index].unit)
        write_host_function(probe, index);
    else if (loses_result(probe, declaration))
        write_prototype(probe, declaration);
    else if (declaration->kind == DECLARATION_VARIABLE)
        write_variable(probe, declaration);
    else if (declaration->kind == DECLARATION_TYPE)
        write_type(probe, declaration);
    else
        write_declaration(&probe->writer, declaration);
}

static void write_constants(Probe *probe) {
    Writer *writer = &probe->writer;
    write_text(writer, "\nCOALEX_ROOT void coalex_constants() {");
    for (int symbol = 0; symbol < probe->unit->symbols.count; symbol++) {
        const Declaration *constant = probe->order->wanted_constants[symbol]
                                          ? constant_declaration(probe->unit, symbol)
                                          : NULL;
        if (!constant || constant->scope != NONE)
            continue;
        int piece = constant_value(probe->unit, constant, symbol).from;
        if (probe->refusals.counts[piece] > 0)
            continue;
        Word name = spelling(&probe->unit->symbols.items[symbol].token);
        write_text(writer, "\n#if %d || defined %s", constant->kind != DECLARATION_MACRO,
                   name.text);
        write_piece(writer, piece);
        write_text(writer, "coalex_tell<TELL_CONSTANT>(%d, (%s) | 0);\n#endif\n", symbol,
                   name.text);
    }
    write_text(writer, "}\n");
}

static bool may_resize_vectors(const Unit *unit) {
    for (const CToken *token = unit->tokens.items + 1; token->kind != C_END; token++)
        if (is_any_mark(token - 1, ".>") &&
            is_among(token,
                     "push_back emplace_back pop_back resize assign insert erase swap clear"))
            return true;
    return false;
}

#define TELL_NAME(name) #name ", "

char *probe_text(Probe *probe, Error *error) {
    const Unit *unit = probe->unit;
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    Writer *writer = &probe->writer;
    *writer = (Writer){buffer.out, &probe->selection, probe->order->overrides, .piece = 1};
    write_toolkit_includes(buffer.out, &probe->selection);
    write_text(writer, "#define COALEX_RESIZES %d\n", may_resize_vectors(unit));
    write_text(writer, "enum { TELL_NOTHING, " TELLS(TELL_NAME) "};\n%s",
               embedded_text("source/probe.cuh"));
    if (selection_uses_torch(&probe->selection))
        write_text(writer, "%s", embedded_text("source/tensor.cuh"));
    write_members(probe);
    write_preamble(writer);
    for (int symbol = 0; symbol < unit->symbols.count; symbol++)
        if (probe->refusals.missing_types[symbol])
            write_text(writer, "using %s = coalex_any;\n",
                       spelling(&unit->symbols.items[symbol].token).text);
    for (int i = 0; i < unit->declarations.count; i++) {
        write_code(probe, i);
        if (!is_followed(probe, &unit->declarations.items[i]) || !probe->bodies[i].unit ||
            probe->bodies[i].own_symbol != NONE)
            continue;
        write_directives(writer, unit->declarations.items[i].tokens.to);
        write_text(writer, "\nCOALEX_ROOT void coalex_root_%d() {", i);
        write_host_body(writer, &probe->bodies[i], probe->refusals.counts);
        write_text(writer, "}");
    }
    write_directives(writer, unit->tokens.count);
    write_constants(probe);
    return text_buffer_end(&buffer, error);
}
