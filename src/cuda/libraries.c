#include "cuda/libraries.h"

#include "base/os.h"

DriverApi driver;
NvrtcApi nvrtc;

static Mutex mutex;
static bool driver_ready, nvrtc_ready;
static Text folder;

#define BIND(result, name, parameters)                \
    if (!os_library_bind(library, #name, &api->name)) \
        return #name;

#define BIND_IF_PRESENT(result, name, parameters) os_library_bind(library, #name, &api->name);

/* These return the first function that the library lacks, or null. */
static const char *bind_driver(void *library, DriverApi *api) {
    OPTIONAL_DRIVER_FUNCTIONS(BIND_IF_PRESENT)
    DRIVER_FUNCTIONS(BIND)
    return NULL;
}

static const char *bind_nvrtc(void *library, NvrtcApi *api) {
    NVRTC_FUNCTIONS(BIND)
    return NULL;
}

void driver_describe(CUresult result, Text *out) {
    const char *name = NULL;
    const char *meaning = NULL;
    if (driver.cuGetErrorName(result, &name) || driver.cuGetErrorString(result, &meaning))
        text_printf(out, "CUDA error %u", result);
    else
        text_printf(out, "%s (%s)", name, meaning);
}

static bool start_driver(Text *why) {
    Text linker = {0};
    void *library = os_library_open("libcuda.so.1", &linker);
    if (!library)
        text_printf(why, "NVIDIA's driver is not installed (%s)", text_string(&linker));
    text_free(&linker);
    if (!library)
        return false;
    const char *missing = bind_driver(library, &driver);
    if (missing) {
        text_printf(why, "libcuda.so.1 lacks %s; install a driver for CUDA 11.2 or newer", missing);
        return false;
    }
    CUresult result = driver.cuInit(0);
    const char *mask = os_env("CUDA_VISIBLE_DEVICES");
    if (result == CUDA_ERROR_STUB_LIBRARY) {
        text_add(
            why,
            "libcuda.so.1 is the toolkit's stub, not a driver; take its folder off LD_LIBRARY_PATH");
    } else if (result) {
        text_add(why, "the driver doesn't start: ");
        driver_describe(result, why);
        if (mask)
            text_printf(why, "; CUDA_VISIBLE_DEVICES is '%s'", mask);
    }
    return !result;
}

bool driver_load(Text *why) {
    mutex_lock(&mutex);
    bool ready = driver_ready = driver_ready || start_driver(why);
    mutex_unlock(&mutex);
    return ready;
}

typedef struct Search {
    int newest_major; /* 0 for any */
    Text *notes;      /* or null */
} Search;

static bool open_beside(const char *path, void *unused) {
    (void)unused;
    os_library_open(path, NULL);
    return false;
}

static bool try_nvrtc(const char *path, void *user) {
    const Search *search = user;
    void *library = os_library_open(path, search->notes);
    const char *missing = library ? bind_nvrtc(library, &nvrtc) : NULL;
    if (missing && search->notes)
        text_printf(search->notes, "it lacks %s", missing);
    int major = 0;
    int minor = 0;
    if (!library || missing || nvrtc.nvrtcVersion(&major, &minor) ||
        (search->newest_major && major > search->newest_major))
        return false;
    /* NVRTC opens its builtins by name, which fails off the linker's path unless they are loaded.
     */
    const void *address;
    memcpy(&address, &nvrtc.nvrtcVersion, sizeof address);
    Text builtins = {0};
    text_printf(&builtins, "libnvrtc-builtins.so.%d.%d", major, minor);
    if (os_library_folder(address, &folder))
        os_find(folder.data, text_string(&builtins), open_beside, NULL);
    text_free(&builtins);
    return true;
}

static bool search_nvrtc(int newest_major) {
    static const char *const names[] = {"libnvrtc.so.13", "libnvrtc.so.12", "libnvrtc.so.11.2",
                                        "libnvrtc.so"};
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CONDA_PREFIX"};
    Search search = {newest_major, NULL};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (try_nvrtc(names[i], &search))
            return true;
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *root = os_env(variables[i]);
        if (root && root[0] == '/' && os_find(root, "lib*/libnvrtc.so.*", try_nvrtc, &search))
            return true;
    }
    return os_find("/usr/local", "cuda*/lib64/libnvrtc.so.*", try_nvrtc, &search) ||
           os_find("/opt", "cuda*/lib64/libnvrtc.so.*", try_nvrtc, &search);
}

static bool start_nvrtc(int driver_major, Text *why) {
    const char *chosen = os_env("ANYGPU_NVRTC");
    if (chosen) {
        Text notes = {0};
        bool loaded = try_nvrtc(chosen, &(Search){0, &notes});
        if (!loaded)
            text_printf(why, "ANYGPU_NVRTC is '%s', which is no usable NVRTC (%s)", chosen,
                        text_string(&notes));
        text_free(&notes);
        return loaded;
    }
    if (search_nvrtc(driver_major) || (driver_major && search_nvrtc(0)))
        return true;
    text_add(
        why,
        "NVRTC, CUDA's run-time compiler, was not found; install the CUDA Toolkit or its cuda-nvrtc package, or set ANYGPU_NVRTC to a libnvrtc.so");
    return false;
}

bool nvrtc_load(int driver_major, Text *why) {
    mutex_lock(&mutex);
    bool ready = nvrtc_ready = nvrtc_ready || start_nvrtc(driver_major, why);
    mutex_unlock(&mutex);
    return ready;
}

const char *nvrtc_folder(void) {
    return text_string(&folder);
}
