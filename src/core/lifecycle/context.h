#ifndef CORE_LIFECYCLE_CONTEXT_H
#define CORE_LIFECYCLE_CONTEXT_H

#include "core/queues/context.h"

/* A context over a native one that is open already, with nothing that the environment configures:
 * no pool, no trace and no threads. It takes over the cargo, even on failure. */
ag_status context_create_plain(const ag_plugin *plugin, ag_plugin_context *native,
                               const ag_device_info *device, struct Cargo *cargo,
                               ag_context *context);

#endif
