/* How a kernel spreads over its grid, estimated from one pass over its PTX that takes each value
 * for a linear function of the block's and the thread's index. It serves only to guess a launch. */
#pragma once

#include "coalex/cuda/ptx.h"

typedef struct {
    double bound[3]; /* blocks along each axis until a comparison turns; 0 if none does */
    double step[3];  /* the most elements that a global address moves from one block to the next */
    double threads[3];    /* as the 32 of `blockIdx.x*32 + threadIdx.x` says; 0 if nothing does */
    double greatest_step; /* in bytes, of those and of the steps from one thread to the next */
    double loop_length;   /* the most that a thread's counter has to go, unless it strides over the
                             grid */
} Reach;

Reach kernel_reach(const PtxModule *module, int entry, const int64_t block[3],
                   const unsigned char *argument_bytes);
