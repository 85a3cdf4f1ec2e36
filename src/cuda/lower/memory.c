/* Loads, stores, atomics and asynchronous copies. */
#include "lowering.h"

#include <string.h>
#include <sys/param.h>

enum { WORD_BYTES = 4, WIDEST_ACCESS = 32, FARTHEST_MERGE = 256 /* instructions */ };

static StateSpace space_named(const Lowering *lowering) {
    static const struct {
        const char *name;
        StateSpace space;
    } spaces[] = {{"global", STATE_GLOBAL},      {"shared", STATE_SHARED},
                  {"shared::cta", STATE_SHARED}, {"local", STATE_LOCAL},
                  {"const", STATE_CONST},        {"param", STATE_PARAM},
                  {"param::entry", STATE_PARAM}, {"param::func", STATE_PARAM}};
    for (int i = 0; i < COUNT_OF(spaces); i++)
        if (has(lowering, spaces[i].name))
            return spaces[i].space;
    return STATE_GENERIC;
}

Op lower_address(Lowering *lowering, int operand) {
    PtxTerm base = term_at(lowering, operand, 0);
    Op op = {.space = (uint8_t)space_named(lowering), .offset = base.value};
    if (base.kind == TERM_VARIABLE && op.space == STATE_GENERIC)
        op.space = (uint8_t)lowering->module->variables.items[base.index].space;
    base.value = 0;
    op.in[0] = lower_source(lowering, base, TYPE_U64);
    op.type = (uint8_t)lowering->type;
    if (has(lowering, "volatile") || has(lowering, "relaxed") || has(lowering, "acquire") ||
        has(lowering, "release"))
        op.flags = FLAG_VOLATILE;
    return op;
}

static Op further(Op address, int bytes) {
    address.offset = (int64_t)((uint64_t)address.offset + (uint64_t)bytes);
    return address;
}

static AssembledInstruction assembled(const Lowering *lowering) {
    if (!lowering->assembly)
        return (AssembledInstruction){0};
    return lowering->assembly->instructions[lowering->model.instruction];
}

void lower_access(Lowering *lowering, Op address, Access access) {
    Code *code = lowering->code;
    if (address.space == STATE_CONST || address.space == STATE_PARAM)
        return;
    if (access.named_width == 0)
        access.named_width = access.width;
    if (!LIST_ADD(code->accesses, access)) {
        code->exhausted = true;
        return;
    }
    address.action = DO_ACCESS;
    address.target = code->accesses.count - 1;
    lower_emit(lowering, address);
}

static Access described(const Lowering *lowering, MemoryOp op, int width) {
    static const struct {
        const char *name;
        CacheMode mode;
    } modes[] = {
        {"nc", CACHE_NC},       {"ca", CACHE_CA},      {"cg", CACHE_CG},
        {"cs", CACHE_CS},       {"lu", CACHE_CS},      {"cv", CACHE_CV},
        {"wb", CACHE_WB},       {"wt", CACHE_WT},      {"L1::no_allocate", CACHE_NO_ALLOCATE},
        {"volatile", CACHE_CV}, {"relaxed", CACHE_CV}, {"acquire", CACHE_CV}};
    Access access = {.op = op, .width = width, .copies = assembled(lowering).copies};
    for (int i = 0; i < COUNT_OF(modes); i++)
        if (has(lowering, modes[i].name) && cache_mode_suits(modes[i].mode, op))
            access.cache = modes[i].mode;
    for (int bytes = 64; bytes <= 256 && strstr(lowering->opcode, "L2::"); bytes *= 2)
        if (has(lowering, word_format("L2::%dB", bytes).text))
            access.prefetch = bytes;
    return access;
}

/* The lanes' words are interleaved, so L1 takes a wider access as one request for each. */
static void lower_local_words(Lowering *lowering, Op address, Access access) {
    int start = lower_compute(lowering, DO_ADD, TYPE_U32, address.in[0],
                              lower_constant(lowering, address.offset));
    address.in[0] =
        lower_compute(lowering, DO_AND, TYPE_U32, start, lower_constant(lowering, -access.width));
    int bytes = access.width;
    access.width = access.named_width = WORD_BYTES;
    for (address.offset = 0; address.offset < bytes; address.offset += WORD_BYTES)
        lower_access(lowering, address, access);
}

/* Whether a store between the same labels and branches became wider than `width`. */
static bool has_wider_store(const Lowering *lowering, int width, int direction) {
    const PtxModule *module = lowering->module;
    int at = lowering->model.instruction;
    for (int step = 0; step < FARTHEST_MERGE; step++) {
        int next = at + direction;
        if (next < 0 || next == module->instructions.count ||
            module->instructions.items[MAX(at, next)].is_target)
            return false;
        at = next;
        const char *opcode = module->instructions.items[at].opcode;
        if (opcode_is(opcode, "bra"))
            return false;
        if (opcode_is(opcode, "st") && lowering->assembly->instructions[at].width > width)
            return true;
    }
    return false;
}

