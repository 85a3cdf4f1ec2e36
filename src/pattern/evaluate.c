#include "coalex/evaluate.h"

#include "operators.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* An undefined result only marks its lane. It is an error once an active lane needs it. */
typedef struct Value {
    uint64_t visit;        /* what *clock read when it was computed */
    const uint64_t *clock; /* the visit of the block, warp or loop turn that it depends on */
    const Node *node;
    struct Value *operands[3];
    uint32_t faults;
    bool uniform; /* all lanes hold the same */
    int64_t lanes[WARP_LANES];
} Value;

/* Level 0 is the warp; level n is the turn of the n-th loop inward. */
typedef struct {
    uint64_t visit;
    uint32_t live;
    int64_t turn;
    int64_t turn_counts[WARP_LANES];
} Level;

struct Evaluator {
    const Launch *launch;
    const Node *nodes;
    uint64_t visits, block_visit;
    int64_t block, block_index[3];
    bool proven[MAX_ACCESSES]; /* by ranges, so that its addresses need no checks */
    int first_thread;
    int16_t thread_index[3][1024];
    Level levels[MAX_LOOP_DEPTH + 1];
    Value values[];
};

#define FIXED UINT64_MAX

static void spread(Value *value, int64_t number) {
    if (value->uniform && value->lanes[WARP_LANES - 1] == number)
        return;
    value->uniform = true;
#pragma GCC unroll 32
    for (int lane = 0; lane < WARP_LANES; lane++)
        value->lanes[lane] = number;
}

static uint32_t true_lanes(const Value *value) {
    if (value->uniform)
        return value->lanes[0] ? UINT32_MAX : 0;
    uint32_t lanes = 0;
#pragma GCC unroll 32
    for (int lane = 0; lane < WARP_LANES; lane++)
        lanes |= (uint32_t)(value->lanes[lane] != 0) << lane;
    return lanes;
}

/* A name is its definition's value, with no copy. */
static Value *slot_of(Evaluator *evaluator, int node) {
    while (evaluator->nodes[node].kind == NODE_LET)
        node = evaluator->nodes[node].operands[0];
    return &evaluator->values[node];
}

static void wire(Evaluator *evaluator, int index) {
    Value *value = &evaluator->values[index];
    const Node *node = value->node = &evaluator->nodes[index];
    value->clock = node->uses & (USES_THREAD | USES_LOOP) ? &evaluator->levels[node->depth].visit
                                                          : &evaluator->block_visit;
    for (int i = 0; i < 3; i++)
        value->operands[i] =
            i < node->operand_count ? slot_of(evaluator, node->operands[i]) : value;
    if (launch_is_fixed(evaluator->launch, index)) {
        spread(value, evaluator->launch->ranges[index].least);
        value->visit = FIXED;
    }
}

Evaluator *evaluator_new(const Launch *launch) {
    const Pattern *pattern = launch->pattern;
    Evaluator *evaluator =
        calloc(1, sizeof *evaluator + (size_t)pattern->node_count * sizeof(Value));
    if (!evaluator)
        return NULL;
    evaluator->launch = launch;
    evaluator->nodes = pattern->nodes;
    for (int thread = 0; thread < launch->block_threads; thread++) {
        int64_t index[3];
        launch_thread_index(launch, thread, index);
        for (int axis = 0; axis < 3; axis++)
            evaluator->thread_index[axis][thread] = (int16_t)index[axis];
    }
    for (int access = 0; access < pattern->access_count; access++)
        evaluator->proven[access] = launch_proven_extent(launch, access) != NONE;
    for (int node = 0; node < pattern->node_count; node++)
        wire(evaluator, node);
    evaluator->block = NONE;
    return evaluator;
}

void evaluator_free(Evaluator *evaluator) {
    free(evaluator);
}

const Launch *evaluator_launch(const Evaluator *evaluator) {
    return evaluator->launch;
}

/* Out of line, so that finding a value already computed costs no call. */
__attribute__((noinline)) static void compute(const Evaluator *evaluator, Value *out);

static inline const Value *refreshed(const Evaluator *evaluator, Value *value) {
    if (value->visit < *value->clock)
        compute(evaluator, value);
    return value;
}

static const Value *value_of(Evaluator *evaluator, int node) {
    return refreshed(evaluator, slot_of(evaluator, node));
}

