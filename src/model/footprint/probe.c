/* A box of blocks is taken to repeat its first block, if its witnesses do: the neighbours and the
 * far ends along each axis, the far corner, and two blocks at random. A box that fails is cut up
 * and tried again. In the end the bytes so explained must be those that were counted. */
#include "probe.h"

#include "coalex/base/hash.h"
#include "coalex/base/vectorized.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum {
    PROBE_FUEL = 1 << 20, /* some 30 ms */
    SLICE_FUEL = 1 << 14,
    BLOCK_FUEL = 32,
    MAX_BOXES = 128,
    MAX_MARKED = 512,
    RANDOM_WITNESSES = 2,
};

/* Sums over the lanes of one site in one block. They tell whether two blocks' addresses are the
 * same but for a shift. */
typedef struct {
    uint64_t lanes, addresses, squares, buffers;
    int64_t first; /* the lowest address */
} Mark;

typedef struct {
    BlockBox box;
    bool open[MAX_SITES]; /* the sites that it has yet to explain */
} Part;

struct Probe {
    const Program *program;
    const Counts *counts;
    Footprints *footprints;
    Cursor *cursor;
    int sites;
    int64_t fuel, block_fuel; /* that is left; that the longest block took */
    bool unexplained[MAX_SITES];
    double explained_bytes[MAX_SITES];

    Part parts[MAX_BOXES]; /* a queue */
    int part, part_count;

    int64_t marked_blocks[MAX_MARKED];
    Mark *marks[MAX_MARKED];
    int marked_count;

    /* The block that runs is being marked, or else is one of those being added. */
    bool running, marking;
    int64_t fuel_at_start;
    Part adding;
    int64_t added; /* of its blocks */
    Repeat repeats[MAX_SITES][3];
    Request latest[MAX_SITES]; /* added with these repeats */
};

Probe *probe_new(const Program *program, const Counts *counts, Footprints *footprints) {
    Probe *probe = calloc(1, sizeof *probe);
    if (!probe || !(probe->cursor = cursor_new(program))) {
        free(probe);
        return NULL;
    }
    probe->program = program;
    probe->counts = counts;
    probe->footprints = footprints;
    probe->sites = program_all_sites(program);
    probe->fuel = PROBE_FUEL;
    Part *all = &probe->parts[probe->part_count++];
    all->box = (BlockBox){.end = {program->grid[0], program->grid[1], program->grid[2]}};
    for (int site = 0; site < probe->sites; site++)
        all->open[site] = program->sites[site].space == SPACE_GLOBAL;
    return probe;
}

void probe_free(Probe *probe) {
    if (!probe)
        return;
    for (int i = 0; i < probe->marked_count; i++)
        free(probe->marks[i]);
    cursor_free(probe->cursor);
    free(probe);
}

static void start_block(Probe *probe, int64_t block, bool marking) {
    cursor_start_block(probe->cursor, block);
    probe->running = true;
    probe->marking = marking;
    probe->fuel_at_start = probe->fuel;
    probe->fuel -= BLOCK_FUEL;
}

VECTORIZED static void mark_request(Mark *mark, const Step *step) {
    uint64_t active = step->request.active, addresses = 0, squares = 0;
    int64_t first = mark->lanes > 0 ? mark->first : INT64_MAX, below = 0;
    for (uint64_t lane = 0; lane < WARP_LANES; lane++) {
        uint64_t counts = 0 - (active >> lane & 1);
        uint64_t address = (uint64_t)step->request.addresses[lane] & counts;
        addresses += address;
        squares += address * address;
        below |= (int64_t)((address - (uint64_t)first) & counts);
    }
    for (uint64_t lanes = active; below < 0 && lanes; lanes &= lanes - 1)
        first = MIN(first, step->request.addresses[__builtin_ctzll(lanes)]);
    uint64_t lanes = (uint64_t)__builtin_popcountll(active);
    mark->first = first;
    mark->lanes += lanes;
    mark->addresses += addresses;
    mark->squares += squares;
    mark->buffers += lanes * (uint64_t)step->buffer;
}

static void add_request(Probe *probe, const Step *step) {
    int site = step->position.access;
    const Repeat *repeats = probe->repeats[site];
    double bytes = __builtin_popcount(step->request.active) * step->request.width *
                   probe->program->sites[site].pieces;
    for (int axis = 0; axis < 3; axis++)
        bytes *= (double)repeats[axis].count;
    probe->explained_bytes[site] += bytes;
    /* Warps often follow each other to the same addresses. */
    Request *latest = &probe->latest[site];
    if (step->buffer == probe->program->sites[site].buffer) {
        if (latest->active == step->request.active &&
            memcmp(latest->addresses, step->request.addresses, sizeof latest->addresses) == 0)
            return;
        *latest = step->request;
    }
    footprints_add(probe->footprints, step, repeats, 3);
}

