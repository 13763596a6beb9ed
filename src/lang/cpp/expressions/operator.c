/* Operators: the choice between overloaded ones and the language's own, and the conditional. */
#include "lang/cpp/expressions/expressions.h"

typedef struct Operation {
    const Token *at;
    const char *op;
    Expr *left, *right; /* `right` is null for a prefix operator */
    bool is_postfix;
    Expr *result;
} Operation;

static bool is_assignment(const char *op) {
    return op[strlen(op) - 1] == '=' && !is_one_of(op, "== != <= >=");
}

/* ---- The language's own --------------------------------------------------------------------- */

static Expr *subscript(Reader *r, const Operation *o) {
    Expr *base = typed(r, o->left);
    Expr *index = typed(r, o->right);
    if (index->type->kind == TYPE_RECORD)
        index = converted(r, index, number_of(r, NUMBER_LONG), false);
    bool is_first = decayed(r, base->type)->kind == TYPE_POINTER;
    if (!is_integral((is_first ? index : base)->type) ||
        decayed(r, (is_first ? base : index)->type)->kind != TYPE_POINTER)
        reject(r, o->at, "'[]' doesn't apply to %s and %s", SPELL(r, base->type),
               SPELL(r, index->type));
    bool is_expiring = base->type->kind == TYPE_ARRAY && base->category != LVALUE;
    return dereference_node(r, scalar_binary(r, o->at, "+", base, index),
                            is_expiring ? XVALUE : LVALUE);
}

static Expr *address_of(Reader *r, const Token *at, Expr *operand) {
    if (operand->kind == EXPR_OVERLOADS && operand->id->found.count &&
        !overload_of_type(r, operand->id, NULL))
        return operand;
    operand = typed(r, operand);
    if (operand->category != LVALUE)
        reject(r, at, "'&' needs a variable, and this is a temporary %s", SPELL(r, operand->type));
    return address_node(r, operand);
}

static void apply_own(Reader *r, void *user) {
    Operation *o = user;
    const char *op = o->op;
    if (equal(op, ",")) {
        o->result = sequence_node(r, discarded(r, o->left), typed(r, o->right));
        return;
    }
    if (!o->right && equal(op, "&")) {
        o->result = address_of(r, o->at, o->left);
        return;
    }
    bool tests = is_one_of(op, "! && ||");
    Operation plain = *o;
    plain.left = tests || equal(op, "=") ? o->left : as_scalar(r, o->left);
    plain.right = !o->right || tests || equal(op, "=") || o->right->kind == EXPR_BRACES
                      ? o->right
                      : as_scalar(r, o->right);
    if (equal(op, "++") || equal(op, "--"))
        o->result = scalar_step(r, o->at, op, plain.left, o->is_postfix);
    else if (!o->right)
        o->result = scalar_unary(r, o->at, op, plain.left);
    else if (*op == '[')
        o->result = subscript(r, &plain);
    else
        o->result = (is_assignment(op) ? scalar_assignment
                                       : scalar_binary)(r, o->at, op, plain.left, plain.right);
}

/* How well an operand suits the language's own operator. */
static Fit own_fit(Reader *r, const Operation *o, Expr *operand, const Expr *other) {
    const Type *type = decayed(r, operand->type);
    if (type->kind == TYPE_RECORD) {
        Function *conversion = scalar_conversion(r, operand);
        const Type *result = conversion ? result_type(r, conversion) : type;
        bool promotes = result->kind == TYPE_NUMBER && promoted_type(r, result) != result->bare &&
                        !is_one_of(o->op, "! && ||");
        return (Fit){RANK_USER, promotes ? RANK_PROMOTION : RANK_EXACT, conversion, .to = result};
    }
    bool compares_enums = type->kind == TYPE_ENUM && other && other->type->bare == type &&
                          is_one_of(o->op, "== != < > <= >=");
    return fit_of(r, operand,
                  is_arithmetic(type) && !compares_enums ? promotion_of(r, operand) : type, true);
}

/* ---- Overloaded ones ------------------------------------------------------------------------ */

static bool is_of_kind(const Expr *operand, TypeKind kind) {
    return operand && operand->type && operand->type->kind == kind;
}

/* With no class among the operands, only a function that takes one of their enums counts. */
static void keep_enum_takers(Choice *choice) {
    size_t kept = 0;
    for (size_t i = 0; i < choice->viable.count; i++) {
        const Candidate *candidate = &choice->viable.items[i];
        bool takes_enum = false;
        for (size_t a = 0; a <= choice->arguments.count; a++)
            takes_enum |= candidate->fits[a].rank == RANK_EXACT &&
                          referred(candidate->fits[a].to)->kind == TYPE_ENUM;
        if (takes_enum)
            choice->viable.items[kept++] = *candidate;
    }
    choice->viable.count = kept;
}

