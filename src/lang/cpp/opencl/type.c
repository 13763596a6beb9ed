/* Types in OpenCL C. Each has exactly the layout that CUDA gives it. */
#include "lang/cpp/opencl/output.h"

#include <inttypes.h>

static const char *plain_scalar(Scalar scalar) {
    return scalar == SCALAR_BOOL ? "bool" : scalar_spelling(scalar, AG_LANGUAGE_OPENCL_C);
}

/* A t_pointer holds any pointer that lies in memory. AMD's compilers take its space at its word,
 * so it is generic wherever a generic pointer may lie in one. NVIDIA's may never finish if a
 * local pointer lies in one that started as a null pointer of another space, so there it is a
 * number. */
void add_basic_types(const Output *output, Text *out) {
    bool has_generic = output->uses_any_space && output->device->has_generic_pointers;
    const char *pointer = has_generic ? "void *" : "__global void *";
    text_printf(out, "#define MAY_ALIAS %s\n", output->puns ? "__attribute__((may_alias))" : "");
    if (output->keeps_local_pointers)
        text_add(out, "#ifdef __NV_CL_C_VERSION\ntypedef ulong MAY_ALIAS t_pointer;\n#else\n");
    text_printf(out, "typedef %sMAY_ALIAS t_pointer;\n%s", pointer,
                output->keeps_local_pointers ? "#endif\n" : "");
    for (Scalar scalar = SCALAR_BOOL; scalar <= SCALAR_F64; scalar++)
        if (scalar != SCALAR_F16)
            text_printf(out, "typedef %s MAY_ALIAS t_%s;\n",
                        plain_scalar(scalar == SCALAR_F64 && !output->device->has_fp64 ? SCALAR_U64
                                                                                       : scalar),
                        plain_scalar(scalar));
}

const char *space_word(Output *output, Space space) {
    output->uses_any_space |= space == SPACE_ANY;
    switch (space) {
    case SPACE_PRIVATE: return "__private ";
    case SPACE_LOCAL: return "__local ";
    case SPACE_CONSTANT: return "__constant ";
    default: return space == SPACE_ANY && output->device->has_generic_pointers ? "" : "__global ";
    }
}

/* Declares a type by a format with two places for its name, unless the same was done before. */
static const char *declared_once(Output *output, char kind, const char *before, const char *after) {
    Symbol *key = intern_string(output->r.unit, FORMAT(output, "%s@%s", before, after));
    if (!key->emitted) {
        key->emitted = (void *)unique_name(output, kind, NULL);
        writer_directive(&output->text,
                         FORMAT(output, "%s %s%s;", before, (const char *)key->emitted, after));
    }
    return key->emitted;
}

const char *aliasing_type(Output *output, const char *type, bool is_misaligned) {
    return declared_once(output, 't', FORMAT(output, "typedef %s", type),
                         is_misaligned ? " __attribute__((may_alias, aligned(1)))"
                                       : " __attribute__((may_alias))");
}

/* Declares `name` as words that cover the bytes. */
static const char *words_for(Output *output, const char *name, uint64_t bytes, uint64_t alignment) {
    uint64_t both = bytes | alignment | sizeof(uint32_t);
    uint64_t word = both & (0 - both);
    return FORMAT(output, "t_%s %s[%" PRIu64 "];",
                  word == 4   ? "uint"
                  : word == 2 ? "ushort"
                              : "uchar",
                  name, bytes / word);
}

const char *bytes_type(Output *output, uint64_t bytes, uint64_t alignment) {
    return declared_once(output, 't',
                         FORMAT(output, "typedef struct __attribute__((may_alias)) { %s }",
                                words_for(output, "words", bytes, alignment)),
                         "");
}

/* ---- Classes -------------------------------------------------------------------------------- */

