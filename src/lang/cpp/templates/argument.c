/* Template arguments: reading them, fitting them to parameters, and binding those. */
#include "lang/cpp/expressions/expressions.h"

/* ---- Patterns ------------------------------------------------------------------------------- */

static const Entity *local_at(const Reader *r, const Token *token) {
    return is_plain_name(token) && !is_one_of(spelling(token - 1), ". -> ::") ? peek_local(r, token)
                                                                              : NULL;
}

static bool is_pattern_entity(const Entity *entity) {
    for (size_t i = 0; i < entity->elements.count; i++)
        if (is_pattern_entity(entity->elements.items[i]))
            return true;
    if (entity->kind == ENTITY_VARIABLE)
        return entity->is_open || (entity->variable->type->is_pattern && !entity->at);
    return (entity->kind == ENTITY_TYPE || entity->kind == ENTITY_VALUE) &&
           entity->type->is_pattern;
}

bool mentions_pattern(const Reader *r, const Token *first, const Token *end) {
    for (const Token *token = first; token < end && r->scope->has_patterns; token++)
        if (local_at(r, token) && is_pattern_entity(local_at(r, token)))
            return true;
    return false;
}

/* Two declarations of one template may name its parameters differently, so what a name stands for
 * is spelled in its place. */
static void add_meaning(Text *text, const Entity *entity) {
    for (size_t i = 0; i < entity->elements.count; i++)
        add_meaning(text, entity->elements.items[i]);
    text_printf(text, " %p",
                entity->kind == ENTITY_VARIABLE ? entity->variable->type : entity->identity);
}

const Type *pattern_for(Reader *r, const Token *first, const Token *end) {
    const Entity *only = end == first + 1 ? local_at(r, first) : NULL;
    if (only && only->kind == ENTITY_VALUE)
        return only->type;
    Text text = NEW_TEXT(r->unit);
    for (const Token *token = first; token < end; token++) {
        const Entity *entity = local_at(r, token);
        if (entity && is_pattern_entity(entity))
            add_meaning(&text, entity);
        else
            text_join(&text, " ", spelling(token));
    }
    return type_like(r, (Type){TYPE_UNKNOWN, .text = intern_string(r->unit, text_string(&text))});
}

/* ---- Reading -------------------------------------------------------------------------------- */

/* An alias template's name with no arguments, or null. */
static const Type *try_alias_template(Reader *r) {
    Reader ahead = *r;
    Id id = is_plain_name(r->next) || is(r->next, "::") ? read_id(&ahead) : (Id){0};
    if (id.has_arguments || !id.found.count || id.found.items[0]->kind != ENTITY_TEMPLATE ||
        id.found.items[0]->primary->kind != TEMPLATE_ALIAS)
        return NULL;
    r->next = ahead.next;
    return template_as_type(r, id.found.items[0]->primary);
}

static const Type *read_argument(Reader *r) {
    const Type *type = try_type(r, ", > ...");
    type = type ? type : try_alias_template(r);
    if (type)
        return type;
    const Token *first = r->next;
    const Token *end = r->scope->has_patterns ? element_end(r, first) : first;
    if (!mentions_pattern(r, first, end))
        return type_like(r, (Type){TYPE_EXPRESSION, .expr = read_conditional(r)});
    r->next = end;
    return pattern_for(r, first, end);
}

Types read_template_arguments(Reader *r) {
    Types arguments = {0};
    Reader inner = *r;
    inner.angle_ends = true;
    inner.pending = NULL;
    require(&inner, "<");
    for (bool more = !is(inner.next, ">"); more; more = take(&inner, ",")) {
        for (Expansion x = expansion_here(&inner); expansion_next(&inner, &x);) {
            const Type *argument = expanded_type(r, &x, read_argument(&inner));
            ADD(r, arguments, argument);
            if (arguments.count > MAX_TEMPLATE_ARGUMENTS)
                refuse_at(r, r->next, "a template has more than %d arguments",
                          MAX_TEMPLATE_ARGUMENTS);
        }
    }
    require(&inner, ">");
    r->next = inner.next;
    return arguments;
}

/* ---- Binding -------------------------------------------------------------------------------- */

static Entity entity_for(const Parameter *parameter, const Type *argument) {
    bool is_open = argument->kind == TYPE_EXPANSION;
    argument = is_open ? argument->base : argument;
    if (argument->kind == TYPE_TEMPLATE)
        return (Entity){ENTITY_TEMPLATE, .primary = argument->primary};
    return (Entity){parameter->kind == ENTITY_VALUE ? ENTITY_VALUE : ENTITY_TYPE,
                    .is_open = is_open, .type = argument};
}

void bind_argument(Reader *r, Scope *scope, const Parameter *parameter, const Type *argument) {
    Entity entity = parameter->is_pack ? (Entity){ENTITY_PACK} : entity_for(parameter, argument);
    for (size_t i = 0; parameter->is_pack && i < argument->list.count; i++) {
        Entity *element = MAKE(r, Entity);
        *element = entity_for(parameter, argument->list.items[i]);
        ADD(r, entity.elements, element);
    }
    ADD(r, scope->arguments, argument);
    scope->in_template = true;
    scope->has_packs |= parameter->is_pack;
    scope->has_patterns |= argument->is_pattern;
    if (parameter->name)
        add_entity(r, scope, parameter->name->symbol, entity);
}

