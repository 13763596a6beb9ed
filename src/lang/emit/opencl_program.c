/* Functions, kernels and the whole translated program in OpenCL C. */
#include "lang/c/parser.h"
#include "lang/emit/opencl.h"
#include "lang/stages.h"

#include <inttypes.h>

enum { MAX_INSTANCES = 16384 };

Instance *new_instance(Output *output) {
    static const Dialect dialect = {opencl_value, opencl_variable, opencl_name};
    Instance *instance = NEW(output->unit, Instance);
    instance->output = output;
    instance->emitter = (Emitter){.unit = output->unit,
                                  .dialect = &dialect,
                                  .body.text = NEW_TEXT(output->unit),
                                  .helpers = NEW_TEXT(output->unit)};
    return instance;
}

void use_shared(Instance *instance, const Variable *variable) {
    for (size_t i = 0; i < instance->shared.count; i++)
        if (instance->shared.items[i] == variable)
            return;
    PUSH(instance->emitter.unit, instance->shared, variable);
}

static void translate_body(Instance *instance) {
    analyse(instance);
    emit_statements(&instance->emitter, instance->definition->body->body);
    instance->is_finished = true;
}

static void finish(Instance *instance, const char *head, const char *prologue) {
    Writer *out = &instance->output->text;
    writer_move(out, instance->definition->name);
    text_printf(&out->text, "%s {%s%s", head, prologue, text_string(&instance->emitter.helpers));
    writer_directive(out, unit_format(instance->output->unit, "%s }",
                                      text_string(&instance->emitter.body.text)));
}

static const char *shared_pointer(Output *output, const Variable *variable) {
    return opencl_declaration(output, pointer_to(output->unit, variable->type), SPACE_NONE,
                              SPACE_LOCAL, variable->facts->name);
}

static const char *parameter_name(Unit *unit, const Variable *parameter, size_t index) {
    return parameter->name ? opencl_name(unit, parameter->name)
                           : unit_format(unit, "unused%zu", index);
}

static void define_function(Instance *instance) {
    Output *output = instance->output;
    Unit *unit = output->unit;
    const Parameters *parameters = instance->definition->parameters;
    Text list = NEW_TEXT(unit);
    translate_body(instance);
    for (size_t i = 0; i < parameters->list.count; i++)
        text_join(&list, ", ",
                  opencl_declaration(output, parameters->list.items[i]->type, SPACE_NONE,
                                     instance->arguments[i].points_to,
                                     parameter_name(unit, parameters->list.items[i], i)));
    for (size_t i = 0; i < instance->shared.count; i++)
        text_join(&list, ", ", shared_pointer(output, instance->shared.items[i]));
    if (instance->uses_dynamic_shared)
        text_join(&list, ", ", "__local ulong2 *dynamic_shared");
    const char *declarator =
        unit_format(unit, "%s(%s)", instance->name, list.length ? list.data : "void");
    const Type *result = value_type(unit, instance->definition->function->type->base);
    finish(
        instance,
        unit_format(unit, "static inline %s",
                    opencl_declaration(output, result, SPACE_NONE, instance->result, declarator)),
        "");
}

static bool takes(const Instance *instance, const Facts *arguments) {
    for (size_t i = 0; i < instance->definition->parameters->list.count; i++)
        if (instance->arguments[i].points_to != arguments[i].points_to ||
            instance->arguments[i].varies != arguments[i].varies)
            return false;
    return true;
}

Instance *instantiate(Output *output, const Function *function, const Facts *arguments,
                      const Token *at) {
    Unit *unit = output->unit;
    const char *name = spelling(function->name);
    if (!function->is_defined || function->is_kernel ||
        !output->tree->declarations.items[function->definition].body)
        fail_at(unit, at, "'%s' is not defined as a __device__ function", name);
    const Declaration *definition = &output->tree->declarations.items[function->definition];
    for (size_t i = 0; i < output->instances.count; i++) {
        Instance *known = output->instances.items[i];
        if (known->definition == definition && !known->is_finished)
            fail_at(unit, at, "'%s' is recursive, which OpenCL doesn't allow", name);
        if (known->definition == definition && takes(known, arguments))
            return known;
    }
    if (++output->depth > MAX_NESTING / 4 || output->instances.count == MAX_INSTANCES)
        fail_at(unit, at,
                "calls nest more than %d deep, or need more than %d versions of functions",
                MAX_NESTING / 4, MAX_INSTANCES);
    Instance *instance = new_instance(output);
    instance->definition = definition;
    instance->arguments = arguments;
    instance->name = unit_format(unit, "f%zu_%s", output->names++, name);
    PUSH(unit, output->instances, instance);
    define_function(instance);
    output->depth--;
    return instance;
}

typedef struct KernelHead {
    Text parameters, hidden, prologue;
} KernelHead;

