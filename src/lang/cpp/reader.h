/* The state of reading CUDA C++, and what all parts of the front end share. */
#ifndef LANG_CPP_READER_H
#define LANG_CPP_READER_H

#include "lang/cpp/tree.h"
#include "lang/instances.h"

/* docs/kernels.md states these. */
enum {
    MAX_DEMAND_DEPTH = 256, /* declarations and instances that wait for each other */
    MAX_TEMPLATE_INSTANCES = 1 << 16,
    MAX_TEMPLATE_ARGUMENTS = 1 << 14,
    MAX_REREAD_STEPS = 4 << 20,
    MAX_EVALUATION_STEPS = 32 << 20,
    MAX_EVALUATION_DEPTH = 512,
    MAX_EVALUATION_BYTES = 64 << 20,
};

/* What Symbol.keyword holds. A WORD_SPECIFIER has its MARK_ flag above WORD_BITS. */
typedef enum Word {
    WORD_NONE,
    WORD_OTHER,
    WORD_BASIC, /* int, unsigned and the like */
    WORD_TAG,
    WORD_TYPE, /* auto, decltype and the like */
    WORD_QUALIFIER,
    WORD_SPECIFIER,
    WORD_ATTRIBUTE,
} Word;

enum { WORD_BITS = 4 };

/* A name as the source spells it, with what lookup found for it. */
typedef struct Id {
    const Token *at; /* of its last part; null if there is no name */
    Symbol *symbol;
    Scope *qualifier; /* or null */
    Entities found;
    bool has_arguments;
    Types arguments;
    const Type *type;   /* if it names one, or the target of a conversion function */
    uint64_t alignment; /* of that typedef, else 0 */
    bool is_type;
    const Type *pattern_qualifier; /* if it is a member of a pattern, such as A<T>::x */
} Id;

/* A map from two pointers to a third. */
typedef struct Table {
    struct TableEntry *entries;
    size_t count, room;
} Table;

/* All that one translation knows. */
typedef struct World {
    const Token *tokens, *end;
    uint32_t *partners; /* by token: where its bracket closes; for ">", 1 if it began a ">>" */
    Scope *global;
    Table table;
    Type **types;
    size_t type_count, type_room;
    const Type *numbers[NUMBER_COUNT], *void_type, *nullptr_type;
    Symbol *constructor, *destructor, *conversion;

    LIST(Pending *) file_scope; /* those of every namespace, in order */
    Functions addressed;        /* whose address is taken */
    Functions dispatchers;
    Functions polled;     /* by a loop that may wait for another thread */
    Variables pointed_to; /* by constants */
    LIST(Record *) described;
    char child_kernels; /* a key of the table, with the name of each that device code launches */
    bool has_shared_memory; /* some declaration that was read is __shared__ */
    bool may_meet;          /* some code that is reached may need a barrier with no such memory */
    bool makes_pointers;    /* some code that is reached makes a pointer of an integer */
    bool puns_bools;        /* some reaches a bool through a pointer of another type */
    bool may_lock;          /* some calls atomicCAS or atomicExch, or may wait in a loop */
    /* Some casts a pointer into one to memory that holds pointers. That may lead from a member to
     * the object around it. */
    bool casts_to_holders;
    size_t record_count, node_count, instance_count;
    size_t steps, evaluation_steps;
    bool is_rejected;  /* the present failure is of the kind that only rules a template out */
    bool was_rejected; /* the same for the last one that catch_step returned */

    /* The last name that was read, since telling a type from an expression reads it twice. */
    const Token *memo_start, *memo_end;
    const Scope *memo_scope;
    Id memo;
    struct Machine *machine; /* the evaluator's */
} World;

/* A position in the source. To read elsewhere, make another. */
typedef struct Reader {
    Unit *unit;
    World *world;
    const Token *next;
    Scope *scope;
    Function *function;  /* whose body this is, or null */
    Expr *self;          /* `this`, or null */
    Pending *pending;    /* that is being read, or null */
    const Token *blame;  /* the user's token that led here, for errors in built-in headers */
    const Token *point;  /* the code outside templates that needs this instance at once, or null */
    bool angle_ends;     /* in template arguments, ">" is no operator */
    bool is_unevaluated; /* as in sizeof and decltype */
    bool is_trying;      /* a template's arguments, so that even a slight fault must rule it out */
    unsigned nesting, demands;
    const Type *switched; /* the type of the innermost switch, or null */
    bool in_loop;
} Reader;

