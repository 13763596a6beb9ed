/* The grammar of expressions. typing.c, access.c and call.c give them their meaning. */
#include "lang/c/parser.h"

#include "lang/c/image.h"
#include "lang/library.h"
#include "lang/pp/preprocessor.h"

static Expr *parse_cast(Parser *p);

/* Notes that the expression has the tokens from `start` to here. */
static Expr *spanning(Parser *p, const Token *start, Expr *expr) {
    for (Expr *part = expr; part; part = part->is_implicit ? part->first : NULL) {
        part->start = start;
        part->end = p->next;
    }
    return expr;
}

static Expr *parse_number(Parser *p) {
    const Token *token = p->next++;
    if (is_floating_literal(token)) {
        char suffix = (char)(spelling(token)[token->symbol->length - 1] | 32);
        if (suffix == 'l')
            fail_at(p->unit, token, "OpenCL C has no long double");
        Scalar scalar = suffix == 'f' ? SCALAR_F32 : suffix == 'h' ? SCALAR_F16 : SCALAR_F64;
        return make_float(p->unit, token, scalar);
    }
    IntegerLiteral literal = read_integer(p->unit, token);
    bool may_be_unsigned = literal.is_unsigned || !literal.is_decimal;
    bool is_long = literal.is_long || literal.value > (may_be_unsigned ? UINT32_MAX : INT32_MAX);
    bool is_unsigned = literal.is_unsigned || literal.value > (is_long ? INT64_MAX : INT32_MAX);
    return make_integer(p->unit, token, integer_of_size(is_long ? 8 : 4, !is_unsigned),
                        literal.value);
}

static Expr *make_string(Parser *p, const Token *token, const char *bytes, size_t length) {
    const Type *character =
        qualified(p->unit, number_type(SCALAR_I8, 1), (Qualifiers){.space = SPACE_CONSTANT});
    Expr *string = new_expr(p->unit, EXPR_STRING, token,
                            array_of(p->unit, token, character, length + 1, false), NULL, NULL);
    string->bytes = bytes;
    return string;
}

static Expr *parse_strings(Parser *p) {
    const Token *first = p->next;
    Text bytes = NEW_TEXT(p->unit);
    while (p->next->kind == TOKEN_STRING)
        read_string(p->unit, p->next++, &bytes);
    return make_string(p, first, text_string(&bytes), bytes.length);
}

static Exprs parse_arguments(Parser *p) {
    Exprs arguments = {0};
    expect(p, "(");
    for (bool more = !is(p->next, ")"); more; more = accept(p, ",")) {
        Expr *argument = parse_assignment(p);
        PUSH(p->unit, arguments, argument);
    }
    expect(p, ")");
    return arguments;
}

static Expr *parse_offsetof(Parser *p, const Token *keyword) {
    expect(p, "(");
    const Type *type = parse_type_name(p);
    uint64_t offset = 0;
    expect(p, ",");
    do {
        const Token *name = expect_name(p);
        for (const Member *member = NULL; !member || !member->name; type = member->type) {
            member = member_toward(p->unit, type, name);
            offset += member->offset;
        }
        for (; type->kind == TYPE_ARRAY && accept(p, "["); expect(p, "]")) {
            type = type->base;
            offset += size_of(type) * parse_constant(p);
        }
    } while (accept(p, "."));
    expect(p, ")");
    return make_integer(p->unit, keyword, SCALAR_U64, offset);
}

static unsigned grid_uses(const Builtin *builtin) {
    if (builtin->in_library)
        return strstr(builtin->name, "atomic_") || starts_with(builtin->name, "dot_")
                   ? 0
                   : USES_POSITION | USES_GROUP;
    if (builtin->form != BUILTIN_WORK_ITEM)
        return starts_with(builtin->name, "async_") ||
                       is_one_of(builtin->name, "barrier wait_group_events")
                   ? USES_GROUP
                   : 0;
    if (equal(builtin->name, "get_global_size"))
        return USES_POSITION | USES_SIZE;
    return USES_POSITION |
           (is_one_of(builtin->name, "get_global_id get_global_offset get_work_dim") ? 0
                                                                                     : USES_GROUP);
}

static unsigned builtin_uses(const Builtin *builtin) {
    const char *name = builtin->name;
    bool is_barrier =
        strstr(name, "barrier") || strstr(name, "_fence") || equal(name, "wait_group_events") ||
        (builtin->in_library && (starts_with(name, "atomic_") || starts_with(name, "work_group_")));
    return grid_uses(builtin) | (is_barrier ? USES_BARRIER : 0);
}

