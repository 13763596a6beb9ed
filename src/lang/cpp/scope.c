/* Scopes, and the lookup of names in them. */
#include "lang/cpp/declarations/declarations.h"

typedef struct Bucket {
    Entity *first, *last;
} Bucket;

typedef struct Search {
    Reader *r;
    const Symbol *name;
    const Token *at;
    Wanted wanted;
    Entities found;
} Search;

typedef LIST(Scope *) Scopes;

Scope *new_scope(const Reader *r, ScopeKind kind, Scope *parent) {
    Scope *scope = MAKE(r, Scope);
    *scope = (Scope){kind, parent};
    if (parent) {
        scope->in_template = parent->in_template;
        scope->has_packs = parent->has_packs;
        scope->has_patterns = parent->has_patterns;
    }
    return scope;
}

Scope *home_of(Scope *scope) {
    while (scope->kind == SCOPE_TEMPLATE || scope->kind == SCOPE_OUTSIDE)
        scope = scope->parent;
    return scope;
}

Scope *namespace_around(Scope *scope) {
    while (scope->kind != SCOPE_NAMESPACE)
        scope = scope->parent;
    return scope;
}

Entity *add_entity(const Reader *r, Scope *scope, const Symbol *name, Entity entity) {
    Entity *added = MAKE(r, Entity);
    void **entry = table_entry(r, scope, name);
    if (!*entry)
        *entry = MAKE(r, Bucket);
    Bucket *bucket = *entry;
    *added = entity;
    added->next = NULL;
    if (scope->kind == SCOPE_RECORD) /* A member is seen in the whole class. */
        added->at = NULL;
    added->is_private =
        r->pending && r->pending->scope == scope && r->pending->marks & MARK_PRIVATE;
    *(bucket->last ? &bucket->last->next : &bucket->first) = added;
    return bucket->last = added;
}

static Entity *first_entity(const Reader *r, const Scope *scope, const Symbol *name) {
    const Bucket *bucket = table_find(r, scope, name);
    return bucket ? bucket->first : NULL;
}

Scope *scope_of_type(const Type *type, Reader *r) {
    if (type->kind == TYPE_ENUM)
        return type->enumeration->scope;
    if (type->kind != TYPE_RECORD)
        return NULL;
    open_record(r, type->record);
    warn_if_defined_late(r, type);
    return type->record->scope;
}

/* ---- One scope ------------------------------------------------------------------------------ */

static bool is_visible(const Token *declared, const Token *at) {
    return !at || !declared || declared <= at;
}

static bool is_specialisation(const Pending *pending) {
    return pending->marks & MARK_SPECIALISATION ||
           (pending->marks & MARK_TEMPLATE && pending->name && is(pending->name + 1, "<") &&
            is_plain_name(pending->name));
}

static void warn_if_unread(const Reader *r, const Pending *pending, const Symbol *name) {
    if (pending->progress.error && is_specialisation(pending) && !is_built_in(pending->first) &&
        (pending->marks & MARKS_FOR_DEVICE || !(pending->marks & MARK_FUNCTION)))
        warn_at(r->unit, pending->first, "this specialisation of '%s' is left out, since %s",
                name->text, without_position(pending->progress.error));
}

void warn_of_unread_specialisations(const Reader *r, const Scope *home, const Symbol *name) {
    for (const Entity *entity = first_entity(r, home, name); entity; entity = entity->next)
        if (entity->kind == ENTITY_PENDING)
            warn_if_unread(r, entity->pending, name);
    const Pendings *outsiders = table_find(r, name, r->world);
    for (size_t i = 0; outsiders && i < outsiders->count; i++)
        warn_if_unread(r, outsiders->items[i], name);
}

static bool is_wanted(const Search *s, const Entity *entity) {
    if (entity->kind == ENTITY_PENDING)
        return entity->pending->progress.stage == STAGE_BROKEN &&
               !is_specialisation(entity->pending) &&
               (s->wanted != WANT_TYPE || !(entity->pending->marks & MARK_FUNCTION));
    return s->wanted != WANT_TYPE || entity->kind == ENTITY_NAMESPACE ||
           entity->kind == ENTITY_TYPE || entity->kind == ENTITY_PACK ||
           (entity->kind == ENTITY_TEMPLATE && !is_function_entity(entity));
}

static void add_found(Search *s, Entity *entity) {
    for (size_t i = 0; i < s->found.count; i++) {
        const Entity *known = s->found.items[i];
        if (known->kind == entity->kind && known->identity == entity->identity &&
            entity->kind != ENTITY_PACK)
            return;
    }
    ADD(s->r, s->found, entity);
}

