#include "core/memory/pinned.h"

#include "core/memory/buffer.h"
#include "core/memory/sheet.h"

#include <stdlib.h>

typedef struct Pinned {
    Object object;
    Sheet *sheet;
    Range listed; /* its bytes, among the context's pinned memory until it is freed */
} Pinned;

static void finalize_pinned(Object *object) {
    Pinned *pinned = (Pinned *)object;
    if (!context_lock(object->context)) {
        ranges_remove(&object->context->pinned, &pinned->listed);
        context_unlock(object->context);
    }
    context_wait(object->context); /* A graph that kept the block may still be running. */
    sheet_give_back(object->context, pinned->sheet, pinned->listed.start);
    free(pinned);
}

static ag_status make_pinned(Context *context, size_t bytes, void **memory) {
    Pinned *pinned = calloc(1, sizeof *pinned);
    if (!pinned)
        return FAIL_MEMORY();
    uint64_t address = 0;
    ag_status status = sheet_take(context, bytes, &pinned->sheet, &address);
    if (status) {
        free(pinned);
        error_set(status, "can't pin %zu bytes of host memory: %s", bytes, ag_error_message());
        return context_note(context, status);
    }
    uint64_t id;
    pinned->listed = (Range){address, bytes};
    object_init(&pinned->object, context, finalize_pinned);
    if (!context_lock(context)) {
        ranges_add(&context->pinned, &pinned->listed);
        context_unlock(context);
    }
    TRY(object_publish(&pinned->object, KIND_PINNED, &id));
    *memory = (void *)(uintptr_t)address;
    return AG_OK;
}

Object *pinned_find(const Context *context, const void *host, uint64_t bytes) {
    Buffer *root =
        HOLDER_OF(ranges_holding(context->addresses, (uintptr_t)host, bytes), Buffer, listed);
    if (root && root->is_on_host)
        return &root->object;
    return (Object *)HOLDER_OF(ranges_holding(context->pinned, (uintptr_t)host, bytes), Pinned,
                               listed);
}

/* The handle of the block that starts there, or 0. A graph may keep the block for longer, but no
 * call finds it again. The caller holds the context's lock. */
static uint64_t unlist(Context *context, const void *memory) {
    Range *range = ranges_first_from(context->pinned, (uintptr_t)memory);
    if (!range || range->start != (uintptr_t)memory)
        return 0;
    ranges_remove(&context->pinned, range);
    return HOLDER_OF(range, Pinned, listed)->object.id;
}

ag_status ag_pinned_alloc(ag_context context, size_t bytes, void **memory) {
    REQUIRE(memory);
    *memory = NULL;
    Context *owner = NULL;
    TRY(context_acquire_device(context, &owner));
    ag_status status = bytes ? make_pinned(owner, bytes, memory) : AG_OK;
    object_release(owner);
    return status;
}

ag_status ag_pinned_free(ag_context context, void *memory) {
    if (!memory || process_is_exiting())
        return AG_OK;
    ag_context_wait(context); /* A fault doesn't keep memory from being freed. */
    Context *owner = NULL;
    TRY(handle_lock(context.id));
    ag_status status = object_peek(NULL, context.id, KIND_CONTEXT, &owner);
    uint64_t id = status ? 0 : unlist(owner, memory);
    handle_unlock(context.id);
    TRY(status);
    return id ? object_destroy(id, KIND_PINNED)
              : FAIL(AG_ERROR_INVALID, "%p is not pinned memory of this context", memory);
}
