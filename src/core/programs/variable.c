/* CUDA C's __device__ and __constant__ variables. They are the driver's where it compiles that
 * language, and otherwise lie in hidden buffers of the program's. */
#include "core/commands/sink.h"
#include "core/programs/program.h"

static ag_status initialise(Program *program, const Translation *translation,
                            ag_plugin_queue *queue) {
    Context *context = program->object.context;
    Sink sink = {&(Queue){{.context = context}, {.queue = queue}}};
    for (Storage storage = 0; storage < STORAGE_COUNT; storage++) {
        uint64_t bytes = translation->storage_bytes[storage];
        TRY(buffer_new_unused(context, AG_BYTES, bytes, &program->storage[storage]));
        ag_plugin_command clear = fill_command(program->storage[storage]->place, bytes, "", 1);
        if (bytes)
            TRY(sink_add(sink, &clear));
    }
    for (const FirstValue *v = translation->first_values.items;
         v < LIST_END(translation->first_values); v++) {
        ag_plugin_command write = copy_command(
            (ag_plugin_side){place_after(program->storage[v->storage]->place, v->offset)},
            (ag_plugin_side){.host = (void *)v->data}, v->bytes);
        TRY(sink_add(sink, &write));
    }
    return context->plugin->queue_wait(queue);
}

/* It has a queue of its own, so that a build doesn't wait for the application's work. */
static ag_status create_storage(Program *program, const Translation *translation) {
    const Context *context = program->object.context;
    ag_plugin_queue *queue = NULL;
    TRY(context->plugin->queue_create(context->native, &queue));
    ag_status status = initialise(program, translation, queue);
    context->plugin->queue_destroy(queue);
    return status;
}

static ag_status locate(Program *program, const DeviceVariable *given, ProgramVariable *variable) {
    Context *context = program->object.context;
    if (!given->symbol) {
        variable->root = program->storage[given->storage];
        if (variable->root)
            object_retain(variable->root);
        return AG_OK;
    }
    ag_plugin_memory *memory = NULL;
    uint64_t argument = 0;
    ag_status status =
        context->plugin->program_variable(program->native, given->symbol, &memory, &argument);
    if (status) /* The compiler may leave out one that nothing uses. */
        return status == AG_ERROR_DRIVER ? AG_OK : status;
    return buffer_new_over(context, memory, argument, given->bytes, &variable->root);
}

ag_status variables_create(Program *program, const Translation *translation) {
    Context *context = program->object.context;
    size_t count = translation->variables.count;
    ag_param_info *infos = ARENA_ARRAY(&program->arena, ag_param_info, count);
    const ag_param_info **listed = ARENA_ARRAY(&program->arena, const ag_param_info *, count);
    program->variables = ARENA_ARRAY(&program->arena, ProgramVariable, count);
    if (!infos || !listed || !program->variables)
        return FAIL_MEMORY();
    program->info.variables = listed;
    program->info.variable_count = count;
    bool has_device = context->default_queue.id != 0;
    if (has_device && (translation->storage_bytes[0] || translation->storage_bytes[1]))
        TRY(context_note(context, create_storage(program, translation)));
    for (size_t i = 0; i < count; i++) {
        const DeviceVariable *given = &translation->variables.items[i];
        infos[i] = given->info;
        infos[i].struct_size = sizeof *infos;
        infos[i].name = program_keep(program, given->info.name);
        listed[i] = &infos[i];
        program->variables[i] = (ProgramVariable){NULL, given->offset, given->bytes};
        if (!infos[i].name)
            return FAIL_MEMORY();
        program_index(program, &program->variable_names, infos[i].name, i);
        program->has_variable_with_pointers |= may_hold_pointers(program, infos[i].type);
        if (has_device)
            TRY(context_note(context, locate(program, given, &program->variables[i])));
    }
    return name_index_sort(&program->variable_names) ? AG_OK : FAIL_MEMORY();
}

void variables_release(Program *program) {
    for (size_t i = 0; i < program->info.variable_count; i++)
        object_release(program->variables[i].root);
    for (Storage storage = 0; storage < STORAGE_COUNT; storage++)
        object_release(program->storage[storage]);
}

static ag_status view_variable(Program *program, size_t index, ag_buffer *buffer) {
    const ag_param_info *info = program->info.variables[index];
    const ProgramVariable *variable = &program->variables[index];
    if (!program->object.context->default_queue.id)
        return fail_no_device(program->object.context);
    if (!variable->root)
        return FAIL(AG_ERROR_UNSUPPORTED, "the compiler left the variable '%s' out", info->name);
    /* CUDA C's 3-vectors are not padded, so they show as their scalars. */
    ag_type type = ag_type_size(info->type) == info->size ? info->type : ag_type_scalar(info->type);
    return buffer_view(variable->root, variable->offset, variable->bytes / ag_type_size(type), type,
                       &program->object, buffer);
}

static ag_status find_variable(Program *program, const char *name, ag_buffer *buffer) {
    const ag_program_info *info = &program->info;
    size_t index = 0;
    if (name_index_find(&program->variable_names, name, &index))
        return view_variable(program, index, buffer);
    Text why = {0};
    text_printf(
        &why, "the program has no variable named '%s'; %s", name,
        info->variable_count
            ? "its variables are: "
            : "only CUDA C's __device__ and __constant__ ones that aren't const have names");
    for (size_t i = 0; i < info->variable_count; i++)
        text_printf(&why, "%s%s", i ? ", " : "", info->variables[i]->name);
    return error_take(AG_ERROR_NAME, &why);
}

ag_status ag_program_variable(ag_program program, const char *name, ag_buffer *buffer) {
    REQUIRE(buffer);
    *buffer = (ag_buffer){0};
    REQUIRE(name);
    Program *self = NULL;
    TRY(object_acquire(program.id, KIND_PROGRAM, &self));
    ag_status status = find_variable(self, name, buffer);
    object_release(self);
    return status;
}
