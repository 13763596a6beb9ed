/* Kernel source in, a compiler's source and the kernels' signatures out. No driver is involved. */
#ifndef LANG_LANG_H
#define LANG_LANG_H

#include "base/text.h"
#include "lang/images.h"
#include "lang/slots.h"
#include "lang/subscripts.h"
#include "lang/target.h"

#include <anygpu/anygpu.h>

/* The preprocessor can't know what the device's compiler predefines. It takes each name that an
 * #if tests for undefined, and has the final source tell if that was wrong: by failing, with the
 * value in its log, or through MACRO_KERNEL. The next translation uses the value. */
typedef struct LearnedMacro {
    struct LearnedMacro *next;
    unsigned epoch; /* how many toolkit headers had been included */
    const char *name;
    const char *value;
} LearnedMacro;

/* OpenCL drivers print to stderr when a build fails. So there a source that was made on a wrong
 * assumption builds, with only this kernel. It writes what a log would say to its one buffer. */
#define MACRO_KERNEL "__ag_macros"
enum { MACRO_REPORT_BYTES = 1 << 16 };

/* The log of a native CUDA C build that failed. The next translation leaves out what it blames. */
typedef struct Failure {
    const struct Failure *earlier;
    const char *log;
} Failure;

/* Such a log says this of a toolkit header, and so may not hold after an installation. */
#define HEADER_NOT_INSTALLED "was not found beside NVRTC"

typedef struct SourceFile {
    const char *path; /* as the preprocessor spells it */
    const char *text;
    size_t length;
    uint64_t identity[2]; /* equal for two paths to one file, and not zeros */
} SourceFile;

/* Files that stand in for the disk's. */
typedef struct SourceFiles {
    LIST(SourceFile) list;
    bool is_complete; /* so the disk isn't asked for others */
} SourceFiles;

typedef struct LangRequest {
    const ag_program_desc *desc; /* its types are canonical */
    const Target *target;
    const LearnedMacro *learned;
    const Failure *failures;
    SubscriptMode subscripts;
    const char *const *undefines; /* macros to take away after the descriptor's defines; or null */
    bool can_run;                 /* the target is a device */
    const SourceFiles *files;     /* or null */
} LangRequest;

typedef enum LocalUse { LOCAL_USE_UNKNOWN, LOCAL_USE_NONE, LOCAL_USE_FIXED } LocalUse;

typedef struct DeviceVariable {
    ag_param_info info; /* as if it were a buffer of its elements */
    uint64_t bytes;
    const char *symbol; /* for the driver; or else: */
    Storage storage;
    uint64_t offset;
} DeviceVariable;

typedef struct FirstValue {
    Storage storage;
    uint64_t offset, bytes;
    const char *data;
} FirstValue;

typedef struct NamedStruct {
    ag_type type;
    const char *alias; /* its tag, or its name with CUDA C's namespaces; or null */
} NamedStruct;

typedef struct Signature {
    const char *name;
    const char *symbol;   /* for the driver */
    const char *unusable; /* why it can't be launched, or null */
    /* Why it couldn't be translated, as in "file:line: error: text"; or null. Such a kernel needs
     * nothing else but its name. */
    const char *refusal;
    bool is_child; /* another kernel launches it */
    LIST(ag_param_info) params;
    LIST(ImageUse) images; /* in the order of their parameters */
    LIST(ArgSlot) slots;
    uint64_t required_group[3];
    LocalUse local_use;
    uint64_t local_bytes;   /* of its fixed-size local variables, where they are known */
    bool can_pad;           /* it ends the work-items past HiddenGrid.items itself */
    bool can_ungroup;       /* it works with lang_ungrouped_prefix */
    bool can_go_in_parts;   /* a grid past the device's limits may run as several launches */
    bool can_require_group; /* its head has GROUP_ATTRIBUTE */
    bool needs_original;    /* its program has variables, which a variant wouldn't share */

    const char *spelling;          /* of an instance, for the compiler; else null */
    size_t instance_number;        /* from 1 */
    const char *expression;        /* the C++ name that the compiler mangles to `symbol` */
    LIST(const char *) type_names; /* of CUDA C's parameters, as far as its text tells */
} Signature;

typedef struct Translation {
    struct Unit *unit; /* owns everything below */
    const char *error;
    const char *warnings; /* one to a line; also after a failure */
    ag_language language;
    bool forbids_fusing, has_generic_pointers;
    bool has_own_fast_math; /* so the compiler must not get its option for that */
    bool may_have_macro_kernel;
    bool heeds_failures;        /* of the request */
    LIST(const char *) options; /* that NVRTC needs for this source */
    /* After a failure: null, or a source that only checks the preprocessor's assumptions. */
    const char *source;
    LIST(Signature) kernels;
    const char *templates; /* the names of the template kernels, with commas between; or null */
    LIST(DeviceVariable) variables;
    LIST(NamedStruct) structs;
    LIST(Subscript) subscripts; /* if the request asks for them */
    uint64_t storage_bytes[STORAGE_COUNT];
    LIST(FirstValue) first_values; /* the rest of the storages starts as zeros */
    LIST(const char *) expressions;
    LIST(const char *) paths; /* of the files that were read, with repeats */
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

/* The same for OpenCL kernels that see several launches as one: kernels/opencl/split.cl. */
const char *lang_split_prefix(void);

/* Add to what goes before CUDA C++'s final source on OpenCL, for a copy that has only one kernel,
 * and has the settings of its images built in. A surface's setting is its HiddenSurface's format. A
 * texture's is the SAMPLER_ edge of a sampler that is nearest and unnormalised. 0 stands for any.
 */
void lang_tailor_kernel(const char *symbol, Text *prefix);
void lang_tailor_image(const ImageUse *use, uint32_t setting, Text *prefix);

/* Defined in such a copy, both alone and with the kernel's symbol after it. */
#define TAILORED_MACRO "__AG_TAILORED_"

/* A macro in the head of each kernel of OpenCL C that requires no group. It is empty by default. */
#define GROUP_ATTRIBUTE "__AG_GROUP"

void lang_free(Translation *translation);

/* Whether two names of a kernel, such as k<float*, 2>, differ in their spacing at most. */
bool lang_same_name(const char *a, const char *b);

/* Adds the macros that a failed build's log reveals. False if there is nothing new. */
bool lang_learn_macros(const char *log, Arena *arena, const LearnedMacro **learned);

/* Adds a compiler's log with positions and names as the user's own files have them. */
void lang_map_log(const char *log, const char *source, Text *out);

/* Adds the failed layout assertions of a log, one to a line. False if there are none. */
bool lang_layout_failures(const char *log, const char *source, Text *out);

#endif
