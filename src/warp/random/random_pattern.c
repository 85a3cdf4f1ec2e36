#include "coalex/warp/random_pattern.h"

#include "coalex/base/hash.h"
#include "coalex/warp/evaluate.h"
#include "random_draft.h"

#include <assert.h>
#include <inttypes.h>
#include <stdlib.h>

enum { MOST_ACCESSES = 6, MOST_DEPTH = 3, MOST_ITERATIONS = 9, LET_VALUES = 4099 };
enum { IDLE_ROUNDS = 8 }; /* of barriers, until the start of the block is over */

enum { LARGEST_ELEMENT = 64, MOST_PIECES = 5 }; /* of the types below */

typedef struct {
    const char *name;
    int width;
} Type;

static const Type plain_types[] = {
    {"char", 1},         {"short", 2},         {"half", 2},         {"float", 4},
    {"float", 4},        {"int", 4},           {"double", 8},       {"float2", 8},
    {"float4", 16},      {"double2", 16},      {"uchar3", 1},       {"uchar4", 4},
    {"short3", 2},       {"float3", 4},        {"double3", 8},      {"double4", 16},
    {"bytes(5, 1)", 1},  {"bytes(8, 2)", 2},   {"bytes(16, 4)", 4}, {"bytes(20, 4)", 4},
    {"bytes(32, 8)", 8}, {"bytes(64, 16)", 16}};
static const Type atomic_types[] = {{"half", 2},   {"int", 4},      {"float", 4},
                                    {"double", 8}, {"uint64_t", 8}, {"float3", 4}};

static void begin_line(const Draft *draft) {
    fprintf(draft->out, "%*s", 2 * draft->depth, "");
}

static Word new_name(Draft *draft, char initial) {
    return word_format("%c%d", initial, draft->names_made++);
}

static void bring_in_scope(Draft *draft, Word name) {
    if (draft->name_count < MOST_DRAFT_NAMES)
        draft->names[draft->name_count++] = name;
}

static void write_shapes(Draft *draft) {
    static const int blocks[][3] = {
        {32, 1, 1}, {64, 1, 1},  {128, 1, 1}, {256, 1, 1}, {1024, 1, 1}, {1, 1, 1},  {7, 1, 1},
        {33, 1, 1}, {100, 1, 1}, {16, 16, 1}, {32, 8, 1},  {8, 4, 1},    {1, 64, 1}, {10, 7, 1},
        {17, 3, 1}, {48, 2, 1},  {4, 4, 4},   {8, 8, 2},   {5, 3, 7},    {2, 1, 40}, {3, 3, 3}};
    const int *block = DRAW_FROM(draft, blocks);
    fprintf(draft->out, "block %d, %d, %d\ngrid %d", block[0], block[1], block[2],
            draw_between(draft, 1, 6));
    for (int axis = 1; axis < 3 && draw_chance(draft, 50); axis++)
        fprintf(draft->out, ", %d", draw_between(draft, 1, 4 - axis));
    fputc('\n', draft->out);
}

static void write_param(Draft *draft) {
    Word name = new_name(draft, 'P');
    fprintf(draft->out, "param %s = %d\n", name.text, draw_below(draft, 40));
    bring_in_scope(draft, name);
}

/* The remainder keeps a chain of lets from growing the buffers without bound. */
static void write_let(Draft *draft) {
    Word name = new_name(draft, 'v');
    begin_line(draft);
    fprintf(draft->out, "let %s = (%s)%%%d\n", name.text, draw_index(draft).text, LET_VALUES);
    bring_in_scope(draft, name);
}

static void write_modes(Draft *draft, MemoryOp op) {
    CacheMode mode = (CacheMode)draw_between(draft, CACHE_DEFAULT + 1, CACHE_MODE_COUNT - 1);
    int prefetch = 64 << draw_below(draft, 3);
    if (draw_chance(draft, 50) && cache_mode_suits(mode, op) &&
        modes_available(mode, 0, draft->arch, &(Error){0}))
        fprintf(draft->out, " cache %s", cache_modes[mode].name);
    if (draw_chance(draft, 10) && op == OP_LOAD &&
        modes_available(CACHE_DEFAULT, prefetch, draft->arch, &(Error){0}))
        fprintf(draft->out, " prefetch %d", prefetch);
}

/* Before compute capability 6.0, no atomic adds a half or a double. */
static Type draw_type(Draft *draft, MemoryOp op) {
    if (op != OP_ATOMIC)
        return DRAW_FROM(draft, plain_types);
    return draft->arch < 60 ? (Type){"int", 4} : DRAW_FROM(draft, atomic_types);
}

