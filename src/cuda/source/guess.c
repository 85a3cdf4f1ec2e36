#include "guess.h"

#include "arrays.h"
#include "buffers.h"
#include "contents.h"
#include "guess_block.h"
#include "guess_trial.h"
#include "guess_value.h"
#include "plan_program.h"
#include "typed_launch.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    MOST_UNBOUNDED_THREADS = 1 << 25,
    TRIAL_SIZE = 1024,
    SHARED_BYTES_A_THREAD = 16,
    LONG_LOOP_SIZE = 4096, /* the most for a kernel whose threads each do much */
    SMALLEST_SIZE = 16,
    REHEARSAL_SCALE =
        16, /* a block is short enough if it ends with sizes this many times smaller */
    MOST_SMALL_TRIALS = 6,
    MOST_BLOCK_WORK = 1 << 25, /* instructions: half of what counting waits for */
};

static const double GROWTH_NOISE = 0.2; /* in doublings */

typedef struct {
    Instance *instance;
    const KernelFacts *facts;
    const KernelChoices *choices;
    bool is_size[MAX_FIELDS];
    bool ignores_program, avoids_zeros;
} Guesser;

static bool has_valid_shape(const Call *call, Shape shape) {
    const int64_t *extents = call->shapes[shape];
    bool valid = call->knows[shape];
    for (int axis = 0; axis < 3 && shape != SHAPE_SHARED; axis++)
        valid &= extents[axis] >= 1 &&
                 extents[axis] <=
                     (shape == SHAPE_BLOCK ? MOST_BLOCK_THREADS : grid_extent(INFINITY, axis));
    return valid && (shape != SHAPE_BLOCK || shape_size(extents) <= MOST_BLOCK_THREADS) &&
           (shape != SHAPE_SHARED || extents[0] <= MIB);
}

static bool have_same_parameters(const Call *a, const Call *b) {
    bool same = a->fields.count == b->fields.count && a->fields.count > 1;
    for (int i = 0; same && i < a->fields.count; i++)
        same = strcmp(a->fields.items[i].name, b->fields.items[i].name) == 0;
    return same;
}

/* A kernel that the program never launches by name is often a variant of one that it does. */
static const Call *model_call(const Instance *instance) {
    const Findings *findings = &instance->survey->findings;
    for (int i = 0; i < findings->calls.count && instance->call->request != NONE; i++) {
        const Call *other = &findings->calls.items[i];
        if (other->request == NONE && have_same_parameters(other, instance->call))
            return other;
    }
    return instance->call;
}

static const Field *field_in(const Call *call, const Field *own) {
    for (int i = 0; i < call->fields.count; i++)
        if (call->fields.items[i].parameter == own->parameter &&
            strcmp(call->fields.items[i].name, own->name) == 0)
            return &call->fields.items[i];
    return own;
}

static void name_buffer(const Instance *instance, KernelPlan *plan, int index) {
    const Field *field = &instance->arguments.items[index].field;
    for (int i = 0; i < index && field->same_as != NONE; i++)
        if (instance->arguments.items[i].field.parameter == field->same_as)
            field = &instance->arguments.items[i].field;
    snprintf(plan->buffers[index], NAME_BYTES, "%s", field->known ? "" : field->name);
    for (char *dot; (dot = strchr(plan->buffers[index], '.'));)
        *dot = '_';
}

static int64_t usual_value(Guesser *guesser, int index) {
    const Argument *argument = &guesser->instance->arguments.items[index];
    const Field *field = &argument->field;
    const char *name = strrchr(field->name, '.') ? strrchr(field->name, '.') + 1 : field->name;
    Scope scope = instance_scope(guesser->instance, guesser->choices);
    scope.choices = &(KernelChoices){0};
    int64_t value = 0;
    if (!scalar_is_integer(field->type))
        return scalar_bits(field->type, is_like("*eps*", name) ? 1e-5 : 1);
    if ((!argument->steers && guesser->instance->survey->ptx) || field->type.bytes == 1)
        return !guesser->instance->survey->ptx;
    if (scope_has(&scope, name) && scope_value(&scope, name, &value, &(Error){0}))
        return value;
    if (value_by_name(guesser->instance, name, &value))
        return MAX(value, guesser->avoids_zeros);
    guesser->is_size[index] = true;
    return TRIAL_SIZE;
}

