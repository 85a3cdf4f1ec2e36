#include "buffers.h"

#include "contents.h"
#include "variables.h"

#include <string.h>
#include <sys/param.h>

enum { LISTED_BYTES = 300 /* of a sentence's list, so that its end still fits */ };

static const Remark *data_for(const Instance *instance, const char *buffer, const char *parameter) {
    const Remarks *remarks = &instance->question->remarks;
    const Remark *data = remark_named(remarks, REMARK_DATA, buffer);
    return data ? data : remark_named(remarks, REMARK_DATA, parameter);
}

static bool needs_contents(const KernelPointer *use) {
    return use && use->steers && use->read && !use->is_counter && !use->initialised;
}

static const Call *copy_for(const Instance *instance, const Field *field,
                            const KernelPointer *use) {
    return copy_into(instance, use->variable ? plain_name(use->variable).text : field->host_name);
}

/* Though no data is given. */
static bool is_filled(const Instance *instance, const Field *field, const KernelPointer *use) {
    return needs_contents(use) ||
           (use && use->steers && use->initialised && copy_for(instance, field, use));
}

static bool needs_guess(const Instance *instance, const Field *field, const KernelPointer *use) {
    const Call *copy = needs_contents(use) ? copy_for(instance, field, use) : NULL;
    return copy ? !copy_is_known(copy) : needs_contents(use) && field->type.kind != SCALAR_ADDRESS;
}

bool plan_guesses_contents(const Instance *instance, const KernelPlan *plan) {
    const KernelFacts *facts = kernel_facts(instance->kernel);
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *argument = &instance->arguments.items[i];
        if (needs_guess(instance, &argument->field, argument->use) && *plan->buffers[i] &&
            !data_for(instance, plan->buffers[i], argument->field.name))
            return true;
    }
    for (const KernelPointer *use = facts->pointers;
         use && use < facts->pointers + facts->pointer_count; use++)
        if (use->variable && needs_guess(instance, &(Field){0}, use) &&
            !data_for(instance, plain_name(use->variable).text, ""))
            return true;
    return false;
}

/* A struct's members are filled as the kernel reads them. */
static ScalarType element_type(ScalarType declared, const KernelPointer *use) {
    if (declared.kind != SCALAR_OTHER && declared.kind != SCALAR_ADDRESS && declared.bytes > 0 &&
        declared.bytes <= (int)sizeof(int64_t))
        return declared;
    int bytes = use && use->element_bytes > 0 ? use->element_bytes : (int)sizeof(int32_t);
    return (ScalarType){use && use->kind == NUMBER_FLOAT ? SCALAR_FLOAT : SCALAR_SIGNED,
                        bytes > (int)sizeof(int64_t) ? (int)sizeof(int32_t) : bytes};
}

/* Of a pointer into a buffer that is filled already, where its data would be ignored. */
static bool check_no_own_data(const Maker *maker, const KernelBuffer *buffer, const Field *field,
                              Error *error) {
    const Remark *own = remark_named(&maker->instance->question->remarks, REMARK_DATA, field->name);
    if (!own || strcmp(field->name, buffer->name) == 0)
        return true;
    error_input(error, "%s points into the buffer %s, so give the data for that", field->name,
                buffer->name);
    return remark_blame(own, 0, error);
}

static bool fill_by_guess(Maker *maker, KernelBuffer *buffer, const Call *copy,
                          const KernelPointer *use, ScalarType type, Error *error) {
    Contents kind = (Contents)maker->scope.choices->values[CHOICE_CONTENTS];
    VariableGuess guess = {maker->instance, buffer->name, kind, maker->range};
    if (copy)
        return variable_fill(&guess, copy->fields.items, copy->fields.count, &buffer->contents,
                             &maker->variables, error);
    if (use->is_single) /* one that the kernel changes starts at zero */
        return variable_fill(&guess, &(Field){.type = type, .known = use->written}, 1,
                             &buffer->contents, &maker->variables, error);
    int64_t range = scalar_range(type, maker->range);
    maker->used_range = MAX(maker->used_range, range);
    phrase_add_item(&maker->guessed, "%s", buffer->name);
    return contents_guessed(kind, type, range, &buffer->contents, error);
}

