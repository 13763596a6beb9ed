/* Names the data members of CUDA C's structs. Their types and offsets come from the compiler. */
#include "lang/cuda/cuda.h"

enum { MAX_LISTED = 2048 };

static bool defines_struct(const Outline *outline) {
    if (!outline->members || outline->is_template ||
        !is_one_of(spelling(outline->tag_keyword), "struct class"))
        return false;
    for (const Token *token = outline->tag_keyword; token < outline->members; token++)
        if (is(token, ":")) /* Its bases' members are out of sight. */
            return false;
    return true;
}

static bool is_data(const Outline *member) {
    return !member->parameters && !member->is_static && !member->is_typedef && !member->is_using &&
           !member->is_friend && !member->is_template && !member->is_assertion;
}

static void add_struct(Unit *unit, const Outline *outline, DeclaredStruct declared,
                       DeclaredStructs *all);

static void add_members(Unit *unit, const Outline *outline, size_t index, DeclaredStructs *all) {
    const Token *at = outline->members + 1;
    for (const Outline *member; (member = next_member(unit, &at));) {
        if (!is_data(member))
            continue;
        const char *tag = member->tag ? spelling(member->tag) : NULL;
        if (defines_struct(member) && !tag && !member->names.count)
            add_members(unit, member, index, all);
        else if (defines_struct(member))
            add_struct(
                unit, member,
                (DeclaredStruct){
                    .name = tag ? tag : "unnamed",
                    .spelling =
                        tag ? unit_format(unit, "struct " LISTED_STRUCT "::%s", index, tag)
                            : unit_format(unit,
                                          "__ag_element<decltype(" LISTED_STRUCT "::%s)>::base",
                                          index, spelling(member->names.items[0]))},
                all);
        for (size_t i = 0; i < member->names.count; i++) {
            const Token *name = member->names.items[i];
            bool has_no_bytes = is(name + 1, ":") ||
                                (is(name + 1, "[") && (is(name + 2, "]") || is(name + 2, "0")));
            if (!has_no_bytes && is_identifier(spelling(name)) &&
                !starts_with(spelling(name), PADDING_PREFIX))
                PUSH(unit, all->items[index].members, spelling(name));
        }
    }
}

/* The compiler must be able to name it, which a private one prevents. */
static bool has_private_part(const Outline *outline) {
    for (const Token *token = outline->tag_keyword, *end = skip_group(outline->members);
         token < end; token++)
        if (token->kind == TOKEN_WORD && is_one_of(spelling(token), "private protected virtual"))
            return true;
    return is(outline->tag_keyword, "class") && !is(outline->members + 1, "public");
}

static void add_struct(Unit *unit, const Outline *outline, DeclaredStruct declared,
                       DeclaredStructs *all) {
    if (all->count == MAX_LISTED || !is_identifier(declared.name) || has_private_part(outline))
        return;
    declared.at = outline->tag_keyword;
    PUSH(unit, *all, declared);
    add_members(unit, outline, all->count - 1, all);
}

void list_struct(Unit *unit, const Outline *outline, DeclaredStructs *all) {
    if (!defines_struct(outline) || outline->is_for_device ||
        starts_with(outline->members->file, GENERATED_FILE))
        return;
    const Token *name = outline->tag;
    for (size_t i = outline->is_typedef ? outline->names.count : 0; i--;)
        if (!is(outline->names.items[i] - 1, "*") &&
            !is_one_of(spelling(outline->names.items[i] + 1), "[ )"))
            name = outline->names.items[i];
    if (!name)
        return;
    const char *alias =
        unit_format(unit, "%s%s", outline->scope, spelling(outline->tag ? outline->tag : name));
    add_struct(
        unit, outline,
        (DeclaredStruct){.name = spelling(name),
                         .alias = alias,
                         .spelling = unit_format(unit, outline->tag ? "struct %s" : "%s", alias)},
        all);
}
