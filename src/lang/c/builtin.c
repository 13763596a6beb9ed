/* Resolves calls of OpenCL C 1.2's built-in functions: their result, and their arguments' types. */
#include "lang/c/parser.h"

#include "lang/c/image.h"
#include "lang/library.h"

#include <stdlib.h>

typedef enum Domain { FLOATS, INTEGERS, NUMBERS, UNTYPED } Domain;

/* A shape is the result and then each parameter, as letters. T is the type that the `g` arguments,
 * or else the first pointer's elements, have in common.
 *
 *   g  T                     s  T's scalar          i  int, with T's lanes
 *   u  T, unsigned           w  T, twice as wide    b  what comparing two T gives
 *   p  pointer to T          q  pointer to i        m  an integer with T's lanes
 *   *  any pointer           -  any number          v  void
 *   n  int    f  uint        z  size_t              e  event_t
 *   B  bool   4  uint4
 */
typedef struct Family {
    const char *shape;
    Domain domain;
    BuiltinForm form;
    const char *names;
} Family;

static const Family families[] = {
    {"zf", UNTYPED, BUILTIN_WORK_ITEM,
     "get_global_id get_local_id get_group_id get_global_size get_local_size get_num_groups get_global_offset"},
    {"f", UNTYPED, BUILTIN_WORK_ITEM, "get_work_dim"},
    {"vf", UNTYPED, BUILTIN_WHOLE, "barrier mem_fence read_mem_fence write_mem_fence"},
    {"gg", FLOATS, BUILTIN_LANEWISE,
     "acos acosh acospi asin asinh asinpi atan atanh atanpi cbrt ceil cos cosh cospi erfc erf exp exp2 "
     "exp10 expm1 fabs floor lgamma log log2 log10 log1p logb rint round rsqrt sin sinh sinpi sqrt tan "
     "tanh tanpi tgamma trunc degrees radians sign "
     "half_cos half_exp half_exp2 half_exp10 half_log half_log2 half_log10 half_recip half_rsqrt "
     "half_sin half_sqrt half_tan native_cos native_exp native_exp2 native_exp10 native_log native_log2 "
     "native_log10 native_recip native_rsqrt native_sin native_sqrt native_tan"},
    {"ggg", FLOATS, BUILTIN_LANEWISE,
     "atan2 atan2pi copysign fdim fmax fmin fmod hypot maxmag minmag nextafter pow powr remainder step "
     "half_divide half_powr native_divide native_powr"},
    {"gggg", FLOATS, BUILTIN_LANEWISE, "fma mad mix smoothstep"},
    {"ggi", FLOATS, BUILTIN_LANEWISE, "ldexp pown rootn"},
    {"ig", FLOATS, BUILTIN_LANEWISE, "ilogb"},
    {"ggp", FLOATS, BUILTIN_LANEWISE, "fract modf sincos"},
    {"ggq", FLOATS, BUILTIN_LANEWISE, "frexp lgamma_r"},
    {"gggq", FLOATS, BUILTIN_LANEWISE, "remquo"},
    {"ggg", NUMBERS, BUILTIN_LANEWISE, "min max"},
    {"gggg", NUMBERS, BUILTIN_LANEWISE, "clamp bitselect"},
    {"gggm", NUMBERS, BUILTIN_LANEWISE, "select"},
    {"gg", INTEGERS, BUILTIN_LANEWISE, "clz popcount"},
    {"ug", INTEGERS, BUILTIN_LANEWISE, "abs"},
    {"ugg", INTEGERS, BUILTIN_LANEWISE, "abs_diff"},
    {"ggg", INTEGERS, BUILTIN_LANEWISE, "add_sat sub_sat hadd rhadd mul_hi mul24 rotate"},
    {"gggg", INTEGERS, BUILTIN_LANEWISE, "mad_hi mad_sat mad24"},
    {"wgu", INTEGERS, BUILTIN_LANEWISE, "upsample"},
    {"bg", FLOATS, BUILTIN_PREDICATE, "isfinite isinf isnan isnormal signbit"},
    {"bgg", FLOATS, BUILTIN_PREDICATE,
     "isequal isnotequal isgreater isgreaterequal isless islessequal islessgreater isordered isunordered"},
    {"ng", INTEGERS, BUILTIN_WHOLE, "any all"},
    {"sgg", FLOATS, BUILTIN_WHOLE, "dot distance fast_distance"},
    {"sg", FLOATS, BUILTIN_WHOLE, "length fast_length"},
    {"gg", FLOATS, BUILTIN_WHOLE, "normalize fast_normalize"},
    {"ggg", FLOATS, BUILTIN_WHOLE, "cross"},
    {"gp", INTEGERS, BUILTIN_WHOLE, "atomic_inc atomic_dec"},
    {"gps", INTEGERS, BUILTIN_WHOLE, "atomic_and atomic_or atomic_xor"},
    {"gps", NUMBERS, BUILTIN_WHOLE, "atomic_add atomic_sub atomic_min atomic_max atomic_xchg"},
    {"gpss", INTEGERS, BUILTIN_WHOLE, "atomic_cmpxchg"},
    {"fff", UNTYPED, BUILTIN_WHOLE, "dot_4x8packed_uu_uint"},
    {"nff", UNTYPED, BUILTIN_WHOLE,
     "dot_4x8packed_ss_int dot_4x8packed_us_int dot_4x8packed_su_int"},
    {"ffff", UNTYPED, BUILTIN_WHOLE, "dot_acc_sat_4x8packed_uu_uint"},
    {"nffn", UNTYPED, BUILTIN_WHOLE,
     "dot_acc_sat_4x8packed_ss_int dot_acc_sat_4x8packed_us_int dot_acc_sat_4x8packed_su_int"},
    {"f*", UNTYPED, BUILTIN_WHOLE, "get_fence"},
    {"e**ze", UNTYPED, BUILTIN_WHOLE, "async_work_group_copy"},
    {"e**zze", UNTYPED, BUILTIN_WHOLE, "async_work_group_strided_copy"},
    {"vn*", UNTYPED, BUILTIN_WHOLE, "wait_group_events"},
    {"v*z", UNTYPED, BUILTIN_WHOLE, "prefetch"},
};

