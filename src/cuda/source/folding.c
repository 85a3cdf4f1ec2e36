#include "folding.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const PtxTerm unknown = {.kind = TERM_SINK};

/* An instruction whose sources are known. */
typedef struct {
    const char *opcode;
    PtxTypeInfo type; /* the last that it names */
    PtxTerm a, b, c;
} Operation;

static PtxTypeInfo type_at(const char *name) {
    return ptx_types[ptx_type_named(name, strcspn(name, "."))];
}

static int64_t integer_of(PtxTerm term, const char *type_name) {
    int unused = 64 - 8 * type_at(type_name).bytes;
    uint64_t top = (uint64_t)term.value << unused;
    return *type_name == 's' ? (int64_t)top >> unused : (int64_t)(top >> unused);
}

static PtxTerm integer_term(uint64_t value) {
    return (PtxTerm){.kind = TERM_INTEGER, .value = (int64_t)value};
}

static double real_of(PtxTerm term, int bytes) {
    float narrow = 0;
    double wide = 0;
    memcpy(&narrow, &term.value, sizeof narrow);
    memcpy(&wide, &term.value, sizeof wide);
    return bytes == sizeof narrow ? narrow : wide;
}

static PtxTerm real_term(double value, int bytes) {
    PtxTerm term = {.kind = TERM_INTEGER};
    if (bytes == sizeof(float))
        memcpy(&term.value, &(float){(float)value}, sizeof(float));
    else
        memcpy(&term.value, &value, sizeof value);
    return term;
}

static const char *last_type(const char *opcode) {
    return strrchr(opcode, '.') + 1;
}

static double rounded(double value, const char *opcode) {
    if (opcode_has(opcode, "rzi"))
        return trunc(value);
    if (opcode_has(opcode, "rpi"))
        return ceil(value);
    if (opcode_has(opcode, "rmi"))
        return floor(value);
    return opcode_has(opcode, "rni") ? rint(value) : value;
}

static PtxTerm convert(const Operation *operation) {
    const char *from = last_type(operation->opcode), *to = from - 1;
    while (to > operation->opcode && to[-1] != '.')
        to--;
    PtxTypeInfo result = type_at(to);
    if (result.bytes < (int)sizeof(int32_t) || opcode_has(operation->opcode, "sat"))
        return unknown;
    bool is_real = operation->type.kind == NUMBER_FLOAT;
    if (!is_real && result.kind != NUMBER_FLOAT)
        return integer_term((uint64_t)integer_of(operation->a, from));
    double value = is_real
                       ? rounded(real_of(operation->a, operation->type.bytes), operation->opcode)
                       : (double)integer_of(operation->a, from);
    if (result.kind == NUMBER_FLOAT)
        return real_term(value, result.bytes);
    bool fits = value >= 0 && value < ldexp(1, 8 * result.bytes - 1);
    return fits ? integer_term((uint64_t)value) : unknown;
}

static PtxTerm compute_real(const Operation *operation) {
    const char *opcode = operation->opcode;
    int bytes = operation->type.bytes;
    double a = real_of(operation->a, bytes), b = real_of(operation->b, bytes);
    if (opcode_is(opcode, "add"))
        return real_term(a + b, bytes);
    if (opcode_is(opcode, "mul"))
        return real_term(a * b, bytes);
    if (opcode_is(opcode, "fma"))
        return real_term(fma(a, b, real_of(operation->c, bytes)), bytes);
    if (opcode_is(opcode, "div.rn") && b != 0)
        return real_term(a / b, bytes);
    if (opcode_is(opcode, "sqrt.rn"))
        return real_term(sqrt(a), bytes);
    return unknown;
}

static PtxTerm compare(const char *opcode, int64_t a, int64_t b) {
    const struct {
        const char *opcode;
        bool holds;
    } tests[] = {{"setp.eq", a == b}, {"setp.ne", a != b}, {"setp.lt", a < b},
                 {"setp.le", a <= b}, {"setp.gt", a > b},  {"setp.ge", a >= b}};
    for (int i = 0; i < COUNT_OF(tests); i++)
        if (opcode_is(opcode, tests[i].opcode))
            return integer_term(tests[i].holds);
    return unknown;
}

