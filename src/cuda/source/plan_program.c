/* Gives a plan its buffers and their contents, and says what was guessed. */
#include "plan_program.h"

#include "contents.h"
#include "variables.h"

#include <assert.h>
#include <libgen.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { MOST_ASSUMPTIONS = 20 };

typedef struct {
    const Instance *instance;
    const KernelPlan *plan;
    Scope scope;
    KernelBuffer buffers[MAX_BUFFERS];
    JobPointer pointers[MAX_FIELDS];
    Phrase assumptions[MOST_ASSUMPTIONS];
    int buffer_count, pointer_count, assumption_count;
    Phrase guessed, counters, variables, tables, initial; /* lists of buffers' names */
    int64_t range;                                        /* of guessed contents */
    int64_t used_range;                                   /* by the widest of their types */
} Maker;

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

static void list_name(Phrase *list, const char *name) {
    phrase_append(list, "%s%s", *list->text ? ", " : "", name);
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
    list_name(&maker->guessed, buffer->name);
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
        list_name(&maker->counters, buffer->name);
    const Call *copy = use && use->steers ? copy_for(maker->instance, field, use) : NULL;
    if (!needs_contents(use) && !(copy && use->initialised))
        return true;
    if (field->type.kind == SCALAR_ADDRESS) {
        list_name(&maker->tables, buffer->name);
        return true;
    }
    return fill_by_guess(maker, buffer, copy, use, type, error);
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
    for (const KernelPointer *use = facts->pointers;
         use && use < facts->pointers + facts->pointer_count; use++) {
        Word name = use->variable ? plain_name(use->variable) : (Word){0};
        if (!use->variable)
            continue;
        if (!needs_contents(use) && !data_for(instance, name.text, "") &&
            !(use->steers && use->initialised && copy_into(instance, name.text))) {
            if (use->steers && use->initialised && variable_is_set_elsewhere(instance, name.text))
                list_name(&maker->initial, name.text);
            continue;
        }
        KernelBuffer *buffer = buffer_named(maker, name.text, use->variable, error);
        if (!buffer || !fill(maker, buffer, &(Field){.type.kind = SCALAR_OTHER}, use, error))
            return false;
    }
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

static Phrase *new_assumption(Maker *maker) {
    assert(maker->assumption_count < MOST_ASSUMPTIONS);
    return &maker->assumptions[maker->assumption_count++];
}

/* That is the program's bug, which a guess in its place must not hide. */
static Phrase oversized_block(const Maker *maker) {
    const Call *call = maker->instance->call;
    const int64_t *block = call->shapes[SHAPE_BLOCK];
    double threads = (double)block[0] * (double)block[1] * (double)block[2];
    if (!maker->plan->guessed_shapes[SHAPE_BLOCK] || !call->knows[SHAPE_BLOCK] ||
        threads <= MOST_BLOCK_THREADS)
        return (Phrase){0};
    return phrase_format(
        "The program's launch would fail: its block has %s threads, and %s is the most. ",
        word_count(threads).text, word_count(MOST_BLOCK_THREADS).text);
}

static void state_launch_guesses(Maker *maker) {
    const Instance *instance = maker->instance;
    const KernelPlan *plan = maker->plan;
    const bool *guessed = plan->guessed_shapes;
    Phrase shapes = {0}, values = {0};
    if (guessed[SHAPE_GRID])
        list_name(&shapes, phrase_format("grid %s", shape_text(plan->grid).text).text);
    if (guessed[SHAPE_BLOCK])
        list_name(&shapes, phrase_format("block %s", shape_text(plan->block).text).text);
    if (guessed[SHAPE_SHARED] && plan->shared_bytes > 0)
        list_name(&shapes, phrase_format("%s of dynamic shared memory",
                                         word_bytes((double)plan->shared_bytes).text)
                               .text);
    bool guesses_strides = false;
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *argument = &instance->arguments.items[i];
        if (plan->guessed_values[i] && argument->use)
            list_name(&values, phrase_format("%s.offset = 0", argument->field.name).text);
        else if (plan->guessed_values[i] && argument->stride.unit > 0)
            guesses_strides |= argument->steers;
        else if (plan->guessed_values[i] && argument->steers)
            list_name(&values, phrase_format("%s = %s", argument->field.name,
                                             argument_text(argument, plan->values[i]).text)
                                   .text);
    }
    if (instance->guessed_name)
        *new_assumption(maker) =
            phrase_format("The template arguments are a guess: %.400s.", instance->name.text);
    if (*shapes.text)
        *new_assumption(maker) =
            phrase_format("%sThe launch is a guess: %.300s. --launch gives it.",
                          oversized_block(maker).text, shapes.text);
    if (*values.text)
        *new_assumption(maker) = phrase_format("Guessed arguments: %.450s.", values.text);
    if (guesses_strides)
        *new_assumption(maker) =
            phrase_format("Strides that are not given are guessed: row by row, without gaps.");
    bool is_resized = memcmp(plan->guessed_values, instance->usual.guessed_values,
                             sizeof plan->guessed_values) != 0;
    if (*instance->avoided_fault.text && (*values.text || (guessed[SHAPE_BLOCK] && !is_resized)))
        *new_assumption(maker) = instance->avoided_fault;
}

