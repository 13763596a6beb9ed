/* One way to run kernels: anygpu, or a backend's bare API. Failures end the process. */
#ifndef BENCH_RUNNER_H
#define BENCH_RUNNER_H

#include <anygpu/anygpu.h>
#include <stdnoreturn.h>

/* A buffer, a program or a kernel, in whatever form the runner has it. */
typedef union Handle {
    void *pointer;
    uint64_t number;
} Handle;

enum { RING = 4 };

/* Launches of a kernel that takes three buffers and a float. Launch i gets i as its float, and the
 * buffers from ring[i * turn] on. */
typedef struct Series {
    Handle kernel;
    Handle ring[RING];
    size_t turn;
    size_t launches;
    size_t items;
    size_t group;
    bool needs_group; /* anygpu is otherwise left to choose one */
    bool is_wide;   /* it takes all four buffers and four floats from i on; anygpu, in one struct */
    Handle program; /* the kernel's, where the benchmark wants others from it */
    bool takes_addresses; /* anygpu passes the buffers' addresses */
} Series;

enum { STAGES = 5 };

/* Launches of several such kernels in turn, with pauses. Launch n, counted from `first`, has kernel
 * n % STAGES, the buffers from ring[n % RING] on, and scalar_of(n). */
typedef struct Loop {
    Handle kernels[STAGES];
    Handle ring[RING];
    size_t first, launches, items, group;
    size_t launches_per_pause; /* divides `launches` */
    bool reads;                /* a pause reads one float, and otherwise waits */
} Loop;

static inline float scalar_of(size_t launch) {
    return (float)(launch % 1021);
}

typedef struct Runner {
    const char *name;
    const char *extension; /* of the kernel files that it takes */
    void (*open)(const ag_device_info *device);
    void (*close)(void);
    /* A program and its kernels last until the runner closes. */
    Handle (*build)(const char *source);
    Handle (*kernel)(Handle program, const char *name);
    Handle (*create)(const float *data, size_t count);
    void (*read)(Handle buffer, float *data, size_t count);
    void (*write)(Handle buffer, const float *data, size_t count);
    void (*destroy)(Handle buffer);
    /* Waits for the last launch too. */
    void (*run)(const Series *series);
    /* The same, but launch i gets a new buffer of counts[i] floats as its first, which is destroyed
     * RING launches later. */
    void (*churn)(const Series *series, const size_t *counts);
    void (*loop)(const Loop *loop);
    /* Null where the API has no graphs. A graph lasts until the runner closes. */
    Handle (*record)(const Series *series);
    /* Waits too. With `changes`, the first launch gets another float before each replay. */
    void (*replay)(Handle graph, const Series *series, size_t times, bool changes);
} Runner;

extern const Runner anygpu_runner, cuda_runner, opencl_runner;

/* Opens anygpu_runner, with AG_BATCH_OFF. */
void open_unbatched(const ag_device_info *device);

/* NVRTC alone, for the open CUDA runner's device. The caller frees the cubin. */
char *cuda_compile(const char *source);

noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

ag_context open_context(const ag_device_info *device);

static inline void require(ag_status status) {
    if (status)
        fail("%s", ag_error_message());
}

#endif
