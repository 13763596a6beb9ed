/* Writes one function's body.
 *
 * An expression gives text that has no effects, after statements for all that has. That fixes the
 * order of evaluation as C++17 does. Every variable is declared at the function's start, so the
 * statements need no blocks of their own. */
#ifndef LANG_CPP_EMITTER_H
#define LANG_CPP_EMITTER_H

#include "lang/cpp/opencl/output.h"

/* What only a kernel can come by, and passes on to the functions that use it. */
typedef enum Hidden {
    HIDDEN_CONSTANTS = STORAGE_CONSTANT,
    HIDDEN_GLOBALS = STORAGE_GLOBAL,
    HIDDEN_DYNAMIC_SHARED,
    HIDDEN_SCRATCH,
    HIDDEN_COUNT
} Hidden;

extern const char *const hidden_names[HIDDEN_COUNT];

/* One of the kernel's images, samplers, formats or objects' numbers, under one name throughout. */
typedef struct Handed {
    const char *type, *name;
} Handed;

/* What callers need to know of a function in the final source. */
typedef struct Printing {
    const char *name;
    bool in_lockstep; /* it takes `skip`: see control.c */
    bool uses[HIDDEN_COUNT];
    Variables shared; /* Only a kernel can declare local memory, so it passes pointers to these. */
    LIST(Handed) handed;
    bool has_company;   /* it works with other threads of its group */
    bool shares_values; /* through the scratch, which a loop in lockstep also needs */
} Printing;

typedef struct Label {
    size_t number;
    bool in_lockstep;
    bool is_used;
    size_t cleanups; /* how many are still due there */
    size_t guard;    /* of one that has been placed: 1 + the guard that it stands in */
} Label;

typedef struct Cleanup {
    const Expr *expr;
    const char *flag;  /* for an object that was made on a condition, or null */
    const Stmt *block; /* that it ends with; null for a temporary */
} Cleanup;

typedef LIST(Cleanup) Cleanups;

/* An object, as text that may be evaluated more than once. */
typedef struct Place {
    const char *text; /* for a bit-field, a pointer to its first byte */
    const Type *type;
    Space space;
    const Field *bit_field; /* or null */
    bool is_misaligned;
    bool is_variable; /* If it is a pointer, it has its own type and not t_pointer. */
} Place;

typedef struct Emitter {
    Output *output;
    const Version *version;
    Printing *printing;
    size_t number;
    const Token *at; /* of the present statement */
    Writer body;
    Text locals;
    Text own; /* an __AG_OWN for each array and struct of those, on a CPU */

    size_t guard;        /* in lockstep, the number of the open `if (!skip)`, or 0 */
    unsigned depth;      /* of the braces that are open inside that */
    unsigned conditions; /* that are open in the present expression */
    Cleanups cleanups, temporaries;
    const Stmt *block;
    Label *breaking, *continuing, returning;
    bool cases_are_labels;

    const char *operands[2]; /* for EXPR_OPERAND */
    const Place *whole;      /* for EXPR_DESTINATION */
} Emitter;

#define TEXT(e, ...) FORMAT((e)->output, __VA_ARGS__)

/* ---- control.c ------------------------------------------------------------------------------ */

/* Adds a statement for the threads that are active. */
void say(Emitter *e, const char *format, ...) PRINTF_LIKE(2);

/* Adds one for the whole group. */
void say_together(Emitter *e, const Token *at, const char *format, ...) PRINTF_LIKE(3);

/* Whether the calling thread is active, as text. */
const char *activity(const Emitter *e);

/* Whether what runs `expr` on a condition must be written in lockstep. */
bool needs_lockstep(Emitter *e, const Expr *expr);

Label new_label(Emitter *e, bool in_lockstep);
void jump(Emitter *e, Label *label);
void jump_if(Emitter *e, const char *condition, Label *label);
void place_label(Emitter *e, const Token *at, Label *label);

typedef struct Branch {
    const Token *at;
    bool is_flat; /* written with labels */
    Label other, end;
    size_t before;  /* the body's length */
    size_t written; /* the body's length after the last word of its own */
} Branch;

Branch open_branch(Emitter *e, const Token *at, const char *condition, bool in_lockstep);
void turn_branch(Emitter *e, Branch *branch);
void close_branch(Emitter *e, Branch *branch);

