/* Block n of a sequence is Philox's four words for the counter (n, stream) and the key `seed`. It
 * gives AG_NUMBERS numbers, each from 32 bits or from 64 in turn. The user's part has AgNumber, and
 * AgReal for the arithmetic. `start` and `span` are the lowest and the range, or the mean and the
 * deviation. Uniform floats stay at or below `last`. */
#include <anygpu/philox.h>
#pragma OPENCL FP_CONTRACT OFF

AG_INLINE ulong ag_draw(uint4 words, uint k) {
    if (AG_NUMBERS == 2)
        return k ? upsample(words.w, words.z) : upsample(words.y, words.x);
    return k == 0 ? words.x : k == 1 ? words.y : k == 2 ? words.z : words.w;
}

#if AG_IS_FLOAT
/* From 0 to below 1. */
AG_INLINE AgReal ag_fraction(uint4 words, uint k) {
    ulong bits = ag_draw(words, k);
    return AG_NUMBERS == 2 ? (AgReal)(bits >> 11) * 0x1p-53f : ag_uniform((uint)bits);
}

AG_INLINE AgReal ag_number(uint4 words, uint k, AgReal start, AgReal span, AgReal last) {
    if (!AG_IS_NORMAL)
        return min(start + span * ag_fraction(words, k), last);
    /* Box and Muller's pair. */
    AgReal radius = sqrt(-2 * log(1 - ag_fraction(words, k & 2)));
    AgReal turn = 2 * ag_fraction(words, k | 1);
    return start + span * radius * (k % 2 ? sinpi(turn) : cospi(turn));
}
#else
AG_INLINE AgReal ag_number(uint4 words, uint k, AgReal start, AgReal span, AgReal last) {
    return span ? start + mul_hi(ag_draw(words, k), span) : ag_draw(words, k);
}
#endif

typedef struct __attribute__((aligned(AG_BLOCK_ALIGNMENT))) {
    AgNumber at[AG_NUMBERS];
} AgBlock;

/* The first `whole` numbers may be written in blocks. */
AG_KERNEL ag_random(global void *output, ulong count, ulong whole, ulong seed, ulong stream,
                    AgReal start, AgReal span, AgReal last) {
    AG_EACH (row, AG_ROWS) {
        ulong block = AG_INDEX(row);
        uint4 words = ag_philox((uint4)((uint)block, block >> 32, (uint)stream, stream >> 32),
                                (uint2)((uint)seed, seed >> 32));
        AgBlock numbers;
        AG_EACH (k, AG_NUMBERS) {
            AgReal number = ag_number(words, k, start, span, last);
#if AG_IS_HALF && AG_IS_NORMAL
            vstore_half_rte(number, k, (half *)numbers.at);
#elif AG_IS_HALF
            vstore_half_rtn(number, k, (half *)numbers.at);
#else
            numbers.at[k] = (AgNumber)number;
#endif
        }
        if ((block + 1) * AG_NUMBERS <= whole) {
            ((global AgBlock *)output)[block] = numbers;
            continue;
        }
        AG_EACH (k, AG_NUMBERS)
            if (block * AG_NUMBERS + k < count)
                ((global AgNumber *)output)[block * AG_NUMBERS + k] = numbers.at[k];
    }
}
