/* For the checked mode: which bytes each of a launch's pointers may write, and its name. */
#ifndef CORE_LAUNCHES_REACH_H
#define CORE_LAUNCHES_REACH_H

#include "core/memory/buffer.h"
#include "core/programs/kernel.h"

/* Positions are in bytes from the root's start. A list ends with one that has no root. */
typedef struct Reach {
    const Buffer *root; /* it has guard zones */
    int64_t start, end;
    int64_t origin; /* where the pointer leads: its element 0 */
    ag_type type;
    int64_t element_bytes;
    const Param *param; /* null if none is known to lead here */
    const Site *site;   /* the pointer's place in a struct argument, or null */
    bool is_followed;   /* the pointer lies in device memory */
    bool is_const;
} Reach;

/* The caller of each of these holds the context's lock. A list is from malloc. */

/* Lists those of arguments that have passed the launch's checks. */
ag_status reaches_of_args(const Kernel *kernel, const ag_arg *args, Reach **reaches);

/* Makes the list for one run: with the buffers that stored pointers may lead to, and with the whole
 * root for a slice whose neighbours something else may be writing. */
ag_status reaches_of_run(const Kernel *kernel, const Reach *of_args, Reach **reaches);

/* Whether the kernel has a right to write that byte. */
bool reaches_cover(const Reach *reaches, const Buffer *root, int64_t position);

/* The number of the element that has that byte. */
int64_t reach_element(const Reach *reach, int64_t position);

/* Elements out of bounds, on one side of a reach. */
typedef struct Stray {
    int64_t nearest, farthest;
    const Subscript *subscript; /* null for a write that only a zone shows */
    bool may_be_further;
} Stray;

ag_status reach_refuse(const Kernel *kernel, const Reach *reach, Stray stray);

#endif
