/* A command with its own copy of its arguments, so that it can go to the driver after its call. */
#ifndef CORE_GATHERING_HELD_H
#define CORE_GATHERING_HELD_H

#include <anygpu/plugin.h>

/* Larger commands are never held. A copy or fill of more bytes keeps the device busy for as long as
 * the driver needs to queue it. */
enum { HELD_MOST_ARGS = 48, HELD_MOST_BYTES = 1280, HELD_MOST_MOVED_BYTES = 1 << 20 };

typedef struct Held {
    uint64_t key;    /* as from command_key */
    uint64_t extent; /* a hash of its grid, or its count of bytes */
    ag_plugin_command command;
    ag_plugin_launch launch;
    /* All that can differ between two commands with one key and kernel. */
    size_t content_bytes;
    _Alignas(8) char content[HELD_MOST_BYTES];
    const void *values[HELD_MOST_ARGS];
    size_t sizes[HELD_MOST_ARGS];
} Held;

static inline uint64_t hash_add(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * UINT64_C(0x9e3779b97f4a7c15);
    return hash ^ hash >> 29;
}

/* One node of a graph can stand for all commands with the same key: the launches of a kernel with
 * one size of group and of local memory, or one kind of copy or fill. Never 0. */
uint64_t command_key(const ag_plugin_command *command);

/* Whether the driver may take longer to queue it than the device to run it. */
static inline bool command_is_light(const ag_plugin_command *c) {
    return c->verb == AG_PLUGIN_LAUNCH ||
           ((c->verb == AG_PLUGIN_COPY || c->verb == AG_PLUGIN_FILL) &&
            c->size[0] <= HELD_MOST_MOVED_BYTES && c->size[1] == 1 && c->size[2] == 1);
}

/* False if it is too large. */
bool held_set(Held *held, const ag_plugin_command *command, uint64_t key);

/* Hands any command to the plugin as it is. Only a read or a write of one row can wait. */
ag_status plugin_run(const ag_plugin *plugin, ag_plugin_queue *queue,
                     const ag_plugin_command *command, bool waits);

#endif
