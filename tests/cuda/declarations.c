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
#define DECLARE(type, name) type name;
#define MEMBER(type, name)                                                 \
    {#name, offsetof(CUlaunchConfig, name) == offsetof(OurConfig, name) && \
                sizeof(type) == sizeof((CUlaunchConfig *)0)->name},
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    LAUNCH_CONFIG_MEMBERS(DECLARE)
} OurConfig;

static const struct {
    const char *name;
    bool agrees;
} declarations[] = {
    CUDA_TYPES(TYPE) CUDA_CONSTANTS(CONSTANT) DRIVER_FUNCTIONS(FUNCTION) NVRTC_FUNCTIONS(FUNCTION)
#if CUDA_VERSION >= 11080
        OPTIONAL_DRIVER_FUNCTIONS(FUNCTION) LAUNCH_CONFIG_MEMBERS(MEMBER){
            "CUlaunchConfig", sizeof(CUlaunchConfig) == sizeof(OurConfig)},
#endif
};

Test(declarations, agree_with_the_toolkit) {
    for (size_t i = 0; i < sizeof declarations / sizeof *declarations; i++)
        cr_expect(declarations[i].agrees, "%s differs from the toolkit's", declarations[i].name);
}
#else
Test(declarations, agree_with_the_toolkit) {
    cr_skip_test("the CUDA Toolkit's headers were not found");
}
#endif
