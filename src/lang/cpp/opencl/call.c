/* Calls of the program's functions, of OpenCL's and of the library's. */
#include "lang/cpp/intrinsic.h"
#include "lang/cpp/opencl/emitter.h"
#include "lang/cpp/opencl/fast_math.h"
#include "lang/cpp/opencl/trades.h"

/* A call that the whole group makes gets values that inactive threads needn't work out. */
static const char **write_arguments(Emitter *e, const Expr *call, bool is_together) {
    size_t count = call->arguments.count;
    const char **texts = ARENA_ARRAY(&e->output->r.unit->arena, const char *, count);
    size_t last_effect = 0;
    for (size_t n = 0; n < count; n++)
        last_effect = call->arguments.items[call->is_reversed ? count - 1 - n : n]->has_effects
                          ? n
                          : last_effect;
    for (size_t n = 0; n < count; n++) {
        size_t i = call->is_reversed ? count - 1 - n : n;
        const Expr *argument = call->arguments.items[i];
        if (call->function->opencl_name && literal_behind(argument))
            continue;
        texts[i] = write_value(e, argument);
        if (n < last_effect || is_together)
            texts[i] = kept(e, argument, texts[i]);
    }
    return texts;
}

static const char *finish_call(Emitter *e, const Expr *call, const char *text, bool is_wanted,
                               bool is_together) {
    const char *result = is_wanted ? local_for(e, call) : NULL;
    const char *statement = result ? TEXT(e, "%s = %s;", result, text) : TEXT(e, "%s;", text);
    if (is_together)
        say_together(e, call->at, "%s", statement);
    else
        say(e, "%s", statement);
    return result;
}

/* ---- Built-in functions --------------------------------------------------------------------- */

/* OpenCL's formats have no "*", so the argument that it stands for is written in its place. */
static void add_field_size(Emitter *e, const Expr *call, size_t index, Text *format) {
    const Expr *size = index < call->arguments.count ? call->arguments.items[index] : NULL;
    if (!size || size->kind != EXPR_CONSTANT || (int)size->bits <= 0)
        refuse_construct(&e->output->r, call->at, "a printf whose '*' is no positive constant");
    text_printf(format, "%d", (int)size->bits);
}

/* Returns the length to put before the conversion, which OpenCL spells l for 64 bits. The argument
 * decides, since CUDA code prints a size_t with %d, and then gets its lower half. */
static const char *fit_length(Emitter *e, const Expr *argument, char conversion, bool is_long,
                              const char **text) {
    if (conversion == 's' && !literal_behind(argument) && e->output->device->type != AG_DEVICE_CPU)
        warn_at(e->output->r.unit, argument->at,
                "OpenCL's printf may not print a string that is no literal");
    /* With no length, PoCL rounds a double to a float. */
    if (conversion && strchr("aAeEfFgG", conversion) && e->output->device->type == AG_DEVICE_CPU)
        return e->output->device->has_fp64 ? "l" : "";
    if (!conversion || !strchr("diouxX", conversion))
        return "";
    if (!is_integral(argument->type))
        return is_long ? "l" : "";
    bool is_wide = bytes_of_type(argument->type) == sizeof(uint64_t);
    if (is_wide && !is_long)
        *text = TEXT(e, "(%s)%s", strchr("di", conversion) ? "int" : "uint", *text);
    return is_wide ? "l" : "";
}

/* Marks the arguments that have become a part of the format, or that it has no place for. */
static void add_format(Emitter *e, const Expr *call, const char **texts, bool *is_spent,
                       Text *out) {
    Text format = NEW_TEXT(e->output->r.unit);
    size_t next = 1;
    for (const char *at = literal_behind(call->arguments.items[0])->image; *at;) {
        size_t length = *at != '%' ? strcspn(at, "%") : at[1] == '%' ? 2 : 1;
        bool converts = *at == '%' && length == 1;
        text_append(&format, at, length);
        for (at += length; converts && *at && strchr("-+ #0123456789.*", *at); at++) {
            if (*at != '*') {
                text_append(&format, at, 1);
                continue;
            }
            add_field_size(e, call, next, &format);
            is_spent[next++] = true;
        }
        size_t modifiers = converts ? strspn(at, "lzjtL") : 0;
        at += modifiers;
        if (converts && next < call->arguments.count)
            text_add(&format,
                     fit_length(e, call->arguments.items[next], *at, modifiers, &texts[next]));
        next += converts;
    }
    while (next < call->arguments.count)
        is_spent[next++] = true;
    add_quoted(out, text_string(&format), format.length);
}

