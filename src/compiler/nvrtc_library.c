#include "coalex/compiler/nvrtc_library.h"

#include "coalex/base/embedded.h"
#include "coalex/base/library.h"
#include "coalex/base/text.h"

#include <cuda.h>
#include <dlfcn.h>
#include <nvrtc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define NVRTC_FUNCTIONS(X)       \
    X(nvrtcVersion)              \
    X(nvrtcGetErrorString)       \
    X(nvrtcGetNumSupportedArchs) \
    X(nvrtcGetSupportedArchs)    \
    X(nvrtcCreateProgram)        \
    X(nvrtcDestroyProgram)       \
    X(nvrtcAddNameExpression)    \
    X(nvrtcGetLoweredName)       \
    X(nvrtcCompileProgram)       \
    X(nvrtcGetProgramLogSize)    \
    X(nvrtcGetProgramLog)        \
    X(nvrtcGetPTXSize)           \
    X(nvrtcGetPTX)               \
    X(nvrtcGetCUBINSize)         \
    X(nvrtcGetCUBIN)
#define NVRTC_ROW(name) {#name, offsetof(Nvrtc, name)},

enum { MOST_ARCHS = 64, MOST_OPTIONS = 16, OLDEST_MAJOR = 11 };

typedef struct {
    NVRTC_FUNCTIONS(LIBRARY_POINTER)
    int version; /* 1204 is 12.4 */
    int archs[MOST_ARCHS], arch_count;
} Nvrtc;

static Nvrtc nvrtc;

/* Takes up a library that has just been opened. False if the GPU is older than all that it knows.
 */
static bool adopt(const Library *library, int arch) {
    int major = 0, minor = 0;
    if (nvrtc.nvrtcVersion(&major, &minor) || nvrtc.nvrtcGetNumSupportedArchs(&nvrtc.arch_count) ||
        nvrtc.arch_count > MOST_ARCHS || nvrtc.nvrtcGetSupportedArchs(nvrtc.archs))
        return false;
    nvrtc.version = 100 * major + minor;
    library_load_helper(library, word_format("libnvrtc-builtins.so.%d.%d", major, minor).text);
    return arch == 0 || arch >= nvrtc.archs[0];
}

static Word file_of(int major) {
    return word_format(major == 11 ? "libnvrtc.so.%d.2" : "libnvrtc.so.%d", major);
}

/* A driver loads machine code from any NVRTC of its own major version, or of an older one. */
bool nvrtc_open(int driver_version, int arch, Error *error) {
    static const LibraryFunction functions[] = {NVRTC_FUNCTIONS(NVRTC_ROW)};
    Library library = {functions, COUNT_OF(functions), &nvrtc, NULL, NULL};
    const char *chosen = getenv("COALEX_NVRTC");
    if (chosen && *chosen)
        return (library_open(&library, chosen) && adopt(&library, arch)) ||
               error_lack(error, LACKS_NVRTC,
                          "no NVRTC: COALEX_NVRTC names %s, which is missing or does not "
                          "support this GPU; unset it",
                          chosen);
    int newest = nvrtc_newest_major(driver_version, arch);
    for (int major = newest; major >= OLDEST_MAJOR; major--)
        if (library_find(&library, file_of(major).text, TOOLKIT_LIBRARY_DIR) &&
            adopt(&library, arch))
            return true;
    return error_lack(
        error, LACKS_NVRTC,
        "no NVRTC for this GPU and driver: %s was not found, and a newer one would "
        "not do. Install CUDA Toolkit %d from developer.nvidia.com/cuda-downloads, or "
        "set CUDA_HOME to where it is",
        file_of(newest).text, newest);
}

int nvrtc_arch(int index) {
    return index < nvrtc.arch_count ? nvrtc.archs[index] : 0;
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

static NvrtcCubin fetch_cubin(nvrtcProgram program, bool compiled) {
    NvrtcCubin cubin = {.log =
                            fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog)};
    if (compiled && nvrtc.nvrtcGetCUBINSize(program, &cubin.size) == NVRTC_SUCCESS)
        cubin.image = fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN);
    return cubin;
}

bool nvrtc_assemble(const char *source, const char *entry, int arch, bool arch_specific,
                    NvrtcCubin *cubin, Error *error) {
    if (!nvrtc.version && !nvrtc_open(CUDA_VERSION, arch, error))
        return false;
    Word target = word_format("-arch=sm_%d%s", nearest_arch(arch), arch_specific ? "a" : "");
    char *only = NULL;
    if (asprintf(&only, "--ptxas-options=--entry=%s", entry) < 0)
        return error_no_memory(error);
    const char *options[] = {target.text,          only,        "--ptxas-options=-lineinfo",
                             "--ptxas-options=-v", "--minimal", "-no-cache"};
    int option_count = 4 + (nvrtc.version >= 1204) + (nvrtc.version >= 1209);
    nvrtcProgram program = NULL;
    *cubin = (NvrtcCubin){0};
    if (nvrtc.nvrtcCreateProgram(&program, source, "module.cu", 0, NULL, NULL) == NVRTC_SUCCESS) {
        nvrtcResult result = nvrtc.nvrtcCompileProgram(program, option_count, options);
        *cubin = fetch_cubin(program, result == NVRTC_SUCCESS);
        nvrtc.nvrtcDestroyProgram(&program);
    }
    free(only);
    return true;
}

