/* What a launch does with its grid, off the everyday path. The caller holds the context's lock. */
#ifndef CORE_LAUNCHES_GRID_H
#define CORE_LAUNCHES_GRID_H

#include "core/commands/sink.h"
#include "core/programs/kernel.h"

#define COLD __attribute__((cold, noinline))

/* Checks a grid, and fills in the kernel's Prepared for it. If that needs a variant which isn't
 * built, only the shape is filled in, and `native` is null. */
COLD ag_status grid_prepare(Kernel *kernel, const ag_grid *given, bool may_tailor);

/* Has the next launch prepare its grid again. */
static inline void grid_forget(Kernel *kernel) {
    kernel->prepared.grid.struct_size = 0;
}

/* Gives the sink the prepared launch, which need not be plain: it may be empty, go in parts, have
 * `local` parameters or be traced. */
COLD ag_status grid_submit(Kernel *kernel, Sink sink);

/* Whether the prepared grid passes the device's limits, and so runs as several launches. */
bool grid_is_in_parts(const Kernel *kernel);

/* Puts the kernel's name before the thread's message. */
COLD ag_status name_kernel(const Kernel *kernel, ag_status status);

#endif
