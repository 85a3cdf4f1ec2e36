#include "stages.h"

#include "coalex/model/banks.h"
#include "curves.h"
#include "dram.h"
#include "waits.h"

#include <float.h>
#include <math.h>

/* Exponents with which times add up. */
#define LINK_OVERLAP 1.24     /* of loads and stores on an SM's link to L2 */
#define MEMORY_OVERLAP 5.2    /* of DRAM with that link */
#define DRAM_WORK_OVERLAP 8.7 /* of the SM's own work, with either of those */
#define L2_WORK_OVERLAP 6.8
#define ISSUE_OVERLAP 5.1
/* Of waiting, with each of the stages that may be the busiest. */
#define READ_LATENCY_OVERLAP 3.4
#define WRITE_LATENCY_OVERLAP 1.17
#define L2_LATENCY_OVERLAP 2.1
#define SM_LATENCY_OVERLAP 1.5
/* How far those exponents fall with one block on an SM, and how that fades with more. */
#define IN_STEP_WORK 1.06
#define IN_STEP_WAITS 0.32
#define IN_STEP_FADING 3.9
#define LAUNCH_OVERLAP 25.0

#define STALLING 1.38 /* of the shorter of DRAM's and L2's time, if every sector sent stalls */
#define STALLING_READS 0.34   /* the weight of a sector read, beside one sent */
#define SHARED_STALLING 0.091 /* of a sector read that other SMs ask for at once, likewise */
#define DRAINING 0.085        /* of the last wave's time, which passes with the GPU half empty */

#define NEAR_TIE (0.9)
/* Of DRAM's time over that of its bytes, which then explain nothing. */
#define SCATTER_EXCESS (1.5)
#define NEAR_L2_LEAST (0.45) /* footprints, as shares of L2's size */
#define NEAR_L2_MOST (1.5)

#define MISSED_PIECE_COST 0.31   /* of a line that an SM asks for */
#define LONE_LINK_COST 0.51      /* of an SM whose neighbours leave it the links that they share */
#define SHARED_READ_SAVING (0.1) /* of a sector that other SMs ask L2 for at the same moment */
#define SLOTS_A_CYCLE (4.0)
#define SLOT_SHARE 0.7
#define STORE_WAVEFRONT_COST 1.27 /* of a load's */
#define BARRIER_SLOTS 7.2
#define WARPS_A_LAUNCH 13.0  /* that an SM starts in the time of an empty block */
#define ATOMIC_MASK_COST 0.2 /* of a store's */
#define HOT_GAP_COST 0.14    /* of a stored sector, for each that a packet leaves out of its line */
#define HOT_LOAD_COST 0.21   /* of a store's */
#define SLICE_DEVIATIONS 3.5 /* from the mean load of L2's slices to that of the busiest */

const char *const stage_names[STAGE_COUNT] = {"dram",  "l2",      "l1",     "latency",   "launch",
                                              "short", "scatter", "shared", "arithmetic"};

static double all_multiprocessors(const Traffic *traffic) {
    return traffic->profile->hardware.multiprocessors;
}

/* Of the work, what the SM with the most blocks does. */
static double busiest_share(const Traffic *traffic) {
    double blocks = traffic->shape->active_blocks;
    return ceil(blocks / all_multiprocessors(traffic)) / blocks;
}

static double sent_masks(const Traffic *traffic, int index) {
    double packets = traffic->flows[index].sent.partial_packets;
    if (traffic->shape->streams[index].site->op == OP_ATOMIC)
        return ATOMIC_MASK_COST * packets;
    return packets;
}

/* Each line belongs to one slice of L2, of which there are about as many as SMs. Few lines load
 * them unevenly. */
