/* The language's own operators, on numbers, enums and pointers. */
#include "lang/cpp/expressions/expressions.h"

static noreturn void reject_operands(Reader *r, const Token *at, const char *op, const Expr *left,
                                     const Expr *right) {
    reject(r, at, "'%s' doesn't apply to %s%s%s", op, SPELL(r, left->type), right ? " and " : "",
           right ? SPELL(r, right->type) : "");
}

const Type *promotion_of(Reader *r, const Expr *expr) {
    const Expr *place = expr;
    while (place->kind == EXPR_LOAD || place->kind == EXPR_ASSIGN || place->kind == EXPR_SEQUENCE ||
           place->kind == EXPR_UPDATE)
        place = place->kind == EXPR_SEQUENCE ? place->second : place->first;
    if (!is_bit_field_place(place) || place->field->bits > 32 || expr->type->kind != TYPE_NUMBER)
        return promoted_type(r, expr->type);
    bool is_signed = scalar_is_signed_integer(scalar_behind(expr->type));
    return number_of(r, place->field->bits < 32 || is_signed ? NUMBER_INT : NUMBER_UNSIGNED);
}

Expr *promoted_value(Reader *r, Expr *expr) {
    return convert_node(r, value_of(r, expr), promotion_of(r, expr));
}

static Expr *operation_node(Reader *r, const Token *at, const char *op, const Type *type,
                            Expr *left, Expr *right) {
    uint64_t bits;
    Scalar scalar = scalar_behind(left->type);
    if (left->kind == EXPR_CONSTANT && !right)
        return constant_node(r, at, type, bits_unary(op, scalar, left->bits));
    if (right && left->kind == EXPR_CONSTANT && right->kind == EXPR_CONSTANT &&
        bits_binary(op, scalar, left->bits, right->bits, &bits))
        return constant_node(r, at, type, bits);
    Expr *expr = new_node(r, right ? EXPR_BINARY : EXPR_UNARY, at, type, left, right);
    expr->op = op;
    return expr;
}

/* ---- Pointers ------------------------------------------------------------------------------- */

/* What two pointers that differ only in qualifiers both convert to: each level has the qualifiers
 * of both, and those above a change are const. Null for any others. */
static const Type *joined_pointer(Reader *r, const Type *x, const Type *y) {
    const Type *base = x->base->bare == y->base->bare ? x->base->bare
                       : x->base->kind == TYPE_POINTER && y->base->kind == TYPE_POINTER
                           ? joined_pointer(r, x->base, y->base)
                           : NULL;
    unsigned cv = x->base->cv | y->base->cv | (x->base->bare != y->base->bare ? CV_CONST : 0);
    return base ? pointer_type(r, with_cv(r, base, cv)) : NULL;
}

const Type *common_pointer(Reader *r, const Expr *a, const Expr *b) {
    const Type *x = decayed(r, a->type);
    const Type *y = decayed(r, b->type);
    if (is_null_constant(a) || is_null_constant(b)) {
        const Type *other = is_null_constant(a) && x->kind != TYPE_NULLPTR ? y
                            : is_null_constant(b)                          ? x
                                                                           : y;
        other = other->kind == TYPE_NULLPTR && y->kind == TYPE_POINTER ? y : other;
        return other->kind == TYPE_POINTER || other->kind == TYPE_NULLPTR ? other : NULL;
    }
    if (x->kind != TYPE_POINTER || y->kind != TYPE_POINTER)
        return NULL;
    const Type *joined = joined_pointer(r, x, y);
    if (joined)
        return joined;
    const Type *base =
        x->base->kind == TYPE_VOID || base_distance(r, y->base, x->base) >= 0   ? x->base
        : y->base->kind == TYPE_VOID || base_distance(r, x->base, y->base) >= 0 ? y->base
                                                                                : NULL;
    return base ? pointer_type(r, with_cv(r, base, x->base->cv | y->base->cv)) : NULL;
}

static void require_elements(Reader *r, const Token *at, const Type *pointer) {
    if (pointer->base->kind != TYPE_VOID || r->is_trying) /* nvcc moves a void pointer by bytes. */
        require_complete(r, at, pointer->base);
    if (pointer->base->kind == TYPE_NUMBER && pointer->base->number == NUMBER_LONG_DOUBLE)
        refuse_construct(r, at, "an array of long double");
}

static Expr *offset_node(Reader *r, const Token *at, const char *op, Expr *pointer, Expr *index) {
    require_elements(r, at, pointer->type);
    index = convert_node(r, index, number_of(r, NUMBER_LONG));
    return new_node(r, EXPR_OFFSET, at, pointer->type, pointer,
                    *op == '-' ? operation_node(r, at, "-", index->type, index, NULL) : index);
}

