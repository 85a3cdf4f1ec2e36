/* Index tables. A pattern may name any file, so no message quotes what the file holds. */
#include "parser.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

#define MAX_TABLE_BYTES GIB

typedef struct {
    Table *table;
    const char *cursor, *end;
    int64_t capacity, line;
    int64_t last_row_length; /* entries on the last line that had any */
    Place place;
    Error *error;
} Reader;

static bool refuse(const Reader *reader, const char *why) {
    return error_at(reader->error, reader->place, "table '%s', line %" PRId64 " of its file: %s",
                    reader->table->name, reader->line, why);
}

static bool accept(Reader *reader, const char *bytes) {
    size_t length = strlen(bytes);
    bool found = (size_t)(reader->end - reader->cursor) >= length &&
                 memcmp(reader->cursor, bytes, length) == 0;
    reader->cursor += found ? length : 0;
    return found;
}

static char peek(const Reader *reader) {
    return *(reader->cursor < reader->end ? reader->cursor : "\n");
}

static bool at_line_end(const Reader *reader) {
    return peek(reader) == '\n' || peek(reader) == '\r';
}

/* Brackets and quotes come with printed arrays and spreadsheets. Returns whether it moved. */
static bool skip_separators(Reader *reader) {
    const char *start = reader->cursor;
    while (!at_line_end(reader) && !isdigit((unsigned char)peek(reader))) {
        if (peek(reader) && strchr(" \t,;\"[]{}", peek(reader)))
            reader->cursor++;
        else if (!accept(reader, "\u00A0") && !accept(reader, "\uFEFF"))
            break;
    }
    return reader->cursor > start;
}

static bool append(Reader *reader, int64_t value) {
    Table *table = reader->table;
    if (table->count == MAX_TABLE_ENTRIES)
        return refuse(reader, word_format("more than the limit of %s entries",
                                          word_count(MAX_TABLE_ENTRIES).text)
                                  .text);
    if (table->count == reader->capacity) {
        reader->capacity = MAX(1024, 2 * reader->capacity);
        int64_t *grown = reallocarray(table->entries, (size_t)reader->capacity, sizeof *grown);
        if (!grown)
            return error_no_memory(reader->error);
        table->entries = grown;
    }
    table->least = table->count ? MIN(table->least, value) : value;
    table->greatest = table->count ? MAX(table->greatest, value) : value;
    if (table->count > 0)
        table->largest_step = fmax(table->largest_step,
                                   fabs((double)value - (double)table->entries[table->count - 1]));
    table->digest = (table->digest ^ (uint64_t)value) * 0x100000001B3 + 1;
    table->entries[table->count++] = value;
    return true;
}

/* NumPy and pandas save whole numbers as 1.2e+03 or 1200.0. */
static bool read_real(Reader *reader, const char *digits, int64_t *value) {
    const char *point = reader->cursor;
    while (peek(reader) && strchr("0123456789.eE+-", peek(reader)))
        reader->cursor++;
    if (point - digits <= 3 && reader->cursor - point == 4 && isdigit((unsigned char)point[1]) &&
        isdigit((unsigned char)point[2]) && *point == '.')
        return refuse(reader, "a point may group thousands; save the entries as plain integers");
    Word text = word_format("%.*s", (int)(reader->cursor - digits), digits);
    char *end = NULL;
    double real = strtod(text.text, &end);
    if (end - text.text != reader->cursor - digits || real != floor(real))
        return refuse(reader, "an entry is not a whole number");
    if (real >= 0x1p53)
        return refuse(reader, "an entry may have been rounded; save the entries as plain integers");
    *value = (int64_t)real;
    return true;
}

/* "1,234" is two entries, unless it is quoted, pads with a zero or stands in a single column. */
static bool groups_thousands(const Reader *reader, const char *digits) {
    return reader->table->count > 0 && reader->cursor - digits == 3 && digits[-1] == ',' &&
           isdigit((unsigned char)digits[-2]) &&
           (digits[0] == '0' || peek(reader) == '"' || reader->last_row_length == 1);
}

