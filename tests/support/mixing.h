/* The kernels of mixing.cl, for the tests of gathered launches. */
#ifndef TESTS_MIXING_H
#define TESTS_MIXING_H

#include "cuda/standin.h"
#include "support/support.h"

enum { MIX_KINDS = 5, MIX_WORDS = 256 };

typedef struct Mixers {
    ag_program program;
    ag_kernel kernels[MIX_KINDS];
} Mixers;

typedef struct Mix {
    unsigned kind;
    uint32_t count; /* of words that change */
    uint32_t s;
} Mix;

Mixers build_mixers(void);

/* The buffers differ, and have MIX_WORDS each. */
ag_status launch_mix(const Mixers *mixers, ag_queue queue, Mix mix, ag_buffer to, ag_buffer from);
void mix_on_host(Mix mix, uint32_t *to, const uint32_t *from);

/* Has the stand-in run these kernels, and take as long over a plain launch as a slow driver. */
void teach_standin_to_mix(Standin *standin);

#ifdef ON_STANDIN
#define OPEN_FOR_MIXING() (open_standin(), teach_standin_to_mix(standin()))
#else
#define OPEN_FOR_MIXING() open_device()
#endif

ag_batch_info batch_info(void);

/* Whether a loop of launches in the test's context must end up gathered. */
bool is_gathering_expected(void);

/* Two buffers that launches mix into each other, and what they should then hold. */
typedef struct Pair {
    Mixers mixers;
    ag_queue queue; /* zero for the default one */
    ag_buffer buffers[2];
    uint32_t expected[2][MIX_WORDS];
    uint32_t launches, modelled; /* `expected` shows the first so many */
} Pair;

/* With `is_on_host`, the host can read the buffers in place. */
Pair *new_pair(bool is_on_host);

/* Launches as fast as it can. */
ag_status try_burst(Pair *pair, size_t launches);
void burst(Pair *pair, size_t launches);

/* Repeats bursts of this length until one has gone to the driver in batches, for the most part. It
 * waits for all but that one, whose end may still be held. Skips the test if nothing is gathered
 * here. */
void burst_until_gathered(Pair *pair, size_t launches);

const uint32_t *expected_of(Pair *pair, size_t buffer);
void check_pair(Pair *pair);

#endif
