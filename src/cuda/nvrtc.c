/* Finds NVRTC by its file, since a build that the cache answers must not pay for loading it. */
#include "base/os.h"
#include "cuda/libraries.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define NAME "libnvrtc.so."

enum { MAX_ARCHITECTURES = 256, NEWEST_KNOWN_CARD = 129 };

typedef struct Search {
    int card;   /* 0 for any */
    int newest; /* major version; 0 for any */
    Nvrtc *found;
} Search;

static Mutex mutex;
static Arena strings;
static Nvrtc *all_found;

static bool is_library(const char *path) {
    char start[5] = "";
    FILE *stream = fopen(path, "rbe");
    bool has_start = stream && fread(start, 1, sizeof start, stream) == sizeof start;
    if (stream)
        fclose(stream);
    return has_start && !memcmp(start, "\177ELF\2", sizeof start);
}

/* The version in NVRTC's own name stops at the major, or at 11.2. That of its builtins is whole. */
static bool take_version(const char *builtins, void *user) {
    Nvrtc *nvrtc = user;
    char *end;
    long major = strtol(strstr(last_component(builtins), ".so.") + strlen(".so."), &end, 10);
    if (*end != '.' || (nvrtc->major >= 0 && major != nvrtc->major))
        return false;
    nvrtc->major = (int)major;
    nvrtc->minor = (int)strtol(end + 1, NULL, 10);
    return true;
}

static bool describe(const char *path, Nvrtc *nvrtc) {
    FileStatus status;
    const char *name = last_component(path);
    if (!os_file_status(path, &status) || !is_library(path))
        return false;
    *nvrtc =
        (Nvrtc){.file = arena_printf(&strings, "%s", path),
                .folder = arena_printf(&strings, "%.*s", (int)(name - path - 1), path),
                .identity = arena_printf(&strings, "%s %" PRIu64 " %" PRId64, path, status.bytes,
                                         status.seconds),
                .major = starts_with(name, NAME) ? (int)strtol(name + strlen(NAME), NULL, 10) : -1,
                .minor = -1};
    os_find(nvrtc->folder, "libnvrtc-builtins.so.*", take_version, nvrtc);
    return *nvrtc->file;
}

/* As 1108 for 11.8. */
static int first_version_for(int card) {
    return card / 10 == 11 || card > NEWEST_KNOWN_CARD ? 1300
           : card >= 100                               ? 1208
           : card >= 90                                ? 1108
                                                       : 0;
}

static int last_major_for(int card) {
    return card < 50 ? 11 : card < 75 ? 12 : INT_MAX;
}

/* What isn't known of the version counts in its favour. */
static bool suits(const Nvrtc *nvrtc, int card) {
    return !card || nvrtc->major < 0 ||
           (nvrtc->major <= last_major_for(card) &&
            100 * nvrtc->major + (nvrtc->minor < 0 ? 99 : nvrtc->minor) >= first_version_for(card));
}

static bool is_wanted(const Nvrtc *nvrtc, const Search *search) {
    return (!search->newest || nvrtc->major <= search->newest) && suits(nvrtc, search->card);
}

static bool choose(const char *path, Search *search) {
    Nvrtc candidate;
    Nvrtc **link = &all_found;
    if (!describe(path, &candidate) || !is_wanted(&candidate, search))
        return false;
    while (*link && !equal((*link)->file, path))
        link = &(*link)->next;
    if (!*link && (*link = ARENA_NEW(&strings, Nvrtc)))
        **link = candidate;
    return (search->found = *link) != NULL;
}

/* NVRTC 11.2 is the first that this plugin can use. */
static bool consider(const char *path, void *search) {
    return strtol(last_component(path) + strlen(NAME), NULL, 10) >= 11 &&
           !strstr(path, "/stubs/") && choose(path, search);
}