/* A fault in a block that the sample passed over only ends the search. */
static void run_block(Probe *probe, int64_t *fuel) {
    int64_t before = *fuel;
    Step step;
    Error error;
    RunState state = RUN_STEP;
    while ((state = cursor_next(probe->cursor, fuel, &step, &error)) == RUN_STEP) {
        int site = step.position.access;
        if (probe->marking && probe->program->sites[site].space == SPACE_GLOBAL)
            mark_request(&probe->marks[probe->marked_count - 1][site], &step);
        else if (!probe->marking && probe->adding.open[site])
            add_request(probe, &step);
        if (--*fuel <= 0)
            break;
    }
    probe->fuel = state == RUN_FAULT ? 0 : probe->fuel - (before - *fuel);
    if (state != RUN_DONE)
        return;
    probe->running = false;
    probe->block_fuel = MAX(probe->block_fuel, probe->fuel_at_start - probe->fuel);
    probe->added += !probe->marking;
}

/* For each site. NULL if the block has yet to run, which it then does. */
static const Mark *marks_at(Probe *probe, const BlockBox *box, const int64_t offsets[3]) {
    int64_t block = 0;
    for (int axis = 2; axis >= 0; axis--)
        block = block * probe->program->grid[axis] + box->first[axis] + offsets[axis];
    for (int i = 0; i < probe->marked_count; i++)
        if (probe->marked_blocks[i] == block)
            return probe->marks[i];
    Mark *marks =
        probe->marked_count < MAX_MARKED ? calloc((size_t)probe->sites + 1, sizeof *marks) : NULL;
    if (!marks) {
        probe->fuel = 0;
        return NULL;
    }
    probe->marked_blocks[probe->marked_count] = block;
    probe->marks[probe->marked_count++] = marks;
    start_block(probe, block, true);
    return NULL;
}

static bool is_shifted(const Mark *base, const Mark *other, uint64_t shift) {
    return other->lanes == base->lanes && other->buffers == base->buffers &&
           other->addresses == base->addresses + base->lanes * shift &&
           other->squares ==
               base->squares + 2 * shift * base->addresses + base->lanes * shift * shift;
}

enum { AXIS_WITNESSES = 6, WITNESSES = AXIS_WITNESSES + 1 + RANDOM_WITNESSES };

/* The neighbour and then the far end along each axis come first. */
static void place_witness(const BlockBox *box, int witness, int64_t offsets[3]) {
    for (int axis = 0; axis < 3; axis++) {
        int64_t last = box->end[axis] - box->first[axis] - 1;
        if (witness > AXIS_WITNESSES)
            offsets[axis] = hash63(3 * witness + axis) % (last + 1);
        else if (witness == AXIS_WITNESSES || witness == 2 * axis + 1)
            offsets[axis] = last;
        else
            offsets[axis] = witness == 2 * axis ? MIN(1, last) : 0;
    }
}

static int longest_axis(const BlockBox *box) {
    int longest = 0;
    for (int axis = 1; axis < 3; axis++)
        if (box->end[axis] - box->first[axis] > box->end[longest] - box->first[longest])
            longest = axis;
    return longest;
}

typedef struct {
    Part passed, failed;
    int axis;        /* along which a site failed first, or NONE */
    bool at_far_end; /* it did, after its neighbour had passed */
} Hearing;

static void hear_site(Probe *probe, Hearing *hearing, int site, const Mark *base, const Mark *other,
                      int witness) {
    const BlockBox *box = &hearing->failed.box;
    int64_t offsets[3];
    place_witness(box, witness, offsets);
    Repeat *repeats = probe->repeats[site];
    if (witness < AXIS_WITNESSES && witness % 2 == 0)
        repeats[witness / 2] =
            (Repeat){box->end[witness / 2] - box->first[witness / 2], other->first - base->first};
    uint64_t shift = 0;
    for (int axis = 0; axis < 3; axis++)
        shift += (uint64_t)offsets[axis] * (uint64_t)repeats[axis].bytes;
    if (is_shifted(base, other, shift))
        return;
    hearing->passed.open[site] = false;
    hearing->failed.open[site] = true;
    if (hearing->axis != NONE || probe->program->sites[site].scattered)
        return;
    hearing->axis = witness < AXIS_WITNESSES ? witness / 2 : longest_axis(box);
    hearing->at_far_end = witness < AXIS_WITNESSES && witness % 2 == 1;
}

static bool has_open_site(const Probe *probe, const Part *part) {
    for (int site = 0; site < probe->sites; site++)
        if (part->open[site])
            return true;
    return false;
}

