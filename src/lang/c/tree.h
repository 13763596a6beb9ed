/* A parsed and typed program in OpenCL C. Conversions that matter are explicit in it. */
#ifndef LANG_C_TREE_H
#define LANG_C_TREE_H

#include "lang/c/ctype.h"

typedef struct Expr Expr;
typedef LIST(Expr *) Exprs;

/* A normalised initialiser: designators and elided braces are resolved. */
typedef struct Init {
    const Type *type;
    Expr *value;                  /* or else: */
    LIST(struct Init *) children; /* by member or element; null or missing ones are zero */
} Init;

typedef struct Variable {
    const Token *name; /* null for an unnamed parameter */
    const Type *type;
    uint64_t alignment; /* from an attribute, else 0 */
    bool at_file_scope;
    Init *init;
    const Token *first, *end;        /* a parameter's tokens */
    const struct Variable *original; /* the parameter of which a sampler is a copy, or null */
    bool is_extern;                  /* with no initialiser */
    bool awaits_definition;          /* such a one, if none came before it */
} Variable;

typedef struct Parameters {
    LIST(Variable *) list;
    bool is_variadic;
    const Token *open, *close;
} Parameters;

enum {
    USES_POSITION = 1, /* any work-item function */
    USES_GROUP = 2,    /* something that shows what its group is, or might */
    USES_SIZE = 4,     /* get_global_size */
    USES_SIZE_IN_CALLEE = 8,
    USES_BARRIER = 16, /* something after which other work-items' writes show, or might */
};

typedef struct Function {
    const Token *name;
    const Type *type;
    struct Function *next_overload;
    size_t overload_number;
    bool is_kernel;
    bool is_defined;
    bool is_overloadable;
    bool has_linkage;        /* it isn't only `inline`; for emit/native_inline.c */
    size_t definition;       /* among the tree's declarations */
    unsigned uses;           /* USES_ flags, its callees' included */
    Exprs calls;             /* in its body, of the program's own functions */
    const Token *reached_by; /* a call that a kernel leads to, or null; for emit/cuda_program.c */
    bool has_goto;
    /* Of samplers that copy a parameter. In the last, that parameter's name is hidden. */
    Exprs sampler_copies, uses_of_copies;
    bool hides_original;
    bool may_be_called; /* by a native body that wasn't understood, too */
    LocalUse local_use;
    uint64_t local_bytes;
    uint64_t required_group[3];
    Signature *signature; /* of a kernel that is defined, once all have been read */
} Function;

typedef enum BuiltinForm {
    BUILTIN_LANEWISE,  /* a scalar function, applied to each lane */
    BUILTIN_PREDICATE, /* the same, but a vector's lanes are -1 for true */
    BUILTIN_CONVERT,   /* lanewise, by `saturates` and `rounding` */
    BUILTIN_WHOLE,     /* takes its vectors whole */
    BUILTIN_TYPED,     /* the same, and the result's type doesn't follow from the arguments */
    BUILTIN_ROUNDED,   /* the same, by `rounding` */
    BUILTIN_WORK_ITEM,
    BUILTIN_PRINTF,
} BuiltinForm;

typedef struct Builtin {
    const char *name; /* without the types and modes that the source's spelling has */
    BuiltinForm form;
    bool saturates;
    char rounding;   /* the last letter of _rte, _rtz, _rtp or _rtn */
    bool in_library; /* anygpu adds it to OpenCL C 1.2 */
} Builtin;

typedef enum ExprKind {
    EXPR_INTEGER,
    EXPR_FLOAT,
    EXPR_STRING,
    EXPR_VARIABLE,
    EXPR_PARENS,
    EXPR_PREFIX,
    EXPR_POSTFIX,
    EXPR_BINARY, /* the comma too */
    EXPR_ASSIGN, /* compound ones too */
    EXPR_CONDITIONAL,
    EXPR_CAST,
    EXPR_INDEX,
    EXPR_MEMBER,
    EXPR_SWIZZLE, /* its operand is never a swizzle */
    EXPR_VECTOR,  /* a literal, from `parts` */
    EXPR_COMPOUND,
    EXPR_BLOCK, /* a statement expression: `statements`, and then `first` if it has a value */
    EXPR_CALL,
    EXPR_BUILTIN,
} ExprKind;

