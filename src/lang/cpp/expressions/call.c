/* Calls of functions, methods, function objects and pointers to functions. */
#include "lang/cpp/expressions/expressions.h"

#include "lang/cpp/intrinsic.h"

Exprs one_argument(Reader *r, Expr *argument) {
    Exprs arguments = {0};
    ADD(r, arguments, argument);
    return arguments;
}

static Expr *default_for(Reader *r, const Function *function, size_t index) {
    Deferred fallback = function->defaults.items[index];
    Reader inner = reader_at(r, fallback.first, fallback.scope);
    inner.function = r->function;
    inner.is_unevaluated = r->is_unevaluated;
    nest(&inner);
    return read_operand(&inner);
}

/* What "..." takes is promoted. */
static Expr *passed_freely(Reader *r, Expr *argument) {
    argument = value_of(r, argument);
    if (is_floating(argument->type))
        return convert_node(r, argument, number_of(r, NUMBER_DOUBLE));
    return is_integral(argument->type) ? promoted_value(r, argument) : argument;
}

static void add_argument(Reader *r, Expr *call, Expr *argument) {
    ADD(r, call->arguments, argument);
    note_operand(r, call, argument);
}

static void add_arguments(Reader *r, Expr *call, Exprs arguments) {
    const Function *function = call->function;
    Types parameters = function->type->list;
    for (size_t i = 0; i < parameters.count; i++) {
        const Type *type = parameters.items[i];
        Expr *value = converted(
            r, i < arguments.count ? arguments.items[i] : default_for(r, function, i), type, false);
        add_argument(r, call,
                     travels_indirectly(r, type) ? address_node(r, materialised(r, value)) : value);
    }
    for (size_t i = parameters.count; i < arguments.count && function->opencl_name; i++)
        add_argument(r, call, passed_freely(r, arguments.items[i]));
}

/* A trivial special member is no call, but a copy of bytes or nothing. */
static Expr *trivial_call(Reader *r, const Token *at, const Function *function, Expr *object,
                          Exprs arguments) {
    const Type *type = function->owner->type;
    if (function->role == ROLE_DESTRUCTOR)
        return discarded(r, object);
    if (!arguments.count)
        return new_list(r, at, type);
    Expr *value = arguments.items[0];
    if (value->kind == EXPR_BRACES)
        value = converted(r, value, type, false);
    /* What is assigned from is an object of its own, which may need its destructor. */
    if (value->category != PRVALUE || value->type->bare != type ||
        (object && travels_indirectly(r, type)))
        value = load_node(
            r,
            dereference_node(r, converted(r, value, function->type->list.items[0], false), LVALUE));
    return object ? assign_node(r, at, base_of(r, materialised(r, object), type), value) : value;
}

Expr *call_node(Reader *r, const Token *at, Function *function, Expr *object, Exprs arguments) {
    if (function->is_deleted)
        reject(r, at, "%s is deleted", spell_function(r->unit, function));
    if (function->marks & MARK_PRIVATE && is_out_of_reach(r, function->owner) &&
        (!object ||
         object->type->bare == function->owner->type)) /* Or `using` may have made it public. */
        reject(r, at, "%s is private", spell_function(r->unit, function));
    if (function->marks & MARK_KERNEL)
        reject(r, at, "%s is a kernel, so it can't be called", spell_function(r->unit, function));
    if (takes_object(function) && !object)
        reject(r, at, "%s needs an object", spell_function(r->unit, function));
    if (function->is_trivial)
        return trivial_call(r, at, function, object, arguments);
    Reader caller = *r;
    caller.next = at;
    const Type *result =
        function->role == ROLE_CONSTRUCTOR ? function->owner->type : result_type(&caller, function);
    if (result->kind == TYPE_RECORD && !r->is_unevaluated)
        require_complete(r, at, result);
    Expr *call =
        new_node(r, EXPR_CALL, at,
                 result->kind == TYPE_RECORD ? result : stored_type(r, result)->bare, NULL, NULL);
    call->function = function;
    call->has_effects = !function->opencl_name || !is_pure_intrinsic(function);
    if (takes_object(function))
        add_argument(r, call,
                     address_node(r, base_of(r, materialised(r, object), function->owner->type)));
    add_arguments(r, call, arguments);
    if (is_reference(result))
        call = dereference_node(
            r, call,
            result->kind == TYPE_REFERENCE || result->base->kind == TYPE_FUNCTION ? LVALUE
                                                                                  : XVALUE);
    /* There is no va_arg, so what the program's own functions get as "..." is only evaluated. */
    for (size_t i = arguments.count; i > function->type->list.count && !function->opencl_name; i--)
        call = sequence_node(r, discarded(r, passed_freely(r, arguments.items[i - 1])), call);
    return object && !takes_object(function) && object->has_effects
               ? sequence_node(r, discarded(r, object), call)
               : call;
}

/* ---- What is called ------------------------------------------------------------------------- */

static bool has_members(Entities found) {
    for (size_t i = 0; i < found.count; i++) {
        const Entity *entity = found.items[i];
        if (entity->kind == ENTITY_PENDING    ? entity->pending->scope->kind == SCOPE_RECORD
            : entity->kind == ENTITY_TEMPLATE ? entity->primary->prototype->owner != NULL
                                              : entity->function->owner != NULL)
            return true;
    }
    return false;
}

/* By a declaration of its own, and not by `using`. */
static bool is_declared_in_block(const Reader *r, const Id *id) {
    const Entity *local = id->at->symbol == id->symbol ? peek_local(r, id->at) : NULL;
    return local && local->kind == ENTITY_FUNCTION && local->at && !is(local->at - 1, "::");
}

