/* Function bodies with all of C++'s implicit work spelled out: conversions, temporaries,
 * constructors and destructors. References have become pointers, and methods plain functions. The
 * evaluator and the emitter both read this. */
#ifndef LANG_CPP_TREE_H
#define LANG_CPP_TREE_H

#include "lang/cpp/model.h"

typedef enum Category { PRVALUE, LVALUE, XVALUE } Category;

typedef enum ExprKind {
    /* Places */
    EXPR_VARIABLE,
    EXPR_DEREFERENCE,
    EXPR_FIELD,     /* of the place `first` */
    EXPR_TEMPORARY, /* `variable`, initialised by `first` if there is one; `second` destroys it */
    EXPR_ASSIGN,    /* evaluates `second`, then stores it in `first` */
    /* Evaluates `second` if there is one, then stores `third` in `first`. In `third`, EXPR_OPERAND
     * 0 is the old value and 1 is that of `second`. As a prvalue it gives the old value. */
    EXPR_UPDATE,

    /* Values */
    EXPR_CONSTANT, /* a scalar's `bits`; integers are extended as their sign says */
    EXPR_LOAD, /* if it gives a lambda a local constant's address, `variable` is a copy of that */
    EXPR_ADDRESS,
    EXPR_CONVERT, /* between scalars, or to void */
    EXPR_UNARY,
    EXPR_BINARY,   /* on operands of one type, but for a shift's count; or && and || on bools */
    EXPR_OFFSET,   /* a pointer plus a long, in elements */
    EXPR_DISTANCE, /* between two pointers, in elements */
    EXPR_OPERAND,
    EXPR_CALL,
    EXPR_BLOCK,      /* runs `body`, then gives `first` if there is one */
    EXPR_INITIALISE, /* builds the value `second` in the place `first`; it is void */

    /* Values of classes and arrays, which are built where they are to live */
    EXPR_ZERO,
    EXPR_LIST,        /* builds its `parts`; `first`, if there is one, builds further elements */
    EXPR_OVERLAY,     /* builds `first`, then `second` over it */
    EXPR_DESTINATION, /* the address of the list that is being built, for a part that `sees_whole`
                       */

    /* A place or a value */
    EXPR_SEQUENCE,
    EXPR_CONDITIONAL, /* a finished tree has none that is a place */

    /* These have no type, and are never in a finished tree. */
    EXPR_BRACES,
    EXPR_OVERLOADS, /* `id`, on the object `first` if there is one */
} ExprKind;

typedef struct Part {
    const Field *field; /* null for an array's element, whose index is its place among the parts */
    Expr *value;        /* null leaves it as it is */
    bool sees_whole;
} Part;

typedef LIST(Part) Parts;

struct Expr {
    ExprKind kind;
    Category category;
    const Token *at;
    const Type *type;
    Expr *first, *second, *third;
    unsigned height;
    bool has_effects; /* evaluating it may write to memory that other expressions can read */
    bool is_literal;  /* it is spelled by `at` alone; for EXPR_OVERLOADS, it is in parentheses */
    bool is_extended; /* a temporary that lasts to the end of its block */
    bool is_reversed; /* a call or an offset whose operands are evaluated last first */
    bool keeps_shape; /* a pointer's conversion to a base, a derived class or an array's element */
    bool is_axes;     /* the list that threadIdx or one of its kin stands for */
    const Token *designator; /* the member's name, before an element of braces */
    struct Node *node;       /* for the emitter */
    const Type *declared;    /* for decltype: the type of what it names, unless in parentheses */
    union {
        uint64_t bits;
        const char *op;
        Variable *variable;
        const Field *field;
        Function *function;
        Stmt *body;
        const struct Id *id;
    };
    union {
        Exprs arguments; /* the elements of braces, too */
        Parts parts;
    };
};

typedef enum StmtKind {
    STMT_BLOCK,
    STMT_GROUP,    /* statements with no scope of their own */
    STMT_VARIABLE, /* `expr`, if there is one, initialises it */
    STMT_CLEANUP,  /* `expr` runs when the block is left */
    STMT_EXPRESSION,
    STMT_IF,
    STMT_LOOP, /* `expr` and `step` may be null */
    STMT_SWITCH,
    STMT_CASE, /* `expr` is a constant, or null for default */
    STMT_LABEL,
    STMT_GOTO,
    STMT_BREAK,
    STMT_CONTINUE,
    STMT_RETURN,
} StmtKind;

