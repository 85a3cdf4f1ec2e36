#include "plan.h"

#include "arrays.h"
#include "contents.h"
#include "typed_launch.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_BLOCK_DEPTH = 64, SHAPE_X_BITS = 31, SHAPE_Y_BITS = 16 };

int64_t shape_pack(const int64_t shape[3]) {
    return shape[0] | (shape[1] - 1) << SHAPE_X_BITS |
           (shape[2] - 1) << (SHAPE_X_BITS + SHAPE_Y_BITS);
}

void shape_unpack(int64_t packed, int64_t shape[3]) {
    shape[0] = packed & INT32_MAX;
    shape[1] = (packed >> SHAPE_X_BITS & UINT16_MAX) + 1;
    shape[2] = (packed >> (SHAPE_X_BITS + SHAPE_Y_BITS) & UINT16_MAX) + 1;
}

Reach plan_reach(const Instance *instance, const KernelPlan *plan) {
    unsigned char bytes[PTX_MAX_ARGUMENT_BYTES];
    memset(bytes, 0, (size_t)kernel_facts(instance->kernel)->entry->argument_size);
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *argument = &instance->arguments.items[i];
        if (!argument->field.is_pointer)
            memcpy(bytes + argument->at, &plan->values[i], (size_t)argument->field.type.bytes);
    }
    return kernel_reach(instance->module, instance->entry, plan->block, bytes);
}

int64_t grid_extent(double blocks, int axis) {
    return (int64_t)fmax(1, fmin(ceil(blocks - 1e-6), axis == 0 ? INT32_MAX : MOST_GRID_HEIGHT));
}

/* For a kernel that checks no bound: the factor by which the changed argument grew whose old value
 * the grid divides. */
static double growth_of_size(const Instance *instance, const KernelPlan *before,
                             const KernelPlan *after, int axis) {
    for (int i = 0; i < instance->arguments.count; i++) {
        int64_t old = before->values[i], cover = old / before->grid[axis];
        const Argument *argument = &instance->arguments.items[i];
        if (argument->steers && argument->stride.unit == 0 && old != after->values[i] &&
            before->grid[axis] > 1 && old % before->grid[axis] == 0 && cover > 1 &&
            cover <= 16 * MOST_BLOCK_THREADS)
            return (double)after->values[i] / (double)old;
    }
    return 1;
}

/* The grid covers the same share of the work as before. One that falls short of the kernel's bound
 * belongs to a loop that strides over it, and stays. */
static void follow_with_grid(const Instance *instance, const KernelPlan *before, KernelPlan *after,
                             bool is_reshaped) {
    KernelPlan reblocked = *before;
    memcpy(reblocked.block, after->block, sizeof after->block);
    Reach old = plan_reach(instance, before), new = plan_reach(instance, after);
    Reach between = plan_reach(instance, &reblocked);
    for (int axis = 0; axis < 3; axis++) {
        double blocks = (double)before->grid[axis];
        if (old.bound[axis] > 0 && new.bound[axis] > 0) {
            if (is_reshaped || blocks >= old.bound[axis])
                blocks = new.bound[axis] + (!is_reshaped && blocks > old.bound[axis]);
        } else if (is_reshaped) {
            blocks *= (double)before->block[axis] / (double)after->block[axis];
        } else if (old.step[axis] > 0 && between.step[axis] > 0) {
            blocks *=
                old.step[axis] / between.step[axis] * growth_of_size(instance, before, after, axis);
        }
        after->grid[axis] = grid_extent(blocks, axis);
    }
}

/* Where the program's block equals a template argument, it follows that. Returns whether it did. */
static bool follow_template(const Instance *instance, const Scope *scope, KernelPlan *plan) {
    const Call *call = instance->call;
    bool followed = false;
    for (int i = 0; i < call->template_arguments.count && !plan->guessed_shapes[SHAPE_BLOCK]; i++) {
        int64_t old = 0, new = 0;
        if (!template_integer(&call->template_arguments.items[i], &old) ||
            !scope_choice(scope, call->template_arguments.items[i].name, &new) || new == old ||
            new < 1 || new > MOST_BLOCK_THREADS)
            continue;
        for (int axis = 0; axis < 3; axis++) {
            followed |= plan->block[axis] == old && old > 1;
            plan->block[axis] = plan->block[axis] == old && old > 1 ? new : plan->block[axis];
        }
    }
    return followed;
}

