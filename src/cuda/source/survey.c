#include "survey.h"

#include "changes.h"
#include "guess_template.h"
#include "kernel_text.h"

#include <assert.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LAUNCHES_OF_A_KERNEL = 8 };

static const int64_t single[3] = {1, 1, 1};

static bool is_kernel_definition(const Unit *unit, const Declaration *declaration) {
    return declaration->is_kernel && declaration->kind == DECLARATION_FUNCTION &&
           declaration->body != NONE &&
           !is_callers_file(unit, declaration_file(unit, declaration)) &&
           !are_marks(&unit->tokens.items[declaration->tokens.from + 1], "<>");
}

static bool is_literal(CScanner scanner) {
    bool has_number = false;
    for (CToken token; (token = scan_next(&scanner)).kind != C_END;) {
        if (token.kind == C_NUMBER && !strpbrk(spelling(&token).text, ".eExXfF"))
            has_number = true;
        else if (!is_any_mark(&token, "()+-*/<"))
            return false;
    }
    return has_number;
}

bool constant_is_literal(const Unit *unit, int symbol) {
    for (int i = unit->symbols.items[symbol].definition; i != NONE;
         i = unit->definitions.items[i].next) {
        const Declaration *constant =
            &unit->declarations.items[unit->definitions.items[i].declaration];
        TokenRun given = constant_value(unit, constant, symbol);
        if (given.from == given.to)
            continue;
        const CToken *first = &unit->tokens.items[given.from];
        Phrase text = run_text(unit->tokens.items, given);
        CScanner value = scan_start(text.text, 0);
        if (first->kind == C_DIRECTIVE) {
            value = scan_within(first);
            scan_next(&value);
            scan_next(&value);
        }
        if (is_literal(value))
            return true;
    }
    return false;
}

static bool has_typed_arguments(const Remark *launch) {
    return launch->launch.name + 1 < launch->launch.callee.to;
}

/* Each kernel is asked about once as it stands, and once for each launch that names its template
 * arguments. */
static bool plan_requests(Survey *survey, const Scope *scope, Error *error) {
    const Question *question = scope->question;
    const Unit *unit = &question->unit;
    for (int i = 0; i < unit->declarations.count; i++) {
        const Declaration *kernel = &unit->declarations.items[i];
        if (!is_kernel_definition(unit, kernel))
            continue;
        ProbeRequest request = {i, guess_template_arguments(unit, kernel), NULL};
        for (int r = 0; r < question->remarks.count; r++) {
            const Remark *launch = &question->remarks.items[r];
            if (launch->kind != REMARK_LAUNCH || !has_typed_arguments(launch) ||
                !is_word(&unit->tokens.items[kernel->name], launch->name.text))
                continue;
            char *text = scope_substitute(
                scope, launch, (TokenRun){launch->launch.name + 1, launch->launch.callee.to}, NULL,
                error);
            if (!text)
                return false;
            ProbeRequest typed = {i, phrase_format("%s", text), launch};
            free(text);
            if (!LIST_ADD(survey->requests, typed))
                return error_no_memory(error);
        }
        if (!LIST_ADD(survey->requests, request))
            return error_no_memory(error);
    }
    return true;
}

bool survey_plan(Survey *survey, const Scope *scope, int arch, Error *error) {
    const Question *question = scope->question;
    const Unit *unit = &question->unit;
    survey->arch = arch;
    for (int control = FIXED_CHOICE_COUNT; control < question->controls->name_count; control++) {
        const char *name = question->controls->names[control].text;
        Override given = {unit_symbol(unit, name, (int)strlen(name)), 0};
        if (given.symbol == NONE || !scope_has(scope, name) ||
            !(constant_declaration(unit, given.symbol) || question->controls->lacking[control]))
            continue;
        if (!scope_value(scope, name, &given.value, error))
            return false;
        survey->overrides.items[survey->overrides.count++] = given;
    }
    return plan_requests(survey, scope, error);
}

bool surveys_are_alike(const Survey *a, const Survey *b) {
    bool alike = a->arch == b->arch && a->overrides.count == b->overrides.count;
    for (int i = 0; alike && i < a->overrides.count; i++)
        alike = a->overrides.items[i].symbol == b->overrides.items[i].symbol &&
                a->overrides.items[i].value == b->overrides.items[i].value;
    for (int i = 0; alike && i < a->requests.count; i++)
        alike = strcmp(a->requests.items[i].template_arguments.text,
                       b->requests.items[i].template_arguments.text) == 0;
    return alike;
}

