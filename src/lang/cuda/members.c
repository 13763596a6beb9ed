/* Names the data members of CUDA C's structs. Their types and offsets come from the compiler. */
#include "lang/cuda/cuda.h"

#include <stdlib.h>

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

static void add_struct(Unit *unit, const Outline *outline, DeclaredStruct declared,
                       DeclaredStructs *all);

/* ---- Bit-fields ----------------------------------------------------------------------------- */

/* Of an integer type that these words spell by themselves, else 0. */
static size_t integer_size(const Token *first, const Token *end) {
    static const char *const words[] = {[1] = "char bool int8_t uint8_t",
                                        [2] = "short int16_t uint16_t",
                                        [4] = "int signed unsigned const volatile int32_t uint32_t",
                                        [8] = "long int64_t uint64_t size_t"};
    size_t size = 4;
    for (; first < end; first++) {
        size_t found = 8;
        while (found && !is_one_of(spelling(first), words[found]))
            found /= 2;
        size = found == 4 || !size ? size : found;
    }
    return size;
}

/* False unless a plain number is all that follows the colon. */
static bool read_width(const Token *colon, unsigned *width) {
    size_t brackets = 0;
    while (is(colon + 1 + brackets, "("))
        brackets++;
    const Token *number = colon + 1 + brackets;
    const Token *end = brackets ? skip_group(colon + 1) : number + 1;
    char *suffix;
    unsigned long value = strtoul(spelling(number), &suffix, 0);
    *width = value <= 64 ? (unsigned)value : 0;
    return number->kind == TOKEN_NUMBER && !suffix[strspn(suffix, "uUlL")] && value <= 64 &&
           end == number + 1 + brackets && (is(end, ",") || is(end, ";"));
}

/* In `uint32_t : 3` the outline takes the type for a name. */
static bool is_type_name(const Outline *member, const Token *name) {
    const Token *first = member->entity.first;
    while (is_one_of(spelling(first), "const volatile"))
        first++;
    return name == first || is(name - 1, "::");
}

/* ---- Members -------------------------------------------------------------------------------- */

/* The members of one declaration. Its declarators end at each comma that is in no brackets. */
static void add_declarators(Unit *unit, const Outline *member, uint32_t flags, DeclaredStruct *to) {
    const Token *first = member->entity.first;
    const Token *type_end = NULL;
    size_t named = 0;
    bool has_value = false;
    for (const Token *token = first; token < member->entity.end;) {
        bool is_name = named < member->names.count && member->names.items[named] <= token;
        const Token *name = is_name ? member->names.items[named++] : NULL;
        DeclaredMember added = {.field.flags = flags};
        has_value = is(token, "=") || (has_value && !is(token, ","));
        to->has_unsure_bits |= takes_parentheses(token) || (is(token, "[") && is(token + 1, "["));
        if (name && is(name + 1, ":") && is_type_name(member, name))
            name = NULL;
        type_end = type_end ? type_end : name ? name : is(token, ":") ? token : NULL;
        bool is_bits =
            name ? is(name + 1, ":")
                 : is(token, ":") && !has_value && (!member->members || token > member->members);
        if (is_bits) {
            token += name != NULL;
            added.kind = MEMBER_BITS;
            added.size = added.alignment = name ? 0 : integer_size(first, type_end);
            to->has_unsure_bits |= !read_width(token, &added.width) || (!name && !added.size);
        }
        bool has_no_bytes = name && is(name + 1, "[") && (is(name + 2, "]") || is(name + 2, "0"));
        added.field.name = name && is_identifier(spelling(name)) ? spelling(name) : NULL;
        if ((added.field.name && !has_no_bytes) || (is_bits && !name))
            PUSH(unit, to->members, added);
        else
            to->has_unsure_bits |= name != NULL;
        token = step_over(token);
    }
}

static bool is_unnamed_group(const Outline *member) {
    return member->members && !member->tag && !member->names.count &&
           (is(member->tag_keyword, "union") || defines_struct(member));
}

static void add_inner_struct(Unit *unit, const Outline *member, size_t outer,
                             DeclaredStructs *all) {
    const char *tag = member->tag ? spelling(member->tag) : NULL;
    const char *spelled =
        tag ? unit_format(unit, "struct " LISTED_STRUCT "::%s", outer, tag)
            : unit_format(unit, "__ag_element<decltype(" LISTED_STRUCT "::%s)>::base", outer,
                          spelling(member->names.items[0]));
    add_struct(unit, member, (DeclaredStruct){.name = tag ? tag : "unnamed", .spelling = spelled},
               all);
}

/* It goes by index, since adding an inner struct moves the list. */
static void add_members(Unit *unit, const Outline *outline, uint32_t flags, size_t index,
                        DeclaredStructs *all) {
    const Token *at = outline->members + 1;
    for (const Outline *member; (member = next_member(unit, &at));) {
        if (!is_data(member))
            continue;
        if (is_unnamed_group(member)) {
            bool is_union = is(member->tag_keyword, "union");
            PUSH(unit, all->items[index].members,
                 (DeclaredMember){is_union ? MEMBER_OPEN_UNION : MEMBER_OPEN_STRUCT});
            add_members(unit, member, is_union ? AG_FIELD_IN_UNION : flags, index, all);
            PUSH(unit, all->items[index].members, (DeclaredMember){MEMBER_CLOSE});
        } else if (defines_struct(member)) {
            add_inner_struct(unit, member, index, all);
        }
        add_declarators(unit, member, flags, &all->items[index]);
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
    add_members(unit, outline, 0, all->count - 1, all);
}

/* How the file's end names it. Only a typedef leads into an unnamed namespace for certain. */
static const char *spelling_for_probe(Editor *editor, const Outline *outline, const Token *name,
                                      size_t index) {
    Unit *unit = editor->unit;
    const char *keyword = outline->tag ? "struct " : "";
    if (!outline->is_in_unnamed)
        return unit_format(unit, "%s::%s", keyword, scoped_name(unit, outline, name));
    edit_insert(editor, outline->entity.end,
                unit_format(unit, "typedef %s%s __ag_unnamed%zu;", keyword, spelling(name), index));
    return unit_format(unit, "::%s__ag_unnamed%zu", outline->scope, index);
}

void list_struct(Editor *editor, const Outline *outline, DeclaredStructs *all) {
    Unit *unit = editor->unit;
    if (!defines_struct(outline) || outline->is_for_device ||
        starts_with(outline->members->file, GENERATED_FILE))
        return;
    const Token *name = outline->tag;
    for (size_t i = outline->is_typedef ? outline->names.count : 0; i--;)
        if (!is(outline->names.items[i] - 1, "*") &&
            !is_one_of(spelling(outline->names.items[i] + 1), "[ )"))
            name = outline->names.items[i];
    const Token *own = outline->tag ? outline->tag : name;
    /* One that is defined outside its class may be private there. */
    if (!own || (is(own - 1, "::") && (!own[-2].symbol->is_namespace || outline->is_in_unnamed)))
        return;
    const char *alias = scoped_name(unit, outline, own);
    add_struct(unit, outline,
               (DeclaredStruct){.name = spelling(name),
                                .alias = outline->hollowed_by ? NULL : alias,
                                .spelling = spelling_for_probe(editor, outline, own, all->count)},
               all);
}
