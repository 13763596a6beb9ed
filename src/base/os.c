#include "base/os.h"

#include <dlfcn.h>
#include <errno.h>
#include <glob.h>
#include <linux/futex.h>
#include <locale.h>
#include <pthread.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

void mutex_wait(Mutex *mutex) {
    while (atomic_exchange_explicit(&mutex->state, MUTEX_AWAITED, memory_order_acquire) !=
           MUTEX_FREE)
        syscall(SYS_futex, &mutex->state, FUTEX_WAIT_PRIVATE, MUTEX_AWAITED, NULL, NULL, 0);
}

void mutex_wake(Mutex *mutex) {
    syscall(SYS_futex, &mutex->state, FUTEX_WAKE_PRIVATE, 1, NULL, NULL, 0);
}

void os_on_fork_in_child(void (*handler)(void)) {
    pthread_atfork(NULL, NULL, handler);
}

const char *os_env(const char *name) {
    const char *value = secure_getenv(name);
    return value && *value ? value : NULL;
}

void *os_library_open(const char *path, Text *why) {
    void *library = dlopen(path, RTLD_NOW | RTLD_LOCAL | RTLD_NODELETE);
    const char *message = library ? NULL : dlerror();
    if (message && why)
        text_add(why, message);
    return library;
}

bool os_library_bind(void *library, const char *symbol, void *slot) {
    void *address = dlsym(library, symbol);
    memcpy(slot, &address, sizeof address);
    return address != NULL;
}

bool os_library_folder(const void *address, Text *folder) {
    Dl_info info;
    void *map = NULL;
    char origin[4096];
    /* The linker's own record stays right after a chdir, which a relative dli_fname doesn't. */
    if (!dladdr1(address, &info, &map, RTLD_DL_LINKMAP) || !map)
        return false;
    void *library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    if (!library)
        return false;
    bool found = dlinfo(library, RTLD_DI_ORIGIN, origin) == 0;
    dlclose(library);
    if (found)
        text_add(folder, origin);
    return found && !folder->failed;
}

int os_read_file(const char *path, size_t limit, Text *contents) {
    /* The file is read into the heap first: an arena may leave by longjmp, with the file open. */
    Text heap = {0};
    Text *into = contents->arena ? &heap : contents;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return errno;
    char chunk[16384];
    size_t total = 0;
    for (size_t got; total <= limit && (got = fread(chunk, 1, sizeof chunk, file)); total += got)
        text_append(into, chunk, got);
    int error = ferror(file) ? errno : total > limit ? EFBIG : into->failed ? ENOMEM : 0;
    fclose(file);
    if (contents->arena && !error) {
        void (*handler)(Arena *) = contents->arena->exhausted;
        contents->arena->exhausted = NULL;
        text_append(contents, text_string(&heap), heap.length);
        contents->arena->exhausted = handler;
        error = contents->failed ? ENOMEM : 0;
    }
    text_free(&heap);
    return error;
}

int os_write_file(const char *path, const Text *head, const void *body, size_t body_bytes) {
    Text partial = {0};
    text_printf(&partial, "%s.%ld.partial", path, (long)getpid());
    FILE *file = partial.failed ? NULL : fopen(partial.data, "wbe");
    int error = file ? 0 : errno;
    if (file) {
        if (fwrite(text_string(head), 1, head->length, file) != head->length ||
            (body_bytes && fwrite(body, 1, body_bytes, file) != body_bytes))
            error = errno;
        if (fclose(file) != 0 && !error)
            error = errno;
        if (!error && rename(partial.data, path) != 0)
            error = errno;
        if (error)
            unlink(partial.data);
    }
    text_free(&partial);
    return error;
}

int os_make_folder(const char *path) {
    char *prefix = strdup(path);
    if (!prefix)
        return ENOMEM;
    for (char *slash = prefix; *slash && (slash = strchr(slash + 1, '/')); *slash = '/') {
        *slash = '\0';
        mkdir(prefix, 0777);
    }
    free(prefix);
    struct stat status;
    if ((mkdir(path, 0777) != 0 && errno != EEXIST) || stat(path, &status) != 0)
        return errno;
    if (!S_ISDIR(status.st_mode))
        return ENOTDIR;
    return access(path, W_OK | X_OK) == 0 ? 0 : errno;
}

