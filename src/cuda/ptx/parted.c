/* The assembler may merge two loads of one 16-byte piece, find that no wide load suits them, and
 * part them again. Its line table then gives both to one line, so the other load seems dropped. */
#include "assembly.h"
#include "sums.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FARTHEST_PARTNER = 128 /* loads */ };

typedef struct {
    AssembledInstruction *made;
    int labels_passed;
    Sum address;
} Load;

typedef LIST(Load) Loads;

static bool list_loads(Loads *loads, Summer *summer, const PtxFunction *function,
                       Assembly *assembly) {
    const PtxModule *module = summer->module;
    int labels_passed = 0, end = function->first_instruction + function->instruction_count;
    for (int i = function->first_instruction; i < end; i++) {
        const PtxInstruction *instruction = &module->instructions.items[i];
        summer_pass(summer, instruction);
        labels_passed += instruction->is_target;
        if (!opcode_is(instruction->opcode, "ld") || opcode_has(instruction->opcode, "param") ||
            opcode_has(instruction->opcode, "const"))
            continue;
        Load load = {.made = &assembly->instructions[i], .labels_passed = labels_passed};
        PtxTerm base = ptx_term(module, ptx_operand(module, instruction, 1), 0);
        /* Those that ptx_join_neighbours wrote are no sums, and differ only in this. */
        if (!summer_sum(summer, base, &load.address))
            load.address = (Sum){.constant = (uint32_t)base.value};
        if (!LIST_ADD(*loads, load))
            return false;
    }
    return true;
}

/* In bytes, up to WIDEST_MERGE. */
static int distance_between(const Load *a, const Load *b) {
    if (a->labels_passed != b->labels_passed ||
        memcmp(a->address.addends, b->address.addends, sizeof a->address.addends) != 0)
        return WIDEST_MERGE;
    uint32_t up = b->address.constant - a->address.constant, down = 0 - up;
    return (int)MIN(MIN(up, down), WIDEST_MERGE);
}

/* An unrolled loop copies all its loads, so a partner must have more copies than any load that may
 * have taken this one in. */
static void take_from_partner(const Loads *loads, int index) {
    const Load *dropped = &loads->items[index];
    AssembledInstruction *partner = NULL;
    int usual_copies = 1, best_claim = 0, end = MIN(index + FARTHEST_PARTNER, loads->count);
    for (int i = MAX(index - FARTHEST_PARTNER, 0); i < end; i++) {
        AssembledInstruction *other = loads->items[i].made;
        int distance = distance_between(dropped, &loads->items[i]);
        /* Their base is mostly aligned, which settles a tie. */
        bool shares_piece =
            (dropped->address.constant ^ loads->items[i].address.constant) < WIDEST_MERGE;
        int claim = 2 * other->copies + shares_piece;
        if (distance < other->width) {
            usual_copies = MAX(usual_copies, other->copies);
        } else if (distance < WIDEST_MERGE && claim > best_claim) {
            partner = other;
            best_claim = claim;
        }
    }
    if (partner && partner->copies >= 2 * usual_copies) {
        partner->copies /= 2;
        partner->in_loop.copies /= 2;
        *dropped->made = *partner;
    }
}

bool assembly_find_parted_loads(Assembly *assembly, const PtxModule *module) {
    bool listed = true;
    for (int f = 0; listed && f < module->functions.count; f++) {
        const PtxFunction *function = &module->functions.items[f];
        Summer summer;
        Loads loads = {0};
        listed = summer_start(&summer, module, function) &&
                 list_loads(&loads, &summer, function, assembly);
        for (int i = 0; listed && i < loads.count; i++)
            if (loads.items[i].made->copies == 0)
                take_from_partner(&loads, i);
        free(loads.items);
        free(summer.registers);
    }
    return listed;
}
