/* What compilers have built in for the standard library: type traits, offsetof and the like. */
#include "lang/cpp/expressions/expressions.h"

/* ---- Traits of one type --------------------------------------------------------------------- */

static bool has_abilities(const Type *type, unsigned abilities) {
    return !is_reference(type) && type->kind != TYPE_VOID && type->kind != TYPE_FUNCTION &&
           (abilities_of(type) & abilities) == abilities;
}

static bool has_standard_layout(const Type *type) {
    type = innermost(type);
    if (type->kind != TYPE_RECORD)
        return has_abilities(type, 0);
    size_t parts_with_data = 0;
    const Field *first = NULL;
    for (size_t i = 0; i < type->record->fields.count; i++) {
        const Field *field = type->record->fields.items[i];
        first = first || field->is_base ? first : field;
        parts_with_data += field->is_base ? !field->type->record->is_empty : field == first;
        if (!has_standard_layout(field->type) || (first && field->is_private != first->is_private))
            return false;
    }
    return parts_with_data <= 1;
}

/* -1 if there is no such trait. `name` is without its "__is_". */
static int trait_of(Reader *r, const Token *at, const char *name, const Type *type) {
    const unsigned copyable = TRIVIAL_COPY | TRIVIAL_ASSIGNMENT | TRIVIAL_DESTRUCTION;
    const Record *record = type->kind == TYPE_RECORD ? type->record : NULL;
    if (equal(name, "enum"))
        return type->kind == TYPE_ENUM;
    if (equal(name, "class") || equal(name, "union"))
        return record && (record->origin ? is(record->origin->forms.items[0]->start, "union")
                                         : record->is_union) == (*name == 'u');
    if (innermost(type)->kind == TYPE_RECORD)
        require_complete(r, at, innermost(type));
    if (is_one_of(name, "polymorphic abstract"))
        return false; /* A class with a virtual function has been refused. */
    if (equal(name, "empty"))
        return record && record->is_empty && !record->is_union;
    if (equal(name, "final"))
        return record && record->is_final;
    if (equal(name, "aggregate"))
        return record ? record->is_aggregate : type->kind == TYPE_ARRAY;
    if (equal(name, "trivially_copyable"))
        return has_abilities(type, copyable);
    if (equal(name, "trivially_destructible") || equal(name, "trivial_destructor"))
        return is_reference(type) || has_abilities(type, TRIVIAL_DESTRUCTION);
    if (equal(name, "standard_layout"))
        return has_standard_layout(type);
    if (equal(name, "trivial") || equal(name, "pod"))
        return has_abilities(type, copyable | TRIVIAL_DEFAULT) &&
               (*name == 't' || has_standard_layout(type));
    return -1;
}

/* ---- Traits of an operation ----------------------------------------------------------------- */

typedef struct Trial {
    const char *name;
    Types types;
    bool has_calls;
} Trial;

static Expr *declared_value(Reader *r, const Type *type) {
    return stand_in(r, r->next, reference_type(r, type, TYPE_RVALUE_REFERENCE));
}

/* A reader with the access that the class's own members have. */
static Reader inside(const Reader *r, const Record *record) {
    Reader inner = *r;
    inner.scope = record->scope;
    nest(&inner);
    return inner;
}

void check_destructor(Reader *r, const Type *type) {
    Record *record = innermost(type)->kind == TYPE_RECORD ? innermost(type)->record : NULL;
    Entities found =
        record ? find_declared(r, record->scope, r->world->destructor, NULL) : (Entities){0};
    for (size_t i = 0; i < found.count; i++) {
        Function *destructor =
            found.items[i]->kind == ENTITY_FUNCTION ? found.items[i]->function : NULL;
        if (!destructor)
            continue;
        call_node(r, r->next, destructor,
                  stand_in(r, r->next, reference_type(r, record->type, TYPE_REFERENCE)),
                  (Exprs){0});
        Reader inner = inside(r, record);
        for (size_t f = 0; f < record->fields.count && destructor->is_defaulted && !record->holder;
             f++)
            check_destructor(&inner, record->fields.items[f]->type);
        if (record->is_union && destructor->is_defaulted && !destructor->is_trivial &&
            !record->holder)
            reject(r, r->next, "a union doesn't know which member to destroy");
    }
}

/* An object that is made from nothing, or from another of its class. */
typedef struct Making {
    const Type *type;
    const Type *source; /* a reference, or null */
} Making;

static void check_constructor(Reader *r, Making making);

