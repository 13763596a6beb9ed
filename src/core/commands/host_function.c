/* A host function in a queue's order. */
#include "core/commands/recording.h"
#include "core/commands/work.h"

typedef struct HostFunction {
    Work work;
    ag_plugin_command command;
} HostFunction;

static ag_status add_command(Sink sink, const Work *work) {
    if (sink.step)
        sink.step->needs_core = true;
    return sink_add(sink, &((const HostFunction *)work)->command);
}

ag_status ag_queue_call(ag_queue queue, void (*function)(void *user), void *user) {
    REQUIRE(function);
    HostFunction call = {
        {"host function", add_command, .moves_nothing = true},
        {sizeof(ag_plugin_command), AG_PLUGIN_CALL, .function = function, .user = user}};
    TRY(object_acquire(queue.id, is_recorder(queue) ? KIND_GRAPH : KIND_QUEUE, &call.work.target));
    const ag_plugin *plugin = call.work.target->context->plugin;
    return work_close(&call.work,
                      plugin->queue_call
                          ? AG_OK
                          : FAIL(AG_ERROR_UNSUPPORTED, "the backend %s can't queue a host function",
                                 plugin->name));
}
