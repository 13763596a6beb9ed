#include "library.h"

TEST(barriers_that_count) {
    int thirds = __syncthreads_count(ITEM % 3 == 0);
    int every = __syncthreads_and(ITEM < ITEMS - one), some = __syncthreads_or(ITEM == ITEMS - one);
    CHECK(thirds == (ITEMS + 2) / 3 && !every && some);
}