/* Their offsets would not follow the sizes, so slices of one buffer would come to overlap. */
static void state_parted_buffers(Maker *maker) {
    const Instance *instance = maker->instance;
    const Remark *typed = instance->option->typed;
    Phrase names = {0};
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *argument = &instance->arguments.items[i];
        if (argument->use && argument->field.lies_beside && argument->field.same_as == NONE)
            list_name(&names, argument->field.name);
    }
    if (*names.text && !(typed && typed->launch.arguments.to > 0))
        *new_assumption(maker) = phrase_format(
            "Taken as separate buffers, though the program points them into another's: %.300s.",
            names.text);
}

static bool has_buffer(const Maker *maker, const char *name) {
    for (int i = 0; i < maker->buffer_count; i++)
        if (strcmp(maker->buffers[i].name, name) == 0)
            return true;
    return false;
}

static void state_contents(Maker *maker) {
    Contents kind = (Contents)maker->scope.choices->values[CHOICE_CONTENTS];
    Phrase how = phrase_format("all %d", kind == CONTENTS_SAME);
    if (kind != CONTENTS_SAME && maker->used_range > 1)
        how = phrase_format("%s, and below %s",
                            kind == CONTENTS_RANDOM ? "random" : "in order from 0",
                            word_count((double)maker->used_range).text);
    if (*maker->guessed.text)
        *new_assumption(maker) =
            phrase_format("The contents of %.300s matter, and are a guess: %s. --data gives them.",
                          maker->guessed.text, how.text);
    if (*maker->variables.text)
        *new_assumption(maker) =
            phrase_format("Guessed variables: %.300s%s. --data gives %s.", maker->variables.text,
                          strlen(maker->variables.text) > 300 ? " and more" : "",
                          is_like("*[a-z_].*", maker->variables.text)
                              ? "a struct or an array as an expression in its index i"
                              : "them");
    if (*maker->initial.text)
        *new_assumption(maker) = phrase_format(
            "The program may change %.300s, whose initial contents are used. --data gives others.",
            maker->initial.text);
    if (*maker->tables.text)
        *new_assumption(maker) =
            phrase_format("The pointers in %.300s are null, so the GPU faults if it follows one. "
                          "Pass a flat array to measure it.",
                          maker->tables.text);
    if (*maker->counters.text)
        *new_assumption(maker) =
            phrase_format("Atomics count from 0 in %.300s.", maker->counters.text);
}

