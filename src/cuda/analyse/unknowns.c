/* Spreads what cannot be known, and what each value depends on, forwards through the code. Blocks
 * are interpreted one at a time, so whatever depends on their order cannot be known either. */
#include "analysis.h"

static void note_cause(Analysis *analysis, int *cause, int found) {
    if (*cause == NONE && found != NONE) {
        *cause = found;
        analysis->changed = true;
    }
}

static void note_traits(Analysis *analysis, int *traits, int found) {
    analysis->changed |= (found & ~*traits) != 0;
    *traits |= found;
}

static void spoil(Analysis *analysis, Area *area, int step, int cause) {
    /* Other warps may run a later store to shared memory before this one's load. */
    int from = area->space == STATE_SHARED ? NONE : step;
    if (cause != NONE && from < area->unknown_from) {
        area->unknown_from = from;
        area->cause = cause;
        analysis->changed = true;
    }
}

/* What is not followed may have written anything that it can reach. */
static void spoil_unseen(Analysis *analysis, int s) {
    const Op *op = analysis->steps[s].op;
    const PtxModule *module = analysis->code->module;
    const char *opcode = module->instructions.items[op->instruction].opcode;
    bool runs_user_code = op->mode == OMIT_CALL &&
                          (op->target == NONE || module->functions.items[op->target].has_body);
    bool writes_shared = op->mode == OMIT_BULK_COPY || op->mode == OMIT_CLUSTER ||
                         opcode_is(opcode, "stmatrix") || opcode_is(opcode, "wmma.store");
    for (int i = 0; i < analysis->area_count; i++) {
        Area *area = &analysis->areas[i];
        if (area->space == STATE_SHARED ? writes_shared || runs_user_code : runs_user_code)
            spoil(analysis, area, s, s);
        area->unseen |= runs_user_code || op->mode == OMIT_BULK_COPY;
    }
}

/* All blocks add to one counter. Its value can be estimated from the block's number. */
static bool is_ticket(const Analysis *analysis, const Op *op) {
    return (op->mode == ATOMIC_ADD || op->mode == ATOMIC_INCREMENT) &&
           ptx_types[op->type].kind != NUMBER_FLOAT && analysis->values[op->in[0]].traits == 0;
}

static bool is_filled_elsewhere(const Analysis *analysis, const Area *area, const Op *op) {
    if (area->variable != NONE &&
        analysis->code->module->variables.items[area->variable].holds_addresses)
        return true;
    if (area->space != STATE_GLOBAL)
        return false;
    if (op->action == DO_ATOMIC)
        return !is_ticket(analysis, op);
    return area->has_atomics || (area->written && op->flags & FLAG_VOLATILE);
}

static void read_memory(Analysis *analysis, int s, int traits) {
    const OpFacts *step = &analysis->steps[s];
    ValueFacts *out = &analysis->values[step->op->out];
    EACH_AREA(index, &step->reaches) {
        const Area *area = &analysis->areas[index];
        if (area->unknown_from < step->horizon)
            note_cause(analysis, &out->cause, area->cause);
        if (is_filled_elsewhere(analysis, area, step->op))
            note_cause(analysis, &out->cause, s);
        traits |= area->traits | TRAIT_THREAD;
        if (area->space == STATE_GLOBAL && step->op->action == DO_ATOMIC) {
            step->op->flags |= FLAG_TICKET;
            traits |= TRAIT_TICKET;
        } else if (area->space == STATE_GLOBAL) {
            traits |= TRAIT_DATA;
        }
    }
    note_traits(analysis, &out->traits, traits);
}

static void visit_memory(Analysis *analysis, int s, int traits) {
    OpFacts *step = &analysis->steps[s];
    const Op *op = step->op;
    if (areas_next(&step->reaches, 0) == NONE && space_segment(op->space) == SEGMENT_NULL)
        note_cause(analysis, &step->cause, s);
    if (op->action == DO_READ || op->action == DO_ATOMIC)
        read_memory(analysis, s, traits);
    if (op->action != DO_WRITE && op->action != DO_ATOMIC)
        return;
    EACH_AREA(index, &step->reaches) {
        spoil(analysis, &analysis->areas[index], s, step->cause);
        note_traits(analysis, &analysis->areas[index].traits, analysis->values[op->in[1]].traits);
    }
}

