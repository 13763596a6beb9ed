/* Constants, conversions and operators, with the results that CUDA gives. */
#include "lang/cpp/opencl/emitter.h"
#include "lang/cpp/opencl/fast_math.h"

#include <inttypes.h>

static const char *type_name_of(Emitter *e, const Expr *expr) {
    return value_type_name(e->output, expr->type, space_of(e, expr));
}

/* Any other than the source's own spelling is in hexadecimal, and so exact. */
static const char *real_text(Emitter *e, const Expr *expr) {
    Scalar scalar = scalar_behind(expr->type);
    bool is_wide = scalar == SCALAR_F64 && e->output->device->has_fp64;
    if (scalar == SCALAR_F64 && !is_wide)
        warn_at(e->output->r.unit, NULL, "%s has no fp64, so constants such as 0.1 are floats",
                e->output->device->name);
    uint64_t bits = bits_converted(scalar, is_wide ? SCALAR_F64 : SCALAR_F32, expr->bits);
    unsigned digits = is_wide ? 52 : 23;
    int bias = is_wide ? 1023 : 127;
    int exponent = (int)(bits >> digits) & (2 * bias + 1);
    uint64_t mantissa = bits % (UINT64_C(1) << digits);
    if (exponent > 2 * bias)
        return TEXT(e, is_wide ? "as_double(%#" PRIx64 "ul)" : "as_float(%#" PRIx64 "u)", bits);
    if (expr->is_literal && expr->at->kind == TOKEN_NUMBER && is_wide == (scalar == SCALAR_F64))
        return spelling(expr->at);
    mantissa |= (uint64_t)(exponent != 0) << digits;
    int power = mantissa ? exponent + !exponent - bias - (int)digits : 0;
    for (; mantissa && mantissa % 2 == 0; mantissa /= 2)
        power++;
    return TEXT(e, "(%s0x%" PRIx64 "p%d%s)", bits >> (is_wide ? 63 : 31) ? "-" : "", mantissa,
                power, is_wide ? "" : "f");
}

const char *constant_text(Emitter *e, const Expr *expr) {
    Scalar scalar = scalar_behind(expr->type);
    if (scalar_is_float(scalar))
        return real_text(e, expr);
    if (is_data_pointer(expr->type))
        return TEXT(e, "((%s)%" PRIu64 "%s)", type_name_of(e, expr), expr->bits,
                    expr->bits ? "ul" : "");
    const char *suffix = scalar == SCALAR_U32   ? "u"
                         : scalar == SCALAR_I64 ? "l"
                         : scalar == SCALAR_U64 ? "ul"
                                                : "";
    /* The lowest number is no negated literal of its type. */
    if (scalar_is_signed_integer(scalar) && (int64_t)expr->bits < 0)
        return TEXT(e, "(~%" PRIu64 "%s)", ~expr->bits, suffix);
    return TEXT(e, "%" PRIu64 "%s", expr->bits, suffix);
}

const char *pointer_text(Emitter *e, const char *pointer, const Type *type, Space from, Space to) {
    bool is_by_address = from != to && !e->output->device->has_generic_pointers;
    return TEXT(e, "((%s)%s%s)", value_type_name(e->output, type, to),
                is_by_address ? "(ulong)" : "", pointer);
}

static const char *truncation_text(Emitter *e, const Expr *expr, const char *operand) {
    Scalar to = scalar_behind(expr->type);
    const char *wide = TEXT(e, "%s%s", scalar_is_signed_integer(to) ? "" : "u",
                            bytes_of_type(expr->type) == 8 ? "long" : "int");
    return TEXT(e, "((%s)__cu_truncated(%s, __cl_convertible(%s)))", type_name_of(e, expr), wide,
                operand);
}

const char *conversion_text(Emitter *e, const Expr *expr, const char *operand) {
    const Type *from = expr->first->type;
    const Type *to = expr->type;
    if (is_bool(to))
        return TEXT(e, "(%s != 0)", operand);
    if (is_floating(from) && !is_floating(to))
        return truncation_text(e, expr, operand);
    /* On AMD's cards, a null pointer to private memory has all bits set. */
    if (is_data_pointer(from) && !is_data_pointer(to) && space_of(e, expr->first) == SPACE_PRIVATE)
        return TEXT(e, "((%s)(%s != 0 ? (ulong)%s : 0))", type_name_of(e, expr), operand, operand);
    if (is_data_pointer(to))
        e->output->puns |=
            !is_data_pointer(from) || innermost(from->base)->bare != innermost(to->base)->bare;
    return TEXT(e, "((%s)%s%s)", type_name_of(e, expr),
                is_data_pointer(from) != is_data_pointer(to) ? "(ulong)" : "", operand);
}

