/* Every call into the operating system that the library, its plugins and the command make. */
#ifndef BASE_OS_H
#define BASE_OS_H

#include "base/text.h"

#include <stdatomic.h>
#include <stdint.h>

#define LIKELY(condition) __builtin_expect(!!(condition), 1)
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Zeroed is unlocked. It is inline because a call into libc is a measurable part of a launch. */
typedef struct Mutex {
    atomic_uint state;
} Mutex;

enum { MUTEX_FREE, MUTEX_HELD, MUTEX_AWAITED };

void mutex_wait(Mutex *mutex);
void mutex_wake(Mutex *mutex);

static inline bool mutex_try_lock(Mutex *mutex) {
    unsigned expected = MUTEX_FREE;
    return atomic_compare_exchange_strong_explicit(&mutex->state, &expected, MUTEX_HELD,
                                                   memory_order_acquire, memory_order_relaxed);
}

static inline void mutex_lock(Mutex *mutex) {
    if (UNLIKELY(!mutex_try_lock(mutex)))
        mutex_wait(mutex);
}

static inline void mutex_unlock(Mutex *mutex) {
    if (UNLIKELY(atomic_exchange_explicit(&mutex->state, MUTEX_FREE, memory_order_release) ==
                 MUTEX_AWAITED))
        mutex_wake(mutex);
}

void os_on_fork_in_child(void (*handler)(void));

/* Null if the variable is unset or empty. */
const char *os_env(const char *name);

/* Loads a library for good. On failure it adds the linker's message to `why`, which may be null. */
void *os_library_open(const char *path, Text *why);

/* Stores a symbol's address in the function pointer at `slot`. */
bool os_library_bind(void *library, const char *symbol, void *slot);

/* Adds the absolute folder of the loaded file that holds `address`. */
bool os_library_folder(const void *address, Text *folder);

/* Adds a file's bytes to `contents`. Returns 0, or an errno: EFBIG past `limit` bytes. */
int os_read_file(const char *path, size_t limit, Text *contents);

/* Writes head and body so that the file appears whole or not at all. Returns 0 or an errno. */
int os_write_file(const char *path, const Text *head, const void *body, size_t body_bytes);

/* Makes a folder and its parents, and checks that it can be written. Returns 0 or an errno. */
int os_make_folder(const char *path);

/* Equal for two paths to one file. False if there is no such file, or it is a folder. */
bool os_file_identity(const char *path, uint64_t identity[2]);

/* Visits the paths that match `pattern` under `folder`, whose name is taken literally, from last
 * to first in version order. Stops and returns true once `visit` does. */
bool os_find(const char *folder, const char *pattern, bool (*visit)(const char *path, void *user),
             void *user);

/* Runs a program found on PATH, with no shell, and collects what it prints. Returns its exit
 * status, or -1 if it couldn't start or was killed. */
int os_run(const char *const *arguments, const char *input, Text *output, Text *errors);

/* "NVIDIA" or "AMD" if /sys or /dev under `root` shows such a GPU, else null. */
const char *os_gpu_vendor(const char *root);

/* Reads the number that `text` starts with, as a float or a double, whatever the locale. */
bool os_read_float(const char *text, bool is_single, double *value);

/* A monotonic clock. */
double os_seconds(void);

#endif
