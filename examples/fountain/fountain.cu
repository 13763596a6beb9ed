#include "state.h"

__global__ void advance(State *s) {
    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
    s->speed[i] -= s->gravity * s->time_step;
    s->height[i] += s->speed[i] * s->time_step;
    if (s->height[i] < 0) {
        s->height[i] = -s->height[i];
        s->speed[i] *= -s->springiness[i];
        atomicAdd(&s->bounces, 1);
    }
    if (i == 0)
        s->steps++;
}
