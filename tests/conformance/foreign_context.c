/* anygpu beside an application that has a CUDA context of its own. */
#include "base/os.h"
#include "cuda/libraries.h"
#include "support/support.h"

DEVICE_SUITE(foreign_context);

Test(foreign_context, stays_current_and_does_not_get_our_work) {
    if (!equal(device->backend, "cuda"))
        cr_skip_test("this is about CUDA");
    CUresult (*create)(CUcontext *, unsigned, CUdevice) = NULL;
    CUresult (*current)(CUcontext *) = NULL;
    void *library = os_library_open("libcuda.so.1", NULL);
    cr_assert(os_library_bind(library, "cuCtxCreate_v2", &create) &&
              os_library_bind(library, "cuCtxGetCurrent", &current));
    CUcontext theirs = NULL;
    CUcontext now = NULL;
    cr_assert(current(&now) == CUDA_SUCCESS && !now);
    cr_assert_eq(create(&theirs, 0, 0), CUDA_SUCCESS);

    ag_buffer x = zeros(AG_I32, 1);
    OK(AG_LAUNCH(kernel_from("kernel void k(global int *x) { *x = 7; }"), ag_items(1), x));
    HOLDS(x, int32_t, 7);
    cr_assert(current(&now) == CUDA_SUCCESS && now == theirs);
}
