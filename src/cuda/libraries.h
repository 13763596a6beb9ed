/* Finds and loads the driver and NVRTC. Both may be asked for again, and from any thread. */
#ifndef CUDA_LIBRARIES_H
#define CUDA_LIBRARIES_H

#include "base/text.h"
#include "cuda/api.h"

__attribute__((visibility("hidden"))) extern DriverApi driver;
extern NvrtcApi nvrtc;

/* Loads and initialises the driver, or says why not. */
bool driver_load(Text *why);

/* Null until it is loaded. */
const char *driver_file(void);

/* Finds NVRTC without loading it. Prefers one no newer than the driver's major version, which may
 * be 0 for any. */
bool nvrtc_find(int driver_major, Text *why);
bool nvrtc_load(int driver_major, Text *why);

/* These are "" until NVRTC is found. The identity changes whenever the file does. */
const char *nvrtc_file(void);
const char *nvrtc_folder(void);
const char *nvrtc_identity(void);

/* Adds "CUDA_ERROR_X (its meaning)". */
void driver_describe(CUresult result, Text *out);

#endif