static double hot_line_ns(const Traffic *traffic) {
    double slices = all_multiprocessors(traffic), most = 0;
    for (int i = 0; i < traffic->shape->stream_count; i++) {
        const Flow *flow = &traffic->flows[i];
        const Sample *sample = &traffic->samples[i];
        double lines = sample_pooled(sample, sample_room(sample, &traffic->shape->streams[i]));
        double busiest = fmin(1 / lines + 1 / slices + SLICE_DEVIATIONS / sqrt(lines * slices), 1);
        double reads = flow->misses[UNIT_L1_SECTOR] - SHARED_READ_SAVING * flow->shared_reads;
        double gaps = SECTORS_IN_LINE * flow->sent.packets - flow->sent.sectors;
        double sent = flow->sent.sectors + sent_masks(traffic, i) + HOT_GAP_COST * gaps;
        most = fmax(most, busiest * (HOT_LOAD_COST * reads + sent));
    }
    return most * traffic->profile->costs[COST_HOT_LINE];
}

/* Loads of local memory hit in L1, but its stores go through. */
static double local_stored_sectors(const Shape *shape) {
    double sectors = shape_spilled_sectors(shape);
    for (int i = 0; i < shape->program->site_count; i++)
        if (shape->program->sites[i].space == SPACE_LOCAL && shape->program->sites[i].op != OP_LOAD)
            sectors += shape->counts->accesses[i].sectors;
    return sectors;
}

static double link_ns(const Traffic *traffic) {
    const double *costs = traffic->profile->costs;
    double asking = 0, receiving = 0;
    double sending = local_stored_sectors(traffic->shape) * costs[COST_L2_WRITE_SECTOR];
    for (int i = 0; i < traffic->shape->stream_count; i++) {
        const Flow *flow = &traffic->flows[i];
        bool atomic = traffic->shape->streams[i].site->op == OP_ATOMIC;
        asking +=
            (flow->misses[UNIT_L1_PACKET] + MISSED_PIECE_COST * flow->misses[UNIT_READ_PIECE]) *
            costs[COST_L2_READ_LINE];
        receiving += (flow->misses[UNIT_L1_SECTOR] - SHARED_READ_SAVING * flow->shared_reads) *
                     costs[COST_L2_READ_SECTOR];
        sending += flow->sent.sectors * costs[atomic ? COST_L2_ATOMIC : COST_L2_WRITE_SECTOR] +
                   sent_masks(traffic, i) * costs[COST_L2_WRITE_SECTOR] +
                   flow->late_sectors * costs[COST_PARTIAL_MISS];
    }
    return overlapped(fmax(asking, receiving), sending, LINK_OVERLAP) *
           fmax(LONE_LINK_COST * busiest_share(traffic), 1 / all_multiprocessors(traffic));
}

static void add_stream(const Traffic *traffic, int index, Prediction *sum) {
    const Flow *flow = &traffic->flows[index];
    const Stream *stream = &traffic->shape->streams[index];
    if (stream->site->op == OP_ATOMIC) { /* the flow weighs their repeats by cost */
        sum->l2_atomic_sectors += stream->tally->sectors + stream->tally->repeats;
    } else {
        sum->l2_write_sectors += flow->sent.sectors;
        sum->partial_sectors += flow->sent.partial_sectors;
    }
    sum->l2_read_sectors += flow->misses[UNIT_L1_SECTOR] - flow->merged_reads;
    sum->wavefronts += flow->scale * traffic->samples[index].wavefronts;
    sum->dram_first_read_bytes +=
        flow->distinct[UNIT_READ_PIECE] * PIECE_BYTES + flow->first_fills * SECTOR_BYTES;
    sum->dram_first_write_bytes += flow->distinct[UNIT_WRITTEN_SECTOR] * SECTOR_BYTES;
}

/* A group of lanes takes a cycle even if it is idle. Loads may be served in groups twice as large.
 */
static void add_site_on_sm(const Site *site, const Tally *tally, Prediction *sum) {
    double groups = ceil((double)site->width / BANK_BYTES);
    if (site->space == SPACE_LOCAL)
        sum->wavefronts += fmax(tally->lines, tally->requests * groups);
    if (site->space != SPACE_SHARED)
        return;
    if (site->kind == ACCESS_MATRIX)
        groups = 1;
    else if (site->op == OP_LOAD)
        groups = ceil(groups / 2);
    sum->shared_cycles += fmax(tally->wavefronts, tally->requests * groups);
}