/* Whether the variable is declared as in `const Pair &name`, with no word of the template's own. */
static bool has_fixed_type(const Reader *r, const Variable *variable) {
    const Token *token = variable->at - 1;
    bool has_type = false;
    for (; token->kind == TOKEN_WORD || is_one_of(spelling(token), ":: * & &&"); token--) {
        if (word_of(token) == WORD_TYPE || (is_plain_name(token) && peek_local(r, token)))
            return false;
        has_type |= is_plain_name(token) || word_of(token) == WORD_BASIC;
    }
    return has_type && is_one_of(spelling(token), "; { } ( ,") && !is(variable->at + 1, "[");
}

/* A call that depends on a template's parameters also finds functions that are declared after it.
 * One is taken to, unless its words show that it can't. */
static bool may_be_dependent(const Reader *r, const Id *id) {
    if (!r->scope->in_template)
        return false;
    if (!id->found.count || id->at->symbol != id->symbol || !is(id->at + 1, "("))
        return true;
    for (const Token *token = id->at + 2, *end = past_group(r, id->at + 1); token < end; token++) {
        const Entity *local = is_plain_name(token) ? peek_local(r, token) : NULL;
        if (is(token, "this") || is(token, "[") ||
            (local && (local->kind != ENTITY_VARIABLE || !has_fixed_type(r, local->variable))))
            return true;
    }
    return false;
}

static Expr *call_overloads(Reader *r, const Id *id, Expr *object, bool is_parenthesised,
                            Exprs arguments) {
    Entities found = id->found;
    if (!object && r->self && has_members(found))
        object = dereference_node(r, r->self, LVALUE);
    else if (!object && !id->qualifier && !is_parenthesised && !has_members(found) &&
             !is_declared_in_block(r, id))
        find_by_arguments(r, id->symbol, may_be_dependent(r, id) ? NULL : id->at, arguments,
                          &found);
    /* In a template, a call that only its arguments could lead to just rules the template out. */
    if (!found.count && r->is_unevaluated && r->scope->in_template && !id->qualifier &&
        id->symbol->text[0] != '_')
        reject(r, id->at, "'%s' is not declared", id->symbol->text);
    if (!found.count)
        fail_undeclared(r, id);
    Choice choice = {id->at, id->symbol, id, object, arguments};
    consider(r, &choice, found);
    return call_node(r, id->at, chosen_function(r, &choice), object, arguments);
}

/* OpenCL has no pointers to functions. One is a number, and a dispatcher calls what it stands for.
 */
static Function *dispatcher_for(Reader *r, const Token *at, const Type *pointer) {
    Function *dispatcher = table_find(r, pointer, "dispatcher");
    if (dispatcher)
        return dispatcher;
    Type type = {TYPE_FUNCTION, .base = pointer->base->base};
    *table_entry(r, pointer, "dispatcher") = dispatcher = MAKE(r, Function);
    for (size_t i = 0; i <= pointer->base->list.count; i++) {
        ADD(r, type.list, i ? pointer->base->list.items[i - 1] : pointer);
        ADD(r, dispatcher->defaults, (Deferred){0});
    }
    *dispatcher = (Function){at,
                             intern_string(r->unit, "a call through a pointer"),
                             type_like(r, type),
                             .marks = MARK_DEVICE,
                             .defaults = dispatcher->defaults,
                             .is_dispatcher = true};
    return dispatcher;
}

static Expr *call_pointer(Reader *r, const Token *at, Expr *pointer, Exprs arguments) {
    if (pointer->type->kind != TYPE_POINTER || pointer->type->base->kind != TYPE_FUNCTION)
        reject(r, at, "%s can't be called", SPELL(r, pointer->type));
    if (arguments.count != pointer->type->base->list.count)
        reject(r, at, "the function takes %zu arguments, and has %zu here",
               pointer->type->base->list.count, arguments.count);
    Function *known = pointer->kind == EXPR_CONSTANT ? addressed_function(r, pointer->bits) : NULL;
    if (known && known->type->list.count == arguments.count)
        return call_node(r, at, known, NULL, arguments);
    Exprs all = one_argument(r, pointer);
    for (size_t i = 0; i < arguments.count; i++)
        ADD(r, all, arguments.items[i]);
    return call_node(r, at, dispatcher_for(r, at, pointer->type), NULL, all);
}

Expr *build_call(Reader *r, const Token *at, Expr *callee, Exprs arguments) {
    for (size_t i = 0; i < arguments.count; i++)
        if (arguments.items[i]->kind == EXPR_OVERLOADS && !arguments.items[i]->id->found.count)
            fail_undeclared(r, arguments.items[i]->id);
    if (callee->kind == EXPR_OVERLOADS)
        return call_overloads(r, callee->id, callee->first, callee->is_literal, arguments);
    callee = typed(r, callee);
    if (callee->type->kind != TYPE_RECORD)
        return call_pointer(r, at, value_of(r, callee), arguments);
    return call_by_name(r, at, callee, "operator()", (Types){0}, arguments);
}

Expr *call_by_name(Reader *r, const Token *at, Expr *object, const char *name, Types explicit_list,
                   Exprs arguments) {
    Id id = {at, intern_string(r->unit, name), .has_arguments = explicit_list.count != 0,
             .arguments = explicit_list};
    if (object)
        require_complete(r, at, object->type);
    id.found = object ? find_member(r, object->type->record->scope, id.symbol, NULL, WANT_ANY)
                      : find_unqualified(r, id.symbol, at, WANT_FREE);
    if (id.found.count && !is_function_entity(id.found.items[0]))
        id.found.count = 0;
    if (object && !id.found.count)
        reject(r, at, "%s has no '%s'", SPELL(r, object->type->bare), name);
    return call_overloads(r, &id, object, false, arguments);
}
