/* The final source so far, with its types and its lasting variables. */
#ifndef LANG_CPP_OUTPUT_H
#define LANG_CPP_OUTPUT_H

#include "lang/cpp/opencl/spaces.h"
#include "lang/emit/writer.h"

struct Output {
    Reader r;
    Translation *translation;
    const ag_device_info *device;
    Writer text; /* what is finished, in an order that declares everything before its use */
    size_t names, version_count;
    uint64_t constant_bytes; /* of the tables in the source itself */
    /* Some memory is reached as two types. CUDA code does that freely, so every type may then
     * alias. */
    bool puns;
    bool keeps_local_pointers; /* in arrays or classes */
    bool uses_any_space, uses_images;
    const Type *dynamic_shared; /* the element that it was last seen to have, or null */
};

#define FORMAT(output, ...) unit_format((output)->r.unit, __VA_ARGS__)

/* A name that nothing else has, ending with the source's own if that can be spelled. */
const char *unique_name(Output *output, char kind, const char *name);

/* ---- type.c --------------------------------------------------------------------------------- */

/* The type of an object. There a pointer takes 8 bytes whatever its space, and an array is a struct
 * with the member `e`. It has no qualifiers. */
const char *object_type(Output *output, const Type *type);

/* The type of a value. `space` is where a pointer points. */
const char *value_type_name(Output *output, const Type *type, Space space);

/* With a space after it, or empty. */
const char *space_word(Output *output, Space space);

/* A name for the type, through which any memory may be read. */
const char *aliasing_type(Output *output, const char *type, bool is_misaligned);

/* A struct of that many bytes, made of the widest words that the alignment allows. */
const char *bytes_type(Output *output, uint64_t bytes, uint64_t alignment);

/* Null for a field that is no member of the struct, and is reached by its offset. */
const char *member_name(Output *output, const Field *field);

/* The typedefs that all of those build on. */
void add_basic_types(const Output *output, Text *out);

/* ---- rewind.c ------------------------------------------------------------------------------- */

/* Makes a loop of each label that is jumped back to from its own block, over a barrier. */
void rewind_gotos(Output *output, const Version *version, Stmt *first);

/* ---- storage.c ------------------------------------------------------------------------------ */

Storing *storing_of(Output *output, Variable *variable);
uint64_t variable_alignment(const Variable *variable);

/* Gives a variable its place in a hidden buffer, unless it has one. */
void store_variable(Output *output, Variable *variable);

/* Defines a constant in the source itself, unless that is done. Returns its name. */
const char *define_table(Output *output, Variable *variable);

#endif
