/* Structs, unions and enums. */
#include "lang/c/parser.h"

#include "base/numbers.h"
#include "lang/packing.h"

static void add_member(Parser *p, Record *record, const Declarator *declarator) {
    const Type *type = declarator->type;
    if (is(p->next, ":"))
        fail_at(p->unit, p->next, "OpenCL C has no bit-fields");
    if (!is_complete(type) && !type->is_unbounded)
        fail_at(p->unit, p->next, "a member can't be %s, whose size is unknown",
                type_name(p->unit, type));
    PUSH(p->unit, record->members,
         (Member){declarator->name, type, 0, declarator->attributes.alignment,
                  declarator->attributes.is_packed});
}

static void parse_members(Parser *p, Record *record) {
    while (!accept(p, "}")) {
        if (accept(p, ";"))
            continue;
        size_t before = record->members.count;
        const Token *first = p->next;
        size_t known_records = p->tree.all_records.count;
        Specifiers specifiers = parse_specifiers(p);
        if (specifiers.is_static || specifiers.is_typedef)
            fail_at(p->unit, p->next, "a struct's member can't be static or a typedef here");
        const Type *type = specifiers.type;
        if (is(p->next, ";") && type->kind == TYPE_RECORD && !type->record->name &&
            type->record->number >= known_records) /* Compilers ignore its qualifiers. */
            add_member(p, record,
                       &(Declarator){NULL, value_type(p->unit, type), specifiers.attributes});
        for (bool more = !is(p->next, ";"); more; more = accept(p, ",")) {
            Declarator declarator = parse_declarator(p, &specifiers);
            if (!declarator.name && !is(p->next, ":"))
                expect_name(p);
            add_member(p, record, &declarator);
        }
        expect(p, ";");
        while (before < record->members.count)
            record->members.items[before++].first = first;
    }
}

static const Type *new_record(Parser *p, const Token *keyword, const Token *tag) {
    Record *record = NEW(p->unit, Record);
    *record = (Record){
        .at = keyword, .number = p->tree.all_records.count, .is_union = is(keyword, "union")};
    PUSH(p->unit, p->tree.all_records, record);
    const Type *type = copy_type(p->unit, &(Type){.kind = TYPE_RECORD, .record = record});
    if (tag) {
        record->name = record->tag = spelling(tag);
        record->spelling =
            p->scope ? NULL : unit_format(p->unit, "%s %s", spelling(keyword), spelling(tag));
        bind(p, &tag->symbol->tag, BINDING_TYPE)->type = type;
    }
    return type;
}

static const Type *parse_record(Parser *p, const Token *keyword, const Token *tag,
                                Attributes attributes) {
    const Binding *known = tag ? tag->symbol->tag : NULL;
    if (known && is(p->next, "{") && known->scope != p->scope)
        known = NULL;
    const Type *type = known ? known->type : new_record(p, keyword, tag);
    if (type->kind != TYPE_RECORD)
        fail_at(p->unit, keyword, "this tag is an enum's");
    Record *record = type->record;
    if (!accept(p, "{")) {
        if (!record->is_complete &&
            (!known || is(p->next, ";"))) { /* They last until its definition. */
            record->is_declared_packed |= attributes.is_packed;
            record->declared_alignment = larger(record->declared_alignment, attributes.alignment);
        }
        return type;
    }
    uint64_t pack = packings_find(p->packings, p->next);
    Record contents = {0};
    parse_members(p, &contents);
    parse_attributes(p, &attributes);
    if (record->is_complete)
        fail_at(p->unit, keyword, "%s %s is defined twice", spelling(keyword), record->name);
    record->at = keyword;
    record->members = contents.members;
    lay_out(p->unit, record, attributes.is_packed || record->is_declared_packed, pack,
            larger(attributes.alignment, record->declared_alignment));
    PUSH(p->unit, p->tree.records, record);
    return type;
}

static bool is_negative(const Binding *enumerator) {
    return scalar_is_signed_integer(enumerator->type->scalar) && (int64_t)enumerator->value < 0;
}

/* Until its enum ends, one that is too large for an int has the type of what gave its value. */
static Binding *parse_enumerator(Parser *p, const Binding *previous) {
    const Token *name = expect_name(p);
    uint64_t value = previous ? previous->value + 1 : 0;
    Scalar scalar = previous ? previous->type->scalar : SCALAR_I32;
    if (accept(p, "=")) {
        const Expr *given = parse_constant_expression(p);
        value = given->value;
        scalar = given->type->scalar;
    } else if (scalar < SCALAR_I64 && make_integer(p->unit, name, scalar, value)->value != value) {
        scalar = integer_of_size(8, scalar_is_signed_integer(scalar));
    }
    bool fits =
        scalar_is_signed_integer(scalar) ? (int64_t)value == (int32_t)value : value <= INT32_MAX;
    require_fresh(p, name);
    Binding *binding = bind(p, &name->symbol->binding, BINDING_ENUMERATOR);
    binding->value = value;
    binding->type = number_type(fits ? SCALAR_I32 : scalar, 1);
    return binding;
}

/* As in clang and gcc, an enum is unsigned unless a value is negative. */
static const Type *parse_enumerators(Parser *p, Attributes attributes) {
    LIST(Binding *) all = {0};
    uint64_t magnitudes = 0; /* the bits that any value needs, apart from a sign */
    bool is_signed = false;
    for (Binding *last = NULL; !is(p->next, "}");) {
        last = parse_enumerator(p, last);
        PUSH(p->unit, all, last);
        is_signed |= is_negative(last);
        magnitudes |= is_negative(last) ? ~last->value : last->value;
        if (!accept(p, ","))
            break;
    }
    expect(p, "}");
    parse_attributes(p, &attributes);
    uint64_t bytes = attributes.is_packed ? 1 : 4;
    while (bytes < 8 && magnitudes >> (8 * bytes - is_signed))
        bytes *= 2;
    const Type *integer = number_type(integer_of_size(bytes, is_signed), 1);
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->type->scalar != SCALAR_I32)
            all.items[i]->type = integer;
    Type *type = copy_type(p->unit, integer);
    type->is_enum = true;
    return type;
}

const Type *parse_tagged(Parser *p) {
    const Token *keyword = p->next++;
    Attributes attributes = {0};
    parse_attributes(p, &attributes);
    const Token *tag = is(p->next, "{") ? NULL : expect_name(p);
    if (!is(keyword, "enum"))
        return parse_record(p, keyword, tag, attributes);
    if (!accept(p, "{")) {
        if (!tag || !tag->symbol->tag || tag->symbol->tag->type->kind == TYPE_RECORD)
            fail_at(p->unit, keyword, "this enum has not been defined");
        return tag->symbol->tag->type;
    }
    const Type *type = parse_enumerators(p, attributes);
    if (tag)
        bind(p, &tag->symbol->tag, BINDING_TYPE)->type = type;
    return type;
}
