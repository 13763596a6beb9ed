/* How far two devices' results are apart. */
#ifndef CLI_DIFFERENCE_H
#define CLI_DIFFERENCE_H

#include "cli/npy.h"

typedef struct Difference {
    /* Between floats, relative to the largest finite one in that array or field; between integers,
     * as it is. Infinite where only one is finite, or only one is NaN. */
    double measure;
    long double values[2];
    uint64_t element;
    int digits;        /* that tell the values apart */
    const char *field; /* "" or such as ".mass" */
} Difference;

/* The arrays have one type and shape. */
Difference largest_difference(const NpyArray *a, const NpyArray *b);

#endif
