#pragma once

#include "coalex/rewrite/fix.h"
#include "coalex/warp/launch.h"

/* Adds the fixes that take one further step from one of the list. */
typedef struct {
    Fixes *fixes;
    int parent;
    unsigned skipped; /* a bit for each kind */
    const Hardware *hardware;
} Proposer;

static inline const Setting *proposer_setting(const Proposer *proposer) {
    return &proposer->fixes->items[proposer->parent].setting;
}

/* That the GPU holds at once, at most. */
static inline int64_t proposer_resident_threads(const Proposer *proposer) {
    const int64_t threads_of_sm = 2048;
    return proposer->hardware->multiprocessors * threads_of_sm;
}

/* Rows of threads that one warp spans. Each needs a word of padding in a shared tile's rows. */
static inline int rows_in_warp(const int64_t block[3]) {
    return block[1] > 1 && block[0] < WARP_LANES ? WARP_LANES / (int)block[0] : 1;
}

/* Whether there is room, and no earlier step was of this kind. */
bool proposer_wants(const Proposer *proposer, FixKind kind);
/* Takes over `pattern`, which may be NULL. Drops a fix that is not wanted, or is listed already,
 * and then gives NULL. */
Fix *proposer_add(Proposer *proposer, FixKind kind, Word step, const Setting *setting,
                  Pattern *pattern);
/* The same for a variant of the parent's pattern, which is dropped if it does not parse or bind, as
 * when a name clashes. `text` may be NULL. */
void proposer_add_text(Proposer *proposer, FixKind kind, Word step, const char *text,
                       const Bindings *params);
/* `rewrite` with the comments of the launch's pattern. The caller frees it. */
char *fix_with_comments(const char *rewrite, const Launch *launch, Error *error);
/* The fixes that pad or swizzle a pattern's shared arrays. */
void propose_bank_layouts(Proposer *proposer, const Launch *launch);
/* Elements after each shared row that part the lanes of a kernel's worst bank conflict, or 0. */
int needed_padding(const Proposer *proposer);
void propose_kernel_fixes(Proposer *proposer);
