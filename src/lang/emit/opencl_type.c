/* Names and types in OpenCL C. */
#include "lang/emit/opencl.h"

#include <inttypes.h>

/* OpenCL C and its drivers claim many everyday names, so every name gets a prefix. */
const char *opencl_name(Unit *unit, const Token *name) {
    return unit_format(unit, "u_%s", spelling(name));
}

const char *opencl_member_name(Unit *unit, const Member *member) {
    return member->name ? opencl_name(unit, member->name)
                        : unit_format(unit, "m%zu", member->type->record->number);
}

static void define_record(Output *output, Record *record, const char *name) {
    Unit *unit = output->unit;
    Text members = NEW_TEXT(unit);
    Text checks = NEW_TEXT(unit);
    record->is_emitted = true;
    writer_directive(&output->text, unit_format(unit, "%s;", name));
    for (size_t i = 0; i < record->members.count; i++) {
        const Member *member = &record->members.items[i];
        const char *member_name = opencl_member_name(unit, member);
        text_printf(&members, " %s __attribute__((packed, aligned(%" PRIu64 ")));",
                    opencl_declaration(output, member->type, SPACE_NONE, SPACE_NONE, member_name),
                    member->alignment);
        text_printf(&checks, " & (__builtin_offsetof(%s, %s) == %" PRIu64 ")", name, member_name,
                    member->offset);
    }
    if (!record->is_complete)
        return;
    if (!record->size)
        fail_at(unit, record->at,
                "an empty struct has one byte in CUDA C and none in OpenCL C; give it a member");
    writer_move(&output->text, record->at);
    text_printf(&output->text.text, "%s {%s } __attribute__((aligned(%" PRIu64 ")));", name,
                members.data, record->alignment);
    writer_section(&output->text, CHECKS_FILE);
    text_printf(&output->text.text,
                "_Static_assert((sizeof(%s) == %" PRIu64
                ")%s, \"anygpu\" \" layout: OpenCL can't lay out %s as CUDA does\");\n",
                name, record->size, checks.data, name);
}

/* A struct is defined when it is first named. */
static const char *base_name(Output *output, const Type *type) {
    if (type->kind != TYPE_RECORD)
        return type->kind == TYPE_SCALAR ? scalar_spelling(type->scalar, AG_LANGUAGE_OPENCL_C)
                                         : "void";
    Record *record = type->record;
    const char *name =
        unit_format(output->unit, "%s s%zu_%s", record->is_union ? "union" : "struct",
                    record->number, is_identifier(record->name) ? record->name : "");
    if (++output->depth > 4 * MAX_NESTING)
        fail_at(output->unit, record->at, "structs and calls nest too deep");
    if (!record->is_emitted)
        define_record(output, record, name);
    output->depth--;
    return name;
}

const char *opencl_declaration(Output *output, const Type *type, Space own, Space target,
                               const char *name) {
    static const char *const spaces[] = {
        [SPACE_NONE] = "",          [SPACE_PRIVATE] = "__private ",
        [SPACE_GENERIC] = "",       [SPACE_GLOBAL] = "__global ",
        [SPACE_LOCAL] = "__local ", [SPACE_CONSTANT] = "__constant "};
    Unit *unit = output->unit;
    const Qualifiers *q = &type->qualifiers;
    if (type->kind == TYPE_ARRAY)
        return opencl_declaration(
            output, type->base, own, target,
            unit_format(unit, name[0] == '*' ? "(%s)[%" PRIu64 "]" : "%s[%" PRIu64 "]", name,
                        type->length));
    const char *qualifiers = unit_format(unit, "%s%s%s", spaces[own], q->is_const ? "const " : "",
                                         q->is_volatile ? "volatile " : "");
    if (type->kind == TYPE_POINTER)
        return opencl_declaration(
            output, type->base, target ? target : unknown_space(unit), SPACE_NONE,
            unit_format(unit, "*%s%s%s", qualifiers, q->is_restrict ? "restrict " : "", name));
    return unit_format(unit, "%s%s %s", qualifiers, base_name(output, type), name);
}
