#include "instance.h"

#include "arrays.h"
#include "cuda/ptx/module.h"
#include "kernel_text.h"

#include <inttypes.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>

bool template_integer(const TemplateArgument *argument, int64_t *value) {
    const char *text = argument->text.text;
    char *end = NULL;
    *value = strtoll(text, &end, 10);
    if (strcmp(text, "true") == 0 || strcmp(text, "false") == 0) {
        *value = *text == 't';
        return true;
    }
    return end != text && end[strspn(end, "uUlL")] == '\0';
}

static bool name_instance(Instance *instance, const KernelChoices *choices, Error *error) {
    const Unit *unit = &instance->question->unit;
    const Call *call = instance->call;
    const ProbeRequest *request =
        call->request == NONE || call->request >= instance->survey->requests.count
            ? NULL
            : &instance->survey->requests.items[call->request];
    Scope scope = instance_scope(instance, choices);
    scope.findings = NULL; /* a constant of the same name need not be what the program passes */
    instance->name = qualified_name(unit, &unit->declarations.items[call->declaration]);
    if (call->is_unanswered && request)
        phrase_append(&instance->name, "%s", request->template_arguments.text);
    instance->guessed_name =
        request && !request->launch && strlen(request->template_arguments.text) > 2;
    for (int i = 0; i < call->template_arguments.count; i++) {
        const TemplateArgument *argument = &call->template_arguments.items[i];
        const char *text = argument->text.text;
        int64_t value = 0;
        bool is_pack = *text == '{' || *text == '<';
        phrase_append(&instance->name, "%s",
                      i == 0                         ? "<"
                      : strlen(text) > 2 || !is_pack ? ", "
                                                     : "");
        if (!template_integer(argument, &value) || !scope_has(&scope, argument->name))
            phrase_append(&instance->name, "%.*s", (int)strlen(text) - 2 * is_pack, text + is_pack);
        else if (scope_value(&scope, argument->name, &value, error))
            phrase_append(&instance->name, "%" PRId64, value);
        else
            return false;
    }
    phrase_append(&instance->name, "%s", call->template_arguments.count > 0 ? ">" : "");
    return true;
}

static const KernelPointer *pointer_at(const KernelFacts *facts, int at) {
    for (int i = 0; i < facts->pointer_count; i++)
        if (facts->pointers[i].at == at)
            return &facts->pointers[i];
    return NULL;
}

static ScalarType scalar_of(NumberKind kind, int bytes) {
    return (ScalarType){kind == NUMBER_FLOAT ? SCALAR_FLOAT : SCALAR_SIGNED, bytes};
}

static int field_bytes(const Field *field) {
    return field->is_pointer ? (int)sizeof(int64_t) : field->type.bytes;
}

static bool is_covered(const Instance *instance, int at, int bytes) {
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *other = &instance->arguments.items[i];
        if (at < other->at + field_bytes(&other->field) && other->at < at + bytes)
            return true;
    }
    return false;
}

static bool add_argument(Instance *instance, Field field) {
    const KernelFacts *facts = kernel_facts(instance->kernel);
    const PtxParameter *parameter = &facts->entry->parameters[field.parameter];
    Argument argument = {field, parameter->offset + field.offset, .control = NONE};
    argument.use = pointer_at(facts, argument.at);
    if (argument.use && !field.is_pointer) { /* a reference, or an address held as a number */
        argument.field.is_pointer = true;
        argument.field.known = false;
        argument.field.type = (ScalarType){SCALAR_OTHER, 0};
    }
    int bytes = field_bytes(&argument.field);
    if (field.offset < 0 || bytes < 1 || bytes > (int)sizeof(int64_t) ||
        field.offset + bytes > parameter->bytes || is_covered(instance, argument.at, bytes) ||
        instance->arguments.count == MAX_FIELDS)
        return true;
    if (argument.use && argument.field.type.bytes == 0)
        argument.field.type = scalar_of(argument.use->kind, argument.use->element_bytes);
    for (int i = 0; i < bytes && !argument.field.is_pointer; i++)
        argument.steers |= facts->steering_bytes[argument.at + i];
    return LIST_ADD(instance->arguments, argument);
}

