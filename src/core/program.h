/* Built programs and their kernels. */
#ifndef CORE_PROGRAM_H
#define CORE_PROGRAM_H

#include "core/buffer.h"
#include "lang/lang.h"
#include "types/type.h"

/* The kinds of parameter that a launch has a short cut for. */
typedef enum Binder { BIND_OTHER, BIND_BUFFER, BIND_INTEGER, BIND_F32, BIND_STRUCT } Binder;

/* A pointer in a struct argument. */
typedef struct Site {
    uint64_t offset, alignment_mask;
    ag_type target;
    uint64_t memory; /* its hidden argument, on OpenCL */
    /* The last place that was found to fit: an offset, modulo a struct's size, in such a buffer. */
    ag_type accepted;
    uint64_t period, phase;
} Site;

/* What a launch needs of one parameter. */
typedef struct Param {
    Binder binder;
    uint32_t alignment_mask; /* of a buffer's offset */
    ag_type accepted;        /* the last type that was found to fit */
    uint64_t lowest, range;  /* an integer fits if it is at most `range` above `lowest` */
    uint64_t *offset;        /* a buffer's, where it travels as a hidden argument */
    union {
        uint64_t word;
        char lanes[32];
    } value;
    Site *sites;
    size_t site_count;
    char *rewritten; /* on OpenCL, the struct with offsets for its pointers */
} Param;

/* The most work-items that the library puts in a group of its own choosing. */
enum { PREFERRED_GROUP = 256 };

/* A checked launch size. */
typedef struct Shape {
    uint32_t dims;
    uint64_t groups[3];
    uint64_t group[3];
    uint64_t items[3]; /* fewer than the groups hold, if the kernel is padded or ungrouped */
    uint64_t offset[3];
    bool is_ungrouped; /* it is for the kernel's variant that sees groups of one */
} Shape;

/* A kernel built for one group, which on AMD is the only way past 256 work-items. */
typedef struct Sized {
    struct Sized *next;
    uint64_t group[3];
    ag_plugin_program *program;
    ag_plugin_kernel *native;
} Sized;

/* Lives in its program's arena. What a launch writes is guarded by the context's lock. */
typedef struct Kernel {
    Object object;
    ag_plugin_kernel *native; /* `original` or a variant, as the last grid needs */
    Param *params;
    const void **values; /* the flat argument list, beside `sizes` */
    size_t param_count, arg_count;
    size_t changing_count;             /* of the first arguments, which any launch may change */
    uint64_t local_arg_bytes;          /* of the present launch */
    uint64_t offset_mask;              /* all ones if a buffer's offset is added to its argument */
    unsigned long long launched_after; /* 1 + the context's waits at the last launch */
    bool
        is_plain; /* the last grid is one launch, with no local memory to check or trace to write */
    bool hidden_args_changed;
    bool follows_pointers; /* that lie in device memory */
    uint64_t slab_changes; /* of the context, when `native` was last told of them */
    ag_grid
        last_grid; /* what `shape` and `launch` were made for; its struct_size is 0 if nothing */
    ag_plugin_launch launch;
    HiddenGrid hidden_grid;

    struct Program *program; /* holds a reference */
    ag_kernel_info info;
    const char *symbol;
    ag_plugin_kernel *original, *ungrouped;
    Sized *sized;
    uint64_t most_unsized; /* work-items in a group of `original` */
    const char *unusable;  /* why there is no native kernel, or null */
    Convention convention;
    bool needs_group; /* it has fixed-size local memory */
    bool has_local_params;
    bool can_pad, can_ungroup, takes_shared;
    size_t *sizes;
    Shape shape;
    const ag_plugin_command *last_recorded; /* only while a graph gets ready */
} Kernel;

typedef struct ProgramVariable {
    Buffer *root; /* with a reference; null where there is no device, or the compiler dropped it */
    uint64_t offset, bytes;
} ProgramVariable;

typedef struct Program {
    Object object;
    ag_plugin_program *native;
    Arena arena;
    ag_program_info info;
    ag_kernel *kernels;         /* beside info.kernel_names */
    ProgramVariable *variables; /* beside info.variables */
    Buffer *storage[STORAGE_COUNT];
    const char **struct_aliases; /* beside info.structs */

    ag_plugin_build job; /* as it was compiled */
    Mutex variant_mutex;
    bool has_tried_ungrouped;
    ag_plugin_program *ungrouped;
} Program;

static inline const char *program_keep(Program *program, const char *string) {
    return arena_string(&program->arena, string, strlen(string));
}

/* structs.c */
ag_status structs_list(Program *program, const Translation *translation);

/* variable.c */
ag_status variables_create(Program *program, const Translation *translation);
void variables_release(Program *program);

/* variant.c: builds the variant that the shape needs; an ungrouped one that fails ends the kernel's
 * `can_ungroup`. The lock must not be held. */
ag_status kernel_build_variant(Kernel *kernel, const Shape *shape);

/* Null if the variant isn't built yet. The caller holds the lock or the variant_mutex. */
ag_plugin_kernel *kernel_for_shape(const Kernel *kernel, const Shape *shape);

/* Makes the program's kernel number `index`. */
ag_status kernel_create(Program *program, size_t index, const Signature *signature,
                        Convention convention);

/* Names the kernels launched since the last wait. The caller holds the context's lock. */
void add_recent_kernels(const Context *context, Text *out);

/* Checks a grid against the kernel and the device, and picks a group size if it has none. */
ag_status kernel_shape(const Kernel *kernel, const ag_grid *grid, Shape *shape);

#endif