struct Expr {
    ExprKind kind;
    bool is_constant; /* an integer whose `value` is known */
    bool is_lvalue;
    bool is_constant_float; /* `value` has the bits of a double */
    bool is_fixed;          /* a variable that always holds its initialiser's value */
    bool is_implicit;       /* a cast that the source doesn't spell */
    uint16_t height;
    const Token *start, *end; /* its tokens; an implicit cast has its operand's */
    const Token *token;       /* the operator, name or literal */
    const Type *type;
    uint64_t value; /* extended to 64 bits as its type's sign says */
    union {
        struct {
            Expr *first, *second, *third;
        };
        Exprs parts; /* of a vector literal or a call */
    };
    union {
        const Variable *variable;
        Function *function;
        const Member *member;
        const Builtin *builtin;
        const Init *init;
        const struct Stmt *statements;
        const uint8_t *lanes; /* of a swizzle */
        const char *bytes;    /* of a string, whose type has the length */
    };
};

/* An operand of inline assembly. */
typedef struct AsmOperand {
    const char *constraint;
    Expr *value;
} AsmOperand;

typedef struct Assembly {
    const char *text;
    bool is_volatile;
    size_t sections;                            /* how many colons it has */
    LIST(AsmOperand) outputs, inputs, clobbers; /* the last have no values */
} Assembly;

typedef enum StmtKind {
    STMT_BLOCK,
    STMT_GROUP, /* statements with no scope of their own; none make an empty statement */
    STMT_VARIABLE,
    STMT_EXPRESSION,
    STMT_IF,
    STMT_WHILE,
    STMT_DO,
    STMT_FOR,
    STMT_SWITCH,
    STMT_CASE, /* default has no expression */
    STMT_LABEL,
    STMT_GOTO,
    STMT_JUMP, /* break, continue or return, as its token says */
    STMT_ASSEMBLY,
} StmtKind;

typedef struct Stmt {
    StmtKind kind;
    const Token *token;
    struct Stmt *next;  /* in its block or group */
    struct Stmt *body;  /* a block's or a group's first statement, too */
    struct Stmt *other; /* an else branch, or what starts a for loop */
    Expr *expr;
    Expr *step;
    const Variable *variable;
    const Assembly *assembly;
    const char *unroll; /* a loop's pragma, or null */
} Stmt;

/* One file-scope declarator. */
typedef struct Declaration {
    const Variable *variable; /* or else: */
    Function *function;
    const Token *name;
    const Parameters *parameters;
    const Token *body_start; /* null for a prototype */
    const Stmt *body;        /* null too where a native program's wasn't understood */
} Declaration;

/* An expression's tokens. */
typedef struct Span {
    const Token *start, *end;
} Span;

/* A `?:`, `&&` or `||`, with the one or two operands that it may skip. */
typedef struct Fork {
    Span whole, arms[2];
    bool is_void;
} Fork;

typedef struct Tree {
    LIST(Declaration) declarations;
    LIST(Record *) records;     /* inner ones first */
    LIST(Record *) all_records; /* incomplete ones too */
    /* Calls that go to the library: of dot products, and of atomics on types that OpenCL C 1.2
     * doesn't have them for. */
    Exprs renamed_calls;
    Exprs half_calls; /* those of printf, and of the library's group functions on halves */
    /* For a native compiler: calls that take a sampler, and the initialisers of samplers. */
    Exprs sampler_calls, set_samplers;
    LIST(const Token *) local_names;        /* where kernels declare their local variables */
    LIST(const Token *) private_aggregates; /* likewise for functions' arrays and structs */
    LIST(Fork) forks;                       /* for a native compiler; inner ones first */
    /* Those that nothing else here holds, such as sizeof's operands. */
    Exprs loose_expressions;
    const char *first_skipped; /* why a part of a native program wasn't understood, or null */
    bool has_assembly;
} Tree;

static inline const Expr *without_parentheses(const Expr *expr) {
    while (expr->kind == EXPR_PARENS)
        expr = expr->first;
    return expr;
}

/* For a native compiler only the kernels' signatures must parse, and the rest may use any
 * extension. For translation everything must. */
Tree parse(Unit *unit, const Token *tokens);

/* The file-scope struct with that typedef name or tag, or null. */
Record *find_record(Unit *unit, const char *name);

#endif
