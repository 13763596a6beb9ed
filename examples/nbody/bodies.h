/* The structs that nbody.cl gets its declarations of. */
#ifndef BODIES_H
#define BODIES_H

#include <anygpu/anygpu.h>

typedef struct {
    _Alignas(16) float position[4]; /* float3 to the kernel */
    float velocity[4];
    float mass;
} Body;
AG_DESCRIBE(Body, AG_VECTOR_FIELD(position, 3), AG_VECTOR_FIELD(velocity, 3), AG_FIELD(mass));

typedef struct {
    uint32_t count;
    float softening;
} Physics;
AG_DESCRIBE(Physics, AG_FIELD(count), AG_FIELD(softening));

#endif
