/* Loads that the machine code makes less often than the PTX does. The assembler moves one out of a
 * loop, or unrolls the loop and lets a turn take what another has loaded, as in a[k] + a[k + 2].
 * Where its copies lie tells which, and it gets a guard that holds in the turns that make it. */
#include "code.h"

#include <stdlib.h>
#include <sys/param.h>

enum { MOST_WORK = 50000000 /* operations looked at; only a hostile file comes near */ };

/* A load makes its request in `copies` of each `turns`, or with 0 turns only in the first. */
typedef struct {
    int copies, turns;
    int credit; /* a register: how near the next request is */
} Share;

typedef struct {
    Code *code;
    const Assembly *assembly;
    int *label_at;
    int *loop_of;  /* for each operation in a loop with shares, 1 + its first; otherwise 0 */
    Share *shares; /* for each operation */
} Search;

/* `first` is a loop's label, and `last` the branch back to it. Tells whether it gave a share. */
typedef bool ShareFinder(Search *search, int first, int last);

/* It has no copies unless the operation is a load or store that the machine code has. */
static LoopCopies copies_of(const Code *code, int at) {
    const Op *op = &code->ops.items[at];
    return op->action == DO_ACCESS ? code->accesses.items[op->target].in_loop : (LoopCopies){0};
}

/* False if it cannot take one. */
static bool give_share(Search *search, int at, int copies, int turns) {
    const Op *op = &search->code->ops.items[at];
    if (search->code->accesses.items[op->target].op != OP_LOAD || op->flags & FLAG_NEGATED)
        return false;
    search->shares[at] = (Share){copies, turns, code_register(search->code)};
    return true;
}

/* Copies then differ for other reasons too, such as a version for each side of a test. */
static bool has_inner_branch(const Search *search, int first, int last, int with_flags) {
    for (int at = last - 1; at > first; at--) {
        const Op *op = &search->code->ops.items[at];
        if (search->loop_of[at] ||
            (op->action == DO_BRANCH && search->label_at[op->target] <= last &&
             (op->flags & with_flags) == with_flags))
            return true;
    }
    return false;
}

static bool find_hoisted(Search *search, int first, int last) {
    if (has_inner_branch(search, first, last, FLAG_ASSEMBLED))
        return false;
    int depth = 0;
    for (const Op *op = &search->code->ops.items[first]; op <= &search->code->ops.items[last]; op++)
        if (op->action == DO_BRANCH && op->flags & FLAG_ASSEMBLED)
            depth = MAX(depth, search->assembly->instructions[op->instruction].in_loop.depth);
    bool found = false;
    for (int at = first; at < last; at++) {
        LoopCopies own = copies_of(search->code, at);
        if (own.copies > 0 && own.depth < depth)
            found |= give_share(search, at, 1, 0);
    }
    return found;
}

/* How many turns of the loop make one of the machine code's. A load may also list its neighbours'
 * copies, so a store that was not merged tells it better. */
static LoopCopies unrolling_of(const Code *code, int first, int last) {
    LoopCopies most = {0};
    for (int at = first; at < last; at++) {
        LoopCopies own = copies_of(code, at);
        if (own.depth > most.depth || (own.depth == most.depth && own.copies > most.copies))
            most = own;
    }
    for (int at = first; at < last; at++) {
        LoopCopies own = copies_of(code, at);
        if (own.loop != most.loop || own.copies <= 1)
            continue;
        const Access *access = &code->accesses.items[code->ops.items[at].target];
        if (access->op == OP_STORE && access->width == access->named_width)
            return own;
    }
    return most;
}

static bool find_kept(Search *search, int first, int last) {
    if (has_inner_branch(search, first, last, 0))
        return false;
    LoopCopies turns = unrolling_of(search->code, first, last);
    bool found = false;
    for (int at = first; at < last; at++) {
        LoopCopies own = copies_of(search->code, at);
        if (own.loop == turns.loop && own.copies > 0 && own.copies < turns.copies)
            found |= give_share(search, at, own.copies, turns.copies);
    }
    return found;
}

