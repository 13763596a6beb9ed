/* Expressions and initialisers in CUDA C++. */
#include "lang/emit/cuda.h"
#include "lang/library.h"

#include <inttypes.h>

static bool is_vector(const Expr *expr) {
    return expr->type->kind == TYPE_VECTOR;
}

static void emit_parenthesised(Emitter *e, const Expr *expr) {
    put(e, "(");
    emit_value(e, expr);
    put(e, ")");
}

static void emit_cast_to(Emitter *e, const Type *type, const Expr *expr) {
    text_printf(&e->body.text, "((%s)", cuda_value_type(e->unit, type));
    emit_parenthesised(e, expr);
    put(e, ")");
}

/* C++ gives some scalars another type than C does, such as bool for a comparison. */
static void emit_exactly(Emitter *e, const Expr *expr) {
    if (expr->type->kind == TYPE_SCALAR && expr->kind != EXPR_CAST && expr->kind != EXPR_VARIABLE &&
        !expr->is_constant)
        emit_cast_to(e, expr->type, expr);
    else if (is(expr->token, ","))
        emit_parenthesised(e, expr);
    else
        emit_value(e, expr);
}

void emit_call(Emitter *e, const char *callee, bool takes_grid, Expr *const *arguments,
               size_t count) {
    text_printf(&e->body.text, "%s(%s", callee, takes_grid ? "__grid" : "");
    for (size_t i = 0; i < count; i++) {
        put(e, i || takes_grid ? ", " : "");
        emit_exactly(e, arguments[i]);
    }
    put(e, ")");
}

void emit_lanewise(Emitter *e, const char *stem, const Expr *expr, Expr *const *arguments,
                   size_t count, const char *pattern) {
    emit_call(e, lanewise_helper(e, stem, expr->type, arguments, count, pattern), false, arguments,
              count);
}

/* ---- Operators ------------------------------------------------------------------------------ */

/* OpenCL takes a shift count modulo the width. CUDA clamps it. */
static unsigned shift_mask(const Type *shifted) {
    return 8 * (unsigned)scalar_size(shifted->kind == TYPE_VECTOR ? shifted->scalar
                                                                  : promoted(shifted->scalar)) -
           1;
}

static const char *lane_pattern(Emitter *e, const char *op, const Type *left) {
    if (is_shift(op)) /* A constant of C++ can't shift a negative number left, or overflow. */
        return unit_format(e->unit, "%s$0 %s ($1 & %u)",
                           op[0] == '>'                     ? ""
                           : scalar_size(left->scalar) == 8 ? "1ul * "
                                                            : "1u * ",
                           op, shift_mask(left));
    if (equal(op, "*") && left->scalar == SCALAR_U16) /* As ints, they could overflow. */
        return "1u * $0 * $1";
    /* The drivers' compilers let a signed lane wrap around, and C++ may assume that it doesn't. */
    if (is_one_of(op, "+ - *") && (left->scalar == SCALAR_I32 || left->scalar == SCALAR_I64))
        return unit_format(e->unit, "%s * $0 %s $1", left->scalar == SCALAR_I32 ? "1u" : "1ul", op);
    return unit_format(e->unit, is_one_of(op, "== != < > <= >= && ||") ? "-($0 %s $1)" : "$0 %s $1",
                       op);
}

static bool is_void_pointer(const Type *type) {
    return type->kind == TYPE_POINTER && type->base->kind == TYPE_VOID;
}

/* C++ has no ++ for a bool, and no arithmetic on a pointer to void, which moves by bytes here. */
static void emit_odd_step(Emitter *e, const Expr *expr) {
    text_printf(&e->body.text, "__cl_step%s(", expr->kind == EXPR_POSTFIX ? "_after" : "_by");
    emit_place(e, expr->first);
    put(e, spelling(expr->token)[0] == '-' ? ", -(long long)" : ", (long long)");
    if (expr->kind == EXPR_ASSIGN)
        emit_parenthesised(e, expr->second);
    else
        put(e, "1");
    put(e, ")");
}