/* ---- reader.c ------------------------------------------------------------------------------- */

/* Starts a world over the tokens. Each instance's name is put after them, behind an end. */
Reader reader_start(Unit *unit, Tokens tokens, Instances instances);

/* A reader for something else that this one needs. */
Reader reader_at(const Reader *from, const Token *next, Scope *scope);

/* Trying a template's arguments sees the whole file, and C++ only what comes before the code that
 * needs the answer. This warns if it has used a later declaration. */
void warn_if_tried_early(const Reader *r, const Token *declared, const char *name);

/* The code is not valid C++. While a template's arguments are tried, that only rules it out. */
noreturn void reject(const Reader *r, const Token *at, const char *format, ...) PRINTF_LIKE(3);

/* The code may be valid, but can't be translated. That always fails what is being read. */
noreturn void refuse_at(const Reader *r, const Token *at, const char *format, ...) PRINTF_LIKE(3);
noreturn void refuse_construct(const Reader *r, const Token *at, const char *what);
noreturn void fail_again(const Reader *r, const char *error);

/* A kept error's text after its "file:line: error: ". */
const char *without_position(const char *error);

typedef void (*Step)(Reader *r, void *user);

/* Runs a step, and moves on with it. If it rejects, returns false and stays. */
bool attempt_step(Reader *r, Step step, void *user);

/* The same, and returns the message of any other failure, or null. */
const char *catch_hard_step(Reader *r, Step step, void *user);

/* The same for any failure. Returns its message, or null. */
const char *catch_step(Reader *r, Step step, void *user);

/* Runs a step unless it has run or is running. Its failure is kept, and repeated on later calls. */
void demand(Reader *r, Progress *progress, Step step, void *user);

/* Call on the way into a nested construct, and decrement `nesting` on the way out. */
void nest(Reader *r);

const Token *require(Reader *r, const char *text);
const Token *require_name(Reader *r);
noreturn void reject_expecting(const Reader *r, const char *what);

/* The value for two keys; a new one is null. The address holds until the next call. */
void **table_entry(const Reader *r, const void *first, const void *second);
void *table_find(const Reader *r, const void *first, const void *second);

/* The #pragma pack that holds at a token, or 0. */
uint64_t packing_at(const Reader *r, const Token *token);

static inline Word word_of(const Token *token) {
    return (Word)(token->symbol->keyword % (1 << WORD_BITS));
}

static inline bool is_plain_name(const Token *token) {
    return token->kind == TOKEN_WORD && !token->symbol->keyword;
}

static inline bool take(Reader *r, const char *text) {
    bool found = is(r->next, text);
    r->next += found;
    return found;
}

/* The token after the bracket that closes `open`. */
static inline const Token *past_group(const Reader *r, const Token *open) {
    return r->world->tokens + r->world->partners[open - r->world->tokens];
}

static inline bool is_opener(const Token *token) {
    return token->kind == TOKEN_PUNCTUATOR && strchr("([{", spelling(token)[0]);
}

static inline bool is_closer(const Token *token) {
    return token->kind == TOKEN_END ||
           (token->kind == TOKEN_PUNCTUATOR && strchr(")]}", spelling(token)[0]));
}

static inline const Token *past(const Reader *r, const Token *token) {
    return is_opener(token) ? past_group(r, token) : token + 1;
}

/* Whether this ">" and the next token were one ">>" or ">>=". */
static inline bool is_joined(const Reader *r, const Token *token) {
    return is(token, ">") && r->world->partners[token - r->world->tokens];
}

#define ADD(r, list, ...) PUSH((r)->unit, list, __VA_ARGS__)
#define MAKE(r, T) NEW((r)->unit, T)
#define SPELL(r, type) spell_type((r)->unit, type)

/* ---- type.c --------------------------------------------------------------------------------- */

/* The one type that is like `key`. */
const Type *type_like(const Reader *r, Type key);

void types_start(const Reader *r);
const Type *with_cv(const Reader *r, const Type *type, unsigned cv);
const Type *pointer_type(const Reader *r, const Type *base);
const Type *reference_type(const Reader *r, const Type *base, TypeKind kind);
const Type *array_type(const Reader *r, const Type *element, uint64_t length, bool is_open);
const Type *value_argument(const Reader *r, const Type *type, uint64_t bits);

