/* Compiles CUDA source with NVRTC, which needs no GPU. */
#pragma once

#include "coalex/error.h"

typedef enum { OUTPUT_LOADABLE, OUTPUT_PTX } NvrtcOutput;

/* Opens the newest NVRTC that a driver of this CUDA version can load code from, and that knows
 * `arch` (compute capability times ten; 0 for any). Not while another thread compiles. */
bool nvrtc_open(int driver_version, int arch, Error *error);
/* The oldest architecture that the open NVRTC knows. */
int nvrtc_oldest_arch(void);
/* Returns an image that the caller frees, or NULL. Safe from several threads. */
char *nvrtc_compile(const char *source, int arch, NvrtcOutput output, Error *error);
