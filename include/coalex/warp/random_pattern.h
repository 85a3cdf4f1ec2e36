/* Seeded random patterns, for checking the model against a GPU. */
#pragma once

#include "coalex/warp/pattern.h"

/* The text of a valid pattern with an active lane, small enough to count exactly. A seed gives the
 * same text on any machine, less the modes that compute capability `arch` (times ten) lacks.
 * The caller frees it. NULL without memory. */
char *random_pattern_text(int64_t seed, int arch, Error *error);
/* The same pattern with the banks left to its shared accesses of one `op`: one warp runs at a time
 * while the others wait at a barrier, and every other access is switched off. */
char *random_pattern_alone_text(int64_t seed, MemoryOp op, int arch, Error *error);
/* Half of any four seeds in a row give a pattern with shared memory. */
bool random_pattern_uses_shared(int64_t seed);
