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
    /* A sum of floats can't look back, since its bits must repeat. */
    LAUNCHES(ag_reduce(AG_FOLD(floats, out, AG_SUM, .segments = keys)), 4);
    LAUNCHES(ag_unique(AG_SELECT(floats, out, count)), 1);
    LAUNCHES(ag_partition(AG_SELECT(floats, out, count, "x > 0")), 3);
    LAUNCHES(ag_histogram(AG_HISTOGRAM(floats, zeros(AG_U64, 256), .highest = 1)), 1);
    LAUNCHES(ag_gather(AG_MOVE(floats, keys, out, count)), 1);
    LAUNCHES(ag_search(AG_SEARCH(floats, NULL, out, words)), 1);
    LAUNCHES(ag_random(AG_RANDOM(zeros(AG_F16, COUNT), AG_NORMAL)), 1);
    LAUNCHES(ag_argsort(AG_SORT(keys, .key_bits = 16), words), 1 + 2);
}
