/* Checks and launches random fills. */
#include "algorithms/source.h"

#include <float.h>

/* What kernels/algorithms/random.cl calls start, span and last. */
typedef struct Spread {
    ag_arg start, span, last;
} Spread;

/* The next float or double down. The core links no math library. */
static double just_below(double value, bool is_single) {
    int64_t wide;
    int32_t narrow;
    float single = (float)value;
    if (is_single ? single == 0 : value == 0)
        return is_single ? -FLT_MIN : -DBL_MIN;
    memcpy(&wide, &value, sizeof wide);
    memcpy(&narrow, &single, sizeof narrow);
    wide += value > 0 ? -1 : 1;
    narrow += value > 0 ? -1 : 1;
    memcpy(&value, &wide, sizeof wide);
    memcpy(&single, &narrow, sizeof narrow);
    return is_single ? single : value;
}

static ag_status spread_floats(const ag_random_desc *d, Scalar scalar, Spread *spread) {
    bool is_normal = d->distribution == AG_NORMAL;
    double largest = scalar == SCALAR_F16 ? 65504 : scalar == SCALAR_F32 ? FLT_MAX : DBL_MAX;
    double high = d->low != 0 || d->high != 0 ? d->high : 1;
    double start = is_normal ? d->mean : d->low;
    double span = !is_normal ? high - d->low : d->deviation != 0 ? d->deviation : 1;
    double last = just_below(high, scalar != SCALAR_F64);
    bool is_empty = !is_normal && last < (scalar == SCALAR_F64 ? start : (float)start);
    if (is_empty || !(span > 0 && span <= (scalar == SCALAR_F64 ? DBL_MAX : FLT_MAX) &&
                      start >= -largest && (is_normal ? start : high) <= largest))
        return FAIL(AG_ERROR_INVALID,
                    is_normal ? "the mean %g and the deviation %g don't suit %s"
                              : "%g to %g is no range of %s",
                    start, is_normal ? span : high, ag_type_name(type_of(scalar, 1)));
    *spread = (Spread){ag_arg_float(start), ag_arg_float(span), ag_arg_float(last)};
    return AG_OK;
}

static bool is_whole(double value) {
    return value <= -0x1p52 || value >= 0x1p52 || value == (double)(int64_t)value;
}

static uint64_t low_bits(double whole) {
    return whole < 0 ? (uint64_t)(int64_t)whole : whole >= 0x1p64 ? 0 : (uint64_t)whole;
}

/* A span of 0 is all 64 bits, of which the type takes what it holds. */
static ag_status spread_integers(const ag_random_desc *d, Scalar scalar, Spread *spread) {
    ag_type type = type_of(scalar, 1);
    double half = scalar == SCALAR_BOOL ? 1 : (double)(UINT64_C(1) << (8 * ag_type_size(type) - 1));
    double least = scalar_is_signed_integer(scalar) ? -half : 0;
    double high = scalar == SCALAR_BOOL && d->low == 0 && d->high == 0 ? 2 : d->high;
    if (d->distribution == AG_NORMAL)
        return FAIL(AG_ERROR_INVALID, "AG_NORMAL needs floats, and the output has %s",
                    ag_type_name(type));
    if ((d->low != 0 || high != 0) &&
        !(d->low >= least && d->low < high && high <= least + 2 * half && is_whole(d->low) &&
          is_whole(high)))
        return FAIL(AG_ERROR_INVALID, "%g to %g is no range of %s", d->low, high,
                    ag_type_name(type));
    *spread = (Spread){ag_arg_uint(low_bits(d->low)),
                       ag_arg_uint(low_bits(high) - low_bits(d->low)), ag_arg_uint(0)};
    return AG_OK;
}

static ag_status fill(Call *call, const ag_random_desc *desc) {
    Operand output;
    Spread spread;
    TRY(call_take(call, "output", desc->output, &output));
    Scalar scalar = type_scalar(output.type);
    bool is_normal = desc->distribution == AG_NORMAL;
    bool is_float = scalar_is_float(scalar);
    if (!scalar)
        return FAIL(AG_ERROR_INVALID, "the output must have numbers or vectors, and has %s",
                    ag_type_name(output.type));
    if ((unsigned)desc->distribution > AG_NORMAL ||
        (is_normal ? desc->low != 0 || desc->high != 0 : desc->mean != 0 || desc->deviation != 0))
        return FAIL(AG_ERROR_INVALID,
                    "AG_UNIFORM takes `low` and `high`, and AG_NORMAL `mean` and `deviation`");
    TRY((is_float ? spread_floats : spread_integers)(desc, scalar, &spread));
    ag_type number = type_of(scalar, 1);
    uint64_t count = output.count * output.size / ag_type_size(number);
    /* A range takes 64 bits for each integer, so that no value is noticeably more likely. */
    uint64_t numbers = ag_type_size(number) == 8 || (!is_float && spread.span.as.u) ? 2 : 4;
    add_typedef(call, number, "AgNumber");
    add_typedef(call, !is_float ? AG_U64 : scalar == SCALAR_F64 ? AG_F64 : AG_F32, "AgReal");
    define(call, "AG_NUMBERS", numbers);
    uint64_t block_bytes = numbers * ag_type_size(number);
    define(call, "AG_BLOCK_ALIGNMENT", block_bytes);
    define(call, "AG_IS_FLOAT", is_float);
    define(call, "AG_IS_HALF", scalar == SCALAR_F16);
    define(call, "AG_IS_NORMAL", is_normal);
    TRY(call_build_each(call, (const char *[]){"common.cl", "random.cl", NULL}, "ag_random"));
    return CALL_LAUNCH(call, 0, ag_groups_for(count, numbers * call->tile), output.buffer, count,
                       output.offset % block_bytes ? 0 : count, desc->seed, desc->stream,
                       spread.start, spread.span, spread.last);
}

ag_status ag_random(const ag_random_desc *desc) {
    RECORD_INSTEAD(desc, NULL);
    REQUIRE(desc);
    ag_random_desc wanted;
    TRY(DESCRIPTOR_READ(desc, &wanted, ag_random_desc));
    Call call = {"ag_random", wanted.queue};
    return call_finish(&call, fill(&call, &wanted));
}
