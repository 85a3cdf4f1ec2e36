/* One kernel of a file, compiled with one set of constants. It does not change once it is made. */
#pragma once

#include "survey.h"

#include "coalex/cuda/kernel.h"

/* In an array without gaps, a stride is its unit times the sizes of the inner dimensions. */
typedef struct {
    int unit;                          /* 0 for an argument that is no stride */
    int first_inner_size, inner_sizes; /* among the arguments */
} Stride;

typedef struct {
    Field field;
    int at;                   /* among the argument bytes */
    bool steers;              /* a number that reaches an address or a branch */
    const KernelPointer *use; /* of a pointer; NULL if the kernel makes none */
    int control;              /* for the number, or for the pointer's offset; or NONE */
    Stride stride;
} Argument;

/* The values of one launch. */
typedef struct {
    int64_t block[3], grid[3], shared_bytes;
    int64_t values[MAX_FIELDS];           /* a number's bits, or a pointer's offset in elements */
    char buffers[MAX_FIELDS][NAME_BYTES]; /* empty for a null pointer */
    int64_t content_limit;                /* that guessed contents stay below */
    bool guessed_shapes[SHAPE_COUNT], guessed_values[MAX_FIELDS];
} KernelPlan;

typedef struct {
    const Question *question;
    const Survey *survey;
    const Option *option;
    const Call *call;
    Phrase name;       /* "tile<16>" */
    bool guessed_name; /* its template arguments */
    bool *named;       /* for each symbol: the kernel's code names it */
    PtxModule *module;
    int entry;
    Kernel *kernel;
    LIST(Argument) arguments;
    bool uses_thread[3], uses_block[3]; /* as in KernelFacts, but only the axes that it means */
    KernelPlan usual;                   /* before the typed launch and the choices */
    bool guesses_contents;
    Phrase avoided_fault; /* that the first guess met, and the usual plan does not; or empty */
    Phrase unassembled;   /* why the assembler could not say what it makes of the PTX; or empty */
} Instance;

/* Compiles the option's kernel, and lays out its arguments. The instance starts with its first
 * three members, and is for instance_release whether this succeeds or not. */
bool instance_compile(Instance *instance, const KernelChoices *choices, const CompileTarget *target,
                      CompileFailure *failure);
void instance_release(Instance *instance);
/* Whether a template argument is a plain integer, and which. */
bool template_integer(const TemplateArgument *argument, int64_t *value);

static inline Scope instance_scope(const Instance *instance, const KernelChoices *choices) {
    return (Scope){instance->question, choices, &instance->survey->findings, 0};
}