typedef struct {
    Survey *survey;
    const Question *question;
    LIST(Word) names; /* of each call's kernel */
} Lister;

static bool calls_runtime(const Lister *lister, int call) {
    const Unit *unit = &lister->question->unit;
    if (lister->survey->ptx)
        return false;
    TokenRun tokens =
        unit->declarations.items[lister->survey->findings.calls.items[call].declaration].tokens;
    for (const CToken *token = unit->tokens.items + tokens.from;
         token < unit->tokens.items + tokens.to; token++)
        if (is_mark(token + 1, '(') &&
            is_like("cuda@(Malloc|Free|Mem|Stream|Device|Graph)*", spelling(token).text))
            return true;
    return has_launch(unit->tokens.items, tokens);
}

static bool add_option(Lister *lister, int call, const Remark *typed, bool is_own) {
    Survey *survey = lister->survey;
    assert(lister->names.items);
    const char *name = lister->names.items[call].text;
    int number = 1;
    for (int i = 0; i < survey->options.count; i++)
        number += strcmp(lister->names.items[survey->options.items[i].call].text, name) == 0;
    Word label = number == 1 ? word_format("%s", name) : word_format("%.56s.%d", name, number);
    return survey->options.count == MAX_LISTED_VALUES ||
           (!typed && number > LAUNCHES_OF_A_KERNEL) ||
           LIST_ADD(survey->options,
                    (Option){label, call, typed, is_own, calls_runtime(lister, call)});
}

static bool copies_integer_between(const Findings *findings, const Call *a, const Call *b) {
    for (int i = MIN(a->copies_before, b->copies_before);
         i < MAX(a->copies_before, b->copies_before); i++)
        for (int j = 0; j < findings->copies.items[i].fields.count; j++)
            if (scalar_is_integer(findings->copies.items[i].fields.items[j].type))
                return true;
    return false;
}

static bool calls_are_alike(const Findings *findings, const Call *a, const Call *b) {
    bool alike = !copies_integer_between(findings, a, b) && a->declaration == b->declaration &&
                 a->fields.count == b->fields.count &&
                 a->template_arguments.count == b->template_arguments.count &&
                 memcmp(a->shapes, b->shapes, sizeof a->shapes) == 0;
    for (int i = 0; alike && i < a->template_arguments.count; i++)
        alike = strcmp(a->template_arguments.items[i].text.text,
                       b->template_arguments.items[i].text.text) == 0;
    for (int i = 0; alike && i < a->fields.count; i++)
        alike = !a->fields.items[i].known || !scalar_is_integer(a->fields.items[i].type) ||
                a->fields.items[i].bits == b->fields.items[i].bits;
    return alike;
}

/* The program's launch that would run, then any of its launches, then the kernel as it stands. */
static int merit(const Survey *survey, const Call *call, const Remark *typed) {
    const Remark *answered = call->request >= 0 && call->request < survey->requests.count
                                 ? survey->requests.items[call->request].launch
                                 : NULL;
    if (typed && has_typed_arguments(typed) && !survey->ptx)
        return answered == typed;
    if (call->request != NONE)
        return answered == NULL;
    return 2 + call->is_taken + call->knows[SHAPE_GRID];
}

/* One block on a size that is not known: it sums up what another launch began. */
static bool is_last_pass(const Call *call) {
    bool lacks_size = false;
    for (int i = 0; i < call->fields.count; i++)
        lacks_size |= !call->fields.items[i].is_pointer && !call->fields.items[i].known;
    return lacks_size && call->knows[SHAPE_GRID] &&
           memcmp(call->shapes[SHAPE_GRID], single, sizeof single) == 0;
}

static int best_call(const Lister *lister, const char *name, const Remark *typed) {
    const Survey *survey = lister->survey;
    int best = NONE, best_merit = 0;
    for (int i = 0; i < lister->names.count; i++) {
        const Call *call = &survey->findings.calls.items[i];
        int own = merit(survey, call, typed) - is_last_pass(call);
        if (strcmp(lister->names.items[i].text, name) == 0 && own > best_merit) {
            best = i;
            best_merit = own;
        }
    }
    return best;
}

