/* What the files of the parser share. */
#ifndef LANG_C_PARSER_H
#define LANG_C_PARSER_H

#include "lang/c/tree.h"

typedef enum Keyword {
    KEYWORD_NONE,
    KEYWORD_OTHER, /* one that starts no declaration */
    KEYWORD_BASIC, /* int, unsigned and the like */
    KEYWORD_TAGGED,
    KEYWORD_TYPEOF,
    KEYWORD_QUALIFIER,
    KEYWORD_STORAGE,
    KEYWORD_ATTRIBUTE,
} Keyword;

typedef enum BindingKind {
    BINDING_VARIABLE,
    BINDING_FUNCTION,
    BINDING_TYPE,
    BINDING_ENUMERATOR
} BindingKind;

typedef struct Binding {
    BindingKind kind;
    unsigned scope;
    struct Binding **slot; /* the symbol's binding or tag */
    struct Binding *shadowed;
    const Type *type;
    const Variable *variable;
    Function *function;
    uint64_t value;
} Binding;

typedef struct Parser {
    Unit *unit;
    const Token *next;
    Tree tree;
    LIST(Binding *) bindings;
    unsigned scope; /* 0 is the file's */
    unsigned nesting;
    Function *function; /* whose body this is */
    const struct Packings *packings;
} Parser;

typedef struct Attributes {
    uint64_t alignment;
    uint64_t vector_lanes;
    uint64_t required_group[3];
    const char *unroll;
    bool is_packed;
    bool is_overloadable;
} Attributes;

typedef struct Specifiers {
    const Type *type;
    Attributes attributes;
    bool is_typedef, is_static, is_extern, is_kernel;
} Specifiers;

typedef struct Declarator {
    const Token *name; /* or null */
    const Type *type;
    Attributes attributes; /* the specifiers' too */
} Declarator;

/* parser.c */
const Token *expect(Parser *p, const char *text);
const Token *expect_name(Parser *p);
void descend(Parser *p);
void open_scope(Parser *p);
void close_scope(Parser *p);
Binding *bind(Parser *p, Binding **slot, BindingKind kind);

/* Fails if the scope has the name already. */
void require_fresh(Parser *p, const Token *name);

static inline bool accept(Parser *p, const char *text) {
    bool found = is(p->next, text);
    p->next += found;
    return found;
}

static inline bool is_name(const Token *token) {
    return token->kind == TOKEN_WORD && !token->symbol->keyword;
}

static inline bool starts_assertion(const Token *token) {
    return is(token, "_Static_assert");
}

/* specifier.c */
bool starts_declaration(Parser *p, const Token *token);
Specifiers parse_specifiers(Parser *p);
void parse_attributes(Parser *p, Attributes *attributes);
bool parse_qualifier(Parser *p, Qualifiers *qualifiers);

/* The number type that a name such as "uint4" spells, or null. Moves `text` past it. */
const Type *read_number_type(const char **text);

/* record.c */
const Type *parse_tagged(Parser *p);

/* declarator.c */
Declarator parse_declarator(Parser *p, const Specifiers *specifiers);
const Type *parse_type_name(Parser *p);

/* declaration.c */
Stmt *parse_declaration(Parser *p);

/* initializer.c */
Init *parse_initializer(Parser *p, const Type *type);
/* The braces of a compound literal. */
Expr *parse_literal(Parser *p, const Token *token, const Type *type);

/* statement.c */
Stmt *new_statement(Parser *p, StmtKind kind, const Token *token);
Stmt *parse_block_contents(Parser *p);

/* block_expression.c */
Expr *parse_block_expression(Parser *p, const Token *open);

/* expression.c */
Expr *parse_expression(Parser *p);
Expr *parse_assignment(Parser *p);
const Expr *parse_constant_expression(Parser *p);
uint64_t parse_constant(Parser *p);

/* typing.c: these make checked nodes. */
Expr *new_expr(Unit *unit, ExprKind kind, const Token *token, const Type *type, Expr *first,
               Expr *second);
Expr *new_list_expr(Unit *unit, ExprKind kind, const Token *token, const Type *type, Exprs parts);
Expr *make_integer(Unit *unit, const Token *token, Scalar scalar, uint64_t value);
Expr *with_value(Expr *expr, uint64_t value); /* makes it that integer constant */
Expr *convert(Unit *unit, Expr *expr, const Type *type);
/* An implicit cast that may change the type of a vector's lanes too. */
Expr *convert_lanes(Unit *unit, Expr *expr, const Type *type);
/* Converts halves to floats, and leaves anything else as it is. */
Expr *as_floats(Unit *unit, Expr *expr);
Expr *widen(Unit *unit, Expr *expr, const Type *vector);
Expr *make_cast(Unit *unit, const Token *token, Expr *expr, const Type *type);
Expr *make_prefix(Unit *unit, const Token *op, Expr *operand);
Expr *make_postfix(Unit *unit, const Token *op, Expr *operand);
Expr *make_binary(Unit *unit, const Token *op, Expr *left, Expr *right);
Expr *make_assignment(Unit *unit, const Token *op, Expr *left, Expr *right);
Expr *make_conditional(Unit *unit, const Token *op, Expr *test, Expr *yes, Expr *no);
Expr *make_test(Unit *unit, Expr *test);

/* floats.c */
Expr *make_float(Unit *unit, const Token *token, Scalar scalar);
/* Notes the value of a cast or an operation that has floating constants for operands. */
Expr *fold_floats(Expr *expr);

/* halves.c */
/* HALF_MAX or its kin, else null. */
Expr *half_limit_named(Unit *unit, const Token *name);
/* Has most built-in functions of halves compute in float, and renames the others. */
Expr *lower_half_call(Unit *unit, Expr *call);

/* assembly.c */
Stmt *parse_assembly(Parser *p);

/* access.c */
Expr *make_index(Unit *unit, const Token *op, Expr *base, Expr *index);
Expr *make_member(Unit *unit, Expr *base, const Token *name);
Expr *make_vector(Unit *unit, const Token *token, const Type *type, Exprs parts);

/* The member with that name, or the anonymous one that holds it. Fails if there is neither. */
const Member *member_toward(Unit *unit, const Type *type, const Token *name);

/* call.c */
bool has_viable_overload(Unit *unit, const Function *overloads, Exprs arguments);
bool has_exact_overload(Unit *unit, const Function *overloads, Exprs arguments);
Expr *call_function(Parser *p, const Token *name, Function *overloads, Exprs arguments);

/* builtin.c: null if no built-in function has that name. */
Expr *make_builtin_call(Unit *unit, const Token *name, Exprs arguments);

#endif