static void find_operators(Reader *r, const Operation *o, Choice *choice) {
    if (is_of_kind(o->left, TYPE_RECORD) && try_complete(r, o->left->type))
        consider(r, choice,
                 find_member(r, o->left->type->record->scope, choice->name, NULL, WANT_ANY));
    if (equal(o->op, "=") || *o->op == '[')
        return;
    Entities found = find_unqualified(r, choice->name, o->at, WANT_FREE);
    find_by_arguments(r, choice->name, r->scope->in_template ? NULL : o->at,
                      (Exprs){(Expr *[]){o->left, o->right}, o->right ? 2 : 1}, &found);
    consider(r, choice, found);
    if (!is_of_kind(o->left, TYPE_RECORD) && !is_of_kind(o->right, TYPE_RECORD))
        keep_enum_takers(choice);
}

static void consider_own(Reader *r, Operation *o, Choice *choice) {
    Reader inner = *r;
    const Candidate *first = &choice->viable.items[0];
    bool is_exact = choice->viable.count == 1 && first->fits[0].rank == RANK_EXACT &&
                    first->fits[choice->arguments.count].rank == RANK_EXACT &&
                    !(first->function->origin && is_of_kind(o->left, TYPE_ENUM));
    if (is_exact || equal(o->op, ",") || (!o->right && *o->op == '&') ||
        (o->right && !o->right->type) ||
        (is_of_kind(o->left, TYPE_RECORD) &&
         (equal(o->op, "=") || !conversions_of(r, o->left->type->record).count)) ||
        !attempt_step(&inner, apply_own, o))
        return;
    Fit *fits = ARENA_ARRAY(&r->unit->arena, Fit, 2);
    fits[0] = own_fit(r, o, o->left, o->right);
    if (o->right)
        fits[1] = own_fit(r, o, o->right, o->left);
    ADD(r, choice->viable, (Candidate){NULL, fits});
}

/* C++17 evaluates the right side of an assignment first, even where that is a call. */
static Expr *call_operator_function(Reader *r, const Operation *o, const Choice *choice,
                                    Function *function) {
    Exprs arguments = takes_object(function) ? (Exprs){0} : one_argument(r, o->left);
    if (choice->arguments.count)
        ADD(r, arguments, choice->arguments.items[0]);
    Expr *result =
        call_node(r, o->at, function, takes_object(function) ? o->left : NULL, arguments);
    Expr *call = result->kind == EXPR_DEREFERENCE ? result->first : result;
    if (call->kind == EXPR_CALL)
        call->is_reversed = is_assignment(o->op);
    return result;
}

/* Whether its class converts to several kinds of number, as a half does. */
static bool has_many_values(Reader *r, Expr *operand) {
    if (!is_of_kind(operand, TYPE_RECORD) || scalar_conversion(r, operand))
        return false;
    Entities all = conversions_of(r, operand->type->record);
    size_t count = 0;
    for (size_t i = 0; i < all.count; i++) {
        const Entity *entity = all.items[i];
        count += entity->kind == ENTITY_FUNCTION && is_for_device(entity->function) &&
                 !(entity->function->marks & MARK_EXPLICIT) &&
                 result_type(r, entity->function)->kind == TYPE_NUMBER;
    }
    return count > 1;
}

static void warn_of_mixing(Reader *r, const Operation *o, const Expr *operand, const Type *to) {
    if (!r->is_trying && !r->is_unevaluated && !is_built_in(o->at))
        warn_at(r->unit, o->at,
                "CUDA refuses this '%s' as ambiguous; here the %s is first converted to %s", o->op,
                SPELL(r, operand->type->bare), SPELL(r, to->bare));
}

/* In `half * float`, the language's own operator suits the number better than the half's does. */
static void warn_if_number_converts(Reader *r, const Operation *o, const Function *function) {
    if (!is_one_of(o->op, "+ - * / == != < > <= >=") || !o->right)
        return;
    bool is_left = is_of_kind(o->left, TYPE_NUMBER);
    Expr *number = is_left ? o->left : o->right;
    if (!is_of_kind(number, TYPE_NUMBER) || !has_many_values(r, is_left ? o->right : o->left))
        return;
    Types parameters = function->type->list;
    const Type *to = referred(parameters.items[is_left ? 0 : parameters.count - 1]);
    if (to->kind == TYPE_RECORD)
        warn_of_mixing(r, o, number, to);
}

