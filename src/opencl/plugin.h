/* What the files of the OpenCL plugin share. */
#ifndef OPENCL_PLUGIN_H
#define OPENCL_PLUGIN_H

#include "opencl/discovery.h"

#include <anygpu/plugin.h>
#include <stdatomic.h>

/* The standard's or Intel's sub-groups, on a device whose own instructions anygpu doesn't know. */
typedef struct SubGroups {
    uint32_t width;     /* 0 if there are none to use */
    bool can_require;   /* a kernel may ask for that width; else the driver's are no narrower */
    const char *option; /* which gives the compiler their functions, or null */
} SubGroups;

typedef struct Device {
    ag_device_info info;
    FoundDevice ids;
    const char *compiler;       /* for the cache */
    const char *target_name;    /* for bundles */
    const char *generic_option; /* which gives its compiler generic pointers, or null */
    const char *quiet_option;   /* which keeps its compiler off standard error, or null */
    SubGroups sub_groups;
    bool is_nvidia, is_amd; /* it has their own drivers */
    bool is_oclgrind;
    unsigned pocl;        /* PoCL's major version, or 0 for another driver */
    unsigned sm;          /* NVIDIA's compute capability, such as 90, or 0 */
    bool rounds_division; /* it can round division and square root correctly */
    bool has_fine_grain;  /* shared virtual memory that the host needs no map for */
} Device;

typedef struct AmdTarget AmdTarget;

struct ag_plugin_queue {
    const OpenClApi *cl;
    cl_command_queue queue;
    cl_mem clock_word; /* the context's */
    bool is_oclgrind;
    /* Counts of commands. They spare an idle queue a clFinish, which takes NVIDIA's 1 µs. */
    _Atomic uint64_t enqueued, finished;
    atomic_bool is_shared; /* the application may add commands that are not counted */
};

struct ag_plugin_context {
    AmdTarget *target; /* instead of the driver's objects, in a context that only builds */
    const Device *device;
    const OpenClApi *cl;
    cl_context context;
    /* For allocation, mapping and small copies, apart from the user's work. */
    ag_plugin_queue housekeeping;
    cl_mem clock_word; /* on ROCm, what an event fills to get a time; else null */
    cl_sampler samplers[AG_PLUGIN_SAMPLERS];
    size_t sampler_count;
};

struct ag_plugin_memory {
    ag_plugin_context *context;
    cl_mem buffer;
    void *pinned;
    void *shared; /* the virtual memory under the buffer, or null */
    void *pages;  /* the host memory of our own under it, or null */
};

struct ag_plugin_kernel {
    const OpenClApi *cl;
    cl_kernel kernel;
    /* The arguments that every launch sets: all, once the application may have set its own. */
    size_t always_set;
    const Device *warps_device; /* if each new group must be checked for whole warps */
    uint64_t checked_group[3];
    size_t stated_max_group, arg_count;
    uint32_t registers; /* on AMD, once they are asked for */
};

extern const ag_plugin_host *host;

/* AG_OK for CL_SUCCESS. */
ag_status opencl_check(cl_int error, const char *call);
ag_status opencl_fail_memory(void);

/* Each driver has functions of its own, so callers have them at hand as `cl`. */
/* Work that failed to complete is a fault, whichever code the driver has for it. */
ag_status opencl_check_completion(cl_int error, const char *call);

/* window.c: these two are the plugin's entries. */
ag_status opencl_copy_box(ag_plugin_queue *queue, const ag_plugin_command *copy);
ag_status opencl_fill(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                      const void *pattern, size_t pattern_bytes);

#define CHECKED(function, ...) opencl_check(cl->function(__VA_ARGS__), #function)

static inline cl_int count_command(ag_plugin_queue *queue, cl_int error) {
    queue->enqueued++;
    return error;
}

