#include "distances.h"

#include <math.h>

#define SAMPLING_SLACK (1.1)
#define REACH_MARGIN (2.0)   /* from what one request spans to what its neighbours do */
#define CREEPING_SHARE (0.2) /* of a block's lines, at most, that are new */
#define RIVAL_SHARE (0.25)   /* of a stream's new lines, that another needs to be its leader */

static const double unit_bytes[UNIT_COUNT] = {
    [UNIT_L1_LINE] = LINE_BYTES,          [UNIT_L1_SECTOR] = SECTOR_BYTES,
    [UNIT_L1_PACKET] = SECTOR_BYTES,      [UNIT_L1_REQUEST] = SECTOR_BYTES,
    [UNIT_L2_LINE] = LINE_BYTES,          [UNIT_READ_PIECE] = PIECE_BYTES,
    [UNIT_READ_LINE] = LINE_BYTES,        [UNIT_READ_CHUNK] = CHUNK_BYTES,
    [UNIT_WRITTEN_SECTOR] = SECTOR_BYTES, [UNIT_WRITTEN_LINE] = LINE_BYTES,
    [UNIT_WRITTEN_CHUNK] = CHUNK_BYTES,   [UNIT_PARTIAL_SECTOR] = SECTOR_BYTES};

/* The units in which a cache, or one direction of it, keeps and moves memory. */
typedef struct {
    Unit line, part;
} Family;

static Family family_of(Unit unit) {
    if (unit_is_of_l1(unit))
        return (Family){UNIT_L1_LINE, UNIT_L1_SECTOR};
    if (unit == UNIT_L2_LINE)
        return (Family){UNIT_L2_LINE, UNIT_L2_LINE};
    if (unit < UNIT_WRITTEN_SECTOR)
        return (Family){UNIT_READ_LINE, UNIT_READ_PIECE};
    return (Family){UNIT_WRITTEN_LINE, UNIT_WRITTEN_SECTOR};
}

typedef struct {
    const Shape *shape;
    const Sample *samples;
    int index; /* of the stream in question */
} Question;

/* Blocks that creep along a row an element at a time start a new line so seldom that the samples
 * may all miss it, or one hit weighs too much. Their new bytes tell how often it happens. */
static double creeping_first(const Question *question, int index, Unit unit) {
    const Sample *sample = &question->samples[index];
    const Site *site = question->shape->streams[index].site;
    const Distances *distances = &sample->distances[unit];
    if (unit_is_of_l1(unit) || site->scattered || sample->new_bytes == 0)
        return distances->first;
    double size = site->width * site->pieces;
    double bytes_an_element = fmax(fmin((double)sample->spacing, unit_bytes[unit]), size);
    double by_bytes = sample->new_bytes / size * bytes_an_element / unit_bytes[unit];
    double one_place = distances->own_first / fmax(sample->places, 2);
    bool creeps = by_bytes < CREEPING_SHARE * distances->own_first;
    return creeps && distances->first <= by_bytes + one_place ? by_bytes : distances->first;
}

/* The fewest of these units that the count has seen in the buffer. */
static double least_units(const BufferUse *use, Unit unit) {
    const Footprint *footprint = &use->touched;
    if (family_of(unit).line == UNIT_READ_LINE)
        footprint = &use->read;
    if (family_of(unit).line == UNIT_WRITTEN_LINE)
        footprint = &use->written;
    double by_lines = footprint->lines.least * fmin(LINE_BYTES / unit_bytes[unit], 1);
    return fmax(footprint->sectors.least * SECTOR_BYTES / unit_bytes[unit], by_lines);
}

