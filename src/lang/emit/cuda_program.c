/* Statements, functions and the whole translated program. */
#include "base/numbers.h"
#include "lang/emit/carrier.h"
#include "lang/emit/cuda.h"
#include "lang/library.h"
#include "lang/stages.h"

#include <inttypes.h>

/* NVRTC lets no goto pass the initialiser of a struct or a vector. So the variable has none, and is
 * copied from one that has, in a block of its own. */
static void emit_bypassable(Emitter *e, const Variable *variable) {
    const char *type = cuda_type(e->unit, as_member(e->unit, variable->type));
    const char *name = cuda_name(e->unit, variable->name);
    text_printf(&e->body.text, "%s %s; { %s __initial = ", type, name, type);
    emit_initializer(e, variable->init);
    text_printf(&e->body.text, "; ::memcpy(&%s, &__initial, sizeof __initial); }", name);
}

void emit_variable(Emitter *e, const Variable *variable) {
    const Type *type = variable->type;
    Space space = type->qualifiers.space;
    bool is_constant =
        space == SPACE_CONSTANT || (variable->at_file_scope && type->qualifiers.is_const);
    uint64_t alignment =
        larger(variable->alignment, larger(alignment_of(type), natural_alignment(type)));
    /* Code that casts a local or constant array or struct to vectors relies on the alignment that
     * drivers give it. */
    if ((type->kind == TYPE_ARRAY || type->kind == TYPE_RECORD) &&
        (space == SPACE_LOCAL || is_constant) && alignment < 16)
        alignment = 16;
    if (variable->alignment || type->alignment || element_of(type)->alignment ||
        alignment != alignment_of(type))
        text_printf(&e->body.text, "alignas(%" PRIu64 ") ", alignment);
    put(e, is_constant               ? "static __constant__ "
           : variable->at_file_scope ? "static __device__ "
           : space == SPACE_LOCAL    ? "__shared__ "
                                     : "");
    /* Published kernels leave a lane unset and multiply it by 0, of which NVRTC would make a NaN.
     */
    bool starts_as_zero = type->qualifiers.is_const || type->kind == TYPE_VECTOR;
    bool is_set = variable->init || is_constant || (starts_as_zero && space != SPACE_LOCAL);
    if (is_set && e->has_goto && !is_constant && is_aggregate(element_of(type))) {
        emit_bypassable(e, variable);
        return;
    }
    /* NVRTC 13 takes a const pointer into constant memory for null. */
    bool hides_const = is_constant && holds_pointer(type) && !type->qualifiers.is_volatile;
    text_printf(&e->body.text, "%s %s",
                cuda_type(e->unit, hides_const ? as_member(e->unit, type) : type),
                cuda_name(e->unit, variable->name));
    if (is_set) {
        bool in_function = e->in_function;
        e->in_function = in_function && !is_constant;
        put(e, " = ");
        emit_initializer(e, variable->init);
        e->in_function = in_function;
    }
    put(e, ";");
}

static const char *parameter_name(Emitter *e, const Variable *parameter) {
    return parameter->name ? cuda_name(e->unit, parameter->name) : "";
}

static const char *parameter_type(Emitter *e, const Function *function, const Variable *parameter,
                                  bool is_launched) {
    return unit_format(e->unit, "%s%s", cuda_type(e->unit, parameter->type),
                       keeps_restrict(function, parameter->type, is_launched) ? " __restrict__"
                                                                              : "");
}

static void emit_body(Emitter *e, const Declaration *declaration, const char *prologue) {
    Writer outer = e->body;
    e->in_function = true;
    e->has_goto = declaration->function->has_goto;
    e->temporaries = e->body.text = NEW_TEXT(e->unit);
    put(e, " "); /* A writer takes an empty text for the start of a line. */
    emit_statements(e, declaration->body->body);
    text_printf(&outer.text, " {%s%s%s }", text_string(&e->temporaries), prologue,
                e->body.text.data);
    e->body.text = outer.text;
    e->in_function = e->has_goto = false;
}

/* Libraries of kernels have many functions that a program doesn't use, and those may call others
 * that it doesn't define. */
static void find_reached_functions(Unit *unit, const Tree *tree) {
    LIST(const Function *) pending = {0};
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++)
        if (d->body && d->function->is_kernel)
            PUSH(unit, pending, d->function);
    for (size_t next = 0; next < pending.count; next++) {
        Exprs calls = pending.items[next]->calls;
        for (size_t i = 0; i < calls.count; i++) {
            Function *callee = calls.items[i]->function;
            if (!callee->reached_by) {
                callee->reached_by = calls.items[i]->token;
                PUSH(unit, pending, callee);
            }
        }
    }
}

/* Any function may ask where its work-item is, so each one is handed the grid. */
static void emit_function(Emitter *e, const Declaration *declaration) {
    const Function *function = declaration->function;
    if (!function->reached_by)
        return;
    if (!function->is_defined)
        fail_at(e->unit, function->reached_by, "'%s' is declared, but never defined",
                spelling(function->name));
    move_to(e, declaration->name);
    text_printf(&e->body.text, "static __device__ inline %s %s(const __cl_grid &__grid",
                cuda_value_type(e->unit, function->type->base),
                cuda_function_name(e->unit, function));
    for (size_t i = 0; i < declaration->parameters->list.count; i++) {
        const Variable *parameter = declaration->parameters->list.items[i];
        text_printf(&e->body.text, ", %s %s", parameter_type(e, function, parameter, false),
                    parameter_name(e, parameter));
    }
    put(e, declaration->body ? ")" : ");");
    if (declaration->body)
        emit_body(e, declaration, "");
}

