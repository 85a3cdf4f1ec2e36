/* Kernels of a few lines of PTX. A body finds these ready:
 *
 *   %a, %b    pointers to the buffers a and b        %n   an argument
 *   %t, %x    threadIdx.x and blockIdx.x             %r0 to %r9, %d0 to %d9, %p0 to %p9
 *
 * Its first line is line 2 of the PTX. */
#pragma once

#include "coalex/cuda/kernel.h"

#include <setjmp.h>
#include <stdarg.h>

#include <cmocka.h>

/* Stores a byte at a[value], so that a request shows a 32-bit value. */
#define SHOW(value) \
    "{ .reg .b64 at; cvt.u64.u32 at, " value "; add.u64 at, %a, at; st.global.u8 [at], 0; }"
/* The address of word `index` of b, in %d8. */
#define WORD_OF_B(index) "mad.wide.u32 %d8, " index ", 4, %b;"

enum { MOST_STEPS = 4096 };

typedef struct {
    const char *before; /* declarations of the module, on one line */
    const char *body;
    int threads, blocks; /* 32 and 1 if 0 */
    int rows;            /* of so many blocks; 1 if 0 */
    int n, dynamic_shared_bytes;
    int32_t (*b)(int64_t index); /* its words; zeros if NULL */
    CacheMode cache;
    bool assembled; /* skips the test if there is no assembler */
} Sketch;

typedef struct {
    const Program *program;
    const KernelFacts *facts;
    RunState state;
    Error error;
    BlockWork work;
    Step steps[MOST_STEPS];
    int count;
} Outcome;

/* The outcome lasts until the next call. */
const Outcome *sketch_block(Sketch sketch, int64_t block);
/* The same for block 0, which must end. */
const Outcome *sketch_run(Sketch sketch);

/* Ends the program as skipped if that is what the error says. */
void skip_without_compiler(const Error *error);
void assert_contains(const char *text, const char *part);
