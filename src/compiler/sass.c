/* NVIDIA does not document its instructions. These fields are as nvdisasm shows them. */
#include "sass.h"

#include <stdint.h>
#include <string.h>

enum { OPCODE_BITS = 9, ALWAYS = 7 /* as a predicate */, FIRST_ARCH_OF_SPLIT_TARGETS = 90 };

typedef enum {
    OTHER,
    MOVES,
    MOVES_LOCAL,
    MOVES_32,
    ATOMIC,
    BRA,
    BRX,
    BSSY,
    BSYNC,
    BREAK,
    GATHERS,
    ENDS
} Family;

static const unsigned char families[1 << OPCODE_BITS] = {
    [0x180] = MOVES,       /* LD */
    [0x181] = MOVES,       /* LDG */
    [0x183] = MOVES_LOCAL, /* LDL */
    [0x184] = MOVES,       /* LDS */
    [0x185] = MOVES,       /* ST */
    [0x186] = MOVES,       /* STG */
    [0x187] = MOVES_LOCAL, /* STL */
    [0x188] = MOVES,       /* STS */
    [0x17e] = MOVES_32,    /* LDG.256, from compute capability 10.0 on */
    [0x17f] = MOVES_32,    /* STG.256 */
    [0x18a] = ATOMIC,      /* ATOM */
    [0x18c] = ATOMIC,      /* ATOMS */
    [0x18d] = ATOMIC,      /* ATOMS.CAS */
    [0x18e] = ATOMIC,      /* RED */
    [0x1a2] = ATOMIC,      /* ATOM of floats */
    [0x1a3] = ATOMIC,      /* ATOMG of floats */
    [0x1a6] = ATOMIC,      /* RED of floats */
    [0x1a8] = ATOMIC,      /* ATOMG */
    [0x1a9] = ATOMIC,      /* ATOMG.CAS */
    [0x148] = GATHERS,     /* WARPSYNC */
    [0x11d] = GATHERS,     /* BAR */
    [0x14d] = ENDS,        /* EXIT */
    [0x150] = ENDS,        /* RET */
    [0x147] = BRA,         [0x149] = BRX, [0x145] = BSSY, [0x141] = BSYNC, [0x142] = BREAK,
};

typedef struct {
    int first, bits;
} Field;

static const Field opcode = {0, OPCODE_BITS}, operand_form = {9, 3}, guard = {12, 4},
                   second_guard = {87, 4}, size = {73, 3}, branch_mode = {32, 2},
                   low_target = {16, 8};

static int read_field(const uint64_t words[2], Field field) {
    return (int)(words[field.first / 64] >> field.first % 64) & ((1 << field.bits) - 1);
}

static bool is_guarded(const uint64_t words[2]) {
    return read_field(words, guard) != ALWAYS || read_field(words, second_guard) != ALWAYS;
}

/* A target counts 4-byte words from the next instruction. */
static int target_of(int64_t distance) {
    return (int)(1 + distance / (SASS_BYTES / 4));
}

static Sass decode_branch(const uint64_t words[2], int arch) {
    enum { PLAIN_FORM = 4 };
    int64_t distance = (int64_t)words[0] >> 34;
    if (arch >= FIRST_ARCH_OF_SPLIT_TARGETS)
        distance = distance * (1 << low_target.bits) + read_field(words, low_target);
    bool chooses = is_guarded(words) || read_field(words, branch_mode) != 0 ||
                   read_field(words, operand_form) != PLAIN_FORM;
    return (Sass){.kind = chooses ? SASS_BRANCH : SASS_JUMP, .target = target_of(distance)};
}

Sass sass_decode(const char bytes[SASS_BYTES], int arch) {
    static const int widths[] = {1, 1, 2, 2, 4, 8, 16, 16};
    uint64_t words[2];
    memcpy(words, bytes, sizeof words);
    Family family = (Family)families[read_field(words, opcode)];
    switch (family) {
    case MOVES:
    case MOVES_LOCAL:
        return (Sass){.kind = SASS_ACCESS,
                      .width = widths[read_field(words, size)],
                      .is_local = family == MOVES_LOCAL};
    case MOVES_32:
        return (Sass){.kind = SASS_ACCESS, .width = 32};
    case ATOMIC:
        return (Sass){.kind = SASS_ACCESS};
    case BRA:
        return decode_branch(words, arch);
    case BRX:
        return (Sass){.kind = SASS_SWITCH};
    case BSSY: /* names the instruction after its BSYNC */
        return (Sass){.kind = SASS_OPEN, .target = target_of((int64_t)words[0] >> 34) - 1};
    case BSYNC:
        return (Sass){.kind = SASS_CLOSE};
    case BREAK:
        return (Sass){.kind = SASS_LEAVE};
    case GATHERS:
        return (Sass){.kind = SASS_GATHER};
    case ENDS:
        return (Sass){.kind = is_guarded(words) ? SASS_OTHER : SASS_END};
    default:
        return (Sass){.kind = SASS_OTHER};
    }
}
