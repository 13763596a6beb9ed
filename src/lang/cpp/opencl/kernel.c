/* A kernel's head: it takes the arguments that slots.h lists, and declares the local memory. */
#include "lang/cpp/opencl/emitter.h"
#include "lang/emit/carrier.h"

#include <inttypes.h>

typedef struct Head {
    Signature *signature;
    Text parameters, prologue;
    size_t buffer_count;
} Head;

static void receive(Emitter *e, Variable *parameter, size_t index, Head *head) {
    Output *output = e->output;
    Unit *unit = output->r.unit;
    const Type *type = parameter->type;
    const char *variable = variable_place(e, parameter).text;
    const char *carrier;
    if (is_data_pointer(type)) {
        carrier = TEXT(e, "__global %schar *%s", type->base->cv & CV_CONST ? "const " : "",
                       keeps_restrict(e, parameter, SPACE_GLOBAL) ? "restrict" : "");
        text_printf(
            &head->prologue, " %s = (%s)(p%zu + __ag.words[%zu]);", variable,
            value_type_name(output, type, space_in(output, e->version, parameter->storing->node)),
            index, head->buffer_count++);
    } else if (type->kind == TYPE_RECORD) {
        const char *value = object_type(output, type);
        writer_directive(&output->text, "");
        carrier = struct_carrier(unit, bytes_of_type(type), &output->text.text);
        text_printf(&head->prologue, " union { %s words; %s value; } p%zu_ = {p%zu};", carrier,
                    value, index, index);
        mend_pointers(head->signature, index, TEXT(e, "p%zu_", index), &head->prologue);
        text_printf(&head->prologue, " %s = p%zu_.value;", variable, index);
    } else {
        carrier = is_bool(type) ? "uchar" : object_type(output, type);
        text_printf(&head->prologue, " %s = p%zu;", variable, index);
    }
    text_join(&head->parameters, ", ", TEXT(e, "%s p%zu", carrier, index));
}

static void declare_shared(Emitter *e, Head *head) {
    const Printing *printing = e->printing;
    for (size_t i = 0; i < printing->shared.count; i++) {
        Variable *variable = printing->shared.items[i];
        const char *name = variable->storing->name;
        text_printf(&head->prologue,
                    " __local %s %s_ __attribute__((aligned(%" PRIu64
                    "))); %s = __AG_LOCAL_ADDRESS(&%s_);",
                    object_type(e->output, variable->type), name, variable_alignment(variable),
                    shared_pointer(e->output, variable), name);
        head->signature->local_bytes += bytes_of_type(variable->type);
    }
    if (printing->uses[HIDDEN_SCRATCH])
        text_add(&head->prologue, " __CL_DECLARE_SCRATCH");
    head->signature->local_use =
        printing->shared.count || printing->shares_values ? LOCAL_USE_FIXED : LOCAL_USE_NONE;
}

/* A kernel for newer cards often has its whole body inside an #if, which takes three lines. */
static void warn_if_emptied(Unit *unit, const Function *kernel) {
    const Token *open = kernel->definition;
    if (open && is(open + 1, "}") && open[1].line > open->line + 3)
        warn_at(
            unit, kernel->at,
            "'%s' does nothing; if an #if left its body out, note that __CUDA_ARCH__ is 600 on OpenCL",
            kernel->symbol->text);
}

void write_kernel(Output *output, Function *kernel, Signature *signature) {
    Unit *unit = output->r.unit;
    output->r.next = kernel->at;
    warn_if_emptied(unit, kernel);
    const ImagePlan *images = plan_images(&output->r, kernel, signature);
    Emitter e = write_body(output, kernel_version(output, kernel, images), false);
    const Printing *printing = e.printing;
    const bool *uses = printing->uses;
    Head head = {signature, NEW_TEXT(unit), NEW_TEXT(unit)};
    list_slots(unit, signature,
               (HiddenNeeds){{uses[HIDDEN_CONSTANTS], uses[HIDDEN_GLOBALS]},
                             .dynamic_shared = uses[HIDDEN_DYNAMIC_SHARED]});
    for (size_t i = 0; i < kernel->inputs.count; i++)
        receive(&e, kernel->inputs.items[i], i, &head);
    declare_object_numbers(&e, signature, &head.prologue);
    declare_shared(&e, &head);
    signature->symbol = printing->name;
    signature->can_require_group = true;
    signature->can_ungroup =
        !printing->has_company && !printing->shared.count && !uses[HIDDEN_DYNAMIC_SHARED];
    text_add(&head.prologue, signature->can_ungroup  ? " " SKIP_PADDING
                             : printing->in_lockstep ? " int skip = 0;"
                                                     : "");
    if (!signature->can_ungroup)
        text_add(&head.prologue, " __AG_PART_WAYS;");
    writer_directive(&output->text, "");
    add_hidden_parameters(unit, signature, e.version->constants_are_global, &head.parameters,
                          &output->text.text);
    writer_directive(&output->text,
                     TEXT(&e, "#if !defined " TAILORED_MACRO " || defined " TAILORED_MACRO "%s",
                          signature->symbol));
    finish_function(&e,
                    TEXT(&e, "__kernel " GROUP_ATTRIBUTE " void %s(%s)", signature->symbol,
                         head.parameters.length ? head.parameters.data : "void"),
                    text_string(&head.prologue));
    writer_directive(&output->text, "#endif");
}
