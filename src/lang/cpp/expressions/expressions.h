/* Reading expressions, and giving them their meaning. */
#ifndef LANG_CPP_EXPRESSIONS_H
#define LANG_CPP_EXPRESSIONS_H

#include "lang/cpp/templates/templates.h"

/* What binary_precedence gives for "<<" and ">>". */
enum { SHIFT_PRECEDENCE = 8 };

/* ---- grammar.c, primary.c, literal.c, lambda.c and trait.c ---------------------------------- */

Expr *read_expression(Reader *r);

/* An assignment expression, or a list in braces. */
Expr *read_operand(Reader *r);
Expr *read_conditional(Reader *r);
Expr *read_cast_expression(Reader *r);
Expr *read_primary(Reader *r);

/* The "..." of a fold whose "(" this is, or null. */
const Token *fold_mark(const Reader *r, const Token *open);

/* From "(" or "{" to its end. */
Exprs read_arguments(Reader *r);

/* A constant of that type, or of its own with null. Returns it as a TYPE_VALUE. */
const Type *read_constant(Reader *r, const Type *type);
const Type *constant_of(Reader *r, Expr *value, const Type *type);

/* The binary operator that comes next, or null. `*length` is its count of tokens. */
const char *peek_binary(const Reader *r, size_t *length);

Expr *read_literal(Reader *r);
Expr *string_literal(Reader *r, const Token *at, const char *bytes, size_t length);
Expr *read_lambda(Reader *r);

/* A lambda's call operator, from after its captures. */
Function *read_lambda_head(Reader *r);

/* Gives a lambda its conversion to a pointer, if it has one. That takes reading its body. */
void declare_closure_conversion(Reader *r, Record *closure);

/* The field of the present lambda that stands for the variable, or null. */
Expr *captured_variable(Reader *r, const Token *at, const Variable *variable);

/* The `this` of the function around a lambda, as its body sees it; or null. */
Expr *captured_self(Reader *r, const Token *at, Function *call_operator);

/* __is_class(T), __builtin_offsetof(T, x) and their kin. Null if none comes next. */
Expr *read_trait(Reader *r);

/* Rejects a type whose destructor is deleted or out of reach. */
void check_destructor(Reader *r, const Type *type);

/* ---- node.c --------------------------------------------------------------------------------- */

Expr *new_node(Reader *r, ExprKind kind, const Token *at, const Type *type, Expr *first,
               Expr *second);

/* Call for an operand that is added to a node later. */
void note_operand(Reader *r, Expr *expr, const Expr *operand);

/* A copy of the node that has another type or category, and the same meaning otherwise. */
Expr *retyped(Reader *r, const Expr *expr, const Type *type, Category category);

/* A constant pointer into a variable becomes that address, and a reference the place. */
Expr *constant_node(Reader *r, const Token *at, const Type *type, uint64_t bits);
Expr *integer_node(Reader *r, const Token *at, Number number, uint64_t bits);

/* The variable's own bytes, which for a reference are a pointer. */
Expr *storage_node(Reader *r, const Token *at, Variable *variable);

/* A copy of the place's bytes, whatever its type. */
Expr *load_node(Reader *r, Expr *place);

Expr *address_node(Reader *r, Expr *place);
Expr *dereference_node(Reader *r, Expr *pointer, Category category);
Expr *convert_node(Reader *r, Expr *value, const Type *type);
Expr *sequence_node(Reader *r, Expr *first, Expr *second);
Expr *conditional_node(Reader *r, const Token *at, Expr *test, Expr *yes, Expr *no);
Expr *field_node(Reader *r, const Token *at, Expr *place, const Field *field);
Expr *element_node(Reader *r, Expr *array, Expr *index);
Expr *initialise_node(Reader *r, Expr *place, Expr *value);
Expr *braces_node(Reader *r, const Token *at, Exprs elements);

/* What a stored reference refers to; any other place as it is. */
Expr *through_reference(Reader *r, Expr *storage, const Type *declared);

/* The same place as an xvalue. */
Expr *moved(Reader *r, Expr *place);

/* A temporary that holds a prvalue; a place as it is. */
Expr *materialised(Reader *r, Expr *expr);

/* The value, to be used several times once `*saving` has been evaluated. */
Expr *saved_value(Reader *r, Expr *value, Expr **saving);

/* Rejects braces, and resolves the name of a single function. */
Expr *typed(Reader *r, Expr *expr);

/* A prvalue: a scalar is loaded, an array or function becomes a pointer, and a class is copied. */
Expr *value_of(Reader *r, Expr *expr);

/* The expression as a statement. */
Expr *discarded(Reader *r, Expr *expr);

/* ---- member.c ------------------------------------------------------------------------------- */

