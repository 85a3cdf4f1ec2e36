#include "metrics.h"

#include <math.h>

#define FIELD(name) offsetof(Counters, name)
#define L1(what, space, op) "l1tex__t_" what "_pipe_lsu_mem_" space "_op_" op ".sum"
/* The smsp__sass_ metrics would leave out waits for other traffic, but they patch the kernel: with
 * CUPTI 13.0, some kernels then read wrong, and the process can crash. */
#define SHARED_REQUESTS(op) "smsp__inst_executed_op_shared_" op "_pred_on_any.sum"
#define WAVEFRONTS(op) "l1tex__data_pipe_lsu_wavefronts_mem_shared_op_" op ".sum"
#define CONFLICTS(op) "l1tex__data_bank_conflicts_pipe_lsu_mem_shared_op_" op ".sum"

const Metric metrics[] = {
    {L1("requests", "global", "ld"), FIELD(ops[OP_LOAD].requests), 0},
    {L1("requests", "global", "st"), FIELD(ops[OP_STORE].requests), 0},
    {L1("requests", "global", "red"), FIELD(ops[OP_ATOMIC].requests), METRICS_ATOMICS},
    {L1("sectors", "global", "ld"), FIELD(ops[OP_LOAD].sectors), 0},
    {L1("sectors", "global", "st"), FIELD(ops[OP_STORE].sectors), 0},
    {L1("sectors", "global", "red"), FIELD(ops[OP_ATOMIC].sectors), METRICS_ATOMICS},
    {L1("requests", "global", "atom"), FIELD(returning_atomics.requests), METRICS_ATOMICS},
    {L1("sectors", "global", "atom"), FIELD(returning_atomics.sectors), METRICS_ATOMICS},
    {L1("sectors", "global", "ld_lookup_hit"), FIELD(l1_hit_sectors), 0},
    {"lts__t_sectors_srcunit_tex_op_read.sum", FIELD(l2_read_sectors), 0},
    {"lts__t_sectors_srcunit_tex_op_read_lookup_hit.sum", FIELD(l2_hit_sectors), METRICS_L2_HITS},
    {"lts__t_sectors_srcunit_tex_op_write.sum", FIELD(l2_write_sectors), 0},
    {"dram__bytes_read.sum", FIELD(dram_read_bytes), 0},
    {"dram__bytes_write.sum", FIELD(dram_write_bytes), 0},
    {"dram__bytes_op_read.sum", FIELD(dram_read_bytes), 0}, /* as GB202 names them */
    {"dram__bytes_op_write.sum", FIELD(dram_write_bytes), 0},
    {"smsp__inst_executed.sum", FIELD(instructions), 0},
    {SHARED_REQUESTS("ld"), FIELD(shared[OP_LOAD].requests), METRICS_SHARED},
    {SHARED_REQUESTS("st"), FIELD(shared[OP_STORE].requests), METRICS_SHARED},
    {SHARED_REQUESTS("atom"), FIELD(shared[OP_ATOMIC].requests), METRICS_SHARED},
    {"smsp__inst_executed_op_ldsm_pred_on_any.sum", FIELD(shared[OP_LOAD].requests),
     METRICS_MATRICES},
    {SHARED_REQUESTS("stsm"), FIELD(shared[OP_STORE].requests), METRICS_MATRICES},
    {WAVEFRONTS("ld"), FIELD(shared[OP_LOAD].wavefronts), METRICS_SHARED},
    {WAVEFRONTS("st"), FIELD(shared[OP_STORE].wavefronts), METRICS_SHARED},
    {WAVEFRONTS("atom"), FIELD(shared[OP_ATOMIC].wavefronts), METRICS_SHARED},
    {CONFLICTS("ld"), FIELD(shared[OP_LOAD].conflicts), METRICS_SHARED},
    {CONFLICTS("st"), FIELD(shared[OP_STORE].conflicts), METRICS_SHARED},
    {CONFLICTS("atom"), FIELD(shared[OP_ATOMIC].conflicts), METRICS_SHARED},
    {L1("requests", "local", "ld"), FIELD(local[OP_LOAD].requests), METRICS_LOCAL},
    {L1("requests", "local", "st"), FIELD(local[OP_STORE].requests), METRICS_LOCAL},
    {L1("sectors", "local", "ld"), FIELD(local[OP_LOAD].sectors), METRICS_LOCAL},
    {L1("sectors", "local", "st"), FIELD(local[OP_STORE].sectors), METRICS_LOCAL},
    {0},
};

_Static_assert(COUNT_OF(metrics) <= MOST_METRICS, "a reading has room for every metric");

Counters counters_unknown(void) {
    union {
        Counters counters;
        double counts[sizeof(Counters) / sizeof(double)];
    } unknown;
    for (int i = 0; i < COUNT_OF(unknown.counts); i++)
        unknown.counts[i] = NAN;
    return unknown.counters;
}

static void add_requests(RequestCounts *sum, RequestCounts more) {
    sum->requests += more.requests;
    sum->sectors += more.sectors;
}

Counters metrics_sum(unsigned choice, const Metric *const *chosen, const double *values,
                     int count) {
    Counters counters = counters_unknown();
    for (int i = 0; i < count; i++) {
        double *field = (double *)((char *)&counters + chosen[i]->field);
        *field = isnan(*field) ? values[i] : *field + values[i];
    }
    if (!(choice & METRICS_ATOMICS)) /* the code has no such instruction */
        counters.ops[OP_ATOMIC] = counters.returning_atomics = (RequestCounts){0};
    add_requests(&counters.ops[OP_ATOMIC], counters.returning_atomics);
    counters.total = (RequestCounts){0};
    for (int op = 0; op < COUNT_OF(counters.ops); op++)
        add_requests(&counters.total, counters.ops[op]);
    return counters;
}
