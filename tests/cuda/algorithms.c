/* The algorithms' kernels as NVIDIA's cards get them. The stand-in runs none. */
#include "support/support.h"

KERNEL_FREE_SUITE(algorithms_for_cuda);

Test(algorithms_for_cuda, each_builds_and_makes_its_launches) {
    enum { COUNT = 1 << 20 };
    ag_buffer keys = zeros(AG_U32, COUNT);
    ag_buffer floats = zeros(AG_F32, COUNT);
    ag_buffer words = zeros(AG_U32, COUNT);
    ag_buffer out = zeros(AG_F32, COUNT);
    ag_buffer count = zeros(AG_U64, 1);
    size_t launches = 0;
#define LAUNCHES(call, n) \
    OK(call);             \
    cr_assert_eq(standin()->launch_count, launches += (n), #call)
    LAUNCHES(
        ag_reduce(AG_FOLD(keys, words, AG_SUM, .keys = floats, .run_keys = out, .count = count)),
        1);
    LAUNCHES(ag_reduce(AG_FOLD(floats, out, AG_SUM, .segments = keys)), 2);
    LAUNCHES(ag_unique(AG_SELECT(floats, out, count)), 1);
    LAUNCHES(ag_partition(AG_SELECT(floats, out, count, "x > 0")), 2);
    LAUNCHES(ag_histogram(AG_HISTOGRAM(floats, zeros(AG_U64, 256), .highest = 1)), 1);
    LAUNCHES(ag_gather(AG_MOVE(floats, keys, out, count)), 1);
    LAUNCHES(ag_search(AG_SEARCH(floats, NULL, out, words)), 1);
    LAUNCHES(ag_random(AG_RANDOM(zeros(AG_F16, COUNT), AG_NORMAL)), 1);
    LAUNCHES(ag_argsort(AG_SORT(keys, .key_bits = 16), words), 1 + 2);
    LAUNCHES(ag_sort(AG_SORT(zeros(AG_U8, COUNT), .sorted_keys = zeros(AG_U8, COUNT))), 1 + 1);
    LAUNCHES(ag_sort(AG_SORT(zeros(AG_U16, COUNT))), 1 + 2);
}

static size_t fills;

static void count_fill(const StandinMove *move) {
    fills += !move->from;
}

Test(algorithms_for_cuda, only_a_queues_first_fold_fills_its_board) {
    ag_buffer x = zeros(AG_U32, 100000);
    ag_buffer bins = zeros(AG_U32, 9);
    standin()->on_move = count_fill;
    OK(ag_scan_inclusive(AG_FOLD(x, x, AG_SUM)));
    size_t first = fills;
    OK(ag_scan_inclusive(AG_FOLD(x, x, AG_SUM)));
    OK(ag_histogram(AG_HISTOGRAM(x, bins)));
    OK(ag_context_wait(gpu));
    cr_assert(first && fills == first, "%zu fills, and then %zu", first, fills);
    OK(ag_scan_inclusive(AG_FOLD(x, x, AG_SUM, .queue = new_queue())));
    OK(ag_context_wait(gpu));
    cr_assert_eq(fills, 2 * first);
    standin()->on_move = NULL;
}

/* Each queue is new, and so needs a board. */
Test(algorithms_for_cuda, a_board_that_cannot_be_made_leaks_nothing) {
    ag_buffer x = zeros(AG_U32, 100000);
    OK(ag_scan_inclusive(AG_FOLD(x, x, AG_SUM)));
    size_t failures = 0;
    for (long n = 1; !standin()->calls_to_failure; n++) {
        ag_queue queue = new_queue();
        standin()->calls_to_failure = n;
        failures += ag_scan_inclusive(AG_FOLD(x, x, AG_SUM, .queue = queue)) != AG_OK;
    }
    standin()->calls_to_failure = 0;
    cr_assert_gt(failures, 0);
    OK(ag_context_destroy(gpu));
    cr_assert_eq(standin()->live, 0);
    open_standin();
}