/* Notes a call that a native compiler may not take as it is. */
static void note_for_native(Parser *p, Expr *call) {
    const Builtin *builtin = call->builtin;
    if (builtin->in_library &&
        (starts_with(builtin->name, "wide_") || starts_with(builtin->name, "dot_")))
        PUSH(p->unit, p->tree.renamed_calls, call);
    else if (builtin->form == BUILTIN_PRINTF || (builtin->in_library && is_half(call->type)))
        PUSH(p->unit, p->tree.half_calls, call);
    p->unit->names_generic |= is_one_of(builtin->name, "to_global to_local to_private get_fence");
}

static Expr *parse_undeclared(Parser *p, const Token *name) {
    if (is(name, "__builtin_offsetof"))
        return parse_offsetof(p, name);
    if (is_one_of(spelling(name), "__func__ __FUNCTION__") && p->function)
        return make_string(p, name, spelling(p->function->name), p->function->name->symbol->length);
    int constant;
    if (library_constant(p->unit, spelling(name), &constant))
        return make_integer(p->unit, name, SCALAR_I32, (uint64_t)constant);
    if (is(name, "NULL") && unit_is_native(p->unit))
        return make_cast(p->unit, name, make_integer(p->unit, name, SCALAR_I32, 0),
                         pointer_to(p->unit, &void_type));
    Expr *limit = half_limit_named(p->unit, name);
    if (limit)
        return limit;
    bool is_call = is(p->next, "(");
    Exprs arguments = is_call ? parse_arguments(p) : (Exprs){0};
    Expr *call = is_call ? make_builtin_call(p->unit, name, arguments) : NULL;
    if (is_call && p->function)
        p->function->uses |= !call                        ? USES_GROUP
                             : call->kind == EXPR_BUILTIN ? builtin_uses(call->builtin)
                                                          : 0;
    if (is_call && p->function && strstr(spelling(name), "barrier")) /* perhaps the driver's own */
        p->function->uses |= USES_BARRIER;
    if (call)
        note_for_native(p, call);
    if (call)
        return lower_half_call(p->unit, call);
    for (size_t i = 0; i < arguments.count; i++) {
        bool is_refused = p->unit->emulates_half && is_half(arguments.items[i]->type);
        p->unit->needs_fp16 |= is_refused;
        if (is_refused)
            fail_at(p->unit, name, "'%s' is the driver's own function, and takes a half",
                    spelling(name));
        PUSH(p->unit, p->tree.loose_expressions, arguments.items[i]);
    }
    /* A native compiler has macros and functions of its own. In a body, any type will do. */
    if (unit_is_native(p->unit) && (p->function || is_sampler_constant(name)))
        return new_expr(p->unit, EXPR_FLOAT, name, number_type(SCALAR_I32, 1), NULL, NULL);
    assume_undefined(p->unit, name->symbol);
    fail_at(p->unit, name,
            is_call ? "'%s' is not declared, and is no built-in function of OpenCL C 1.2"
                    : "use of undeclared identifier '%s'",
            spelling(name));
}

typedef struct Attempt {
    Unit *unit;
    const Token *name;
    Exprs arguments;
    Expr *call;
} Attempt;

static void attempt_builtin(void *user) {
    Attempt *attempt = user;
    attempt->call = make_builtin_call(attempt->unit, attempt->name, attempt->arguments);
}

/* A program's overloads stand beside the built-in ones. Null unless one of those takes the
 * arguments as they are, or no overload takes them at all. */
static Expr *exact_builtin_call(Parser *p, const Token *name, Exprs arguments) {
    Attempt attempt = {p->unit, name};
    for (size_t i = 0; i < arguments.count; i++)
        PUSH(p->unit, attempt.arguments, arguments.items[i]);
    if (!unit_try(p->unit, attempt_builtin, &attempt) || !attempt.call)
        return NULL;
    bool is_exact = true;
    for (size_t i = 0; i < arguments.count; i++)
        is_exact &= attempt.arguments.items[i] == arguments.items[i];
    if (!is_exact && has_viable_overload(p->unit, name->symbol->binding->function, arguments))
        return NULL;
    if (p->function)
        p->function->uses |= builtin_uses(attempt.call->builtin);
    return lower_half_call(p->unit, attempt.call);
}

static Expr *note_samplers(Parser *p, Expr *expr) {
    bool is_call = expr->kind == EXPR_CALL || expr->kind == EXPR_BUILTIN;
    for (size_t i = 0; is_call && i < expr->parts.count; i++) {
        if (is_sampler(expr->parts.items[i]->type)) {
            PUSH(p->unit, p->tree.sampler_calls, expr);
            break;
        }
    }
    return expr;
}

