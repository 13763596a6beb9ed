/* CLBlast on anygpu's queue and buffers. */
#include "blas.h"

#define CL_TARGET_OPENCL_VERSION 120
#include <clblast_c.h>

const char blas_backend[] = "opencl";

typedef struct Matrix {
    void *memory;
    uint64_t first; /* in floats */
} Matrix;

static Matrix matrix_of(ag_buffer buffer) {
    Matrix matrix;
    check(ag_buffer_native(buffer, &matrix.memory, &matrix.first));
    matrix.first /= sizeof(float);
    return matrix;
}

void multiply(ag_context gpu, ag_queue queue, int n, ag_buffer a, ag_buffer b, ag_buffer c) {
    (void)gpu; /* CLBlast asks the queue. */
    void *native;
    check(ag_queue_native(queue, &native));
    Matrix left = matrix_of(a);
    Matrix right = matrix_of(b);
    Matrix product = matrix_of(c);
    CLBlastStatusCode status =
        CLBlastSgemm(CLBlastLayoutRowMajor, CLBlastTransposeNo, CLBlastTransposeNo, n, n, n, 1,
                     left.memory, left.first, n, right.memory, right.first, n, 0, product.memory,
                     product.first, n, &(cl_command_queue){native}, NULL);
    if (status) {
        fprintf(stderr, "CLBlast failed with %d\n", status);
        exit(1);
    }
}
