/* A parsed pattern: what each thread of a kernel loads and stores. See doc/patterns.md. */
#pragma once

#include "coalex/program/bindings.h"
#include "coalex/program/request.h"
#include "coalex/warp/cast.h"

enum {
    MAX_PATTERN_BYTES = 64 * 1024,
    MAX_NODES = 4096,
    MAX_STATEMENTS = 320,
    MAX_CHOICES = 64,
    MAX_ACCESSES = 64,
    MAX_SHARED_ARRAYS = 16,
    MAX_DIMENSIONS = 4,
    MAX_TABLES = 8,
    MAX_TABLE_ENTRIES = 1 << 26,
};

typedef enum {
    NODE_NUMBER,
    NODE_THREAD_IDX, /* these four: value is the axis */
    NODE_BLOCK_IDX,
    NODE_BLOCK_DIM,
    NODE_GRID_DIM,
    NODE_PARAM, /* value is the param; the operand is its default */
    NODE_LET,   /* value is the statement */
    NODE_LOOP,  /* value is the statement; the operands are start, end and step */
    NODE_TABLE, /* value is the table; the operand is the index */
    NODE_CAST,  /* value is the CastType */
    /* Its operand, but a fault where that differs from node number `value`, the twin that computes
     * it as CUDA would. The twin is no operand, as no kernel needs it. */
    NODE_CHECKED,
    NODE_SELECT,
    NODE_RAND,
    NODE_MIN,
    NODE_MAX,
    NODE_NEGATE,
    NODE_NOT,
    NODE_COMPLEMENT,
    NODE_MULTIPLY,
    NODE_DIVIDE,
    NODE_REMAINDER,
    NODE_ADD,
    NODE_SUBTRACT,
    NODE_SHIFT_LEFT,
    NODE_SHIFT_RIGHT,
    NODE_LESS,
    NODE_LESS_EQUAL,
    NODE_GREATER,
    NODE_GREATER_EQUAL,
    NODE_EQUAL,
    NODE_NOT_EQUAL,
    NODE_BIT_AND,
    NODE_BIT_XOR,
    NODE_BIT_OR,
    NODE_AND,
    NODE_OR,
    NODE_KIND_COUNT,
} NodeKind;

/* Whether it gives 0 or 1. */
static inline bool node_is_truth(NodeKind kind) {
    return kind == NODE_NOT || kind == NODE_AND || kind == NODE_OR ||
           (kind >= NODE_LESS && kind <= NODE_NOT_EQUAL);
}

/* "threadIdx.x" and the like, for a kind from NODE_THREAD_IDX to NODE_GRID_DIM. */
const char *coordinate_name(NodeKind kind, int axis);

/* What a node's value depends on, besides numbers and params. */
enum {
    USES_THREAD = 1,
    USES_BLOCK = 2,
    USES_LOOP = 4,
    USES_BLOCK_DIM = 8,
    USES_GRID_DIM = 16,
    USES_TABLE = 32,
    USES_POSITION = USES_THREAD | USES_BLOCK | USES_LOOP,
};

/* One operation of an expression. Operands come before their users, so a loop over the nodes
 * visits them in evaluation order. A name is one node, shared by all who use it. */
typedef struct {
    NodeKind kind;
    int operand_count;
    int operands[3];
    unsigned uses;
    int depth; /* of the innermost loop whose variable it uses */
    Place place;
    int64_t value;
    CastOrigin origin; /* of a cast */
} Node;

typedef enum { STATEMENT_LET, STATEMENT_LOOP, STATEMENT_ACCESS, STATEMENT_SYNC } StatementKind;

typedef struct {
    StatementKind kind;
    char name[NAME_BYTES];
    bool predefined; /* gx, lane and the like */
    int node;        /* of the let or the loop variable */
    int access;
    int end;       /* the statement after this one and its body */
    int unroll;    /* a node, or NONE */
    int condition; /* of a sync: a node that depends on params alone, or NONE */
    Place place;
} Statement;

