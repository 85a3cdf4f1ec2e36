/* A sample is one block and, in each long loop, a window of iterations. Its neighbours are one step
 * back along each axis of the grid and each such loop. Whatever they have not used seems new. */
#include "sampler.h"

#include "distances.h"
#include "partners.h"
#include "pools.h"

#include <math.h>
#include <stdlib.h>

enum {
    WANTED_WORK = 400000,
    MOST_WORK = 600000,
    SEARCH_WORK = 150000, /* for the partners of all streams */
    MOST_SAMPLES = 16,    /* so many neighbours can share a piece of DRAM, at 4 bytes each */
};

#define SURPLUS_OF_LINES (1.2) /* more new lines than there are, beyond the sample's noise */

typedef enum { PHASE_POOLS, PHASE_SAMPLES, PHASE_PARTNERS, PHASE_DONE } Phase;

struct Sampler {
    const Shape *shape;
    Walker *walker;
    Recorder *recorder;
    Phase phase;
    PoolSearch *pools; /* may be NULL */

    SampleNumber sample;
    int dimension; /* along which the present visit steps back; AXES for the sample itself */

    int stream; /* whose partner is sought */
    bool searching;
    int64_t search_end; /* in the walker's work */
    PartnerSearch search;

    Sample samples[];
};

/* Dimensions go z, y, x, so that the nearest neighbour comes last. */
static int axis_of(int dimension) {
    return AXES - 1 - dimension;
}

static int64_t extent_of(const Shape *shape, int dimension) {
    return shape->box.end[axis_of(dimension)] - shape->box.first[axis_of(dimension)];
}

static int choose_sample_count(const Sampler *sampler) {
    double work = sampler->walker->own_work;
    for (int dimension = 0; dimension < AXES; dimension++)
        if (extent_of(sampler->shape, dimension) > 1)
            work += sampler->walker->neighbour_work;
    double places = sampler->shape->active_blocks * sampler->walker->windows;
    int count = MOST_SAMPLES;
    while (count > 1 && (count * work > WANTED_WORK || count >= 2 * places))
        count /= 2;
    return count;
}

Sampler *sampler_new(Shape *shape) {
    Sampler *sampler = calloc(1, sizeof *sampler + (size_t)shape->stream_count * sizeof(Sample));
    if (!sampler)
        return NULL;
    sampler->shape = shape;
    sampler->recorder = recorder_new(shape, sampler->samples);
    if (shape->program->ops->seek)
        sampler->walker = seeking_walker_new(shape);
    else
        sampler->walker = forward_walker_new(shape);
    if (!sampler->recorder || !sampler->walker) {
        sampler_free(sampler);
        return NULL;
    }
    sampler->sample.count = choose_sample_count(sampler);
    sampler->pools = pool_search_new(shape);
    if (shape->stream_count == 0)
        sampler->phase = PHASE_DONE;
    return sampler;
}

void sampler_free(Sampler *sampler) {
    if (!sampler)
        return;
    if (sampler->walker)
        sampler->walker->free(sampler->walker);
    recorder_free(sampler->recorder);
    pool_search_free(sampler->pools);
    free(sampler);
}

const Sample *sampler_samples(const Sampler *sampler) {
    return sampler->samples;
}

/* False if the sample has no such neighbour. */
static bool plan_visit(const Sampler *sampler, Visit *visit) {
    const Shape *shape = sampler->shape;
    *visit = (Visit){.sample = sampler->sample, .role.dimension = SAMPLE_ITSELF};
    double blocks_back = 0;
    for (int dimension = 0; dimension < AXES; dimension++) {
        int axis = axis_of(dimension);
        int64_t extent = extent_of(shape, dimension);
        int64_t place = sample_place(sampler->sample, dimension, extent);
        blocks_back *= (double)extent;
        if (dimension == sampler->dimension) {
            if (place-- == 0)
                return false;
            visit->role = neighbour_role(sampler->sample, dimension, extent);
            blocks_back = 1;
        }
        visit->block = visit->block * shape->program->grid[axis] + shape->box.first[axis] + place;
    }
    visit->start = -shape_lag(shape, blocks_back);
    return true;
}