/* What a name means as an expression. `object` is null unless it follows "." or "->". */
Expr *named_expression(Reader *r, const Id *id, Expr *object);
Expr *named_variable(Reader *r, const Token *at, Variable *variable);

/* A copy, for the whole program, of a thread's variable whose value is known. */
Variable *constant_twin(Reader *r, Variable *variable);

/* From after the "." or "->". */
Expr *read_member_access(Reader *r, const Token *op, Expr *object);

/* The anonymous union or base of `object`, or the variable, that is of the class. */
Expr *holder_of(Reader *r, const Token *at, Expr *object, const Record *owner);

/* The part of a place that is of the base class. */
Expr *base_of(Reader *r, Expr *place, const Type *base);
uint64_t base_offset(Reader *r, const Type *derived, const Type *base);

Expr *function_node(Reader *r, const Token *at, Function *function);

/* ---- conversion.c and ranking.c ------------------------------------------------------------- */

typedef enum Rank {
    RANK_EXACT,
    RANK_PROMOTION,
    RANK_CONVERSION,
    RANK_USER,
    RANK_ELLIPSIS,
    RANK_NONE
} Rank;

/* How well an argument suits a parameter. */
typedef struct Fit {
    Rank rank;
    Rank after_user; /* of what follows a RANK_USER's function */
    const Function *user;
    const Type *to;    /* null for an object that the function ignores */
    const Type *made;  /* the class that braces make */
    unsigned distance; /* to a base class; void * is beyond them all */
    bool is_qualifying, makes_bool_of_pointer, binds_rvalue, is_initializer_list;
    bool is_second_promotion; /* of an enum, past its own fixed type */
    bool is_ambiguous;        /* among several functions of RANK_USER */
    bool is_object;           /* of a method with no & or && */
} Fit;

/* With `is_plain` no constructor or conversion function may take part. */
Fit fit_of(Reader *r, Expr *argument, const Type *to, bool is_plain);
Fit object_fit(Reader *r, Expr *object, const Function *method);

/* Negative if `a` is better, positive if `b` is. */
int compare_fits(const Fit *a, const Fit *b);

/* What a call that returns the type would give, for ranking only. */
Expr *stand_in(Reader *r, const Token *at, const Type *type);

bool is_null_constant(const Expr *expr);

/* What a reference to `target` binds: the x of {x} if it is of that type or derived, else `source`.
 */
Expr *out_of_braces(Reader *r, Expr *source, const Type *target);

/* Whether only const and volatile are added, at any level of pointers. */
bool is_qualifying_conversion(const Type *from, const Type *to);

/* The element if the type is a std::initializer_list or its pattern, else null. */
const Type *initializer_list_element(const Type *type);

/* The best function that converts to the type: one of its constructors, or one of the value's
 * conversion functions. Null if there is none. `*is_ambiguous` is set if there is no best. */
Function *find_user_conversion(Reader *r, Expr *value, const Type *to, bool is_direct,
                               bool *is_ambiguous);

/* The conversion functions of a class and its bases. */
Entities conversions_of(Reader *r, Record *record);

/* A value of the type, as in `T x = source` or `T x(source)`. For a reference it is the address. */
Expr *converted(Reader *r, Expr *source, const Type *type, bool is_direct);

/* While a template is tried, rejects a base that is private. */
void check_base_access(Reader *r, const Token *at, const Type *derived, const Type *base);

/* As in an if. */
Expr *as_condition(Reader *r, Expr *expr);

/* A pointer to a base or a derived class that lies so many bytes further on. Null stays null. */
Expr *shifted_pointer(Reader *r, Expr *pointer, const Type *type, int64_t bytes);

/* The one function that converts this class to a scalar, or null. */
Function *scalar_conversion(Reader *r, Expr *expr);

/* A class that has one conversion to a scalar becomes that. Anything else stays. */
Expr *as_scalar(Reader *r, Expr *expr);

/* ---- overload.c ----------------------------------------------------------------------------- */

typedef struct Candidate {
    Function *function; /* null for an operator of the language's own */
    Fit *fits;          /* the object's, then each argument's */
    Fit result;         /* of a conversion function */
} Candidate;

/* The choice among the functions of one name. */
typedef struct Choice {
    const Token *at;
    const Symbol *name;
    const Id *id; /* with template arguments, or null */
    Expr *object; /* or null */
    Exprs arguments;
    bool is_operator; /* the object is the first argument of a function that is no method */
    bool skips_explicit;
    bool first_is_plain; /* as in fit_of */
    bool copies_plainly; /* the same, for a copy constructor only */
    LIST(Candidate) viable;
    const Pending *broken; /* a device function that couldn't be read, or null */
    bool is_ambiguous;
} Choice;

void consider(Reader *r, Choice *choice, Entities functions);
void consider_constructors(Reader *r, Choice *choice, Record *record);