static void emit_byte_arithmetic(Emitter *e, const Expr *expr) {
    text_printf(&e->body.text, "((%s)(", cuda_value_type(e->unit, expr->type));
    for (int i = 0; i < 2; i++) {
        const Expr *operand = i ? expr->second : expr->first;
        put(e, i ? spelling(expr->token) : "");
        put(e, is_void_pointer(operand->type) ? "(char *)" : "");
        emit_parenthesised(e, operand);
    }
    put(e, "))");
}

static void emit_scalar_operation(Emitter *e, const Expr *expr) {
    const char *op = spelling(expr->token);
    if (expr->kind == EXPR_ASSIGN)
        emit_place(e, expr->first);
    else
        emit_value(e, expr->first);
    text_printf(&e->body.text, " %s ", op);
    if (!is_shift(op)) {
        emit_value(e, expr->second);
    } else if (expr->second->is_constant) {
        emit_integer(e, SCALAR_I32, expr->second->value & shift_mask(expr->first->type));
    } else {
        put(e, "(");
        emit_parenthesised(e, expr->second);
        text_printf(&e->body.text, " & %u)", shift_mask(expr->first->type));
    }
}

/* An assignment, ++ or -- whose target is a vector or several of its lanes. */
static void emit_vector_update(Emitter *e, const Expr *expr) {
    const char *op = spelling(expr->token);
    const Expr *target = expr->first;
    const Expr *whole = target->kind == EXPR_SWIZZLE ? target->first : target;
    const char *pattern =
        equal(op, "=")          ? "$1"
        : is_half(target->type) ? half_update_pattern(e, expr)
        : expr->kind != EXPR_ASSIGN
            ? unit_format(e->unit, "$0 %c 1", op[0])
            : lane_pattern(e, unit_format(e->unit, "%.*s", (int)strlen(op) - 1, op), target->type);
    const char *type = cuda_value_type(e->unit, whole->type);
    if (is_misaligned(whole))
        type = unit_format(e->unit, "__cl_unaligned<%s>", type);
    type = unit_format(e->unit, "%s%s &", type,
                       whole->type->qualifiers.is_volatile ? " volatile" : "");
    text_printf(&e->body.text, "%s(",
                update_helper(e, expr, type, whole == target ? NULL : target->lanes, pattern));
    if (expr->kind == EXPR_ASSIGN) { /* The drivers' compilers work out the right side first. */
        emit_value(e, expr->second);
        put(e, ", ");
    }
    if (is_misaligned(whole))
        text_printf(&e->body.text, "(%s)", type);
    emit_place(e, whole);
    put(e, ")");
}

/* Whether it is a volatile struct or whole vector, which C++ can't copy. */
static bool is_volatile_aggregate(const Expr *expr) {
    return expr->type->qualifiers.is_volatile && expr->kind != EXPR_SWIZZLE && expr->is_lvalue &&
           is_aggregate(expr->type);
}

static void emit_assignment(Emitter *e, const Expr *expr) {
    if (is_vector(expr) && (!is(expr->token, "=") || expr->first->kind == EXPR_SWIZZLE)) {
        emit_vector_update(e, expr);
    } else if (is_volatile_aggregate(expr->first)) {
        put(e, is_misaligned(expr->first) ? "__cl_write_packed(&" : "__cl_write_volatile(");
        emit_place(e, expr->first);
        put(e, ", ");
        emit_value(e, expr->second);
        put(e, ")");
    } else if (is_void_pointer(expr->type) && !is(expr->token, "=")) {
        emit_odd_step(e, expr);
    } else {
        emit_scalar_operation(e, expr);
    }
}

