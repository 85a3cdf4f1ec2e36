/* The assembler loads only the parts of a vector that something reads. */
#include "assembly.h"

#include <stdlib.h>

enum { LONGEST_VECTOR = 8 };

static void count_mentions(const PtxModule *module, const PtxInstruction *instruction,
                           int *mentions) {
    for (int i = 0; i < instruction->operand_count; i++) {
        PtxOperand operand = ptx_operand(module, instruction, i);
        for (int t = 0; t < operand.term_count; t++) {
            PtxTerm term = ptx_term(module, operand, t);
            if (term.kind == TERM_REGISTER)
                mentions[term.index]++;
        }
    }
}

static unsigned unread_results(const PtxModule *module, const PtxInstruction *load,
                               const int *mentions) {
    PtxOperand results = ptx_operand(module, load, 0);
    unsigned unread = 0;
    for (int t = 0; results.is_list && t < results.term_count && t < LONGEST_VECTOR; t++) {
        PtxTerm result = ptx_term(module, results, t);
        unread |= (unsigned)(result.kind != TERM_REGISTER || mentions[result.index] == 1) << t;
    }
    return unread;
}

bool assembly_find_unread_parts(Assembly *assembly, const PtxModule *module) {
    const PtxInstruction *instructions = module->instructions.items;
    for (int f = 0; f < module->functions.count; f++) {
        const PtxFunction *function = &module->functions.items[f];
        int *mentions = calloc((size_t)function->register_count + 1, sizeof *mentions);
        if (!mentions)
            return false;
        int first = function->first_instruction, end = first + function->instruction_count;
        for (int i = first; i < end; i++)
            count_mentions(module, &instructions[i], mentions);
        for (int i = first; i < end; i++)
            if (opcode_is(instructions[i].opcode, "ld"))
                assembly->instructions[i].unread =
                    unread_results(module, &instructions[i], mentions);
        free(mentions);
    }
    return true;
}
