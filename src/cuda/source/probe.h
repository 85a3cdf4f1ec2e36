/* Asks the compiler what a file's kernels take, and how its host code would launch them. See
 * kernels/source/probe.cuh. */
#pragma once

#include "compiler_process.h"
#include "remarks.h"
#include "writer.h"

#include "coalex/cuda/ptx.h"

enum { MAX_FIELDS = 160 };

typedef enum {
    SCALAR_OTHER = '?',
    SCALAR_SIGNED = 's',
    SCALAR_UNSIGNED = 'u',
    SCALAR_TRUTH = 't',
    SCALAR_FLOAT = 'f',
    SCALAR_BFLOAT = 'b',
    SCALAR_ADDRESS = 'p', /* the elements of a table of pointers */
} ScalarKind;

typedef struct {
    ScalarKind kind;
    int bytes; /* 0 if unknown */
} ScalarType;

static inline bool scalar_is_integer(ScalarType type) {
    return type.kind == SCALAR_SIGNED || type.kind == SCALAR_UNSIGNED || type.kind == SCALAR_TRUTH;
}

/* A number or a pointer among a kernel's arguments. */
typedef struct {
    char name[NAME_BYTES]; /* "n", "p.count" */
    int parameter, offset; /* within that */
    bool is_pointer;
    ScalarType type; /* for a pointer, of what it points to */
    bool known;      /* the program gives it this value, or makes the pointer null */
    int64_t bits;    /* for a pointer, the elements that the program adds to it */
    bool has_unknown_offset;
    int same_as;      /* an earlier parameter that the program gives the same pointer, or NONE */
    bool lies_beside; /* the program makes it and an earlier one of the same pointer */
    int dimensions;   /* of a tensor's data, which its sizes and strides follow; otherwise 0 */
    char host_name[NAME_BYTES]; /* of a pointer that the program copies a variable to; or empty */
} Field;

/* Of a number. */
static inline int64_t field_value(const Field *field) {
    int unused = 64 - 8 * field->type.bytes;
    return field->type.kind == SCALAR_SIGNED ? (int64_t)((uint64_t)field->bits << unused) >> unused
                                             : field->bits;
}

typedef struct {
    char name[NAME_BYTES];
    Phrase text;
} TemplateArgument;

typedef enum { SHAPE_GRID, SHAPE_BLOCK, SHAPE_SHARED, SHAPE_COUNT } Shape;

/* One instance of a kernel, and what is known of one launch of it. */
typedef struct {
    int declaration;    /* or, in a .ptx, the entry */
    int request;        /* that it answers, or NONE if the program makes it */
    bool is_taken;      /* no condition on the way to it is known to fail */
    bool varies;        /* it is the first iteration of a loop, and others may differ */
    bool starts_later;  /* a condition within that loop fails in that iteration */
    bool is_unanswered; /* so only its request is known */
    int copies_before;  /* among the findings' */
    bool knows[SHAPE_COUNT];
    int64_t shapes[SHAPE_COUNT][3]; /* 0 for an extent that is not known */
    LIST(TemplateArgument) template_arguments;
    LIST(Field) fields;
} Call;

typedef struct {
    int symbol;
    int64_t value;
    bool shapes_launch; /* the host code that leads to a launch names it */
} KnownConstant;

typedef struct {
    LIST(Call) calls;
    LIST(Call)
    copies; /* of variables to the GPU: the fields, and as `declaration` the target's symbol */
    LIST(KnownConstant) constants;
    bool follows_caller; /* see Unit.caller */
} Findings;

/* A kernel to describe, whether or not the program launches it. */
typedef struct {
    int declaration;
    Phrase template_arguments; /* "<float, 16>", or empty */
    const Remark *launch;      /* that names them, or NULL if they are guessed */
} ProbeRequest;

typedef struct {
    const Unit *unit;
    const Overrides *overrides;
    const ProbeRequest *requests;
    int request_count;
    const bool *wanted_constants; /* for each symbol */
    bool follows_host;
} ProbeOrder;

/* Adds what it learns, which may be nothing. Fails only if the compiler cannot be asked. */
bool probe_run(const ProbeOrder *order, const CompileTarget *target, Findings *findings,
               Error *error);
void findings_release(Findings *findings);

#define TELLS(X)                                                                                  \
    X(TELL_KERNEL)  /* its declaration, and the address of its __PRETTY_FUNCTION__ */             \
    X(TELL_REQUEST) /* which one the next kernel answers */                                       \
    X(TELL_GRID)    /* these three: an axis and its extent, for the next kernel */                \
    X(TELL_BLOCK)                                                                                 \
    X(TELL_SHARED)                                                                                \
    X(TELL_PARAMETER) /* the next one, by its name's symbol */                                    \
    X(TELL_MEMBER)    /* its symbol. These two last until TELL_LEAVE */                           \
    X(TELL_ELEMENT)                                                                               \
    X(TELL_LEAVE)                                                                                 \
    X(TELL_SCALAR) /* an offset above a type, and the bits */                                     \
    X(TELL_POINTER)                                                                               \
    X(TELL_DIMENSIONS) /* of the tensor that the last pointer belongs to */                       \
    X(TELL_SAME)   /* an argument of the last kernel, and the one that it equals or NONE: null */ \
    X(TELL_BESIDE) /* an argument of the last kernel: see Field.lies_beside */                    \
    X(TELL_OFFSET) /* an argument of the last kernel, and the elements added to it */             \
    X(TELL_HOST_NAME) /* an argument of the last kernel, and its symbol */                        \
    X(TELL_COPY)      /* its target's symbol; the fields follow */                                \
    X(TELL_CONSTANT)  /* its symbol and its value */                                              \
    X(TELL_BRANCH)    /* whether it is a loop that varies; lasts until TELL_JOIN */               \
    X(TELL_HOLDS)     /* whether the branch's condition does */                                   \
    X(TELL_JOIN)

#define TELL_ENUMERATOR(name) name,
typedef enum { TELL_NOTHING, TELLS(TELL_ENUMERATOR) } Tell;

/* Adds what a compiled probe tells. False without memory. */
bool probe_read(const PtxModule *module, const Unit *unit, Findings *findings);