static bool is_near_l2(const Traffic *traffic) {
    double share = traffic->footprint_bytes / fmax((double)traffic->profile->hardware.l2_bytes, 1);
    return share > NEAR_L2_LEAST && share < NEAR_L2_MOST;
}

static Prediction describe_traffic(const Traffic *traffic, const DramWork *dram) {
    const Shape *shape = traffic->shape;
    const Program *program = shape->program;
    Prediction prediction = {.dram_read_bytes = dram->read_bytes,
                             .dram_write_bytes = dram->written_bytes,
                             .fill_bytes = dram->fill_bytes,
                             .footprint_bytes = traffic->footprint_bytes,
                             .least_footprint_bytes = traffic->least_footprint_bytes,
                             .near_l2 = is_near_l2(traffic),
                             .instructions =
                                 shape->outline.instructions * shape_active_warps(shape),
                             .blocks = (double)program->blocks,
                             .resident_warps = shape->resident_blocks * program->block_warps,
                             .occupancy = shape->occupancy};
    for (int i = 0; i < shape->stream_count; i++)
        add_stream(traffic, i, &prediction);
    for (int i = 0; i < program->site_count; i++)
        add_site_on_sm(&program->sites[i], &shape->counts->accesses[i], &prediction);
    prediction.local_write_sectors = local_stored_sectors(shape);
    prediction.l2_write_sectors += prediction.local_write_sectors;
    /* A store that completes a held sector takes back the count of the one before. */
    prediction.partial_sectors = fmax(prediction.partial_sectors, 0);
    return prediction;
}

/* Stores take cycles beyond their wavefronts, and so do loads where L1 is narrower than a line. */
static double extra_l1_cycles(const Traffic *traffic) {
    int bytes_a_cycle = hardware_l1(&traffic->profile->hardware).bytes_a_cycle;
    double cycles = 0;
    for (int i = 0; i < traffic->shape->stream_count; i++) {
        const Site *site = traffic->shape->streams[i].site;
        const Sample *sample = &traffic->samples[i];
        double least =
            sample->requests * WARP_LANES * fmax(site->width, BANK_BYTES) / bytes_a_cycle;
        if (site->op != OP_LOAD)
            cycles += traffic->flows[i].scale * (STORE_WAVEFRONT_COST - 1) * sample->wavefronts;
        else if (bytes_a_cycle < LINE_BYTES)
            cycles += traffic->flows[i].scale * fmax(least - sample->wavefronts, 0);
    }
    return cycles;
}

static void time_stages(const Traffic *traffic, const DramWork *dram, Waits waits,
                        Prediction *prediction) {
    const Shape *shape = traffic->shape;
    const double *costs = traffic->profile->costs;
    double *us = prediction->stage_us;
    double cycle_us = busiest_share(traffic) * costs[COST_WAVEFRONT] / 1e3;
    double slots = prediction->instructions * (shape->program->ops->seek ? SLOT_SHARE : 1);
    prediction->hot_line_us = hot_line_ns(traffic) / 1e3;
    us[STAGE_DRAM] = dram->bytes_ns / 1e3;
    us[STAGE_SCATTER] = dram->scatter_ns / 1e3;
    us[STAGE_L2] = fmax(link_ns(traffic) / 1e3, prediction->hot_line_us);
    us[STAGE_L1] = (prediction->wavefronts + extra_l1_cycles(traffic)) * cycle_us;
    us[STAGE_SHARED] = prediction->shared_cycles * cycle_us;
    us[STAGE_ARITHMETIC] =
        (slots + BARRIER_SLOTS * shape->outline.barriers * shape_active_warps(shape)) /
        SLOTS_A_CYCLE * cycle_us;
    us[STAGE_LAUNCH] = ceil(prediction->blocks / all_multiprocessors(traffic)) *
                       fmax(shape->program->block_warps / WARPS_A_LAUNCH, 1) * costs[COST_BLOCK] /
                       1e3;
    us[STAGE_SHORT] = costs[COST_KERNEL] / 1e3;

    us[STAGE_LATENCY] = waits.ns / 1e3;
    prediction->barrier_us = waits.barrier_ns / 1e3;
    if (waits.far_waits > 0)
        prediction->bytes_in_flight = prediction->resident_warps * shape->multiprocessors *
                                      prediction->l2_read_sectors * SECTOR_BYTES / waits.far_waits;
}

