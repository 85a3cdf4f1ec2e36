/* Predicts a launch's traffic and time on a GPU. Pure functions. See doc/prediction.md. */
#pragma once

#include "coalex/model/model.h"
#include "coalex/model/occupancy.h"
#include "coalex/program/hardware.h"

/* Each is measured by the pattern of its name under kernels/calibration/. */
typedef enum {
    COST_KERNEL,          /* ns that any launch takes */
    COST_BLOCK,           /* ns of an SM to launch a block */
    COST_WAVEFRONT,       /* ns of an SM for one pass through L1 */
    COST_L2_READ_SECTOR,  /* ns of an SM's link to L2 */
    COST_L2_READ_LINE,    /* the same, at least, for a line however few its sectors */
    COST_L2_WRITE_SECTOR, /* the same for a stored sector, or a line's byte mask */
    COST_L2_ATOMIC,       /* the same for a sector of atomics */
    COST_HOT_LINE,        /* ns of one L2 slice for a store or an atomic */
    COST_L2_LATENCY,      /* ns */
    COST_DRAM_READ,       /* ns of all DRAM for 32 bytes */
    COST_DRAM_WRITE,
    COST_DRAM_READ_LINE,  /* the same, at least, for a line however few its sectors */
    COST_DRAM_READ_CHUNK, /* and for 256 aligned bytes */
    COST_DRAM_TURNAROUND, /* factor on DRAM time when reads and writes mix evenly */
    COST_DRAM_WRITE_LINE,
    COST_DRAM_WRITE_CHUNK,
    COST_PARTIAL_MISS,   /* ns of an SM's link for a sector that L2 lacks and gets in parts */
    COST_DRAM_LATENCY,   /* ns */
    COST_BLOCK_TURNOVER, /* ns from a block's last load to the first of the next in its place */
    COST_L1_BYTES,       /* that loads can count on finding again */
    COST_L2_BYTES,
    COST_COUNT,
} CostId;

/* The constants of one GPU. A plain value; coalex/profile.h reads and makes them. */
typedef struct {
    Hardware hardware;
    bool calibrated; /* on this kind of GPU; otherwise scaled from another's */
    Phrase asked_as; /* what --gpu was given; empty for a GPU's own */
    double costs[COST_COUNT];
    double measured_us[COST_COUNT]; /* of each cost's pattern, if calibrated */
} Profile;

typedef enum {
    STAGE_DRAM,
    STAGE_L2,
    STAGE_L1,
    STAGE_LATENCY,    /* too few bytes in flight */
    STAGE_LAUNCH,     /* the rate at which blocks start */
    STAGE_SHORT,      /* the fixed cost of a kernel */
    STAGE_SCATTER,    /* the rate at which DRAM serves separate places, however few bytes of each */
    STAGE_SHARED,     /* shared memory's wavefronts */
    STAGE_ARITHMETIC, /* the rate at which an SM issues instructions */
    STAGE_COUNT,
} Stage;

/* "dram", "l2", "l1", "latency", "launch", "short", "scatter", "shared", "arithmetic" */
extern const char *const stage_names[STAGE_COUNT];

/* For one launch among many back to back, so that what fits in L2 is already there. */
typedef struct {
    double time_us;
    double stage_us[STAGE_COUNT]; /* if that stage were the only limit */
    Stage limit;

    double l2_read_sectors, l2_write_sectors; /* that leave L1; without atomics */
    double l2_atomic_sectors;
    double dram_read_bytes, dram_write_bytes;
    double dram_first_read_bytes, dram_first_write_bytes; /* if L2 began empty and lost nothing */

    double wavefronts;            /* passes through L1; a request takes at least one */
    double local_write_sectors;   /* of l2_write_sectors, those of local memory */
    double partial_sectors;       /* of l2_write_sectors, those that a store fills only in part */
    double fill_bytes;            /* of dram_read_bytes, read only to complete such sectors */
    double footprint_bytes;       /* of the lines touched, through a whole cycle if there is one */
    double least_footprint_bytes; /* if long blocks only draw again on the lines of their starts */
    bool near_l2;                 /* the data is of about L2's size, so DRAM's bytes are a guess */
    double shared_cycles;         /* of all SMs, in shared memory */
    double instructions;          /* that all warps issue; an estimate */
    double bytes_in_flight;       /* that resident warps ask of L2 before they wait */
    double bytes_needed;          /* in flight, to hide the latency behind the busiest stage */
    double blocks;                /* of the launch */
    double resident_warps;        /* on an SM that has any */
    Occupancy occupancy;
    double barrier_us;  /* the part of the latency stage spent at barriers and on shared loads */
    double hot_line_us; /* the l2 stage, if few lines that all SMs use were its only limit */
} Prediction;

typedef struct {
    bool cold_l2; /* L2 is emptied before each launch */
} PredictOptions;

typedef struct Predictor Predictor;

/* Borrows the program and its finished counts, and copies the profile. NULL without memory. */
Predictor *predictor_start(const Program *program, const Counts *counts, const Profile *profile,
                           PredictOptions options);
/* Works for about a millisecond. Returns whether more remains. It cannot fail: a warp with an
 * invalid address, which the count may have missed, is left out. */
bool predictor_advance(Predictor *predictor);
/* Valid once nothing remains, until predictor_free. */
const Prediction *predictor_result(const Predictor *predictor);
/* The finished predictor's answer for other costs on the same hardware, without sampling again. */
Prediction predictor_result_for(const Predictor *predictor, const Profile *profile);
void predictor_free(Predictor *predictor);