static void take_known(Guesser *guesser, KernelPlan *plan) {
    const Instance *instance = guesser->instance;
    const Call *call = guesser->ignores_program ? &(const Call){0} : model_call(instance);
    bool is_borrowed = call != instance->call;
    /* An empty grid means that the sizes were still to be read. */
    bool sizes_are_unset = call->knows[SHAPE_GRID] && !has_valid_shape(call, SHAPE_GRID);
    for (int i = 0; i < instance->arguments.count; i++) {
        const Field *own = &instance->arguments.items[i].field, *field = field_in(call, own);
        bool known = field->known && !guesser->ignores_program &&
                     !(sizes_are_unset && field->bits == 0) && field->type.kind == own->type.kind;
        if (own->is_pointer) {
            name_buffer(instance, plan, i);
            plan->values[i] = own->bits;
            plan->guessed_values[i] = own->has_unknown_offset;
            continue;
        }
        plan->values[i] = known ? field_value(field) : usual_value(guesser, i);
        plan->guessed_values[i] = !known || is_borrowed;
    }
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
        plan->guessed_shapes[shape] = is_borrowed || !has_valid_shape(call, shape);
    if (has_valid_shape(call, SHAPE_BLOCK))
        memcpy(plan->block, call->shapes[SHAPE_BLOCK], sizeof plan->block);
    if (has_valid_shape(call, SHAPE_GRID) && has_valid_shape(call, SHAPE_BLOCK))
        memcpy(plan->grid, call->shapes[SHAPE_GRID], sizeof plan->grid);
    plan->guessed_shapes[SHAPE_GRID] |= plan->grid[0] == 0;
    if (!plan->guessed_shapes[SHAPE_SHARED])
        plan->shared_bytes = call->shapes[SHAPE_SHARED][0];
    plan->content_limit = INT32_MAX;
}

static void set_sizes(const Guesser *guesser, KernelPlan *plan, int64_t size) {
    for (int i = 0; i < guesser->instance->arguments.count; i++) {
        const Argument *argument = &guesser->instance->arguments.items[i];
        int64_t most = argument->field.type.bytes < (int)sizeof(int32_t) ? INT16_MAX / 2 + 1
                                                                         : INT32_MAX / 2 + 1;
        if (guesser->is_size[i])
            plan->values[i] = MIN(size, most);
    }
    arrays_pack(guesser->instance, plan);
}

static double growth(double before, double after) {
    return before > 0 && after > before ? round(log2(after / before)) : 0;
}

/* All sizes are equal, and large enough to leave the caches. How many of them multiply in an index
 * shows in how the kernel's reach grows when they double. */
static int64_t choose_size(const Guesser *guesser, KernelPlan *plan) {
    static const int64_t by_dimensions[] = {1 << 24, 1 << 24, 4096, 256, 64, 32};
    set_sizes(guesser, plan, TRIAL_SIZE);
    Reach small = plan_reach(guesser->instance, plan);
    set_sizes(guesser, plan, 2 * TRIAL_SIZE);
    Reach large = plan_reach(guesser->instance, plan);
    double bounded = 0;
    int axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        bounded += growth(small.bound[axis], large.bound[axis]);
        axes += guesser->instance->uses_block[axis];
    }
    int dimensions =
        (int)fmax(fmax(bounded, axes), 1 + growth(small.greatest_step, large.greatest_step));
    bool loops = growth(small.loop_length, large.loop_length) > 0;
    if (loops && dimensions <= 2)
        return bounded > 1 || axes > 1 ? 1024 : 4096;
    return by_dimensions[MIN(dimensions + (loops && bounded > 2), COUNT_OF(by_dimensions) - 1)];
}

