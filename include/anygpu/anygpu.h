/* anygpu: one API for CUDA and OpenCL.
 *
 * Errors    A call that can fail returns a status, and ag_error_message() says why. Only
 *           AG_ERROR_DEVICE_LOST leaves a context unusable.
 * Handles   Small values, free to copy. A stale, zero or other-context handle is AG_ERROR_HANDLE,
 *           except that destroying a zero handle does nothing. A context owns its children.
 * Threads   Any call may come from any thread, and leaves its current CUDA context as it was.
 * Order     A queue runs its work in order. Only events order one queue against another.
 * Destroy   Safe with work in flight, which may make the call wait.
 * Structs   One with a struct_size may grow at its end, and the others never change. In a
 *           descriptor a zero member means the default, and a zero struct_size that of version 1.0.
 * Lifetime  What a call gives through a `const` pointer stays the library's.
 */
#ifndef ANYGPU_ANYGPU_H
#define ANYGPU_ANYGPU_H

#include "status.h"
#include "types.h"

#include <stdbool.h>

#define AG_VERSION "1.1.0"
#define AG_VERSION_NUMBER 10100 /* major * 10000 + minor * 100 + patch */

/* The loaded library's AG_VERSION. */
AG_API const char *ag_version(void);

/* clang-format off */
typedef struct ag_context { uint64_t id; } ag_context;
typedef struct ag_queue   { uint64_t id; } ag_queue;
typedef struct ag_event   { uint64_t id; } ag_event;
typedef struct ag_buffer  { uint64_t id; } ag_buffer;
typedef struct ag_program { uint64_t id; } ag_program;
typedef struct ag_kernel  { uint64_t id; } ag_kernel;
typedef struct ag_graph   { uint64_t id; } ag_graph;
typedef struct ag_image   { uint64_t id; } ag_image;
/* clang-format on */

/* Up to three lengths. Those past `dims` are ignored, and dims = 0 means "not given". */
typedef struct ag_size {
    size_t dims;
    uint64_t length[3];
} ag_size;

/* ---- Devices -------------------------------------------------------------------------------- */

typedef enum ag_device_type { AG_DEVICE_GPU = 1, AG_DEVICE_CPU = 2 } ag_device_type;

typedef struct ag_device_info {
    size_t struct_size;
    const char *backend;
    const char *name;
    const char *vendor;
    const char *driver;      /* its version, as text */
    const char *pci_address; /* "0000:01:00.0", or "" where the driver doesn't tell */
    uint32_t index;          /* within the backend; GPUs come first */
    ag_device_type type;
    uint32_t compute_units;
    uint32_t sub_group_width;
    uint64_t memory_bytes;
    uint64_t max_buffer_bytes;    /* as the driver states it; larger requests are still tried */
    uint64_t max_local_bytes;     /* local (shared) memory per group */
    uint64_t max_parameter_bytes; /* all of a kernel's arguments together */
    uint64_t max_group_items;
    uint64_t max_group[3];
    uint64_t max_groups[3];
    bool has_fp64;
    bool has_generic_pointers; /* one pointer of CUDA C may point to global or to shared memory */
    bool has_addressable_buffers;
    bool shares_host_memory; /* as a CPU or an integrated GPU does */
    /* Work-items along a dimension in one of the driver's launches, or 0 for no limit. A larger
     * grid runs as several. */
    uint64_t max_launch_items;
    /* The largest images, in pixels. All are 0 on a device that has none. */
    uint64_t max_image_2d[2]; /* whose width is a 1D image's limit too */
    uint64_t max_image_3d[3];
    uint64_t max_image_layers;
    uint64_t max_image_1d_buffer;
    /* An image over a buffer may start at any multiple of this many bytes from where the memory
     * starts. A 2D one's rows may be any multiple of this many pixels apart; 0 if there are none.
     */
    uint64_t image_start_bytes, image_row_pixels;
    bool has_fp16;            /* Without it, OpenCL C's halves are computed in float. */
    bool has_host_buffers;    /* for ag_buffer_create_on_host */
    const char *architecture; /* as a target is named, such as "sm_90" or "gfx906"; else "" */
    /* These three are 0 where the driver doesn't tell. */
    uint64_t clock_hertz; /* at its fastest */
    uint64_t cache_bytes; /* the L2 on CUDA; on OpenCL, the level that the driver states */
    uint64_t max_constant_bytes;
} ag_device_info;

