/* Expressions and variables in OpenCL C. */
#include "lang/emit/opencl.h"

#include <inttypes.h>

static void emit_initializer(Emitter *e, const Init *init);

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
    opencl_value(e, operand);
    put(e, "))");
}

static const char *hoisted_name(Output *output, const Variable *variable) {
    return unit_format(output->unit, "v%zu_%s", output->names++, spelling(variable->name));
}

/* A constant moves to file scope when it is first used. */
static void define_constant(Output *output, const Variable *variable) {
    Facts *facts = facts_of(output->unit, variable);
    if (holds_pointer(variable->type))
        fail_at(output->unit, variable->name,
                "the constant '%s' holds a pointer, which can't be translated to OpenCL",
                spelling(variable->name));
    facts->name = hoisted_name(output, variable);
    Emitter *e = &new_instance(output)->emitter;
    move_to(e, variable->name);
    text_printf(
        &e->body.text, "%s = ",
        opencl_declaration(output, variable->type, SPACE_CONSTANT, SPACE_NONE, facts->name));
    emit_initializer(e, variable->init);
    put(e, ";");
    writer_directive(&output->text, e->body.text.data);
}

static void emit_name(Emitter *e, const Expr *expr) {
    Instance *instance = (Instance *)e;
    const Variable *variable = expr->variable;
    Facts *facts = facts_of(e->unit, variable);
    if (!variable->space) {
        put(e, opencl_name(e->unit, variable->name));
    } else if (variable->space == SPACE_GLOBAL) {
        fail_at(
            e->unit, expr->token,
            "'%s' is a __device__, __constant__ or static variable with no fixed value, which can't be translated to OpenCL; pass a buffer",
            spelling(variable->name));
    } else if (variable->space == SPACE_CONSTANT) {
        if (!facts->name)
            define_constant(instance->output, variable);
        put(e, facts->name);
    } else if (variable->type->is_unbounded) {
        instance->uses_dynamic_shared = true;
        text_printf(&e->body.text, "((%s)dynamic_shared)",
                    type_of_value(e, variable->type, SPACE_LOCAL));
    } else {
        facts->name = facts->name ? facts->name : hoisted_name(instance->output, variable);
        use_shared(instance, variable);
        text_printf(&e->body.text, "(*%s)", facts->name);
    }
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
    caller->uses_dynamic_shared |= callee->uses_dynamic_shared;
    text_printf(&e->body.text, "%s)",
                !callee->uses_dynamic_shared ? ""
                : count                      ? ", dynamic_shared"
                                             : "dynamic_shared");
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

static void emit_builtin(Emitter *e, const Expr *call) {
    text_printf(&e->body.text, "%s(", spelling(call->token));
    for (size_t i = 0; i < call->parts.count; i++) {
        const Expr *argument = call->parts.items[i];
        put(e, i ? ", " : "");
        if (!i && call->builtin->form == BUILTIN_PRINTF)
            emit_format(e, argument);
        else if (argument->type->kind == TYPE_SCALAR)
            emit_cast(e, argument->type, SPACE_NONE, argument);
        else
            opencl_value(e, argument);
    }
    put(e, ")");
}

static void emit_initializer(Emitter *e, const Init *init) {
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
        emit_initializer(e, init->children.items[i]);
        is_empty = false;
    }
    put(e, is_empty ? "{0}" : "}");
}

/* For a reference to a value that is stored nowhere. */
static void emit_temporary(Emitter *e, const Expr *value) {
    const char *name = unit_format(e->unit, "t%zu", e->helper_count++);
    text_printf(
        &e->helpers, " %s;",
        opencl_declaration(((Instance *)e)->output, value->type, SPACE_NONE, SPACE_GLOBAL, name));
    text_printf(&e->body.text, "(%s = ", name);
    opencl_value(e, value);
    text_printf(&e->body.text, ", &%s)", name);
}

static void emit_prefix(Emitter *e, const Expr *expr) {
    bool takes_address = is(expr->token, "&");
    if (takes_address && !expr->first->is_lvalue) {
        emit_temporary(e, expr->first);
        return;
    }
    const Expr *operand = expr->first;
    while (operand->kind == EXPR_PARENS)
        operand = operand->first;
    text_printf(&e->body.text, "%s ", spelling(expr->token));
    if (takes_address && operand->kind == EXPR_VARIABLE)
        emit_name(e, operand); /* and not a constant's value */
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

void opencl_value(Emitter *e, const Expr *expr) {
    Unit *unit = e->unit;
    if (expr->is_constant) {
        emit_integer(e, expr->type->scalar, expr->value);
        return;
    }
    switch (expr->kind) {
    case EXPR_FLOAT: put(e, spelling(expr->token)); break;
    case EXPR_STRING: add_quoted(&e->body.text, expr->bytes, expr->type->length - 1); break;
    case EXPR_VARIABLE: emit_name(e, expr); break;
    case EXPR_PREFIX: emit_prefix(e, expr); break;
    case EXPR_POSTFIX: emit_around(e, expr->first, spelling(expr->token), NULL, ""); break;
    case EXPR_BINARY:
    case EXPR_ASSIGN:
        emit_around(e, expr->first, unit_format(unit, " %s ", spelling(expr->token)), expr->second,
                    "");
        break;
    case EXPR_INDEX: emit_around(e, expr->first, "[", expr->second, "]"); break;
    case EXPR_MEMBER:
        emit_around(e, expr->first, ".", NULL, opencl_member_name(unit, expr->member));
        break;
    case EXPR_CONDITIONAL: /* OpenCL C refuses a floating-point condition. */
        put(e, "(");
        emit_around(e, expr->first, ") != 0 ? ", expr->second, " : ");
        opencl_value(e, expr->third);
        break;
    case EXPR_CAST:
        emit_cast(e, expr->type,
                  expr->type->kind == TYPE_POINTER ? target_space((Instance *)e, expr) : SPACE_NONE,
                  expr->first);
        break;
    case EXPR_COMPOUND:
        text_printf(
            &e->body.text, "((%s)",
            opencl_declaration(((Instance *)e)->output, expr->type, SPACE_NONE, SPACE_GLOBAL, ""));
        emit_initializer(e, expr->init);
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
                              facts_of(e->unit, variable)->points_to,
                              opencl_name(e->unit, variable->name)));
    if (variable->alignment || variable->type->alignment)
        text_printf(&e->body.text, " __attribute__((aligned(%" PRIu64 ")))",
                    variable->alignment ? variable->alignment : variable->type->alignment);
    if (variable->init) {
        put(e, " = ");
        emit_initializer(e, variable->init);
    }
    put(e, ";");
}
