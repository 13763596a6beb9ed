/* What a CUDA C++ program declares: its types, scopes, classes, functions and templates.
 *
 * Nothing is read before it is needed. A declaration stays Pending until its name is looked up, a
 * class until it must be complete, and a body until a kernel reaches it. So host code is never
 * parsed. A template is kept as tokens, and read again for each set of arguments. */
#ifndef LANG_CPP_MODEL_H
#define LANG_CPP_MODEL_H

#include "lang/unit.h"
#include "types/type.h"

typedef struct Type Type;
typedef struct Scope Scope;
typedef struct Entity Entity;
typedef struct Record Record;
typedef struct Template Template;
typedef struct Function Function;
typedef struct Variable Variable;
typedef struct Field Field;
typedef struct Expr Expr;
typedef struct Stmt Stmt;

typedef LIST(const Type *) Types;
typedef LIST(Entity *) Entities;
typedef LIST(Variable *) Variables;
typedef LIST(Function *) Functions;
typedef LIST(Expr *) Exprs;

/* Tokens that are read later, and the scope that they stand in. `first` is null for none. */
typedef struct Deferred {
    const Token *first;
    Scope *scope;
} Deferred;

/* How far something that is read on demand has got. One that is broken keeps its message. */
typedef enum Stage { STAGE_WAITING, STAGE_READING, STAGE_DONE, STAGE_BROKEN } Stage;

typedef struct Progress {
    Stage stage;
    const char *error;
} Progress;

/* ---- Types ---------------------------------------------------------------------------------- */

/* From NUMBER_INT on, in the order of the usual arithmetic conversions. */
typedef enum Number {
    NUMBER_BOOL,
    NUMBER_CHAR,
    NUMBER_SIGNED_CHAR,
    NUMBER_UNSIGNED_CHAR,
    NUMBER_SHORT,
    NUMBER_UNSIGNED_SHORT,
    NUMBER_CHAR16,
    NUMBER_CHAR32,
    NUMBER_WCHAR,
    NUMBER_INT,
    NUMBER_UNSIGNED,
    NUMBER_LONG,
    NUMBER_UNSIGNED_LONG,
    NUMBER_LONG_LONG,
    NUMBER_UNSIGNED_LONG_LONG,
    NUMBER_FLOAT,
    NUMBER_DOUBLE,
    NUMBER_LONG_DOUBLE, /* a double, as it is in CUDA's device code */
    NUMBER_COUNT
} Number;

typedef enum TypeKind {
    TYPE_VOID,
    TYPE_NUMBER,
    TYPE_ENUM,
    TYPE_NULLPTR,
    TYPE_POINTER,
    TYPE_REFERENCE,
    TYPE_RVALUE_REFERENCE,
    TYPE_ARRAY,
    TYPE_FUNCTION,
    TYPE_RECORD,

    /* Template arguments that are no types. They are kept as types, to be compared like them. */
    TYPE_VALUE,      /* `length` has the bits of a constant of the type `base` */
    TYPE_TEMPLATE,   /* `primary` */
    TYPE_PACK,       /* `list` */
    TYPE_EXPRESSION, /* `expr`, until it is converted to its parameter's type */

    /* The parts of a pattern, which is a template's declaration with no arguments put in. */
    TYPE_PARAMETER, /* the template's parameter number `length` */
    TYPE_AUTO,      /* `length` is 1 for decltype(auto) */
    TYPE_INSTANCE,  /* the template `base` with the arguments `list` */
    TYPE_EXPANSION, /* `base` followed by "..." */
    TYPE_UNKNOWN,   /* anything else that depends on the arguments; `text` spells it */
} TypeKind;

enum { CV_CONST = 1, CV_VOLATILE = 2 };

typedef struct Enumeration {
    const char *name; /* or null */
    Scope *scope;
    const Type *underlying, *promoted;
    bool is_scoped, is_fixed, has_negatives;
} Enumeration;

/* Each distinct type exists once, so types compare with ==. */
struct Type {
    TypeKind kind;
    Number number;
    unsigned cv;       /* an array has its element's */
    unsigned this_cv;  /* of a method */
    TypeKind this_ref; /* of a method: TYPE_VOID, or a kind of reference */
    bool is_open;      /* an array without a length, or a function with "..." */
    const Type *base;  /* what is pointed or referred to, an element, or a function's result */
    const Type *bound; /* an array's length, if that is a pattern */
    uint64_t length;
    Types list; /* a function's parameters, too */
    union {
        Record *record;
        Enumeration *enumeration;
        Template *primary;
        Expr *expr;
        const Symbol *text;
        const void *identity; /* any of those */
    };