struct Stmt {
    StmtKind kind;
    const Token *at; /* a label's name, too */
    Stmt *next;
    Stmt *body, *other; /* `other` is an else branch */
    Expr *expr, *step;
    Variable *variable;
    bool tests_last;
    bool is_from_goto;  /* a loop that break and continue pass by */
    const char *unroll; /* a loop's pragma, or null */
};

/* ---- tree.c --------------------------------------------------------------------------------- */

typedef struct Visitor {
    void (*expression)(struct Visitor *visitor, const Expr *expr);
} Visitor;

/* These call the visitor on the outermost expressions below their argument. */
void visit_operands(Visitor *visitor, const Expr *expr);
void visit_statements_from(Visitor *visitor, const Stmt *first);

/* The pointer that an integer was worked out from, as in ((size_t)p + 15) & ~15; or null. */
const Expr *pointer_behind(const Expr *integer);

/* ---- constants/arithmetic.c: scalars as bits, as the device computes them
 * ----------------------------- */

uint64_t bits_converted(Scalar from, Scalar to, uint64_t bits);
uint64_t bits_of_real(Scalar scalar, double value);
double real_of_bits(Scalar scalar, uint64_t bits);
uint64_t bits_unary(const char *op, Scalar scalar, uint64_t bits);

/* False where C++ gives the operation no value, as for a division by zero. */
bool bits_binary(const char *op, Scalar scalar, uint64_t left, uint64_t right, uint64_t *result);

/* Reads or writes a scalar, or a bit-field if `field` is one, in memory. */
uint64_t bits_load(Scalar scalar, const Field *field, const char *bytes);
void bits_store(Scalar scalar, const Field *field, char *bytes, uint64_t bits);

/* ---- type.c --------------------------------------------------------------------------------- */

/* What a number, an enum or a pointer is to the hardware. */
Scalar scalar_behind(const Type *type);

/* Of a complete type. A reference has a pointer's. */
uint64_t bytes_of_type(const Type *type);
uint64_t alignment_of_type(const Type *type);

/* Whether its bytes hold pointers to data, or references. */
bool type_holds_pointers(const Type *type);

static inline bool is_reference(const Type *type) {
    return type->kind == TYPE_REFERENCE || type->kind == TYPE_RVALUE_REFERENCE;
}

static inline bool is_data_pointer(const Type *type) {
    return (type->kind == TYPE_POINTER || is_reference(type)) && type->base->kind != TYPE_FUNCTION;
}

static inline bool is_compound(const Type *type) {
    return type->kind == TYPE_RECORD || type->kind == TYPE_ARRAY;
}

static inline bool is_floating(const Type *type) {
    return type->kind == TYPE_NUMBER && type->number >= NUMBER_FLOAT;
}

static inline bool is_bool(const Type *type) {
    return type->kind == TYPE_NUMBER && type->number == NUMBER_BOOL;
}

/* An array's innermost element, else the type itself. */
static inline const Type *innermost(const Type *type) {
    while (type->kind == TYPE_ARRAY)
        type = type->base;
    return type;
}

/* Whether an object of the complete type can change, though it is const. */
static inline bool has_mutable_parts(const Type *type) {
    return innermost(type)->kind == TYPE_RECORD && innermost(type)->record->has_mutable_parts;
}

static inline bool is_bit_field_place(const Expr *place) {
    return place->kind == EXPR_FIELD && place->field->is_bit_field;
}

/* To nvcc, a narrow one of an enum has a sign only if an enumerator needs it. */
static inline bool is_signed_bit_field(const Field *field) {
    const Type *type = field->type;
    return scalar_is_signed_integer(scalar_behind(type)) &&
           (type->kind != TYPE_ENUM || type->enumeration->has_negatives ||
            field->bits == 8 * bytes_of_type(type));
}

static inline bool makes_pointer(const Expr *expr) {
    return expr->kind == EXPR_CONVERT && is_data_pointer(expr->type) &&
           !is_data_pointer(expr->first->type);
}

/* spelling.c: as the source might spell it. */
const char *spell_type(Unit *unit, const Type *type);
const char *spell_function(Unit *unit, const Function *function);

/* With the namespaces and classes around it, as in "outer::name". */
const char *spell_within(Unit *unit, const Scope *scope, const char *name);

#endif
