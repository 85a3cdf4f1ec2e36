/* Where a launch's buffers lie within one allocation. */
#pragma once

#include "coalex/gpu.h"

typedef struct {
    int64_t offsets[MAX_ACCESSES], sizes[MAX_ACCESSES]; /* of each buffer */
    int64_t window_bytes;                               /* from one launch of a cycle to the next */
    int64_t windows;
    double total_bytes;
    double useful_bytes;
} Layout;

Layout layout_of(const Launch *launch, const Extents *extents);
/* The windows of a cycle if each is too small to load L2 evenly, else 1. */
int64_t layout_uneven_places(const Layout *layout);
