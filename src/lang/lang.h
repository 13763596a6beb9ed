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

/* On OpenCL, CUDA C's __constant__ and __device__ variables lie in two hidden buffers. */
typedef enum Storage { STORAGE_CONSTANT, STORAGE_GLOBAL, STORAGE_COUNT } Storage;

typedef struct DeviceVariable {
    ag_param_info info; /* as if it were a buffer of its elements */
    uint64_t bytes;
    const char *symbol; /* for the driver; or else: */
    Storage storage;
    uint64_t offset;
} DeviceVariable;

typedef struct NamedStruct {
    ag_type type;
    const char *alias; /* its tag, or its name with CUDA C's namespaces; or null */
} NamedStruct;

/* Past this many in one argument, a kernel can't be launched. */
enum { MAX_ARGUMENT_POINTERS = 1024 };

typedef struct Signature {
    const char *name;
    const char *symbol;   /* for the driver */
    const char *unusable; /* why it can't be launched, or null */
    LIST(ag_param_info) params;
    uint64_t required_group[3];
    LocalUse local_use;
    uint64_t local_bytes;              /* of its fixed-size local variables, where they are known */
    bool can_pad;                      /* it ends the work-items past HiddenGrid.items itself */
    bool can_ungroup;                  /* it works with lang_ungrouped_prefix */
    bool takes_storage[STORAGE_COUNT]; /* as parameters after the offsets */
    bool takes_shared; /* on OpenCL, CUDA C's extern __shared__ is a last, `local` parameter */
    bool takes_grid;   /* a HiddenGrid is its last parameter */

    const char *expression;        /* the C++ name that the compiler mangles to `symbol` */
    LIST(const char *) type_names; /* of CUDA C's parameters, as far as its text tells */
} Signature;

/* How a kernel of the final source takes its arguments. */
typedef enum Convention {
    /* As declared. */
    CONVENTION_CUDA,
    /* As declared, with a byte offset in place of each pointer of a by-value struct. Then the
     * memory for each of those pointers, and one struct with a 64-bit byte offset for each buffer
     * parameter. HiddenGrid.items may follow. */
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
    bool forbids_fusing, has_generic_pointers;
    /* After a failure: null, or a source that only checks the preprocessor's assumptions. */
    const char *source;
    LIST(Signature) kernels;
    LIST(DeviceVariable) variables;
    LIST(NamedStruct) structs;
    uint64_t storage_bytes[STORAGE_COUNT];
    const char *initialiser; /* a kernel that takes both storages, to run once on zeros; or null */
    LIST(const char *) expressions;
} Translation;

/* Call lang_free whether or not this succeeds. */
ag_status lang_translate(const LangRequest *request, Translation *translation);

/* Gives the mangled name of one of a translation's expressions, or null. */
typedef struct Mangler {
    const char *(*mangle)(void *user, const char *expression);
    void *user;
} Mangler;

/* Completes the signatures and variables once the source has compiled. */
ag_status lang_finish(Translation *translation, const Mangler *mangler);

/* What goes before the final source for a copy of the program whose kernels see groups of one. The
 * file that it comes from, kernels/cuda/ungrouped.cu or its twin, says how to launch them. */
const char *lang_ungrouped_prefix(ag_language target);

/* A macro in the head of each kernel of OpenCL C that requires no group. It is empty by default. */
#define GROUP_ATTRIBUTE "__AG_GROUP"

void lang_free(Translation *translation);

/* Adds the macros that a failed build's log reveals. False if there is nothing new. */
bool lang_learn_macros(const char *log, Arena *arena, const LearnedMacro **learned);

/* Adds a compiler's log with every position in the user's own files. */
void lang_map_log(const char *log, const char *source, Text *out);

/* Adds the failed layout assertions of a log, one to a line. False if there are none. */
bool lang_layout_failures(const char *log, Text *out);

#endif
