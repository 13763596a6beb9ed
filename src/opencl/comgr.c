#include "opencl/comgr.h"

#include "base/os.h"

#include <stdio.h>
#include <stdlib.h>

/* Every object is a handle, and every function returns 0 for success. */
typedef uint64_t Handle;

/* clang-format off */
#define COMGR_FUNCTIONS(X)                                                       \
    X(get_version, (size_t *major, size_t *minor))                               \
    X(create_data, (int kind, Handle *data))                                     \
    X(release_data, (Handle data))                                               \
    X(set_data, (Handle data, size_t size, const char *bytes))                   \
    X(set_data_name, (Handle data, const char *name))                            \
    X(get_data, (Handle data, size_t *size, char *bytes))                        \
    X(create_data_set, (Handle *set))                                            \
    X(destroy_data_set, (Handle set))                                            \
    X(data_set_add, (Handle set, Handle data))                                   \
    X(action_data_count, (Handle set, int kind, size_t *count))                  \
    X(action_data_get_data, (Handle set, int kind, size_t index, Handle *data))  \
    X(create_action_info, (Handle *action))                                      \
    X(destroy_action_info, (Handle action))                                      \
    X(action_info_set_isa_name, (Handle action, const char *name))               \
    X(action_info_set_language, (Handle action, int language))                   \
    X(action_info_set_logging, (Handle action, bool logs))                       \
    X(action_info_set_option_list, (Handle action, const char **all, size_t n))  \
    X(do_action, (int kind, Handle action, Handle inputs, Handle outputs))
/* clang-format on */

enum { DATA_SOURCE = 1, DATA_LOG = 5, DATA_EXECUTABLE = 8 };
enum { LANGUAGE_OPENCL_1_2 = 1, LANGUAGE_OPENCL_2_0 = 2 };

/* Versions 2 and 3 number these actions differently. */
enum { ADD_HEADERS, COMPILE_WITH_LIBRARIES, WRITE_ASSEMBLY, WRITE_OBJECT, LINK, STEP_COUNT };
static const int actions[][STEP_COUNT] = {[2] = {1, 15, 7, 6, 9}, [3] = {1, 12, 5, 4, 7}};

#define POINTER(name, parameters) int(*name) parameters; /* NOLINT(bugprone-macro-parentheses) */
static struct { COMGR_FUNCTIONS(POINTER) } comgr;

static Mutex mutex;
static size_t major;
static char version[64]; /* empty until it is loaded */

static bool load_from(const char *path, void *unused) {
    (void)unused;
    size_t minor = 0;
    void *library = os_library_open(path, NULL);
#define BIND(name, parameters) &&os_library_bind(library, "amd_comgr_" #name, &comgr.name)
    if (!(library COMGR_FUNCTIONS(BIND)))
        return false;
    comgr.get_version(&major, &minor);
    if (major < COUNT_OF(actions) && *actions[major])
        snprintf(version, sizeof version, "comgr %zu.%zu", major, minor);
    return *version;
}

static bool load_under(const char *rocm, void *unused) {
    return os_find(rocm, "lib/libamd_comgr.so.[0-9]", load_from, unused);
}

bool comgr_load(void) {
    mutex_lock(&mutex);
    bool is_loaded = *version || os_each_path("ROCM_PATH", load_under, NULL) ||
                     load_from("libamd_comgr.so.3", NULL) || load_from("libamd_comgr.so.2", NULL) ||
                     load_under("/opt/rocm", NULL) || os_find("/opt", "rocm*", load_under, NULL);
    mutex_unlock(&mutex);
    return is_loaded;
}

const char *comgr_version(void) {
    return version;
}

static void add_contents(Handle set, int kind, Text *out) {
    size_t count = 0;
    size_t size = 0;
    Handle data = 0;
    if (comgr.action_data_count(set, kind, &count) || !count ||
        comgr.action_data_get_data(set, kind, 0, &data))
        return;
    char *bytes = comgr.get_data(data, &size, NULL) ? NULL : malloc(size + 1);
    if (bytes && !comgr.get_data(data, &size, bytes))
        text_append(out, bytes, size);
    free(bytes);
    comgr.release_data(data);
}

static bool add_source(Handle set, const char *source) {
    Handle data = 0;
    if (comgr.create_data(DATA_SOURCE, &data))
        return false;
    bool is_added = !comgr.set_data(data, strlen(source), source) &&
                    !comgr.set_data_name(data, "anygpu.cl") && !comgr.data_set_add(set, data);
    comgr.release_data(data);
    return is_added;
}

static bool describe(Handle action, const ComgrJob *job) {
    char isa[64];
    size_t count = 0;
    while (job->options[count])
        count++;
    snprintf(isa, sizeof isa, "amdgcn-amd-amdhsa--%s", job->card);
    return !comgr.action_info_set_isa_name(action, isa) &&
           !comgr.action_info_set_language(action, job->is_opencl_2 ? LANGUAGE_OPENCL_2_0
                                                                    : LANGUAGE_OPENCL_1_2) &&
           !comgr.action_info_set_logging(action, true) &&
           !comgr.action_info_set_option_list(action, job->options, count);
}

/* Each step reads the set that the one before has filled. Those after the compiler's would only
 * warn of the options that they have no use for, and the linker would refuse them. */
static bool run_steps(Handle action, const Handle *sets, bool links, Text *output, Text *log) {
    for (int step = 0; step < (links ? STEP_COUNT : WRITE_OBJECT); step++) {
        if (links && step == WRITE_ASSEMBLY)
            continue;
        bool has_failed = (step == LINK && comgr.action_info_set_option_list(action, NULL, 0)) ||
                          comgr.do_action(actions[major][step], action, sets[0], sets[1]);
        sets++;
        if (has_failed || step <= COMPILE_WITH_LIBRARIES)
            add_contents(*sets, DATA_LOG, log);
        if (has_failed)
            return false;
    }
    add_contents(*sets, links ? DATA_EXECUTABLE : DATA_SOURCE, output);
    return true;
}

bool comgr_compile(const ComgrJob *job, Text *output, Text *log) {
    Handle action = 0;
    Handle sets[STEP_COUNT] = {0};
    size_t made = 0;
    if (comgr.create_action_info(&action))
        return false;
    while (made < COUNT_OF(sets) && !comgr.create_data_set(&sets[made]))
        made++;
    bool has_compiled = made == COUNT_OF(sets) && add_source(sets[0], job->source) &&
                        describe(action, job) && run_steps(action, sets, job->links, output, log);
    while (made)
        comgr.destroy_data_set(sets[--made]);
    comgr.destroy_action_info(action);
    return has_compiled;
}
