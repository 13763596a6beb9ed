#include "base/numbers.h"
#include "core/devices/backend.h"
#include "core/queues/context.h"
#include "types/type.h"

#include <stdlib.h>

enum {
    SMALLEST_BYTES = 512,
    LARGE_BYTES = 32 << 20, /* past this, sizes are rounded to pages and not to shelves */
    PAGE_BYTES = 2 << 20
};

/* Advancing the fences calls the driver for each queue, so with many queues the new buffers share
 * that cost. Each pays for a few queues, and a large one, whose reuse matters more, for more. */
enum { QUEUES_PER_BUFFER = 8, BYTES_PER_QUEUE = 256 << 10 };

ag_status pool_configure(Context *context) {
    ag_pool_info *info = &context->pool.info;
    info->max_idle_bytes =
        context->device->memory_bytes / (context->device->shares_host_memory ? 16 : 4);
    if (plugin_is_imposed(context->plugin)) /* A memory checker must see each buffer's real end. */
        info->max_idle_bytes = 0;
    if (!os_env_size("ANYGPU_POOL_SIZE", &info->max_idle_bytes))
        return FAIL(AG_ERROR_INVALID,
                    "ANYGPU_POOL_SIZE is '%s', which is no size such as 0, 500M or 2G",
                    os_env("ANYGPU_POOL_SIZE"));
    return AG_OK;
}

/* ---- Shelves -------------------------------------------------------------------------------- */

/* How far apart, as a power of two, the shelves for such a size are. */
static unsigned spacing_of(uint64_t bytes) {
    return 59 - (unsigned)__builtin_clzll(bytes - 1);
}

static size_t shelf_for(uint64_t bytes) {
    bytes = bytes > SMALLEST_BYTES ? bytes : SMALLEST_BYTES;
    return (size_t)(spacing_of(bytes) - 4) * SHELVES_PER_DOUBLING +
           ((bytes - 1) >> spacing_of(bytes)) - 31;
}

static uint64_t rounded(uint64_t bytes) {
    return bytes <= SMALLEST_BYTES
               ? SMALLEST_BYTES
               : round_up(bytes,
                          bytes > LARGE_BYTES ? PAGE_BYTES : UINT64_C(1) << spacing_of(bytes));
}

/* The largest idle block that a buffer of this size may take. The limit keeps waste small. */
static uint64_t roomiest(uint64_t bytes) {
    uint64_t spare = bytes < LARGE_BYTES ? bytes : LARGE_BYTES;
    return rounded(bytes) + (spare > bytes / 8 ? spare : bytes / 8);
}

static PoolBlock *unshelve(Pool *pool, Shelf *shelf, PoolBlock *before) {
    PoolBlock **link = before ? &before->next : &shelf->first;
    PoolBlock *block = *link;
    *link = block->next;
    if (!block->next)
        shelf->last = before;
    pool->info.idle_bytes -= block->bytes;
    return block;
}

/* A shelf's blocks are of nearly one size, so if the first few don't fit, the rest hardly will. */
static PoolBlock *find_idle(Pool *pool, uint64_t bytes, uint64_t freed_by) {
    enum { MOST_TRIES = 32 };
    uint64_t most = roomiest(bytes);
    for (size_t i = shelf_for(bytes), end = shelf_for(most); i <= end; i++) {
        size_t tries = 0;
        for (PoolBlock *block = pool->shelves[i].first, *before = NULL;
             block && block->freed_at <= freed_by && tries++ < MOST_TRIES;
             before = block, block = block->next)
            if (block->bytes >= bytes && block->bytes <= most)
                return unshelve(pool, &pool->shelves[i], before);
    }
    return NULL;
}

/* Returns the blocks as a list. */
static PoolBlock *unshelve_oldest(Pool *pool, uint64_t keep_bytes) {
    PoolBlock *list = NULL;
    for (size_t emptied = 0; pool->info.idle_bytes > keep_bytes;) {
        while (!pool->shelves[emptied].first)
            emptied++;
        Shelf *oldest = &pool->shelves[emptied];
        for (Shelf *shelf = oldest; keep_bytes && shelf < pool->shelves + SHELF_COUNT; shelf++)
            if (shelf->first && shelf->first->freed_at < oldest->first->freed_at)
                oldest = shelf;
        PoolBlock *block = unshelve(pool, oldest, NULL);
        block->next = list;
        list = block;
    }
    return list;
}

