/* Writes a typed OpenCL C tree as CUDA C++.
 *
 * Scalar code keeps its shape. A vector is a struct around an array `s`, and each operation on
 * vectors becomes a small generated function that spells out every lane. Built-in functions come
 * from the prelude in kernels/opencl_on_cuda/, of which only the parts in use are included. */
#ifndef LANG_EMIT_CUDA_H
#define LANG_EMIT_CUDA_H

#include "lang/emit/emitter.h"

/* cuda_type.c */
const char *cuda_name(Unit *unit, const Token *name);
const char *cuda_member_name(Unit *unit, const Member *member);
const char *cuda_function_name(Unit *unit, const Function *function);
/* Every type is spelled wholly before the name that it declares. */
const char *cuda_type(Unit *unit, const Type *type);
const char *cuda_value_type(Unit *unit, const Type *type);
/* What a kernel takes. Functions take a reference to it. */
const char *cuda_image_type(Unit *unit, const Type *image);

/* Both are structs in C++. */
static inline bool is_aggregate(const Type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_VECTOR;
}

/* A flexible array member, or one of no elements. NVRTC has neither, so its struct leaves it out.
 */
static inline bool is_sizeless_array(const Type *type) {
    return type->kind == TYPE_ARRAY && !size_of(type);
}

const Type *as_member(Unit *unit, const Type *type);
void declare_records(Unit *unit, const Tree *tree, Writer *writer);

/* cuda_helper.c: each returns the name of a generated function. Parameters are a0, a1 and so on. */
const char *helper(Emitter *e, const char *stem, const Type *result, const char *parameters,
                   const char *body);
const char *helper_parameters(Emitter *e, Expr *const *arguments, size_t count);
/* In `pattern`, $0 is the first argument's lane, or its address if the argument is a pointer. */
const char *lanewise_helper(Emitter *e, const char *stem, const Type *result,
                            Expr *const *arguments, size_t count, const char *pattern);
const char *gather_helper(Emitter *e, const Type *result, const Type *source, const uint8_t *lanes);
const char *concatenate_helper(Emitter *e, const Expr *literal);
/* Sets the `lanes` of a0 to `pattern`, in which $0 is the old lane and $1 that of `operand`. */
const char *update_helper(Emitter *e, const Expr *update, const char *reference_type,
                          const uint8_t *lanes, const char *pattern);

/* cuda_program.c */
void emit_variable(Emitter *e, const Variable *variable);

/* cuda_printf.c */
const char *printf_helper(Emitter *e, const Expr *call);

/* cuda_half.c */
/* Writes a constant, a cast or an operator of halves. False for anything else. */
bool emit_half_operation(Emitter *e, const Expr *expr);
/* The pattern for update_helper. */
const char *half_update_pattern(Emitter *e, const Expr *update);

/* cuda_assembly.c */
void emit_assembly(Emitter *e, const Stmt *statement);
/* Writes a cast between a local pointer and an integer as assembly needs it, or returns false. */
bool emit_address_cast(Emitter *e, const Expr *expr);

/* cuda_block.c: a statement expression as a whole statement, and as a part of one. */
void emit_block_statement(Emitter *e, const Expr *block);
void emit_block_value(Emitter *e, const Expr *block);

/* cuda_packed.c */
/* Whether an lvalue may be less aligned than its type, so that a reference would promise too much.
 */
bool is_misaligned(const Expr *place);
/* Writes a *p or a p[i] of which C++ wouldn't know that it is misaligned, or returns false. */
bool emit_loose_element(Emitter *e, const Expr *expr);
void emit_sizeless_member(Emitter *e, const Expr *expr);
/* Writes the value of a packed or misaligned struct or vector, or returns false. */
bool emit_packed_copy(Emitter *e, const Expr *expr);

/* cuda_expression.c */
/* An lvalue stays one. */
void emit_place(Emitter *e, const Expr *expr);
void emit_call(Emitter *e, const char *callee, bool takes_grid, Expr *const *arguments,
               size_t count);
void emit_lanewise(Emitter *e, const char *stem, const Expr *expr, Expr *const *arguments,
                   size_t count, const char *pattern);
void emit_value(Emitter *e, const Expr *expr);
void emit_initializer(Emitter *e, const Init *init);

#endif
