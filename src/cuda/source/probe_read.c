/* Reads what the probe tells, from its PTX. */
#include "probe.h"

#include "folding.h"

#include <stdlib.h>
#include <string.h>

enum { DEEPEST_BRANCHES = 64, DEEPEST_MEMBERS = 16, TELL_BYTES = 16, MOST_CALLS = 1024 };

typedef struct {
    const PtxModule *module;
    const Unit *unit;
    Findings *findings;
    Call next;  /* what has been told for the next kernel */
    Call *last; /* whose parameters are being told, or NULL */
    int parameter;
    Phrase name;                  /* of the field */
    int lengths[DEEPEST_MEMBERS]; /* that the name had at each level */
    int member_depth, branch_depth;
    bool fails[DEEPEST_BRANCHES], varies[DEEPEST_BRANCHES];
} Listener;

void findings_release(Findings *findings) {
    for (int i = 0; i < findings->calls.count; i++) {
        free(findings->calls.items[i].template_arguments.items);
        free(findings->calls.items[i].fields.items);
    }
    for (int i = 0; i < findings->copies.count; i++)
        free(findings->copies.items[i].fields.items);
    free(findings->calls.items);
    free(findings->copies.items);
    free(findings->constants.items);
    *findings = (Findings){0};
}

/* Like strsep, at a comma outside brackets. */
static char *next_item(char **rest) {
    char *item = *rest, *at = item;
    for (int depth = 0; at && *at && (depth > 0 || !strchr(",;", *at)); at++)
        depth += (strchr("<({[", *at) != NULL) - (strchr(">)}]", *at) != NULL);
    *rest = at && *at ? at + 1 : NULL;
    if (at)
        *at = '\0';
    return item;
}

/* "void k(T *) [with T = float, int N = 4]" */
static bool read_template_arguments(const PtxVariable *pretty, Call *call) {
    char *text = strndup((const char *)pretty->initial.items, (size_t)pretty->initial.count);
    char *rest = text ? strstr(text, "[with ") : NULL;
    bool added = text != NULL;
    if (rest) {
        rest[strlen(rest) - 1] = '\0';
        rest += strlen("[with ");
    }
    for (char *item; added && (item = next_item(&rest));) {
        char *equals = strstr(item, " = "), *name = equals;
        if (!equals)
            continue;
        while (name > item && !strchr(" *&.", name[-1]))
            name--;
        TemplateArgument argument = {.text = phrase_format("%s", equals + strlen(" = "))};
        snprintf(argument.name, sizeof argument.name, "%.*s", (int)(equals - name), name);
        added = LIST_ADD(call->template_arguments, argument);
    }
    free(text);
    return added;
}

/* As is deduced from an argument that did not compile. */
static bool has_made_up_type(const Call *call) {
    for (int i = 0; i < call->template_arguments.count; i++)
        if (strstr(call->template_arguments.items[i].text.text, "coalex_"))
            return true;
    return false;
}

static bool hear_kernel(Listener *listener, int64_t declaration, PtxTerm pretty) {
    Call call = listener->next;
    listener->next = (Call){.request = NONE};
    listener->last = NULL;
    listener->parameter = NONE;
    if (declaration < 0 || declaration >= listener->unit->declarations.count ||
        !listener->unit->declarations.items[declaration].is_kernel ||
        is_callers_file(
            listener->unit,
            declaration_file(listener->unit, &listener->unit->declarations.items[declaration])) ||
        listener->findings->calls.count == MOST_CALLS)
        return true;
    call.declaration = (int)declaration;
    call.copies_before = listener->findings->copies.count;
    call.is_taken = true;
    for (int i = 0; i < listener->branch_depth && i < DEEPEST_BRANCHES; i++) {
        call.is_taken &= !listener->fails[i];
        call.starts_later |= call.varies && listener->fails[i];
        call.varies |= listener->varies[i];
    }
    if (!LIST_ADD(listener->findings->calls, call))
        return false;
    listener->last = &listener->findings->calls.items[listener->findings->calls.count - 1];
    bool is_read =
        pretty.kind != TERM_VARIABLE ||
        read_template_arguments(&listener->module->variables.items[pretty.index], listener->last);
    if (has_made_up_type(listener->last)) {
        free(listener->last->template_arguments.items);
        listener->findings->calls.count--;
        listener->last = NULL;
    }
    return is_read;
}