/* A global store without machine code of its own was merged into a wider one, or else shares that
 * of another branch, and still runs. */
static bool is_as_assembled(const Lowering *lowering, StateSpace space, const Access *access) {
    if (!lowering->assembly || access->width == WIDEST_ACCESS)
        return false;
    if (space == STATE_SHARED || space == STATE_LOCAL || access->op == OP_LOAD ||
        access->copies > 0)
        return true;
    return has_wider_store(lowering, access->width, -1) ||
           has_wider_store(lowering, access->width, 1);
}

/* A bit for each piece of `piece_width` bytes that holds an element which is read. */
static unsigned wanted_pieces(const Lowering *lowering, int width, int piece_width) {
    int element_bytes = MAX(ptx_types[lowering->type].bytes, 1);
    unsigned wanted = 0;
    for (int byte = 0; byte < MIN(width, WIDEST_ACCESS); byte++)
        if (!(assembled(lowering).unread >> byte / element_bytes & 1))
            wanted |= 1u << byte / piece_width;
    return wanted ? wanted : 1;
}

/* The assembler drops, merges, narrows and splits accesses. */
static void lower_plain_access(Lowering *lowering, Op address, MemoryOp op, int width) {
    Access access = described(lowering, op, width);
    unsigned wanted = 1;
    int pieces = 1;
    if (is_as_assembled(lowering, address.space, &access)) {
        access.width = MAX(assembled(lowering).width, 1);
        access.named_width = MIN(width, access.width);
        wanted = wanted_pieces(lowering, width, access.named_width);
        pieces = MIN(access.copies, __builtin_popcount(wanted));
        /* Spills may pass for copies of a local access. */
        if (!lowering->assembly->spills) {
            access.in_loop = assembled(lowering).in_loop;
            access.in_loop.copies /= MAX(pieces, 1);
        }
    }
    if (pieces == 0)
        lowering->model.issue_slots = 0;
    for (; pieces > 0; pieces--, wanted &= wanted - 1) {
        Op piece = further(address, __builtin_ctz(wanted) * access.width);
        if (address.space == STATE_LOCAL && access.width > WORD_BYTES)
            lower_local_words(lowering, piece, access);
        else
            lower_access(lowering, piece, access);
    }
}

static int vector_length(const Lowering *lowering) {
    if (has(lowering, "v2"))
        return 2;
    if (has(lowering, "v4"))
        return 4;
    return has(lowering, "v8") ? 8 : 1;
}

void lower_unknown_write(Lowering *lowering, Op address) {
    address.action = DO_WRITE;
    address.type = TYPE_B32;
    address.in[1] = lower_compute(lowering, DO_UNKNOWN, TYPE_NONE, ZERO, ZERO);
    lower_emit(lowering, address);
}

static void lower_load(Lowering *lowering, int vector) {
    int bytes = ptx_types[lowering->type].bytes;
    Op address = lower_address(lowering, 1);
    lower_plain_access(lowering, address, OP_LOAD, vector * bytes);
    if (lowering->type == TYPE_B128) {
        lower_unknown(lowering);
        return;
    }
    for (int i = 0; i < vector - 1; i++)
        if (lower_result(lowering, term_at(lowering, 0, i)) == address.in[0])
            address.in[0] = lower_compute(lowering, DO_MOVE, TYPE_U64, address.in[0], ZERO);
    for (int i = 0; i < vector; i++) {
        Op read = further(address, i * bytes);
        read.action = DO_READ;
        read.out = lower_result(lowering, term_at(lowering, 0, i));
        lower_emit(lowering, read);
    }
}

static void lower_store(Lowering *lowering, int vector) {
    int bytes = ptx_types[lowering->type].bytes;
    Op address = lower_address(lowering, 0);
    lower_plain_access(lowering, address, OP_STORE, vector * bytes);
    if (lowering->type == TYPE_B128) {
        lower_unknown_write(lowering, address);
        return;
    }
    for (int i = 0; i < vector; i++) {
        Op write = further(address, i * bytes);
        write.action = DO_WRITE;
        write.in[1] = lower_source(lowering, term_at(lowering, 1, i), lowering->type);
        lower_emit(lowering, write);
    }
}

int lower_atomic_function(const Lowering *lowering) {
    static const char *const names[] = {
        [ATOMIC_ADD] = "add",       [ATOMIC_MINIMUM] = "min",   [ATOMIC_MAXIMUM] = "max",
        [ATOMIC_AND] = "and",       [ATOMIC_OR] = "or",         [ATOMIC_XOR] = "xor",
        [ATOMIC_INCREMENT] = "inc", [ATOMIC_DECREMENT] = "dec", [ATOMIC_EXCHANGE] = "exch",
        [ATOMIC_SWAP_IF] = "cas"};
    for (int i = 0; i < COUNT_OF(names); i++)
        if (has(lowering, names[i]))
            return i;
    return NONE;
}