typedef struct Call {
    Unit *unit;
    const Token *name;
    Exprs arguments;
    Builtin builtin;
} Call;

static noreturn void fail_arguments(const Call *call) {
    Text types = NEW_TEXT(call->unit);
    for (size_t i = 0; i < call->arguments.count; i++)
        text_join(&types, ", ", type_name(call->unit, call->arguments.items[i]->type));
    fail_at(call->unit, call->name, "no form of '%s' takes (%s)", spelling(call->name),
            text_string(&types));
}

static void require(const Call *call, bool condition) {
    if (!condition)
        fail_arguments(call);
}

static const Type *argument_type(const Call *call, size_t index) {
    require(call, index < call->arguments.count);
    return value_type(call->unit, call->arguments.items[index]->type);
}

static const Type *pointee(const Call *call, size_t index) {
    const Type *pointer = argument_type(call, index);
    require(call, pointer->kind == TYPE_POINTER && is_number(pointer->base));
    return value_type(call->unit, pointer->base);
}

static bool takes_uint(const Call *call) {
    for (size_t i = 0; i < call->arguments.count; i++)
        if (argument_type(call, i) == number_type(SCALAR_U32, 1))
            return true;
    return false;
}

static const Type *common_type(const Call *call, const char *parameters, Domain domain) {
    const Type *common = NULL;
    for (size_t i = 0; parameters[i]; i++) {
        const Type *type = argument_type(call, i);
        if (parameters[i] != 'g')
            continue;
        require(call, is_number(type));
        if (!common || (type->kind == TYPE_VECTOR && common->kind != TYPE_VECTOR))
            common = type;
        else if (common->kind != TYPE_VECTOR && common != type)
            common = number_type(common_scalar(common->scalar, type->scalar), 1);
    }
    common = common ? common : pointee(call, 0);
    const char *name = call->builtin.name;
    /* Scalars are converted where a function has only a few forms. */
    bool is_for_floats =
        starts_with(name, "half_") || starts_with(name, "native_") || starts_with(name, "fast_");
    if (domain == FLOATS && (is_integer(common) || (is_for_floats && common->kind == TYPE_SCALAR)))
        return number_type(SCALAR_F32, 1);
    if (is_one_of(name, "mul24 mad24") && common->kind == TYPE_SCALAR)
        return number_type(takes_uint(call) ? SCALAR_U32 : SCALAR_I32, 1);
    require(call, domain == NUMBERS || scalar_is_float(common->scalar) == (domain == FLOATS));
    return common->scalar == SCALAR_BOOL ? number_type(SCALAR_I32, 1) : common;
}