/* A request with the mean lanes, sectors and lines of the stream's. */
static Request average_request(const Stream *stream) {
    const Tally *tally = stream->tally;
    Request request = {.width = stream->site->width, .op = stream->site->op};
    int lanes = (int)fmin(ceil(tally->useful_bytes / tally->requests / request.width), WARP_LANES);
    int sectors = (int)ceil(tally->sectors / tally->requests);
    int lines = (int)ceil(tally->lines / tally->requests);
    for (int lane = 0; lane < lanes; lane++) {
        int sector = lane * sectors / lanes;
        request.active |= 1U << lane;
        request.addresses[lane] = sector * lines / sectors * LINE_BYTES +
                                  sector % SECTORS_IN_LINE * SECTOR_BYTES +
                                  lane * request.width % SECTOR_BYTES;
    }
    return request;
}

/* A site that is too rare for the samples is taken to use new memory. */
static void finish_samples(Sampler *sampler) {
    for (int i = 0; i < sampler->shape->stream_count; i++) {
        const Stream *stream = &sampler->shape->streams[i];
        sampler->samples[i].places = sampler->sample.number;
        if (sampler->samples[i].requests > 0)
            continue;
        Request request = average_request(stream);
        recorder_note(sampler->recorder, i, stream->site->buffer, &request,
                      (Moment){.role.dimension = SAMPLE_ITSELF});
        recorder_forget(sampler->recorder);
    }
    sampler->search_end = sampler->walker->work + SEARCH_WORK;
    sampler->phase = PHASE_PARTNERS;
}

static void advance_samples(Sampler *sampler) {
    Visit visit;
    if (plan_visit(sampler, &visit) &&
        !sampler->walker->visit(sampler->walker, &visit, sampler->recorder))
        return;
    if (sampler->dimension++ < AXES)
        return;
    sampler->dimension = 0;
    sampler->sample.number++;
    recorder_forget(sampler->recorder);
    if (sampler->sample.number == sampler->sample.count || sampler->walker->work >= MOST_WORK)
        finish_samples(sampler);
}

static bool needs_partner(const Stream *stream, const Sample *sample) {
    double new_lines = sample->distances[UNIT_L2_LINE].first * sample_scale(sample, stream);
    return !stream->site->scattered && new_lines > SURPLUS_OF_LINES * sample_room(sample, stream);
}

static void advance_partners(Sampler *sampler) {
    const Stream *stream = &sampler->shape->streams[sampler->stream];
    Sample *sample = &sampler->samples[sampler->stream];
    if (sampler->searching) {
        sampler->searching = partner_search_advance(&sampler->search, sampler->walker,
                                                    sampler->shape, &sample->partner);
    } else if (needs_partner(stream, sample)) {
        partner_search_start(&sampler->search, sampler->walker, sampler->shape, stream->index);
        sampler->searching = true;
    }
    if (!sampler->searching)
        sampler->stream++;
    if (sampler->stream == sampler->shape->stream_count ||
        sampler->walker->work >= sampler->search_end) {
        distances_extend(sampler->shape, sampler->samples);
        sampler->phase = PHASE_DONE;
    }
}

static void advance_pools(Sampler *sampler) {
    if (sampler->pools && pool_search_advance(sampler->pools))
        return;
    for (int i = 0; i < sampler->shape->stream_count; i++)
        sampler->samples[i].pool = pool_search_result(sampler->pools, &sampler->shape->streams[i]);
    sampler->phase = PHASE_SAMPLES;
}

bool sampler_advance(Sampler *sampler) {
    if (sampler->phase == PHASE_POOLS) {
        advance_pools(sampler);
        return true;
    }
    int64_t until = sampler->walker->work + SLICE_WORK;
    while (sampler->walker->work < until && sampler->phase != PHASE_DONE) {
        if (sampler->phase == PHASE_SAMPLES)
            advance_samples(sampler);
        else
            advance_partners(sampler);
    }
    return sampler->phase != PHASE_DONE;
}
