/* A library that does the algorithms' work, in a module of its own. Failures end the process. */
#ifndef BENCH_PEER_H
#define BENCH_PEER_H

#include <stddef.h>
#include <stdint.h>

typedef enum Task { TASK_SUM, TASK_SCAN, TASK_SORT, TASK_BOUNDS } Task;

typedef struct {
    float position[3], mass, velocity[3];
    uint32_t id;
} Particle;

typedef struct {
    float low[3], high[3];
} Box;

typedef struct Peer {
    const char *baselines[4]; /* for each task; null if it has none */
    /* Takes a copy of the input, and allocates all that a run needs. `device` is a cl_device_id or
     * a CUDA device's index. */
    void (*load)(void *device, Task task, const void *input, size_t input_bytes,
                 size_t output_bytes);
    /* Over the first `count` elements. Waits for the last time. */
    void (*run)(size_t count, size_t times);
    void (*read)(void *output, size_t bytes);
    void (*unload)(void);
} Peer;

#endif
