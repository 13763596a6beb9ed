/* The interface between the core and a backend.
 *
 * A plugin is a shared library named anygpu-NAME.so that exports anygpu_plugin(). The core has
 * validated every range, size and argument before it calls in, and never passes a size of zero.
 * No copy or fill spans more than 1 GiB, or has more than 65,535 rows or planes. Offsets may pass
 * 2^32.
 *
 * Calls may come from several threads at once, but one context's launches come one at a time.
 * The destroy functions must be safe while queued work still uses the object. A function that
 * fails returns what host->fail returned; AG_ERROR_DEVICE_LOST ends the context.
 *
 * Structs with a struct_size grow at their end. Entries past a table's size count as null.
 */
#ifndef ANYGPU_PLUGIN_H
#define ANYGPU_PLUGIN_H

#include "anygpu.h"

#define AG_PLUGIN_VERSION 1

/* How many different samplers there are. */
enum { AG_PLUGIN_SAMPLERS = 12 };

/* Each plugin defines these for itself. */
typedef struct ag_plugin_context ag_plugin_context;
typedef struct ag_plugin_queue ag_plugin_queue;
typedef struct ag_plugin_event ag_plugin_event;
typedef struct ag_plugin_memory ag_plugin_memory;
typedef struct ag_plugin_program ag_plugin_program;
typedef struct ag_plugin_kernel ag_plugin_kernel;
typedef struct ag_plugin_graph ag_plugin_graph;
typedef struct ag_plugin_image ag_plugin_image;

/* What the core offers a plugin. It lasts as long as the process. */
typedef struct ag_plugin_host {
    size_t struct_size;
    /* Sets the calling thread's message and returns `status`. */
    ag_status (*fail)(ag_status status, const char *format, ...)
        __attribute__((format(printf, 2, 3)));
} ag_plugin_host;

/* A position in device memory. */
typedef struct ag_plugin_place {
    ag_plugin_memory *memory;
    uint64_t offset;
} ag_plugin_place;

typedef struct ag_plugin_build {
    size_t struct_size;
    const char *source; /* complete, and in the plugin's language */
    ag_math math;
    bool has_generic_pointers; /* OpenCL C that needs the generic address space */
    bool has_misaligned_words; /* a packed struct has 8-byte numbers or pointers */
    size_t option_count;
    const char *const *options;
    size_t expression_count;
    const char *const *expressions; /* C++ names that program_symbol will be asked for */
    bool is_for_export;             /* program_export will be called */
} ag_plugin_build;

/* A program's code as a bundle stores it. Every later version of the plugin must take it. */
typedef struct ag_plugin_binary {
    size_t struct_size;
    const char *target; /* what it runs on, such as "sm_90" */
    const char *notes;  /* all else that the plugin needs to know of it */
    const void *code;
    size_t code_bytes;
} ag_plugin_binary;

typedef struct ag_plugin_launch {
    size_t struct_size;
    uint32_t dims;
    uint64_t groups[3];
    uint64_t group[3];
    uint64_t items[3];     /* their products */
    uint64_t offset[3];    /* OpenCL C only */
    uint64_t shared_bytes; /* CUDA C only */

    /* The bytes of each argument as the kernel takes it, hidden ones included. A buffer is its
     * memory's `argument`, or 0: in CUDA C plus its byte offset, while in OpenCL C the offset is in
     * a hidden argument. A null value is that much local memory, in OpenCL C only. */
    const void *const *values;
    const size_t *sizes;
    /* Arguments from this one on are the same as in the kernel's last successful launch. */
    size_t changed_count;
    size_t arg_count; /* of those two lists. Since 1.1. */
} ag_plugin_launch;

/* One end of a copy. `row_pitch` is at least a row and below 2^31, and `plane_pitch` is a multiple
 * of it. Both are 0 in a copy of one row. */
typedef struct ag_plugin_side {
    ag_plugin_place place;
    void *host; /* instead of the place */
    uint64_t row_pitch, plane_pitch;
} ag_plugin_side;

typedef struct ag_plugin_image_desc {
    size_t struct_size;
    const ag_image_info *info; /* lasts as long as the image */
    ag_type channel;           /* the pixel's scalar */
    uint32_t channels, pixel_bytes;
    uint32_t channel_type; /* as OpenCL's cl_channel_type */
    ag_plugin_place place; /* where it lies over a buffer, or else no memory */
    uint64_t row_pitch;    /* there */
} ag_plugin_image_desc;

