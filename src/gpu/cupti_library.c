#include "cupti_library.h"

#include "coalex/text.h"
#include "library.h"

#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#define CUPTI_ROW(name) {#name, offsetof(Cupti, name)},

/* The sizes of CUPTI's structs come from its header, so only the header's major version will do. */
enum { CUPTI_MAJOR = CUDA_VERSION / 1000 };

Cupti cupti;

/* CUPTI opens its helpers by bare name, which fails if their folder is not on the search path. */
static void open_helpers_beside(const char *path) {
    static const char *const helpers[] = {"libnvperf_host.so", "libnvperf_target.so"};
    const char *slash = strrchr(path, '/');
    for (int i = 0; slash && i < COUNT_OF(helpers); i++)
        dlopen(phrase_format("%.*s/%s", (int)(slash - path), path, helpers[i]).text, RTLD_LAZY);
}

static bool try_library(const char *path) {
    static const LibraryFunction functions[] = {CUPTI_FUNCTIONS(CUPTI_ROW)};
    void *library = dlopen(path, RTLD_LAZY);
    if (!library || library_bind(library, functions, COUNT_OF(functions), &cupti))
        return false;
    open_helpers_beside(path);
    return true;
}

static bool try_toolkit(const char *root, const char *file) {
    static const char *const folders[] = {"lib64", "lib", "extras/CUPTI/lib64"};
    for (int i = 0; root && i < COUNT_OF(folders); i++)
        if (try_library(phrase_format("%s/%s/%s", root, folders[i], file).text))
            return true;
    return false;
}

bool cupti_open(Error *error) {
    const char *chosen = getenv("COALEX_CUPTI");
    if (chosen && *chosen)
        return try_library(chosen) ||
               error_work(error,
                          "COALEX_CUPTI names %s, which is missing or older than 12.6; unset it",
                          chosen);
    Word file = word_format("libcupti.so.%d", CUPTI_MAJOR);
    return try_library(phrase_format(CUPTI_LIBRARY_DIR "/%s", file.text).text) ||
           try_library(file.text) || try_toolkit(getenv("CUDA_HOME"), file.text) ||
           try_toolkit(getenv("CONDA_PREFIX"), file.text) ||
           try_toolkit("/usr/local/cuda", file.text) ||
           error_work(error,
                      "%s with the range profiler was not found; install CUDA Toolkit %d.%d, or "
                      "set CUDA_HOME to where it is",
                      file.text, CUPTI_MAJOR, CUDA_VERSION % 1000 / 10);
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
