/* A program's kernels. Each holds all the memory that its launches need. */
#ifndef CORE_PROGRAMS_KERNEL_H
#define CORE_PROGRAMS_KERNEL_H

#include "core/programs/program.h"

/* The kinds of parameter that a launch has a short cut for. */
typedef enum Binder { BIND_OTHER, BIND_BUFFER, BIND_INTEGER, BIND_F32, BIND_STRUCT } Binder;

/* A site is the place of a pointer in a struct argument. */
typedef struct Site {
    uint64_t offset, alignment_mask;
    ag_type target;
    uint64_t memory; /* its SLOT_POINTER_MEMORY, if it has one */
    /* A pointer like the last one that passed needs no second check. That one led into a buffer of
     * `accepted`. If those are structs, `period` is their size and `phase` its offset in one. */
    ag_type accepted;
    uint64_t period, phase;
    bool is_pitched; /* see site_is_pitched */
} Site;

/* An image, a texture or a surface among a launch's arguments. */
typedef struct ImageArg {
    ImageUse use;
    struct Image *image; /* of the present launch, or null */
    /* What its slots hold. Each bit of `slot_shapes` is a SLOT_IMAGE that takes a handle. */
    unsigned slot_shapes;
    uint64_t handles[AG_IMAGE_1D_BUFFER + 1];
    bool has_sampler;
    uint64_t sampler;
    HiddenSurface surface;
    uint32_t width;
    uint32_t setting; /* what a tailored variant would have built in; see lang_tailor_image */
} ImageArg;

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
    Site *address; /* a buffer parameter's, for an argument that is an address */
    Site *sites;
    size_t site_count;
    char *rewritten; /* the struct with offsets for its pointers, if it travels so */
    ImageArg *images;
    size_t image_count;
} Param;

/* The arguments of the present launch, as the plugin takes them. */
typedef struct Arguments {
    Param *params;
    const void **values; /* one for each slot, beside `sizes` */
    size_t *sizes;
    size_t param_count, slot_count;
    size_t changing_count; /* of the first slots, which any launch may change */
    uint64_t local_bytes;  /* of the `local` parameters together */
    uint64_t offset_mask;  /* all ones if a buffer's offset is added to its address */
    bool hidden_changed;   /* so the plugin must take all the slots again */
} Arguments;

/* The most work-items that the library puts in a group of its own choosing. */
enum { PREFERRED_GROUP = 256 };

/* A variant for the settings of a launch's textures and surfaces. */
typedef struct Tailored {
    uint32_t *settings; /* beside the kernel's images */
    bool is_tried;
    ag_plugin_program *program;
    ag_plugin_kernel *native;
    uint64_t most_items; /* in a group; 0 if it failed to build */
} Tailored;

enum { MOST_TAILORED = 4 };

/* A checked launch size. */
typedef struct Shape {
    uint32_t dims;
    uint64_t groups[3];
    uint64_t group[3];
    uint64_t items[3]; /* fewer than the groups hold, if the kernel is padded or ungrouped */
    uint64_t offset[3];
    bool is_ungrouped;  /* it needs the variant that sees groups of one */
    bool is_split;      /* it needs the variant that sees several launches as one */
    Tailored *tailored; /* the variant that would run it faster, or null */
} Shape;

/* A variant for one size of group, or of grid. */
typedef struct Sized {
    struct Sized *next;
    Shape shape;
    ag_plugin_program *program;
    ag_plugin_kernel *native;
} Sized;

/* A variant is the same kernel from another build of its program. variant.c says what each is for.
 * Writing takes both the context's lock and the program's variant_mutex, and reading either. */
typedef struct Variants {
    ag_plugin_kernel *original, *ungrouped;
    Sized *sized;
    uint64_t most_unsized; /* work-items in a group of `original` */
    bool can_ungroup;      /* false too once that variant has failed to build */
    Tailored *tailored;    /* MOST_TAILORED of them, or null if the kernel gets none */
    size_t tailored_count; /* that have settings; the context's lock alone guards this */
} Variants;

/* All that follows from a launch's grid, kept for the next launch with the same one. */
typedef struct Prepared {
    ag_plugin_kernel *native; /* the variant for this grid; null if that isn't built yet */
    uint64_t slab_changes;    /* the context's count when `native` was last told of the slabs */
    bool is_plain; /* it is one launch, with no local memory to check and no trace to write */
    ag_grid grid;  /* its struct_size is 0 if nothing is prepared */
    ag_plugin_launch launch;
    HiddenGrid hidden_grid;
    Shape shape;
} Prepared;

/* What the signature allows and demands. It never changes. */
typedef struct Traits {
    bool follows_pointers; /* that lie in device memory */
    bool needs_group;      /* it has fixed-size local memory */
    bool has_local_params;
    bool tests_subscripts;                         /* see lang/subscripts.h */
    bool can_pad, can_go_in_parts, needs_original; /* as in its Signature */
    size_t *shared_size; /* among the arguments' sizes: that of a SLOT_SHARED, or null */
} Traits;

/* Lives in its program's arena. What a repeated launch touches comes first, and the context's lock
 * guards what a launch writes. */
typedef struct Kernel {
    Object object;
    unsigned long long launched_after; /* 1 + the context's waits at the last launch */
    Traits traits;
    Arguments args;
    Prepared prepared;

    Program *program; /* holds a reference */
    ag_kernel_info info;
    const char *symbol;
    const char *unusable; /* why there is no native kernel, or null */
    bool is_refused;      /* it couldn't be built */
    Variants variants;
    ImageArg *images; /* as in its Signature */
    size_t image_count;
} Kernel;

static inline const ag_param_info *param_info(const Kernel *kernel, const Param *param) {
    return kernel->info.params[param - kernel->args.params];
}

/* kernel.c: makes the program's kernel number `index`. */
ag_status kernel_create(Program *program, size_t index, const Signature *signature);

/* Names the kernels launched since the last wait. The caller holds the context's lock. */
void add_recent_kernels(const Context *context, Text *out);

/* subscripts.c: binds a last parameter that is the checked mode's, and takes it off the lists. */
void kernel_hide_records(Kernel *kernel);

/* variant.c: builds the variant that the shape needs. The context's lock must not be held. */
ag_status kernel_build_variant(Kernel *kernel, const Shape *shape);

/* The tailored variant for the present arguments, which may not be built yet. Null if the launch
 * gets none. */
Tailored *kernel_find_tailored(Kernel *kernel, const Shape *shape);

/* Null if the variant isn't built yet. */
ag_plugin_kernel *kernel_for_shape(const Kernel *kernel, const Shape *shape);

/* shape.c: checks a grid against the kernel and the device, and picks a group if it has none. */
ag_status kernel_shape(const Kernel *kernel, const ag_grid *grid, Shape *shape);

#endif
