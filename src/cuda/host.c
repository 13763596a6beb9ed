/* Host functions, and what the driver tells of memory and kernels. */
#include "cuda/plugin.h"

ag_status cuda_free_bytes(ag_plugin_context *context, uint64_t *bytes) {
    size_t free_bytes = 0;
    ag_status status = CHECKED(context, cuMemGetInfo_v2, &free_bytes, &(size_t){0});
    *bytes = free_bytes;
    return status;
}

ag_status cuda_queue_call(ag_plugin_queue *queue, void (*function)(void *user), void *user) {
    return CHECKED(queue->context, cuLaunchHostFunc, queue->stream, function, user);
}

/* The driver counts no blocks that have more shared memory than the kernel has opted in to. */
ag_status cuda_kernel_occupancy(ag_plugin_context *context, ag_plugin_kernel *kernel,
                                const ag_kernel_info *info, uint64_t group_items,
                                uint64_t local_bytes, uint32_t *groups) {
    (void)info;
    int blocks = 0;
    if (!driver.cuOccupancyMaxActiveBlocksPerMultiprocessor)
        return host->fail(AG_ERROR_UNSUPPORTED, "this driver doesn't tell a kernel's occupancy");
    ag_status status = cuda_allow_shared(context, kernel, local_bytes);
    if (!status)
        status = CHECKED(context, cuOccupancyMaxActiveBlocksPerMultiprocessor, &blocks,
                         kernel->function, (int)group_items, local_bytes);
    *groups = (uint32_t)blocks;
    return status;
}

void *cuda_kernel_native(ag_plugin_kernel *kernel) {
    return kernel->function;
}

const char *cuda_line_info_option(ag_plugin_context *context) {
    (void)context;
    return "--generate-line-info";
}
