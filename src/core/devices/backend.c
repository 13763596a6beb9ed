#include "core/devices/backend.h"

#include "core/handles/log.h"
#include "core/handles/object.h"

enum { MAX_BACKENDS = 16 };

#define PLUGIN_FILES "anygpu-*.so"

static Mutex mutex;
static bool scanned;
static Backend backends[MAX_BACKENDS];
static ag_plugin tables[MAX_BACKENDS];
static size_t backend_count;
static Text home;
static Text scan_notes; /* where we looked, and the plugins that didn't load */

static const ag_plugin_host host = {sizeof(ag_plugin_host), error_set};

static bool is_complete(const ag_plugin *p) {
    return p->name && p->devices && p->context_create && p->context_destroy && p->queue_create &&
           p->queue_destroy && p->queue_wait && p->queue_await && p->event_record &&
           p->event_destroy && p->event_wait && p->event_elapsed && p->memory_create &&
           p->memory_destroy && p->read && p->write && p->copy && p->fill && p->program_build &&
           p->program_destroy && p->program_log && p->kernel_create && p->kernel_destroy &&
           p->launch &&
           (!p->graph_create || (p->graph_destroy && p->graph_update && p->graph_replay)) &&
           (!p->can_gather || (p->graph_create && p->graph_rerun)) &&
           (!p->image_create || (p->image_destroy && p->sampler_create && p->copy_image)) &&
           (!p->binary_fit || (p->target_name && p->program_export && p->program_import)) &&
           (!p->compiler || (p->program_save && p->program_load)) &&
           (!p->context_native || (p->queue_native && p->event_native && p->context_adopt &&
                                   p->queue_adopt && p->memory_adopt)) &&
           (p->language == AG_LANGUAGE_OPENCL_C ||
            (p->language == AG_LANGUAGE_CUDA_C && p->program_symbol && p->program_variable));
}

static Backend *named(const char *name) {
    for (size_t i = 0; i < backend_count; i++)
        if (equal_ignoring_case(backends[i].plugin->name, name))
            return &backends[i];
    return NULL;
}

static const ag_plugin *load(const char *path, Text *why) {
    const ag_plugin *(*entry)(const ag_plugin_host *) = NULL;
    void *library = os_library_open(path, why);
    if (!library)
        return NULL;
    const ag_plugin *plugin =
        os_library_bind(library, "anygpu_plugin", &entry) ? entry(&host) : NULL;
    if (!plugin)
        text_add(why, "it has no plugin table");
    else if (plugin->version != AG_PLUGIN_VERSION)
        text_printf(why, "it has interface version %u, not %d", plugin->version, AG_PLUGIN_VERSION);
    else if (!is_complete(plugin_copy(plugin, &tables[backend_count])))
        text_add(why, "its table lacks required entries");
    else
        return &tables[backend_count];
    return NULL;
}

static bool add_plugin(const char *path, void *unused) {
    (void)unused;
    Text why = {0};
    const ag_plugin *plugin = load(path, &why);
    if (!plugin)
        text_printf(&scan_notes, "\n  %s didn't load: %s", path, text_string(&why));
    text_free(&why);
    if (plugin && !named(plugin->name)) {
        log_line(LOG_DEBUG, "the backend %s is %s", plugin->name, path);
        size_t at = backend_count++;
        for (; at && backends[at - 1].plugin->priority < plugin->priority; at--)
            backends[at] = backends[at - 1];
        backends[at] = (Backend){plugin};
        text_add(&backends[at].path, path);
    }
    return backend_count == MAX_BACKENDS;
}

static void scan_folder(Text *folder) {
    /* A relative entry would make the current folder matter. */
    bool absolute = text_string(folder)[0] == '/';
    if (folder->length)
        text_printf(&scan_notes,
                    absolute ? "\n  looked in %s" : "\n  skipped %s, which is not an absolute path",
                    folder->data);
    if (absolute && backend_count < MAX_BACKENDS)
        os_find(folder->data, PLUGIN_FILES, add_plugin, NULL);
    text_clear(folder);
}

static bool is_any(const char *path, void *unused) {
    (void)unused;
    return *path;
}

/* Makes `libraries`/anygpu the home if it has plugins. */
static bool try_home(const char *libraries, void *unused) {
    (void)unused;
    text_clear(&home);
    text_printf(&home, "%s/anygpu", libraries);
    return !home.failed && os_find(home.data, PLUGIN_FILES, is_any, NULL);
}

static bool try_beside(const char *file, void *unused) {
    Text folder = {0};
    text_append(&folder, file, (size_t)(last_component(file) - file - 1));
    bool is_home = try_home(text_string(&folder), unused);
    text_free(&folder);
    return is_home;
}

/* A static core lies in the application's own file, and so looks where the linker would have found
 * the shared one. */
static void find_home(void) {
    Text own = {0};
    Text above = {0};
    const char *file = os_library_file(&host);
    bool is_shared = file && starts_with(last_component(file), "libanygpu.so");
    if (os_library_folder(&host, &own)) {
        text_printf(&above, "%s/../lib", own.data);
        if (is_shared ||
            !(try_home(own.data, NULL) ||
              (equal(last_component(own.data), "bin") && try_home(text_string(&above), NULL)) ||
              os_each_linker_folder(&host, try_home, NULL) ||
              os_find_library("libanygpu.so", try_beside, NULL)))
            try_home(own.data, NULL);
    }
    text_free(&own);
    text_free(&above);
}

