#include "probe_types.h"

/* A constructor, or an operator=. */
static bool sets_object(const CToken *tokens, const HostMethod *method) {
    const CToken *name = &tokens[method->name];
    if (method->owner == NONE || is_mark(name - 1, '~'))
        return false;
    return same_spelling(name, &tokens[method->owner]) ||
           (is_word(name, "operator") && are_marks(name + 1, "=("));
}

/* The probe keeps too little of other functions to know what they do to an object. */
static bool hands_object_on(const Unit *unit, int at) {
    const CToken *token = &unit->tokens.items[at];
    if (is_word(token, "this"))
        return !are_marks(token + 1, "->") && !is_word(token - 2, "return");
    bool is_called_for_effect = token->kind == C_NAME && !is_keyword(token) &&
                                is_mark(token + 1, '(') && starts_statement(unit->tokens.items, at);
    return is_called_for_effect || change_at(unit, at).kind == CHANGE_UNKNOWN;
}

static bool is_kept(const Probe *probe, const HostMethod *method) {
    if (probe->following == FOLLOWS_NOTHING || !sets_object(probe->tokens, method) ||
        method->body == NONE || probe->refusals.counts[method->tokens.from] > 0)
        return false;
    for (int at = method->parameters; at < method->tokens.to; at++)
        if (hands_object_on(probe->unit, at))
            return false;
    return true;
}

void name_constructors(Probe *probe, const Declaration *type) {
    for (int i = 0; i < probe->unit->host_methods.count; i++) {
        const HostMethod *method = &probe->unit->host_methods.items[i];
        if (method->name < type->tokens.from || method->name >= type->tokens.to ||
            !is_kept(probe, method))
            continue;
        for (int at = method->tokens.from; at < method->tokens.to; at++)
            if (probe->tokens[at].kind == C_NAME)
                selection_name(&probe->selection, probe->tokens[at].symbol);
    }
}

static void write_method(Probe *probe, const HostMethod *method) {
    Writer *writer = &probe->writer;
    write_piece(writer, method->tokens.from);
    writer->keeps_methods = true;
    write_tokens(writer, (TokenRun){method->tokens.from, method->name});
    write_text(writer, " __attribute__((always_inline))");
    write_tokens(writer, (TokenRun){method->name, method->tokens.to});
    writer->keeps_methods = false;
}

/* One constructor stands for all that are not kept, and leaves every member unknown. */
static void write_stand_in(Probe *probe, const HostMethod *method) {
    int refusals = probe->refusals.counts[method->owner_end];
    if (refusals > 1)
        return;
    write_piece(&probe->writer, method->owner_end);
    write_text(&probe->writer,
               "public: template <class... coalex_types> COALEX_INLINE explicit "
               "%s(const coalex_types &...) %s",
               spelling(&probe->tokens[method->owner]).text,
               refusals == 0 ? "{ coalex_forget(*this); }" : "= delete;");
}

/* The method to write before this token, or one that needs a stand-in there. Otherwise NULL. */
static const HostMethod *method_before(const Probe *probe, int at) {
    for (int i = 0; i < probe->unit->host_methods.count; i++) {
        const HostMethod *method = &probe->unit->host_methods.items[i];
        if (at == method->tokens.from && is_kept(probe, method))
            return method;
        if (at == method->owner_end && sets_object(probe->tokens, method) &&
            !is_kept(probe, method))
            return method;
    }
    return NULL;
}

void write_type(Probe *probe, const Declaration *type) {
    TokenRun rest = type->tokens;
    for (int at = rest.from; at < rest.to && probe->following != FOLLOWS_NOTHING; at++) {
        const HostMethod *method = method_before(probe, at);
        if (!method)
            continue;
        write_tokens(&probe->writer, (TokenRun){rest.from, at});
        if (at == method->owner_end)
            write_stand_in(probe, method);
        else
            write_method(probe, method);
        write_piece(&probe->writer, type->tokens.from);
        rest.from = at == method->owner_end ? at : method->tokens.to;
    }
    write_tokens(&probe->writer, rest);
}
