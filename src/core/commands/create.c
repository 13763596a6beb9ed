/* Creates a buffer or an image, and writes its first contents. */
#include "core/commands/composed.h"
#include "core/memory/image.h"

typedef ag_status (*Maker)(Context *context, ag_type type, uint64_t count, Buffer **buffer);

/* It waits, since the buffer's first use may be on any queue. */
static ag_status poison(const Buffer *root) {
    Context *context = root->object.context;
    Queue *queue = NULL;
    if (!buffer_bytes(root))
        return AG_OK;
    TRY(object_acquire_from(context, context->default_queue.id, KIND_QUEUE, &queue));
    ag_status status =
        context_note(context, sink_fill((Sink){queue}, root->place, buffer_bytes(root),
                                        &(char){(char)POISON_BYTE}, 1));
    if (!status)
        status = queue_wait(queue);
    object_release(queue);
    return status;
}

static ag_status create(ag_context context, ag_type type, uint64_t count, const void *data,
                        Maker make, ag_buffer *buffer) {
    *buffer = (ag_buffer){0};
    Context *owner = NULL;
    Buffer *fresh = NULL;
    TRY(context_acquire_device(context, &owner));
    ag_status status = make(owner, type, count, &fresh);
    if (!status && UNLIKELY(owner->is_checked) && !data && (status = poison(fresh)))
        object_release(fresh);
    object_release(owner);
    TRY(status);
    ag_buffer handle;
    TRY(object_publish(&fresh->object, KIND_BUFFER, &handle.id));
    status = data ? ag_buffer_write(handle, 0, count, data) : AG_OK;
    if (status)
        object_destroy(handle.id, KIND_BUFFER);
    else
        *buffer = handle;
    return status;
}

ag_status ag_buffer_create(ag_context context, ag_type type, uint64_t count, const void *data,
                           ag_buffer *buffer) {
    REQUIRE(buffer);
    return create(context, type, count, data, buffer_new, buffer);
}

ag_status ag_buffer_create_addressable(ag_context context, ag_type type, uint64_t count,
                                       const void *data, ag_buffer *buffer) {
    REQUIRE(buffer);
    return create(context, type, count, data, buffer_new_addressable, buffer);
}

ag_status ag_buffer_create_on_host(ag_context context, ag_type type, uint64_t count,
                                   const void *data, ag_buffer *buffer) {
    REQUIRE(buffer);
    return create(context, type, count, data, buffer_new_on_host, buffer);
}

ag_status ag_image_create(ag_context context, const ag_image_desc *desc, const void *data,
                          ag_image *image) {
    REQUIRE(image);
    *image = (ag_image){0};
    REQUIRE(desc);
    ag_image_desc wanted;
    Context *owner = NULL;
    Image *fresh = NULL;
    TRY(DESCRIPTOR_READ(desc, &wanted, ag_image_desc));
    TRY(context_acquire_device(context, &owner));
    ag_status status = image_new(owner, &wanted, &fresh);
    object_release(owner);
    TRY(status);
    ag_image handle;
    TRY(object_publish(&fresh->object, KIND_IMAGE, &handle.id));
    status = data ? ag_image_write(handle, data) : AG_OK;
    if (status)
        object_destroy(handle.id, KIND_IMAGE);
    else
        *image = handle;
    return status;
}