/* The assembler is the one that knows which instructions an architecture lacks. */
static void explain_failure(nvrtcResult result, const char *log, int arch, Error *error) {
    static const char demand[] = "' requires .target sm_";
    const char *end = strstr(log, demand);
    const char *quote = end ? memrchr(log, '\'', (size_t)(end - log)) : NULL;
    if (quote)
        error_input(error, "%.*s' needs compute capability %.1f and this GPU has %.1f",
                    (int)(end - quote), quote, (double)strtol(end + strlen(demand), NULL, 10) / 10,
                    arch / 10.0);
    else if (strstr(log, "exceeds 128 bit limit"))
        error_input(error, "this GPU moves 32 bytes in one instruction, which needs NVRTC 12.9; "
                           "install that, or use elements aligned to 16");
    else
        error_work(error, "NVRTC could not compile the kernel (%s): %s",
                   nvrtc.nvrtcGetErrorString(result), log);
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
        explain_failure(result, log ? log : "", arch, error);
        free(log);
    }
    nvrtc.nvrtcDestroyProgram(&program);
    return image;
}

/* Beside the library's folder in NVIDIA's and conda's layouts, two up in Debian's, and in a wheel
 * of their own up to CUDA 12. */
static Phrase runtime_headers(void) {
    static const char *const places[] = {
        "../include", "../../include", "../../cuda_runtime/include",
        "../targets/x86_64-linux/include", "../targets/sbsa-linux/include"};
    Dl_info library;
    void *function = NULL;
    memcpy((void *)&function, (void *)&nvrtc.nvrtcVersion, sizeof function);
    const char *slash = dladdr(function, &library) ? strrchr(library.dli_fname, '/') : NULL;
    for (int i = 0; slash && i < COUNT_OF(places); i++) {
        Phrase folder = phrase_format("%.*s/%s", (int)(slash - library.dli_fname),
                                      library.dli_fname, places[i]);
        if (access(phrase_format("%s/cuda_fp16.h", folder.text).text, R_OK) == 0)
            return folder;
    }
    return (Phrase){0};
}

HeaderFolders nvrtc_header_folders(void) {
    static const char *const places[MOST_HEADER_FOLDERS] = {"", "/cccl", "/../../cuda_cccl/include",
                                                            "/../../cuda_nvcc/include",
                                                            "/../../curand/include"};
    Phrase runtime = runtime_headers();
    HeaderFolders folders = {0};
    for (int i = 0; *runtime.text && i < COUNT_OF(places); i++) {
        Phrase path = phrase_format("%s%s", runtime.text, places[i]);
        if (access(path.text, R_OK) == 0)
            folders.paths[folders.count++] = path;
    }
    return folders;
}

static nvrtcResult compile_with_headers(nvrtcProgram program, const NvrtcSource *source,
                                        bool assembles) {
    Word target =
        word_format("-arch=%s_%d", assembles ? "sm" : "compute", nearest_arch(source->arch));
    HeaderFolders folders = nvrtc_header_folders();
    const char *options[MOST_OPTIONS] = {target.text, "-std=c++17", "-w", "-default-device"};
    int count = 0;
    while (options[count])
        count++;
    for (Phrase *path = folders.paths; path < folders.paths + folders.count; path++) {
        *path = phrase_format("-I%s", path->text);
        options[count++] = path->text;
    }
    if (assembles)
        options[count++] = "--ptxas-options=-v";
    if (source->line_info)
        options[count++] = "-lineinfo";
    if (nvrtc.version >= 1105)
        options[count++] = "-device-int128";
    if (nvrtc.version >= 1204 && !source->runtime)
        options[count++] = "--minimal";
    if (nvrtc.version >= 1209)
        options[count++] = "-no-cache";
    return nvrtc.nvrtcCompileProgram(program, count, options);
}

static char *ptx_with_entry(nvrtcProgram program, const char *instance) {
    char *ptx = fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX), *whole = NULL;
    const char *entry = "";
    if (instance)
        nvrtc.nvrtcGetLoweredName(program, instance, &entry);
    if (!ptx || asprintf(&whole, "%s\n// %s", ptx, entry) < 0)
        whole = NULL;
    free(ptx);
    return whole;
}

char *nvrtc_compile_source(const NvrtcSource *source, bool *compiled, NvrtcCubin *cubin,
                           Error *error) {
    nvrtcProgram program = NULL;
    const char *name = "cuda/std/type_traits", *traits = embedded_text("source/few_traits.cuh");
    nvrtcResult result = nvrtc.nvrtcCreateProgram(&program, source->text, "unit.cu",
                                                  source->few_traits, &traits, &name);
    if (result == NVRTC_SUCCESS && source->instance)
        result = nvrtc.nvrtcAddNameExpression(program, source->instance);
    if (result == NVRTC_SUCCESS)
        result = compile_with_headers(program, source, cubin != NULL);
    *compiled = result == NVRTC_SUCCESS;
    char *text = NULL;
    if (*compiled)
        text = ptx_with_entry(program, source->instance);
    else if (result == NVRTC_ERROR_COMPILATION)
        text = fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog);
    if (!text)
        error_work(error, "NVRTC failed: %s", nvrtc.nvrtcGetErrorString(result));
    if (cubin)
        *cubin = fetch_cubin(program, *compiled);
    nvrtc.nvrtcDestroyProgram(&program);
    if (!cubin || *compiled || !cubin->log || !strstr(cubin->log, "ptxas"))
        return text;
    free(text); /* only the assembler has refused it */
    return nvrtc_compile_source(source, compiled, NULL, error);
}