/* Takes the branch back if nothing has been said in it, and returns whether it did. */
bool drop_empty_branch(Emitter *e, Branch *branch);

/* ---- place.c -------------------------------------------------------------------------------- */

/* With `is_kept`, the place stays the same whatever is stored afterwards. */
Place write_place(Emitter *e, const Expr *expr, bool is_kept);
Place variable_place(Emitter *e, Variable *variable);
Place field_place(Emitter *e, Place whole, const Field *field);
Place element_place(Emitter *e, Place array, const char *index);
Place temporary_place(Emitter *e, const Type *type);

/* What follows a variable's name in its declaration. */
const char *first_value(const Output *output, const Type *type);

/* Notes one of the function's private objects; see __AG_OWN in kernels/opencl/anchors.cl. */
void note_own(Emitter *e, const char *name, const Type *type);

/* A pointer to the place, which points to `space`. */
const char *address_of(Emitter *e, Place place, Space space);

/* For a pointer, `space` is where it points. */
const char *load_from(Emitter *e, Place place, Space space);
void store_in(Emitter *e, Place place, const char *value, Space space);

void use_shared(Emitter *e, Variable *variable);

/* ---- value.c, scalar.c and call.c ----------------------------------------------------------- */

const char *write_value(Emitter *e, const Expr *expr);
void write_build(Emitter *e, const Expr *expr, Place to);
void write_effects(Emitter *e, const Expr *expr);

/* Runs an assignment or an update. `old` is null, or gets the value from before an update. */
Place write_store(Emitter *e, const Expr *expr, bool is_kept, const char **old);

/* Comes before the expression, and orders a warp's lanes if that trades; see trades.h. */
void keep_in_step(Emitter *e, const Expr *expr);

/* Where a pointer points; anything for another value. */
Space space_of(const Emitter *e, const Expr *expr);

/* Declares a scalar variable of the emitter's own. */
const char *new_local(Emitter *e, const char *type);

/* The same for any expression's value. */
const char *local_for(Emitter *e, const Expr *expr);

/* Evaluates the value's text now. Returns a variable that has it, or a constant. */
const char *kept(Emitter *e, const Expr *expr, const char *text);

const char *constant_text(Emitter *e, const Expr *expr);
const char *conversion_text(Emitter *e, const Expr *expr, const char *operand);
const char *binary_text(Emitter *e, const Expr *expr, const char *left, const char *right);
const char *pointer_text(Emitter *e, const char *pointer, const Type *type, Space from, Space to);

/* `to` is for a function with a destination. With `is_wanted`, returns the result. */
const char *write_call(Emitter *e, const Expr *call, const Place *to, bool is_wanted);

/* ---- image_call.c --------------------------------------------------------------------------- */

/* Has the function take it from its callers. Returns its name. */
const char *use_handed(Emitter *e, Handed handed);

/* The object among the `arguments` may be evaluated more than once. */
const char *image_call_text(Emitter *e, const Expr *call, const char **arguments);

/* Adds the variables with which the kernel tells its objects apart, where it must. */
void declare_object_numbers(Emitter *e, const Signature *signature, Text *prologue);

/* ---- statement.c and function.c ------------------------------------------------------------- */

void write_statements(Emitter *e, const Stmt *first);

/* Destroys the variables that have been declared since there were `count` cleanups. */
void end_variables(Emitter *e, size_t count);

/* Destroys the temporaries that have been made since there were `count`. */
void end_temporaries(Emitter *e, size_t count);

/* Writes the callee unless that is done. */
const Printing *callee_printing(Emitter *e, const Expr *call);

/* Writes the functions that this one calls, and then its statements into the emitter. */
Emitter write_body(Output *output, const Version *version, bool is_called_in_lockstep);

/* Call once the body is written. Compilers take `restrict` to mean that no other thread changes the
 * memory, even at a barrier, and each acts on that in other places. So it is dropped where threads
 * meet, except for global memory that is only read. */
bool keeps_restrict(const Emitter *e, const Variable *parameter, Space space);

/* Adds the function to the final source. */
void finish_function(Emitter *e, const char *head, const char *prologue);

const char *shared_pointer(Output *output, Variable *variable);

#endif