/* A toolkit, a conda prefix, or a Python prefix with NVIDIA's wheels. */
static bool search_prefix(const char *prefix, void *search) {
    static const char *const patterns[] = {"lib*/" NAME "*", "targets/*/lib/" NAME "*",
                                           "lib*/python*/*-packages/nvidia/*/lib/" NAME "*"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        if (os_find(prefix, patterns[i], consider, search))
            return true;
    return false;
}

static bool search_above(const char *bin, void *search) {
    return search_prefix(arena_printf(&strings, "%s/..", bin), search);
}

static bool search_packages(const char *packages, void *search) {
    return os_find(packages, "nvidia/*/lib/" NAME "*", consider, search);
}

static bool search_home(const char *home, void *search) {
    return search_prefix(arena_printf(&strings, "%s/.local", home), search);
}

/* The wheel that was installed beside ours, whose plugins lie in anygpu/lib/anygpu. */
static bool search_own_packages(void *search) {
    Text own = {.arena = &strings};
    return os_library_folder(&mutex, &own) &&
           os_file_status(arena_printf(&strings, "%s/../../__init__.py", own.data),
                          &(FileStatus){0}) &&
           search_packages(arena_printf(&strings, "%s/../../..", own.data), search);
}

static bool search_everywhere(Search *search) {
    static const char *const prefixes[] = {"CUDA_HOME", "CUDA_PATH", "VIRTUAL_ENV", "CONDA_PREFIX"};
    for (search->found = all_found; search->found; search->found = search->found->next)
        if (is_wanted(search->found, search))
            return true;
    if (search_own_packages(search) || os_find_library(NAME, consider, search))
        return true;
    for (size_t i = 0; i < COUNT_OF(prefixes); i++)
        if (os_each_path(prefixes[i], search_prefix, search))
            return true;
    return os_find("/usr/local", "cuda*", search_prefix, search) ||
           os_find("/opt", "cuda*", search_prefix, search) ||
           os_each_path("PYTHONPATH", search_packages, search) ||
           os_each_path("PATH", search_above, search) || os_each_path("HOME", search_home, search);
}

static bool choose_named(const char *path, void *search) {
    return equal(last_component(path), os_env("ANYGPU_NVRTC")) && choose(path, search);
}

/* The wheel that would serve. */
static const char *package_for(int card, int driver_major) {
    int major = driver_major ? driver_major : first_version_for(card) / 100;
    major = card && last_major_for(card) < major ? last_major_for(card) : major;
    return major > 12                                  ? "nvidia-cuda-nvrtc"
           : (card && card < 50) || driver_major == 11 ? "nvidia-cuda-nvrtc-cu11"
                                                       : "nvidia-cuda-nvrtc-cu12";
}

static Nvrtc *find(int card, int driver_major, Text *why) {
    const char *chosen = os_env("ANYGPU_NVRTC");
    if (chosen) {
        Search any = {0};
        if (!(strchr(chosen, '/') ? choose(chosen, &any)
                                  : os_find_library(chosen, choose_named, &any)))
            text_printf(why, "ANYGPU_NVRTC is '%s', which is no library", chosen);
        return any.found;
    }
    Search best_first[] = {{card, driver_major}, {card}, {0}};
    for (size_t i = 0; i < COUNT_OF(best_first); i++)
        if (search_everywhere(&best_first[i]))
            return best_first[i].found;
    text_printf(
        why,
        "NVRTC, CUDA's run-time compiler, was not found; install the CUDA Toolkit, or: pip install %s",
        package_for(card, driver_major));
    return NULL;
}

Nvrtc *nvrtc_find(int card, int driver_major, Text *why) {
    mutex_lock(&mutex);
    Nvrtc *nvrtc = find(card, driver_major, why);
    mutex_unlock(&mutex);
    return nvrtc;
}

static const char *bind_all(void *library, NvrtcApi *api) {
#define BIND(result, name, parameters)                \
    if (!os_library_bind(library, #name, &api->name)) \
        return #name;
    NVRTC_FUNCTIONS(BIND)
    return NULL;
}

static bool load(Nvrtc *nvrtc, Text *why) {
    Text linker = {0};
    void *library = os_library_open(nvrtc->file, &linker);
    const char *missing = library ? bind_all(library, &nvrtc->api) : NULL;
    int major = 0;
    int minor = 0;
    if (!library || missing)
        text_printf(why, "%s is no usable NVRTC (%s%s); ANYGPU_NVRTC chooses another", nvrtc->file,
                    missing ? "it lacks " : "", missing ? missing : text_string(&linker));
    text_free(&linker);
    if (!library || missing)
        return false;
    /* NVRTC opens its builtins by name, which fails off the linker's path unless they are loaded.
     */
    nvrtc->api.nvrtcVersion(&major, &minor);
    os_library_open(
        arena_printf(&strings, "%s/libnvrtc-builtins.so.%d.%d", nvrtc->folder, major, minor), NULL);
    return true;
}

bool nvrtc_load(Nvrtc *nvrtc, Text *why) {
    mutex_lock(&mutex);
    bool is_loaded = nvrtc->is_loaded = nvrtc->is_loaded || load(nvrtc, why);
    mutex_unlock(&mutex);
    return is_loaded;
}

/* A card runs the cubins of its major version up to its own, except those of Tegra's chips. */
bool card_runs_cubin(int card, int built_for) {
    static const int tegras[] = {32, 53, 62, 72, 87, 88, 101};
    bool runs = built_for / 10 == card / 10 && built_for <= card;
    for (size_t i = 0; i < COUNT_OF(tegras); i++)
        runs &= built_for != tegras[i] || built_for == card;
    return runs;
}

int nvrtc_architecture_for(const Nvrtc *nvrtc, int card) {
    int all[MAX_ARCHITECTURES];
    int count = 0;
    int best = 0;
    if (nvrtc->api.nvrtcGetNumSupportedArchs(&count) || count > MAX_ARCHITECTURES ||
        nvrtc->api.nvrtcGetSupportedArchs(all))
        return 0;
    for (int i = 0; i < count; i++)
        best = card_runs_cubin(card, all[i]) && all[i] > best ? all[i] : best;
    return best;
}

/* Only of a card that is newer than this code does it have to ask NVRTC itself. */
bool nvrtc_knows(Nvrtc *nvrtc, int card, Text *why) {
    if (card > NEWEST_KNOWN_CARD && !nvrtc_load(nvrtc, why))
        return false;
    if (card > NEWEST_KNOWN_CARD ? nvrtc_architecture_for(nvrtc, card) : suits(nvrtc, card))
        return true;
    text_printf(why, "the compiler (NVRTC %d", nvrtc->major);
    if (nvrtc->minor >= 0)
        text_printf(why, ".%d", nvrtc->minor);
    text_printf(
        why,
        " in %s) has no way of building for sm_%d; name another in ANYGPU_NVRTC, or: pip install --upgrade %s",
        nvrtc->folder, card, package_for(card, 0));
    return false;
}

const Nvrtc *nvrtcs_found(void) {
    return all_found;
}
