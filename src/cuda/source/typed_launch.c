#include "typed_launch.h"

#include "contents.h"

#include <inttypes.h>
#include <string.h>
#include <sys/param.h>

enum { DEEPEST_BRACES = 16 };

typedef struct {
    const Instance *instance;
    const Scope *scope;
    const Remark *remark;
    const CToken *tokens;
    KernelPlan *plan;
    bool *stated;
    int next; /* argument */
    Error *error;
} Typist;

static bool refuse(const Typist *typist, int token, const char *why) {
    error_input(typist->error, "%s", why);
    return remark_blame(typist->remark, token, typist->error);
}

/* What stands in the brackets of `{...}`, `NAME{...}`, `dim3(...)` or `make_float3(...)`. */
static bool read_list(const CToken *tokens, TokenRun item, TokenRun *list) {
    int bracket = item.from + (tokens[item.from].kind == C_NAME);
    bool constructs = is_word(&tokens[item.from], "dim3") ||
                      strncmp(tokens[item.from].text, "make_", strlen("make_")) == 0;
    if (bracket >= item.to || token_after(tokens, bracket) != item.to ||
        !(is_mark(&tokens[bracket], '{') || (constructs && is_mark(&tokens[bracket], '('))))
        return false;
    *list = inside(tokens, bracket);
    return true;
}

static bool read_shape(const Typist *typist, TokenRun item, int64_t shape[3]) {
    TokenRun list = item;
    read_list(typist->tokens, item, &list);
    for (int axis = 0; axis < 3; axis++) {
        shape[axis] = 1;
        if (take_item(typist->tokens, &list, &item) &&
            !scope_integer(typist->scope, typist->remark, item, &shape[axis], typist->error))
            return false;
    }
    return list.from >= list.to || refuse(typist, list.from, "a dim3 has at most three extents");
}

static bool read_configuration(const Typist *typist) {
    TokenRun list = typist->remark->launch.configuration, grid, block, shared;
    KernelPlan *plan = typist->plan;
    if (!take_item(typist->tokens, &list, &grid) || !take_item(typist->tokens, &list, &block))
        return refuse(typist, typist->remark->launch.configuration.from,
                      "expected <<<grid, block>>>");
    memset(plan->guessed_shapes, 0, sizeof plan->guessed_shapes);
    bool has_shared = take_item(typist->tokens, &list, &shared);
    plan->guessed_shapes[SHAPE_SHARED] = !has_shared && plan->shared_bytes > 0;
    return read_shape(typist, grid, plan->grid) && read_shape(typist, block, plan->block) &&
           (!has_shared || scope_integer(typist->scope, typist->remark, shared, &plan->shared_bytes,
                                         typist->error));
}

/* [CAST] (NULL | NAME | NAME + OFFSET | &NAME[OFFSET]) */
static bool read_pointer(const Typist *typist, TokenRun item, int index) {
    const CToken *tokens = typist->tokens;
    KernelPlan *plan = typist->plan;
    if (is_mark(&tokens[item.from], '(') && token_after(tokens, item.from) < item.to)
        item.from = token_after(tokens, item.from);
    bool is_indexed = is_mark(&tokens[item.from], '&');
    const CToken *name = &tokens[item.from + is_indexed];
    TokenRun offset = {item.from + is_indexed + 1, item.to};
    plan->values[index] = 0;
    plan->buffers[index][0] = '\0';
    if (item.to == item.from + 1 &&
        (is_among(name, "NULL nullptr") || strcmp(spelling(name).text, "0") == 0))
        return true;
    if (name->kind != C_NAME || scope_has(typist->scope, spelling(name).text) ||
        (offset.from < offset.to && !is_mark(&tokens[offset.from], is_indexed ? '[' : '+'))) {
        error_input(typist->error, "%s is a pointer: write a buffer's name, such as a or a + 1",
                    typist->instance->arguments.items[index].field.name);
        return remark_blame(typist->remark, item.from, typist->error);
    }
    snprintf(plan->buffers[index], NAME_BYTES, "%.*s", name->length, name->text);
    if (offset.from >= offset.to)
        return true;
    offset = is_indexed ? inside(tokens, offset.from) : (TokenRun){offset.from + 1, offset.to};
    return scope_integer(typist->scope, typist->remark, offset, &plan->values[index],
                         typist->error);
}

