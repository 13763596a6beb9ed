#include "lang/packing.h"

#include <stdlib.h>

typedef struct Change {
    const Token *at;
    uint64_t pack;
} Change;

typedef struct Pushed {
    const Symbol *label; /* or null */
    uint64_t pack;
} Pushed;

struct Packings {
    LIST(Change) changes;
    LIST(Pushed) pushed;
    uint64_t present;
};

/* With a label, it pops all up to that label's push, or nothing if there was none. */
static void pop(Packings *p, const Symbol *label) {
    size_t count = p->pushed.count;
    while (count && label && p->pushed.items[count - 1].label != label)
        count--;
    if (count)
        p->present = p->pushed.items[p->pushed.count = count - 1].pack;
}

/* Its arguments are push, pop or show, a label, and a number. Each may be missing. */
static void obey(Unit *unit, Packings *p, const Token *at, const char *arguments) {
    Tokens tokens = lex(unit, at->file, arguments, strlen(arguments));
    const Token *verb = NULL;
    const Symbol *label = NULL;
    const char *number = NULL;
    for (const Token *token = tokens.items; token < LIST_END(tokens); token++) {
        if (token->kind == TOKEN_NUMBER)
            number = spelling(token);
        else if (token->kind == TOKEN_WORD && verb)
            label = token->symbol;
        else if (token->kind == TOKEN_WORD)
            verb = token;
    }
    if (!verb)
        p->present = 0;
    else if (is(verb, "push"))
        PUSH(unit, p->pushed, (Pushed){label, p->present});
    else if (is(verb, "pop"))
        pop(p, label);
    p->present = number ? strtoul(number, NULL, 0) : p->present;
    if (p->present & (p->present - 1))
        fail_at(unit, at, "#pragma pack needs a power of two");
    PUSH(unit, p->changes, (Change){at, p->present});
}

Packings *packings_read(Unit *unit, const Token *first) {
    Packings *packings = NEW(unit, Packings);
    for (const Token *token = first; token->kind != TOKEN_END; token++)
        for (const Directive *d = token->directives; d; d = d->next)
            if (starts_with(d->text, "#pragma pack "))
                obey(unit, packings, token, d->text + strlen("#pragma pack "));
    return packings;
}

uint64_t packings_find(const Packings *packings, const Token *token) {
    size_t low = 0;
    for (size_t high = packings->changes.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (packings->changes.items[middle].at <= token)
            low = middle + 1;
        else
            high = middle;
    }
    return low ? packings->changes.items[low - 1].pack : 0;
}
