/* What the parser makes of PTX. Its parts name each other by their index in the module's lists. */
#pragma once

#include "coalex/base/list.h"

#include "coalex/cuda/ptx.h"
#include "coalex/program/request.h"

typedef enum {
    TYPE_NONE,
    TYPE_PRED,
    TYPE_B8,
    TYPE_B16,
    TYPE_B32,
    TYPE_B64,
    TYPE_B128,
    TYPE_U8,
    TYPE_U16,
    TYPE_U32,
    TYPE_U64,
    TYPE_S8,
    TYPE_S16,
    TYPE_S32,
    TYPE_S64,
    TYPE_F16,
    TYPE_BF16,
    TYPE_F32,
    TYPE_F64,
    TYPE_F16X2,
    TYPE_BF16X2,
    TYPE_COUNT,
} PtxType;

typedef struct {
    const char *name;
    int bytes;
    NumberKind kind;
} PtxTypeInfo;

extern const PtxTypeInfo ptx_types[TYPE_COUNT];

/* TYPE_NONE if it names none. */
PtxType ptx_type_named(const char *name, size_t length);

typedef enum {
    STATE_GENERIC,
    STATE_GLOBAL,
    STATE_CONST,
    STATE_SHARED,
    STATE_LOCAL,
    STATE_PARAM,
    STATE_OPAQUE, /* textures and the like */
} StateSpace;

typedef struct {
    int start, end; /* in the module's text */
} Span;

typedef struct {
    const char *name;
    StateSpace space;
    PtxType type;
    int64_t bytes, alignment;
    bool is_array, is_extern;
    bool holds_addresses; /* of other variables or functions, which `initial` lacks */
    LIST(unsigned char) initial;
} PtxVariable;

typedef enum {
    TERM_SINK, /* `_`, or an absent guard */
    TERM_REGISTER,
    TERM_INTEGER,
    TERM_FLOAT,  /* `value` holds a float's bits */
    TERM_DOUBLE, /* and here a double's */
    TERM_VARIABLE,
    TERM_FUNCTION,
    TERM_LABEL,   /* `index` is the instruction that follows it */
    TERM_SPECIAL, /* such as %tid.x */
} TermKind;

typedef struct {
    TermKind kind;
    bool negated;
    uint8_t type;     /* a register's PtxType */
    int index;        /* registers count from 0 in each function */
    int at;           /* where a declared name stands in the module's text */
    int64_t value;    /* a number, or what is added to a name */
    const char *name; /* of a special register or a label */
} PtxTerm;

/* One term, or those of {a, b}, (a, b), a|b or [a + 4]. */
typedef struct {
    int first_term, term_count;
    bool is_address, is_list;
} PtxOperand;

typedef struct {
    int file, line, column;
    int inlined_at; /* a location, or NONE */
} PtxLocation;

typedef struct {
    const char *opcode; /* with its qualifiers: "ld.global.f32" */
    PtxTerm guard;
    int first_operand, operand_count;
    int line;       /* of the PTX */
    int location;   /* or NONE */
    bool is_target; /* of a label */
    Span text;
} PtxInstruction;

typedef struct {
    const char *name;
    PtxOperand results, parameters;
    bool has_body;
    int first_instruction, instruction_count, register_count;
} PtxFunction;

typedef struct {
    PtxEntry entry;
    int function;
} PtxKernel;

typedef struct {
    int number;
    const char *name;
} PtxFile;

/* What the source calls a pointer among the arguments of the kernel that was compiled. */
typedef struct {
    int at; /* among the argument bytes */
    Word name;
} PtxPointerName;

struct PtxModule {
    char *text, *strings;
    const char *target; /* "sm_90" */
    bool is_debug;
    LIST(PtxVariable) variables;
    LIST(PtxFunction) functions;
    LIST(PtxKernel) kernels;
    LIST(PtxInstruction) instructions;
    LIST(PtxOperand) operands;
    LIST(PtxTerm) terms;
    LIST(PtxLocation) locations;
    LIST(PtxFile) files;
    LIST(Span) annotations;             /* the header, and each .loc, .file and .section */
    LIST(PtxPointerName) pointer_names; /* which PTX lacks; added before the module is shared */
};

static inline int64_t round_up_to(int64_t value, int64_t step) {
    return (value + step - 1) / step * step;
}

/* An operand past the last has no terms. */
PtxOperand ptx_operand(const PtxModule *module, const PtxInstruction *instruction, int index);
/* A term past the last is a sink. */
PtxTerm ptx_term(const PtxModule *module, PtxOperand operand, int index);
/* The earliest instruction that this one branches to, or else `earliest`. */
int ptx_earliest_target(const PtxModule *module, const PtxInstruction *instruction, int earliest);
/* Whether "ld.global.f32" begins with the whole words "ld" or "ld.global". */
bool opcode_is(const char *opcode, const char *words);
/* Whether it has the qualifier "global". */
bool opcode_has(const char *opcode, const char *qualifier);

/* Whether it is a global load that names no way of caching. */
bool opcode_takes_mode(const char *opcode);
/* The module's text with a qualifier such as ".cg" on each of those. The caller frees it. */
char *ptx_with_mode(const PtxModule *module, const char *qualifier, Error *error);
