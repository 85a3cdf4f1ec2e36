/* The contents of buffers as one block sees them, made a page at a time. */
#pragma once

#include "launched.h"

enum { PAGE_BYTES = 1024, CACHED_PAGES = 2048, MAX_WRITTEN_PAGES = 1 << 16 };

typedef struct {
    uint64_t number; /* its address over PAGE_BYTES; 0 for none */
    unsigned char bytes[PAGE_BYTES];
} Page;

/* Starts zeroed. */
typedef struct {
    /* As the launch begins with them. Allocated when first used: a few take few faults. */
    Page *cached[CACHED_PAGES];
    LIST(Page) written;
    int *places; /* a hash table of the written pages, counted from 1 */
    int place_count;
} Pages;

/* The page that holds a buffer's address, until the next call. NULL after an error. */
unsigned char *pages_find(Pages *pages, const Launched *launched, uint64_t address, bool to_write,
                          Error *error);
void pages_forget_writes(Pages *pages);
void pages_release(Pages *pages);
