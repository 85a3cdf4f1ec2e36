/* What requests cost, by the rules of compute capability 7.0 and later. Pure functions. */
#pragma once

#include "coalex/program/position.h"

enum { SECTORS_IN_LINE = LINE_BYTES / SECTOR_BYTES };

typedef struct {
    int64_t number;   /* the address divided by LINE_BYTES */
    uint64_t used[2]; /* a bit a byte */
} LineUse;

typedef struct {
    int lanes, sectors, lines;
    int ideal_sectors;  /* Nsight's: the fewest that this many lanes of this width could need */
    int useful_bytes;   /* lanes times width */
    int distinct_bytes; /* fewer, where lanes share an address */
    /* Atomics only, on top of `sectors`: how often one is sent again because lanes share a word,
     * and how much more often it may be, by where the buffer lies. See doc/counters.md. */
    int repeats, possible_repeats;
    int wavefronts, ideal_wavefronts; /* in shared memory, where there are no sectors or lines */
} RequestCost;

/* `lines` may be NULL; it gets the touched lines in the order of their first lanes. */
RequestCost request_cost(const Request *request, LineUse lines[WARP_LANES]);
/* A bit for each of the line's sectors that is touched. */
static inline unsigned line_sectors(const LineUse *line) {
    return (unsigned)((uint32_t)line->used[0] != 0) | (unsigned)(line->used[0] >> 32 != 0) << 1 |
           (unsigned)((uint32_t)line->used[1] != 0) << 2 |
           (unsigned)(line->used[1] >> 32 != 0) << 3;
}

/* Several lanes, all on one address. */
bool cost_is_broadcast(const RequestCost *cost, int width);

/* Sums over the requests of one access, or of all. */
typedef struct {
    double requests, sectors, ideal_sectors, lines, useful_bytes, distinct_bytes;
    double repeats, possible_repeats;
    double wavefronts, ideal_wavefronts; /* of shared accesses */
    double broadcasts;                   /* requests */
    double histogram[WARP_LANES + 1]; /* requests, by their number of sectors, or of wavefronts */
    int64_t first_byte, end_byte;     /* of all addresses seen */
    Position worst;                   /* the first request seen with the most excess sectors */
    RequestCost worst_cost;
    Position typical; /* the first request seen of the cost that makes up most of the whole */
    double margin;    /* relative, of each sum; 0 if they are exact */
} Tally;

/* Nearly all of its requests are broadcasts. */
bool tally_is_broadcast(const Tally *tally);

/* The truth lies between these, even after a sample. */
typedef struct {
    double least, most;
    double likely; /* a guess between them: good for a prediction, but not for a claim */
} Bounds;

/* The value, or NAN unless the bounds are within 2% of each other. */
double bounds_value(Bounds bounds);

/* What some requests touch together: nothing is counted again when it is reused. */
typedef struct {
    Bounds bytes, sectors, lines;
    double lane_bytes;            /* that lanes ask for; above `bytes`, they repeat each other */
    int64_t first_byte, end_byte; /* of the addresses seen; `bytes` below their span leaves gaps */
} Footprint;

/* Of a global buffer or a table. Atomics count as writes. */
typedef struct {
    Footprint read, written, touched;
} BufferUse;

/* The requests of a whole launch. */
typedef struct {
    bool exact;    /* every request was counted; otherwise a seeded sample was */
    bool checked;  /* every thread's addresses are known to be valid */
    double margin; /* of a sample: three standard errors, relative to each access's counts */
    Tally total;   /* of the global accesses */
    Tally shared, local, tables;
    double instructions, barriers; /* BlockWork of all blocks, if the program cannot seek */
    Tally accesses[MAX_SITES];     /* by site, those of tables too */
    BufferUse buffers[MAX_BUFFERS];
} Counts;

#define COUNTS_EXACT_REQUESTS 0x1p18
#define COUNTS_MOST_STEPS 0x1p36 /* of an exact count; requests that repeat take one step */

typedef struct CountRun CountRun;

typedef enum { COUNTS_WORKING, COUNTS_DONE, COUNTS_FAULT } CountState;

/* Borrows the program. With `exact`, counts every request or faults. NULL without memory. */
CountRun *counts_start(const Program *program, bool exact);
/* Works for well under a millisecond, so that an interface can call it between keys. */
CountState counts_advance(CountRun *count_run, Error *error);
/* The same. With more than one thread, works for up to PARALLEL_SECONDS. */
CountState counts_advance_on(CountRun *count_run, int threads, Error *error);
/* Advances to the end. */
CountState counts_finish(CountRun *count_run, Error *error);
double counts_progress(const CountRun *count_run);
/* Valid after COUNTS_DONE, until counts_free. */
const Counts *counts_result(const CountRun *count_run);
void counts_free(CountRun *count_run);

/* NAN for an access that a sample never met: no share of zero bounds its count. */
double counts_margin_of(const Counts *counts, int site);
/* Bytes that the accesses must read or write at least once, without the tables. NAN if unknown. */
double counts_distinct_bytes(const Counts *counts, const Program *program);
/* Roughly the cache space that the launch's lines take. */
double counts_touched_bytes(const Counts *counts, const Program *program);
