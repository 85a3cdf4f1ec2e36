/* Selects the probe's code, and compiles it until the compiler accepts what is left of it. */
#include "last_probe.h"
#include "probe_types.h"

#include <stdlib.h>
#include <string.h>

static const int attempts[] = {[FOLLOWS_NOTHING] = 4, [FOLLOWS_OWN] = 5, [FOLLOWS_CALLER] = 4};

static bool is_loose_code(const Declaration *declaration) {
    return declaration->kind == DECLARATION_STATEMENT || declaration->kind == DECLARATION_MACRO ||
           (declaration->kind == DECLARATION_VARIABLE && !declaration->for_device) ||
           (declaration->kind == DECLARATION_FUNCTION && declaration->body == NONE &&
            !declaration->for_device);
}

/* A post often has its launch after the kernel, outside any function. Gives the statements up to a
 * declaration that ends a run of such code; otherwise nothing. */
static TokenRun loose_launch(const Probe *probe, int last) {
    const Declaration *declarations = probe->unit->declarations.items;
    int first = last, count = probe->unit->declarations.count;
    if (!is_loose_code(&declarations[last]) ||
        (last + 1 < count && is_loose_code(&declarations[last + 1])))
        return (TokenRun){0, 0};
    int from = declarations[last].tokens.from, to = declarations[last].tokens.to;
    for (; first >= 0 && is_loose_code(&declarations[first]); first--) {
        if (declarations[first].kind != DECLARATION_MACRO && declarations[first].tokens.from < from)
            from = declarations[first].tokens.from;
    }
    return has_launch(probe->tokens, (TokenRun){from, to}) ? (TokenRun){from, to}
                                                           : (TokenRun){0, 0};
}

static void find_launchers(Probe *probe) {
    const Unit *unit = probe->unit;
    for (bool grew = true; grew;) {
        grew = false;
        for (int i = 0; i < unit->declarations.count; i++) {
            const Declaration *function = &unit->declarations.items[i];
            int symbol = declared_symbol(unit, function);
            if (!is_host_function(function) || !is_followed(probe, function) ||
                are_marks(&probe->tokens[function->name - 2], "::"))
                continue;
            bool launches = has_launch(probe->tokens, function->tokens);
            for (int at = function->body; at < function->tokens.to; at++) {
                const CToken *token = &probe->tokens[at];
                if (token->kind == C_NAME && token->symbol != symbol &&
                    probe->launchers[token->symbol] && is_any_mark(token + 1, "(<"))
                    launches = probe->called[token->symbol] = true;
            }
            grew |= launches && !probe->launchers[symbol];
            probe->launchers[symbol] |= launches;
        }
    }
}

/* Takes what the probe needs, and reads the body of each host function among that. */
static bool select_code(Probe *probe) {
    const Unit *unit = probe->unit;
    Selection *selection = &probe->selection;
    for (int i = 0; i < probe->order->request_count; i++) {
        const ProbeRequest *request = &probe->order->requests[i];
        selection_name(selection,
                       declared_symbol(unit, &unit->declarations.items[request->declaration]));
        selection_name_text(selection, request->template_arguments.text);
    }
    for (int symbol = 0; symbol < unit->symbols.count; symbol++)
        if (probe->launchers[symbol])
            selection_name(selection, symbol);
    do {
        selection_close(selection);
        for (int i = 0; i < unit->declarations.count; i++) {
            const Declaration *declaration = &unit->declarations.items[i];
            if (selection->taken[i] && declaration->kind == DECLARATION_TYPE)
                name_constructors(probe, declaration);
            TokenRun loose =
                is_followed(probe, declaration) ? loose_launch(probe, i) : (TokenRun){0, 0};
            bool is_function = selection->taken[i] && is_host_function(declaration);
            if (!is_function && loose.to == 0)
                continue;
            if (!probe->bodies[i].unit &&
                !host_body_read(&probe->bodies[i], unit, probe->launchers,
                                is_function ? declaration : NULL,
                                is_function ? inside(probe->tokens, declaration->body) : loose))
                return false;
            host_body_name(&probe->bodies[i], selection);
        }
    } while (selection->pending_count > 0);
    memcpy(probe->host_names, selection->named, (size_t)unit->symbols.count * sizeof(bool));
    for (int symbol = 0; symbol < unit->symbols.count; symbol++)
        if (probe->order->wanted_constants[symbol])
            selection_name(selection, symbol);
    selection_close(selection);
    return true;
}