Scope *bind_arguments(Reader *r, const Form *form, Types arguments) {
    Scope *scope = new_scope(r, SCOPE_TEMPLATE, form->outer);
    for (size_t i = 0; i < arguments.count && i < form->parameters.count; i++)
        bind_argument(r, scope, &form->parameters.items[i], arguments.items[i]);
    return scope;
}

/* ---- Fitting -------------------------------------------------------------------------------- */

static bool has_auto(const Type *type) {
    while (type->kind != TYPE_AUTO && type->base)
        type = type->base;
    return type->kind == TYPE_AUTO;
}

/* Null where the value keeps its own type. */
static const Type *value_parameter_type(Reader *r, const Form *form, Types earlier) {
    const Parameter *parameter = &form->parameters.items[earlier.count];
    const Type *type = parameter->value_type;
    if (type->is_pattern && !has_auto(type)) {
        Reader inner = reader_at(r, parameter->first, bind_arguments(r, form, earlier));
        inner.angle_ends = true;
        Specifiers specifiers = read_specifiers(&inner);
        type = read_declarator(&inner, &specifiers).type;
    }
    if (type->kind == TYPE_VOID || type->kind == TYPE_RECORD || is_floating(type))
        reject(r, r->next, "a template's parameter can't be %s", SPELL(r, type));
    return type->is_pattern ? NULL : is_reference(type) ? type : decayed(r, type);
}

/* A number that its parameter's type can't hold rules a template out. nvcc lets any be a bool. */
static const Type *unnarrowed(Reader *r, Expr *value, const Type *type) {
    const Type *fitted = constant_of(r, value, type);
    if (!r->is_trying || !type || !is_integral(type) || is_bool(type) || !value->type ||
        !is_integral(value->type))
        return fitted;
    const Type *own = constant_of(r, value, NULL);
    bool differ_in_sign = scalar_is_signed_integer(scalar_behind(own->base)) !=
                          scalar_is_signed_integer(scalar_behind(type));
    if (own->length != fitted->length || (differ_in_sign && (int64_t)own->length < 0))
        reject(r, value->at, "this argument doesn't fit in %s", SPELL(r, type));
    return fitted;
}

const Type *fit_argument(Reader *r, const Form *form, Types earlier, const Type *argument) {
    EntityKind wanted = form->parameters.items[earlier.count].kind;
    bool is_value = argument->kind == TYPE_VALUE || argument->kind == TYPE_EXPRESSION;
    if (argument->is_pattern)
        return argument;
    if (wanted == ENTITY_TEMPLATE && argument->kind == TYPE_RECORD && argument->record->origin)
        return template_as_type(r, argument->record->origin);
    if (is_value != (wanted == ENTITY_VALUE) ||
        (argument->kind == TYPE_TEMPLATE) != (wanted == ENTITY_TEMPLATE))
        reject(r, r->next, "the template's argument %zu must be a %s", earlier.count + 1,
               wanted == ENTITY_VALUE  ? "value"
               : wanted == ENTITY_TYPE ? "type"
                                       : "template");
    if (!is_value)
        return argument;
    const Type *type = value_parameter_type(r, form, earlier);
    if (argument->kind == TYPE_EXPRESSION)
        return unnarrowed(r, argument->expr, type);
    return !type || type == argument->base
               ? argument
               : unnarrowed(r, constant_node(r, r->next, argument->base, argument->length), type);
}

const Type *default_argument(Reader *r, const Template *primary, Types earlier) {
    for (size_t i = 0; i < primary->forms.count; i++) {
        const Form *form = primary->forms.items[i];
        const Token *fallback = earlier.count < form->parameters.count
                                    ? form->parameters.items[earlier.count].fallback
                                    : NULL;
        if (!fallback)
            continue;
        Reader inner = reader_at(r, fallback, bind_arguments(r, form, earlier));
        inner.angle_ends = true;
        return fit_argument(&inner, form, earlier, read_argument(&inner));
    }
    return NULL;
}

Types complete_arguments(Reader *r, const Template *primary, Types given) {
    const Form *form = primary->forms.items[0];
    Types all = {0};
    size_t next = 0;
    while (all.count < form->parameters.count) {
        Type pack = {TYPE_PACK};
        const Type *argument;
        if (form->parameters.items[all.count].is_pack) {
            while (next < given.count) {
                argument = fit_argument(r, form, all, given.items[next++]);
                ADD(r, pack.list, argument);
            }
            argument = type_like(r, pack);
        } else {
            argument = next < given.count ? fit_argument(r, form, all, given.items[next++])
                                          : default_argument(r, primary, all);
        }
        if (!argument)
            reject(r, r->next, "'%s' has too few template arguments", primary->symbol->text);
        ADD(r, all, argument);
    }
    if (next < given.count)
        reject(r, r->next, "'%s' has too many template arguments", primary->symbol->text);
    return all;
}

Types flattened(Reader *r, Types arguments) {
    Types flat = {0};
    for (size_t i = 0; i < arguments.count; i++) {
        const Type *argument = arguments.items[i];
        if (argument->kind != TYPE_PACK)
            ADD(r, flat, argument);
        for (size_t e = 0; argument->kind == TYPE_PACK && e < argument->list.count; e++)
            ADD(r, flat, argument->list.items[e]);
    }
    return flat;
}
