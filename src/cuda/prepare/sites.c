/* Gathers the copies of each access that the user wrote into one site. The compiler gives only the
 * statement's place, so a statement's accesses differ by their buffer, direction and width. */
#include "compiled.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* With too many sites, those that differ only in place are merged. */
typedef enum { BY_STATEMENT, BY_LINE, BY_BUFFER, GRAIN_COUNT } Grain;

enum { LONGEST_TEXT = 200 };

static const StateSpace state_of_space[SPACE_COUNT] = {STATE_GLOBAL, STATE_SHARED, STATE_LOCAL};

typedef struct {
    KernelSite site;
    PtxLocation key;
    int column, number;
    int instructions;
} Found;

typedef struct {
    Analysis *analysis;
    bool has_lines;
    Grain grain;
    Found found[MAX_SITES];
    int count;
} Search;

/* Where sites name lines of the PTX, its .loc lines still tell which are copies. */
static PtxLocation key_of(const Search *search, const Op *op) {
    const PtxModule *module = search->analysis->code->module;
    int location = module->instructions.items[op->instruction].location;
    PtxLocation key = {.line = op->spot.line, .column = op->spot.column};
    if (!search->has_lines && location != NONE && module->locations.items[location].line > 0)
        key = module->locations.items[location];
    if (search->grain >= BY_LINE)
        key.column = 0;
    if (search->grain >= BY_BUFFER)
        key.file = key.line = 0;
    return key;
}

static bool are_copies(const Found *a, const Found *b) {
    const Site *x = &a->site.site, *y = &b->site.site;
    return a->key.line == b->key.line && a->key.column == b->key.column &&
           a->key.file == b->key.file && x->space == y->space && x->op == y->op &&
           x->kind == y->kind && x->width == y->width && x->cache == y->cache &&
           x->prefetch == y->prefetch &&
           memcmp(&a->site.reaches, &b->site.reaches, sizeof(Areas)) == 0;
}

/* NONE if there is no room for another. */
static int site_for(Search *search, const OpFacts *step, Space space) {
    const Analysis *analysis = search->analysis;
    const Op *op = step->op;
    const Access *access = &analysis->code->accesses.items[op->target];
    Found wanted = {.key = key_of(search, op), .column = op->spot.column, .number = search->count};
    wanted.site.site = (Site){.space = space,
                              .op = access->op,
                              .kind = access->kind,
                              .width = access->width,
                              .pieces = 1,
                              .line = op->spot.line,
                              .depth = 1};
    if (space == SPACE_GLOBAL) {
        wanted.site.site.cache = access->cache;
        wanted.site.site.prefetch = access->prefetch;
        wanted.site.takes_mode =
            opcode_takes_mode(analysis->code->module->instructions.items[op->instruction].opcode);
    }
    EACH_AREA(area, &step->reaches) {
        if (analysis->areas[area].space == state_of_space[space])
            areas_add(&wanted.site.reaches, area);
    }
    int site = 0;
    while (site < search->count && !are_copies(&search->found[site], &wanted))
        site++;
    if (site == MAX_SITES)
        return NONE;
    if (site == search->count)
        search->found[search->count++] = wanted;
    search->found[site].instructions++;
    Site *found = &search->found[site].site.site;
    int gate = analysis->values[op->guard].traits | analysis->blocks[step->block].traits;
    found->scattered |= (analysis->values[op->in[0]].traits & TRAIT_DATA) != 0;
    found->gated |= (gate & TRAIT_DATA) != 0;
    return site;
}

static bool gather(Search *search) {
    Analysis *analysis = search->analysis;
    search->count = 0;
    for (int s = 0; s < analysis->step_count; s++) {
        const OpFacts *step = &analysis->steps[s];
        if (step->op->action != DO_ACCESS || !step->needed)
            continue;
        Access *access = &analysis->code->accesses.items[step->op->target];
        for (Space space = 0; space < SPACE_COUNT; space++) {
            access->sites[space] = NONE;
            if (analysis_reaches(analysis, step, state_of_space[space]) &&
                (access->sites[space] = site_for(search, step, space)) == NONE)
                return false;
        }
        access->one_lane &= !(analysis->values[step->op->in[0]].traits & TRAIT_THREAD);
    }
    return true;
}

