/* The ways to make an object: by default, empty, from arguments, and from braces. */
#include "lang/cpp/expressions/expressions.h"

Expr *new_list(Reader *r, const Token *at, const Type *type) {
    require_complete(r, at, type);
    return new_node(r, EXPR_LIST, at, type->bare, NULL, NULL);
}

void add_part(Reader *r, Expr *list, Part part) {
    ADD(r, list->parts, part);
    note_operand(r, list, part.value);
}

/* An array whose elements are each built by `element`. */
static Expr *filled_array(Reader *r, const Token *at, const Type *type, Expr *element) {
    return element->kind == EXPR_ZERO ? retyped(r, element, type->bare, PRVALUE)
                                      : new_node(r, EXPR_LIST, at, type->bare, element, NULL);
}

/* A null pointer's bits depend on where it would point, so each is set on its own. */
Expr *zero_value(Reader *r, const Token *at, const Type *type) {
    if (!is_compound(type))
        return constant_node(r, at, stored_type(r, type), 0);
    require_complete(r, at, type);
    Expr *zero = new_node(r, EXPR_ZERO, at, type->bare, NULL, NULL);
    if (!type_holds_pointers(type))
        return zero;
    if (type->kind == TYPE_ARRAY)
        return filled_array(r, at, type, zero_value(r, at, type->base));
    Expr *pointers = new_list(r, at, type);
    for (size_t i = 0; i < type->record->fields.count && !(i && type->record->is_union); i++) {
        const Field *field = type->record->fields.items[i];
        if (type_holds_pointers(field->type))
            add_part(r, pointers, (Part){field, zero_value(r, at, field->type)});
    }
    return new_node(r, EXPR_OVERLAY, at, type->bare, zero, pointers);
}

Expr *default_member_value(Reader *r, const Field *field, Expr *self) {
    Reader inner = reader_at(r, field->initialiser.first, field->initialiser.scope);
    const Type *type = field->type;
    inner.function = r->function;
    inner.self = self;
    inner.is_unevaluated = r->is_unevaluated;
    nest(&inner);
    return read_initialiser(&inner, field->at, &type);
}

Part default_part(Reader *r, const Token *at, const Field *field) {
    if (!field->initialiser.first)
        return (Part){field, default_value(r, at, field->type)};
    Expr *whole =
        new_node(r, EXPR_DESTINATION, at, pointer_type(r, field->owner->type), NULL, NULL);
    return (Part){field, default_member_value(r, field, whole), true};
}

Expr *construction_node(Reader *r, const Token *at, Record *record, Function *constructor,
                        Exprs arguments) {
    if (constructor->owner == record)
        return call_node(r, at, constructor, NULL, arguments);
    Expr *list = new_list(r, at, record->type); /* It is one of a base's, taken over by `using`. */
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        bool is_it = field->is_base && base_distance(r, field->type, constructor->owner->type) >= 0;
        add_part(r, list,
                 is_it ? (Part){field, construction_node(r, at, field->type->record, constructor,
                                                         arguments)}
                       : default_part(r, at, field));
    }
    return list;
}

static Function *choose_constructor(Reader *r, const Token *at, Record *record, Exprs arguments) {
    Choice choice = {at, r->world->constructor, .arguments = arguments};
    consider_constructors(r, &choice, record);
    if (!choice.viable.count && !choice.broken && !arguments.count)
        reject(r, at, "%s has no default constructor", SPELL(r, record->type));
    Function *chosen = chosen_function(r, &choice);
    Types taken = chosen->type->list;
    if (arguments.count == 1 && taken.count && taken.items[0]->bare == record->type)
        reject(r, at, "a copy constructor of %s must take a reference", SPELL(r, record->type));
    return chosen;
}

void warn_of_host_constructor(Reader *r, const Token *at, const Record *record) {
    if (!r->is_trying && !r->is_unevaluated)
        warn_at(r->unit, is_built_in(at) ? record->at : at,
                "the constructor of %s is for the host only, so it doesn't run; mark it __device__",
                SPELL(r, record->type));
}

Expr *default_value(Reader *r, const Token *at, const Type *type) {
    if (is_reference(type))
        reject(r, at, "a reference needs an initialiser");
    require_complete(r, at, type->kind == TYPE_ARRAY ? type->base : type);
    /* nvcc lets a variable that is no thread's own have an empty constructor of the host's. */
    const Type *element = innermost(type);
    const Record *unbuilt = element->kind == TYPE_RECORD ? element->record->left_unbuilt : NULL;
    if (unbuilt && (r->function || unbuilt->has_busy_default))
        warn_of_host_constructor(r, at, unbuilt);
    const unsigned plain = TRIVIAL_DEFAULT | HAS_DEFAULT;
    if ((abilities_of(type) & plain) == plain)
        return NULL;
    if (type->kind == TYPE_ARRAY)
        return filled_array(r, at, type, default_value(r, at, type->base));
    return construction_node(r, at, type->record,
                             choose_constructor(r, at, type->record, (Exprs){0}), (Exprs){0});
}

