/* Finds out which described structs the source declares itself, and declares the others. */
#include "lang/stages.h"

typedef struct Search {
    bool has_typedef;
    bool has_tag;
    size_t end; /* of the last declaration that has either */
} Search;

/* Looks at file scope for "struct Name {", "typedef ... Name;" and "using Name =". */
static Search find_declaration(const Tokens *tokens, const char *name) {
    Search search = {0};
    bool in_typedef = false;
    bool in_struct = false;
    bool found = false;
    for (const Token *token = tokens->items; token->kind != TOKEN_END;) {
        if (is(token, ";")) {
            search.end = found ? (size_t)(token + 1 - tokens->items) : search.end;
            in_typedef = in_struct = found = false;
        } else if (is(token, name)) {
            const char *next = spelling(token + 1);
            bool is_tag = in_struct && is_one_of(next, "{ : final");
            bool is_typedef = in_typedef && is_one_of(next, "; , = __attribute__");
            search.has_tag |= is_tag;
            search.has_typedef |= is_typedef;
            found |= is_tag || is_typedef;
        }
        in_typedef |= is(token, "typedef") || is(token, "using");
        in_struct = (in_struct && !is(token, "{")) || is(token, "struct") || is(token, "class");
        token = opens_linkage_block(token) ? token + 3
                : opens_group(token)       ? skip_group(token)
                                           : token + 1;
    }
    return search;
}

/* Inner structs come first. Returns the struct's position. */
static size_t collect(Unit *unit, const Tokens *tokens, const ag_struct *type,
                      DescribedTypes *all) {
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i].type == type)
            return all->items[i].position;
        if (equal(all->items[i].type->name, type->name))
            fail_as(unit, AG_ERROR_INVALID, NULL,
                    unit_format(unit, "the program's types have two different structs named %s",
                                type->name));
    }
    Search search = find_declaration(tokens, type->name);
    size_t start = 0;
    while (equal(tokens->items[start].file, BUILT_IN_FILE))
        start++;
    Described described = {type, type->name, search.end > start ? search.end : start,
                           !search.has_tag && !search.has_typedef};
    if (search.has_tag && !search.has_typedef)
        described.spelling = unit_format(unit, "struct %s", type->name);
    for (size_t i = 0; i < type->field_count; i++) {
        const ag_struct *inner = ag_type_struct(type->fields[i].type);
        size_t position = inner ? collect(unit, tokens, inner, all) : 0;
        if (described.is_generated && position > described.position)
            described.position = position;
    }
    PUSH(unit, *all, described);
    return described.position;
}

static void add_declaration(Unit *unit, const Described *described, Tokens *out) {
    const char *name = described->type->name;
    Text text = NEW_TEXT(unit);
    if (described->is_generated && !declare_struct(described->type, unit->language, &text))
        fail_as(unit, AG_ERROR_LAYOUT, NULL, text.data);
    /* A generated struct names the ones inside it without "struct". */
    if (!equal(described->spelling, name))
        text_printf(&text, "typedef %s %s;", described->spelling, name);
    Tokens generated =
        lex(unit, unit_format(unit, "<declaration of %s>", name), text_string(&text), text.length);
    for (size_t i = 0; i + 1 < generated.count; i++)
        PUSH(unit, *out, generated.items[i]);
}

DescribedTypes declare_described(Unit *unit, Tokens *tokens) {
    DescribedTypes all = {0};
    for (const ag_type *type = unit->request->desc->types; type && *type; type++)
        collect(unit, tokens, ag_type_struct(*type), &all);
    if (!all.count)
        return all;
    Tokens merged = {0};
    for (size_t position = 0; position < tokens->count; position++) {
        for (size_t i = 0; i < all.count; i++)
            if (all.items[i].position == position)
                add_declaration(unit, &all.items[i], &merged);
        PUSH(unit, merged, tokens->items[position]);
    }
    *tokens = merged;
    return all;
}
