/* The variables of CUDA C that are not a thread's own. OpenCL C 1.2 has no file-scope ones that can
 * change, so those lie in two buffers, one constant and one global, which kernels get unasked. */
#include "lang/emit/opencl.h"
#include "lang/stages.h"

#include <inttypes.h>

enum { CONSTANT_BYTES = 64 << 10 }; /* CUDA's limit, and the least that OpenCL promises */

static const char *hoisted_name(Output *output, const Variable *variable) {
    const char *name = spelling(variable->name);
    return unit_format(output->unit, "v%zu_%s", output->names++, is_identifier(name) ? name : "");
}

static bool is_zero(const Init *init) {
    for (size_t i = 0; init && i < init->children.count; i++)
        if (!is_zero(init->children.items[i]))
            return false;
    const Expr *value = init ? init->value : NULL;
    while (value && value->type->kind == TYPE_POINTER &&
           (value->kind == EXPR_CAST || value->kind == EXPR_PARENS))
        value = value->first;
    return !value || ((value->is_constant || value->is_constant_float) && !value->value);
}

/* Writes the initial value as a constant at file scope, and returns its name. */
static const char *define_constant(Output *output, const Variable *variable) {
    if (holds_pointer(variable->type))
        fail_at(output->unit, variable->name,
                "'%s' has a pointer in its initialiser, which can't be translated to OpenCL",
                spelling(variable->name));
    const char *name = hoisted_name(output, variable);
    Instance *instance = new_instance(output);
    Emitter *e = &instance->emitter;
    move_to(e, variable->name);
    text_printf(&e->body.text, "%s __attribute__((aligned(16))) = ",
                opencl_declaration(output, variable->type, SPACE_CONSTANT, SPACE_NONE, name));
    opencl_initializer(e, variable->init ? variable->init : &(Init){.type = variable->type});
    put(e, ";");
    writer_directive(&output->text, e->body.text.data);
    return name;
}

static Storage storage_of(const Variable *variable) {
    return variable->space == SPACE_CONSTANT ? STORAGE_CONSTANT : STORAGE_GLOBAL;
}

/* Returns its offset. */
static uint64_t store(Output *output, const Variable *variable) {
    Unit *unit = output->unit;
    Storage storage = storage_of(variable);
    const char *base = hidden_parameters[storage].name;
    uint64_t *end = &output->translation->storage_bytes[storage];
    uint64_t bytes = size_of(variable->type);
    uint64_t offset = round_up(*end, storage_alignment(variable));
    *end = offset + bytes;
    if (storage == STORAGE_CONSTANT && *end > CONSTANT_BYTES)
        fail_at(unit, variable->name, "the __constant__ variables pass the limit of %d bytes",
                CONSTANT_BYTES);
    facts_of(unit, variable)->name =
        unit_format(unit, "((%s)(%s + %" PRIu64 "))",
                    opencl_declaration(output, pointer_to(unit, variable->type), SPACE_NONE,
                                       variable->space, ""),
                    base, offset);
    if (!is_zero(variable->init)) {
        const char *value = define_constant(output, variable);
        text_printf(&output->initialiser,
                    "for (ulong i = 0; i < %" PRIu64 "; i++) %s[%" PRIu64
                    " + i] = ((__constant char *)&%s)[i];\n",
                    bytes, base, offset, value);
    }
    return offset;
}

uint64_t storage_alignment(const Variable *variable) {
    /* CUDA code counts on this much when it casts an array to vectors. */
    uint64_t least = variable->type->kind == TYPE_ARRAY ? 16 : 1;
    return round_up(variable->alignment + !variable->alignment,
                    round_up(alignment_of(variable->type), least));
}

void store_named_variables(Output *output) {
    Unit *unit = output->unit;
    for (size_t i = 0; i < output->tree->declarations.count; i++) {
        const Variable *variable = output->tree->declarations.items[i].variable;
        if (!variable || variable->is_fixed || variable->space == SPACE_LOCAL ||
            !variable->is_for_device)
            continue;
        DeviceVariable named = {describe_elements(unit, variable->type), size_of(variable->type),
                                NULL, storage_of(variable), store(output, variable)};
        named.info.name = qualified_name(unit, variable->name);
        named.info.is_const = variable->is_in_constant_memory;
        PUSH(unit, output->translation->variables, named);
    }
}

void emit_outer_variable(Instance *instance, const Variable *variable) {
    Output *output = instance->output;
    Text *out = &instance->emitter.body.text;
    Facts *facts = facts_of(output->unit, variable);
    if (variable->is_fixed && variable->space == SPACE_CONSTANT) {
        facts->name = facts->name ? facts->name : define_constant(output, variable);
        text_add(out, facts->name);
        return;
    }
    if (variable->type->is_unbounded) {
        instance->uses[HIDDEN_DYNAMIC_SHARED] = true;
        text_printf(out, "((%s)dynamic_shared)",
                    opencl_declaration(output, value_type(output->unit, variable->type), SPACE_NONE,
                                       SPACE_LOCAL, ""));
        return;
    }
    if (variable->space == SPACE_LOCAL) {
        facts->name = facts->name ? facts->name : hoisted_name(output, variable);
        use_shared(instance, variable);
    } else {
        if (!facts->name)
            store(output, variable);
        instance->uses[storage_of(variable)] = true;
    }
    text_printf(out, "(*%s)", facts->name);
}

void define_initialiser(Output *output) {
    if (!output->initialiser.length)
        return;
    output->translation->initialiser = "initialise";
    writer_section(&output->text, "<anygpu initialiser>");
    text_printf(
        &output->text.text,
        "__kernel void initialise(__global char *constants, __global char *globals) {\n%s}\n",
        output->initialiser.data);
}
