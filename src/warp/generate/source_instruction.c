/* Loads, stores and atomics as inline PTX, which fixes their width and cache operator. */
#include "coalex/warp/source.h"

#include <string.h>
#include <sys/param.h>

int element_words(const AccessForm *form) {
    return form->pieces * howmany(form->width, 4);
}

/* A branch would let the compiler copy code into its two sides and so split a request. */
bool instruction_is_conditional(const Plan *plan, int access) {
    const Access *target = &plan->launch->pattern->accesses[access];
    return plan_has_predicate(plan, access) ||
           (target->depth > 0 && plan_has_ragged_group(plan, access_loop(target)));
}

Word instruction_name(const Plan *plan, int access) {
    const Access *target = &plan->launch->pattern->accesses[access];
    const AccessForm *form = &plan->launch->forms[access];
    Phrase name = phrase_format("%s%s", target->space == SPACE_SHARED ? "shared_" : "",
                                memory_op_names[target->op]);
    if (form->pieces > 1)
        phrase_append(&name, "%dx", form->pieces);
    phrase_append(&name, "%d%s", form->width,
                  target->op == OP_ATOMIC && target->floating ? "f" : "");
    if (form->cache != CACHE_DEFAULT)
        phrase_append(&name, "%.2s", cache_modes[form->cache].name);
    if (form->prefetch > 0)
        phrase_append(&name, "p%d", form->prefetch);
    return word_format("%s%s", name.text, instruction_is_conditional(plan, access) ? "_if" : "");
}

/* "%1" or "{%1, %2}" */
static Phrase registers(int first, int count) {
    Phrase list = {0};
    for (int i = 0; i < count; i++)
        phrase_add_item(&list, "%%%d", first + i);
    return count > 1 ? phrase_format("{%s}", list.text) : list;
}

/* The assembler turns the add of one half into a load and a compare-and-swap loop. Adding a pair,
 * with -0 for the neighbour, is one instruction. */
static Phrase atomic_ptx(int width, bool floating, const char *guard) {
    if (width == 2)
        return phrase_format("{ .reg .b32 bit, pair; .reg .b64 word; cvt.u32.u64 bit, %%1; "
                             "and.b32 bit, bit, 2; shl.b32 bit, bit, 3; "
                             "bfi.b32 pair, %%0, 0x80008000, bit, 16; and.b64 word, %%1, -4; "
                             "%sred.global.add.noftz.f16x2 [word], pair; }",
                             guard);
    if (width == 8)
        return phrase_format(
            "{ .reg .b64 d; mov.b64 d, {%%0, %%1}; %sred.global.add.%c64 [%%2], d; }", guard,
            floating ? 'f' : 'u');
    return phrase_format("%sred.global.add.%c32 [%%1], %%0;", guard, floating ? 'f' : 'u');
}

/* The operands are the words, then the address, then `active`. */
static Phrase instruction_ptx(const Access *access, const AccessForm *form, const char *guard) {
    bool shared = access->space == SPACE_SHARED;
    if (access->op == OP_ATOMIC && shared)
        return phrase_format("%sred.shared.add.u32 [%%1], %%0;", guard);
    if (access->op == OP_ATOMIC)
        return atomic_ptx(form->width, access->floating, guard);
    int words = howmany(form->width, 4);
    Phrase ptx = phrase_format("%s%s", guard, access->op == OP_LOAD ? "ld" : "st");
    if (shared) /* the assembler merges, narrows and drops those that are not volatile */
        phrase_append(&ptx, ".volatile.shared");
    else
        phrase_append(&ptx, ".global%s", cache_modes[form->cache].ptx);
    if (form->prefetch > 0)
        phrase_append(&ptx, ".L2::%dB", form->prefetch);
    if (words > 1)
        phrase_append(&ptx, ".v%d", words);
    phrase_append(&ptx, ".u%d ", 8 * MIN(form->width, 4));
    if (access->op == OP_LOAD)
        phrase_append(&ptx, "%s, [%%%d];", registers(0, words).text, words);
    else
        phrase_append(&ptx, "[%%%d], %s;", words, registers(0, words).text);
    return ptx;
}

static void write_asm(FILE *out, const Access *access, const AccessForm *form, bool conditional) {
    int words = howmany(form->width, 4), indent = form->pieces > 1 ? 8 : 4;
    Phrase ptx = instruction_ptx(access, form, conditional ? "@p " : "");
    if (conditional)
        ptx = phrase_format("{ .reg .pred p; setp.ne.u32 p, %%%d, 0; %s }", words + 1, ptx.text);
    fprintf(out, "%*sasm volatile(\"%s\"\n%*s%s", indent, "", ptx.text, indent + 4, "",
            access->op == OP_LOAD ? ": " : ":: ");
    for (int word = 0; word < words; word++)
        fprintf(out, "%s\"%sr\"(v.w[%s%d])", word ? ", " : "",
                access->op != OP_LOAD ? ""
                : conditional         ? "+"
                                      : "=",
                form->pieces > 1 ? word_format("%d*i + ", words).text : "", word);
    fprintf(out, "%s\"%c\"(at%s)%s : \"memory\");\n", access->op == OP_LOAD ? " : " : ", ",
            access->space == SPACE_SHARED ? 'r' : 'l',
            form->pieces > 1 ? word_format(" + %d*i", form->width).text : "",
            conditional ? ", \"r\"(int(active))" : "");
}

static void write_instruction(FILE *out, const Plan *plan, int index) {
    const Access *access = &plan->launch->pattern->accesses[index];
    const AccessForm *form = &plan->launch->forms[index];
    bool conditional = instruction_is_conditional(plan, index), loads = access->op == OP_LOAD;
    Word type = word_format("Words<%d>", element_words(form));
    fprintf(out, "__device__ __forceinline__ %s %s(%sat%s%s) {\n", loads ? type.text : "void",
            instruction_name(plan, index).text,
            access->space == SPACE_SHARED ? "unsigned " : "char *",
            loads ? "" : word_format(", %s v", type.text).text, conditional ? ", bool active" : "");
    if (loads)
        fprintf(out, "    %s v%s;\n", type.text, conditional ? " = {}" : "");
    if (form->pieces > 1)
        fprintf(out, "    #pragma unroll\n    for (int i = 0; i < %d; i++)\n", form->pieces);
    write_asm(out, access, form, conditional);
    fputs(loads ? "    return v;\n}\n\n" : "}\n\n", out);
}

static void write_arithmetic(FILE *out, const Plan *plan) {
    const Pattern *pattern = plan->launch->pattern;
    bool hashes = false, compares = false, guards = false;
    for (int i = 0; i < pattern->node_count; i++) {
        NodeKind kind = plan->used[i] ? pattern->nodes[i].kind : NODE_NUMBER;
        hashes |= kind == NODE_RAND;
        compares |= kind == NODE_MIN || kind == NODE_MAX;
        guards |= plan->used[i] && plan->launch->ranges[i].fault != NONE;
    }
    if (hashes)
        write_embedded(out, "hash.cuh");
    if (compares)
        write_embedded(out, "extremes.cuh");
    if (guards)
        write_embedded(out, "guarded.cuh");
}

void write_instructions(FILE *out, const Plan *plan) {
    write_arithmetic(out, plan);
    for (int i = 0; i < plan->launch->pattern->access_count; i++) {
        Word name = instruction_name(plan, i);
        int first = 0;
        while (strcmp(instruction_name(plan, first).text, name.text) != 0)
            first++;
        if (first == i)
            write_instruction(out, plan, i);
    }
}
