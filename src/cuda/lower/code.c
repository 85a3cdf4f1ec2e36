#include "code.h"

#include <stdlib.h>

int code_add_value(Code *code, Value value) {
    if (LIST_ADD(code->values, value))
        return code->values.count - 1;
    code->exhausted = true;
    return ZERO;
}

int code_constant(Code *code, uint64_t bits) {
    if (bits == 0)
        return ZERO;
    return code_add_value(code, (Value){.kind = VALUE_CONSTANT, .bits = bits});
}

int code_register(Code *code) {
    return code_add_value(code, (Value){.kind = VALUE_REGISTER});
}

void code_add_op(Code *code, Op op) {
    if (!LIST_ADD(code->ops, op))
        code->exhausted = true;
}

int code_compute(Code *code, Op op) {
    if (!op.out)
        op.out = code_register(code);
    if (!op.type)
        op.type = TYPE_U64;
    code_add_op(code, op);
    return op.out;
}

int *code_label_places(const Code *code) {
    int *places = calloc((size_t)code->label_count, sizeof *places);
    for (int i = 0; places && i < code->ops.count; i++)
        if (code->ops.items[i].action == DO_LABEL)
            places[code->ops.items[i].target] = i;
    return places;
}

void code_release(Code *code) {
    free(code->ops.items);
    free(code->values.items);
    free(code->accesses.items);
    free(code->offsets);
}
