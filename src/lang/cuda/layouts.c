/* Where NVRTC lays a struct out otherwise than nvcc and the host's compiler.
 *
 * It lets an attribute such as __align__(4) lower the alignment of a struct or a member, where they
 * only raise it. But a member with several alignments gets the strongest. So a member is given its
 * type's alignment too, and a struct's alignment moves to its first member.
 *
 * Under #pragma pack it keeps a bit-field inside one unit of its type, which they don't. And in a
 * packed struct it packs every member, where they pass over a class that is no plain struct. */
#include "base/numbers.h"
#include "lang/cuda/cuda.h"
#include "lang/packing.h"

#include <stdlib.h>

enum { WIDEST_BUILT_IN = 16 };

typedef struct Mender {
    Editor editor;
    uint64_t strongest; /* alignment of any type in the source, as far as numbers spell it */
} Mender;

/* The "(" of its value if the token names an attribute for alignment, else null. */
static const Token *alignment_at(const Token *token) {
    bool is_attribute = token->kind == TOKEN_WORD && is(token + 1, "(") &&
                        (is_one_of(spelling(token), "__align__ __builtin_align__") ||
                         (is_one_of(spelling(token), "aligned __aligned__") &&
                          is_one_of(spelling(token - 1), "( ,")));
    return is_attribute ? token + 1 : NULL;
}

/* It stops at an initialiser, which may call a function named `aligned`. */
static const Token *find_alignment(const Token *first, const Token *end) {
    for (; first < end && !is_one_of(spelling(first), "= {"); first++)
        if (alignment_at(first))
            return first + 1;
    return NULL;
}

/* 0 unless it is a plain number. */
static uint64_t value_at(const Token *open) {
    return is(open + 2, ")") ? strtoul(spelling(open + 1), NULL, 0) : 0;
}

static bool is_packed(const Outline *member) {
    return mentions(&member->entity, "packed __packed__");
}

/* The most that the member's type may be aligned to. */
static uint64_t bound_of(const Mender *m, const Outline *member) {
    static const char *const words[] = {
        [1] = "char bool int8_t uint8_t",
        [2] = "short int16_t uint16_t half __half __nv_bfloat16",
        [4] = "int unsigned uint float int32_t uint32_t half2 __half2 float3 int3 uint3",
        [8] = "long double int64_t uint64_t size_t float2 int2 uint2"};
    if (member->members || !member->names.count)
        return m->strongest;
    const Token *name = member->names.items[0];
    const Token *first = member->entity.first;
    bool is_plain = !has_word(first, name, "< & && __int128") &&
                    !(has_word(first, name, "long") && has_word(first, name, "double"));
    for (uint64_t bytes = 8; bytes && is_plain; bytes /= 2)
        if (has_word(first, name, words[bytes]))
            return member->is_pointer ? sizeof(void *) : bytes;
    return m->strongest;
}

/* As in "float *", for its first declarator. Null if it can't be given an alignment so. */
static const char *plain_type(Unit *unit, const Outline *member) {
    const Token *name = member->names.count && !member->members ? member->names.items[0] : NULL;
    if (!name || is(name + 1, ":") || is_packed(member))
        return NULL;
    Text type = NEW_TEXT(unit);
    for (const Token *token = member->entity.first; token < name; token++) {
        if (takes_parentheses(token) && is(token + 1, "(") && !is(token, "decltype"))
            token = skip_group(token + 1) - 1;
        else if (opens_group(token) || is_one_of(spelling(token), "& &&"))
            return NULL;
        else if (!is(token, "mutable"))
            text_join(&type, " ", spelling(token));
    }
    return text_string(&type);
}

static void warn_of_weak(Unit *unit, const Token *open) {
    warn_at(unit, open,
            "if this alignment is weaker than the type's own, NVRTC obeys it and nvcc doesn't; "
            "alignas is the same to both");
}

/* Drops the attribute, and spells it as alignas. NVRTC won't have both kinds on one member. */
static const char *take_alignment(Editor *editor, const Token *open) {
    Text text = NEW_TEXT(editor->unit);
    text_add(&text, "alignas");
    for (const Token *token = open, *end = skip_group(open); token < end; token++)
        text_join(&text, " ", spelling(token));
    edit_drop(editor, open - 1, skip_group(open));
    return text.data;
}

static const Token *alignment_of_member(const Outline *member) {
    return find_alignment(member->members ? skip_group(member->members) : member->entity.first,
                          member->entity.end);
}

