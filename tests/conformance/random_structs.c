#include "random_structs.h"

enum { MAX_BYTES = 448, MAX_LEAVES = 48 };

/* Neighbours differ in signedness, or else are at least of one size. */
static const struct {
    const char *spelling;
    ag_type type;
} numbers[] = {
    {"signed char", AG_I8},
    {"unsigned char", AG_U8},
    {"short", AG_I16},
    {"unsigned short", AG_U16},
    {"int", AG_I32},
    {"unsigned", AG_U32},
    {"long long", AG_I64},
    {"unsigned long", AG_U64},
    {"float", AG_F32},
    {"short2", AG_VECTOR(AG_I16, 2)},
    {"double", AG_F64},
    {"float2", AG_VECTOR(AG_F32, 2)},
    {"float4", AG_VECTOR(AG_F32, 4)},
    {"double2", AG_VECTOR(AG_F64, 2)},
    {"bool", AG_BOOL},
    {"char", AG_I8},
};

static size_t rounded(size_t value, size_t multiple) {
    return (value + multiple - 1) / multiple * multiple;
}

static size_t alignment_of(ag_type type) {
    return ag_type_struct(type) ? ag_type_struct(type)->alignment : ag_type_size(type);
}

typedef struct Pick {
    Member member;
    ag_type type;
    size_t bytes, leaf_count;
    unsigned needs;
} Pick;

static Pick pick_member(const Sample *family, size_t index, const ag_struct *self) {
    size_t number = random_below(COUNT_OF(numbers));
    Pick pick = {{.base = numbers[number].spelling, .is_pointer = !random_below(4)},
                 numbers[number].type,
                 0,
                 ag_type_lanes(numbers[number].type)};
    if (!random_below(3) && (index || pick.member.is_pointer)) {
        size_t other = random_below(index + pick.member.is_pointer);
        pick.member.base = formatted("struct %s", family[other].name);
        pick.type = other == index ? (ag_type)self : family[other].type;
        pick.leaf_count = family[other].leaf_count;
        pick.needs = family[other].needs;
    }
    if (pick.member.is_pointer) {
        pick.type = AG_POINTER_TO(pick.type);
        pick.leaf_count = 1;
    }
    pick.bytes = ag_type_size(pick.type);
    for (; pick.member.rank < COUNT_OF(pick.member.shape) && !random_below(3); pick.member.rank++) {
        size_t length = pick.member.shape[pick.member.rank] = 1 + random_below(3);
        pick.bytes *= length;
        pick.leaf_count *= length;
    }
    /* NVRTC lets an attribute lower an alignment, and the other compilers don't. */
    pick.member.alignment = random_below(12) || alignment_of(pick.type) > 16 ? 0 : 16;
    return pick;
}

static void make_sample(Sample *family, size_t index, bool leaves_out) {
    Sample *sample = &family[index];
    ag_field fields[MAX_FIELDS];
    *sample = (Sample){formatted("S%zu", index),
                       .packing = random_below(2) ? NATURAL : (Packing)random_below(3),
                       .needs = 1U << index};
    sample->alignment = random_below(6) ? 0 : 8U << random_below(4);
    ag_struct self = {.name = sample->name,
                      .alignment = sample->alignment ? sample->alignment : 1,
                      .fields = fields};
    for (size_t wanted = 2 + random_below(MAX_FIELDS - 1); sample->member_count < wanted;) {
        Pick pick = pick_member(family, index, &self);
        size_t spare = 4 * (wanted - sample->member_count - 1); /* so that the rest can fit too */
        if (self.size + pick.bytes + 8 * spare > MAX_BYTES + 64 * (pick.bytes == 1) ||
            sample->leaf_count + pick.leaf_count + spare > MAX_LEAVES)
            continue;
        size_t alignment = sample->packing == PACKED ? 1 : alignment_of(pick.type);
        alignment = pick.member.alignment > alignment ? pick.member.alignment : alignment;
        alignment = sample->packing == PACKED_TO_2 && alignment > 2 ? 2 : alignment;
        Member *member = &sample->members[sample->member_count];
        *member = pick.member;
        member->name = formatted("f%zu", sample->member_count++);
        member->offset = rounded(self.size, alignment);
        member->is_left_out = leaves_out && self.field_count && !random_below(8);
        self.size = member->offset + pick.bytes;
        self.alignment = alignment > self.alignment ? alignment : self.alignment;
        sample->needs |= pick.needs;
        sample->leaf_count += pick.leaf_count;
        if (!member->is_left_out)
            fields[self.field_count++] =
                (ag_field){member->name, member->offset, pick.type, member->rank, member->shape};
    }
    sample->alignment = sample->alignment ? self.alignment : 0;
    self.size = rounded(self.size, self.alignment);
    OK(ag_type_define(&self, &sample->type));
}

void make_family(Sample family[FAMILY], bool leaves_out) {
    for (size_t i = 0; i < FAMILY; i++)
        make_sample(family, i, leaves_out);
}

static void add_sample(const Sample *sample, Text *out) {
    text_printf(out, "%sstruct %s {",
                sample->packing == PACKED_TO_2 ? "#pragma pack(push, 2)\n" : "", sample->name);
    for (const Member *member = sample->members; member < sample->members + sample->member_count;
         member++) {
        /* Every other pointer says that it is global, and the rest leave that to the library. */
        text_printf(out, " %s%s %s%s", member->is_pointer && member->offset % 16 ? "GLOBAL " : "",
                    member->base, member->is_pointer ? "*" : "", member->name);
        for (size_t axis = 0; axis < member->rank; axis++)
            text_printf(out, "[%zu]", member->shape[axis]);
        text_add(out, member->alignment
                          ? formatted(" __attribute__((aligned(%zu)));", member->alignment)
                          : ";");
    }
    text_printf(out, " }%s%s;\n%s", sample->packing == PACKED ? " __attribute__((packed))" : "",
                sample->alignment ? formatted(" __attribute__((aligned(%zu)))", sample->alignment)
                                  : "",
                sample->packing == PACKED_TO_2 ? "#pragma pack(pop)\n" : "");
}

const char *declare_samples(const Sample family[FAMILY], unsigned needs, const Sample *changed) {
    Text text = {.arena = &scratch};
    for (size_t i = 0; i < FAMILY; i++)
        if (needs >> i & 1)
            add_sample(changed && changed->name == family[i].name ? changed : &family[i], &text);
    return text_string(&text);
}

bool mutate(Sample *sample, size_t member, int kind) {
    Member *m = &sample->members[member];
    Member *last = &sample->members[sample->member_count - 1];
    Member original = *m;
    size_t number = 0;
    while (number < COUNT_OF(numbers) && numbers[number].spelling != m->base)
        number++;
    switch (kind) {
    case 0: m->name = "renamed"; return true;
    case 1:
        m->base = number < COUNT_OF(numbers) ? numbers[number ^ 1].spelling : "long";
        return true;
    case 2:
        m->is_pointer = !m->is_pointer;
        m->base = m->is_pointer ? m->base : "long";
        return true;
    case 3:
        m->shape[0]++;
        m->rank += !m->rank;
        return true;
    case 4: /* swapped with the next */
        if (m == last)
            return false;
        m[0] = m[1];
        m[1] = original;
        return true;
    case 5:
        memmove(m, m + 1, (size_t)(last - m) * sizeof *m);
        sample->member_count--;
        return true;
    default: m->alignment = 128; return m->offset % 128 && sample->packing != PACKED_TO_2;
    }
}
