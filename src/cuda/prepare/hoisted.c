/* A load that the compiler hoists has no place of its own, and inherits that of the instruction
 * before it. Where that statement can hold no load, the first use of the value leads to the one
 * that does. */
#include "compiled.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { LONGEST_STATEMENT = 2000, FARTHEST_DECLARATION = 8000 }; /* bytes */
enum { FARTHEST_USE = 4096 /* steps */, FARTHEST_LINE = 64 };

typedef struct {
    Analysis *analysis;
    const char *source;
    LIST(const char *) lines;
    int guessed_line; /* the first that only uses a load's value, or 0 */
} Mover;

typedef struct {
    const char *start, *end;
} Excerpt;

static bool is_in_name(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

/* To the end of its last line, since the compiler names only the first statement of a line. */
static Excerpt statement_at(const Mover *mover, int line) {
    if (line < 1 || line > mover->lines.count)
        return (Excerpt){mover->source, mover->source};
    const char *start = mover->lines.items[line - 1];
    start += strspn(start, " \t");
    const char *at = start;
    bool is_head = strncmp(start, "for", 3) == 0 || strncmp(start, "if", 2) == 0;
    for (int depth = 0; *at && at - start < LONGEST_STATEMENT; at++) {
        depth += (*at == '(') - (*at == ')');
        if (depth <= 0 && (*at == ';' || *at == '{' || (is_head && *at == ')')))
            break;
    }
    while (*at && *at != '\n' && at - start < LONGEST_STATEMENT)
        at++;
    return (Excerpt){start, at};
}

static bool names(Excerpt text, const char *name) {
    size_t length = strlen(name);
    for (const char *at = text.start; length > 0 && at + length <= text.end; at++)
        if (strncmp(at, name, length) == 0 && !is_in_name(at[length]) &&
            (at == text.start || !is_in_name(at[-1])))
            return true;
    return false;
}

/* Whether it has a subscript, a dereference, or a call with arguments, which may be a macro's. */
static bool may_load(Excerpt text) {
    const char *last = NULL, *word = text.start; /* the latest character and name */
    for (const char *at = text.start; at < text.end; at++) {
        if (at[0] == '/' && at[1] == '/')
            at += strcspn(at, "\n");
        if (at >= text.end || isspace((unsigned char)*at))
            continue;
        bool after_name = last && is_in_name(*last);
        Excerpt name = {word, after_name ? last + 1 : word};
        bool is_call = *at == '(' && at[1] != ')' && (after_name || (last && *last == '>')) &&
                       !names(name, "for") && !names(name, "if") && !names(name, "while");
        if (*at == '[' || (at[0] == '-' && at[1] == '>') || is_call ||
            (*at == '*' && (!after_name || names(name, "return"))))
            return true;
        if (is_in_name(*at) && (at == text.start || !is_in_name(at[-1])))
            word = at;
        last = at;
    }
    return false;
}

/* One that the text shortly before it declares, as `T &name =` or `T &name,` does. */
static bool names_reference(const Mover *mover, Excerpt text) {
    const char *from = text.start - MIN(text.start - mover->source, FARTHEST_DECLARATION);
    for (const char *at = from; at < text.end; at++) {
        if (*at != '&' || (at > from && at[-1] == '&'))
            continue;
        const char *name = at + 1 + strspn(at + 1, " "), *end = name;
        while (is_in_name(*end))
            end++;
        if (strchr("=,):", end[strspn(end, " ")]) &&
            names(text, word_format("%.*s", (int)(end - name), name).text))
            return true;
    }
    return false;
}

static Word buffer_name(const Analysis *analysis, const OpFacts *step) {
    const PtxModule *module = analysis->code->module;
    const Area *area = &analysis->areas[areas_next(&step->reaches, 0)];
    if (area->variable != NONE)
        return plain_name(module->variables.items[area->variable].name);
    for (int i = 0; i < module->pointer_names.count; i++)
        if (module->pointer_names.items[i].at == area->at)
            return module->pointer_names.items[i].name;
    return (Word){0};
}

/* A method's load of a member has no sign in the text, but its line's code begins with it. */
static bool may_inherit(const PtxModule *module, const Op *op) {
    const PtxInstruction *first = &module->instructions.items[op->instruction];
    if (first->location == NONE || module->locations.items[first->location].line == 0)
        return true;
    for (int i = 0; i < FARTHEST_USE && first > module->instructions.items &&
                    first[-1].location == first->location;
         i++)
        first--;
    return !opcode_is(first->opcode, "ld") || opcode_has(first->opcode, "param");
}

/* The first step of another line that uses what the access loads, or what was made of that on
 * the way. NULL if there is none. */
static const OpFacts *first_use(const Analysis *analysis, int access) {
    enum { MOST_VALUES = 16 };
    const Op *load = analysis->steps[access].op;
    int values[MOST_VALUES], count = 0;
    for (int s = access + 1; s < MIN(analysis->step_count, access + FARTHEST_USE); s++) {
        const Op *op = analysis->steps[s].op;
        bool uses = op->instruction == load->instruction && op->action == DO_READ;
        for (int i = 0; i < count * OP_INPUTS; i++)
            uses |= op->in[i % OP_INPUTS] == values[i / OP_INPUTS];
        if (uses && op->spot.line != load->spot.line && op->instruction != load->instruction &&
            !opcode_is(analysis->code->module->instructions.items[op->instruction].opcode, "mov"))
            return &analysis->steps[s];
        if (uses && op->out != ZERO && count < MOST_VALUES)
            values[count++] = op->out;
    }
    return NULL;
}

/* A variable, unlike what a pointer leads to, is loaded by its name alone. */
static bool loads_by_name(const Analysis *analysis, const OpFacts *load, Excerpt text) {
    bool is_variable = analysis->areas[areas_next(&load->reaches, 0)].variable != NONE;
    return (is_variable || may_load(text)) && names(text, buffer_name(analysis, load).text);
}

/* The use's own line, or the nearest before it, that loads from the buffer by name. Or 0. */
static int line_of_load(const Mover *mover, const OpFacts *load, int use) {
    int inherited = load->op->spot.line;
    int first = inherited < use ? MAX(inherited + 1, use - FARTHEST_LINE) : use;
    for (int line = use; line >= first; line--)
        if (loads_by_name(mover->analysis, load, statement_at(mover, line)))
            return line;
    return 0;
}

static Spot true_spot(Mover *mover, int access) {
    const Analysis *analysis = mover->analysis;
    const OpFacts *load = &analysis->steps[access];
    Excerpt text = statement_at(mover, load->op->spot.line);
    bool is_own = may_load(text) || loads_by_name(analysis, load, text) ||
                  !may_inherit(analysis->code->module, load->op) || names_reference(mover, text);
    const OpFacts *use = is_own ? NULL : first_use(analysis, access);
    if (!use)
        return load->op->spot;
    int line = line_of_load(mover, load, use->op->spot.line);
    if (line > 0)
        return line == use->op->spot.line ? use->op->spot : (Spot){line, 0};
    const Block *blocks = analysis->graph.blocks.items;
    if (blocks[use->block].loop == blocks[load->block].loop)
        return load->op->spot; /* nothing shows that it was hoisted */
    if (mover->guessed_line == 0)
        mover->guessed_line = use->op->spot.line;
    return use->op->spot;
}

static void move_load(Mover *mover, int access) {
    const Analysis *analysis = mover->analysis;
    int instruction = analysis->steps[access].op->instruction;
    Spot spot = true_spot(mover, access);
    for (int s = access;
         s < analysis->step_count && analysis->steps[s].op->instruction == instruction; s++)
        analysis->steps[s].op->spot = spot;
}

static bool is_plain_load(const Analysis *analysis, const OpFacts *step) {
    return step->op->action == DO_ACCESS &&
           analysis->code->accesses.items[step->op->target].op == OP_LOAD &&
           (analysis_reaches(analysis, step, STATE_GLOBAL) ||
            analysis_reaches(analysis, step, STATE_SHARED));
}

bool kernel_place_hoisted_loads(Kernel *kernel, Analysis *analysis, Error *error) {
    Mover mover = {.analysis = analysis, .source = kernel->source};
    bool done = true;
    for (const char *at = kernel->source; done && *at; at += *at == '\n') {
        done = LIST_ADD(mover.lines, at);
        at += strcspn(at, "\n");
    }
    for (int s = 0; done && s < analysis->step_count; s++)
        if (is_plain_load(analysis, &analysis->steps[s]))
            move_load(&mover, s);
    free((void *)mover.lines.items);
    if (done && mover.guessed_line > 0)
        done =
            LIST_ADD(kernel->assumptions,
                     phrase_format("The compiler gave a load no line, so it is shown at line %d, "
                                   "which uses its value.",
                                   mover.guessed_line));
    return done || error_no_memory(error);
}
