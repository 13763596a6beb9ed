/* What names mean as expressions, on their own or as an object's members. */
#include "lang/cpp/expressions/expressions.h"

/* ---- Bases and members ---------------------------------------------------------------------- */

static const Field *base_toward(Reader *r, const Token *at, const Type *derived, const Type *base) {
    const Field *found = NULL;
    require_complete(r, at, derived);
    for (size_t i = 0; i < derived->record->fields.count; i++) {
        const Field *field = derived->record->fields.items[i];
        if (!field->is_base || base_distance(r, field->type, base) < 0)
            continue;
        if (found)
            reject(r, at, "%s has several bases of type %s", SPELL(r, derived), SPELL(r, base));
        found = field;
    }
    if (!found)
        reject(r, at, "%s is no base of %s", SPELL(r, base), SPELL(r, derived));
    return found;
}

Expr *base_of(Reader *r, Expr *place, const Type *base) {
    while (place->type->bare != base->bare)
        place = field_node(r, place->at, place, base_toward(r, place->at, place->type, base));
    return place;
}

uint64_t base_offset(Reader *r, const Type *derived, const Type *base) {
    uint64_t offset = 0;
    for (const Field *step; derived->bare != base->bare; derived = step->type) {
        step = base_toward(r, r->next, derived, base);
        offset += step->offset;
    }
    return offset;
}

Expr *holder_of(Reader *r, const Token *at, Expr *object, const Record *owner) {
    if (owner->holder_variable)
        return named_variable(r, at, owner->holder_variable);
    if (owner->holder)
        return field_node(r, at, holder_of(r, at, object, owner->holder->owner), owner->holder);
    if (!object && is(at - 1, "::") && is(at - 3, "&"))
        refuse_construct(r, at, "a pointer to a member");
    if (!object && !r->is_unevaluated)
        reject(r, at, "the member '%s' needs an object", spelling(at));
    /* In sizeof or decltype, a member needs none. */
    if (!object || (r->is_unevaluated && base_distance(r, object->type, owner->type) < 0))
        return dereference_node(r, constant_node(r, at, pointer_type(r, owner->type), 0), LVALUE);
    return base_of(r, materialised(r, object), owner->type);
}

static Expr *named_field(Reader *r, const Token *at, Expr *object, const Field *field) {
    if (object && object->is_axes)
        for (size_t i = 0; i < object->parts.count; i++)
            if (object->parts.items[i].field == field)
                return retyped(r, object->parts.items[i].value, field->type, PRVALUE);
    if (!object && r->self)
        object = dereference_node(r, r->self, LVALUE);
    if (!r->is_unevaluated)
        require_complete(r, at, field->owner->type);
    return through_reference(r, field_node(r, at, holder_of(r, at, object, field->owner), field),
                             field->type);
}

/* ---- Variables ------------------------------------------------------------------------------ */

/* threadIdx and its kin are calls of an OpenCL function, one for each axis. */
static Expr *axes_of(Reader *r, const Token *at, Variable *variable) {
    const Type *word = number_of(r, NUMBER_UNSIGNED);
    Function *function = table_find(r, variable, "axis");
    if (!function) {
        function = MAKE(r, Function);
        *function =
            (Function){variable->at, variable->at->symbol,
                       type_like(r, (Type){TYPE_FUNCTION, .base = word, .list = {&word, 1}}),
                       .opencl_name = variable->opencl_name};
        *table_entry(r, variable, "axis") = function;
    }
    Expr *list = new_list(r, at, variable->type);
    for (uint64_t axis = 0; axis < 3; axis++)
        add_part(r, list,
                 (Part){variable->type->record->fields.items[axis],
                        call_node(r, at, function, NULL,
                                  one_argument(r, integer_node(r, at, NUMBER_UNSIGNED, axis)))});
    list->is_axes = true;
    return list;
}

Variable *constant_twin(Reader *r, Variable *variable) {
    Variable *twin = table_find(r, variable, "twin");
    if (!twin) {
        *table_entry(r, variable, "twin") = twin = MAKE(r, Variable);
        *twin = (Variable){variable->at,
                           variable->name,
                           variable->type,
                           IN_PROGRAM,
                           variable->scope,
                           .is_defined = true,
                           .valuation = {STAGE_DONE},
                           .image = variable->image};
    }
    return twin;
}

Expr *named_variable(Reader *r, const Token *at, Variable *variable) {
    if (variable->opencl_name)
        return axes_of(r, at, variable);
    if (variable->type->is_pattern)
        reject(r, at, "'%s' is used before its type is deduced", spelling(at));
    if (variable->residence != IN_THREAD && variable->type->kind == TYPE_ARRAY &&
        variable->type->is_open && variable->residence != IN_DYNAMIC_SHARED)
        valuate(r, variable);
    if (variable->residence == IN_THREAD &&
        variable->owner != r->function) { /* A constant needs no capture. */
        Expr *captured = captured_variable(r, at, variable);
        if (captured && variable->image)
            captured->first->variable = constant_twin(r, variable);
        if (captured)
            return captured;
        variable = variable->image ? constant_twin(r, variable) : variable;
    }
    Expr *storage = storage_node(r, at, variable);
    return variable->is_indirect ? dereference_node(r, load_node(r, storage), LVALUE)
                                 : through_reference(r, storage, variable->type);
}

