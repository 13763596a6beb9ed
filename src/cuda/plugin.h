/* What the files of the CUDA plugin share. */
#ifndef CUDA_PLUGIN_H
#define CUDA_PLUGIN_H

#include "cuda/libraries.h"

#include <anygpu/plugin.h>

struct ag_plugin_context {
    CUcontext handle; /* null in a context that only builds */
    bool is_primary;  /* and not adopted, so we retained it */
    CUdevice device;
    uint32_t multiprocessors;
    _Atomic unsigned queue_count;

    char architecture[16]; /* "sm_90" */
    int card;              /* 90 */
    Nvrtc *nvrtc;          /* null if the card has no compiler */
    ag_device_info target;
    char compiler[4200]; /* for the cache */
};

struct ag_plugin_queue {
    ag_plugin_context *context;
    CUstream stream;
    bool is_adopted;
    bool needs_current_context; /* the legacy stream is that of whichever is current */
};

struct ag_plugin_event {
    ag_plugin_context *context;
    CUevent event;
};

struct ag_plugin_memory {
    ag_plugin_context *context;
    CUdeviceptr address;
    void *pinned;
    bool is_borrowed; /* a module's variable, or adopted */
};

struct ag_plugin_kernel {
    CUfunction function;
    /* Gathered launches use these three from other threads. */
    _Atomic uint64_t shared_allowed; /* dynamic bytes that need no further opt-in */
    _Atomic bool needs_current_context;
    _Atomic bool has_growing_grid; /* see graph.c */
    bool may_start_early;          /* see ptx.c */
    bool is_cooperative;           /* see cooperative.c */
};

extern const ag_plugin_host *host;

ag_status cuda_fail(CUresult result, const char *call);
ag_status cuda_fail_memory(void);

/* Pops the context that IN_CONTEXT pushed, and passes the call's result on. */
CUresult cuda_leave(CUresult result);

/* Makes a driver call with the context current, and leaves the thread's own as it was. */
#define IN_CONTEXT(context, call)                                                         \
    (driver.cuCtxPushCurrent_v2((context)->handle) ? (CUresult)CUDA_ERROR_INVALID_CONTEXT \
                                                   : cuda_leave(driver.call))

