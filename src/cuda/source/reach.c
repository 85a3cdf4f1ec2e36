#include "reach.h"

#include "cuda/ptx/module.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK_SLOPES = 0, THREAD_SLOPES = 3, SLOPES = 6, LARGEST_ELEMENT = 64 };

typedef struct {
    bool known, from_argument;
    double base, slopes[SLOPES];
} Linear;

typedef struct {
    const PtxModule *module;
    const PtxKernel *kernel;
    const int64_t *block;
    const unsigned char *arguments;
    Linear *registers;
    double
        fixed_bound[3]; /* set by comparisons with constants, which count only if no other does */
    Reach reach;
} Pass;

static Linear number(double value) {
    return (Linear){.known = true, .base = value};
}

static bool varies(Linear value, int from, int to) {
    for (int i = from; i < to; i++)
        if (value.slopes[i] != 0)
            return true;
    return false;
}

static Linear sum(Linear a, Linear b, double sign) {
    a.known &= b.known;
    a.from_argument |= b.from_argument;
    a.base += sign * b.base;
    for (int i = 0; i < SLOPES; i++)
        a.slopes[i] += sign * b.slopes[i];
    return a;
}

/* By `factor`, which was worked out from `by`. */
static Linear scaled(Linear a, double factor, Linear by) {
    Linear nothing = {.known = by.known && !varies(by, 0, SLOPES) && isfinite(factor),
                      .from_argument = by.from_argument};
    Linear result = sum(nothing, a, nothing.known ? factor : 0);
    if (!varies(result, 0, SLOPES))
        result.base = floor(result.base);
    return result;
}

static Linear product(Linear a, Linear b) {
    return varies(b, 0, SLOPES) ? scaled(b, a.base, a) : scaled(a, b.base, b);
}

static Linear special_value(const Pass *pass, const char *name) {
    const char *dot = strchr(name, '.');
    int axis = dot && dot[1] >= 'x' && dot[1] <= 'z' ? dot[1] - 'x' : NONE;
    Linear value = number(0);
    name += *name == '%';
    if (axis != NONE && strncmp(name, "ctaid.", strlen("ctaid.")) == 0)
        value.slopes[BLOCK_SLOPES + axis] = 1;
    else if (axis != NONE && strncmp(name, "tid.", strlen("tid.")) == 0)
        value.slopes[THREAD_SLOPES + axis] = 1;
    else if (axis != NONE)
        value.base = strncmp(name, "ntid.", strlen("ntid.")) == 0 ? (double)pass->block[axis] : 1;
    else if (strcmp(name, "WARP_SZ") == 0)
        value.base = WARP_LANES;
    return value;
}

static Linear operand(const Pass *pass, const PtxInstruction *instruction, int index) {
    PtxTerm term = ptx_term(pass->module, ptx_operand(pass->module, instruction, index), 0);
    switch (term.kind) {
    case TERM_REGISTER:
        return pass->registers[term.index];
    case TERM_INTEGER:
        return number((double)term.value);
    case TERM_VARIABLE:
        return number(0);
    case TERM_SPECIAL:
        return special_value(pass, term.name);
    default:
        return (Linear){0};
    }
}

static int type_bytes(const char *opcode) {
    const char *last = strrchr(opcode, '.');
    int bytes = last ? ptx_types[ptx_type_named(last + 1, strlen(last + 1))].bytes : 0;
    return bytes > 0 ? bytes : 1;
}

static void load_argument(Pass *pass, const PtxInstruction *instruction) {
    const PtxModule *module = pass->module;
    const PtxEntry *entry = &pass->kernel->entry;
    PtxTerm source = ptx_term(module, ptx_operand(module, instruction, 1), 0);
    PtxOperand results = ptx_operand(module, instruction, 0);
    int bytes = type_bytes(instruction->opcode);
    for (int i = 0; i < entry->parameter_count && source.kind == TERM_VARIABLE; i++) {
        if (strcmp(entry->parameters[i].name, module->variables.items[source.index].name) != 0)
            continue;
        for (int part = 0; part < results.term_count; part++) {
            PtxTerm result = ptx_term(module, results, part);
            int64_t at = entry->parameters[i].offset + source.value + part * bytes, value = 0;
            if (result.kind != TERM_REGISTER || at < 0 || at + bytes > entry->argument_size ||
                bytes > (int)sizeof value)
                continue;
            memcpy(&value, pass->arguments + at, (size_t)bytes);
            pass->registers[result.index] =
                number(bytes == sizeof(int32_t) ? (int32_t)value : (double)value);
            pass->registers[result.index].from_argument = value != 0;
        }
    }
}

