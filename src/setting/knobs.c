#include "coalex/setting/knobs.h"

#include "coalex/warp/pattern.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const Mapping mappings[MAP_COUNT] = {
    [MAP_LINEAR] = {"linear", "lane k takes the warp's k-th item", SPREAD_TOGETHER},
    [MAP_REVERSED] = {"reversed", "the warp's items, last first", SPREAD_TOGETHER},
    [MAP_SHUFFLED] = {"shuffled", "the warp's items in a scrambled order", SPREAD_TOGETHER},
    [MAP_BROADCAST] = {"broadcast", "all lanes take the warp's first item", SPREAD_ONE_ITEM},
    [MAP_CHUNK] = {"chunk", "each thread walks its own run of items", SPREAD_RUNS},
    [MAP_COLUMN] = {"column", "lanes walk down a column of a row-major matrix", SPREAD_ROWS},
    [MAP_WARP_MAJOR] = {"warp-major", "as linear, but each warp walks its own region",
                        SPREAD_TOGETHER},
    [MAP_WARP_RANDOM] = {"warp-random", "32 consecutive items at a random place",
                         SPREAD_RANDOM_WARPS},
    [MAP_RANDOM] = {"random", "every lane at a random place", SPREAD_RANDOM_LANES},
};

static const char *map_name(int64_t value) {
    return value < MAP_COUNT ? mappings[value].name : NULL;
}

static const char *cache_name(int64_t value) {
    return value < CACHE_MODE_COUNT ? cache_modes[value].name : NULL;
}

static const char *cache_words(int64_t value) {
    return cache_modes[value].words;
}

static const char *op_name(int64_t value) {
    return value <= KNOB_COPY ? (const char *[]){"read", "write", "copy"}[value] : NULL;
}

static const char *footprint_name(int64_t value) {
    return value <= HOME_SHARED ? (const char *[]){"l1", "l2", "dram", "shared"}[value] : NULL;
}

static const char *prefetch_name(int64_t value) {
    return value == 0 ? "none" : NULL;
}

static const int64_t elem_ladder[] = {1, 2, 4, 8, 16, 32, 64, 3, 6, 12, 24, NONE};
static const int64_t prefetch_ladder[] = {0, 64, 128, 256, NONE};
static const int64_t block_ladder[] = {1,   2,   4,   8,   16,  32,  64,   96,
                                       128, 192, 256, 384, 512, 768, 1024, NONE};
static const int64_t width_ladder[] = {2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, NONE};

static const int64_t plotted_strides[] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 64, NONE};
static const int64_t plotted_offsets[] = {0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, NONE};
static const int64_t plotted_lanes[] = {1, 2, 4, 8, 12, 16, 20, 24, 28, 32, NONE};
static const int64_t plotted_in_flight[] = {1, 2, 3, 4, 6, 8, 12, 16, NONE};
static const int64_t plotted_blocks[] = {8, 16, 32, 64, 96, 128, 256, 512, 1024, NONE};
static const int64_t plotted_footprints[] = {32 * KIB, 128 * KIB, MIB,       4 * MIB, 16 * MIB,
                                             32 * MIB, 64 * MIB,  256 * MIB, GIB,     NONE};

const Knob knob_table[KNOB_COUNT] = {
    [KNOB_ELEM] = {"elem", "size", "element size in bytes", 'e', .initial = 4,
                   .ladder = elem_ladder, .unit = KNOB_BYTES},
    [KNOB_STRIDE] = {"stride", "stride", "stride in elements", 's', .initial = 1, .most = 65536,
                     .plotted = plotted_strides},
    [KNOB_OFFSET] = {"offset", "offset", "offset in elements", 'o', .most = 65536,
                     .plotted = plotted_offsets},
    [KNOB_MAP] = {"map", "map", "mapping of items to lanes", 'm', .initial = MAP_LINEAR,
                  .value_name = map_name},
    [KNOB_CACHE] = {"cache", "L1", "L1 cache mode", 'c', .initial = CACHE_DEFAULT,
                    .value_name = cache_name, .value_words = cache_words},
    [KNOB_OP] = {"op", "", "operation", 'r', .initial = KNOB_READ, .value_name = op_name},
    [KNOB_LANES] = {"lanes", "lanes", "active lanes in a warp", 'l', .initial = 32, .least = 1,
                    .most = 32, .plotted = plotted_lanes},
    [KNOB_IN_FLIGHT] = {"in-flight", "in flight", "a thread's accesses in flight", 'i',
                        .initial = 8, .least = 1, .most = 16, .plotted = plotted_in_flight},
    [KNOB_BLOCK] = {"block", "block", "threads in a block", 'b', .initial = 256, .least = 1,
                    .most = 1024, .ladder = block_ladder, .plotted = plotted_blocks},
    [KNOB_FOOTPRINT] = {"footprint", "data", "where the data lives", 'f', .initial = HOME_DRAM,
                        .least = KIB, .most = 1024 * GIB, .value_name = footprint_name,
                        .unit = KNOB_SIZE, .plotted = plotted_footprints},
    [KNOB_PREFETCH] = {"prefetch", "prefetch", "L2 prefetch of loads", 'L',
                       .ladder = prefetch_ladder, .value_name = prefetch_name, .unit = KNOB_BYTES},
    [KNOB_WIDTH] = {"width", "width", "row width under map column", 'M', .initial = 1024,
                    .least = 1, .most = 65536, .ladder = width_ladder},
};

