/* Explicit conversions. */
#include "lang/cpp/expressions/expressions.h"

typedef struct Cast {
    const Token *at;
    const Type *type;
    bool is_static, reinterprets; /* both, for a cast in C's style; neither, for const_cast */
} Cast;

static noreturn void reject_cast(Reader *r, const Cast *cast, const Expr *operand) {
    reject(r, cast->at, "%s can't be converted to %s", SPELL(r, operand->type),
           SPELL(r, cast->type));
}

/* A static_cast that would do so rules a template out. */
static bool drops_qualifiers(Reader *r, const Cast *cast, const Type *from, const Type *to) {
    return r->is_trying && cast->is_static && !cast->reinterprets && from->cv & ~to->cv &&
           (base_distance(r, from, to) >= 0 || base_distance(r, to, from) >= 0);
}

static Expr *cast_to_reference(Reader *r, const Cast *cast, Expr *operand) {
    const Type *target = cast->type->base;
    Category category =
        cast->type->kind == TYPE_REFERENCE || target->kind == TYPE_FUNCTION ? LVALUE : XVALUE;
    const Type *pointer = pointer_type(r, target);
    bool is_place = operand->type && operand->category != PRVALUE;
    if (is_place && drops_qualifiers(r, cast, operand->type, target))
        reject_cast(r, cast, operand);
    if (is_place && operand->type->bare == target->bare)
        return retyped(r, operand, target, category);
    if (is_place && cast->is_static && base_distance(r, operand->type, target) > 0)
        return retyped(r, base_of(r, operand, target), target, category);
    if (is_place && cast->is_static && base_distance(r, target, operand->type) > 0)
        return dereference_node(r,
                                shifted_pointer(r, address_node(r, operand), pointer,
                                                -(int64_t)base_offset(r, target, operand->type)),
                                category);
    if (cast->is_static && (!cast->reinterprets || !is_place ||
                            fit_of(r, operand, cast->type, false).rank != RANK_NONE))
        return dereference_node(r, converted(r, operand, cast->type, true), category);
    if (!is_place)
        reject_cast(r, cast, operand);
    return dereference_node(r, convert_node(r, address_node(r, operand), pointer), category);
}

static Expr *cast_pointer(Reader *r, const Cast *cast, Expr *value) {
    const Type *from = value->type->base;
    const Type *to = cast->type->base;
    if (drops_qualifiers(r, cast, from, to))
        reject_cast(r, cast, value);
    if (cast->is_static && base_distance(r, from, to) > 0)
        return shifted_pointer(r, value, cast->type, (int64_t)base_offset(r, from, to));
    if (cast->is_static && base_distance(r, to, from) > 0)
        return shifted_pointer(r, value, cast->type, -(int64_t)base_offset(r, to, from));
    if (cast->is_static && !cast->reinterprets && (from->kind != TYPE_VOID || from->cv & ~to->cv) &&
        fit_of(r, value, cast->type, true).rank == RANK_NONE)
        reject_cast(r, cast, value);
    return convert_node(r, value, cast->type);
}

static Expr *cast_scalar(Reader *r, const Cast *cast, Expr *operand) {
    const Type *to = cast->type;
    Expr *value = value_of(r, operand);
    const Type *from = value->type;
    bool from_number = from->kind == TYPE_NUMBER || from->kind == TYPE_ENUM;
    bool to_number = to->kind == TYPE_NUMBER || to->kind == TYPE_ENUM;
    if (from->kind == TYPE_POINTER && to->kind == TYPE_POINTER)
        return cast_pointer(r, cast, value);
    bool is_address = !is_floating(from) && !is_floating(to) && !is_bool(to) &&
                      ((from_number && to->kind == TYPE_POINTER) ||
                       (to_number && (from->kind == TYPE_POINTER || from->kind == TYPE_NULLPTR)));
    if (from_number && to_number && !cast->is_static && from != to) {
        if (r->is_trying)
            reject_cast(r, cast, value);
        warn_at(r->unit, cast->at, "CUDA refuses this cast of %s to %s; here it converts the value",
                SPELL(r, from), SPELL(r, to));
    }
    if ((from_number && to_number) || (is_address && cast->reinterprets))
        return convert_node(r, value, to);
    return converted(r, value, to, true);
}

Expr *build_cast(Reader *r, const Token *at, const char *kind, const Type *type, Expr *operand) {
    Cast cast = {at, is_reference(type) ? type : type->bare, !kind || *kind == 's',
                 !kind || *kind == 'r'};
    Expr *result;
    if (operand->kind == EXPR_OVERLOADS && operand->id->found.count &&
        overload_of_type(r, operand->id, NULL))
        operand = typed(r, operand);
    if (type->kind == TYPE_VOID)
        result = discarded(r, operand);
    else if (is_reference(type))
        result = cast_to_reference(r, &cast, operand);
    else if (is_compound(type) || !operand->type || operand->type->kind == TYPE_RECORD)
        result = converted(r, operand, cast.type, true);
    else
        result = cast_scalar(r, &cast, operand);
    result = retyped(r, result, result->type, result->category);
    result->is_literal &= is_floating(result->type);
    return result;
}

Expr *read_functional_cast(Reader *r, const Token *at, const Type *type) {
    if (!is(r->next, "(") && !is(r->next, "{"))
        reject(r, at, "expected a value, and %s is a type", SPELL(r, type));
    bool has_braces = is(r->next, "{");
    Exprs arguments = read_arguments(r);
    if (type->kind == TYPE_TEMPLATE)
        type = deduce_record(r, at, type->primary, arguments, has_braces);
    if (type->kind == TYPE_VOID && !arguments.count)
        return discarded(r, integer_node(r, at, NUMBER_INT, 0));
    if (!has_braces && arguments.count == 1 && arguments.items[0]->kind != EXPR_BRACES)
        return build_cast(r, at, NULL, type, arguments.items[0]);
    Expr *value = has_braces ? converted(r, braces_node(r, at, arguments), type, true)
                             : constructed(r, at, type, arguments);
    return through_reference(r, retyped(r, value, value->type, value->category), type);
}
