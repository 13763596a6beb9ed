/* Reading declarations and statements. */
#ifndef LANG_CPP_DECLARATIONS_H
#define LANG_CPP_DECLARATIONS_H

#include "lang/cpp/reader.h"

/* ---- outline.c: what can be told with no knowledge of types --------------------------------- */

/* The declaration that starts here, which the reader then moves past. */
Pending *outline_declaration(Reader *r);

/* The token after the ">" that closes `open`, or null if `open` is no bracket. */
const Token *past_angles(const Reader *r, const Token *open);

/* The comma, semicolon, ellipsis or closing bracket after a list's element. */
const Token *element_end(const Reader *r, const Token *first);

const Token *past_attributes(const Reader *r, const Token *token);

/* ---- name.c --------------------------------------------------------------------------------- */

bool starts_id(const Token *token);

/* Reads a name and looks it up. It may be found nowhere. */
Id read_id(Reader *r);

/* After "." or "->" on an object of the class, which is null for a scalar. */
Id read_member_id(Reader *r, Record *record);

/* A name that is being declared. Its last part is only looked up if it has arguments. */
Id read_declared_id(Reader *r);

/* Reads "A::B::" as far as it goes, and stops at a pattern, which it returns. Else null. */
const Type *read_pattern_qualifier(Reader *r);

/* Reads from the word `operator`. A conversion's type is left for the caller. */
Symbol *read_operator_symbol(Reader *r);
Symbol *operator_symbol(const Reader *r, const char *op);

noreturn void fail_undeclared(const Reader *r, const Id *id);

/* unknown.c: says whether the name is a part of CUDA that can't be translated, or just unknown. */
noreturn void refuse_unknown_name(const Reader *r, const Token *at, const char *name);

bool is_untranslatable(const char *name);

/* The same for a function that has no definition which could be read. */
noreturn void refuse_undefined(Reader *r, const Function *function);

/* ---- specifier.c and attribute.c ------------------------------------------------------------ */

typedef struct Attributes {
    uint64_t alignment;
    bool is_packed;
    unsigned marks;
} Attributes;

typedef struct Specifiers {
    const Type *type; /* null for a constructor, a destructor or a conversion */
    Attributes attributes;
    unsigned marks;
    bool is_restrict;
    uint64_t type_alignment; /* from the attribute of a typedef that they name, else 0 */
    Record *defined;         /* a class that they define, or null */
} Specifiers;

void read_attributes(Reader *r, Attributes *attributes);
bool starts_attribute(const Token *token);

/* Reads any const, volatile and restrict, and returns the CV_ flags. */
unsigned read_qualifiers(Reader *r, bool *is_restrict);

/* Whether a type, or a declaration, starts here. */
bool starts_type(Reader *r);
Specifiers read_specifiers(Reader *r);
const Type *read_decltype(Reader *r);

/* Of a complete type that the reader is at. A typedef's attribute counts. */
uint64_t alignment_as_spelled(Reader r, const Type *type);

/* What decltype gives for the expression. */
const Type *declared_type(Reader *r, Expr *expr);

/* ---- declarator.c --------------------------------------------------------------------------- */

typedef struct Declarator {
    Id id;
    const Type *type;
    Attributes attributes;  /* the specifiers' too */
    Parameters *parameters; /* if it declares a function */
    Scope *scope;           /* in which what follows the name is read */
    bool may_have_name, is_pack, is_restrict;
    const char *opencl_name;
} Declarator;

Declarator read_declarator(Reader *r, const Specifiers *specifiers);

/* From a function's "(" through its trailing result. */
const Type *read_function_type(Reader *r, const Type *result, Declarator *declarator);

void warn_of_noexcept(const Reader *r, const Token *at);
const Type *read_type(Reader *r);

/* The same if a type comes next and one of `closers` follows it. Otherwise null, and it stays. */
const Type *try_type(Reader *r, const char *closers);

/* A type with no more than pointers and references after it, as in `operator float *`. */
const Type *read_short_type(Reader *r);

/* ---- declaration.c -------------------------------------------------------------------------- */

/* Outlines declarations up to a closing brace or the end, and makes their namespaces. */
void outline_scope(Reader *r);

/* Gives a pending declaration's names their place in a scope. */
void announce(Reader *r, Pending *pending, Scope *scope);

/* Reads it unless that has been tried. A failure is only kept in it. */
void read_pending(Reader *r, Pending *pending);

/* Reads the declarations of that name that stand outside of their class or namespace. */
void read_outsiders(Reader *r, Scope *home, const Symbol *name);

/* Fails if a static_assert is false, and warns if it can't be worked out. */
void check_assertion(Reader *r, Pending *assertion);

/* Any declaration. In a block it gives the statements that it takes. */
Stmt *read_declaration(Reader *r);

/* ---- variable.c ----------------------------------------------------------------------------- */

Variable *new_variable(Reader *r, const Token *at, const char *name, const Type *type);

/* One at namespace or class scope, or a static one in a block. It has no name in any scope yet. */
Variable *make_static_variable(Reader *r, const Specifiers *specifiers,
                               const Declarator *declarator);
void declare_static_variable(Reader *r, const Specifiers *specifiers, const Declarator *declarator);

Stmt *declare_local_variable(Reader *r, const Specifiers *specifiers, const Declarator *declarator);

/* The same with a value at hand, as in a range-for. */
Stmt *declare_local_from(Reader *r, const Specifiers *specifiers, const Declarator *declarator,
                         Expr *value);

