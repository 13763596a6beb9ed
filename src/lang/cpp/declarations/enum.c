/* Enums. */
#include "lang/cpp/expressions/expressions.h"

typedef struct Extremes {
    int64_t lowest;
    uint64_t highest;
} Extremes;

static bool holds_range(const Type *type, Extremes range) {
    Scalar scalar = scalar_behind(type);
    uint64_t highest =
        UINT64_MAX >> (64 - 8 * bytes_of_type(type) + scalar_is_signed_integer(scalar));
    return range.highest <= highest &&
           range.lowest >= (scalar_is_signed_integer(scalar) ? -(int64_t)highest - 1 : 0);
}

/* As for gcc: the enum is unsigned unless a value is negative, and it computes as an int if it can.
 */
static void choose_types(Reader *r, Enumeration *enumeration, Extremes range, bool is_packed) {
    static const Number sizes[][2] = {{NUMBER_UNSIGNED_CHAR, NUMBER_SIGNED_CHAR},
                                      {NUMBER_UNSIGNED_SHORT, NUMBER_SHORT},
                                      {NUMBER_UNSIGNED, NUMBER_INT},
                                      {NUMBER_UNSIGNED_LONG, NUMBER_LONG}};
    size_t size = is_packed ? 0 : 2;
    while (size < 3 && !holds_range(number_of(r, sizes[size][range.lowest < 0]), range))
        size++;
    enumeration->underlying = number_of(r, sizes[size][range.lowest < 0]);
    Number promoted = NUMBER_INT;
    while (promoted < NUMBER_UNSIGNED_LONG && !holds_range(number_of(r, promoted), range))
        promoted++;
    enumeration->promoted = number_of(r, promoted);
}

/* Until the closing brace, an enumerator has the type of its value. */
static const Type *next_value(Reader *r, const Enumeration *enumeration, const Type *previous) {
    const Type *fixed = enumeration->is_fixed ? enumeration->underlying : NULL;
    if (take(r, "=")) {
        const Type *value = read_constant(r, NULL);
        if (!is_integral(value->base) && value->base->kind != TYPE_ENUM)
            reject(r, r->next, "an enumerator's value must be an integer");
        const Type *type = fixed                            ? fixed
                           : value->base->kind == TYPE_ENUM ? value->base->enumeration->promoted
                                                            : value->base;
        return value_argument(
            r, type,
            bits_converted(scalar_behind(value->base), scalar_behind(type), value->length));
    }
    if (!previous)
        return value_argument(r, fixed ? fixed : number_of(r, NUMBER_INT), 0);
    uint64_t bits = previous->length + 1;
    bool fits = fixed || bits_converted(SCALAR_U64, scalar_behind(previous->base), bits) == bits;
    return value_argument(r, fits ? previous->base : number_of(r, NUMBER_LONG), bits);
}

/* enumerators: "{" (name attributes ("=" constant)?),* "}" */
static void read_enumerators(Reader *r, const Type *type, Attributes *attributes) {
    Enumeration *enumeration = type->enumeration;
    Reader inner = *r;
    Entities all = {0};
    Extremes range = {0};
    const Type *value = NULL;
    inner.scope = enumeration->scope;
    inner.angle_ends = false;
    require(&inner, "{");
    for (bool more = true; more && !is(inner.next, "}"); more = take(&inner, ",")) {
        const Token *name = require_name(&inner);
        inner.next = past_attributes(r, inner.next);
        value = next_value(&inner, enumeration, value);
        if (scalar_is_signed_integer(scalar_behind(value->base)) && (int64_t)value->length < 0)
            range.lowest =
                (int64_t)value->length < range.lowest ? (int64_t)value->length : range.lowest;
        else if (value->length > range.highest)
            range.highest = value->length;
        Entity entity = {ENTITY_VALUE, name, .type = value};
        ADD(r, all, add_entity(r, inner.scope, name->symbol, entity));
        if (!enumeration->is_scoped)
            ADD(r, all, add_entity(r, home_of(r->scope), name->symbol, entity));
    }
    require(&inner, "}");
    r->next = inner.next;
    if (word_of(r->next) == WORD_ATTRIBUTE)
        read_attributes(r, attributes);
    if (attributes->alignment)
        refuse_construct(r, r->next, "an enum with an alignment of its own");
    enumeration->has_negatives = range.lowest < 0;
    if (!enumeration->is_fixed)
        choose_types(r, enumeration, range, attributes->is_packed);
    for (size_t i = 0; i < all.count; i++)
        all.items[i]->type = value_argument(r, type, all.items[i]->type->length);
}

static const Type *declare_enum(Reader *r, const Token *name, bool is_scoped,
                                const Type *underlying) {
    Scope *home = home_of(r->scope);
    Entities known = name ? find_declared(r, home, name->symbol, name) : (Entities){0};
    for (size_t i = 0; i < known.count; i++)
        if (known.items[i]->is_tag && known.items[i]->type->kind == TYPE_ENUM &&
            (!known.items[i]->at || is_built_in(known.items[i]->at) == is_built_in(name)))
            return known.items[i]->type;
    Enumeration *enumeration = MAKE(r, Enumeration);
    const Type *base = underlying ? underlying->bare : number_of(r, NUMBER_INT);
    *enumeration = (Enumeration){name ? spelling(name) : NULL,
                                 new_scope(r, SCOPE_ENUM, r->scope),
                                 base,
                                 promoted_type(r, base),
                                 is_scoped,
                                 underlying || is_scoped};
    const Type *type = type_like(r, (Type){TYPE_ENUM, .enumeration = enumeration});
    if (name)
        add_entity(r, home, name->symbol,
                   (Entity){ENTITY_TYPE, name, .is_tag = true, .type = type});
    return type;
}

/* enum: "enum" ("class" | "struct")? attributes name? (":" type)? enumerators? */
const Type *read_enum_specifier(Reader *r) {
    const Token *keyword = r->next++;
    bool is_scoped = take(r, "class") || take(r, "struct");
    Attributes attributes = {0};
    read_attributes(r, &attributes);
    if (!record_body(r, keyword) && !is(r->next + 1, ":") && !(is_scoped && is(r->next + 1, ";"))) {
        const Token *name = r->next;
        Entities found = is_plain_name(name) && !is(name + 1, "::")
                             ? find_unqualified(r, r->next++->symbol, name, WANT_TYPE)
                             : read_id(r).found;
        if (!found.count || found.items[0]->kind != ENTITY_TYPE)
            refuse_unknown_name(r, name, spelling(name));
        return found.items[0]->type;
    }
    const Token *name = is_plain_name(r->next) ? r->next++ : NULL;
    if (is(r->next, "::"))
        refuse_construct(r, name, "an enum that is defined outside of its scope");
    const Type *underlying = take(r, ":") ? read_specifiers(r).type : NULL;
    if (underlying && (underlying->kind != TYPE_NUMBER || is_floating(underlying)))
        reject(r, keyword, "an enum's type must be an integer");
    const Type *type = declare_enum(r, name, is_scoped, underlying);
    if (is(r->next, "{"))
        read_enumerators(r, type, &attributes);
    return type;
}
