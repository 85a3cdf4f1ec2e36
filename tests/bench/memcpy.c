/* The driver's own copy, as a baseline. */
#include "bench.h"
#include "gpu/driver.h"
#include "table.h"

#include <math.h>

enum { COPIES = 21, SEED_BYTES = 1 << 16 };

static CUresult open_context(void) {
    CUdevice device = 0;
    CUcontext context = NULL;
    CUresult result = driver.cuInit(0);
    if (result == CUDA_SUCCESS)
        result = driver.cuDeviceGet(&device, 0);
    if (result == CUDA_SUCCESS)
        result = driver.cuDevicePrimaryCtxRetain(&context, device);
    return result == CUDA_SUCCESS ? driver.cuCtxSetCurrent(context) : result;
}

/* coalex copies varied data, and zeros can be faster. */
static CUresult fill(CUdeviceptr buffer) {
    static unsigned char seed[SEED_BYTES];
    for (unsigned i = 0; i < SEED_BYTES; i++)
        seed[i] = (unsigned char)(i * 0x9E3779B9U >> 24 | 1);
    CUresult result = driver.cuMemcpyHtoD_v2(buffer, seed, SEED_BYTES);
    for (size_t filled = SEED_BYTES; filled < GIB && result == CUDA_SUCCESS; filled *= 2)
        result = driver.cuMemcpyDtoD_v2(buffer + filled, buffer, filled);
    return result;
}

/* Back to back, after one to warm up, as coalex times its launches. */
static CUresult time_copies(CUdeviceptr buffer, Series *gbps) {
    CUevent events[COPIES + 1] = {0};
    CUresult result = CUDA_SUCCESS;
    for (int i = 0; i <= COPIES && result == CUDA_SUCCESS; i++)
        result = driver.cuEventCreate(&events[i], CU_EVENT_DEFAULT);
    for (int i = 0; i <= COPIES && result == CUDA_SUCCESS; i++)
        if ((result = driver.cuMemcpyDtoD_v2(buffer + GIB, buffer, GIB)) == CUDA_SUCCESS)
            result = driver.cuEventRecord(events[i], NULL);
    if (result == CUDA_SUCCESS)
        result = driver.cuEventSynchronize(events[COPIES]);
    for (int i = 0; i < COPIES && result == CUDA_SUCCESS; i++) {
        float milliseconds = 0;
        result = driver.cuEventElapsedTime(&milliseconds, events[i], events[i + 1]);
        series_add(gbps, 2.0 * GIB / milliseconds / 1e6);
    }
    return result;
}

double memcpy_gbps(void) {
    Error error = {0};
    Series gbps = {0};
    CUdeviceptr buffer = 0;
    if (driver_open(&error) && driver_succeeded(open_context(), "opening the GPU", &error) &&
        driver_succeeded(driver.cuMemAlloc_v2(&buffer, 2 * GIB), "allocating", &error) &&
        driver_succeeded(fill(buffer), "filling", &error) &&
        driver_succeeded(time_copies(buffer, &gbps), "copying", &error))
        return series_quantile(&gbps, 0.5);
    table_failure("%s", error.message);
    return NAN;
}