/* binding.c: `auto [a, b]`, from the "&" or "[". With a null `value` it reads the initialiser. */
bool starts_bindings(const Reader *r);
Stmt *declare_bindings(Reader *r, const Specifiers *specifiers, Expr *value);

/* An instance of one of std's class templates, or null if that is not defined. */
const Type *standard_class(Reader *r, const char *name, Types arguments);

/* A variable that has no name, with its value and its destructor. */
Stmt *define_local(Reader *r, Variable *variable, Expr *value);

/* Works out the first value of a variable that is not a thread's own, if that is constant. */
void valuate(Reader *r, Variable *variable);

/* Reads "= x", "(x, y)" or "{x, y}" as a value of the type, which it completes if it is `auto` or
 * an array with no length. With none of those it gives the default value, which may be null. */
Expr *read_initialiser(Reader *r, const Token *at, const Type **type);

/* ---- function.c and body.c ------------------------------------------------------------------ */

/* Reads what follows the declarator, and moves past a body. It has no name in any scope yet. */
Function *make_function(Reader *r, const Specifiers *specifiers, const Declarator *declarator);

/* Gives it its name, or merges it with an earlier declaration. */
void declare_function(Reader *r, Function *function, const Declarator *declarator);

/* Gives `known` what a later declaration adds. */
void merge_function(Reader *r, Function *known, const Function *later);

/* Whether device code may call it. */
bool is_for_device(const Function *function);

/* Reads the declarations further on, one of which may define it. */
void find_definition_of(Reader *r, Function *function);

void require_body(Reader *r, Function *function);

/* Notes the result's type, once that is known. */
void settle_result(Reader *r, Function *function, const Type *result);

/* Its result, for which an `auto` takes reading the body. */
const Type *result_type(Reader *r, Function *function);

/* Whether a value of the class travels as a pointer. It must if copying it takes a call. One with
 * pointers does too: a compiler would pass those as t_pointer, and lose sight of their targets. */
bool travels_indirectly(Reader *r, const Type *type);

static inline bool takes_object(const Function *function) {
    return function->owner && !(function->marks & MARK_STATIC) &&
           function->role != ROLE_CONSTRUCTOR;
}

/* ---- record.c, layout.c, special.c and enum.c ----------------------------------------------- */

Record *new_record(Reader *r, const Token *at, const char *name, Scope *home);

/* From `struct`, `class` or `union`. */
const Type *read_record_specifier(Reader *r, Specifiers *specifiers);
const Type *read_enum_specifier(Reader *r);

/* The "{" of the class whose keyword this is, or null if it is not defined here. */
const Token *record_body(const Reader *r, const Token *keyword);

/* Reads the bases and outlines the members. Does nothing for a class with no definition. */
void open_record(Reader *r, Record *record);

/* Starts a class whose members are not read from a definition. */
void open_made_record(Reader *r, Record *record, Scope *parent);

void declare_field(Reader *r, const Specifiers *specifiers, const Declarator *declarator);

/* Makes the members of an anonymous union or struct names of the scope. */
void expose_members(Reader *r, Record *anonymous, Scope *scope, const Token *at);

/* False if the type has no definition, or is still being read. */
bool try_complete(Reader *r, const Type *type);

/* As warn_if_tried_early, where a class's definition is used. */
void warn_if_defined_late(const Reader *r, const Type *type);

void require_complete(Reader *r, const Token *at, const Type *type);

void lay_out_record(Reader *r, Record *record);
void declare_special_members(Reader *r, Record *record);

/* How many levels of bases lie between the two classes; -1 if `base` is none of `derived`. */
int base_distance(Reader *r, const Type *derived, const Type *base);

/* Whether what is private or protected in the class rules out the template that is being tried.
 * Other code is taken to have the right, and so is any code if the class has friends. */
bool is_out_of_reach(Reader *r, const Record *record);

/* The flags of Record.abilities, for any complete type. */
unsigned abilities_of(const Type *type);

/* The body of a special member that is defaulted. */
Stmt *defaulted_body(Reader *r, Function *function);

/* Statements that initialise the fields in their order. Those that are `given` a value may be
 * members of anonymous unions and structs. */
Stmt *field_initialisers(Reader *r, Parts given);

/* A statement that destroys the fields when its block is left. */
Stmt *field_cleanups(Reader *r, Record *record);

/* What destroys the object, or null if nothing need be done. */
Expr *destruction_of(Reader *r, Expr *place);

/* ---- statement.c ---------------------------------------------------------------------------- */

Stmt *new_stmt(const Reader *r, StmtKind kind, const Token *at, Expr *expr);
Stmt *read_statement(Reader *r);

/* `value` has been converted to the present function's result. */
Stmt *return_of(Reader *r, const Token *at, Expr *value);

bool starts_local_declaration(Reader *r);

/* From "{" to "}", in the present scope. */
Stmt *read_block(Reader *r);

/* Appends to a group or a block. `*tail` starts as the address of its `body`. */
static inline void append_stmt(Stmt ***tail, Stmt *statement) {
    if (statement) {
        **tail = statement;
        *tail = &statement->next;
    }
}

/* dead.c: returns whether the statements never run on past their end, since they return. */
bool drop_dead_code(Stmt *first);

/* loop.c: from `for`, `while` or `do`. */
Stmt *read_loop(Reader *r);

/* A condition, which may declare a variable. That declaration is then in `*declaration`. */
Expr *read_condition(Reader *r, Stmt **declaration);

/* A statement that is the body of another, in a scope of its own. */
Stmt *read_branch(Reader *r);

#endif
