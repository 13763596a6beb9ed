/* NVRTC has no flexible array members, nor arrays of length 0. So `T items[];` becomes a method
 * that gives the address after the member before it, and each `->items` a call.
 *
 * Uses are found by name. Where that is unsure the member stays, and NVRTC refuses its struct. */
#include "lang/cuda/cuda.h"

typedef struct Flexible {
    const Outline *record, *member;
    const Token *name, *previous;
    const Outline *first; /* the record's first data member */
} Flexible;

typedef struct Survey {
    Unit *unit;
    LIST(Flexible) found;
} Survey;

/* Its `emitted` counts the other members of that name. */
static Symbol *member_key(Unit *unit, const Token *name) {
    return intern_string(unit, unit_format(unit, ".%s", spelling(name)));
}

static bool is_flexible(const Token *name) {
    return is(name + 1, "[") && (is(name + 2, "]") || (is(name + 2, "0") && is(name + 3, "]")));
}

static void survey(Survey *s, const Outline *record, unsigned depth) {
    if (!record->members || is(record->tag_keyword, "enum") || depth > MAX_NESTING)
        return;
    Flexible last = {record};
    const Token *at = record->members + 1;
    for (const Outline *member; (member = next_member(s->unit, &at));) {
        survey(s, member, depth + 1);
        for (size_t i = 0; i < member->names.count; i++) {
            Symbol *key = member_key(s->unit, member->names.items[i]);
            key->emitted = (void *)((size_t)key->emitted + 1);
        }
        if (is_data(member) && (member->names.count || (member->members && !member->tag)))
            last =
                (Flexible){record, member, member->names.count ? LIST_END(member->names)[-1] : NULL,
                           last.name, last.first ? last.first : member};
    }
    if (last.name && last.previous && last.member->names.count == 1 && !last.member->members &&
        last.first->names.count && !record->has_bases && is_flexible(last.name) &&
        !is(record->tag_keyword, "union") && !is_built_in(last.name))
        PUSH(s->unit, s->found, last);
}

/* A type with the alignment of the member's first declarator, or a pointer's if it has any. */
static const char *aligned_like(Unit *unit, const Outline *member) {
    if (member->is_pointer)
        return "void *";
    Text type = NEW_TEXT(unit);
    for (const Token *token = member->entity.first; token < member->names.items[0]; token++)
        if (!is(token, "mutable"))
            text_join(&type, " ", spelling(token));
    return text_string(&type);
}

static void make_method(Editor *editor, Flexible flexible) {
    Unit *unit = editor->unit;
    const Token *name = flexible.name;
    const char *previous = spelling(flexible.previous);
    /* The first member carries the element's alignment. It states its own too, since NVRTC lets a
     * weaker one lower it. */
    edit_insert(editor, flexible.first->names.items[0] + 1,
                unit_format(unit, "alignas(%s) alignas(%s)", aligned_like(unit, flexible.first),
                            aligned_like(unit, flexible.member)));
    edit_insert(editor, flexible.member->entity.first, "typedef");
    edit_insert(editor, name, "__ag_item");
    edit_drop(editor, name, skip_group(name + 1));
    static const char *const qualifiers[] = {"", "const", "volatile"};
    for (size_t i = 0; i < COUNT_OF(qualifiers); i++)
        edit_insert(
            editor, flexible.member->entity.end,
            unit_format(
                unit,
                "__device__ %s __ag_item *%s() %s { return __ag_gnu_after<%s __ag_item>(this, &%s + 1); }",
                qualifiers[i], spelling(name), qualifiers[i], qualifiers[i], previous));
}

static bool follows_object(const Token *name) {
    return is(name - 1, ".") || is(name - 1, "->");
}

/* As in `sizeof(list->items)`, where a pointer would give another answer than the array. */
static bool is_measured(const Token *name) {
    const Token *before = name - 1;
    while (!is(before, "sizeof") && (before->kind == TOKEN_WORD || follows_object(before + 1)))
        before--;
    return !is(name + 1, "[") && is(before - is(before, "("), "sizeof");
}

static void make_calls(Editor *editor, const Token *first, const Token *end, const Token *name,
                       bool with_object) {
    for (const Token *token = first; token < end; token++)
        if (token->symbol == name->symbol && token != name && !is_built_in(token) &&
            follows_object(token) == with_object && !is_measured(token))
            edit_insert(editor, token + 1, "()");
}

static bool may_have_flexible(const Tokens *tokens) {
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++)
        if (is_flexible(token) && !is_built_in(token) && token->kind == TOKEN_WORD &&
            is_one_of(spelling(skip_group(token + 1)), "; ["))
            return true;
    return false;
}

void rewrite_flexible_members(Unit *unit, Tokens *tokens) {
    if (!may_have_flexible(tokens) || has_packing(tokens))
        return;
    Survey s = {unit};
    Outlines all = outline_file(unit, tokens);
    for (size_t i = 0; i < all.count; i++)
        if (!is_built_in(all.items[i]->entity.first))
            survey(&s, all.items[i], 0);
    Editor editor = edit_begin(unit, *tokens);
    for (const Flexible *each = s.found.items; each < LIST_END(s.found); each++)
        member_key(unit, each->name)->emitted =
            (void *)((size_t)member_key(unit, each->name)->emitted - 1);
    for (const Flexible *each = s.found.items; each < LIST_END(s.found); each++) {
        Symbol *key = member_key(unit, each->name);
        if ((key->emitted && key->emitted != key) ||
            is_one_of(spelling(each->name), "x y z w first second value"))
            continue;
        make_method(&editor, *each);
        make_calls(&editor, each->record->members, skip_group(each->record->members), each->name,
                   false);
        if (!key->emitted)
            make_calls(&editor, tokens->items + 1, LIST_END(*tokens), each->name, true);
        key->emitted = key;
    }
    *tokens = edit_finish(&editor);
}
