/* anygpu, as an application would call it. Kernels are OpenCL C, unless a benchmark says otherwise.
 */
#include "runner.h"

#include <stdio.h>

static ag_context context;
static ag_queue queue;

typedef struct {
    float *a, *b, *c, *d;
    float s, t, u, v;
} Wide;
AG_DESCRIBE(Wide, AG_FIELD(a), AG_FIELD(b), AG_FIELD(c), AG_FIELD(d), AG_FIELD(s), AG_FIELD(t),
            AG_FIELD(u), AG_FIELD(v));

static ag_context open_with(const ag_device_info *device, ag_batch batch) {
    char index[16];
    ag_context opened;
    snprintf(index, sizeof index, "%u", device->index);
    require(ag_context_create(
        AG_CONTEXT(.backend = device->backend, .device = index, .batch = batch), &opened));
    return opened;
}

ag_context open_context(const ag_device_info *device) {
    return open_with(device, AG_BATCH_AUTO);
}

void open_unbatched(const ag_device_info *device) {
    context = open_with(device, AG_BATCH_OFF);
    require(ag_context_queue(context, &queue));
}

static void open_device(const ag_device_info *device) {
    context = open_context(device);
    require(ag_context_queue(context, &queue));
}

static void close_device(void) {
    require(ag_context_destroy(context));
}

static Handle build(const char *source) {
    ag_program program;
    require(ag_program_build(context, AG_PROGRAM(.source = source), &program));
    return (Handle){.number = program.id};
}

static Handle get_kernel(Handle program, const char *name) {
    ag_kernel kernel;
    require(ag_kernel_get((ag_program){program.number}, name, &kernel));
    return (Handle){.number = kernel.id};
}

static Handle create(const float *data, size_t count) {
    ag_buffer buffer;
    require(ag_buffer_create(context, AG_F32, count, data, &buffer));
    return (Handle){.number = buffer.id};
}

static void read_buffer(Handle buffer, float *data, size_t count) {
    require(ag_buffer_read((ag_buffer){buffer.number}, 0, count, data));
}

static void write_buffer(Handle buffer, const float *data, size_t count) {
    require(ag_buffer_write((ag_buffer){buffer.number}, 0, count, data));
}

static void destroy(Handle buffer) {
    require(ag_buffer_destroy((ag_buffer){buffer.number}));
}

static void take_addresses(const Series *s, float *ring[RING]) {
    for (size_t i = 0; i < RING; i++)
        ring[i] = ag_address((ag_buffer){s->ring[i].number});
}

static void launch_with_addresses(const Series *s) {
    float *ring[RING];
    take_addresses(s, ring);
    for (size_t i = 0, at = 0; i < s->launches; i++, at += s->turn)
        require(AG_LAUNCH((ag_kernel){s->kernel.number}, ag_items(s->items), ring[at % RING],
                          ring[(at + 1) % RING], ring[(at + 2) % RING], (float)i));
}

static void launch_wide(const Series *s) {
    float *ring[RING];
    take_addresses(s, ring);
    for (size_t i = 0, at = 0; i < s->launches; i++, at += s->turn) {
        float x = (float)i;
        Wide wide = {ring[at % RING],
                     ring[(at + 1) % RING],
                     ring[(at + 2) % RING],
                     ring[(at + 3) % RING],
                     x,
                     x + 1,
                     x + 2,
                     x + 3};
        require(
            AG_LAUNCH((ag_kernel){s->kernel.number}, ag_items(s->items), AG_VALUE(Wide, &wide)));
    }
}

static void launch_with_buffers(const Series *s) {
    ag_kernel kernel = {s->kernel.number};
    for (size_t i = 0, at = 0; i < s->launches; i++, at += s->turn) {
        ag_buffer a = {s->ring[at % RING].number};
        ag_buffer b = {s->ring[(at + 1) % RING].number};
        ag_buffer c = {s->ring[(at + 2) % RING].number};
        if (s->needs_group)
            require(AG_LAUNCH(kernel, ag_groups(s->items / s->group, s->group), a, b, c, (float)i));
        else
            require(AG_LAUNCH(kernel, ag_items(s->items), a, b, c, (float)i));
    }
}

static void run(const Series *s) {
    (s->is_wide           ? launch_wide
     : s->takes_addresses ? launch_with_addresses
                          : launch_with_buffers)(s);
    require(ag_queue_wait(queue));
}

static ag_buffer ring_at(const Series *s, size_t at) {
    return (ag_buffer){s->ring[at % RING].number};
}

static void churn(const Series *s, const size_t *counts) {
    ag_buffer live[RING] = {0};
    for (size_t i = 0; i < s->launches + RING; i++) {
        require(ag_buffer_destroy(live[i % RING]));
        if (i >= s->launches)
            continue;
        require(ag_buffer_create(context, AG_F32, counts[i], NULL, &live[i % RING]));
        require(AG_LAUNCH((ag_kernel){s->kernel.number}, ag_items(s->items), live[i % RING],
                          ring_at(s, 1), ring_at(s, 2), (float)i));
    }
    require(ag_queue_wait(queue));
}

static void loop(const Loop *l) {
    for (size_t n = l->first, end = n + l->launches; n < end;) {
        for (size_t pause = n + l->launches_per_pause; n < pause; n++)
            require(AG_LAUNCH((ag_kernel){l->kernels[n % STAGES].number},
                              ag_groups(l->items / l->group, l->group),
                              (ag_buffer){l->ring[n % RING].number},
                              (ag_buffer){l->ring[(n + 1) % RING].number},
                              (ag_buffer){l->ring[(n + 2) % RING].number}, scalar_of(n)));
        if (l->reads)
            read_buffer(l->ring[0], &(float){0}, 1);
        else
            require(ag_queue_wait(queue));
    }
}

static Handle record(const Series *s) {
    ag_graph graph;
    ag_grid grid = ag_items(s->items);
    require(ag_graph_create(context, &graph, &grid.queue));
    for (size_t i = 0, at = 0; i < s->launches; i++, at += s->turn)
        require(AG_LAUNCH((ag_kernel){s->kernel.number}, grid, ring_at(s, at), ring_at(s, at + 1),
                          ring_at(s, at + 2), (float)i));
    return (Handle){.number = graph.id};
}

static void replay(Handle handle, const Series *s, size_t times, bool changes) {
    ag_graph graph = {handle.number};
    for (size_t i = 0; i < times; i++) {
        if (changes)
            require(AG_SET_ARGS(graph, 0, ring_at(s, 0), ring_at(s, 1), ring_at(s, 2), (float)i));
        require(ag_graph_replay(graph, queue));
    }
    require(ag_queue_wait(queue));
}

const Runner anygpu_runner = {"anygpu",   "cl",   open_device, close_device, build,
                              get_kernel, create, read_buffer, write_buffer, destroy,
                              run,        churn,  loop,        record,       replay};