static void scan(void) {
    Text folder = {0};
    for (const char *entry = os_env("ANYGPU_PLUGIN_PATH"); entry && *entry;
         entry += *entry == ':') {
        size_t length = strcspn(entry, ":");
        text_append(&folder, entry, length);
        scan_folder(&folder);
        entry += length;
    }
    find_home();
    text_add(&folder, text_string(&home));
    scan_folder(&folder);
    text_free(&folder);
}

Backend *backend_at(size_t index) {
    mutex_lock(&mutex);
    if (!scanned)
        scan();
    scanned = true;
    mutex_unlock(&mutex);
    return index < backend_count ? &backends[index] : NULL;
}

const char *backends_home(void) {
    backend_at(0);
    return text_string(&home);
}

ag_status backends_require(void) {
    return backend_at(0)
               ? AG_OK
               : FAIL(
                     AG_ERROR_NO_DEVICE,
                     "no backend is installed; set ANYGPU_PLUGIN_PATH to the folder of anygpu-cuda.so and anygpu-opencl.so%s",
                     text_string(&scan_notes));
}

ag_status backend_find(const char *name, const char *origin, Backend **backend) {
    TRY(backends_require());
    *backend = named(name);
    if (*backend)
        return AG_OK;
    Text names = {0};
    for (size_t i = 0; i < backend_count; i++)
        text_join(&names, ", ", backends[i].plugin->name);
    error_set(AG_ERROR_BACKEND, "unknown backend '%s'%s%s; the backends are: %s%s", name,
              origin ? " in " : "", origin ? origin : "", text_string(&names),
              text_string(&scan_notes));
    text_free(&names);
    return AG_ERROR_BACKEND;
}

static ag_status list_devices(Backend *backend) {
    const ag_plugin *plugin = backend->plugin;
    os_signals_guard();
    return plugin_reclaim_signals(plugin,
                                  plugin->devices(&backend->devices, &backend->device_count));
}

static void list_devices_without_compiler(Backend *backend) {
    static Backend twins[MAX_BACKENDS];
    const ag_plugin *plugin = backend->plugin;
    Backend *twin = &twins[backend - backends];
    *twin = (Backend){plugin, .started = true};
    if (plugin->binary_fit && plugin->devices_without_compiler)
        twin->device_count = plugin->devices_without_compiler(&twin->devices);
    backend->without_compiler = twin->device_count ? twin : NULL;
}

void backend_start(Backend *backend) {
    mutex_lock(&backend->mutex);
    if (!backend->started && list_devices(backend)) {
        backend->device_count = 0;
        text_add(&backend->reason, ag_error_message());
        list_devices_without_compiler(backend);
    }
    backend->started = true;
    mutex_unlock(&backend->mutex);
}

const Backend *backend_started(const char *name) {
    Backend *backend = named(name);
    if (!backend)
        return NULL;
    mutex_lock(&backend->mutex);
    bool has_started = backend->started;
    mutex_unlock(&backend->mutex);
    return has_started ? backend : NULL;
}

Backend *backend_under(Backend *backend, Cover cover) {
    backend_start(backend);
    Backend *twin = backend->without_compiler;
    for (size_t i = 0; twin && cover.bundle && i < twin->device_count; i++)
        if (cover.includes(cover.bundle, twin->plugin, twin->devices[i]))
            return twin;
    return backend;
}

ag_status backend_require_devices(Backend *backend) {
    backend_start(backend);
    return backend->device_count ? AG_OK
                                 : FAIL(AG_ERROR_NO_DEVICE, "%s: %s", backend->plugin->name,
                                        text_string(&backend->reason));
}

ag_status plugin_check_shares(const ag_plugin *plugin) {
    return plugin->context_native
               ? AG_OK
               : FAIL(AG_ERROR_UNSUPPORTED, "the backend %s has no native objects to share",
                      plugin->name);
}

Target target_of(const ag_plugin *plugin, const ag_device_info *device) {
    /* plugin.h requires addresses of a plugin that takes CUDA C. That language's warp is the
     * default. */
    bool takes_cuda = plugin->language == AG_LANGUAGE_CUDA_C;
    unsigned lanes = device->sub_group_width || !takes_cuda ? device->sub_group_width : 32;
    bool limits_items = !takes_cuda &&
                        device->struct_size > offsetof(ag_device_info, max_launch_items) &&
                        device->max_launch_items;
    bool may_diverge =
        takes_cuda || (device->vendor && (starts_with(device->vendor, "NVIDIA Corp") ||
                                          starts_with(device->vendor, "Advanced Micro")));
    return (Target){plugin->language,
                    device,
                    lanes,
                    .has_real_addresses = takes_cuda,
                    .max_launch_items = limits_items ? device->max_launch_items : UINT64_MAX,
                    .needs_convergence = !may_diverge};
}

const char *ag_backend_name(size_t index) {
    const Backend *backend = backend_at(index);
    return backend ? backend->plugin->name : NULL;
}

ag_status ag_backend_devices(const char *backend, const ag_device_info *const **devices,
                             size_t *count) {
    REQUIRE(backend);
    REQUIRE(devices);
    REQUIRE(count);
    *devices = NULL;
    *count = 0;
    TRY(process_check());
    Backend *found = NULL;
    TRY(backend_find(backend, NULL, &found));
    TRY(backend_require_devices(found));
    *devices = found->devices;
    *count = found->device_count;
    return AG_OK;
}
