/* Holds the plugin's own declarations of the driver API and NVRTC against the toolkit's headers. */
#include <criterion/criterion.h>

#ifdef HAVE_TOOLKIT
#include <cuda.h>
#include <nvrtc.h>

#define CUDA_API_TABLES_ONLY
#include "cuda/api.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are parts of types */
#define TYPE(name, type) {#name, __builtin_types_compatible_p(name, type)},
#define CONSTANT(name, value) {#name, name == value},
#define FUNCTION(result, name, parameters) \
    {#name, __builtin_types_compatible_p(__typeof__(name), result parameters)},
/* NOLINTEND(bugprone-macro-parentheses) */

static const struct {
    const char *name;
    bool agrees;
} declarations[] = {CUDA_TYPES(TYPE) CUDA_CONSTANTS(CONSTANT) DRIVER_FUNCTIONS(FUNCTION)
                        NVRTC_FUNCTIONS(FUNCTION)};

Test(declarations, agree_with_the_toolkit) {
    for (size_t i = 0; i < sizeof declarations / sizeof *declarations; i++)
        cr_expect(declarations[i].agrees, "%s differs from the toolkit's", declarations[i].name);
}
#else
Test(declarations, agree_with_the_toolkit) {
    cr_skip_test("the CUDA Toolkit's headers were not found");
}
#endif