static void emit_kernel(Emitter *e, const Declaration *declaration) {
    const uint64_t *group = declaration->function->required_group;
    Signature *signature = declaration->function->signature;
    bool uses_grid = declaration->function->uses & USES_POSITION;
    list_slots(e->unit, signature, (HiddenNeeds){.grid = uses_grid});
    Text prologue = NEW_TEXT(e->unit);
    move_to(e, declaration->name);
    put(e, "__global__ void ");
    if (group[0] && group[0] * group[1] <= 1024 && group[0] * group[1] * group[2] <= 1024)
        text_printf(&e->body.text, "__launch_bounds__(%" PRIu64 ") ",
                    group[0] * group[1] * group[2]);
    text_printf(&e->body.text, "%s(", cuda_name(e->unit, declaration->name));
    for (size_t i = 0; i < declaration->parameters->list.count; i++) {
        const Variable *parameter = declaration->parameters->list.items[i];
        const char *type = parameter_type(e, declaration->function, parameter, true);
        if (parameter->type->kind == TYPE_RECORD && parameter->type->record->has_packing)
            type = unit_format(e->unit, "%s__cl_aligned<%s>::type",
                               parameter->type->qualifiers.is_const ? "const " : "",
                               cuda_value_type(e->unit, parameter->type));
        if (is_image(parameter->type))
            type =
                unit_format(e->unit, "__cl_in_place %s", cuda_image_type(e->unit, parameter->type));
        if (signature->slots.items[i].kind != SLOT_LOCAL_OFFSET) {
            text_printf(&e->body.text, "%s%s %s", i ? ", " : "", type,
                        parameter_name(e, parameter));
            continue;
        }
        text_printf(&e->body.text, "%sunsigned __l%zu", i ? ", " : "", i);
        if (parameter->name)
            text_printf(&prologue, " %s %s = (%s)(__cl_local_memory + __l%zu);", type,
                        parameter_name(e, parameter), cuda_value_type(e->unit, parameter->type), i);
    }
    if (signature->can_pad)
        text_add(&prologue, " if (__cl_is_padding(__grid)) return;");
    else if (can_ungroup(e->unit, declaration))
        text_add(&prologue, " " SKIP_PADDING);
    /* A kernel that starts early then has its arguments in the cache by the end of its wait. */
    text_add(&prologue, " " AWAIT_EARLIER);
    add_hidden_parameters(e->unit, signature, false, &e->body.text, NULL);
    if (!uses_grid)
        text_add(&prologue, " const __cl_grid __grid = {};");
    put(e, ")");
    emit_body(e, declaration, text_string(&prologue));
}

/* They come before all functions, since one may use them through an `extern` declaration. */
static void emit_file_variables(Emitter *e, const Tree *tree) {
    for (const Declaration *d = tree->declarations.items; d < LIST_END(tree->declarations); d++) {
        if (d->variable) {
            move_to(e, d->name);
            emit_variable(e, d->variable);
        }
    }
}

const char *emit_opencl_as_cuda(Unit *unit, const Tree *tree, Translation *out) {
    Emitter emitter = {.unit = unit,
                       .body.text = NEW_TEXT(unit),
                       .helpers = NEW_TEXT(unit),
                       .has_assembly = tree->has_assembly};
    Signature *signature = out->kernels.items;
    find_reached_functions(unit, tree);
    emit_file_variables(&emitter, tree);
    for (size_t i = 0; i < tree->declarations.count; i++) {
        const Declaration *declaration = &tree->declarations.items[i];
        if (declaration->variable)
            continue;
        emit_function(&emitter, declaration);
        if (declaration->body && declaration->function->is_kernel) {
            emit_kernel(&emitter, declaration);
            signature->can_go_in_parts = true;
            signature->expression =
                unit_format(unit, "&opencl_c::%s", cuda_name(unit, declaration->name));
            PUSH(unit, out->expressions, signature->expression);
            signature++;
        }
    }
    /* The namespace lets the program use names that CUDA has too, such as min or dim3. */
    Writer program = {.text = NEW_TEXT(unit)};
    writer_directive(&program, "namespace opencl_c {");
    declare_records(unit, tree, &program);
    writer_section(&program, "<anygpu vector operations>");
    text_add(&program.text, text_string(&emitter.helpers));
    text_add(&program.text, text_string(&emitter.body.text));
    writer_directive(&program, "}");

    Writer whole = {.text = NEW_TEXT(unit)};
    writer_section(&whole, "<anygpu prelude>");
    if ((out->forbids_fusing || unit->request->desc->math == AG_MATH_STRICT) &&
        strstr(program.text.data, "__cl_f16_"))
        writer_directive(&whole, "#define __CL_NEVER_FUSES");
    if (unit->request->desc->math == AG_MATH_FAST)
        writer_directive(&whole, "#define __CL_FAST_MATH");
    add_prelude(unit, program.text.data, &whole.text);
    text_add(&whole.text, program.text.data);
    return whole.text.data;
}
