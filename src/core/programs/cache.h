/* The cache of compiled programs. It never fails a build: what goes wrong with it is a miss. */
#ifndef CORE_PROGRAMS_CACHE_H
#define CORE_PROGRAMS_CACHE_H

#include "base/sha256.h"
#include "core/queues/context.h"

/* cache.c: files. `key` is SHA256_DIGITS long. */
bool cache_is_on(void);
bool cache_read(const char *key, Text *contents);
void cache_write(const char *key, const void *bytes, size_t size);

/* compile.c */
typedef struct Compiled {
    ag_plugin_program *program;  /* only on success */
    Text log;                    /* with AG_ERROR_BUILD, or from compiled_read_macros */
    char key[SHA256_DIGITS + 1]; /* "" if the cache takes no part */
} Compiled;

/* The plugin's program_build, through the cache if `may_cache`. */
ag_status compile_job(const Context *context, const ag_plugin_build *job, bool may_cache,
                      Compiled *compiled);

/* The same from a bundle's binary. One that the driver refuses is AG_ERROR_DRIVER. */
ag_status compiled_import(const Context *context, const ag_plugin_build *job,
                          const ag_plugin_binary *binary, Compiled *compiled);

/* Caches a failure that only served to reveal the compiler's macros (see LearnedMacro), so that a
 * later build of the same source needs no compiler at all. */
void compiled_keep_failure(const Compiled *compiled);

/* If the program has MACRO_KERNEL, runs it, and takes what it writes for the log. */
ag_status compiled_read_macros(Context *context, Compiled *compiled);

void compiled_free(const Context *context, Compiled *compiled);

#endif
