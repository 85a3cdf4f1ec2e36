/* A kernel as simple operations, each with one result and with every call written out.
 *
 * A value has 64 bits in each lane. Those above its type's width are undefined, so whatever reads
 * them extends the value first. A predicate is a bit a lane, kept where lane 0 would be. */
#pragma once

#include "cuda/ptx/assembly.h"

#include "coalex/cuda/kernel.h"

/* A generic address is a segment's base plus an offset, which may stray below it. */
enum { SEGMENT_NULL, SEGMENT_SHARED, SEGMENT_LOCAL, SEGMENT_ARGUMENTS, SEGMENT_FIRST_BUFFER };
enum { SEGMENT_SHIFT = 41 };

static inline uint64_t segment_base(int segment) {
    return (uint64_t)segment << SEGMENT_SHIFT | UINT64_C(1) << (SEGMENT_SHIFT - 1);
}

/* Of a space whose own addresses are 32-bit offsets. Otherwise SEGMENT_NULL. */
static inline int space_segment(StateSpace space) {
    switch (space) {
    case STATE_SHARED:
        return SEGMENT_SHARED;
    case STATE_LOCAL:
        return SEGMENT_LOCAL;
    case STATE_PARAM:
        return SEGMENT_ARGUMENTS;
    default:
        return SEGMENT_NULL;
    }
}

typedef enum {
    /* The first of each three is x. */
    SPECIAL_THREAD,
    SPECIAL_BLOCK = SPECIAL_THREAD + 3,
    SPECIAL_BLOCK_SIZE = SPECIAL_BLOCK + 3,
    SPECIAL_GRID_SIZE = SPECIAL_BLOCK_SIZE + 3,
    SPECIAL_LANE = SPECIAL_GRID_SIZE + 3,
    SPECIAL_LANES_EQUAL,
    SPECIAL_LANES_BELOW,
    SPECIAL_LANES_UP_TO,
    SPECIAL_LANES_ABOVE,
    SPECIAL_LANES_FROM,
    SPECIAL_DYNAMIC_SHARED,
    SPECIAL_TOTAL_SHARED,
    SPECIAL_COUNT,
} Special;

typedef enum {
    VALUE_CONSTANT,
    VALUE_REGISTER,
    VALUE_SPECIAL,  /* `index` is a Special */
    VALUE_ARGUMENT, /* `index` is its offset among the argument bytes */
    VALUE_VARIABLE, /* the address of variable `index`, plus `bits` */
} ValueKind;

typedef struct {
    ValueKind kind;
    PtxType type; /* of an argument */
    int index;
    uint64_t bits;
    bool is_temporary; /* a register that lives within one PTX instruction */
    bool is_pointer;   /* an argument that the code converts to an address */
} Value;

enum { ZERO = 0, OP_INPUTS = 4 }; /* Value 0 is the constant zero, and also means "none". */

