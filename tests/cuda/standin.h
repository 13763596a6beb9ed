/* A stand-in for libcuda.so.1 that records what it is asked. Device memory is host memory, and a
 * launch runs nothing itself. It reads each kernel's parameter layout from the real cubin. */
#ifndef TESTS_CUDA_STANDIN_H
#define TESTS_CUDA_STANDIN_H

#include <stdbool.h>
#include <stddef.h>

enum { STANDIN_MAX_PARAMETERS = 32, STANDIN_MAX_LAUNCHES = 8 };

typedef struct StandinLaunch {
    char kernel[128];
    unsigned grid[3], block[3], shared_bytes;
    const void *stream;
    bool had_context, is_cooperative;
    size_t parameter_count;
    size_t sizes[STANDIN_MAX_PARAMETERS];
    _Alignas(8) unsigned char values[STANDIN_MAX_PARAMETERS][256];
} StandinLaunch;

/* A copy, or with no `from` a fill. */
typedef struct StandinMove {
    const char *to, *from;
    size_t size[3];
    size_t to_pitches[2], from_pitches[2]; /* of rows and planes */
    unsigned char pattern[4];              /* by the address modulo 4 */
} StandinMove;

/* What a texture object's number points to. */
typedef struct StandinTexture {
    unsigned resource_type, address_mode, address_mode_down, flags;
    bool is_linear;
} StandinTexture;

typedef struct Standin {
    /* Set by tests. */
    const char *_Atomic failing; /* this function's next call fails ... */
    unsigned failure;            /* ... with this result */
    long calls_to_failure; /* if positive, that call from now fails, unless it frees something */
    bool is_old_driver;    /* a launch needs a current context */
    /* If set, it hears of each copy and fill, which then moves no bytes. Allocations of any size
     * are only addresses. */
    void (*on_move)(const StandinMove *move);
    void (*on_wait)(const void *stream);
    void (*on_launch)(const StandinLaunch *launch);
    double launch_seconds;             /* that a launch takes the caller, outside a graph */
    _Atomic bool is_refusing_launches; /* in graphs too */

    /* Recorded. */
    _Atomic int live;   /* contexts, streams, events, allocations and modules */
    _Atomic int pushed; /* by all threads together */
    int opened_device;
    int shared_opt_in;
    int graphs_made;
    size_t events_recorded;
    int early_starts; /* programmatic edges */
    int standing_by;  /* those of them that start a kernel once the one before has begun */
    const void *last_allocation;
    size_t last_allocation_bytes;
    _Atomic size_t launch_count;
    StandinLaunch launches[STANDIN_MAX_LAUNCHES]; /* the first few */
} Standin;

Standin *standin(void);

/* In opening.c: opens the test's device on the stand-in, or skips the test where there is no NVRTC.
 */
void open_standin(void);

#endif
