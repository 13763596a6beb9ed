/* Sharing objects with other libraries. Include <anygpu/anygpu.h> instead of this file.
 *
 *               cuda                         opencl
 *     context   CUcontext                    cl_context
 *     queue     CUstream, or cudaStream_t    cl_command_queue
 *     event     CUevent, or cudaEvent_t      cl_event
 *     kernel    CUfunction                   cl_kernel
 *     buffer    a device pointer             cl_mem
 *
 * A native object that anygpu gives lasts as long as its handle, and isn't yours to destroy. One
 * that it adopts stays yours. OpenCL's are retained; CUDA's must outlive the handle, what keeps
 * that alive, and its queued work. A backend that shares nothing gives AG_ERROR_UNSUPPORTED.
 */
#ifndef ANYGPU_NATIVE_H
#define ANYGPU_NATIVE_H

#include "anygpu.h"

AG_API ag_status ag_context_native(ag_context context, void **native);
AG_API ag_status ag_queue_native(ag_queue queue, void **native);
AG_API ag_status ag_event_native(ag_event event, void **native);

/* For the driver's queries and attributes. It is the kernel of the final source, which may have
 * hidden parameters after the declared ones, and not one of its variants. Since 1.1. */
AG_API ag_status ag_kernel_native(ag_kernel kernel, void **native);

/* The buffer starts `offset` bytes into `native`, which is null if it has no memory. On CUDA the
 * offset is always 0. That memory never goes back to the pool, and the first call may wait for the
 * default queue's work on the destroyed buffer that had it before. */
AG_API ag_status ag_buffer_native(ag_buffer buffer, void **native, uint64_t *offset);

/* As ag_context_create, inside a native context. The descriptor names the backend, and no device or
 * target. `native_queue` becomes the default queue; with null there is a new one. The device is
 * that queue's, or else the context's first. */
AG_API ag_status ag_context_adopt(const ag_context_desc *desc, void *native, void *native_queue,
                                  ag_context *context);

/* The native queue must be of this context, and run in order. On CUDA, null is the legacy default
 * stream. */
AG_API ag_status ag_queue_adopt(ag_context context, void *native, ag_queue *queue);

/* A buffer of `count` elements that starts `offset` bytes into the native memory, with no copy.
 * AG_ERROR_RANGE if they pass the end of the driver's allocation. */
AG_API ag_status ag_buffer_adopt(ag_context context, ag_type type, uint64_t count, void *native,
                                 uint64_t offset, ag_buffer *buffer);

#endif
