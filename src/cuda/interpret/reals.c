/* Narrow types are computed as doubles and then rounded. Rounding twice gives the same as once,
 * except in a fused multiply-add. */
#include "numbers.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* Of the 16-bit types. */
typedef struct {
    int fraction_bits, bias;
} Format;

enum { SHORT_SIGN = 0x8000, SHORT_NAN = 0x7fff };

static Format format_of(PtxType type) {
    return type == TYPE_F16 ? (Format){10, 15} : (Format){7, 127};
}

/* As ldexp, which would take half the time of a kernel that branches on halves. */
static double scaled(double value, int exponent) {
    uint64_t bits = (uint64_t)(exponent + DBL_MAX_EXP - 1) << (DBL_MANT_DIG - 1);
    double power = 0;
    memcpy(&power, &bits, sizeof power);
    return value * power;
}

static double from_short(uint64_t bits, Format format) {
    int exponent = (int)(bits & SHORT_NAN) >> format.fraction_bits;
    int one = 1 << format.fraction_bits, fraction = (int)bits & (one - 1);
    double magnitude = scaled(fraction + one, exponent - format.bias - format.fraction_bits);
    if (exponent == 0)
        magnitude = scaled(fraction, 1 - format.bias - format.fraction_bits);
    if (exponent > 2 * format.bias)
        magnitude = fraction ? NAN : INFINITY;
    return bits & SHORT_SIGN ? -magnitude : magnitude;
}

static uint64_t to_short(double value, Format format, Rounding rounding) {
    uint64_t sign = signbit(value) ? SHORT_SIGN : 0;
    uint64_t infinity = (uint64_t)(2 * format.bias + 1) << format.fraction_bits;
    if (isnan(value))
        return SHORT_NAN;
    if (isinf(value))
        return sign | infinity;
    int exponent = value == 0 ? -format.bias : ilogb(value);
    if (exponent < 1 - format.bias)
        exponent = 1 - format.bias;
    /* The leading one, and a carry out of the fraction, add to the exponent's field. */
    uint64_t bits = (uint64_t)fabs(nearbyint(scaled(value, format.fraction_bits - exponent))) +
                    ((uint64_t)(exponent + format.bias - 1) << format.fraction_bits);
    bool rounds_inwards = rounding == ROUND_ZERO || rounding == (sign ? ROUND_UP : ROUND_DOWN);
    return sign | (bits < infinity ? bits : infinity - rounds_inwards);
}

static double flushed(const Op *op, PtxType type, double value) {
    double least_normal = type == TYPE_F16 ? 0x1p-14 : FLT_MIN;
    bool flushes = op->flags & FLAG_FLUSH && type != TYPE_F64 &&
                   (type == TYPE_F32 || op->action != DO_CONVERT);
    return flushes && fabs(value) < least_normal ? copysign(0, value) : value;
}

static double decode(const Op *op, PtxType type, uint64_t bits) {
    double wide = 0;
    float narrow = 0;
    if (type == TYPE_F64) {
        memcpy(&wide, &bits, sizeof wide);
        return wide;
    }
    memcpy(&narrow, &bits, sizeof narrow);
    return flushed(op, type, type == TYPE_F32 ? narrow : from_short(bits, format_of(type)));
}

static uint64_t encode(const Op *op, PtxType type, double value) {
    if (op->flags & FLAG_SATURATE)
        value = fmin(fmax(value, 0), 1);
    if (op->flags & FLAG_RELU && value < 0)
        value = 0;
    value = flushed(op, type, value);
    uint64_t bits = 0;
    float narrow = (float)value;
    if (type == TYPE_F64)
        memcpy(&bits, &value, sizeof value);
    else if (type == TYPE_F32 && isnan(value))
        bits = INT32_MAX;
    else if (type == TYPE_F32)
        memcpy(&bits, &narrow, sizeof narrow);
    else
        bits = to_short(value, format_of(type), op->rounding);
    return bits;
}

