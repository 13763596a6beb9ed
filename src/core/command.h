/* The way from a checked call to the plugin: its commands run on a queue, or join a graph's step.
 */
#ifndef CORE_COMMAND_H
#define CORE_COMMAND_H

#include "core/context.h"

static inline ag_plugin_place place_after(ag_plugin_place place, uint64_t bytes) {
    place.offset += bytes;
    return place;
}

static inline ag_plugin_command copy_command(ag_plugin_side to, ag_plugin_side from,
                                             uint64_t bytes) {
    return (ag_plugin_command){
        sizeof(ag_plugin_command), AG_PLUGIN_COPY, .to = to, from, {bytes, 1, 1}};
}

static inline bool command_is_box(const ag_plugin_command *command) {
    return command->size[1] > 1 || command->size[2] > 1;
}

/* Hands it to the plugin as it is. Only a read or a write of one row can wait. */
ag_status command_run(const Queue *queue, const ag_plugin_command *command, bool waits);

/* Either the queue or the step is null. */
typedef struct Sink {
    Queue *queue;
    struct Step *step;
    bool waits; /* as for command_run */
} Sink;

/* Stages it, if that suits it; then the lock must not be held. */
ag_status sink_add(Sink sink, const ag_plugin_command *command);

/* A copy with any pitches at which rows don't overlap, in as few commands as the plugin allows. */
ag_status sink_add_box(Sink sink, ag_plugin_command copy);

/* A traced copy of one row, between device and host. Zero bytes do nothing. */
ag_status queue_read(Queue *queue, ag_plugin_place from, uint64_t bytes, void *host);
ag_status queue_write(Queue *queue, ag_plugin_place to, uint64_t bytes, const void *host);

#endif
