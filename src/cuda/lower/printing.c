/* printf takes its values in local memory. The stores that put them there belong to the call, which
 * is not counted. */
#include "code.h"

#include <stdlib.h>
#include <string.h>

enum { LONGEST_CHAIN = 16 /* operations from a variable to an address within it */ };

/* The low half, which a generic address and a local one share. */
typedef struct {
    int variable; /* or NONE */
    uint32_t offset;
} FixedAddress;

static bool calls_printf(const Code *code, const Op *op) {
    return op->action == DO_UNCOUNTED && op->mode == OMIT_CALL && op->target != NONE &&
           strcmp(code->module->functions.items[op->target].name, "vprintf") == 0;
}

/* For each value, the only operation that writes it, or NULL. The caller frees them. */
static const Op **find_writers(const Code *code) {
    static const Op several = {.action = DO_UNKNOWN};
    const Op **writers = (const Op **)calloc((size_t)code->values.count, sizeof(const Op *));
    for (int i = 0; writers && i < code->ops.count; i++) {
        const Op *op = &code->ops.items[i];
        writers[op->out] = writers[op->out] ? &several : op;
    }
    return writers;
}

static FixedAddress fixed_address(const Code *code, const Op **writers, int value) {
    const Value *values = code->values.items;
    uint64_t offset = 0;
    for (int i = 0; i < LONGEST_CHAIN && values[value].kind == VALUE_REGISTER; i++) {
        const Op *op = writers[value];
        if (op && op->action == DO_ADD && values[op->in[1]].kind == VALUE_CONSTANT)
            offset += values[op->in[1]].bits;
        else if (!op || (op->action != DO_MOVE && op->action != DO_EXTEND))
            break;
        value = op->in[0];
    }
    if (values[value].kind != VALUE_VARIABLE)
        return (FixedAddress){.variable = NONE};
    return (FixedAddress){values[value].index, (uint32_t)(offset + values[value].bits)};
}

/* The last argument is the values' address, and each store adds its own offset to that. */
static void leave_out_stores(Code *code, const Op **writers, int call) {
    Op *ops = code->ops.items;
    FixedAddress buffer = fixed_address(code, writers, ops[call - 1].in[0]);
    if (buffer.variable == NONE ||
        code->module->variables.items[buffer.variable].space != STATE_LOCAL)
        return;
    int store = NONE; /* an instruction, whose accesses come before its writes */
    for (int i = call - 1; i >= 0; i--) {
        if (ops[i].action == DO_LABEL || ops[i].action == DO_UNCOUNTED)
            return;
        if (ops[i].action == DO_ACCESS && ops[i].instruction == store)
            ops[i].action = DO_NOTHING;
        if (ops[i].action != DO_WRITE)
            continue;
        FixedAddress base = fixed_address(code, writers, ops[i].in[0]);
        if (base.variable == buffer.variable && base.offset == buffer.offset)
            store = ops[i].instruction;
    }
}

void code_leave_out_printing(Code *code) {
    const Op **writers = NULL;
    for (int i = 1; i < code->ops.count && !code->exhausted; i++) {
        if (!calls_printf(code, &code->ops.items[i]))
            continue;
        if (!writers)
            writers = find_writers(code);
        if (writers)
            leave_out_stores(code, writers, i);
        else
            code->exhausted = true;
    }
    free((void *)writers);
}
