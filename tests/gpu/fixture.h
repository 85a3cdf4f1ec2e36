/* What the tests that need a GPU share. */
#pragma once

#include "coalex/warp/job.h"
#include "gpu/timing/prepare.h"
#include "kernels/command.h"
#include "kernels/subject.h"

extern Device device;
/* The knobs size a launch by the GPU's speed. For this one, the CPU can follow all of it. */
extern Hardware slow_hardware;

/* Opens the GPU, or ends the program as skipped. */
void fixture_open(void);
/* The same, for a test that runs programs under one of NVIDIA's tools. */
void fixture_open_for_tool(void);
_Noreturn void fixture_skip(const char *reason);
_Noreturn void fixture_exit(int failures);

const char *coalex_path(void);
const char *own_path(void);
/* Has the sweep take every value of the knob, in the order of its table. */
void command_vary_fully(Command *command, KnobId knob);

void compile_ahead(const Subjects *subjects, KernelKind kind);
/* The run lasts until the next one is prepared. */
bool program_prepare(const Program *program, Run *run, Error *error);
/* These return false once they have said why. */
bool subject_prepare(const Subject *subject, JobKernel kernel, Run *run);
bool subject_launch(const Subject *subject, Run *run);

void upload(CUdeviceptr to, const void *from, size_t bytes);
void download(void *to, CUdeviceptr from, size_t bytes);
