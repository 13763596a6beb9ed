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

/* os_thread.c */

typedef struct Thread {
    unsigned long id;
} Thread;

/* The thread has its starter's CPU affinity, and takes no signals. */
bool os_thread_start(Thread *thread, const char *name, void *(*run)(void *user), void *user);
void os_thread_join(Thread thread);
unsigned os_thread_number(void);
unsigned os_process_number(void);

/* How many CPUs the calling thread may run on. */
unsigned os_cpu_count(void);

/* Sleeps while the word has this value. It may return early. */
void os_sleep_on(atomic_uint *word, unsigned value);
void os_wake(atomic_uint *word, int threads);

/* Sleeps for about that long, which is under a second. With 0 it only lets other threads run. */
void os_nap(double seconds);

/* Asks that the calling thread's naps end as punctually as the system can manage. */
void os_thread_wake_on_time(void);

/* One turn of a busy wait, after `turns` earlier ones. */
void os_relax(unsigned turns);

/* os_signals.c: put these two around a call that may start a driver or its compiler. The second
 * gives the application back the handlers that the driver took. `plugin` is any address in the file
 * that loads the driver. Several threads may be between them at once. */
void os_signals_guard(void);
void os_signals_reclaim(const void *plugin);

/* Keeps SIGINT and SIGTERM from the calling thread, unless they would just end the process. Pass
 * the result on to let them through again. */
unsigned os_signals_hold_stops(void);
void os_signals_release_stops(unsigned held);

void os_on_fork_in_child(void (*handler)(void));
void os_on_exit(void (*handler)(void));

/* Null if the variable is unset or empty. */
const char *os_env(const char *name);
const char *os_env_even_empty(const char *name);

/* Sets a variable for the whole process, unless it is set already. */
void os_env_default(const char *name, const char *value);

/* Reads bytes, as in 4096, 500M or 2g. False if the variable is set to anything else. Only a size
 * changes `bytes`. */
bool os_env_size(const char *name, uint64_t *bytes);

/* Loads a library for good. On failure it adds the linker's message to `why`, which may be null. */
void *os_library_open(const char *path, Text *why);

/* Stores a symbol's address in the function pointer at `slot`. */
bool os_library_bind(void *library, const char *symbol, void *slot);

/* Adds the absolute folder of the loaded file that holds `address`. */
bool os_library_folder(const void *address, Text *folder);

/* Visits the absolute folders in which the linker looks for that file's libraries. Stops as os_find
 * does. */
bool os_each_linker_folder(const void *address, bool (*visit)(const char *path, void *user),
                           void *user);

/* The name under which the loaded file that holds `address` was found, or null. */
const char *os_library_file(const void *address);

/* The file among LD_PRELOAD's that defines the symbol, or null. */
const char *os_preloaded_library(const char *symbol);

/* Visits the files that the linker would find for a name such as "libx.so.", with any ending: on
 * the absolute folders of LD_LIBRARY_PATH, then in its cache. Loads nothing. Stops as os_find does.
 */
bool os_find_library(const char *prefix, bool (*visit)(const char *path, void *user), void *user);

/* os_elf.c: adds the name of a library that the file needs, and that starts with `prefix`, if the
 * process has another such library loaded and not that one. Loads nothing. */
bool os_library_would_clash(const char *path, const char *prefix, Text *needed);

/* Visits the absolute entries of a variable that lists paths with colons. Stops as os_find does. */
bool os_each_path(const char *variable, bool (*visit)(const char *path, void *user), void *user);

typedef struct FileStatus {
    uint64_t bytes;
    int64_t seconds, nanoseconds; /* of its last change */
    bool is_folder;
    bool is_private; /* it is this user's, and nobody else may write to it */
} FileStatus;

bool os_file_status(const char *path, FileStatus *status);
void os_file_touch(const char *path);

/* Returns 0 or an errno. A file that is gone already is no error. */
int os_file_remove(const char *path);

/* By the calendar, as FileStatus counts them. */
int64_t os_calendar_seconds(void);

/* Adds a file's bytes to `contents`. Returns 0, or an errno: EFBIG past `limit` bytes. */
int os_read_file(const char *path, size_t limit, Text *contents);

/* Writes head and body so that a plain file appears whole or not at all. Returns 0 or an errno. */
int os_write_file(const char *path, const Text *head, const void *body, size_t body_bytes);

/* The same, for this user alone. */
int os_write_private_file(const char *path, const Text *head, const void *body, size_t body_bytes);

/* For a file that grows as the process runs, and stays open. Each returns 0 or an errno. */
int os_file_create(const char *path, int *file);
int os_file_write_at(int file, uint64_t offset, const Text *text);

/* Opens or makes a file of this user's alone, waits up to `seconds` for sole use of it, and reads
 * its start as a string. Returns the open file, or -1. */
int os_file_lock(const char *path, double seconds, char *start, size_t room);
void os_file_unlock(int file);

/* Makes a folder and its parents, and checks that it can be written. Returns 0 or an errno. */
int os_make_folder(const char *path);
int os_make_private_folder(const char *path);

/* Equal for two paths to one file. False if there is no such file, or it is a folder. */
bool os_file_identity(const char *path, uint64_t identity[2]);

/* Visits the paths that match `pattern` under `folder`, whose name is taken literally, from last
 * to first in version order. Stops and returns true once `visit` does. */
bool os_find(const char *folder, const char *pattern, bool (*visit)(const char *path, void *user),
             void *user);

typedef struct Command {
    const char *const *arguments;
    const char *input;   /* or null */
    const char *setting; /* "NAME=VALUE" for its environment, or null */
    double seconds;      /* after which it is killed; 0 for never */
} Command;

enum { RUN_FAILED = -1, RUN_TIMED_OUT = -2, RUN_SIGNALLED = 256 };

/* Runs a program found on PATH, with no shell, and collects what it prints. Returns its exit
 * status, RUN_SIGNALLED plus a signal's number, or one of the other two. */
int os_run(const Command *command, Text *output, Text *errors);

/* Null if this process can read and write the device node. Else the name of its group, or "" if the
 * group has no access either. */
const char *os_node_group(const char *path, Arena *arena);

/* Adds where a symbolic link leads. */
bool os_link_target(const char *path, Text *target);

/* Reads the number that `text` starts with, as a float or a double, whatever the locale. */
bool os_read_float(const char *text, bool is_single, double *value);

/* Whether reading that address would not fault. */
bool os_can_read(const void *address);

bool os_errors_go_to_terminal(void);

/* A monotonic clock. */
double os_seconds(void);

#endif