/* As `threadIdx.x / 32` does. */
static bool numbers_the_warp(const Code *code, const Op *op) {
    const Value *shift = &code->values.items[op->in[1]];
    return op->action == DO_SHIFT_RIGHT && shift->kind == VALUE_CONSTANT &&
           shift->bits >= __builtin_ctz(WARP_LANES);
}

static void visit(Analysis *analysis, int s) {
    OpFacts *step = &analysis->steps[s];
    const Op *op = step->op;
    const BlockFacts *block = &analysis->blocks[step->block];
    ValueFacts *out = &analysis->values[op->out];
    int traits = 0;
    note_cause(analysis, &step->cause, op->action == DO_UNKNOWN ? s : block->cause);
    note_cause(analysis, &step->cause, analysis->values[op->guard].cause);
    for (int k = 0; k < OP_INPUTS; k++) {
        note_cause(analysis, &step->cause, analysis->values[op->in[k]].cause);
        traits |= analysis->values[op->in[k]].traits;
    }
    if (op->action == DO_UNCOUNTED)
        spoil_unseen(analysis, s);
    if (op_reaches_memory(op))
        visit_memory(analysis, s, traits);
    if (op->out == ZERO)
        return;
    if (out->writes > 1 || (op->action >= DO_SHUFFLE && op->action <= DO_TALLIED))
        traits |= TRAIT_THREAD;
    if (numbers_the_warp(analysis->code, op))
        traits &= ~TRAIT_LANE;
    note_cause(analysis, &out->cause, step->cause);
    note_traits(analysis, &out->traits, traits);
}

static int first_ticket(const Analysis *analysis) {
    for (int s = 0; s < analysis->step_count; s++)
        if (analysis->steps[s].op->flags & FLAG_TICKET)
            return s;
    return NONE;
}

static void visit_branch(Analysis *analysis, int b) {
    const Block *block = &analysis->graph.blocks.items[b];
    BlockFacts *facts = &analysis->blocks[b];
    note_cause(analysis, &facts->branch_cause, facts->cause);
    if (block->branch == NONE || facts->branch_cause != NONE)
        return;
    const ValueFacts *condition = &analysis->values[analysis->code->ops.items[block->branch].guard];
    note_cause(analysis, &facts->branch_cause, condition->cause);
    /* A queue of work: which block takes what is a matter of timing. */
    if (condition->traits & TRAIT_TICKET && block->exits_loop)
        note_cause(analysis, &facts->branch_cause, first_ticket(analysis));
}

static void spread(Analysis *analysis) {
    const Graph *graph = &analysis->graph;
    for (int s = 0; s < analysis->step_count; s++)
        visit(analysis, s);
    for (int r = 0; r < graph->reached; r++)
        visit_branch(analysis, graph->ranked[r]);
    for (int i = 0; i < graph->dependences.count; i++) {
        Dependence dependence = graph->dependences.items[i];
        const BlockFacts *controller = &analysis->blocks[dependence.controller];
        BlockFacts *block = &analysis->blocks[dependence.block];
        int guard =
            analysis->code->ops.items[graph->blocks.items[dependence.controller].branch].guard;
        note_cause(analysis, &block->cause, controller->branch_cause);
        note_cause(analysis, &block->branch_cause, block->cause);
        note_traits(analysis, &block->traits, controller->traits | analysis->values[guard].traits);
    }
}

static int own_traits(const Value *value) {
    if (value->kind != VALUE_SPECIAL)
        return 0;
    if (value->index >= SPECIAL_BLOCK && value->index < SPECIAL_BLOCK_SIZE)
        return TRAIT_BLOCK;
    bool of_lane = value->index >= SPECIAL_LANE && value->index <= SPECIAL_LANES_FROM;
    if (of_lane || value->index == SPECIAL_THREAD)
        return TRAIT_THREAD | TRAIT_LANE;
    return value->index < SPECIAL_BLOCK ? TRAIT_THREAD : 0;
}

bool analysis_find_unknowns(Analysis *analysis, Error *error) {
    for (int v = 0; v < analysis->code->values.count; v++) {
        analysis->values[v].cause = NONE;
        analysis->values[v].traits = own_traits(&analysis->code->values.items[v]);
    }
    for (int b = 0; b < analysis->graph.blocks.count; b++)
        analysis->blocks[b].cause = analysis->blocks[b].branch_cause = NONE;
    return analysis_settle(analysis, spread, error);
}
