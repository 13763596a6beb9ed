/* What the emitters of OpenCL C's tree share. */
#ifndef LANG_EMIT_EMITTER_H
#define LANG_EMIT_EMITTER_H

#include "lang/c/tree.h"
#include "lang/editor.h"
#include "lang/emit/writer.h"

typedef struct Emitter Emitter;

struct Emitter {
    Unit *unit;
    Writer body;
    Text helpers;     /* declarations that must come before the body */
    Text temporaries; /* variables that the present function needs beyond its own */
    size_t helper_count;
    unsigned substitutions; /* constants written as their values, within the present one */
    bool in_function;
    bool has_goto;     /* the present function */
    bool has_assembly; /* anywhere in the program */
};

static inline void put(Emitter *e, const char *text) {
    text_add(&e->body.text, text);
}

/* Whether a parameter's `restrict` may reach the compiler. Compilers take it that no other
 * work-item writes through such a pointer, and so keep what they have read across a barrier. Only
 * what a launched kernel can't write at all surely stays as it is. */
static inline bool keeps_restrict(const Function *function, const Type *type, bool is_launched) {
    if (type->kind != TYPE_POINTER || !type->qualifiers.is_restrict)
        return false;
    const Qualifiers *pointee = &type->base->qualifiers;
    return !(function->uses & USES_BARRIER) ||
           (is_launched && (pointee->is_const || pointee->space == SPACE_CONSTANT));
}

/* Where one may be added to a block: GNU C wants the declarations of local labels first. */
static inline const Token *first_statement(const Token *open) {
    const Token *token = open + 1;
    while (is(token, "__label__"))
        while (token->kind != TOKEN_END && !is(token++, ";"))
            continue;
    return token;
}

/* native_member.c: writes out the address space of each member that became global. */
void qualify_members(Editor *editor, const Record *record);
const char *native_declaration(Unit *unit, const Type *type, const char *name, const Token *at);

/* native_argument.c: it goes by the tokens, and errs only towards true. */
bool may_change_argument(const Declaration *kernel, const Variable *parameter);

/* native_barriers.c: tells whether the program now needs kernels/opencl/anchors.cl. */
bool anchor_barriers(Editor *editor, const Tree *tree);

/* native_local.c: for CPUs. It comes before define_inline_functions. */
void keep_locals_shared(Editor *editor, const Tree *tree);

/* native_inline.c */
void define_inline_functions(Editor *editor, const Tree *tree);

/* native_half.c: either must be the editor's first user. */
/* For a device without cl_khr_fp16. It sets `needs_fp16`. */
void emulate_halves(Editor *editor, const Tree *tree);
/* For one with it: hands floats to printf and to the library's group functions. */
void widen_half_calls(Editor *editor, const Tree *tree);

/* half.c */
/* A compound assignment, ++ or -- with a half on either side. */
bool is_half_update(const Expr *expr);
/* A constant half, or a float that was cast from one. `type` spells its type; a half is its bits.
 */
bool is_half_constant(const Expr *expr);
const char *spell_half_constant(Unit *unit, const Expr *expr, const char *type);

/* cuda_statement.c */
void move_to(Emitter *e, const Token *token);
void emit_integer(Emitter *e, Scalar scalar, uint64_t value);
void emit_statements(Emitter *e, const Stmt *first);

/* native_image.c: refuses the kernels that take images, and leaves only a prototype of each
 * function that does. It undoes the edits in their bodies, so it comes last. */
void leave_out_images(Editor *editor, const Tree *tree);

/* Replaces a typedef of a kernel's image or sampler. PoCL knows those parameters by their types'
 * names, and would silently take one for a buffer. */
void spell_out_opaque(Editor *editor, const Variable *parameter);

bool takes_buffer_images(const Tree *tree);

/* NVIDIA's OpenCL ignores, in silence, a sampler that a call spells out. So each becomes a
 * constant. A function's own `constant` sampler fails to assemble there, and becomes `const`. */
void name_literal_samplers(Editor *editor, const Tree *tree, Text *declarations);

/* Compilers misread a sampler that starts as another, and an enumerator or an integer variable in a
 * sampler's place. Each becomes a sampler that starts as that integer. This comes before other
 * edits, which may then wrap its calls. */
void make_samplers_directly(Editor *editor, const Tree *tree);

#endif
