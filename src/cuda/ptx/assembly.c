/* Gives each access and branch a source line of its own, so that the assembler's line table tells
 * what became of it. The assembler goes by lines of the PTX, so it gets one of those too. */
#include "assembly.h"

#include "coalex/compiler/assembler.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { PLAIN_LINE = 1, OLDEST_ARCH = 70, WIDEST_ACCESS = 32 };

typedef struct {
    Span text;
    int line; /* to give it; with 0 it is removed */
} Edit;

typedef LIST(Edit) Edits;

static bool is_marked(const char *opcode) {
    return (opcode_is(opcode, "ld") || opcode_is(opcode, "st") || opcode_is(opcode, "atom") ||
            opcode_is(opcode, "red") || opcode_is(opcode, "bra")) &&
           !opcode_has(opcode, "param");
}

static bool list_edits(Edits *edits, const PtxModule *module) {
    bool listed = true;
    for (int i = 0; listed && i < module->annotations.count; i++)
        listed = LIST_ADD(*edits, (Edit){module->annotations.items[i], 0});
    for (int i = 0; listed && i < module->instructions.count; i++)
        if (is_marked(module->instructions.items[i].opcode))
            listed =
                LIST_ADD(*edits, (Edit){module->instructions.items[i].text, FIRST_MARKED_LINE + i});
    return listed;
}

static int by_start(const void *a, const void *b) {
    return ((const Edit *)a)->text.start - ((const Edit *)b)->text.start;
}

static void write_edited(FILE *out, const char *text, const Edits *edits) {
    int copied = 0;
    for (int i = 0; i < edits->count; i++) {
        const Edit *edit = &edits->items[i];
        fwrite(text + copied, 1, (size_t)(edit->text.start - copied), out);
        copied = edit->text.end;
        if (edit->line)
            fprintf(out, "\n.loc 1 %d 0\n%.*s\n.loc 1 %d 0\n", edit->line,
                    copied - edit->text.start, text + edit->text.start, PLAIN_LINE);
    }
    fprintf(out, "%s\n.file 1 \"kernel\"\n", text + copied);
}

static char *marked_text(const PtxModule *module, Error *error) {
    Edits edits = {0};
    TextBuffer buffer;
    char *text = NULL;
    if ((list_edits(&edits, module) || error_no_memory(error)) &&
        text_buffer_begin(&buffer, error)) {
        if (edits.count > 0)
            qsort(edits.items, (size_t)edits.count, sizeof *edits.items, by_start);
        write_edited(buffer.out, module->text, &edits);
        text = text_buffer_end(&buffer, error);
    }
    free(edits.items);
    return text;
}

/* A spill takes the line of whatever it follows. */
static bool is_spill(const PtxModule *module, const MachineInstruction *copy) {
    int instruction = copy->line - FIRST_MARKED_LINE;
    if (!copy->is_local || instruction >= module->instructions.count)
        return false;
    const char *opcode = module->instructions.items[instruction].opcode;
    return opcode_has(opcode, "global") || opcode_has(opcode, "shared") || opcode_is(opcode, "bra");
}

/* "REGISTERS SPILLS TANGLED", then "INSTRUCTION WIDTH FORK APART LOOP DEPTH" for each copy.
 * It frees those. */
static char *assembly_text(const PtxModule *module, MachineCode code, Error *error) {
    TextBuffer buffer;
    char *text = NULL;
    if (text_buffer_begin(&buffer, error)) {
        fprintf(buffer.out, "%d %d %d\n", code.registers, code.spills, code.tangled);
        for (int i = 0; i < code.instruction_count; i++) {
            const MachineInstruction *copy = &code.instructions[i];
            if (is_spill(module, copy))
                continue;
            fprintf(buffer.out, "%d %d %" PRIu64 " %" PRIu64 " %d %d\n",
                    copy->line - FIRST_MARKED_LINE, copy->width, copy->fork, copy->apart,
                    copy->loop, copy->depth);
        }
        text = text_buffer_end(&buffer, error);
    }
    free(code.instructions);
    return text;
}

