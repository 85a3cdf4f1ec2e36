/* What a sample of one stream shows. A reuse distance is the time since the same piece of memory
 * was last used, as a share of the launch. */
#pragma once

#include "shape.h"

#include <string.h>
#include <sys/param.h>

enum { PIECE_BYTES = 64, CHUNK_BYTES = 256, DISTANCE_BINS = 40 };

/* Uses by their reuse distance, in bins of a factor of two from the longest down. */
typedef struct {
    double counts[DISTANCE_BINS], sums[DISTANCE_BINS];
    double first;     /* uses with none before */
    double own_first; /* with none before in the same block and window, neighbours aside */
} Distances;

static inline void distances_add(Distances *distances, double distance, double count) {
    enum { FRACTION_BITS = 52, EXPONENT_BIAS = 1023 };
    uint64_t bits = 0;
    memcpy(&bits, &distance, sizeof bits);
    int halvings = EXPONENT_BIAS - (int)(bits >> FRACTION_BITS); /* -ilogb(), which is slow */
    int bin = MIN(MAX(halvings, 0), DISTANCE_BINS - 1);
    distances->counts[bin] += count;
    distances->sums[bin] += count * distance;
}

static inline double distances_reuses(const Distances *distances) {
    double reuses = 0;
    for (int bin = 0; bin < DISTANCE_BINS; bin++)
        reuses += distances->counts[bin];
    return reuses;
}

/* What is used. A cache holds lines; the other units are what a miss costs. */
typedef enum {
    UNIT_L1_LINE,
    UNIT_L1_SECTOR,
    UNIT_L1_PACKET,  /* a request's sectors in one line: it misses if any of them does */
    UNIT_L1_REQUEST, /* it waits for L2 if any sector has not arrived */
    UNIT_L2_LINE,
    UNIT_READ_PIECE,
    UNIT_READ_LINE,
    UNIT_READ_CHUNK,
    UNIT_WRITTEN_SECTOR,
    UNIT_WRITTEN_LINE,
    UNIT_WRITTEN_CHUNK,
    UNIT_PARTIAL_SECTOR, /* written in part, and not read before */
    UNIT_COUNT,
} Unit;

static inline bool unit_is_of_l1(Unit unit) {
    return unit < UNIT_L2_LINE;
}

/* What stores and atomics send to L2. A packet is one line's part, with a byte mask if partial. */
typedef struct {
    double sectors, packets, partial_sectors, partial_packets;
} Sent;

/* The nearest block that comes back to a block's lines and is not its neighbour in the grid. */
typedef struct {
    double lag;     /* as a share of the launch; see `found` */
    double sharers; /* blocks at such steps that use the same bytes; 0 if it uses others */
    bool found;
} Partner;

/* The lines that a buffer's scattered addresses draw on, by estimate. INFINITY where unknown. */
typedef struct {
    double least;      /* of them all */
    double lines;      /* that most draws go to */
    double tail_share; /* of the draws, which go anywhere else */
} Pool;

#define SMALL_POOL 0.4 /* of the span's lines; a larger one may be chance */

/* Sums over the sampled requests. */
typedef struct {
    double requests, lines, sectors, chunks, wavefronts;
    double address_sum;
    double new_bytes;     /* that no earlier request of the same direction has used */
    double later_parts;   /* sectors to which a store adds bytes, beside those of an earlier one */
    double met_sectors;   /* that another warp of the block has asked for in the same step */
    double piece_sectors; /* that an earlier piece of the same elements has */
    double following;     /* requests that begin in the DRAM page where the one before ended */
    int64_t last_line;    /* of the latest request */
    int64_t reach; /* the most lines that a request spans, of those with lanes out of order */
    Sent sent_alone, sent_joined; /* if no store joins the warp's one before, and if all do */
    Distances distances[UNIT_COUNT];

    double places;   /* blocks or windows that were sampled */
    int64_t anchor;  /* one of the addresses, if `anchored` */
    int64_t spacing; /* all addresses seen lie a multiple of it apart */
    bool anchored;
    Partner partner;
    Pool pool;

    Distances launch[UNIT_COUNT]; /* with the reuse that neighbours cannot show; not scaled up */
    double firsts[UNIT_COUNT];    /* Distances.first, less the noise of a small sample */
} Sample;

/* The lines of a request, as a share of the most that it can have. */
static inline double sample_breadth(const Sample *sample) {
    return sample->lines / sample->requests / WARP_LANES;
}

static inline double sample_pooled(const Sample *sample, double room) {
    return sample->pool.lines < SMALL_POOL * room ? sample->pool.lines : room;
}

/* The most lines that the stream can use, by its span. */
static inline double sample_room(const Sample *sample, const Stream *stream) {
    int64_t element_lines = howmany(stream->site->width * stream->site->pieces, LINE_BYTES);
    int64_t step = MAX(sample->spacing / element_lines, LINE_BYTES);
    int64_t lines = howmany(stream->tally->end_byte - stream->tally->first_byte, step);
    return (double)MAX(lines, 1);
}

/* From the sample to the launch. The count knows a site's lines far better than a few blocks do. */
static inline double sample_scale(const Sample *sample, const Stream *stream) {
    return stream->tally->lines / MAX(sample->lines, 1);
}
