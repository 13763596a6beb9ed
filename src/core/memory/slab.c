#include "core/memory/slab.h"

#include "base/numbers.h"
#include "core/memory/address.h"
#include "types/type.h"

#include <stdlib.h>

enum { FIRST_BYTES = 2 << 20, MOST_GROWTH = 256 << 20, ALIGNMENT = 128 };

/* A buffer's place in a slab, and the gap after it. Its ends are multiples of ALIGNMENT. */
typedef struct Plot {
    Range gap; /* its start is the gap's size, and it is among the context's unless that is 0 */
    struct Slab *slab;
    struct Plot *before, *after;
    uint64_t start, end;
} Plot;

typedef struct Slab {
    struct Slab *next;
    ag_plugin_memory *memory;
    uint64_t argument, address, bytes;
    Plot head; /* of no bytes, for the gap at the slab's start */
} Slab;

/* With a spare byte, so that buffers never abut. */
static uint64_t room_for(const Buffer *buffer) {
    return round_up(buffer_bytes_with_guards(buffer) + 1, ALIGNMENT);
}

static uint64_t alignment_for(const Buffer *buffer) {
    return round_up(ag_type_alignment(buffer->type), ALIGNMENT);
}

/* The least gap that holds the buffer wherever it starts. */
static uint64_t gap_for(const Buffer *buffer) {
    return room_for(buffer) + alignment_for(buffer) - ALIGNMENT;
}

/* The callers of these three hold the context's lock. */

static void set_gap(Context *context, Plot *plot, uint64_t bytes) {
    if (plot->gap.start)
        ranges_remove(&context->gaps, &plot->gap);
    plot->gap.start = bytes;
    if (bytes)
        ranges_add(&context->gaps, &plot->gap);
}

static void measure_gap(Context *context, Plot *plot) {
    uint64_t slab_end = (plot->slab->address + plot->slab->bytes) / ALIGNMENT * ALIGNMENT;
    set_gap(context, plot, (plot->after ? plot->after->start : slab_end) - plot->end);
}

/* Puts the buffer in the gap after `before`, if there is such a gap and it has room. */
static void settle(Buffer *buffer, Plot *before) {
    if (!before || before->gap.start < gap_for(buffer))
        return;
    Plot *plot = buffer->plot;
    Slab *slab = before->slab;
    uint64_t start = round_up(before->end, alignment_for(buffer));
    *plot = (Plot){{0}, slab, before, before->after, start, start + room_for(buffer)};
    if (plot->after)
        plot->after->before = plot;
    before->after = plot;
    measure_gap(buffer->object.context, before);
    measure_gap(buffer->object.context, plot);
    start += buffer->guard_bytes;
    buffer->place = (ag_plugin_place){slab->memory, start - slab->address};
    buffer->argument = slab->argument;
    address_add(buffer, start);
}

static ag_status add_slab(Context *context, uint64_t bytes, Buffer *buffer) {
    Slab *slab = calloc(1, sizeof *slab);
    if (!slab)
        return FAIL_MEMORY();
    ag_status status = context->plugin->addressable_create(context->native, bytes, &slab->memory,
                                                           &slab->argument, &slab->address);
    if (!status)
        status = context_lock(context);
    if (status) {
        free(slab);
        return status;
    }
    slab->bytes = bytes;
    slab->head = (Plot){.slab = slab, .end = round_up(slab->address, ALIGNMENT)};
    slab->next = context->slabs;
    context->slabs = slab;
    context->slab_bytes += bytes;
    context->slab_changes++;
    measure_gap(context, &slab->head);
    settle(buffer, &slab->head);
    context_unlock(context);
    return AG_OK;
}

/* Takes the smallest gap that has room, or else adds a slab. */
static ag_status place(Buffer *buffer) {
    Context *context = buffer->object.context;
    uint64_t least = round_up(gap_for(buffer) + ALIGNMENT, 1 << 16);
    TRY(context_lock(context));
    uint64_t growth = smaller(context->slab_bytes, MOST_GROWTH);
    settle(buffer, HOLDER_OF(ranges_first_from(context->gaps, gap_for(buffer)), Plot, gap));
    context_unlock(context);
    /* OpenCL can't give a kernel an empty list of allocations, so the first slab is never freed.
     * That is why it is small. */
    if (!growth)
        TRY(add_slab(context, FIRST_BYTES, buffer));
    if (buffer->plot->slab)
        return AG_OK;
    ag_status status = growth > least ? add_slab(context, growth, buffer) : AG_ERROR_MEMORY;
    return status == AG_ERROR_MEMORY ? add_slab(context, least, buffer) : status;
}

ag_status slab_place(Buffer *buffer) {
    buffer->plot = calloc(1, sizeof(Plot));
    ag_status status = buffer->plot ? place(buffer) : FAIL_MEMORY();
    if (status) {
        free(buffer->plot);
        buffer->plot = NULL;
    }
    return status;
}

/* The caller holds the context's lock. */
static void unlist_slab(Context *context, Slab *slab) {
    Slab **link = &context->slabs;
    while (*link != slab)
        link = &(*link)->next;
    *link = slab->next;
    set_gap(context, &slab->head, 0);
    context->slab_bytes -= slab->bytes;
    context->slab_changes++;
}

void slab_remove(Buffer *buffer) {
    Context *context = buffer->object.context;
    Plot *plot = buffer->plot;
    Slab *slab = plot->slab;
    context_wait(context); /* Any queued kernel may have a pointer to it. */
    if (context_lock(context))
        return;
    plot->before->after = plot->after;
    if (plot->after)
        plot->after->before = plot->before;
    set_gap(context, plot, 0);
    measure_gap(context, plot->before);
    bool goes = !slab->head.after && slab->next;
    if (goes)
        unlist_slab(context, slab);
    context_unlock(context);
    free(plot);
    if (!goes)
        return;
    context_wait(context); /* A launch during the first wait still listed the slab. */
    context_destroy_memory(context, slab->memory);
    free(slab);
}

void slabs_destroy(Context *context) {
    for (Slab *slab = context->slabs, *next; slab; slab = next) {
        next = slab->next;
        context_destroy_memory(context, slab->memory);
        free(slab);
    }
}

ag_status slabs_announce(const Context *context, ag_plugin_kernel *kernel) {
    size_t count = 0;
    for (const Slab *slab = context->slabs; slab; slab = slab->next)
        count++;
    if (!count || !context->plugin->kernel_reach)
        return AG_OK;
    uint64_t *addresses = malloc(count * sizeof *addresses);
    if (!addresses)
        return FAIL_MEMORY();
    count = 0;
    for (const Slab *slab = context->slabs; slab; slab = slab->next)
        addresses[count++] = slab->address;
    ag_status status = context->plugin->kernel_reach(kernel, addresses, count);
    free(addresses);
    return status;
}