/* Pointers into two spaces are equal only if both are null. */
static const char *equality_text(Emitter *e, const Expr *expr, const char *left,
                                 const char *right) {
    Space first = space_of(e, expr->first);
    Space second = space_of(e, expr->second);
    if ((first == SPACE_ANY || second == SPACE_ANY) && first != SPACE_CONSTANT &&
        second != SPACE_CONSTANT)
        return TEXT(e, "(%s %s %s)", pointer_text(e, left, expr->first->type, first, SPACE_ANY),
                    expr->op, pointer_text(e, right, expr->first->type, second, SPACE_ANY));
    /* With generic pointers, one that stays local is never null, though it may look so. */
    if ((first == SPACE_LOCAL || second == SPACE_LOCAL) && e->output->device->has_generic_pointers)
        return *expr->op == '=' ? "0" : "1";
    return TEXT(e, "((%s == 0 && %s == 0) %s 1)", left, right, expr->op);
}

/* AMD's compilers divide by such a constant without narrowing the dividend. */
static bool is_easy_divisor(const Expr *divisor) {
    return divisor->kind == EXPR_CONSTANT && (bytes_of_type(divisor->type) < sizeof(uint64_t) ||
                                              !(divisor->bits & (divisor->bits - 1)));
}

/* On a GPU, a shared or private array may start at address 0. A pointer that steps down past it, as
 * in `for (p = last; p >= first; p--)`, then wraps around. Only a signed difference shows that. */
static bool may_wrap_around(Emitter *e, const Expr *expr) {
    bool orders = expr->kind == EXPR_BINARY && is_data_pointer(expr->first->type) &&
                  is_one_of(expr->op, "< > <= >=");
    return (orders || expr->kind == EXPR_DISTANCE) && e->output->device->type == AG_DEVICE_GPU &&
           space_of(e, expr->first) & (SPACE_LOCAL | SPACE_PRIVATE);
}

static const char *difference_text(Emitter *e, const Expr *expr, const char *left,
                                   const char *right) {
    const char *bytes = TEXT(e, "(int)((size_t)%s - (size_t)%s)", left, right);
    return expr->kind == EXPR_DISTANCE ? TEXT(e, "((long)(%s / (int)sizeof(%s)))", bytes,
                                              object_type(e->output, expr->first->type->base))
                                       : TEXT(e, "(%s %s 0)", bytes, expr->op);
}

const char *binary_text(Emitter *e, const Expr *expr, const char *left, const char *right) {
    if (may_wrap_around(e, expr))
        return difference_text(e, expr, left, right);
    if (expr->kind != EXPR_BINARY)
        return TEXT(e, expr->kind == EXPR_OFFSET ? "(%s + %s)" : "((long)(%s - %s))", left, right);
    if (space_of(e, expr->first) != space_of(e, expr->second))
        return equality_text(e, expr, left, right);
    /* OpenCL takes a count modulo the width, where CUDA shifts all bits out. */
    bool may_pass_width =
        is_shift(expr->op) && (expr->second->kind != EXPR_CONSTANT ||
                               expr->second->bits >= 8 * bytes_of_type(expr->type));
    if (may_pass_width)
        return TEXT(e, "__cl_shift_%s((%s)%s, (uint)%s)", *expr->op == '<' ? "left" : "right",
                    type_name_of(e, expr), left, right);
    if (divides_roughly(e, expr))
        return TEXT(e, "native_divide(%s, %s)", left, right);
    Scalar scalar = scalar_behind(expr->type);
    bool divides = is_one_of(expr->op, "/ %") && !scalar_is_float(scalar);
    if (divides && expr->second->kind == EXPR_CONSTANT && !expr->second->bits)
        warn_at(e->output->r.unit, expr->at, "division by zero");
    if (divides && !scalar_is_signed_integer(scalar) && !is_easy_divisor(expr->second))
        left = TEXT(e, "__cl_unsigned_dividend((%s)%s)", type_name_of(e, expr), left);
    return TEXT(e, "(%s %s %s)", left, expr->op, right);
}
