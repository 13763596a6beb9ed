/* One call of an algorithm: its buffers, the source that it needs, and the program for that. All
 * its work goes through the public API; only call.c and board.c look inside the core. */
#ifndef ALGORITHMS_CALL_H
#define ALGORITHMS_CALL_H

#include "algorithms/record.h"
#include "core/handles/error.h"
#include "types/type.h"

/* A scope has the user's names, and a few of the algorithm's own. */
enum {
    MAX_NAMED = 64,
    MAX_SCOPE = MAX_NAMED + 4,
    MAX_OWN_ARGS = 12,
    MAX_KERNELS = 3,
    MAX_SCRATCH = 5
};

/* Zeroed for a buffer that isn't given. */
typedef struct Operand {
    const char *name; /* the descriptor's member */
    ag_buffer buffer;
    ag_type type;
    uint64_t count, size; /* of its elements, and of one */
    uint64_t memory;      /* what it lies in, at `offset` */
    uint64_t offset;
} Operand;

/* What a context keeps for one source. */
typedef struct Made {
    ag_kernel kernels[MAX_KERNELS];
    ag_type type; /* for a source that is only built to ask for one */
} Made;

typedef struct Call {
    const char *name; /* such as "ag_sort" */
    ag_queue queue;
    ag_context context; /* the first operand's */
    const ag_device_info *device;
    uint64_t group, tile; /* the second is for call_build_each */

    Text source; /* the user's part */
    Text types;  /* an array of the structs that it needs */
    Made made;

    size_t shared_count; /* of the arguments with which each of its kernels ends */
    ag_arg shared[MAX_SCOPE + 1];
    size_t scratch_count;
    ag_buffer scratch[MAX_SCRATCH];
} Call;

/* Frees what the call has, and passes the status on with the call's name before its message. */
ag_status call_finish(Call *call, ag_status status);

/* Checks that the buffer is of the call's context, and aligned for its type. */
ag_status call_take(Call *call, const char *name, ag_buffer buffer, Operand *operand);

/* The same for a buffer of u64 that gets a count. It must lie apart from the null-ended `others`.
 */
ag_status call_take_count(Call *call, const char *name, ag_buffer buffer, Operand *operand,
                          const Operand *const *others);

ag_status check_room(const Operand *output, uint64_t count);

/* Fails unless its elements are integers of 32 or 64 bits that can hold `largest`. */
ag_status check_integers(const Operand *operand, uint64_t largest);

static inline bool overlap(const Operand *a, const Operand *b) {
    return a->count && b->count && a->memory == b->memory &&
           a->offset < b->offset + b->count * b->size && b->offset < a->offset + a->count * a->size;
}

/* Fails if they share a byte, unless `may_be_one` and their elements lie in the same places. */
ag_status check_apart(const Operand *a, const Operand *b, bool may_be_one);

/* From the pool, until the call is finished. */
ag_status call_scratch(Call *call, ag_type type, uint64_t count, ag_buffer *buffer);

/* The operand's first elements, likewise. */
ag_status call_slice(Call *call, const Operand *operand, uint64_t count, ag_buffer *slice);

/* A file of kernels/algorithms/. */
const char *algorithm_source(const char *file);

/* Builds the source as it is now, within a Maker. */
ag_status call_compile(Call *call, ag_program *program);

/* It may change the call's source. */
typedef ag_status (*Maker)(Call *call, const void *recipe, Made *made);

/* Finds what the context has made for the source and types, or makes it now. */
ag_status call_make(Call *call, Maker make, const void *recipe);

/* Finds or builds the source followed by these files of kernels/algorithms/, and gets these
 * kernels. Both lists end with a null, and follow from the source. */
ag_status call_build(Call *call, const char *const *files, const char *const *kernels);

/* The same for one kernel after common.cl, in which work-items don't work together. Each takes
 * AG_ROWS indices, so a group takes `call->tile`. */
ag_status call_build_each(Call *call, const char *const *files, const char *kernel);

/* Adds the shared arguments to these. */
ag_status call_launch(const Call *call, size_t kernel, uint64_t groups, const ag_arg *args,
                      size_t count);

#define CALL_LAUNCH(call, kernel, groups, ...)                                             \
    call_launch(call, kernel, groups, (const ag_arg[]){AG_EACH_(AG_ARG_, ~, __VA_ARGS__)}, \
                AG_COUNT_(__VA_ARGS__))

static inline uint64_t clamped(uint64_t value, uint64_t least, uint64_t most) {
    return value < least ? least : value > most ? most : value;
}

/* The largest power of two, up to 16, that divides the bytes. */
static inline uint64_t alignment_of_bytes(uint64_t bytes) {
    return (bytes | 16) & -(bytes | 16);
}

static inline uint64_t infinity_bits(size_t float_bytes) {
    return float_bytes == 2 ? 0x7c00 : float_bytes == 4 ? 0x7f800000 : UINT64_C(0x7ff) << 52;
}

static inline bool has_lanes(const Call *call) {
    return call->device->sub_group_width > 1;
}

/* Who made the card, which tells how many registers it has. Mesa has the short name. */
static inline bool is_on_nvidia(const Call *call) {
    return starts_with(call->device->vendor, "NVIDIA");
}

static inline bool is_on_amd(const Call *call) {
    return starts_with(call->device->vendor, "Advanced Micro") ||
           equal(call->device->vendor, "AMD");
}

#endif
