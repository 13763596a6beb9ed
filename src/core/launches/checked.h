/* A launch in the checked mode. It is waited for, and the bytes on either side of what each of its
 * pointers may write must be the same after it as before. */
#ifndef CORE_LAUNCHES_CHECKED_H
#define CORE_LAUNCHES_CHECKED_H

#include "core/launches/reach.h"

/* Queues the launch's commands. */
typedef ag_status (*Submitter)(Queue *queue, const void *launch);

/* The caller holds the context's lock, so no other launch runs meanwhile. */
ag_status checked_run(Kernel *kernel, const Reach *of_args, Queue *queue, Submitter submit,
                      const void *launch);

#endif