static bool fill(Maker *maker, KernelBuffer *buffer, const Field *field, const KernelPointer *use,
                 Error *error) {
    const Remark *data = data_for(maker->instance, buffer->name, field->name);
    ScalarType type = element_type(field->type, use);
    if (buffer->contents.context)
        return check_no_own_data(maker, buffer, field, error);
    buffer->is_given = data != NULL;
    if (data)
        return contents_given(&maker->scope, data, type, &buffer->contents, error);
    if (use && use->steers && use->is_counter && !use->initialised)
        phrase_add_item(&maker->counters, "%s", buffer->name);
    if (!is_filled(maker->instance, field, use))
        return true;
    if (field->type.kind == SCALAR_ADDRESS) {
        phrase_add_item(&maker->tables, "%s", buffer->name);
        return true;
    }
    return fill_by_guess(maker, buffer, copy_for(maker->instance, field, use), use, type, error);
}

static KernelBuffer *buffer_named(Maker *maker, const char *name, const char *variable,
                                  Error *error) {
    for (int i = 0; i < maker->buffer_count && !variable; i++)
        if (strcmp(maker->buffers[i].name, name) == 0)
            return &maker->buffers[i];
    if (maker->buffer_count == MAX_BUFFERS) {
        error_input(error, "the kernel has more than the limit of %d buffers", MAX_BUFFERS);
        return NULL;
    }
    KernelBuffer *buffer = &maker->buffers[maker->buffer_count++];
    snprintf(buffer->name, sizeof buffer->name, "%.*s", NAME_BYTES - 1, name);
    buffer->variable = variable;
    return buffer;
}

static bool make_variable(Maker *maker, const KernelPointer *use, Error *error) {
    const Instance *instance = maker->instance;
    const Field field = {.type.kind = SCALAR_OTHER};
    Word name = plain_name(use->variable);
    if (is_filled(instance, &field, use) || data_for(instance, name.text, "")) {
        KernelBuffer *buffer = buffer_named(maker, name.text, use->variable, error);
        return buffer && fill(maker, buffer, &field, use, error);
    }
    if (use->steers && use->initialised && variable_is_set_elsewhere(instance, name.text))
        phrase_add_item(&maker->initial, "%s", name.text);
    return true;
}

static bool make_buffers(Maker *maker, unsigned char *bytes, Error *error) {
    const Instance *instance = maker->instance;
    const KernelFacts *facts = kernel_facts(instance->kernel);
    const KernelPlan *plan = maker->plan;
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *argument = &instance->arguments.items[i];
        if (!argument->field.is_pointer)
            memcpy(bytes + argument->at, &plan->values[i], (size_t)argument->field.type.bytes);
        if (!argument->field.is_pointer || !*plan->buffers[i])
            continue;
        KernelBuffer *buffer = buffer_named(maker, plan->buffers[i], NULL, error);
        if (!buffer || !fill(maker, buffer, &argument->field, argument->use, error))
            return false;
        maker->pointers[maker->pointer_count++] =
            (JobPointer){argument->at, (int)(buffer - maker->buffers),
                         plan->values[i] * MAX(1, argument->field.type.bytes)};
    }
    for (int i = 0; i < facts->pointer_count; i++)
        if (facts->pointers[i].variable && !make_variable(maker, &facts->pointers[i], error))
            return false;
    return true;
}

