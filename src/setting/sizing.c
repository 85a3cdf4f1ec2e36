/* Chooses how much work the knobs' kernel does: enough to time, little enough to answer at once,
 * and over enough lines that the data lives where the footprint knob says. */
#include "coalex/setting/knobs.h"

#include "shared_sizing.h"

#include <math.h>
#include <sys/param.h>

#define DRAM_SPAN GIB
#define WIDEST_DRAM_SPAN (4 * GIB)
#define L1_SPAN (32 * KIB)
#define LARGEST_L1_SPAN (128 * KIB)
#define HOT_LINES_CYCLE (8 * MIB)
#define USUAL_GBPS_AN_SM 12.0 /* stands in for a peak that is not known */
#define SHORTEST_LAUNCH_NS 250e3
#define LONGEST_LAUNCH_NS 700e3

enum {
    L1_REPEATS = 32,
    SHIFT_BYTES = 256, /* past the reach of the widest prefetch */
    MAX_PASSES = 65535,
};

/* How one warp's items lie in memory. */
typedef struct {
    double pitch;    /* bytes from one item to the next */
    double spacing;  /* bytes from one lane to the next */
    double lanes;    /* that have an item of their own */
    double density;  /* share of the span's lines that are touched */
    double free_gap; /* untouched bytes behind each item that is touched */
    bool scattered;
} Geometry;

static Geometry geometry_of(const int64_t *knob) {
    LaneSpread spread = knobs_spread(knob);
    double warp = fmin((double)knob[KNOB_BLOCK], WARP_LANES);
    double run = (double)(spread == SPREAD_RUNS   ? knob[KNOB_IN_FLIGHT]
                          : spread == SPREAD_ROWS ? knob[KNOB_WIDTH]
                                                  : 1);
    Geometry shape = {.pitch = (double)(knob[KNOB_STRIDE] * knob[KNOB_ELEM]),
                      .lanes = spread == SPREAD_ONE_ITEM ? 1 : fmin((double)knob[KNOB_LANES], warp),
                      .scattered = spread == SPREAD_RANDOM_LANES || spread == SPREAD_RANDOM_WARPS};
    shape.spacing =
        spread == SPREAD_RANDOM_LANES && shape.pitch > 0 ? LINE_BYTES : run * shape.pitch;
    double items = spread == SPREAD_RANDOM_LANES ? warp : shape.lanes * run;
    double lines = ceil(items * fmin(shape.pitch / LINE_BYTES, 1));
    shape.density = shape.pitch > 0 ? fmin(lines * LINE_BYTES / (warp * run * shape.pitch), 1) : 1;
    shape.free_gap = shape.pitch * (items == 1 ? warp : 1);
    return shape;
}

static bool reaches_l2(const int64_t *knob) {
    return knob[KNOB_OP] != KNOB_READ || cache_modes[knob[KNOB_CACHE]].bypasses_l1;
}

/* A rough time for one block, as its share of the whole GPU. Within a factor of 3 is enough. */
static double block_nanoseconds(const int64_t *knob, const Geometry *shape, const Hardware *gpu,
                                bool in_dram, double repeats) {
    double warps = ceil((double)knob[KNOB_BLOCK] / WARP_LANES), elem = (double)knob[KNOB_ELEM];
    double width =
        fmin((double)(knob[KNOB_ELEM] & -knob[KNOB_ELEM]), widest_access(SPACE_GLOBAL, gpu->arch));
    double pieces = elem / width;
    double peak_gbps =
        gpu->peak_gbps > 0 ? gpu->peak_gbps : USUAL_GBPS_AN_SM * gpu->multiprocessors;
    double accesses = repeats * warps * (double)knob[KNOB_IN_FLIGHT];
    double sectors = ceil(shape->lanes * fmin(fmax(shape->spacing, 1) / SECTOR_BYTES, 1));
    double lines = ceil(shape->lanes * fmin(fmax(shape->spacing, 1) / LINE_BYTES, 1));
    bool writes = knob[KNOB_OP] != KNOB_READ;
    double sides = knob[KNOB_OP] == KNOB_COPY ? 2 : 1;

    double resident = fmin(32, floor(64 / warps));
    double scheduling = fmax(80, (in_dram ? 600 : 40 * repeats) / resident) / gpu->multiprocessors;
    double l1 = sides * accesses * pieces * fmax(lines, shape->lanes * width / LINE_BYTES) /
                (1.7 * gpu->multiprocessors);
    bool passes_l1 = reaches_l2(knob);
    double l2_bytes = accesses * SECTOR_BYTES * sectors * (passes_l1 ? pieces : 1);
    bool from_l1 =
        !passes_l1 && (repeats > 1 || shape->pitch == 0 || knobs_spread(knob) == SPREAD_RUNS);
    double l2 = from_l1 ? 0 : sides * l2_bytes / ((writes ? 1 : 1.5) * peak_gbps);
    double one_sector =
        shape->pitch == 0 && passes_l1 ? accesses * pieces * (writes ? 0.03 : 1) : 0;

    double item_bytes = knobs_spread(knob) == SPREAD_RANDOM_LANES ? 100 : fmin(shape->pitch, 100);
    double dram_bytes =
        accesses * fmax(shape->lanes * item_bytes,
                        shape->scattered || shape->lanes < 32 ? 2 * SECTOR_BYTES : 0);
    double traffic = sides + (writes && shape->pitch > elem); /* part of a sector is read first */
    double dram = in_dram ? traffic * dram_bytes / peak_gbps : 0;
    return fmax(fmax(scheduling, l1), fmax(fmax(l2, one_sector), dram));
}