/* A position in an image with its own memory: in bytes, rows and planes, as in images.h. */
typedef struct ag_plugin_corner {
    ag_plugin_image *image;
    uint64_t origin[3];
} ag_plugin_corner;

typedef enum ag_plugin_verb {
    AG_PLUGIN_LAUNCH = 1, /* kernel and launch */
    AG_PLUGIN_COPY = 2,   /* to, from and size */
    AG_PLUGIN_FILL = 3,   /* to.place, size[0], pattern and pattern_bytes */
    /* As a copy, with to_image, from_image or both in place of a side. Two images differ, and have
     * one shape and format. Pitches are never 0, and device memory has no gaps. */
    AG_PLUGIN_COPY_IMAGE = 4,
    AG_PLUGIN_CALL = 5 /* function and user. It is never part of a plugin's graph. */
} ag_plugin_verb;

/* One piece of queued work, as data. */
typedef struct ag_plugin_command {
    size_t struct_size;
    ag_plugin_verb verb;
    unsigned char pattern[4];
    size_t pattern_bytes;
    ag_plugin_side to, from;
    uint64_t size[3]; /* bytes in a row, rows and planes */
    ag_plugin_kernel *kernel;
    const ag_plugin_launch *launch;
    ag_plugin_corner to_image, from_image;
    void (*function)(void *user);
    void *user;
} ag_plugin_command;

