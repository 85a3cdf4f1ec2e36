/* A kernel's controls: which there are, their values, and how those are spelled. */
#include "file.h"

#include "plan_program.h"

#include "coalex/warp/pattern.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const content_names[CONTENTS_COUNT] = {"ordered", "random", "same"};
static const char *const l2_names[L2_STATE_COUNT] = {"warm", "emptied"};

typedef struct {
    int *ids, count;
} Listing;

static void list(Listing *listing, int control) {
    for (int i = 0; i < listing->count; i++)
        if (listing->ids[i] == control)
            return;
    if (control != NONE)
        listing->ids[listing->count++] = control;
}

static bool remarks_name(const Instance *instance, const char *name) {
    const Remarks *remarks = &instance->question->remarks;
    for (const Remark *remark = remarks->items; remark && remark < remarks->items + remarks->count;
         remark++) {
        bool applies = remark->kind == REMARK_DATA || remark->kind == REMARK_PARAM ||
                       remark == instance->option->typed;
        for (int at = remark->kind != REMARK_PARAM; applies && at < remark->tokens.count; at++)
            if (is_word(&remark->tokens.items[at], name))
                return true;
    }
    return false;
}

static void list_constants(Listing *listing, const Instance *instance) {
    const Question *question = instance->question;
    const Findings *findings = &instance->survey->findings;
    for (int i = 0; i < instance->call->template_arguments.count; i++)
        if (template_integer(&instance->call->template_arguments.items[i], &(int64_t){0}))
            list(listing,
                 control_claim(question, instance->call->template_arguments.items[i].name));
    for (int i = 0; i < findings->constants.count; i++) {
        const KnownConstant *constant = &findings->constants.items[i];
        Word name = spelling(&question->unit.symbols.items[constant->symbol].token);
        bool matters = instance->named[constant->symbol] || remarks_name(instance, name.text) ||
                       (constant->shapes_launch && instance->call->request == NONE &&
                        !instance->option->typed);
        if (matters && constant_is_literal(&question->unit, constant->symbol) &&
            !is_like("*warp?(_)size", name.text))
            list(listing, control_claim(question, name.text));
    }
}

int kernel_controls(KernelFile *file, const KernelChoices *choices, int *controls) {
    const Instance *instance = file_instance(file, choices);
    const ControlNames *names = file->question.controls;
    Listing listing = {0};
    listing.ids = controls;
    if (!instance)
        return 0;
    if (instance->survey->options.count > 1)
        list(&listing, CHOICE_KERNEL);
    for (int i = FIXED_CHOICE_COUNT; i < names->name_count; i++)
        if (names->lacking[i] ||
            remark_named(&file->question.remarks, REMARK_PARAM, names->names[i].text) ||
            (choices->given[i] && remarks_name(instance, names->names[i].text)))
            list(&listing, i);
    for (int i = 0; i < instance->arguments.count; i++)
        if (!instance->arguments.items[i].field.is_pointer)
            list(&listing, instance->arguments.items[i].control);
    list_constants(&listing, instance);
    list(&listing, CHOICE_BLOCK);
    list(&listing, CHOICE_GRID);
    if (instance->guesses_contents)
        list(&listing, CHOICE_CONTENTS);
    list(&listing, CHOICE_L2);
    for (int i = 0; i < instance->arguments.count; i++)
        list(&listing, instance->arguments.items[i].control);
    return listing.count;
}

int64_t kernel_control_value(KernelFile *file, const KernelChoices *choices, int control) {
    const Instance *instance = file_instance(file, choices);
    if (!instance || (choices->given[control] && control != CHOICE_KERNEL) ||
        control == CHOICE_CONTENTS || control == CHOICE_L2)
        return choices->values[control];
    if (control == CHOICE_KERNEL) {
        bool is_number =
            choices->given[control] &&
            strtol(file->question.controls->labels[choices->values[control]].text, NULL, 10) > 0;
        return choices->given[control] && !is_number
                   ? choices->values[control]
                   : label_claim(&file->question, instance->option->label.text);
    }
    const char *name = kernel_control_name(file, control);
    int64_t value = 0;
    for (int i = 0; i < instance->call->template_arguments.count &&
                    !remark_named(&file->question.remarks, REMARK_PARAM, name);
         i++)
        if (strcmp(instance->call->template_arguments.items[i].name, name) == 0 &&
            template_integer(&instance->call->template_arguments.items[i], &value))
            return value;
    Scope scope = instance_scope(instance, choices);
    if (control >= FIXED_CHOICE_COUNT && scope_has(&scope, name) &&
        scope_value(&scope, name, &value, &(Error){0}))
        return value;
    KernelPlan plan = instance->usual;
    plan_choose(instance, choices, &plan, &(Error){0});
    for (int i = 0; i < instance->arguments.count; i++)
        if (instance->arguments.items[i].control == control)
            return plan.values[i];
    int64_t *shape = control == CHOICE_BLOCK ? plan.block : plan.grid;
    for (int axis = 0; axis < 3; axis++)
        shape[axis] = grid_extent((double)shape[axis], axis);
    return control < FIXED_CHOICE_COUNT ? shape_pack(shape) : 0;
}

