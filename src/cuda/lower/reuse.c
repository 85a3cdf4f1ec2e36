/* When the assembler unrolls a loop, one iteration may take a value that another has loaded, as in
 * a[k] + a[k + 2]. Such a load has fewer copies in the machine code's loop than the rest, and here
 * makes its request in only that share of its turns. */
#include "code.h"

#include <stdlib.h>

#define ONLY_ONCE (UINT64_C(1) << 48) /* as a number of turns */

/* In `copies` of each `turns`. The register holds the credit that it has towards the next. */
typedef struct {
    uint64_t copies, turns;
    int credit;
} Share;

typedef struct {
    Code *code;
    int *label_at;
    int *loop_of;  /* for each operation, where the loop with shares that it is in begins; else 0 */
    Share *shares; /* for each operation */
} Search;

static const Access *access_of(const Code *code, int at) {
    const Op *op = &code->ops.items[at];
    return op->action == DO_ACCESS ? &code->accesses.items[op->target] : NULL;
}

/* Otherwise copies differ for other reasons, such as a version for each side of a test. */
static bool is_straight(const Search *search, int first, int last) {
    for (int at = last - 1; at > first; at--) {
        const Op *op = &search->code->ops.items[at];
        if (op->action == DO_BRANCH && search->label_at[op->target] <= last)
            return false;
        if (op->action == DO_ACCESS && op->guard)
            return false;
        if (op->action >= DO_SHUFFLE && op->action <= DO_REDUCE)
            return false;
    }
    return true;
}

static bool is_plain(const Access *access) {
    return access && access->op != OP_ATOMIC && access->in_loop.copies > 0;
}

static LoopCopies fullest_copies(const Code *code, int first, int last) {
    LoopCopies fullest = {0};
    for (int at = first; at < last; at++) {
        const Access *access = access_of(code, at);
        if (!is_plain(access))
            continue;
        LoopCopies own = access->in_loop;
        if (own.depth > fullest.depth ||
            (own.depth == fullest.depth && own.copies > fullest.copies))
            fullest = own;
    }
    return fullest;
}

static void find_shares(Search *search, int first, int last) {
    LoopCopies fullest = fullest_copies(search->code, first, last);
    bool found = false;
    for (int at = first; at < last; at++) {
        const Access *access = access_of(search->code, at);
        if (!is_plain(access) || access->op != OP_LOAD)
            continue;
        LoopCopies own = access->in_loop;
        if (own.depth < fullest.depth)
            search->shares[at] = (Share){1, ONLY_ONCE, code_register(search->code)};
        else if (own.loop == fullest.loop && own.copies < fullest.copies)
            search->shares[at] = (Share){(uint64_t)own.copies, (uint64_t)fullest.copies,
                                         code_register(search->code)};
        found |= search->shares[at].credit != ZERO;
    }
    for (int at = first; found && at <= last; at++)
        search->loop_of[at] = first + 1;
}

/* Each load makes its request in the first turn. */
static void begin_turns(const Search *search, const Code *old, int loop) {
    for (int at = loop - 1; at < old->ops.count && search->loop_of[at] == loop; at++) {
        const Share *share = &search->shares[at];
        if (share->credit)
            code_compute(search->code, (Op){.action = DO_MOVE,
                                            .out = share->credit,
                                            .in = {code_constant(search->code, share->turns - 1)}});
    }
}

/* Returns the predicate of whether it makes its request. */
static int take_turn(Code *code, const Share *share) {
    int turns = code_constant(code, share->turns), copies = code_constant(code, share->copies);
    int earned = code_compute(code, (Op){.action = DO_ADD, .in = {share->credit, copies}});
    int runs = code_compute(
        code, (Op){.action = DO_COMPARE, .mode = GREATER | EQUAL, .in = {earned, turns}});
    int left = code_compute(code, (Op){.action = DO_SUBTRACT, .in = {earned, turns}});
    code_compute(code, (Op){.action = DO_SELECT, .out = share->credit, .in = {left, earned, runs}});
    return runs;
}

static void rewrite(const Search *search) {
    Code *code = search->code, old = *code;
    code->ops.items = NULL;
    code->ops.count = code->ops.capacity = 0;
    for (int at = 0; at < old.ops.count; at++) {
        Op op = old.ops.items[at];
        int loop = search->loop_of[at];
        int entered = op.action == DO_BRANCH ? search->loop_of[search->label_at[op.target]] : 0;
        if (loop == at + 1)
            begin_turns(search, &old, loop);
        if (entered && entered != loop)
            begin_turns(search, &old, entered);
        if (search->shares[at].credit)
            op.guard = take_turn(code, &search->shares[at]);
        code_add_op(code, op);
    }
    free(old.ops.items);
}

void code_follow_reuse(Code *code) {
    size_t count = (size_t)code->ops.count + 1;
    Search search = {code, code_label_places(code), calloc(count, sizeof(int)),
                     calloc(count, sizeof(Share))};
    code->exhausted |= !search.label_at || !search.loop_of || !search.shares;
    if (!code->exhausted) {
        for (int last = 0; last < code->ops.count; last++) {
            const Op *op = &code->ops.items[last];
            int first = op->action == DO_BRANCH ? search.label_at[op->target] : last;
            if (first < last && is_straight(&search, first, last))
                find_shares(&search, first, last);
        }
        rewrite(&search);
    }
    free(search.label_at);
    free(search.loop_of);
    free(search.shares);
}
