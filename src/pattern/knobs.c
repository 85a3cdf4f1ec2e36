#include "coalex/knobs.h"

#include <ctype.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

const Mapping mappings[MAP_COUNT] = {
    [MAP_LINEAR] = {"linear", "lane k takes the warp's k-th item"},
    [MAP_REVERSED] = {"reversed", "the warp's items, last first"},
    [MAP_SHUFFLED] = {"shuffled", "the warp's items in a scrambled order"},
    [MAP_BROADCAST] = {"broadcast", "all lanes take the warp's first item"},
    [MAP_CHUNK] = {"chunk", "each thread walks its own run of items"},
    [MAP_COLUMN] = {"column", "lanes walk down a column of a row-major matrix"},
    [MAP_WARP_MAJOR] = {"warp-major", "as linear, but each warp walks its own region"},
    [MAP_WARP_RANDOM] = {"warp-random", "32 consecutive items at a random place"},
    [MAP_RANDOM] = {"random", "every lane at a random place"},
};

static const char *map_name(int64_t value) {
    return value < MAP_COUNT ? mappings[value].name : NULL;
}

static const char *cache_name(int64_t value) {
    return value < CACHE_MODE_COUNT ? cache_modes[value].name : NULL;
}

static const char *op_name(int64_t value) {
    return value <= KNOB_COPY ? (const char *[]){"read", "write", "copy"}[value] : NULL;
}

static const char *footprint_name(int64_t value) {
    return value <= HOME_DRAM ? (const char *[]){"l1", "l2", "dram"}[value] : NULL;
}

static const char *prefetch_name(int64_t value) {
    return value == 0 ? "none" : NULL;
}

static const int64_t elem_ladder[] = {1, 2, 4, 8, 16, 32, 64, 3, 6, 12, 24, NONE};
static const int64_t prefetch_ladder[] = {0, 64, 128, 256, NONE};
static const int64_t block_ladder[] = {1,   2,   4,   8,   16,  32,  64,   96,
                                       128, 192, 256, 384, 512, 768, 1024, NONE};
static const int64_t width_ladder[] = {2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, NONE};

const Knob knob_table[KNOB_COUNT] = {
    [KNOB_ELEM] = {"elem", "size", 'e', "element size in bytes", 4, 0, 0, elem_ladder, NULL},
    [KNOB_STRIDE] = {"stride", "stride", 's', "stride in elements", 1, 0, 65536, NULL, NULL},
    [KNOB_OFFSET] = {"offset", "offset", 'o', "offset in elements", 0, 0, 65536, NULL, NULL},
    [KNOB_MAP] = {"map", "map", 'm', "mapping of items to lanes", MAP_LINEAR, 0, 0, NULL, map_name},
    [KNOB_CACHE] = {"cache", "L1", 'c', "L1 cache mode", CACHE_DEFAULT, 0, 0, NULL, cache_name},
    [KNOB_OP] = {"op", "", 'r', "read, write or copy", KNOB_READ, 0, 0, NULL, op_name},
    [KNOB_LANES] = {"lanes", "lanes", 'l', "active lanes in a warp", 32, 1, 32, NULL, NULL},
    [KNOB_IN_FLIGHT] = {"in-flight", "in flight", 'i', "a thread's accesses in flight", 8, 1, 16,
                        NULL, NULL},
    [KNOB_BLOCK] = {"block", "block", 'b', "threads in a block", 256, 1, 1024, block_ladder, NULL},
    [KNOB_FOOTPRINT] = {"footprint", "data", 'f', "where the data lives", HOME_DRAM, KIB,
                        1024 * GIB, NULL, footprint_name},
    [KNOB_PREFETCH] = {"prefetch", "prefetch", 'L', "L2 prefetch of loads", 0, 0, 0,
                       prefetch_ladder, prefetch_name},
    [KNOB_WIDTH] = {"width", "width", 'M', "row width under map column", 1024, 1, 65536,
                    width_ladder, NULL},
};

Knobs knobs_initial(void) {
    Knobs knobs;
    for (KnobId knob = 0; knob < KNOB_COUNT; knob++)
        knobs.value[knob] = knob_table[knob].initial;
    return knobs;
}

static const char *name_of(KnobId knob, int64_t value) {
    return knob_table[knob].value_name ? knob_table[knob].value_name(value) : NULL;
}

int64_t knob_listed_value(KnobId knob, int rung) {
    if (knob_table[knob].ladder)
        return knob_table[knob].ladder[rung];
    return name_of(knob, rung) ? rung : NONE;
}

Word knob_value_text(KnobId knob, int64_t value) {
    if (name_of(knob, value))
        return word_format("%s", name_of(knob, value));
    int unit = 0;
    for (; knob == KNOB_FOOTPRINT && unit < 3 && value % KIB == 0; unit++)
        value /= KIB;
    return word_format("%" PRId64 "%s", value, (const char *[]){"", "K", "M", "G"}[unit]);
}

Word knob_value_words(KnobId knob, int64_t value) {
    if (knob == KNOB_CACHE)
        return word_format("%s", cache_modes[value].words);
    if (knob == KNOB_ELEM || (knob == KNOB_PREFETCH && value > 0))
        return word_format("%" PRId64 " B", value);
    return knob_value_text(knob, value);
}

Phrase knob_valid_values(KnobId knob) {
    const Knob *info = &knob_table[knob];
    Phrase list = {0};
    for (int rung = 0; (info->value_name || !info->most) && knob_listed_value(knob, rung) != NONE;
         rung++)
        phrase_append(&list, "%s%s", rung ? ", " : "",
                      knob_value_text(knob, knob_listed_value(knob, rung)).text);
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
    bool is_number =
        (knob == KNOB_FOOTPRINT && parse_size(text, value)) || pattern_constant(text, value, error);
    if (is_number && info->most && *value >= info->least && *value <= info->most)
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
    } else if (knob == KNOB_FOOTPRINT) {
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
