/* A use hits if the lines that came through the cache since the last one fit in it. Their number
 * follows from the reuse distances alone: in a time t, a use at distance d brings a line not yet
 * seen in that time with the chance min(d, t) / t. */
#include "traffic.h"

#include "curves.h"
#include "partial.h"

/* How abruptly hits end as a cache overflows. */
#define L1_SHARPNESS (1.2)
#define RANDOM_L1_SHARPNESS 4.0 /* where the distances do not depend on the order of warps */
#define L2_SHARPNESS 14.0
#define DIRTY_SHARPNESS 1.66
#define L1_SAFE_SHARE 0.14 /* of L1, below which nothing is lost */

/* L2 has two halves, and a line that SMs on both sides read takes room in each. */
#define READ_LINE_ROOM 1.2
#define REREAD_LINE_ROOM 1.46
#define REREAD_SHARE (0.6)
#define WRITTEN_LINE_ROOM 1.04 /* beside a line that one SM reads */
#define SCATTERED_LINE_ROOM 1.31
#define DIRTY_SHARE 0.56       /* of L2, at which it writes half of the lines back early */
#define DIRTY_SAFE_SHARE (0.4) /* at which it begins to: 17 MiB on an H100 */

/* The sample spreads a warp's requests evenly over its life. These stretch a reuse distance to what
 * it is on the GPU, where an unrolled loop's come in a burst and blocks drift apart. */
#define L1_STRETCH 4.3
#define L1_UNROLLED_STRETCH 0.5
#define LOAD_STRETCH 1.06
#define UNROLLED_LOAD_STRETCH 0.85
#define STORE_STRETCH 1.45
#define UNROLLED_STORE_STRETCH 1.3
#define BLOCK_STRETCH 0.83
#define CATCHING_UP 0.63 /* a block that finds its partner's lines in L2 runs faster */
#define DRIFT 1.58       /* the factor by which a third of those are longer, and a third shorter */
#define TOGETHER_WAVES (1.5)  /* up to which a reuse is one of blocks that run together */
#define AT_ONCE_LINES 25000.0 /* through L2 between two reads that it may still answer as one */
#define AT_ONCE_SHARPNESS (4.0)

#define MERGED_WARPS 0.59       /* of the loads past L1 that meet another warp's */
#define MERGED_PIECES 0.078     /* or their own earlier piece */
#define DROPPED_PREFETCHES 0.59 /* of those beyond their own line, in requests of 32 lines */

/* The compiler may part an element's loads by those of other iterations. */
#define PARTED_PIECES 0.3 /* of the elements of more than two pieces */
#define PARTED_WAVES 0.31 /* their reuse distance */

/* Lines that are marked to be evicted first go before stale ones, even if L2 has room. */
#define EVICTED_FIRST 0.46
#define EVICTED_FIRST_LINES 120000.0 /* since their last use, at which half as many do */
#define EVICTED_FIRST_SHARPNESS (4.0)

typedef struct {
    Distances lines; /* of all streams, in one such cache */
    double bytes, sharpness;
    double safe_share; /* of its bytes, up to which it loses nothing */
} Cache;

typedef struct {
    Cache l1, l2, dirty;
    double launches;           /* until one uses the same addresses again */
    double cold, cold_written; /* the chance that a launch's first use goes to DRAM */
} Caches;

static void add_lines(Cache *cache, const Distances *lines, double weight) {
    cache->lines.first += weight * lines->first;
    for (int bin = 0; bin < DISTANCE_BINS; bin++) {
        cache->lines.counts[bin] += weight * lines->counts[bin];
        cache->lines.sums[bin] += weight * lines->sums[bin];
    }
}

static double room_in_l2(const Stream *stream, const Sample *sample) {
    if (stream->site->op == OP_LOAD) {
        bool reread =
            sample->launch[UNIT_L2_LINE].first < REREAD_SHARE * sample->firsts[UNIT_L2_LINE];
        if (stream->site->scattered)
            return SCATTERED_LINE_ROOM;
        return reread ? REREAD_LINE_ROOM : READ_LINE_ROOM;
    }
    return WRITTEN_LINE_ROOM;
}

/* Shared memory is carved out of L1. */
static double l1_bytes(const Traffic *traffic) {
    const double least_share = 0.1;
    double whole = traffic->profile->costs[COST_L1_BYTES];
    if (traffic->shape->program->shared_bytes == 0)
        return whole;
    return fmax(whole - (double)traffic->shape->occupancy.shared_bytes, least_share * whole);
}

