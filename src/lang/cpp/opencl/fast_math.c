#include "lang/cpp/opencl/fast_math.h"

static bool is_unbounded(Scalar scalar, uint64_t bits) {
    uint64_t exponent = scalar == SCALAR_F32 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
    return (bits & exponent) == exponent;
}

static bool call_minds_infinities(const Expr *call) {
    const Function *callee = call->function;
    if (callee->opencl_name && is_one_of(callee->opencl_name, "as_float as_double"))
        return call->arguments.items[0]->kind == EXPR_CONSTANT &&
               is_unbounded(scalar_behind(call->type), call->arguments.items[0]->bits);
    return is_built_in(callee->at) &&
           is_one_of(callee->symbol->text,
                     "isnan isinf isfinite __isnan __isnanf __isinf __isinff __finite __finitef "
                     "isunordered fpclassify nan nanf infinity quiet_NaN");
}

/* As in `x != x`, `p->x != p->x` or `a[i] != a[i]`. */
static bool are_alike(const Expr *a, const Expr *b) {
    if (!a || !b)
        return a == b;
    bool has_bits = a->kind == EXPR_CONSTANT;
    return a->kind == b->kind && a->kind != EXPR_CALL && a->at->symbol == b->at->symbol &&
           (!has_bits || a->bits == b->bits) && are_alike(a->first, b->first) &&
           are_alike(a->second, b->second);
}

bool minds_infinities(const Expr *expr) {
    if (expr->kind == EXPR_CALL)
        return call_minds_infinities(expr);
    if (expr->kind == EXPR_CONSTANT)
        return is_floating(expr->type) && is_unbounded(scalar_behind(expr->type), expr->bits);
    return expr->kind == EXPR_BINARY && is_floating(expr->first->type) &&
           is_one_of(expr->op, "== !=") && are_alike(expr->first, expr->second);
}

const char *approximation_of(const Expr *expr) {
    static const char *const names[] = {"native_exp",  "native_exp2",  "native_exp10", "native_log",
                                        "native_log2", "native_log10", "native_sin",   "native_cos",
                                        "native_sqrt", "native_rsqrt"};
    if (!is_floating(expr->type) || scalar_behind(expr->type) != SCALAR_F32 ||
        is_built_in(expr->at))
        return NULL;
    if (expr->kind == EXPR_BINARY)
        return equal(expr->op, "/") ? "native_divide" : NULL;
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (equal(names[i] + strlen("native_"), expr->function->opencl_name))
            return names[i];
    return NULL;
}