static void search_scope(Search *s, Scope *scope) {
    Entity *first = first_entity(s->r, scope, s->name);
    for (const Entity *entity = first; entity; entity = entity->next) {
        if (entity->kind != ENTITY_PENDING || !is_visible(entity->at, s->at))
            continue;
        /* A later member of the same name may build on this one, as a specialisation does. */
        if (scope->kind == SCOPE_RECORD && entity->pending->progress.stage == STAGE_READING)
            break;
        read_pending(s->r, entity->pending);
    }
    for (Entity *entity = first; entity; entity = entity->next)
        if (is_visible(entity->at, s->at) && is_wanted(s, entity))
            add_found(s, entity);
}

/* Of several entities that are no functions, the highest wins. The user's own hide built-in ones.
 */
static int precedence_of(const Entity *entity) {
    if (entity->kind == ENTITY_PENDING && entity->pending->marks & (MARK_USING | MARK_FUNCTION))
        return 0; /* probably of something that only the host has */
    bool is_users = !entity->at || !is_built_in(entity->at);
    return 1 + 2 * is_users + !entity->is_tag;
}

static bool is_overload(const Entity *entity) {
    return is_function_entity(entity) &&
           (entity->kind != ENTITY_PENDING || entity->pending->marks & MARK_FUNCTION);
}

/* Bases such as Leaf<0> and Leaf<1> each have the name Leaf, which then means their template. */
static bool name_one_template(const Entity *a, const Entity *b) {
    return a->is_tag && b->is_tag && a->type->kind == TYPE_RECORD && b->type->kind == TYPE_RECORD &&
           a->type->record->origin && a->type->record->origin == b->type->record->origin;
}

/* Leaves one entity, or only functions. */
static Entities settled(Search *s) {
    if (!s->found.count)
        return s->found;
    const Entity *best = s->found.items[0];
    for (size_t i = 1; i < s->found.count; i++)
        if (precedence_of(s->found.items[i]) > precedence_of(best))
            best = s->found.items[i];
    size_t kept = 0;
    for (size_t i = 0; i < s->found.count; i++) {
        Entity *entity = s->found.items[i];
        if (is_overload(best) && is_overload(entity)) {
            s->found.items[kept++] = entity;
        } else if (precedence_of(entity) == precedence_of(best)) {
            if (entity->kind == ENTITY_PENDING && !is_overload(entity))
                fail_again(s->r, entity->pending->progress.error);
            if (entity != best && name_one_template(entity, best))
                continue;
            if (entity != best)
                reject(s->r, s->at ? s->at : s->r->next, "'%s' is ambiguous", s->name->text);
            s->found.items[kept++] = entity;
        }
    }
    s->found.count = kept;
    return s->found;
}

Entities find_declared(Reader *r, Scope *scope, const Symbol *name, const Token *at) {
    Search s = {r, name, at};
    search_scope(&s, scope);
    return s.found;
}

/* ---- Classes and namespaces ----------------------------------------------------------------- */

static void search_record(Search *s, Record *record, bool skips_dependent) {
    size_t before = s->found.count;
    open_record(s->r, record);
    if (!record->scope)
        return;
    search_scope(s, record->scope);
    if (s->found.count > before)
        return;
    for (size_t i = 0; i < record->fields.count && record->fields.items[i]->is_base; i++)
        if (!skips_dependent || !record->fields.items[i]->is_dependent)
            search_record(s, record->fields.items[i]->type->record, false);
}

static bool lists(Scopes scopes, const Scope *scope) {
    for (size_t i = 0; i < scopes.count; i++)
        if (scopes.items[i] == scope)
            return true;
    return false;
}

/* Adds the namespaces that a scope nominates, and those that they do. */
static void add_nominated(const Search *s, const Scope *scope, bool only_inline, Scopes *all) {
    for (const Nomination *n = scope->nominations.items; n < LIST_END(scope->nominations); n++) {
        if (is_visible(n->at, s->at) && (n->is_inline || !only_inline) && !lists(*all, n->space)) {
            ADD(s->r, *all, n->space);
            add_nominated(s, n->space, only_inline, all);
        }
    }
}

static void search_namespace(Search *s, Scope *space, Scopes *seen) {
    size_t before = s->found.count;
    Scopes own = {0};
    ADD(s->r, *seen, space);
    ADD(s->r, own, space);
    add_nominated(s, space, true, &own);
    for (size_t i = 0; i < own.count; i++)
        search_scope(s, own.items[i]);
    bool has_any = s->found.count > before;
    for (size_t i = 0; i < own.count && !has_any; i++)
        for (const Nomination *n = own.items[i]->nominations.items;
             n < LIST_END(own.items[i]->nominations); n++)
            if (is_visible(n->at, s->at) && !lists(*seen, n->space))
                search_namespace(s, n->space, seen);
}

Entities find_member(Reader *r, Scope *scope, const Symbol *name, const Token *at, Wanted wanted) {
    Search s = {r, name, at, wanted};
    if (scope->kind == SCOPE_RECORD)
        search_record(&s, scope->record, false);
    else
        search_namespace(&s, scope, &(Scopes){0});
    return settled(&s);
}

