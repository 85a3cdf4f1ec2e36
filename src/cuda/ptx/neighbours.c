/* The assembler merges shared accesses only where it sees one base and neighbouring offsets. nvcc
 * computes shared addresses in 32 bits, and gets that. NVRTC has no way to, and often reaches
 * s[2*t] and s[2*t + 1] by different arithmetic. Such neighbours get the same arithmetic here. */
#include "assembly.h"
#include "sums.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const PtxInstruction *instruction;
    int stretch;
    bool stores;
    int base; /* the register that it names */
    Sum address;
    bool is_rewritten;
} SharedAccess;

typedef LIST(SharedAccess) SharedAccesses;

static bool list_accesses(SharedAccesses *accesses, Summer *summer, const PtxFunction *function) {
    const PtxModule *module = summer->module;
    for (int i = 0; i < function->instruction_count; i++) {
        const PtxInstruction *instruction =
            &module->instructions.items[function->first_instruction + i];
        summer_pass(summer, instruction);
        SharedAccess access = {.instruction = instruction, .stretch = summer->stretch};
        access.stores = opcode_is(instruction->opcode, "st.shared");
        if (!access.stores && !opcode_is(instruction->opcode, "ld.shared"))
            continue;
        PtxTerm base = ptx_term(module, ptx_operand(module, instruction, !access.stores), 0);
        access.base = base.index;
        if (base.kind == TERM_REGISTER && summer_sum(summer, base, &access.address) &&
            !LIST_ADD(*accesses, access))
            return false;
    }
    return true;
}

/* 0 for two of one family: those that differ in nothing but a constant. */
static int by_family(const SharedAccess *a, const SharedAccess *b) {
    if (a->stretch != b->stretch)
        return a->stretch - b->stretch;
    if (a->stores != b->stores)
        return a->stores - b->stores;
    return memcmp(a->address.addends, b->address.addends, sizeof a->address.addends);
}

static int by_address(const void *first, const void *second) {
    const SharedAccess *a = first, *b = second;
    int32_t x = (int32_t)a->address.constant, y = (int32_t)b->address.constant;
    return by_family(a, b) != 0 ? by_family(a, b) : (x > y) - (x < y);
}

static int by_place(const void *first, const void *second) {
    const SharedAccess *a = first, *b = second;
    return a->instruction->text.start - b->instruction->text.start;
}

static void mark_parted_families(SharedAccess *accesses, int count) {
    qsort(accesses, (size_t)count, sizeof *accesses, by_address);
    for (int first = 0, end = 1; first < count; first = end++) {
        bool is_parted = false;
        for (; end < count && by_family(&accesses[first], &accesses[end]) == 0; end++) {
            const SharedAccess *a = &accesses[end - 1], *b = &accesses[end];
            is_parted |=
                a->base != b->base && b->address.constant - a->address.constant < WIDEST_MERGE;
        }
        for (int i = first; i < end; i++)
            accesses[i].is_rewritten = is_parted;
    }
    qsort(accesses, (size_t)count, sizeof *accesses, by_place);
}

static void write_addend(FILE *out, const Summer *summer, Addend addend) {
    if (addend.leaf < 0) {
        fprintf(out, "mov.u32 $addend, %s; ",
                summer->module->variables.items[-1 - addend.leaf].name);
    } else {
        const SumRegister *leaf = &summer->registers[addend.leaf];
        const char *name = summer->module->text + leaf->name_at;
        fprintf(out, "%s $addend, %.*s; ", leaf->is_wide ? "cvt.u32.u64" : "mov.u32",
                (int)strspn(name, "%rd0123456789"), name);
    }
    fprintf(out, "mad.lo.s32 $sum, $addend, %" PRId32 ", $sum; ", (int32_t)addend.factor);
}

/* It stays on its line. Returns how far the module's text is then written. */
static const char *rewrite(FILE *out, const Summer *summer, const SharedAccess *access,
                           const char *written) {
    const char *start = summer->module->text + access->instruction->text.start;
    const char *end = summer->module->text + access->instruction->text.end;
    const char *open = strchr(start, '['), *close = strchr(open, ']');
    fprintf(out, "%.*s{ .reg .b32 $sum, $addend; mov.u32 $sum, 0; ", (int)(start - written),
            written);
    for (int i = 0; i < access->address.count; i++)
        write_addend(out, summer, access->address.addends[i]);
    fprintf(out, "%.*s[$sum+%" PRId32 "%.*s }", (int)(open - start), start,
            (int32_t)access->address.constant, (int)(end - close), close);
    return end;
}

static bool rewrite_function(FILE *out, const PtxModule *module, const PtxFunction *function,
                             const char **written) {
    Summer summer;
    SharedAccesses accesses = {0};
    bool listed =
        summer_start(&summer, module, function) && list_accesses(&accesses, &summer, function);
    if (listed && accesses.count > 0)
        mark_parted_families(accesses.items, accesses.count);
    for (int i = 0; listed && i < accesses.count; i++)
        if (accesses.items[i].is_rewritten)
            *written = rewrite(out, &summer, &accesses.items[i], *written);
    free(accesses.items);
    free(summer.registers);
    return listed;
}

static int by_first_instruction(const void *a, const void *b) {
    return ((const PtxFunction *)a)->first_instruction -
           ((const PtxFunction *)b)->first_instruction;
}

char *ptx_join_neighbours(const char *text, Error *error) {
    PtxModule *module = ptx_parse(text, error);
    TextBuffer buffer;
    if (!module || !text_buffer_begin(&buffer, error)) {
        ptx_free(module);
        return NULL;
    }
    /* They are listed as first declared, which need not be the order of their bodies. */
    PtxFunction *functions = module->functions.items;
    if (functions)
        qsort(functions, (size_t)module->functions.count, sizeof *functions, by_first_instruction);
    const char *written = module->text;
    bool whole = true;
    for (int i = 0; whole && functions && i < module->functions.count; i++)
        whole = rewrite_function(buffer.out, module, &functions[i], &written);
    fputs(written, buffer.out);
    ptx_free(module);
    char *joined = text_buffer_end(&buffer, error);
    if (whole)
        return joined;
    free(joined);
    error_no_memory(error);
    return NULL;
}
