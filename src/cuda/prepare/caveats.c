/* Words for what is not counted, and for what the counts take for granted. */
#include "compiled.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_UNCOUNTED = 256 };

static Word instruction_name(const PtxModule *module, const Op *op) {
    const PtxInstruction *instruction = &module->instructions.items[op->instruction];
    PtxTerm source = ptx_term(module, ptx_operand(module, instruction, 1), 0);
    if (source.kind == TERM_SPECIAL)
        return word_format("%.40s", source.name);
    if (opcode_has(instruction->opcode, "mbarrier")) /* cp.async.mbarrier.arrive */
        return word_format("mbarrier");
    return word_format("%.*s", (int)strcspn(instruction->opcode, "."), instruction->opcode);
}

static Phrase omission_reason(const PtxModule *module, const Op *op) {
    static const char *const reasons[] = {
        [OMIT_TEXTURE] = "textures and surfaces are not counted",
        [OMIT_BULK_COPY] = "bulk copies (TMA) are not counted",
        [OMIT_CLUSTER] = "accesses to another block's shared memory are not counted",
    };
    if (op->mode < COUNT_OF(reasons))
        return phrase_format("%s", reasons[op->mode]);
    if (op->mode == OMIT_INSTRUCTION)
        return phrase_format("the accesses of %s are not counted",
                             instruction_name(module, op).text);
    if (op->target == NONE)
        return phrase_format("a call through a pointer is not followed");
    const PtxFunction *function = &module->functions.items[op->target];
    if (function->has_body)
        return phrase_format("a recursive call is not followed");
    Word plain = plain_name(function->name);
    const char *name = strcmp(plain.text, "vprintf") == 0 ? "printf" : plain.text;
    if (strncmp(name, "_Z", 2) == 0)
        name = "the call";
    return phrase_format("what %.60s does within is not counted", name);
}

static Phrase unknown_thing(const Analysis *analysis, const OpFacts *cause) {
    const PtxModule *module = analysis->code->module;
    const Op *op = cause->op;
    int line = op->spot.line;
    if (op->action == DO_UNKNOWN)
        return phrase_format("%s at line %d, whose result coalex cannot know",
                             instruction_name(module, op).text, line);
    if (op->action == DO_UNCOUNTED)
        return phrase_format("what line %d writes, which coalex does not follow", line);
    if (areas_next(&cause->reaches, 0) == NONE)
        return phrase_format("what line %d reads through a pointer kept in memory", line);
    if (op->action == DO_ATOMIC)
        return phrase_format("the order in which blocks reach the atomic at line %d", line);
    EACH_AREA(area, &cause->reaches) {
        if (analysis->areas[area].written)
            return phrase_format("what line %d reads, which other blocks may be changing", line);
    }
    return phrase_format("an address that line %d reads from a table", line);
}

static Phrase access_reason(const Analysis *analysis, int s) {
    const OpFacts *step = &analysis->steps[s];
    if (areas_next(&step->reaches, 0) == NONE)
        return phrase_format("its pointer is neither an argument nor a variable of the kernel");
    bool of_address = analysis->values[step->op->in[0]].cause != NONE &&
                      analysis->blocks[step->block].cause == NONE;
    return phrase_format("%s depends on %s", of_address ? "its address" : "whether it runs",
                         unknown_thing(analysis, &analysis->steps[step->cause]).text);
}

static bool add_uncounted(Kernel *kernel, int line, Phrase reason, bool spares_global) {
    Uncounted *known = kernel->uncounted.items;
    for (int i = 0; i < kernel->uncounted.count; i++)
        if (known[i].line == line && strcmp(known[i].reason.text, reason.text) == 0)
            return true;
    if (kernel->uncounted.count < MAX_UNCOUNTED)
        return LIST_ADD(kernel->uncounted, (Uncounted){line, reason, spares_global});
    known[MAX_UNCOUNTED - 1] =
        (Uncounted){line, {"this and more accesses, too many to list"}, false};
    return true;
}

static bool list_uncounted(Kernel *kernel, Analysis *analysis) {
    bool listed = true;
    for (int s = 0; listed && s < analysis->step_count; s++) {
        const OpFacts *step = &analysis->steps[s];
        const Op *op = step->op;
        if (op->action == DO_UNCOUNTED)
            listed =
                add_uncounted(kernel, op->spot.line, omission_reason(kernel->module, op), false);
        if (op->action == DO_READ && op->space == STATE_CONST &&
            analysis->values[op->in[0]].traits & TRAIT_LANE)
            listed = add_uncounted(kernel, op->spot.line,
                                   (Phrase){"lanes may read different addresses of constant "
                                            "memory, which serves those one by one"},
                                   true);
        if (op->action != DO_ACCESS)
            continue;
        if (!step->needed)
            listed = add_uncounted(kernel, op->spot.line, access_reason(analysis, s),
                                   op->space == STATE_SHARED);
        else if (analysis->code->accesses.items[op->target].retries)
            listed = add_uncounted(kernel, op->spot.line,
                                   (Phrase){"this atomic is a compare-and-swap loop, in which "
                                            "lanes on one word take turns, and timing "
                                            "decides how often other warps make it retry"},
                                   true);
        int traits = analysis->values[op->in[0]].traits | analysis->values[op->guard].traits |
                     analysis->blocks[step->block].traits;
        EACH_AREA(area, &step->reaches) {
            analysis->areas[area].unseen |= !step->needed;
            analysis->areas[area].irregular |= (traits & (TRAIT_DATA | TRAIT_TICKET)) != 0;
        }
    }
    return listed;
}

/* The line of the first operation of the slice that has the flag, or NONE. */
static int line_with(const Analysis *analysis, OpFlag flag) {
    for (int s = 0; s < analysis->step_count; s++)
        if (analysis->steps[s].needed && analysis->steps[s].op->flags & flag)
            return analysis->steps[s].op->spot.line;
    return NONE;
}

static bool list_assumptions(Kernel *kernel, const Analysis *analysis, const Assembly *assembly) {
    int ticket = line_with(analysis, FLAG_TICKET);
    Phrase found[3];
    int count = 0;
    if (analysis->approximation != NONE)
        found[count++] =
            phrase_format("An address or a branch depends on an approximate float "
                          "function at line %d, whose last bits may differ on the GPU.",
                          analysis->steps[analysis->approximation].op->spot.line);
    if (ticket != NONE)
        found[count++] = phrase_format("Blocks are taken to reach the atomic at line %d in order, "
                                       "each adding as much as the first.",
                                       ticket);
    if (!assembly)
        found[count++] = phrase_format("Accesses are counted as the PTX has them; the assembler, "
                                       "which may merge or regroup them, gave no machine code.");
    else if (assembly->tangled)
        found[count++] =
            phrase_format("Some branches do not nest. Lanes are taken to meet where the machine "
                          "code has them wait; the GPU may group them otherwise.");
    kernel->has_tickets = ticket != NONE;
    for (int i = 0; i < count; i++)
        if (!LIST_ADD(kernel->assumptions, found[i]))
            return false;
    return true;
}

bool kernel_find_caveats(Kernel *kernel, Analysis *analysis, const Assembly *assembly,
                         Error *error) {
    bool found = list_uncounted(kernel, analysis) && list_assumptions(kernel, analysis, assembly);
    if (found && assembly && assembly->spills && kernel->sites.count > 0)
        found = add_uncounted(kernel, kernel->sites.items[0].site.line,
                              (Phrase){"the kernel spills registers to local memory, which is not "
                                       "counted"},
                              false);
    return found || error_no_memory(error);
}
