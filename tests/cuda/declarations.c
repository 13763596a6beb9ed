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
#define DECLARE_MEMBER(S, type, name) type name;
#define DECLARE(S)                     \
    typedef struct {                   \
        S##_MEMBERS(DECLARE_MEMBER, S) \
    } Our##S;
#define MEMBER(S, type, name) \
    {#name, offsetof(S, name) == offsetof(Our##S, name) && sizeof(type) == sizeof((S *)0)->name},
#define STRUCT(S) {#S, sizeof(S) == sizeof(Our##S)}, S##_MEMBERS(MEMBER, S)
#define RESOURCE(path)                                                                    \
    {#path, offsetof(CUDA_RESOURCE_DESC, res.path) - offsetof(CUDA_RESOURCE_DESC, res) == \
                offsetof(CudaResource, path)},
/* NOLINTEND(bugprone-macro-parentheses) */

#if CUDA_VERSION >= 12000
CUDA_STRUCTS(DECLARE)
#endif
#if CUDA_VERSION >= 12030
DECLARE(CUgraphEdgeData)
#endif

static const struct {
    const char *name;
    bool agrees;
} declarations[] = {
    CUDA_CONSTANTS(CONSTANT) DRIVER_FUNCTIONS(FUNCTION) NVRTC_FUNCTIONS(FUNCTION)
#if CUDA_VERSION >= 12000
        CUDA_TYPES(TYPE) CLUSTER_CONSTANTS(CONSTANT) OPTIONAL_DRIVER_FUNCTIONS(FUNCTION)
            CUDA_STRUCTS(STRUCT) RESOURCE(linear.format) RESOURCE(linear.numChannels)
                RESOURCE(linear.sizeInBytes) RESOURCE(pitch2D.numChannels) RESOURCE(pitch2D.width)
                    RESOURCE(pitch2D.height) RESOURCE(pitch2D.pitchInBytes)
#endif
#if CUDA_VERSION >= 12030
                        EDGE_CONSTANTS(CONSTANT) EDGE_FUNCTIONS(FUNCTION) STRUCT(CUgraphEdgeData)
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