/* The only way to put a command on such a queue. */
#define ENQUEUE(on, function, ...) count_command(on, (on)->cl->function((on)->queue, __VA_ARGS__))
#define CHECKED_ENQUEUE(on, function, ...) \
    opencl_check(ENQUEUE(on, function, __VA_ARGS__), #function)

struct ag_plugin_event {
    const OpenClApi *cl;
    cl_event marker;
};

/* native.c */
void *opencl_context_native(ag_plugin_context *context);
void *opencl_queue_native(ag_plugin_queue *queue);
void *opencl_event_native(ag_plugin_event *event);
void *opencl_kernel_native(ag_plugin_kernel *kernel);
ag_status opencl_context_adopt(void *native, void *native_queue, uint32_t *index,
                               ag_plugin_context **context);
ag_status opencl_queue_adopt(ag_plugin_context *context, void *native, ag_plugin_queue **queue);
ag_status opencl_memory_adopt(ag_plugin_context *context, void *native, ag_plugin_place *place,
                              uint64_t *argument, uint64_t *bytes);

/* memory.c */
ag_status opencl_memory_create(ag_plugin_context *context, uint64_t bytes, bool pinned,
                               ag_plugin_memory **memory, uint64_t *argument);
ag_status opencl_addressable_create(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument,
                                    uint64_t *address);
void opencl_memory_destroy(ag_plugin_memory *memory);

/* False unless the device is one of ROCm's, which tells. */
bool amd_free_bytes(const Device *device, uint64_t *bytes);

/* Fails where the driver would take a request of that size badly. */
ag_status opencl_check_room(const Device *device, uint64_t bytes);

/* Drivers allocate at first use. This makes a shortage an error now, as it is on CUDA. */
ag_status opencl_commit(const ag_plugin_context *context, cl_mem memory);

/* host.c */
ag_status opencl_host_memory_create(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument, void **start);
ag_status opencl_free_bytes(ag_plugin_context *context, uint64_t *bytes);
ag_status opencl_queue_call(ag_plugin_queue *queue, void (*function)(void *user), void *user);

/* occupancy.c */
ag_status opencl_kernel_occupancy(ag_plugin_context *context, ag_plugin_kernel *kernel,
                                  const ag_kernel_info *info, uint64_t group_items,
                                  uint64_t local_bytes, uint32_t *groups);

/* image.c */
void opencl_describe_images(const FoundDevice *id, ag_device_info *info);
ag_status opencl_image_create(ag_plugin_context *context, const ag_plugin_image_desc *desc,
                              ag_plugin_image **image, uint64_t *argument);
void opencl_image_destroy(ag_plugin_image *image);
ag_status opencl_sampler_create(ag_plugin_context *context, ag_plugin_image *image,
                                ag_sampler sampler, uint64_t *argument);
bool opencl_images_reach_host(ag_plugin_context *context);
ag_status opencl_copy_image(ag_plugin_queue *queue, const ag_plugin_command *copy);

/* sub_groups.c */
SubGroups sub_groups_of(const FoundDevice *id, const char *extensions, const char *version);

/* Whether the source calls the device's sub-group functions, and so needs their option. */
bool source_uses_sub_groups(const Device *device, const char *source);

/* Adds the lines that go before such a source. */
void add_sub_group_prefix(const Device *device, const char *source, Text *out);

/* Whether the source takes its sub-groups for full runs of consecutive work-items. */
bool source_counts_on_warps(const Device *device, const char *source);

/* For a kernel of such a source: fails unless the driver divides that group so. */
ag_status check_warps(const Device *device, cl_kernel kernel, const uint64_t group[3]);

/* device.c */
ag_status opencl_devices(const ag_device_info *const **devices, size_t *count);
ag_status opencl_context_create(uint32_t index, ag_plugin_context **context);
void opencl_context_destroy(ag_plugin_context *context);
const char *opencl_target_name(const ag_device_info *device);
uint32_t opencl_binary_fit(const ag_device_info *device, const char *target);

/* Null if it is not one of those listed. */
const Device *opencl_device_of(cl_device_id id);

/* Takes over a reference to `native`, on failure too. */
ag_status opencl_context_around(const Device *device, cl_context native,
                                ag_plugin_context **context);

/* amd_references.c */
ag_status amd_check_references(const char *assembly, Text *log);

/* amd_target.c */
ag_status amd_target_create(const char *name, const ag_device_info **device,
                            ag_plugin_context **context);
void amd_target_destroy(AmdTarget *target);
ag_status amd_compile(const AmdTarget *target, const ag_plugin_build *build, Text *assembly,
                      Text *log);

/* Adds the code object that ROCm loads. */
ag_status amd_link(const AmdTarget *target, const ag_plugin_build *build, Text *code, Text *log);
void amd_describe(const char *assembly, const char *symbol, ag_kernel_info *info);

/* Whether the log shows a compiler, such as that of Debian's ROCm 6.4, whose precompiled header for
 * OpenCL C 1.2 has no image functions. The one for OpenCL C 2 has them. */
bool amd_misses_image_functions(const Text *log);

/* Adds a line with the fix, if the log shows that ROCm's compiler lacks one of its own files. */
void amd_explain_log(Text *log);

/* program.c */
ag_status opencl_program_build(ag_plugin_context *context, const ag_plugin_build *build,
                               ag_plugin_program **program);
void opencl_program_destroy(ag_plugin_program *program);
ag_status opencl_program_save(ag_plugin_program *program, void **bytes, size_t *size);
ag_status opencl_program_load(ag_plugin_context *context, const ag_plugin_build *build,
                              const void *bytes, size_t size, ag_plugin_program **program);
ag_status opencl_program_export(ag_plugin_program *program, size_t index, ag_plugin_binary *binary);
ag_status opencl_program_import(ag_plugin_context *context, const ag_plugin_build *build,
                                const ag_plugin_binary *binary, ag_plugin_program **program);
const char *opencl_program_log(ag_plugin_program *program);
ag_status opencl_kernel_create(ag_plugin_program *program, const char *symbol, size_t arg_count,
                               ag_kernel_info *info, ag_plugin_kernel **kernel);
void opencl_kernel_destroy(ag_plugin_kernel *kernel);
ag_status opencl_kernel_reach(ag_plugin_kernel *kernel, const uint64_t *addresses, size_t count);
ag_status opencl_launch(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                        const ag_plugin_launch *launch);

#endif
