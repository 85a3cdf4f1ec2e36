/* ldmatrix, stmatrix and wmma, as the accesses that the assembler makes of them. The data that
 * they move is not followed. */
#include "lowering.h"

enum { TILE_LINES = 8, ROW_BYTES = 16, LANES_PER_LINE = 4, MOST_TILES = 4 };

/* A fragment as it lies in memory. */
typedef struct {
    int lines, length; /* in elements */
    int element_bytes;
    bool is_accumulator;
    bool as_held; /* lanes hold neighbours along a line, not across lines */
} Fragment;

static int with_constant(Lowering *lowering, Action action, int value, int constant) {
    return lower_compute(lowering, action, TYPE_U64, value, lower_constant(lowering, constant));
}

static int multiply_add(Lowering *lowering, int a, int b, int c) {
    Op op = {.action = DO_MULTIPLY_ADD, .type = TYPE_U64, .in = {a, b, c}};
    op.out = lower_temporary(lowering);
    return lower_emit(lowering, op);
}

static void finish(Lowering *lowering, Op address, MemoryOp op) {
    if (op == OP_STORE) {
        lower_unknown_write(lowering, address);
        return;
    }
    /* The read tells that the buffer's contents matter, and when the warp waits. */
    address.action = DO_READ;
    address.type = TYPE_B16;
    address.out = lower_temporary(lowering);
    Op unknown = {.action = DO_UNKNOWN, .in = {lower_emit(lowering, address)}};
    for (int i = 0; i < operand_at(lowering, 0).term_count; i++) {
        unknown.out = lower_result(lowering, term_at(lowering, 0, i));
        lower_emit(lowering, unknown);
    }
}

static void access_rows(Lowering *lowering, Op address, MemoryOp op, int tiles) {
    Op model = lowering->model;
    if (tiles < MOST_TILES) {
        Op test = {.action = DO_COMPARE, .mode = LESS, .type = TYPE_U32};
        test.in[0] = lower_special(lowering, SPECIAL_LANE);
        test.in[1] = lower_constant(lowering, TILE_LINES * tiles);
        test.out = lower_temporary(lowering);
        lower_guard_by(lowering, lower_within_guard(lowering, lower_emit(lowering, test)));
    }
    lower_access(
        lowering, address,
        (Access){.op = op, .kind = ACCESS_MATRIX, .width = ROW_BYTES, .needs_whole_warp = true});
    lowering->model.guard = model.guard;
    lowering->model.flags = model.flags;
}

static bool lower_rows(Lowering *lowering, MemoryOp op) {
    int tiles = 1;
    if (has(lowering, "x2"))
        tiles = 2;
    if (has(lowering, "x4"))
        tiles = 4;
    if (!has(lowering, "m8n8"))
        return false;
    Op address = lower_address(lowering, op == OP_LOAD ? 1 : 0);
    access_rows(lowering, address, op, tiles);
    finish(lowering, address, op);
    return true;
}

static bool read_fragment(const Lowering *lowering, Fragment *fragment) {
    static const struct {
        const char *name;
        int m, n, k;
    } shapes[] = {{"m16n16k16", 16, 16, 16},
                  {"m8n32k16", 8, 32, 16},
                  {"m32n8k16", 32, 8, 16},
                  {"m16n16k8", 16, 16, 8},
                  {"m8n8k4", 8, 8, 4}};
    bool is_a = has(lowering, "a"), is_b = has(lowering, "b"), by_rows = has(lowering, "row");
    fragment->element_bytes = has(lowering, "tf32") ? 4 : ptx_types[lowering->type].bytes;
    fragment->is_accumulator = !is_a && !is_b;
    fragment->as_held = by_rows != is_b;
    for (int i = 0; i < COUNT_OF(shapes); i++) {
        if (!has(lowering, shapes[i].name))
            continue;
        int rows = is_b ? shapes[i].k : shapes[i].m, columns = is_a ? shapes[i].k : shapes[i].n;
        fragment->lines = by_rows ? rows : columns;
        fragment->length = by_rows ? columns : rows;
        /* Eight rows of 32 are computed as their transpose. */
        if (fragment->is_accumulator && shapes[i].m < shapes[i].n)
            fragment->as_held = !fragment->as_held;
        return fragment->element_bytes > 0 && fragment->element_bytes <= 8;
    }
    return false;
}

