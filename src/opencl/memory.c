/* Allocates and frees device memory, pinned memory and shared virtual memory. */
#include "base/os.h"
#include "opencl/plugin.h"

#include <inttypes.h>
#include <stdlib.h>

enum { FREE_KIB_AMD = 0x4039 };

/* As ROCm releases a buffer over shared virtual memory, it copies the contents to that address with
 * the CPU. Unless the card has a large BAR, nothing is there until a map has asked for it. The map
 * is not undone, since that would leave its staging memory pinned for good. */
static bool is_safe_to_release(const ag_plugin_memory *memory) {
    const ag_plugin_context *context = memory->context;
    cl_int error = CL_SUCCESS;
    if (memory->shared && context->device->is_amd && !os_can_read(memory->shared))
        context->cl->clEnqueueMapBuffer(context->housekeeping.queue, memory->buffer, CL_TRUE,
                                        CL_MAP_READ, 0, 1, 0, NULL, NULL, &error);
    return !error;
}

void opencl_memory_destroy(ag_plugin_memory *memory) {
    const OpenClApi *cl = memory->context->cl;
    if (memory->pinned) {
        cl->clEnqueueUnmapMemObject(memory->context->housekeeping.queue, memory->buffer,
                                    memory->pinned, 0, NULL, NULL);
        cl->clFinish(memory->context->housekeeping.queue);
    }
    if (memory->buffer && is_safe_to_release(memory))
        cl->clReleaseMemObject(memory->buffer);
    if (memory->shared)
        cl->clSVMFree(memory->context->context, memory->shared);
    free(memory->pages);
    free(memory);
}

/* Oclgrind ends the process if the host has no room. */
static bool host_has_room(uint64_t bytes) {
    void *volatile trial = malloc(bytes);
    bool has_room = trial != NULL;
    free(trial);
    return has_room;
}

bool amd_free_bytes(const Device *device, uint64_t *bytes) {
    size_t free_kib[2]; /* in all, and in one piece */
    if (!device->is_amd || device->ids.cl->clGetDeviceInfo(device->ids.device, FREE_KIB_AMD,
                                                           sizeof free_kib, free_kib, NULL))
        return false;
    *bytes = (uint64_t)free_kib[0] << 10;
    return true;
}

/* ROCm puts what doesn't fit on the card in host memory, in silence. Kernels would then crawl,
 * while the pool kept idle memory on the card. */
static ag_status check_card_has_room(const Device *device, uint64_t bytes) {
    uint64_t room = 0;
    if (device->info.shares_host_memory || !amd_free_bytes(device, &room) || bytes <= room)
        return AG_OK;
    return host->fail(AG_ERROR_MEMORY, "the card has %" PRIu64 " bytes free", room);
}

static bool is_beyond_host(const Device *device, uint64_t bytes) {
    return device->info.type == AG_DEVICE_CPU && bytes > device->info.memory_bytes &&
           !host_has_room(bytes);
}

ag_status opencl_check_room(const Device *device, uint64_t bytes) {
    return is_beyond_host(device, bytes) ? opencl_fail_memory()
                                         : check_card_has_room(device, bytes);
}

ag_status opencl_commit(const ag_plugin_context *context, cl_mem memory) {
    const OpenClApi *cl = context->cl;
    ag_status status = CHECKED(clEnqueueMigrateMemObjects, context->housekeeping.queue, 1, &memory,
                               CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    return status ? status : CHECKED(clFinish, context->housekeeping.queue);
}

static ag_status allocate(ag_plugin_memory *memory, uint64_t bytes, bool pinned) {
    const OpenClApi *cl = memory->context->cl;
    const ag_plugin_context *context = memory->context;
    cl_int error = CL_SUCCESS;
    if (pinned && is_beyond_host(context->device, bytes))
        return opencl_fail_memory();
    ag_status status = pinned ? AG_OK : opencl_check_room(context->device, bytes);
    if (status)
        return status;
    memory->buffer = cl->clCreateBuffer(context->context, pinned ? CL_MEM_ALLOC_HOST_PTR : 0, bytes,
                                        NULL, &error);
    if (error)
        return opencl_check(error, "clCreateBuffer");
    if (pinned) {
        memory->pinned =
            cl->clEnqueueMapBuffer(context->housekeeping.queue, memory->buffer, CL_TRUE,
                                   CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, NULL, NULL, &error);
        return opencl_check(error, "clEnqueueMapBuffer");
    }
    return opencl_commit(context, memory->buffer);
}

ag_status opencl_memory_create(ag_plugin_context *context, uint64_t bytes, bool pinned,
                               ag_plugin_memory **memory, uint64_t *argument) {
    ag_plugin_memory *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    fresh->context = context;

    ag_status status = allocate(fresh, bytes, pinned);
    if (status) {
        opencl_memory_destroy(fresh);
        return status;
    }
    *argument = pinned ? (uintptr_t)fresh->pinned : (uintptr_t)fresh->buffer;
    *memory = fresh;
    return AG_OK;
}

/* A buffer over shared virtual memory has the same storage, so all other calls work on it. */
ag_status opencl_addressable_create(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument,
                                    uint64_t *address) {
    const OpenClApi *cl = context->cl;
    ag_plugin_memory *fresh = calloc(1, sizeof *fresh);
    if (!fresh)
        return opencl_fail_memory();
    cl_int error = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    fresh->context = context;
    fresh->shared = cl->clSVMAlloc(context->context, CL_MEM_READ_WRITE, bytes, 0);
    if (fresh->shared)
        fresh->buffer =
            cl->clCreateBuffer(context->context, CL_MEM_USE_HOST_PTR, bytes, fresh->shared, &error);
    if (error) {
        const char *call = fresh->shared ? "clCreateBuffer" : "clSVMAlloc";
        opencl_memory_destroy(fresh);
        return opencl_check(error, call);
    }
    *argument = (uintptr_t)fresh->buffer;
    *address = (uintptr_t)fresh->shared;
    *memory = fresh;
    return AG_OK;
}
