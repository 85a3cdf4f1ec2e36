#include "driver.h"

#include "library.h"

#include <dlfcn.h>

Driver driver;

#define DRIVER_ROW(name) {#name, offsetof(Driver, name)},

bool driver_open(Error *error) {
    static const LibraryFunction functions[] = {DRIVER_FUNCTIONS(DRIVER_ROW)};
    void *library = dlopen("libcuda.so.1", RTLD_NOW);
    if (!library)
        return error_work(error, "no NVIDIA driver: libcuda.so.1 was not found. On a machine with "
                                 "an NVIDIA GPU, install the driver from nvidia.com/drivers");
    const char *missing = library_bind(library, functions, COUNT_OF(functions), &driver);
    return !missing ||
           error_work(error,
                      "the NVIDIA driver is too old (it lacks %s); install a newer one from "
                      "nvidia.com/drivers",
                      missing);
}

bool driver_succeeded(CUresult result, const char *doing, Error *error) {
    if (result == CUDA_SUCCESS)
        return true;
    const char *text = NULL;
    driver.cuGetErrorString(result, &text);
    return error_work(error, "CUDA failed while %s: %s (error %d)%s", doing,
                      text ? text : "unknown", (int)result,
                      result == CUDA_ERROR_LAUNCH_TIMEOUT
                          ? ". A GPU that drives a display ends long kernels; use a smaller launch"
                          : "");
}
