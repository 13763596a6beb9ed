#include "base/crc32.h"

#include <string.h>

enum { STEP = 8 };

/* Row k has what a byte contributes when k more follow it. Each entry is the sum of its bits'. */
static void fill_tables(uint32_t tables[STEP][256]) {
    uint32_t term = 1;
    for (size_t row = 0; row < STEP; row++) {
        uint32_t *table = tables[row];
        table[0] = 0;
        for (size_t bit = 128; bit; bit /= 2) {
            term = term >> 1 ^ (term & 1 ? 0xedb88320 : 0);
            for (size_t higher = 0; higher < 256; higher += 2 * bit)
                table[higher + bit] = table[higher] ^ term;
        }
    }
}

uint32_t crc32_of(const void *bytes, size_t count) {
    uint32_t tables[STEP][256];
    uint32_t crc = UINT32_MAX;
    const unsigned char *at = bytes;
    fill_tables(tables);
    for (; count >= STEP; at += STEP, count -= STEP) {
        uint64_t word;
        memcpy(&word, at, sizeof word);
        word ^= crc;
        crc = 0;
#pragma GCC unroll 8
        for (size_t i = 0; i < STEP; i++)
            crc ^= tables[STEP - 1 - i][word >> 8 * i & 0xff];
    }
    for (; count; at++, count--)
        crc = crc >> 8 ^ tables[0][(crc ^ *at) & 0xff];
    return ~crc;
}
