/* Structured bindings, as in `auto [a, b] = pair`. Each name becomes a reference into one hidden
 * variable. */
#include "lang/cpp/expressions/expressions.h"

bool starts_bindings(const Reader *r) {
    const Token *open = r->next + (is(r->next, "&") || is(r->next, "&&"));
    return is(open, "[") && !starts_attribute(open);
}

const Type *standard_class(Reader *r, const char *name, Types arguments) {
    Entities spaces = find_declared(r, r->world->global, intern_string(r->unit, "std"), NULL);
    if (!spaces.count || spaces.items[0]->kind != ENTITY_NAMESPACE)
        return NULL;
    Entities found =
        find_member(r, spaces.items[0]->space, intern_string(r->unit, name), NULL, WANT_TYPE);
    if (!found.count || found.items[0]->kind != ENTITY_TEMPLATE)
        return NULL;
    const Type *type = type_instance(r, template_as_type(r, found.items[0]->primary), arguments);
    return try_complete(r, type) ? type : NULL;
}

/* Whether std::tuple_size is defined for the class, so that get<i> gives its parts. */
static bool is_tuple_like(Reader *r, const Type *type) {
    return standard_class(r, "tuple_size", (Types){(const Type *[]){type->bare}, 1}) != NULL;
}

/* What std::tuple_element says, or null. */
static const Type *element_type(Reader *r, const Type *number, const Type *tuple) {
    const Type *element =
        standard_class(r, "tuple_element", (Types){(const Type *[]){number, tuple->bare}, 2});
    Entities found = element ? find_member(r, element->record->scope,
                                           intern_string(r->unit, "type"), NULL, WANT_TYPE)
                             : (Entities){0};
    return found.count && found.items[0]->kind == ENTITY_TYPE ? found.items[0]->type : NULL;
}

static Expr *declared_as(Reader *r, const Expr *part, const Type *type) {
    Expr *copy = retyped(r, part, part->type, part->category);
    copy->declared = type;
    return copy;
}

static Expr *tuple_part(Reader *r, const Token *at, Expr *whole, size_t index) {
    Types number = {0};
    ADD(r, number, value_argument(r, number_of(r, NUMBER_UNSIGNED_LONG), index));
    bool has_method =
        find_member(r, whole->type->record->scope, intern_string(r->unit, "get"), NULL, WANT_ANY)
            .count;
    Expr *part = has_method ? call_by_name(r, at, whole, "get", number, (Exprs){0})
                            : call_by_name(r, at, NULL, "get", number, one_argument(r, whole));
    return declared_as(r, part, element_type(r, number.items[0], whole->type));
}

static Expr *field_part(Reader *r, const Token *at, Expr *whole, size_t index) {
    const Record *record = whole->type->record;
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        if (field->is_base && !field->type->record->is_empty)
            return field_part(r, at, field_node(r, at, whole, field), index);
        if (!field->is_base && (field->name || !field->is_bit_field) && !index--)
            return declared_as(
                r, through_reference(r, field_node(r, at, whole, field), field->type), field->type);
    }
    reject(r, at, "%s has too few members for these names", SPELL(r, whole->type));
}

static Expr *part_of(Reader *r, const Token *at, Expr *whole, size_t index) {
    if (whole->type->kind == TYPE_ARRAY && index < whole->type->length)
        return element_node(r, whole, integer_node(r, at, NUMBER_LONG, index));
    if (whole->type->kind != TYPE_RECORD)
        reject(r, at, "%s can't be bound to these names", SPELL(r, whole->type));
    require_complete(r, at, whole->type);
    return is_tuple_like(r, whole->type) ? tuple_part(r, at, whole, index)
                                         : field_part(r, at, whole, index);
}

static Expr *read_bound_value(Reader *r) {
    if (take(r, "="))
        return read_operand(r);
    Exprs arguments = read_arguments(r);
    if (arguments.count != 1)
        reject(r, r->next, "a structured binding takes one value");
    return arguments.items[0];
}

Stmt *declare_bindings(Reader *r, const Specifiers *specifiers, Expr *value) {
    const Type *type = specifiers->type;
    if (!is(r->next, "["))
        type = reference_type(r, type, is(r->next++, "&") ? TYPE_REFERENCE : TYPE_RVALUE_REFERENCE);
    const Token *open = r->next;
    r->next = past_group(r, open);
    value = typed(r, value ? value : read_bound_value(r));
    bool copies_array = value->type->kind == TYPE_ARRAY && !is_reference(type);
    type = copies_array ? with_cv(r, value->type->bare, type->cv) : deduce_auto(r, type, value);
    Variable *whole = new_variable(r, open, NULL, type);
    Stmt *group = new_stmt(r, STMT_GROUP, open, NULL);
    Stmt **tail = &group->body;
    append_stmt(&tail, define_local(r, whole,
                                    copies_array ? copied_array(r, value)
                                                 : converted(r, value, type, false)));
    size_t index = 0;
    for (const Token *name = open + 1; is_plain_name(name); name += is(name + 1, ",") ? 2 : 1) {
        Expr *part = part_of(r, name, named_variable(r, name, whole), index++);
        const Field *bits = is_bit_field_place(part) ? part->field : NULL;
        part = bits ? part->first : part;
        bool refers = part->declared && is_reference(part->declared);
        Variable *variable =
            new_variable(r, name, spelling(name),
                         refers ? part->declared : reference_type(r, part->type, TYPE_REFERENCE));
        variable->is_binding = !refers;
        variable->bound_bits = bits;
        add_entity(r, r->scope, name->symbol,
                   (Entity){ENTITY_VARIABLE, name, .variable = variable});
        append_stmt(&tail, define_local(r, variable, address_node(r, materialised(r, part))));
    }
    return group;
}
