/* Turns an access into the request that L1 sees. */
#include "addresses.h"

#include <sys/param.h>

/* Local memory belongs to a warp's place on the GPU, of which an H100 has this many. */
enum { WARP_PLACES = 132 * 64, WORD_BYTES = 4 };

/* SPACE_COUNT for what is not read through L1. */
static Space space_of(const Launched *launched, uint64_t segment) {
    if (segment == SEGMENT_SHARED)
        return SPACE_SHARED;
    if (segment == SEGMENT_LOCAL)
        return SPACE_LOCAL;
    if (segment == SEGMENT_ARGUMENTS ||
        launched->backings[segment - SEGMENT_FIRST_BUFFER].is_constant)
        return SPACE_COUNT;
    return SPACE_GLOBAL;
}

/* Where lanes go to several segments, keeps those of the first one's space, and finds the lowest
 * segment among them. Returns the first lane with a bad address, or NONE. */
static int sort_out(const Machine *machine, uint64_t *addresses, int width, uint32_t *lanes,
                    uint64_t *segment) {
    const Launched *launched = machine->launched;
    EACH_LANE(lane, *lanes) {
        uint64_t own = addresses[lane] >> SEGMENT_SHIFT;
        int64_t offset = segment_offset(addresses[lane]);
        if (offset < 0 || offset > segment_bytes(launched, own) - width || offset % width != 0)
            return (int)lane;
        if (space_of(launched, own) == space_of(launched, *segment))
            *segment = MIN(*segment, own);
        else
            *lanes &= ~(1u << lane);
    }
    EACH_LANE(lane, *lanes) {
        uint64_t further = (addresses[lane] >> SEGMENT_SHIFT) - *segment;
        addresses[lane] -= further * ((UINT64_C(1) << SEGMENT_SHIFT) - BUFFER_SPACING);
    }
    return NONE;
}

static uint32_t first_of_each_bank(const uint64_t *addresses, uint32_t lanes, int width) {
    uint64_t unit = (uint64_t)MAX(width, WORD_BYTES);
    uint32_t banks = 0, first = 0;
    EACH_LANE(lane, lanes) {
        uint32_t bank = 1u << addresses[lane] % LINE_BYTES / unit;
        first |= (uint32_t) !(banks & bank) << lane;
        banks |= bank;
    }
    return first;
}

static void interleave(Request *request, int64_t warp, int64_t local_bytes) {
    int64_t unit = MAX(request->width, WORD_BYTES);
    int64_t start = warp % WARP_PLACES * WARP_LANES * local_bytes;
    for (int64_t i = 0; i < WARP_LANES; i++) {
        int64_t offset = request->addresses[i] & INT32_MAX, within = offset & (unit - 1);
        request->addresses[i] = start + (offset - within) * WARP_LANES + i * unit + within;
    }
}

/* The assembler may unroll a loop and merge the accesses of several iterations. The first of those
 * makes the request, and the others name later parts of the same bytes. */
static bool is_merged_into_last(uint64_t *last, uint64_t address, int width) {
    if (address != *last && (address ^ *last) < (uint64_t)width)
        return true;
    *last = address;
    return false;
}

static INLINED void fill_step(Machine *machine, Warp *warp, const Op *op, uint64_t segment,
                              int site, Step *step) {
    const Program *program = &machine->launched->program;
    step->position = (Position){.warp = machine->block * program->block_warps + warp->number,
                                .access = site,
                                .iterations = {warp->visits[site]++}};
    step->buffer = program->sites[site].buffer;
    if (segment >= SEGMENT_FIRST_BUFFER)
        step->buffer = (int)segment - SEGMENT_FIRST_BUFFER;
    if (segment == SEGMENT_LOCAL)
        interleave(&step->request, step->position.warp, machine->kernel->local_bytes);
    if (program->sites[site].kind == ACCESS_ASYNC_COPY) {
        const uint64_t *destinations = operand_lanes(machine, warp, op->in[1])->lane;
        ALL_LANES(i)
        step->destinations[i] = (uint32_t)destinations[i];
    }
    step->waits = warp->has_waited || op->flags & FLAG_WAITS;
    warp->has_waited = false;
}

VECTORIZED Served warp_request(Machine *machine, Warp *warp, const Op *op, uint32_t lanes,
                               Step *step, Error *error) {
    const Access *access = &machine->kernel->accesses[op->target];
    if (access->needs_whole_warp && warp->all != UINT32_MAX) {
        machine_fault(machine, warp, op, 0, error,
                      "moves a matrix, which takes a whole warp, and its warp has %s",
                      word_plural(__builtin_popcount(warp->all), "thread").text);
        return SERVED_FAULT;
    }
    Lanes addresses;
    find_addresses(machine, warp, op, addresses.lane);
    lanes &= ~warp->served;
    if (warp->split_count > 0 && op->flags & FLAG_ASSEMBLED)
        lanes = warp_first_together(machine, warp, op, lanes);
    int first = __builtin_ctz(lanes), bad = NONE, site = NONE;
    uint64_t segment = addresses.lane[first] >> SEGMENT_SHIFT;
    if (stray_lanes(machine, addresses.lane, segment, access->named_width) & lanes)
        bad = sort_out(machine, addresses.lane, access->named_width, &lanes, &segment);
    uint32_t served =
        access->retries ? first_of_each_bank(addresses.lane, lanes, access->width) : lanes;
    warp->served |= served;
    if (access->op == OP_ATOMIC)
        lanes = served;
    if (bad == NONE) {
        Space space = space_of(machine->launched, segment);
        if (space == SPACE_COUNT)
            return SERVED_NONE;
        site = access->sites[space];
    }
    if (site == NONE) {
        bad = bad == NONE ? first : bad;
        machine->bad_address = addresses.lane[bad];
        machine_bad_address(machine, warp, op, (uint32_t)bad, addresses.lane[bad], error);
        return SERVED_FAULT;
    }
    if (access->width > access->named_width &&
        is_merged_into_last(&warp->last_merged[op->target], addresses.lane[first], access->width))
        return SERVED_NONE;
    Request *request = &step->request;
    /* A merged access begins at the multiple of its width. */
    uint64_t base = segment_base((int)segment), aligned = 0 - (uint64_t)access->width;
    ALL_LANES(i)
    request->addresses[i] = (int64_t)((addresses.lane[i] - base) & aligned);
    request->active = access->one_lane ? 1u << first : lanes;
    request->width = access->width;
    request->op = access->op;
    fill_step(machine, warp, op, segment, site, step);
    return SERVED_REQUEST;
}
