#include "opencl/discovery.h"

#include "base/os.h"
#include "opencl/registry.h"

enum { MAX_FINDINGS = 128 };

typedef struct Platform {
    cl_platform_id id;
    OpenClApi cl;
    const char *file;
    const char *identity; /* its name and version */
    size_t device_count;
} Platform;

static Arena strings;
static bool has_looked;
static Platform platforms[MAX_PLATFORMS];
static FoundDevice *devices;
static ag_finding findings[MAX_FINDINGS];
static size_t platform_count, device_count, finding_count;

static void note(const char *area, const char *subject, const char *detail, const char *fix) {
    if (finding_count < MAX_FINDINGS)
        findings[finding_count++] = (ag_finding){area, subject, detail, fix};
}

uint64_t device_number(const FoundDevice *found, cl_device_info query) {
    uint64_t value = 0;
    return found->cl->clGetDeviceInfo(found->device, query, sizeof value, &value, NULL) ? 0 : value;
}

bool opencl_is_cpu(const FoundDevice *found) {
    return device_number(found, CL_DEVICE_TYPE) & CL_DEVICE_TYPE_CPU;
}

static int own_rank(const FoundDevice *found) {
    return opencl_is_cpu(found) ? 4 : device_number(found, CL_DEVICE_HOST_UNIFIED_MEMORY) ? 2 : 0;
}

/* Mesa shows the cards of ROCm and of Intel's driver again, with fewer features. */
static int rank(const FoundDevice *found) {
    int place = own_rank(found);
    for (const FoundDevice *other = devices; found->is_mesas && other < devices + device_count;
         other++)
        if (!other->is_mesas && own_rank(other) >= place && !opencl_is_cpu(other) &&
            device_number(other, CL_DEVICE_VENDOR_ID) == device_number(found, CL_DEVICE_VENDOR_ID))
            place = own_rank(other) + 1;
    return place;
}

/* Keeps the drivers' order among equals. */
static void sort_devices(void) {
    for (size_t next = 1; next < device_count; next++) {
        for (size_t at = next; at && rank(&devices[at - 1]) > rank(&devices[at]); at--) {
            FoundDevice moved = devices[at];
            devices[at] = devices[at - 1];
            devices[at - 1] = moved;
        }
    }
}

static bool is_usable(const FoundDevice *found) {
    char version[256] = "";
    found->cl->clGetDeviceInfo(found->device, CL_DEVICE_VERSION, sizeof version - 1, version, NULL);
    return device_number(found, CL_DEVICE_AVAILABLE) &&
           device_number(found, CL_DEVICE_COMPILER_AVAILABLE) &&
           !starts_with(version, "OpenCL 1.0") && !starts_with(version, "OpenCL 1.1");
}

/* Returns how many it has, usable or not. */
static size_t add_devices(Platform *platform, bool is_mesas) {
    cl_uint total = 0;
    if (platform->cl.clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, 0, NULL, &total) || !total)
        return 0;
    cl_device_id *ids = ARENA_ARRAY(&strings, cl_device_id, total);
    FoundDevice *grown = arena_grow(&strings, devices, device_count * sizeof *devices,
                                    (device_count + total) * sizeof *devices);
    if (!ids || !grown ||
        platform->cl.clGetDeviceIDs(platform->id, CL_DEVICE_TYPE_ALL, total, ids, NULL))
        return 0;
    devices = grown;
    for (size_t i = 0; i < total; i++) {
        FoundDevice found = {&platform->cl, platform->id, ids[i], is_mesas};
        if (is_usable(&found)) {
            devices[device_count++] = found;
            platform->device_count++;
        }
    }
    return total;
}

/* Where PoCL keeps its kernels. */
static const char *pocl_cache(void) {
    return os_env("POCL_CACHE_DIR")   ? os_env("POCL_CACHE_DIR")
           : os_env("XDG_CACHE_HOME") ? arena_printf(&strings, "%s/pocl", os_env("XDG_CACHE_HOME"))
           : os_env("HOME")           ? arena_printf(&strings, "%s/.cache/pocl", os_env("HOME"))
                                      : "/tmp/pocl";
}

/* Some drivers show no device for a reason that they don't give. Many machines have rusticl and
 * don't need it, so that is no fault. */