/* The name of an installed backend, best first, or null past the last. Starts no driver. */
AG_API const char *ag_backend_name(size_t index);

/* Starts a backend's driver and lists its devices. The list lasts as long as the process.
 * AG_ERROR_BACKEND lists the real names; AG_ERROR_NO_DEVICE gives the reason. */
AG_API ag_status ag_backend_devices(const char *backend, const ag_device_info *const **devices,
                                    size_t *count);

typedef struct ag_finding {
    /* "pci", "node", "variable", "backend", "loader", "driver", "compiler" or "device" */
    const char *area;
    const char *subject; /* an address, a path or a name */
    const char *detail;
    const char *fix; /* for a fault, else null */
} ag_finding;

typedef struct ag_report {
    size_t struct_size;
    bool is_healthy; /* a device works, and it is a GPU if the machine has one */
    size_t finding_count;
    const ag_finding *const *findings;
} ag_report;

/* Examines the machine and every backend, and runs a kernel on each device. Drivers are loaded only
 * in child processes, each of which gets `seconds`, or with 0 a default of 30. Blocks meanwhile. */
AG_API ag_status ag_doctor(double seconds, const ag_report **report);

/* Null does nothing. */
AG_API void ag_report_free(const ag_report *report);

/* ---- Contexts ------------------------------------------------------------------------------- */

/* Whether launches that come faster than the driver takes them are gathered into batches. That
 * changes nothing but their speed. ANYGPU_BATCH=0 turns it off, whatever this says. Since 1.1. */
typedef enum ag_batch {
    /* Until the first call of native.h on the context or its children, and not while the
     * application seems to use a buffer's address in native code. */
    AG_BATCH_AUTO = 0,
    AG_BATCH_OFF = 1,   /* every launch goes to the driver at once */
    AG_BATCH_ALWAYS = 2 /* even then, so call ag_queue_flush before any native work */
} ag_batch;

typedef struct ag_context_desc {
    size_t struct_size;
    const char *backend; /* as ANYGPU_BACKEND, which it overrides */
    const char *device;  /* as ANYGPU_DEVICE, which it overrides */
    const char *target;  /* such as "sm_90": a context that needs no device and only builds */
    size_t copy_threads; /* as ANYGPU_COPY_THREADS, which it overrides; 1 starts no thread */
    size_t batch;        /* an ag_batch. Since 1.1. */
    /* Null, or the application's bundle. A card that it has binaries for then needs no compiler,
     * and the context takes the bundle's algorithms. Since 1.1. */
    const struct ag_bundle_desc *bundle;
} ag_context_desc;

/* Opens a device. With a null descriptor the environment chooses, else the best device is taken.
 * AG_ERROR_NO_DEVICE gives each backend's reason. */
AG_API ag_status ag_context_create(const ag_context_desc *desc, ag_context *context);

/* Waits for the context's work, then destroys it with all its children and pinned memory. */
AG_API ag_status ag_context_destroy(ag_context context);

/* The info lasts as long as the context. */
AG_API ag_status ag_context_device(ag_context context, const ag_device_info **device);

/* The default queue, which the context owns. */
AG_API ag_status ag_context_queue(ag_context context, ag_queue *queue);

/* Blocks until every queue has finished the work it has now. */
AG_API ag_status ag_context_wait(ag_context context);

/* The caller sets struct_size. Since 1.1. */
typedef struct ag_batch_info {
    size_t struct_size;
    bool is_on;           /* whether the context may gather now */
    uint64_t commands;    /* launches, copies and fills that have gone to the driver in batches */
    uint64_t batches;     /* how many of those there were */
    uint64_t graphs_made; /* for them, by the driver */
    uint64_t graphs_kept;
} ag_batch_info;

AG_API ag_status ag_batch_inspect(ag_context context, ag_batch_info *info);

/* Pinned host memory, which copies at full speed and without blocking. */
AG_API ag_status ag_pinned_alloc(ag_context context, size_t bytes, void **memory);

/* Waits for the context's work first. Null does nothing. */
AG_API ag_status ag_pinned_free(ag_context context, void *memory);