static Word symbol_name(const Listener *listener, int64_t symbol) {
    const Unit *unit = listener->unit;
    return symbol >= 0 && symbol < unit->symbols.count
               ? spelling(&unit->symbols.items[symbol].token)
               : (Word){0};
}

static void enter_member(Listener *listener, Word name) {
    if (listener->member_depth < DEEPEST_MEMBERS)
        listener->lengths[listener->member_depth] = (int)strlen(listener->name.text);
    listener->member_depth++;
    phrase_append(&listener->name, ".%s", name.text);
}

static void set_offset(Field *pointer, bool is_known, int64_t elements) {
    pointer->has_unknown_offset = !is_known || elements < 0 || elements > INT32_MAX;
    pointer->bits = pointer->has_unknown_offset ? 0 : elements;
}

/* A pointer's value is the bytes that have been added to it. */
static bool hear_field(Listener *listener, bool is_pointer, int64_t subject, PtxTerm value) {
    Call *call = listener->last;
    Field field = {.parameter = listener->parameter,
                   .offset = (int)(subject >> 16),
                   .is_pointer = is_pointer,
                   .type = {(ScalarKind)(subject & UINT8_MAX), (int)(subject >> 8 & UINT8_MAX)},
                   .known = !is_pointer && value.kind == TERM_INTEGER,
                   .bits = value.value,
                   .same_as = NONE};
    if (!call || call->fields.count == MAX_FIELDS)
        return true;
    if (is_pointer && value.value != 0) {
        int bytes = field.type.bytes;
        set_offset(&field, bytes > 0 && value.value % bytes == 0,
                   bytes > 0 ? value.value / bytes : 0);
    }
    snprintf(field.name, sizeof field.name, "%.*s", NAME_BYTES - 1, listener->name.text);
    return LIST_ADD(call->fields, field);
}

/* Of the last kernel. NULL unless the parameter is a pointer. */
static Field *pointer_parameter(const Listener *listener, int64_t parameter) {
    for (int i = 0; listener->last && i < listener->last->fields.count; i++) {
        Field *field = &listener->last->fields.items[i];
        if (field->parameter == parameter && field->is_pointer && !strchr(field->name, '.'))
            return field;
    }
    return NULL;
}

static void hear_same(Listener *listener, int64_t parameter, int64_t other) {
    Field *field = pointer_parameter(listener, parameter);
    if (field) {
        field->known = other == NONE;
        field->same_as = (int)other;
    }
}

static void hear_beside(Listener *listener, int64_t parameter) {
    Field *field = pointer_parameter(listener, parameter);
    if (field)
        field->lies_beside = true;
}

static void hear_offset(Listener *listener, int64_t parameter, PtxTerm elements) {
    Field *field = pointer_parameter(listener, parameter);
    if (field)
        set_offset(field, elements.kind == TERM_INTEGER && field->type.bytes > 0, elements.value);
}

static void hear_host_name(Listener *listener, int64_t parameter, int64_t symbol) {
    Field *field = pointer_parameter(listener, parameter);
    if (field)
        snprintf(field->host_name, NAME_BYTES, "%.*s", NAME_BYTES - 1,
                 symbol_name(listener, symbol).text);
}

static bool hear_copy(Listener *listener, int64_t symbol) {
    Findings *findings = listener->findings;
    listener->last = NULL;
    listener->name = (Phrase){0};
    listener->member_depth = 0;
    if (findings->copies.count == MOST_CALLS)
        return true;
    if (!LIST_ADD(findings->copies, (Call){.declaration = (int)symbol}))
        return false;
    listener->last = &findings->copies.items[findings->copies.count - 1];
    return true;
}

static void hear_dimensions(Call *call, int64_t dimensions) {
    if (call && call->fields.count > 0 && dimensions > 0 && dimensions < MAX_FIELDS)
        call->fields.items[call->fields.count - 1].dimensions = (int)dimensions;
}

static void hear_shape(Call *call, Shape shape, int64_t axis, PtxTerm value) {
    if (axis < 0 || axis > 2)
        return;
    call->knows[shape] = (axis == 0 || call->knows[shape]) && value.kind == TERM_INTEGER;
    call->shapes[shape][axis] = value.kind == TERM_INTEGER ? value.value : 0;
}