static Expr *apply(Reader *r, Operation o) {
    bool has_class = is_of_kind(o.left, TYPE_RECORD) || is_of_kind(o.right, TYPE_RECORD);
    if (!has_class && !is_of_kind(o.left, TYPE_ENUM) && !is_of_kind(o.right, TYPE_ENUM)) {
        apply_own(r, &o);
        return o.result;
    }
    Choice choice = {o.at, operator_symbol(r, o.op), .object = o.left, .is_operator = true};
    if (o.right || o.is_postfix)
        ADD(r, choice.arguments, o.right ? o.right : integer_node(r, o.at, NUMBER_INT, 0));
    find_operators(r, &o, &choice);
    if (!choice.viable.count) {
        Reader inner = *r;
        bool has_excuse = choice.broken || (equal(o.op, "=") && is_of_kind(o.left, TYPE_RECORD));
        if (!has_excuse)
            apply_own(r, &o);
        else if (!attempt_step(&inner, apply_own, &o))
            reject_choice(r, &choice);
        if (o.right && is_one_of(o.op, "+= -= *= /=") && is_of_kind(o.left, TYPE_NUMBER) &&
            !is_floating(o.left->type) && has_many_values(r, o.right))
            warn_of_mixing(r, &o, o.right, o.left->type);
        return o.result;
    }
    consider_own(r, &o, &choice);
    Function *function = chosen_function(r, &choice);
    if (!function)
        return o.result;
    warn_if_number_converts(r, &o, function);
    return call_operator_function(r, &o, &choice, function);
}

Expr *build_unary(Reader *r, const Token *at, const char *op, Expr *operand) {
    return apply(r, (Operation){at, op, operand});
}

Expr *build_postfix(Reader *r, const Token *at, Expr *operand) {
    return apply(r, (Operation){at, spelling(at), operand, .is_postfix = true});
}

Expr *build_binary(Reader *r, const Token *at, const char *op, Expr *left, Expr *right) {
    return apply(r, (Operation){at, op, left, right});
}

/* ---- The conditional ------------------------------------------------------------------------ */

/* Two places of one type, or of a class and its base, stay places. Null for any others. */
static Expr *choose_place(Reader *r, const Token *at, Expr *test, Expr *yes, Expr *no) {
    if (yes->category == PRVALUE || yes->category != no->category)
        return NULL;
    const Type *base = base_distance(r, yes->type, no->type) >= 0   ? no->type
                       : base_distance(r, no->type, yes->type) >= 0 ? yes->type
                                                                    : NULL;
    if (!base)
        return NULL;
    const Type *type = with_cv(r, base, yes->type->cv | no->type->cv);
    return retyped(r, conditional_node(r, at, test, base_of(r, yes, base), base_of(r, no, base)),
                   type, yes->category);
}

/* A branch that a constant rules out is dropped, as in dead.c. */
static Expr *choose_value(Reader *r, const Token *at, Expr *test, Expr *yes, Expr *no) {
    if (test->kind != EXPR_CONSTANT)
        return conditional_node(r, at, test, yes, no);
    Expr *value = retyped(r, test->bits ? yes : no, yes->type, PRVALUE);
    value->is_literal = false;
    return value;
}

/* The type that both branches become, where one is a class. */
static const Type *common_class(Reader *r, const Token *at, Expr **yes, Expr **no) {
    const Type *a = decayed(r, (*yes)->type);
    const Type *b = decayed(r, (*no)->type);
    bool forth = a == b || fit_of(r, *yes, b, false).rank != RANK_NONE;
    bool back = a != b && fit_of(r, *no, a, false).rank != RANK_NONE;
    if (forth && back)
        reject(r, at, "the branches, %s and %s, convert to each other", SPELL(r, a), SPELL(r, b));
    if (forth || back)
        return forth ? b : a;
    *yes = as_scalar(r, *yes);
    *no = as_scalar(r, *no);
    return NULL;
}

Expr *build_conditional(Reader *r, const Token *at, Expr *test, Expr *yes, Expr *no) {
    test = as_condition(r, test);
    yes = typed(r, yes);
    no = typed(r, no);
    Expr *place = choose_place(r, at, test, yes, no);
    if (place)
        return place;
    if (yes->type->kind == TYPE_VOID && no->type->kind == TYPE_VOID)
        return choose_value(r, at, test, yes, no);
    const Type *type = yes->type->kind == TYPE_RECORD || no->type->kind == TYPE_RECORD
                           ? common_class(r, at, &yes, &no)
                           : NULL;
    const Type *a = decayed(r, yes->type);
    const Type *b = decayed(r, no->type);
    if (!type)
        type = a == b ? a
               : is_arithmetic(a) && is_arithmetic(b)
                   ? common_number(r, promotion_of(r, yes), promotion_of(r, no))
                   : common_pointer(r, yes, no);
    if (!type)
        reject(r, at, "the branches have no common type: %s and %s", SPELL(r, a), SPELL(r, b));
    Expr *value =
        choose_value(r, at, test, converted(r, yes, type, false), converted(r, no, type, false));
    if (type->kind == TYPE_RECORD && a == b)
        value->type = with_cv(r, type, yes->type->cv | no->type->cv);
    return value;
}
