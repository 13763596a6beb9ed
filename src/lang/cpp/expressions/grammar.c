/* The grammar of expressions, from the comma down to the postfix operators. */
#include "lang/cpp/expressions/expressions.h"

/* ---- Lists ---------------------------------------------------------------------------------- */

/* element: ("." name "="?)? operand "..."? */
static Expr *read_element(Reader *r, bool in_braces) {
    if (in_braces && is(r->next, "[") && is(past_group(r, r->next), "="))
        refuse_construct(r, r->next, "an array's designator");
    if (!in_braces || !take(r, "."))
        return read_operand(r);
    const Token *name = require_name(r);
    take(r, "=");
    Expr *value = read_operand(r);
    value = retyped(r, value, value->type, value->category);
    value->designator = name;
    return value;
}

Exprs read_arguments(Reader *r) {
    bool in_braces = is(r->next, "{");
    const char *closer = in_braces ? "}" : ")";
    Reader inner = *r;
    Exprs arguments = {0};
    inner.angle_ends = false;
    nest(&inner);
    require(&inner, in_braces ? "{" : "(");
    for (bool more = !is(inner.next, closer); more;
         more = take(&inner, ",") && !(in_braces && is(inner.next, "}"))) {
        for (Expansion x = expansion_here(&inner); expansion_next(&inner, &x);) {
            Expr *argument = read_element(&inner, in_braces);
            ADD(r, arguments, argument);
        }
    }
    require(&inner, closer);
    r->next = inner.next;
    return arguments;
}

/* ---- Postfix and prefix --------------------------------------------------------------------- */

static Expr *read_subscript(Reader *r, Expr *base) {
    const Token *open = r->next;
    Reader inner = *r;
    inner.next++;
    inner.angle_ends = false;
    Expr *index = is(inner.next, "{") ? read_operand(&inner) : read_expression(&inner);
    require(&inner, "]");
    r->next = inner.next;
    return build_binary(r, open, "[]", base, index);
}

static noreturn void refuse_launch(const Reader *r, const Token *at, const Expr *kernel) {
    if (kernel->kind == EXPR_OVERLOADS)
        *table_entry(r, &r->world->child_kernels, kernel->id->symbol) = r->world;
    refuse_construct(r, at, "a launch from a kernel");
}

static Expr *read_postfixes(Reader *r, Expr *expr) {
    for (;;) {
        const Token *op = r->next;
        if (is(op, "["))
            expr = read_subscript(r, expr);
        else if (is(op, "("))
            expr = build_call(r, op, expr, read_arguments(r));
        else if (take(r, ".") || take(r, "->"))
            expr = read_member_access(r, op, expr);
        else if (take(r, "++") || take(r, "--"))
            expr = build_postfix(r, op, expr);
        else if (is(op, ".*") || is(op, "->*"))
            refuse_construct(r, op, "a pointer to a member");
        else if (is(op, "<<") && is(op + 1, "<"))
            refuse_launch(r, op, expr);
        else
            return expr;
    }
}

/* "(" type ")", or null if that doesn't come next. `(T())` is an expression. */
static const Type *try_parenthesised_type(Reader *r) {
    Reader inner = *r;
    inner.angle_ends = false;
    const Type *type = take(&inner, "(") && !fold_mark(r, r->next) ? try_type(&inner, ")") : NULL;
    if (!type || type->kind == TYPE_FUNCTION)
        return NULL;
    r->next = inner.next + 1;
    return type;
}

static Expr *read_pack_size(Reader *r, const Token *keyword) {
    require(r, "(");
    const Token *name = require_name(r);
    const Entity *pack = peek_local(r, name);
    pack = pack && pack->whole ? pack->whole : pack;
    if (!pack || pack->kind != ENTITY_PACK)
        reject(r, name, "'%s' is no pack", spelling(name));
    require(r, ")");
    return integer_node(r, keyword, NUMBER_UNSIGNED_LONG, pack->elements.count);
}

