/* One launch of one kernel, whatever language it came in. All that counts, predicts, measures or
 * draws knows only this. */
#pragma once

#include "coalex/program/job.h"
#include "coalex/program/seek.h"

enum { MAX_SITES = 256, MAX_BUFFERS = 128, MAX_BLOCK_WARPS = 32 };

/* Instructions that L1 serves by rules of their own. */
typedef enum {
    ACCESS_PLAIN,
    ACCESS_ASYNC_COPY, /* cp.async: a global load whose data goes straight to shared memory */
    ACCESS_MATRIX,     /* ldmatrix and stmatrix: each active lane names a row of 16 bytes */
    ACCESS_INCREMENT,  /* a shared atomic that adds the constant 1 */
    ACCESS_SWAP,       /* one round of the compare-and-swap loop that other shared atomics become */
} AccessKind;

typedef struct {
    char name[NAME_BYTES];
    Space space;
    int64_t bytes;   /* or NONE, where only the addresses tell */
    int64_t entries; /* of an index table; otherwise 0 */
} Buffer;

/* Where a request's lanes go to several buffers, each lies this far past the one before it. */
#define BUFFER_SPACING (256 * GIB)

/* One access as the user wrote it. The copies that a compiler unrolls are one site. */
typedef struct {
    Space space;
    MemoryOp op;
    AccessKind kind;
    int width;  /* bytes of each lane in one instruction */
    int pieces; /* instructions that move one element, each `width` bytes past the one before */
    CacheMode cache;
    int prefetch;
    int buffer;
    bool other_buffers[MAX_BUFFERS]; /* that it may go to instead, as `(odd ? a : b)[i]` does */
    bool has_other_buffers;
    int line;       /* in the program's source */
    Phrase text;    /* the access, as one line of code */
    Word subscript; /* "[gy*N + gx]", to tell it from others of its buffer; may be empty */
    bool is_group;  /* it may stand for several accesses of one statement, as in a[i] + a[j] */
    int depth;      /* of Position.iterations that it uses; 1 in a program that cannot seek */
    int loops[MAX_LOOP_DEPTH]; /* their names for SeekOps, outermost first */

    /* Hints for the prediction. */
    bool scattered; /* its addresses come from data or from a hash */
    bool gated;     /* data decides which lanes run it */
} Site;

/* An access that the kernel makes and coalex cannot count. */
typedef struct {
    int line;
    Phrase reason;
    bool spares_global; /* it is certain to go to other memory */
} Uncounted;

/* What a cursor gives: a request with an active lane, and where it comes from. */
typedef struct {
    Request request; /* the element's first piece */
    Position position;
    int buffer;                       /* the lowest that a lane goes to */
    int64_t destinations[WARP_LANES]; /* of an ACCESS_ASYNC_COPY, in shared memory */
    /* For the prediction: the warp has needed a global load's result since its last request. */
    bool waits;
} Step;

typedef enum {
    RUN_STEP,  /* the step is filled in */
    RUN_DONE,  /* every warp of the block has ended */
    RUN_PAUSE, /* the fuel ran out; ask again to go on */
    RUN_FAULT, /* the error names the line and the thread */
} RunState;

/* What the present block has done so far, summed over its warps. */
typedef struct {
    int64_t instructions, barriers;
} BlockWork;

/* Some blocks, and for each a number. Those whose numbers differ may take different paths. */
typedef struct {
    int64_t index[3][WARP_LANES];
    uint64_t kinds[WARP_LANES];
} BlockKinds;

typedef struct Replay Replay;

/* Runs one block at a time. Each kind of program extends it. For one thread. */
struct Cursor {
    const Program *program;
    BlockWork work;
    int line;       /* of the source, where the block last paused; 0 if unknown */
    Replay *replay; /* what position.h remembers of a program that cannot seek */
    struct {
        bool applies;
        int slices;
    } ration; /* see position_ration */
};

