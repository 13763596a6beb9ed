/* Variables whose first value points to other variables, such as a table of strings.
 *
 * OpenCL gives no address before a launch, so these can't lie in memory. But while kernels only
 * read one, each read can build its value anew. Any other use is refused. */
#include "lang/cpp/expressions/expressions.h"

enum { LARGEST_REBUILT = 1024 }; /* in bytes */

bool has_addresses(Reader *r, Variable *variable) {
    if (variable->residence != IN_PROGRAM && variable->residence != IN_GLOBAL &&
        variable->residence != IN_CONSTANT)
        return false;
    valuate(r, variable);
    return variable->image && holds_addresses(r, variable->type, variable->image);
}

/* `field` is null for a whole object or an array's element. */
static Expr *value_from(Reader *r, const Token *at, const Type *type, const Field *field,
                        const char *bytes) {
    if (!is_compound(type))
        return constant_node(r, at, stored_type(r, type),
                             bits_load(scalar_behind(type), field, bytes));
    if (type->kind == TYPE_RECORD && type->record->is_union)
        refuse_construct(r, at, "a union in an initialiser with pointers to data");
    Expr *list = new_list(r, at, type);
    for (uint64_t i = 0; type->kind == TYPE_ARRAY && i < type->length; i++)
        add_part(r, list,
                 (Part){NULL, value_from(r, at, type->base, NULL,
                                         bytes + i * bytes_of_type(type->base))});
    for (size_t i = 0; type->kind == TYPE_RECORD && i < type->record->fields.count; i++) {
        const Field *part = type->record->fields.items[i];
        if (part->name || !part->is_bit_field)
            add_part(r, list,
                     (Part){part, value_from(r, at, part->type, part, bytes + part->offset)});
    }
    return list;
}

/* Whether a place, or a pointer to one, lies inside that of its first operand. */
static bool stays_inside(const Expr *expr) {
    return expr->kind == EXPR_FIELD || expr->kind == EXPR_DEREFERENCE ||
           expr->kind == EXPR_OFFSET || expr->kind == EXPR_ADDRESS ||
           (expr->kind == EXPR_CONVERT && expr->keeps_shape);
}

Expr *in_rebuilt_table(Reader *r, Expr *place) {
    /* A lambda may outlive a constant that it only reads, so it reads the program's copy. */
    if (place->kind == EXPR_DEREFERENCE && place->first->kind == EXPR_LOAD &&
        place->first->variable)
        place = storage_node(r, place->at, place->first->variable);
    if (stays_inside(place)) {
        Expr *inner = in_rebuilt_table(r, place->first);
        if (inner == place->first)
            return place;
        place = retyped(r, place, place->type, place->category);
        place->first = inner;
        return place;
    }
    Variable *table = place->kind == EXPR_VARIABLE ? place->variable : NULL;
    if (!table || !has_addresses(r, table) || bytes_of_type(table->type) > LARGEST_REBUILT)
        return place;
    return materialised(r, value_from(r, place->at, table->type, NULL, table->image));
}