/* In these comments the inputs are a, b, c and d. */
typedef enum {
    DO_MOVE,
    DO_ADD,
    DO_SUBTRACT,
    DO_MULTIPLY_ADD, /* a and b extended from `type`, plus c */
    DO_AND,
    DO_OR,
    DO_XOR,
    DO_SHIFT_LEFT,
    DO_SHIFT_RIGHT,
    DO_MINIMUM,
    DO_MAXIMUM,
    DO_EXTEND,
    DO_SELECT,  /* a where predicate c holds, otherwise b */
    DO_COMPARE, /* `mode` is a Relation */
    DO_LOGIC,   /* on predicates; `mode` is DO_AND, DO_OR or DO_XOR */

    /* One lane at a time. */
    DO_INTEGER, /* `mode` is an IntegerFunction */
    DO_REAL,    /* `mode` is a RealFunction */
    DO_CONVERT, /* `from` to `type` */
    DO_COMPARE_REAL,

    /* Between lanes. */
    DO_SHUFFLE,       /* `mode` is a ShuffleMode */
    DO_SHUFFLE_VALID, /* its predicate */
    DO_BALLOT,        /* of predicate a among the lanes b */
    DO_MATCH,         /* the lanes of b that have this lane's a */
    DO_REDUCE,        /* of a among the lanes b; `mode` is an AtomicFunction */
    DO_TALLY,         /* counts predicate a towards the next barrier */
    DO_TALLIED,       /* the block's count at the last barrier */

    /* Memory at a + `offset` in `space`. Only DO_ACCESS makes a request; the rest move data. */
    DO_ACCESS, /* `target` is an Access; b is where cp.async puts the data */
    DO_READ,
    DO_WRITE,  /* b */
    DO_ATOMIC, /* with b and c; `mode` is an AtomicFunction */

    DO_BARRIER, /* number a, for b threads or with 0 for all; `mode` is true if it only arrives */
    DO_TRAP,
    DO_MARK,      /* of the sorter: its guard tells blocks apart */
    DO_UNKNOWN,   /* a result that cannot be computed here */
    DO_UNCOUNTED, /* `mode` is an Omission */
    DO_NOTHING,
    DO_LABEL,  /* `target` is its number */
    DO_BRANCH, /* to label `target` */
    DO_EXIT,
} Action;

/* The outcomes for which a comparison holds. */
typedef enum { LESS = 1, EQUAL = 2, GREATER = 4, UNORDERED = 8 } Relation;

typedef enum {
    INTEGER_DIVIDE,
    INTEGER_REMAINDER,
    INTEGER_MULTIPLY_HIGH, /* of 64 bits */
    INTEGER_ABSOLUTE,
    INTEGER_DISTANCE,
    INTEGER_COUNT_ONES,
    INTEGER_LEADING_ZEROS,
    INTEGER_REVERSE,
    INTEGER_FIND_TOP,
    INTEGER_FIND_SHIFT,
    INTEGER_FIND_NTH,
    INTEGER_EXTRACT,
    INTEGER_INSERT,
    INTEGER_MASK,
    INTEGER_PERMUTE,
    INTEGER_TRUTH_TABLE,
    INTEGER_FUNNEL_LEFT,
    INTEGER_FUNNEL_RIGHT,
    INTEGER_DOT_BYTES,
    INTEGER_CARRY,  /* of a + b + c */
    INTEGER_BORROW, /* of a - b - c */
    INTEGER_TRIPS,  /* of a loop that adds c to a while it has Relation d to b */
} IntegerFunction;

typedef enum {
    REAL_ADD,
    REAL_SUBTRACT,
    REAL_MULTIPLY,
    REAL_MULTIPLY_ADD,
    REAL_DIVIDE,
    REAL_RECIPROCAL,
    REAL_ROOT,
    REAL_RECIPROCAL_ROOT,
    REAL_MINIMUM,
    REAL_MAXIMUM,
    REAL_ABSOLUTE,
    REAL_NEGATE,
    REAL_COPY_SIGN,
    REAL_SINE,
    REAL_COSINE,
    REAL_TANH,
    REAL_LOG2,
    REAL_EXP2,
} RealFunction;

typedef enum {
    ATOMIC_ADD,
    ATOMIC_MINIMUM,
    ATOMIC_MAXIMUM,
    ATOMIC_AND,
    ATOMIC_OR,
    ATOMIC_XOR,
    ATOMIC_INCREMENT,
    ATOMIC_DECREMENT,
    ATOMIC_EXCHANGE,
    ATOMIC_SWAP_IF,
} AtomicFunction;

typedef enum { SHUFFLE_UP, SHUFFLE_DOWN, SHUFFLE_BUTTERFLY, SHUFFLE_INDEX } ShuffleMode;
typedef enum { ROUND_NEAREST, ROUND_ZERO, ROUND_DOWN, ROUND_UP } Rounding;