/* A store or a second SM's load, to a sector that L2 is still fetching, holds up those behind it,
 * so that the link waits for DRAM and their times add. */
static double memory_us(const Traffic *traffic, const double *us) {
    double stalling = 0, sectors = 1;
    for (const Flow *flow = traffic->flows; flow < traffic->flows + traffic->shape->stream_count;
         flow++) {
        stalling += flow->stalling_sectors + SHARED_STALLING * flow->shared_reads;
        sectors += flow->sent.sectors + STALLING_READS * flow->misses[UNIT_L1_SECTOR];
    }
    double together = overlapped(us[STAGE_SCATTER], us[STAGE_L2], MEMORY_OVERLAP);
    double in_a_row = us[STAGE_SCATTER] + us[STAGE_L2];
    return together + STALLING * stalling / sectors * (in_a_row - together);
}

/* A mean of the stages' exponents, in which the busiest counts most. */
static double mean_exponent(const double *us, double on_sm_us, double of_dram, double of_l2,
                            double of_sm) {
    double dram = pow(us[STAGE_SCATTER], 3), l2 = pow(us[STAGE_L2], 3),
           sm = pow(on_sm_us, 3) + DBL_MIN;
    return (of_dram * dram + of_l2 * l2 + of_sm * sm) / (dram + l2 + sm);
}

/* From `reading` to `writing`, by the share of the sectors on the link that are sent. */
static double by_direction(const Prediction *prediction, double reading, double writing) {
    double sent = prediction->l2_write_sectors + prediction->l2_atomic_sectors;
    return reading + (writing - reading) * sqrt(sent / (sent + prediction->l2_read_sectors + 1));
}

/* A short block's warps compute, load and store in step. Only other blocks fill the gaps. */
static double among_blocks(const Traffic *traffic, double exponent, double loss) {
    const Shape *shape = traffic->shape;
    return 1 + (exponent - 1) / (1 + loss * (1 - shape->wave_share) /
                                         pow(shape->resident_blocks, IN_STEP_FADING));
}

/* No stage is busy before the first loads return, nor fully while the last of several waves ends.
 */
static double with_ends_us(const Traffic *traffic, const double *us, double busy_us) {
    double wave = traffic->shape->wave_share;
    double first_wait_us =
        fmin(us[STAGE_LATENCY], traffic->profile->costs[COST_DRAM_LATENCY] / 1e3);
    return first_wait_us + busy_us * (1 + DRAINING * wave * (1 - wave));
}

/* L1 and shared memory are one array, so their times add. */
static double total_us(const Traffic *traffic, const Prediction *prediction) {
    const double *us = prediction->stage_us;
    double memory = memory_us(traffic, us);
    double on_sm = overlapped(us[STAGE_L1] + us[STAGE_SHARED], us[STAGE_ARITHMETIC], ISSUE_OVERLAP);
    double work_overlap = mean_exponent(us, 0, DRAM_WORK_OVERLAP, L2_WORK_OVERLAP, L2_WORK_OVERLAP);
    double busy = overlapped(memory, on_sm, among_blocks(traffic, work_overlap, IN_STEP_WORK));
    double wait_overlap = mean_exponent(
        us, on_sm, by_direction(prediction, READ_LATENCY_OVERLAP, WRITE_LATENCY_OVERLAP),
        L2_LATENCY_OVERLAP, SM_LATENCY_OVERLAP);
    double working = overlapped(with_ends_us(traffic, us, busy), us[STAGE_LATENCY],
                                among_blocks(traffic, wait_overlap, IN_STEP_WAITS));
    return us[STAGE_SHORT] + overlapped(working, us[STAGE_LAUNCH], LAUNCH_OVERLAP);
}

