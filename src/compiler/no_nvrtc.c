/* Stands in for NVRTC in a build without its headers. */
#include "coalex/compiler/nvrtc_library.h"

bool nvrtc_assemble(const char *source, const char *entry, int arch, bool arch_specific,
                    NvrtcCubin *cubin, Error *error) {
    (void)source;
    (void)entry;
    (void)arch_specific;
    (void)cubin;
    return nvrtc_open(0, arch, error);
}

bool nvrtc_open(int driver_version, int arch, Error *error) {
    (void)driver_version;
    (void)arch;
    return error_lack(error, LACKS_CUDA_BUILD,
                      "this build cannot compile CUDA: it was made without the CUDA Toolkit");
}

char *nvrtc_compile_source(const NvrtcSource *source, bool *compiled, NvrtcCubin *cubin,
                           Error *error) {
    (void)cubin;
    *compiled = nvrtc_open(0, source->arch, error);
    return NULL;
}

HeaderFolders nvrtc_header_folders(void) {
    return (HeaderFolders){0};
}
