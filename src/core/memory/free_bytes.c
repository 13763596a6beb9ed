/* How much of a device's memory is free. */
#include "base/numbers.h"
#include "core/queues/context.h"

static ag_status estimate(const Context *context, uint64_t *bytes) {
    TRY(context_lock(context));
    const ag_pool_info *pool = &context->pool.info;
    uint64_t held = pool->used_bytes + pool->idle_bytes + context->slab_bytes;
    context_unlock(context);
    *bytes = context->device->memory_bytes - smaller(held, context->device->memory_bytes);
    return AG_OK;
}

ag_status ag_context_free_bytes(ag_context context, uint64_t *bytes, bool *is_estimate) {
    REQUIRE(bytes);
    *bytes = 0;
    Context *self = NULL;
    TRY(context_acquire_device(context, &self));
    uint64_t told = UINT64_MAX;
    ag_status status = self->plugin->free_bytes
                           ? context_note(self, self->plugin->free_bytes(self->native, &told))
                           : AG_OK;
    if (!status)
        status = estimate(self, bytes);
    *bytes = smaller(*bytes, told); /* A CPU's driver may state less than the host has free. */
    if (is_estimate)
        *is_estimate = told == UINT64_MAX;
    object_release(self);
    return status;
}