/* ---- Unqualified names ---------------------------------------------------------------------- */

static bool lies_in(const Scope *inner, const Scope *outer) {
    while (inner && inner != outer)
        inner = inner->parent;
    return inner != NULL;
}

static void search_level(Search *s, Scope *scope, Scopes *nominated) {
    if (scope->kind == SCOPE_RECORD) {
        if (s->wanted != WANT_FREE)
            search_record(s, scope->record, true);
        return;
    }
    if (scope->kind == SCOPE_OUTSIDE) {
        for (Scope *t = scope->lexical; t->kind == SCOPE_TEMPLATE && !s->found.count; t = t->parent)
            search_scope(s, t);
        return;
    }
    search_scope(s, scope);
    add_nominated(s, scope, false, nominated);
    /* A nominated namespace's names count as those of the first namespace that contains it. */
    for (size_t i = 0; i < nominated->count && scope->kind == SCOPE_NAMESPACE; i++)
        if (lies_in(nominated->items[i], scope))
            search_scope(s, nominated->items[i]);
}

Entities find_unqualified(Reader *r, const Symbol *name, const Token *at, Wanted wanted) {
    Search s = {r, name, at, wanted};
    Scopes nominated = {0};
    for (Scope *scope = r->scope; scope && !s.found.count; scope = scope->parent)
        search_level(&s, scope, &nominated);
    /* CUDA has none of the library's names, so they must not compete with the program's. */
    Scope *library = s.found.count ? NULL
                                   : table_find(r, r->world->global,
                                                intern_string(r->unit, "__ag_library")->text);
    if (library)
        search_scope(&s, library);
    return settled(&s);
}

Entity *peek_local(const Reader *r, const Token *word) {
    for (const Scope *scope = r->scope; scope->kind != SCOPE_NAMESPACE; scope = scope->parent) {
        Entity *entity = first_entity(r, scope, word->symbol);
        for (const Scope *t = scope->lexical; !entity && t && t->kind == SCOPE_TEMPLATE;
             t = t->parent)
            entity = first_entity(r, t, word->symbol);
        if (entity && is_visible(entity->at, word))
            return entity;
    }
    return NULL;
}

/* ---- Lookup by arguments -------------------------------------------------------------------- */

static void associate(Reader *r, Scope *scope, Scopes *all) {
    if (scope && !lists(*all, scope))
        ADD(r, *all, scope);
}

static void associate_home(Reader *r, Scope *home, Scopes *all) {
    if (home->kind == SCOPE_RECORD)
        associate(r, home->record->friends, all);
    Scope *space = namespace_around(home);
    associate(r, space, all);
    for (size_t i = 0; space->parent && i < space->parent->nominations.count; i++) {
        const Nomination *n = &space->parent->nominations.items[i];
        if (n->space == space && n->is_inline)
            associate_home(r, space->parent, all);
    }
}

static void associate_type(Reader *r, const Type *type, bool is_argument, Scopes *all) {
    for (; type->kind != TYPE_VALUE && type->base; type = type->base)
        for (size_t i = 0; i < type->list.count; i++)
            associate_type(r, type->list.items[i], false, all);
    if (type->kind == TYPE_ENUM)
        associate_home(r, home_of(type->enumeration->scope->parent), all);
    if (type->kind != TYPE_RECORD || (type->record->friends && lists(*all, type->record->friends)))
        return;
    Record *record = type->record;
    if (is_argument)
        open_record(r, record);
    associate(r, record->friends, all);
    associate_home(r, record->home, all);
    for (size_t i = 0; i < record->fields.count && record->fields.items[i]->is_base; i++)
        associate_type(r, record->fields.items[i]->type, false, all);
    for (size_t i = 0; i < record->arguments.count; i++)
        associate_type(r, record->arguments.items[i], false, all);
}

void find_by_arguments(Reader *r, const Symbol *name, const Token *at, Exprs arguments,
                       Entities *found) {
    Search s = {r, name, at, WANT_ANY};
    Scopes all = {0};
    for (size_t i = 0; i < arguments.count; i++)
        if (arguments.items[i]->type)
            associate_type(r, arguments.items[i]->type, true, &all);
    if (!all.count)
        return;
    for (size_t i = 0, count = all.count; i < count; i++)
        add_nominated(&s, all.items[i], true, &all);
    for (size_t i = 0; i < found->count; i++)
        ADD(r, s.found, found->items[i]);
    for (size_t i = 0; i < all.count; i++)
        search_scope(&s, all.items[i]);
    *found = (Entities){0};
    for (size_t i = 0; i < s.found.count; i++)
        if (is_overload(s.found.items[i]))
            ADD(r, *found, s.found.items[i]);
}