/* Where no comparison bounds an axis, its blocks fill one side of an array of that size. */
static void fit_grid(const Guesser *guesser, KernelPlan *plan, int64_t size) {
    const Call *call = guesser->instance->call;
    bool knows_part = !call->knows[SHAPE_GRID] && !plan->guessed_shapes[SHAPE_BLOCK];
    Reach reach = plan_reach(guesser->instance, plan);
    for (int axis = 0; axis < 3; axis++) {
        double cover = reach.step[axis] > 0 ? reach.step[axis] : (double)plan->block[axis];
        while (cover >= (double)size && size > 1)
            cover /= (double)size;
        double blocks = reach.bound[axis];
        if (blocks == 0)
            blocks = floor(fmin((double)size / cover,
                                MOST_UNBOUNDED_THREADS / (double)shape_size(plan->block)));
        if (knows_part && call->shapes[SHAPE_GRID][axis] > 0)
            blocks = (double)call->shapes[SHAPE_GRID][axis];
        plan->grid[axis] = guesser->instance->uses_block[axis] ? grid_extent(blocks, axis) : 1;
    }
}

static bool has_sizes(const Guesser *guesser) {
    return memchr(guesser->is_size, true, sizeof guesser->is_size) != NULL;
}

static void complete(const Guesser *guesser, KernelPlan *plan, bool has_grid, int64_t size) {
    int64_t known = 0;
    for (int i = 0; i < guesser->instance->arguments.count; i++) {
        if (guesser->instance->arguments.items[i].steers && !plan->guessed_values[i] &&
            scalar_is_integer(guesser->instance->arguments.items[i].field.type))
            known = MAX(known, plan->values[i]);
    }
    if (has_grid && plan->grid[0] > 1)
        size = MIN(size, plan->grid[0] * plan->block[0]);
    set_sizes(guesser, plan, size);
    if (!has_grid)
        fit_grid(guesser, plan, !has_sizes(guesser) && known >= WARP_LANES ? known : size);
    if (guesser->facts->uses_dynamic_shared &&
        (plan->guessed_shapes[SHAPE_SHARED] || plan->shared_bytes == 0)) {
        plan->shared_bytes = SHARED_BYTES_A_THREAD * shape_size(plan->block);
        plan->guessed_shapes[SHAPE_SHARED] = true;
    }
}

/* It may be the kernel's bug, which a smaller guess must not hide. */
static void note_first_fault(const Guesser *guesser, const KernelPlan *plan, int64_t size,
                             const Error *fault) {
    Phrase *said = &guesser->instance->avoided_fault;
    if (*said->text || fault->place.line == 0)
        return;
    bool is_programs = !plan->guessed_shapes[SHAPE_BLOCK] && !has_sizes(guesser);
    *said = phrase_format("%s (grid %s, block %s",
                          is_programs ? "The program's launch" : "An earlier guess",
                          shape_text(plan->grid).text, shape_text(plan->block).text);
    if (has_sizes(guesser))
        phrase_append(said, ", sizes of %" PRId64, size);
    phrase_append(said, ") fails at line %d, which may be a bug: %.280s.", fault->place.line,
                  fault->message);
}

static Trial try_size(const Guesser *guesser, KernelPlan *plan, bool has_grid, int64_t size) {
    Error fault = {0};
    complete(guesser, plan, has_grid, size);
    Trial outcome = guess_settle(guesser->instance, guesser->choices, plan, &fault);
    if (outcome == TRIAL_FAULTS)
        note_first_fault(guesser, plan, size, &fault);
    return outcome;
}

/* Of a block at full size, from how it grows as the rehearsal's sizes double. Each of several
 * nested loops doubles it. */