static void emit_unary(Emitter *e, const Expr *expr) {
    const char *op = spelling(expr->token);
    bool updates = op[1] != '\0';
    if (updates && is_vector(expr)) {
        emit_vector_update(e, expr);
    } else if (updates && (is_void_pointer(expr->type) || expr->type->scalar == SCALAR_BOOL)) {
        emit_odd_step(e, expr);
    } else if (is_vector(expr->first) && op[0] != '&') {
        emit_lanewise(e, "unary", expr, &expr->first, 1,
                      op[0] == '!' ? "-!$0" : unit_format(e->unit, "%s$0", op));
    } else if (expr->kind == EXPR_POSTFIX) {
        emit_place(e, expr->first);
        put(e, op);
    } else if (op[0] == '&' && !e->in_function && expr->first->kind == EXPR_INDEX) {
        /* To NVRTC, &a[0][2] is no constant if `a` has one row, but a[0] + 2 is. */
        put(e, "(");
        emit_value(e, expr->first->first);
        put(e, " + ");
        emit_parenthesised(e, expr->first->second);
        put(e, ")");
    } else {
        text_printf(&e->body.text, "%s%s", op, expr->first->kind == EXPR_PREFIX ? " " : "");
        (updates || op[0] == '&' ? emit_place : emit_value)(e, expr->first);
    }
}

static void emit_conditional(Emitter *e, const Expr *expr) {
    if (is_vector(expr->first)) {
        const char *as_signed = scalar_spelling(
            integer_of_size(scalar_size(expr->first->type->scalar), true), AG_LANGUAGE_CUDA_C);
        emit_lanewise(e, "select", expr, (Expr *[]){expr->first, expr->second, expr->third}, 3,
                      unit_format(e->unit, "(%s)$0 < 0 ? $1 : $2", as_signed));
        return;
    }
    emit_value(e, expr->first);
    put(e, " ? ");
    emit_value(e, expr->second);
    put(e, " : ");
    emit_value(e, expr->third);
}

/* Whether it is arithmetic on a place in the whole grid. */
static bool is_grid_index(const Expr *expr) {
    if (expr->kind == EXPR_BUILTIN)
        return is_one_of(expr->builtin->name, "get_global_id get_group_id");
    if (expr->kind == EXPR_BINARY && is_grid_index(expr->second))
        return true;
    return (expr->kind == EXPR_BINARY || expr->kind == EXPR_PARENS) && is_grid_index(expr->first);
}

static void emit_cast(Emitter *e, const Expr *expr) {
    const Type *from = expr->first->type;
    if (is_vector(expr) && from->kind == TYPE_SCALAR) {
        emit_lanewise(e, "splat", expr, &expr->first, 1,
                      from->scalar == SCALAR_BOOL ? "-$0" : "$0");
    } else if (is_vector(expr) || expr->type->kind == TYPE_RECORD) {
        emit_parenthesised(e, expr->first);
    } else if (from->kind != TYPE_SCALAR && is_integer(expr->type) &&
               expr->type->scalar != SCALAR_BOOL) {
        /* C++ lets a pointer become only an integer that is wide enough. */
        text_printf(&e->body.text, "((%s)", cuda_value_type(e->unit, expr->type));
        emit_cast_to(e, number_type(SCALAR_U64, 1), expr->first);
        put(e, ")");
    } else if (is_integer(from) && from->scalar == SCALAR_U64 && is_integer(expr->type) &&
               expr->type->scalar == SCALAR_I32 && is_grid_index(expr->first)) {
        emit_call(e, "__cl_narrow_index", false, &expr->first, 1);
    } else {
        emit_cast_to(e, expr->type, expr->first);
    }
}

static void emit_member(Emitter *e, const Expr *expr) {
    if (is_sizeless_array(expr->member->type)) {
        emit_sizeless_member(e, expr);
        return;
    }
    const Type *declared = element_of(expr->member->type);
    bool lost_volatile = declared->qualifiers.is_volatile && is_aggregate(declared) &&
                         expr->is_lvalue && !is_misaligned(expr);
    if (lost_volatile)
        text_printf(&e->body.text, "((%s &)", cuda_type(e->unit, expr->type));
    emit_place(e, expr->first);
    text_printf(&e->body.text, ".%s%s", cuda_member_name(e->unit, expr->member),
                lost_volatile ? ")" : "");
}

