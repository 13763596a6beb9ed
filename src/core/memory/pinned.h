/* Pinned host memory. */
#ifndef CORE_MEMORY_PINNED_H
#define CORE_MEMORY_PINNED_H

#include "core/queues/context.h"

/* The pinned memory or the buffer on the host that holds all these bytes, or null. The caller holds
 * the context's lock. */
Object *pinned_find(const Context *context, const void *host, uint64_t bytes);

#endif
