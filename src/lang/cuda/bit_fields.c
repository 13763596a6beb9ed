/* Works out where the bit-fields of a struct lie, which NVRTC can't be asked.
 *
 * With no packing they follow the Itanium ABI: a bit-field starts where the member before it ends,
 * unless it would then cross a boundary of its type's size. Each plain member's offset, which the
 * compiler does tell, checks the result. With packing the compilers' rules vary, but a bit-field
 * lies no later than that, and no earlier than with no gaps at all. So it has a place if those two
 * agree. Where there is any doubt, it is reported as the raw bytes that it must lie in. */
#include "lang/cuda/cuda.h"

typedef struct Placing {
    const DeclaredStruct *declared;
    bool leaves_gaps;
    size_t next;      /* member */
    uint64_t *starts; /* by member; this and all positions are in bits */
    bool is_refuted;
} Placing;

static bool opens(const DeclaredMember *member) {
    return member->kind == MEMBER_OPEN_STRUCT || member->kind == MEMBER_OPEN_UNION;
}

/* These two take the opening of an unnamed struct or union. */
static uint64_t group_alignment(const DeclaredMember *member) {
    size_t alignment = 1;
    for (size_t depth = 1; depth;) {
        member++;
        depth += (size_t)(opens(member) - (member->kind == MEMBER_CLOSE));
        if (member->field.name && member->alignment > alignment)
            alignment = member->alignment;
    }
    return 8 * alignment;
}

/* A plain member that starts where the group does, or null. */
static const DeclaredMember *leading_member(const DeclaredMember *group) {
    for (const DeclaredMember *member = group + 1; member->kind != MEMBER_CLOSE; member++) {
        const DeclaredMember *found = opens(member)                  ? leading_member(member)
                                      : member->kind == MEMBER_PLAIN ? member
                                                                     : NULL;
        if (found || group->kind == MEMBER_OPEN_STRUCT)
            return found;
        for (size_t depth = opens(member); depth;) {
            member++;
            depth += (size_t)(opens(member) - (member->kind == MEMBER_CLOSE));
        }
    }
    return NULL;
}

static uint64_t place_members(Placing *p, uint64_t start, bool is_union);

/* Places the next member, at or after `at` of a struct that starts at `base`. Returns its end. */
static uint64_t place_member(Placing *p, uint64_t base, uint64_t at) {
    size_t index = p->next++;
    const DeclaredMember *member = &p->declared->members.items[index];
    if (opens(member)) {
        const DeclaredMember *leader = leading_member(member);
        uint64_t alignment = p->leaves_gaps ? group_alignment(member) : 8;
        uint64_t start = leader ? 8 * leader->field.offset : round_up(at, alignment);
        uint64_t end = place_members(p, start, member->kind == MEMBER_OPEN_UNION);
        p->is_refuted |= !p->declared->may_be_packed && start != round_up(at, alignment);
        return start + round_up(end > start ? end - start : 1, alignment);
    }
    if (member->kind == MEMBER_PLAIN) {
        uint64_t start = 8 * member->field.offset;
        p->is_refuted |=
            !p->declared->may_be_packed && start != round_up(at, 8 * member->alignment);
        return start + 8 * member->size;
    }
    uint64_t unit = 8 * member->size;
    p->is_refuted |= member->width > unit || member->alignment != member->size;
    if (p->leaves_gaps && (!member->width || (at - base) % unit + member->width > unit))
        at = base + round_up(at - base, unit);
    p->starts[index] = at;
    return at + member->width;
}

/* Up to the end of the group or the struct. Returns where they end. */
static uint64_t place_members(Placing *p, uint64_t start, bool is_union) {
    uint64_t end = start;
    while (p->next < p->declared->members.count &&
           p->declared->members.items[p->next].kind != MEMBER_CLOSE) {
        uint64_t member_end = place_member(p, start, is_union ? start : end);
        end = member_end > end || !is_union ? member_end : end;
    }
    p->next++;
    return end;
}

/* Null if the rule doesn't give the layout that the compiler reported. */
static const uint64_t *place_all(Unit *unit, const DeclaredStruct *declared, bool leaves_gaps) {
    Placing p = {declared, leaves_gaps, 0,
                 ARENA_ARRAY(&unit->arena, uint64_t, declared->members.count)};
    uint64_t end = place_members(&p, 0, false);
    const ag_struct *whole = &declared->draft;
    p.is_refuted |=
        !declared->may_be_packed && round_up(end, 8 * whole->alignment) != 8 * whole->size;
    return p.is_refuted ? NULL : p.starts;
}

static bool is_fixed_point(const DeclaredMember *member) {
    return member->kind == MEMBER_PLAIN && !(member->field.flags & AG_FIELD_IN_UNION);
}

/* Makes it all the bytes between the plain members on its two sides. */
static void make_raw(Unit *unit, const DeclaredStruct *declared, DeclaredMember *member) {
    const DeclaredMember *before = member;
    const DeclaredMember *after = member;
    while (before > declared->members.items && !is_fixed_point(before))
        before--;
    while (after < LIST_END(declared->members) && !is_fixed_point(after))
        after++;
    size_t start = is_fixed_point(before) ? before->field.offset + before->size : 0;
    size_t *bytes = NEW(unit, size_t);
    *bytes =
        (after < LIST_END(declared->members) ? after->field.offset : declared->draft.size) - start;
    member->field = (ag_field){
        member->field.name, start, AG_BYTES, 1, bytes, .flags = AG_FIELD_BITS | AG_FIELD_IN_UNION};
}

void place_bit_fields(Unit *unit, DeclaredStruct *declared) {
    size_t count = declared->members.count;
    const uint64_t *starts = declared->has_unsure_bits ? NULL : place_all(unit, declared, true);
    const uint64_t *earliest =
        starts && declared->may_be_packed ? place_all(unit, declared, false) : starts;
    bool is_sure = starts && earliest;
    for (size_t i = 0; is_sure && i < count; i++)
        is_sure = !declared->members.items[i].field.name || starts[i] == earliest[i];
    if (!is_sure && starts && earliest && declared->pack > 1)
        warn_at(unit, declared->at,
                "under this #pragma pack, NVRTC may place the bit-fields of %s otherwise than nvcc",
                declared->name);
    for (size_t i = 0; i < count; i++) {
        DeclaredMember *member = &declared->members.items[i];
        if (member->kind != MEMBER_BITS || !member->field.name)
            continue;
        if (is_sure) {
            member->field.offset = starts[i] / 8;
            member->field.flags |= AG_BITS_AT(starts[i] % 8, member->width);
        } else {
            make_raw(unit, declared, member);
        }
    }
}