static double launches_of_cycle(const Shape *shape) {
    double window = 1;
    for (const Stream *stream = shape->streams; stream < shape->streams + shape->stream_count;
         stream++)
        if (stream->index < shape->program->site_count)
            window = fmax(window, (double)stream->tally->end_byte);
    return fmax(ceil((double)shape->program->cycle_bytes / window), 1);
}

static double overflow_chance(const Cache *cache, double lines) {
    double excess = fmax(lines * LINE_BYTES / cache->bytes - cache->safe_share, 0);
    return rise(excess, 1 - cache->safe_share, cache->sharpness);
}

static void fill_caches(const Traffic *traffic, Caches *caches) {
    const Shape *shape = traffic->shape;
    double l2_bytes = traffic->profile->costs[COST_L2_BYTES];
    *caches = (Caches){
        .l1 = {.bytes = l1_bytes(traffic), .sharpness = L1_SHARPNESS, .safe_share = L1_SAFE_SHARE},
        .l2 = {.bytes = l2_bytes, .sharpness = L2_SHARPNESS},
        .dirty = {.bytes = DIRTY_SHARE * l2_bytes,
                  .sharpness = DIRTY_SHARPNESS,
                  .safe_share = DIRTY_SAFE_SHARE / DIRTY_SHARE},
        .launches = launches_of_cycle(shape)};
    for (int i = 0; i < shape->stream_count; i++) {
        const Stream *stream = &shape->streams[i];
        double scale = traffic->flows[i].scale;
        const Distances *launch = traffic->samples[i].launch;
        add_lines(&caches->l2, &launch[UNIT_L2_LINE],
                  scale * room_in_l2(stream, &traffic->samples[i]));
        if (stream->uses_l1) {
            add_lines(&caches->l1, &launch[UNIT_L1_LINE], scale / shape->multiprocessors);
        } else if (stream->site->op != OP_LOAD) {
            add_lines(&caches->dirty, &launch[UNIT_WRITTEN_LINE], scale);
        }
    }
    caches->cold = overflow_chance(&caches->l2, caches->l2.lines.first * caches->launches);
    caches->cold_written =
        fmax(caches->cold,
             overflow_chance(&caches->dirty, caches->dirty.lines.first * caches->launches));
    if (shape->options.cold_l2)
        caches->cold = 1;
}

/* The distinct lines that come through the cache in that share of the launch. */
static double lines_within(const Cache *cache, double distance) {
    double lines = cache->lines.first * distance;
    for (int bin = 0; bin < DISTANCE_BINS; bin++)
        lines += MIN(cache->lines.sums[bin], cache->lines.counts[bin] * distance);
    return fmin(lines, cache->lines.first);
}

static double miss_chance(const Cache *cache, double distance) {
    return overflow_chance(cache, lines_within(cache, distance));
}

static bool is_written(Unit unit) {
    return unit >= UNIT_WRITTEN_SECTOR && unit != UNIT_PARTIAL_SECTOR;
}

static double l2_miss_chance(const Caches *caches, Unit unit, double distance) {
    double chance = miss_chance(&caches->l2, distance);
    return is_written(unit) ? fmax(chance, miss_chance(&caches->dirty, distance)) : chance;
}

static double drifting_miss_chance(const Caches *caches, Unit unit, double distance) {
    double mean = BLOCK_STRETCH * distance;
    return (l2_miss_chance(caches, unit, mean / DRIFT) + l2_miss_chance(caches, unit, mean) +
            l2_miss_chance(caches, unit, mean * DRIFT)) /
           3;
}

static double own_stretch(const Traffic *traffic, int index, Unit unit) {
    const Stream *stream = &traffic->shape->streams[index];
    bool unrolled = shape_issuing(traffic->shape, stream)->unrolled;
    if (unit_is_of_l1(unit))
        return unrolled ? L1_UNROLLED_STRETCH : L1_STRETCH;
    if (stream->site->op == OP_LOAD)
        return unrolled ? UNROLLED_LOAD_STRETCH : LOAD_STRETCH;
    return unrolled ? UNROLLED_STORE_STRETCH : STORE_STRETCH;
}