/* "dim3(32, 8)" */
static Word shape_code(const int64_t shape[3]) {
    if (shape[2] != 1)
        return word_format("dim3(%" PRId64 ", %" PRId64 ", %" PRId64 ")", shape[0], shape[1],
                           shape[2]);
    if (shape[1] != 1)
        return word_format("dim3(%" PRId64 ", %" PRId64 ")", shape[0], shape[1]);
    return word_format("%" PRId64, shape[0]);
}

static bool check_shapes(const Instance *instance, const KernelPlan *plan, Error *error) {
    const int64_t *block = plan->block, *grid = plan->grid;
    bool fits = true;
    for (int axis = 0; axis < 3; axis++)
        fits &= block[axis] >= 1 && block[axis] <= MOST_BLOCK_THREADS;
    if (!fits || shape_size(block) > MOST_BLOCK_THREADS || block[2] > MOST_BLOCK_DEPTH)
        return error_input(error, "a block has 1 to %d threads, and at most %d along z; this is %s",
                           MOST_BLOCK_THREADS, MOST_BLOCK_DEPTH, shape_code(block).text);
    for (int axis = 0; axis < 3; axis++)
        if (grid[axis] != grid_extent((double)grid[axis], axis))
            return error_input(
                error,
                "a grid has 1 to 2^31 - 1 blocks along x, and 1 to %d along y and z; this is %s",
                MOST_GRID_HEIGHT, shape_code(grid).text);
    const PtxEntry *entry = kernel_facts(instance->kernel)->entry;
    if (entry->most_threads > 0 && shape_size(block) > entry->most_threads)
        return error_input(
            error, "the kernel's launch bounds allow %" PRId64 " threads in a block, not %" PRId64,
            entry->most_threads, shape_size(block));
    if (entry->required_block[0] > 0 &&
        memcmp(entry->required_block, block, sizeof plan->block) != 0)
        return error_input(error, "the kernel was compiled for blocks of %s",
                           shape_code(entry->required_block).text);
    return (plan->shared_bytes >= 0 && plan->shared_bytes <= MIB) ||
           error_input(error, "no GPU has %" PRId64 " bytes of shared memory for a block",
                       plan->shared_bytes);
}

static bool check_values(const Instance *instance, const KernelPlan *plan, Error *error) {
    for (int i = 0; i < instance->arguments.count; i++) {
        const Field *field = &instance->arguments.items[i].field;
        int64_t value = plan->values[i];
        int bits = 8 * field->type.bytes;
        if (field->is_pointer && (value < 0 || value > INT32_MAX))
            return error_input(error, "%s's offset is 0 to 2^31 - 1 elements, not %" PRId64,
                               field->name, value);
        bool is_signed = field->type.kind == SCALAR_SIGNED && !instance->survey->ptx;
        if (!field->is_pointer && scalar_is_integer(field->type) && bits < 64 &&
            (value < -(INT64_C(1) << (bits - 1)) || value >= INT64_C(1) << (bits - is_signed)))
            return error_input(error, "%s has %d bits, and cannot hold %" PRId64, field->name, bits,
                               value);
    }
    return true;
}

