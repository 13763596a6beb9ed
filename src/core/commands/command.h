/* A command is one piece of queued work as data: a launch, a copy, a fill or a host function. */
#ifndef CORE_COMMANDS_COMMAND_H
#define CORE_COMMANDS_COMMAND_H

#include "core/queues/context.h"

static inline ag_plugin_place place_after(ag_plugin_place place, uint64_t bytes) {
    place.offset += bytes;
    return place;
}

static inline ag_plugin_command copy_command(ag_plugin_side to, ag_plugin_side from,
                                             uint64_t bytes) {
    return (ag_plugin_command){
        sizeof(ag_plugin_command), AG_PLUGIN_COPY, .to = to, from, {bytes, 1, 1}};
}

/* The pattern has 1 or 4 bytes. */
static inline ag_plugin_command fill_command(ag_plugin_place to, uint64_t bytes,
                                             const void *pattern, size_t pattern_bytes) {
    ag_plugin_command command = {sizeof command,
                                 AG_PLUGIN_FILL,
                                 .pattern_bytes = pattern_bytes,
                                 {to},
                                 .size = {bytes, 1, 1}};
    memcpy(command.pattern, pattern, pattern_bytes);
    return command;
}

static inline bool command_is_box(const ag_plugin_command *command) {
    return command->size[1] > 1 || command->size[2] > 1;
}

/* Queues it as it is. Only a read or a write of one row can wait. */
ag_status command_run(Queue *queue, const ag_plugin_command *command, bool waits);

#endif
