/* Compiles CUDA source with NVRTC, which needs no GPU. */
#pragma once

#include "coalex/base/text.h"

#include <stddef.h>

/* Of a block. More must be dynamic, and a kernel has to ask the driver for it. */
enum { USUAL_SHARED_LIMIT = 48 << 10 };

typedef enum { OUTPUT_LOADABLE, OUTPUT_PTX } NvrtcOutput;

/* The caller frees both. Either may be NULL. */
typedef struct {
    char *image, *log;
    size_t size;
} NvrtcCubin;

/* Assembles one entry, with a line table and the assembler's report. Opens NVRTC if need be. */
bool nvrtc_assemble(const char *source, const char *entry, int arch, bool arch_specific,
                    NvrtcCubin *cubin, Error *error);

enum { NEWEST_CUDA = 13000 /* as a driver gives its version */ };

/* The newest major version that a driver of this CUDA version can load code from, and that knows
 * `arch` (compute capability times ten; 0 for any). */
static inline int nvrtc_newest_major(int driver_version, int arch) {
    enum { LAST_FOR_OLD_GPUS = 12, OLDEST_ARCH_AFTER = 75 };
    bool is_old_gpu = arch > 0 && arch < OLDEST_ARCH_AFTER;
    int major = driver_version / 1000;
    return is_old_gpu && major > LAST_FOR_OLD_GPUS ? LAST_FOR_OLD_GPUS : major;
}

/* Opens that version, or else an older one. Not while another thread compiles. */
bool nvrtc_open(int driver_version, int arch, Error *error);
/* The architectures that the open NVRTC knows, oldest first. 0 past the last. */
int nvrtc_arch(int index);
/* Returns an image that the caller frees, or NULL. An instruction that `arch` lacks is bad input.
 * Safe from several threads. */
char *nvrtc_compile(const char *source, int arch, NvrtcOutput output, Error *error);

typedef struct {
    const char *text;
    const char *instance; /* a kernel to instantiate, such as "tile<16>", or NULL */
    int arch;
    bool line_info;
    bool runtime;    /* it may use textures and the runtime's types, which take longer to declare */
    bool few_traits; /* of libcu++, it needs only what cuRAND does, which saves most of a second */
} NvrtcSource;

/* Compiles a user's source to PTX, with the toolkit's headers in reach. Gives the PTX or else the
 * compiler's messages, which the caller frees. The PTX's last word, in a comment, is the
 * instance's entry. `cubin` may be NULL; otherwise it is filled in as far as the PTX assembles. */
char *nvrtc_compile_source(const NvrtcSource *source, bool *compiled, NvrtcCubin *cubin,
                           Error *error);

enum { MOST_HEADER_FOLDERS = 5 };

typedef struct {
    Phrase paths[MOST_HEADER_FOLDERS]; /* the runtime's first */
    int count;
} HeaderFolders;

/* Where the open NVRTC's toolkit keeps its headers. None if they are not there. */
HeaderFolders nvrtc_header_folders(void);
