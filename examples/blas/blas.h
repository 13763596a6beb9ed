/* What a BLAS library adds to blas.c. */
#ifndef BLAS_H
#define BLAS_H

#include "example.h"

extern const char blas_backend[];

/* Queues c = a b, for square matrices in row order. */
void multiply(ag_context gpu, ag_queue queue, int n, ag_buffer a, ag_buffer b, ag_buffer c);

#endif
