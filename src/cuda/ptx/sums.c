#include "sums.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_integer(PtxType type) {
    return ptx_types[type].kind != NUMBER_FLOAT &&
           (ptx_types[type].bytes == 4 || ptx_types[type].bytes == 8);
}

/* %r1 and %rd1 are the compiler's own. Those of inline assembly may go out of scope. */
static bool is_compilers_integer(const PtxModule *module, PtxTerm term) {
    const char *name = module->text + term.at;
    if (term.kind != TERM_REGISTER || !is_integer(term.type) || strncmp(name, "%r", 2) != 0)
        return false;
    name += strlen("%r");
    return isdigit((unsigned char)name[*name == 'd']);
}

static void note_writes(Summer *summer, const PtxInstruction *instruction, bool in_loop) {
    PtxOperand results = ptx_operand(summer->module, instruction, 0);
    for (int i = 0; !results.is_address && i < results.term_count; i++) {
        PtxTerm result = ptx_term(summer->module, results, i);
        if (result.kind != TERM_REGISTER)
            continue;
        SumRegister *written = &summer->registers[result.index];
        written->writes++;
        written->in_loop |= in_loop;
        written->is_wide = ptx_types[result.type].bytes == 8;
        written->name_at = result.at;
    }
}

bool summer_start(Summer *summer, const PtxModule *module, const PtxFunction *function) {
    *summer = (Summer){.module = module, .stretch = 1};
    summer->registers = calloc((size_t)function->register_count + 1, sizeof *summer->registers);
    int end = function->first_instruction + function->instruction_count, loop_start = end;
    for (int i = end - 1; summer->registers && i >= function->first_instruction; i--) {
        const PtxInstruction *instruction = &module->instructions.items[i];
        loop_start = ptx_earliest_target(module, instruction, loop_start);
        note_writes(summer, instruction, i >= loop_start);
    }
    return summer->registers != NULL;
}

/* A sum holds for good if none of its leaves ever changes. */
static bool still_holds(const Summer *summer, const SumRegister *known) {
    if (known->stretch == 0 || known->stretch == summer->stretch)
        return known->stretch != 0;
    for (int i = 0; i < known->sum.count; i++) {
        int leaf = known->sum.addends[i].leaf;
        if (leaf >= 0 && (summer->registers[leaf].writes > 1 || summer->registers[leaf].in_loop))
            return false;
    }
    return true;
}

bool summer_sum(const Summer *summer, PtxTerm term, Sum *sum) {
    const PtxModule *module = summer->module;
    *sum = (Sum){0};
    if (term.kind == TERM_VARIABLE && module->variables.items[term.index].space == STATE_SHARED) {
        *sum = (Sum){.addends = {{-1 - term.index, 1}}, .count = 1};
    } else if (is_compilers_integer(module, term) && summer->registers[term.index].is_passed) {
        *sum = (Sum){.addends = {{term.index, 1}}, .count = 1};
        if (still_holds(summer, &summer->registers[term.index]))
            *sum = summer->registers[term.index].sum;
    } else if (term.kind != TERM_INTEGER) {
        return false;
    }
    sum->constant += (uint32_t)term.value;
    return true;
}

/* Adds `factor` times `more`. False if that makes too many addends. */
static bool add_multiple(Sum *sum, const Sum *more, uint32_t factor) {
    sum->constant += factor * more->constant;
    for (const Addend *added = more->addends; added < more->addends + more->count; added++) {
        int at = 0;
        while (at < sum->count && sum->addends[at].leaf < added->leaf)
            at++;
        Addend *place = &sum->addends[at];
        if (at == sum->count || place->leaf != added->leaf) {
            if (sum->count == MOST_ADDENDS)
                return false;
            memmove(place + 1, place, (size_t)(sum->count++ - at) * sizeof *place);
            *place = (Addend){.leaf = added->leaf};
        }
        place->factor += factor * added->factor;
    }
    return true;
}

/* Whether OR with these bits only adds them. */
static bool has_room_for(const Sum *sum, uint32_t bits) {
    uint32_t used = sum->constant;
    for (int i = 0; i < sum->count; i++)
        used |= sum->addends[i].factor;
    return bits < (used & -used);
}

/* A move, a change of width, or arithmetic without saturation, carry or high halves. */
static bool is_plain(const char *opcode) {
    for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
        if (!opcode_is(dot + 1, "lo") && !opcode_is(dot + 1, "wide") &&
            !is_integer(ptx_type_named(dot + 1, strcspn(dot + 1, "."))))
            return false;
    return true;
}

static bool sum_of_result(const Summer *summer, const PtxInstruction *instruction, Sum *result) {
    const char *opcode = instruction->opcode;
    Sum in[3] = {0};
    if (instruction->operand_count > 1 + COUNT_OF(in) || !is_plain(opcode))
        return false;
    for (int i = 1; i < instruction->operand_count; i++) {
        PtxOperand operand = ptx_operand(summer->module, instruction, i);
        if (operand.is_list ||
            !summer_sum(summer, ptx_term(summer->module, operand, 0), &in[i - 1]))
            return false;
    }
    const Sum *a = &in[0], *b = &in[1];
    bool by_constant = b->count == 0;
    *result = in[2];
    if (opcode_is(opcode, "mul") || opcode_is(opcode, "mad"))
        return by_constant && add_multiple(result, a, b->constant);
    if (opcode_is(opcode, "shl"))
        return by_constant && b->constant < 32 && add_multiple(result, a, 1u << b->constant);
    *result = *a;
    if (opcode_is(opcode, "or") || opcode_is(opcode, "xor"))
        return by_constant && has_room_for(a, b->constant) && add_multiple(result, b, 1);
    if (opcode_is(opcode, "add") || opcode_is(opcode, "sub"))
        return add_multiple(result, b, opcode_is(opcode, "add") ? 1 : UINT32_MAX);
    return opcode_is(opcode, "mov") || opcode_is(opcode, "cvt");
}

void summer_pass(Summer *summer, const PtxInstruction *instruction) {
    PtxOperand results = ptx_operand(summer->module, instruction, 0);
    summer->stretch += instruction->is_target;
    for (int i = 0; !results.is_address && i < results.term_count; i++) {
        PtxTerm result = ptx_term(summer->module, results, i);
        if (!is_compilers_integer(summer->module, result))
            continue;
        SumRegister *written = &summer->registers[result.index];
        if (written->writes > 1 || instruction->guard.kind == TERM_REGISTER)
            summer->stretch++;
        else if (!results.is_list && sum_of_result(summer, instruction, &written->sum))
            written->stretch = summer->stretch;
        written->is_passed = true;
    }
}