/* ("sizeof" | "alignof") ("(" type ")" | operand) | "sizeof" "..." "(" name ")" */
static Expr *read_measure(Reader *r) {
    const Token *keyword = r->next++;
    if (take(r, "..."))
        return read_pack_size(r, keyword);
    Reader inner = *r;
    inner.is_unevaluated = true;
    uint64_t alignment = 0; /* that an attribute gives a typedef or a variable */
    const Type *type = try_parenthesised_type(&inner);
    if (type && !is(keyword, "sizeof") && try_complete(r, referred(type))) {
        r->next++;
        alignment = alignment_as_spelled(*r, type);
    }
    if (!type) {
        Expr *operand = typed(&inner, read_cast_expression(&inner));
        type = operand->type;
        alignment = operand->kind == EXPR_VARIABLE ? operand->variable->alignment
                    : operand->kind == EXPR_FIELD  ? operand->field->alignment
                                                   : 0;
    }
    r->next = inner.next;
    type = referred(type);
    require_complete(r, keyword, type);
    if (innermost(type)->kind == TYPE_NUMBER && innermost(type)->number == NUMBER_LONG_DOUBLE)
        refuse_construct(r, keyword, "the size of a long double");
    return integer_node(r, keyword, NUMBER_UNSIGNED_LONG,
                        is(keyword, "sizeof") ? bytes_of_type(type)
                        : alignment           ? alignment
                                              : alignment_of_type(type));
}

/* Where `new (placement) T` builds: the program's own operator new decides, if one fits. */
static Expr *placed_address(Reader *r, const Token *keyword, const Type *type, Expr *placement) {
    Symbol *name = operator_symbol(r, " new");
    require_complete(r, keyword, type);
    Entities found = type->kind == TYPE_RECORD && !is(keyword - 1, "::")
                         ? find_member(r, type->record->scope, name, NULL, WANT_ANY)
                         : (Entities){0};
    Choice choice = {keyword, name,
                     .arguments = one_argument(
                         r, integer_node(r, keyword, NUMBER_UNSIGNED_LONG, bytes_of_type(type)))};
    ADD(r, choice.arguments, placement);
    consider(r, &choice,
             found.count ? found : find_member(r, r->world->global, name, NULL, WANT_ANY));
    Function *own = choice.viable.count ? chosen_function(r, &choice) : NULL;
    if (own && is_for_device(own))
        find_definition_of(r, own);
    if (own && is_for_device(own) && own->definition)
        return value_of(r, call_node(r, keyword, own, NULL, choice.arguments));
    if (decayed(r, placement->type)->kind != TYPE_POINTER)
        refuse_construct(r, keyword, "memory from 'new' and 'delete'");
    return value_of(r, placement);
}

/* "new" "(" placement ")" type initialiser? */
static Expr *read_new(Reader *r) {
    r->next += is(r->next, "::");
    const Token *keyword = r->next++;
    Exprs placement = is(keyword, "new") && is(r->next, "(") ? read_arguments(r) : (Exprs){0};
    if (placement.count != 1)
        refuse_construct(r, keyword, "memory from 'new' and 'delete'");
    const Type *type = read_short_type(r);
    if (is(r->next, "["))
        refuse_construct(r, keyword, "'new' of an array");
    Expr *value = read_initialiser(r, keyword, &type);
    Expr *saving;
    Expr *address =
        saved_value(r,
                    convert_node(r, placed_address(r, keyword, type, typed(r, placement.items[0])),
                                 pointer_type(r, type)),
                    &saving);
    Expr *steps = discarded(r, saving);
    if (value)
        steps = sequence_node(r, steps,
                              initialise_node(r, dereference_node(r, address, LVALUE), value));
    return sequence_node(r, steps, address);
}

/* cast: "(" type ")" (cast | braces) | prefix-operator cast | postfix */
Expr *read_cast_expression(Reader *r) {
    const Token *token = r->next += is(r->next, "__extension__");
    Expr *expr;
    nest(r);
    const Type *type = try_parenthesised_type(r);
    if (type && is(r->next, "{")) {
        expr = read_postfixes(r, read_functional_cast(r, token, type));
    } else if (type) {
        expr = build_cast(r, token, NULL, type, read_cast_expression(r));
    } else if (token->kind == TOKEN_PUNCTUATOR && is_one_of(spelling(token), "+ - ! ~ * & ++ --")) {
        r->next++;
        expr = build_unary(r, token, spelling(token), read_cast_expression(r));
    } else if (word_of(token) == WORD_OTHER &&
               (is(token, "sizeof") || strstr(spelling(token), "alignof"))) {
        expr = read_measure(r);
    } else if (is(token + is(token, "::"), "new") || is(token + is(token, "::"), "delete")) {
        expr = read_new(r);
    } else {
        expr = read_postfixes(r, read_primary(r));
    }
    r->nesting--;
    return expr;
}

