/* Floating-point constants, which matter only where they become integer ones: an array's length may
 * be (int)(N * 1.5f). The device's compiler still computes the floating values that a kernel uses,
 * except for halves and NaNs, which it has no literals for.
 */
#include "base/half.h"
#include "base/os.h"
#include "lang/c/parser.h"

#include <math.h>

static Expr *with_float(Expr *expr, double value) {
    value = expr->type->scalar == SCALAR_F32   ? (float)value
            : expr->type->scalar == SCALAR_F16 ? half_to_double(half_from_double(value))
                                               : value;
    expr->is_constant_float = true;
    memcpy(&expr->value, &value, sizeof value);
    return expr;
}

Expr *make_float(Unit *unit, const Token *token, Scalar scalar) {
    Expr *expr = new_expr(unit, EXPR_FLOAT, token, number_type(scalar, 1), NULL, NULL);
    double value;
    return !strchr(spelling(token), '\'') &&
                   os_read_float(spelling(token), scalar == SCALAR_F32, &value)
               ? with_float(expr, value)
               : expr;
}

/* An integer is converted to `scalar` first. */
static bool read_operand(const Expr *operand, Scalar scalar, double *value) {
    memcpy(value, &operand->value, sizeof *value);
    if (!operand->is_constant)
        return operand->is_constant_float;
    *value = (double)(int64_t)operand->value;
    *value = scalar == SCALAR_F32 ? (float)*value : *value;
    return operand->value + (UINT64_C(1) << 52) < UINT64_C(1) << 53 &&
           (operand->type->scalar != SCALAR_U64 || (int64_t)operand->value >= 0);
}

/* The sign of a NaN that arithmetic makes depends on the host. Compilers make it positive. */
static double settled(double result) {
    return isnan(result) ? NAN : result;
}

Expr *fold_floats(Expr *expr) {
    Scalar scalar = expr->type->scalar;
    double a;
    double b = 0;
    if (expr->type->kind != TYPE_SCALAR || !read_operand(expr->first, scalar, &a) ||
        (expr->second && !read_operand(expr->second, scalar, &b)))
        return expr;
    if (expr->kind == EXPR_CAST && is_integer(expr->type)) {
        /* What is out of range is left to the device. */
        bool is_signed = scalar_is_signed_integer(scalar);
        double limit = scalar_size(scalar) < 4 ? 128 : 0x1p31;
        bool fits = scalar != SCALAR_BOOL && a < limit && a > (is_signed ? -limit : -1);
        return fits ? with_value(expr, (uint64_t)(int64_t)a) : expr;
    }
    if (!scalar_is_float(scalar))
        return expr;
    switch (expr->kind == EXPR_CAST ? '+' : spelling(expr->token)[0]) {
    case '+': return with_float(expr, expr->second ? settled(a + b) : a);
    case '-': return with_float(expr, expr->second ? settled(a - b) : -a);
    case '*': return with_float(expr, settled(a * b));
    default: return with_float(expr, settled(a / b));
    }
}
