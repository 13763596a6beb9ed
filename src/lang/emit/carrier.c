/* Forms in which every OpenCL compiler takes a kernel's parameter. */
#include "lang/emit/emitter.h"
#include "lang/stages.h"

#include <inttypes.h>

const char *number_carrier(const Type *type) {
    return scalar_spelling(type->scalar == SCALAR_BOOL ? SCALAR_U8 : type->scalar,
                           AG_LANGUAGE_OPENCL_C);
}

static const char *words_of(Unit *unit, size_t size, Text *declarations) {
    size_t word = size % 8 == 0 ? 8 : size % 4 == 0 ? 4 : 1;
    Symbol *name = intern_string(unit, unit_format(unit, "struct __ag_words%zu", size));
    if (!name->emitted)
        text_printf(declarations, "%s { %s words[%zu]; };\n", name->text,
                    scalar_spelling(integer_of_size(word, false), AG_LANGUAGE_OPENCL_C),
                    size / word);
    name->emitted = name;
    return name->text;
}

const char *struct_carrier(Unit *unit, const Type *type, Text *declarations) {
    return words_of(unit, size_of(type), declarations);
}

const char *offsets_carrier(Unit *unit, size_t count, Text *declarations) {
    return words_of(unit, count * sizeof(uint64_t), declarations);
}

typedef struct Mending {
    const char *variable;
    Text *parameters, *statements;
} Mending;

/* It goes by offset, since the member may be const, packed or without a name. */
static ag_status mend(void *user, const PointerSite *site) {
    const Mending *m = user;
    text_printf(m->parameters, ", __global char *%s%" PRIu64, m->variable, site->offset);
    text_printf(m->statements,
                " __ag_at = (__ag_pointer *)((char *)&%s + %" PRIu64 "); *__ag_at = %s%" PRIu64
                " + (ulong)*__ag_at;",
                m->variable, site->offset, m->variable, site->offset);
    return AG_OK;
}

void carry_pointers(Unit *unit, const Type *type, const char *variable, Text *parameters,
                    Text *statements) {
    ag_type described = describe_elements(unit, type).type;
    if (!type_pointer_count(described) || type_pointer_count(described) > MAX_ARGUMENT_POINTERS)
        return;
    text_printf(
        statements,
        " { typedef %schar *__ag_pointer __attribute__((may_alias, aligned(1))); __ag_pointer *__ag_at;",
        unit->has_generic_pointers ? "" : "__global ");
    type_each_pointer(described, mend, &(Mending){variable, parameters, statements});
    text_add(statements, " }");
}