static bool is_comparison(const char *op) {
    return is_one_of(op, "== != < > <= >=");
}

static Expr *pointer_binary(Reader *r, const Token *at, const char *op, Expr *left, Expr *right) {
    bool adds = equal(op, "+");
    if (left->type->kind == TYPE_POINTER && is_integral(right->type) && (adds || equal(op, "-")))
        return offset_node(r, at, op, left, right);
    if (adds && is_integral(left->type) && right->type->kind == TYPE_POINTER) {
        Expr *sum = offset_node(r, at, op, right, left);
        sum->is_reversed = true;
        return sum;
    }
    const Type *common = common_pointer(r, left, right);
    if (!common || (!is_comparison(op) &&
                    (!equal(op, "-") || left->type->kind != right->type->kind || !common->base)))
        reject_operands(r, at, op, left, right);
    left = converted(r, left, common, false);
    right = converted(r, right, common, false);
    if (is_comparison(op))
        return operation_node(r, at, op, number_of(r, NUMBER_BOOL), left, right);
    require_elements(r, at, common);
    return new_node(r, EXPR_DISTANCE, at, number_of(r, NUMBER_LONG), left, right);
}

/* ---- Operators that give a value ------------------------------------------------------------ */

static Expr *logical(Reader *r, const Token *at, const char *op, Expr *left, Expr *right) {
    left = as_condition(r, left);
    right = as_condition(r, right);
    if (left->kind == EXPR_CONSTANT)
        return retyped(r, (left->bits != 0) == (*op == '|') ? left : right, left->type, PRVALUE);
    Expr *expr = new_node(r, EXPR_BINARY, at, left->type, left, right);
    expr->op = op;
    return expr;
}

Expr *scalar_binary(Reader *r, const Token *at, const char *op, Expr *left, Expr *right) {
    if (equal(op, "&&") || equal(op, "||"))
        return logical(r, at, op, left, right);
    if (typed(r, left)->type->kind == TYPE_RECORD || typed(r, right)->type->kind == TYPE_RECORD)
        reject_operands(r, at, op, left, right);
    left = value_of(r, left);
    right = value_of(r, right);
    const Type *a = left->type;
    const Type *b = right->type;
    if (a->kind == TYPE_POINTER || b->kind == TYPE_POINTER || a->kind == TYPE_NULLPTR ||
        b->kind == TYPE_NULLPTR)
        return pointer_binary(r, at, op, left, right);
    bool needs_integers = is_shift(op) || strchr("%&|^", *op);
    if ((!(is_arithmetic(a) && is_arithmetic(b)) &&
         !(a == b && a->kind == TYPE_ENUM && is_comparison(op))) ||
        (needs_integers && (is_floating(a) || is_floating(b))))
        reject_operands(r, at, op, left, right);
    left = promoted_value(r, left);
    right = promoted_value(r, right);
    if (is_shift(op))
        return operation_node(r, at, op, left->type, left, right);
    const Type *common = common_number(r, left->type, right->type);
    return operation_node(r, at, op, is_comparison(op) ? number_of(r, NUMBER_BOOL) : common,
                          convert_node(r, left, common), convert_node(r, right, common));
}

Expr *scalar_unary(Reader *r, const Token *at, const char *op, Expr *operand) {
    if (*op == '!')
        return operation_node(r, at, op, number_of(r, NUMBER_BOOL), as_condition(r, operand), NULL);
    if (typed(r, operand)->type->kind == TYPE_RECORD)
        reject_operands(r, at, op, operand, NULL);
    operand = value_of(r, operand);
    const Type *type = operand->type;
    if (*op == '*' && type->kind == TYPE_POINTER && type->base->kind != TYPE_VOID)
        return dereference_node(r, operand, LVALUE);
    if (*op == '+' && type->kind == TYPE_POINTER)
        return retyped(r, operand, type, PRVALUE);
    if (*op == '*' || !is_arithmetic(type) || (*op == '~' && is_floating(type)))
        reject_operands(r, at, op, operand, NULL);
    operand = promoted_value(r, operand);
    return *op == '+' ? retyped(r, operand, operand->type, PRVALUE)
                      : operation_node(r, at, op, operand->type, operand, NULL);
}

/* ---- Operators that write ------------------------------------------------------------------- */