static void free_blocks(Context *context, PoolBlock *list) {
    for (PoolBlock *next; list; list = next) {
        next = list->next;
        context_destroy_memory(context, list->memory);
        free(list);
    }
}

/* ---- Fences --------------------------------------------------------------------------------- */

static void drop_fences(Context *context) {
    for (Queue *queue = (Queue *)context->owner.live[KIND_QUEUE]; queue;
         queue = (Queue *)queue->object.next) {
        if (queue->fence)
            context->plugin->event_destroy(queue->fence);
        queue->fence = NULL;
    }
    context->pool.fenced_at = 0;
}

static bool fences_are_passed(const Context *context) {
    bool complete = true;
    for (const Queue *queue = (Queue *)context->owner.live[KIND_QUEUE]; queue && complete;
         queue = (Queue *)queue->object.next)
        if (queue->fence && context->plugin->event_wait(queue->fence, &complete))
            return false;
    return complete;
}

/* A fence is an event on a queue. Once every queue has passed its fence, the blocks that were freed
 * before the fences are safe to reuse, and new fences are set for those freed since. If the driver
 * fails here, blocks just stay idle for longer. */
static void advance_fences(Context *context) {
    Pool *pool = &context->pool;
    for (const Object *queue = context->owner.live[KIND_QUEUE]; queue; queue = queue->next)
        pool->fence_debt++;
    if (pool->fenced_at > pool->all_passed) {
        if (!fences_are_passed(context))
            return;
        pool->all_passed = pool->fenced_at;
    }
    drop_fences(context);
    if (pool->clock == pool->all_passed)
        return;
    pool->fenced_at = pool->clock;
    for (Queue *queue = (Queue *)context->owner.live[KIND_QUEUE]; queue && pool->fenced_at;
         queue = (Queue *)queue->object.next)
        if (context->plugin->event_record(queue_native(queue), &queue->fence))
            drop_fences(context);
}

/* ---- Taking and giving ---------------------------------------------------------------------- */

static PoolBlock *reuse(Context *context, uint64_t bytes) {
    Pool *pool = &context->pool;
    const Object *queues = context->owner.live[KIND_QUEUE];
    bool has_one_queue = queues && !queues->next;
    pool->fence_debt -= smaller(pool->fence_debt, QUEUES_PER_BUFFER + bytes / BYTES_PER_QUEUE);
    PoolBlock *block = find_idle(pool, bytes, has_one_queue ? UINT64_MAX : pool->all_passed);
    if (!block && !has_one_queue && !pool->fence_debt) {
        advance_fences(context);
        block = find_idle(pool, bytes, pool->all_passed);
    }
    if (!block)
        return NULL;
    if (has_one_queue && block->freed_at > pool->reused_until)
        atomic_store_explicit(&pool->reused_until, block->freed_at, memory_order_relaxed);
    pool->info.used_bytes += block->bytes;
    pool->info.reuses++;
    return block;
}

/* Where addresses are real, a spare byte keeps one buffer's end apart from the next one's start. */
static ag_status fill_block(const Context *context, PoolBlock *block, uint64_t bytes) {
    block->bytes = bytes;
    return context->plugin->memory_create(context->native,
                                          bytes + context->target.has_real_addresses, false,
                                          &block->memory, &block->argument);
}

static ag_status allocate(Context *context, uint64_t bytes, uint64_t preferred, PoolBlock **block) {
    ag_pool_info *info = &context->pool.info;
    PoolBlock *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return FAIL_MEMORY();
    ag_status status = fill_block(context, fresh, preferred);
    if (status == AG_ERROR_MEMORY && preferred > bytes)
        status = fill_block(context, fresh, bytes);
    if (!status)
        status = context_lock(context);
    if (status) {
        free(fresh);
        return status;
    }
    info->allocations++;
    info->used_bytes += fresh->bytes;
    if (info->used_bytes + info->idle_bytes > info->peak_bytes)
        info->peak_bytes = info->used_bytes + info->idle_bytes;
    context_unlock(context);
    *block = fresh;
    return AG_OK;
}