/* What the probe did not describe, and all of a .ptx, is known only by how the code uses it. */
static bool add_unnamed(Instance *instance, int index) {
    const KernelFacts *facts = kernel_facts(instance->kernel);
    const PtxParameter *parameter = &facts->entry->parameters[index];
    Field field = {
        .parameter = index, .type = scalar_of(parameter->kind, parameter->bytes), .same_as = NONE};
    snprintf(field.name, sizeof field.name, "arg%d", index);
    if (!parameter->is_array)
        return add_argument(instance, field);
    bool is_described = is_covered(instance, parameter->offset, parameter->bytes);
    for (; field.offset < parameter->bytes; field.offset += (int)sizeof(int32_t)) {
        int at = parameter->offset + field.offset;
        snprintf(field.name, sizeof field.name, "arg%d.%d", index, field.offset);
        field.type = (ScalarType){SCALAR_SIGNED, sizeof(int32_t)};
        if ((!is_described || pointer_at(facts, at) || facts->steering_bytes[at]) &&
            !add_argument(instance, field))
            return false;
    }
    return true;
}

static int compare_arguments(const void *a, const void *b) {
    return ((const Argument *)a)->at - ((const Argument *)b)->at;
}

static bool lay_out_arguments(Instance *instance) {
    const PtxEntry *entry = kernel_facts(instance->kernel)->entry;
    for (int i = 0; i < instance->call->fields.count; i++) {
        Field field = instance->call->fields.items[i];
        if (field.parameter >= 0 && field.parameter < entry->parameter_count &&
            !add_argument(instance, field))
            return false;
    }
    for (int i = 0; i < entry->parameter_count; i++)
        if (!add_unnamed(instance, i))
            return false;
    if (instance->arguments.count > 0)
        qsort(instance->arguments.items, (size_t)instance->arguments.count, sizeof(Argument),
              compare_arguments);
    arrays_find(instance);
    return true;
}

static char *compile_option(Instance *instance, const KernelChoices *choices,
                            const CompileTarget *target, char **assembly, CompileFailure *failure) {
    const Unit *unit = &instance->question->unit;
    const Survey *survey = instance->survey;
    instance->named = calloc((size_t)unit->symbols.count, sizeof(bool));
    char *copy = survey->ptx && instance->named ? strdup(survey->ptx) : NULL;
    if (!instance->named || (survey->ptx && !copy)) {
        error_no_memory(&failure->error);
        return NULL;
    }
    if (copy) {
        instance->entry = instance->call->declaration;
        instance->name = phrase_format("%.*s", (int)strcspn(instance->option->label.text, "."),
                                       instance->option->label.text);
        return copy;
    }
    if (!name_instance(instance, choices, &failure->error))
        return NULL;
    KernelExtras extras = {instance->named, NULL};
    char *ptx = compile_kernel(unit, instance->call->declaration, instance->name.text,
                               &survey->overrides, target, &extras, failure);
    *assembly = extras.assembly;
    return ptx;
}

/* With a template's specialisations, or a library's own kernels, a module has several entries. */
static int find_entry(const PtxModule *module, const char *lowered) {
    for (int i = 0; i < ptx_entry_count(module); i++)
        if (strcmp(ptx_entry(module, i)->name, lowered) == 0)
            return i;
    return NONE;
}

static bool names(const Instance *instance, const char *name) {
    int symbol = unit_symbol(&instance->question->unit, name, (int)strlen(name));
    return symbol != NONE && instance->named[symbol];
}

static bool has_text(const Unit *unit, const char *text) {
    for (int i = 0; i < unit->files.count; i++)
        if (i != FILE_STANDARD && strstr(unit->files.items[i].text, text))
            return true;
    return false;
}

/* A group's thread_rank reads all three axes, though the kernel's own code never names y or z. */
static bool means_axis(const Instance *instance, int axis) {
    const Unit *unit = &instance->question->unit;
    const char *letter = (const char *[]){"x", "y", "z"}[axis];
    if (axis == 0 || instance->survey->ptx)
        return true;
    bool is_ranked = names(instance, "cooperative_groups") && !names(instance, "thread_index") &&
                     !names(instance, "group_index") && !names(instance, "block_index");
    return names(instance, letter) &&
           has_text(unit, word_format("%s.%s", is_ranked ? "Idx" : "", letter).text);
}