#define CHECKED(context, function, ...) \
    cuda_check(IN_CONTEXT(context, function(__VA_ARGS__)), #function)

static inline ag_status cuda_check(CUresult result, const char *call) {
    return result ? cuda_fail(result, call) : AG_OK;
}

static inline CUdeviceptr address_of(ag_plugin_place place) {
    return place.memory->address + place.offset;
}

CUDA_MEMCPY3D cuda_describe_copy(const ag_plugin_command *copy);

/* graph.c */
ag_status cuda_graph_create(ag_plugin_context *context, const ag_plugin_command *const *commands,
                            size_t count, ag_plugin_graph **graph);
ag_status cuda_batch_graph_create(ag_plugin_context *context,
                                  const ag_plugin_command *const *commands, size_t count,
                                  ag_plugin_graph **graph);
void cuda_graph_destroy(ag_plugin_graph *graph);
ag_status cuda_graph_update(ag_plugin_graph *graph, size_t index, const ag_plugin_command *launch);
ag_status cuda_graph_replay(ag_plugin_queue *queue, ag_plugin_graph *graph);
bool cuda_can_gather(ag_plugin_queue *queue, const ag_plugin_command *command);
ag_status cuda_graph_rerun(ag_plugin_queue *queue, ag_plugin_graph *graph,
                           const ag_plugin_command *const *changes);

/* host.c */
ag_status cuda_free_bytes(ag_plugin_context *context, uint64_t *bytes);
ag_status cuda_queue_call(ag_plugin_queue *queue, void (*function)(void *user), void *user);
ag_status cuda_kernel_occupancy(ag_plugin_context *context, ag_plugin_kernel *kernel,
                                const ag_kernel_info *info, uint64_t group_items,
                                uint64_t local_bytes, uint32_t *groups);
void *cuda_kernel_native(ag_plugin_kernel *kernel);
const char *cuda_line_info_option(ag_plugin_context *context);

/* image.c */
ag_status cuda_image_create(ag_plugin_context *context, const ag_plugin_image_desc *desc,
                            ag_plugin_image **image, uint64_t *argument);
void cuda_image_destroy(ag_plugin_image *image);
ag_status cuda_sampler_create(ag_plugin_context *context, ag_plugin_image *image,
                              ag_sampler sampler, uint64_t *argument);

/* Puts the command's images in place of those ends of `copy`. */
void cuda_aim_at_images(const ag_plugin_command *command, CUDA_MEMCPY3D *copy);

/* native.c */
void *cuda_context_native(ag_plugin_context *context);
void *cuda_queue_native(ag_plugin_queue *queue);
void *cuda_event_native(ag_plugin_event *event);
bool cuda_thread_uses_driver(void);
ag_status cuda_queue_adopt(ag_plugin_context *context, void *native, ag_plugin_queue **queue);
ag_status cuda_memory_adopt(ag_plugin_context *context, void *native, ag_plugin_place *place,
                            uint64_t *argument, uint64_t *bytes);

/* device.c */
ag_status cuda_devices(const ag_device_info *const **devices, size_t *count);
ag_status cuda_context_create(uint32_t index, ag_plugin_context **context);
ag_status cuda_context_adopt(void *native, void *native_queue, uint32_t *index,
                             ag_plugin_context **context);
ag_status cuda_target_create(const char *target, const ag_device_info **device,
                             ag_plugin_context **context);
void cuda_context_destroy(ag_plugin_context *context);
size_t cuda_devices_without_compiler(const ag_device_info *const **devices);
const char *cuda_target_name(const ag_device_info *device);

/* Why the cards have no compiler, if they haven't. */
const char *cuda_missing_compiler(void);
const char *cuda_driver_version(void);
void cuda_survey(void (*add)(void *user, const ag_finding *finding), void *user);

/* compile.c */
ag_status cuda_require_compiler(const ag_plugin_context *context);

/* Gives what a program is made from. That is the log, the list of cuda_list_early_starters, each
 * expression and its mangled name, an empty string, each with its null, and then the cubin at a
 * multiple of 8. With AG_ERROR_BUILD it is the log alone. A build for export also gets `ptx`. */
ag_status cuda_compile_image(const ag_plugin_context *context, const ag_plugin_build *build,
                             Text *image, Text *ptx);

/* binary.c */
uint32_t cuda_binary_fit(const ag_device_info *device, const char *target);

/* Gives the targets of a cubin and of the PTX that it came from. The latter is null if that PTX is
 * of no use. False if memory ran out. */
bool cuda_name_binaries(const char *ptx, Arena *arena, const char **cubin_target,
                        const char **ptx_target);

/* ptx.c */

/* Adds the symbols, with spaces, of the kernels that may start before the one before has ended. */
void cuda_list_early_starters(const char *ptx, Text *symbols);

/* cooperative.c: adds to that list the kernels whose blocks wait for each other, each after a mark.
 */
#define COOPERATIVE_MARK "grid:"
void cuda_list_cooperative(const char *ptx, Arena *arena, Text *symbols);
ag_status cuda_launch_cooperative(const ag_plugin_queue *queue, const ag_plugin_kernel *kernel,
                                  const ag_plugin_launch *launch);

/* program.c */
ag_status cuda_program_save(ag_plugin_program *program, void **bytes, size_t *size);
ag_status cuda_program_load(ag_plugin_context *context, const ag_plugin_build *build,
                            const void *bytes, size_t size, ag_plugin_program **program);
ag_status cuda_program_build(ag_plugin_context *context, const ag_plugin_build *build,
                             ag_plugin_program **program);
ag_status cuda_program_export(ag_plugin_program *program, size_t index, ag_plugin_binary *binary);
ag_status cuda_program_import(ag_plugin_context *context, const ag_plugin_build *build,
                              const ag_plugin_binary *binary, ag_plugin_program **program);
void cuda_program_destroy(ag_plugin_program *program);
const char *cuda_program_log(ag_plugin_program *program);
const char *cuda_program_symbol(ag_plugin_program *program, const char *expression);
ag_status cuda_program_variable(ag_plugin_program *program, const char *symbol,
                                ag_plugin_memory **memory, uint64_t *argument);
ag_status cuda_kernel_create(ag_plugin_program *program, const char *symbol, size_t arg_count,
                             ag_kernel_info *info, ag_plugin_kernel **kernel);
void cuda_kernel_destroy(ag_plugin_kernel *kernel);
ag_status cuda_allow_shared(const ag_plugin_context *context, ag_plugin_kernel *kernel,
                            uint64_t bytes);
ag_status cuda_launch(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                      const ag_plugin_launch *launch);

#endif
