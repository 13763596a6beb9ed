/* Arrays and plain structs from braces, in which inner braces may be left out. */
#include "lang/cpp/expressions/expressions.h"

enum { MAX_COPIED_ELEMENTS = 4096 };

typedef struct Cursor {
    const Token *at;
    Exprs elements;
    size_t next;
    const Expr *designated; /* the element whose designator has been followed */
} Cursor;

static Expr *fill(Reader *r, Cursor *c, const Type *type, bool has_braces);

bool fills_array(const Expr *source, const Type *type) {
    return source->kind == EXPR_VARIABLE && source->variable->is_literal &&
           type->kind == TYPE_ARRAY && type->base->kind == TYPE_NUMBER && !is_bool(type->base) &&
           bytes_of_type(type->base) == 1;
}

Expr *array_from_string(Reader *r, const Expr *string, const Type *type) {
    uint64_t length = string->type->length;
    if (type->is_open)
        type = array_type(r, type->base, length, false);
    if (length > type->length)
        reject(r, string->at, "the string is too long for %s", SPELL(r, type));
    Expr *list = new_list(r, string->at, type);
    for (uint64_t i = 0; i < length; i++)
        add_part(r, list,
                 (Part){NULL, constant_node(r, string->at, type->base,
                                            bits_load(scalar_behind(type->base), NULL,
                                                      string->variable->image + i))});
    list->first = length < type->length ? zero_value(r, string->at, type->base) : NULL;
    return list;
}

Expr *copied_array(Reader *r, Expr *array) {
    const Type *type = array->type;
    if (abilities_of(type) & TRIVIAL_COPY)
        return array->category == PRVALUE ? array : load_node(r, array);
    if (array->has_effects || type->length > MAX_COPIED_ELEMENTS)
        refuse_construct(r, array->at, "this copy of an array of classes");
    Expr *list = new_list(r, array->at, type);
    for (uint64_t i = 0; i < type->length; i++) {
        Expr *element = element_node(r, array, integer_node(r, array->at, NUMBER_LONG, i));
        add_part(r, list,
                 (Part){NULL, type->base->kind == TYPE_ARRAY ? copied_array(r, element)
                                                             : value_of(r, element)});
    }
    return list;
}

/* ---- Filling -------------------------------------------------------------------------------- */

static const Token *designator_at(const Cursor *c) {
    const Expr *element = c->next < c->elements.count ? c->elements.items[c->next] : NULL;
    return element && element != c->designated ? element->designator : NULL;
}

/* An inner aggregate with no braces of its own ends at a designator. */
static bool has_element(const Cursor *c, bool has_braces) {
    return c->next < c->elements.count && (has_braces || !designator_at(c));
}

static Expr *next_value(Reader *r, Cursor *c, const Type *type) {
    Expr *element = c->elements.items[c->next];
    bool is_aggregate =
        type->kind == TYPE_ARRAY || (type->kind == TYPE_RECORD && try_complete(r, type) &&
                                     type->record->is_aggregate && !type->record->is_empty);
    if (element->kind == EXPR_BRACES || !is_aggregate || fills_array(element, type) ||
        (type->kind == TYPE_RECORD && element->type && element->type->kind == TYPE_RECORD &&
         fit_of(r, element, type, false).rank != RANK_NONE)) {
        c->next++;
        return converted(r, element, type, false);
    }
    return fill(r, c, type, false);
}

static Expr *missing_value(Reader *r, const Token *at, const Type *type) {
    if (is_reference(type))
        reject(r, at, "a reference needs an initialiser");
    return from_braces(r, braces_node(r, at, (Exprs){0}), type->bare, false);
}

static bool is_zero(const Expr *value) {
    return value->kind == EXPR_ZERO ||
           (value->kind == EXPR_CONSTANT && !value->bits && !is_data_pointer(value->type));
}

