/* Carries out implicit conversions, and binds references. */
#include "lang/cpp/expressions/expressions.h"

static noreturn void reject_conversion(Reader *r, const Expr *source, const Type *type,
                                       bool is_ambiguous) {
    reject(r, source->at,
           is_ambiguous ? "the conversion of %s to %s is ambiguous" : "%s can't be converted to %s",
           SPELL(r, source->type), SPELL(r, type));
}

void check_base_access(Reader *r, const Token *at, const Type *derived, const Type *base) {
    for (size_t i = 0;
         r->is_trying && derived->kind == TYPE_RECORD && i < derived->record->fields.count; i++) {
        const Field *field = derived->record->fields.items[i];
        if (!field->is_base || base_distance(r, field->type, base) < 0)
            continue;
        if (field->is_private && is_out_of_reach(r, derived->record))
            reject(r, at, "%s is a private base", SPELL(r, field->type));
        check_base_access(r, at, field->type, base);
    }
}

/* ---- Conversion functions ------------------------------------------------------------------- */

static bool is_hidden(Entities found, size_t count, const Entity *entity) {
    for (size_t i = 0; i < count && entity->kind == ENTITY_FUNCTION; i++)
        if (found.items[i]->kind == ENTITY_FUNCTION &&
            found.items[i]->function->type->base == entity->function->type->base)
            return true;
    return false;
}

Entities conversions_of(Reader *r, Record *record) {
    if (!try_complete(r, record->type))
        return (Entities){0};
    declare_closure_conversion(r, record);
    Entities found = find_declared(r, record->scope, r->world->conversion, NULL);
    size_t own = found.count;
    for (size_t i = 0; i < record->fields.count && record->fields.items[i]->is_base; i++) {
        Entities inherited = conversions_of(r, record->fields.items[i]->type->record);
        for (size_t e = 0; e < inherited.count; e++)
            if (!is_hidden(found, own, inherited.items[e]))
                ADD(r, found, inherited.items[e]);
    }
    return found;
}

static void consider_conversions(Reader *r, Choice *choice, const Type *to, bool is_direct) {
    Entities all = conversions_of(r, choice->object->type->record);
    for (size_t i = 0; i < all.count; i++) {
        const Entity *entity = all.items[i];
        Function *function = entity->kind == ENTITY_FUNCTION ? entity->function
                             : entity->kind == ENTITY_TEMPLATE
                                 ? deduce_conversion(r, entity->primary, to)
                                 : NULL;
        if (!function || !is_for_device(function))
            continue;
        Candidate candidate = {
            function, MAKE(r, Fit),
            fit_of(r, stand_in(r, choice->at, result_type(r, function)), to, true)};
        *candidate.fits = object_fit(r, choice->object, function);
        bool is_barred =
            function->marks & MARK_EXPLICIT && (!is_direct || candidate.result.rank != RANK_EXACT);
        if (candidate.result.rank != RANK_NONE && candidate.fits->rank != RANK_NONE && !is_barred)
            ADD(r, choice->viable, candidate);
    }
}

Function *find_user_conversion(Reader *r, Expr *value, const Type *to, bool is_direct,
                               bool *is_ambiguous) {
    const Type *target = referred(to);
    Choice choice = {value->at,           r->world->conversion,   .object = value,
                     .is_operator = true, .skips_explicit = true, .first_is_plain = true};
    bool takes_temporary = to->kind != TYPE_REFERENCE || target->cv == CV_CONST;
    if (target->kind == TYPE_RECORD && takes_temporary && try_complete(r, target) &&
        target->record->has_own_constructors)
        consider_constructors(r, &choice, target->record);
    if (value->type->kind == TYPE_RECORD)
        consider_conversions(r, &choice, to, is_direct);
    const Candidate *best = best_candidate(r, &choice);
    *is_ambiguous = choice.is_ambiguous;
    return best ? best->function : NULL;
}

