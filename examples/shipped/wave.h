/* The host and the kernel both include this. */
#ifndef WAVE_H
#define WAVE_H

#include <anygpu/anygpu.h>

typedef struct {
    float amplitude, step;
} Wave;
AG_DESCRIBE(Wave, AG_FIELD(amplitude), AG_FIELD(step));

#endif