const char *member_name(Output *output, const Field *field) {
    const Record *base = field->is_base ? field->type->record : NULL;
    if (field->owner->is_union || field->is_bit_field || !bytes_of_type(field->type) ||
        (base && (base->is_empty || base->lends_padding)))
        return NULL;
    return FORMAT(output, "m%" PRIu64 "_%s", field->offset,
                  field->name && is_identifier(field->name) ? field->name : "");
}

static void add_gap(Output *output, const Record *record, uint64_t start, uint64_t end,
                    Text *members) {
    if (end > start)
        text_printf(members, " %s",
                    words_for(output, FORMAT(output, "gap%" PRIu64, start), end - start,
                              record->alignment | start));
}

static void define_record(Output *output, const Record *record, const char *name) {
    Text members = NEW_TEXT(output->r.unit);
    Text checks = NEW_TEXT(output->r.unit);
    uint64_t end = 0;
    bool has_hidden = !record->fields.count; /* bytes since the last member */
    for (size_t i = 0; i < record->fields.count; i++) {
        const Field *field = record->fields.items[i];
        const char *member = member_name(output, field);
        has_hidden |= !member;
        if (!member)
            continue;
        uint64_t natural = alignment_of_type(field->type);
        uint64_t alignment = field->alignment < natural ? field->alignment : natural;
        if (has_hidden || round_up(end, alignment) != field->offset)
            add_gap(output, record, end, field->offset, &members);
        text_printf(&members, " %s %s", object_type(output, field->type), member);
        text_printf(&members,
                    alignment < natural ? " __attribute__((packed, aligned(%" PRIu64 ")));" : ";",
                    alignment);
        text_printf(&checks, " & (__builtin_offsetof(%s, %s) == %" PRIu64 ")", name, member,
                    field->offset);
        end = field->offset + bytes_of_type(field->type);
        has_hidden = false;
    }
    if (has_hidden || round_up(end, record->alignment) != record->size)
        add_gap(output, record, end, record->size, &members);
    writer_section(&output->text, CHECKS_FILE);
    text_printf(&output->text.text,
                "%s {%s } MAY_ALIAS __attribute__((aligned(%" PRIu64
                ")));\n_Static_assert((sizeof(%s) == %" PRIu64
                ")%s, \"anygpu\" \" layout: OpenCL can't lay out %s as CUDA does\");\n",
                name, members.data, record->alignment, name, record->size, text_string(&checks),
                name);
}

const char *object_type(Output *output, const Type *type) {
    if (type->kind == TYPE_VOID || type->kind == TYPE_FUNCTION)
        return "t_char";
    if (is_data_pointer(type))
        return "t_pointer";
    const char *name = table_find(&output->r, type->bare, output);
    if (name)
        return name;
    if (type->kind == TYPE_ARRAY && !bytes_of_type(type)) {
        name = object_type(output, type->base);
    } else if (type->kind == TYPE_ARRAY) {
        name = declared_once(output, 'a',
                             FORMAT(output, "typedef struct MAY_ALIAS { %s e[%" PRIu64 "]; }",
                                    object_type(output, type->base), type->length),
                             "");
    } else if (type->kind != TYPE_RECORD) {
        name = FORMAT(output, "t_%s", plain_scalar(scalar_behind(type)));
    } else if (type->record->size) {
        name = FORMAT(output, "struct %s", unique_name(output, 's', type->record->name));
        define_record(output, type->record, name);
    } else {
        name = "t_char";
    }
    return *table_entry(&output->r, type->bare, output) = (void *)name;
}

const char *value_type_name(Output *output, const Type *type, Space space) {
    if (is_data_pointer(type))
        return FORMAT(output, "%s%s *", space_word(output, space), object_type(output, type->base));
    if (is_compound(type))
        return object_type(output, type);
    Scalar scalar = scalar_behind(type);
    return type->kind == TYPE_VOID
               ? "void"
               : plain_scalar(scalar == SCALAR_F64 && !output->device->has_fp64 ? SCALAR_F32
                                                                                : scalar);
}
