#include "base/os.h"

#include <linux/futex.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void os_sleep_on(atomic_uint *word, unsigned value) {
    syscall(SYS_futex, word, FUTEX_WAIT_PRIVATE, value, NULL, NULL, 0);
}

void os_wake(atomic_uint *word, int threads) {
    syscall(SYS_futex, word, FUTEX_WAKE_PRIVATE, threads, NULL, NULL, 0);
}

void mutex_wait(Mutex *mutex) {
    while (atomic_exchange_explicit(&mutex->state, MUTEX_AWAITED, memory_order_acquire) !=
           MUTEX_FREE)
        os_sleep_on(&mutex->state, MUTEX_AWAITED);
}

void mutex_wake(Mutex *mutex) {
    os_wake(&mutex->state, 1);
}

bool os_thread_start(Thread *thread, const char *name, void *(*run)(void *user), void *user) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    /* A fault must still reach the application's handler. */
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    bool started = pthread_create(&thread->id, NULL, run, user) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (started)
        pthread_setname_np(thread->id, name);
    return started;
}

void os_thread_join(Thread thread) {
    pthread_join(thread.id, NULL);
}

unsigned os_thread_number(void) {
    return (unsigned)syscall(SYS_gettid);
}

unsigned os_process_number(void) {
    return (unsigned)getpid();
}

unsigned os_cpu_count(void) {
    cpu_set_t sets[8]; /* for up to 8,192 CPUs */
    return sched_getaffinity(0, sizeof sets, sets) ? 1 : (unsigned)CPU_COUNT_S(sizeof sets, sets);
}

void os_nap(double seconds) {
    if (seconds > 0)
        nanosleep(&(struct timespec){0, (long)(seconds * 1e9)}, NULL);
    else
        sched_yield();
}

void os_thread_wake_on_time(void) {
    prctl(PR_SET_TIMERSLACK, 1UL, 0UL, 0UL, 0UL);
}

void os_relax(unsigned turns) {
    if (turns % 1024 == 1023)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}