static MemoryOp draw_op(Draft *draft) {
    static const MemoryOp ops[] = {OP_LOAD,  OP_LOAD,  OP_LOAD,  OP_LOAD,
                                   OP_STORE, OP_STORE, OP_ATOMIC};
    return DRAW_FROM(draft, ops);
}

/* Some pass the 48 KiB that a kernel gets without asking. */
static void write_arrays(Draft *draft) {
    bool large = draft->arch >= 70 && draw_chance(draft, 10);
    draft->shared_bytes = LARGEST_ELEMENT * draw_between(draft, 8, 256) + (large ? 40 * 1024 : 0);
    draft->tile_rows = draw_between(draft, 2, 33);
    draft->tile_columns = draw_between(draft, 30, 34);
    fprintf(draft->out, "shared float4 s[%d]\nshared float t[%d][%d]\n", draft->shared_bytes / 16,
            draft->tile_rows, draft->tile_columns);
}

/* A remainder keeps each subscript inside its array. */
static void write_shared_element(Draft *draft, MemoryOp op) {
    const char *index = draft->last_index.text;
    if (draw_chance(draft, 20)) {
        fprintf(draft->out, "int t[(%s)%%%d][%s%%%d]", index, draft->tile_rows,
                draw_variable(draft).text, draft->tile_columns);
        return;
    }
    Type type = op == OP_ATOMIC ? (Type){"int", 4} : DRAW_FROM(draft, plain_types);
    if (draw_chance(draft, 20))
        fprintf(draft->out, "%s s@[(%s)*%d%%%d]", type.name, index, type.width,
                draft->shared_bytes - LARGEST_ELEMENT);
    else
        fprintf(draft->out, "%s s[(%s)%%%d]", type.name, index,
                draft->shared_bytes / (MOST_PIECES * type.width));
}

/* It is drawn even where it is not written, so that the rest of the pattern stays the same. */
static void write_predicate(Draft *draft, bool is_switched_off) {
    Phrase predicate = draw_chance(draft, 35) ? draw_predicate(draft) : (Phrase){0};
    if (is_switched_off || *predicate.text)
        fprintf(draft->out, " if %s", is_switched_off ? "0" : predicate.text);
}

static void write_shared_access(Draft *draft) {
    MemoryOp op = draw_op(draft);
    if (!*draft->last_index.text || draw_chance(draft, 75))
        draft->last_index = draw_chance(draft, 50) ? draw_bank_index(draft) : draw_index(draft);
    begin_line(draft);
    fprintf(draft->out, "%s ", memory_op_names[op]);
    write_shared_element(draft, op);
    write_predicate(draft, draft->is_alone && op != draft->lone_op);
    fputc('\n', draft->out);
    if (draft->uneven_loops == 0 && draw_chance(draft, 30) && !draft->is_alone) {
        begin_line(draft);
        fputs("sync\n", draft->out);
    }
    draft->accesses_left--;
}

/* Repeating an index tempts the compiler to merge two accesses. */
static void write_access(Draft *draft) {
    MemoryOp op = draw_op(draft);
    Type type = draw_type(draft, op);
    if (!*draft->last_index.text || draw_chance(draft, 75))
        draft->last_index = draw_index(draft);
    begin_line(draft);
    fprintf(draft->out, "%s %s %c", memory_op_names[op], type.name, 'a' + draw_below(draft, 3));
    if (draw_chance(draft, 20))
        fprintf(draft->out, "@[(%s)*%d]", draft->last_index.text, type.width);
    else
        fprintf(draft->out, "[%s]", draft->last_index.text);
    write_predicate(draft, draft->is_alone);
    write_modes(draft, op);
    fputc('\n', draft->out);
    draft->accesses_left--;
}

/* No lane makes more than `iterations` iterations. */
static Phrase draw_loop_bounds(Draft *draft, int iterations, bool *uneven) {
    Word variable = draw_variable(draft);
    int step = draw_between(draft, 2, 40);
    *uneven = true;
    switch (draw_below(draft, 8)) {
    case 0:
        return phrase_format("0..%s%%%d", variable.text, iterations + 1);
    case 1:
        return phrase_format("%s%%%d..%d", variable.text, iterations + 1, iterations);
    case 2:
        return phrase_format("0..rand(%s)%%%d", variable.text, iterations + 1);
    case 3:
        return phrase_format("%s..%d step %d", variable.text, iterations * step - 1, step);
    case 4:
        *uneven = false;
        return phrase_format("%d..0 step -%d", iterations * step, step);
    case 5:
        return phrase_format("0..%d step 1 + %s%%3", iterations, variable.text);
    default:
        *uneven = false;
        return phrase_format("0..%d", iterations);
    }
}

static void write_body(Draft *draft);