/* `space` is for the pointers that may have any. */
static const char *intrinsic_text(Emitter *e, const Expr *call, const char **texts, Space space) {
    const Function *function = call->function;
    Company company = intrinsic_company(function);
    bool is_emulated = company == COMPANY_WARP && emulates_warps(e->output);
    Text list = NEW_TEXT(e->output->r.unit);
    bool *is_spent = ARENA_ARRAY(&e->output->r.unit->arena, bool, call->arguments.count);
    for (size_t i = 0; i < call->arguments.count; i++) {
        if (is_spent[i])
            continue;
        const Expr *argument = call->arguments.items[i];
        const Variable *literal = literal_behind(argument);
        Space own = literal ? SPACE_CONSTANT : space_of(e, argument);
        text_add(&list, i ? ", " : "");
        if (!i && function->type->is_open && !literal)
            refuse_construct(&e->output->r, call->at, "a printf whose format is no string literal");
        if (literal && !i)
            add_format(e, call, texts, is_spent, &list);
        else if (literal)
            add_quoted(&list, literal->image, literal->type->length - 1);
        else if (company == COMPANY_GROUP && e->printing->in_lockstep &&
                 argument->kind != EXPR_CONSTANT && !i)
            text_printf(&list, "((%s)(skip ? 0 : %s))",
                        value_type_name(e->output, argument->type, own), texts[i]);
        else
            text_printf(&list, "((%s)%s)",
                        value_type_name(e->output, argument->type, own == SPACE_ANY ? space : own),
                        texts[i]);
    }
    e->printing->has_company |= company || starts_with(function->opencl_name, "__cl_get_");
    e->printing->shares_values |=
        is_emulated || (company == COMPANY_GROUP && !strstr(function->opencl_name, "barrier"));
    e->printing->uses[HIDDEN_SCRATCH] |= e->printing->shares_values;
    if (is_emulated)
        return TEXT(e, "__cl_emulated_%s(__cl_scratch, %s%s%s)",
                    function->opencl_name + strlen("__cl_warp_"), activity(e),
                    list.length ? ", " : "", text_string(&list));
    if (company == COMPANY_WARP && may_need_lockstep(e->output))
        return TEXT(e, "__cl_lockstep_%s(%s%s%s)", function->opencl_name + strlen("__cl_warp_"),
                    activity(e), list.length ? ", " : "", text_string(&list));
    return TEXT(e, "%s(%s)", intrinsic_name(e, call), text_string(&list));
}

static const char *write_intrinsic(Emitter *e, const Expr *call, bool is_wanted) {
    const Function *function = call->function;
    if (is_image_intrinsic(function))
        return finish_call(e, call, image_call_text(e, call, write_arguments(e, call, false)),
                           is_wanted, false);
    if (fence_meets(e->output, function)) {
        e->printing->has_company = true;
        return finish_call(e, call, "__cl_group_meet()", false, true);
    }
    bool is_together = intrinsic_company(function) >= COMPANY_WARP && e->printing->in_lockstep;
    bool is_atomic =
        strstr(function->opencl_name, "atom") && is_data_pointer(call->arguments.items[0]->type);
    Space space = is_atomic ? space_of(e, call->arguments.items[0]) : SPACE_GLOBAL;
    if (space == SPACE_PRIVATE || space == SPACE_CONSTANT)
        refuse_at(&e->output->r, e->at, "an atomic function needs global or shared memory");
    /* Atomic functions take no generic pointer. */
    bool chooses = space == SPACE_ANY && e->output->device->has_generic_pointers;
    const char **texts = write_arguments(e, call, is_together || chooses);
    const char *text = intrinsic_text(e, call, texts, is_atomic ? SPACE_GLOBAL : SPACE_ANY);
    if (chooses)
        text = TEXT(e, "(to_local((void *)%s) ? %s : %s)", texts[0],
                    intrinsic_text(e, call, texts, SPACE_LOCAL), text);
    if (function->type
            ->is_open) { /* CUDA's printf gives the count of its values, and OpenCL's 0. */
        finish_call(e, call, text, false, is_together);
        return TEXT(e, "%zu", call->arguments.count - 1);
    }
    if (is_pure_intrinsic(function))
        return TEXT(e, "((%s)%s)", value_type_name(e->output, call->type, 0), text);
    return finish_call(e, call, text, is_wanted, is_together);
}

/* ---- The program's functions ---------------------------------------------------------------- */

static void pass_hidden(Emitter *e, const Printing *callee, Text *list) {
    for (size_t i = 0; i < callee->shared.count; i++) {
        use_shared(e, callee->shared.items[i]);
        text_join(list, ", ", callee->shared.items[i]->storing->name);
    }
    for (Hidden hidden = 0; hidden < HIDDEN_COUNT; hidden++) {
        e->printing->uses[hidden] |= callee->uses[hidden];
        if (callee->uses[hidden])
            text_join(list, ", ", hidden_names[hidden]);
    }
    for (size_t i = 0; i < callee->handed.count; i++)
        text_join(list, ", ", use_handed(e, callee->handed.items[i]));
    if (callee->in_lockstep)
        text_join(list, ", ", e->printing->in_lockstep ? "-(skip != 0)" : "0");
    e->printing->has_company |= callee->has_company;
    e->printing->shares_values |= callee->shares_values;
}

/* An inactive thread mustn't work out an address from its pointers, which are null: the compiler
 * would conclude that it is active. */
static const char *write_destination(Emitter *e, const Expr *call, Place to, bool is_together) {
    const Version *version = callee_version(e->output, e->version, call);
    Space space = space_in(e->output, version, call->function->destination->storing->node);
    const char *address = address_of(e, to, space);
    if (!is_together || to.is_variable)
        return address;
    const Type *pointer = pointer_type(&e->output->r, to.type->bare);
    const char *name = new_local(e, value_type_name(e->output, pointer, space));
    say(e, "%s = %s;", name, address);
    return name;
}

const char *write_call(Emitter *e, const Expr *call, const Place *to, bool is_wanted) {
    const Function *function = call->function;
    if (function->opencl_name)
        return write_intrinsic(e, call, is_wanted);
    const Printing *callee = callee_printing(e, call);
    bool is_together = callee->in_lockstep && e->printing->in_lockstep;
    const char **texts = write_arguments(e, call, is_together);
    Text list = NEW_TEXT(e->output->r.unit);
    if (to)
        text_add(&list, write_destination(e, call, *to, is_together));
    for (size_t i = 0; i < call->arguments.count; i++)
        text_join(&list, ", ", texts[i]);
    pass_hidden(e, callee, &list);
    return finish_call(e, call, TEXT(e, "%s(%s)", callee->name, text_string(&list)), is_wanted,
                       is_together);
}