/* From shared memory, each eight lanes name the rows of a tile, and tiles go down first. */
static void access_by_rows(Lowering *lowering, const Fragment *fragment, Op address, int pitch) {
    int down = fragment->lines / TILE_LINES;
    int tiles = down * fragment->length * fragment->element_bytes / ROW_BYTES;
    int lane = lower_special(lowering, SPECIAL_LANE), base = address.in[0];
    for (int first = 0; first < tiles; first += MOST_TILES) {
        int row = with_constant(lowering, DO_ADD, lane, first * TILE_LINES);
        int line = with_constant(lowering, DO_AND, row, fragment->lines - 1);
        int across =
            with_constant(lowering, DO_SHIFT_RIGHT, row, __builtin_ctz((unsigned)fragment->lines));
        address.in[0] = multiply_add(lowering, across, lower_constant(lowering, ROW_BYTES),
                                     multiply_add(lowering, line, pitch, base));
        access_rows(lowering, address, OP_LOAD, tiles - first);
    }
}

/* Lane L holds a few neighbours in line L/4 of each tile, from place L%4. If memory has them the
 * other way round, 16-bit elements are turned in registers, and the rest are moved one by one. */
static void access_by_lanes(Lowering *lowering, const Fragment *fragment, Op address, MemoryOp op,
                            int pitch) {
    int bytes = fragment->element_bytes;
    int held = fragment->is_accumulator ? 2 : (4 + bytes - 1) / bytes;
    int lane = lower_special(lowering, SPECIAL_LANE);
    int group = with_constant(lowering, DO_SHIFT_RIGHT, lane, 2);
    int place = multiply_add(lowering, with_constant(lowering, DO_AND, lane, LANES_PER_LINE - 1),
                             lower_constant(lowering, held), ZERO);
    bool together = fragment->as_held || bytes == 2;
    int span = LANES_PER_LINE * held;
    int tile_lines = together ? TILE_LINES : span, tile_length = together ? span : TILE_LINES;
    int first =
        multiply_add(lowering, together ? place : group, lower_constant(lowering, bytes),
                     multiply_add(lowering, together ? group : place, pitch, address.in[0]));
    Access access = {.op = op, .width = together ? held * bytes : bytes, .needs_whole_warp = true};
    for (int column = 0; column < fragment->length; column += tile_length) {
        for (int line = 0; line < fragment->lines; line += tile_lines) {
            for (int next = 0; next < (together ? 1 : held); next++) {
                int start =
                    multiply_add(lowering, lower_constant(lowering, line + next), pitch, first);
                address.in[0] = with_constant(lowering, DO_ADD, start, column * bytes);
                lower_access(lowering, address, access);
            }
        }
    }
}

/* wmma.load.a {registers}, [address] {, stride} and wmma.store.d [address], {registers} {, stride}
 */
static bool lower_fragment(Lowering *lowering, MemoryOp op) {
    Fragment fragment;
    if (!read_fragment(lowering, &fragment))
        return false;
    Op address = lower_address(lowering, op == OP_LOAD ? 1 : 0);
    int stride = lower_constant(lowering, fragment.length);
    if (lowering->instruction->operand_count > 2)
        stride = source_at(lowering, 2, TYPE_U32);
    int pitch = lower_compute(lowering, DO_MULTIPLY_ADD, TYPE_U32, stride,
                              lower_constant(lowering, fragment.element_bytes));
    bool by_rows =
        address.space == STATE_SHARED && op == OP_LOAD && !fragment.is_accumulator &&
        (fragment.element_bytes == 2 || (fragment.element_bytes == 1 && fragment.as_held));
    if (by_rows)
        access_by_rows(lowering, &fragment, address, pitch);
    else
        access_by_lanes(lowering, &fragment, address, op, pitch);
    finish(lowering, address, op);
    return true;
}

bool lower_matrix(Lowering *lowering) {
    if (opcode_is(lowering->opcode, "ldmatrix"))
        return lower_rows(lowering, OP_LOAD);
    if (opcode_is(lowering->opcode, "stmatrix"))
        return lower_rows(lowering, OP_STORE);
    if (opcode_is(lowering->opcode, "wmma.load"))
        return lower_fragment(lowering, OP_LOAD);
    return opcode_is(lowering->opcode, "wmma.store") && lower_fragment(lowering, OP_STORE);
}
