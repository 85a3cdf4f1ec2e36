#include "guess_block.h"

#include "plan.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

#define TILE_NAMES "@(*tile*|TS|TW)"

enum { USUAL_THREADS = 256 };

static void offer(Candidates *candidates, int64_t x, int64_t y, int64_t z) {
    if (x >= 1 && y >= 1 && x <= MOST_BLOCK_THREADS && y <= MOST_BLOCK_THREADS &&
        x * y * z <= MOST_BLOCK_THREADS && candidates->count < MOST_CANDIDATES)
        memcpy(candidates->shapes[candidates->count++], (int64_t[]){x, y, z},
               sizeof *candidates->shapes);
}

static bool is_named_like(const Instance *instance, int symbol, const char *pattern) {
    const CToken *name = &instance->question->unit.symbols.items[symbol].token;
    return instance->named[symbol] && is_like(pattern, spelling(name).text);
}

/* The first template argument or constant of the kernel whose name fits, or 0. */
static int64_t named_size(const Instance *instance, const Scope *scope, const char *pattern) {
    const Findings *findings = &instance->survey->findings;
    int64_t value = 0;
    for (int i = 0; i < instance->call->template_arguments.count; i++) {
        const TemplateArgument *argument = &instance->call->template_arguments.items[i];
        if (is_like(pattern, argument->name) &&
            (scope_choice(scope, argument->name, &value) || template_integer(argument, &value)))
            return value;
    }
    const Overrides *given =
        &instance->survey->overrides; /* among them, those that the file lacks */
    for (int i = 0; i < given->count; i++)
        if (is_named_like(instance, given->items[i].symbol, pattern))
            return given->items[i].value;
    for (int i = 0; i < findings->constants.count; i++) {
        const KnownConstant *constant = &findings->constants.items[i];
        if (is_named_like(instance, constant->symbol, pattern))
            return constant->value;
    }
    return 0;
}

/* A loop such as `k < TILE; k += ROWS` steps down its tile by the block's height, and so does one
 * up to the number `height`. Otherwise 0. */
static int64_t tile_step(const Instance *instance, const Scope *scope, int64_t height) {
    const Unit *unit = &instance->question->unit;
    if (instance->survey->ptx)
        return 0;
    TokenRun code = unit->declarations.items[instance->call->declaration].tokens;
    for (const CToken *bound = unit->tokens.items + code.from;
         bound + 5 < unit->tokens.items + code.to; bound++) {
        if (!is_mark(bound + 1, ';') || !are_marks(bound + 3, "+="))
            continue;
        if (bound[5].kind == C_NAME && is_like(TILE_NAMES, spelling(bound).text))
            return named_size(instance, scope, spelling(bound + 5).text);
        if (height > 0 && strtoll(spelling(bound).text, NULL, 10) == height)
            return strtoll(spelling(bound + 5).text, NULL, 10);
    }
    return 0;
}

/* With blockDim and the arguments at zero, only a number in the code can tell them. */
static int64_t written_threads(const Instance *instance, int axis) {
    double threads = plan_reach(instance, &(KernelPlan){0}).threads[axis];
    return threads > 1 && threads <= MOST_BLOCK_THREADS ? (int64_t)threads : 0;
}

Candidates block_candidates(const Instance *instance, const KernelChoices *choices,
                            const int64_t known[3], bool is_certain) {
    const KernelFacts *facts = kernel_facts(instance->kernel);
    Scope scope = instance_scope(instance, choices);
    const PtxEntry *entry = facts->entry;
    const bool *uses = instance->uses_thread;
    Candidates blocks = {0};
    offer(&blocks, known[0], known[1], known[2]);
    if (is_certain)
        return blocks;
    int64_t x =
        named_size(instance, &scope, "*@(block|thread|tile|dim|size|B)?(s)?(_)@(x|w|width)");
    int64_t y = named_size(
        instance, &scope, "*@(@(block|thread|tile|dim|size|B)?(s)?(_)@(y|h|height)|block?(_)rows)");
    int64_t side = named_size(
        instance, &scope,
        "@(*block*(_)@(size|dim|width)|*threads*|*thread?(_)@(n|num|count)|?(k)block|BS|NT|TPB)");
    int64_t tile = named_size(instance, &scope, TILE_NAMES);
    offer(&blocks, entry->required_block[0], entry->required_block[1], entry->required_block[2]);
    bool has_shared = facts->uses_dynamic_shared || facts->static_shared_bytes > 0;
    /* A group's thread_rank reads all three, whatever the block's shape. */
    bool has_rank = uses[2] && !instance->uses_block[2];
    if (uses[2] && !has_rank) {
        offer(&blocks, 8, 8, 4);
        offer(&blocks, 4, 4, 4);
    } else if (uses[1] && (!has_rank || instance->uses_block[1])) {
        offer(&blocks, x ? x : MAX(tile, side), y ? y : tile_step(instance, &scope, 0), 1);
        offer(&blocks, side, side, 1);
        offer(&blocks, tile, tile, 1);
        int64_t width = written_threads(instance, 0), height = written_threads(instance, 1);
        offer(&blocks, width, tile_step(instance, &scope, height), 1);
        offer(&blocks, has_shared || width * height <= USUAL_THREADS ? width : 0, height, 1);
        offer(&blocks, has_shared && instance->uses_block[1] ? 16 : 0, 16, 1);
        offer(&blocks, 32, 8, 1);
        offer(&blocks, 16, 16, 1);
        offer(&blocks, 8, 8, 1);
        offer(&blocks, instance->uses_block[1] ? WARP_LANES : 0, 1, 1);
        offer(&blocks, 4, 4, 1);
    } else {
        offer(&blocks, entry->most_threads, 1, 1);
        bool fills_square = side <= WARP_LANES &&
                            facts->static_shared_bytes >= side * side * (int64_t)sizeof(float);
        offer(&blocks, fills_square ? side * side : 0, 1, 1);
        offer(&blocks, side ? side : x, 1, 1);
        offer(&blocks, facts->static_shared_bytes > 0 && tile >= WARP_LANES ? tile : 0, 1, 1);
        /* A larger number may stand for several elements of each thread. */
        int64_t width = written_threads(instance, 0);
        offer(&blocks, width >= WARP_LANES && width < USUAL_THREADS ? width : 0, 1, 1);
        for (int threads = USUAL_THREADS; threads >= WARP_LANES / 2; threads /= 2)
            offer(&blocks, uses[0] ? threads : 1, 1, 1);
        offer(&blocks, uses[0] ? 2 * USUAL_THREADS : WARP_LANES, 1, 1);
        offer(&blocks, MOST_BLOCK_THREADS, 1, 1);
    }
    return blocks;
}