static Linear compute(const Pass *pass, const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode;
    Linear a = operand(pass, instruction, 1), b = operand(pass, instruction, 2);
    if (opcode_has(opcode, "pred") || opcode_is(opcode, "ld"))
        return (Linear){0};
    if (opcode_is(opcode, "mov") || opcode_is(opcode, "cvt") || opcode_is(opcode, "cvta") ||
        opcode_is(opcode, "selp") || opcode_is(opcode, "shfl"))
        return a;
    if (opcode_is(opcode, "add") || opcode_is(opcode, "or") || opcode_is(opcode, "sub"))
        return sum(a, b, opcode_is(opcode, "sub") ? -1 : 1);
    if (opcode_is(opcode, "neg") || opcode_is(opcode, "not"))
        return sum(number(opcode_is(opcode, "not") ? -1 : 0), a, -1);
    if (opcode_is(opcode, "mul.hi")) {
        double whole = ldexp(1, 8 * type_bytes(opcode));
        return scaled(a, b.base / whole + (b.base < 0 && opcode[strlen("mul.hi.")] == 'u'), b);
    }
    if (opcode_is(opcode, "mul") || opcode_is(opcode, "mul24"))
        return product(a, b);
    if (opcode_is(opcode, "mad") || opcode_is(opcode, "mad24"))
        return sum(product(a, b), operand(pass, instruction, 3), 1);
    if (opcode_is(opcode, "shl") || opcode_is(opcode, "shr"))
        return b.base >= 8 * type_bytes(opcode) - 1
                   ? number(0)
                   : scaled(a, exp2(opcode_is(opcode, "shl") ? b.base : -b.base), b);
    if (opcode_is(opcode, "div"))
        return scaled(a, 1 / b.base, b);
    if (opcode_is(opcode, "and") && (b.base < 0 || b.base > INT32_MAX / 16))
        return a; /* it clears low bits */
    if (opcode_is(opcode, "and") || opcode_is(opcode, "rem"))
        return number(0);
    if (opcode_is(opcode, "min") || opcode_is(opcode, "max"))
        return varies(a, 0, SLOPES) ||
                       (!varies(b, 0, SLOPES) && (a.base < b.base) == opcode_is(opcode, "min"))
                   ? a
                   : b;
    return (Linear){0};
}

/* The result holds how far apart the two sides are, if no block's index moves them. */
static Linear compare(Pass *pass, const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode;
    Linear gap = sum(operand(pass, instruction, 1), operand(pass, instruction, 2), -1);
    int axis = 0;
    while (axis < 3 && gap.slopes[BLOCK_SLOPES + axis] == 0)
        axis++;
    if (axis == 3 || !gap.known || opcode_is(opcode, "setp.eq") || opcode_is(opcode, "setp.ne"))
        return (Linear){.base = gap.known && axis == 3 ? fabs(gap.base) : 0};
    double slope = gap.slopes[BLOCK_SLOPES + axis];
    bool is_inclusive =
        (opcode_is(opcode, "setp.le") || opcode_is(opcode, "setp.gt")) == (slope > 0);
    double blocks = ceil((is_inclusive - (slope > 0 ? gap.base : -gap.base)) / fabs(slope) - 1e-6);
    double *bound = gap.from_argument ? &pass->reach.bound[axis] : &pass->fixed_bound[axis];
    /* A later comparison that is only a little further is a stencil's, with a neighbour. */
    if (blocks > !gap.from_argument && blocks <= 0x1p53 && blocks > 1.5 * *bound)
        *bound = blocks;
    return (Linear){0};
}

static void note_access(Pass *pass, const PtxInstruction *instruction) {
    bool is_first = opcode_is(instruction->opcode, "st") || opcode_is(instruction->opcode, "red");
    Linear address = operand(pass, instruction, is_first ? 0 : 1);
    double element = type_bytes(instruction->opcode), lane = fabs(address.slopes[THREAD_SLOPES]);
    if (lane > element && lane <= LARGEST_ELEMENT)
        element = lane;
    for (int i = 0; i < SLOPES && address.known; i++) {
        double step = fabs(address.slopes[i]) / element;
        pass->reach.greatest_step = fmax(pass->reach.greatest_step, fabs(address.slopes[i]));
        if (i < THREAD_SLOPES)
            pass->reach.step[i] = fmax(pass->reach.step[i], step);
    }
}

static void note_threads(Reach *reach, Linear value) {
    for (int axis = 0; axis < 3 && value.known; axis++)
        if (reach->threads[axis] == 0 && value.slopes[THREAD_SLOPES + axis] != 0)
            reach->threads[axis] =
                value.slopes[BLOCK_SLOPES + axis] / value.slopes[THREAD_SLOPES + axis];
}

static void follow(Pass *pass, const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode;
    PtxOperand results = ptx_operand(pass->module, instruction, 0);
    PtxTerm first = ptx_term(pass->module, results, 0);
    if (opcode_has(opcode, "global") && !opcode_is(opcode, "cvta") && !opcode_is(opcode, "cp"))
        note_access(pass, instruction);
    if (opcode_is(opcode, "bra") && first.kind == TERM_LABEL &&
        instruction->guard.kind == TERM_REGISTER) {
        const PtxInstruction *target = pass->module->instructions.items + first.index;
        if (target <= instruction)
            pass->reach.loop_length =
                fmax(pass->reach.loop_length, pass->registers[instruction->guard.index].base);
    } else if (opcode_is(opcode, "ld.param")) {
        load_argument(pass, instruction);
    } else if (first.kind == TERM_REGISTER && !results.is_address) {
        pass->registers[first.index] =
            opcode_is(opcode, "setp") ? compare(pass, instruction) : compute(pass, instruction);
        note_threads(&pass->reach, pass->registers[first.index]);
    }
}

Reach kernel_reach(const PtxModule *module, int entry, const int64_t block[3],
                   const unsigned char *argument_bytes) {
    const PtxKernel *kernel = &module->kernels.items[entry];
    const PtxFunction *function = &module->functions.items[kernel->function];
    Pass pass = {module, kernel, block, argument_bytes,
                 .registers = calloc((size_t)function->register_count + 1, sizeof(Linear))};
    for (int i = 0; pass.registers && i < function->instruction_count; i++)
        follow(&pass, &module->instructions.items[function->first_instruction + i]);
    free(pass.registers);
    for (int axis = 0; axis < 3; axis++)
        if (pass.reach.bound[axis] == 0)
            pass.reach.bound[axis] = pass.fixed_bound[axis];
    return pass.reach;
}
