/* Measuring on a GPU. The work runs in a child process, and no call here waits for it. */
#pragma once

#include "coalex/gpu/outputs.h"
#include "coalex/program/hardware.h"
#include "coalex/program/program.h"

typedef struct {
    double time_us;      /* the middle launch; see samples.c */
    double useful_bytes; /* of one launch: active lanes times width, exactly */
    double noise;        /* relative spread of the launches, as a standard deviation */
    double uncertainty;  /* relative half-width of the median's 95% interval */
    int launches;
    int stalls;        /* launches held up for so long that other work must have run */
    int spilled_bytes; /* of each thread's registers, to local memory */
    bool without_lock; /* another instance kept the lock on the GPU, and was passed over */
    bool emptied_l2;   /* before each launch */
    int clock_mhz;     /* of the SMs while it ran, or 0 if it is not known */
    bool low_clock;    /* far enough below the GPU's highest to matter */
    bool throttled;    /* low, because of heat or the power limit */
    bool settled;      /* no better figure will follow */
    bool recorded;     /* it comes from a file, not from this GPU just now */
    Outputs outputs;   /* with GpuOptions.digests */
} Timing;

/* A sentence, for a timing with `low_clock`. */
Phrase timing_clock_words(const Timing *timing, const Hardware *gpu);

double timing_gbps(const Timing *timing);
/* "Measured" or "Recorded" */
const char *timing_origin(const Timing *timing);
double timing_uncertainty(double noise, int launches);
/* By other work on the GPU. */
bool timing_is_disturbed(const Timing *timing);

typedef struct {
    double requests, sectors;
} RequestCounts;

typedef struct {
    double requests, wavefronts;
    double conflicts; /* the wavefronts beyond the ideal */
} SharedCounts;

/* The hardware's counts for one launch. NAN where the chip has no such counter. A kernel reads a
 * pattern's tables with global loads, so those count too, beside the pattern's own. */
typedef struct {
    RequestCounts total, ops[3];              /* of global memory, at L1; `ops` by MemoryOp */
    double l2_read_sectors, l2_write_sectors; /* that L1 asked for, without atomics */
    double dram_read_bytes, dram_write_bytes;
    double l1_hit_sectors;           /* of ops[OP_LOAD].sectors */
    double l2_hit_sectors;           /* of l2_read_sectors; only for a user's kernel */
    RequestCounts returning_atomics; /* those of ops[OP_ATOMIC] whose result is used */
    double instructions;             /* one for each warp that issues it */
    /* By MemoryOp. NAN also for a program that does not use that memory. */
    SharedCounts shared[3];
    RequestCounts local[2];
} Counters;

/* All NAN. */
Counters counters_unknown(void);

/* The addresses that some warps used on the GPU, against the model's. */
typedef struct {
    int64_t compared, wrong;
    char first_wrong[240];
} AddressCheck;

typedef enum {
    GPU_READY,       /* `hardware` is known */
    GPU_UNAVAILABLE, /* nothing can be measured; `error` says what is missing */
    GPU_TIMED,       /* a first or better `timing` of the newest request */
    GPU_TOO_LARGE,   /* the newest request needs more than `hardware.free_bytes` */
    GPU_FAILED,      /* the newest request failed */
    GPU_RESTARTED,   /* the process died, as `error` says, and another has taken over */
    GPU_COUNTED,     /* `counters` of the newest request */
    GPU_NO_COUNTERS, /* `error` completes "No counters: ", with why and what would help */
    GPU_TRACED,      /* `addresses` of the newest request */
} GpuEventKind;

typedef struct {
    GpuEventKind kind;
    Hardware hardware;
    Timing timing;
    Counters counters;
    AddressCheck addresses;
    Error error;
    bool has_fault; /* a GPU_FAILED from the bounds check, for gpu_explain_fault */
    Position fault;
    bool ran_astray; /* a GPU_FAILED from a bad address or an endless launch, for gpu_look_again */
} GpuEvent;

/* The bounds check only says where. Running that warp of the measured program gives the message. */
void gpu_explain_fault(const Program *program, GpuEvent *event);

typedef struct {
    int device; /* NONE starts no process, and gives no event */
    bool once;  /* launch each kernel once, as a profiler wants */
    /* Each settled timing is followed by either GPU_COUNTED or GPU_NO_COUNTERS, unless a newer
     * request comes first. Without this, CUPTI is never loaded. */
    bool counters;
    bool empty_l2; /* before each launch, timed or counted */
    bool traces;   /* GPU_TRACED comes before each request's timing */
    bool digests;  /* a user's kernel first runs once on varied data; see Outputs */
} GpuOptions;

typedef struct Gpu Gpu;

/* NULL without memory. Any other failure arrives as GPU_UNAVAILABLE. */
Gpu *gpu_start(GpuOptions options);
/* Ends the child and waits for it. */
void gpu_stop(Gpu *gpu);

/* Among those that CUDA_VISIBLE_DEVICES allows. 0 until the driver has answered. */
int gpu_device_count(const Gpu *gpu);
/* Drops the request and starts afresh on that device. No event of the old one follows. */
void gpu_switch(Gpu *gpu, int device);

/* Replaces any earlier request. A user's kernel is lent to a thread that sizes its buffers, so
 * freeing it before the first answer may fail the request. */
void gpu_measure(Gpu *gpu, const Program *program);
/* A user's buffers are sized from a few blocks. If the kernel then goes astray, this runs the
 * others too. It is measured again if they need larger buffers, and otherwise fails again, with the
 * line if they show one. Returns whether the request goes on, and the event is to be ignored. */
bool gpu_look_again(Gpu *gpu, const Program *program, const GpuEvent *event);
/* Changes GpuOptions.counters for the requests that follow. */
void gpu_set_counters(Gpu *gpu, bool counters);
/* The same for GpuOptions.digests and GpuOptions.empty_l2. */
void gpu_set_digests(Gpu *gpu, bool digests);
void gpu_set_empty_l2(Gpu *gpu, bool empty_l2);
/* Drops the request, and leaves the GPU idle. */
void gpu_cancel(Gpu *gpu);
/* Compiles a pattern's kernels ahead of need. */
void gpu_prepare(Gpu *gpu, const Program *program);
/* Drops what gpu_prepare asked for and has not begun. */
void gpu_forget_prepared(Gpu *gpu);

struct pollfd;
/* What to poll for before gpu_next_event. Returns true if an event is waiting already. */
bool gpu_watch(const Gpu *gpu, struct pollfd *watch);
/* Waits until the GPU process may have an event, or briefly. */
void gpu_wait(const Gpu *gpu);
bool gpu_next_event(Gpu *gpu, GpuEvent *event);

/* These two wait for the GPU process. The first is for a Gpu that has just been started. */
bool gpu_await_hardware(Gpu *gpu, Hardware *hardware, Error *error);
bool gpu_await_timing(Gpu *gpu, const Program *program, Timing *timing, Error *error);

/* The child is the running program started again with this first argument. Its main must then
 * return gpu_process_main(argv[2]). */
#define GPU_PROCESS_ARGUMENT "--gpu-process"
int gpu_process_main(const char *device);