static bool refuse_launch(const Lister *lister, const Remark *typed, Error *error) {
    Suggestion suggestion = {.typed = typed->name.text};
    for (int i = 0; i < lister->names.count; i++)
        suggestion_offer(&suggestion, lister->names.items[i].text);
    error_input(error, "the file has no kernel named %s%s", typed->name.text,
                suggestion_phrase(&suggestion).text);
    return remark_blame(typed, 0, error);
}

static bool is_worth_listing(const Lister *lister, int index) {
    const Survey *survey = lister->survey;
    const Call *calls = survey->findings.calls.items, *call = &calls[index];
    const char *name = lister->names.items[index].text;
    int best = best_call(lister, name, NULL);
    if (best == NONE || remark_named(&lister->question->remarks, REMARK_LAUNCH, name))
        return false;
    bool is_peer = merit(survey, call, NULL) >= merit(survey, &calls[best], NULL) &&
                   (call->is_taken || call->declaration != calls[best].declaration);
    for (int i = 0; i < survey->options.count; i++)
        is_peer &= !calls_are_alike(&survey->findings, call, &calls[survey->options.items[i].call]);
    return index == best || is_peer;
}

/* The typed launches, and then the other kernels in the file's order, before those of headers. */
static bool list_options(Lister *lister, Error *error) {
    const Question *question = lister->question;
    const Survey *survey = lister->survey;
    for (int i = 0; i < question->remarks.count; i++) {
        const Remark *typed = &question->remarks.items[i];
        int call = typed->kind == REMARK_LAUNCH ? best_call(lister, typed->name.text, typed) : NONE;
        if (typed->kind == REMARK_LAUNCH && call == NONE)
            return refuse_launch(lister, typed, error);
        if (call != NONE && !add_option(lister, call, typed, true))
            return error_no_memory(error);
    }
    int places = survey->ptx ? lister->names.count : question->unit.declarations.count;
    for (int step = 0; step < 2 * places; step++) {
        int place = step % places;
        bool is_own =
            survey->ptx || declaration_file(&question->unit,
                                            &question->unit.declarations.items[place]) == FILE_MAIN;
        for (int i = 0; i < lister->names.count && is_own == (step < places); i++)
            if (survey->findings.calls.items[i].declaration == place &&
                is_worth_listing(lister, i) && !add_option(lister, i, NULL, is_own))
                return error_no_memory(error);
    }
    return survey->options.count > 0 || error_input(error, "there is no kernel in it");
}

/* A kernel of which the probe says nothing has an error, which compiling it will show, or else lies
 * in an #if that fails. */
static bool add_unanswered(Survey *survey, const Unit *unit) {
    int answers = survey->findings.calls.count;
    for (int i = 0; i < survey->requests.count; i++) {
        const ProbeRequest *request = &survey->requests.items[i];
        bool is_known = !request->launch && answers > 0 &&
                        unit->declarations.items[request->declaration].is_conditional;
        for (int j = 0; j < answers; j++)
            is_known |= survey->findings.calls.items[j].request == i;
        Call call = {request->declaration, i, .is_taken = true, .is_unanswered = true};
        if (!is_known && !LIST_ADD(survey->findings.calls, call))
            return false;
    }
    return true;
}

static bool ask_probe(Lister *lister, const CompileTarget *target, Error *error) {
    Survey *survey = lister->survey;
    const Question *question = lister->question;
    const Unit *unit = &question->unit;
    bool *wanted = calloc((size_t)unit->symbols.count, sizeof *wanted);
    if (!wanted)
        return error_no_memory(error);
    ProbeOrder order = {
        unit, &survey->overrides, survey->requests.items, survey->requests.count, wanted, false};
    for (int symbol = 0; symbol < unit->symbols.count; symbol++)
        wanted[symbol] = constant_is_literal(unit, symbol);
    for (int i = 0; i < question->remarks.count; i++) {
        const CTokens *tokens = &question->remarks.items[i].tokens;
        for (int at = 0; at < tokens->count; at++) {
            int symbol = unit_symbol(unit, tokens->items[at].text, tokens->items[at].length);
            if (constant_declaration(unit, symbol))
                wanted[symbol] = true;
        }
    }
    for (int at = 1; at < unit->tokens.count; at++)
        order.follows_host |= copied_to(unit, at) != NULL;
    for (int i = 0; i < survey->requests.count; i++) {
        const ProbeRequest *request = &survey->requests.items[i];
        Word name =
            spelling(&unit->tokens.items[unit->declarations.items[request->declaration].name]);
        const Remark *typed = remark_named(&question->remarks, REMARK_LAUNCH, name.text);
        order.follows_host |= !typed || typed->launch.arguments.to == 0 ||
                              (*request->template_arguments.text && !has_typed_arguments(typed));
    }
    bool asked = probe_run(&order, target, &survey->findings, error) &&
                 (add_unanswered(survey, unit) || error_no_memory(error));
    free(wanted);
    for (int i = 0; asked && i < survey->findings.calls.count; i++) {
        const Declaration *kernel =
            &unit->declarations.items[survey->findings.calls.items[i].declaration];
        asked = LIST_ADD(lister->names, spelling(&unit->tokens.items[kernel->name])) ||
                error_no_memory(error);
    }
    return asked;
}

