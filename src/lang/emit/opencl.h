/* Writes a typed CUDA C tree as OpenCL C 1.2.
 *
 * CUDA's pointers can point anywhere, and OpenCL C 1.2's each have one address space. So a function
 * is written once for each combination of spaces that it is called with, and only if it is called.
 * If that is not enough, and the device has them, the program gets OpenCL C 2's generic pointers.
 */
#ifndef LANG_EMIT_OPENCL_H
#define LANG_EMIT_OPENCL_H

#include "lang/emit/emitter.h"

/* What is known of a variable, or of an argument. */
typedef struct Facts {
    Space points_to;  /* of a pointer, or of an array of them; SPACE_NONE while only null */
    bool varies;      /* it may differ between the threads of a block */
    const char *name; /* once a variable that is not a thread's own has one, or its address */
} Facts;

typedef struct Output {
    Unit *unit;
    const Tree *tree;
    Translation *translation;
    Text initialiser; /* the body of the kernel that gives the stored variables their values */
    Writer text;      /* what is finished, in an order that declares everything before its use */
    LIST(struct Instance *) instances;
    size_t names;
    unsigned depth;
} Output;

/* What only a kernel can come by, and passes on to the functions that use it. */
typedef enum Hidden {
    HIDDEN_CONSTANTS = STORAGE_CONSTANT,
    HIDDEN_GLOBALS = STORAGE_GLOBAL,
    HIDDEN_DYNAMIC_SHARED,
    HIDDEN_SCRATCH,
    HIDDEN_COUNT
} Hidden;

extern const struct HiddenParameter { const char *type, *name; } hidden_parameters[HIDDEN_COUNT];

/* One version of a function. */
typedef struct Instance {
    Emitter emitter;
    Output *output;
    const Declaration *definition;
    const Facts *arguments;
    const char *name;
    bool is_finished;
    Space result;
    /* Only a kernel can declare local memory, so it passes pointers to all that is used below it.
     */
    LIST(const Variable *) shared;
    bool uses[HIDDEN_COUNT];
    bool has_barrier;
    bool reads_volatile_shared, writes_volatile_shared;
} Instance;

/* opencl_analysis.c */
Facts *facts_of(Unit *unit, const Variable *variable);
/* Fills in the facts of the instance's variables, and refuses what would give wrong numbers. */
void analyse(Instance *instance);
/* Where a pointer or an array's value points; global for a null pointer. */
Space target_space(Instance *instance, const Expr *pointer);
Space variable_target(Unit *unit, const Variable *variable);
Instance *callee_of(Instance *caller, const Expr *call);
/* The space of a pointer that may have either. Fails if the device has none such. */
Space merged(Unit *unit, const Token *at, Space a, Space b);
/* Where the two operands of a comparison or a difference point. */
Space common_space(Instance *instance, const Expr *operation);

/* Where a pointer points that is kept in memory, out of the analysis's sight. */
static inline Space unknown_space(const Unit *unit) {
    return unit->has_generic_pointers ? SPACE_GENERIC : SPACE_GLOBAL;
}

/* opencl_type.c */
const char *opencl_name(Unit *unit, const Token *name);
const char *opencl_member_name(Unit *unit, const Member *member);
/* Declares `name`, which may be empty. It lies in `own` and, if a pointer, points to `target`. */
const char *opencl_declaration(Output *output, const Type *type, Space own, Space target,
                               const char *name);

/* opencl_expression.c */
void opencl_value(Emitter *e, const Expr *expr);
void opencl_variable(Emitter *e, const Variable *variable);
void opencl_initializer(Emitter *e, const Init *init);

/* opencl_variable.c: __shared__, __constant__, __device__ and static variables. */
void emit_outer_variable(Instance *instance, const Variable *variable);
/* Gives the variables that the host can name their places, whether or not a kernel uses them. */
void store_named_variables(Output *output);
void define_initialiser(Output *output);
uint64_t storage_alignment(const Variable *variable);

/* opencl_program.c */
Instance *instantiate(Output *output, const Function *function, const Facts *arguments,
                      const Token *at);
Instance *new_instance(Output *output);
void use_shared(Instance *instance, const Variable *variable);

#endif
