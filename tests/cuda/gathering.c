/* What reaches the driver while launches are gathered, and what happens when it fails. */
#include "base/os.h"
#include "cuda/api.h"
#include "support/mixing.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { BURST = 203 };

static void open_for_mixing(void) {
    OPEN_FOR_MIXING();
}

static void close_and_count(void) {
    close_device();
    cr_assert(standin()->live == 0 && standin()->pushed == 0);
}

TestSuite(gathering, .init = open_for_mixing, .fini = close_and_count);

static bool is_any_held(const Pair *pair) {
    return standin()->launch_count < pair->launches;
}

static void burst_until_held(Pair *pair) {
    do
        burst_until_gathered(pair, BURST);
    while (!is_any_held(pair));
}

Test(gathering, a_launch_after_a_wait_or_a_pause_goes_out_at_once) {
    Pair *pair = new_pair(false);
    for (int round = 0; round < 20; round++) {
        burst_until_held(pair);
        if (round % 2)
            OK(ag_context_wait(gpu));
        else
            os_nap(20e-6);
        burst(pair, 1);
        cr_assert_not(is_any_held(pair));
    }
    check_pair(pair);
}

static void do_nothing(void *user) {
    (void)user;
}

Test(gathering, whatever_could_tell_finds_nothing_held) {
    enum { WAYS = 11 };
    Pair *pair = new_pair(false);
    ag_queue queue = default_queue();
    ag_queue other = new_queue();
    ag_event event = event_on(other);
    OK(ag_pool_limit(gpu, 0));
    for (int way = 0; way < WAYS; way++) {
        ag_buffer buffer = zeros(AG_U32, 1);
        ag_image image;
        OK(ag_image_create(gpu, AG_IMAGE(.pixel = AG_F32, .size = {2, {4, 4}}), NULL, &image));
        burst_until_held(pair);
        switch (way) {
        case 0: OK(ag_queue_flush(queue)); break;
        case 1: OK(ag_queue_wait(queue)); break;
        case 2: OK(ag_queue_wait_for(queue, 0, &(bool){false})); break;
        case 3: OK(ag_queue_await(queue, event)); break;
        case 4: event_on(queue); break;
        case 5: OK(ag_queue_call(queue, do_nothing, NULL)); break;
        case 6: OK(ag_buffer_read(buffer, 0, 1, &(uint32_t){0})); break;
        case 7: OK(ag_queue_write(queue, buffer, 0, 1, &(uint32_t){0})); break;
        case 8: OK(ag_buffer_destroy(buffer)); break;
        case 9: OK(ag_image_destroy(image)); break;
        default: OK(ag_queue_native(other, &(void *){NULL}));
        }
        cr_assert_not(is_any_held(pair), "after way %d", way);
    }
    check_pair(pair);
}

Test(gathering, small_copies_and_fills_go_in_the_batches) {
    enum { STEPS = 100, COMMANDS = 4 * STEPS };
    Pair *pair = new_pair(false);
    ag_buffer copied = zeros(AG_U32, STEPS);
    ag_buffer filled = zeros(AG_U32, STEPS);
    burst_until_gathered(pair, BURST);
    uint32_t last = 0;
    double limit = os_seconds() + 60;
    for (uint64_t gathered = 0; gathered < COMMANDS * 3 / 4 && os_seconds() < limit;) {
        uint64_t before = batch_info().commands;
        for (uint32_t step = 0; step < STEPS; step++) {
            burst(pair, 2);
            last++;
            OK(ag_buffer_fill(filled, step, 1, &last));
            OK(ag_buffer_copy(copied, STEPS - 1 - step, filled, step, 1));
        }
        HOLDS(copied, uint32_t, last, last - 1, last - 2);
        gathered = batch_info().commands - before;
    }
    cr_assert_lt(os_seconds(), limit);
    check_pair(pair);
}

/* Launches until new graphs have some early starts, and gives the share of those that stand by. */
static double share_standing_by(ag_kernel kernel) {
    standin()->early_starts = standin()->standing_by = 0;
    for (double limit = os_seconds() + 60; standin()->early_starts < 7;) {
        for (int i = 0; i < BURST; i++)
            OK(AG_LAUNCH(kernel, ag_groups(40, 32))); /* Half of the stand-in is 66 blocks. */
        OK(ag_context_wait(gpu));
        cr_assert_lt(os_seconds(), limit);
    }
    return (double)standin()->standing_by / standin()->early_starts;
}

Test(gathering, more_kernels_stand_by_only_while_the_context_has_one_queue) {
    if (!is_gathering_expected())
        cr_skip_test("launches are gathered only with two CPUs or more");
    ag_kernel kernel = kernel_from("__global__ void k() {}");
    cr_assert_gt(share_standing_by(kernel), 0.9);
    new_queue();
    cr_assert_lt(share_standing_by(kernel), 0.9);
}

/* The stand-in takes the stream of its first launch for full, while a test says so. */
static atomic_bool is_full, has_blocked;
static atomic_uint launches_elsewhere;

static void block_while_full(const StandinLaunch *launch) {
    launches_elsewhere += launch->stream != standin()->launches[0].stream;
    for (; launch->stream == standin()->launches[0].stream && is_full; os_nap(100e-6))
        has_blocked = true;
}

static bool comes_true(bool (*is_true)(const Pair *pair), const Pair *pair, double seconds) {
    for (double limit = os_seconds() + seconds; !is_true(pair) && os_seconds() < limit;)
        os_nap(100e-6);
    return is_true(pair);
}