/* The assembler refuses any other byte, even in a comment or a file's name. */
static char *as_ascii(const char *ptx) {
    char *copy = strdup(ptx);
    for (char *at = copy; at && *at; at++)
        if (!isascii(*at))
            *at = '?';
    return copy;
}

static bool list_entries(Lister *lister, const CompileTarget *target, CompileFailure *failure) {
    Survey *survey = lister->survey;
    const Question *question = lister->question;
    if (!question->is_ptx)
        survey->ptx =
            compile_kernel(&question->unit, NONE, NULL, &survey->overrides, target, NULL, failure);
    else if (!(survey->ptx = as_ascii(question->text)))
        error_no_memory(&failure->error);
    PtxModule *module = survey->ptx ? ptx_parse(survey->ptx, &failure->error) : NULL;
    bool listed = module != NULL;
    for (int i = 0; listed && i < ptx_entry_count(module); i++)
        listed = (LIST_ADD(survey->findings.calls, (Call){i, NONE, .is_taken = true}) &&
                  LIST_ADD(lister->names, plain_name(ptx_entry(module, i)->name))) ||
                 error_no_memory(&failure->error);
    ptx_free(module);
    return listed;
}

bool survey_run(Survey *survey, const Question *question, const CompileTarget *target,
                CompileFailure *failure) {
    Lister lister = {survey, question, {0}};
    bool done = (survey->requests.count > 0 ? ask_probe(&lister, target, &failure->error)
                                            : list_entries(&lister, target, failure)) &&
                list_options(&lister, &failure->error);
    free(lister.names.items);
    return done;
}

void survey_release(Survey *survey) {
    findings_release(&survey->findings);
    free(survey->requests.items);
    free(survey->options.items);
    free(survey->ptx);
}

/* Each of these outweighs all that follow it. */
static int interest(const Survey *survey, const Option *option) {
    const Call *call = &survey->findings.calls.items[option->call];
    const bool merits[] = {
        option->is_own,
        !option->calls_runtime,
        !is_like("*@(init|warm|fill|setup|clear|zero|flush|empty|delay|dummy)*",
                 option->label.text),
        memcmp(call->shapes[SHAPE_BLOCK], single, sizeof single) != 0,
        call->request == NONE && call->is_taken,
    };
    int sum = 0;
    for (int i = 0; i < COUNT_OF(merits); i++)
        sum = 2 * sum + merits[i];
    return sum;
}

static const Option *first_option(const Survey *survey) {
    const Option *best = survey->options.items;
    for (int i = 1; i < survey->options.count && !best->typed; i++)
        if (interest(survey, &survey->options.items[i]) > interest(survey, best))
            best = &survey->options.items[i];
    return best;
}

const Option *survey_option(const Survey *survey, const char *label, Error *error) {
    if (!label)
        return first_option(survey);
    const Option *options = survey->options.items;
    Suggestion suggestion = {.typed = label};
    Phrase labels = {0};
    for (int i = 0; i < survey->options.count; i++) {
        if (strcmp(options[i].label.text, label) == 0 ||
            strcmp(word_format("%d", i + 1).text, label) == 0)
            return &options[i];
        suggestion_offer(&suggestion, options[i].label.text);
        phrase_add_item(&labels, "%s", options[i].label.text);
    }
    error_input(error, "no kernel is named '%.60s'; the file has %.240s%s", label, labels.text,
                suggestion_phrase(&suggestion).text);
    return NULL;
}