/* ---- Buffers -------------------------------------------------------------------------------- */
/* Positions and counts are in elements. A count of zero works and does nothing. */

/* Copies `data` before it returns. With null data the contents are undefined. */
AG_API ag_status ag_buffer_create(ag_context context, ag_type type, uint64_t count,
                                  const void *data, ag_buffer *buffer);

/* A view of `count` elements of `type` (null keeps the parent's) that starts at the parent's
 * element `first`. It shares the parent's memory and keeps that alive. */
AG_API ag_status ag_buffer_slice(ag_buffer parent, uint64_t first, uint64_t count, ag_type type,
                                 ag_buffer *slice);

AG_API ag_status ag_buffer_destroy(ag_buffer buffer);
AG_API ag_status ag_buffer_count(ag_buffer buffer, uint64_t *count);
AG_API ag_status ag_buffer_type(ag_buffer buffer, ag_type *type);

/* These two block until the default queue has done the copy. */
AG_API ag_status ag_buffer_read(ag_buffer buffer, uint64_t first, uint64_t count, void *host);
AG_API ag_status ag_buffer_write(ag_buffer buffer, uint64_t first, uint64_t count,
                                 const void *host);

/* ag_queue_copy and ag_queue_fill on the default queue. */
AG_API ag_status ag_buffer_copy(ag_buffer to, uint64_t to_first, ag_buffer from,
                                uint64_t from_first, uint64_t count);
AG_API ag_status ag_buffer_fill(ag_buffer buffer, uint64_t first, uint64_t count,
                                const void *element);

/* Copies between buffers of one type in any two contexts, of one backend or not. It comes after the
 * work of both default queues, and blocks. The type can have no pointers. */
AG_API ag_status ag_buffer_transfer(ag_buffer to, uint64_t to_first, ag_buffer from,
                                    uint64_t from_first, uint64_t count);

/* ---- The memory pool ------------------------------------------------------------------------ */
/* A context keeps the memory of destroyed buffers for new ones, and gives it back to the driver
 * when any context on the device runs short. Addressable buffers aren't pooled. */

/* The caller sets struct_size. */
typedef struct ag_pool_info {
    size_t struct_size;
    uint64_t used_bytes;     /* under buffers */
    uint64_t idle_bytes;     /* kept for new ones */
    uint64_t peak_bytes;     /* of the two together */
    uint64_t max_idle_bytes; /* the limit */
    uint64_t reuses;         /* buffers whose memory came from the pool */
    uint64_t allocations;    /* and from the driver */
} ag_pool_info;

AG_API ag_status ag_pool_inspect(ag_context context, ag_pool_info *info);

/* Gives idle memory back, oldest first, until at most `keep_bytes` remain. If there is any to give,
 * it waits for the context's work. */
AG_API ag_status ag_pool_trim(ag_context context, uint64_t keep_bytes);

/* Sets the limit, and trims to it. 0 turns the pool off. */
AG_API ag_status ag_pool_limit(ag_context context, uint64_t max_idle_bytes);

/* ---- Pointers to device memory -------------------------------------------------------------- */
/* A pointer holds a buffer's address, with any arithmetic on it. The host can't read through it.
 * As an argument, in a struct argument or in a typed write it must be null, or lie in or just past
 * a live buffer of its type; otherwise the call is AG_ERROR_ARGUMENT. */

/* Stays valid as long as the memory does. An empty buffer's may be null. */
AG_API ag_status ag_buffer_address(ag_buffer buffer, void **address);

/* The same for initialisers. On failure it gives a pointer that every check refuses. */
AG_API void *ag_address(ag_buffer buffer);

/* As ag_buffer_create, for a buffer that pointers in device memory may point to; those in a struct
 * argument may point to any. AG_ERROR_UNSUPPORTED on a device without has_addressable_buffers. */
AG_API ag_status ag_buffer_create_addressable(ag_context context, ag_type type, uint64_t count,
                                              const void *data, ag_buffer *buffer);

/* ---- Mirrors -------------------------------------------------------------------------------- */
/* A mirror is a buffer of structs that also owns device copies of the host arrays which their
 * counted pointers lead to, at any depth. These calls block until the default queue has done the
 * copies. `except` is null, or a null-ended list of the struct's fields to leave as they are. */