/* Gives it its type's alignment beside those that it asks for. False if that can't be spelled. */
static bool strengthen(Editor *editor, const Outline *member) {
    const char *type = plain_type(editor->unit, member);
    const Token *open = alignment_of_member(member);
    const Token *end = member->entity.end;
    if (!type || (open && member->names.count > 1 &&
                  (member->is_pointer || find_alignment(member->names.items[0], end))))
        return false;
    edit_insert(editor, open ? member->entity.first : member->names.items[0] + 1,
                unit_format(editor->unit, "alignas(%s)", type));
    for (; open; open = find_alignment(open, end))
        edit_insert(editor, member->entity.first, take_alignment(editor, open));
    return true;
}

static void mend_member(Mender *m, const Outline *member) {
    const Token *open = alignment_of_member(member);
    if (!open || is_dropped(open) || is_packed(member))
        return;
    bool may_lower =
        value_at(open) < bound_of(m, member) || find_alignment(open, member->entity.end);
    if (may_lower && !strengthen(&m->editor, member))
        warn_of_weak(m->editor.unit, open);
}

static Outlines data_members(Unit *unit, const Token *members) {
    Outlines data = {0};
    const Token *at = members + 1;
    for (Outline *member; (member = next_member(unit, &at));)
        if (is_data(member) && (member->names.count || (member->members && !member->tag &&
                                                        !is(member->tag_keyword, "enum"))))
            PUSH(unit, data, member);
    return data;
}

/* False if a pointer to virtual functions or an unnamed bit-field comes before it. */
static bool lies_first(Unit *unit, const Token *members, const Outline *first) {
    for (const Token *at = members + 1; at < first->entity.first;) {
        const Outline *member = next_member(unit, &at);
        if (is_data(member) && !member->names.count && !member->members &&
            mentions(&member->entity, ":"))
            return false;
    }
    return !has_word(members, skip_group(members), "virtual");
}

/* NVRTC wants a definition to repeat such an alignment, so that can't move to a member. */
static void note_early_alignment(const Token *keyword) {
    if (!is_one_of(spelling(keyword), "struct class union"))
        return;
    const Token *tag = skip_attributes(keyword + 1);
    if (tag->kind == TOKEN_WORD && is(tag + 1, ";") && find_alignment(keyword, tag))
        tag->symbol->has_early_alignment = true;
}

static void mend_alignments(Mender *m, const Token *keyword, const Token *members) {
    Editor *editor = &m->editor;
    Outlines data = data_members(editor->unit, members);
    bool has_bases = has_word(keyword, members, ":");
    uint64_t bound = has_bases ? m->strongest : 0;
    for (Outline **each = data.items; each < LIST_END(data); each++) {
        const Entity *words = &(*each)->entity;
        bool is_aligned = find_alignment(words->first, words->end) || mentions(words, "alignas");
        uint64_t own = is_aligned ? m->strongest : bound_of(m, *each);
        bound = larger(bound, own);
    }
    const Token *open = find_alignment(keyword, members);
    if (open && value_at(open) < bound) {
        bool can_move = !has_bases && !skip_attributes(keyword + 1)->symbol->has_early_alignment &&
                        lies_first(editor->unit, members, data.items[0]);
        if (can_move && strengthen(editor, data.items[0]))
            edit_insert(editor, data.items[0]->names.items[0] + 1, take_alignment(editor, open));
        else if (value_at(open))
            warn_of_weak(editor->unit, open);
    }
    for (size_t i = 0; i < data.count; i++)
        mend_member(m, data.items[i]);
}

static bool has_bit_fields(Outlines data) {
    for (Outline **each = data.items; each < LIST_END(data); each++)
        for (size_t i = 0; i < (*each)->names.count; i++)
            if (is((*each)->names.items[i] + 1, ":"))
                return true;
    return false;
}

static void leave_classes_unpacked(Mender *m, const Token *members) {
    Unit *unit = m->editor.unit;
    Outlines data = data_members(unit, members);
    for (Outline **each = data.items; each < LIST_END(data) && !has_bit_fields(data); each++) {
        const char *type = plain_type(unit, *each);
        bool is_number = is_one_of(spelling((*each)->entity.first),
                                   "bool char short int long float double signed unsigned");
        if (type && !is_number && !(*each)->is_pointer && !alignment_of_member(*each))
            edit_insert(&m->editor, (*each)->entity.first,
                        unit_format(unit, "alignas(__ag_gnu_packing<%s>::value)", type));
    }
}

/* Moves `*bit` past the member's bit-fields, as far as plain numbers spell their widths. True if
 * one of a char's crosses into the next byte. */