__attribute__((always_inline)) static inline void
apply_to_lanes(NodeKind kind, const Value *a, const Value *b, int lanes, Value *out) {
    uint32_t faults = 0;
#pragma GCC unroll 32
    for (int lane = 0; lane < lanes; lane++) {
        int64_t result = 0;
        if (__builtin_expect(!operator_apply(kind, a->lanes[lane], b->lanes[lane], &result), 0))
            faults |= 1U << lane;
        out->lanes[lane] = result;
    }
    out->faults = faults;
}

/* The commonest operators get a loop of their own, without the switch inside it. */
static void apply(NodeKind kind, const Value *a, const Value *b, int lanes, Value *out) {
    if (lanes == WARP_LANES && kind == NODE_ADD)
        apply_to_lanes(NODE_ADD, a, b, WARP_LANES, out);
    else if (lanes == WARP_LANES && kind == NODE_MULTIPLY)
        apply_to_lanes(NODE_MULTIPLY, a, b, WARP_LANES, out);
    else if (lanes == WARP_LANES && kind == NODE_LESS)
        apply_to_lanes(NODE_LESS, a, b, WARP_LANES, out);
    else if (lanes == WARP_LANES && kind == NODE_AND)
        apply_to_lanes(NODE_AND, a, b, WARP_LANES, out);
    else
        apply_to_lanes(kind, a, b, lanes, out);
}

/* Lanes that evaluate the operand: C skips some after &&, || and ?. */
static uint32_t lanes_needing(const Node *node, int operand, const Value *first) {
    if (operand == 0 ||
        (node->kind != NODE_AND && node->kind != NODE_OR && node->kind != NODE_SELECT))
        return UINT32_MAX;
    return node->kind == NODE_OR || operand == 2 ? ~true_lanes(first) : true_lanes(first);
}

static void read_table(const Table *table, const Value *index, int lanes, Value *out) {
    for (int lane = 0; lane < lanes; lane++) {
        bool inside = index->lanes[lane] >= 0 && index->lanes[lane] < table->count;
        out->lanes[lane] = inside ? table->entries[index->lanes[lane]] : 0;
        out->faults |= (uint32_t)!inside << lane;
    }
}

static void compute_lanes(const Evaluator *evaluator, const Node *node, Value *const *of, int lanes,
                          Value *out) {
    if (node->kind == NODE_THREAD_IDX) {
        for (int lane = 0; lane < lanes; lane++)
            out->lanes[lane] = evaluator->thread_index[node->value][evaluator->first_thread + lane];
    } else if (node->kind == NODE_BLOCK_IDX) {
        out->lanes[0] = evaluator->block_index[node->value];
    } else if (node->kind == NODE_LOOP) {
        /* Unsigned, because a lane that has left the loop may run past 64 bits. */
        uint64_t turn = (uint64_t)evaluator->levels[node->depth].turn;
        for (int lane = 0; lane < lanes; lane++)
            out->lanes[lane] =
                (int64_t)((uint64_t)of[0]->lanes[lane] + turn * (uint64_t)of[2]->lanes[lane]);
    } else if (node->kind == NODE_TABLE) {
        read_table(&evaluator->launch->pattern->tables[node->value], of[0], lanes, out);
    } else if (node->kind == NODE_SELECT) {
        for (int lane = 0; lane < lanes; lane++)
            out->lanes[lane] = of[of[0]->lanes[lane] ? 1 : 2]->lanes[lane];
    } else {
        apply(node->kind, of[0], of[1], lanes, out);
    }
}

/* Whether the warp lies within one row or one layer of its block. */
static bool shares_coordinate(const Evaluator *evaluator, int64_t axis) {
    const int64_t *block = evaluator->launch->block;
    return axis > 0 && (block[0] * (axis == 2 ? block[1] : 1)) % WARP_LANES == 0;
}

static void compute(const Evaluator *evaluator, Value *out) {
    const Node *operation = out->node;
    Value *const *of = out->operands;
    uint32_t inherited = 0;
    bool uniform =
        operation->kind != NODE_THREAD_IDX || shares_coordinate(evaluator, operation->value);
    for (int i = 0; i < operation->operand_count; i++) {
        refreshed(evaluator, of[i]);
        uniform &= of[i]->uniform;
        if (of[i]->faults)
            inherited |= of[i]->faults & lanes_needing(operation, i, of[0]);
    }
    out->visit = *out->clock;
    out->faults = 0;
    if (!uniform) {
        out->uniform = false;
        compute_lanes(evaluator, operation, of, WARP_LANES, out);
    } else {
        compute_lanes(evaluator, operation, of, 1, out);
        spread(out, out->lanes[0]);
        out->faults = out->faults ? UINT32_MAX : 0;
    }
    out->faults |= inherited;
}

