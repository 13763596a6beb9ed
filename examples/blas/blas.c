/* anygpu fills two matrices, a BLAS library multiplies them where they lie, and anygpu checks the
 * product. All of it is on one queue, so nothing is copied and nothing waits until the last read.
 */
#include "blas.h"

int main(void) {
    const int n = 64;
    const uint64_t cells = (uint64_t)n * n;
    ag_context gpu;
    ag_queue queue;
    ag_buffer all;
    ag_buffer a;
    ag_buffer b;
    ag_buffer c;
    ag_buffer wrong;
    const ag_device_info *device;
    check(ag_context_create(AG_CONTEXT(.backend = blas_backend), &gpu));
    check(ag_context_device(gpu, &device));
    check(ag_context_queue(gpu, &queue));
    check(ag_buffer_create(gpu, AG_F32, 3 * cells, NULL, &all));
    check(ag_buffer_slice(all, 0, cells, NULL, &a));
    check(ag_buffer_slice(all, cells, cells, NULL, &b));
    check(ag_buffer_slice(all, 2 * cells, cells, NULL, &c));
    check(ag_buffer_create(gpu, AG_I32, 1, NULL, &wrong));

    check(ag_map(
        AG_MAP(.code = "a[i] = i / n + 1; b[i] = i % n + 2; c[i] = 0", AG_WITH(a, b, c, n))));
    multiply(gpu, queue, n, a, b, c);
    check(ag_reduce(AG_FOLD(.input = c, .output = wrong, .op = AG_SUM,
                            .map = "x != n * (i / n + 1) * (i % n + 2)", AG_WITH(n))));

    int32_t count;
    check(ag_buffer_read(wrong, 0, 1, &count));
    printf("%s (%s): %d of %d cells are wrong\n", device->name, device->backend, count, n * n);
    ag_context_destroy(gpu);
    return count != 0;
}