bool os_file_identity(const char *path, uint64_t identity[2]) {
    struct stat status;
    if (stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return false;
    identity[0] = status.st_dev;
    identity[1] = status.st_ino;
    return true;
}

static int newest_first(const void *a, const void *b) {
    return strverscmp(*(char *const *)b, *(char *const *)a);
}

bool os_find(const char *folder, const char *pattern, bool (*visit)(const char *path, void *user),
             void *user) {
    Text full = {0};
    for (const char *c = folder; *c; c++)
        text_printf(&full, "%s%c", strchr("*?[\\", *c) ? "\\" : "", *c);
    text_printf(&full, "/%s", pattern);
    glob_t matches;
    bool stopped = false;
    if (!full.failed && glob(full.data, GLOB_NOSORT, NULL, &matches) == 0) {
        qsort(matches.gl_pathv, matches.gl_pathc, sizeof(char *), newest_first);
        for (size_t i = 0; i < matches.gl_pathc && !stopped; i++)
            stopped = visit(matches.gl_pathv[i], user);
        globfree(&matches);
    }
    text_free(&full);
    return stopped;
}

static int spawn_and_wait(const char *const *arguments, const int streams[3]) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return -1;
    int error = 0;
    for (int i = 0; i < 3 && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child = 0;
    if (!error)
        error =
            posix_spawnp(&child, arguments[0], &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    while (!error && waitpid(child, &status, 0) < 0)
        error = errno != EINTR;
    return !error && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

/* The streams are files in memory, so that no pipe can fill up. */
int os_run(const char *const *arguments, const char *input, Text *output, Text *errors) {
    int streams[3];
    bool ready = true;
    for (int i = 0; i < 3; i++)
        ready &= (streams[i] = memfd_create("anygpu", MFD_CLOEXEC)) >= 0;
    ready = ready && pwrite(streams[0], input, strlen(input), 0) == (ssize_t)strlen(input);
    int status = ready ? spawn_and_wait(arguments, streams) : -1;
    for (int i = 0; i < 3; i++) {
        char chunk[16384];
        ssize_t got;
        for (off_t at = 0; ready && i && (got = pread(streams[i], chunk, sizeof chunk, at)) > 0;
             at += got)
            text_append(i == 1 ? output : errors, chunk, (size_t)got);
        if (streams[i] >= 0)
            close(streams[i]);
    }
    return status;
}

static bool attribute_starts_with(const char *device, const char *attribute, const char *prefix) {
    Text path = {0};
    Text value = {0};
    text_printf(&path, "%s/%s", device, attribute);
    bool matches = os_read_file(text_string(&path), 64, &value) == 0 &&
                   starts_with(text_string(&value), prefix);
    text_free(&path);
    text_free(&value);
    return matches;
}

static bool is_gpu_of(const char *device, void *vendor_id) {
    /* Display controllers, and the accelerator class of AMD's data-centre cards. */
    return attribute_starts_with(device, "vendor", vendor_id) &&
           (attribute_starts_with(device, "class", "0x03") ||
            attribute_starts_with(device, "class", "0x12"));
}

static bool exists(const char *path, void *unused) {
    (void)path;
    (void)unused;
    return true;
}

const char *os_gpu_vendor(const char *root) {
    char nvidia[] = "0x10de";
    char amd[] = "0x1002";
    if (os_find(root, "dev/nvidia[0-9]*", exists, NULL) ||
        os_find(root, "sys/bus/pci/devices/*", is_gpu_of, nvidia))
        return "NVIDIA";
    if (os_find(root, "dev/kfd", exists, NULL) ||
        os_find(root, "sys/bus/pci/devices/*", is_gpu_of, amd))
        return "AMD";
    return NULL;
}

bool os_read_float(const char *text, bool is_single, double *value) {
    locale_t plain = newlocale(LC_ALL_MASK, "C", NULL);
    if (!plain)
        return false;
    *value = is_single ? strtof_l(text, NULL, plain) : strtod_l(text, NULL, plain);
    freelocale(plain);
    return true;
}

double os_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}
