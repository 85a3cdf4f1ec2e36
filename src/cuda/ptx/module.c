#include "module.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

const PtxTypeInfo ptx_types[TYPE_COUNT] = {
    [TYPE_NONE] = {"", 0, NUMBER_BITS},          [TYPE_PRED] = {"pred", 1, NUMBER_BITS},
    [TYPE_B8] = {"b8", 1, NUMBER_BITS},          [TYPE_B16] = {"b16", 2, NUMBER_BITS},
    [TYPE_B32] = {"b32", 4, NUMBER_BITS},        [TYPE_B64] = {"b64", 8, NUMBER_BITS},
    [TYPE_B128] = {"b128", 16, NUMBER_BITS},     [TYPE_U8] = {"u8", 1, NUMBER_UNSIGNED},
    [TYPE_U16] = {"u16", 2, NUMBER_UNSIGNED},    [TYPE_U32] = {"u32", 4, NUMBER_UNSIGNED},
    [TYPE_U64] = {"u64", 8, NUMBER_UNSIGNED},    [TYPE_S8] = {"s8", 1, NUMBER_SIGNED},
    [TYPE_S16] = {"s16", 2, NUMBER_SIGNED},      [TYPE_S32] = {"s32", 4, NUMBER_SIGNED},
    [TYPE_S64] = {"s64", 8, NUMBER_SIGNED},      [TYPE_F16] = {"f16", 2, NUMBER_FLOAT},
    [TYPE_BF16] = {"bf16", 2, NUMBER_FLOAT},     [TYPE_F32] = {"f32", 4, NUMBER_FLOAT},
    [TYPE_F64] = {"f64", 8, NUMBER_FLOAT},       [TYPE_F16X2] = {"f16x2", 4, NUMBER_FLOAT},
    [TYPE_BF16X2] = {"bf16x2", 4, NUMBER_FLOAT},
};

PtxType ptx_type_named(const char *name, size_t length) {
    for (PtxType type = TYPE_PRED; type < TYPE_COUNT; type++) {
        const char *known = ptx_types[type].name;
        if (*known == *name && strncmp(known, name, length) == 0 && !known[length])
            return type;
    }
    return TYPE_NONE;
}

void ptx_free(PtxModule *module) {
    if (!module)
        return;
    for (int i = 0; i < module->variables.count; i++)
        free(module->variables.items[i].initial.items);
    for (int i = 0; i < module->kernels.count; i++)
        free((void *)module->kernels.items[i].entry.parameters);
    free(module->variables.items);
    free(module->functions.items);
    free(module->kernels.items);
    free(module->instructions.items);
    free(module->operands.items);
    free(module->terms.items);
    free(module->locations.items);
    free(module->files.items);
    free(module->annotations.items);
    free(module->pointer_names.items);
    free(module->strings);
    free(module->text);
    free(module);
}

int ptx_entry_count(const PtxModule *module) {
    return module->kernels.count;
}

const PtxEntry *ptx_entry(const PtxModule *module, int index) {
    assert(index >= 0 && index < module->kernels.count);
    return &module->kernels.items[index].entry;
}

PtxOperand ptx_operand(const PtxModule *module, const PtxInstruction *instruction, int index) {
    if (index < 0 || index >= instruction->operand_count)
        return (PtxOperand){0};
    return module->operands.items[instruction->first_operand + index];
}

PtxTerm ptx_term(const PtxModule *module, PtxOperand operand, int index) {
    if (index >= operand.term_count)
        return (PtxTerm){.kind = TERM_SINK};
    return module->terms.items[operand.first_term + index];
}

int ptx_earliest_target(const PtxModule *module, const PtxInstruction *instruction, int earliest) {
    if (opcode_is(instruction->opcode, "brx"))
        return 0;
    PtxTerm target = ptx_term(module, ptx_operand(module, instruction, 0), 0);
    return target.kind == TERM_LABEL && target.index < earliest ? target.index : earliest;
}

bool opcode_is(const char *opcode, const char *words) {
    if (*opcode != *words)
        return false;
    size_t length = strlen(words);
    return strncmp(opcode, words, length) == 0 && (opcode[length] == '.' || !opcode[length]);
}

bool opcode_has(const char *opcode, const char *qualifier) {
    for (const char *dot = strchr(opcode, '.'); dot; dot = strchr(dot + 1, '.'))
        if (opcode_is(dot + 1, qualifier))
            return true;
    return false;
}

bool opcode_takes_mode(const char *opcode) {
    if (!opcode_is(opcode, "ld.global") || !opcode[strlen("ld.global")])
        return false;
    const char *next = opcode + strlen("ld.global.");
    return opcode_is(next, "v2") || opcode_is(next, "v4") ||
           ptx_type_named(next, strlen(next)) != TYPE_NONE;
}

char *ptx_with_mode(const PtxModule *module, const char *qualifier, Error *error) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    const char *copied = module->text;
    for (int i = 0; *qualifier && i < module->instructions.count; i++) {
        const PtxInstruction *instruction = &module->instructions.items[i];
        if (!opcode_takes_mode(instruction->opcode))
            continue;
        const char *space = strstr(module->text + instruction->text.start, ".global");
        fwrite(copied, 1, (size_t)(space - copied), buffer.out);
        fprintf(buffer.out, ".global%s", qualifier);
        copied = space + strlen(".global");
    }
    fputs(copied, buffer.out);
    return text_buffer_end(&buffer, error);
}
