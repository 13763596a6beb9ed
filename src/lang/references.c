#include "lang/references.h"

#include "lang/library.h"

Name *entity_declare(Unit *unit, Entity *entity, Symbol *symbol) {
    if (!symbol->name)
        symbol->name = NEW(unit, Name);
    PUSH(unit, symbol->name->declarers, entity);
    PUSH(unit, entity->names, symbol->name);
    return symbol->name;
}

static bool is_waiting_builtin(const Token *token) {
    const char *word = spelling(token);
    return !is_declared(token) && (strstr(word, "barrier") || equal(word, "wait_group_events") ||
                                   starts_with(word, "sub_group_") || library_needs_scratch(word));
}

bool may_wait(const Token *name) {
    return traits_of(name) & TRAIT_WAITS || is_waiting_builtin(name);
}

static unsigned word_traits(const Unit *unit, const Token *token) {
    static const char *const parts[] = {
        "barrier",   "sub_group", "work_group", "_linear_id", "get_enqueued_", "wait_group_events",
        "__sync",    "__shfl",    "__ballot",   "__any",      "__all",         "__activemask",
        "__match_",  "__reduce_", "__cluster",  "__nvvm_",    "amdgcn",        "__cl_warp",
        "__shared__"};
    const char *word = spelling(token);
    bool meets_peers = is_one_of(word, "asm __asm __asm__ virtual") ||
                       (unit->language == AG_LANGUAGE_OPENCL_C && is_one_of(word, "local __local"));
    for (size_t i = 0; i < COUNT_OF(parts) && !meets_peers; i++)
        meets_peers = strstr(word, parts[i]) != NULL;
    if (!meets_peers)
        return 0;
    return TRAIT_MEETS_PEERS | (is_waiting_builtin(token) ? TRAIT_WAITS : 0) |
           (!is_declared(token) && library_needs_scratch(word) ? TRAIT_NEEDS_SCRATCH : 0);
}

static void read_mentions(Unit *unit, Entity *entity) {
    enum { KNOWN = 128 };
    for (const Token *token = entity->first; token < entity->end; token++) {
        Symbol *symbol = token->symbol;
        if (token->kind != TOKEN_WORD || is_dropped(token))
            continue;
        if (!symbol->word_traits)
            symbol->word_traits = (uint8_t)(KNOWN | word_traits(unit, token));
        entity->traits |= symbol->word_traits % KNOWN;
        Entities *users = symbol->name ? &symbol->name->users : NULL;
        if (users && (!users->count || users->items[users->count - 1] != entity))
            PUSH(unit, *users, entity);
    }
}

void spread_traits(Unit *unit, Entities all) {
    Entities changed = {0};
    for (size_t i = 0; i < all.count; i++) {
        read_mentions(unit, all.items[i]);
        PUSH(unit, changed, all.items[i]);
    }
    while (changed.count) {
        const Entity *entity = changed.items[--changed.count];
        for (size_t n = 0; n < entity->names.count; n++) {
            Name *name = entity->names.items[n];
            unsigned fresh = entity->traits & ~name->traits;
            name->traits |= fresh;
            for (size_t u = 0; fresh && u < name->users.count; u++) {
                Entity *user = name->users.items[u];
                if (fresh & ~user->traits)
                    PUSH(unit, changed, user);
                user->traits |= fresh;
            }
        }
    }
}

static void need_entity(Unit *unit, Entity *entity, Entities *fresh) {
    if (entity->gate && !entity->gate->is_needed) {
        PUSH(unit, entity->gate->waiting, entity);
    } else if (!entity->is_needed) {
        entity->is_needed = true;
        PUSH(unit, *fresh, entity);
    }
}

static void need(Unit *unit, Name *name, Entities *fresh) {
    if (!name || name->is_needed)
        return;
    name->is_needed = true;
    for (size_t i = 0; i < name->declarers.count; i++)
        need_entity(unit, name->declarers.items[i], fresh);
    for (size_t i = 0; i < name->waiting.count; i++)
        need_entity(unit, name->waiting.items[i], fresh);
}

/* The count of a #pragma unroll may name constants. */
static void need_for_pragmas(Unit *unit, const Directive *directive, Entities *fresh) {
    for (; directive; directive = directive->next) {
        for (const char *at = directive->text;
             starts_with(directive->text, "#pragma unroll ") && *at;) {
            size_t length = 0;
            while (is_word_character(at[length]))
                length++;
            need(unit, intern(unit, at, length)->name, fresh);
            at += length + !length;
        }
    }
}

void spread_need(Unit *unit, Entities all) {
    Entities fresh = {0};
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i]->is_needed)
            PUSH(unit, fresh, all.items[i]);
    while (fresh.count) {
        const Entity *entity = fresh.items[--fresh.count];
        need(unit, entity->gate, &fresh);
        for (const Token *token = entity->first; token < entity->end; token++) {
            if (is_dropped(token))
                continue;
            need(unit, token->symbol->name, &fresh);
            need_for_pragmas(unit, token->directives, &fresh);
        }
    }
}