static const Type *letter_type(const Call *call, char letter, const Type *t) {
    static const Type event = {.kind = TYPE_OPAQUE, .name = "event_t"};
    uint64_t lanes = lanes_of(t);
    switch (letter) {
    case 'g':
    case 'p': return t;
    case 's': return number_type(t->scalar, 1);
    case 'i':
    case 'q': return number_type(SCALAR_I32, lanes);
    case 'u': return number_type(integer_of_size(scalar_size(t->scalar), false), lanes);
    case 'w': require(call, t->scalar < SCALAR_I64); return number_type(t->scalar + 2, lanes);
    case 'b':
        return number_type(lanes > 1 ? integer_of_size(scalar_size(t->scalar), true) : SCALAR_I32,
                           lanes);
    case 'n': return number_type(SCALAR_I32, 1);
    case 'f': return number_type(SCALAR_U32, 1);
    case 'z': return number_type(SCALAR_U64, 1);
    case 'e': return &event;
    case 'B': return number_type(SCALAR_BOOL, 1);
    case '4': return number_type(SCALAR_U32, 4);
    default: return &void_type;
    }
}

/* Converts the arguments to the parameters' letters, and makes the node. */
static Expr *finish(const Call *call, const Type *result, const char *parameters, const Type *t) {
    require(call, call->arguments.count == strlen(parameters));
    for (size_t i = 0; parameters[i]; i++) {
        const Type *given = argument_type(call, i);
        const Type *wanted = letter_type(call, parameters[i], t);
        if (parameters[i] == 'p' || parameters[i] == 'q')
            require(call, pointee(call, i) == wanted);
        else if (parameters[i] == 'm')
            require(call, is_number(given) && !scalar_is_float(given->scalar) &&
                              lanes_of(given) == lanes_of(t));
        else if (parameters[i] == '*' || parameters[i] == '-')
            require(call, parameters[i] == '*' ? given->kind == TYPE_POINTER : is_number(given));
        else if (given->kind == TYPE_SCALAR || same_type(given, wanted, false))
            call->arguments.items[i] = widen(call->unit, call->arguments.items[i], wanted);
        else
            fail_arguments(call);
    }
    Builtin *builtin = NEW(call->unit, Builtin);
    *builtin = call->builtin;
    Expr *expr = new_list_expr(call->unit, EXPR_BUILTIN, call->name, result, call->arguments);
    expr->builtin = builtin;
    return expr;
}

static Expr *from_family(Call *call, const Family *family) {
    const Type *t = family->domain == UNTYPED
                        ? &void_type
                        : common_type(call, family->shape + 1, family->domain);
    call->builtin.form = family->form;
    call->builtin.in_library = strstr(call->builtin.name, "_4x8packed_") != NULL;
    /* A vector chooses by its lanes' top bit, and a scalar by any bit. */
    if (equal(call->builtin.name, "select") && t->kind == TYPE_VECTOR)
        call->builtin.name = "select_lane";
    /* OpenCL C 1.2 has 64-bit integers under the atom_ names only, and of floats only the exchange.
     */
    bool is_wide = scalar_is_float(t->scalar)
                       ? t->scalar != SCALAR_F32 || !is(call->name, "atomic_xchg")
                       : t->scalar >= SCALAR_I64 && starts_with(spelling(call->name), "atomic_");
    if (starts_with(call->builtin.name, "atomic_") && is_wide) {
        require(call, !is_half(t));
        call->builtin.name = unit_format(call->unit, "wide_%s", call->builtin.name);
        call->builtin.in_library = true;
    }
    return finish(call, letter_type(call, family->shape[0], t), family->shape + 1, t);
}