/* Calibration makes up for the overlap with costs that can lie below the card's peaks. */
static void keep_below_peaks(const Traffic *traffic, Prediction *prediction) {
    const Hardware *gpu = &traffic->profile->hardware;
    double *us = prediction->stage_us;
    if (gpu->peak_gbps > 0) {
        double bytes = prediction->dram_read_bytes + prediction->dram_write_bytes;
        us[STAGE_DRAM] = fmax(us[STAGE_DRAM], bytes / gpu->peak_gbps / 1e3);
    }
    double shared_cycles =
        fmax(prediction->shared_cycles,
             traffic->shape->counts->shared.distinct_bytes / hardware_l1(gpu).shared_bytes_a_cycle);
    if (gpu->clock_mhz > 0)
        us[STAGE_SHARED] =
            fmax(us[STAGE_SHARED], shared_cycles * busiest_share(traffic) / gpu->clock_mhz);
    us[STAGE_SCATTER] = fmax(us[STAGE_SCATTER], us[STAGE_DRAM]);
    prediction->time_us =
        fmax(prediction->time_us, us[STAGE_SHORT] + fmax(us[STAGE_DRAM], us[STAGE_SHARED]));
}

/* Warps that mostly wait for their own results are held up by arithmetic, and not by memory. */
static void blame_arithmetic(Prediction *prediction, Waits waits) {
    double *us = prediction->stage_us;
    if (waits.arithmetic_ns <= waits.ns / 2)
        return;
    us[STAGE_ARITHMETIC] = fmax(us[STAGE_ARITHMETIC], waits.arithmetic_ns / 1e3);
    us[STAGE_LATENCY] -= waits.arithmetic_ns / 1e3;
}

/* Scattering is a stage of its own only where it is what makes DRAM slow. */
static void choose_limit(Prediction *prediction) {
    double *us = prediction->stage_us;
    Stage of_dram = STAGE_SCATTER;
    if (us[STAGE_SCATTER] <= SCATTER_EXCESS * us[STAGE_DRAM]) {
        of_dram = STAGE_DRAM;
        us[STAGE_DRAM] = us[STAGE_SCATTER];
        us[STAGE_SCATTER] = 0;
    }
    for (Stage stage = 0; stage < STAGE_COUNT; stage++)
        if (us[stage] > us[prediction->limit])
            prediction->limit = stage;
    /* DRAM's time cannot be avoided, so a stage that barely exceeds it is not worth blaming. */
    if (prediction->limit == STAGE_L2 && us[of_dram] > NEAR_TIE * us[STAGE_L2])
        prediction->limit = of_dram;
    double busiest = fmax(us[of_dram], fmax(us[STAGE_L2], us[STAGE_L1]));
    if (busiest > 0)
        prediction->bytes_needed = prediction->bytes_in_flight * us[STAGE_LATENCY] / busiest;
}

Prediction stages_predict(const Shape *shape, const Sample *samples, const Profile *profile) {
    Traffic traffic;
    traffic_estimate(&traffic, shape, samples, profile);
    DramWork dram = dram_work(&traffic);
    Prediction prediction = describe_traffic(&traffic, &dram);
    Waits waits = waits_estimate(&traffic);
    time_stages(&traffic, &dram, waits, &prediction);
    prediction.time_us = total_us(&traffic, &prediction);
    keep_below_peaks(&traffic, &prediction);
    blame_arithmetic(&prediction, waits);
    choose_limit(&prediction);
    return prediction;
}