static double expected_work(const Guesser *guesser, KernelPlan rehearsal, int64_t size) {
    double work = (double)guess_work(guesser->instance, guesser->choices, &rehearsal);
    set_sizes(guesser, &rehearsal, size / REHEARSAL_SCALE / 2);
    double less = (double)guess_work(guesser->instance, guesser->choices, &rehearsal);
    /* At such sizes the outer loops still weigh, and hide some of the growth. */
    double depth = ceil(log2(fmax(work, 1) / fmax(less, 1)) - GROWTH_NOISE);
    return work * pow(REHEARSAL_SCALE, depth);
}

/* A block that outlasts its trial is judged by a smaller one, which shows how it ends. */
static Trial rehearse(const Guesser *guesser, KernelPlan start, bool has_grid, int64_t size) {
    if (size > LONG_LOOP_SIZE)
        return TRIAL_TOO_LARGE;
    if (!has_sizes(guesser) || size == SMALLEST_SIZE || guesser->instance->option->typed)
        return TRIAL_GOES_ON;
    Trial smaller = try_size(guesser, &start, has_grid, size / REHEARSAL_SCALE);
    if (smaller == TRIAL_FAULTS && size / REHEARSAL_SCALE >= WARP_LANES)
        return TRIAL_FAULTS;
    if (smaller == TRIAL_ENDS && expected_work(guesser, start, size) > MOST_BLOCK_WORK)
        return TRIAL_TOO_LARGE;
    if (smaller != TRIAL_GOES_ON)
        return TRIAL_GOES_ON;
    /* Smaller sizes are no help to loops that do not depend on them. */
    set_sizes(guesser, &start, 1);
    Trial least = guess_settle(guesser->instance, guesser->choices, &start, &(Error){0});
    return least == TRIAL_GOES_ON ? TRIAL_GOES_ON : TRIAL_TOO_LARGE;
}

/* Sizes shrink until the launch is valid and of a usual size. The plan is the first of the best. */
static Trial settle_sizes(const Guesser *guesser, KernelPlan *plan, bool has_grid) {
    KernelPlan start = *plan;
    Trial best = TRIAL_FAULTS;
    int64_t first = choose_size(guesser, &start);
    for (int64_t size = first; size >= SMALLEST_SIZE; size /= size > LONG_LOOP_SIZE ? 64 : 4) {
        KernelPlan trial = start;
        Trial outcome = try_size(guesser, &trial, has_grid, size);
        if (outcome == TRIAL_GOES_ON)
            outcome = rehearse(guesser, start, has_grid, size);
        if (outcome > best || size == first)
            *plan = trial;
        best = MAX(best, outcome);
        if (best >= TRIAL_GOES_ON || guesser->instance->option->typed ||
            (has_grid && !has_sizes(guesser)))
            break;
    }
    return best;
}

/* Where no size will do, one of the integers is perhaps none, but a radius or the like. */
static bool settle_with_one_small(const Guesser *guesser, KernelPlan *plan, bool has_grid) {
    for (int i = guesser->instance->arguments.count - 1, tried = 0;
         i >= 0 && tried < MOST_SMALL_TRIALS; i--) {
        if (!guesser->is_size[i] || !guesser->instance->arguments.items[i].steers)
            continue;
        Guesser other = *guesser;
        KernelPlan trial = *plan;
        other.is_size[i] = false;
        trial.values[i] = 1;
        tried++;
        if (settle_sizes(&other, &trial, has_grid) != TRIAL_FAULTS) {
            *plan = trial;
            return true;
        }
    }
    return false;
}

/* False if no launch is valid. The plan is then the likeliest. */
static bool settle(Guesser *guesser, KernelPlan *chosen) {
    KernelPlan known = {0};
    take_known(guesser, &known);
    Candidates blocks = block_candidates(guesser->instance, guesser->choices, known.block,
                                         !known.guessed_shapes[SHAPE_BLOCK]);
    *chosen = known;
    for (int i = 0; i < blocks.count; i++) {
        KernelPlan plan = known;
        memcpy(plan.block, blocks.shapes[i], sizeof plan.block);
        bool settled = settle_sizes(guesser, &plan, i == 0 && known.grid[0] > 0) != TRIAL_FAULTS ||
                       guesser->instance->option->typed;
        if (i == 0 || settled)
            *chosen = plan;
        if (settled)
            return true;
    }
    memcpy(known.block, blocks.shapes[0], sizeof known.block);
    if (!settle_with_one_small(guesser, &known, known.grid[0] > 0))
        return false;
    *chosen = known;
    return true;
}

