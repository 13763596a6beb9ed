/* The host and the kernel both include this. */
#ifndef ROW_H
#define ROW_H

#include <anygpu/anygpu.h>

typedef struct {
    int32_t length;
    float *values;
} Row;
AG_DESCRIBE(Row, AG_FIELD(length), AG_FIELD(values));

#endif
