/* Checks reads, writes, copies and fills of images. */
#include "core/commands/box.h"
#include "core/commands/image_copy.h"
#include "core/commands/work.h"
#include "core/memory/image_desc.h"

#include <inttypes.h>

typedef enum Operation { READ, WRITE, FILL, COPY, FROM_BUFFER, TO_BUFFER } Operation;

static const char *const names[] = {"read image", "write image",   "fill image",
                                    "copy image", "copy to image", "copy from image"};
static const char *const verbs[] = {"read", "write", "fill", "copy to", "copy to", "copy from"};

typedef struct Transfer {
    Operation operation;
    const ag_queue *queue; /* null for the default one, and then the call blocks */
    ag_image image;
    ag_region region;
    const void *host;    /* to read into or to write from, or the pixel to fill with */
    uint64_t other;      /* the id of the buffer, or of the image to copy from */
    ag_strides in_other; /* the host's memory, or the buffer */
    ag_region in_source;
} Transfer;

/* A transfer that has been checked. */
typedef struct Plan {
    Work work;
    const Transfer *transfer;
    Image *image;
    uint64_t length[3];
    End own, other;
} Plan;

static ag_status check_region(const Image *image, const char *verb, ag_region region,
                              uint64_t length[3]) {
    const uint64_t *whole = image->info.size.length;
    if (region.size.dims > 3)
        return FAIL(AG_ERROR_INVALID, "can't %s a region of %zu dimensions", verb,
                    region.size.dims);
    bool fits = true;
    for (size_t axis = 0; axis < 3; axis++) {
        uint64_t room = region.origin[axis] <= whole[axis] ? whole[axis] - region.origin[axis] : 0;
        length[axis] = !region.size.dims         ? room
                       : axis < region.size.dims ? region.size.length[axis]
                                                 : 1;
        fits &= region.origin[axis] <= whole[axis] && length[axis] <= room;
    }
    if (fits)
        return AG_OK;
    return FAIL(AG_ERROR_RANGE,
                "can't %s %" PRIu64 " by %" PRIu64 " by %" PRIu64 " pixels at (%" PRIu64
                ", %" PRIu64 ", %" PRIu64 "): the image has %" PRIu64 " by %" PRIu64 " by %" PRIu64,
                verb, length[0], length[1], length[2], region.origin[0], region.origin[1],
                region.origin[2], whole[0], whole[1], whole[2]);
}

static ag_status check_source(Plan *plan, const Image *source) {
    const Transfer *t = plan->transfer;
    ag_region to = t->region;
    ag_region from = t->in_source;
    uint64_t length[3];
    if (source->info.pixel != plan->image->info.pixel)
        return FAIL(AG_ERROR_INVALID, "can't copy from an image of %s to an image of %s",
                    ag_type_name(source->info.pixel), ag_type_name(plan->image->info.pixel));
    from.size = from.size.dims ? from.size : to.size;
    TRY(check_region(source, "copy from", from, length));
    to.size = to.size.dims ? to.size : ag_3d(length[0], length[1], length[2]);
    TRY(check_region(plan->image, "copy to", to, plan->length));
    if (memcmp(length, plan->length, sizeof length) != 0)
        return FAIL(AG_ERROR_INVALID, "can't copy between regions of different sizes");
    plan->other = image_end(source, from.origin);
    return AG_OK;
}

static ag_status check_buffer(Plan *plan, const Buffer *buffer) {
    const Transfer *t = plan->transfer;
    const char *verb = t->operation == TO_BUFFER ? "copy to" : "copy from";
    uint64_t size = plan->image->pixel_bytes;
    uint64_t room = buffer_bytes(buffer) / size;
    ag_strides strides = t->in_other;
    uint64_t reach;
    TRY(buffer_check_holds_pixels(buffer, plan->image->info.pixel));
    TRY(box_measure(verb, plan->length, &strides, &reach));
    if (strides.first > room || reach > room - strides.first)
        return FAIL(AG_ERROR_RANGE,
                    "can't %s %" PRIu64 " pixels at %" PRIu64 ": the buffer has room for %" PRIu64,
                    verb, reach, strides.first, room);
    plan->other = (End){.side = {place_after(buffer->place, strides.first * size), NULL,
                                 strides.row * size, strides.plane * size},
                        buffer->argument};
    return AG_OK;
}