/* False while a witness has yet to run. */
static bool hear_witnesses(Probe *probe, const Part *part, Hearing *hearing) {
    *hearing = (Hearing){.passed = *part, .failed.box = part->box, .axis = NONE};
    int64_t offsets[3] = {0};
    const Mark *base = marks_at(probe, &part->box, offsets);
    for (int witness = 0; base && witness < WITNESSES && has_open_site(probe, &hearing->passed);
         witness++) {
        place_witness(&part->box, witness, offsets);
        const Mark *other = marks_at(probe, &part->box, offsets);
        if (!other)
            return false;
        for (int site = 0; site < probe->sites; site++)
            if (hearing->passed.open[site])
                hear_site(probe, hearing, site, &base[site], &other[site], witness);
    }
    return base != NULL;
}

static void give_up(Probe *probe, const Part *part) {
    for (int site = 0; site < probe->sites; site++)
        probe->unexplained[site] |= part->open[site];
}

/* The grid's edges come off first: the far one alone if the first blocks are alike, as under a
 * bounds check. After that, halves close in on where the blocks change, unless it is the user's
 * data that changes them. */
static void cut_up(Probe *probe, const Hearing *hearing) {
    const Program *program = probe->program;
    Part part = hearing->failed;
    int axis = hearing->axis;
    bool starts_at_edge = axis != NONE && part.box.first[axis] == 0;
    bool cuts_last = starts_at_edge && part.box.end[axis] == program->grid[axis];
    bool cuts_first = starts_at_edge && part.box.end[axis] >= program->grid[axis] - 1 &&
                      !(cuts_last && hearing->at_far_end);
    bool has_edges = cuts_first || cuts_last;
    bool gates_differ = program->follows_given_data && !has_edges;
    for (int site = 0; site < probe->sites; site++) {
        if (part.open[site] &&
            (program->sites[site].scattered || (program->sites[site].gated && gates_differ))) {
            probe->unexplained[site] = true;
            part.open[site] = false;
        }
    }
    if (axis == NONE || !has_open_site(probe, &part) || probe->part_count + 3 > MAX_BOXES) {
        give_up(probe, &part);
        return;
    }
    int64_t first = part.box.first[axis], end = part.box.end[axis], middle = (first + end) / 2;
    const int64_t cuts[] = {first, has_edges ? first + cuts_first : middle,
                            has_edges ? end - cuts_last : middle, end};
    for (int i = 0; i < 3; i++) {
        part.box.first[axis] = cuts[i];
        part.box.end[axis] = cuts[i + 1];
        if (cuts[i] < cuts[i + 1])
            probe->parts[probe->part_count++] = part;
    }
}

static void examine_part(Probe *probe) {
    const Part *part = &probe->parts[probe->part];
    Hearing hearing;
    if (!hear_witnesses(probe, part, &hearing))
        return;
    probe->part++;
    probe->added = 0;
    for (int site = 0; site < probe->sites; site++)
        probe->latest[site].active = 0;
    /* Running them all must leave fuel for the other parts. */
    double affordable = (double)probe->fuel / (double)probe->block_fuel / (2 * probe->part_count);
    bool failed = has_open_site(probe, &hearing.failed);
    if (failed && (double)box_blocks(&part->box) <= affordable) {
        probe->adding = *part;
        for (int site = 0; site < probe->sites; site++)
            for (int axis = 0; axis < 3; axis++)
                probe->repeats[site][axis] = (Repeat){.count = 1};
        return;
    }
    probe->adding = hearing.passed;
    for (int axis = 0; axis < 3; axis++)
        probe->adding.box.end[axis] = part->box.first[axis] + has_open_site(probe, &hearing.passed);
    if (failed)
        cut_up(probe, &hearing);
}

static bool is_adding(const Probe *probe) {
    return probe->added < box_blocks(&probe->adding.box);
}

static void conclude(Probe *probe) {
    if (is_adding(probe))
        give_up(probe, &probe->adding);
    for (int i = probe->part; i < probe->part_count; i++)
        give_up(probe, &probe->parts[i]);
    for (int site = 0; site < probe->sites; site++) {
        const Tally *tally = &probe->counts->accesses[site];
        double surplus = probe->explained_bytes[site] - tally->useful_bytes;
        double allowed = tally->margin * tally->useful_bytes;
        Added added = probe->unexplained[site] ? ADDED_SOME : ADDED_ALL;
        if (surplus > allowed || (added == ADDED_ALL && surplus < -allowed))
            added = ADDED_WRONG;
        footprints_note(probe->footprints, site, added, NONE);
    }
}

bool probe_advance(Probe *probe) {
    for (int64_t fuel = SLICE_FUEL; probe->fuel > 0; fuel -= BLOCK_FUEL) {
        if (fuel <= 0)
            return true;
        if (probe->running)
            run_block(probe, &fuel);
        else if (is_adding(probe))
            start_block(probe,
                        program_block_of_box(probe->program, &probe->adding.box, probe->added),
                        false);
        else if (probe->part < probe->part_count)
            examine_part(probe);
        else
            break;
    }
    conclude(probe);
    return false;
}