static bool read_number(const Typist *typist, TokenRun item, int index) {
    const Argument *argument = &typist->instance->arguments.items[index];
    ScalarType type = argument->field.type;
    int64_t *value = &typist->plan->values[index];
    const CToken *first = &typist->tokens[item.from];
    if (scalar_is_integer(type)) {
        /* PTX does not tell an unused pointer from a number. */
        bool is_unused_buffer = type.bytes == sizeof(int64_t) && !argument->steers &&
                                item.to == item.from + 1 && first->kind == C_NAME &&
                                !scope_has(typist->scope, spelling(first).text);
        *value = 0;
        if (is_unused_buffer ||
            scope_integer(typist->scope, typist->remark, item, value, typist->error))
            return true;
        if (!typist->instance->survey->ptx || argument->steers)
            return false;
        type.kind = SCALAR_FLOAT; /* nor, at times, a float from its bits */
    }
    double real = 0;
    if (!scope_real(typist->scope, typist->remark, item, &real, typist->error))
        return false;
    *value = scalar_bits(type, real);
    return true;
}

/* Braces may nest as the struct does, or not at all. */
static bool read_value(Typist *typist, TokenRun item, int parameter, int depth) {
    const Instance *instance = typist->instance;
    TokenRun list;
    if (depth < DEEPEST_BRACES && read_list(typist->tokens, item, &list)) {
        while (take_item(typist->tokens, &list, &item))
            if (!read_value(typist, item, parameter, depth + 1))
                return false;
        return true;
    }
    int index = typist->next++;
    if (index >= instance->arguments.count ||
        instance->arguments.items[index].field.parameter != parameter)
        return refuse(typist, item.from, "the struct has no more members");
    typist->plan->guessed_values[index] = false;
    for (int at = item.from; at < item.to && typist->stated; at++)
        typist->stated[index] |= scope_has(typist->scope, spelling(&typist->tokens[at]).text);
    return instance->arguments.items[index].field.is_pointer ? read_pointer(typist, item, index)
                                                             : read_number(typist, item, index);
}

static bool refuse_count(const Typist *typist) {
    const Instance *instance = typist->instance;
    Phrase names = {0};
    for (int i = 0; i < instance->arguments.count; i++) {
        const Field *field = &instance->arguments.items[i].field;
        if (i == 0 || field->parameter != instance->arguments.items[i - 1].field.parameter)
            phrase_add_item(&names, "%.*s", (int)strcspn(field->name, "."), field->name);
    }
    error_input(
        typist->error, "%s takes %s: %.250s", typist->remark->name.text,
        word_plural(kernel_facts(instance->kernel)->entry->parameter_count, "argument").text,
        names.text);
    return remark_blame(typist->remark, typist->remark->launch.arguments.from, typist->error);
}

/* Arguments at the end may be left out if nothing depends on them, as with Triton's hidden ones. */
static bool read_arguments(Typist *typist) {
    const Instance *instance = typist->instance;
    const Argument *arguments = instance->arguments.items;
    TokenRun list = typist->remark->launch.arguments, item;
    for (int parameter = 0; take_item(typist->tokens, &list, &item); parameter++) {
        if (parameter == kernel_facts(instance->kernel)->entry->parameter_count)
            return refuse_count(typist);
        int first = typist->next;
        if (!read_value(typist, item, parameter, 0))
            return false;
        if (typist->next > first) /* a tensor's other sizes and strides stay guesses */
            typist->next = MAX(typist->next, first + 1 + 2 * arguments[first].field.dimensions);
        for (; typist->next < instance->arguments.count &&
               arguments[typist->next].field.parameter == parameter;
             typist->next++) {
            if (typist->next == first + 1 && !is_any_mark(&typist->tokens[item.to - 1], "})"))
                return refuse(typist, item.from, "this is a struct: write its members in braces");
            typist->plan->values[typist->next] = 0;
            typist->plan->buffers[typist->next][0] = '\0';
            typist->plan->guessed_values[typist->next] = false;
        }
    }
    for (; typist->next < instance->arguments.count; typist->next++)
        if (arguments[typist->next].use || arguments[typist->next].steers || !instance->survey->ptx)
            return refuse_count(typist);
    return true;
}

bool typed_launch_apply(const Instance *instance, const Scope *scope, KernelPlan *plan,
                        bool *stated, Error *error) {
    const Remark *remark = instance->option->typed;
    Typist typist = {instance, scope, remark, remark->tokens.items, plan, .error = error};
    typist.stated = stated;
    return read_configuration(&typist) &&
           (remark->launch.arguments.to == 0 || read_arguments(&typist));
}
