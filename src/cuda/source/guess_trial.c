#include "guess_trial.h"

#include "buffers.h"
#include "plan_program.h"
#include "typed_launch.h"

#include "coalex/base/hash.h"

#include <sys/param.h>

enum { TRIAL_FUEL = 100000, TRIAL_BLOCKS = 8, USUAL_BUFFER_BYTES = 1 << 29 };

static Trial try_block(Cursor *cursor, Error *fault) {
    Trial best = TRIAL_ENDS;
    Step step;
    RunState state;
    for (int64_t fuel = TRIAL_FUEL; (state = cursor_next(cursor, &fuel, &step, fault)) == RUN_STEP;)
        if (step.request.addresses[__builtin_ctz(step.request.active)] > USUAL_BUFFER_BYTES)
            best = TRIAL_TOO_LARGE;
    if (state == RUN_FAULT)
        return TRIAL_FAULTS;
    return state == RUN_DONE ? best : MIN(best, TRIAL_GOES_ON);
}

static Program *program_of(Instance *instance, const KernelChoices *choices,
                           const KernelPlan *usual) {
    Error error = {0};
    KernelPlan plan;
    instance->usual = *usual;
    return plan_choose(instance, choices, &plan, &error)
               ? plan_program(instance, choices, &plan, CACHE_DEFAULT, &error)
               : NULL;
}

bool guess_is_idle(Instance *instance, const KernelChoices *choices, const KernelPlan *plan) {
    Program *program = program_of(instance, choices, plan);
    Cursor *cursor = program ? cursor_new(program) : NULL;
    bool is_idle = cursor != NULL;
    for (int i = 0; i < TRIAL_BLOCKS && is_idle; i++) {
        cursor_start_block(cursor, i * program->blocks / TRIAL_BLOCKS);
        is_idle = cursor_next(cursor, &(int64_t){TRIAL_FUEL}, &(Step){0}, &(Error){0}) == RUN_DONE;
    }
    cursor_free(cursor);
    program_free(program);
    return is_idle;
}

int64_t guess_work(Instance *instance, const KernelChoices *choices, const KernelPlan *plan) {
    Program *program = program_of(instance, choices, plan);
    Cursor *cursor = program ? cursor_new(program) : NULL;
    int64_t fuel = TRIAL_FUEL;
    Step step;
    Error fault = {0};
    if (cursor)
        cursor_start_block(cursor, 0);
    while (cursor && cursor_next(cursor, &fuel, &step, &fault) == RUN_STEP)
        continue;
    cursor_free(cursor);
    program_free(program);
    return TRIAL_FUEL - fuel;
}

/* Runs the start of the first and the last block, and of a few more if contents are guessed. */
static Trial try_plan(Instance *instance, const KernelChoices *choices, const KernelPlan *usual,
                      bool has_contents, Error *fault) {
    *fault = (Error){0};
    Program *program = program_of(instance, choices, usual);
    Cursor *cursor = program ? cursor_new(program) : NULL;
    Trial worst = cursor ? TRIAL_ENDS : TRIAL_FAULTS;
    for (int i = 0; i < TRIAL_BLOCKS && worst != TRIAL_FAULTS; i++) {
        int64_t last = program->blocks - 1, block = i < 2 ? i * last : hash63(i) % program->blocks;
        if (i >= 2 && (worst != TRIAL_ENDS || !has_contents))
            break;
        cursor_start_block(cursor, block);
        Trial outcome = try_block(cursor, fault);
        worst = MIN(worst, outcome);
    }
    cursor_free(cursor);
    program_free(program);
    return worst;
}

/* Smaller contents keep an index within a table, and a count of iterations short. Zeros
 * come last, for offsets in bytes that must stay aligned. */
Trial guess_settle(Instance *instance, const KernelChoices *choices, KernelPlan *plan,
                   Error *fault) {
    static const int64_t limits[] = {INT32_MAX, 256, 16, 2, 1};
    KernelPlan typed = *plan, trial = *plan;
    Scope scope = instance_scope(instance, choices);
    if (instance->option->typed)
        typed_launch_apply(instance, &scope, &typed, NULL, &(Error){0});
    bool has_contents = plan_guesses_contents(instance, &typed), is_guess = has_contents;
    is_guess |= instance->survey->findings.follows_caller && !instance->option->typed;
    for (Shape shape = 0; shape < SHAPE_COUNT; shape++)
        is_guess |= typed.guessed_shapes[shape];
    for (int i = 0; i < instance->arguments.count; i++)
        is_guess |= typed.guessed_values[i] && instance->arguments.items[i].steers;
    Trial best = is_guess ? TRIAL_FAULTS : TRIAL_ENDS;
    int64_t most_shared = USUAL_SHARED_LIMIT - kernel_facts(instance->kernel)->static_shared_bytes;
    while (best == TRIAL_FAULTS) {
        for (int i = 0; i < (has_contents ? COUNT_OF(limits) : 1) && best != TRIAL_ENDS; i++) {
            if (limits[i] == 1 && best != TRIAL_FAULTS)
                break;
            trial.content_limit = limits[i];
            Trial outcome = try_plan(instance, choices, &trial, has_contents, fault);
            if (outcome > best)
                *plan = trial;
            best = MAX(best, outcome);
        }
        if (!typed.guessed_shapes[SHAPE_SHARED] || trial.shared_bytes <= 0 ||
            trial.shared_bytes >= most_shared)
            break;
        trial.shared_bytes = MIN(2 * trial.shared_bytes, most_shared);
    }
    return best;
}