static void emit_swizzle(Emitter *e, const Expr *expr) {
    if (is_vector(expr)) {
        const Type *source = expr->first->type;
        bool stays = source->qualifiers.is_volatile && !is_misaligned(expr->first);
        text_printf(&e->body.text, "%s(",
                    gather_helper(e, expr->type, stays ? source : value_type(e->unit, source),
                                  expr->lanes));
        (stays ? emit_place : emit_value)(e, expr->first);
        put(e, ")");
    } else {
        (e->in_function ? emit_place : emit_value)(e, expr->first);
        text_printf(&e->body.text, ".s[%u]", expr->lanes[0]);
    }
}

static void emit_builtin(Emitter *e, const Expr *expr) {
    Unit *unit = e->unit;
    const Builtin *builtin = expr->builtin;
    Exprs arguments = expr->parts;
    if (builtin->form == BUILTIN_PRINTF) {
        emit_call(e, printf_helper(e, expr), false, arguments.items + 1, arguments.count - 1);
        return;
    }
    const char *callee = unit_format(unit, "__cl_%s", builtin->name);
    if (builtin->form == BUILTIN_CONVERT && is_half(expr->type))
        callee = unit_format(unit, "__cl_f16_cast<__cl_half, '%c'>", builtin->rounding);
    else if (builtin->form == BUILTIN_CONVERT)
        callee = unit_format(unit, "%s<%s, %d, '%c'>", callee,
                             cuda_value_type(unit, number_type(expr->type->scalar, 1)),
                             builtin->saturates, builtin->rounding);
    else if (builtin->form == BUILTIN_TYPED)
        callee = unit_format(unit, "%s<%s>", callee, cuda_value_type(unit, expr->type));
    else if (builtin->form == BUILTIN_ROUNDED)
        callee = unit_format(unit, "%s<'%c'>", callee, builtin->rounding);
    if (builtin->in_library && is_vector(expr) && builtin->form == BUILTIN_WHOLE) {
        emit_lanewise(e, builtin->name, expr, arguments.items, arguments.count,
                      unit_format(unit, "%s(+$0, $1)", callee));
    } else if (builtin->in_library) { /* Many are macros, which a template's comma would mislead. */
        text_printf(&e->body.text, "%s(", callee);
        for (size_t i = 0; i < arguments.count; i++) {
            put(e, i ? ", " : "");
            emit_cast_to(e, arguments.items[i]->type, arguments.items[i]);
        }
        put(e, library_padding(builtin->name, arguments.count));
        put(e, ")");
    } else if (is_vector(expr) && builtin->form <= BUILTIN_CONVERT)
        emit_lanewise(e, builtin->name, expr, arguments.items, arguments.count,
                      unit_format(unit, "%s%s(%.*s)", builtin->form == BUILTIN_PREDICATE ? "-" : "",
                                  callee, 4 * (int)arguments.count - 2, "$0, $1, $2"));
    else
        emit_call(e, callee, builtin->form == BUILTIN_WORK_ITEM, arguments.items, arguments.count);
}

/* ---- Initialisers --------------------------------------------------------------------------- */

/* C++17 can brace-initialise only a union's first member, and NVRTC leaves the bytes beyond that
 * undefined. */
static bool needs_overlay(Emitter *e, const Init *init) {
    const Record *record = init->type->record;
    if (!record || !record->is_union || init->children.count != 1)
        return record && record->is_union && init->children.count;
    uint64_t size = size_of(record->members.items[0].type);
    return e->in_function && size && size < record->size;
}

static void emit_union_initializer(Emitter *e, const Init *init) {
    const Record *record = init->type->record;
    size_t chosen = init->children.count - 1;
    if (!e->in_function)
        fail_at(e->unit, record->at,
                "at file scope, only this union's first member can be initialised");
    text_printf(&e->body.text, "[&] { struct { %s value; } __part = {",
                cuda_type(e->unit, record->members.items[chosen].type));
    emit_initializer(e, init->children.items[chosen]);
    text_printf(&e->body.text, "}; return __cl_overlay<%s>(__part); }()",
                cuda_value_type(e->unit, init->type));
}