static bool fail_in_lane(const Evaluator *evaluator, Place place, int lane, const char *what,
                         Error *error) {
    int64_t thread[3];
    const int64_t *block = evaluator->block_index;
    launch_thread_index(evaluator->launch, evaluator->first_thread + lane, thread);
    error_at(error, place,
             "%s, in thread (%" PRId64 ",%" PRId64 ",%" PRId64 ") of block (%" PRId64 ",%" PRId64
             ",%" PRId64 ")",
             what, thread[0], thread[1], thread[2], block[0], block[1], block[2]);
    return error_quote(error, evaluator->launch->pattern->text);
}

/* Follows the fault in `lane` down to the operation that raised it. */
static bool report_fault(Evaluator *evaluator, int node, int lane, Error *error) {
    const Node *operation = &evaluator->nodes[node];
    int64_t last_operand = 0;
    for (int i = 0; i < operation->operand_count; i++) {
        const Value *operand = value_of(evaluator, operation->operands[i]);
        uint32_t needed = lanes_needing(operation, i, value_of(evaluator, operation->operands[0]));
        if ((operand->faults & needed) >> lane & 1)
            return report_fault(evaluator, operation->operands[i], lane, error);
        last_operand = operand->lanes[lane];
    }
    Phrase why = operator_fault(evaluator->launch->pattern, operation, last_operand);
    return fail_in_lane(evaluator, operation->place, lane, why.text, error);
}

/* NULL if the value is undefined in one of `lanes`. */
static const Value *checked_value(Evaluator *evaluator, int node, uint32_t lanes, Error *error) {
    const Value *value = value_of(evaluator, node);
    if ((value->faults & lanes) == 0)
        return value;
    report_fault(evaluator, node, __builtin_ctz(value->faults & lanes), error);
    return NULL;
}

void evaluator_enter_warp(Evaluator *evaluator, int64_t warp) {
    const Launch *launch = evaluator->launch;
    int64_t block = warp / launch->block_warps;
    if (block != evaluator->block) {
        launch_block_index(launch, block, evaluator->block_index);
        evaluator->block = block;
        evaluator->block_visit = ++evaluator->visits;
    }
    evaluator->first_thread = (int)(warp % launch->block_warps) * WARP_LANES;
    int threads = MIN(launch->block_threads - evaluator->first_thread, WARP_LANES);
    evaluator->levels[0].live = (uint32_t)((UINT64_C(1) << threads) - 1);
    evaluator->levels[0].visit = ++evaluator->visits;
}

static bool is_loop_bound(int64_t value) {
    return value >= -MAX_LOOP_BOUND && value <= MAX_LOOP_BOUND;
}

bool evaluator_count_turns(Evaluator *evaluator, int loop, int64_t *turns, Error *error) {
    int variable = evaluator->launch->pattern->statements[loop].node;
    const Node *node = &evaluator->nodes[variable];
    Level *level = &evaluator->levels[node->depth];
    uint32_t live = level[-1].live;
    const Value *of[3];
    for (int i = 0; i < 3; i++)
        if (!(of[i] = checked_value(evaluator, node->operands[i], live, error)))
            return false;
    *turns = 0;
    for (int lane = 0, counted = NONE; lane < WARP_LANES; lane++) {
        int64_t start = of[0]->lanes[lane], end = of[1]->lanes[lane], step = of[2]->lanes[lane];
        if (!(live >> lane & 1)) {
            level->turn_counts[lane] = 0;
        } else if (counted != NONE && !(node->uses & USES_THREAD)) {
            level->turn_counts[lane] = level->turn_counts[counted];
        } else if (step != 0 && is_loop_bound(start) && is_loop_bound(end) && is_loop_bound(step)) {
            level->turn_counts[counted = lane] = loop_turn_count(start, end, step);
            *turns = MAX(*turns, level->turn_counts[lane]);
        } else {
            return report_fault(evaluator, variable, lane, error);
        }
    }
    return true;
}

void evaluator_enter_turn(Evaluator *evaluator, int loop, int64_t turn) {
    int variable = evaluator->launch->pattern->statements[loop].node;
    Level *level = &evaluator->levels[evaluator->nodes[variable].depth];
    uint32_t live = 0;
    for (int lane = 0; lane < WARP_LANES; lane++)
        live |= (uint32_t)(turn < level->turn_counts[lane]) << lane;
    level->live = live;
    level->turn = turn;
    level->visit = ++evaluator->visits;
}

