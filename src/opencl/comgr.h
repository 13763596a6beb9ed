/* ROCm's own compiler, the library comgr. It needs no card. */
#ifndef OPENCL_COMGR_H
#define OPENCL_COMGR_H

#include "base/text.h"

typedef struct ComgrJob {
    const char *card; /* such as gfx906 */
    const char *source;
    bool is_opencl_2;
    const char **options; /* ends with null */
    bool links;           /* it gives a code object, and not assembly */
} ComgrJob;

/* False if no version that anygpu knows is installed. Any thread may ask, and ask again. */
bool comgr_load(void);

/* Once it is loaded: such as "comgr 2.6". */
const char *comgr_version(void);

/* Once it is loaded. Returns whether the source compiled. */
bool comgr_compile(const ComgrJob *job, Text *output, Text *log);

#endif