/* Data may be for another kernel of the file, but a name that none has is a mistake. */
static bool check_data(const Maker *maker, const Remark *data, Error *error) {
    const Instance *instance = maker->instance;
    const Findings *findings = &instance->survey->findings;
    const Remarks *remarks = &instance->question->remarks;
    const Unit *unit = &instance->question->unit;
    const char *name = data->name.text;
    int symbol = unit_symbol(unit, name, (int)strlen(name));
    bool is_known = (symbol != NONE && unit->symbols.items[symbol].definition != NONE) ||
                    (instance->survey->ptx && instance->survey->options.count > 1);
    Suggestion suggestion = {.typed = name};
    for (int i = 0; i < maker->buffer_count; i++) {
        is_known |= strcmp(maker->buffers[i].name, name) == 0;
        suggestion_offer(&suggestion, maker->buffers[i].name);
    }
    for (int i = 0; i < instance->arguments.count; i++)
        is_known |= instance->arguments.items[i].field.is_pointer &&
                    strcmp(instance->arguments.items[i].field.name, name) == 0;
    for (const Call *call = findings->calls.items;
         call && call < findings->calls.items + findings->calls.count; call++)
        for (int i = 0; i < call->fields.count; i++)
            is_known |=
                call->fields.items[i].is_pointer && strcmp(call->fields.items[i].name, name) == 0;
    for (const Remark *launch = remarks->items; launch && launch < remarks->items + remarks->count;
         launch++)
        for (int at = launch->launch.arguments.from; at < launch->launch.arguments.to; at++)
            is_known |= is_word(&launch->tokens.items[at], name);
    if (is_known)
        return true;
    error_input(error, "no buffer is named %s%s", name, suggestion_phrase(&suggestion).text);
    return remark_blame(data, 0, error);
}

static bool check_all_data(const Maker *maker, Error *error) {
    const Remarks *remarks = &maker->instance->question->remarks;
    for (int i = 0; i < remarks->count; i++)
        if (remarks->items[i].kind == REMARK_DATA && !check_data(maker, &remarks->items[i], error))
            return false;
    return true;
}

/* An index is taken to lie below the largest size that the kernel is given. */
static int64_t content_range(const Instance *instance, const KernelPlan *plan) {
    int64_t largest = 0;
    for (int i = 0; i < instance->arguments.count; i++)
        if (instance->arguments.items[i].steers &&
            scalar_is_integer(instance->arguments.items[i].field.type))
            largest = MAX(largest, plan->values[i]);
    if (largest < 2 * WARP_LANES)
        largest = MIN(plan->grid[0] * plan->grid[1], INT32_MAX) * shape_size(plan->block);
    return MIN(MAX(2, largest), plan->content_limit);
}

bool buffers_make(Maker *maker, unsigned char *bytes, Error *error) {
    maker->range = content_range(maker->instance, maker->plan);
    if (make_buffers(maker, bytes, error) && check_all_data(maker, error))
        return true;
    for (int i = 0; i < maker->buffer_count; i++)
        if (maker->buffers[i].contents.release)
            maker->buffers[i].contents.release(maker->buffers[i].contents.context);
    return false;
}

static Phrase shortened(const Phrase *list) {
    return phrase_format("%.*s%s", LISTED_BYTES, list->text,
                         strlen(list->text) > LISTED_BYTES ? " and more" : "");
}

void buffers_state(Maker *maker) {
    Contents kind = (Contents)maker->scope.choices->values[CHOICE_CONTENTS];
    Phrase how = phrase_format("all %d", kind == CONTENTS_SAME);
    if (kind != CONTENTS_SAME && maker->used_range > 1)
        how = phrase_format("%s, and below %s",
                            kind == CONTENTS_RANDOM ? "random" : "in order from 0",
                            word_count((double)maker->used_range).text);
    if (*maker->guessed.text)
        *new_assumption(maker) =
            phrase_format("The contents of %s matter, and are a guess: %s. --data gives them.",
                          shortened(&maker->guessed).text, how.text);
    if (*maker->variables.text)
        *new_assumption(maker) = phrase_format(
            "Guessed variables: %s. --data gives %s.", shortened(&maker->variables).text,
            is_like("*[a-z_].*", maker->variables.text)
                ? "a struct or an array as an expression in its index i"
                : "them");
    if (*maker->initial.text)
        *new_assumption(maker) = phrase_format(
            "The program may change %s, whose initial contents are used. --data gives others.",
            shortened(&maker->initial).text);
    if (*maker->tables.text)
        *new_assumption(maker) =
            phrase_format("The pointers in %s are null, so the GPU faults if it follows one. "
                          "Pass a flat array to measure it.",
                          shortened(&maker->tables).text);
    if (*maker->counters.text)
        *new_assumption(maker) =
            phrase_format("Atomics count from 0 in %s.", shortened(&maker->counters).text);
}