/* Null if there is none, or no best. */
const Candidate *best_candidate(Reader *r, Choice *choice);

/* The same, and it rejects with the reason. */
Function *chosen_function(Reader *r, Choice *choice);
noreturn void reject_choice(Reader *r, const Choice *choice);

/* The overload with that function type or, with a null one, the only one. Null if there is none. */
Function *overload_of_type(Reader *r, const Id *id, const Type *type);

/* ---- call.c --------------------------------------------------------------------------------- */

/* `object` is null unless the function takes one. A constructor gives a prvalue of its class. */
Expr *call_node(Reader *r, const Token *at, Function *function, Expr *object, Exprs arguments);

Expr *build_call(Reader *r, const Token *at, Expr *callee, Exprs arguments);

/* `object.name(arguments)`, or with a null object `name(arguments)` with lookup by arguments. */
Expr *call_by_name(Reader *r, const Token *at, Expr *object, const char *name, Types explicit_list,
                   Exprs arguments);

Exprs one_argument(Reader *r, Expr *argument);

/* ---- initialise.c and aggregate.c ----------------------------------------------------------- */

/* The constructor may be one that the class takes over from a base. */
Expr *construction_node(Reader *r, const Token *at, Record *record, Function *constructor,
                        Exprs arguments);

/* What a field gets if nothing is said of it. */
Part default_part(Reader *r, const Token *at, const Field *field);

/* `T(arguments)`. */
Expr *constructed(Reader *r, const Token *at, const Type *type, Exprs arguments);

/* `T x;`. Null if that leaves it as it is. */
Expr *default_value(Reader *r, const Token *at, const Type *type);

/* Device code sees a class without the host's constructors, where nvcc refuses to call one. */
void warn_of_host_constructor(Reader *r, const Token *at, const Record *record);

/* `T()`. */
Expr *empty_value(Reader *r, const Token *at, const Type *type);
Expr *zero_value(Reader *r, const Token *at, const Type *type);

/* `T x = {...}` or `T x{...}`. An array with no length gets one. */
Expr *from_braces(Reader *r, Expr *braces, const Type *type, bool is_direct);
Expr *aggregate_from(Reader *r, Expr *braces, const Type *type);

/* The constructor that braces choose, or null. */
Function *constructor_for_braces(Reader *r, Choice *choice, Expr *braces, Record *record);

/* Whether a string literal can fill the array. */
bool fills_array(const Expr *source, const Type *type);
Expr *array_from_string(Reader *r, const Expr *string, const Type *type);

/* A copy of an array, which is moved from if it is an xvalue. */
Expr *copied_array(Reader *r, Expr *array);

/* A field's default member initialiser, with `self` for `this`. */
Expr *default_member_value(Reader *r, const Field *field, Expr *self);

Expr *new_list(Reader *r, const Token *at, const Type *type);
void add_part(Reader *r, Expr *list, Part part);

/* Has the temporaries that a variable's references are bound to last as long as it does. */
void extend_temporaries(Expr *value);

/* ---- operator.c, scalar.c and cast.c ---------------------------------------------------- */

Expr *build_unary(Reader *r, const Token *at, const char *op, Expr *operand);
Expr *build_postfix(Reader *r, const Token *at, Expr *operand);

/* Assignments, the comma and "[]" too. */
Expr *build_binary(Reader *r, const Token *at, const char *op, Expr *left, Expr *right);
Expr *build_conditional(Reader *r, const Token *at, Expr *test, Expr *yes, Expr *no);

/* The same for operands that are scalars. */
Expr *scalar_binary(Reader *r, const Token *at, const char *op, Expr *left, Expr *right);
Expr *scalar_unary(Reader *r, const Token *at, const char *op, Expr *operand);
Expr *scalar_assignment(Reader *r, const Token *at, const char *op, Expr *left, Expr *right);
Expr *scalar_step(Reader *r, const Token *at, const char *op, Expr *place, bool is_postfix);

/* `place = value`, byte for byte. */
Expr *assign_node(Reader *r, const Token *at, Expr *place, Expr *value);

/* A prvalue after the integer promotions. */
Expr *promoted_value(Reader *r, Expr *expr);

/* The type that an integer promotes to, which for a bit-field depends on its width. */
const Type *promotion_of(Reader *r, const Expr *expr);

/* The type that both pointers convert to, or null. */
const Type *common_pointer(Reader *r, const Expr *a, const Expr *b);

/* `kind` is static_cast or one of its kin, or null for a cast in C's style. */
Expr *build_cast(Reader *r, const Token *at, const char *kind, const Type *type, Expr *operand);

/* `T(arguments)` or `T{arguments}`, from the bracket. */
Expr *read_functional_cast(Reader *r, const Token *at, const Type *type);

#endif