static void explain_absence(const char *name, const char *file) {
    const char *enabled = os_env("RUSTICL_ENABLE");
    if (equal(name, "rusticl"))
        note(
            "driver", file,
            arena_printf(
                &strings,
                "shows only the devices of the Mesa drivers that RUSTICL_ENABLE lists, and that is %s%s%s; for a Radeon: export RUSTICL_ENABLE=radeonsi (or iris for Intel's GPUs, llvmpipe for the CPU)",
                enabled ? "'" : "unset", enabled ? enabled : "", enabled ? "'" : ""),
            NULL);
    int error = equal(name, "Portable Computing Language") ? os_make_folder(pocl_cache()) : 0;
    if (error)
        note("driver", file,
             arena_printf(&strings, "doesn't start without its cache in %s: %s", pocl_cache(),
                          strerror(error)),
             "name a folder that can be written: export POCL_CACHE_DIR=\"$(mktemp -d)\"");
}

/* Whether two files are versions or copies of one library. */
static bool is_same_library(const char *a, const char *b) {
    a = last_component(a);
    b = last_component(b);
    size_t stem = strcspn(a, ".");
    return stem && stem == strcspn(b, ".") && !strncmp(a, b, stem);
}

/* Only variables turn off these faults. */
static void mend_pocl(const char *version) {
    if (!strstr(version, "PoCL "))
        return;
    /* In a group that is 1 wide, the first work-item runs twice beside a skipped barrier. */
    os_env_default("POCL_WORK_GROUP_SPECIALIZATION", "0");
    if (!strstr(version, "PoCL 7."))
        return;
    /* It repeats a load after a barrier, though another work-item has stored there since. */
    os_env_default("POCL_PREGION_VALUE_REMAT", "0");
    /* It adds barriers to loops that only some work-items reach, even in a kernel with none. */
    os_env_default("POCL_FORCE_PARALLEL_OUTER_LOOP", "0");
}

static void add_platform(cl_platform_id id, const OpenClApi *cl, const char *how) {
    char name[256] = "";
    char version[256] = "";
    cl->clGetPlatformInfo(id, CL_PLATFORM_NAME, sizeof name - 1, name, NULL);
    cl->clGetPlatformInfo(id, CL_PLATFORM_VERSION, sizeof version - 1, version, NULL);
    Platform fresh = {id, *cl, platform_file(id),
                      arena_printf(&strings, "'%s' (%s)", name, version)};
    for (const Platform *known = platforms; known < platforms + platform_count; known++)
        if (known->id == id ||
            (known->device_count && !equal(known->file, fresh.file) &&
             is_same_library(known->file, fresh.file) && equal(known->identity, fresh.identity)))
            return;
    if (platform_count == MAX_PLATFORMS)
        return;
    Platform *platform = &platforms[platform_count++];
    *platform = fresh;
    mend_pocl(version);
    size_t total = add_devices(platform, is_one_of(name, "rusticl Clover"));
    size_t count = platform->device_count;
    const char *holding = count
                              ? arena_printf(&strings, "%zu device%s", count, count == 1 ? "" : "s")
                          : total ? "no available device with a compiler and OpenCL 1.2"
                                  : "no device";
    note("driver", *fresh.file ? fresh.file : "a driver",
         arena_printf(&strings, "the platform %s has %s; %s", fresh.identity, holding, how), NULL);
    if (!total)
        explain_absence(name, *fresh.file ? fresh.file : "a driver");
}

static bool ask_loader(void) {
    OpenClApi cl = {0};
    Platforms shown = {0};
    Text why = {.arena = &strings};
    const char *file = NULL;
    if (!loader_open(&cl, &shown, &file, &why)) {
        note("loader", "libOpenCL.so.1",
             arena_printf(&strings,
                          "the ICD loader can't be used, so drivers are loaded without it (%s)",
                          text_string(&why)),
             NULL);
        return false;
    }
    note("loader", file ? file : "libOpenCL.so.1",
         arena_printf(&strings, "the ICD loader shows %u platform%s", shown.count,
                      shown.count == 1 ? "" : "s"),
         NULL);
    for (size_t i = 0; i < shown.count; i++)
        add_platform(shown.ids[i], &cl, "the loader shows it");
    return true;
}

/* A second version of a driver would show its devices again, and might not get on with the first.
 */
static bool is_covered(const char *library) {
    for (const Platform *known = platforms; known < platforms + platform_count; known++)
        if (known->device_count && is_same_library(known->file, library))
            return true;
    return false;
}