static Expr *parse_name(Parser *p) {
    const Token *name = p->next++;
    const Binding *binding = name->symbol->binding;
    if (!binding)
        return note_samplers(p, parse_undeclared(p, name));
    if (binding->kind == BINDING_ENUMERATOR)
        return make_integer(p->unit, name, binding->type->scalar, binding->value);
    if (binding->kind == BINDING_FUNCTION) {
        Exprs arguments = parse_arguments(p);
        Expr *builtin = binding->function->is_overloadable &&
                                !has_exact_overload(p->unit, binding->function, arguments)
                            ? exact_builtin_call(p, name, arguments)
                            : NULL;
        return note_samplers(p, builtin ? builtin
                                        : call_function(p, name, binding->function, arguments));
    }
    if (binding->kind == BINDING_TYPE)
        fail_at(p->unit, name, "expected an expression, and '%s' is a type", spelling(name));
    const Variable *variable = binding->variable;
    Expr *expr = new_expr(p->unit, EXPR_VARIABLE, name, variable->type, NULL, NULL);
    expr->variable = variable;
    expr->is_lvalue = true;
    if (variable->original) {
        PUSH(p->unit, p->function->uses_of_copies, expr);
        p->function->hides_original |=
            variable->original->name->symbol->binding->variable != variable->original;
    }
    /* Compilers take a constant variable as an array's length, though C doesn't. */
    const Qualifiers *q = &variable->type->qualifiers;
    const Expr *value = variable->init && !variable->first ? variable->init->value : NULL;
    if (!value || q->is_volatile || !(q->is_const || q->space == SPACE_CONSTANT))
        return expr;
    expr->is_fixed = true;
    expr->is_constant = value->is_constant;
    expr->is_constant_float = value->is_constant_float;
    expr->value = value->value;
    return expr;
}

static Expr *parse_parens(Parser *p) {
    const Token *open = p->next++;
    if (is(p->next, "{"))
        return parse_block_expression(p, open);
    Expr *inner = parse_expression(p);
    expect(p, ")");
    if (inner->kind == EXPR_SWIZZLE || inner->kind == EXPR_STRING || inner->kind == EXPR_COMPOUND)
        return inner;
    Expr *parens = new_expr(p->unit, EXPR_PARENS, open, inner->type, inner, NULL);
    parens->is_lvalue = inner->is_lvalue;
    parens->is_constant = inner->is_constant;
    parens->is_constant_float = inner->is_constant_float;
    parens->value = inner->value;
    return parens;
}

static Expr *parse_primary(Parser *p) {
    const Token *token = p->next;
    if (token->kind == TOKEN_NUMBER)
        return parse_number(p);
    if (token->kind == TOKEN_STRING)
        return parse_strings(p);
    if (token->kind == TOKEN_CHARACTER)
        return make_integer(p->unit, token, SCALAR_I32,
                            (uint64_t)read_character(p->unit, p->next++));
    if (is_name(token))
        return parse_name(p);
    if (is(token, "("))
        return parse_parens(p);
    if (is(token, "true") || is(token, "false"))
        return make_integer(p->unit, p->next++, SCALAR_BOOL, is(token, "true"));
    if (is(token, "_Generic"))
        fail_at(p->unit, token, "_Generic is not OpenCL C 1.2, and can't be translated");
    fail_at(p->unit, token, "expected an expression before '%s'",
            token->kind == TOKEN_END ? "the end" : spelling(token));
}

static Expr *parse_suffixes(Parser *p, const Token *start, Expr *expr) {
    for (;;) {
        const Token *op = p->next;
        spanning(p, start, expr);
        if (accept(p, "[")) {
            expr = make_index(p->unit, op, expr, parse_expression(p));
            expect(p, "]");
        } else if (accept(p, ".")) {
            expr = make_member(p->unit, expr, expect_name(p));
        } else if (accept(p, "->")) {
            expr = make_index(p->unit, op, expr, make_integer(p->unit, op, SCALAR_I32, 0));
            expr = make_member(p->unit, expr, expect_name(p));
        } else if (accept(p, "++") || accept(p, "--")) {
            expr = make_postfix(p->unit, op, expr);
        } else {
            return expr;
        }
    }
}

static bool at_parenthesised_type(Parser *p) {
    return is(p->next, "(") && starts_declaration(p, p->next + 1);
}

/* What a variable's or a member's declaration says, or 0 where the type tells. */
static uint64_t declared_alignment(const Expr *expr) {
    expr = without_parentheses(expr);
    return expr->kind == EXPR_VARIABLE ? expr->variable->alignment
           : expr->kind == EXPR_MEMBER ? expr->member->alignment
                                       : 0;
}

