/* Bundles: programs and algorithms that are compiled ahead, so that the machine which runs them
 * needs no compiler. Since 1.1. Include <anygpu/anygpu.h> instead of this file.
 *
 * A bundle holds machine code, so trust it as you would a shared library. One that is damaged, cut
 * short or no bundle at all is AG_ERROR_FILE. Nothing that a call is given is used after it.
 */
#ifndef ANYGPU_BUNDLES_H
#define ANYGPU_BUNDLES_H

#include "anygpu.h"

/* Where a bundle is. */
typedef struct ag_bundle_desc {
    size_t struct_size;
    const char *path; /* the file to read or, beside `data`, its name in messages */
    const void *data; /* the bundle itself, at any alignment */
    size_t bytes;
    /* For ag_program_load: null, or a null-ended list of structs to compare with the program's. */
    const ag_type *types;
} ag_bundle_desc;

/* As ag_program_build, from the bundle's best binary for the device, or with none from its source.
 * With neither it is AG_ERROR_UNSUPPORTED, and the message lists what the bundle covers. */
AG_API ag_status ag_program_load(ag_context context, const ag_bundle_desc *bundle,
                                 ag_program *program);

/* As ANYGPU_RECORD, which it overrides: from now on, each algorithm that the process calls is noted
 * in this file, for a bundle to carry. It adds to the calls that the file has. Null stops it. */
AG_API ag_status ag_algorithms_record(const char *path);

/* What goes into a bundle. Each list may be null, and ends with a null or zeroed entry. */
typedef struct ag_bundle_recipe {
    size_t struct_size;
    const ag_program_desc *program; /* or null */
    /* In place of `program`: a bundle whose source and recorded calls are compiled anew. */
    const ag_bundle_desc *bundle;
    const char *const *algorithms; /* files that ANYGPU_RECORD wrote */
    /* Such as "sm_90" and "gfx942". The default, "native", is the device that the environment
     * chooses. */
    const char *const *targets;
    /* Group sizes for which a target needs a binary of their own, as AMD's do past 256 work-items.
     * With `omits_source` the default is 512, 1024, 32 x 16 and 32 x 32. */
    const ag_size *groups;
    bool omits_source;
    const char *out; /* null, or the file to write */
} ag_bundle_recipe;

typedef struct ag_bundle_info {
    size_t struct_size;
    const void *data; /* the whole bundle */
    size_t bytes;
    const char *version; /* of the library that wrote it */
    const char *program; /* its program's name, or null if it has none */
    bool has_source;
    size_t target_count;
    const char *const *targets; /* of its binaries, such as "sm_90", or "compute_90" for PTX */
    size_t algorithm_count;     /* of its algorithms' programs, for all targets together */
    size_t call_count;          /* of the recorded calls that it keeps */
    /* Only ag_bundle_build gives these: the files that it read, and the compilers' warnings. */
    size_t file_count;
    const char *const *files;
    const char *warnings;
} ag_bundle_info;

/* Compiles for each target, and blocks meanwhile. `info` may be null. */
AG_API ag_status ag_bundle_build(const ag_bundle_recipe *recipe, const ag_bundle_info **info);

/* Checks a bundle and tells what it holds. Starts no driver. */
AG_API ag_status ag_bundle_inspect(const ag_bundle_desc *bundle, const ag_bundle_info **info);

/* Null does nothing. */
AG_API void ag_bundle_info_free(const ag_bundle_info *info);

#endif
