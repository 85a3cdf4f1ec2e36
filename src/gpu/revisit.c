/* The assembler merges or hoists two accesses that it can prove to share an address, and then the
 * kernel is not what the grid shows. This finds the accesses whose turns need hiding from it. */
#include "plan.h"

#include <math.h>

/* How much a node grows from one turn of the loop to the next; NAN if that varies. */
static double node_slope(const Launch *launch, int index, int variable, const double *slopes) {
    const Node *node = &launch->pattern->nodes[index];
    const int *of = node->operands;
    bool steady = true;
    for (int i = 0; i < node->operand_count; i++)
        steady &= slopes[of[i]] == 0;
    if (index == variable)
        return launch_is_fixed(launch, of[2]) ? (double)launch->ranges[of[2]].least : NAN;
    if (steady || launch_is_fixed(launch, index))
        return 0;
    switch (node->kind) {
    case NODE_LET:
        return slopes[of[0]];
    case NODE_LOOP:
        return slopes[of[2]] == 0 ? slopes[of[0]] : NAN;
    case NODE_ADD:
        return slopes[of[0]] + slopes[of[1]];
    case NODE_SUBTRACT:
        return slopes[of[0]] - slopes[of[1]];
    case NODE_MULTIPLY:
        for (int i = 0; i < 2; i++)
            if (launch_is_fixed(launch, of[i]))
                return (double)launch->ranges[of[i]].least * slopes[of[1 - i]];
        return NAN;
    default:
        return NAN;
    }
}

static double bytes_a_turn(const Launch *launch, int access, int loop) {
    const Pattern *pattern = launch->pattern;
    int index = pattern->accesses[access].index;
    double slopes[MAX_NODES];
    for (int node = 0; node <= index; node++)
        slopes[node] = node_slope(launch, node, pattern->statements[loop].node, slopes);
    return index < 0 ? NAN : fabs(slopes[index]) * launch->forms[access].scale;
}

/* No address comes twice if each loop steps past all that the loops with smaller steps cover. */
unsigned revisiting_loops(const Launch *launch, int access) {
    const Access *target = &launch->pattern->accesses[access];
    double steps[MAX_LOOP_DEPTH] = {0}, covers[MAX_LOOP_DEPTH] = {0};
    unsigned repeating = 0, unsteady = 0;
    for (int level = 0; level < target->depth; level++) {
        int64_t turns = launch_loop_turns(launch, target->loops[level]);
        if (turns == 0 || turns == 1)
            continue;
        repeating |= 1U << level;
        steps[level] = bytes_a_turn(launch, access, target->loops[level]);
        if (steps[level] > 0)
            covers[level] = turns == NONE ? INFINITY : steps[level] * (double)(turns - 1);
        else
            unsteady |= 1U << level;
    }
    for (int i = 0; i < target->depth; i++) {
        double covered = launch->forms[access].size;
        for (int j = 0; j < target->depth; j++)
            covered += j != i && steps[j] <= steps[i] ? covers[j] : 0;
        if (steps[i] > 0 && steps[i] < covered)
            return repeating;
    }
    return unsteady;
}