static Expr *writable(Reader *r, const Token *at, const char *op, Expr *place) {
    place = typed(r, place);
    const Type *type = place->type;
    if (place->category != LVALUE || is_compound(type) || type->kind == TYPE_FUNCTION ||
        type->cv & CV_CONST)
        reject(r, at, "'%s' needs something that can be assigned to, and this %s is %s", op,
               SPELL(r, type), type->cv & CV_CONST ? "read-only" : "not");
    return place;
}

/* The target of a store is never a conditional or a sequence. */
static Expr *single_place(Reader *r, Expr *place) {
    bool is_composite = place->kind == EXPR_CONDITIONAL || place->kind == EXPR_SEQUENCE;
    return is_composite
               ? new_node(r, EXPR_DEREFERENCE, place->at, place->type, address_node(r, place), NULL)
               : place;
}

/* Whether it is a conditional or a sequence that may give a bit-field, which has no address. */
static bool leads_to_bit_field(const Expr *place) {
    if (place->kind != EXPR_CONDITIONAL && place->kind != EXPR_SEQUENCE)
        return false;
    return is_bit_field_place(place->second) || leads_to_bit_field(place->second) ||
           (place->third && (is_bit_field_place(place->third) || leads_to_bit_field(place->third)));
}

/* A copy of the store for each place that a conditional or a sequence may give. */
static Expr *distributed(Reader *r, const Expr *store, Expr *place) {
    if (place->kind == EXPR_SEQUENCE)
        return sequence_node(r, place->first, distributed(r, store, place->second));
    if (place->kind == EXPR_CONDITIONAL)
        return conditional_node(r, place->at, place->first, distributed(r, store, place->second),
                                distributed(r, store, place->third));
    Expr *copy = retyped(r, store, store->type, store->category);
    copy->first = place;
    return copy;
}

/* Settles the target of an assignment or an update that was made with any place. */
static Expr *finished_store(Reader *r, Expr *store) {
    if (!leads_to_bit_field(store->first)) {
        store->first = single_place(r, store->first);
        return store;
    }
    if (!store->second)
        return distributed(r, store, store->first);
    Expr *saving;
    store->second = saved_value(r, store->second, &saving);
    return sequence_node(r, discarded(r, saving), distributed(r, store, store->first));
}

Expr *assign_node(Reader *r, const Token *at, Expr *place, Expr *value) {
    return finished_store(r, new_node(r, EXPR_ASSIGN, at, place->type, place, value));
}

static Expr *operand_node(Reader *r, const Expr *like, uint64_t number) {
    Expr *operand = new_node(r, EXPR_OPERAND, like->at, like->type->bare, NULL, NULL);
    operand->bits = number;
    return like->kind == EXPR_CONSTANT ? (Expr *)like
           : is_integral(like->type)   ? convert_node(r, operand, promotion_of(r, like))
                                       : operand;
}

static Expr *update_node(Reader *r, const Token *at, const char *op, Expr *place, Expr *value) {
    const Type *type = place->type->bare;
    Expr *result = scalar_binary(r, at, op, operand_node(r, place, 0), operand_node(r, value, 1));
    if (type->kind == TYPE_ENUM ||
        (result->type->kind == TYPE_POINTER) != (type->kind == TYPE_POINTER))
        reject_operands(r, at, op, place, value);
    Expr *update = new_node(r, EXPR_UPDATE, at, place->type, place,
                            value->kind == EXPR_CONSTANT ? NULL : value);
    update->third = convert_node(r, result, type);
    return update;
}

Expr *scalar_assignment(Reader *r, const Token *at, const char *op, Expr *left, Expr *right) {
    left = writable(r, at, op, left);
    if (!op[1])
        return assign_node(r, at, left, converted(r, right, left->type, false));
    if (typed(r, right)->type->kind == TYPE_RECORD)
        right = converted(r, right,
                          left->type->kind == TYPE_POINTER ? number_of(r, NUMBER_LONG) : left->type,
                          false);
    const char *plain_op = unit_format(r->unit, "%.*s", (int)strlen(op) - 1, op);
    return finished_store(r, update_node(r, at, plain_op, left, value_of(r, right)));
}

Expr *scalar_step(Reader *r, const Token *at, const char *op, Expr *place, bool is_postfix) {
    if (r->is_trying && is_bool(typed(r, place)->type))
        reject_operands(r, at, op, place, NULL);
    Expr *update = update_node(r, at, *op == '+' ? "+" : "-", writable(r, at, op, place),
                               integer_node(r, at, NUMBER_INT, 1));
    return finished_store(r, is_postfix ? retyped(r, update, update->type->bare, PRVALUE) : update);
}
