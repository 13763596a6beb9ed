/* Finds NVRTC by its file, since a build that the cache answers must not pay for loading it. */
#include "base/os.h"
#include "cuda/libraries.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME "libnvrtc.so."

NvrtcApi nvrtc;

static Mutex mutex;
static Arena strings;
static bool is_loaded;
static const char *file = "";
static const char *folder = "";
static const char *identity = "";

static bool is_library(const char *path) {
    char start[5] = "";
    FILE *stream = fopen(path, "rbe");
    bool has_start = stream && fread(start, 1, sizeof start, stream) == sizeof start;
    if (stream)
        fclose(stream);
    return has_start && !memcmp(start, "\177ELF\2", sizeof start);
}

static bool choose(const char *path) {
    FileStatus status;
    if (!os_file_status(path, &status) || !is_library(path))
        return false;
    file = arena_printf(&strings, "%s", path);
    folder = arena_printf(&strings, "%.*s", (int)(strrchr(path, '/') - path), path);
    identity =
        arena_printf(&strings, "%s %" PRIu64 " %" PRId64, path, status.bytes, status.seconds);
    return *file;
}

/* `newest` is 0 for any version. NVRTC 11.2 is the first that this plugin can use. */
static bool consider(const char *path, void *newest) {
    long major = strtol(last_component(path) + strlen(NAME), NULL, 10);
    return major >= 11 && (!*(int *)newest || major <= *(int *)newest) &&
           !strstr(path, "/stubs/") && choose(path);
}

/* A toolkit, a conda prefix, or a Python prefix with NVIDIA's wheels. */
static bool search_prefix(const char *prefix, void *newest) {
    static const char *const patterns[] = {"lib*/" NAME "*", "targets/*/lib/" NAME "*",
                                           "lib*/python*/*-packages/nvidia/*/lib/" NAME "*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (os_find(prefix, patterns[i], consider, newest))
            return true;
    return false;
}

static bool search_above(const char *bin, void *newest) {
    return search_prefix(arena_printf(&strings, "%s/..", bin), newest);
}

static bool search_packages(const char *packages, void *newest) {
    return os_find(packages, "nvidia/*/lib/" NAME "*", consider, newest);
}

static bool search_home(const char *home, void *newest) {
    return search_prefix(arena_printf(&strings, "%s/.local", home), newest);
}

/* The wheel that was installed beside ours, whose plugins lie in anygpu/lib/anygpu. */
static bool search_own_packages(void *newest) {
    Text own = {.arena = &strings};
    return os_library_folder(&nvrtc, &own) &&
           os_file_status(arena_printf(&strings, "%s/../../__init__.py", own.data),
                          &(FileStatus){0}) &&
           search_packages(arena_printf(&strings, "%s/../../..", own.data), newest);
}

static bool search(int newest) {
    static const char *const prefixes[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"};
    if (search_own_packages(&newest) || os_find_library(NAME, consider, &newest))
        return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (os_each_path(prefixes[i], search_prefix, &newest))
            return true;
    return os_find("/usr/local", "cuda*", search_prefix, &newest) ||
           os_find("/opt", "cuda*", search_prefix, &newest) ||
           os_each_path("PYTHONPATH", search_packages, &newest) ||
           os_each_path("PATH", search_above, &newest) ||
           os_each_path("HOME", search_home, &newest);
}

static bool choose_named(const char *path, void *name) {
    return equal(last_component(path), name) && choose(path);
}

static bool find(int driver_major, Text *why) {
    const char *chosen = os_env("ANYGPU_NVRTC");
    if (*file ||
        (chosen ? (strchr(chosen, '/') ? choose(chosen)
                                       : os_find_library(chosen, choose_named, (void *)chosen))
                : search(driver_major) || (driver_major && search(0))))
        return true;
    if (chosen)
        text_printf(why, "ANYGPU_NVRTC is '%s', which is no library", chosen);
    else
        text_printf(
            why,
            "NVRTC, CUDA's run-time compiler, was not found; install the CUDA Toolkit, or: pip install %s",
            driver_major > 12    ? "nvidia-cuda-nvrtc"
            : driver_major == 11 ? "nvidia-cuda-nvrtc-cu11"
                                 : "nvidia-cuda-nvrtc-cu12");
    return false;
}

static const char *bind_all(void *library) {
#define BIND(result, name, parameters)                 \
    if (!os_library_bind(library, #name, &nvrtc.name)) \
        return #name;
    NVRTC_FUNCTIONS(BIND)
    return NULL;
}

static bool load(Text *why) {
    Text linker = {0};
    void *library = os_library_open(file, &linker);
    const char *missing = library ? bind_all(library) : NULL;
    int major = 0;
    int minor = 0;
    if (!library || missing)
        text_printf(why, "%s is no usable NVRTC (%s%s); ANYGPU_NVRTC chooses another", file,
                    missing ? "it lacks " : "", missing ? missing : text_string(&linker));
    text_free(&linker);
    if (!library || missing)
        return false;
    /* NVRTC opens its builtins by name, which fails off the linker's path unless they are loaded.
     */
    nvrtc.nvrtcVersion(&major, &minor);
    os_library_open(arena_printf(&strings, "%s/libnvrtc-builtins.so.%d.%d", folder, major, minor),
                    NULL);
    return true;
}

bool nvrtc_find(int driver_major, Text *why) {
    mutex_lock(&mutex);
    bool is_found = find(driver_major, why);
    mutex_unlock(&mutex);
    return is_found;
}

bool nvrtc_load(int driver_major, Text *why) {
    mutex_lock(&mutex);
    bool ready = is_loaded = is_loaded || (find(driver_major, why) && load(why));
    mutex_unlock(&mutex);
    return ready;
}

const char *nvrtc_file(void) {
    return file;
}

const char *nvrtc_folder(void) {
    return folder;
}

const char *nvrtc_identity(void) {
    return identity;
}
