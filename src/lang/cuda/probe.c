/* The types of CUDA C's parameters, variables and struct members, exactly as the compiler sees
 * them. kernels/cuda/probe.cu packs each into a number, and the numbers come back in a mangled
 * name. */
#include "lang/cuda/cuda.h"

#include <stdlib.h>

typedef LIST(uint64_t) Codes;

/* With "::" before it, no using-directive makes a name ambiguous. */
static const char *spelled(Unit *unit, const Signature *signature) {
    return signature->spelling ? signature->spelling : unit_format(unit, "::%s", signature->name);
}

static const char *kernel_probe(Unit *unit, const Signature *signature) {
    return unit_format(unit, "&__ag_probe<__ag_signature<decltype(&%s)>::codes>",
                       spelled(unit, signature));
}

static const char *variable_probe(Unit *unit, const DeviceVariable *variable) {
    const char *name = variable->info.name;
    return unit_format(
        unit, "&__ag_probe<__ag_codes<__ag_parameter<decltype(&::%s)>, sizeof(::%s)>>", name, name);
}

static const char *struct_probe(Unit *unit, size_t index) {
    return unit_format(unit, "&__ag_probe<__ag_members%zu<" LISTED_STRUCT ">::codes>", index,
                       index);
}

/* ---- Asking --------------------------------------------------------------------------------- */

static bool is_listed(const Probes *probes, const char *name) {
    for (size_t i = 0; i < probes->declared.count; i++) {
        const DeclaredStruct *declared = &probes->declared.items[i];
        if (declared->alias && !strchr(declared->alias, ':') &&
            (equal(declared->alias, name) || equal(declared->name, name)))
            return true;
    }
    return false;
}

static void ask_for_members(const Probes *probes, size_t index, Text *source) {
    const DeclaredStruct *declared = &probes->declared.items[index];
    bool has_any = false;
    text_printf(source, "__AG_MEMBERS(__ag_members%zu", index);
    for (const DeclaredMember *member = declared->members.items;
         member < LIST_END(declared->members); member++) {
        if (!member->field.name)
            continue;
        text_printf(source, ", %s(%td, %s)",
                    member->kind == MEMBER_BITS ? "__AG_BITS" : "__AG_MEMBER",
                    member - declared->members.items, member->field.name);
        has_any = true;
    }
    text_printf(source, "%s);\n", has_any ? "" : ", void");
    PUSH(probes->unit, probes->out->expressions, struct_probe(probes->unit, index));
}

const char *write_probes(const Probes *probes) {
    Unit *unit = probes->unit;
    Translation *out = probes->out;
    Text source = NEW_TEXT(unit);
    text_add(&source, embedded_text("cuda/probe.cu"));
    for (size_t i = 0; i < probes->described.count; i++) {
        const Described *described = &probes->described.items[i];
        text_printf(&source, "template <> constexpr unsigned __ag_described<%s> = %zu;\n",
                    described->spelling, i + 1);
        if (!is_listed(probes,
                       described->type->name)) /* The others are compared member by member. */
            assert_layout(described->type, described->spelling, AG_LANGUAGE_CUDA_C, &source);
    }
    for (size_t i = 0; i < probes->declared.count; i++) {
        text_printf(&source,
                    "using " LISTED_STRUCT
                    " = %s; template <> constexpr unsigned __ag_declared<" LISTED_STRUCT
                    "> = %zu;\n",
                    i, probes->declared.items[i].spelling, i, probes->described.count + i + 1);
        ask_for_members(probes, i, &source);
    }
    for (size_t i = 0; i < out->kernels.count; i++) {
        Signature *signature = &out->kernels.items[i];
        if (signature->unusable || signature->refusal)
            continue;
        signature->expression = unit_format(unit, "&%s", spelled(unit, signature));
        if (signature->instance_number)
            text_printf(&source,
                        "#line %zu \"" INSTANCES_FILE
                        "\"\ninline __device__ void __ag_instance%zu() { (void)%s; }\n",
                        signature->instance_number, i, signature->expression);
        PUSH(unit, out->expressions, signature->expression);
        PUSH(unit, out->expressions, kernel_probe(unit, signature));
    }
    for (size_t i = 0; i < out->variables.count; i++) {
        PUSH(unit, out->expressions, unit_format(unit, "&::%s", out->variables.items[i].info.name));
        PUSH(unit, out->expressions, variable_probe(unit, &out->variables.items[i]));
    }
    return source.data;
}

/* ---- Reading -------------------------------------------------------------------------------- */

static Codes read_codes(const Probes *probes, const char *expression) {
    Codes codes = {0};
    for (const char *at = mangled_name(probes->unit, probes->mangler, expression);
         (at = strstr(at, "Ly")); at++)
        PUSH(probes->unit, codes, strtoull(at + 2, NULL, 10));
    return codes;
}

