#ifndef BASE_QUARTILES_H
#define BASE_QUARTILES_H

#include <stdlib.h>

typedef struct Quartiles {
    double low, median, high;
} Quartiles;

static inline int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* Sorts the values, of which there is at least one. */
static inline Quartiles quartiles_of(double *values, size_t count) {
    qsort(values, count, sizeof *values, compare_doubles);
    return (Quartiles){values[count / 4], values[count / 2], values[3 * count / 4]};
}

#endif