static void emit_parts(Emitter *e, const Init *init) {
    const char *separator = "";
    put(e, "{");
    for (size_t i = 0; init && i < init->children.count; i++) {
        const Record *record = init->type->record;
        if (record && is_sizeless_array(record->members.items[i].type))
            continue;
        put(e, separator);
        emit_initializer(e, init->children.items[i]);
        separator = ", ";
    }
    put(e, "}");
}

void emit_initializer(Emitter *e, const Init *init) {
    if (init && init->value) {
        emit_value(e, init->value);
    } else if (init && needs_overlay(e, init)) {
        emit_union_initializer(e, init);
    } else {
        emit_parts(e, init);
    }
}

/* It is an object that lasts to the end of its block, so it lives in a variable of the function's.
 * A struct is around it, since an array can't be assigned. */
static void emit_compound(Emitter *e, const Expr *expr) {
    if (!e->in_function && expr->type->kind == TYPE_ARRAY)
        fail_at(e->unit, expr->token,
                "an array literal at file scope can't be translated; name a variable");
    if (!e->in_function) {
        text_printf(&e->body.text, "__cl_same<%s>(", cuda_value_type(e->unit, expr->type));
        emit_initializer(e, expr->init);
        put(e, ")");
        return;
    }
    size_t number = e->helper_count++;
    text_printf(&e->temporaries, " struct { %s value; } __t%zu;",
                cuda_type(e->unit, as_member(e->unit, expr->type)), number);
    text_printf(&e->body.text, "(__t%zu = decltype(__t%zu){", number, number);
    emit_initializer(e, expr->init);
    put(e, "}).value");
}

/* ---- Expressions ---------------------------------------------------------------------------- */

/* NVRTC refuses a literal that rounds to zero or to infinity. */
static void emit_float(Emitter *e, const Expr *expr) {
    const uint64_t infinity = UINT64_C(0x7ff) << 52;
    const char *suffix = expr->type->scalar == SCALAR_F32 ? "f" : "";
    if (expr->is_constant_float && (!expr->value || expr->value == infinity))
        text_printf(&e->body.text, expr->value ? "(1 / 0.0%s)" : "0.0%s", suffix);
    else
        put(e, spelling(expr->token));
}

/* An `extern` declaration is not written, so a local variable may hide what it names. */
static void emit_name(Emitter *e, const Expr *expr) {
    if (expr->variable->awaits_definition && !e->in_function)
        fail_at(e->unit, expr->token, "define '%s' before the initialiser that uses it",
                spelling(expr->token));
    put(e, expr->variable->is_extern ? "opencl_c::" : "");
    put(e, cuda_name(e->unit, expr->variable->name));
}