static Expr *fill_array(Reader *r, Cursor *c, const Type *type, bool has_braces) {
    Expr *list = new_node(r, EXPR_LIST, c->at, type, NULL, NULL);
    bool is_all_zero = true;
    require_complete(r, c->at, type->base);
    while (has_element(c, has_braces) &&
           (list->parts.count < type->length || (type->is_open && has_braces))) {
        size_t before = c->next;
        Expr *value = next_value(r, c, type->base);
        if (c->next == before)
            reject(r, c->at, "%s has no room for a value", SPELL(r, type->base));
        add_part(r, list, (Part){NULL, value});
        is_all_zero &= is_zero(value);
    }
    list->type = type =
        type->is_open ? array_type(r, type->base, list->parts.count, false)->bare : type->bare;
    if (list->parts.count < type->length) {
        list->first = missing_value(r, c->at, type->base);
        note_operand(r, list, list->first);
        is_all_zero &= is_zero(list->first);
    }
    return is_all_zero ? zero_value(r, c->at, type) : list;
}

static bool has_field(const Field *field, const Token *name) {
    if (field->name || field->type->kind != TYPE_RECORD || field->is_base)
        return field->name && is(name, field->name);
    for (size_t i = 0; i < field->type->record->fields.count; i++)
        if (has_field(field->type->record->fields.items[i], name))
            return true;
    return false;
}

/* Null if the field gets no element. */
static Expr *field_value(Reader *r, Cursor *c, const Field *field, bool has_braces) {
    const Token *designator = has_braces ? designator_at(c) : NULL;
    if (!has_element(c, has_braces) || (designator && !has_field(field, designator)))
        return NULL;
    if (designator && !field->name)
        return fill(r, c, field->type, true);
    c->designated = designator ? c->elements.items[c->next] : c->designated;
    return next_value(r, c, field->type);
}

static Expr *fill_record(Reader *r, Cursor *c, const Type *type, bool has_braces) {
    const Record *record = type->record;
    Expr *list = new_list(r, c->at, type);
    bool is_all_zero = true;
    bool is_chosen = false; /* a union's member */
    if (record->has_host_constructor &&
        (has_element(c, has_braces) || record->left_unbuilt == record))
        warn_of_host_constructor(r, c->at, record);
    for (size_t i = 0; i < record->fields.count && !is_chosen; i++) {
        const Field *field = record->fields.items[i];
        if ((field->is_bit_field && !field->name) ||
            (field->type->kind == TYPE_ARRAY && !field->type->length))
            continue;
        Part part = {field, field_value(r, c, field, has_braces)};
        if (!part.value && field->initialiser.first &&
            !(record->is_union && has_element(c, has_braces)))
            part = default_part(r, c->at, field);
        else if (!part.value && !record->is_union)
            part.value = missing_value(r, c->at, field->type);
        if (!part.value)
            continue;
        add_part(r, list, part);
        is_all_zero &= is_zero(part.value);
        is_chosen = record->is_union;
    }
    if (is_all_zero)
        return zero_value(r, c->at, type);
    return record->is_union || record->has_bit_fields
               ? new_node(r, EXPR_OVERLAY, c->at, list->type,
                          new_node(r, EXPR_ZERO, c->at, list->type, NULL, NULL), list)
               : list;
}

static Expr *fill(Reader *r, Cursor *c, const Type *type, bool has_braces) {
    nest(r);
    Expr *value = (type->kind == TYPE_ARRAY ? fill_array : fill_record)(r, c, type, has_braces);
    r->nesting--;
    return value;
}

Expr *aggregate_from(Reader *r, Expr *braces, const Type *type) {
    Cursor cursor = {braces->at, braces->arguments};
    Expr *value = fill(r, &cursor, type, true);
    if (designator_at(&cursor))
        reject(r, braces->at, "%s has no member '%s' after those that come before it",
               SPELL(r, type), spelling(designator_at(&cursor)));
    if (cursor.next < cursor.elements.count)
        reject(r, braces->at, "the initialiser goes past the end of %s", SPELL(r, type));
    return value;
}
