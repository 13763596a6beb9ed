/* Staged copies, and copies between contexts. */
#include "base/os.h"
#include "support/support.h"

#include <sched.h>
#include <stdlib.h>

KERNEL_FREE_SUITE(large_copies);

enum { MIB = 1 << 20, MOST = 40 * MIB };

static bool count_if_ours(const char *path, void *count) {
    *(int *)count += equal(read_file(path).data, "anygpu-copy\n");
    return false;
}

static int copy_threads(void) {
    int count = 0;
    os_find("/proc/self/task", "*/comm", count_if_ours, &count);
    return count;
}

/* A device that shares the host's memory stages only when asked. */
static void reopen_with_threads(uint32_t threads) {
    if (os_cpu_count() < 2)
        cr_skip_test("this needs two CPUs");
    close_device();
    OK(ag_context_create(AG_CONTEXT(.copy_threads = threads), &gpu));
}

static void round_trip(size_t first, size_t count) {
    static unsigned char back[MOST + 2];
    const unsigned char *data = random_bytes(count + 1) + 1;
    ag_buffer buffer = buffer_of(AG_BYTES, first + count + 1, NULL);
    OK(ag_buffer_fill(buffer, first + count, 1, "!"));
    OK(ag_buffer_write(buffer, first, count, data));
    back[count + 1] = '?';
    OK(ag_buffer_read(buffer, first, count + 1, back));
    cr_assert(memcmp(back, data, count) == 0 && back[count] == '!' && back[count + 1] == '?',
              "%zu bytes", count);
    OK(ag_buffer_destroy(buffer));
}

Test(large_copies, arrive_whole_at_any_size_and_alignment) {
    reopen_with_threads(4);
    round_trip(0, (size_t)8 * MIB);
    round_trip(3, (size_t)12 * MIB + 1);
    round_trip(4097, (size_t)24 * MIB - 1);
    round_trip(1, MOST);
    cr_assert_gt(copy_threads(), 0);
}

Test(large_copies, start_their_threads_on_first_need) {
    reopen_with_threads(2);
    void *pinned;
    round_trip(0, MIB);
    OK(ag_pinned_alloc(gpu, (size_t)9 * MIB, &pinned));
    buffer_of(AG_BYTES, (size_t)8 * MIB, (char *)pinned + MIB);
    cr_assert_eq(copy_threads(), 0);
    round_trip(0, (size_t)8 * MIB);
    round_trip(0, (size_t)8 * MIB);
    cr_assert_eq(copy_threads(), 1);
}

Test(large_copies, have_threads_by_default_only_where_memory_is_apart) {
    reopen_with_threads(0);
    round_trip(0, (size_t)8 * MIB);
    cr_assert_eq(copy_threads(), device->shares_host_memory ? 0
                                 : os_cpu_count() < 12      ? (int)os_cpu_count() - 1
                                                            : 11);
}

Test(large_copies, start_no_thread_on_one_cpu) {
    cpu_set_t one;
    reopen_with_threads(8);
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    cr_assert_eq(sched_setaffinity(0, sizeof one, &one), 0);
    round_trip(0, (size_t)8 * MIB);
    cr_assert_eq(copy_threads(), 0);
}

Test(large_copies, start_no_thread_if_the_variable_says_so) {
    setenv("ANYGPU_COPY_THREADS", "0", 1);
    reopen_with_threads(0);
    round_trip(0, (size_t)8 * MIB);
    cr_assert_eq(copy_threads(), 0);
    setenv("ANYGPU_COPY_THREADS", "many", 1);
    FAILS(ag_context_create(NULL, &(ag_context){0}), AG_ERROR_INVALID,
          "ANYGPU_COPY_THREADS is 'many'");
}

Test(large_copies, a_write_sees_what_an_earlier_read_brought) {
    enum { BYTES = 9 * MIB };
    reopen_with_threads(2);
    unsigned char *host = random_bytes(BYTES);
    ag_buffer small = buffer_of(AG_BYTES, 4, "abcd");
    ag_buffer large = buffer_of(AG_BYTES, BYTES, NULL);
    OK(ag_queue_read(default_queue(), small, 0, 4, host));
    OK(ag_queue_write(default_queue(), large, 0, BYTES, host));
    HOLDS(large, char, 'a', 'b', 'c', 'd');
}

static void transfer_through(ag_context other) {
    enum { COUNT = 7 * MIB };
    const unsigned char *data = random_bytes((size_t)4 * COUNT);
    unsigned char *back = arena_alloc(&scratch, (size_t)4 * COUNT);
    ag_buffer here = buffer_of(AG_U32, COUNT, data);
    ag_buffer there;
    OK(ag_buffer_create(other, AG_U32, COUNT + 1, NULL, &there));
    OK(ag_buffer_transfer(there, 2, here, 1, COUNT - 1));
    OK(ag_buffer_transfer(here, 0, there, 2, COUNT - 1));
    OK(ag_buffer_read(here, 0, COUNT, back));
    cr_assert(memcmp(back, data + 4, (size_t)4 * (COUNT - 1)) == 0);
    FAILS(ag_buffer_transfer(there, 2, here, 0, COUNT), AG_ERROR_RANGE, "copy to");
    FAILS(ag_buffer_transfer(there, 0, zeros(AG_F32, 1), 0, 1), AG_ERROR_INVALID, "f32", "u32");
    OK(ag_buffer_create(other, AG_POINTER_TO(AG_U32), 1, NULL, &there));
    if (other.id != gpu.id)
        FAILS(ag_buffer_transfer(there, 0, zeros(AG_POINTER_TO(AG_U32), 1), 0, 1), AG_ERROR_INVALID,
              "pointers");
}

Test(large_copies, pass_between_contexts_of_every_backend) {
    transfer_through(gpu);
    for (size_t i = 0; ag_backend_name(i); i++) {
        ag_context other;
        ag_status status =
            ag_context_create(AG_CONTEXT(.backend = ag_backend_name(i), .device = "0"), &other);
        if (status == AG_ERROR_NO_DEVICE && !equal(ag_backend_name(i), device->backend))
            continue;
        OK(status);
        transfer_through(other);
        OK(ag_context_destroy(other));
    }
}