typedef enum { ATTEMPT_READ, ATTEMPT_BLAMED, ATTEMPT_STUCK, ATTEMPT_FAILED } Attempt;

static Attempt take_answer(Probe *probe, const char *text, const char *answer, bool compiled,
                           Findings *findings) {
    if (!compiled)
        return count_refusals(probe->unit, text, answer, &probe->refusals) ? ATTEMPT_BLAMED
                                                                           : ATTEMPT_STUCK;
    PtxModule *module = ptx_parse(answer, &(Error){0});
    bool is_read = module && probe_read(module, probe->unit, findings);
    ptx_free(module);
    return is_read ? ATTEMPT_READ : ATTEMPT_STUCK;
}

static Attempt attempt(Probe *probe, const CompileTarget *target, Findings *findings,
                       Error *error) {
    char *text = NULL, *answer = NULL;
    bool compiled = false;
    if (selection_start(&probe->selection, probe->unit, true, error) &&
        (select_code(probe) || error_no_memory(error)) && (text = probe_text(probe, error)))
        answer = compile_probe(target, selection_source(&probe->selection, text), &compiled, error);
    selection_release(&probe->selection);
    Attempt outcome =
        answer ? take_answer(probe, text, answer, compiled, findings) : ATTEMPT_FAILED;
    free(answer);
    free(text);
    return outcome;
}

static Attempt compile_and_read(Probe *probe, const CompileTarget *target, Findings *findings,
                                Error *error) {
    size_t symbols = (size_t)probe->unit->symbols.count;
    memset(probe->refusals.counts, 0, (size_t)probe->unit->tokens.count);
    memset(probe->launchers, 0, symbols * sizeof(bool));
    memset(probe->called, 0, symbols * sizeof(bool));
    find_launchers(probe);
    Attempt outcome = ATTEMPT_BLAMED;
    for (int i = 0; i < attempts[probe->following] && outcome == ATTEMPT_BLAMED; i++)
        outcome = attempt(probe, target, findings, error);
    return outcome;
}

static bool has_found_launch(const Findings *findings) {
    for (int i = 0; i < findings->calls.count; i++)
        if (findings->calls.items[i].request == NONE)
            return true;
    return false;
}

static bool follow_what_compiles(Probe *probe, const CompileTarget *target, Findings *findings,
                                 Error *error) {
    if (probe->order->follows_host)
        probe->following = probe->unit->caller ? FOLLOWS_CALLER : FOLLOWS_OWN;
    for (;; probe->following--) {
        Attempt outcome = compile_and_read(probe, target, findings, error);
        if (outcome == ATTEMPT_FAILED)
            return false;
        bool is_lost = probe->following == FOLLOWS_CALLER && !has_found_launch(findings);
        if ((outcome == ATTEMPT_READ && !is_lost) || probe->following == FOLLOWS_NOTHING)
            return true;
        findings_release(findings);
    }
}

bool probe_run(const ProbeOrder *order, const CompileTarget *target, Findings *findings,
               Error *error) {
    const Unit *unit = order->unit;
    Probe probe = {.order = order,
                   .unit = unit,
                   .tokens = unit->tokens.items,
                   .launchers = calloc((size_t)unit->symbols.count, sizeof(bool)),
                   .called = calloc((size_t)unit->symbols.count, sizeof(bool)),
                   .host_names = calloc((size_t)unit->symbols.count, sizeof(bool)),
                   .refusals = {calloc((size_t)unit->tokens.count, 1),
                                calloc((size_t)unit->symbols.count, sizeof(bool))},
                   .bodies = calloc((size_t)unit->declarations.count, sizeof(HostBody))};
    bool done = probe.launchers && probe.called && probe.host_names && probe.refusals.counts &&
                probe.refusals.missing_types && probe.bodies;
    if (!done)
        error_no_memory(error);
    done = done && follow_what_compiles(&probe, target, findings, error);
    findings->follows_caller = probe.following == FOLLOWS_CALLER;
    for (int i = 0; done && i < findings->constants.count; i++)
        findings->constants.items[i].shapes_launch =
            probe.following != FOLLOWS_NOTHING &&
            probe.host_names[findings->constants.items[i].symbol];
    for (int i = 0; probe.bodies && i < unit->declarations.count; i++)
        host_body_release(&probe.bodies[i]);
    free(probe.launchers);
    free(probe.called);
    free(probe.host_names);
    free(probe.refusals.counts);
    free(probe.refusals.missing_types);
    free(probe.bodies);
    return done;
}
