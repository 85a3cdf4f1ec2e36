#include "arrays.h"

#include <math.h>
#include <string.h>

static void name_part(Argument *part, const Argument *data, const char *word, int dimension) {
    snprintf(part->field.name, NAME_BYTES, "%.*s", NAME_BYTES - 1,
             word_format("%.36s.%s%d", data->field.name, word, dimension).text);
}

/* A size reaches an address through the strides of the dimensions before it. */
static void describe(Instance *instance, int data, int dimensions, const char *size_word,
                     int stride_unit) {
    Argument *arguments = instance->arguments.items;
    bool outer_steers = false;
    for (int d = 0; d < dimensions && data + 2 * dimensions < instance->arguments.count; d++) {
        Argument *size = &arguments[data + 1 + d], *stride = size + dimensions;
        name_part(size, &arguments[data], size_word, d);
        name_part(stride, &arguments[data], "stride", d);
        size->steers |= outer_steers;
        outer_steers |= stride->steers;
        stride->stride = (Stride){stride_unit, data + 2 + d, dimensions - 1 - d};
    }
}

/* Numba puts an array's owner, parent, count and item's size before its data, and strides in
 * bytes. The entry's name has "5ArrayI" TYPE "Li" DIMENSIONS for each array. */
static void find_numbas(Instance *instance) {
    const char *type = kernel_facts(instance->kernel)->entry->name;
    for (int i = 0; i < instance->arguments.count; i++) {
        const Argument *argument = &instance->arguments.items[i];
        if (!argument->use)
            continue;
        if (!(type = strstr(type, "5ArrayI")) || !(type = strstr(type, "Li")))
            return;
        describe(instance, i, type[strlen("Li")] - '0', "shape", argument->field.type.bytes);
    }
}

void arrays_find(Instance *instance) {
    if (instance->question->is_ptx)
        find_numbas(instance);
    for (int i = 0; i < instance->arguments.count; i++)
        describe(instance, i, instance->arguments.items[i].field.dimensions, "size", 1);
}

void arrays_pack(const Instance *instance, KernelPlan *plan) {
    for (int i = 0; i < instance->arguments.count; i++) {
        Stride stride = instance->arguments.items[i].stride;
        if (stride.unit == 0 || !plan->guessed_values[i])
            continue;
        double product = stride.unit;
        for (int inner = 0; inner < stride.inner_sizes; inner++)
            product *= (double)plan->values[stride.first_inner_size + inner];
        plan->values[i] = (int64_t)fmax(0, fmin(product, INT32_MAX));
    }
}
