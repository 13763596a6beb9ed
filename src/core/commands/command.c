#include "core/commands/command.h"

ag_status command_run(const Queue *queue, const ag_plugin_command *c, bool waits) {
    const ag_plugin *plugin = queue->object.context->plugin;
    if (c->verb == AG_PLUGIN_LAUNCH)
        return plugin->launch(queue->native, c->kernel, c->launch);
    if (c->verb == AG_PLUGIN_FILL)
        return plugin->fill(queue->native, c->to.place, c->size[0], c->pattern, c->pattern_bytes);
    if (c->verb == AG_PLUGIN_COPY_IMAGE)
        return plugin->copy_image(queue->native, c);
    if (c->verb == AG_PLUGIN_CALL)
        return plugin->queue_call(queue->native, c->function, c->user);
    if (command_is_box(c))
        return plugin->copy_box(queue->native, c);
    if (c->to.host)
        return plugin->read(queue->native, c->from.place, c->size[0], c->to.host, waits);
    if (c->from.host)
        return plugin->write(queue->native, c->to.place, c->size[0], c->from.host, waits);
    return plugin->copy(queue->native, c->to.place, c->from.place, c->size[0]);
}