static void hear_branching(Listener *listener, Tell what, PtxTerm subject) {
    listener->branch_depth += what == TELL_BRANCH;
    int level = listener->branch_depth - 1;
    if (level >= 0 && level < DEEPEST_BRANCHES)
        listener->fails[level] =
            what == TELL_HOLDS && subject.kind == TERM_INTEGER && !subject.value;
    if (what == TELL_BRANCH && level < DEEPEST_BRANCHES)
        listener->varies[level] = subject.value != 0;
    listener->branch_depth -= what == TELL_JOIN && level >= 0;
}

static bool hear(Listener *listener, Tell what, PtxTerm subject, PtxTerm value) {
    if (what >= TELL_BRANCH)
        hear_branching(listener, what, subject);
    if (subject.kind != TERM_INTEGER)
        return true;
    switch (what) {
    case TELL_KERNEL:
        return hear_kernel(listener, subject.value, value);
    case TELL_REQUEST:
        listener->next = (Call){.request = (int)subject.value};
        return true;
    case TELL_GRID:
    case TELL_BLOCK:
    case TELL_SHARED:
        hear_shape(&listener->next, (Shape)(what - TELL_GRID), subject.value, value);
        return true;
    case TELL_PARAMETER:
        listener->parameter++;
        listener->name = phrase_format("%s", symbol_name(listener, subject.value).text);
        listener->member_depth = 0;
        return true;
    case TELL_MEMBER:
        enter_member(listener, symbol_name(listener, subject.value));
        return true;
    case TELL_ELEMENT:
        enter_member(listener, word_format("%d", (int)subject.value));
        return true;
    case TELL_LEAVE:
        if (listener->member_depth > 0 && --listener->member_depth < DEEPEST_MEMBERS)
            listener->name.text[listener->lengths[listener->member_depth]] = '\0';
        return true;
    case TELL_SCALAR:
    case TELL_POINTER:
        return hear_field(listener, what == TELL_POINTER, subject.value, value);
    case TELL_DIMENSIONS:
        hear_dimensions(listener->last, subject.value);
        return true;
    case TELL_HOST_NAME:
        hear_host_name(listener, subject.value, value.value);
        return true;
    case TELL_COPY:
        return hear_copy(listener, subject.value);
    case TELL_CONSTANT:
        return value.kind != TERM_INTEGER || !*symbol_name(listener, subject.value).text ||
               LIST_ADD(listener->findings->constants,
                        (KnownConstant){(int)subject.value, value.value, false});
    case TELL_SAME:
        hear_same(listener, subject.value, value.value);
        return true;
    case TELL_BESIDE:
        hear_beside(listener, subject.value);
        return true;
    case TELL_OFFSET:
        hear_offset(listener, subject.value, value);
        return true;
    default:
        return true;
    }
}

static bool listen_to(Listener *listener, Folding *folding) {
    const PtxModule *module = listener->module;
    const PtxFunction *function = folding->function;
    for (int i = 0; i < function->instruction_count; i++) {
        const PtxInstruction *instruction =
            &module->instructions.items[function->first_instruction + i];
        PtxTerm what = ptx_term(module, ptx_operand(module, instruction, 0), 0);
        PtxOperand told = ptx_operand(module, instruction, 1);
        folding_pass(folding, i);
        if (!opcode_is(instruction->opcode, "st.volatile.global.v2") || what.kind != TERM_INTEGER)
            continue;
        Tell tell = (Tell)(what.value / TELL_BYTES);
        PtxTerm value = ptx_term(module, told, 1);
        value = tell == TELL_POINTER
                    ? (PtxTerm){.kind = TERM_INTEGER, .value = folded_shift(folding, value)}
                    : folded(folding, value);
        if (!hear(listener, tell, folded(folding, ptx_term(module, told, 0)), value))
            return false;
    }
    return true;
}

bool probe_read(const PtxModule *module, const Unit *unit, Findings *findings) {
    bool heard = true;
    for (int i = 0; i < module->kernels.count && heard; i++) {
        const PtxFunction *function = &module->functions.items[module->kernels.items[i].function];
        Listener listener = {module, unit, findings, .next.request = NONE};
        Folding folding;
        heard = folding_start(&folding, module, function) && listen_to(&listener, &folding);
        folding_release(&folding);
    }
    return heard;
}
