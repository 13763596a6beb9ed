#include "core/commands/command.h"

ag_status command_run(Queue *queue, const ag_plugin_command *command, bool waits) {
    if (gatherer_is_on(&queue->gatherer) && command_is_light(command) && !command->to.host &&
        !command->from.host)
        return gatherer_run(&queue->gatherer, command);
    return plugin_run(queue->object.context->plugin, queue_native(queue), command, waits);
}