static int by_line(const void *a, const void *b) {
    const Found *x = a, *y = b;
    if (x->site.site.line != y->site.site.line)
        return x->site.site.line < y->site.site.line ? -1 : 1;
    return x->number - y->number;
}

static const char *statement_on(const char *line, int column) {
    return column > 0 && (size_t)column <= strcspn(line, "\n") ? line + column - 1 : line;
}

/* The rest of its line, with single spaces. Of several statements on a line, the compiler names
 * only the first. */
static void quote(Phrase *text, const char *line) {
    size_t length = strcspn(line, "\n"), at = 0;
    char plain[LONGEST_TEXT + 1];
    size_t count = 0;
    for (; at < length && count < LONGEST_TEXT; at++) {
        if ((line[at] == ';' && strspn(line + at, "; \t\r}") >= length - at) ||
            (line[at] == '/' && line[at + 1] == '/'))
            break;
        if (!strchr(" \t\r", line[at]))
            plain[count++] = line[at];
        else if (count > 0 && plain[count - 1] != ' ')
            plain[count++] = ' ';
    }
    while (count > 0 && strchr("; ", plain[count - 1]))
        count--;
    plain[count] = '\0';
    text_clean_line(text->text, sizeof text->text, plain);
}

static bool subscripts_a_name_twice(const char *statement) {
    const char *end = statement + strcspn(statement, ";");
    for (const char *at = statement; (at = memchr(at, '[', (size_t)(end - at))); at++) {
        const char *name = at;
        while (name > statement && (isalnum((unsigned char)name[-1]) || name[-1] == '_'))
            name--;
        if (name < at && memmem(at, (size_t)(end - at), name, (size_t)(at + 1 - name)))
            return true;
    }
    return false;
}

/* Unless its instructions may all be the unrolled copies of one access. */
static bool is_group(const Found *found, const char *statement, bool may_loop) {
    return found->instructions > 1 && (!may_loop || subscripts_a_name_twice(statement));
}

static bool keep_in_order(Kernel *kernel, Search *search) {
    qsort(search->found, (size_t)search->count, sizeof *search->found, by_line);
    int place[MAX_SITES] = {0}, line = 1;
    const char *text = kernel->source;
    bool may_loop = strstr(text, "for") || strstr(text, "while");
    for (int i = 0; i < search->count; i++) {
        Found *found = &search->found[i];
        for (; line < found->site.site.line; line++) {
            text += strcspn(text, "\n");
            if (!*text)
                break;
            text++;
        }
        const char *statement = found->site.site.line > 0 ? statement_on(text, found->column) : "";
        quote(&found->site.site.text, statement);
        found->site.site.is_group = is_group(found, statement, may_loop);
        place[found->number] = i;
        if (!LIST_ADD(kernel->sites, found->site))
            return false;
    }
    const Code *code = search->analysis->code;
    for (int i = 0; i < code->accesses.count; i++) {
        int *sites = code->accesses.items[i].sites;
        for (Space space = 0; space < SPACE_COUNT; space++)
            if (sites[space] != NONE)
                sites[space] = place[sites[space]];
    }
    return true;
}

bool kernel_find_sites(Kernel *kernel, Analysis *analysis, bool has_lines, Error *error) {
    Search *search = calloc(1, sizeof *search);
    if (!search)
        return error_no_memory(error);
    search->analysis = analysis;
    search->has_lines = has_lines;
    while (search->grain < GRAIN_COUNT && !gather(search))
        search->grain++;
    bool found = search->grain < GRAIN_COUNT ||
                 error_input(error, "the kernel has over %d different accesses", MAX_SITES);
    found = found && (keep_in_order(kernel, search) || error_no_memory(error));
    if (found && search->grain == BY_BUFFER)
        found = LIST_ADD(kernel->assumptions,
                         phrase_format("The kernel has over %d accesses, so all of one kind to one "
                                       "buffer are shown at the line of the first.",
                                       MAX_SITES)) ||
                error_no_memory(error);
    free(search);
    return found;
}
