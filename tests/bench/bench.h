/* The benchmark's sections, and what they share. Each section runs in a process of its own. */
#pragma once

#include "coalex/text.h"

typedef struct {
    const char *data; /* the folder of reference measurements */
    Phrase scratch;   /* a temporary folder */
    Word device;      /* empty without a GPU */
    double peak_gbps;
} Bench;

void bench_kernels(const Bench *bench);
void bench_reference(const Bench *bench);
void bench_repeat(const Bench *bench);
void bench_keys(const Bench *bench);
void bench_counters(const Bench *bench);
void bench_sharing(const Bench *bench);
void bench_start(const Bench *bench);
void bench_model(const Bench *bench);
void bench_expression(const Bench *bench);
void bench_sweep(const Bench *bench);
void bench_cases(const Bench *bench);
void bench_export(const Bench *bench);
void bench_baseline(const Bench *bench);

/* Bytes read and written by a device-to-device copy of 1 GiB. NAN after reporting a failure. */
double memcpy_gbps(void);
