/* For the checked mode: a program whose kernels test their subscripts. See lang/subscripts.h. */
#include "core/programs/kernel.h"

ag_status subscripts_keep(Program *program, const Translation *translation) {
    size_t count = translation->subscripts.count;
    Subscript *kept = ARENA_ARRAY(&program->arena, Subscript, count);
    if (!kept)
        return FAIL_MEMORY();
    for (size_t i = 0; i < count; i++) {
        const Subscript *given = &translation->subscripts.items[i];
        kept[i] = (Subscript){program_keep(program, given->parameter),
                              program_keep(program, given->file), given->line, given->access};
        if (!kept[i].parameter || !kept[i].file)
            return FAIL_MEMORY();
    }
    program->subscripts = kept;
    program->subscript_count = count;
    return buffer_new_unused(program->object.context, AG_BYTES, count * sizeof(SubscriptRecord),
                             &program->records);
}

void kernel_hide_records(Kernel *kernel) {
    size_t count = kernel->args.param_count;
    if (!count || !equal(kernel->info.params[count - 1]->name, RECORDS_PARAMETER))
        return;
    kernel->args.params[count - 1].value.word = kernel->program->records->argument;
    kernel->args.param_count = kernel->info.param_count = count - 1;
    kernel->traits.tests_subscripts = true;
}

/* The tests cost registers and a parameter, which a kernel may not have to spare. */
static bool is_as_capable(const Kernel *tested, const Kernel *plain) {
    return tested && plain && equal(tested->info.name, plain->info.name) &&
           (plain->unusable ||
            (!tested->unusable && tested->info.param_count == plain->info.param_count &&
             tested->info.max_group_items >= plain->info.max_group_items));
}

bool program_can_stand_in(const Context *context, ag_program tested, ag_program plain) {
    uint64_t owner = context_id(context);
    if (context_lock(context))
        return false;
    const Program *a = object_find(owner, tested.id, KIND_PROGRAM);
    const Program *b = object_find(owner, plain.id, KIND_PROGRAM);
    bool can = a && b && a->info.kernel_count == b->info.kernel_count;
    for (size_t i = 0; can && i < a->info.kernel_count; i++)
        can = is_as_capable(object_find(owner, a->kernels[i].id, KIND_KERNEL),
                            object_find(owner, b->kernels[i].id, KIND_KERNEL));
    context_unlock(context);
    return can;
}