static bool crosses_byte(const Outline *member, uint64_t *bit) {
    bool crosses = false;
    for (const Token *token = member->entity.first; token < member->entity.end; token++) {
        uint64_t width = is(token, ":") ? strtoul(spelling(token + 1), NULL, 0) : 0;
        crosses |= *bit % 8 + width > 8;
        *bit += width;
    }
    return crosses && mentions(&member->entity, "char int8_t uint8_t");
}

/* The first member that NVRTC may lay out otherwise than nvcc, whatever is mended. Else null. */
static const Token *find_disputed(Unit *unit, const Token *members, uint64_t pack) {
    uint64_t bit = 0;
    const Token *at = members + 1;
    for (Outline *member; (member = next_member(unit, &at));) {
        const Entity *words = &member->entity;
        if (!is_data(member))
            continue;
        bool has_bits = !member->members && mentions(words, ":");
        bit = has_bits ? bit : 0;
        if ((alignment_of_member(member) && (pack || has_bits)) ||
            (has_bits && pack > 1 && (!member->names.count || is_packed(member))) ||
            (has_bits && pack == 1 && crosses_byte(member, &bit)))
            return words->first;
    }
    return NULL;
}

static void warn_of_packing(Unit *unit, const Token *keyword, const Token *members, uint64_t pack) {
    const Token *open = find_alignment(keyword, members);
    bool is_head_disputed = pack > 1 && (has_word(keyword, members, "packed __packed__") ||
                                         (open && value_at(open) < pack));
    const Token *at = is_head_disputed ? keyword : find_disputed(unit, members, pack);
    if (at)
        warn_at(unit, at, "with this packing, NVRTC may lay the struct out otherwise than nvcc");
}

void mend_layouts(Unit *unit, Tokens *tokens) {
    uint64_t strongest = 0;
    for (const Token *token = tokens->items + 1; token < LIST_END(*tokens) - 1; token++) {
        if (is_built_in(token) || !(alignment_at(token) || is(token, "alignas")))
            continue;
        strongest = strongest ? strongest : WIDEST_BUILT_IN;
        strongest = larger(strongest, value_at(token + 1));
    }
    if (!strongest && !has_packing(tokens))
        return;
    Mender m = {edit_begin(unit, *tokens), strongest};
    const Packings *packings = packings_read(unit, tokens->items);
    for (const Token *token = tokens->items; token->kind != TOKEN_END; token++) {
        note_early_alignment(token);
        const Token *members = is_built_in(token) ? NULL : members_after(token);
        if (!members || is(token, "enum") || (token > tokens->items && is(token - 1, "enum")))
            continue;
        uint64_t pack = packings_find(packings, members);
        bool is_packed = has_word(token, members, "packed __packed__");
        if (is_packed || pack)
            warn_of_packing(unit, token, members, pack);
        if (is_packed && !pack)
            leave_classes_unpacked(&m, members);
        else if (pack == 1 && has_bit_fields(data_members(unit, members)))
            edit_insert(&m.editor, token + 1, "__attribute__((packed))");
        else if (!pack && strongest)
            mend_alignments(&m, token, members);
    }
    *tokens = edit_finish(&m.editor);
}

/* ---- Copies of packed structs --------------------------------------------------------------- */

static bool is_name_of(const Outline *record, const Token *token) {
    for (size_t i = 0; i < record->names.count && record->is_typedef; i++)
        if (record->names.items[i]->symbol == token->symbol)
            return true;
    return record->tag && record->tag->symbol == token->symbol;
}

const Token *find_copy(Outlines kept, const Outline *record) {
    for (Outline **each = kept.items; each < LIST_END(kept); each++) {
        const Outline *function = *each;
        if (!function->body || function->fault || is_built_in(function->body))
            continue;
        for (const Token *token = function->is_kernel ? function->body : function->specifiers;
             token < function->entity.end; token++)
            if (is_name_of(record, token) && token[1].kind == TOKEN_WORD &&
                is_one_of(spelling(token + 2), "= ; , ( ) {"))
                return token;
    }
    return NULL;
}

/* A struct that is aligned to one byte is copied rightly. */
void warn_of_misaligned_copy(Unit *unit, const DeclaredStruct *declared) {
    size_t alignment = declared->draft.alignment;
    for (size_t i = 0; i < declared->members.count && declared->copy && alignment > 1; i++) {
        const DeclaredMember *member = &declared->members.items[i];
        if (member->kind != MEMBER_PLAIN || !member->field.name || !member->alignment ||
            !((member->field.offset | alignment) % member->alignment))
            continue;
        warn_at(unit, declared->copy,
                "in a copy of %s, CUDA's compilers may read the misaligned '%s' as if it were "
                "aligned, and the device then faults; use a reference in place of the copy",
                declared->name, member->field.name);
        return;
    }
}
