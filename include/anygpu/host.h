/* More for host code, all since 1.1. Include <anygpu/anygpu.h> instead of this file. */
#ifndef ANYGPU_HOST_H
#define ANYGPU_HOST_H

#include "anygpu.h"

/* ---- Copies by address ---------------------------------------------------------------------- */
/* `address`, `to` and `from` come from ag_address, with any arithmetic. One that lies in no live
 * buffer of the context is AG_ERROR_ARGUMENT, and bytes past that buffer's end are AG_ERROR_RANGE.
 * Otherwise each call is like the one for buffers whose name it shares. */

AG_API ag_status ag_address_read(ag_context context, const void *address, uint64_t bytes,
                                 void *host);
AG_API ag_status ag_address_write(ag_context context, void *address, uint64_t bytes,
                                  const void *host);

AG_API ag_status ag_queue_read_at(ag_queue queue, const void *address, uint64_t bytes, void *host);
AG_API ag_status ag_queue_write_at(ag_queue queue, void *address, uint64_t bytes, const void *host);
AG_API ag_status ag_queue_copy_at(ag_queue queue, void *to, const void *from, uint64_t bytes);
AG_API ag_status ag_queue_fill_at(ag_queue queue, void *address, uint64_t bytes, uint8_t value);

/* A slice of `count` elements that starts at an address, for any call that takes a buffer. The
 * address is checked as a pointer to `type` is. */
AG_API ag_status ag_buffer_at(ag_context context, const void *address, ag_type type, uint64_t count,
                              ag_buffer *slice);

/* ---- Memory --------------------------------------------------------------------------------- */

/* As ag_buffer_create, in host memory that kernels read and write in place. The host can use it
 * through its address: a kernel sees what the host wrote before the launch, and the host sees what
 * a kernel wrote after a wait. AG_ERROR_UNSUPPORTED on a device without has_host_buffers. */
AG_API ag_status ag_buffer_create_on_host(ag_context context, ag_type type, uint64_t count,
                                          const void *data, ag_buffer *buffer);

/* The device's free memory, which the pool's idle memory is not part of. Where the driver doesn't
 * tell, it is all the memory less this context's buffers, and `is_estimate`, which may be null,
 * says so. */
AG_API ag_status ag_context_free_bytes(ag_context context, uint64_t *bytes, bool *is_estimate);

/* ---- Occupancy ------------------------------------------------------------------------------ */
/* `local_bytes` is a group's dynamic local (shared) memory. CUDA's driver gives these answers. For
 * OpenCL they are estimates from the card's architecture, and a CPU runs one group on each unit. */

/* How many groups of that size run at once on one compute unit; 0 if the kernel can't have them. */
AG_API ag_status ag_kernel_occupancy(ag_kernel kernel, uint64_t group_items, uint64_t local_bytes,
                                     uint32_t *groups);

/* The size of group with which a compute unit holds the most work-items, where each of those adds
 * `bytes_per_item` of local memory. Among equals it is the nearest to 256. AG_ERROR_GRID if none
 * fits. */
AG_API ag_status ag_kernel_best_group(ag_kernel kernel, uint64_t local_bytes,
                                      uint64_t bytes_per_item, uint64_t *group_items);

/* ---- Host functions ------------------------------------------------------------------------- */

/* Has the function run after the queue's present work, and before its later work. Doesn't wait. It
 * runs on a thread of the driver's, and must not call anygpu or the driver, or wait for a thread
 * that does. After a fault it may never run. A graph's recorder takes it as a step. */
AG_API ag_status ag_queue_call(ag_queue queue, void (*function)(void *user), void *user);

/* ---- Waits with a time limit ---------------------------------------------------------------- */

/* As ag_event_wait, ag_queue_wait and ag_context_wait, but they give up after `seconds`, which may
 * be INFINITY. That is no failure: `complete` is then false, and the work goes on. */
AG_API ag_status ag_event_wait_for(ag_event event, double seconds, bool *complete);
AG_API ag_status ag_queue_wait_for(ag_queue queue, double seconds, bool *complete);
AG_API ag_status ag_context_wait_for(ag_context context, double seconds, bool *complete);

#endif