typedef enum {
    OMIT_TEXTURE,
    OMIT_BULK_COPY,
    OMIT_CLUSTER,
    OMIT_INSTRUCTION,
    OMIT_CALL, /* of function `target`, or NONE through a pointer */
} Omission;

typedef enum {
    FLAG_NEGATED = 1, /* the guard */
    FLAG_SATURATE = 2,
    FLAG_FLUSH = 4,        /* denormals to zero */
    FLAG_TO_INTEGER = 8,   /* a conversion rounds to a whole number */
    FLAG_APPROXIMATE = 16, /* the GPU's last bits may differ */
    FLAG_KEEP_NAN = 32,
    FLAG_RELU = 64,
    FLAG_VOLATILE = 128,
    FLAG_TO_GLOBAL = 256,  /* a move that was cvta.to.global */
    FLAG_WAITS = 512,      /* the warp has waited for a global load by now */
    FLAG_ALL_LANES = 1024, /* idle lanes of the result may be overwritten */
    FLAG_TICKET = 2048,    /* an atomic on one counter that all blocks add to */
    FLAG_ASSEMBLED = 4096, /* the machine code has its instruction */
} OpFlag;

typedef struct {
    int line, column; /* in the user's text */
} Spot;

typedef struct {
    uint8_t action, mode;
    uint8_t type, from; /* PtxType */
    uint8_t rounding;
    uint8_t space; /* StateSpace */
    uint16_t flags;
    int out, guard, in[OP_INPUTS];
    int target, other_target;
    int64_t offset;
    int issue_slots; /* that the GPU spends on it */
    int instruction; /* of the module */
    Spot spot;
} Op;

typedef struct {
    MemoryOp op;
    AccessKind kind;
    int width;       /* as the assembler left it */
    int named_width; /* as the PTX has it */
    CacheMode cache;
    int prefetch;
    bool one_lane; /* the assembler combines the lanes, as they all have one address */
    bool retries;  /* a compare-and-swap loop, which serves one lane of each bank at a time */
    bool needs_whole_warp; /* a matrix's access, which is undefined with fewer lanes */
    int copies;            /* in the machine code, or 0 if that is not known */
    LoopCopies in_loop;
    int sites[SPACE_COUNT];
} Access;

typedef struct {
    const PtxModule *module;
    const PtxEntry *entry;
    LIST(Op) ops;
    LIST(Value) values;
    LIST(Access) accesses;
    int label_count;
    int64_t *offsets; /* of each shared and local variable that is used; NONE for the rest */
    int64_t shared_bytes, local_bytes;
    bool exhausted; /* of memory. What was added since is lost, and the code is void */
} Code;

enum { EXIT_LABEL = 0, MAX_LOCAL_BYTES = 512 << 10, MAX_SHARED_BYTES = 256 << 10 };

int code_add_value(Code *code, Value value);
int code_constant(Code *code, uint64_t bits);
int code_register(Code *code);
void code_add_op(Code *code, Op op);
/* Adds it, of 64 bits and into a new register unless it says otherwise. Returns its result. */
int code_compute(Code *code, Op op);
/* The operation at which each label stands. The caller frees them; NULL without memory. */
int *code_label_places(const Code *code);
void code_release(Code *code);

static inline bool op_reaches_memory(const Op *op) {
    return op->action >= DO_ACCESS && op->action <= DO_ATOMIC;
}

/* `assembly` may be NULL. */
bool code_lower(Code *code, const KernelOrigin *origin, const Assembly *assembly, Error *error);
/* Puts constants and arguments in the place of registers that only ever hold them. */
void code_propagate(Code *code);
/* After that: leaves out the stores that hand printf its values. */
void code_leave_out_printing(Code *code);
/* Makes lanes part and meet as they do in the loops that the assembler has unrolled. */
void code_follow_unrolling(Code *code);
/* That, and leaves out the loads whose values the machine code has from another turn. */
void code_follow_loops(Code *code, const Assembly *assembly);