static int compare_shapes(const void *left, const void *right) {
    int64_t a[3], b[3];
    shape_unpack(*(const int64_t *)left, a);
    shape_unpack(*(const int64_t *)right, b);
    int64_t by_size = shape_size(a) - shape_size(b), order = by_size ? by_size : a[0] - b[0];
    return (order > 0) - (order < 0);
}

static int add_distinct(int64_t *values, int count, int64_t value) {
    for (int i = 0; i < count; i++)
        if (values[i] == value)
            return count;
    values[count] = value;
    return count + 1;
}

static int block_ladder(const int64_t now[3], int64_t *values) {
    static const int64_t flat[][3] = {{32, 1, 1},  {64, 1, 1},   {128, 1, 1}, {256, 1, 1},
                                      {512, 1, 1}, {1024, 1, 1}, {0}};
    static const int64_t square[][3] = {{8, 8, 1},   {16, 8, 1},  {32, 4, 1},
                                        {8, 32, 1},  {16, 16, 1}, {32, 8, 1},
                                        {32, 16, 1}, {32, 32, 1}, {0}};
    static const int64_t cubic[][3] = {{4, 4, 4}, {8, 8, 4},  {16, 4, 4}, {32, 4, 2},
                                       {8, 8, 8}, {32, 4, 4}, {0}};
    const int64_t(*shapes)[3] = now[2] > 1 ? cubic : now[1] > 1 ? square : flat;
    int count = 0;
    for (; shapes[count][0]; count++)
        values[count] = shape_pack(shapes[count]);
    return count;
}

static int grid_ladder(const int64_t now[3], int64_t *values) {
    int count = 0;
    for (int eighths = 1; eighths <= 64; eighths *= 2) {
        int64_t shape[3] = {grid_extent((double)(now[0] * eighths) / 8, 0), now[1], now[2]};
        count = add_distinct(values, count, shape_pack(shape));
    }
    return count;
}

static int param_ladder(const Instance *instance, const KernelChoices *choices, const char *name,
                        int64_t *values) {
    const Remark *param = remark_named(&instance->question->remarks, REMARK_PARAM, name);
    Scope scope = instance_scope(instance, choices);
    int count = 0;
    int64_t value = 0;
    for (TokenRun rest = param ? param->value : (TokenRun){0, 0}, item;
         count < MAX_LISTED_VALUES && param && take_item(param->tokens.items, &rest, &item);)
        if (scope_integer(&scope, param, item, &value, &(Error){0}))
            count = add_distinct(values, count, value);
    return count;
}

int kernel_control_ladder(KernelFile *file, const KernelChoices *choices, int control,
                          int64_t values[MAX_LISTED_VALUES]) {
    const Instance *instance = file_instance(file, choices);
    int count = 0;
    if (control == CHOICE_CONTENTS || control == CHOICE_L2) {
        for (; count < (control == CHOICE_L2 ? (int)L2_STATE_COUNT : (int)CONTENTS_COUNT); count++)
            values[count] = count;
    } else if (instance && control == CHOICE_KERNEL) {
        for (; count < instance->survey->options.count; count++)
            values[count] =
                label_claim(&file->question, instance->survey->options.items[count].label.text);
    } else if (control == CHOICE_BLOCK || control == CHOICE_GRID) {
        int64_t value = kernel_control_value(file, choices, control), now[3];
        shape_unpack(value, now);
        count = add_distinct(
            values, control == CHOICE_BLOCK ? block_ladder(now, values) : grid_ladder(now, values),
            value);
        KernelChoices usual = *choices;
        usual.given[control] = false;
        count = add_distinct(values, count, kernel_control_value(file, &usual, control));
        qsort(values, (size_t)count, sizeof *values, compare_shapes);
    } else if (instance) {
        count = param_ladder(instance, choices, kernel_control_name(file, control), values);
    }
    return count;
}