/* These wrap around alike, whatever the sign. */
static PtxTerm compute_bits(const char *opcode, uint64_t a, uint64_t b, uint64_t c) {
    if (opcode_is(opcode, "add"))
        return integer_term(a + b);
    if (opcode_is(opcode, "sub"))
        return integer_term(a - b);
    if (opcode_is(opcode, "mul.lo") || opcode_is(opcode, "mul.wide"))
        return integer_term(a * b);
    if (opcode_is(opcode, "mad.lo"))
        return integer_term(a * b + c);
    if (opcode_is(opcode, "and"))
        return integer_term(a & b);
    if (opcode_is(opcode, "shl") && b < 64)
        return integer_term(a << b);
    return unknown;
}

static PtxTerm compute_integer(const Operation *operation) {
    const char *opcode = operation->opcode, *type = last_type(opcode);
    int64_t a = integer_of(operation->a, type), b = integer_of(operation->b, type);
    PtxTerm bits = compute_bits(opcode, (uint64_t)a, (uint64_t)b, (uint64_t)operation->c.value);
    if (bits.kind != TERM_SINK || (*type != 's' && (a < 0 || b < 0)))
        return bits;
    if (opcode_is(opcode, "mul.hi") && operation->type.bytes == sizeof(int32_t))
        return integer_term((uint64_t)a * (uint64_t)b >> 32);
    if (opcode_is(opcode, "shr") && b >= 0 && b < 64)
        return integer_term((uint64_t)(a >> b));
    if (opcode_is(opcode, "div") && b > 0)
        return integer_term((uint64_t)(a / b));
    if (opcode_is(opcode, "rem") && b > 0)
        return integer_term((uint64_t)(a % b));
    if (opcode_is(opcode, "min"))
        return a < b ? operation->a : operation->b;
    if (opcode_is(opcode, "max"))
        return a > b ? operation->a : operation->b;
    return compare(opcode, a, b);
}

PtxTerm folded(const Folding *folding, PtxTerm term) {
    if (term.kind == TERM_FLOAT || term.kind == TERM_DOUBLE)
        return integer_term((uint64_t)term.value);
    if (term.kind != TERM_REGISTER)
        return term;
    return term.negated ? unknown : folding->values[term.index];
}

/* {low, high} */
static PtxTerm joined(const Folding *folding, PtxOperand halves) {
    PtxTerm low = folded(folding, ptx_term(folding->module, halves, 0));
    PtxTerm high = folded(folding, ptx_term(folding->module, halves, 1));
    if (halves.term_count != 2 || low.kind != TERM_INTEGER || high.kind != TERM_INTEGER)
        return unknown;
    return integer_term((uint64_t)high.value << 32 | (uint32_t)low.value);
}

static PtxTerm compute(const Folding *folding, const PtxInstruction *instruction) {
    const char *opcode = instruction->opcode;
    PtxTerm sources[3] = {0};
    bool are_numbers = strchr(opcode, '.') != NULL;
    for (int i = 0; i < COUNT_OF(sources) && i + 1 < instruction->operand_count; i++) {
        PtxOperand source = ptx_operand(folding->module, instruction, i + 1);
        if (source.is_list && opcode_is(opcode, "mov.b64"))
            return joined(folding, source);
        if (!source.is_list && !source.is_address)
            sources[i] = folded(folding, ptx_term(folding->module, source, 0));
        are_numbers &= sources[i].kind == TERM_INTEGER;
    }
    if (opcode_is(opcode, "mov") || opcode_is(opcode, "cvta"))
        return sources[0];
    if (opcode_is(opcode, "selp") && sources[2].kind == TERM_INTEGER)
        return sources[2].value ? sources[0] : sources[1];
    if (!are_numbers)
        return unknown;
    Operation operation = {opcode, type_at(last_type(opcode)), sources[0], sources[1], sources[2]};
    if (operation.type.bytes < (int)sizeof(int32_t) || operation.type.bytes > (int)sizeof(int64_t))
        return unknown;
    if (opcode_is(opcode, "cvt"))
        return convert(&operation);
    return operation.type.kind == NUMBER_FLOAT ? compute_real(&operation)
                                               : compute_integer(&operation);
}

int64_t folded_shift(const Folding *folding, PtxTerm pointer) {
    return pointer.kind == TERM_REGISTER ? folding->shifts[pointer.index] : 0;
}

