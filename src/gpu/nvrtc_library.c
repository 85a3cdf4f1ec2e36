#include "nvrtc_library.h"

#include "coalex/text.h"
#include "library.h"

#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>

#define NVRTC_FUNCTIONS(X)       \
    X(nvrtcVersion)              \
    X(nvrtcGetErrorString)       \
    X(nvrtcGetNumSupportedArchs) \
    X(nvrtcGetSupportedArchs)    \
    X(nvrtcCreateProgram)        \
    X(nvrtcDestroyProgram)       \
    X(nvrtcCompileProgram)       \
    X(nvrtcGetProgramLogSize)    \
    X(nvrtcGetProgramLog)        \
    X(nvrtcGetPTXSize)           \
    X(nvrtcGetPTX)               \
    X(nvrtcGetCUBINSize)         \
    X(nvrtcGetCUBIN)
#define NVRTC_POINTER(name) __typeof__(name) *(name);
#define NVRTC_ROW(name) {#name, offsetof(Nvrtc, name)},

enum { MOST_ARCHS = 64, OLDEST_MAJOR = 11 };

typedef struct {
    NVRTC_FUNCTIONS(NVRTC_POINTER)
    int version; /* 1204 is 12.4 */
    int archs[MOST_ARCHS], arch_count;
} Nvrtc;

static Nvrtc nvrtc;

static bool try_library(const char *path, int arch) {
    static const LibraryFunction functions[] = {NVRTC_FUNCTIONS(NVRTC_ROW)};
    void *library = dlopen(path, RTLD_LAZY);
    int major = 0, minor = 0;
    if (!library || library_bind(library, functions, COUNT_OF(functions), &nvrtc) ||
        nvrtc.nvrtcVersion(&major, &minor) || nvrtc.nvrtcGetNumSupportedArchs(&nvrtc.arch_count) ||
        nvrtc.arch_count > MOST_ARCHS || nvrtc.nvrtcGetSupportedArchs(nvrtc.archs))
        return false;
    nvrtc.version = 100 * major + minor;
    return arch == 0 || arch >= nvrtc.archs[0];
}

static bool try_major(int major, int arch) {
    const char *home = getenv("CUDA_HOME"), *conda = getenv("CONDA_PREFIX");
    Word file = word_format(major == 11 ? "libnvrtc.so.%d.2" : "libnvrtc.so.%d", major);
    return try_library(file.text, arch) ||
           (home && try_library(phrase_format("%s/lib64/%s", home, file.text).text, arch)) ||
           (conda && try_library(phrase_format("%s/lib/%s", conda, file.text).text, arch)) ||
           try_library(phrase_format(TOOLKIT_LIBRARY_DIR "/%s", file.text).text, arch) ||
           try_library(phrase_format("/usr/local/cuda/lib64/%s", file.text).text, arch);
}

bool nvrtc_open(int driver_version, int arch, Error *error) {
    const char *chosen = getenv("COALEX_NVRTC");
    if (chosen && *chosen)
        return try_library(chosen, arch) ||
               error_work(error,
                          "no NVRTC: COALEX_NVRTC names %s, which is missing or does not "
                          "support this GPU. Unset it, or install the CUDA Toolkit",
                          chosen);
    int newest = arch > 0 && arch < 75 && driver_version >= 13000 ? 12 : driver_version / 1000;
    for (int major = newest; major >= OLDEST_MAJOR; major--)
        if (try_major(major, arch))
            return true;
    return error_work(error,
                      "no NVRTC for this GPU and driver: libnvrtc.so.%d was not found. "
                      "Install CUDA Toolkit %d from developer.nvidia.com/cuda-downloads, or "
                      "set CUDA_HOME to where it is",
                      newest, newest);
}

int nvrtc_oldest_arch(void) {
    return nvrtc.archs[0];
}

static int nearest_arch(int arch) {
    int nearest = nvrtc.archs[0];
    for (int i = 0; i < nvrtc.arch_count && nvrtc.archs[i] <= arch; i++)
        nearest = nvrtc.archs[i];
    return nearest;
}

typedef nvrtcResult SizeGetter(nvrtcProgram, size_t *);
typedef nvrtcResult BytesGetter(nvrtcProgram, char *);

static char *fetch(nvrtcProgram program, SizeGetter *get_size, BytesGetter *get_bytes) {
    size_t size = 0;
    char *bytes = get_size(program, &size) == NVRTC_SUCCESS ? calloc(size + 1, 1) : NULL;
    if (bytes)
        get_bytes(program, bytes);
    return bytes;
}

char *nvrtc_compile(const char *source, int arch, NvrtcOutput output, Error *error) {
    /* For a GPU newer than NVRTC, the driver finishes the job from PTX. */
    bool as_ptx = output == OUTPUT_PTX || nearest_arch(arch) != arch;
    Word target = word_format("-arch=%s_%d", as_ptx ? "compute" : "sm", nearest_arch(arch));
    /* --minimal skips built-in headers. NVRTC's disk cache would start the driver. */
    const char *options[] = {target.text, "-std=c++17", "-w", "--minimal", "-no-cache"};
    int option_count = 3 + (nvrtc.version >= 1204) + (nvrtc.version >= 1209);
    nvrtcProgram program = NULL;
    nvrtcResult result = nvrtc.nvrtcCreateProgram(&program, source, "pattern.cu", 0, NULL, NULL);
    if (result == NVRTC_SUCCESS)
        result = nvrtc.nvrtcCompileProgram(program, option_count, options);
    char *image = NULL;
    if (result == NVRTC_SUCCESS) {
        image = as_ptx ? fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX)
                       : fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
        if (!image)
            error_no_memory(error);
    } else {
        char *log = fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
        error_work(error, "NVRTC could not compile the kernel (%s): %s",
                   nvrtc.nvrtcGetErrorString(result), log ? log : "");
        free(log);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    return image;
}
