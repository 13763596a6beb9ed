/* Expressions and variables in OpenCL C. */
#include "lang/emit/opencl.h"

#include "lang/library.h"

#include <inttypes.h>

static const char *type_of_value(Emitter *e, const Type *type, Space target) {
    return opencl_declaration(((Instance *)e)->output, value_type(e->unit, type), SPACE_NONE,
                              target, "");
}

static bool is_null(const Expr *expr) {
    while (expr->kind == EXPR_PARENS ||
           (expr->kind == EXPR_CAST && expr->type->kind == TYPE_POINTER))
        expr = expr->first;
    return expr->is_constant && !expr->value;
}

static void emit_cast(Emitter *e, const Type *type, Space target, const Expr *operand) {
    if (type->kind == TYPE_POINTER && is_null(operand)) {
        put(e, "0"); /* It suits every address space. */
        return;
    }
    text_printf(&e->body.text, type->kind == TYPE_RECORD ? "((" : "((%s)(",
                type_of_value(e, type, target));
    /* An integer that becomes a pointer again is taken for a generic one. */
    if (e->unit->has_generic_pointers && is_integer(type) && !is_number(operand->type))
        emit_cast(e, value_type(e->unit, operand->type), SPACE_GENERIC, operand);
    else
        opencl_value(e, operand);
    put(e, "))");
}

static void emit_name(Emitter *e, const Variable *variable) {
    if (variable->space)
        emit_outer_variable((Instance *)e, variable);
    else
        put(e, opencl_name(e->unit, variable->name));
}

static void emit_call(Emitter *e, const Expr *call) {
    Instance *caller = (Instance *)e;
    const Instance *callee = callee_of(caller, call);
    text_printf(&e->body.text, "%s(", callee->name);
    for (size_t i = 0; i < call->parts.count; i++) {
        put(e, i ? ", " : "");
        opencl_value(e, call->parts.items[i]);
    }
    size_t count = call->parts.count;
    for (size_t i = 0; i < callee->shared.count; i++) {
        use_shared(caller, callee->shared.items[i]);
        text_printf(&e->body.text, "%s%s", count++ ? ", " : "",
                    callee->shared.items[i]->facts->name);
    }
    for (Hidden hidden = 0; hidden < HIDDEN_COUNT; hidden++) {
        caller->uses[hidden] |= callee->uses[hidden];
        if (callee->uses[hidden])
            text_printf(&e->body.text, "%s%s", count++ ? ", " : "", hidden_parameters[hidden].name);
    }
    put(e, ")");
}

/* Declares a variable of the function's for a value, and starts a comma expression that sets it. */
static const char *begin_temporary(Emitter *e, const Expr *value) {
    const char *name = unit_format(e->unit, "t%zu", e->helper_count++);
    const char *declaration = opencl_declaration(
        ((Instance *)e)->output, value_type(e->unit, value->type), SPACE_NONE, SPACE_NONE, name);
    text_printf(&e->temporaries, " %s;", declaration);
    text_printf(&e->body.text, "(%s = ", name);
    opencl_value(e, value);
    put(e, ", ");
    return name;
}

/* OpenCL spells a 64-bit length l, where CUDA also has ll and z. */
static void emit_format(Emitter *e, const Expr *string) {
    Text format = NEW_TEXT(e->unit);
    for (const char *at = string->bytes; *at;) {
        size_t length = *at != '%'     ? strcspn(at, "%")
                        : at[1] == '%' ? 2
                                       : 1 + strspn(at + 1, "-+ #0123456789.");
        size_t modifiers = at[0] == '%' && at[1] != '%' ? strspn(at + length, "lz") : 0;
        text_append(&format, at, length);
        at += length + modifiers;
        text_add(&format, modifiers && *at && strchr("diouxX", *at) ? "l" : "");
    }
    add_quoted(&e->body.text, text_string(&format), format.length);
}

/* `first` stands in for the first argument, unless it is null. */
static void emit_builtin_with(Emitter *e, const Expr *call, const char *first) {
    if (call->builtin->in_library)
        text_printf(&e->body.text, "__cl_%s(", call->builtin->name);
    else
        text_printf(&e->body.text, "%s(", spelling(call->token));
    put(e, first ? first : "");
    for (size_t i = first != NULL; i < call->parts.count; i++) {
        const Expr *argument = call->parts.items[i];
        put(e, i ? ", " : "");
        if (!i && call->builtin->form == BUILTIN_PRINTF) {
            emit_format(e, argument);
        } else if (argument->type->kind == TYPE_SCALAR) {
            emit_cast(e, argument->type, SPACE_NONE, argument);
        } else {
            put(e, "(");
            opencl_value(e, argument);
            put(e, ")");
        }
    }
    if (call->builtin->in_library)
        put(e, library_padding(call->builtin->name, call->parts.count));
    put(e, ")");
}

static void emit_builtin(Emitter *e, const Expr *call) {
    Instance *instance = (Instance *)e;

    instance->uses[HIDDEN_SCRATCH] |= library_needs_scratch(call->builtin->name);
    if (!strstr(call->builtin->name, "atomic_") || is_number(call->parts.items[0]->type) ||
        target_space(instance, call->parts.items[0]) != SPACE_GENERIC) {
        emit_builtin_with(e, call, NULL);
        return;
    }
    /* Atomic functions take no generic pointer. */
    const Expr *pointer = call->parts.items[0];
    const char *name = begin_temporary(e, pointer);
    text_printf(&e->body.text, "to_local((void *)%s) ? ", name);
    emit_builtin_with(
        e, call,
        unit_format(e->unit, "(%s)%s", type_of_value(e, pointer->type, SPACE_LOCAL), name));
    put(e, " : ");
    emit_builtin_with(
        e, call,
        unit_format(e->unit, "(%s)%s", type_of_value(e, pointer->type, SPACE_GLOBAL), name));
    put(e, ")");
}