/* As the distance between partners, or a position in a sequence, a zero leaves nothing to do. */
static void wake_if_idle(Guesser guesser, KernelPlan *chosen) {
    Instance *instance = guesser.instance;
    bool has_zero = false;
    for (int i = 0; i < instance->arguments.count; i++)
        has_zero |= instance->arguments.items[i].steers && chosen->guessed_values[i] &&
                    chosen->values[i] == 0;
    KernelPlan other;
    guesser.avoids_zeros = true;
    if (has_zero && guess_is_idle(instance, guesser.choices, chosen) && settle(&guesser, &other))
        *chosen = other;
}

/* An argument shares the knob of a constant of its name, unless it is passed something else. */
static bool differs_from_constant(const Scope *scope, const char *name, int64_t value) {
    const Unit *unit = &scope->question->unit;
    int64_t constant = 0;
    return constant_declaration(unit, unit_symbol(unit, name, (int)strlen(name))) &&
           scope_has(scope, name) && scope_value(scope, name, &constant, &(Error){0}) &&
           constant != value;
}

static void claim_controls(Instance *instance, const KernelChoices *choices) {
    Scope scope = instance_scope(instance, choices);
    bool stated[MAX_FIELDS] = {false};
    KernelPlan plan = instance->usual;
    if (instance->option->typed)
        typed_launch_apply(instance, &scope, &plan, stated, &(Error){0});
    instance->guesses_contents = plan_guesses_contents(instance, &plan);
    for (int i = 0; i < instance->arguments.count; i++) {
        Argument *argument = &instance->arguments.items[i];
        const char *name = argument->field.name;
        if (stated[i])
            continue;
        if (argument->field.is_pointer && argument->use && *plan.buffers[i])
            argument->control =
                control_claim(instance->question, word_format("%s.offset", name).text);
        else if (argument->steers && scalar_is_integer(argument->field.type))
            argument->control = control_claim(instance->question, name);
        bool is_other = !argument->field.is_pointer && !plan.guessed_values[i] &&
                        differs_from_constant(&scope, name, plan.values[i]);
        if (argument->control != NONE && (argument->control < FIXED_CHOICE_COUNT || is_other))
            argument->control = control_claim(instance->question, word_format("arg.%s", name).text);
    }
}

void instance_guess(Instance *instance, const KernelChoices *choices) {
    /* The launch's own choices must not decide the guess, which they then change. */
    KernelChoices compiled = *choices;
    Scope bare = instance_scope(instance, &(KernelChoices){0});
    for (int i = 0; i < MAX_KERNEL_CONTROLS; i++) {
        bool is_named = i >= FIXED_CHOICE_COUNT && instance->option->typed && choices->given[i] &&
                        !scope_has(&bare, instance->question->controls->names[i].text);
        if (!instance->question->controls->compiles[i] && !is_named) {
            compiled.given[i] = false;
            compiled.values[i] = 0;
        }
    }
    Guesser guesser = {instance, kernel_facts(instance->kernel), .choices = &compiled},
            afresh = guesser;
    afresh.ignores_program = true;
    KernelPlan chosen, other;
    bool settled = settle(&guesser, &chosen);
    if (settled)
        wake_if_idle(guesser, &chosen);
    /* That a neighbour belongs to the file is a guess too. */
    if (!settled && instance->survey->findings.follows_caller &&
        (settled = settle(&afresh, &other)))
        chosen = other;
    if (!settled || instance->option->typed) /* the fault shows by itself */
        instance->avoided_fault = (Phrase){0};
    instance->usual = chosen;
    claim_controls(instance, choices);
}
