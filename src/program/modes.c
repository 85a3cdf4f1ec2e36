#include "coalex/program/modes.h"

const char *const space_names[SPACE_COUNT] = {"global", "shared", "local"};
const char *const memory_op_names[3] = {"load", "store", "atomic"};

const CacheModeInfo cache_modes[CACHE_MODE_COUNT] = {
    [CACHE_DEFAULT] = {"default", "default", "", true, true, false, 0},
    [CACHE_CA] = {"ca", "keep in L1 (.ca)", ".ca", true, false, false, 0},
    [CACHE_CG] = {"cg", "bypass L1 (.cg)", ".cg", true, true, true, 0},
    [CACHE_CS] = {"cs", "evict first (.cs)", ".cs", true, true, false, 0},
    [CACHE_NC] = {"nc", "read-only (.nc)", ".nc", true, false, false, 0},
    [CACHE_NO_ALLOCATE] = {"no-allocate", "no-allocate in L1", ".L1::no_allocate", true, false,
                           true, 70},
    [CACHE_CV] = {"cv", "fetch again (.cv)", ".cv", true, false, true, 0},
    [CACHE_WB] = {"wb", "write back (.wb)", ".wb", false, true, false, 0},
    [CACHE_WT] = {"wt", "write through (.wt)", ".wt", false, true, false, 0},
};

bool cache_mode_suits(CacheMode mode, MemoryOp op) {
    if (op == OP_ATOMIC)
        return mode == CACHE_DEFAULT;
    return op == OP_LOAD ? cache_modes[mode].for_loads : cache_modes[mode].for_stores;
}

Phrase cache_mode_list(MemoryOp op) {
    Phrase list = {0};
    for (CacheMode mode = 0; mode < CACHE_MODE_COUNT; mode++)
        if (cache_mode_suits(mode, op))
            phrase_add_item(&list, "%s", cache_modes[mode].name);
    return list;
}

bool modes_available(CacheMode mode, int prefetch, int arch, Error *error) {
    int largest_prefetch = arch >= 80 ? 256 : arch >= 75 ? 128 : 0;
    if (arch < cache_modes[mode].first_arch)
        return error_input(error,
                           "cache %s needs compute capability %.1f and this GPU has %.1f; cg also "
                           "bypasses L1",
                           cache_modes[mode].name, cache_modes[mode].first_arch / 10.0,
                           arch / 10.0);
    return prefetch <= largest_prefetch ||
           error_input(error,
                       "prefetch %d needs compute capability %s and this GPU has %.1f; valid "
                       "values are none%s",
                       prefetch, prefetch == 256 ? "8.0" : "7.5", arch / 10.0,
                       largest_prefetch ? ", 64, 128" : "");
}

int widest_access(Space space, int arch) {
    return space == SPACE_GLOBAL && arch >= 100 ? 32 : 16;
}