const char *kernel_control_name(const KernelFile *file, int control) {
    return file->question.controls->names[control].text;
}

int kernel_control_claim(KernelFile *file, const char *name) {
    return control_claim(&file->question, name);
}

Word kernel_control_text(KernelFile *file, int control, int64_t value) {
    const ControlNames *names = file->question.controls;
    int64_t shape[3];
    shape_unpack(value, shape);
    if (control == CHOICE_KERNEL && value >= 0 && value < names->label_count)
        return names->labels[value];
    if (control == CHOICE_BLOCK || control == CHOICE_GRID)
        return shape_text(shape);
    if (control == CHOICE_CONTENTS && value >= 0 && value < CONTENTS_COUNT)
        return word_format("%s", content_names[value]);
    if (control == CHOICE_L2 && value >= 0 && value < L2_STATE_COUNT)
        return word_format("%s", l2_names[value]);
    return word_format("%" PRId64, value);
}

static bool parse_shape(const char *name, const char *text, int64_t *value, Error *error) {
    int64_t shape[3] = {1, 1, 1};
    char *rest = strndupa(text, sizeof(Phrase));
    bool valid = true;
    for (int axis = 0; rest && valid; axis++)
        valid = axis < 3 && pattern_constant(strsep(&rest, "x,"), &shape[axis], error) &&
                shape[axis] == grid_extent((double)shape[axis], axis);
    if (valid)
        *value = shape_pack(shape);
    return valid ||
           error_input(error, "%s cannot be '%.40s'; write it as 256, 32x8 or 8x8x4", name, text);
}

static bool parse_name(const char *name, const char *const *names, int count, const char *text,
                       int64_t *value, Error *error) {
    Phrase valid = {0};
    for (*value = 0; *value < count; ++*value) {
        if (strcasecmp(text, names[*value]) == 0)
            return true;
        phrase_add_item(&valid, "%s", names[*value]);
    }
    return error_input(error, "%s cannot be '%.40s'; valid values are %s", name, text, valid.text);
}

bool kernel_control_parse(KernelFile *file, int control, const char *text, int64_t *value,
                          Error *error) {
    const char *name = kernel_control_name(file, control);
    Word word;
    text_clean_line(word.text, sizeof word.text, text + strspn(text, " "));
    switch (control) {
    case CHOICE_KERNEL:
        *value = label_claim(&file->question, word.text);
        return *value != NONE ||
               error_input(error, "more than %d kernels have been named", MAX_LABELS);
    case CHOICE_BLOCK:
    case CHOICE_GRID:
        return parse_shape(name, text, value, error);
    case CHOICE_CONTENTS:
        return parse_name(name, content_names, CONTENTS_COUNT, word.text, value, error);
    case CHOICE_L2:
        return parse_name(name, l2_names, L2_STATE_COUNT, word.text, value, error);
    default:
        if (is_like("@(*::*|*float*|double|*half|?(unsigned )@(char|short|int|long)|*_t)",
                    word.text))
            return error_input(error,
                               "%s: a type is given in the launch, as in --launch 'k<%s><<<...'",
                               name, word.text);
        return pattern_constant(text, value, error) ||
               error_input(error, "%s: %s", name, error->message);
    }
}

KernelChoices kernel_choices_carry(KernelFile *from, const KernelChoices *choices, KernelFile *to) {
    KernelChoices carried = {0};
    for (int i = 0; i < from->question.controls->name_count; i++) {
        int control =
            choices->given[i] ? kernel_control_claim(to, kernel_control_name(from, i)) : NONE;
        if (control == NONE)
            continue;
        carried.given[control] = true;
        carried.values[control] = choices->values[i];
    }
    /* A kernel that has been renamed gives way to the first. */
    Word label = kernel_control_text(from, CHOICE_KERNEL, choices->values[CHOICE_KERNEL]);
    carried.given[CHOICE_KERNEL] &=
        to->question.is_ptx ||
        unit_symbol(&to->question.unit, label.text, (int)strcspn(label.text, ".")) != NONE;
    carried.values[CHOICE_KERNEL] =
        carried.given[CHOICE_KERNEL] ? label_claim(&to->question, label.text) : 0;
    return carried;
}
