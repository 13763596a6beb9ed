/* Names and types in CUDA C++. */
#include "lang/emit/cuda.h"

#include <inttypes.h>

/* Free in OpenCL C, but keywords or macros to NVRTC. */
static const char taken[] =
    "alignas alignof and and_eq bitand bitor catch char8_t char16_t char32_t class compl concept "
    "consteval constexpr constinit const_cast co_await co_return co_yield decltype delete dynamic_cast "
    "explicit export friend mutable namespace new noexcept not not_eq nullptr operator or or_eq "
    "protected public reinterpret_cast requires static_assert static_cast template this thread_local "
    "throw try typeid typename typeof using virtual wchar_t xor xor_eq "
    "threadIdx blockIdx blockDim gridDim assert linux unix main NULL va_arg va_copy va_end va_start";

const char *cuda_name(Unit *unit, const Token *name) {
    const char *text = spelling(name);
    bool clashes = text[0] == '_' || starts_with(text, "cuda") || starts_with(text, "CU") ||
                   is_one_of(text, taken);
    if (is_identifier(text))
        return clashes ? unit_format(unit, "__u_%s", text) : text;
    Text escaped = NEW_TEXT(unit); /* A mangled name must be ASCII. */
    text_add(&escaped, "__x_");
    for (; *text; text++)
        text_printf(&escaped, "%02x", (unsigned char)*text);
    return escaped.data;
}

const char *cuda_member_name(Unit *unit, const Member *member) {
    return member->name ? cuda_name(unit, member->name)
                        : unit_format(unit, "__m%zu", member->type->record->number);
}

/* A kernel's own name is its __global__ function's, and calls go to a __device__ twin. */
const char *cuda_function_name(Unit *unit, const Function *function) {
    const char *name = cuda_name(unit, function->name);
    return function->overload_number || function->is_kernel
               ? unit_format(unit, "__f%zu_%s", function->overload_number, name)
               : name;
}

static const char *record_name(Unit *unit, const Record *record) {
    return unit_format(unit, "__s%zu_%s", record->number,
                       is_identifier(record->name) ? record->name : "");
}

const char *cuda_image_type(Unit *unit, const Type *image) {
    return unit_format(unit, "const __cl_image<%d, %d>", image->image_shape, image->access);
}

static const char *unqualified(Unit *unit, const Type *type) {
    const char *scalar = type->scalar == SCALAR_F16
                             ? "__cl_half"
                             : scalar_spelling(type->scalar, AG_LANGUAGE_CUDA_C);
    switch (type->kind) {
    case TYPE_SCALAR: return scalar;
    case TYPE_VECTOR: return unit_format(unit, "__cl_vec<%s, %" PRIu64 ">", scalar, type->length);
    case TYPE_POINTER: return unit_format(unit, "%s *", cuda_type(unit, type->base));
    case TYPE_RECORD: return record_name(unit, type->record);
    case TYPE_OPAQUE:
        if (is_image(type))
            return unit_format(unit, "%s &", cuda_image_type(unit, type));
        return is_sampler(type) ? scalar : "int"; /* event_t */
    default: return "void";
    }
}

const char *cuda_type(Unit *unit, const Type *type) {
    const Qualifiers *q = &type->qualifiers;
    if (type->kind == TYPE_ARRAY)
        return type->is_unbounded
                   ? unit_format(unit, "__cl_unbounded<%s>", cuda_type(unit, type->base))
                   : unit_format(unit, "__cl_array<%s, %" PRIu64 ">", cuda_type(unit, type->base),
                                 type->length);
    bool is_const = q->is_const || q->space == SPACE_CONSTANT;
    if (is_image(type) || (!is_const && !q->is_volatile))
        return unqualified(unit, type);
    return unit_format(unit, "%s%s%s", unqualified(unit, type), is_const ? " const" : "",
                       q->is_volatile ? " volatile" : "");
}

const char *cuda_value_type(Unit *unit, const Type *type) {
    return unqualified(unit, value_type(unit, type));
}

/* C++ lets no struct with a const member be left uninitialised, and none with a volatile struct be
 * copied. The parser has checked constness, and each use of such a member is made volatile again.
 */
const Type *as_member(Unit *unit, const Type *type) {
    Type *copy = copy_type(unit, type);
    copy->qualifiers.is_const = false;
    copy->qualifiers.space = SPACE_PRIVATE;
    copy->qualifiers.is_volatile &= !is_aggregate(element_of(type));
    if (type->kind == TYPE_ARRAY)
        copy->base = as_member(unit, type->base);
    return copy;
}

static void define_record(Unit *unit, const Record *record, Writer *writer) {
    Text *out = &writer->text;
    writer_move(writer, record->at);
    text_printf(out, "%s alignas(%" PRIu64 ") %s {", record->is_union ? "union" : "struct",
                record->alignment, record_name(unit, record));
    for (size_t i = 0; i < record->members.count; i++) {
        const Member *member = &record->members.items[i];
        uint64_t natural = natural_alignment(member->type);
        if (is_sizeless_array(member->type))
            continue;
        text_printf(out, " %s %s", cuda_type(unit, as_member(unit, member->type)),
                    cuda_member_name(unit, member));
        /* A packed member is often better aligned than it has to be, which gives wider loads. */
        uint64_t alignment = member->alignment;
        while (alignment < natural && alignment < record->alignment &&
               member->offset % (2 * alignment) == 0)
            alignment *= 2;
        if (alignment != natural || element_of(member->type)->alignment)
            text_printf(out, " __attribute__((packed, aligned(%" PRIu64 ")))", alignment);
        text_add(out, ";");
    }
    text_add(out, " }; ");
}

static void assert_record(Unit *unit, const Record *record, Text *out) {
    const char *name = record_name(unit, record);
    text_printf(out, "static_assert(sizeof(%s) == %" PRIu64, name, record->size);
    for (size_t i = 0; i < record->members.count; i++)
        if (!is_sizeless_array(record->members.items[i].type))
            text_printf(out, " && __INTADDR__(&((%s *)0)->%s) == %" PRIu64, name,
                        cuda_member_name(unit, &record->members.items[i]),
                        record->members.items[i].offset);
    text_printf(out, ", \"anygpu\" \" layout: CUDA can't lay out %s as OpenCL C does\");\n",
                is_identifier(record->name) ? record->name : "a struct");
}

void declare_records(Unit *unit, const Tree *tree, Writer *writer) {
    for (size_t i = 0; i < tree->all_records.count; i++)
        text_printf(&writer->text, "%s %s;\n",
                    tree->all_records.items[i]->is_union ? "union" : "struct",
                    record_name(unit, tree->all_records.items[i]));
    for (size_t i = 0; i < tree->records.count; i++)
        define_record(unit, tree->records.items[i], writer);
    writer_section(writer, CHECKS_FILE);
    for (size_t i = 0; i < tree->records.count; i++)
        if (tree->records.items[i]->size) /* An empty struct has one byte in C++. */
            assert_record(unit, tree->records.items[i], &writer->text);
}