static double wanted_span(int64_t footprint, const Geometry *shape, const Hardware *gpu) {
    if (footprint == HOME_DRAM)
        return fmin(DRAM_SPAN / shape->density, WIDEST_DRAM_SPAN);
    if (footprint == HOME_L2) /* large GPUs keep a copy in each half of L2 */
        return exp2(floor(log2((double)gpu->l2_bytes / 4)));
    return (double)(footprint == HOME_L1 ? L1_SPAN : footprint);
}

static int64_t whole(double value, double least, double most) {
    return (int64_t)fmax(least, fmin(floor(value), most));
}

/* A launch that covers the span too quickly makes further passes over it. */
static void add_passes(Sizing *sizing, const int64_t *knob, const Geometry *shape, double pass_ns) {
    double wanted = ceil(SHORTEST_LAUNCH_NS / pass_ns);
    if (knob[KNOB_FOOTPRINT] == HOME_DRAM) {
        double fresh = ceil(DRAM_SPAN / ((double)sizing->span_bytes * shape->density));
        double shift_bytes = (double)(sizing->shift_items * knob[KNOB_ELEM]);
        sizing->shifts = whole(fmin(fmax(wanted, fresh), LONGEST_LAUNCH_NS / pass_ns), 1,
                               fmin(floor(shape->free_gap / shift_bytes), MAX_PASSES));
    }
    if (!shape->scattered)
        sizing->passes = whole(wanted / (double)sizing->shifts, 1, MAX_PASSES);
}

static Home home_of(double touched_bytes, const Hardware *gpu) {
    if (touched_bytes <= fmin(LARGEST_L1_SPAN, hardware_l1(gpu).bytes))
        return HOME_L1;
    return touched_bytes < 2 * (double)gpu->l2_bytes ? HOME_L2 : HOME_DRAM;
}

Sizing knobs_sizing(const Knobs *knobs, const Hardware *gpu) {
    const int64_t *knob = knobs->value;
    if (knob[KNOB_FOOTPRINT] == HOME_SHARED)
        return shared_sizing(knob, gpu);
    Geometry shape = geometry_of(knob);
    double tile = (double)(knob[KNOB_BLOCK] * knob[KNOB_IN_FLIGHT]);
    double group = knobs_spread(knob) == SPREAD_ROWS ? (double)knob[KNOB_WIDTH] : 1; /* blocks */
    double sides = knob[KNOB_OP] == KNOB_COPY ? 2 : 1;
    double wanted = wanted_span(knob[KNOB_FOOTPRINT], &shape, gpu);
    double room = (double)gpu->free_bytes / sides - (double)(8 * MIB);
    double group_bytes = shape.scattered ? WARP_LANES * shape.pitch : group * tile * shape.pitch;
    double groups = shape.pitch > 0 ? fmax(floor(fmin(wanted, room) / group_bytes), 1) : 1;
    double span = fmax(groups * group_bytes, (double)knob[KNOB_ELEM]);

    Sizing sizing = {.shifts = 1, .passes = 1, .repeats = 1, .span_bytes = (int64_t)span};
    sizing.squeezed = room < wanted && shape.pitch > 0;
    sizing.items = shape.scattered ? (int64_t)groups * WARP_LANES : 0;
    sizing.shift_items = SHIFT_BYTES / MIN(knob[KNOB_ELEM] & -knob[KNOB_ELEM], SHIFT_BYTES);
    if (knob[KNOB_FOOTPRINT] != HOME_DRAM && wanted <= LARGEST_L1_SPAN && span <= LARGEST_L1_SPAN)
        sizing.repeats = L1_REPEATS;
    bool in_dram = knob[KNOB_FOOTPRINT] == HOME_DRAM
                       ? shape.pitch > 0
                       : home_of(sides * span * shape.density, gpu) == HOME_DRAM;
    double group_ns = group * block_nanoseconds(knob, &shape, gpu, in_dram, (double)sizing.repeats);
    double most_groups = floor(INT32_MAX / group);
    int64_t affordable = whole(LONGEST_LAUNCH_NS / group_ns, 1, most_groups);

    if (shape.scattered || shape.pitch == 0) {
        sizing.blocks = whole(LONGEST_LAUNCH_NS / 2 / group_ns, 1, most_groups);
        if (shape.pitch > 0 && knob[KNOB_FOOTPRINT] == HOME_DRAM)
            add_passes(&sizing, knob, &shape, 1);
        sizing.shifts = MIN(sizing.shifts, sizing.blocks);
        sizing.blocks /= sizing.shifts;
    } else if ((double)affordable < groups) {
        /* Each launch takes the next part of the span, so that none finds its lines in L2. */
        sizing.blocks = affordable;
        sizing.cycle_bytes = sizing.span_bytes;
    } else {
        sizing.blocks = (int64_t)groups;
        add_passes(&sizing, knob, &shape, groups * group_ns);
    }
    /* So few lines load L2's slices unevenly, by the luck of their addresses: try many. */
    if (sizing.repeats > 1 && reaches_l2(knob))
        sizing.cycle_bytes = HOT_LINES_CYCLE;
    sizing.blocks *= (int64_t)group;
    /* A short warp still draws a whole run of 32 items. */
    bool draws_runs = knobs_spread(knob) == SPREAD_RANDOM_WARPS;
    double run_share = draws_runs ? fmin((double)knob[KNOB_BLOCK] / WARP_LANES, 1) : 1;
    sizing.pass_bytes = sides * span * shape.density * run_share;
    bool draws_again =
        shape.scattered && (double)sizing.blocks * tile > run_share * (double)sizing.items;
    sizing.home = home_of(sizing.pass_bytes * (draws_again ? 1 : (double)sizing.shifts), gpu);
    return sizing;
}
