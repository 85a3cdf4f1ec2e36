#include "cupti_library.h"

#include "coalex/base/system.h"
#include "coalex/base/text.h"
#include "gpu/driver/driver.h"

#include <stdlib.h>

#define CUPTI_ROW(name) {#name, offsetof(Cupti, name)},

/* The sizes of CUPTI's structs come from its header, so only the header's major version will do. */
enum { CUPTI_MAJOR = CUDA_VERSION / 1000 };

Cupti cupti;

static bool find_cupti(Library *library, Error *error) {
    const char *chosen = getenv("COALEX_CUPTI");
    if (chosen && *chosen)
        return library_open(library, chosen) ||
               error_work(error,
                          "COALEX_CUPTI names %s, which is missing or older than 12.6; unset it",
                          chosen);
    int driver_version = 0;
    if (driver.cuDriverGetVersion(&driver_version) == CUDA_SUCCESS &&
        driver_version / 1000 < CUPTI_MAJOR)
        return error_work(error,
                          "this build's CUPTI needs a driver for CUDA %d; update the driver, or "
                          "build coalex here with ./bootstrap",
                          CUPTI_MAJOR);
    Word file = word_format("libcupti.so.%d", CUPTI_MAJOR);
    return library_find(library, file.text, CUPTI_LIBRARY_DIR) ||
           error_work(error,
                      "%s with the range profiler was not found; install CUDA Toolkit %d.%d, or "
                      "set CUDA_HOME to where it is",
                      file.text, CUPTI_MAJOR, CUDA_VERSION % 1000 / 10);
}

bool cupti_open(Error *error) {
    static const LibraryFunction functions[] = {CUPTI_FUNCTIONS(CUPTI_ROW)};
    Library library = {functions, COUNT_OF(functions), &cupti, NULL, NULL};
    if (!find_cupti(&library, error))
        return false;
    library_load_helper(&library, "libnvperf_host.so");
    library_load_helper(&library, "libnvperf_target.so");
    return true;
}

bool cupti_is_busy(CUptiResult result) {
    return result == CUPTI_ERROR_HARDWARE_BUSY ||
           result == CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED;
}

/* Results that the header of CUPTI 12.6 has no names for. */
enum { REFUSED_MIG = 43, REFUSED_SLI = 44, REFUSED_WSL = 45, REFUSED_CHIP = 46 };

static const struct {
    int result;
    const char *reason;
} refusals[] = {
    {CUPTI_ERROR_INSUFFICIENT_PRIVILEGES,
     "no permission; run as root (in a container, with --cap-add SYS_ADMIN), or set the nvidia "
     "module's NVreg_RestrictProfilingToAdminUsers=0"},
    {CUPTI_ERROR_HARDWARE_BUSY, "another program is using them; close it, or pause DCGM with "
                                "'dcgmi profile --pause'"},
    {CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED,
     "another profiler is attached to coalex; run without it"},
    {CUPTI_ERROR_NOT_INITIALIZED,
     "CUPTI does not work with this driver; use one at least as new as the CUDA Toolkit"},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_NOT_SUPPORTED,
     "this vGPU has none; use a GPU that is passed through whole"},
    {CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES,
     "this vGPU has profiling turned off; the host's administrator can turn it on"},
    {REFUSED_MIG, "this MIG instance has none; use a whole GPU"},
    {REFUSED_WSL,
     "WSL gives none here; they need Windows 11, and access allowed in the NVIDIA Control Panel"},
    {CUPTI_ERROR_CONFIDENTIAL_COMPUTING_NOT_SUPPORTED,
     "confidential computing hides them; use a GPU that has it turned off"},
    {REFUSED_CHIP, "this GPU is newer than CUPTI; build with a newer CUDA Toolkit"},
    {REFUSED_SLI, "GPUs joined by SLI have none; turn SLI off"},
    {CUPTI_ERROR_CMP_DEVICE_NOT_SUPPORTED, "mining (CMP) cards have none; use another GPU"},
};

bool cupti_explain(CUptiResult result, Error *error) {
    if (result == CUPTI_ERROR_INSUFFICIENT_PRIVILEGES && system_is_wsl())
        return error_work(error,
                          "no permission; under WSL, allow them for all users in Windows' NVIDIA "
                          "Control Panel, under Developer, Manage GPU Performance Counters");
    for (int i = 0; i < COUNT_OF(refusals); i++)
        if (refusals[i].result == (int)result)
            return error_work(error, "%s", refusals[i].reason);
    const char *name = NULL;
    cupti.cuptiGetResultString(result, &name);
    return error_work(error,
                      "CUPTI failed with %s (%d); check that ncu can profile here, and that the "
                      "toolkit suits the driver and the GPU",
                      name ? name : "an unknown error", (int)result);
}