Expr *function_node(Reader *r, const Token *at, Function *function) {
    if (takes_object(function))
        refuse_construct(r, at, "a pointer to a member");
    if (function->marks & MARK_NOEXCEPT && r->is_unevaluated)
        warn_of_noexcept(r, at);
    if (!function->address) {
        ADD(r, r->world->addressed, function);
        function->address = r->world->addressed.count;
    }
    Type type = *function->type;
    type.base = result_type(r, function);
    return dereference_node(
        r, constant_node(r, at, pointer_type(r, type_like(r, type)), function->address), LVALUE);
}

/* ---- Any name ------------------------------------------------------------------------------- */

static Expr *overloads_node(Reader *r, const Id *id, Expr *object) {
    Id *kept = MAKE(r, Id);
    *kept = *id;
    Expr *overloads = new_node(r, EXPR_OVERLOADS, id->at, NULL, object, NULL);
    overloads->id = kept;
    return overloads;
}

static Expr *with_declared(Reader *r, Expr *expr, Expr *object, const Type *declared) {
    expr = object && object->has_effects ? sequence_node(r, discarded(r, object), expr)
                                         : retyped(r, expr, expr->type, expr->category);
    expr->declared = declared;
    return expr;
}

Expr *named_expression(Reader *r, const Id *id, Expr *object) {
    if (id->pattern_qualifier)
        reject(r, id->at, "'%s' depends on a template's parameter", id->symbol->text);
    if (!id->found.count || is_function_entity(id->found.items[0]))
        return overloads_node(r, id, object);
    const Entity *entity = id->found.items[0];
    Variable *variable = entity->kind == ENTITY_VARIABLE ? entity->variable : NULL;
    if (entity->kind == ENTITY_TEMPLATE && entity->primary->kind == TEMPLATE_VARIABLE &&
        id->has_arguments)
        variable = variable_instance(r, entity->primary, id->arguments);
    if (variable) {
        Expr *place = named_variable(r, id->at, variable);
        if (variable->bound_bits) {
            place = field_node(r, id->at, place, variable->bound_bits);
            return with_declared(r, place, object, place->type);
        }
        return with_declared(r, place, object,
                             variable->is_binding ? variable->type->base : variable->type);
    }
    if (entity->kind == ENTITY_FIELD)
        return with_declared(r, named_field(r, id->at, object, entity->field), NULL,
                             entity->field->type);
    if (entity->kind != ENTITY_VALUE || entity->type->kind != TYPE_VALUE)
        reject(r, id->at,
               entity->kind == ENTITY_PACK ? "the pack '%s' needs a '...'"
                                           : "expected a value, and '%s' is none",
               id->symbol->text);
    return with_declared(r, constant_node(r, id->at, entity->type->base, entity->type->length),
                         object, entity->type->base);
}

/* `p->x` on a class goes through its operator->, until that gives a pointer. */
static Expr *pointed_object(Reader *r, const Token *op, Expr *pointer) {
    for (unsigned hops = 0; pointer->type->kind == TYPE_RECORD && hops < MAX_NESTING; hops++)
        pointer = call_by_name(r, op, pointer, "operator->", (Types){0}, (Exprs){0});
    pointer = value_of(r, pointer);
    if (pointer->type->kind != TYPE_POINTER)
        reject(r, op, "'->' doesn't apply to %s", SPELL(r, pointer->type));
    return dereference_node(r, pointer, LVALUE);
}

static const Record *owner_of(const Entity *member) {
    return member->kind == ENTITY_FIELD      ? member->field->owner
           : member->kind == ENTITY_FUNCTION ? member->function->owner
                                             : NULL;
}

Expr *read_member_access(Reader *r, const Token *op, Expr *object) {
    object = typed(r, object);
    object = is(op, "->") ? pointed_object(r, op, object) : object;
    const Type *type = object->type;
    if (type->kind != TYPE_RECORD && !is(r->next, "~"))
        reject(r, op, "%s has no member '%s'", SPELL(r, type), spelling(r->next));
    if (!r->is_unevaluated || type->kind != TYPE_RECORD || !scope_of_type(type, r))
        require_complete(r, op, type);
    else
        try_complete(r, type);
    Id id = read_member_id(r, type->kind == TYPE_RECORD ? type->record : NULL);
    if (id.symbol == r->world->destructor) {
        require(r, "(");
        require(r, ")");
        if (r->is_trying)
            check_destructor(r, type);
        Expr *destruction = destruction_of(r, materialised(r, object));
        return destruction ? destruction : discarded(r, object);
    }
    if (!id.found.count)
        reject(r, id.at, "%s has no member '%s'", SPELL(r, type->bare), id.symbol->text);
    const Record *owner = owner_of(id.found.items[0]);
    if (r->is_trying && owner && !find_declared(r, type->record->scope, id.symbol, NULL).count)
        check_base_access(r, id.at, type, owner->type);
    if (id.qualifier && id.qualifier->kind == SCOPE_RECORD)
        object = base_of(r, materialised(r, object), id.qualifier->record->type);
    return named_expression(r, &id, object);
}