/* Inner loops are shorter, so that three of them still count quickly. */
static void write_loop(Draft *draft) {
    Word name = new_name(draft, 'i');
    int iterations = draw_between(draft, 1, MOST_ITERATIONS - 3 * draft->depth);
    bool uneven = false;
    begin_line(draft);
    fprintf(draft->out, "for %s in %s", name.text,
            draw_loop_bounds(draft, iterations, &uneven).text);
    if (draw_chance(draft, 35))
        fprintf(draft->out, " unroll %d", draw_between(draft, 1, 4));
    fputs(" {\n", draft->out);
    int outer_names = draft->name_count;
    bring_in_scope(draft, name);
    draft->depth++;
    draft->uneven_loops += uneven;
    write_body(draft);
    draft->uneven_loops -= uneven;
    draft->depth--;
    draft->name_count = outer_names;
    draft->last_index = (Phrase){0};
    begin_line(draft);
    fputs("}\n", draft->out);
}

/* Writes one access at least. */
static void write_body(Draft *draft) {
    do {
        if (draw_chance(draft, 20))
            write_let(draft);
        if (draft->depth < MOST_DEPTH && draw_chance(draft, 35))
            write_loop(draft);
        else if (draft->shared_bytes > 0 && draw_chance(draft, 75))
            write_shared_access(draft);
        else
            write_access(draft);
    } while (draft->accesses_left > 0 && (draft->depth == 0 || draw_chance(draft, 50)));
}

bool random_pattern_uses_shared(int64_t seed) {
    return (seed & 2) == 0;
}

static char *draw_text(Draft *draft, int64_t seed, Error *error) {
    TextBuffer buffer;
    if (!text_buffer_begin(&buffer, error))
        return NULL;
    *draft = (Draft){.out = buffer.out,
                     .arch = draft->arch,
                     .is_alone = draft->is_alone,
                     .lone_op = draft->lone_op,
                     .state = draft->state};
    draft->accesses_left = draw_between(draft, 1, MOST_ACCESSES);
    fprintf(draft->out, "title Random pattern %" PRId64 "\n", seed);
    if (draw_chance(draft, 30))
        write_param(draft);
    write_shapes(draft);
    if (random_pattern_uses_shared(seed))
        write_arrays(draft);
    if (draft->is_alone)
        fprintf(draft->out, "for active in -%d..32 {\nfor once in 0..(warp == active) {\n",
                IDLE_ROUNDS);
    write_body(draft);
    if (draft->is_alone)
        fputs("}\nsync\n}\n", draft->out);
    draft->out = NULL;
    return text_buffer_end(&buffer, error);
}

static bool find_active_lane(Evaluator *evaluator, bool *found, Error *error) {
    const Launch *launch = evaluator_launch(evaluator);
    Space wanted = launch->shared_bytes > 0 ? SPACE_SHARED : SPACE_GLOBAL;
    for (Position at = {0}; at.warp < launch->warps && !*found; at.warp++) {
        for (at.access = 0; at.access < launch->pattern->access_count; at.access++) {
            Request request;
            if (!evaluator_request_at(evaluator, &at, &request, NULL, error))
                return false;
            *found |= request.active != 0 && launch->pattern->accesses[at.access].space == wanted;
        }
    }
    return true;
}

static bool check_activity(const char *text, bool *active, Error *error) {
    Pattern *pattern = pattern_parse(text, ".", error);
    Launch *launch = pattern ? launch_new(pattern, &(Bindings){0}, error) : NULL;
    Evaluator *evaluator = launch ? evaluator_new(launch) : NULL;
    bool checked =
        evaluator ? find_active_lane(evaluator, active, error) : launch && error_no_memory(error);
    evaluator_free(evaluator);
    launch_free(launch);
    pattern_free(pattern);
    return checked;
}

/* A draft in which no lane does anything, or none uses its shared memory, is drawn again. Gives the
 * state that the text was drawn from. */
static char *draw_active_text(int64_t seed, int arch, uint64_t *state, Error *error) {
    Draft draft = {.arch = arch, .state = (uint64_t)hash63(seed)};
    for (;;) {
        bool active = false;
        *state = draft.state;
        char *text = draw_text(&draft, seed, error);
        bool checked = text && check_activity(text, &active, error);
        if (checked && active)
            return text;
        free(text);
        if (!checked)
            return NULL;
    }
}

char *random_pattern_text(int64_t seed, int arch, Error *error) {
    return draw_active_text(seed, arch, &(uint64_t){0}, error);
}

char *random_pattern_alone_text(int64_t seed, MemoryOp op, int arch, Error *error) {
    assert(random_pattern_uses_shared(seed));
    Draft draft = {.arch = arch, .is_alone = true, .lone_op = op};
    char *whole = draw_active_text(seed, arch, &draft.state, error);
    char *alone = whole ? draw_text(&draft, seed, error) : NULL;
    free(whole);
    return alone;
}