typedef struct ag_plugin {
    size_t struct_size;
    uint32_t version; /* AG_PLUGIN_VERSION */
    int32_t priority; /* the highest backend that has a GPU is the default */
    const char *name;
    ag_language language;

    /* Called at most once, and the first call that may load a driver. GPUs come first, and the
     * list lasts as long as the process. With no device, fail and give the reason. */
    ag_status (*devices)(const ag_device_info *const **devices, size_t *count);

    ag_status (*context_create)(uint32_t device, ag_plugin_context **context);
    void (*context_destroy)(ag_plugin_context *context);

    ag_status (*queue_create)(ag_plugin_context *context, ag_plugin_queue **queue);
    void (*queue_destroy)(ag_plugin_queue *queue); /* lets its work finish */
    ag_status (*queue_wait)(ag_plugin_queue *queue);
    ag_status (*queue_await)(ag_plugin_queue *queue, ag_plugin_event *event);

    ag_status (*event_record)(ag_plugin_queue *queue, ag_plugin_event **event);
    void (*event_destroy)(ag_plugin_event *event);
    /* Blocks if `complete` is null, else only asks. */
    ag_status (*event_wait)(ag_plugin_event *event, bool *complete);
    /* Both events are complete. */
    ag_status (*event_elapsed)(ag_plugin_event *start, ag_plugin_event *end, double *seconds);

    /* Device memory aligned to 128 bytes, whose `argument` is what a kernel takes for it: an
     * address or a handle. Or pinned host memory, whose `argument` is its host address. */
    ag_status (*memory_create)(ag_plugin_context *context, uint64_t bytes, bool pinned,
                               ag_plugin_memory **memory, uint64_t *argument);
    void (*memory_destroy)(ag_plugin_memory *memory);

    /* These four queue their work, and with `waits` the first two wait for it.
     * A copy's ranges don't overlap. A fill repeats the first 1 or 4
     * bytes of `pattern`, and its place and size are multiples of that. */
    ag_status (*read)(ag_plugin_queue *queue, ag_plugin_place from, uint64_t bytes, void *host,
                      bool waits);
    ag_status (*write)(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes, const void *host,
                       bool waits);
    ag_status (*copy)(ag_plugin_queue *queue, ag_plugin_place to, ag_plugin_place from,
                      uint64_t bytes);
    ag_status (*fill)(ag_plugin_queue *queue, ag_plugin_place to, uint64_t bytes,
                      const void *pattern, size_t pattern_bytes);

    /* With AG_ERROR_BUILD it still gives a program, for its log. A compiler that ignores #line
     * must call the source "<kernel>" there, as in "<kernel>:12:3: error". */
    ag_status (*program_build)(ag_plugin_context *context, const ag_plugin_build *build,
                               ag_plugin_program **program);
    void (*program_destroy)(ag_plugin_program *program);
    const char *(*program_log)(ag_plugin_program *program);
    /* CUDA C only: the mangled name of one of the build's expressions. */
    const char *(*program_symbol)(ag_plugin_program *program, const char *expression);
    /* CUDA C only: a variable's memory, as from memory_create. It stays the program's. */
    ag_status (*program_variable)(ag_plugin_program *program, const char *symbol,
                                  ag_plugin_memory **memory, uint64_t *argument);

    /* Sets the info's max_group_items, local_bytes, scratch_bytes and registers. */
    ag_status (*kernel_create)(ag_plugin_program *program, const char *symbol, size_t arg_count,
                               ag_kernel_info *info, ag_plugin_kernel **kernel);
    void (*kernel_destroy)(ag_plugin_kernel *kernel);
    ag_status (*launch)(ag_plugin_queue *queue, ag_plugin_kernel *kernel,
                        const ag_plugin_launch *launch);

    /* Optional: a context with no device, used for programs and kernel infos only. It owns the
     * device info. AG_ERROR_NO_DEVICE means that the target is not one of this backend's. */
    ag_status (*target_create)(const char *target, const ag_device_info **device,
                               ag_plugin_context **context);

    /* For a device with has_addressable_buffers: as memory_create, for memory that kernels can
     * reach by `address` too. It is destroyed only when no queued work can reach it. */
    ag_status (*addressable_create)(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument,
                                    uint64_t *address);
    /* Optional: all the addressable memory that the kernel's launches may reach from now on. It
     * comes in turn with the context's launches. */
    ag_status (*kernel_reach)(ag_plugin_kernel *kernel, const uint64_t *addresses, size_t count);

    /* Optional, all three or none, for the cache. `compiler` names all that a binary depends on
     * beyond the build and the device's info, without loading the compiler. program_save gives
     * memory from malloc. program_load gets those bytes, whole, with the same build. */
    const char *(*compiler)(ag_plugin_context *context);
    ag_status (*program_save)(ag_plugin_program *program, void **bytes, size_t *size);
    ag_status (*program_load)(ag_plugin_context *context, const ag_plugin_build *build,
                              const void *bytes, size_t size, ag_plugin_program **program);

    /* Optional, for the doctor: reports loaders, drivers and compilers. Before `devices` has been
     * called it must load nothing, and report each driver's library as the subject of a "driver".
     */
    void (*survey)(void (*add)(void *user, const ag_finding *finding), void *user);
    /* Optional: the variable that lists, with colons, the only such libraries to use. */
    const char *drivers_variable;

    /* Optional: queues a copy of several rows. Its ends are never in the same memory. */
    ag_status (*copy_box)(ag_plugin_queue *queue, const ag_plugin_command *copy);

    /* Optional, all four or none: the driver's own way to replay commands in order. Their host
     * memory is pinned. After AG_ERROR_UNSUPPORTED the core replays them itself. graph_update gives
     * a launch another of the same kernel, for later replays. Each comes in turn with the
     * context's launches. */
    ag_status (*graph_create)(ag_plugin_context *context, const ag_plugin_command *const *commands,
                              size_t count, ag_plugin_graph **graph);
    void (*graph_destroy)(ag_plugin_graph *graph);
    ag_status (*graph_update)(ag_plugin_graph *graph, size_t index,
                              const ag_plugin_command *launch);
    ag_status (*graph_replay)(ag_plugin_queue *queue, ag_plugin_graph *graph);

    /* Optional, all six or none: the objects of native.h. A buffer's is its memory's `argument`.
     * The destroy functions leave adopted objects to their owners. */
    void *(*context_native)(ag_plugin_context *context);
    void *(*queue_native)(ag_plugin_queue *queue);
    void *(*event_native)(ag_plugin_event *event);
    /* Gives the index of the device of `native_queue` or, if that is null, of the context. */
    ag_status (*context_adopt)(void *native, void *native_queue, uint32_t *device,
                               ag_plugin_context **context);
    ag_status (*queue_adopt)(ag_plugin_context *context, void *native, ag_plugin_queue **queue);
    /* Gives the whole allocation, where `native` starts in it, and how many bytes it has from
     * there. */
    ag_status (*memory_adopt)(ag_plugin_context *context, void *native, ag_plugin_place *place,
                              uint64_t *argument, uint64_t *bytes);

    /* Optional: the file of the driver that a tool, such as a simulator, has put into the process
     * in place of all others; or null. Unless another backend is named, this one is then used. It
     * must load nothing. */
    const char *(*imposed_driver)(void);

    /* Optional, all four or none, for a device whose info has images. An image's `argument` is its
     * handle for OpenCL C. For CUDA C it is a surface object, or 0 if the image is read-only or
     * lies over a buffer. A format that the device lacks is AG_ERROR_UNSUPPORTED. */
    ag_status (*image_create)(ag_plugin_context *context, const ag_plugin_image_desc *desc,
                              ag_plugin_image **image, uint64_t *argument);
    void (*image_destroy)(ag_plugin_image *image);
    /* For OpenCL C, `image` is null and this gives a handle that lasts as long as the context. For
     * CUDA C it gives a texture object that lasts as long as the image. Each sampler
     * is asked for at most once, and one owner's come one at a time. */
    ag_status (*sampler_create)(ag_plugin_context *context, ag_plugin_image *image,
                                ag_sampler sampler, uint64_t *argument);
    /* Queues an AG_PLUGIN_COPY_IMAGE. */
    ag_status (*copy_image)(ag_plugin_queue *queue, const ag_plugin_command *copy);
    /* Optional: false if copy_image must not be given host memory. The core then goes by way of a
     * buffer. */
    bool (*images_reach_host)(ag_plugin_context *context);

    /* For a device with has_host_buffers: as memory_create, for memory that the host finds at
     * `host`. For CUDA C that is the `argument` too. It is destroyed only when no queued work can
     * reach it. */
    ag_status (*host_memory_create)(ag_plugin_context *context, uint64_t bytes,
                                    ag_plugin_memory **memory, uint64_t *argument, void **host);
    /* Optional. It leaves `bytes` as it is if the driver doesn't tell. */
    ag_status (*free_bytes)(ag_plugin_context *context, uint64_t *bytes);
    /* Optional: queues a host function, as ag_queue_call does. */
    ag_status (*queue_call)(ag_plugin_queue *queue, void (*function)(void *user), void *user);
    /* Optional, each of these two. They come in turn with the context's launches. The group, and
     * the dynamic local memory that it has beside the info's, are within the kernel's limits. */
    ag_status (*kernel_occupancy)(ag_plugin_context *context, ag_plugin_kernel *kernel,
                                  const ag_kernel_info *info, uint64_t group_items,
                                  uint64_t local_bytes, uint32_t *groups);
    void *(*kernel_native)(ag_plugin_kernel *kernel);
    /* Optional: the option with which the compiler keeps the source's lines for tools, or null. */
    const char *(*line_info_option)(ag_plugin_context *context);

    /* Optional, both or neither, beside graph_create: the core may then gather plain commands into
     * graphs of its own. For those, launch and the graph functions come from any thread, in turn
     * only with the same queue's.
     *
     * can_gather is asked about a command that the driver has just taken. True promises that it
     * takes any other that differs only in its arguments, its count of groups or its places. */
    bool (*can_gather)(ag_plugin_queue *queue, const ag_plugin_command *command);
    /* Gives each of the graph's commands the one in `changes`, unless that is null, and replays it.
     * Replays that are already queued keep theirs. After a failure nothing was queued. */
    ag_status (*graph_rerun)(ag_plugin_queue *queue, ag_plugin_graph *graph,
                             const ag_plugin_command *const *changes);

    /* Optional, all four or none, for bundles. None of them may need a compiler. target_name says
     * what a device is, in the terms of a binary's target. binary_fit is 0 if the device can't run
     * a binary for that target, and higher for a better one. */
    const char *(*target_name)(const ag_device_info *device);
    uint32_t (*binary_fit)(const ag_device_info *device, const char *target);
    /* Gives the program's binaries from index 0 on, and leaves `binary` alone past the last. They
     * last as long as the program. */
    ag_status (*program_export)(ag_plugin_program *program, size_t index, ag_plugin_binary *binary);
    /* The build is the one that made it, with no expressions, and perhaps with an empty source. */
    ag_status (*program_import)(ag_plugin_context *context, const ag_plugin_build *build,
                                const ag_plugin_binary *binary, ag_plugin_program **program);
    /* Optional, after `devices` has failed: those that lack only a compiler, and their count.
     * context_create takes their indices. */
    size_t (*devices_without_compiler)(const ag_device_info *const **devices);

    /* Optional, beside can_gather: whether the calling thread shows signs that the application
     * calls the driver itself. It may be asked before each launch. */
    bool (*thread_uses_driver)(void);
    /* Optional, beside can_gather: in place of graph_create, for a graph that only graph_rerun will
     * run. So it may rely on what holds now, if graph_rerun fails once that no longer does. */
    ag_status (*batch_graph_create)(ag_plugin_context *context,
                                    const ag_plugin_command *const *commands, size_t count,
                                    ag_plugin_graph **graph);
} ag_plugin;

/* The one symbol that a plugin exports. It must not load a driver. */
AG_API const ag_plugin *anygpu_plugin(const ag_plugin_host *host);

#endif