    /* These follow from the rest. */
    const Type *bare; /* with no const or volatile at the top */
    bool is_pattern;
    unsigned depth;
    size_t hash;
    Type *chain;
};

/* ---- Names ---------------------------------------------------------------------------------- */

typedef enum ScopeKind {
    SCOPE_NAMESPACE,
    SCOPE_RECORD,
    SCOPE_ENUM,
    SCOPE_TEMPLATE, /* binds a template's parameters, or one element of each pack */
    SCOPE_BLOCK,    /* a parameter list too */
    SCOPE_OUTSIDE,  /* after "A::" in a declaration that stands outside of A */
} ScopeKind;

typedef struct Nomination {
    Scope *space;
    const Token *at;
    bool is_inline;
} Nomination;

struct Scope {
    ScopeKind kind;
    Scope *parent;
    Scope *lexical;   /* of SCOPE_OUTSIDE: where the declaration stands */
    const char *name; /* of a namespace; null for the global and an unnamed one */
    Record *record;
    LIST(Nomination) nominations; /* by `using namespace`, and the inline namespaces in it */
    Types arguments;              /* that a SCOPE_TEMPLATE binds */

    /* Whether this scope or one around it binds such arguments. */
    bool in_template, has_packs, has_patterns;
};

/* A declaration at namespace or class scope, of which only the outline is known. */
typedef struct Pending {
    Progress progress;
    const Token *first, *end;
    Scope *scope;
    const Token *name;       /* of its first declarator, or else of its class; or null */
    const Token *name_start; /* where that begins, with its qualifiers */
    LIST(Symbol *) names;    /* all that it declares */
    unsigned marks;          /* MARK_ flags */
    LIST(Field *) fields;    /* what reading it gave */
    Variables variables;
    Function *function;
    Record *record;
} Pending;

typedef LIST(Pending *) Pendings;

enum {
    MARK_STATIC = 1 << 0,
    MARK_EXTERN = 1 << 1,
    MARK_TYPEDEF = 1 << 2,
    MARK_CONSTEXPR = 1 << 3,
    MARK_FRIEND = 1 << 4,
    MARK_VIRTUAL = 1 << 5,
    MARK_EXPLICIT = 1 << 6,
    MARK_MUTABLE = 1 << 7,
    MARK_FORCE_INLINE = 1 << 8,
    MARK_KERNEL = 1 << 9,
    MARK_DEVICE = 1 << 10,
    MARK_SHARED = 1 << 11,
    MARK_CONSTANT = 1 << 12,
    MARK_HARMLESS = 1 << 13, /* inline, register and the like */

    /* These come from an outline, and not from one word. */
    MARK_FUNCTION = 1 << 14,
    MARK_BODY = 1 << 15,
    MARK_TEMPLATE = 1 << 16,
    MARK_SPECIALISATION = 1 << 17,
    MARK_QUALIFIED = 1 << 18,
    MARK_USING = 1 << 19,
    MARK_ASSERTION = 1 << 20,
    MARK_PRIVATE = 1 << 21,
    MARK_TAG_ONLY = 1 << 22, /* a named class or an enum, with no declarator */

    MARK_NOEXCEPT = 1 << 23,

    MARKS_FOR_DEVICE = MARK_KERNEL | MARK_DEVICE | MARK_SHARED | MARK_CONSTANT | MARK_CONSTEXPR,
};

typedef enum EntityKind {
    ENTITY_PENDING,
    ENTITY_NAMESPACE,
    ENTITY_TYPE,
    ENTITY_TEMPLATE,
    ENTITY_FUNCTION,
    ENTITY_VARIABLE,
    ENTITY_FIELD,
    ENTITY_VALUE, /* an enumerator or a template's argument; `type` is a TYPE_VALUE or a pattern */
    ENTITY_PACK,
} EntityKind;