/* Pushes `count` structs from `host`, or with null starts with zeros. ag_buffer_destroy ends it. */
AG_API ag_status ag_mirror_create(ag_context context, ag_type type, uint64_t count,
                                  const void *host, ag_buffer *mirror);

/* Copies the structs and their arrays, which may have moved or changed size, to the device. */
AG_API ag_status ag_mirror_push(ag_buffer mirror, const void *host, const char *const *except);

/* Copies the structs and their non-const arrays back. The host's counted pointers stay as they are.
 * If an array has outgrown the host's count, it is AG_ERROR_RANGE and nothing is written. */
AG_API ag_status ag_mirror_pull(ag_buffer mirror, void *host, const char *const *except);

/* ---- Queues and events ---------------------------------------------------------------------- */

AG_API ag_status ag_queue_create(ag_context context, ag_queue *queue);
AG_API ag_status ag_queue_destroy(ag_queue queue);

/* Blocks until the queue is empty. */
AG_API ag_status ag_queue_wait(ag_queue queue);

/* Hands the driver whatever the queue has gathered, and doesn't wait. Only native work beside
 * AG_BATCH_ALWAYS needs this. Since 1.1. */
AG_API ag_status ag_queue_flush(ag_queue queue);

/* These two borrow `host` until a later event or wait on the queue completes. They don't wait if it
 * is pinned, and otherwise may. */
AG_API ag_status ag_queue_read(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                               void *host);
AG_API ag_status ag_queue_write(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                                const void *host);

/* Copies between buffers of one type. The ranges may overlap. Doesn't wait. */
AG_API ag_status ag_queue_copy(ag_queue queue, ag_buffer to, uint64_t to_first, ag_buffer from,
                               uint64_t from_first, uint64_t count);

/* Where a box of elements lies in a buffer or in host memory, in elements. */
typedef struct ag_strides {
    uint64_t first;
    uint64_t row;   /* from one row's start to the next; 0 for no gap */
    uint64_t plane; /* likewise */
} ag_strides;

/* The same three for a box of `size`: elements in a row, rows in a plane, and planes. */
AG_API ag_status ag_queue_read_box(ag_queue queue, ag_buffer buffer, ag_strides in_buffer,
                                   ag_size size, void *host, ag_strides in_host);
AG_API ag_status ag_queue_write_box(ag_queue queue, ag_buffer buffer, ag_strides in_buffer,
                                    ag_size size, const void *host, ag_strides in_host);
AG_API ag_status ag_queue_copy_box(ag_queue queue, ag_buffer to, ag_strides in_to, ag_buffer from,
                                   ag_strides in_from, ag_size size);

/* Repeats one element, which is copied at the call. Doesn't wait. */
AG_API ag_status ag_queue_fill(ag_queue queue, ag_buffer buffer, uint64_t first, uint64_t count,
                               const void *element);

/* Holds back the queue's later work until the event completes. Doesn't wait. */
AG_API ag_status ag_queue_await(ag_queue queue, ag_event event);

/* A new event that completes once the queue's present work has. */
AG_API ag_status ag_event_record(ag_queue queue, ag_event *event);
AG_API ag_status ag_event_destroy(ag_event event);
AG_API ag_status ag_event_wait(ag_event event);
AG_API ag_status ag_event_poll(ag_event event, bool *complete);

/* Waits for both events, and gives the time between them by the device's clock. */
AG_API ag_status ag_event_elapsed(ag_event start, ag_event end, double *seconds);

/* ---- Programs and kernels ------------------------------------------------------------------- */

typedef enum ag_language {
    AG_LANGUAGE_DETECT = 0, /* from the file's extension, else from the text */
    AG_LANGUAGE_OPENCL_C = 1,
    AG_LANGUAGE_CUDA_C = 2
} ag_language;

/* The declaration of a struct, and of those that it needs, as kernels get it. The text lasts as
 * long as the process. AG_ERROR_LAYOUT if the language can't spell it. */
AG_API ag_status ag_type_declaration(ag_type type, ag_language language, const char **text);

typedef enum ag_math {
    AG_MATH_DEFAULT = 0, /* correctly rounded division and square root, denormals kept */
    AG_MATH_STRICT = 1,  /* the same, and a * b + c is never fused */
    AG_MATH_FAST = 2
} ag_math;