/* A defaulted constructor is deleted unless each part can be made as the whole is. */
static void check_parts(Reader *r, void *user) {
    const Making *whole = user;
    const Record *record = whole->type->record;
    const Type *source = whole->source;
    Reader inner = inside(r, record);
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        const Type *type = innermost(field->type);
        if (!source && field->initialiser.first)
            continue;
        bool is_trivial = abilities_of(type) & (source ? TRIVIAL_COPY : TRIVIAL_DEFAULT);
        if ((record->is_union && !is_trivial) ||
            (source ? type->kind == TYPE_RVALUE_REFERENCE && source->kind == TYPE_REFERENCE
                    : type->cv & CV_CONST && is_trivial))
            reject(r, r->next, "a member can't be made");
        unsigned cv = source && !field->is_mutable ? source->base->cv : 0;
        if (type->kind == TYPE_RECORD)
            check_constructor(
                &inner,
                (Making){type,
                         source ? reference_type(r, with_cv(r, type, cv), source->kind) : NULL});
    }
}

static void check_constructor(Reader *r, Making making) {
    Record *record = making.type->record;
    Exprs arguments =
        making.source ? one_argument(r, declared_value(r, making.source)) : (Exprs){0};
    Choice choice = {r->next, r->world->constructor, .arguments = arguments};
    consider_constructors(r, &choice, record);
    Function *constructor = chosen_function(r, &choice);
    construction_node(r, r->next, record, constructor, arguments);
    Reader inner = *r;
    if (!constructor->is_defaulted || attempt_step(&inner, check_parts, &making))
        return;
    if (!making.source || making.source->kind == TYPE_REFERENCE)
        reject(r, r->next, "the constructor is deleted");
    /* A copy stands in for a defaulted move that is deleted. */
    making.source = reference_type(r, with_cv(r, record->type, CV_CONST), TYPE_REFERENCE);
    check_constructor(r, making);
}

/* What `constructed` lets pass, since valid code never meets it. */
static void check_lifetime(Reader *r, Types types) {
    const Type *type = innermost(types.items[0]);
    const Type *source =
        types.count == 2 ? reference_type(r, types.items[1], TYPE_RVALUE_REFERENCE) : NULL;
    check_destructor(r, type);
    if (type->kind == TYPE_RECORD &&
        (types.count == 1 || (source && source->base->bare == type->bare)))
        check_constructor(r, (Making){type, source});
}

static void try_operation(Reader *r, void *user) {
    Trial *trial = user;
    const Type *const *types = trial->types.items;
    Exprs values = {0};
    for (size_t i = 1; i < trial->types.count; i++)
        ADD(r, values, declared_value(r, types[i]));
    r->is_unevaluated = r->is_trying = true;
    bool constructs = strstr(trial->name, "constructible") != NULL;
    if (types[0]->kind == TYPE_VOID ||
        (constructs ? types[0]->kind == TYPE_FUNCTION : values.count != 1))
        reject(r, r->next, "the trait doesn't apply");
    Expr *result = constructs ? constructed(r, r->next, types[0], values)
                   : strstr(trial->name, "assignable")
                       ? build_binary(r, r->next, "=", declared_value(r, types[0]), values.items[0])
                       : converted(r, declared_value(r, types[0]), types[1], false);
    if (constructs)
        check_lifetime(r, trial->types);
    result = result->kind == EXPR_OVERLAY       ? result->second
             : result->kind == EXPR_DEREFERENCE ? result->first
                                                : result;
    trial->has_calls = result->kind == EXPR_CALL;
}

static void warn_of_host_operations(Reader *r, const char *name, const Type *type) {
    type = innermost(referred(type));
    bool depends =
        strstr(name, "trivial") || is_one_of(name, "pod aggregate constructible assignable");
    if (depends && type->kind == TYPE_RECORD && type->record->has_host_operations)
        warn_at(
            r->unit, type->record->at,
            "type traits don't see the constructors and operators that %s has for the host only",
            SPELL(r, type->bare));
}

static int trait_of_several(Reader *r, const Token *at, const char *name, Types types) {
    const Type *a = types.items[0];
    const Type *b = types.items[types.count - 1];
    if (equal(name, "same") || equal(name, "same_as"))
        return a == b;
    if (equal(name, "base_of"))
        return a->kind == TYPE_RECORD && !a->record->is_union && base_distance(r, b, a) >= 0;
    if (!is_one_of(
            name,
            "constructible trivially_constructible assignable trivially_assignable convertible convertible_to"))
        return trait_of(r, at, name, a);
    if (starts_with(name, "convertible") && a->kind == TYPE_VOID)
        return b->kind == TYPE_VOID;
    Trial trial = {name, types};
    Reader inner = *r;
    return attempt_step(&inner, try_operation, &trial) &&
           !(starts_with(name, "trivially") && trial.has_calls);
}

