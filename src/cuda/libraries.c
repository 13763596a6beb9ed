#include "cuda/libraries.h"

#include "base/os.h"

DriverApi driver;

static Mutex mutex;
static bool driver_ready;

#define BIND(result, name, parameters)                \
    if (!os_library_bind(library, #name, &api->name)) \
        return #name;

#define BIND_IF_PRESENT(result, name, parameters) os_library_bind(library, #name, &api->name);

/* The first function that the library lacks, or null. */
static const char *bind_driver(void *library, DriverApi *api) {
    OPTIONAL_DRIVER_FUNCTIONS(BIND_IF_PRESENT)
    EDGE_FUNCTIONS(BIND_IF_PRESENT)
    DRIVER_FUNCTIONS(BIND)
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
    const char *mask = os_env_even_empty("CUDA_VISIBLE_DEVICES");
    const char *wsl = "/usr/lib/wsl/lib";
    if (result == CUDA_ERROR_STUB_LIBRARY) {
        text_printf(why,
                    "%s is the toolkit's stub, not a driver; take its folder off LD_LIBRARY_PATH",
                    driver_file());
    } else if (result) {
        text_add(why, "the driver doesn't start: ");
        driver_describe(result, why);
        if (mask)
            text_printf(why, "; CUDA_VISIBLE_DEVICES is '%s'", mask);
        if ((os_env("WSL_DISTRO_NAME") || os_file_status(wsl, &(FileStatus){0})) &&
            !starts_with(driver_file(), wsl))
            text_printf(why, "; %s is not WSL's own, so put %s first on LD_LIBRARY_PATH",
                        driver_file(), wsl);
    }
    return !result;
}

bool driver_load(Text *why) {
    mutex_lock(&mutex);
    bool ready = driver_ready = driver_ready || start_driver(why);
    mutex_unlock(&mutex);
    return ready;
}

const char *driver_file(void) {
    const void *address;
    memcpy(&address, &driver.cuInit, sizeof address);
    return address ? os_library_file(address) : NULL;
}
