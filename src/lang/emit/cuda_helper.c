/* Generates the functions that do vector operations lane by lane. Equal ones are made once. */
#include "lang/emit/cuda.h"

static bool calls_prelude(const char *body) {
    for (; (body = strstr(body, "__cl_")); body++)
        if (!starts_with(body, "__cl_half)"))
            return true;
    return false;
}

const char *helper(Emitter *e, const char *stem, const Type *result, const char *parameters,
                   const char *body) {
    const char *type = cuda_value_type(e->unit, result);
    Symbol *key =
        intern_string(e->unit, unit_format(e->unit, "%s (%s) %s", type, parameters, body));
    if (!key->emitted) {
        /* The ones that only compute may initialise a constant. */
        bool is_pure = starts_with(body, "return {") && !calls_prelude(body) &&
                       !strstr(parameters, "volatile");
        key->emitted = (char *)unit_format(e->unit, "__v%zu_%s", e->helper_count++, stem);
        text_printf(&e->helpers, "__CL_INLINE %s%s %s(%s) { %s }\n", is_pure ? "constexpr " : "",
                    type, (char *)key->emitted, parameters, body);
    }
    return key->emitted;
}

const char *helper_parameters(Emitter *e, Expr *const *arguments, size_t count) {
    Text list = NEW_TEXT(e->unit);
    for (size_t i = 0; i < count; i++)
        text_printf(&list, "%s%s a%zu", i ? ", " : "", cuda_value_type(e->unit, arguments[i]->type),
                    i);
    return text_string(&list);
}

static const char *lane_type(Emitter *e, const Type *vector) {
    return cuda_value_type(e->unit, number_type(vector->scalar, 1));
}

static void add_lane(Text *out, size_t argument, const Type *type, size_t lane) {
    if (type->kind == TYPE_SCALAR)
        text_printf(out, "a%zu", argument);
    else
        text_printf(out, type->kind == TYPE_VECTOR ? "a%zu.s[%zu]" : "&a%zu[0].s[%zu]", argument,
                    lane);
}

/* `lanes` has each argument's lane. */
static void add_pattern(Text *out, const char *pattern, const Type *const *types,
                        const size_t *lanes) {
    for (const char *mark; (mark = strchr(pattern, '$')); pattern = mark + 2) {
        size_t argument = (size_t)(mark[1] - '0');
        text_append(out, pattern, (size_t)(mark - pattern));
        add_lane(out, argument, types[argument], lanes[argument]);
    }
    text_add(out, pattern);
}

const char *lanewise_helper(Emitter *e, const char *stem, const Type *result,
                            Expr *const *arguments, size_t count, const char *pattern) {
    const Type *types[3] = {&void_type, &void_type, &void_type};
    for (size_t i = 0; i < count; i++)
        types[i] = arguments[i]->type;
    Text body = NEW_TEXT(e->unit);
    for (size_t lane = 0; lane < result->length; lane++) {
        text_printf(&body, "%s(%s)(", lane ? ", " : "return {{", lane_type(e, result));
        add_pattern(&body, pattern, types, (size_t[]){lane, lane, lane});
        text_add(&body, ")");
    }
    text_add(&body, "}};");
    return helper(e, stem, result, helper_parameters(e, arguments, count), body.data);
}

const char *gather_helper(Emitter *e, const Type *result, const Type *source,
                          const uint8_t *lanes) {
    Text body = NEW_TEXT(e->unit);
    for (size_t i = 0; i < result->length; i++)
        text_printf(&body, "%sa0.s[%u]", i ? ", " : "return {{", lanes[i]);
    text_add(&body, "}};");
    const char *parameter = unit_format(e->unit, "%s%s a0", cuda_value_type(e->unit, source),
                                        source->qualifiers.is_volatile ? " const volatile &" : "");
    return helper(e, "lanes", result, parameter, body.data);
}

const char *concatenate_helper(Emitter *e, const Expr *literal) {
    Text body = NEW_TEXT(e->unit);
    for (size_t i = 0; i < literal->parts.count; i++) {
        const Type *type = literal->parts.items[i]->type;
        for (size_t lane = 0; lane < lanes_of(type); lane++) {
            text_add(&body, body.length ? ", " : "return {{");
            add_lane(&body, i, type, lane);
        }
    }
    text_add(&body, "}};");
    return helper(e, "vector", literal->type,
                  helper_parameters(e, literal->parts.items, literal->parts.count), body.data);
}

const char *update_helper(Emitter *e, const Expr *update, const char *reference_type,
                          const uint8_t *lanes, const char *pattern) {
    const Type *result = update->type;
    const Expr *operand = update->kind == EXPR_ASSIGN ? update->second : NULL;
    const Type *types[] = {result, operand ? operand->type : &void_type};
    Text body = NEW_TEXT(e->unit);
    text_printf(&body, "%s r = {};", cuda_value_type(e->unit, result));
    for (size_t i = 0; i < result->length; i++) {
        size_t lane = lanes ? lanes[i] : i;
        if (update->kind == EXPR_POSTFIX)
            text_printf(&body, " r.s[%zu] = a0.s[%zu]; a0.s[%zu] = ", i, lane, lane);
        else
            text_printf(&body, " a0.s[%zu] = r.s[%zu] = ", lane, i);
        add_pattern(&body, pattern, types, (size_t[]){lane, i});
        text_add(&body, ";");
    }
    text_add(&body, " return r;");
    Text parameters = NEW_TEXT(e->unit);
    if (operand)
        text_printf(&parameters, "%s a1, ", cuda_value_type(e->unit, operand->type));
    text_printf(&parameters, "%sa0", reference_type);
    return helper(e, "update", result, parameters.data, body.data);
}