/* One meaning of a name in a scope. */
struct Entity {
    EntityKind kind;
    const Token *at;    /* code before this token doesn't see it; null if all does */
    Entity *next;       /* of the same name and scope */
    bool is_tag;        /* a class or an enum, which other entities of its name hide */
    bool is_private;    /* or protected */
    bool is_open;       /* a pack's element that stands for any number of them, in a pattern */
    Entity *whole;      /* the pack, while its name stands for this element */
    uint64_t alignment; /* from a typedef's attribute, else 0 */
    union {
        Pending *pending;
        Scope *space;
        const Type *type;
        Template *primary;
        Function *function;
        Variable *variable;
        Field *field;
        const void *identity; /* any of those */
    };
    Entities elements;
};

/* ---- Variables and functions ---------------------------------------------------------------- */

typedef enum Residence {
    IN_THREAD,
    IN_SHARED,
    IN_DYNAMIC_SHARED,
    IN_CONSTANT, /* __constant__, which the host may change */
    IN_GLOBAL,
    IN_PROGRAM, /* its value never changes, and is known */
    IN_HOST,
} Residence;

struct Variable {
    const Token *at;
    const char *name; /* null for a temporary or an unnamed parameter */
    const Type *type;
    Residence residence;
    Scope *scope;
    Function *owner;    /* of one in a thread */
    uint64_t alignment; /* from an attribute, else 0 */
    bool is_constexpr, is_restrict, is_defined, asks_for_constant_memory;
    bool is_specialised;         /* a static member of one instance of a class template */
    bool is_literal, is_binding; /* a string literal; a name of a structured binding */
    bool is_indirect;            /* a parameter that is passed as a pointer to the caller's copy */
    const Field *bound_bits;     /* of a binding of a bit-field, which refers to the whole object */
    const char *opencl_name;     /* threadIdx and its kin: the function that gives each axis */

    Deferred initialiser; /* of one that isn't in a thread; it starts at "=", "(" or "{" */
    Progress valuation;
    const char *image;   /* its first value as bytes, if that is constant */
    bool starts_as_zero; /* and so needs no image */
    size_t number;       /* 1 + its place among the variables that constants point to, or 0 */

    size_t object;           /* for the evaluator */
    struct Storing *storing; /* for the emitter */
};

typedef struct Parameters {
    Variables variables;
    LIST(Deferred) defaults; /* beside those */
    Scope *scope;
} Parameters;

typedef enum Role { ROLE_PLAIN, ROLE_CONSTRUCTOR, ROLE_DESTRUCTOR, ROLE_CONVERSION } Role;

/* A return statement of a function that has a destination. */
typedef struct Return {
    Stmt *building;  /* of the result */
    Variable *named; /* if the statement just names a variable, else null */
} Return;

struct Function {
    const Token *at;
    Symbol *symbol;
    const Type *type; /* its result may be `auto` */
    const Type *result;
    Role role;
    unsigned marks;
    Scope *home;
    Record *owner; /* of a method, a static one too */
    bool is_deleted, is_defaulted, is_implicit, is_trivial, is_specialised;
    const char *opencl_name; /* of a built-in function that is one of OpenCL's or the library's */
    LIST(Deferred) defaults;
    const Token *first_at; /* of its first declaration; `at` moves on to the definition */

    Template *origin; /* of a template's instance */
    Types arguments;

    /* The definition starts at its "{" or ":", in the scope of its parameters. */
    const Token *definition;
    const Parameters *parameters;
    Progress progress;
    Stmt *body;
    Variable *self;        /* `this`, except in a constructor */
    Variable *destination; /* points to where a constructor, or a class result, is built */
    Variables inputs;      /* `self` and the parameters */
    LIST(Return) returns;

    size_t address;     /* what a pointer to it holds, or 0 */
    bool is_dispatcher; /* it stands for calls through a pointer, which is its first parameter */
    Progress reach, descent; /* see reach.c */
    Functions callees;
    unsigned height;         /* of the calls below it */
    bool reads_per_thread;   /* its own body reads threadIdx or volatile memory */
    struct Summary *summary; /* for the emitter */
};

/* ---- Classes -------------------------------------------------------------------------------- */

/* A data member or a base. */
struct Field {
    const Token *at;
    const char *name; /* null for a base, an anonymous union or struct, or an unnamed bit-field */
    const Type *type;
    Record *owner;
    bool is_base, is_mutable, is_packed, is_private;
    bool is_dependent; /* a base that unqualified names don't look into */
    bool is_bit_field;
    uint64_t alignment; /* at first what an attribute asks for, else 0 */
    uint64_t offset;
    unsigned first_bit, bits; /* of a bit-field, from the byte at `offset` on */
    Deferred initialiser;
    Variable *captured; /* in a lambda: the variable that it stands for; null for `this` */
};

