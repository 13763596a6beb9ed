#include "wave.h"

template <class T> __global__ void sample(T *heights, Wave wave) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    heights[i] = wave.amplitude * cosf(wave.step * i);
}