static bool report_address(const Evaluator *evaluator, int access, int lane, int64_t index,
                           Error *error) {
    const Pattern *pattern = evaluator->launch->pattern;
    const AccessForm *form = &evaluator->launch->forms[access];
    const Access *target = &pattern->accesses[access];
    Phrase what = phrase_format("%s%s[%" PRId64 "] is ", pattern->buffers[target->buffer],
                                target->byte_address ? "@" : "", index);
    if (index < 0)
        phrase_append(&what, "a negative address");
    else if (index > MAX_ADDRESS / form->scale)
        phrase_append(&what, "an overflow: addresses end at 2^60");
    else
        phrase_append(&what, "misaligned for an access of %d bytes", form->width);
    return fail_in_lane(evaluator, target->place, lane, what.text, error);
}

static bool check_addresses(const Evaluator *evaluator, int access, const Request *request,
                            const Value *index, Error *error) {
    uint64_t last = (uint64_t)(MAX_ADDRESS / evaluator->launch->forms[access].scale);
    for (int lane = 0; lane < WARP_LANES; lane++)
        if (((uint64_t)index->lanes[lane] > last ||
             request->addresses[lane] & (request->width - 1)) &&
            request_has_lane(request, lane))
            return report_address(evaluator, access, lane, index->lanes[lane], error);
    return true;
}

bool evaluator_request(Evaluator *evaluator, int access, Request *request, Error *error) {
    const Access *target = &evaluator->launch->pattern->accesses[access];
    const AccessForm *form = &evaluator->launch->forms[access];
    request->op = target->op;
    request->width = form->width;
    request->active = evaluator->levels[target->depth].live;
    if (target->predicate != NONE) {
        const Value *predicate =
            checked_value(evaluator, target->predicate, request->active, error);
        if (!predicate)
            return false;
        request->active &= true_lanes(predicate);
    }
    if (request->active == 0)
        return true;
    const Value *index = checked_value(evaluator, target->index, request->active, error);
    if (!index)
        return false;
    for (int lane = 0; lane < WARP_LANES; lane++)
        request->addresses[lane] = (int64_t)((uint64_t)index->lanes[lane] * (uint64_t)form->scale);
    return evaluator->proven[access] || check_addresses(evaluator, access, request, index, error);
}

bool evaluator_request_at(Evaluator *evaluator, const Position *position, Request *request,
                          int64_t *turn_counts, Error *error) {
    const Access *access = &evaluator->launch->pattern->accesses[position->access];
    evaluator_enter_warp(evaluator, position->warp);
    for (int level = 0; level < access->depth; level++) {
        int64_t turns = 0;
        if (!evaluator_count_turns(evaluator, access->loops[level], &turns, error))
            return false;
        evaluator_enter_turn(evaluator, access->loops[level], position->turns[level]);
        if (turn_counts)
            turn_counts[level] = turns;
    }
    *request = (Request){0};
    if (!evaluator_request(evaluator, position->access, request, error))
        return false;
    request_advance(request, (int64_t)position->piece * request->width);
    return true;
}

int64_t evaluator_value(Evaluator *evaluator, int node, int lane) {
    return value_of(evaluator, node)->lanes[lane];
}

double evaluator_lane_runs(Evaluator *evaluator, int access) {
    const Launch *launch = evaluator->launch;
    const Access *target = &launch->pattern->accesses[access];
    double runs = (double)launch->blocks;
    for (int level = 0; level < target->depth; level++) {
        int64_t turns = launch_loop_turns(launch, target->loops[level]);
        if (turns == NONE)
            return NONE;
        runs *= (double)turns;
    }
    if (target->predicate == NONE)
        return runs * launch->block_threads;
    if (!launch_is_fixed(launch, target->predicate) &&
        evaluator->nodes[target->predicate].uses & (USES_BLOCK | USES_LOOP))
        return NONE;
    int threads = 0;
    for (int warp = 0; warp < launch->block_warps; warp++) {
        evaluator_enter_warp(evaluator, warp);
        threads += __builtin_popcount(true_lanes(value_of(evaluator, target->predicate)) &
                                      evaluator->levels[0].live);
    }
    return runs * threads;
}

void request_advance(Request *request, int64_t bytes) {
    for (int lane = 0; lane < WARP_LANES; lane++)
        request->addresses[lane] = (int64_t)((uint64_t)request->addresses[lane] + (uint64_t)bytes);
}
