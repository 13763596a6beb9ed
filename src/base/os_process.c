#include "base/os.h"

#include <errno.h>
#include <linux/memfd.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* The caller frees the list. */
static char **environment_with(const char *setting) {
    size_t count = 0;
    while (environ && environ[count])
        count++;
    char **all = calloc(count + 2, sizeof *all);
    char **next = all;
    for (size_t i = 0; all && i < count; i++)
        if (!setting || strncmp(environ[i], setting, strcspn(setting, "=") + 1) != 0)
            *next++ = environ[i];
    if (all)
        *next = (char *)setting;
    return all;
}

/* A process that hangs in a kernel driver may not die even when killed, so that wait is short too.
 */
static int wait_for(pid_t child, double seconds) {
    double deadline = os_seconds() + seconds;
    bool killed = false;
    int status = 0;
    for (pid_t ended; (ended = waitpid(child, &status, seconds > 0 ? WNOHANG : 0)) != child;) {
        if (ended < 0 && errno != EINTR)
            return RUN_FAILED;
        if (seconds > 0 && os_seconds() > deadline) {
            if (killed)
                break;
            kill(child, SIGKILL);
            killed = true;
            deadline += 1;
        }
        nanosleep(&(struct timespec){0, 2000000}, NULL);
    }
    return killed              ? RUN_TIMED_OUT
           : WIFEXITED(status) ? WEXITSTATUS(status)
                               : RUN_SIGNALLED + WTERMSIG(status);
}

static int spawn_and_wait(const Command *command, const int streams[3]) {
    posix_spawn_file_actions_t actions;
    if (posix_spawn_file_actions_init(&actions))
        return RUN_FAILED;
    char **environment = environment_with(command->setting);
    int error = !environment;
    for (int i = 0; i < 3 && !error; i++)
        error = posix_spawn_file_actions_adddup2(&actions, streams[i], i);
    pid_t child = 0;
    if (!error)
        error = posix_spawnp(&child, command->arguments[0], &actions, NULL,
                             (char *const *)command->arguments, environment);
    posix_spawn_file_actions_destroy(&actions);
    free(environment);
    return error ? RUN_FAILED : wait_for(child, command->seconds);
}

/* The streams are files in memory, so that no pipe can fill up. The wheel's glibc, 2.17, has no
 * function for memfd_create. */
int os_run(const Command *command, Text *output, Text *errors) {
    const char *input = command->input ? command->input : "";
    int streams[3];
    bool ready = true;
    for (int i = 0; i < 3; i++)
        ready &= (streams[i] = (int)syscall(SYS_memfd_create, "anygpu", MFD_CLOEXEC)) >= 0;
    ready = ready && pwrite(streams[0], input, strlen(input), 0) == (ssize_t)strlen(input);
    int status = ready ? spawn_and_wait(command, streams) : RUN_FAILED;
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
