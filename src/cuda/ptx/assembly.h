/* What NVIDIA's assembler made of each memory instruction and branch. */
#pragma once

#include "module.h"

enum { WIDEST_MERGE = 16 /* bytes */ };

/* The first of the deepest machine loops that have copies of an instruction, and how many. */
typedef struct {
    int loop, depth; /* as MachineInstruction has them */
    int copies;
} LoopCopies;

typedef struct {
    int copies;           /* 0 if it was dropped, or merged into another */
    int width;            /* of the widest */
    uint64_t fork, apart; /* as MachineInstruction has them */
    LoopCopies in_loop;
    unsigned unread; /* a bit for each element of a loaded vector that nothing reads */
} AssembledInstruction;

typedef struct {
    int registers;
    bool spills, tangled;
    AssembledInstruction *instructions; /* for each of the module's; the caller frees them */
} Assembly;

/* Reads what ptx_assemble wrote. */
bool assembly_read(Assembly *assembly, const PtxModule *module, const char *text, Error *error);
/* These two are false without memory. The first gives back its copies to a load that was listed
 * under a neighbour. */
bool assembly_find_parted_loads(Assembly *assembly, const PtxModule *module);
bool assembly_find_unread_parts(Assembly *assembly, const PtxModule *module);