static Expr *user_converted(Reader *r, Expr *source, const Type *to, bool is_direct) {
    bool is_ambiguous = false;
    Function *user = find_user_conversion(r, source, to, is_direct, &is_ambiguous);
    if (!user)
        reject_conversion(r, source, to, is_ambiguous);
    return user->role == ROLE_CONSTRUCTOR ? construction_node(r, source->at, referred(to)->record,
                                                              user, one_argument(r, source))
                                          : call_node(r, source->at, user, source, (Exprs){0});
}

Function *scalar_conversion(Reader *r, Expr *expr) {
    Entities all = conversions_of(r, expr->type->record);
    Choice choice = {expr->at, r->world->conversion, .object = expr};
    for (size_t i = 0; i < all.count; i++) {
        Function *function = all.items[i]->kind == ENTITY_FUNCTION ? all.items[i]->function : NULL;
        if (function && !(function->marks & MARK_EXPLICIT) && is_for_device(function) &&
            referred(result_type(r, function))->kind != TYPE_RECORD)
            consider(r, &choice, (Entities){&all.items[i], 1});
    }
    const Candidate *best = best_candidate(r, &choice);
    return best ? best->function : NULL;
}

Expr *as_scalar(Reader *r, Expr *expr) {
    expr = typed(r, expr);
    Function *conversion = expr->type->kind == TYPE_RECORD ? scalar_conversion(r, expr) : NULL;
    return conversion ? call_node(r, expr->at, conversion, expr, (Exprs){0}) : expr;
}

Expr *as_condition(Reader *r, Expr *expr) {
    return converted(r, typed(r, expr), number_of(r, NUMBER_BOOL), true);
}

/* ---- Scalars -------------------------------------------------------------------------------- */

static Expr *within_object(Reader *r, Expr *pointer, const Type *type) {
    Expr *conversion = new_node(r, EXPR_CONVERT, pointer->at, type->bare, pointer, NULL);
    conversion->keeps_shape = true;
    return conversion;
}

static Expr *shifted_object(Reader *r, Expr *pointer, const Type *type, int64_t bytes) {
    if (bytes > 0)
        return convert_node(
            r, address_node(r, base_of(r, dereference_node(r, pointer, LVALUE), type->base)), type);
    Expr *raw = within_object(r, pointer, pointer_type(r, number_of(r, NUMBER_CHAR)));
    return within_object(r,
                         scalar_binary(r, pointer->at, "+", raw,
                                       integer_node(r, pointer->at, NUMBER_LONG, (uint64_t)bytes)),
                         type);
}

Expr *shifted_pointer(Reader *r, Expr *pointer, const Type *type, int64_t bytes) {
    if (!bytes)
        return convert_node(r, pointer, type);
    if (pointer->kind == EXPR_ADDRESS || pointer == r->self)
        return shifted_object(r, pointer, type, bytes);
    Expr *saving;
    Expr *saved = saved_value(r, pointer, &saving);
    return sequence_node(r, discarded(r, saving),
                         conditional_node(r, pointer->at, as_condition(r, saved),
                                          shifted_object(r, saved, type, bytes),
                                          constant_node(r, pointer->at, type, 0)));
}

static Expr *to_scalar(Reader *r, Expr *source, const Type *type, bool is_direct) {
    if (source->kind == EXPR_OVERLOADS && type->kind == TYPE_POINTER &&
        type->base->kind == TYPE_FUNCTION) {
        Function *function = overload_of_type(r, source->id, type->base);
        source = function ? function_node(r, source->at, function) : source;
    }
    source = typed(r, source);
    if (source->type->kind == TYPE_RECORD)
        source = user_converted(r, source, type, is_direct);
    bool tests_null = is_direct && is_bool(type) && source->type->kind == TYPE_NULLPTR;
    if (source->type->bare != type && !tests_null &&
        fit_of(r, source, type, true).rank == RANK_NONE)
        reject_conversion(r, source, type, false);
    Expr *value = value_of(r, source);
    if (value->type->kind == TYPE_POINTER && type->kind == TYPE_POINTER &&
        base_distance(r, value->type->base, type->base) > 0) {
        check_base_access(r, value->at, value->type->base, type->base);
        return shifted_pointer(r, value, type,
                               (int64_t)base_offset(r, value->type->base, type->base));
    }
    return convert_node(r, value, type);
}

