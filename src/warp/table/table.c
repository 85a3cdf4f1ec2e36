/* Index tables. A pattern may name any file, so no message quotes what the file holds. */
#include "coalex/warp/table.h"

#include "coalex/base/file.h"
#include "coalex/base/npy.h"
#include "table_text.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

#define MAX_TABLE_BYTES (2 * GIB)      /* NumPy's default form takes 26 bytes an entry */
#define QUICKLY_READ_BYTES (512 * MIB) /* a larger file is checked against the limit first */
#define HUGE_PAGE_BYTES (2 * MIB)

/* Only the pages that are filled take memory. Small ones would cost as much time as the reading. */
static bool make_room(Table *table, int64_t entries) {
    size_t bytes = roundup((size_t)entries * sizeof *table->entries, (size_t)HUGE_PAGE_BYTES);
    table->entries = aligned_alloc(HUGE_PAGE_BYTES, bytes);
    if (table->entries && bytes > HUGE_PAGE_BYTES)
        madvise(table->entries, bytes, MADV_HUGEPAGE);
    return table->entries != NULL;
}

/* Recordings store the digest, so it must never change. */
static void summarise(Table *table) {
    int64_t least = table->entries[0], greatest = least, before = least;
    double largest_step = 0;
    uint64_t digest = 0;
    for (int64_t i = 0; i < table->count; before = table->entries[i++]) {
        int64_t entry = table->entries[i];
        least = MIN(least, entry);
        greatest = MAX(greatest, entry);
        largest_step = MAX(largest_step, fabs((double)entry - (double)before));
        digest = (digest ^ (uint64_t)entry) * 0x100000001B3 + 1;
    }
    table->least = least;
    table->greatest = greatest;
    table->largest_step = largest_step;
    table->digest = digest;
}

static bool refuse_count(const Table *table, Place place, Error *error) {
    return error_at(error, place, "table '%s' has more than the limit of %s entries", table->name,
                    word_count(MAX_TABLE_ENTRIES).text);
}

static bool read_text(Table *table, int file, int64_t size, bool is_csv, Place place,
                      Error *error) {
    Scanner scanner = {.file = file, .line = 1};
    scanner_skip_heading(&scanner);
    if (size > QUICKLY_READ_BYTES && scanner_least_entries(&scanner) > MAX_TABLE_ENTRIES)
        return refuse_count(table, place, error);
    int64_t room = MIN(size / 2 + 1, MAX_TABLE_ENTRIES);
    if (!make_room(table, room + 1))
        return error_no_memory(error);
    if (!scanner.fault)
        table->count = table_read_text(&scanner, is_csv, table->entries, room);
    if (table->count > MAX_TABLE_ENTRIES)
        return refuse_count(table, place, error);
    if (table->count > room)
        scanner.fault = "the file grew while it was read";
    return !scanner.fault || error_at(error, place, "table '%s', line %" PRId64 " of its file: %s",
                                      table->name, scanner.line, scanner.fault);
}

/* The items lie packed at the start of the entries, so they are widened from the last. */
static const char *widen_items(const NpyHeader *header, int64_t *entries) {
    size_t size = (size_t)header->item_bytes;
    int spare_bits = 64 - 8 * header->item_bytes;
    for (int64_t i = header->count - 1; i >= 0; i--) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)entries + (size_t)i * size, size);
        bool is_signed = header->kind == NPY_SIGNED;
        entries[i] = is_signed ? (int64_t)(bits << spare_bits) >> spare_bits : (int64_t)bits;
        if (!is_signed && entries[i] < 0)
            return "an entry does not fit in signed 64 bits";
    }
    return NULL;
}

static bool read_npy(Table *table, FILE *in, Place place, Error *error) {
    NpyHeader header = {0};
    const char *fault = npy_read_header(in, &header);
    if (!fault && header.kind == NPY_FLOAT)
        fault = "the array holds floats; save it with astype(int)";
    if (!fault && header.count == 0)
        fault = "the array is empty";
    if (!fault && header.count > MAX_TABLE_ENTRIES)
        return refuse_count(table, place, error);
    if (!fault && !make_room(table, header.count))
        return error_no_memory(error);
    if (fault || (fault = npy_read_items(in, &header, table->entries, header.count)) ||
        (fault = widen_items(&header, table->entries)))
        return error_at(error, place, "table '%s': %s", table->name, fault);
    table->count = header.count;
    return true;
}

/* Files that users mistake for a table, by their first bytes. */
static const char *other_format(const char *start) {
    static const struct {
        const char *magic, *advice;
    } formats[] = {
        {"%%MatrixMarket", "the file is a Matrix Market matrix; save the list to read, such as "
                           "mmread(FILE).tocsr().indices, with numpy.save"},
        {"\x1F\x8B", "the file is compressed; unpack it with gunzip"},
        {"PK\x03\x04",
         "the file is an archive, such as .npz or .xlsx; save one list as .npy or text"},
        {"\xFF\xFE", "the file is UTF-16; save it as UTF-8"},
        {"\xFE\xFF", "the file is UTF-16; save it as UTF-8"},
    };
    for (int i = 0; i < COUNT_OF(formats); i++)
        if (strncasecmp(start, formats[i].magic, strlen(formats[i].magic)) == 0)
            return formats[i].advice;
    return NULL;
}

static bool read_file(Table *table, FILE *in, const char *path, int64_t size, Place place,
                      Error *error) {
    Word start = {0};
    if (pread(fileno(in), start.text, sizeof start.text - 1, 0) < 0)
        return error_at(error, place, "cannot read %.250s: %s", path, strerror(errno));
    if (other_format(start.text))
        return error_at(error, place, "table '%s': %s", table->name, other_format(start.text));
    if (npy_has_magic(start.text))
        return read_npy(table, in, place, error);
    bool is_csv = fnmatch("*.[ct]sv", path, FNM_CASEFOLD) == 0;
    return read_text(table, fileno(in), size, is_csv, place, error);
}

bool table_load(Table *table, const char *path, Place place, Error *error) {
    int64_t size = 0;
    if (!file_is_plain(path, &size, error))
        return error_at(error, place, "%s", error->message);
    if (size == 0)
        return error_at(error, place, "the file of table '%s' is empty", table->name);
    if (size > MAX_TABLE_BYTES)
        return error_at(error, place, "the file of table '%s' is longer than the limit of %s",
                        table->name, word_bytes(MAX_TABLE_BYTES).text);
    FILE *in = fopen(path, "re");
    if (!in)
        return error_at(error, place, "cannot open %.250s: %s", path, strerror(errno));
    bool read = read_file(table, in, path, size, place, error);
    fclose(in);
    if (read)
        summarise(table);
    return read;
}
