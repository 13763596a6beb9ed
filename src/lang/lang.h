/* Kernel source in, a compiler's source and the kernels' signatures out. No driver is involved. */
#ifndef LANG_LANG_H
#define LANG_LANG_H

#include "base/text.h"

#include <anygpu/anygpu.h>

/* The preprocessor can't know what the device's compiler predefines. It takes each name that an
 * #if tests for undefined, and makes the final source fail if that was wrong. The failure's log
 * has the value, and the next translation uses it. */
typedef struct LearnedMacro {
    struct LearnedMacro *next;
    unsigned epoch; /* how many toolkit headers had been included */
    const char *name;
    const char *value;
} LearnedMacro;

typedef struct LangRequest {
    const ag_program_desc *desc; /* its types are canonical */
    ag_language target;
    const ag_device_info *device;
    const LearnedMacro *learned;
} LangRequest;

typedef enum LocalUse { LOCAL_USE_UNKNOWN, LOCAL_USE_NONE, LOCAL_USE_FIXED } LocalUse;

typedef struct Signature {
    const char *name;
    const char *symbol;   /* for the driver */
    const char *unusable; /* why it can't be launched, or null */
    LIST(ag_param_info) params;
    uint64_t required_group[3];
    LocalUse local_use;
    uint64_t local_bytes; /* of its fixed-size local variables, where they are known */
    bool can_pad;         /* it ends the work-items past HiddenGrid.items itself */
    bool takes_shared;    /* on OpenCL, CUDA C's extern __shared__ is a last, `local` parameter */
    bool takes_grid;      /* a HiddenGrid is its last parameter */

    /* C++ names for the compiler to mangle. lang_finish reads the answers. */
    const char *address_expression;
    const char *probe_expression;
    LIST(const char *) type_names; /* of CUDA C's parameters, as far as its text tells */
} Signature;

/* How a kernel of the final source takes its arguments. */
typedef enum Convention {
    /* As declared. */
    CONVENTION_CUDA,
    /* As declared, then one 64-bit byte offset for each buffer. HiddenGrid.items may follow. */
    CONVENTION_OPENCL,
    /* A `local` pointer is a 32-bit offset into dynamic shared memory. A HiddenGrid may follow. */
    CONVENTION_OPENCL_ON_CUDA,
} Convention;

/* Matches __cl_grid in kernels/opencl_on_cuda/work_item.cu. */
typedef struct HiddenGrid {
    uint64_t first_item[3];
    uint64_t first_group[3];
    uint64_t offset[3];
    uint64_t groups[3];
    uint64_t items[4]; /* a ulong4 to OpenCL C */
    uint64_t dims;
} HiddenGrid;

typedef struct Translation {
    struct Unit *unit; /* owns everything below */
    const char *error;
    ag_language language;
    Convention convention;
    bool forbids_fusing;
    /* After a failure: null, or a source that only checks the preprocessor's assumptions. */
    const char *source;
    LIST(Signature) kernels;
    LIST(const char *) expressions;
} Translation;

/* Call lang_free whether or not this succeeds. */
ag_status lang_translate(const LangRequest *request, Translation *translation);

/* Completes the signatures once the source has compiled. */
ag_status lang_finish(Translation *translation,
                      const char *(*mangled)(void *user, const char *expression), void *user);

void lang_free(Translation *translation);

/* Adds the macros that a failed build's log reveals. False if there is nothing new. */
bool lang_learn_macros(const char *log, Arena *arena, const LearnedMacro **learned);

/* Adds a compiler's log with every position in the user's own files. */
void lang_map_log(const char *log, const char *source, Text *out);

/* Adds the failed layout assertions of a log, one to a line. False if there are none. */
bool lang_layout_failures(const char *log, Text *out);

#endif