void opencl_initializer(Emitter *e, const Init *init) {
    if (init->value) {
        opencl_value(e, init->value);
        return;
    }
    bool is_empty = true;
    for (size_t i = 0; i < init->children.count; i++) {
        if (!init->children.items[i])
            continue;
        put(e, is_empty ? "{" : ", ");
        if (init->type->kind == TYPE_RECORD)
            text_printf(&e->body.text, ".%s = ",
                        opencl_member_name(e->unit, &init->type->record->members.items[i]));
        else
            text_printf(&e->body.text, "[%zu] = ", i);
        opencl_initializer(e, init->children.items[i]);
        is_empty = false;
    }
    put(e, is_empty ? "{0}" : "}");
}

static void emit_prefix(Emitter *e, const Expr *expr) {
    bool takes_address = is(expr->token, "&");
    if (takes_address && !expr->first->is_lvalue) {
        /* a reference to a value that is stored nowhere */
        text_printf(&e->body.text, "&%s)", begin_temporary(e, expr->first));
        return;
    }
    const Expr *operand = expr->first;
    while (operand->kind == EXPR_PARENS)
        operand = operand->first;
    text_printf(&e->body.text, "%s ", spelling(expr->token));
    if (takes_address && operand->kind == EXPR_VARIABLE)
        emit_name(e, operand->variable); /* and not a constant's value */
    else
        opencl_value(e, expr->first);
}

static void emit_around(Emitter *e, const Expr *first, const char *between, const Expr *second,
                        const char *after) {
    opencl_value(e, first);
    put(e, between);
    if (second)
        opencl_value(e, second);
    put(e, after);
}

/* OpenCL C finds no common type for pointers into two named spaces. */
static void emit_operand(Emitter *e, const Expr *operand, Space common) {
    if (common == SPACE_GENERIC)
        emit_cast(e, value_type(e->unit, operand->type), common, operand);
    else
        opencl_value(e, operand);
}

static void emit_binary(Emitter *e, const Expr *expr) {
    Space common = expr->kind == EXPR_BINARY ? common_space((Instance *)e, expr) : SPACE_NONE;
    emit_operand(e, expr->first, common);
    text_printf(&e->body.text, " %s ", spelling(expr->token));
    emit_operand(e, expr->second, common);
}

static void emit_conditional(Emitter *e, const Expr *expr) {
    Space common =
        expr->type->kind == TYPE_POINTER ? target_space((Instance *)e, expr) : SPACE_NONE;
    put(e, "("); /* OpenCL C refuses a floating-point condition. */
    opencl_value(e, expr->first);
    put(e, ") != 0 ? ");
    emit_operand(e, expr->second, common);
    put(e, " : ");
    emit_operand(e, expr->third, common);
}

void opencl_value(Emitter *e, const Expr *expr) {
    Unit *unit = e->unit;
    if (expr->is_constant) {
        emit_integer(e, expr->type->scalar, expr->value);
        return;
    }
    switch (expr->kind) {
    case EXPR_FLOAT: put(e, spelling(expr->token)); break;
    case EXPR_STRING: add_quoted(&e->body.text, expr->bytes, expr->type->length - 1); break;
    case EXPR_VARIABLE: emit_name(e, expr->variable); break;
    case EXPR_PREFIX: emit_prefix(e, expr); break;
    case EXPR_POSTFIX: emit_around(e, expr->first, spelling(expr->token), NULL, ""); break;
    case EXPR_BINARY:
    case EXPR_ASSIGN: emit_binary(e, expr); break;
    case EXPR_INDEX: emit_around(e, expr->first, "[", expr->second, "]"); break;
    case EXPR_MEMBER:
        emit_around(e, expr->first, ".", NULL, opencl_member_name(unit, expr->member));
        break;
    case EXPR_CONDITIONAL: emit_conditional(e, expr); break;
    case EXPR_CAST:
        emit_cast(e, expr->type,
                  expr->type->kind == TYPE_POINTER ? target_space((Instance *)e, expr) : SPACE_NONE,
                  expr->first);
        break;
    case EXPR_COMPOUND:
        text_printf(
            &e->body.text, "((%s)",
            opencl_declaration(((Instance *)e)->output, expr->type, SPACE_NONE, SPACE_NONE, ""));
        opencl_initializer(e, expr->init);
        put(e, ")");
        break;
    case EXPR_CALL: emit_call(e, expr); break;
    case EXPR_BUILTIN: emit_builtin(e, expr); break;
    default: /* parentheses; CUDA C has no swizzles or vector literals */
        put(e, "(");
        emit_around(e, expr->first, ")", NULL, "");
        break;
    }
}

void opencl_variable(Emitter *e, const Variable *variable) {
    if (variable->space)
        return;
    put(e, opencl_declaration(((Instance *)e)->output, variable->type, SPACE_NONE,
                              variable_target(e->unit, variable),
                              opencl_name(e->unit, variable->name)));
    if (variable->alignment || variable->type->alignment)
        text_printf(&e->body.text, " __attribute__((aligned(%" PRIu64 ")))",
                    variable->alignment ? variable->alignment : variable->type->alignment);
    if (variable->init) {
        put(e, " = ");
        opencl_initializer(e, variable->init);
    }
    put(e, ";");
}