Expr *empty_value(Reader *r, const Token *at, const Type *type) {
    if (is_reference(type))
        reject(r, at, "a reference needs an initialiser");
    if (type->kind == TYPE_ARRAY)
        return filled_array(r, at, type, empty_value(r, at, type->base));
    Expr *built = type->kind == TYPE_RECORD ? default_value(r, at, type) : NULL;
    if (built && (built->kind != EXPR_CALL || !built->function->is_defaulted))
        return built;
    Expr *zero = zero_value(r, at, type);
    return built ? new_node(r, EXPR_OVERLAY, at, type->bare, zero, built) : zero;
}

Expr *constructed(Reader *r, const Token *at, const Type *type, Exprs arguments) {
    if (!arguments.count)
        return empty_value(r, at, type);
    Expr *only = arguments.count == 1 ? arguments.items[0] : NULL;
    if (type->kind != TYPE_RECORD && !only)
        reject(r, at, "%s takes one value", SPELL(r, type));
    if (type->kind != TYPE_RECORD)
        return converted(r, only, type, true);
    require_complete(r, at, type);
    Record *record = type->record;
    if (only && only->type && only->type->bare == type->bare) {
        const unsigned plain = TRIVIAL_COPY | HAS_COPY;
        if (only->category == PRVALUE)
            return retyped(r, only, type->bare, PRVALUE);
        if (!record->has_own_constructors && (record->abilities & plain) == plain)
            return load_node(r, only);
    }
    /* An explicit conversion function may make the class too. */
    bool is_ambiguous;
    Function *conversion = only && only->type && only->type->kind == TYPE_RECORD &&
                                   !record->has_own_constructors &&
                                   base_distance(r, only->type, type) < 0
                               ? find_user_conversion(r, only, type->bare, true, &is_ambiguous)
                               : NULL;
    if (conversion)
        return converted(r, call_node(r, at, conversion, only, (Exprs){0}), type, true);
    return construction_node(r, at, record, choose_constructor(r, at, record, arguments),
                             arguments);
}

/* ---- Braces --------------------------------------------------------------------------------- */

static bool takes_initializer_list(const Function *constructor) {
    return constructor->type->list.count &&
           initializer_list_element(referred(constructor->type->list.items[0]));
}

Function *constructor_for_braces(Reader *r, Choice *choice, Expr *braces, Record *record) {
    Exprs elements = braces->arguments;
    Entities all = find_declared(r, record->scope, r->world->constructor, NULL);
    *choice = (Choice){braces->at, r->world->constructor, .arguments = one_argument(r, braces)};
    for (size_t i = 0; i < all.count && (elements.count || !(record->abilities & HAS_DEFAULT));
         i++) {
        const Entity *entity = all.items[i];
        if (entity->kind != ENTITY_PENDING &&
            takes_initializer_list(entity->kind == ENTITY_FUNCTION ? entity->function
                                                                   : entity->primary->prototype))
            consider(r, choice, (Entities){&all.items[i], 1});
    }
    if (!choice->viable.count) {
        *choice = (Choice){braces->at, r->world->constructor, .arguments = elements,
                           .copies_plainly =
                               elements.count == 1 && elements.items[0]->kind == EXPR_BRACES};
        consider_constructors(r, choice, record);
    }
    const Candidate *best = best_candidate(r, choice);
    return best ? best->function : NULL;
}

/* Its two fields are a pointer to a temporary array, and the array's length. */
static Expr *initializer_list_from(Reader *r, Expr *braces, const Type *type) {
    const Type *element = with_cv(r, initializer_list_element(type), CV_CONST);
    size_t count = braces->arguments.count;
    Expr *list = new_list(r, braces->at, type);
    Field **fields = type->record->fields.items;
    Expr *start = count
                      ? value_of(r, aggregate_from(r, braces, array_type(r, element, count, false)))
                      : zero_value(r, braces->at, fields[0]->type);
    add_part(r, list, (Part){fields[0], convert_node(r, start, fields[0]->type)});
    add_part(r, list, (Part){fields[1], constant_node(r, braces->at, fields[1]->type, count)});
    return list;
}

