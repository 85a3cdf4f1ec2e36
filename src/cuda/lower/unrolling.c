/* The assembler unrolls short loops with a constant step: four copies while they fit, then two,
 * then one. Lanes with different trip counts then part, and wait for each other between phases:
 *
 *           left = trips; spare = 3
 *   phase:  stop = left & spare, or never if that is 0
 *   loop:   if (left == stop) goto wait; left--; BODY; if (more) goto loop; goto done
 *   wait:   spare >>= 1; goto phase
 *   done:
 *
 * The loop still ends by its own test, so a wrong trip count could only regroup the lanes. */
#include "code.h"

#include <stdlib.h>

enum { UNROLLING = 4, COPIES_WITH_PAIR = 7, LONGEST_LOOP = 400 };

typedef struct {
    int first, last; /* the label, and the branch back to it */
    int copies;
    const Op *test;
    int counter, bound, relation;
    uint64_t step;
    bool steps_first; /* before the test */
} Loop;

/* The one operation of the loop that writes the value; NULL if none does. */
static const Op *writer(const Code *code, const Loop *loop, int value, bool *several) {
    const Op *found = NULL;
    for (const Op *op = &code->ops.items[loop->first]; op < &code->ops.items[loop->last]; op++) {
        if (op->out == value && value != ZERO) {
            *several |= found || op->guard;
            found = op;
        }
    }
    return found;
}

/* Looks for `counter += constant`, perhaps with a move between the sum and the counter. */
static bool find_counter(const Code *code, Loop *loop, int tested, int bound) {
    bool several = false;
    const Op *written = writer(code, loop, tested, &several), *add = written;
    if (add && add->action == DO_MOVE)
        add = writer(code, loop, add->in[0], &several);
    if (!add || add->action != DO_ADD || writer(code, loop, bound, &several))
        return false;
    const Value *step = &code->values.items[add->in[1]];
    const Op *back = writer(code, loop, add->in[0], &several);
    bool closes = back == add || (back && back->action == DO_MOVE && back->in[0] == add->out);
    loop->counter = add->in[0];
    loop->bound = bound;
    loop->step = step->bits;
    loop->steps_first = written < loop->test && add < loop->test && add <= written;
    return closes && !several && step->kind == VALUE_CONSTANT;
}

static int mirrored(int relation) {
    return (relation & EQUAL) | (relation & LESS ? GREATER : 0) | (relation & GREATER ? LESS : 0);
}

/* Only loops without other loops or exits in them are unrolled. */
static bool is_unrolled(const Code *code, const int *label_at, Loop *loop) {
    const Op *ops = code->ops.items, *branch = &ops[loop->last];
    for (int i = loop->first; i < loop->last; i++) {
        if (ops[i].action == DO_BRANCH &&
            (label_at[ops[i].target] <= i || label_at[ops[i].target] > loop->last))
            return false;
        if (ops[i].action == DO_ACCESS && code->accesses.items[ops[i].target].copies > loop->copies)
            loop->copies = code->accesses.items[ops[i].target].copies;
    }
    bool several = false;
    loop->test = writer(code, loop, branch->guard, &several);
    if (loop->copies <= UNROLLING || !loop->test || several || loop->test->action != DO_COMPARE)
        return false;
    loop->relation = loop->test->mode;
    if (branch->flags & FLAG_NEGATED)
        loop->relation ^= LESS | EQUAL | GREATER;
    if (find_counter(code, loop, loop->test->in[0], loop->test->in[1]))
        return true;
    loop->relation = mirrored(loop->relation);
    return find_counter(code, loop, loop->test->in[1], loop->test->in[0]);
}

static int equal(Code *code, int a, int b) {
    return code_compute(code, (Op){.action = DO_COMPARE, .mode = EQUAL, .in = {a, b}});
}

static void add_phases(Code *code, const Op *old, const Loop *loop) {
    int phase = code->label_count++, wait = code->label_count++, done = code->label_count++;
    int step = code_constant(code, loop->step);
    Op trips = {.action = DO_INTEGER, .mode = INTEGER_TRIPS, .type = loop->test->type};
    trips.in[0] = code_compute(
        code, (Op){.action = DO_ADD, .in = {loop->counter, loop->steps_first ? step : ZERO}});
    trips.in[1] = loop->bound;
    trips.in[2] = step;
    trips.in[3] = code_constant(code, (uint64_t)loop->relation);
    int left = code_compute(code, trips);
    int spare =
        code_compute(code, (Op){.action = DO_MOVE, .in = {code_constant(code, UNROLLING - 1)}});

    code_add_op(code, (Op){.action = DO_LABEL, .target = phase});
    int rest = code_compute(code, (Op){.action = DO_AND, .in = {left, spare}});
    int never = code_constant(code, INT64_MAX), is_even = equal(code, rest, ZERO);
    int stop = code_compute(code, (Op){.action = DO_SELECT, .in = {never, rest, is_even}});
    code_add_op(code, old[loop->first]);
    Op jump = {.action = DO_BRANCH, .guard = equal(code, left, stop), .target = wait};
    jump.spot = old[loop->last].spot;
    code_add_op(code, jump);
    code_compute(code,
                 (Op){.action = DO_SUBTRACT, .out = left, .in = {left, code_constant(code, 1)}});
    for (int i = loop->first + 1; i <= loop->last; i++)
        code_add_op(code, old[i]);
    code_add_op(code, (Op){.action = DO_BRANCH, .target = done});

    code_add_op(code, (Op){.action = DO_LABEL, .target = wait});
    int shift = code_constant(code, loop->copies >= COPIES_WITH_PAIR ? 1 : 2);
    code_compute(code, (Op){.action = DO_SHIFT_RIGHT, .out = spare, .in = {spare, shift}});
    code_add_op(code, (Op){.action = DO_BRANCH, .target = phase});
    code_add_op(code, (Op){.action = DO_LABEL, .target = done});
}

/* `last_use` is the last branch to each label, and NONE where another comes before the label. */
static void rewrite(Code *code, const int *label_at, const int *last_use) {
    Code old = *code;
    code->ops.items = NULL;
    code->ops.count = code->ops.capacity = 0;
    for (int i = 0; i < old.ops.count; i++) {
        const Op *op = &old.ops.items[i];
        Loop loop = {.first = i, .last = op->action == DO_LABEL ? last_use[op->target] : NONE};
        old.values = code->values;
        if (loop.last > i && loop.last - i < LONGEST_LOOP && is_unrolled(&old, label_at, &loop)) {
            add_phases(code, old.ops.items, &loop);
            i = loop.last;
        } else {
            code_add_op(code, *op);
        }
    }
    free(old.ops.items);
}

void code_follow_unrolling(Code *code) {
    int *label_at = code_label_places(code);
    int *last_use = calloc((size_t)code->label_count, sizeof *last_use);
    code->exhausted |= !label_at || !last_use;
    if (!code->exhausted) {
        for (int i = 0; i < code->ops.count; i++) {
            const Op *op = &code->ops.items[i];
            if (op->action == DO_BRANCH && last_use[op->target] != NONE)
                last_use[op->target] = i < label_at[op->target] ? NONE : i;
        }
        rewrite(code, label_at, last_use);
    }
    free(label_at);
    free(last_use);
}
