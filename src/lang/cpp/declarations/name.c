/* Names, with their qualifiers and template arguments. */
#include "lang/cpp/expressions/expressions.h"

#include <stdio.h>

typedef enum Use { USE_LOOKUP, USE_DECLARATION, USE_QUALIFIER } Use;

typedef struct Naming {
    Reader *r;
    Use use;
    Record *object; /* whose members come first, or null */
    bool is_member;
    const Token *start;
    Id id;
} Naming;

bool starts_id(const Token *token) {
    return is_plain_name(token) || is(token, "::") || is(token, "operator");
}

Symbol *operator_symbol(const Reader *r, const char *op) {
    char name[32];
    snprintf(name, sizeof name, "operator%s", op);
    return intern_string(r->unit, name);
}

Symbol *read_operator_symbol(Reader *r) {
    const Token *op = ++r->next;
    if (is(op, "(") || is(op, "[")) {
        r->next = past_group(r, op);
        return operator_symbol(r, is(op, "(") ? "()" : "[]");
    }
    if (op->kind == TOKEN_STRING) {
        r->next += 1 + is_plain_name(op + 1);
        return intern_string(r->unit,
                             unit_format(r->unit, "operator\"\"%s", spelling(r->next - 1)));
    }
    if (is(op, "new") || is(op, "delete")) {
        bool is_for_arrays = is(op + 1, "[");
        r->next += is_for_arrays ? 3 : 1;
        return operator_symbol(r, is(op, "delete") ? " delete" : is_for_arrays ? " new[]" : " new");
    }
    if (op->kind != TOKEN_PUNCTUATOR || is(op, "::"))
        return r->world->conversion;
    r->next += 1 + is_joined(r, op);
    return operator_symbol(r, !is_joined(r, op) ? spelling(op) : is(op + 1, ">") ? ">>" : ">>=");
}

noreturn void fail_undeclared(const Reader *r, const Id *id) {
    const char *name = id->symbol->text;
    if (id->qualifier && id->qualifier->kind == SCOPE_RECORD)
        reject(r, id->at, "%s has no member '%s'", SPELL(r, id->qualifier->record->type), name);
    if (id->qualifier && id->qualifier->kind == SCOPE_ENUM)
        reject(r, id->at, "the enum has no member '%s'", name);
    refuse_unknown_name(r, id->at, spell_within(r->unit, id->qualifier, name));
}

/* ---- One part ------------------------------------------------------------------------------- */

static Entities look_up(Naming *n, Wanted wanted) {
    Id *id = &n->id;
    if (id->qualifier)
        return find_member(n->r, id->qualifier, id->symbol, id->at, wanted);
    Entities found = {0};
    if (n->object)
        found = find_member(n->r, scope_of_type(n->object->type, n->r), id->symbol, NULL, wanted);
    /* After an object, any other name can only qualify a member. */
    if (!found.count && (!n->is_member || is(n->r->next, "::") || is(n->r->next, "<")))
        found = find_unqualified(n->r, id->symbol, id->at, wanted);
    return found;
}

/* The template that takes the arguments after the name, as a type; or null. */
static const Type *type_template_of(const Naming *n) {
    const Entity *entity = n->id.found.count ? n->id.found.items[0] : NULL;
    if (entity && entity->kind == ENTITY_TEMPLATE && entity->primary->kind != TEMPLATE_FUNCTION &&
        entity->primary->kind != TEMPLATE_VARIABLE)
        return template_as_type(n->r, entity->primary);
    if (!entity || entity->kind != ENTITY_TYPE)
        return NULL;
    /* A class's name for itself is its template's too. */
    if (entity->is_tag && entity->type->kind == TYPE_RECORD && entity->type->record->origin)
        return template_as_type(n->r, entity->type->record->origin);
    return entity->type->kind == TYPE_PARAMETER ? entity->type : NULL;
}

static bool takes_arguments(const Naming *n) {
    const Id *id = &n->id;
    bool has_functions = false;
    for (size_t i = 0; i < id->found.count; i++) {
        const Entity *entity = id->found.items[i];
        if (entity->kind == ENTITY_TEMPLATE)
            return true;
        has_functions |= is_function_entity(entity);
    }
    if (type_template_of(n) || is(id->at - 1, "template"))
        return true;
    /* It may be a template that only the call's arguments lead to. */
    const Token *end = id->found.count && !has_functions ? NULL : past_angles(n->r, n->r->next);
    return end && is(end, "(");
}

static void resolve_type(Naming *n) {
    Id *id = &n->id;
    const Entity *entity = id->found.count ? id->found.items[0] : NULL;
    if (id->has_arguments && type_template_of(n)) {
        id->type = type_instance(n->r, type_template_of(n), id->arguments);
    } else if (entity && entity->kind == ENTITY_TYPE) {
        id->type = entity->type;
        id->alignment = entity->alignment;
    }
    id->is_type = id->type != NULL;
}

