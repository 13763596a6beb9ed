/* Makes the tree's nodes. What calls these has checked that they make sense. */
#include "lang/cpp/expressions/expressions.h"

/* Each operation of the source takes a few nodes, for its loads and conversions. */
enum { MAX_HEIGHT = MAX_EXPRESSION_HEIGHT + MAX_NESTING };

void note_operand(Reader *r, Expr *expr, const Expr *operand) {
    if (!operand)
        return;
    expr->has_effects |= operand->has_effects;
    unsigned height =
        operand->height + (expr->kind == EXPR_BINARY || expr->kind == EXPR_CALL ||
                           expr->kind == EXPR_OFFSET || expr->kind == EXPR_SEQUENCE ||
                           expr->kind == EXPR_FIELD || expr->kind == EXPR_DEREFERENCE ||
                           expr->kind == EXPR_UPDATE || expr->kind == EXPR_CONDITIONAL);
    expr->height = height > expr->height ? height : expr->height;
    if (expr->height > MAX_HEIGHT)
        refuse_at(r, expr->at, "an expression chains more than %d operations",
                  MAX_EXPRESSION_HEIGHT);
}

Expr *new_node(Reader *r, ExprKind kind, const Token *at, const Type *type, Expr *first,
               Expr *second) {
    Expr *expr = MAKE(r, Expr);
    *expr = (Expr){kind, kind <= EXPR_UPDATE ? LVALUE : PRVALUE, at, type, first, second};
    expr->has_effects = kind == EXPR_ASSIGN || kind == EXPR_UPDATE || kind == EXPR_INITIALISE;
    note_operand(r, expr, first);
    note_operand(r, expr, second);
    return expr;
}

Expr *retyped(Reader *r, const Expr *expr, const Type *type, Category category) {
    Expr *copy = MAKE(r, Expr);
    *copy = *expr;
    copy->type = type;
    copy->category = category;
    copy->declared = NULL;
    return copy;
}

Expr *constant_node(Reader *r, const Token *at, const Type *type, uint64_t bits) {
    uint64_t offset = 0;
    Variable *target = is_data_pointer(type) ? pointer_target(r, bits, &offset) : NULL;
    if (target) {
        Expr *start = address_node(r, storage_node(r, at, target));
        Expr *bytes = convert_node(r, start, pointer_type(r, number_of(r, NUMBER_CHAR)));
        Expr *pointer = offset ? new_node(r, EXPR_OFFSET, at, bytes->type, bytes,
                                          integer_node(r, at, NUMBER_LONG, offset))
                               : start;
        return through_reference(r, convert_node(r, pointer, stored_type(r, type)), type);
    }
    Expr *constant = new_node(r, EXPR_CONSTANT, at, type->bare, NULL, NULL);
    constant->bits = bits;
    return constant;
}

Expr *integer_node(Reader *r, const Token *at, Number number, uint64_t bits) {
    return constant_node(r, at, number_of(r, number), bits);
}

Expr *braces_node(Reader *r, const Token *at, Exprs elements) {
    Expr *braces = new_node(r, EXPR_BRACES, at, NULL, NULL, NULL);
    braces->arguments = elements;
    return braces;
}

/* ---- Places --------------------------------------------------------------------------------- */

Expr *storage_node(Reader *r, const Token *at, Variable *variable) {
    const Type *type =
        variable->is_indirect ? pointer_type(r, variable->type) : stored_type(r, variable->type);
    Expr *place = new_node(r, EXPR_VARIABLE, at, type, NULL, NULL);
    place->variable = variable;
    return place;
}

Expr *moved(Reader *r, Expr *place) {
    return retyped(r, place, place->type, XVALUE);
}

Expr *dereference_node(Reader *r, Expr *pointer, Category category) {
    const Type *type = pointer->type->base;
    if (pointer->kind == EXPR_ADDRESS && pointer->first->type->bare == type->bare)
        return retyped(r, pointer->first, type, category);
    Expr *place = new_node(r, EXPR_DEREFERENCE, pointer->at, type, pointer, NULL);
    place->category = category;
    return place;
}

Expr *through_reference(Reader *r, Expr *storage, const Type *declared) {
    if (!is_reference(declared))
        return storage;
    return dereference_node(r, storage->category == PRVALUE ? storage : load_node(r, storage),
                            LVALUE);
}

