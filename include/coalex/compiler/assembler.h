/* Assembles PTX, which needs no GPU, to see what becomes of its accesses. */
#pragma once

#include "coalex/compiler/nvrtc_library.h"

#include <stdint.h>

enum { MOST_FORKS = 64, FIRST_MARKED_LINE = 2 };

/* A load, store, atomic or branch in the machine code, to which a .loc gave a marked line. A fork
 * is a branch whose sides may both come to one access without having waited for each other. */
typedef struct {
    int line;
    int width;      /* of a load or store; otherwise 0 */
    uint64_t fork;  /* its own bit, if it is one */
    uint64_t apart; /* the forks whose sides come here in that way */
    int loop;       /* tells the innermost loop around it from others; 0 if there is none */
    int depth;      /* how many loops are around it */
    bool is_local;
} MachineInstruction;

typedef struct {
    int registers;
    bool spills;
    bool tangled;                     /* some of its branches do not nest */
    MachineInstruction *instructions; /* the caller frees them */
    int instruction_count;
} MachineCode;

typedef struct {
    const char *ptx; /* a module without its .version, .target and .address_size */
    const char *entry;
    int arch;           /* compute capability times ten, from 70 on */
    bool arch_specific; /* as sm_90a is */
} AssemblerInput;

bool assemble_entry(const AssemblerInput *input, MachineCode *code, Error *error);

/* For each line of some PTX, the line that a .loc would have marked it with. */
typedef struct {
    int *lines;
    int count;
} Marks;

/* As assemble_entry, from a cubin of one entry that was compiled with line_info. */
bool read_compiled_entry(const NvrtcCubin *cubin, int arch, const Marks *marks, MachineCode *code,
                         Error *error);