static bool is_blocked(const Pair *pair) {
    (void)pair;
    return has_blocked && is_full;
}

static bool has_all_gone_out(const Pair *pair) {
    return launches_elsewhere == pair->launches;
}

Test(gathering, a_queue_on_which_the_driver_blocks_holds_up_no_other) {
    Pair *full = new_pair(false);
    Pair *other = new_pair(false);
    standin()->on_launch = block_while_full;
    other->queue = new_queue();
    burst(full, 1);
    burst_until_gathered(other, BURST);
    do {
        is_full = has_blocked = false;
        burst_until_gathered(full, BURST);
        is_full = true;
    } while (!comes_true(is_blocked, full, 0.05));
    bool went_out = true;
    double limit = os_seconds() + 60;
    for (int times_held = 0; times_held < 3 && went_out;) {
        burst(other, BURST);
        times_held += !has_all_gone_out(other);
        went_out = comes_true(has_all_gone_out, other, 10) && os_seconds() < limit;
    }
    is_full = false;
    cr_assert(went_out);
}

static void fail_next(const char *function, unsigned result) {
    standin()->failure = result;
    standin()->failing = function;
}

Test(gathering, where_a_graph_fails_its_launches_go_one_by_one) {
    static const char *const functions[] = {"cuGraphInstantiateWithFlags",
                                            "cuGraphExecKernelNodeSetParams_v2", "cuGraphLaunch",
                                            "cuGraphCreate"};
    Pair *pair = new_pair(false);
    for (size_t i = 0; i < COUNT_OF(functions); i++) {
        fail_next(functions[i], CUDA_ERROR_OUT_OF_MEMORY);
        for (size_t round = 0; standin()->failing; round++)
            burst_until_gathered(pair, BURST + round / 8);
        check_pair(pair);
    }
}

Test(gathering, a_held_launch_that_the_driver_refuses_loses_the_device) {
    Pair *pair = new_pair(false);
    do {
        standin()->is_refusing_launches = false;
        burst_until_held(pair);
        standin()->is_refusing_launches = true;
    } while (!ag_queue_flush(default_queue())); /* The thread may have been first. */
    standin()->is_refusing_launches = false;
    FAILS(ag_context_wait(gpu), AG_ERROR_DEVICE_LOST, "in a batch of launches", "cuLaunchKernelEx",
          "since the last wait: mix0");
    FAILS(try_burst(pair, 1), AG_ERROR_DEVICE_LOST, "in a batch of launches");
}

Test(gathering, nothing_is_held_for_a_blocking_driver_or_a_cooperative_kernel) {
    /* grid.sync() reads that register, and its header takes seconds to compile. */
    ag_kernel cooperative = kernel_from(
        "__global__ void k(unsigned *x) { asm volatile(\"mov.u32 %0, %%envreg1;\" : \"=r\"(*x)); }");
    Pair *pair = new_pair(false);
    burst_until_gathered(pair, BURST);
    OK(ag_context_wait(gpu));
    uint64_t before = batch_info().commands;
    for (int i = 0; i < 1000; i++)
        OK(AG_LAUNCH(cooperative, ag_groups(1, 32), pair->buffers[0]));
    setenv("CUDA_LAUNCH_BLOCKING", "1", 1);
    for (uint32_t i = 0; i < 1000; i++)
        OK(launch_mix(&pair->mixers, default_queue(), (Mix){1, 1}, pair->buffers[0],
                      pair->buffers[1]));
    cr_assert_eq(batch_info().commands, before);
}

Test(gathering, a_traced_context_does_not_gather) {
    close_device();
    setenv("ANYGPU_TRACE", "/dev/null", 1);
    open_device();
    cr_assert_not(batch_info().is_on);
}

/* ---- At exit -------------------------------------------------------------------------------- */

enum { ALL_WENT_OUT = 42, LACKS_NVRTC, DOES_NOT_GATHER };

static Pair *pair_at_exit;

/* It runs after the library's handlers, as a driver's would. */
static void judge_at_exit(void) {
    bool is_right = pair_at_exit && !is_any_held(pair_at_exit) && !try_burst(pair_at_exit, BURST) &&
                    !is_any_held(pair_at_exit);
    _exit(is_right ? ALL_WENT_OUT : 1);
}

static void exit_in_a_burst(void) {
    cr_assert_eq(atexit(judge_at_exit), 0);
    if (ag_context_create(AG_CONTEXT(.target = "sm_90"), &gpu) == AG_ERROR_UNSUPPORTED)
        _exit(LACKS_NVRTC);
    open_for_mixing();
    if (!is_gathering_expected())
        _exit(DOES_NOT_GATHER);
    pair_at_exit = new_pair(false);
    burst_until_held(pair_at_exit);
    exit(0);
}

Test(gathering_at_exit, held_launches_go_out_and_no_more_are_held) {
    int status = 0;
    pid_t child = fork();
    if (!child)
        exit_in_a_burst();
    cr_assert(waitpid(child, &status, 0) == child && WIFEXITED(status));
    if (WEXITSTATUS(status) == LACKS_NVRTC)
        LACKS_A_TOOL("this needs NVRTC");
    if (WEXITSTATUS(status) == DOES_NOT_GATHER)
        cr_skip_test("launches are gathered only with two CPUs or more");
    cr_assert_eq(WEXITSTATUS(status), ALL_WENT_OUT);
}