static Expr *read_type_trait(Reader *r) {
    const Token *word = r->next++;
    Reader inner = *r;
    Types types = {0};
    inner.angle_ends = false;
    require(&inner, "(");
    for (bool more = true; more; more = take(&inner, ",")) {
        for (Expansion x = expansion_here(&inner); expansion_next(&inner, &x);) {
            const Type *type = read_type(&inner);
            ADD(r, types, type);
        }
    }
    require(&inner, ")");
    r->next = inner.next;
    int holds =
        types.count ? trait_of_several(r, word, strchr(spelling(word) + 2, '_') + 1, types) : -1;
    if (holds < 0)
        refuse_construct(r, word, unit_format(r->unit, "the trait %s", spelling(word)));
    warn_of_host_operations(r, strchr(spelling(word) + 2, '_') + 1, types.items[0]);
    return integer_node(r, word, NUMBER_BOOL, (uint64_t)holds);
}

/* ---- Others --------------------------------------------------------------------------------- */

/* "__builtin_offsetof" "(" type "," member ("." member | "[" index "]")* ")" */
static Expr *read_offsetof(Reader *r) {
    const Token *word = r->next++;
    Reader inner = *r;
    inner.angle_ends = false;
    require(&inner, "(");
    const Type *type = read_type(&inner);
    require_complete(r, word, type);
    Expr *place = dereference_node(r, constant_node(r, word, pointer_type(r, type), 0), LVALUE);
    for (require(&inner, ","); !is(inner.next - 1, ")");) {
        place = read_member_access(&inner, word, place);
        for (; take(&inner, "["); require(&inner, "]"))
            place = build_binary(r, word, "[]", place, read_expression(&inner));
        if (!take(&inner, "."))
            require(&inner, ")");
    }
    r->next = inner.next;
    Expr *offset = convert_node(r, address_node(r, place), number_of(r, NUMBER_UNSIGNED_LONG));
    return constant_node(r, word, offset->type, evaluate_bits(r, offset));
}

/* "__builtin_bit_cast" "(" type "," value ")", for numbers. */
static Expr *read_bit_cast(Reader *r) {
    const Token *word = r->next++;
    require(r, "(");
    const Type *type = read_type(r);
    require(r, ",");
    Expr *value = materialised(r, typed(r, read_operand(r)));
    require(r, ")");
    require_complete(r, word, type);
    if (bytes_of_type(type) != bytes_of_type(value->type))
        reject(r, word, "%s and %s differ in size", SPELL(r, type), SPELL(r, value->type));
    if (value->kind == EXPR_TEMPORARY && value->variable->alignment < alignment_of_type(type))
        value->variable->alignment = alignment_of_type(type);
    return load_node(
        r, dereference_node(r, convert_node(r, address_node(r, value), pointer_type(r, type)),
                            LVALUE));
}

Expr *read_trait(Reader *r) {
    const Token *word = r->next;
    const char *name = spelling(word);
    if (is_one_of(name, "__func__ __FUNCTION__ __PRETTY_FUNCTION__") && r->function) {
        const Function *function = r->function;
        bool is_destructor = function->role == ROLE_DESTRUCTOR;
        const char *text = is_destructor || function->role == ROLE_CONSTRUCTOR
                               ? unit_format(r->unit, "%s%s", is_destructor ? "~" : "",
                                             spelling(function->at + is(function->at, "~")))
                               : function->symbol->text;
        if (equal(name, "__PRETTY_FUNCTION__") && !r->is_trying)
            warn_at(r->unit, word, "on OpenCL, __PRETTY_FUNCTION__ is only the function's name");
        r->next++;
        return string_literal(r, word, text, strlen(text));
    }
    if (!is(word + 1, "(") || find_unqualified(r, word->symbol, word, WANT_ANY).count)
        return NULL;
    if (starts_with(name, "__is_") || starts_with(name, "__has_trivial_"))
        return read_type_trait(r);
    if (equal(name, "__builtin_bit_cast"))
        return read_bit_cast(r);
    if (equal(name, "__builtin_addressof")) {
        r->next++;
        Exprs arguments = read_arguments(r);
        if (arguments.count != 1 || arguments.items[0]->category != LVALUE)
            reject(r, word, "__builtin_addressof takes one variable");
        return address_node(r, arguments.items[0]);
    }
    return equal(name, "__builtin_offsetof") ? read_offsetof(r) : NULL;
}
