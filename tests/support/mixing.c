#include "support/mixing.h"

#include "base/os.h"

enum { PADDED_WORDS = 24, GROUP = 32 };

Mixers build_mixers(void) {
    Mixers mixers;
    OK(ag_program_build(gpu, AG_PROGRAM(.source = embedded_find(test_kernels, "mixing.cl")),
                        &mixers.program));
    for (int kind = 0; kind < MIX_KINDS; kind++)
        OK(ag_kernel_get(mixers.program, formatted("mix%d", kind), &mixers.kernels[kind]));
    return mixers;
}

ag_status launch_mix(const Mixers *mixers, ag_queue queue, Mix mix, ag_buffer to, ag_buffer from) {
    ag_kernel kernel = mixers->kernels[mix.kind];
    ag_grid grid = ag_groups((mix.count + GROUP - 1) / GROUP, GROUP);
    grid.queue = queue;
    if (mix.kind == 3)
        return AG_LAUNCH(kernel, grid, to, from, mix.count, mix.s,
                         ag_arg_local(sizeof(uint32_t) * (mix.count < MIX_WORDS ? 64 : 32)));
    if (mix.kind < 3)
        return AG_LAUNCH(kernel, grid, to, from, mix.count, mix.s);
    const uint32_t padded[PADDED_WORDS] = {[PADDED_WORDS - 1] = mix.s};
    return AG_LAUNCH(kernel, grid, to, from, mix.count, ag_arg_bytes(padded, sizeof padded));
}

void mix_on_host(Mix mix, uint32_t *to, const uint32_t *from) {
    for (uint32_t i = 0; i < mix.count; i++)
        to[i] = to[i] * (2 * mix.kind + 3) + from[(i + mix.s) % MIX_WORDS] + mix.s;
}

static void run_on_standin(const StandinLaunch *launch) {
    uint32_t *buffers[2];
    const char *name = strstr(launch->kernel, "mix"); /* within the mangled one */
    if (!name)
        return;
    Mix mix = {(unsigned)(name[3] - '0')};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        memcpy(&buffers[i], launch->values[i], sizeof buffers[i]);
    memcpy(&mix.count, launch->values[2], sizeof mix.count);
    memcpy(&mix.s, launch->values[3] + launch->sizes[3] - sizeof mix.s, sizeof mix.s);
    if (mix.count > launch->grid[0] * launch->block[0])
        mix.count = launch->grid[0] * launch->block[0];
    mix_on_host(mix, buffers[0], buffers[1]);
}

void teach_standin_to_mix(Standin *standin) {
    standin->on_launch = run_on_standin;
    standin->launch_seconds = 10e-6;
}

ag_batch_info batch_info(void) {
    ag_batch_info info = {sizeof info};
    OK(ag_batch_inspect(gpu, &info));
    return info;
}

bool is_gathering_expected(void) {
    return equal(device->backend, "cuda") && os_cpu_count() > 1 && !os_env("ANYGPU_BATCH") &&
           !os_env("ANYGPU_TRACE") && !os_env("ANYGPU_CHECK") && !os_env("CUDA_LAUNCH_BLOCKING");
}

/* ---- Pairs ---------------------------------------------------------------------------------- */

Pair *new_pair(bool is_on_host) {
    Pair *pair = ARENA_NEW(&scratch, Pair);
    pair->mixers = build_mixers();
    memcpy(pair->expected, random_bytes(sizeof pair->expected), sizeof pair->expected);
    for (size_t i = 0; i < COUNT_OF(pair->buffers); i++)
        OK((is_on_host ? ag_buffer_create_on_host : ag_buffer_create)(
            gpu, AG_U32, MIX_WORDS, pair->expected[i], &pair->buffers[i]));
    return pair;
}

static Mix mix_number(uint32_t launch) {
    return (Mix){0, MIX_WORDS, launch};
}

ag_status try_burst(Pair *pair, size_t launches) {
    ag_status status = AG_OK;
    for (size_t i = 0; i < launches && !status; i++) {
        uint32_t n = pair->launches;
        status = launch_mix(&pair->mixers, pair->queue, mix_number(n), pair->buffers[n % 2],
                            pair->buffers[1 - n % 2]);
        pair->launches += !status;
    }
    return status;
}

void burst(Pair *pair, size_t launches) {
    OK(try_burst(pair, launches));
}

void burst_until_gathered(Pair *pair, size_t launches) {
    if (!is_gathering_expected())
        cr_skip_test("launches are gathered only on CUDA, with two CPUs or more");
    for (double limit = os_seconds() + 60;;) {
        OK(ag_context_wait(gpu));
        uint64_t before = batch_info().commands;
        burst(pair, launches);
        if (batch_info().commands - before > launches / 2)
            return;
        cr_assert(os_seconds() < limit, "a minute of bursts was never gathered");
    }
}

const uint32_t *expected_of(Pair *pair, size_t buffer) {
    for (uint32_t n; (n = pair->modelled) < pair->launches; pair->modelled++)
        mix_on_host(mix_number(n), pair->expected[n % 2], pair->expected[1 - n % 2]);
    return pair->expected[buffer];
}

void check_pair(Pair *pair) {
    uint32_t got[2][MIX_WORDS];
    for (size_t i = 0; i < COUNT_OF(got); i++)
        OK(ag_buffer_read(pair->buffers[i], 0, MIX_WORDS, got[i]));
    for (size_t i = 0; i < COUNT_OF(got); i++)
        cr_assert_arr_eq(got[i], expected_of(pair, i), sizeof got[i]);
}