static void read_special(Naming *n) {
    Reader *r = n->r;
    Id *id = &n->id;
    if (take(r, "~")) {
        id->symbol = r->world->destructor;
        require_name(r);
        r->next = is(r->next, "<") && past_angles(r, r->next) ? past_angles(r, r->next) : r->next;
        return;
    }
    id->symbol = read_operator_symbol(r);
    if (id->symbol == r->world->conversion) {
        Reader inner = *r;
        if (id->qualifier && n->use == USE_DECLARATION) {
            inner.scope = new_scope(r, SCOPE_OUTSIDE, id->qualifier);
            inner.scope->lexical = r->scope;
        }
        id->type = read_short_type(&inner);
        r->next = inner.next;
    }
}

/* A function's is checked when it has been chosen. */
static void check_access(const Naming *n) {
    const Id *id = &n->id;
    const Record *owner = id->qualifier ? id->qualifier->record : n->object;
    if (owner && id->found.count && id->found.items[0]->is_private &&
        !is_function_entity(id->found.items[0]) && is_out_of_reach(n->r, owner))
        reject(n->r, id->at, "'%s' is private", id->symbol->text);
}

static void read_part(Naming *n) {
    Reader *r = n->r;
    Id *id = &n->id;
    r->next += (id->qualifier || n->is_member) && is(r->next, "template");
    *id = (Id){r->next, .qualifier = id->qualifier};
    if (is(r->next, "~") || is(r->next, "operator"))
        read_special(n);
    else
        id->symbol = require_name(r)->symbol;
    bool has_angle = is(r->next, "<");
    const Token *after = has_angle && n->use != USE_LOOKUP ? past_angles(r, r->next) : r->next;
    bool qualifies = after && is(after, "::");
    if (n->use != USE_LOOKUP && !qualifies) {
        id->has_arguments = has_angle;
        if (has_angle && n->use == USE_DECLARATION)
            id->arguments = read_template_arguments(r);
        return;
    }
    id->found = look_up(n, qualifies ? WANT_TYPE : WANT_ANY);
    check_access(n);
    id->has_arguments = has_angle && takes_arguments(n);
    if (id->has_arguments)
        id->arguments = read_template_arguments(r);
    if (id->symbol != r->world->conversion)
        resolve_type(n);
}

/* ---- The whole ------------------------------------------------------------------------------ */

/* Nothing can be looked up in a pattern, so the rest of the name is only passed. */
static void skip_rest(Naming *n) {
    Reader *r = n->r;
    const Type *qualifier = n->id.type;
    const Token *last = n->id.at;
    while (n->use != USE_QUALIFIER && take(r, "::")) {
        bool is_template = take(r, "template");
        last = r->next++;
        const Token *end = is(r->next, "<") ? past_angles(r, r->next) : NULL;
        r->next = end && (is_template || is(end, "::")) ? end : r->next;
    }
    n->id = (Id){last, last->symbol, .type = pattern_for(r, n->start, r->next),
                 .pattern_qualifier = qualifier};
}

/* Makes the part that was read the qualifier of the next. */
static void enter_qualifier(Naming *n) {
    Reader *r = n->r;
    Id *id = &n->id;
    if (!id->found.count && !id->type)
        fail_undeclared(r, id);
    if (!id->type && id->found.items[0]->kind != ENTITY_NAMESPACE)
        reject(r, id->at, "'%s' needs template arguments", id->symbol->text);
    id->qualifier = id->type ? scope_of_type(id->type, r) : id->found.items[0]->space;
    if (id->type && !id->qualifier)
        reject(r, id->at, id->type->kind == TYPE_RECORD ? "%s is not defined" : "%s has no members",
               SPELL(r, id->type));
    r->next++;
    if (is(r->next, "*"))
        refuse_construct(r, r->next, "a pointer to a member");
}

static Id read_whole(Naming n) {
    Reader *r = n.r;
    nest(r);
    n.start = r->next;
    if (take(r, "::"))
        n.id.qualifier = r->world->global;
    if (word_of(r->next) == WORD_TYPE)
        n.id = (Id){r->next, r->next->symbol, .is_type = true};
    if (n.id.is_type)
        n.id.type = read_decltype(r);
    else
        read_part(&n);
    while (is(r->next, "::") && (n.use == USE_LOOKUP || n.id.found.count || n.id.is_type)) {
        if (n.id.type && n.id.type->is_pattern) {
            skip_rest(&n);
            break;
        }
        /* In "T ::f()" the type ends before the "::", unless it has members. */
        if (n.id.is_type && n.is_member && is(r->next + 1, "~") && !scope_of_type(n.id.type, r))
            r->next++;
        else
            enter_qualifier(&n);
        read_part(&n);
    }
    r->nesting--;
    return n.id;
}

Id read_id(Reader *r) {
    World *world = r->world;
    if (world->memo_start != r->next || world->memo_scope != r->scope) {
        const Token *start = r->next;
        world->memo = read_whole((Naming){r, USE_LOOKUP});
        world->memo_start = start;
        world->memo_scope = r->scope;
        world->memo_end = r->next;
    }
    r->next = world->memo_end;
    return world->memo;
}

Id read_member_id(Reader *r, Record *record) {
    return read_whole((Naming){r, USE_LOOKUP, record, true});
}

Id read_declared_id(Reader *r) {
    return read_whole((Naming){r, USE_DECLARATION});
}

const Type *read_pattern_qualifier(Reader *r) {
    return read_whole((Naming){r, USE_QUALIFIER}).pattern_qualifier;
}