static void find_axes(Instance *instance) {
    const KernelFacts *facts = kernel_facts(instance->kernel);
    for (int axis = 0; axis < 3; axis++) {
        bool is_meant = means_axis(instance, axis);
        instance->uses_thread[axis] = is_meant && facts->uses_thread[axis];
        instance->uses_block[axis] = is_meant && facts->uses_block[axis];
    }
}

/* They tell which statement a load without a line belongs to. */
static bool name_pointers(Instance *instance) {
    const PtxEntry *entry = ptx_entry(instance->module, instance->entry);
    for (int i = 0; i < instance->call->fields.count; i++) {
        const Field *field = &instance->call->fields.items[i];
        if (!field->is_pointer || field->parameter < 0 ||
            field->parameter >= entry->parameter_count)
            continue;
        PtxPointerName pointer = {
            entry->parameters[field->parameter].offset + field->offset,
            word_format("%.*s", (int)strcspn(field->name, ".["), field->name)};
        if (!LIST_ADD(instance->module->pointer_names, pointer))
            return false;
    }
    return true;
}

/* The assembler quotes a function by its mangled name. */
static Phrase with_plain_name(const char *message) {
    const char *quote = strstr(message, "'_Z");
    if (!quote)
        return phrase_format("%s", message);
    const char *name = quote + 1;
    return phrase_format("%.*s%s%s", (int)(name - message), message,
                         plain_name(phrase_format("%.*s", (int)strcspn(name, "'"), name).text).text,
                         name + strcspn(name, "'"));
}

/* It makes the assembly, if there is none yet. */
static bool load_kernel(Instance *instance, const char *ptx, char **assembly,
                        const CompileTarget *target, Error *error) {
    const Question *question = instance->question;
    const Unit *unit = &question->unit;
    if (!(instance->module = ptx_parse(ptx, error)))
        return question->is_ptx ? false
                                : error_input(error, "in the compiler's PTX: %s", error->message);
    int file = FILE_MAIN;
    if (!instance->survey->ptx) {
        file = declaration_file(unit, &unit->declarations.items[instance->call->declaration]);
        instance->entry = find_entry(instance->module, strrchr(ptx, ' ') + 1);
    }
    if (instance->entry == NONE)
        return error_input(error, "the compiler made no kernel of %s", instance->name.text);
    if (!name_pointers(instance))
        return error_no_memory(error);
    Error refusal = {0};
    if (!*assembly)
        *assembly = process_assemble(target, ptx, instance->entry, &refusal);
    if (!*assembly && refusal.bad_input) {
        *error = refusal;
        if (!question->is_ptx)
            error->place = (Place){0};
        return false;
    }
    if (!*assembly)
        instance->unassembled = with_plain_name(refusal.message);
    Word name = numbered_file(file);
    KernelOrigin origin = {instance->module, instance->entry,
                           question->is_ptx ? NULL : unit->files.items[file].text, name.text,
                           *assembly};
    instance->kernel = kernel_new(&origin, error);
    return instance->kernel != NULL;
}

bool instance_compile(Instance *instance, const KernelChoices *choices, const CompileTarget *target,
                      CompileFailure *failure) {
    instance->call = &instance->survey->findings.calls.items[instance->option->call];
    char *assembly = NULL, *ptx = compile_option(instance, choices, target, &assembly, failure);
    bool may_join = ptx && !instance->survey->ptx && strstr(ptx, ".shared");
    char *joined = may_join ? ptx_join_neighbours(ptx, &(Error){0}) : NULL;
    if (joined && strcmp(joined, ptx) != 0) { /* that is not what was assembled */
        free(assembly);
        assembly = NULL;
    }
    bool loaded =
        ptx && load_kernel(instance, joined ? joined : ptx, &assembly, target, &failure->error);
    free(assembly);
    free(joined);
    free(ptx);
    if (loaded)
        find_axes(instance);
    return loaded && (lay_out_arguments(instance) || error_no_memory(&failure->error)) &&
           (instance->arguments.count < MAX_FIELDS ||
            error_input(
                &failure->error,
                "the kernel's arguments hold more than the limit of %d numbers and pointers",
                MAX_FIELDS - 1));
}

void instance_release(Instance *instance) {
    if (instance->kernel)
        kernel_release(instance->kernel);
    ptx_free(instance->module);
    free(instance->named);
    free(instance->arguments.items);
}