static int64_t compute_shift(const Folding *folding, const PtxInstruction *instruction) {
    const PtxModule *module = folding->module;
    const char *opcode = instruction->opcode;
    PtxTerm a = ptx_term(module, ptx_operand(module, instruction, 1), 0);
    PtxTerm b = ptx_term(module, ptx_operand(module, instruction, 2), 0);
    int64_t shift = folded_shift(folding, a);
    if (opcode_is(opcode, "mov") || opcode_is(opcode, "cvta"))
        return shift;
    if (opcode_is(opcode, "selp"))
        return shift == folded_shift(folding, b) ? shift : UNKNOWN_SHIFT;
    if (!opcode_is(opcode, "add") && !opcode_is(opcode, "mad"))
        return 0;
    PtxTerm added = folded(folding, b);
    bool is_known = opcode_is(opcode, "add") && added.kind == TERM_INTEGER &&
                    shift != UNKNOWN_SHIFT && !__builtin_add_overflow(shift, added.value, &shift);
    return is_known ? shift : UNKNOWN_SHIFT;
}

static const PtxInstruction *instruction_at(const Folding *folding, int index) {
    return &folding->module->instructions.items[folding->function->first_instruction + index];
}

void folding_pass(Folding *folding, int index) {
    const PtxInstruction *instruction = instruction_at(folding, index);
    bool is_joined = index == 0 || instruction->is_target;
    for (int i = 0; is_joined && i < folding->function->register_count; i++) {
        if (index == 0)
            folding->passed[i] = 0;
        /* Another path may have set it, unless only one setting can have run so far. */
        bool has_one_source = folding->passed[i] == 1 && !folding->in_loop[index];
        if (folding->settings[i] > 1 && !has_one_source)
            folding->values[i] = unknown;
    }
    PtxOperand results = ptx_operand(folding->module, instruction, 0);
    bool is_plain = !results.is_list && instruction->guard.kind == TERM_SINK;
    for (int i = 0; i < results.term_count && !results.is_address; i++) {
        PtxTerm result = ptx_term(folding->module, results, i);
        if (result.kind != TERM_REGISTER)
            continue;
        folding->passed[result.index]++;
        int64_t shift = compute_shift(folding, instruction),
                *known = &folding->shifts[result.index];
        if (folding->settings[result.index] == 1)
            *known = shift;
        else if (shift != 0)
            *known = UNKNOWN_SHIFT;
        folding->values[result.index] = is_plain ? compute(folding, instruction) : unknown;
    }
}

static void count_settings(Folding *folding, const PtxInstruction *instruction) {
    PtxOperand first = ptx_operand(folding->module, instruction, 0);
    for (int i = 0; i < first.term_count && !first.is_address; i++) {
        PtxTerm term = ptx_term(folding->module, first, i);
        if (term.kind == TERM_REGISTER)
            folding->settings[term.index]++;
    }
}

bool folding_start(Folding *folding, const PtxModule *module, const PtxFunction *function) {
    size_t registers = (size_t)function->register_count + 1;
    *folding = (Folding){.module = module,
                         .function = function,
                         .values = calloc(registers, sizeof(PtxTerm)),
                         .shifts = calloc(registers, sizeof(int64_t)),
                         .settings = calloc(registers, sizeof(int)),
                         .passed = calloc(registers, sizeof(int)),
                         .in_loop = calloc((size_t)function->instruction_count + 1, sizeof(bool))};
    if (!folding->values || !folding->shifts || !folding->settings || !folding->passed ||
        !folding->in_loop)
        return false;
    for (int i = function->instruction_count - 1, loop_start = INT_MAX; i >= 0; i--) {
        count_settings(folding, instruction_at(folding, i));
        loop_start = ptx_earliest_target(module, instruction_at(folding, i), loop_start);
        folding->in_loop[i] = function->first_instruction + i >= loop_start;
    }
    for (int i = 0; i < function->instruction_count; i++) /* a use may stand before its setting */
        folding_pass(folding, i);
    return true;
}

void folding_release(Folding *folding) {
    free(folding->values);
    free(folding->shifts);
    free(folding->settings);
    free(folding->passed);
    free(folding->in_loop);
}