/* An array in each block's shared memory. */
typedef struct {
    int buffer;
    int size, align;                /* of an element: nodes */
    int dimensions[MAX_DIMENSIONS]; /* nodes */
    int dimension_count;
    int length_from, length_to; /* the last dimension in the pattern's text */
    Place place;
} SharedArray;

typedef struct {
    MemoryOp op;
    Space space;
    int buffer;
    int array;             /* in shared memory; otherwise NONE */
    char type[NAME_BYTES]; /* empty for bytes(SIZE, ALIGN) */
    bool floating;
    int size, align;      /* nodes */
    int index, predicate; /* nodes; the predicate may be NONE */
    /* As written, where it has one for each of an array's dimensions; `index` is made of them. */
    int subscripts[MAX_DIMENSIONS], subscript_count;
    bool byte_address;
    int cache;                 /* a CacheMode, or NONE */
    int prefetch;              /* bytes, or NONE */
    int loops[MAX_LOOP_DEPTH]; /* the statements around it, outermost first */
    int depth;
    Place place;
    int from, index_from, index_to, to; /* the statement and its index in the pattern's text */
} Access;

/* The innermost loop around it, or NONE. */
static inline int access_loop(const Access *access) {
    return access->depth > 0 ? access->loops[access->depth - 1] : NONE;
}

typedef struct {
    char name[NAME_BYTES];
    int node;
    int choices[MAX_CHOICES]; /* nodes; the first is the default */
    int choice_count;
    int choices_from; /* where the list starts in the pattern's text */
} Param;

typedef struct {
    char name[NAME_BYTES];
    int64_t *entries;
    int64_t count, least, greatest;
    double largest_step; /* from one entry to the next */
    uint64_t digest;
    int file_from, file_length; /* its file's name in the pattern's text */
    bool borrowed;              /* the entries belong to another pattern */
} Table;

/* Whether its entries take 8 bytes on the GPU, and not 4. */
static inline bool table_is_wide(const Table *table) {
    return table->least < -INT32_MAX || table->greatest > INT32_MAX;
}

static inline int table_width(const Table *table) {
    return table_is_wide(table) ? sizeof(int64_t) : sizeof(int32_t);
}

typedef struct Pattern {
    char *text;      /* cleaned */
    char *directory; /* where tables are looked for */
    char *origin;    /* the file or gallery name that opens it again, or NULL */
    Word label;      /* for one without an origin, in lists; may be empty */
    char title[160], note[600], answer[1200];
    int block[3], grid[3], cycle; /* nodes, or NONE */
    int node_count, statement_count, param_count, access_count, buffer_count, table_count;
    int array_count;
    Table tables[MAX_TABLES];
    SharedArray arrays[MAX_SHARED_ARRAYS];
    char buffers[MAX_ACCESSES][NAME_BYTES]; /* global ones and shared arrays alike */
    Access accesses[MAX_ACCESSES];
    Param params[MAX_PARAMS];
    Statement statements[MAX_STATEMENTS];
    Node *nodes; /* with room for MAX_NODES only while it is parsed */
} Pattern;

/* The shared array that a buffer is, or NONE for a global one. */
int pattern_array_of(const Pattern *pattern, int buffer);

/* Each returns a pattern for pattern_free, or NULL. Errors in the text come quoted. */
Pattern *pattern_parse(const char *text, const char *directory, Error *error);
/* For a variant of `base` with the same tables, which it borrows: `base` must outlive it. */
Pattern *pattern_parse_beside(const char *text, const Pattern *base, Error *error);
/* `name` is a file, a gallery name, or - for standard input. */
Pattern *pattern_open(const char *name, Error *error);
Pattern *gallery_open_pattern(const char *name, Error *error);
void pattern_free(Pattern *pattern);
/* The gallery's pattern number `index`, or false past the last. */
bool gallery_entry(int index, Word *name, const char **text);

/* Of what the pattern does: its words and tables, but not its layout, comments or prose. */
uint64_t pattern_digest(const Pattern *pattern);
/* Reads a pattern file's bytes; - is standard input. The caller frees them. */
char *pattern_read_text(const char *path, Error *error);
/* Evaluates a constant expression such as "1<<20". */
bool pattern_constant(const char *text, int64_t *value, Error *error);