static Expr *parse_measure(Parser *p) {
    const Token *keyword = p->next++;
    const Type *type;
    uint64_t alignment = 0;
    if (at_parenthesised_type(p) && !is(skip_group(p->next), "{")) {
        p->next++;
        type = parse_type_name(p);
        expect(p, ")");
    } else {
        Expr *operand = parse_cast(p);
        PUSH(p->unit, p->tree.loose_expressions, operand);
        type = operand->type;
        alignment = declared_alignment(operand);
    }
    if (!is_complete(type) && type->kind != TYPE_VOID)
        fail_at(p->unit, keyword, "the size of %s is unknown", type_name(p->unit, type));
    if (is(keyword, "vec_step"))
        return make_integer(p->unit, keyword, SCALAR_I32, lanes_of(type) == 3 ? 4 : lanes_of(type));
    return make_integer(p->unit, keyword, SCALAR_U64,
                        is(keyword, "sizeof") ? size_of(type)
                        : alignment           ? alignment
                                              : alignment_of(type));
}

/* What follows "(type)": a compound literal, a vector literal or a cast's operand. */
static Expr *parse_typed(Parser *p) {
    const Token *open = p->next++;
    const Type *type = parse_type_name(p);
    expect(p, ")");
    if (is(p->next, "{"))
        return parse_suffixes(p, open, parse_literal(p, open, type));
    if (type->kind == TYPE_VECTOR && is(p->next, "(") && !at_parenthesised_type(p))
        return parse_suffixes(p, open, make_vector(p->unit, open, type, parse_arguments(p)));
    return make_cast(p->unit, open, parse_cast(p), type);
}

static Expr *parse_cast(Parser *p) {
    const Token *token = p->next;
    Expr *expr;
    descend(p);
    if (at_parenthesised_type(p)) {
        expr = parse_typed(p);
    } else if (token->kind == TOKEN_PUNCTUATOR && is_one_of(spelling(token), "+ - ! ~ * & ++ --")) {
        p->next++;
        expr = make_prefix(p->unit, token, parse_cast(p));
    } else if (token->symbol->keyword &&
               is_one_of(spelling(token), "sizeof vec_step _Alignof __alignof __alignof__")) {
        expr = parse_measure(p);
    } else {
        expr = parse_suffixes(p, token, parse_primary(p));
    }
    p->nesting--;
    return spanning(p, token, expr);
}

static void note_fork(Parser *p, Fork fork) {
    if (p->function && unit_is_native(p->unit))
        PUSH(p->unit, p->tree.forks, fork);
}

static Expr *parse_binary(Parser *p, int weakest) {
    const Token *start = p->next;
    Expr *left = parse_cast(p);
    for (int precedence; (precedence = binary_precedence(p->next)) >= weakest;) {
        const Token *op = p->next++;
        left = spanning(p, start, make_binary(p->unit, op, left, parse_binary(p, precedence + 1)));
        if (is(op, "&&") || is(op, "||"))
            note_fork(p, (Fork){{start, p->next}, {{op + 1, p->next}}});
    }
    return left;
}

static Expr *parse_conditional(Parser *p) {
    const Token *start = p->next;
    Expr *test = parse_binary(p, 1);
    const Token *op = p->next;
    if (!accept(p, "?"))
        return test;
    descend(p);
    Expr *yes = parse_expression(p);
    const Token *colon = p->next;
    expect(p, ":");
    Expr *no = parse_conditional(p);
    p->nesting--;
    bool is_void = yes->type->kind == TYPE_VOID || no->type->kind == TYPE_VOID;
    note_fork(p, (Fork){{start, p->next}, {{op + 1, colon}, {colon + 1, p->next}}, is_void});
    return spanning(p, test->start, make_conditional(p->unit, op, test, yes, no));
}

Expr *parse_assignment(Parser *p) {
    Expr *left = parse_conditional(p);
    const Token *op = p->next;
    if (op->kind != TOKEN_PUNCTUATOR || spelling(op)[op->symbol->length - 1] != '=')
        return left;
    p->next++;
    descend(p);
    Expr *right = parse_assignment(p);
    p->nesting--;
    return spanning(p, left->start, make_assignment(p->unit, op, left, right));
}

Expr *parse_expression(Parser *p) {
    Expr *expr = parse_assignment(p);
    while (is(p->next, ",")) {
        const Token *op = p->next++;
        Expr *right = parse_assignment(p);
        expr = new_expr(p->unit, EXPR_BINARY, op, value_type(p->unit, right->type), expr, right);
        spanning(p, expr->first->start, expr);
    }
    return expr;
}

const Expr *parse_constant_expression(Parser *p) {
    const Token *start = p->next;
    Expr *expr = parse_conditional(p);
    PUSH(p->unit, p->tree.loose_expressions, expr);
    if (!expr->is_constant)
        fail_at(p->unit, start, "expected an integer constant");
    return expr;
}

uint64_t parse_constant(Parser *p) {
    return parse_constant_expression(p)->value;
}