/* Each arrives in a form that every OpenCL compiler takes: see native.c. */
static void receive(Output *output, const Variable *parameter, size_t index, KernelHead *head) {
    Unit *unit = output->unit;
    const Type *type = parameter->type;
    const char *carrier = unit_format(unit, "p%zu", index);
    const char *variable = opencl_declaration(output, type, SPACE_NONE, SPACE_GLOBAL,
                                              parameter_name(unit, parameter, index));
    if (type->kind == TYPE_POINTER) {
        text_join(&head->parameters, ", ",
                  unit_format(unit, "__global %schar *%s%s",
                              type->base->qualifiers.is_const ? "const " : "",
                              type->qualifiers.is_restrict ? "restrict " : "", carrier));
        text_printf(&head->hidden, ", ulong offset%zu", index);
        text_printf(&head->prologue, " %s = (__global void *)(%s + offset%zu);", variable, carrier,
                    index);
    } else if (type->kind == TYPE_RECORD) {
        uint64_t word = size_of(type) % 8 == 0 ? 8 : size_of(type) % 4 == 0 ? 4 : 1;
        const char *words = unit_format(unit, "struct words%zu", output->names++);
        writer_directive(&output->text, unit_format(unit, "%s { %s words[%" PRIu64 "]; };", words,
                                                    scalar_spelling(integer_of_size(word, false),
                                                                    AG_LANGUAGE_OPENCL_C),
                                                    size_of(type) / word));
        text_join(&head->parameters, ", ", unit_format(unit, "%s %s", words, carrier));
        text_printf(&head->prologue, " union { %s words; %s; } %s_ = {%s}; %s = %s_.value;", words,
                    opencl_declaration(output, type, SPACE_NONE, SPACE_NONE, "value"), carrier,
                    carrier, variable, carrier);
    } else {
        text_join(
            &head->parameters, ", ",
            unit_format(unit, "%s %s",
                        scalar_spelling(type->scalar == SCALAR_BOOL ? SCALAR_U8 : type->scalar,
                                        AG_LANGUAGE_OPENCL_C),
                        carrier));
        text_printf(&head->prologue, " %s = %s;", variable, carrier);
    }
}

static void define_kernel(Output *output, const Declaration *definition, Signature *signature) {
    Unit *unit = output->unit;
    const Parameters *parameters = definition->parameters;
    Facts *arguments = ARENA_ARRAY(&unit->arena, Facts, parameters->list.count);
    KernelHead head = {NEW_TEXT(unit), NEW_TEXT(unit), NEW_TEXT(unit)};
    for (size_t i = 0; i < parameters->list.count; i++) {
        arguments[i].points_to =
            parameters->list.items[i]->type->kind == TYPE_POINTER ? SPACE_GLOBAL : SPACE_NONE;
        receive(output, parameters->list.items[i], i, &head);
    }
    Instance *instance = new_instance(output);
    instance->definition = definition;
    instance->arguments = arguments;
    translate_body(instance);

    for (size_t i = 0; i < instance->shared.count; i++) {
        const Variable *variable = instance->shared.items[i];
        const char *storage = unit_format(unit, "%s_", variable->facts->name);
        /* CUDA code counts on this alignment when it casts an array to vectors. */
        text_printf(&head.prologue, " %s __attribute__((aligned(%" PRIu64 "))); %s = &%s;",
                    opencl_declaration(output, variable->type, SPACE_LOCAL, SPACE_GLOBAL, storage),
                    round_up(variable->alignment + !variable->alignment,
                             round_up(alignment_of(variable->type),
                                      variable->type->kind == TYPE_ARRAY ? 16 : 1)),
                    shared_pointer(output, variable), storage);
        signature->local_bytes += size_of(variable->type);
    }
    text_add(&head.parameters, text_string(&head.hidden));
    if (instance->uses_dynamic_shared)
        text_join(&head.parameters, ", ", "__local ulong2 *dynamic_shared");
    signature->local_use = instance->shared.count ? LOCAL_USE_FIXED : LOCAL_USE_NONE;
    signature->takes_shared = instance->uses_dynamic_shared;
    signature->symbol =
        unit_format(unit, "k%zu_%s", definition->function->overload_number, signature->name);
    if (definition->function->next_overload ||
        definition->name->symbol->binding->function != definition->function)
        signature->unusable = unit_format(
            unit, "%s is overloaded, so its name doesn't say which to launch", signature->name);
    finish(instance,
           unit_format(unit, "__kernel void %s(%s)", signature->symbol,
                       head.parameters.length ? head.parameters.data : "void"),
           text_string(&head.prologue));
}

const char *emit_cuda_as_opencl(Unit *unit, const Tree *tree, Translation *out) {
    Output output = {.unit = unit, .tree = tree, .text.text = NEW_TEXT(unit)};
    Signature *signature = out->kernels.items;
    writer_directive(&output.text, embedded_text("cuda_on_opencl/extensions.cl"));
    if (unit->request->desc->math == AG_MATH_STRICT || out->forbids_fusing)
        writer_directive(&output.text, "#pragma OPENCL FP_CONTRACT OFF");
    for (size_t i = 0; i < tree->declarations.count; i++)
        if (tree->declarations.items[i].body && tree->declarations.items[i].function->is_kernel)
            define_kernel(&output, &tree->declarations.items[i], signature++);
    return output.text.text.data;
}
