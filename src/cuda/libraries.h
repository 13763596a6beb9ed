/* Finds and loads the driver and NVRTC. Both may be asked for again, and from any thread. */
#ifndef CUDA_LIBRARIES_H
#define CUDA_LIBRARIES_H

#include "base/text.h"
#include "cuda/api.h"

__attribute__((visibility("hidden"))) extern DriverApi driver;

/* Loads and initialises the driver, or says why not. */
bool driver_load(Text *why);

/* Null until it is loaded. */
const char *driver_file(void);

/* One version of NVRTC. A process may use several, if no one of them knows all its cards. */
typedef struct Nvrtc {
    struct Nvrtc *next;
    const char *file, *folder;
    const char *identity; /* it changes whenever the file does */
    int major, minor;     /* as far as files' names tell, else -1 */
    bool is_loaded;
    NvrtcApi api;
} Nvrtc;

/* Finds NVRTC without loading it, or says why not. It prefers one that knows the card, such as 86
 * for sm_86, and then one no newer than the driver's major version, which may be 0 for any. */
Nvrtc *nvrtc_find(int card, int driver_major, Text *why);

/* Says why not, and how to get one that does. */
bool nvrtc_knows(Nvrtc *nvrtc, int card, Text *why);

bool nvrtc_load(Nvrtc *nvrtc, Text *why);

bool card_runs_cubin(int card, int built_for);

/* Once it is loaded: its best architecture whose cubins the card runs, or 0. */
int nvrtc_architecture_for(const Nvrtc *nvrtc, int card);

/* The list of those that nvrtc_find has given. */
const Nvrtc *nvrtcs_found(void);

/* Adds "CUDA_ERROR_X (its meaning)". */
void driver_describe(CUresult result, Text *out);

#endif