Expr *address_node(Reader *r, Expr *place) {
    const Type *type = pointer_type(r, place->type);
    if (place->kind == EXPR_DEREFERENCE)
        return retyped(r, place->first, type, PRVALUE);
    if (place->kind == EXPR_SEQUENCE)
        return sequence_node(r, place->first,
                             retyped(r, address_node(r, place->second), type, PRVALUE));
    if (place->kind == EXPR_CONDITIONAL)
        return conditional_node(r, place->at, place->first,
                                retyped(r, address_node(r, place->second), type, PRVALUE),
                                retyped(r, address_node(r, place->third), type, PRVALUE));
    if (is_bit_field_place(place))
        reject(r, place->at, "a bit-field has no address");
    return new_node(r, EXPR_ADDRESS, place->at, type, place, NULL);
}

Expr *field_node(Reader *r, const Token *at, Expr *place, const Field *field) {
    unsigned cv =
        is_reference(field->type) ? 0 : place->type->cv & (field->is_mutable ? CV_VOLATILE : ~0U);
    const Type *type = with_cv(r, stored_type(r, field->type), cv);
    Expr *member;
    if (place->kind == EXPR_SEQUENCE)
        member = sequence_node(r, place->first, field_node(r, at, place->second, field));
    else if (place->kind == EXPR_CONDITIONAL)
        member = conditional_node(r, at, place->first, field_node(r, at, place->second, field),
                                  field_node(r, at, place->third, field));
    else
        (member = new_node(r, EXPR_FIELD, at, type, place, NULL))->field = field;
    member->type = type;
    member->category = place->category;
    return member;
}

Expr *element_node(Reader *r, Expr *array, Expr *index) {
    return dereference_node(r, scalar_binary(r, array->at, "+", array, index),
                            array->category == LVALUE ? LVALUE : XVALUE);
}

Expr *materialised(Reader *r, Expr *expr) {
    if (expr->category != PRVALUE)
        return expr;
    require_complete(r, expr->at, expr->type);
    Variable *variable = new_variable(r, expr->at, NULL, expr->type->bare);
    Expr *temporary = new_node(r, EXPR_TEMPORARY, expr->at, expr->type, expr,
                               destruction_of(r, storage_node(r, expr->at, variable)));
    temporary->variable = variable;
    temporary->category = XVALUE;
    return temporary;
}

/* ---- Values --------------------------------------------------------------------------------- */

/* The value of a scalar constant such as `const int n = 4`, or null. */
static Expr *folded_variable(Reader *r, const Expr *place) {
    bool is_captured = place->kind == EXPR_DEREFERENCE && place->first->kind == EXPR_LOAD;
    Variable *variable = place->kind == EXPR_VARIABLE ? place->variable
                         : is_captured                ? place->first->variable
                                                      : NULL;
    if (!variable || is_compound(place->type) || place->type->cv & CV_VOLATILE)
        return NULL;
    if (variable->residence == IN_PROGRAM)
        valuate(r, variable);
    if (!variable->image || (variable->residence != IN_PROGRAM && variable->residence != IN_THREAD))
        return NULL;
    return constant_node(r, place->at, place->type,
                         bits_load(scalar_behind(place->type), NULL, variable->image));
}

Expr *load_node(Reader *r, Expr *place) {
    if (place->kind == EXPR_SEQUENCE)
        return sequence_node(r, place->first, load_node(r, place->second));
    if (place->kind == EXPR_CONDITIONAL)
        return conditional_node(r, place->at, place->first, load_node(r, place->second),
                                load_node(r, place->third));
    if (place->kind == EXPR_TEMPORARY && place->first && !place->second &&
        !is_compound(place->type))
        return place->first;
    Expr *folded = folded_variable(r, place);
    if (folded)
        return folded;
    Expr *load = new_node(r, EXPR_LOAD, place->at, place->type->bare, place, NULL);
    load->has_effects |= (place->type->cv & CV_VOLATILE) != 0;
    return load;
}

static bool are_related(Reader *r, const Type *a, const Type *b) {
    a = innermost(a);
    b = innermost(b);
    if (a->kind == TYPE_POINTER && b->kind == TYPE_POINTER)
        return are_related(r, a->base, b->base);
    return base_distance(r, a, b) >= 0 || base_distance(r, b, a) >= 0;
}

