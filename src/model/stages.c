#include "stages.h"

#include <math.h>

#define L1_LATENCY_WAVEFRONTS 40.0
#define L2_SLICES_AN_SM 1.0

/* Exponents with which times add up: 1 is one after another, and infinity a perfect overlap. */
#define THROUGHPUT_OVERLAP 6.0
#define LATENCY_OVERLAP 2.5

const char *const stage_names[STAGE_COUNT] = {"dram", "l2", "l1", "latency", "launch", "short"};

typedef struct {
    const Shape *shape;
    const Touches *touches;
    const double *costs;
    double multiprocessors;
    Traffic traffic;
} Pricing;

static double overlapped(double a, double b, double exponent) {
    double longer = fmax(a, b);
    return longer > 0 ? longer * pow(1 + pow(fmin(a, b) / longer, exponent), 1 / exponent) : 0;
}

/* Of the work, what the SM with the most blocks does. */
static double busiest_share(const Pricing *pricing) {
    double blocks = pricing->shape->active_blocks;
    return ceil(blocks / pricing->multiprocessors) / blocks;
}

/* Scattered sectors cost DRAM more than their bytes. */
static double dram_read_ns(const double *costs, double sectors, double lines, double chunks) {
    return fmax(sectors * costs[COST_DRAM_READ],
                fmax(lines * costs[COST_DRAM_READ_LINE], chunks * costs[COST_DRAM_READ_CHUNK]));
}

static double dram_ns(const Pricing *pricing) {
    const double *costs = pricing->costs;
    double reads[3] = {0}, writes[3] = {0}, reading = 0, writing = 0;
    const Shape *shape = pricing->shape;
    for (int buffer = 0; buffer < MAX_ACCESSES + MAX_TABLES; buffer++) {
        double fills = 0;
        for (int k = 0; k < 3; k++)
            reads[k] = writes[k] = 0;
        for (int i = 0; i < shape->stream_count; i++) {
            const Flow *flow = &pricing->traffic.flows[i];
            for (int k = 0; k < 3 && shape->streams[i].buffer == buffer; k++) {
                reads[k] += flow->misses[UNIT_READ_PIECE + k];
                writes[k] += flow->misses[UNIT_WRITTEN_SECTOR + k];
            }
            fills += shape->streams[i].buffer == buffer ? flow->fills : 0;
        }
        reading += dram_read_ns(costs, 2 * reads[0], reads[1], reads[2]);
        if (fills > 0)
            reading += fills / writes[0] * dram_read_ns(costs, writes[0], writes[1], writes[2]);
        writing += fmax(writes[0] * costs[COST_DRAM_WRITE],
                        fmax(writes[1] * costs[COST_DRAM_WRITE_LINE],
                             writes[2] * costs[COST_DRAM_WRITE_CHUNK]));
    }
    double total = reading + writing;
    double mixing = total > 0 ? 2 * sqrt(reading * writing) / total : 0;
    return total * pow(costs[COST_DRAM_TURNAROUND], mixing);
}

/* Each line belongs to one slice of L2, so few lines load the slices unevenly. */
static double hot_line_ns(const Pricing *pricing, int stream) {
    const Flow *flow = &pricing->traffic.flows[stream];
    const Stream *target = &pricing->shape->streams[stream];
    double slices = L2_SLICES_AN_SM * pricing->multiprocessors;
    double lines =
        fmax(ceil((target->end_byte - target->first_byte) / fmax(target->spacing, LINE_BYTES)), 1);
    double busiest = fmin(1 / lines + 1 / slices + 2.5 / sqrt(lines * slices), 1);
    return flow->scale * (pricing->touches[stream].sent_sectors + pricing->touches[stream].partial_packets) * busiest *
           pricing->costs[COST_HOT_LINE];
}