typedef struct ag_header {
    const char *name; /* as #include spells it */
    const char *text;
} ag_header;

typedef struct ag_option {
    const char *backend; /* other backends ignore the option */
    const char *text;    /* one option of that backend's compiler */
} ag_option;

/* Each list may be null, and ends with a null or zeroed entry. */
typedef struct ag_program_desc {
    size_t struct_size;
    const char *path;   /* the file to read or, beside `source`, its name in messages */
    const char *source; /* the text itself */
    ag_language language;
    ag_math math;
    const ag_type *types;        /* structs to declare for the kernel, or to compare with its own */
    const char *const *defines;  /* "NAME" or "NAME=VALUE" */
    const char *const *includes; /* folders to search */
    const ag_header *headers;    /* found before any file */
    const char *const *instances; /* of CUDA C template kernels, such as "scale<float>" */
    const ag_option *options;
} ag_program_desc;

/* Compiles, and blocks meanwhile. Nothing in `desc` is used after the call. AG_ERROR_BUILD and
 * AG_ERROR_LAYOUT point at the source's file and line. */
AG_API ag_status ag_program_build(ag_context context, const ag_program_desc *desc,
                                  ag_program *program);

/* Destroys its kernels too. */
AG_API ag_status ag_program_destroy(ag_program program);

typedef enum ag_param_kind {
    AG_PARAM_VALUE = 1,
    AG_PARAM_BUFFER = 2,
    AG_PARAM_LOCAL = 3, /* a `local` pointer */
    AG_PARAM_IMAGE = 4, /* of OpenCL C. For these two, `type` is AG_BYTES. */
    AG_PARAM_SAMPLER = 5
} ag_param_kind;

typedef struct ag_param_info {
    size_t struct_size;
    const char *name;
    ag_param_kind kind;
    bool is_const; /* the kernel can't write through the pointer */
    ag_type type;  /* of the value or an element. AG_BYTES for void; no fields if they're unknown */
    size_t size;   /* of `type` in this kernel: CUDA C doesn't pad its 3-vectors */
    size_t alignment;
    /* For an image, a texture or a surface; else 0. Since 1.1. */
    uint32_t image_uses;   /* AG_IMAGE_IS_READ and its kin */
    uint32_t image_shapes; /* 1 << ag_image_shape for each that suits; 0 if that isn't known */
} ag_param_info;

typedef struct ag_program_info {
    size_t struct_size;
    ag_language language;
    const char *source; /* as the device's compiler received it */
    const char *log;    /* all that the front end and that compiler said */
    size_t kernel_count;
    const char *const *kernel_names;
    size_t variable_count;
    const ag_param_info *const *variables; /* each as if it were a buffer parameter */
    size_t struct_count;
    const ag_type *structs; /* those at the source's file scope */
    /* The log's warnings about the source, one to a line, without what drivers say of any.
     * Since 1.1. */
    const char *warnings;
} ag_program_info;

/* The info lasts as long as the program. */
AG_API ag_status ag_program_inspect(ag_program program, const ag_program_info **info);

/* The layout of one of the source's structs, by its typedef name or its tag. AG_ERROR_NAME lists
 * the real names. */
AG_API ag_status ag_program_struct(ag_program program, const char *name, ag_type *type);

/* A new buffer over one of CUDA C's __device__ or __constant__ variables, which holds its innermost
 * elements and keeps it alive. AG_ERROR_NAME lists the real names. */
AG_API ag_status ag_program_variable(ag_program program, const char *name, ag_buffer *buffer);

/* The program owns the kernel. AG_ERROR_NAME lists the real names. */
AG_API ag_status ag_kernel_get(ag_program program, const char *name, ag_kernel *kernel);

typedef struct ag_kernel_info {
    size_t struct_size;
    const char *name;
    size_t param_count;
    const ag_param_info *const *params;
    uint64_t max_group_items;
    uint64_t required_group[3]; /* from reqd_work_group_size, else zeros */
    uint64_t local_bytes;       /* fixed-size local (shared) memory */
    uint64_t scratch_bytes;     /* private memory outside registers, per work-item */
    uint32_t registers;         /* 0 where the driver doesn't tell */
} ag_kernel_info;

