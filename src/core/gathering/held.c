#include "core/gathering/held.h"

#include <string.h>

enum { WORD = 8 };

uint64_t command_key(const ag_plugin_command *command) {
    const ag_plugin_launch *l = command->launch;
    if (command->verb != AG_PLUGIN_LAUNCH)
        return command->verb | command->pattern_bytes << 8 | (command->from.host ? 1U << 16 : 0) |
               (command->to.host ? 1U << 17 : 0);
    uint64_t group = l->group[0] | l->group[1] << 20 | l->group[2] << 40;
    return hash_add(hash_add(hash_add(0, (uintptr_t)command->kernel), group), l->shared_bytes) |
           UINT64_C(1) << 63;
}

/* The usual sizes need no call. */
static inline void *copy_value(void *to, const void *from, size_t size) {
    return size == 8   ? memcpy(to, from, 8)
           : size == 4 ? memcpy(to, from, 4)
                       : memcpy(to, from, size);
}

static bool set_launch(Held *held, const ag_plugin_launch *launch) {
    const size_t grid_bytes =
        offsetof(ag_plugin_launch, values) - offsetof(ag_plugin_launch, groups);
    if (launch->arg_count > HELD_MOST_ARGS)
        return false;
    memcpy(held->content, (const char *)launch + offsetof(ag_plugin_launch, groups), grid_bytes);
    size_t at = grid_bytes;
    for (size_t i = 0; i < launch->arg_count; i++) {
        size_t size = held->sizes[i] = launch->sizes[i];
        size_t room = (size + WORD - 1) / WORD * WORD;
        if (!launch->values[i] || room > HELD_MOST_BYTES - at)
            return false;
        memset(held->content + at + room - WORD, 0, WORD); /* Padding is compared too. */
        held->values[i] = copy_value(held->content + at, launch->values[i], size);
        at += room;
    }
    held->content_bytes = at;
    held->extent = hash_add(launch->groups[0], launch->groups[1] << 32 | launch->groups[2]);
    held->command.launch = &held->launch;
    held->launch = *launch;
    held->launch.values = held->values;
    held->launch.sizes = held->sizes;
    held->launch.changed_count = launch->arg_count;
    return true;
}

static void set_move(Held *held, const ag_plugin_command *c) {
    uint32_t pattern;
    memcpy(&pattern, c->pattern, sizeof pattern);
    const uint64_t words[] = {(uintptr_t)c->to.place.memory,
                              c->to.place.offset,
                              (uintptr_t)c->from.place.memory,
                              c->from.place.offset,
                              (uintptr_t)(c->to.host ? c->to.host : c->from.host),
                              c->size[0],
                              pattern};
    memcpy(held->content, words, sizeof words);
    held->content_bytes = sizeof words;
    held->extent = c->size[0];
}

bool held_set(Held *held, const ag_plugin_command *command, uint64_t key) {
    held->key = key;
    held->command = *command;
    if (command->verb == AG_PLUGIN_LAUNCH)
        return set_launch(held, command->launch);
    set_move(held, command);
    return true;
}

ag_status plugin_run(const ag_plugin *plugin, ag_plugin_queue *queue, const ag_plugin_command *c,
                     bool waits) {
    if (c->verb == AG_PLUGIN_LAUNCH)
        return plugin->launch(queue, c->kernel, c->launch);
    if (c->verb == AG_PLUGIN_FILL)
        return plugin->fill(queue, c->to.place, c->size[0], c->pattern, c->pattern_bytes);
    if (c->verb == AG_PLUGIN_COPY_IMAGE)
        return plugin->copy_image(queue, c);
    if (c->verb == AG_PLUGIN_CALL)
        return plugin->queue_call(queue, c->function, c->user);
    if (c->size[1] > 1 || c->size[2] > 1)
        return plugin->copy_box(queue, c);
    if (c->to.host)
        return plugin->read(queue, c->from.place, c->size[0], c->to.host, waits);
    if (c->from.host)
        return plugin->write(queue, c->to.place, c->size[0], c->from.host, waits);
    return plugin->copy(queue, c->to.place, c->from.place, c->size[0]);
}