/* An SM's link to L2 carries requests and stores one way, and loaded sectors the other. */
static double l2_ns(const Pricing *pricing) {
    const double *costs = pricing->costs;
    double out = 0, back = 0, hot = 0;
    for (int i = 0; i < pricing->shape->stream_count; i++) {
        const Flow *flow = &pricing->traffic.flows[i];
        const Touches *touches = &pricing->touches[i];
        bool atomic = pricing->shape->streams[i].op == OP_ATOMIC;
        back += flow->misses[UNIT_L1_SECTOR] * costs[COST_L2_READ_SECTOR];
        out += flow->misses[UNIT_L1_PACKET] * costs[COST_L2_READ_LINE];
        out += flow->scale *
               (touches->sent_sectors * costs[atomic ? COST_L2_ATOMIC : COST_L2_WRITE_SECTOR] +
                touches->partial_packets * costs[COST_L2_WRITE_SECTOR]);
        out += flow->misses[UNIT_PARTIAL_SECTOR] * costs[COST_PARTIAL_MISS] *
               (1 - flow->fills / fmax(flow->misses[UNIT_PARTIAL_SECTOR], 1));
        hot = fmax(hot, hot_line_ns(pricing, i));
    }
    return fmax(fmax(out, back) * busiest_share(pricing), hot);
}

/* Loads that a warp issues together, and then waits for. */
typedef struct {
    double waits;              /* through the whole launch */
    double from_l2, from_dram; /* requests that go so far */
} Batch;

static int innermost_loop(const Access *access) {
    return access->depth > 0 ? access->loops[access->depth - 1] : NONE;
}

/* A store waits for the loads before it, unless `unroll` has lifted all loads above the stores. */
static bool ends_batch(const Shape *shape, int index) {
    if (index + 1 == shape->stream_count || shape->streams[index].table_node != NONE)
        return true;
    const Pattern *pattern = shape->launch->pattern;
    int loop = innermost_loop(&pattern->accesses[shape->streams[index].access]);
    if (loop != innermost_loop(&pattern->accesses[shape->streams[index + 1].access]))
        return true;
    return shape->streams[index].op != OP_LOAD &&
           (loop == NONE || shape_turns_together(shape, loop) == 1);
}

static void add_to_batch(const Pricing *pricing, int index, Batch *batch) {
    const Shape *shape = pricing->shape;
    const Stream *stream = &shape->streams[index];
    const Access *access = &shape->launch->pattern->accesses[stream->access];
    const double *misses = pricing->traffic.flows[index].misses;
    double waits = shape->census->accesses[stream->access].requests /
                   shape->launch->forms[stream->access].pieces;
    for (int level = access->depth - 1; level >= 0; level--) {
        double turns = shape->turns[access->loops[level]];
        double batches = ceil(turns / shape_turns_together(shape, access->loops[level]) - 0.01);
        waits *= batches / turns;
        if (batches > 1)
            break;
    }
    batch->waits = fmax(batch->waits, stream->hoisted ? 0 : waits);
    batch->from_l2 += misses[UNIT_L1_REQUEST];
    double asked = fmax(fmin(misses[UNIT_L1_REQUEST], misses[UNIT_L1_SECTOR]), 1);
    batch->from_dram += misses[UNIT_L1_REQUEST] * fmin(2 * misses[UNIT_READ_PIECE] / asked, 1);
}

typedef struct {
    double ns;        /* that all warps spend waiting, summed */
    double far_waits; /* for L2 or DRAM */
} Waiting;

/* A batch takes as long as its slowest load. */
static Waiting waiting_of(const Pricing *pricing) {
    const double *costs = pricing->costs;
    Waiting waiting = {0};
    Batch batch = {0};
    for (int i = 0; i < pricing->shape->stream_count; i++) {
        if (pricing->shape->streams[i].op == OP_LOAD)
            add_to_batch(pricing, i, &batch);
        if (!ends_batch(pricing->shape, i))
            continue;
        double far = fmin(batch.from_l2, batch.waits), farthest = fmin(batch.from_dram, far);
        waiting.ns += (batch.waits - far) * L1_LATENCY_WAVEFRONTS * costs[COST_WAVEFRONT] +
                      (far - farthest) * costs[COST_L2_LATENCY] +
                      farthest * costs[COST_DRAM_LATENCY];
        waiting.far_waits += far;
        batch = (Batch){0};
    }
    return waiting;
}

static double latency_ns(const Pricing *pricing, Waiting waiting) {
    const Shape *shape = pricing->shape;
    double waves = ceil(1 / shape->wave_share - 1e-9);
    double block_ns = waiting.ns / (shape->active_blocks * shape->launch->block_warps);
    return waves * block_ns + (waves - 1) * pricing->costs[COST_BLOCK_TURNOVER];
}