/* What a class's special members are like. A class has a flag only if all its parts have. */
enum {
    TRIVIAL_DEFAULT = 1,
    TRIVIAL_COPY = 2,
    TRIVIAL_ASSIGNMENT = 4,
    TRIVIAL_DESTRUCTION = 8,
    HAS_DEFAULT = 16,
    HAS_COPY = 32,
    HAS_ASSIGNMENT = 64,
    COPIES_CONSTANTS = 128, /* unlike `T(T &)` */
    ASSIGNS_CONSTANTS = 256,
    ALL_ABILITIES = 511,
};

struct Record {
    const Token *at;
    const char *name;  /* its tag; else its first typedef name, or null */
    const char *alias; /* its first typedef name, or null */
    const Type *type;
    Scope *home; /* the namespace, class or block that declares it */
    size_t number;
    bool is_union;
    bool is_specialised; /* a member of one instance of a class template */
    Deferred definition; /* from its `struct`, `class` or `union` */

    Template *origin; /* of a template's instance */
    Types arguments;  /* with no packs */
    const struct Form *form;
    Types form_arguments; /* one for each of the form's parameters */

    /* An opened class has its bases, and the outlines of its members. */
    Progress opening;
    Scope *scope, *friends;
    LIST(Pending *) members;
    LIST(Record *) inherits_from; /* the bases whose constructors it takes over */
    uint64_t pack;                /* from #pragma pack, or 0 */
    bool is_packed, is_final;

    Progress completion;
    LIST(Field *) fields; /* bases first */
    uint64_t size, alignment;
    uint64_t data_size;         /* up to the padding that a derived class may use */
    const Record *left_unbuilt; /* it or a part, if its default constructor would be the host's */
    unsigned abilities, nesting;
    bool is_empty, is_aggregate, is_plain_data, has_pointers, has_bit_fields;
    bool has_mutable_parts;
    bool has_own_constructors, has_friends;
    bool has_host_operations; /* it or a part has a constructor, assignment or destructor that only
                                 the host can use */
    bool has_host_constructor;
    bool has_busy_default; /* a default constructor that isn't empty */
    bool lends_padding;    /* it is a base, and other members may lie in the padding at its end */

    Field *holder;             /* of an anonymous union or struct in a class */
    Variable *holder_variable; /* of an anonymous union in a block */
    Function *enclosing;       /* of a lambda: the function around it, or null */
    bool is_closure;
    const Token *plain_head; /* of a lambda with no captures, until its conversion is declared */

    ag_type description; /* for the host; may be a draft */
};

/* ---- Templates ------------------------------------------------------------------------------ */

typedef struct Parameter {
    const Token *name;      /* or null */
    const Token *first;     /* of its declaration */
    const Token *fallback;  /* its default argument, or null */
    EntityKind kind;        /* ENTITY_TYPE, ENTITY_VALUE or ENTITY_TEMPLATE */
    const Type *value_type; /* may be a pattern */
    bool is_pack;
} Parameter;

/* One declaration of a template, or of a specialisation. */
typedef struct Form {
    LIST(Parameter) parameters;
    Types placeholders; /* the parameters as arguments, for reading patterns */
    Scope *outer;
    Pending *pending;   /* null for a lambda */
    const Token *start; /* after the parameters */
    bool defines;
    /* A class's or a variable's: the instance that it describes. A function's: its type. */
    const Type *pattern;
    const Token *specialised; /* the "<" of a specialisation's arguments, or null */
} Form;

typedef enum TemplateKind {
    TEMPLATE_RECORD,
    TEMPLATE_FUNCTION,
    TEMPLATE_ALIAS,
    TEMPLATE_VARIABLE
} TemplateKind;

/* The definition of a class template's member, outside of the class. */
typedef struct Outsider {
    Form *form;
    const Type *qualifier; /* as a pattern */
} Outsider;

struct Template {
    TemplateKind kind;
    const Token *at;
    Symbol *symbol;
    Scope *home;
    LIST(Form *) forms, specialisations, guides;
    LIST(Outsider) outsiders;
    Function *prototype; /* of a function template: its declaration as a pattern */
};

#endif
