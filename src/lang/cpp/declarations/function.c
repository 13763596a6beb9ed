/* Function declarations, and merging those of one function. */
#include "lang/cpp/expressions/expressions.h"

bool is_for_device(const Function *function) {
    return function->marks & MARKS_FOR_DEVICE || function->is_defaulted || function->is_deleted ||
           is_built_in(function->at);
}

/* The class whose friend or member it is decides, since a friend stands in the class too. */
static Scope *home_for(const Reader *r, unsigned marks, const Declarator *declarator) {
    Scope *home = home_of(declarator->scope);
    if (!declarator->id.qualifier && (marks & MARK_FRIEND || home->kind == SCOPE_BLOCK))
        return namespace_around(r->scope);
    return home;
}

static void read_ending(Reader *r, Function *function) {
    while (is(r->next, "override") || is(r->next, "final"))
        r->next++;
    if (is(r->next, "try"))
        refuse_construct(r, r->next, "an exception");
    if (is(r->next, "{") || is(r->next, ":")) {
        function->definition = r->next;
        /* In a constructor's initialisers, the body is the "{" that follows no name. */
        bool has_initialisers = is(r->next, ":");
        while (has_initialisers && !is_closer(r->next) &&
               !(is(r->next, "{") && (is_closer(r->next - 1) || is(r->next - 1, "..."))))
            r->next = past(r, r->next);
        r->next = past_group(r, require(r, "{"));
    } else if (take(r, "=")) {
        function->is_deleted = is(r->next, "delete");
        function->is_defaulted = is(r->next, "default");
        r->next++;
    }
}

Function *make_function(Reader *r, const Specifiers *specifiers, const Declarator *declarator) {
    const Id *id = &declarator->id;
    World *world = r->world;
    Function *function = MAKE(r, Function);
    unsigned marks = specifiers->marks | declarator->attributes.marks;
    *function = (Function){id->at,
                           id->symbol,
                           declarator->type,
                           .marks = marks,
                           .home = home_for(r, marks, declarator),
                           .opencl_name = declarator->opencl_name,
                           .parameters = declarator->parameters};
    function->first_at = id->at;
    if (!declarator->parameters)
        refuse_construct(r, id->at, "a function that is declared through a typedef");
    function->role = id->symbol == world->constructor  ? ROLE_CONSTRUCTOR
                     : id->symbol == world->destructor ? ROLE_DESTRUCTOR
                     : id->symbol == world->conversion ? ROLE_CONVERSION
                                                       : ROLE_PLAIN;
    function->owner = function->home->kind == SCOPE_RECORD ? function->home->record : NULL;
    if (!function->owner && function->role != ROLE_PLAIN)
        reject(r, id->at, "only a class can have a constructor, a destructor or a conversion");
    if (function->owner && id->symbol == operator_symbol(r, " new"))
        function->marks |= MARK_STATIC;
    if (function->owner && r->pending)
        function->marks |= r->pending->marks & MARK_PRIVATE;
    /* A class in a function's body takes after that function, and so does a lambda. */
    if (function->owner && function->owner->home->kind == SCOPE_BLOCK)
        function->marks |= MARK_DEVICE;
    for (size_t i = 0; i < declarator->parameters->defaults.count; i++)
        ADD(r, function->defaults, declarator->parameters->defaults.items[i]);
    read_ending(r, function);
    return function;
}

void merge_function(Reader *r, Function *known, const Function *later) {
    for (size_t i = 0; i < later->defaults.count && i < known->defaults.count; i++)
        if (later->defaults.items[i].first)
            known->defaults.items[i] = later->defaults.items[i];
    /* The host's own version of a built-in function is not for the device. */
    if (is_built_in(known->at) && !is_built_in(later->at) && !(later->marks & MARKS_FOR_DEVICE))
        return;
    known->marks |= later->marks & ~(MARK_STATIC | MARK_FRIEND);
    known->is_defaulted |= later->is_defaulted;
    if (!later->definition || (known->is_specialised && !later->is_specialised))
        return;
    if (known->definition && known->definition != later->definition && !later->is_specialised &&
        !is_built_in(known->definition) && is_for_device(later))
        refuse_at(r, later->at, "%s is defined twice", spell_function(r->unit, known));
    known->at = later->at;
    known->definition = later->definition;
    known->parameters = later->parameters;
    known->is_specialised = later->is_specialised;
    known->opencl_name = NULL;
}

static bool has_signature(const Function *known, const Function *later) {
    const Type *a = known->type;
    const Type *b = later->type;
    return a->this_cv == b->this_cv && a->this_ref == b->this_ref && a->is_open == b->is_open &&
           a->list.count == b->list.count &&
           (known->role != ROLE_CONVERSION || a->base == b->base) &&
           (!a->list.count ||
            !memcmp(a->list.items, b->list.items, a->list.count * sizeof(Type *)));
}

void declare_function(Reader *r, Function *function, const Declarator *declarator) {
    const Id *id = &declarator->id;
    Scope *scope = home_of(r->scope);
    bool is_friend = function->marks & MARK_FRIEND;
    if (is_friend && (id->qualifier || id->has_arguments))
        return;
    function->is_specialised = r->pending && r->pending->marks & MARK_SPECIALISATION;
    Entities known =
        find_declared(r, function->home, id->symbol, scope == function->home ? id->at : NULL);
    Function *same = NULL;
    for (size_t i = 0; i < known.count && !same; i++)
        if (known.items[i]->kind == ENTITY_FUNCTION &&
            known.items[i]->function->home == function->home &&
            has_signature(known.items[i]->function, function))
            same = known.items[i]->function;
    /* The user's own function hides a built-in one that has another result. */
    if (same && is_built_in(same->at) && same->type->base != function->type->base &&
        function->definition && is_for_device(function)) {
        *same = *function;
    } else if (same) {
        merge_function(r, same, function);
    } else if (id->qualifier) {
        reject(r, id->at, "%s matches no earlier declaration", spell_function(r->unit, function));
    }
    if (r->pending)
        r->pending->function = same ? same : function;
    if (!id->qualifier)
        add_entity(r, is_friend ? scope->record->friends : scope, id->symbol,
                   (Entity){ENTITY_FUNCTION, is_friend ? NULL : id->at,
                            .function = same ? same : function});
}
