/* A setting with one or more controls varied through lists of values. */
#pragma once

#include "coalex/base/parallel.h"
#include "coalex/report/report.h"

enum { MAX_AXES = 8, MAX_SWEEP_POINTS = 1000000 };

typedef struct {
    int control;
    int64_t *values;
    int count;
} Axis;

/* A point that a thread has begun ahead of its turn. */
typedef struct {
    Report *report; /* or NULL */
    int point;
} EarlyPoint;

/* Points that are given one by one, in place of axes. */
typedef struct {
    void *context;
    Setting (*point)(const void *context, int point);
    /* Called when all are done. Returns how many there are now. */
    int (*grow)(void *context);
} PointList;

typedef struct {
    const Profile *profile; /* borrowed; NULL for the GPU's own */
    Setting base;
    PointList list; /* or all zero */
    Hardware hardware;
    const Recording *recording; /* borrowed; with `measures`, it stands in for the GPU */
    bool measures, exact;
    bool uses[SPACE_COUNT];    /* as far as the base and the footprints tell */
    bool digests;              /* see ReportOptions */
    bool only_times;           /* nothing is counted */
    int threads;               /* more than one makes each step last PARALLEL_SECONDS */
    const Counts *base_counts; /* borrowed, if they are known already; else NULL */
    Axis axes[MAX_AXES];       /* the last one changes fastest */
    int axis_count;
    int point_count, done;
    Summary *points; /* `done` of them; one that failed is neither counted nor measured */
    int failures;
    Error last_failure;
    bool stopped; /* by `last_failure`: no further point can work */
    Report *current;
    int prepared;
    EarlyPoint early[MAX_THREADS];
    _Atomic int begun; /* points that threads have taken */
} Sweep;

/* NULL without memory. */
Sweep *sweep_new(const Setting *base, const Hardware *hardware, bool measures, bool exact);
void sweep_free(Sweep *sweep);
bool sweep_list_points(Sweep *sweep, PointList list, int count, int most, Error *error);
bool sweep_add_axis(Sweep *sweep, int control, const int64_t *values, int count, Error *error);
/* From "stride=1,2,4", "stride=1..32", "N=256..4096:256" or "block=32..1024:x2". */
bool sweep_parse_axis(Sweep *sweep, const char *text, Error *error);

int64_t sweep_value(const Sweep *sweep, int point, int axis);
Setting sweep_setting(const Sweep *sweep, int point);
/* "stride=2 offset=1" */
Phrase sweep_point_name(const Sweep *sweep, int point);
/* "measured", "measured at low clocks", "predicted" or, with a profile, "predicted for H200". */
Phrase sweep_origin(const Sweep *sweep);
/* Whether that holds a warning, which no format should leave out. */
bool sweep_origin_is_doubtful(const Sweep *sweep);
/* The command that repeats it. */
Phrase sweep_command(const Sweep *sweep, const char *file);

bool sweep_finished(const Sweep *sweep);
/* From 0 to 1. */
double sweep_progress(const Sweep *sweep);
/* Works for about a millisecond, finishing at most one point. Returns false when it can only
 * wait for the GPU. `gpu` is unused unless the sweep measures. */
bool sweep_advance(Sweep *sweep, Gpu *gpu);
void sweep_note_event(Sweep *sweep, Gpu *gpu, const GpuEvent *event);
/* Gives up the point in hand, so that the GPU can serve another request. It is taken up again. */
void sweep_interrupt(Sweep *sweep);

/* The table, in any format but SVG, is written as it grows: the head, each row in turn, then the
 * foot. */
void sweep_write_head(FILE *out, const Sweep *sweep, Format format);
bool sweep_write_row(FILE *out, const Sweep *sweep, int point, Format format, Error *error);
bool sweep_write_foot(FILE *out, const Sweep *sweep, Format format, Error *error);
/* All three, for the points done so far. */
bool sweep_write_table(FILE *out, const Sweep *sweep, Format format, Error *error);