typedef struct {
    /* For cursor_new and cursor_free alone, which see to the members of Cursor. */
    Cursor *(*cursor_new)(const Program *program);
    void (*cursor_free)(Cursor *cursor);
    /* Blocks may be started in any order, and left unfinished. */
    void (*start_block)(Cursor *cursor, int64_t block);
    /* The block's next request, with its warps roughly in step and its barriers honoured. Takes
     * what it spends from `fuel`, of which one unit is about a warp's instruction. */
    RunState (*next)(Cursor *cursor, int64_t *fuel, Step *step, Error *error);
    /* Fills in the kinds from the indices, for Program.kind_fuel. Ends the cursor's block. Or NULL.
     */
    void (*tell_kinds)(Cursor *cursor, BlockKinds *blocks);
    /* Fills in a job for job_release. */
    bool (*describe_job)(const Program *program, Job *job, Error *error);
    /* Adds the traced kernel to that job. NULL for a program that has none. */
    bool (*add_traces)(const Program *program, Job *job, Error *error);
    /* The same from as many blocks as a few seconds allow, where that uses only some. Or NULL. */
    bool (*describe_job_thoroughly)(const Program *program, Job *job, Error *error);
    /* describe_job runs the program, so it is called on a loan; see loan.h. */
    bool describes_slowly;
    void (*free)(Program *program);
    const SeekOps *seek; /* NULL for a program that only runs forwards */
} ProgramOps;

/* Each kind of program extends it. It does not change, so threads may share it. */
struct Program {
    const ProgramOps *ops;
    _Atomic int loan;                  /* loan.c's */
    const char *title, *note, *answer; /* never NULL */
    const char *header; /* the path of `source`, if that is not the opened file; or NULL */
    const char *source; /* the user's text, whose lines the sites name */

    int64_t block[3], grid[3];
    int block_threads, block_warps;
    int64_t blocks, warps;
    int64_t shared_bytes; /* of each block, static and dynamic */
    int registers;        /* of each thread */
    int64_t cycle_bytes;  /* successive launches move through this much of each buffer, or 0 */

    const Buffer *buffers;
    const Site *sites;
    const Uncounted *uncounted;
    const Phrase *assumptions; /* a sentence for each thing that was guessed */
    int buffer_count, site_count, uncounted_count, assumption_count;
    /* After the user's `site_count` sites come the loads that a pattern's index tables need. They
     * are traffic, but not accesses to show. */
    int table_site_count;
    int kind_fuel;           /* that tell_kinds takes; 0 if all blocks are of one kind */
    bool follows_given_data; /* a kernel's --data reaches an address or a branch */
};

/* Whether it may make global accesses that are not counted. */
static inline bool program_omits_global(const Program *program) {
    for (int i = 0; i < program->uncounted_count; i++)
        if (!program->uncounted[i].spares_global)
            return true;
    return false;
}

static inline int program_all_sites(const Program *program) {
    return program->site_count + program->table_site_count;
}

static inline bool site_reaches(const Site *site, int buffer) {
    return site->buffer == buffer || site->other_buffers[buffer];
}

/* Whether any site is scattered. */
bool program_scatters(const Program *program);

/* The name of its buffer, or "a or b". */
Word site_buffer_name(const Program *program, const Site *site);
/* As error_quote, for a place in the program's source. */
bool program_quote(const Program *program, Error *error);
void program_block_index(const Program *program, int64_t block, int64_t index[3]);
/* The launch's number for the box's block number `block`. */
int64_t program_block_of_box(const Program *program, const BlockBox *box, int64_t block);

/* Borrows the program. NULL without memory. */
Cursor *cursor_new(const Program *program);
void cursor_free(Cursor *cursor);

static inline void cursor_start_block(Cursor *cursor, int64_t block) {
    cursor->work = (BlockWork){0};
    cursor->program->ops->start_block(cursor, block);
}

static inline RunState cursor_next(Cursor *cursor, int64_t *fuel, Step *step, Error *error) {
    return cursor->program->ops->next(cursor, fuel, step, error);
}

void program_free(Program *program);
