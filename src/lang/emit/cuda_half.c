/* Constants, casts and operators of halves, on kernels/opencl_on_cuda/half.cu. */
#include "lang/emit/cuda.h"

static bool emit_conversion(Emitter *e, const Expr *cast) {
    const Type *from = cast->first->type;
    const Type *to = cast->type;
    bool is_vector = to->kind == TYPE_VECTOR;
    if (!is_number(from) || from->kind != to->kind || from->scalar == to->scalar ||
        !(is_half(from) || is_half(to) || is_vector))
        return false;
    const char *callee = unit_format(e->unit, "__cl_f16_cast<%s>",
                                     cuda_value_type(e->unit, number_type(to->scalar, 1)));
    if (is_vector)
        emit_lanewise(e, "convert", cast, &cast->first, 1, unit_format(e->unit, "%s($0)", callee));
    else
        emit_call(e, callee, false, &cast->first, 1);
    return true;
}

static void emit_binary(Emitter *e, const Expr *expr) {
    const char *op = spelling(expr->token);
    Expr *const operands[] = {expr->first, expr->second};
    const char *callee =
        unit_format(e->unit, "__cl_f16_%s<'%c'>", is_half(expr->type) ? "operate" : "compare",
                    equal(op, "<=")   ? 'l'
                    : equal(op, ">=") ? 'g'
                                      : op[0]);
    if (!is_half(expr->type) && expr->type->kind == TYPE_VECTOR)
        emit_lanewise(e, "compare", expr, operands, 2, unit_format(e->unit, "-%s($0, $1)", callee));
    else
        emit_call(e, callee, false, operands, 2);
}

static void emit_sign(Emitter *e, const Expr *expr) {
    int flip = is(expr->token, "-") ? 0x8000 : 0;
    if (expr->type->kind == TYPE_VECTOR && flip && e->in_function) {
        emit_call(e, "__cl_f16_negate", false, &expr->first, 1);
        return;
    }
    if (expr->type->kind == TYPE_VECTOR) { /* as a constant's initialiser needs it */
        emit_lanewise(e, "unary", expr, &expr->first, 1,
                      unit_format(e->unit, "(unsigned short)$0 ^ %d", flip));
        return;
    }
    put(e, "((__cl_half)((unsigned short)(");
    emit_value(e, expr->first);
    text_printf(&e->body.text, ") ^ %d))", flip);
}

#define ONE "__cl_half(0x3c00)"

const char *half_update_pattern(Emitter *e, const Expr *update) {
    return unit_format(e->unit, "__cl_f16_operate<'%c'>($0, %s)", spelling(update->token)[0],
                       update->kind == EXPR_ASSIGN ? "$1" : ONE);
}

/* False for a vector that must be updated lane by lane. */
static bool emit_update(Emitter *e, const Expr *expr) {
    const Expr *place = expr->first;
    if (place->type->kind == TYPE_VECTOR &&
        (expr->kind != EXPR_ASSIGN || place->kind == EXPR_SWIZZLE || is_misaligned(place) ||
         place->type->qualifiers.is_volatile))
        return false;
    bool is_packed = is_misaligned(place->kind == EXPR_SWIZZLE ? place->first : place);
    text_printf(&e->body.text, "__cl_f16_update%s<'%c', %d>(%s", is_packed ? "_packed" : "",
                spelling(expr->token)[0], expr->kind == EXPR_POSTFIX, is_packed ? "&" : "");
    emit_place(e, place);
    put(e, ", ");
    if (expr->kind == EXPR_ASSIGN)
        emit_value(e, expr->second);
    else
        put(e, ONE);
    put(e, ")");
    return true;
}

/* False for one that must stay a constant, or may. */
static bool emit_literal(Emitter *e, const Expr *literal) {
    bool varies = false;
    for (size_t i = 0; i < literal->parts.count; i++)
        varies |= !is_half_constant(literal->parts.items[i]);
    if (!varies || !e->in_function)
        return false;
    put(e, "__cl_f16_seal(");
    emit_call(e, concatenate_helper(e, literal), false, literal->parts.items, literal->parts.count);
    put(e, ")");
    return true;
}

bool emit_half_operation(Emitter *e, const Expr *expr) {
    if (is_half_constant(expr)) {
        put(e, spell_half_constant(e->unit, expr, cuda_value_type(e->unit, expr->type)));
        return true;
    }
    if (expr->kind == EXPR_CAST)
        return emit_conversion(e, expr);
    if (expr->kind == EXPR_VECTOR && is_half(expr->type))
        return emit_literal(e, expr);
    if (is_half_update(expr))
        return emit_update(e, expr);
    if (expr->kind == EXPR_BINARY && is_half(expr->first->type) && !is(expr->token, ","))
        emit_binary(e, expr);
    else if (expr->kind == EXPR_PREFIX && is_half(expr->first->type) && !is(expr->token, "&"))
        emit_sign(e, expr);
    else
        return false;
    return true;
}