/* `own_share` of the reuses are a block's own. A second pass, or a random place, comes when it
 * comes. */
static double reuse_miss_chance(const Traffic *traffic, const Caches *caches, int index, Unit unit,
                                double distance, double own_share) {
    const Shape *shape = traffic->shape;
    bool together =
        !shape->streams[index].site->scattered && distance < TOGETHER_WAVES * shape->wave_share;
    double own_distance = together ? distance * own_stretch(traffic, index, unit) : distance;
    if (unit_is_of_l1(unit) && shape->streams[index].site->scattered)
        return rise(lines_within(&caches->l1, distance) * LINE_BYTES, caches->l1.bytes,
                    RANDOM_L1_SHARPNESS);
    if (unit_is_of_l1(unit))
        return miss_chance(&caches->l1, own_distance);
    if (!together)
        return l2_miss_chance(caches, unit, distance);
    if (traffic->samples[index].partner.sharers > 0)
        distance *= CATCHING_UP;
    return own_share * l2_miss_chance(caches, unit, own_distance) +
           (1 - own_share) * drifting_miss_chance(caches, unit, distance);
}

/* L1 starts each launch empty. L2 keeps what the launch before left. */
static double first_miss_chance(const Caches *caches, Unit unit) {
    if (unit_is_of_l1(unit))
        return 1;
    return is_written(unit) ? caches->cold_written : caches->cold;
}

static double evicted_first_chance(const Caches *caches, const Site *site, Unit unit,
                                   double distance) {
    if (site->op != OP_LOAD || unit_is_of_l1(unit) || caches->launches > 1 ||
        (site->cache != CACHE_CS && site->cache != CACHE_NO_ALLOCATE))
        return 0;
    return EVICTED_FIRST *
           rise(lines_within(&caches->l2, distance), EVICTED_FIRST_LINES, EVICTED_FIRST_SHARPNESS);
}

/* For each first use, those of the element's other pieces that find it gone. */
static double parted_misses(const Traffic *traffic, const Caches *caches, int index) {
    const Shape *shape = traffic->shape;
    const Stream *stream = &shape->streams[index];
    if (stream->site->op != OP_LOAD || stream->site->pieces <= 2 ||
        !shape_issuing(shape, stream)->unrolled)
        return 0;
    return PARTED_PIECES * miss_chance(&caches->l2, PARTED_WAVES * shape->wave_share);
}

static void count_misses(Traffic *traffic, const Caches *caches, int index, Unit unit) {
    Flow *flow = &traffic->flows[index];
    const Distances *distances = &traffic->samples[index].launch[unit];
    const Site *site = traffic->shape->streams[index].site;
    double misses =
        distances->first * (1 + parted_misses(traffic, caches, index)) *
        fmax(first_miss_chance(caches, unit), evicted_first_chance(caches, site, unit, 1));
    double reuses = distances_reuses(distances);
    double own_share =
        fmin(fmax(1 - (distances->own_first - distances->first) / fmax(reuses, 1), 0), 1);
    for (int bin = 0; bin < DISTANCE_BINS; bin++) {
        if (distances->counts[bin] <= 0)
            continue;
        double distance = distances->sums[bin] / distances->counts[bin];
        misses += distances->counts[bin] *
                  fmax(reuse_miss_chance(traffic, caches, index, unit, distance, own_share),
                       evicted_first_chance(caches, site, unit, distance));
    }
    flow->distinct[unit] = flow->scale * distances->first;
    flow->misses[unit] = flow->scale * misses;
}

/* Of the pieces that a block reads first, those that another has asked for a moment before. */
static double at_once_share(const Traffic *traffic, const Caches *caches, int index) {
    const Sample *sample = &traffic->samples[index];
    const Distances *pieces = &sample->launch[UNIT_READ_PIECE];
    double own_first = sample->distances[UNIT_READ_PIECE].own_first, reuses = 0, at_once = 0;
    for (int bin = 0; bin < DISTANCE_BINS; bin++) {
        if (pieces->counts[bin] <= 0)
            continue;
        double lines = lines_within(&caches->l2, pieces->sums[bin] / pieces->counts[bin]);
        reuses += pieces->counts[bin];
        at_once += pieces->counts[bin] * (1 - rise(lines, AT_ONCE_LINES, AT_ONCE_SHARPNESS));
    }
    if (reuses == 0 || own_first == 0 || traffic->shape->streams[index].site->scattered)
        return 0;
    return at_once / reuses * fmax(1 - pieces->first / own_first, 0);
}

