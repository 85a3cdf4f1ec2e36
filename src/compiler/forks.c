/* Lanes that part at a branch do not meet where their paths do, but only where the assembler has
 * them wait. A fork is a branch whose two sides can come to one access without that. */
#include "forks.h"

#include <stdlib.h>
#include <string.h>

enum { MOST_WORK = 50000000, BOTH_SIDES = 3, HAVE_WAITED = 4 };

typedef struct {
    int first, last;
} Range;

typedef struct {
    const Sass *sass;
    int count;
    int64_t work;
    int *stack;
    unsigned char *sides; /* for each instruction, a bit for each side that reaches it */
    bool *waits;          /* where the present branch's sides wait for each other */
    uint64_t *apart;

    int fork_lines[MOST_FORKS], fork_count;
} Search;

static bool ends_search(SassKind kind) {
    return kind == SASS_END || kind == SASS_SWITCH || kind == SASS_GATHER;
}

static void spread_side(Search *search, int start, int side, Range range) {
    int depth = 0;
    search->stack[depth++] = start;
    while (depth > 0) {
        int at = search->stack[--depth];
        if (at < range.first || at > range.last || search->sides[at] >> side & 1)
            continue;
        search->sides[at] |= (unsigned char)(1 << side);
        search->work++;
        SassKind kind = search->sass[at].kind;
        if (ends_search(kind) || search->waits[at])
            continue;
        if (kind == SASS_JUMP || kind == SASS_BRANCH)
            search->stack[depth++] = at + search->sass[at].target;
        if (kind != SASS_JUMP)
            search->stack[depth++] = at + 1;
    }
}

static void spread(Search *search, int branch, Range range) {
    memset(search->sides + range.first, 0, (size_t)(range.last - range.first) + 1);
    spread_side(search, branch + 1, 0, range);
    spread_side(search, branch + search->sass[branch].target, 1, range);
}

/* The sides wait at the end of each region around the branch, unless one of them leaves it. */
static void find_waits(Search *search, int branch) {
    memset(search->waits, 0, (size_t)search->count * sizeof *search->waits);
    for (int open = 0; open < branch; open++) {
        int close = open + search->sass[open].target;
        if (search->sass[open].kind != SASS_OPEN || close <= branch || close >= search->count)
            continue;
        spread(search, branch, (Range){open, close});
        search->waits[close] = search->sides[close] == BOTH_SIDES;
    }
}

/* The copies of one line are one fork. 0 if it is none. */
static uint64_t fork_of(const Search *search, int line) {
    for (int fork = 0; fork < search->fork_count; fork++)
        if (search->fork_lines[fork] == line)
            return UINT64_C(1) << fork;
    return 0;
}

/* Where one side comes without having waited, it may also find lanes of the other that have. */
static void add_those_that_waited(Search *search) {
    for (int at = 0; at < search->count; at++) {
        const Sass *sass = &search->sass[at];
        if (!search->waits[at] && !(search->sides[at] & HAVE_WAITED))
            continue;
        int target = at + sass->target;
        if ((sass->kind == SASS_JUMP || sass->kind == SASS_BRANCH) && target > at &&
            target < search->count)
            search->sides[target] |= HAVE_WAITED;
        if (sass->kind != SASS_JUMP && !ends_search(sass->kind))
            search->sides[at + 1] |= HAVE_WAITED;
    }
}

static bool is_apart(const Search *search, int at) {
    return __builtin_popcount(search->sides[at]) > 1;
}

static void examine(Search *search, int branch) {
    find_waits(search, branch);
    spread(search, branch, (Range){0, search->count - 1});
    add_those_that_waited(search);
    search->work += search->count;
    bool is_fork = false;
    for (int at = 0; at < search->count; at++)
        is_fork |= is_apart(search, at) && search->sass[at].kind == SASS_ACCESS;
    if (!is_fork)
        return;
    int line = search->sass[branch].line;
    if (!fork_of(search, line) && search->fork_count < MOST_FORKS)
        search->fork_lines[search->fork_count++] = line;
    uint64_t fork = fork_of(search, line);
    for (int at = 0; at < search->count; at++)
        if (is_apart(search, at))
            search->apart[at] |= fork;
}

/* The assembler's own routines, such as that for a division, leave their regions but reach no
 * memory. */
static bool leads_to_access(Search *search, int start) {
    Range all = {0, search->count - 1};
    if (search->work >= MOST_WORK)
        return true;
    memset(search->waits, 0, (size_t)search->count * sizeof *search->waits);
    memset(search->sides, 0, (size_t)search->count);
    spread_side(search, start, 0, all);
    search->work += search->count;
    for (int at = 0; at < search->count; at++)
        if (search->sides[at] && search->sass[at].kind == SASS_ACCESS)
            return true;
    return false;
}

static void find_all(Search *search, MachineCode *code) {
    for (int at = 0; at < search->count; at++) {
        const Sass *sass = &search->sass[at];
        code->tangled = code->tangled || sass->kind == SASS_SWITCH ||
                        (sass->kind == SASS_LEAVE && leads_to_access(search, at));
        if (sass->kind == SASS_BRANCH && sass->line >= FIRST_MARKED_LINE &&
            search->work < MOST_WORK)
            examine(search, at);
    }
}

static bool is_listed(const Sass *sass) {
    return (sass->kind == SASS_ACCESS || sass->kind == SASS_BRANCH) &&
           sass->line >= FIRST_MARKED_LINE;
}

/* A jump of the assembler's own goes back from a slow path that it has put last. */
static bool ends_loop(const Sass *sass) {
    return sass->target <= 0 && (sass->kind == SASS_BRANCH ||
                                 (sass->kind == SASS_JUMP && sass->line >= FIRST_MARKED_LINE));
}

/* It goes backwards, and so meets each loop's end first. */
static void list_instructions(Search *search, MachineCode *code) {
    int *ends = search->stack, depth = 0;
    for (int at = 0; at < search->count; at++)
        if (is_listed(&search->sass[at]) && code->instruction_count++ == 0)
            ends[0] = at - 1;
    int place = code->instruction_count;
    for (int at = search->count - 1; at >= 0; at--) {
        const Sass *sass = &search->sass[at];
        while (depth > 0 && at < ends[depth] + search->sass[ends[depth]].target)
            depth--;
        if (ends_loop(sass))
            ends[++depth] = at;
        if (is_listed(sass))
            code->instructions[--place] = (MachineInstruction){.line = sass->line,
                                                               .width = sass->width,
                                                               .fork = fork_of(search, sass->line),
                                                               .apart = search->apart[at],
                                                               .loop = ends[depth] - ends[0],
                                                               .depth = depth,
                                                               .is_local = sass->is_local};
    }
}

bool forks_find(const Sass *sass, int count, MachineCode *code, Error *error) {
    size_t room = (size_t)count + 2;
    Search search = {.sass = sass, .count = count};
    search.stack = calloc(room, sizeof *search.stack);
    search.sides = calloc(room, sizeof *search.sides);
    search.waits = calloc(room, sizeof *search.waits);
    search.apart = calloc(room, sizeof *search.apart);
    code->instructions = calloc(room, sizeof *code->instructions);
    bool found = search.stack && search.sides && search.waits && search.apart && code->instructions;
    if (found) {
        find_all(&search, code);
        list_instructions(&search, code);
    }
    free(search.stack);
    free(search.sides);
    free(search.waits);
    free(search.apart);
    return found || error_no_memory(error);
}
