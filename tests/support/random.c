#include "support/support.h"

static uint64_t state;

void random_seed(uint64_t seed) {
    state = seed;
}

/* SplitMix64 */
uint64_t random_word(void) {
    uint64_t word = state += 0x9e3779b97f4a7c15;
    word = (word ^ word >> 30) * 0xbf58476d1ce4e5b9;
    word = (word ^ word >> 27) * 0x94d049bb133111eb;
    return word ^ word >> 31;
}

size_t random_below(size_t limit) {
    return random_word() % limit;
}
