/* The host and the kernel both include this. */
#ifndef STATE_H
#define STATE_H

#include <anygpu/anygpu.h>

typedef struct {
    float time_step, gravity;
    uint32_t count;
    uint32_t steps, bounces;
    float *height, *speed;
    const float *springiness;
} State;
AG_DESCRIBE(State, AG_FIELD(time_step), AG_FIELD(gravity), AG_FIELD(count), AG_FIELD(steps),
            AG_FIELD(bounces), AG_COUNTED(AG_FIELD(height), count),
            AG_COUNTED(AG_FIELD(speed), count), AG_COUNTED(AG_FIELD(springiness), count));

#endif
