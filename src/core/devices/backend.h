/* The installed plugins, and the choice of a device among theirs. */
#ifndef CORE_DEVICES_BACKEND_H
#define CORE_DEVICES_BACKEND_H

#include "base/os.h"
#include "lang/target.h"

#include <anygpu/plugin.h>

typedef struct Backend {
    const ag_plugin *plugin;
    Text path;
    Mutex mutex;
    bool started;
    const ag_device_info *const *devices;
    size_t device_count;
    Text reason; /* why there is no device */
    /* Null, or the same backend with the devices that lack only a compiler. */
    struct Backend *without_compiler;
} Backend;

/* Brings a table of any version's size to this one's. Returns `copy`. */
static inline const ag_plugin *plugin_copy(const ag_plugin *given, ag_plugin *copy) {
    *copy = (ag_plugin){0};
    return memcpy(copy, given,
                  given->struct_size < sizeof *copy ? given->struct_size : sizeof *copy);
}

/* The same for a device's info. It keeps its struct_size, unless that is a later version's. */
static inline ag_device_info device_copy(const ag_device_info *given) {
    ag_device_info copy = {0};
    size_t size = given->struct_size < sizeof copy ? given->struct_size : sizeof copy;
    memcpy(&copy, given, size);
    copy.struct_size = size;
    return copy;
}

/* Follows os_signals_guard and a call of the plugin, and passes that call's status on. */
static inline ag_status plugin_reclaim_signals(const ag_plugin *plugin, ag_status status) {
    os_signals_reclaim((const void *)(uintptr_t)plugin->devices);
    return status;
}

/* Whether a tool that started the process has put its own driver under this backend. */
static inline bool plugin_is_imposed(const ag_plugin *plugin) {
    return plugin->imposed_driver && plugin->imposed_driver();
}

/* Best first; null past the last. */
Backend *backend_at(size_t index);

/* `origin` says where the name came from, for the message. It may be null. */
ag_status backend_find(const char *name, const char *origin, Backend **backend);

/* Asks the plugin for its devices, the first time. */
void backend_start(Backend *backend);

/* The same, and fails with the reason if there is none. */
ag_status backend_require_devices(Backend *backend);

/* The backend of that name, if its plugin has been asked for its devices; else null. */
const Backend *backend_started(const char *name);

/* The folder of the plugins that were installed with the library. */
const char *backends_home(void);

/* Fails if no plugin is installed, and says where it looked. */
ag_status backends_require(void);

/* Fails unless the plugin has native objects to share. */
ag_status plugin_check_shares(const ag_plugin *plugin);

Target target_of(const ag_plugin *plugin, const ag_device_info *device);

/* Tells which devices the application's bundle has binaries for. */
typedef struct Cover {
    bool (*includes)(const void *bundle, const ag_plugin *plugin, const ag_device_info *device);
    const void *bundle;
} Cover;

/* The started backend, or its `without_compiler` if the bundle, which may be null, covers one of
 * those devices. */
Backend *backend_under(Backend *backend, Cover cover);

/* Applies the descriptor, then the environment, then the default. */
ag_status device_select(const ag_context_desc *desc, Cover cover, Backend **backend,
                        const ag_device_info **device);

#endif