static bool holds_constant(const Type *type, const Expr *integer) {
    Scalar from = scalar_behind(integer->type);
    Scalar to = scalar_behind(type);
    uint64_t bits = bits_converted(from, to, integer->bits);
    bool flips = !is_floating(type) && (int64_t)(bits | integer->bits) < 0 &&
                 scalar_is_signed_integer(from) != scalar_is_signed_integer(to);
    return !flips && bits_converted(to, from, bits) == integer->bits;
}

/* Whether a constant, or some values of another number's type, would be lost. */
static bool is_narrowing(const Expr *value, const Type *to) {
    const Type *from = value->type;
    if (!from || from->kind != TYPE_NUMBER || to->kind != TYPE_NUMBER || from->bare == to->bare)
        return false;
    if (is_floating(from) && !is_floating(to))
        return true;
    if (value->kind == EXPR_CONSTANT)
        return !is_floating(from) && !holds_constant(to, value);
    if (is_floating(to))
        return !is_floating(from) || from->number > to->number;
    bool was_signed = scalar_is_signed_integer(scalar_behind(from));
    bool is_signed = scalar_is_signed_integer(scalar_behind(to));
    return !is_bool(from) && (is_bool(to) || was_signed > is_signed ||
                              bytes_of_type(to) < bytes_of_type(from) + (was_signed != is_signed));
}

Expr *from_braces(Reader *r, Expr *braces, const Type *type, bool is_direct) {
    Exprs elements = braces->arguments;
    Expr *only = elements.count == 1 && !elements.items[0]->designator ? elements.items[0] : NULL;
    if (type->kind == TYPE_ARRAY)
        return only && fills_array(only, type) ? array_from_string(r, only, type)
                                               : aggregate_from(r, braces, type);
    if (type->kind != TYPE_RECORD) {
        if (elements.count > 1)
            reject(r, braces->at, "%s takes one value", SPELL(r, type));
        if (only && r->is_trying && is_narrowing(only, type))
            reject(r, only->at, "braces can't narrow %s to %s", SPELL(r, only->type),
                   SPELL(r, type));
        bool makes_enum =
            only && is_direct && type->kind == TYPE_ENUM && type->enumeration->is_fixed;
        return makes_enum ? build_cast(r, braces->at, "static_cast", type, only)
               : only     ? converted(r, only, type, is_direct)
                          : zero_value(r, braces->at, type);
    }
    require_complete(r, braces->at, type);
    if (initializer_list_element(type) && !(only && only->type && only->type->bare == type))
        return initializer_list_from(r, braces, type);
    if (type->record->is_aggregate)
        return only && only->type && base_distance(r, only->type, type) >= 0
                   ? converted(r, only, type, is_direct)
                   : aggregate_from(r, braces, type);
    if (!elements.count && type->record->abilities & HAS_DEFAULT)
        return empty_value(r, braces->at, type);
    Choice choice;
    Function *constructor = constructor_for_braces(r, &choice, braces, type->record);
    if (!constructor)
        reject_choice(r, &choice);
    if (only && only->category == PRVALUE && only->type && only->type->bare == type &&
        !takes_initializer_list(constructor))
        return only;
    return construction_node(r, braces->at, type->record, constructor, choice.arguments);
}

/* ---- Lifetimes ------------------------------------------------------------------------------ */

static void extend_place(Expr *place) {
    while (place->kind == EXPR_FIELD)
        place = place->first;
    if (place->kind == EXPR_DEREFERENCE)
        extend_temporaries(place->first);
    if (place->kind == EXPR_TEMPORARY) {
        place->is_extended = true;
        extend_temporaries(place->first);
    }
}

void extend_temporaries(Expr *value) {
    if (value->kind == EXPR_ADDRESS)
        extend_place(value->first);
    if (value->kind == EXPR_SEQUENCE || value->kind == EXPR_CONDITIONAL ||
        value->kind == EXPR_OVERLAY)
        extend_temporaries(value->second);
    if (value->kind == EXPR_CONDITIONAL)
        extend_temporaries(value->third);
    if ((value->kind == EXPR_CONVERT && value->keeps_shape) || value->kind == EXPR_OFFSET)
        extend_temporaries(value->first);
    for (size_t i = 0; value->kind == EXPR_LIST && i < value->parts.count; i++) {
        const Part *part = &value->parts.items[i];
        const Type *type = part->field ? part->field->type : value->type->base;
        if (part->value && (type->kind != TYPE_POINTER || initializer_list_element(value->type)))
            extend_temporaries(part->value);
    }
}
