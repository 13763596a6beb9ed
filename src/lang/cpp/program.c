/* Finds a source's kernels and variables, and has each kernel translated or refused on its own. */
#include "lang/cpp/program.h"

#include "lang/cpp/expressions/expressions.h"
#include "lang/cpp/opencl/opencl.h"
#include "lang/instances.h"

typedef struct Kernel {
    Signature signature;
    Pending *pending;      /* of a plain kernel; or else: */
    const Token *instance; /* its name with the arguments */
    Function *function;
    Output *output;
} Kernel;

typedef LIST(Kernel) Kernels;

/* ---- Kernels -------------------------------------------------------------------------------- */

static void read_plain_kernel(Reader *r, void *user) {
    Kernel *kernel = user;
    read_pending(r, kernel->pending);
    if (kernel->pending->progress.error)
        fail_again(r, kernel->pending->progress.error);
    kernel->function = kernel->pending->function;
    if (kernel->function)
        find_definition_of(r, kernel->function);
}

static void read_instance(Reader *outer, void *user) {
    Kernel *kernel = user;
    Reader r = reader_at(outer, kernel->instance, outer->world->global);
    Id id = read_id(&r);
    if (!id.found.count)
        fail_undeclared(&r, &id);
    kernel->function = r.next->kind == TOKEN_END ? overload_of_type(&r, &id, NULL) : NULL;
    for (size_t i = 0; i < id.found.count && !kernel->function; i++)
        if (id.found.items[i]->kind == ENTITY_PENDING)
            fail_again(&r, id.found.items[i]->pending->progress.error);
    if (!kernel->function || !(kernel->function->marks & MARK_KERNEL))
        reject(&r, id.at, "these arguments suit no template kernel '%s', or several",
               id.symbol->text);
}

/* Of several kernels with one name, the first is listed and can't be launched. */
static void add_kernel(Reader *r, Kernels *kernels, Kernel kernel) {
    Signature *signature = &kernel.signature;
    signature->refusal = catch_step(r, kernel.pending ? read_plain_kernel : read_instance, &kernel);
    if (kernel.pending && (signature->refusal ? !(kernel.pending->marks & MARK_BODY)
                                              : !kernel.function || !kernel.function->definition))
        return;
    void **entry = table_entry(r, intern_string(r->unit, signature->name), kernels);
    Kernel *namesake = *entry ? &kernels->items[(size_t)*entry - 1] : NULL;
    if (namesake && (namesake->function != kernel.function || !kernel.function))
        namesake->signature.unusable = unit_format(
            r->unit, "%s is overloaded, so its name doesn't say which to launch", signature->name);
    if (namesake)
        return;
    *entry = (void *)(kernels->count + 1);
    if (!signature->refusal)
        read_reached(r, kernel.function);
    ADD(r, *kernels, kernel);
}

static Kernels read_kernels(Reader *r, Instances instances) {
    const World *world = r->world;
    Kernels kernels = {0};
    for (size_t i = 0; i < world->file_scope.count; i++) {
        Pending *pending = world->file_scope.items[i];
        if (!(pending->marks & MARK_KERNEL) ||
            pending->marks & (MARK_TEMPLATE | MARK_SPECIALISATION) || !pending->name)
            continue;
        Text name = NEW_TEXT(r->unit);
        for (const Token *token = pending->name_start; token <= pending->name; token++)
            text_add(&name, spelling(token));
        add_kernel(r, &kernels,
                   (Kernel){{spell_within(r->unit, pending->scope, name.data)}, pending});
    }
    const Token *next = world->tokens;
    for (size_t i = 0; i < instances.count; i++) {
        while (next++->kind != TOKEN_END) {
        }
        add_kernel(r, &kernels, (Kernel){{instances.items[i].name}, .instance = next});
    }
    return kernels;
}

static void translate_kernel(Reader *r, void *user) {
    Kernel *kernel = user;
    r->next = kernel->function->at;
    kernel->signature.is_child = table_find(r, &r->world->child_kernels, kernel->function->symbol);
    check_reached(r, kernel->function);
    describe_parameters(r, kernel->function, &kernel->signature);
    write_kernel(kernel->output, kernel->function, &kernel->signature);
}

/* ---- Variables ------------------------------------------------------------------------------ */

typedef struct Naming {
    Output *output;
    Variable *variable;
} Naming;

/* The host can reach one whether or not a kernel uses it. */
static void name_variable(Reader *r, void *user) {
    const Naming *naming = user;
    Variable *variable = naming->variable;
    if ((variable->residence != IN_CONSTANT && variable->residence != IN_GLOBAL) ||
        !variable->name || variable->storing || !variable->is_defined)
        return;
    if (has_addresses(r, variable)) {
        warn_at(r->unit, variable->at,
                "on OpenCL the host can't reach '%s', since it has a pointer in its initialiser",
                variable->name);
        return;
    }
    check_variable(r, variable->at, variable);
    DeviceVariable named = {describe_object(r, variable->type), bytes_of_type(variable->type)};
    named.info.name = spell_within(r->unit, variable->scope, variable->name);
    named.info.is_const = variable->residence == IN_CONSTANT;
    store_named_variable(naming->output, variable, &named);
}

static void name_variables(Reader *r, Output *output) {
    for (size_t i = 0; i < r->world->file_scope.count; i++) {
        Pending *pending = r->world->file_scope.items[i];
        if (!(pending->marks & (MARK_DEVICE | MARK_CONSTANT)) || !pending->name ||
            is_built_in(pending->first) ||
            pending->marks & (MARK_BODY | MARK_TEMPLATE | MARK_SPECIALISATION | MARK_FUNCTION))
            continue;
        read_pending(r, pending);
        const char *error = pending->progress.error;
        for (size_t v = 0; v < pending->variables.count && !error; v++)
            error = catch_step(r, name_variable, &(Naming){output, pending->variables.items[v]});
        if (error)
            warn_at(r->unit, pending->name, "the variable '%s' is left out, since %s",
                    spelling(pending->name), without_position(error));
    }
}

/* ---- The whole ------------------------------------------------------------------------------ */

const char *translate_cuda(Unit *unit, Tokens tokens, DescribedTypes described, Translation *out) {
    Instances instances = find_instances(unit, &tokens);
    Reader r = reader_start(unit, tokens, instances);
    const World *world = r.world;
    outline_scope(&r);
    r.next = world->tokens;
    for (size_t i = 0; i < world->file_scope.count; i++)
        if (world->file_scope.items[i]->marks & MARK_ASSERTION &&
            !is_built_in(world->file_scope.items[i]->first))
            check_assertion(&r, world->file_scope.items[i]);
    list_records(&r, described, out);
    Output *output = output_start(&r, out);
    name_variables(&r, output);
    Kernels kernels = read_kernels(&r, instances);
    finish_reaching(&r);
    for (Kernel *kernel = kernels.items; kernel < LIST_END(kernels); kernel++) {
        Signature *signature = &kernel->signature;
        kernel->output = output;
        if (!signature->refusal)
            signature->refusal = catch_step(&r, translate_kernel, kernel);
        PUSH(unit, out->kernels,
             signature->refusal ? (Signature){signature->name, .refusal = signature->refusal}
                                : *signature);
    }
    return output_finish(output);
}
