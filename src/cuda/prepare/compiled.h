/* A kernel as the interpreter runs it. */
#pragma once

#include "cuda/analyse/analysis.h"
#include "cuda/ptx/plain_name.h"

#include <stdatomic.h>

/* Registers that a block's start fills in. */
enum { SLOT_THREAD = 0, SLOT_BLOCK = 3, SLOT_FIRST_FREE = 6 };

typedef struct {
    Site site; /* but for its buffer */
    Areas reaches;
    bool takes_mode; /* the launch's cache mode */
} KernelSite;

struct Kernel {
    atomic_int references;
    const PtxModule *module;
    char *source;
    KernelFacts facts;
    int registers;

    /* The slice. An operation names a register by its slot, constant k by -1 - k, and where a
     * branch leads by the operation's index. A guard of 0 is none. */
    LIST(Op) ops;
    int sorter; /* the first of its operations, which follow the slice's */
    LIST(Value) constants;
    int slot_count;
    Access *accesses;
    int access_count;
    AssembledInstruction *assembled; /* for operations with FLAG_ASSEMBLED */

    Area *areas;
    int area_count;
    int64_t *offsets; /* of the shared and local variables */
    int64_t local_bytes;
    bool reads_shared, reads_local, has_tickets;

    LIST(KernelSite) sites;
    LIST(Uncounted) uncounted;
    LIST(Phrase) assumptions;
};

/* hoisted.c: mends the spots of loads, in a kernel whose source is CUDA. */
bool kernel_place_hoisted_loads(Kernel *kernel, Analysis *analysis, Error *error);
/* sites.c */
bool kernel_find_sites(Kernel *kernel, Analysis *analysis, bool has_lines, Error *error);
/* caveats.c: fills in `uncounted` and `assumptions`. */
bool kernel_find_caveats(Kernel *kernel, Analysis *analysis, const Assembly *assembly,
                         Error *error);
/* emit.c */
bool kernel_emit(Kernel *kernel, const Analysis *analysis, Error *error);
/* sorter.c: adds its operations to the emitted ones, and its values to the code. */
bool kernel_add_sorter(Kernel *kernel, const Analysis *analysis, Error *error);
/* slots.c: gives the emitted operations slots and constants in place of values. */
bool kernel_assign_slots(Kernel *kernel, const Code *code, Error *error);