Expr *convert_node(Reader *r, Expr *value, const Type *type) {
    const Type *from = value->type;
    type = type->bare;
    /* A bit-field's value becomes a plain one, which promotes as its type does. */
    if (from == type &&
        (type->kind != TYPE_NUMBER || promotion_of(r, value) == promoted_type(r, type)))
        return value;
    bool are_pointers = from->kind == TYPE_POINTER && type->kind == TYPE_POINTER;
    if (are_pointers && from->base->bare == type->base->bare)
        return retyped(r, value, type, PRVALUE);
    if (value->kind == EXPR_CONSTANT && type->kind != TYPE_VOID) {
        Expr *constant = retyped(r, value, type, PRVALUE);
        constant->bits = bits_converted(scalar_behind(from), scalar_behind(type), value->bits);
        constant->is_literal = false;
        return constant;
    }
    if (from->kind == TYPE_NULLPTR && type->kind != TYPE_VOID)
        return sequence_node(r, discarded(r, value), constant_node(r, value->at, type, 0));
    Expr *conversion = new_node(r, EXPR_CONVERT, value->at, type, value, NULL);
    conversion->keeps_shape = are_pointers && are_related(r, from->base, type->base);
    return conversion;
}

Expr *sequence_node(Reader *r, Expr *first, Expr *second) {
    Expr *sequence = new_node(r, EXPR_SEQUENCE, second->at, second->type, first, second);
    sequence->category = second->category;
    return sequence;
}

Expr *conditional_node(Reader *r, const Token *at, Expr *test, Expr *yes, Expr *no) {
    Expr *conditional = new_node(r, EXPR_CONDITIONAL, at, yes->type, test, yes);
    conditional->third = no;
    conditional->category = yes->category;
    note_operand(r, conditional, no);
    return conditional;
}

Expr *initialise_node(Reader *r, Expr *place, Expr *value) {
    return new_node(r, EXPR_INITIALISE, value->at, r->world->void_type, place, value);
}

Expr *saved_value(Reader *r, Expr *value, Expr **saving) {
    *saving = materialised(r, value);
    return load_node(r, storage_node(r, value->at, (*saving)->variable));
}

Expr *typed(Reader *r, Expr *expr) {
    if (expr->kind == EXPR_BRACES)
        reject(r, expr->at, "a list in braces can't stand here");
    if (expr->kind != EXPR_OVERLOADS)
        return expr;
    if (!expr->id->found.count)
        fail_undeclared(r, expr->id);
    Function *function = overload_of_type(r, expr->id, NULL);
    if (!function && expr->id->found.items[0]->kind == ENTITY_PENDING)
        fail_again(r, expr->id->found.items[0]->pending->progress.error);
    if (!function)
        reject(r, expr->at, "'%s' names several functions, or a template", expr->id->symbol->text);
    return function_node(r, expr->at, function);
}

Expr *value_of(Reader *r, Expr *expr) {
    expr = typed(r, expr);
    const Type *type = expr->type;
    if (type->kind == TYPE_ARRAY || type->kind == TYPE_FUNCTION)
        return convert_node(r, address_node(r, materialised(r, expr)), decayed(r, type));
    if (expr->category == PRVALUE || type->kind == TYPE_VOID)
        return expr;
    return type->kind == TYPE_RECORD ? converted(r, expr, type->bare, false) : load_node(r, expr);
}

Expr *discarded(Reader *r, Expr *expr) {
    const Type *nothing = r->world->void_type;
    if (expr->kind == EXPR_OVERLOADS && expr->id->found.count)
        return new_node(r, EXPR_CONVERT, expr->at, nothing,
                        integer_node(r, expr->at, NUMBER_INT, 0), NULL);
    expr = typed(r, expr);
    if (expr->kind == EXPR_SEQUENCE)
        return sequence_node(r, expr->first, discarded(r, expr->second));
    if (expr->kind == EXPR_CONDITIONAL && expr->category != PRVALUE)
        return conditional_node(r, expr->at, expr->first, discarded(r, expr->second),
                                discarded(r, expr->third));
    if (expr->kind == EXPR_VARIABLE) /* `(void)x` is no use of x. */
        expr = integer_node(r, expr->at, NUMBER_INT, 0);
    if (expr->type->kind == TYPE_VOID && expr->category == PRVALUE)
        return expr;
    return new_node(r, EXPR_CONVERT, expr->at, nothing,
                    is_compound(expr->type) ? materialised(r, expr) : expr, NULL);
}