Knobs knobs_initial(void) {
    Knobs knobs;
    for (KnobId knob = 0; knob < KNOB_COUNT; knob++)
        knobs.value[knob] = knob_table[knob].initial;
    return knobs;
}

const char *knobs_why_unused(const Knobs *knobs, KnobId knob) {
    if (knobs->value[KNOB_FOOTPRINT] != HOME_SHARED)
        return NULL;
    if (knob == KNOB_CACHE)
        return "shared memory has no cache mode, since it is not cached";
    if (knob == KNOB_PREFETCH)
        return "shared memory has no prefetch, since it does not pass through L2";
    return NULL;
}

static const char *name_of(KnobId knob, int64_t value) {
    return knob_table[knob].value_name ? knob_table[knob].value_name(value) : NULL;
}

int64_t knob_listed_value(KnobId knob, int rung) {
    if (knob_table[knob].ladder)
        return knob_table[knob].ladder[rung];
    return name_of(knob, rung) ? rung : NONE;
}

static bool is_in_range(KnobId knob, int64_t value) {
    const Knob *info = &knob_table[knob];
    return info->most && value >= info->least && value <= info->most;
}

bool knob_has_value(KnobId knob, int64_t value) {
    for (int rung = 0; knob_listed_value(knob, rung) != NONE; rung++)
        if (knob_listed_value(knob, rung) == value)
            return true;
    return is_in_range(knob, value);
}

Word knob_value_text(KnobId knob, int64_t value) {
    if (name_of(knob, value))
        return word_format("%s", name_of(knob, value));
    int unit = 0;
    for (; knob_table[knob].unit == KNOB_SIZE && unit < 3 && value % KIB == 0; unit++)
        value /= KIB;
    return word_format("%" PRId64 "%s", value, (const char *[]){"", "K", "M", "G"}[unit]);
}

Word knob_value_words(KnobId knob, int64_t value) {
    if (knob_table[knob].value_words)
        return word_format("%s", knob_table[knob].value_words(value));
    if (knob_table[knob].unit == KNOB_BYTES && !name_of(knob, value))
        return word_format("%" PRId64 " B", value);
    return knob_value_text(knob, value);
}

Phrase knob_valid_values(KnobId knob) {
    const Knob *info = &knob_table[knob];
    Phrase list = {0};
    for (int rung = 0; (info->value_name || !info->most) && knob_listed_value(knob, rung) != NONE;
         rung++)
        phrase_add_item(&list, "%s", knob_value_text(knob, knob_listed_value(knob, rung)).text);
    if (info->most)
        phrase_append(&list, "%s%s to %s", *list.text ? ", or " : "",
                      knob_value_text(knob, info->least).text,
                      knob_value_text(knob, info->most).text);
    return list;
}

/* "48M", "1.5 GiB": binary units, however they are spelled. */
static bool parse_size(const char *text, int64_t *value) {
    char *end = NULL;
    double size = strtod(text, &end);
    end += strspn(end, " ");
    const char *units = "kmgt", *unit = *end ? strchr(units, tolower((unsigned char)*end)) : NULL;
    if (!unit || !(size > 0 && size < 1e6))
        return false;
    *value = (int64_t)ldexp(size, 10 * (int)(unit - units + 1));
    return !end[1] || strcasecmp(end + 1, "b") == 0 || strcasecmp(end + 1, "ib") == 0;
}

bool knob_parse(KnobId knob, const char *text, int64_t *value, Error *error) {
    const Knob *info = &knob_table[knob];
    bool is_number = (info->unit == KNOB_SIZE && parse_size(text, value)) ||
                     pattern_constant(text, value, error);
    if (is_number && is_in_range(knob, *value))
        return true;
    Suggestion suggestion = {.typed = text + (*text == '.')};
    for (int rung = 0; knob_listed_value(knob, rung) != NONE; rung++) {
        int64_t listed = knob_listed_value(knob, rung);
        const char *name = name_of(knob, listed);
        if ((name && strcasecmp(name, suggestion.typed) == 0) ||
            (is_number && info->ladder && *value == listed)) {
            *value = listed;
            return true;
        }
        if (name && !is_number)
            suggestion_offer(&suggestion, name);
    }
    return error_input(error, "%s cannot be '%.40s'; valid values are %s%s", info->name, text,
                       knob_valid_values(knob).text, suggestion_phrase(&suggestion).text);
}

static int64_t step_off_ladder(KnobId knob, int64_t value, int direction) {
    const Knob *info = &knob_table[knob];
    int64_t next = value + direction;
    if (info->ladder) {
        next = value;
        for (const int64_t *rung = info->ladder; *rung != NONE; rung++)
            if (direction > 0 ? *rung > value && next == value : *rung < value)
                next = *rung;
    } else if (info->unit == KNOB_SIZE) {
        next = direction > 0 ? 2 * value : value / 2;
    }
    return MAX(info->least, MIN(info->most, next));
}

int64_t knob_step(KnobId knob, int64_t value, int direction) {
    int count = 0, at = NONE;
    for (; knob_listed_value(knob, count) != NONE; count++)
        at = knob_listed_value(knob, count) == value ? count : at;
    if (at == NONE)
        return step_off_ladder(knob, value, direction);
    if (knob_table[knob].value_name)
        return knob_listed_value(knob, (at + direction + count) % count);
    return knob_listed_value(knob, MAX(0, MIN(count - 1, at + direction)));
}