static void sum_traffic(const Pricing *pricing, Prediction *prediction) {
    double fetched = 0, used = 0;
    for (int i = 0; i < pricing->shape->stream_count; i++) {
        const Stream *stream = &pricing->shape->streams[i];
        const Touches *touches = &pricing->touches[i];
        const Flow *flow = &pricing->traffic.flows[i];
        *(stream->op == OP_LOAD ? &prediction->l1_read_sectors : &prediction->l1_write_sectors) +=
            stream->table_node == NONE ? pricing->shape->census->accesses[stream->access].sectors
                                       : 0;
        *(stream->op == OP_ATOMIC ? &prediction->l2_atomic_sectors
                                  : &prediction->l2_write_sectors) +=
            flow->scale * touches->sent_sectors;
        prediction->l2_read_sectors += flow->misses[UNIT_L1_SECTOR];
        prediction->wavefronts += stream->hoisted ? 0 : flow->scale * touches->wavefronts;
        prediction->partial_sectors +=
            stream->op == OP_STORE ? flow->scale * touches->partial_sectors : 0;
        prediction->fill_bytes += flow->fills * SECTOR_BYTES;
        prediction->dram_read_bytes +=
            flow->misses[UNIT_READ_PIECE] * PIECE_BYTES + flow->fills * SECTOR_BYTES;
        prediction->dram_write_bytes += flow->misses[UNIT_WRITTEN_SECTOR] * SECTOR_BYTES;
        fetched += flow->scale * touches->gaps[UNIT_READ_PIECE].first * PIECE_BYTES;
        used += stream->op == OP_STORE ? 0 : flow->scale * touches->new_bytes;
    }
    if (prediction->dram_read_bytes > 0)
        prediction->unused_dram_share =
            1 - fmin(used / fmax(fetched, 1), 1) *
                    (1 - prediction->fill_bytes / prediction->dram_read_bytes);
    prediction->footprint_bytes = pricing->traffic.footprint_bytes;
    prediction->fits_l2 = pricing->traffic.fits_l2;
}

static void conclude(Prediction *prediction, const double *ns) {
    double busy = overlapped(overlapped(ns[STAGE_DRAM], ns[STAGE_L2], THROUGHPUT_OVERLAP),
                             ns[STAGE_L1], THROUGHPUT_OVERLAP);
    double running = fmax(overlapped(busy, ns[STAGE_LATENCY], LATENCY_OVERLAP), ns[STAGE_LAUNCH]);
    prediction->time_us = (ns[STAGE_SHORT] + running) / 1e3;
    for (Stage stage = 0; stage < STAGE_COUNT; stage++) {
        prediction->stage_us[stage] = ns[stage] / 1e3;
        if (ns[stage] > ns[prediction->limit])
            prediction->limit = stage;
    }
    prediction->bytes_needed =
        busy > 0 ? prediction->bytes_in_flight * ns[STAGE_LATENCY] / busy : 0;
}

Prediction stages_predict(const Shape *shape, const Touches *touches, const Profile *profile) {
    const double *costs = profile->costs;
    Pricing pricing = {.shape = shape,
                       .touches = touches,
                       .costs = costs,
                       .multiprocessors = profile->hardware.multiprocessors};
    traffic_estimate(&pricing.traffic, shape, touches, profile);
    Prediction prediction = {.blocks = (double)shape->launch->blocks,
                             .resident_warps = shape->resident_blocks * shape->launch->block_warps,
                             .busy_multiprocessors = shape->multiprocessors};
    sum_traffic(&pricing, &prediction);
    Waiting waiting = waiting_of(&pricing);
    if (waiting.far_waits > 0)
        prediction.bytes_in_flight = prediction.resident_warps * shape->multiprocessors *
                                     prediction.l2_read_sectors * SECTOR_BYTES / waiting.far_waits;
    const double ns[STAGE_COUNT] = {
        [STAGE_DRAM] = dram_ns(&pricing),
        [STAGE_L2] = l2_ns(&pricing),
        [STAGE_L1] = prediction.wavefronts * busiest_share(&pricing) * costs[COST_WAVEFRONT],
        [STAGE_LATENCY] = latency_ns(&pricing, waiting),
        [STAGE_LAUNCH] = ceil(prediction.blocks / pricing.multiprocessors) * costs[COST_BLOCK],
        [STAGE_SHORT] = costs[COST_KERNEL]};
    conclude(&prediction, ns);
    return prediction;
}