typedef struct Code {
    ag_type type; /* may lead to drafts; null for a struct that has no number, or a union */
    size_t number, size, alignment;
    bool is_buffer, is_const, is_enum;
} Code;

static Code decode(const Probes *probes, uint64_t bits) {
    Code code = {.number = bits >> 18 & 0x3fff,
                 .size = bits >> 35,
                 .alignment = (size_t)1 << (bits >> 12 & 0x3f),
                 .is_buffer = bits >> 10 & 1,
                 .is_const = bits >> 11 & 1,
                 .is_enum = bits >> 34 & 1};
    while (code.size % code.alignment) /* A typedef can align a type beyond its size. */
        code.alignment /= 2;
    size_t listed = code.number - probes->described.count - 1;
    unsigned depth = bits >> 32 & 3;
    if (code.number && code.number <= probes->described.count)
        code.type = (ag_type)probes->described.items[code.number - 1].type;
    else if (code.number && listed < probes->declared.count)
        code.type = (ag_type)&probes->declared.items[listed].draft;
    else
        code.type = (ag_type)((bits & 0x3ff) * (uintptr_t)AG_BYTES);
    /* CUDA C doesn't pad its 3-vectors, so a pointer to them is one to their scalars. */
    if (depth)
        code.type = type_pointer(!code.type                      ? AG_BYTES
                                 : ag_type_lanes(code.type) == 3 ? ag_type_scalar(code.type)
                                                                 : code.type,
                                 depth);
    return code;
}

static void make_raw(const Probes *probes, DeclaredMember *member) {
    ag_field *field = &member->field;
    size_t *bytes = NEW(probes->unit, size_t);
    *bytes = member->size;
    *field = (ag_field){field->name, field->offset, AG_BYTES,
                        1,           bytes,         .flags = field->flags & AG_FIELD_IN_UNION};
}

/* From its offset, code, rank and lengths. Returns what follows them. */
static const uint64_t *read_member(const Probes *probes, const uint64_t *codes,
                                   DeclaredMember *member) {
    uint32_t offset = (uint32_t)codes[0];
    Code code = decode(probes, codes[1]);
    size_t *shape = ARENA_ARRAY(&probes->unit->arena, size_t, codes[2] + 1);
    ag_field *field = &member->field;
    uint32_t flags = (code.is_const ? AG_FIELD_TO_CONST : 0) | (code.is_enum ? AG_FIELD_ENUM : 0);
    *field =
        (ag_field){field->name, offset, code.type, codes[2], shape, .flags = field->flags | flags};
    member->size = code.size;
    member->alignment = code.alignment;
    for (size_t axis = 0; axis < field->rank; axis++)
        member->size *= shape[axis] = codes[3 + axis];
    if (member->kind == MEMBER_BITS && type_scalar(code.type) != SCALAR_BOOL) {
        /* In place of an offset it has whether it is signed. */
        field->type = type_of(integer_of_size(code.size, offset), 1);
        member->alignment = code.type ? member->alignment : 0;
    } else if (!code.type || field->rank >= MAX_RANK) {
        make_raw(probes, member);
    } else if (ag_type_lanes(code.type) == 3) {
        field->type = ag_type_scalar(code.type);
        shape[field->rank++] = 3;
    }
    return codes + 3 + codes[2];
}

/* Returns its number. It has no members left if the compiler could tell none. */
static size_t read_struct(const Probes *probes, size_t index) {
    DeclaredStruct *declared = &probes->declared.items[index];
    Codes codes = read_codes(probes, struct_probe(probes->unit, index));
    if (!codes.count)
        fail_at(probes->unit, declared->at, "the compiler gave no layout for %s", declared->name);
    Code code = decode(probes, codes.items[0]);
    const uint64_t *at = codes.items + 1;
    const uint64_t *end = LIST_END(codes);
    declared->draft =
        (ag_struct){.name = declared->name, .size = code.size, .alignment = code.alignment};
    for (size_t i = 0; i < declared->members.count; i++) {
        DeclaredMember *member = &declared->members.items[i];
        if (!member->field.name)
            continue;
        if (end - at >= 3 && at[2] <= (uint64_t)(end - at - 3))
            at = read_member(probes, at, member);
        else
            declared->members.count = 0;
    }
    place_bit_fields(probes->unit, declared);
    warn_of_misaligned_copy(probes->unit, declared);
    return code.number;
}