static double extreme(const Op *op, double a, double b) {
    if (op->flags & FLAG_KEEP_NAN && isunordered(a, b))
        return NAN;
    return op->mode == REAL_MINIMUM ? fmin(a, b) : fmax(a, b);
}

static double apply(const Op *op, double a, double b, double c) {
    switch ((RealFunction)op->mode) {
    case REAL_ADD:
        return a + b;
    case REAL_SUBTRACT:
        return a - b;
    case REAL_MULTIPLY:
        return a * b;
    case REAL_MULTIPLY_ADD:
        return op->type == TYPE_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c);
    case REAL_DIVIDE:
        return a / b;
    case REAL_RECIPROCAL:
        return 1 / a;
    case REAL_ROOT:
        return sqrt(a);
    case REAL_RECIPROCAL_ROOT:
        return 1 / sqrt(a);
    case REAL_MINIMUM:
    case REAL_MAXIMUM:
        return extreme(op, a, b);
    case REAL_ABSOLUTE:
        return fabs(a);
    case REAL_NEGATE:
        return -a;
    case REAL_COPY_SIGN:
        return copysign(b, a);
    case REAL_SINE:
        return sin(a);
    case REAL_COSINE:
        return cos(a);
    case REAL_TANH:
        return tanh(a);
    case REAL_LOG2:
        return log2(a);
    case REAL_EXP2:
        return exp2(a);
    }
    return 0;
}

static uint64_t one_result(const Op *op, PtxType type, const uint64_t in[OP_INPUTS], int shift) {
    return encode(op, type,
                  apply(op, decode(op, type, in[0] >> shift), decode(op, type, in[1] >> shift),
                        decode(op, type, in[2] >> shift)));
}

uint64_t real_result(const Op *op, const uint64_t in[OP_INPUTS]) {
    if (op->type <= TYPE_F64)
        return one_result(op, op->type, in, 0);
    PtxType half = op->type == TYPE_F16X2 ? TYPE_F16 : TYPE_BF16;
    return one_result(op, half, in, 16) << 16 | one_result(op, half, in, 0);
}

/* A long double holds every 64-bit integer. */
static uint64_t clamp_to_integer(long double value, PtxType type) {
    Width width = width_of(type);
    uint64_t greatest = width.sign ? width.sign - 1 : width.mask;
    if (value >= (long double)greatest)
        return greatest;
    if (value <= -(long double)width.sign)
        return 0 - width.sign;
    return value < 0 ? (uint64_t)(int64_t)value : (uint64_t)value;
}

static uint64_t from_integer(const Op *op, uint64_t bits) {
    Width width = width_of(op->from);
    bits = extend(bits, width);
    long double value = width.sign ? (long double)(int64_t)bits : (long double)bits;
    if (ptx_types[op->type].kind != NUMBER_FLOAT)
        return clamp_to_integer(value, op->type);
    return encode(op, op->type, op->type == TYPE_F32 ? (float)value : (double)value);
}

uint64_t conversion_result(const Op *op, const uint64_t in[OP_INPUTS]) {
    if (ptx_types[op->from].kind != NUMBER_FLOAT)
        return from_integer(op, in[0]);
    double value = decode(op, op->from, in[0]);
    if (op->flags & FLAG_TO_INTEGER)
        value = nearbyint(value);
    if (ptx_types[op->type].kind == NUMBER_FLOAT)
        return encode(op, op->type, value);
    if (!isnan(value))
        return clamp_to_integer(value, op->type);
    /* Only conversions from narrow floats to narrow integers take NaN to 0. */
    Width width = width_of(op->type);
    return op->from == TYPE_F64 || width.mask == UINT64_MAX ? width.mask ^ width.mask >> 1 : 0;
}

uint64_t real_comparison_result(const Op *op, const uint64_t in[OP_INPUTS]) {
    double a = decode(op, op->type, in[0]), b = decode(op, op->type, in[1]);
    int outcome = (a < b) * LESS + (a == b) * EQUAL + (a > b) * GREATER;
    return ((outcome ? outcome : UNORDERED) & op->mode) != 0;
}