static void state_guesses(Maker *maker) {
    if (maker->instance->question->is_wrapped)
        *new_assumption(maker) = phrase_format(
            "The code was wrapped in a kernel, with guessed types.%s",
            has_buffer(maker, "result_") ? " The store to result_ is added, and counts." : "");
    const Unit *unit = &maker->instance->question->unit;
    if (unit->includer)
        *new_assumption(maker) =
            phrase_format("The file was read as part of %s, which includes it.",
                          basename(strdupa(unit->files.items[unit->includer].path)));
    if (maker->instance->survey->findings.follows_caller && !maker->instance->option->typed)
        *new_assumption(maker) =
            phrase_format("The launch is followed from %s, which calls this file.",
                          basename(strdupa(unit->files.items[unit->caller].path)));
    if (*unit->lost_lines.text)
        *new_assumption(maker) = phrase_format(
            "%.200s is not in the file's folder or under -I, so its lines are left out.",
            unit->lost_lines.text);
    const char *header = missing_vector_header(unit, maker->instance->named);
    if (header)
        *new_assumption(maker) = phrase_format(
            "%.200s is not in the file's folder or under -I, so coalex's own vector arithmetic "
            "stands in.",
            header);
    if (*maker->instance->unassembled.text)
        *new_assumption(maker) =
            phrase_format("The PTX is counted as it stands, though the assembler may merge or "
                          "unroll its accesses (%.300s).",
                          maker->instance->unassembled.text);
    if (maker->instance->call->starts_later && !maker->instance->option->typed)
        *new_assumption(maker) = phrase_format(
            "The program skips this launch in its loop's first iteration, whose values are used.");
    state_parted_buffers(maker);
    state_launch_guesses(maker);
    state_contents(maker);
}

/* The one that holds the kernel. Empty if the opened file does. */
static Phrase header_of(const Instance *instance) {
    const Unit *unit = &instance->question->unit;
    int file = instance->survey->ptx
                   ? FILE_MAIN
                   : declaration_file(unit, &unit->declarations.items[instance->call->declaration]);
    Phrase path = {0};
    if (file >= FIRST_HEADER)
        text_clean_line(path.text, sizeof path.text, unit->files.items[file].path);
    return path;
}

Program *plan_program(const Instance *instance, const KernelChoices *choices,
                      const KernelPlan *plan, CacheMode cache, Error *error) {
    unsigned char bytes[PTX_MAX_ARGUMENT_BYTES] = {0};
    Maker maker = {instance, plan, instance_scope(instance, choices),
                   .range = content_range(instance, plan)};
    if (!make_buffers(&maker, bytes, error) || !check_all_data(&maker, error)) {
        for (int i = 0; i < maker.buffer_count; i++)
            if (maker.buffers[i].contents.release)
                maker.buffers[i].contents.release(maker.buffers[i].contents.context);
        return NULL;
    }
    state_guesses(&maker);
    for (Phrase *said = maker.assumptions; said < maker.assumptions + maker.assumption_count;
         said++)
        text_clean_line(said->text, sizeof said->text, phrase_format("%s", said->text).text);
    Phrase title, header = header_of(instance);
    text_clean_line(title.text, sizeof title.text, instance->name.text);
    if (*header.text)
        phrase_append(&title, " in %s", basename(strdupa(header.text)));
    KernelLaunch launch = {.dynamic_shared_bytes = plan->shared_bytes,
                           .argument_bytes = bytes,
                           .pointers = maker.pointers,
                           .buffers = maker.buffers,
                           .assumptions = maker.assumptions,
                           .pointer_count = maker.pointer_count,
                           .buffer_count = maker.buffer_count,
                           .assumption_count = maker.assumption_count,
                           .cache = cache,
                           .title = title.text,
                           .header = *header.text ? header.text : NULL};
    memcpy(launch.block, plan->block, sizeof launch.block);
    memcpy(launch.grid, plan->grid, sizeof launch.grid);
    return kernel_program(instance->kernel, &launch, error);
}
