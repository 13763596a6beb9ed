/* Which file-scope declarations mention which, by name alone. That is too coarse to tell overloads
 * or scopes apart, but it errs on one side only, and works on source that no parser here knows. */
#ifndef LANG_REFERENCES_H
#define LANG_REFERENCES_H

#include "lang/unit.h"

enum {
    TRAIT_MEETS_PEERS = 1,   /* it may work together with other work-items of its group */
    TRAIT_NEEDS_SCRATCH = 2, /* it calls one of the library's work_group_ functions */
    TRAIT_WAITS = 4,         /* in OpenCL C, it may wait for other work-items */
};

/* One declaration. */
typedef struct Entity {
    const Token *first, *end;
    LIST(struct Name *) names; /* that it declares */
    unsigned traits;           /* its own at first, then those of all that it mentions too */
    bool is_needed;
    struct Name *gate; /* its outermost namespace, without which its names lead nowhere; or null */
} Entity;

typedef LIST(Entity *) Entities;

/* What Symbol.name points to, once a declaration has that name. */
typedef struct Name {
    Entities declarers, users;
    Entities waiting; /* at this gate */
    unsigned traits;
    bool is_needed;
    Entities dependants; /* for cuda/faults.c: as `users`, with a struct's methods apart from it */
    const char *fault;   /* and why one of the declarers was left out */
    bool spreads_fault;
    bool is_hollow; /* see cuda/hollow.c */
} Name;

Name *entity_declare(Unit *unit, Entity *entity, Symbol *symbol);

/* Passes each entity's traits on to all that mention it. */
void spread_traits(Unit *unit, Entities all);

/* Marks as needed all that the needed entities, and the needed names, lead to. */
void spread_need(Unit *unit, Entities all);

/* Whether a call of this name, in OpenCL C, may wait for other work-items. */
bool may_wait(const Token *name);

static inline bool is_declared(const Token *token) {
    return token->symbol->name && token->symbol->name->declarers.count;
}

static inline unsigned traits_of(const Token *token) {
    return token->symbol->name ? token->symbol->name->traits : 0;
}

#endif