static ag_status check_host(Plan *plan) {
    const Transfer *t = plan->transfer;
    if (!t->host)
        return FAIL(AG_ERROR_INVALID, "can't %s an image: the host pointer is null",
                    verbs[t->operation]);
    if (t->operation == FILL)
        return AG_OK;
    TRY(box_in_host(verbs[t->operation], plan->length, plan->image->pixel_bytes, t->host,
                    t->in_other, &plan->other.side, &plan->work.host_bytes));
    plan->work.host = plan->other.side.host;
    return AG_OK;
}

static ag_status check(Plan *plan) {
    const Transfer *t = plan->transfer;
    const uint64_t *length = plan->length;
    void **other = &plan->work.used[1];
    if (t->operation >= COPY)
        TRY(object_acquire_from(plan->image->object.context, t->other,
                                t->operation == COPY ? KIND_IMAGE : KIND_BUFFER, other));
    TRY(t->operation == COPY
            ? check_source(plan, *other)
            : check_region(plan->image, verbs[t->operation], t->region, plan->length));
    plan->own = image_end(plan->image, t->region.origin);
    plan->work.bytes = length[0] * length[1] * length[2] * plan->image->pixel_bytes;
    if (t->operation > COPY)
        return check_buffer(plan, *other);
    return t->operation < COPY && plan->work.bytes ? check_host(plan) : AG_OK;
}

static ag_status add_commands(Sink sink, const Work *work) {
    const Plan *plan = (const Plan *)work;
    Operation operation = plan->transfer->operation;
    size_t pixel_bytes = plan->image->pixel_bytes;
    const uint64_t size[3] = {plan->length[0] * pixel_bytes, plan->length[1], plan->length[2]};
    const Sink eager = {sink.queue, sink.step};
    if (operation == FILL)
        return sink_fill_pixels(eager, &plan->own, size, plan->transfer->host, pixel_bytes);
    TRY(operation == READ || operation == TO_BUFFER
            ? sink_copy_pixels(eager, &plan->other, &plan->own, size)
            : sink_copy_pixels(eager, &plan->own, &plan->other, size));
    return sink.waits ? sink_context(sink)->plugin->queue_wait(queue_native(sink.queue)) : AG_OK;
}

static ag_status transfer(const Transfer *t) {
    Plan plan = {{names[t->operation], add_commands, !t->queue}, t};
    TRY(object_acquire(t->image.id, KIND_IMAGE, &plan.image));
    plan.work.used[0] = plan.image;
    ag_status status = work_open(&plan.work, plan.image->object.context, t->queue);
    return work_close(&plan.work, status ? status : check(&plan));
}

ag_status ag_image_read(ag_image image, void *host) {
    return transfer(&(Transfer){READ, NULL, image, .host = host});
}

ag_status ag_image_write(ag_image image, const void *host) {
    return transfer(&(Transfer){WRITE, NULL, image, .host = host});
}

ag_status ag_queue_read_image(ag_queue queue, ag_image image, ag_region region, void *host,
                              ag_strides in_host) {
    return transfer(&(Transfer){READ, &queue, image, region, host, .in_other = in_host});
}

ag_status ag_queue_write_image(ag_queue queue, ag_image image, ag_region region, const void *host,
                               ag_strides in_host) {
    return transfer(&(Transfer){WRITE, &queue, image, region, host, .in_other = in_host});
}

ag_status ag_queue_fill_image(ag_queue queue, ag_image image, ag_region region, const void *pixel) {
    return transfer(&(Transfer){FILL, &queue, image, region, pixel});
}

ag_status ag_queue_copy_image(ag_queue queue, ag_image to, ag_region in_to, ag_image from,
                              ag_region in_from) {
    return transfer(&(Transfer){COPY, &queue, to, in_to, .other = from.id, .in_source = in_from});
}

ag_status ag_queue_copy_to_image(ag_queue queue, ag_image to, ag_region region, ag_buffer from,
                                 ag_strides in_from) {
    return transfer(&(Transfer){FROM_BUFFER, &queue, to, region, .other = from.id, in_from});
}

ag_status ag_queue_copy_from_image(ag_queue queue, ag_buffer to, ag_strides in_to, ag_image from,
                                   ag_region region) {
    return transfer(&(Transfer){TO_BUFFER, &queue, from, region, .other = to.id, in_to});
}