static bool lower_atomic(Lowering *lowering, int vector) {
    int function = lower_atomic_function(lowering), first = opcode_is(lowering->opcode, "atom");
    const PtxTypeInfo *type = &ptx_types[lowering->type];
    if (function == NONE)
        return false;
    Op op = lower_address(lowering, first);
    Access access = described(lowering, OP_ATOMIC, vector * type->bytes);
    PtxTerm operand = term_at(lowering, first + 1, 0);
    bool is_native = type->kind != NUMBER_FLOAT && type->bytes == WORD_BYTES;
    if (op.space == STATE_SHARED && !is_native && function < ATOMIC_EXCHANGE) {
        Access load = described(lowering, OP_LOAD, access.width);
        load.retries = access.retries = true;
        access.kind = ACCESS_SWAP;
        lower_access(lowering, op, load);
    } else if (op.space == STATE_SHARED && function == ATOMIC_ADD && operand.kind == TERM_INTEGER &&
               operand.value == 1) {
        access.kind = ACCESS_INCREMENT;
    }
    access.one_lane = is_native && function <= ATOMIC_XOR;
    lower_access(lowering, op, access);
    if (vector > 1 || lowering->type == TYPE_B128) {
        lower_unknown_write(lowering, op);
        lower_unknown(lowering);
        return true;
    }
    op.action = DO_ATOMIC;
    op.mode = (uint8_t)function;
    op.in[1] = lower_source(lowering, operand, lowering->type);
    if (function == ATOMIC_SWAP_IF)
        op.in[2] = source_at(lowering, first + 2, lowering->type);
    op.out = first ? result_at(lowering, 0) : lower_temporary(lowering);
    lower_emit(lowering, op);
    return true;
}

/* The lanes of cp.async that read anything: not those told to ignore the source or to take 0 bytes
 * of it. Returns the new guard, or ZERO for the old one. */
static int reading_lanes(Lowering *lowering) {
    PtxTerm limit = term_at(lowering, 3, 0);
    bool is_policy = has(lowering, "L2::cache_hint") && lowering->instruction->operand_count == 4;
    if (limit.kind == TERM_SINK || is_policy || (limit.kind == TERM_INTEGER && limit.value > 0))
        return ZERO;
    int reads = ZERO;
    if (limit.type == TYPE_PRED) {
        limit.negated = !limit.negated;
        reads = lower_source(lowering, limit, TYPE_PRED);
    } else {
        Op test = {.action = DO_COMPARE, .mode = GREATER, .type = TYPE_U32};
        test.in[0] = lower_source(lowering, limit, TYPE_U32);
        test.out = lower_temporary(lowering);
        reads = lower_emit(lowering, test);
    }
    return lower_within_guard(lowering, reads);
}

/* cp.async.ca.shared.global [to], [from], bytes {, bytes to read | ignore} */
static bool lower_async_copy(Lowering *lowering) {
    int64_t bytes = term_at(lowering, 2, 0).value;
    if (bytes != 4 && bytes != 8 && bytes != 16)
        return false;
    Op to = lower_address(lowering, 0), from = lower_address(lowering, 1);
    to.space = STATE_SHARED;
    from.space = STATE_GLOBAL;
    to.type = from.type = TYPE_B32;
    to.action = DO_WRITE;
    int reads = reading_lanes(lowering);
    for (int at = 0; reads && at < bytes; at += WORD_BYTES)
        lower_emit(lowering, further(to, at));
    if (reads)
        lower_guard_by(lowering, reads);
    Access access = described(lowering, OP_LOAD, (int)bytes);
    access.kind = ACCESS_ASYNC_COPY;
    from.in[1] =
        lower_compute(lowering, DO_ADD, TYPE_U32, to.in[0], lower_constant(lowering, to.offset));
    lower_access(lowering, from, access);
    from.action = DO_READ;
    from.in[1] = ZERO;
    for (int at = 0; at < bytes; at += WORD_BYTES) {
        from.out = lower_temporary(lowering);
        to.in[1] = lower_emit(lowering, further(from, at));
        lower_emit(lowering, further(to, at));
    }
    return true;
}

bool lower_memory(Lowering *lowering) {
    const char *opcode = lowering->opcode;
    if (opcode_is(opcode, "cp.async.ca") || opcode_is(opcode, "cp.async.cg"))
        return lower_async_copy(lowering);
    bool loads = opcode_is(opcode, "ld") || opcode_is(opcode, "ldu");
    bool stores = opcode_is(opcode, "st");
    if (!loads && !stores && !opcode_is(opcode, "atom") && !opcode_is(opcode, "red"))
        return false;
    int vector = vector_length(lowering);
    if (lowering->type <= TYPE_PRED || vector * ptx_types[lowering->type].bytes > WIDEST_ACCESS ||
        has(lowering, "shared::cluster") || has(lowering, "async") || has(lowering, "bulk"))
        return false;
    if (!loads && !stores)
        return lower_atomic(lowering, vector);
    if (space_named(lowering) == STATE_PARAM && lowering->type != TYPE_B128 &&
        lower_parameter(lowering, stores, vector))
        return true;
    if (loads)
        lower_load(lowering, vector);
    else
        lower_store(lowering, vector);
    return true;
}
