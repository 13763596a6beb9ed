/* Built programs and their kernels. */
#ifndef CORE_PROGRAM_H
#define CORE_PROGRAM_H

#include "core/context.h"
#include "lang/lang.h"
#include "types/type.h"

typedef struct Param {
    ag_param_info info;
    Scalar scalar;    /* of a lone number, else SCALAR_NONE */
    ag_type accepted; /* the last type that was found to fit */
    ag_plugin_arg *arg;
    union {
        uint64_t word;
        char lanes[32];
    } value;
    uint64_t offset; /* a buffer's, where it travels as a hidden argument */
} Param;

/* A checked launch size. */
typedef struct Shape {
    uint32_t dims;
    uint64_t groups[3];
    uint64_t group[3];
    uint64_t offset[3];
} Shape;

/* Lives in its program's arena. What a launch writes is guarded by the context's lock. */
typedef struct Kernel {
    Object object;
    struct Program *program; /* holds a reference */
    ag_plugin_kernel *native;
    ag_kernel_info info;
    const char *unusable; /* why there is no native kernel, or null */
    Convention convention;
    bool needs_group; /* it has fixed-size local memory */
    Param *params;

    ag_plugin_arg *args;
    size_t arg_count;
    HiddenGrid hidden_grid;
    ag_grid
        last_grid; /* what `shape` and `launch` were made for; its struct_size is 0 if nothing */
    Shape shape;
    ag_plugin_launch launch;
    bool is_empty, is_in_parts;
    unsigned long long launched_after; /* 1 + the context's waits at the last launch */
} Kernel;

typedef struct Program {
    Object object;
    ag_plugin_program *native;
    Arena arena;
    ag_program_info info;
    ag_kernel *kernels; /* beside info.kernel_names */
} Program;

/* Makes the program's kernel number `index`. */
ag_status kernel_create(Program *program, size_t index, const Signature *signature,
                        Convention convention);

/* Names the kernels launched since the last wait. The caller holds the context's lock. */
void add_recent_kernels(const Context *context, Text *out);

/* Checks the arguments and stores them in the kernel's flat list. Adds up their local memory. */
ag_status kernel_bind(Kernel *kernel, const ag_arg *args, size_t count, uint64_t *local_bytes);

/* Checks a grid against the kernel and the device, and picks a group size if it has none. */
ag_status kernel_shape(const Kernel *kernel, const ag_grid *grid, Shape *shape);

#endif
