/* Everything known about one setting: a warp on show, the launch's counts, and its time. */
#pragma once

#include "coalex/gpu.h"
#include "coalex/model.h"
#include "coalex/setting.h"

enum { REPORT_FORMAT = 1 };

typedef enum { FORMAT_TEXT, FORMAT_JSON, FORMAT_CSV, FORMAT_MARKDOWN, FORMAT_SVG } Format;

typedef enum {
    MEASURE_UNASKED,
    MEASURE_WAITING,
    MEASURE_TIMED, /* `timing` holds a figure, which may still improve */
    MEASURE_FAILED,
} MeasureState;

typedef struct {
    Setting setting;
    Hardware hardware;
    Sizing sizing;      /* in the knob explorer */
    Pattern *generated; /* from the knobs, or NULL */
    Launch *launch;
    Evaluator *evaluator;

    Position position; /* of the request on show */
    int64_t turn_counts[MAX_LOOP_DEPTH];
    Request request;
    RequestCost cost;
    LineUse lines[WARP_LANES]; /* in order of address */
    RequestCost first_cost;    /* of the launch's first request */

    bool exact;
    CensusTaker *taker;
    const Census *census; /* NULL until counted */
    bool faulty;          /* counting found an invalid thread */

    MeasureState state;
    Timing timing;
    Error error; /* if faulty or MEASURE_FAILED */
} Report;

/* Shows the launch's first request. The setting's pattern must outlive the report. */
Report *report_new(const Setting *setting, const Hardware *hardware, bool exact, Error *error);
void report_free(Report *report);
/* Shows the request at or nearest to `position`. On a fault, keeps the one on show. */
bool report_show(Report *report, Position position, Error *error);
bool report_move(Report *report, Move move, int direction, Error *error);

/* Counts for under a millisecond. Returns whether more counting remains. */
bool report_count(Report *report);
/* Counts to the end. */
bool report_count_all(Report *report, Error *error);

void report_measure(Report *report, Gpu *gpu);
/* Takes in an event. The knob explorer's pattern is fitted anew to the GPU that answers. */
void report_note_event(Report *report, Gpu *gpu, const GpuEvent *event);
bool report_awaits_gpu(const Report *report);
/* Has the GPU process compile a setting's kernels ahead of need. */
void setting_prepare(const Setting *setting, const Hardware *hardware, Gpu *gpu);

/* The measured rate of bytes that are moved at least once, or NAN until counted. */
double report_distinct_gbps(const Report *report);
/* Whether lanes or threads use the same bytes often enough that useful GB/s overstates traffic. */
bool report_reuses_bytes(const Report *report);
/* The measured share of the DRAM peak, from distinct bytes; NAN if unknown or held in a cache. */
double report_peak_share(const Report *report);
/* Where the data lives, by the size of what is touched. */
Home report_home(const Report *report);

typedef enum { OVERLAY_NONE, OVERLAY_INSTRUCTIONS, OVERLAY_WARPS, OVERLAY_COUNT } Overlay;

/* For each of the report's lines, the bytes that nearby requests use too. */
typedef struct {
    LineUse lines[WARP_LANES];
    int wasted_bytes_used; /* of the bytes that the request fetches and does not use */
} Reuse;

Reuse report_reuse(const Report *report, Overlay overlay);

/* One or two plain sentences on the request on show and the measurement. */
Phrase report_verdict(const Report *report);
/* The access on show as one line of code. */
Phrase report_code(const Report *report);
/* Where the request on show is: "block 3, u = 2". Empty if there is only one such place. */
Phrase report_whereabouts(const Report *report);
/* "1 GiB in DRAM". Empty while unknown. */
Word report_footprint(const Report *report);
/* The shell command that reproduces the setting. `file` stands for a pattern that is not built in.
 */
Phrase setting_command(const Setting *setting, const char *subcommand, const char *file);
bool pattern_is_built_in(const Pattern *pattern);

/* A report boiled down to a row. A plain value. */
typedef struct {
    RequestCost first_cost;
    bool counted, exact, measured;
    double requests, sectors, ideal_sectors, lines, useful_bytes;
    double peak_share;
    Timing timing;
} Summary;

Summary report_summary(const Report *report);

typedef struct {
    double ratio, uncertainty; /* of GB/s; the uncertainty is relative */
    bool measurable;
} Comparison;

Comparison timing_compare(const Timing *timing, const Timing *baseline);
/* "0.50x ±0.7% <what>" or "no measurable difference from <what>" */
Phrase comparison_phrase(Comparison comparison, const char *what);

/* These need a counted report. They fail only for want of memory or a fault in the pattern. */
bool report_write_json(FILE *out, const Report *report, Error *error);
void report_write_csv(FILE *out, const Report *report);
bool report_write_cuda(FILE *out, const Report *report, Error *error);