static Expr *from_library(Call *call, const char *shape) {
    const char *name = call->builtin.name;
    const Type *t = &void_type;
    if (strpbrk(shape + 1, "gp")) {
        t = common_type(call, shape + 1, NUMBERS);
        bool only_moves = starts_with(name, "sub_group_") && equal(shape, "ggf");
        require(call, (t->kind == TYPE_SCALAR || (only_moves && !unit_is_native(call->unit))) &&
                          !(is_half(t) && starts_with(name, "atomic_")));
        t = t->kind == TYPE_SCALAR ? number_type(promoted(t->scalar), 1) : t;
    }
    require(call, !scalar_is_float(t->scalar) ||
                      !(strstr(name, "_and") || strstr(name, "_or") || strstr(name, "_xor")) ||
                      !starts_with(name, "atomic_"));
    call->builtin.form = shape[0] == '4' ? BUILTIN_TYPED : BUILTIN_WHOLE;
    call->builtin.in_library = true;
    return finish(call, letter_type(call, shape[0], t), shape + 1, t);
}

/* ---- Functions whose names spell types and modes -------------------------------------------- */

static bool skip(const char **text, const char *prefix) {
    bool found = starts_with(*text, prefix);
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* True if nothing else is left. */
static bool read_rounding(const char *rest, Builtin *builtin) {
    if (is_one_of(rest, "_rte _rtz _rtp _rtn"))
        builtin->rounding = rest[3];
    return !*rest || is_one_of(rest, "_rte _rtz _rtp _rtn");
}

static Expr *conversion(Call *call, const char *rest) {
    const Type *to = read_number_type(&rest);
    if (!to)
        return NULL;
    call->builtin = (Builtin){"convert", BUILTIN_CONVERT, skip(&rest, "_sat"),
                              scalar_is_float(to->scalar) ? 'e' : 'z'};
    if (!read_rounding(rest, &call->builtin))
        return NULL;
    const Type *from = argument_type(call, 0);
    require(call, is_number(from) && lanes_of(from) == lanes_of(to));
    return finish(call, to, "g", from->scalar == SCALAR_BOOL ? number_type(SCALAR_I32, 1) : from);
}

static Expr *reinterpretation(Call *call, const char *rest) {
    const Type *to = read_number_type(&rest);
    if (!to || *rest)
        return NULL;
    const Type *from = argument_type(call, 0);
    require(call, is_number(from) && size_of(from) == size_of(to));
    call->builtin = (Builtin){.name = "as", .form = BUILTIN_TYPED};
    return finish(call, to, "g", from);
}

/* Programs often keep halves as shorts, and compilers take such a pointer, or one to void. */
static void point_to_halves(Call *call, size_t index) {
    const Type *pointer = argument_type(call, index);
    if (unit_is_native(call->unit) || pointer->kind != TYPE_POINTER ||
        !(pointer->base->kind == TYPE_VOID ||
          (is_integer(pointer->base) && size_of(pointer->base) == 2)))
        return;
    const Type *half = qualified(call->unit, number_type(SCALAR_F16, 1), pointer->base->qualifiers);
    Expr **argument = &call->arguments.items[index];
    *argument = convert(call->unit, *argument, pointer_to(call->unit, half));
}

/* vload4, vstore_half2_rtz, vloada_half8 and so on. `rest` follows "vload" or "vstore". */
static Expr *memory_access(Call *call, bool stores, const char *rest) {
    bool aligned = skip(&rest, "a_half");
    bool of_halves = aligned || skip(&rest, "_half");
    char *end = (char *)rest;
    unsigned long lanes = is_digit(*rest) ? strtoul(rest, &end, 10) : of_halves;
    call->builtin.rounding = 'e';
    if (!lanes || lanes > 16 || !type_scalar(type_of(SCALAR_F32, lanes)) ||
        !(of_halves && stores ? read_rounding(end, &call->builtin) : !*end))
        return NULL;
    if (of_halves)
        point_to_halves(call, stores ? 2 : 1);
    Scalar element = pointee(call, stores ? 2 : 1)->scalar;
    require(call, pointee(call, stores ? 2 : 1)->kind == TYPE_SCALAR &&
                      (!of_halves || element == SCALAR_F16));
    if (of_halves)
        element = stores && argument_type(call, 0)->scalar == SCALAR_F64 ? SCALAR_F64 : SCALAR_F32;
    call->builtin.name = unit_format(call->unit, "%s%s", stores ? "vstore" : "vload",
                                     aligned     ? "a_half"
                                     : of_halves ? "_half"
                                                 : "");
    call->builtin.form = !stores ? BUILTIN_TYPED : of_halves ? BUILTIN_ROUNDED : BUILTIN_WHOLE;
    const Type *vector = number_type(element, lanes);
    return finish(call, stores ? &void_type : vector, stores ? "gz*" : "z*", vector);
}

static Expr *shuffle(Call *call, bool from_two) {
    const Type *source = argument_type(call, 0);
    const Type *mask = argument_type(call, from_two ? 2 : 1);
    require(call, source->kind == TYPE_VECTOR && mask->kind == TYPE_VECTOR &&
                      !scalar_is_float(mask->scalar));
    call->builtin.form = BUILTIN_WHOLE;
    return finish(call, number_type(source->scalar, mask->length), from_two ? "gg-" : "g-", source);
}

static Expr *not_a_number(Call *call) {
    const Type *code = common_type(call, "g", INTEGERS);
    bool is_double = scalar_size(code->scalar) == 8;
    if (code->scalar == SCALAR_U16)
        return finish(call, number_type(SCALAR_F16, lanes_of(code)), "g", code);
    return finish(call, number_type(is_double ? SCALAR_F64 : SCALAR_F32, lanes_of(code)), "g",
                  is_integer(code) ? number_type(is_double ? SCALAR_U64 : SCALAR_U32, 1) : code);
}

static Expr *image_function(Call *call) {
    ImageForm form;
    require(call, choose_image_form(spelling(call->name), call->arguments, &form) &&
                      call->arguments.count == form.count);
    for (size_t i = 1; i < form.count; i++) {
        const Type *given = argument_type(call, i);
        require(call, given->kind == TYPE_SCALAR || same_type(given, form.parameters[i], false));
        call->arguments.items[i] = widen(call->unit, call->arguments.items[i], form.parameters[i]);
    }
    Builtin *builtin = NEW(call->unit, Builtin);
    *builtin = form.builtin;
    Expr *expr = new_list_expr(call->unit, EXPR_BUILTIN, call->name, form.result, call->arguments);
    expr->builtin = builtin;
    return expr;
}

/* to_global, to_local and to_private. */
static Expr *to_space(Call *call) {
    const Type *pointer = argument_type(call, 0);
    require(call, pointer->kind == TYPE_POINTER);
    Space space = is(call->name, "to_global")  ? SPACE_GLOBAL
                  : is(call->name, "to_local") ? SPACE_LOCAL
                                               : SPACE_PRIVATE;
    call->builtin.form = BUILTIN_WHOLE;
    return finish(call,
                  pointer_to(call->unit, qualified(call->unit, pointer->base, (Qualifiers){space})),
                  "*", &void_type);
}

static Expr *print(Call *call) {
    if (!call->arguments.count || call->arguments.items[0]->kind != EXPR_STRING)
        fail_at(call->unit, call->name, "printf's format must be a string literal");
    static const Builtin builtin = {.name = "printf", .form = BUILTIN_PRINTF};
    Expr *expr = new_list_expr(call->unit, EXPR_BUILTIN, call->name, number_type(SCALAR_I32, 1),
                               call->arguments);
    expr->builtin = &builtin;
    return expr;
}

Expr *make_builtin_call(Unit *unit, const Token *name, Exprs arguments) {
    const char *rest = spelling(name);
    Call call = {unit, name, arguments, {.name = rest}};
    if (skip(&rest, "convert_"))
        return conversion(&call, rest);
    if (skip(&rest, "as_"))
        return reinterpretation(&call, rest);
    if (skip(&rest, "vload") || skip(&rest, "vstore"))
        return memory_access(&call, spelling(name)[1] == 's', rest);
    if (is(name, "shuffle") || is(name, "shuffle2"))
        return shuffle(&call, is(name, "shuffle2"));
    if (color_type(spelling(name)) || is_image_query(spelling(name)))
        return image_function(&call);
    if (is(name, "nan"))
        return not_a_number(&call);
    if (is_one_of(rest, "to_global to_local to_private"))
        return to_space(&call);
    if (is(name, "printf"))
        return print(&call);
    if (skip(&rest, "atom_"))
        call.builtin.name = unit_format(unit, "atomic_%s", rest);
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (is_one_of(call.builtin.name, families[i].names))
            return from_family(&call, &families[i]);
    const char *shape = library_shape(unit, spelling(name), arguments.count);
    return shape ? from_library(&call, shape) : NULL;
}
