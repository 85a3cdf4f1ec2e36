/* What coalex reads of a machine instruction, from compute capability 7.0 on. */
#pragma once

#include <stdbool.h>

enum { SASS_BYTES = 16 };

typedef enum {
    SASS_END, /* of a path: an exit, a return, or what is no code */
    SASS_OTHER,
    SASS_ACCESS,
    SASS_JUMP,
    SASS_BRANCH, /* to `target`, or on */
    SASS_SWITCH, /* to where a register says */
    SASS_OPEN,   /* the lanes that run it together will wait for each other at `target` */
    SASS_CLOSE,  /* is such a target */
    SASS_LEAVE,  /* lanes that are not to be waited for there */
    SASS_GATHER, /* all lanes wait for each other */
} SassKind;

typedef struct {
    SassKind kind;
    int width;  /* of an access; 0 for an atomic */
    int target; /* counted in instructions from this one */
    int line;
    bool is_local; /* of an access */
} Sass;

/* All but the line. `arch` is the compute capability times ten. */
Sass sass_decode(const char bytes[SASS_BYTES], int arch);