ag_status pool_take(Context *context, uint64_t bytes, bool may_reuse, PoolBlock **block) {
    TRY(context_lock(context));
    bool may_be_kept = rounded(bytes) <= context->pool.info.max_idle_bytes;
    *block = may_reuse && may_be_kept ? reuse(context, bytes) : NULL;
    context_unlock(context);
    return *block ? AG_OK : allocate(context, bytes, may_be_kept ? rounded(bytes) : bytes, block);
}

void pool_give(Context *context, PoolBlock *block) {
    Pool *pool = &context->pool;
    if (context_lock(context))
        return;
    PoolBlock *surplus = block;
    block->next = NULL;
    pool->info.used_bytes -= block->bytes;
    if (block->bytes <= pool->info.max_idle_bytes && !block->is_shared) {
        Shelf *shelf = &pool->shelves[shelf_for(block->bytes)];
        *(shelf->last ? &shelf->last->next : &shelf->first) = block;
        shelf->last = block;
        block->freed_at = ++pool->clock;
        pool->info.idle_bytes += block->bytes;
        surplus = unshelve_oldest(pool, pool->info.max_idle_bytes);
    }
    context_unlock(context);
    free_blocks(context, surplus);
}

ag_status pool_share(Context *context, PoolBlock *block) {
    const Pool *pool = &context->pool;
    block->is_shared = true;
    bool may_be_in_use =
        block->freed_at > pool->all_passed && block->freed_at > pool->default_passed;
    return may_be_in_use ? ag_queue_wait(context->default_queue) : AG_OK;
}

/* ---- Giving back ---------------------------------------------------------------------------- */

static bool trim(Context *context, uint64_t keep_bytes) {
    if (context_lock(context))
        return false;
    PoolBlock *surplus = unshelve_oldest(&context->pool, keep_bytes);
    context_unlock(context);
    bool has_any = surplus != NULL;
    if (has_any)
        context_wait(context); /* OpenCL would hold on to what queued work uses. */
    free_blocks(context, surplus);
    return has_any;
}

static bool may_be_one_card(const ag_device_info *a, const ag_device_info *b) {
    return !*a->pci_address || !*b->pci_address || equal(a->pci_address, b->pci_address);
}

bool pool_relieves(const Context *context, ag_status status) {
    bool relieves = false;
    uint64_t cursor = 0;
    for (Context *other; status == AG_ERROR_MEMORY && (other = context_acquire_next(&cursor));) {
        relieves |= may_be_one_card(context->device, other->device) && trim(other, 0);
        object_release(other);
    }
    return relieves;
}

void pool_destroy(Context *context) {
    free_blocks(context, unshelve_oldest(&context->pool, 0));
}

ag_status ag_pool_inspect(ag_context context, ag_pool_info *info) {
    REQUIRE(info);
    if (info->struct_size < sizeof *info)
        return FAIL(AG_ERROR_INVALID, "set struct_size to sizeof(ag_pool_info)");
    const Context *self = NULL;
    TRY(handle_lock(context.id));
    ag_status status = object_peek(NULL, context.id, KIND_CONTEXT, &self);
    size_t size = info->struct_size;
    if (!status)
        *info = self->pool.info;
    info->struct_size = size;
    handle_unlock(context.id);
    return status;
}

ag_status ag_pool_trim(ag_context context, uint64_t keep_bytes) {
    Context *self = NULL;
    TRY(object_acquire(context.id, KIND_CONTEXT, &self));
    trim(self, keep_bytes);
    ag_status status = context_check(self);
    object_release(self);
    return status;
}

ag_status ag_pool_limit(ag_context context, uint64_t max_idle_bytes) {
    Context *self = NULL;
    TRY(handle_lock(context.id));
    ag_status status = object_peek(NULL, context.id, KIND_CONTEXT, &self);
    if (!status)
        self->pool.info.max_idle_bytes = max_idle_bytes;
    handle_unlock(context.id);
    return status ? status : ag_pool_trim(context, max_idle_bytes);
}
