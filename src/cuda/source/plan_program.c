/* Makes a plan into a Program, and says what was guessed. */
#include "plan_program.h"

#include "buffers.h"
#include "kernel_text.h"

#include <libgen.h>
#include <stdlib.h>
#include <string.h>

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

static void state_missing_headers(Maker *maker) {
    Phrase headers = missing_headers(&maker->instance->question->unit, QUOTED_HEADERS);
    if (*headers.text)
        *new_assumption(maker) =
            phrase_format("A header may hold what was guessed%s.", headers.text);
}

static void state_launch_guesses(Maker *maker) {
    const Instance *instance = maker->instance;
    const KernelPlan *plan = maker->plan;
    const bool *guessed = plan->guessed_shapes;
    Phrase shapes = {0}, values = {0};
    if (guessed[SHAPE_GRID])
        phrase_add_item(&shapes, "grid %s", shape_text(plan->grid).text);
    if (guessed[SHAPE_BLOCK])
        phrase_add_item(&shapes, "block %s", shape_text(plan->block).text);
    if (guessed[SHAPE_SHARED] && plan->shared_bytes > 0)
        phrase_add_item(&shapes, "%s of dynamic shared memory",
                        word_bytes((double)plan->shared_bytes).text);
    bool guesses_strides = false;
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *argument = &instance->arguments.items[i];
        if (plan->guessed_values[i] && argument->use)
            phrase_add_item(&values, "%s.offset = 0", argument->field.name);
        else if (plan->guessed_values[i] && argument->stride.unit > 0)
            guesses_strides |= argument->steers;
        else if (plan->guessed_values[i] && argument->steers)
            phrase_add_item(&values, "%s = %s", argument->field.name,
                            argument_text(argument, plan->values[i]).text);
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
    if (instance->guessed_name || *shapes.text || *values.text)
        state_missing_headers(maker);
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
            phrase_add_item(&names, "%s", argument->field.name);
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
    buffers_state(maker);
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
    Maker maker = {instance, plan, .scope = instance_scope(instance, choices)};
    if (!buffers_make(&maker, bytes, error))
        return NULL;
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
