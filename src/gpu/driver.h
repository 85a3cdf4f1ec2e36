/* The CUDA driver's functions. Each is named with its ABI version, so that the toolkit's header
 * cannot choose one that an older driver lacks. */
#pragma once

#include "coalex/error.h"

#include <cuda.h>

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

#define DRIVER_FUNCTIONS(X)         \
    X(cuInit)                       \
    X(cuDriverGetVersion)           \
    X(cuGetErrorString)             \
    X(cuDeviceGetCount)             \
    X(cuDeviceGet)                  \
    X(cuDeviceGetUuid_v2)           \
    X(cuDeviceGetName)              \
    X(cuDeviceGetAttribute)         \
    X(cuDevicePrimaryCtxRetain)     \
    X(cuDevicePrimaryCtxRelease_v2) \
    X(cuCtxSetCurrent)              \
    X(cuMemGetInfo_v2)              \
    X(cuMemAlloc_v2)                \
    X(cuMemFree_v2)                 \
    X(cuMemcpyHtoD_v2)              \
    X(cuMemcpyDtoH_v2)              \
    X(cuMemcpyDtoD_v2)              \
    X(cuModuleLoadData)             \
    X(cuModuleUnload)               \
    X(cuModuleGetFunction)          \
    X(cuFuncGetAttribute)           \
    X(cuLaunchKernel)               \
    X(cuEventCreate)                \
    X(cuEventRecord)                \
    X(cuEventSynchronize)           \
    X(cuEventElapsedTime)

#define DRIVER_POINTER(name) __typeof__(name) *(name);

typedef struct {
    DRIVER_FUNCTIONS(DRIVER_POINTER)
} Driver;

/* Filled in by driver_open, once a process. */
extern Driver driver;

bool driver_open(Error *error);
/* `doing` completes "CUDA failed while ...". */
bool driver_succeeded(CUresult result, const char *doing, Error *error);