/* ---- References and classes ----------------------------------------------------------------- */

static Expr *bound_reference(Reader *r, Expr *source, const Type *type, bool is_direct) {
    const Type *target = type->base;
    source = out_of_braces(r, source, target);
    if (source->kind == EXPR_OVERLOADS)
        source =
            target->kind == TYPE_FUNCTION
                ? dereference_node(r, to_scalar(r, source, pointer_type(r, target), false), LVALUE)
                : typed(r, source);
    if (source->type && source->type->kind == TYPE_RECORD &&
        base_distance(r, source->type, target) < 0)
        source = user_converted(r, source, type, is_direct);
    bool is_related = source->type && base_distance(r, source->type, target) >= 0;
    bool takes_temporary = type->kind == TYPE_RVALUE_REFERENCE || target->cv == CV_CONST;
    if (is_related ? fit_of(r, source, type, true).rank == RANK_NONE : !takes_temporary)
        reject(r, source->at, "a reference of type %s can't be bound to this %s%s", SPELL(r, type),
               source->category == LVALUE ? "" : "temporary ", SPELL(r, source->type));
    /* An explicit constructor makes the temporary only if nothing else can. */
    if (!is_related || (is_bit_field_place(source) && takes_temporary))
        source = converted(r, source, target->bare,
                           is_direct && fit_of(r, source, target->bare, false).rank == RANK_NONE);
    Expr *place = materialised(r, source);
    check_base_access(r, place->at, place->type, target);
    if (target->kind == TYPE_RECORD)
        place = base_of(r, place, target);
    return convert_node(r, address_node(r, place), pointer_type(r, target));
}

/* An explicit copy constructor rules out a template that copies with no cast. */
static void check_implicit_copy(Reader *r, Expr *source, const Type *type) {
    require_complete(r, source->at, type);
    if (!type->record->has_own_constructors)
        return;
    Choice choice = {source->at, r->world->constructor, .arguments = one_argument(r, source),
                     .skips_explicit = true, .first_is_plain = true};
    consider_constructors(r, &choice, type->record);
    if (!choice.viable.count)
        reject_conversion(r, source, type, false);
}

static Expr *to_record(Reader *r, Expr *source, const Type *type, bool is_direct) {
    source = typed(r, source);
    if (source->category == PRVALUE && source->type->bare == type)
        return source->type == type ? source : retyped(r, source, type, PRVALUE);
    if (!is_direct && r->is_trying && base_distance(r, source->type, type) >= 0)
        check_implicit_copy(r, source, type);
    if (is_direct || base_distance(r, source->type, type) >= 0)
        return constructed(r, source->at, type, one_argument(r, source));
    return to_record(r, user_converted(r, source, type, false), type, true);
}

Expr *converted(Reader *r, Expr *source, const Type *type, bool is_direct) {
    if (is_reference(type))
        return bound_reference(r, source, type, is_direct);
    type = type->bare;
    if (source->kind == EXPR_BRACES)
        return from_braces(r, source, type, is_direct);
    if (type->kind == TYPE_RECORD)
        return to_record(r, source, type, is_direct);
    if (type->kind != TYPE_ARRAY)
        return to_scalar(r, source, type, is_direct);
    if (fills_array(source, type))
        return array_from_string(r, source, type);
    if (source->category != PRVALUE || !source->type || source->type->bare != type)
        reject(r, source->at, "an array takes its values in braces");
    return source;
}