/* What the samples have missed of those goes to the streams that come to new memory in a block. */
static double corrected_first(const Question *question, int index, Unit unit) {
    const Shape *shape = question->shape;
    double first = creeping_first(question, index, unit);
    double room = question->samples[index].distances[unit].own_first - first;
    if (unit_is_of_l1(unit) || unit == UNIT_PARTIAL_SECTOR || room <= 0)
        return first;
    int buffer = shape->streams[index].site->buffer;
    double missed = least_units(&shape->counts->buffers[buffer], unit), all_room = 0;
    for (int i = 0; i < shape->stream_count && missed > 0; i++) {
        if (shape->streams[i].site->buffer != buffer)
            continue;
        double scale = sample_scale(&question->samples[i], &shape->streams[i]);
        double seen = creeping_first(question, i, unit);
        missed -= scale * seen;
        all_room += scale * fmax(question->samples[i].distances[unit].own_first - seen, 0);
    }
    return missed > 0 ? first + room * fmin(missed / all_room, 1) : first;
}

/* Uses that looked new beside their neighbours, in one cache through the whole launch. */
static double seemingly_new(const Question *question, int index, Unit unit) {
    const Shape *shape = question->shape;
    double uses = question->samples[index].firsts[unit] *
                  sample_scale(&question->samples[index], &shape->streams[index]);
    return unit_is_of_l1(unit) ? uses / shape->multiprocessors : uses;
}

static double mean_address(const Sample *sample) {
    return sample->address_sum / fmax(sample->requests, 1);
}

/* A buffer whose new lines outnumber those it has is used again from further away. */
typedef struct {
    double rounds;        /* new lines over existing ones */
    double lead_distance; /* to the stream that passes the same addresses nearest in time */
    double room;          /* the existing lines */
} Crowding;

static Crowding crowding_of(const Question *question, Unit lines) {
    const Shape *shape = question->shape;
    int buffer = shape->streams[question->index].site->buffer;
    double own = seemingly_new(question, question->index, lines);
    double own_address = mean_address(&question->samples[question->index]);
    double first = INFINITY, end = 0, room = 0, used = 0, lead = INFINITY;
    for (int i = 0; i < shape->stream_count; i++) {
        const Stream *other = &shape->streams[i];
        double fresh = other->site->buffer == buffer ? seemingly_new(question, i, lines) : 0;
        if (fresh == 0)
            continue;
        first = fmin(first, (double)other->tally->first_byte);
        end = fmax(end, (double)other->tally->end_byte);
        room += sample_room(&question->samples[i], other);
        used += fresh;
        if (i != question->index && fresh > RIVAL_SHARE * own)
            lead = fmin(lead, fabs(mean_address(&question->samples[i]) - own_address));
    }
    if (used == 0)
        return (Crowding){0, INFINITY, 0};
    room = fmin(room, ceil((end - first) / LINE_BYTES));
    double counted_room = shape->counts->buffers[buffer].touched.lines.most;
    if (counted_room > 0)
        room = fmin(room, counted_room);
    return (Crowding){used / fmax(room, 1), lead / fmax(end - first, 1), room};
}

/* Of its buffer, the share over which a request's lanes scatter. A mesh's indices stay close. */
static double scattered_share(const Sample *sample, const Stream *stream) {
    double span = (double)(stream->tally->end_byte - stream->tally->first_byte);
    if ((double)sample->reach <= sample->lines / sample->requests)
        return 1;
    return fmin(REACH_MARGIN * (double)sample->reach * LINE_BYTES / span, 1);
}

/* Random places come again after distances that are exponentially distributed, within the `share`
 * of the launch that passes them. Places that stay close sweep the buffer, and leave none out. */
static void spread_at_random(Distances *distances, double rounds, double share) {
    double uses = distances->first;
    double later = share * -expm1(-rounds) / rounds + (1 - share) * fmin(1 / rounds, 1);
    distances->first *= later; /* the share with a longer distance, or none */
    for (int bin = 1; bin < DISTANCE_BINS; bin++) {
        double distance = ldexp(1, -bin), rate = rounds * distance;
        double above = -expm1(-rate) / rounds + (1 - distance) * exp(-rate);
        distances_add(distances, M_SQRT2 * distance * share, uses * fmax(above - later, 0));
        later = fmax(later, above);
    }
}

