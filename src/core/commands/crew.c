#include "core/commands/crew.h"

#include <limits.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* How long an idle thread spins before it sleeps. During a large copy the next task comes within
 * this time, and waking a thread would take longer. */
static const double patience_seconds = 200e-6;

/* A device reads memory faster than it reads lines that lie in the processors' caches. */
static void copy_past_caches(char *to, const char *from, size_t bytes) {
    size_t done = 0;
#ifdef __SSE2__
    enum { LINE = 64, VECTOR = sizeof(__m128i) };
    for (; (uintptr_t)to % VECTOR == 0 && bytes - done >= LINE; done += LINE)
        for (size_t at = 0; at < LINE; at += VECTOR)
            _mm_stream_si128((__m128i *)(to + done + at),
                             _mm_loadu_si128((const __m128i *)(from + done + at)));
    _mm_sfence();
#endif
    memcpy(to + done, from + done, bytes - done);
}

static bool copy_a_piece(Crew *crew) {
    unsigned piece = crew->claimed;
    do {
        if (piece == crew->offered || crew->stops)
            return false;
    } while (!atomic_compare_exchange_weak(&crew->claimed, &piece, piece + 1));
    Task *task = &crew->tasks[piece / TASK_PIECES % CREW_TASKS];
    size_t share = task->bytes / TASK_PIECES / 64 * 64;
    size_t start = piece % TASK_PIECES * share;
    size_t bytes = piece % TASK_PIECES == TASK_PIECES - 1 ? task->bytes - start : share;
    if (task->is_for_device)
        copy_past_caches(task->to + start, task->from + start, bytes);
    else
        memcpy(task->to + start, task->from + start, bytes);
    task->pieces_left--;
    return true;
}

static void await_offer(Crew *crew, unsigned seen) {
    double start = os_seconds();
    for (unsigned turns = 0; crew->offered == seen; turns++) {
        os_relax(turns);
        if (turns % 256 || os_seconds() - start < patience_seconds)
            continue;
        crew->sleepers++;
        os_sleep_on(&crew->offered, seen);
        crew->sleepers--;
    }
}

static void *work(void *user) {
    Crew *crew = user;
    for (;;) {
        unsigned seen = crew->offered;
        if (crew->stops)
            return NULL;
        if (!copy_a_piece(crew))
            await_offer(crew, seen);
    }
}

static void offer(Crew *crew) {
    crew->offered += TASK_PIECES;
    if (crew->sleepers)
        os_wake(&crew->offered, INT_MAX);
}

void crew_start(Crew *crew, size_t threads) {
    while (crew->thread_count < threads && crew->thread_count < CREW_MOST &&
           os_thread_start(&crew->threads[crew->thread_count], "anygpu-copy", work, crew))
        crew->thread_count++;
}

void crew_stop(Crew *crew) {
    crew->stops = true;
    offer(crew);
    while (crew->thread_count)
        os_thread_join(crew->threads[--crew->thread_count]);
}

Task *crew_copy(Crew *crew, void *to, const void *from, size_t bytes, bool is_for_device) {
    Task *task = &crew->tasks[crew->offered / TASK_PIECES % CREW_TASKS];
    task->to = to;
    task->from = from;
    task->bytes = bytes;
    task->is_for_device = is_for_device;
    task->pieces_left = TASK_PIECES;
    offer(crew);
    return task;
}

void crew_finish(Crew *crew, const Task *task) {
    for (unsigned turns = 0; task->pieces_left; turns++)
        if (!copy_a_piece(crew))
            os_relax(turns);
}
