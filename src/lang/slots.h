/* The arguments that a kernel of the final source takes, in order. First comes one for each
 * declared parameter, and then the hidden ones. The emitters declare them from this list, and the
 * core fills them in from it. */
#ifndef LANG_SLOTS_H
#define LANG_SLOTS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef enum SlotKind {
    SLOT_VALUE,        /* the parameter's bytes */
    SLOT_BUFFER,       /* its memory: an address with the slice's offset added, or else a handle */
    SLOT_LOCAL,        /* a `local` pointer, for which the driver provides the memory */
    SLOT_LOCAL_OFFSET, /* a `local` pointer, as a 32-bit offset into dynamic shared memory */
    /* An image: a HiddenImage for CUDA C, else a handle. `index` is among the signature's images.
     * A hidden one stands for a texture or a surface, which may have several: the one whose `shape`
     * is the image's gets the image, and the others a blank one. */
    SLOT_IMAGE,
    SLOT_SAMPLER,         /* a sampler parameter: 32 SAMPLER_ bits for CUDA C, else a handle */
    SLOT_TEXTURE_SAMPLER, /* hidden: the sampler's handle for the texture `index` */
    SLOT_IMAGE_FORMAT,    /* hidden: the HiddenSurface of the surface `index` */
    SLOT_IMAGE_WIDTH,     /* hidden: 32 bits of its width if it is a 1D buffer, else 0 */

    /* The memory that a pointer in a by-value struct leads to. The pointer itself then holds a byte
     * offset into that memory. */
    SLOT_POINTER_MEMORY,
    SLOT_OFFSETS, /* a 64-bit byte offset for each SLOT_BUFFER, as one struct */
    SLOT_STORAGE, /* a buffer that holds the program's variables */
    SLOT_GRID,    /* a HiddenGrid */
    SLOT_ITEMS,   /* only its `items` */
    SLOT_SHARED,  /* local memory for CUDA C's extern __shared__ */
} SlotKind;

typedef struct ArgSlot {
    SlotKind kind;
    size_t bytes;
    size_t index;    /* of the parameter that it belongs to, or a Storage */
    uint64_t offset; /* of a SLOT_POINTER_MEMORY's pointer in its struct */
    unsigned shape;  /* a SLOT_IMAGE's ag_image_shape */
    bool is_written; /* a hidden SLOT_IMAGE is write_only, else read_only */
} ArgSlot;

/* On OpenCL, CUDA C's __constant__ and __device__ variables lie in two hidden buffers. */
typedef enum Storage { STORAGE_CONSTANT, STORAGE_GLOBAL, STORAGE_COUNT } Storage;

/* Matches __cl_grid in kernels/opencl_on_cuda/work_item.cu. */
typedef struct HiddenGrid {
    uint32_t whole_groups; /* in this part, groups before this one along x have no padding */
    uint32_t dims;
    uint64_t first_item[3];
    uint64_t first_group[3];
    uint64_t offset[3];
    uint64_t groups[3];
    uint64_t items[4];      /* a ulong4 to OpenCL C */
    uint32_t edge_group[3]; /* on each axis of this part, the group in which the items end */
    uint32_t edge_items[3]; /* and how many of them it has */
} HiddenGrid;

/* Past this many in one argument, a kernel can't be launched. */
enum { MAX_ARGUMENT_POINTERS = 1024 };

#endif