/* The type is a described struct or a listed one's draft, whose fields needn't be there yet. */
static bool has_pointer(const Probes *probes, ag_type type) {
    const ag_struct *record = ag_type_struct(type);
    for (size_t i = 0; record && i < probes->declared.count; i++) {
        const DeclaredStruct *declared = &probes->declared.items[i];
        if (record != &declared->draft)
            continue;
        for (size_t at = 0; at < declared->members.count; at++)
            if (has_pointer(probes, declared->members.items[at].field.type))
                return true;
        return false;
    }
    return type_pointer_count(type) != 0;
}

/* types/type.h has the rules for unions and bit-fields. */
static void draft_fields(const Probes *probes, DeclaredStruct *declared) {
    ag_field *fields = ARENA_ARRAY(&probes->unit->arena, ag_field, declared->members.count);
    declared->draft.fields = fields;
    for (DeclaredMember *member = declared->members.items; member < LIST_END(declared->members);
         member++) {
        if (!member->field.name || starts_with(member->field.name, PADDING_PREFIX))
            continue;
        if (member->field.flags & AG_FIELD_IN_UNION && has_pointer(probes, member->field.type))
            make_raw(probes, member);
        fields[declared->draft.field_count++] = member->field;
    }
}

static void read_structs_of(const Probes *probes) {
    Unit *unit = probes->unit;
    size_t *numbers = ARENA_ARRAY(&unit->arena, size_t, probes->declared.count);
    bool *is_shown = ARENA_ARRAY(&unit->arena, bool, probes->described.count);
    for (size_t i = 0; i < probes->declared.count; i++)
        numbers[i] = read_struct(probes, i);
    for (size_t i = 0; i < probes->declared.count; i++)
        draft_fields(probes, &probes->declared.items[i]);
    for (size_t i = 0; i < probes->declared.count; i++) {
        const DeclaredStruct *declared = &probes->declared.items[i];
        ag_type type = define_type(unit, (ag_type)&declared->draft);
        if (numbers[i] && numbers[i] <= probes->described.count) {
            require_agreement(unit, probes->described.items[numbers[i] - 1].type, type,
                              declared->at);
            type = (ag_type)probes->described.items[numbers[i] - 1].type;
            is_shown[numbers[i] - 1] = true;
        }
        if (declared->alias)
            PUSH(unit, probes->out->structs, (NamedStruct){type, declared->alias});
    }
    for (size_t i = 0; i < probes->described.count; i++)
        if (!is_shown[i])
            PUSH(unit, probes->out->structs,
                 (NamedStruct){(ag_type)probes->described.items[i].type});
}

static ag_param_info describe(const Probes *probes, uint64_t bits, const char *type_name) {
    Code code = decode(probes, bits);
    ag_struct opaque = {.name = is_identifier(type_name) ? type_name : "unnamed",
                        .size = code.size,
                        .alignment = code.alignment};
    return (ag_param_info){.kind = code.is_buffer ? AG_PARAM_BUFFER : AG_PARAM_VALUE,
                           .is_const = code.is_const,
                           .type =
                               define_type(probes->unit, code.type ? code.type : (ag_type)&opaque),
                           .size = code.size,
                           .alignment = code.alignment};
}

static void read_parameters(const Probes *probes, Signature *signature) {
    Unit *unit = probes->unit;
    Codes codes =
        signature->expression ? read_codes(probes, kernel_probe(unit, signature)) : (Codes){0};
    Signature named = *signature;
    signature->params.items = NULL;
    signature->params.count = signature->params.capacity = 0;
    for (size_t i = 0; i < codes.count; i++) {
        bool has_name = i < named.params.count; /* A pack has fewer names than parameters. */
        ag_param_info info =
            describe(probes, codes.items[i], has_name ? named.type_names.items[i] : NULL);
        info.name = has_name ? named.params.items[i].name : unit_format(unit, "arg%zu", i + 1);
        PUSH(unit, signature->params, info);
    }
    list_slots(unit, signature, (HiddenNeeds){0});
}

void read_probes(const Probes *probes) {
    Unit *unit = probes->unit;
    read_structs_of(probes);
    for (size_t i = 0; i < probes->out->kernels.count; i++)
        read_parameters(probes, &probes->out->kernels.items[i]);
    list_native_objects(unit, probes->out);
    for (size_t i = 0; i < probes->out->variables.count; i++) {
        DeviceVariable *variable = &probes->out->variables.items[i];
        Codes codes = read_codes(probes, variable_probe(unit, variable));
        if (codes.count != 2)
            fail_at(unit, NULL, "the compiler gave no type for %s", variable->info.name);
        ag_param_info info = describe(probes, codes.items[0], NULL);
        info.name = variable->info.name;
        info.is_const = variable->info.is_const;
        *variable = (DeviceVariable){
            info, codes.items[1],
            mangled_name(unit, probes->mangler, unit_format(unit, "&::%s", info.name))};
    }
}
