/* The installed plugins, and the choice of a device among theirs. */
#ifndef CORE_BACKEND_H
#define CORE_BACKEND_H

#include "base/os.h"

#include <anygpu/plugin.h>

typedef struct Backend {
    const ag_plugin *plugin;
    Text path;
    Mutex mutex;
    bool started;
    const ag_device_info *const *devices;
    size_t device_count;
    Text reason; /* why there is no device */
} Backend;

/* Best first; null past the last. */
Backend *backend_at(size_t index);

/* `origin` says where the name came from, for the message. It may be null. */
ag_status backend_find(const char *name, const char *origin, Backend **backend);

/* Asks the plugin for its devices, the first time. */
void backend_start(Backend *backend);

/* Fails if no plugin is installed, and says where it looked. */
ag_status backends_require(void);

/* Applies the descriptor, then the environment, then the default. */
ag_status device_select(const ag_context_desc *desc, Backend **backend,
                        const ag_device_info **device);

#endif