static int target_arch(const PtxModule *module) {
    return (int)strtol(module->target + strcspn(module->target, "0123456789"), NULL, 10);
}

char *ptx_assemble(const PtxModule *module, int entry, int arch, Error *error) {
    /* PTX runs on its own target and later ones, unless that ends in a letter, as sm_90a does. */
    bool is_specific = *module->target && !isdigit(module->target[strlen(module->target) - 1]);
    AssemblerInput input = {
        .entry = ptx_entry(module, entry)->name, .arch = arch, .arch_specific = is_specific};
    if (target_arch(module) > arch || is_specific)
        input.arch = target_arch(module);
    if (input.arch < OLDEST_ARCH || module->is_debug) {
        error_work(error, "only optimised code for compute capability 7.0 or later is assembled");
        return NULL;
    }
    char *marked = marked_text(module, error);
    input.ptx = marked;
    MachineCode code;
    bool assembled = marked && assemble_entry(&input, &code, error);
    free(marked);
    if (!assembled)
        return NULL;
    return assembly_text(module, code, error);
}

/* As marked_text would set them. The lines are NULL if one that matters has two instructions. */
static Marks marks_of(const PtxModule *module) {
    const PtxInstruction *instructions = module->instructions.items;
    int count = module->instructions.count,
        lines = count > 0 ? instructions[count - 1].line + 1 : 1;
    Marks marks = {calloc((size_t)lines, sizeof(int)), lines};
    for (int i = 0; marks.lines && i < count; i++) {
        int line = instructions[i].line;
        if (!is_marked(instructions[i].opcode))
            continue;
        if ((i > 0 && instructions[i - 1].line == line) ||
            (i + 1 < count && instructions[i + 1].line == line)) {
            free(marks.lines);
            return (Marks){0};
        }
        marks.lines[line] = FIRST_MARKED_LINE + i;
    }
    return marks;
}

char *ptx_assembly_in(const PtxModule *module, const NvrtcCubin *cubin) {
    int arch = target_arch(module);
    if (!cubin->image || ptx_entry_count(module) != 1 || arch < OLDEST_ARCH)
        return NULL;
    Marks marks = marks_of(module);
    MachineCode code;
    bool is_read = marks.lines && read_compiled_entry(cubin, arch, &marks, &code, &(Error){0});
    free(marks.lines);
    return is_read ? assembly_text(module, code, &(Error){0}) : NULL;
}

bool assembly_read(Assembly *assembly, const PtxModule *module, const char *text, Error *error) {
    char *rest = NULL;
    assembly->registers = (int)strtol(text, &rest, 10);
    assembly->spills = strtol(rest, &rest, 10) != 0;
    assembly->tangled = strtol(rest, &rest, 10) != 0;
    assembly->instructions =
        calloc((size_t)module->instructions.count + 1, sizeof *assembly->instructions);
    if (!assembly->instructions)
        return error_no_memory(error);
    while (rest[strspn(rest, "\n")]) {
        const char *start = rest;
        long instruction = strtol(rest, &rest, 10), width = strtol(rest, &rest, 10);
        if (rest == start || instruction < 0 || instruction >= module->instructions.count ||
            width < 0 || width > WIDEST_ACCESS)
            return error_work(error, "the assembler's answer is for another kernel");
        AssembledInstruction *assembled = &assembly->instructions[instruction];
        assembled->fork |= strtoull(rest, &rest, 10);
        assembled->apart |= strtoull(rest, &rest, 10);
        int loop = (int)strtol(rest, &rest, 10), depth = (int)strtol(rest, &rest, 10);
        if (assembled->copies == 0 || depth > assembled->in_loop.depth)
            assembled->in_loop = (LoopCopies){.loop = loop, .depth = depth};
        assembled->in_loop.copies += loop == assembled->in_loop.loop;
        assembled->copies++;
        if (assembled->width < width)
            assembled->width = (int)width;
    }
    return (assembly_find_parted_loads(assembly, module) &&
            assembly_find_unread_parts(assembly, module)) ||
           error_no_memory(error);
}