/* Sets the credits of a loop's loads: as it is entered, or else as a turn ends. */
static void set_credits(const Search *search, int loop, bool enters) {
    for (int at = loop - 1; search->loop_of[at] == loop; at++) {
        const Share *share = &search->shares[at];
        if (!share->credit || (!enters && share->turns > 0))
            continue;
        int credit = enters ? code_constant(search->code, (uint64_t)(share->turns - 1)) : ZERO;
        code_compute(search->code, (Op){.action = DO_MOVE, .out = share->credit, .in = {credit}});
    }
}

/* Returns the predicate of whether it makes its request. */
static int take_turn(Code *code, const Share *share) {
    if (share->turns == 0)
        return code_compute(
            code, (Op){.action = DO_COMPARE, .mode = LESS | GREATER, .in = {share->credit}});
    int turns = code_constant(code, (uint64_t)share->turns),
        copies = code_constant(code, (uint64_t)share->copies);
    int earned = code_compute(code, (Op){.action = DO_ADD, .in = {share->credit, copies}});
    int runs = code_compute(
        code, (Op){.action = DO_COMPARE, .mode = GREATER | EQUAL, .in = {earned, turns}});
    int left = code_compute(code, (Op){.action = DO_SUBTRACT, .in = {earned, turns}});
    code_compute(code, (Op){.action = DO_SELECT, .out = share->credit, .in = {left, earned, runs}});
    return runs;
}

static int both(Code *code, int guard, int predicate) {
    if (!guard)
        return predicate;
    return code_compute(code, (Op){.action = DO_LOGIC, .mode = DO_AND, .in = {guard, predicate}});
}

static void add_guards(const Search *search) {
    Code *code = search->code, old = *code;
    code->ops.items = NULL;
    code->ops.count = code->ops.capacity = 0;
    for (int at = 0; at < old.ops.count; at++) {
        Op op = old.ops.items[at];
        int loop = search->loop_of[at];
        int entered = op.action == DO_BRANCH ? search->loop_of[search->label_at[op.target]] : 0;
        if (loop == at + 1)
            set_credits(search, loop, true);
        if (entered && (entered != loop || search->loop_of[at + 1] != loop))
            set_credits(search, entered, entered != loop);
        if (search->shares[at].credit)
            op.guard = both(code, op.guard, take_turn(code, &search->shares[at]));
        code_add_op(code, op);
    }
    free(old.ops.items);
}

/* False if no loop has shares. */
static bool mark_loops(Search *search, ShareFinder *find) {
    bool found = false;
    int64_t work = 0;
    for (int last = 0; last < search->code->ops.count && work < MOST_WORK; last++) {
        const Op *op = &search->code->ops.items[last];
        int first = op->action == DO_BRANCH ? search->label_at[op->target] : last;
        work += MAX(last - first, 0);
        if (first >= last || !find(search, first, last))
            continue;
        for (int at = first; at <= last; at++)
            search->loop_of[at] = first + 1;
        found = true;
    }
    return found;
}

static void follow(Code *code, const Assembly *assembly, ShareFinder *find) {
    size_t count = (size_t)code->ops.count + 1;
    Search search = {code, assembly, code_label_places(code), calloc(count, sizeof(int)),
                     calloc(count, sizeof(Share))};
    code->exhausted |= !search.label_at || !search.loop_of || !search.shares;
    if (!code->exhausted && mark_loops(&search, find))
        add_guards(&search);
    free(search.label_at);
    free(search.loop_of);
    free(search.shares);
}

void code_follow_loops(Code *code, const Assembly *assembly) {
    /* Each phase of an unrolled loop starts its turns anew; a hoisted load precedes them all. */
    follow(code, assembly, find_hoisted);
    code_follow_unrolling(code);
    follow(code, assembly, find_kept);
}
