/* The calling thread's error message, and checks that every entry point shares. */
#ifndef CORE_HANDLES_ERROR_H
#define CORE_HANDLES_ERROR_H

#include "base/text.h"

#include <anygpu/anygpu.h>

/* Sets the message and returns `status`. The arguments may include the present message. */
__attribute__((cold)) ag_status error_set(ag_status status, const char *format, ...) PRINTF_LIKE(2);

/* As error_set, in a form whose value static analysis can see. */
#define FAIL(status, ...) (error_set(status, __VA_ARGS__), status)

#define FAIL_MEMORY() FAIL(AG_ERROR_MEMORY, "out of host memory")

/* Makes `why` the message unless `status` is AG_OK. Frees it either way. */
ag_status error_take(ag_status status, Text *why);

#define TRY(call)                            \
    do {                                     \
        ag_status tried_ = (call);           \
        if (__builtin_expect(tried_, AG_OK)) \
            return tried_;                   \
    } while (0)

#define REQUIRE(pointer)                                                           \
    do {                                                                           \
        if (!(pointer))                                                            \
            return FAIL(AG_ERROR_INVALID, "%s: '%s' is null", __func__, #pointer); \
    } while (0)

/* Copies a caller's descriptor, which starts with its size, into one of this version's size. */
#define DESCRIPTOR_READ(given, copy, T) descriptor_read(given, copy, sizeof(T), FIRST_SIZE_##T, #T)

ag_status descriptor_read(const void *given, void *copy, size_t size, size_t first_size,
                          const char *type_name);

/* The sizes in version 1.0, which programs built against it pass for ever. */
enum {
    FIRST_SIZE_ag_context_desc = 40,
    FIRST_SIZE_ag_program_desc = 80,
    FIRST_SIZE_ag_grid = 152,
    FIRST_SIZE_ag_map_desc = 48,
    FIRST_SIZE_ag_fold_desc = 104,
    FIRST_SIZE_ag_select_desc = 72,
    FIRST_SIZE_ag_sort_desc = 64,
    /* Those that came with 1.1. */
    FIRST_SIZE_ag_bundle_desc = 40,
    FIRST_SIZE_ag_bundle_recipe = 64,
    FIRST_SIZE_ag_image_desc = 72,
    FIRST_SIZE_ag_search_desc = 56,
    FIRST_SIZE_ag_move_desc = 48,
    FIRST_SIZE_ag_histogram_desc = 88,
    FIRST_SIZE_ag_random_desc = 80,
};

#endif
