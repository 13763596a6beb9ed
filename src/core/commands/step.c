#include "core/commands/step.h"

#include "types/type.h"

#include <stdlib.h>

enum { VALUE_ALIGNMENT = 16 };

Step *step_new(Context *context, const char *name, uint64_t bytes) {
    Step *step = malloc(sizeof *step);
    if (step)
        *step = (Step){context, name, bytes};
    return step;
}

void step_free(Step *step) {
    if (!step)
        return;
    for (Recorded *recorded = step->first, *next; recorded; recorded = next) {
        next = recorded->next;
        free(recorded);
    }
    for (size_t i = 0; i < step->kept_count; i++)
        object_release(step->kept[i]);
    free(step->kept);
    free(step->reaches);
    free(step);
}

static size_t values_start(size_t count) {
    return round_up(sizeof(Recorded) + count * (sizeof(void *) + sizeof(size_t)), VALUE_ALIGNMENT);
}

static void copy_launch(Recorded *recorded, const ag_plugin_launch *launch, size_t count) {
    char *at = (char *)recorded + values_start(count);
    recorded->command.launch = &recorded->launch;
    recorded->launch = *launch;
    recorded->launch.values = recorded->values;
    recorded->launch.sizes =
        memcpy(recorded->values + count, launch->sizes, count * sizeof(size_t));
    for (size_t i = 0; i < count; i++) {
        recorded->values[i] =
            launch->values[i] ? memcpy(at, launch->values[i], launch->sizes[i]) : NULL;
        at += launch->values[i] ? round_up(launch->sizes[i], VALUE_ALIGNMENT) : 0;
    }
}

ag_status step_add(Step *step, const ag_plugin_command *command) {
    const ag_plugin_launch *launch = command->launch;
    size_t count = launch ? step->arg_count : 0;
    size_t bytes = values_start(count);
    for (size_t i = 0; i < count; i++)
        bytes += launch->values[i] ? round_up(launch->sizes[i], VALUE_ALIGNMENT) : 0;
    Recorded *recorded = malloc(bytes);
    if (!recorded)
        return FAIL_MEMORY();
    recorded->next = NULL;
    recorded->command = *command;
    if (launch)
        copy_launch(recorded, launch, count);
    *(step->last ? &step->last->next : &step->first) = recorded;
    step->last = recorded;
    return AG_OK;
}

ag_status step_keep(Step *step, void *object) {
    enum { GROWTH = 8 };
    if (!object)
        return AG_OK;
    if (step->kept_count % GROWTH == 0) {
        void **grown = realloc(step->kept, (step->kept_count + GROWTH) * sizeof *grown);
        if (!grown)
            return FAIL_MEMORY();
        step->kept = grown;
    }
    if (!object_try_retain(object))
        return FAIL(AG_ERROR_ARGUMENT, "%s: a buffer or an image was destroyed during the call",
                    step->name);
    step->kept[step->kept_count++] = object;
    return AG_OK;
}
