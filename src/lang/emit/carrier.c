/* Forms in which every OpenCL compiler takes a kernel's parameter. */
#include "lang/emit/emitter.h"

const char *number_carrier(const Type *type) {
    return scalar_spelling(type->scalar == SCALAR_BOOL ? SCALAR_U8 : type->scalar,
                           AG_LANGUAGE_OPENCL_C);
}

const char *struct_carrier(Unit *unit, const Type *type, Text *declarations) {
    size_t size = size_of(type);
    size_t word = size % 8 == 0 ? 8 : size % 4 == 0 ? 4 : 1;
    Symbol *name = intern_string(unit, unit_format(unit, "struct __ag_words%zu", size));
    if (!name->emitted)
        text_printf(declarations, "%s { %s words[%zu]; };\n", name->text,
                    scalar_spelling(integer_of_size(word, false), AG_LANGUAGE_OPENCL_C),
                    size / word);
    name->emitted = name;
    return name->text;
}
