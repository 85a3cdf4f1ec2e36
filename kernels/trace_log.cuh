enum { TRACE_STEPS = 4096 };

// The addresses that one warp's lanes used, in order.
typedef struct {
    long long block;
    int warp;
    int counts[32];
    int accesses[32][TRACE_STEPS];
    unsigned long long addresses[32][TRACE_STEPS];
} TraceLog;
