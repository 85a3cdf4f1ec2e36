/* The double's devices, modules, launches and events. */
#include "double.h"

#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define LAUNCH_US 3.0
#define THREAD_US 1e-5

enum { MOST_EVENTS = 1024, MOST_THREADS = 1024, UNASKED_SHARED_BYTES = 48 << 10 };

struct CUevent_st {
    double at_us;
};

static struct {
    bool hung;
    CUresult coming_fault; /* as on a GPU, it shows only later */
    unsigned granted_shared_bytes;
    struct CUevent_st events[MOST_EVENTS];
    int event_count;
} gpu;

// NOLINTBEGIN(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)

CUresult cuInit(unsigned flags) {
    if (switch_value("DOUBLE_DEVICES", 1) == 0)
        return CUDA_ERROR_NO_DEVICE;
    return (CUresult)switch_value("DOUBLE_START_ERROR", CUDA_SUCCESS);
}

CUresult cuDriverGetVersion(int *version) {
    *version = CUDA_VERSION;
    return CUDA_SUCCESS;
}

CUresult cuGetErrorString(CUresult result, const char **text) {
    *text = result == CUDA_ERROR_ILLEGAL_ADDRESS ? "an illegal memory access was encountered"
                                                 : "an error of the test double";
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetCount(int *count) {
    *count = (int)switch_value("DOUBLE_DEVICES", 1);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGet(CUdevice *device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetUuid_v2(CUuuid *uuid, CUdevice device) {
    const int64_t parts[] = {switch_value("DOUBLE_MACHINE", getppid()), device};
    memcpy(uuid->bytes, parts, sizeof uuid->bytes);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetName(char *name, int size, CUdevice device) {
    const char *first = getenv("DOUBLE_NAME") ? getenv("DOUBLE_NAME") : "Test double";
    snprintf(name, (size_t)size, "%s", device == 0 ? first : "Other double");
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetPCIBusId(char *bus, int size, CUdevice device) {
    snprintf(bus, (size_t)size, "0000:%02x:00.0", device);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute which, CUdevice device) {
    int arch = (int)switch_value("DOUBLE_ARCH", 90);
    const struct {
        CUdevice_attribute which;
        int value;
    } attributes[] = {
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, arch / 10},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, arch % 10},
        {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, 132},
        {CU_DEVICE_ATTRIBUTE_CLOCK_RATE, 1000 * RATED_MHZ},
        {CU_DEVICE_ATTRIBUTE_KERNEL_EXEC_TIMEOUT, switch_value("DOUBLE_DISPLAY", 0) == 1},
        {CU_DEVICE_ATTRIBUTE_INTEGRATED, (int)switch_value("DOUBLE_INTEGRATED", 0)},
        {CU_DEVICE_ATTRIBUTE_L2_CACHE_SIZE, 50 << 20},
        {CU_DEVICE_ATTRIBUTE_MEMORY_CLOCK_RATE, 1000 * MEMORY_MHZ},
        {CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH, 5120},
        {CU_DEVICE_ATTRIBUTE_COMPUTE_MODE, (int)switch_value("DOUBLE_MODE", 0)},
    };
    for (int i = 0; i < COUNT_OF(attributes); i++) {
        if (attributes[i].which == which) {
            *value = attributes[i].value;
            return CUDA_SUCCESS;
        }
    }
    return CUDA_ERROR_INVALID_VALUE;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) {
    if (switch_value("DOUBLE_MODE", 0) != CU_COMPUTEMODE_DEFAULT)
        return CUDA_ERROR_UNKNOWN;
    log_work("context");
    *context = (CUcontext)&gpu;
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRelease_v2(CUdevice device) {
    return CUDA_SUCCESS;
}

CUresult cuCtxCreate_v2(CUcontext *context, unsigned flags, CUdevice device) {
    *context = (CUcontext)&gpu;
    return CUDA_SUCCESS;
}

CUresult cuCtxDestroy_v2(CUcontext context) {
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize(void) {
    return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
    return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count,
                            CUjit_option *options, void **values) {
    const char *endless = getenv("DOUBLE_HANG_CODE");
    bool is_ptx = memcmp(image, ELFMAG, SELFMAG) != 0;
    if (is_ptx && switch_value("DOUBLE_OLD_JIT", 0))
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    const char *version = is_ptx ? strstr(image, "\n.version ") : NULL;
    if (version && 10 * strtod(strchr(version, ' '), NULL) >
                       (double)switch_value("DOUBLE_NEWEST_PTX", 999) + 0.5)
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    const char *target = is_ptx ? strstr(image, "\n.target sm_") : NULL;
    if (target && strtol(strchr(target, '_') + 1, NULL, 10) > switch_value("DOUBLE_ARCH", 90))
        return CUDA_ERROR_INVALID_PTX;
    if (!is_ptx && switch_value("CUDA_FORCE_PTX_JIT", 0))
        return CUDA_ERROR_NO_BINARY_FOR_GPU;
    while (is_ptx && endless && strstr(image, endless))
        pause();
    log_work("load");
    *module = (CUmodule)&gpu;
    return context_state();
}

CUresult cuModuleUnload(CUmodule module) {
    log_work("unload");
    return context_state();
}

CUresult cuModuleGetFunction(CUfunction *function, CUmodule module, const char *name) {
    *function = (CUfunction)&gpu;
    return context_state();
}

CUresult cuFuncGetAttribute(int *value, CUfunction_attribute which, CUfunction function) {
    *value = which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? MOST_THREADS : 0;
    return context_state();
}

CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute which, int value) {
    gpu.granted_shared_bytes = (unsigned)value;
    return context_state();
}

CUresult cuModuleGetGlobal_v2(CUdeviceptr *address, size_t *bytes, CUmodule module,
                              const char *name) {
    return CUDA_ERROR_NOT_FOUND;
}

CUresult cuLaunchCooperativeKernel(CUfunction function, unsigned grid_x, unsigned grid_y,
                                   unsigned grid_z, unsigned block_x, unsigned block_y,
                                   unsigned block_z, unsigned shared_bytes, CUstream stream,
                                   void **arguments) {
    return CUDA_ERROR_COOPERATIVE_LAUNCH_TOO_LARGE;
}

CUresult cuLaunchKernel(CUfunction function, unsigned grid_x, unsigned grid_y, unsigned grid_z,
                        unsigned block_x, unsigned block_y, unsigned block_z, unsigned shared_bytes,
                        CUstream stream, void **arguments, void **extra) {
    double blocks = (double)grid_x * grid_y * grid_z;
    long threads = (long)block_x * block_y * block_z;
    if (blocks == 0 || grid_y > 65535 || grid_z > 65535 || threads == 0 || threads > MOST_THREADS ||
        (shared_bytes > UNASKED_SHARED_BYTES && shared_bytes > gpu.granted_shared_bytes))
        return CUDA_ERROR_INVALID_VALUE;
    launched_blocks += blocks;
    queue_work(LAUNCH_US + blocks * (double)threads * THREAD_US);
    gpu.hung |= threads == switch_value("DOUBLE_HANG_BLOCK", 0);
    if (threads == switch_value("DOUBLE_FAULT_BLOCK", 0))
        gpu.coming_fault = CUDA_ERROR_ILLEGAL_ADDRESS;
    if (threads == switch_value("DOUBLE_ASSERT_BLOCK", 0))
        gpu.coming_fault = CUDA_ERROR_ASSERT;
    return context_state();
}

/* Made-up times do not depend on the host's pace, so nothing needs holding back. */
CUresult cuLaunchHostFunc(CUstream stream, CUhostFn function, void *argument) {
    return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) {
    if (gpu.event_count == MOST_EVENTS)
        return CUDA_ERROR_OUT_OF_MEMORY;
    *event = &gpu.events[gpu.event_count++];
    return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent event, CUstream stream) {
    event->at_us = queued_us();
    return CUDA_SUCCESS;
}

CUresult cuEventSynchronize(CUevent event) {
    while (gpu.hung)
        pause();
    finish_work(event->at_us);
    if (gpu.coming_fault == CUDA_ERROR_ASSERT)
        fputs("k.cu:7: Assertion `\033[2Ji < n` failed.\nand again\n", stderr);
    spoil_context(gpu.coming_fault);
    return context_state();
}

CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end) {
    *milliseconds = (float)((end->at_us - start->at_us) / 1e3);
    return context_state();
}

// NOLINTEND(misc-unused-parameters,readability-inconsistent-declaration-parameter-name)
