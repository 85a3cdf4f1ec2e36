#include "gate.h"

#include "coalex/clock.h"
#include "driver.h"
#include "library.h"

#include <dlfcn.h>
#include <sched.h>
#include <stdatomic.h>

/* Under a profiler a launch waits for the GPU, so the gate must also open by itself. */
#define LONGEST_HOLD_SECONDS 0.002

static __typeof__(cuLaunchHostFunc) *launch_host_function;
static atomic_bool closed;

static void hold_stream(void *unused) {
    (void)unused;
    double deadline = clock_seconds() + LONGEST_HOLD_SECONDS;
    while (atomic_load(&closed) && clock_seconds() < deadline)
        sched_yield();
}

static bool driver_can_hold(void) {
    static bool looked;
    void *library = looked ? NULL : dlopen("libcuda.so.1", RTLD_NOW);
    if (library)
        library_bind(library, &(LibraryFunction){"cuLaunchHostFunc", 0}, 1, &launch_host_function);
    looked = true;
    return launch_host_function != NULL;
}

bool gate_close(void) {
    atomic_store(&closed, true);
    return driver_can_hold() && launch_host_function(NULL, hold_stream, NULL) == CUDA_SUCCESS;
}

void gate_open(void) {
    atomic_store(&closed, false);
}
