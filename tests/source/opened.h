/* A kernel opened as the command line would open it. Each of these fails the test that it cannot
 * serve. */
#pragma once

#include "coalex/setting/build.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdlib.h>

#include <cmocka.h>

typedef struct {
    Setting setting;
    Build build;
    Error error;
} Opened;

/* `path`, `flags` and `sets`, a list of NAME=VALUE, may be NULL. False if it is refused. */
bool try_open(Opened *opened, const char *text, const char *path, const KernelFlags *flags,
              const char *const *sets);
Opened open_kernel(const char *text, const KernelFlags *flags);
/* Gives a control a value, and builds again. */
void choose(Opened *opened, const char *assignment);
void close_kernel(Opened *opened);

/* As a `// coalex: launch` line would have it. */
Phrase launch_of(const Opened *opened);
/* All of them, in a row. */
Phrase assumptions_of(const Opened *opened);
/* "n=1024 block=256" */
Phrase controls_of(const Opened *opened);
/* What a lane of the first warp first touches at a site. */
int64_t first_address(const Opened *opened, int site, int lane);

void assert_has(const char *text, const char *part);
void assert_launch(const char *text, const char *launch);
void assert_assumes(const char *text, const char *words);
/* A `line` of 0 is none. */
void assert_refused(const char *text, const KernelFlags *flags, int line, const char *words);

/* Ends the program as skipped if this build or machine cannot compile CUDA. */
void need_compiler(void);