static bool needs_other_clang(const char *path, void *needed) {
    return os_library_would_clash(path, "libclang-cpp.so", needed);
}

/* Two versions of clang's library share some variables, and each frees them at exit. Mesa from the
 * system beside PoCL from conda ends that way. */
static bool would_crash(const Registration *driver) {
    Text needed = {.arena = &strings};
    Text word = {.arena = &strings};
    if (driver->problem || os_env(DRIVERS_VARIABLE) || registry_preloaded() ||
        !(driver->library[0] == '/' ? needs_other_clang(driver->library, &needed)
                                    : os_find_library(driver->library, needs_other_clang, &needed)))
        return false;
    text_add_shell_word(&word, driver->library);
    note("driver", driver->library,
         arena_printf(&strings,
                      "from %s, is left out: its %s would crash beside the version that is loaded",
                      driver->origin, text_string(&needed)),
         arena_printf(&strings, "to use it alone: export " DRIVERS_VARIABLE "=%s",
                      text_string(&word)));
    return true;
}

static void add_driver(const Registration *driver, bool has_loader) {
    Platforms own = {0};
    Text why = {.arena = &strings};
    Text word = {.arena = &strings};
    if (driver->problem)
        text_add(&why, driver->problem);
    if (driver->problem || !driver_open(driver->library, &own, &why)) {
        text_add_shell_word(&word, driver->library);
        note("driver", driver->library,
             arena_printf(&strings, "from %s, doesn't load: %s", driver->origin, text_string(&why)),
             !driver->problem && driver->library[0] == '/' &&
                     os_file_identity(driver->library, (uint64_t[2]){0})
                 ? arena_printf(&strings, "install what it lacks, which this lists: ldd %s",
                                text_string(&word))
                 : arena_printf(&strings,
                                "install the driver again, or put its library's full path in %s",
                                driver->origin));
        return;
    }
    if (!own.count)
        note("driver", driver->library,
             arena_printf(&strings,
                          "from %s, has no platform, as when its card is absent or out of reach",
                          driver->origin),
             NULL);
    for (size_t i = 0; i < own.count; i++) {
        OpenClApi cl = {0};
        const char *missing = platform_bind(own.ids[i], &cl);
        if (missing && platform_has_devices(own.ids[i]))
            note("driver", driver->library, arena_printf(&strings, "lacks %s", missing),
                 "install a newer driver");
        else if (missing) /* such as Mesa's Clover, which many machines have and don't need */
            note("driver", driver->library,
                 arena_printf(&strings, "lacks %s, and has no device", missing), NULL);
        else
            add_platform(own.ids[i], &cl,
                         arena_printf(&strings, "%sanygpu has it from %s",
                                      has_loader ? "the loader misses it, and " : "",
                                      driver->origin));
    }
}

const FoundDevice *opencl_discover(size_t *count) {
    if (!has_looked) {
        const Registration *drivers = registry_read(&strings);
        bool has_loader = !os_env(DRIVERS_VARIABLE) && !registry_preloaded() && ask_loader();
        for (const Registration *driver = drivers; driver; driver = driver->next)
            if (!is_covered(driver->library) && !would_crash(driver))
                add_driver(driver, has_loader);
        sort_devices();
        const char *variable = os_env(DRIVERS_VARIABLE) ? DRIVERS_VARIABLE
                               : registry_preloaded()   ? "LD_PRELOAD"
                                                        : "OCL_ICD_VENDORS";
        if (os_env(variable))
            note("variable", variable,
                 arena_printf(&strings, "is '%s', so no other driver is looked for",
                              os_env(variable)),
                 arena_printf(&strings, "unset %s", variable));
        else if (!drivers && !platform_count)
            note(
                "driver", "/etc/OpenCL/vendors", "has no driver",
                "install your GPU's OpenCL driver, or for the CPU: sudo apt install pocl-opencl-icd");
    }
    has_looked = true;
    *count = device_count;
    return devices;
}

void opencl_survey(FindingSink add, void *user) {
    for (const Registration *driver = has_looked ? NULL : registry_read(&strings); driver;
         driver = driver->next)
        if (!driver->problem)
            add(user, &(ag_finding){"driver", driver->library, driver->origin});
    for (size_t i = 0; i < finding_count; i++)
        add(user, &findings[i]);
}