/* The info lasts as long as the program. */
AG_API ag_status ag_kernel_inspect(ag_kernel kernel, const ag_kernel_info **info);

/* ---- The cache of compiled programs --------------------------------------------------------- */

/* The caller sets struct_size. */
typedef struct ag_cache_info {
    size_t struct_size;
    uint64_t entries, bytes;
    uint64_t max_bytes; /* 0 if the cache is off */
    char folder[4096];  /* "" if the environment names none */
} ag_cache_info;

AG_API ag_status ag_cache_inspect(ag_cache_info *info);

/* Removes the entries, and nothing else in the folder. AG_ERROR_FILE if one can't be removed. */
AG_API ag_status ag_cache_clear(void);

/* ---- Launches ------------------------------------------------------------------------------- */

/* What runs where. Give either `items` or `groups`. */
typedef struct ag_grid {
    size_t struct_size;
    ag_size items;         /* exactly this many work-items */
    ag_size groups;        /* this many groups, as in CUDA */
    ag_size group;         /* work-items per group; with `items` the library can choose */
    ag_size offset;        /* added to OpenCL C's global ids */
    uint64_t shared_bytes; /* for CUDA C's extern __shared__ */
    ag_queue queue;
} ag_grid;

typedef enum ag_arg_kind {
    AG_ARG_BUFFER = 1,   /* as.buffer */
    AG_ARG_NULL = 2,     /* a null pointer */
    AG_ARG_INT = 3,      /* as.i */
    AG_ARG_UINT = 4,     /* as.u */
    AG_ARG_FLOAT = 5,    /* as.f */
    AG_ARG_VALUE = 6,    /* one `type` at `data` */
    AG_ARG_BYTES = 7,    /* as.bytes at `data`, of which only the size is checked */
    AG_ARG_LOCAL = 8,    /* as.bytes of local memory */
    AG_ARG_IMAGE = 9,    /* as.u, the image's id */
    AG_ARG_SAMPLER = 10, /* as ag_arg_sampler packs it */
    AG_ARG_ADDRESS = 11  /* `data`, from ag_address */
} ag_arg_kind;

typedef struct ag_arg {
    ag_arg_kind kind;
    ag_type type;
    const void *data;
    union {
        ag_buffer buffer;
        int64_t i;
        uint64_t u;
        double f;
        uint64_t bytes;
    } as;
} ag_arg;

/* Checks the arguments against the kernel's signature, copies them and queues the kernel. Doesn't
 * wait. Numbers convert as in a C call, but one that doesn't fit, or a floating one for an integer
 * parameter, is AG_ERROR_ARGUMENT. */
AG_API ag_status ag_launch(ag_kernel kernel, const ag_grid *grid, const ag_arg *args, size_t count);

/* ---- Graphs --------------------------------------------------------------------------------- */
/* A graph is a list of steps that is checked once and replayed in order. It keeps the kernels,
 * buffers and pinned memory of its steps alive. */

/* Each launch, copy, fill, read or write that is given `recorder` as its queue becomes a step, and
 * doesn't run. Steps count from 0. A read or write uses its host memory at each replay. The
 * recorder takes no other call, and ends with the graph. */
AG_API ag_status ag_graph_create(ag_context context, ag_graph *graph, ag_queue *recorder);

AG_API ag_status ag_graph_destroy(ag_graph graph);
AG_API ag_status ag_graph_count(ag_graph graph, size_t *steps);

/* Queues all the steps. Doesn't wait. */
AG_API ag_status ag_graph_replay(ag_graph graph, ag_queue queue);

/* Gives a launch new arguments, which are checked and copied as by ag_launch. Replays that are
 * already queued keep the old ones, and so does a step whose new ones are refused. */
AG_API ag_status ag_graph_set_args(ag_graph graph, size_t step, const ag_arg *args, size_t count);

/* What is recorded next replaces the steps from this one on, and after the last is appended. */
AG_API ag_status ag_graph_seek(ag_graph graph, size_t step);

#include "algorithms.h"
#include "bundles.h"
#include "host.h"
#include "images.h"
#include "native.h"
#include "records.h"
#include "sugar.h"

#endif