void emit_place(Emitter *e, const Expr *expr) {
    if (expr->is_constant && !expr->is_lvalue) {
        emit_integer(e, expr->type->scalar, expr->value);
        return;
    }
    if (emit_half_operation(e, expr) || emit_address_cast(e, expr) || emit_loose_element(e, expr))
        return;
    switch (expr->kind) {
    case EXPR_INTEGER: break; /* always constant */
    case EXPR_FLOAT: emit_float(e, expr); break;
    case EXPR_STRING:
        put(e, "((signed char const *)");
        add_quoted(&e->body.text, expr->bytes, expr->type->length - 1);
        put(e, ")");
        break;
    case EXPR_VARIABLE: emit_name(e, expr); break;
    case EXPR_PARENS:
        put(e, "(");
        emit_place(e, expr->first);
        put(e, ")");
        break;
    case EXPR_PREFIX:
    case EXPR_POSTFIX: emit_unary(e, expr); break;
    case EXPR_BINARY:
        if (is_vector(expr) && !is(expr->token, ","))
            emit_lanewise(e, "binary", expr, (Expr *[]){expr->first, expr->second}, 2,
                          lane_pattern(e, spelling(expr->token), expr->first->type));
        else if (is_one_of(spelling(expr->token), "+ -") &&
                 (is_void_pointer(expr->first->type) || is_void_pointer(expr->second->type)))
            emit_byte_arithmetic(e, expr);
        else
            emit_scalar_operation(e, expr);
        break;
    case EXPR_ASSIGN: emit_assignment(e, expr); break;
    case EXPR_CONDITIONAL: emit_conditional(e, expr); break;
    case EXPR_CAST: emit_cast(e, expr); break;
    case EXPR_INDEX:
        emit_place(e, expr->first);
        put(e, is_vector(expr->first) ? ".s[" : "[");
        emit_value(e, expr->second);
        put(e, "]");
        break;
    case EXPR_MEMBER: emit_member(e, expr); break;
    case EXPR_SWIZZLE: emit_swizzle(e, expr); break;
    case EXPR_VECTOR:
        emit_call(e, concatenate_helper(e, expr), false, expr->parts.items, expr->parts.count);
        break;
    case EXPR_COMPOUND: emit_compound(e, expr); break;
    case EXPR_BLOCK: emit_block_value(e, expr); break;
    case EXPR_CALL:
        emit_call(e, cuda_function_name(e->unit, expr->function), true, expr->parts.items,
                  expr->parts.count);
        break;
    case EXPR_BUILTIN:
        /* The prelude's result may differ in sign or spelling. */
        if (expr->type->kind == TYPE_SCALAR)
            text_printf(&e->body.text, "(%s)", cuda_value_type(e->unit, expr->type));
        emit_builtin(e, expr);
        break;
    }
}

static bool is_constant_nan(const Expr *expr) {
    return expr->is_constant_float && !is_half(expr->type) &&
           expr->value << 1 > UINT64_C(0x7ff) << 53;
}

/* A card's arithmetic gives a NaN no particular sign. An initialiser can't call a function, but
 * NVRTC works it out, and there 0 / 0 is negative. */
static void emit_nan(Emitter *e, const Expr *expr) {
    bool is_negative = expr->value >> 63;
    bool is_float = expr->type->scalar == SCALAR_F32;
    if (!e->in_function)
        text_printf(&e->body.text, "(%s(0.0%s / 0))", is_negative ? "" : "-", is_float ? "f" : "");
    else
        text_printf(&e->body.text,
                    is_float ? "__uint_as_float(0x%cfffffff)"
                             : "__longlong_as_double(0x%cff8000000000000)",
                    is_negative ? 'f' : '7');
}

/* In C++, a constant's initialiser can't read another constant, unless that is an integer. */
static void emit_fixed_value(Emitter *e, const Expr *variable) {
    bool is_outermost = !e->substitutions;
    if (++e->substitutions > MAX_NESTING)
        fail_at(e->unit, variable->token, "a constant is made from more than %d uses of others",
                MAX_NESTING);
    emit_parenthesised(e, variable->variable->init->value);
    if (is_outermost)
        e->substitutions = 0;
}

void emit_value(Emitter *e, const Expr *expr) {
    if (expr->is_constant) {
        emit_integer(e, expr->type->scalar, expr->value);
    } else if (is_constant_nan(expr)) {
        emit_nan(e, expr);
    } else if (expr->is_fixed && !e->in_function && is_number(expr->type)) {
        emit_fixed_value(e, expr);
    } else if (expr->kind == EXPR_PARENS && !e->in_function) {
        emit_parenthesised(e, expr->first);
    } else if (is_volatile_aggregate(expr)) {
        put(e, is_misaligned(expr) ? "__cl_read_packed(&" : "__cl_read_volatile(");
        emit_place(e, expr);
        put(e, ")");
    } else if (!emit_packed_copy(e, expr)) {
        emit_place(e, expr);
    }
}