static bool read_entry(Reader *reader) {
    bool negative = accept(reader, "-") || accept(reader, "\u2212");
    if (!negative)
        accept(reader, "+");
    const char *digits = reader->cursor;
    int64_t value = 0;
    for (; isdigit((unsigned char)peek(reader)); reader->cursor++)
        if (__builtin_mul_overflow(value, 10, &value) ||
            __builtin_add_overflow(value, peek(reader) - '0', &value))
            return refuse(reader, "an entry does not fit in signed 64 bits");
    if (groups_thousands(reader, digits))
        return refuse(reader, "a comma seems to group thousands; save the entries without it");
    bool real = peek(reader) == '.' || tolower((unsigned char)peek(reader)) == 'e';
    if (reader->cursor > digits && real && !read_real(reader, digits, &value))
        return false;
    if (reader->cursor == digits || !(at_line_end(reader) || skip_separators(reader)))
        return refuse(reader, "an entry is not an integer");
    return append(reader, negative ? -value : value);
}

/* As in `rows = [4,`: skipping such a line as a heading would lose its entries. */
static bool opens_a_list(const char *line, const char *end) {
    bool open = false;
    for (; line < end; line++) {
        open = *line == '[' || *line == '{' || (open && *line != ']' && *line != '}');
        if (open && *line == ',')
            return true;
    }
    return false;
}

/* Skips the rest of the line, and returns whether it named several columns. */
static bool skip_line(Reader *reader, const char *line_start) {
    bool several = *line_start == ','; /* a data frame's unnamed row numbers */
    for (bool parted = false, quoted = false; !at_line_end(reader); reader->cursor++) {
        quoted ^= peek(reader) == '"';
        parted |= !quoted && peek(reader) && strchr(",;\t", peek(reader));
        several |= parted && isalnum((unsigned char)peek(reader));
    }
    return several;
}

static bool read_line(Reader *reader, bool *several_columns) {
    const char *start = reader->cursor;
    skip_separators(reader);
    if (reader->table->count == 0 && isalpha((unsigned char)peek(reader))) {
        *several_columns = skip_line(reader, start);
        return !opens_a_list(start, reader->cursor) ||
               refuse(reader, "a name stands before the list; keep only the numbers");
    }
    int64_t before = reader->table->count;
    *several_columns |= before == 0 && *start == ',' && !at_line_end(reader); /* pandas: ",0" */
    while (!at_line_end(reader)) {
        if (accept(reader, "#") || accept(reader, "//"))
            skip_line(reader, start);
        else if (!read_entry(reader))
            return false;
    }
    if (reader->table->count > before)
        reader->last_row_length = reader->table->count - before;
    return !*several_columns || reader->last_row_length < 2 ||
           refuse(reader, "the file has several named columns; keep only the one to read");
}

static bool read_entries(Reader *reader) {
    if (accept(reader, "\xFF\xFE") || accept(reader, "\xFE\xFF"))
        return refuse(reader, "the file is UTF-16; save it as UTF-8");
    for (bool several_columns = false; reader->cursor < reader->end; reader->line++) {
        if (!read_line(reader, &several_columns))
            return false;
        accept(reader, "\r");
        accept(reader, "\n");
    }
    return reader->table->count > 0 || refuse(reader, "the file ends without an integer");
}

static bool read_file(Reader *reader, int file) {
    struct stat status;
    if (fstat(file, &status) != 0 || !S_ISREG(status.st_mode) || status.st_size == 0 ||
        status.st_size > MAX_TABLE_BYTES)
        return error_at(reader->error, reader->place,
                        "table '%s' must be a plain file of 1 byte to %s", reader->table->name,
                        word_bytes(MAX_TABLE_BYTES).text);
    char *bytes = mmap(NULL, (size_t)status.st_size, PROT_READ, MAP_PRIVATE, file, 0);
    if (bytes == MAP_FAILED)
        return refuse(reader, strerror(errno));
    reader->cursor = bytes;
    reader->end = bytes + status.st_size;
    bool read = read_entries(reader);
    munmap(bytes, (size_t)status.st_size);
    return read;
}

bool table_load(Table *table, const char *path, Place place, Error *error) {
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* a named pipe must not block */
    if (file < 0)
        return error_at(error, place, "cannot open %s: %s", path, strerror(errno));
    bool read =
        read_file(&(Reader){.table = table, .line = 1, .place = place, .error = error}, file);
    close(file);
    return read;
}
