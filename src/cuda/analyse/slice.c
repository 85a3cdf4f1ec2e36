/* Marks, backwards from the accesses, the operations and branches that they need. Loops are kept
 * too, since they are most of a kernel's arithmetic and may never end. */
#include "analysis.h"

#include <limits.h>
#include <string.h>

static void require(Analysis *analysis, bool *needed) {
    analysis->changed |= !*needed;
    *needed = true;
}

/* Functions such as cosf have a table and a local array of their own. */
static bool reaches_users_memory(const Analysis *analysis, const OpFacts *step) {
    const PtxVariable *variables = analysis->code->module->variables.items;
    EACH_AREA(index, &step->reaches) {
        const Area *area = &analysis->areas[index];
        if (area->space != STATE_LOCAL &&
            (area->variable == NONE || !strstr(variables[area->variable].name, "__cudart_")))
            return true;
    }
    return false;
}

static bool is_wanted(const Analysis *analysis, int s) {
    const OpFacts *step = &analysis->steps[s];
    const Op *op = step->op;
    if (op->action == DO_ACCESS || op->action == DO_BARRIER || op->action == DO_TRAP)
        return !analysis->only_for_user || reaches_users_memory(analysis, step);
    if (op->out != ZERO && analysis->values[op->out].needed)
        return true;
    if (op->action != DO_WRITE && op->action != DO_ATOMIC)
        return false;
    EACH_AREA(area, &step->reaches) {
        if (s < analysis->areas[area].needed_until)
            return true;
    }
    return false;
}

static void require_contents(Analysis *analysis, const OpFacts *step) {
    EACH_AREA(index, &step->reaches) {
        Area *area = &analysis->areas[index];
        int until = area->space == STATE_SHARED ? INT_MAX : step->horizon;
        if (step->op->action == DO_ATOMIC)
            until = INT_MAX;
        if (!area->steers)
            area->type = step->op->type;
        area->steers = true;
        if (area->needed_until < until)
            area->needed_until = until;
    }
}

static void require_step(Analysis *analysis, OpFacts *step) {
    const Op *op = step->op;
    require(analysis, &step->needed);
    analysis->blocks[step->block].needed = true;
    analysis->values[op->guard].needed = true;
    for (int k = 0; k < OP_INPUTS; k++)
        analysis->values[op->in[k]].needed = true;
    if (op->action == DO_READ || op->action == DO_ATOMIC)
        require_contents(analysis, step);
}

static void require_branch(Analysis *analysis, int b) {
    BlockFacts *facts = &analysis->blocks[b];
    int branch = analysis->graph.blocks.items[b].branch;
    if (facts->branch_cause != NONE && !analysis->follows_unknowns)
        return;
    require(analysis, &facts->branch_needed);
    facts->needed = true;
    analysis->values[analysis->code->ops.items[branch].guard].needed = true;
}

static void spread(Analysis *analysis) {
    for (int s = analysis->step_count - 1; s >= 0; s--) {
        OpFacts *step = &analysis->steps[s];
        if (!step->needed && (step->cause == NONE || analysis->follows_unknowns) &&
            is_wanted(analysis, s))
            require_step(analysis, step);
    }
    for (int i = analysis->graph.dependences.count - 1; i >= 0; i--) {
        Dependence dependence = analysis->graph.dependences.items[i];
        if (analysis->blocks[dependence.block].needed)
            require_branch(analysis, dependence.controller);
    }
}

static bool slice(Analysis *analysis, Error *error) {
    const Graph *graph = &analysis->graph;
    const Block *blocks = graph->blocks.items;
    for (int r = 0; r < graph->reached; r++) {
        int b = graph->ranked[r];
        if (blocks[b].branch != NONE &&
            (blocks[b].exits_loop || blocks[blocks[b].taken].is_endless ||
             blocks[blocks[b].next].is_endless))
            require_branch(analysis, b);
    }
    return analysis_settle(analysis, spread, error);
}

static void forget_slice(Analysis *analysis) {
    for (int s = 0; s < analysis->step_count; s++)
        analysis->steps[s].needed = false;
    for (int v = 0; v < analysis->code->values.count; v++)
        analysis->values[v].needed = false;
    for (int b = 0; b < analysis->graph.blocks.count; b++)
        analysis->blocks[b].needed = analysis->blocks[b].branch_needed = false;
    for (int i = 0; i < analysis->area_count; i++)
        analysis->areas[i].needed_until = 0;
}

static int first_approximation(const Analysis *analysis) {
    for (int s = 0; s < analysis->step_count; s++)
        if (analysis->steps[s].needed && analysis->steps[s].op->flags & FLAG_APPROXIMATE)
            return s;
    return NONE;
}

/* A slice for the user's accesses alone tells whether an approximation matters to their counts.
 * The whole slice then grows from it. */
static bool find_approximation(Analysis *analysis, Error *error) {
    analysis->only_for_user = true;
    bool settled = analysis_settle(analysis, spread, error);
    analysis->only_for_user = false;
    analysis->approximation = first_approximation(analysis);
    return settled;
}

/* The GPU also runs what cannot be counted, so a first slice finds all contents that steer it. */
bool analysis_slice(Analysis *analysis, Error *error) {
    analysis->follows_unknowns = true;
    if (!slice(analysis, error))
        return false;
    bool approximates = first_approximation(analysis) != NONE;
    forget_slice(analysis);
    analysis->follows_unknowns = false;
    analysis->approximation = NONE;
    return (!approximates || find_approximation(analysis, error)) && slice(analysis, error);
}