/* What L1 serves cannot miss in L2. */
static void spare_l2(Flow *flow) {
    double asked = fmin(flow->misses[UNIT_L1_PACKET] / fmax(flow->misses[UNIT_READ_LINE], 1), 1);
    for (Unit unit = UNIT_READ_PIECE; unit <= UNIT_READ_CHUNK; unit++)
        flow->misses[unit] *= asked;
}

/* A prefetch is a hint, which L2 passes over when many come at once. */
static void drop_prefetches(Flow *flow, const Sample *sample) {
    double unasked = 1 - sample->lines * LINE_BYTES / (sample->chunks * CHUNK_BYTES);
    flow->misses[UNIT_READ_PIECE] *= 1 - DROPPED_PREFETCHES * sample_breadth(sample) * unasked;
}

/* Even a load that bypasses L1 can wait for a sector that is on its way there. */
static void merge_loads(Flow *flow, const Sample *sample) {
    double unmerged = 1 - MERGED_PIECES * sample->piece_sectors / sample->sectors;
    flow->misses[UNIT_L1_SECTOR] *= unmerged;
    flow->misses[UNIT_L1_PACKET] *= unmerged - MERGED_WARPS * sample->met_sectors / sample->sectors;
}

/* The sample's lines may be fuller than the launch's. */
static void keep_within_count(Flow *flow, const Stream *stream) {
    double sectors = stream->tally->sectors;
    flow->misses[UNIT_L1_SECTOR] = fmin(flow->misses[UNIT_L1_SECTOR], sectors);
    flow->shared_reads = fmin(flow->shared_reads, sectors);
    if (stream->site->op == OP_STORE) {
        flow->sent.sectors = fmin(flow->sent.sectors, sectors);
        flow->sent.partial_sectors = fmin(flow->sent.partial_sectors, sectors);
    }
}

static void estimate_flow(Traffic *traffic, const Caches *caches, int index) {
    const Stream *stream = &traffic->shape->streams[index];
    const Sample *sample = &traffic->samples[index];
    Flow *flow = &traffic->flows[index];
    for (Unit unit = 0; unit < UNIT_COUNT; unit++)
        count_misses(traffic, caches, index, unit);
    if (stream->site->prefetch > LINE_BYTES)
        drop_prefetches(flow, sample);
    if (stream->uses_l1)
        spare_l2(flow);
    else
        merge_loads(flow, sample);
    if (stream->site->op == OP_LOAD)
        flow->shared_reads = flow->misses[UNIT_L1_SECTOR] * at_once_share(traffic, caches, index);
    else
        flow->sent = partial_sent(traffic, index);
    keep_within_count(flow, stream);
    flow->merged_reads =
        flow->misses[UNIT_L1_SECTOR] * MERGED_WARPS * sample->met_sectors / sample->sectors;
    if (stream->site->op == OP_STORE)
        partial_estimate_fills(traffic, index, caches->cold);
}

static void add_up_footprint(Traffic *traffic, double launches) {
    double least_lines[MAX_BUFFERS] = {0};
    traffic->footprint_bytes = traffic->least_footprint_bytes = 0;
    for (int i = 0; i < traffic->shape->stream_count; i++) {
        double *so_far = &least_lines[traffic->shape->streams[i].site->buffer];
        double lines = traffic->flows[i].distinct[UNIT_L2_LINE];
        double least = fmin(lines, traffic->samples[i].pool.least - *so_far);
        *so_far += least;
        traffic->footprint_bytes += lines * launches * LINE_BYTES;
        traffic->least_footprint_bytes += least * launches * LINE_BYTES;
    }
}

void traffic_estimate(Traffic *traffic, const Shape *shape, const Sample *samples,
                      const Profile *profile) {
    traffic->shape = shape;
    traffic->samples = samples;
    traffic->profile = profile;
    for (int i = 0; i < shape->stream_count; i++)
        traffic->flows[i] = (Flow){.scale = sample_scale(&samples[i], &shape->streams[i])};
    Caches caches;
    fill_caches(traffic, &caches);
    for (int i = 0; i < shape->stream_count; i++)
        estimate_flow(traffic, &caches, i);
    add_up_footprint(traffic, caches.launches);
}