/* The type of a value that is read: no reference or const, and an array or function is a pointer.
 */
const Type *decayed(const Reader *r, const Type *type);

/* How a variable of the type is kept: a reference as a pointer. */
const Type *stored_type(const Reader *r, const Type *type);

/* Of a number or an unscoped enum. */
const Type *promoted_type(const Reader *r, const Type *type);
const Type *common_number(const Reader *r, const Type *a, const Type *b);

static inline const Type *number_of(const Reader *r, Number number) {
    return r->world->numbers[number];
}

/* What a pointer to a function stands for, or null. */
static inline Function *addressed_function(const Reader *r, uint64_t pointer) {
    return pointer - 1 < r->world->addressed.count ? r->world->addressed.items[pointer - 1] : NULL;
}

static inline const Type *referred(const Type *type) {
    return is_reference(type) ? type->base : type;
}

/* A number or an unscoped enum. */
static inline bool is_arithmetic(const Type *type) {
    return type->kind == TYPE_NUMBER || (type->kind == TYPE_ENUM && !type->enumeration->is_scoped);
}

static inline bool is_integral(const Type *type) {
    return is_arithmetic(type) && !is_floating(type);
}

/* ---- scope.c -------------------------------------------------------------------------------- */

Scope *new_scope(const Reader *r, ScopeKind kind, Scope *parent);

/* The namespace, class or block that a declaration in this scope belongs to. */
Scope *home_of(Scope *scope);
Scope *namespace_around(Scope *scope);

Entity *add_entity(const Reader *r, Scope *scope, const Symbol *name, Entity entity);

typedef enum Wanted {
    WANT_ANY,
    WANT_FREE, /* as for an operator, where the members of the classes around don't count */
    WANT_TYPE, /* as before "::" or after `struct`, where variables and functions don't count */
} Wanted;

/* Each of these reads the pending declarations that it finds. Of those that are broken, functions
 * stay in the result as ENTITY_PENDING, and any other fails. A null `at` sees the whole file. */
Entities find_declared(Reader *r, Scope *scope, const Symbol *name, const Token *at);
Entities find_member(Reader *r, Scope *scope, const Symbol *name, const Token *at, Wanted wanted);
Entities find_unqualified(Reader *r, const Symbol *name, const Token *at, Wanted wanted);

/* Adds the functions that the arguments' own namespaces and classes offer. With a null `at`, that
 * is all in the file. */
void find_by_arguments(Reader *r, const Symbol *name, const Token *at, Exprs arguments,
                       Entities *found);

/* A specialisation that can't be read might have been chosen, so each gets a warning. */
void warn_of_unread_specialisations(const Reader *r, const Scope *home, const Symbol *name);

/* What a word means in the blocks and templates around, or null. It reads nothing. */
Entity *peek_local(const Reader *r, const Token *word);

/* The scope that "X::" looks into, or null if X has none. */
Scope *scope_of_type(const Type *type, Reader *r);

static inline bool is_function_entity(const Entity *entity) {
    return entity->kind == ENTITY_FUNCTION || entity->kind == ENTITY_PENDING ||
           (entity->kind == ENTITY_TEMPLATE && entity->primary->kind == TEMPLATE_FUNCTION);
}

/* ---- constants/ ----------------------------------------------------------------------------- */

/* The bytes of a variable's first value. If that isn't constant it gives null, or for a constexpr
 * variable it rejects. A null value leaves zeros. */
const char *evaluate_image(Reader *r, const Expr *value, Variable *variable);

/* The bits of a scalar. It rejects if the value is not constant. */
uint64_t evaluate_bits(Reader *r, const Expr *value);

/* Whether a pointer in the value's bytes leads to an object. */
bool holds_addresses(const Reader *r, const Type *type, const char *bytes);

/* Whether that is so for the first value of a variable that is not a thread's own. */
bool has_addresses(Reader *r, Variable *variable);

/* For a place in such a variable, the same place in a temporary copy; for one in a constant
 * that a lambda captured, the same in its twin. Any other stays. */
Expr *in_rebuilt_table(Reader *r, Expr *place);

/* The variable that a constant pointer leads to, or null for a plain number. */
Variable *pointer_target(const Reader *r, uint64_t pointer, uint64_t *offset);

#endif
