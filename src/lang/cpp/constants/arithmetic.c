/* Scalar operations on constants. A float is kept as its own bits, and an integer is extended to 64
 * bits as its sign says. */
#include "lang/cpp/tree.h"

static unsigned width_of(Scalar scalar) {
    return 8 * (unsigned)ag_type_size(type_of(scalar, 1));
}

static uint64_t extended(uint64_t bits, unsigned width, bool is_signed) {
    unsigned spare = (64 - width) % 64;
    return is_signed ? (uint64_t)((int64_t)(bits << spare) >> spare) : bits << spare >> spare;
}

static uint64_t wrapped(Scalar scalar, uint64_t bits) {
    return scalar == SCALAR_BOOL
               ? bits != 0
               : extended(bits, width_of(scalar), scalar_is_signed_integer(scalar));
}

uint64_t bits_of_real(Scalar scalar, double value) {
    uint64_t bits = 0;
    float narrow = (float)value;
    memcpy(&bits, scalar == SCALAR_F32 ? (void *)&narrow : &value, width_of(scalar) / 8);
    return bits;
}

double real_of_bits(Scalar scalar, uint64_t bits) {
    float narrow;
    double wide;
    memcpy(&narrow, &bits, sizeof narrow);
    memcpy(&wide, &bits, sizeof wide);
    return scalar == SCALAR_F32 ? narrow : wide;
}

/* The device saturates to 32 or 64 bits, and cuts that down to a narrower type. */
static uint64_t truncated(double value, Scalar to) {
    bool is_signed = scalar_is_signed_integer(to);
    unsigned width = (width_of(to) == 64 ? 64 : 32) - is_signed;
    uint64_t highest = UINT64_MAX >> (64 - width);
    double limit = 2 * (double)((highest >> 1) + 1);
    if (value != value)
        return 0;
    if (value >= limit)
        return wrapped(to, highest);
    if (value <= (is_signed ? -limit : 0))
        return wrapped(to, is_signed ? ~highest : 0);
    return wrapped(to, is_signed ? (uint64_t)(int64_t)value : (uint64_t)value);
}

uint64_t bits_converted(Scalar from, Scalar to, uint64_t bits) {
    if (from == to)
        return bits;
    if (scalar_is_float(from)) {
        double value = real_of_bits(from, bits);
        return scalar_is_float(to) ? bits_of_real(to, value)
               : to == SCALAR_BOOL ? value != 0
                                   : truncated(value, to);
    }
    bool is_signed = scalar_is_signed_integer(from);
    if (to == SCALAR_F32) /* Going through a double would round twice. */
        return bits_of_real(to, is_signed ? (float)(int64_t)bits : (float)bits);
    if (to == SCALAR_F64)
        return bits_of_real(to, is_signed ? (double)(int64_t)bits : (double)bits);
    return wrapped(to, bits);
}

uint64_t bits_unary(const char *op, Scalar scalar, uint64_t bits) {
    if (scalar_is_float(scalar))
        return bits ^ UINT64_C(1) << (width_of(scalar) - 1);
    return wrapped(scalar, *op == '!' ? !bits : *op == '~' ? ~bits : 0 - bits);
}

static uint64_t real_binary(const char *op, Scalar scalar, double left, double right) {
    switch (*op) {
    case '+': return bits_of_real(scalar, left + right);
    case '-': return bits_of_real(scalar, left - right);
    case '*': return bits_of_real(scalar, left * right);
    case '/': return bits_of_real(scalar, left / right);
    case '=': return left == right;
    case '!': return left != right;
    case '<': return op[1] ? left <= right : left < right;
    default: return op[1] ? left >= right : left > right;
    }
}

bool bits_binary(const char *op, Scalar scalar, uint64_t left, uint64_t right, uint64_t *result) {
    if (scalar_is_float(scalar)) {
        *result = real_binary(op, scalar, real_of_bits(scalar, left), real_of_bits(scalar, right));
        return true;
    }
    if (is_shift(op) && right >= width_of(scalar))
        return false;
    bool has_value = apply_operator(op, !scalar_is_signed_integer(scalar), left, right, result);
    *result = wrapped(scalar, *result);
    return has_value;
}

uint64_t bits_load(Scalar scalar, const Field *field, const char *bytes) {
    uint64_t bits = 0;
    if (!field || !field->is_bit_field) {
        memcpy(&bits, bytes, width_of(scalar) / 8);
        return wrapped(scalar, bits);
    }
    for (unsigned i = 0, at = field->first_bit; i < field->bits; i++, at++)
        bits |= (uint64_t)(bytes[at / 8] >> at % 8 & 1) << i;
    return extended(bits, field->bits, is_signed_bit_field(field));
}

void bits_store(Scalar scalar, const Field *field, char *bytes, uint64_t bits) {
    if (!field || !field->is_bit_field) {
        memcpy(bytes, &bits, width_of(scalar) / 8);
        return;
    }
    for (unsigned i = 0, at = field->first_bit; i < field->bits; i++, at++)
        bytes[at / 8] = (char)((bytes[at / 8] & ~(1 << at % 8)) | (int)(bits >> i & 1) << at % 8);
}