/* ---- Binary operators ----------------------------------------------------------------------- */

const char *peek_binary(const Reader *r, size_t *length) {
    const Token *token = r->next;
    *length = 1 + is_joined(r, token);
    if (token->kind != TOKEN_PUNCTUATOR || (r->angle_ends && is(token, ">")))
        return NULL;
    if (is_joined(r, token))
        return is(token + 1, ">") ? ">>" : ">>=";
    const char *op = spelling(token);
    return binary_precedence(token) || op[strlen(op) - 1] == '=' || *op == ',' ? op : NULL;
}

/* 0 for an assignment, a comma, and the operator of a fold such as `(x + ...)`. */
static int precedence_here(const Reader *r) {
    size_t length;
    const char *op = peek_binary(r, &length);
    if (!op || is(r->next + length, "..."))
        return 0;
    return length == 1 ? binary_precedence(r->next) : op[2] ? 0 : SHIFT_PRECEDENCE;
}

static Expr *read_binary(Reader *r, int weakest) {
    Expr *left = read_cast_expression(r);
    for (int precedence; (precedence = precedence_here(r)) >= weakest;) {
        size_t length;
        const Token *at = r->next;
        const char *op = peek_binary(r, &length);
        r->next += length;
        left = build_binary(r, at, op, left, read_binary(r, precedence + 1));
    }
    return left;
}

Expr *read_conditional(Reader *r) {
    Expr *test = read_binary(r, 1);
    const Token *at = r->next;
    if (!take(r, "?"))
        return test;
    nest(r);
    Expr *yes = NULL;
    if (is(r->next, ":")) { /* GNU's `a ?: b` evaluates `a` once. */
        Expr *saving;
        yes = saved_value(r, value_of(r, as_scalar(r, test)), &saving);
        test = sequence_node(r, discarded(r, saving), yes);
    }
    yes = yes ? yes : read_expression(r);
    require(r, ":");
    Expr *no = read_operand(r);
    r->nesting--;
    return build_conditional(r, at, test, yes, no);
}

Expr *read_operand(Reader *r) {
    const Token *first = r->next;
    if (is(first, "{"))
        return braces_node(r, first, read_arguments(r));
    Expr *left = read_conditional(r);
    size_t length;
    const Token *at = r->next;
    const char *op = peek_binary(r, &length);
    if (!op || *op == ',' || is(at + length, "..."))
        return left;
    r->next += length;
    nest(r);
    Expr *right = read_operand(r);
    r->nesting--;
    return build_binary(r, at, op, left, right);
}

Expr *read_expression(Reader *r) {
    Expr *expr = read_operand(r);
    while (is(r->next, ",")) {
        const Token *at = r->next++;
        expr = build_binary(r, at, ",", expr, read_operand(r));
    }
    return expr;
}

/* ---- Constants ------------------------------------------------------------------------------ */

const Type *constant_of(Reader *r, Expr *value, const Type *type) {
    if (type && !is_reference(type) && value->type && is_floating(value->type) &&
        !is_floating(type))
        reject(r, value->at, "expected an integer constant, and this is a %s",
               SPELL(r, value->type->bare));
    value = type ? converted(r, value, type, false) : value_of(r, as_scalar(r, value));
    if (is_compound(value->type) || value->type->kind == TYPE_VOID)
        reject(r, value->at, "expected a constant number, and this is %s", SPELL(r, value->type));
    return value_argument(r, type ? type : value->type, evaluate_bits(r, value));
}

const Type *read_constant(Reader *r, const Type *type) {
    return constant_of(r, read_conditional(r), type);
}