/* `rounds` are those that the draws would make of the whole `room`. */
static void spread_over_pool(Distances *distances, const Sample *sample, double room, double rounds,
                             double share) {
    double lines = sample_pooled(sample, room), uses = distances->first, tail_first = 0;
    double tail_share = lines < room ? sample->pool.tail_share : 0;
    if (tail_share > 0) {
        distances->first = uses * tail_share;
        spread_at_random(distances, rounds * tail_share, share);
        tail_first = distances->first;
    }
    distances->first = uses * (1 - tail_share);
    spread_at_random(distances, rounds * (1 - tail_share) * room / lines, share);
    distances->first += tail_first;
}

/* How often each of the stream's units is used, for each time that a line is. */
static double rounds_a_line(const Question *question, Unit unit) {
    const Sample *sample = &question->samples[question->index];
    Family family = family_of(unit);
    double lines = sample->firsts[family.line];
    if (unit_bytes[unit] == LINE_BYTES || lines == 0)
        return 1;
    if (unit_bytes[unit] == CHUNK_BYTES) {
        double lines_a_chunk = sample->spacing < CHUNK_BYTES ? CHUNK_BYTES / LINE_BYTES : 1;
        return sample->firsts[unit] / lines * lines_a_chunk;
    }
    double parts = sample->firsts[family.part];
    double bytes = fmax(unit_bytes[family.part], fmin((double)sample->spacing, LINE_BYTES));
    return fmin(parts / lines * bytes / LINE_BYTES, 1);
}

/* Of the first uses, all but one in `rounds` are reuses. */
static void come_again(Distances *distances, double rounds, double distance) {
    if (rounds <= 1)
        return;
    distances_add(distances, distance, distances->first * (1 - 1 / rounds));
    distances->first /= rounds;
}

static void follow_partner(Distances *distances, const Partner *partner, double rounds) {
    double near_rounds = rounds, lag = partner->lag;
    if (partner->sharers > 0) {
        near_rounds = fmin(rounds, partner->sharers);
        lag = fmin(lag, 1 / rounds); /* the search may have passed over nearer ones */
    }
    come_again(distances, near_rounds, lag);
    if (rounds > near_rounds)
        come_again(distances, rounds / near_rounds, near_rounds / rounds);
}

static Distances launch_distances(const Shape *shape, const Sample *samples, int index, Unit unit) {
    const Question question = {shape, samples, index};
    const Stream *stream = &shape->streams[index];
    const Sample *sample = &samples[index];
    Distances distances = sample->distances[unit];
    distances.first = sample->firsts[unit];
    if (distances.first == 0 || (unit_is_of_l1(unit) && !stream->uses_l1))
        return distances;

    Unit lines = family_of(unit).line;
    Crowding crowding = crowding_of(&question, lines);
    double unit_rounds = crowding.rounds * rounds_a_line(&question, unit);
    if (unit_rounds <= 0)
        return distances;
    if (stream->site->scattered) {
        spread_over_pool(&distances, sample, crowding.room, unit_rounds,
                         unit_is_of_l1(unit) ? 1 : scattered_share(sample, stream));
    } else if (sample->partner.found && !unit_is_of_l1(unit)) {
        bool same_bytes = sample->partner.sharers > 0;
        follow_partner(&distances, &sample->partner, same_bytes ? crowding.rounds : unit_rounds);
    } else {
        double distance = 1 / crowding.rounds;
        if (seemingly_new(&question, index, lines) <= SAMPLING_SLACK * sample_room(sample, stream))
            distance = fmin(distance, crowding.lead_distance);
        come_again(&distances, crowding.rounds, distance);
    }
    return distances;
}

void distances_extend(const Shape *shape, Sample *samples) {
    for (int i = 0; i < shape->stream_count; i++)
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            samples[i].firsts[unit] = corrected_first(&(Question){shape, samples, i}, i, unit);
    for (int i = 0; i < shape->stream_count; i++)
        for (Unit unit = 0; unit < UNIT_COUNT; unit++)
            samples[i].launch[unit] = launch_distances(shape, samples, i, unit);
}
