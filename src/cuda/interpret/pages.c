#include "pages.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

enum { FEWEST_PLACES = 64 };

static uint64_t scattered(uint64_t number) {
    return number * UINT64_C(0x9e3779b97f4a7c15) >> 32;
}

static bool fill_page(Page *page, const Launched *launched, uint64_t number, Error *error) {
    uint64_t address = number * PAGE_BYTES;
    int segment = (int)(address >> SEGMENT_SHIFT);
    int64_t offset = (int64_t)(address - segment_base(segment));
    const Backing *backing = &launched->backings[segment - SEGMENT_FIRST_BUFFER];
    int bytes = backing_element_bytes(backing);
    page->number = 0;
    if (!backing_fill(backing, offset / bytes, PAGE_BYTES / bytes, page->bytes, error))
        return false;
    page->number = number;
    return true;
}

/* That of the page, or the free one where it belongs. */
static int *place_of(const Pages *pages, uint64_t number) {
    uint64_t last = (uint64_t)pages->place_count - 1, at = scattered(number) & last;
    while (pages->places[at] && pages->written.items[pages->places[at] - 1].number != number)
        at = (at + 1) & last;
    return &pages->places[at];
}

static bool make_room(Pages *pages) {
    if (2 * pages->written.count < pages->place_count)
        return true;
    int count = MAX(FEWEST_PLACES, 2 * pages->place_count);
    int *places = calloc((size_t)count, sizeof *places);
    if (!places)
        return false;
    free(pages->places);
    pages->places = places;
    pages->place_count = count;
    for (int i = 0; i < pages->written.count; i++)
        *place_of(pages, pages->written.items[i].number) = i + 1;
    return true;
}

static unsigned char *copy_to_write(Pages *pages, const Page *page, Error *error) {
    if (pages->written.count == MAX_WRITTEN_PAGES) {
        error_input(error,
                    "one block changes over %s of data that its addresses or branches depend on",
                    word_bytes((double)MAX_WRITTEN_PAGES * PAGE_BYTES).text);
        return NULL;
    }
    if (!make_room(pages) || !LIST_ADD(pages->written, *page)) {
        error_no_memory(error);
        return NULL;
    }
    *place_of(pages, page->number) = pages->written.count;
    return pages->written.items[pages->written.count - 1].bytes;
}

unsigned char *pages_find(Pages *pages, const Launched *launched, uint64_t address, bool to_write,
                          Error *error) {
    uint64_t number = address / PAGE_BYTES;
    int place = pages->written.count > 0 ? *place_of(pages, number) : 0;
    if (place)
        return pages->written.items[place - 1].bytes;
    Page **cached = &pages->cached[scattered(number) % CACHED_PAGES];
    if (!*cached && !(*cached = calloc(1, sizeof **cached))) {
        error_no_memory(error);
        return NULL;
    }
    Page *page = *cached;
    if (page->number != number && !fill_page(page, launched, number, error))
        return NULL;
    return to_write ? copy_to_write(pages, page, error) : page->bytes;
}

void pages_forget_writes(Pages *pages) {
    if (pages->written.count > 0)
        memset(pages->places, 0, (size_t)pages->place_count * sizeof *pages->places);
    pages->written.count = 0;
}

void pages_release(Pages *pages) {
    for (int i = 0; i < CACHED_PAGES; i++)
        free(pages->cached[i]);
    free(pages->written.items);
    free(pages->places);
}