static void apply_choices(const Instance *instance, const Scope *scope, const KernelPlan *before,
                          KernelPlan *plan) {
    const KernelChoices *choices = scope->choices;
    for (int i = 0; i < instance->arguments.count; i++) {
        int control = instance->arguments.items[i].control;
        if (control != NONE && choices->given[control]) {
            plan->values[i] = choices->values[control];
            plan->guessed_values[i] = false;
        }
    }
    arrays_pack(instance, plan);
    bool is_reshaped = follow_template(instance, scope, plan);
    if (choices->given[CHOICE_BLOCK]) {
        shape_unpack(choices->values[CHOICE_BLOCK], plan->block);
        plan->guessed_shapes[SHAPE_BLOCK] = false;
    }
    int64_t threads = shape_size(before->block);
    if (plan->shared_bytes % threads == 0 && plan->block[0] <= MOST_BLOCK_THREADS)
        plan->shared_bytes = plan->shared_bytes / threads * shape_size(plan->block);
    if (choices->given[CHOICE_GRID]) {
        shape_unpack(choices->values[CHOICE_GRID], plan->grid);
        plan->guessed_shapes[SHAPE_GRID] = false;
    } else if (memcmp(plan->block, before->block, sizeof plan->block) != 0 ||
               memcmp(plan->values, before->values, sizeof plan->values) != 0) {
        follow_with_grid(instance, before, plan, is_reshaped);
    }
}

bool plan_choose(const Instance *instance, const KernelChoices *choices, KernelPlan *plan,
                 Error *error) {
    Scope scope = instance_scope(instance, choices);
    const Remark *typed = instance->option->typed;
    KernelPlan before = instance->usual;
    if (typed && !typed_launch_apply(instance, &scope, &before, NULL, error))
        return false;
    *plan = before;
    if (!check_shapes(instance, &before, error))
        return typed && remark_blame(typed, typed->launch.configuration.from, error);
    apply_choices(instance, &scope, &before, plan);
    return check_shapes(instance, plan, error) && check_values(instance, plan, error);
}

Word argument_text(const Argument *argument, int64_t bits) {
    ScalarType type = argument->field.type;
    if (scalar_is_integer(type))
        return word_format("%" PRId64, bits);
    Word text = {0};
    for (int digits = 6; digits <= 17; digits++) {
        text = word_format("%.*g", digits, scalar_real(type, bits));
        if (scalar_bits(type, strtod(text.text, NULL)) == bits)
            break;
    }
    if (strpbrk(text.text, "in"))
        return word_format("%s%s", *text.text == '-' ? "-" : "",
                           strchr(text.text, 'i') ? "INFINITY" : "NAN");
    return text;
}

void write_plan(FILE *out, const Instance *instance, const KernelPlan *plan) {
    const Argument *arguments = instance->arguments.items;
    const PtxEntry *entry = kernel_facts(instance->kernel)->entry;
    fprintf(out, "%s<<<%s, %s", instance->name.text, shape_code(plan->grid).text,
            shape_code(plan->block).text);
    if (plan->shared_bytes > 0)
        fprintf(out, ", %" PRId64, plan->shared_bytes);
    fputs(">>>(", out);
    for (int parameter = 0, i = 0; parameter < entry->parameter_count; parameter++) {
        int count = 0;
        while (i + count < instance->arguments.count &&
               arguments[i + count].field.parameter == parameter)
            count++;
        fprintf(out, "%s%s", parameter ? ", " : "", count != 1 ? "{" : "");
        for (int first = i; i < first + count; i++) {
            fputs(i > first ? ", " : "", out);
            if (!arguments[i].field.is_pointer)
                fputs(argument_text(&arguments[i], plan->values[i]).text, out);
            else if (plan->values[i] > 0 && *plan->buffers[i])
                fprintf(out, "%s + %" PRId64, plan->buffers[i], plan->values[i]);
            else
                fputs(*plan->buffers[i] ? plan->buffers[i] : "nullptr", out);
        }
        fputs(count != 1 ? "}" : "", out);
    }
    fputc(')', out);
}

Word shape_text(const int64_t shape[3]) {
    if (shape[2] != 1)
        return word_format("%" PRId64 "x%" PRId64 "x%" PRId64, shape[0], shape[1], shape[2]);
    if (shape[1] != 1)
        return word_format("%" PRId64 "x%" PRId64, shape[0], shape[1]);
    return word_format("%" PRId64, shape[0]);
}
