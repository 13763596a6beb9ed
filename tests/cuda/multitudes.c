/* Thousands of one kind of object: each is still found, and the driver's work grows no faster. */
#include "cuda/standin.h"
#include "support/support.h"

#include <stdlib.h>

KERNEL_FREE_SUITE(multitudes);

enum { MANY = 2000 };

typedef struct {
    _Alignas(512) uint32_t words[128];
} Aligned;
AG_DESCRIBE(Aligned, AG_FIELD(words));

Test(multitudes, addressable_buffers_never_meet_and_reuse_their_gaps) {
    static ag_buffer buffers[MANY];
    static uint64_t bytes[MANY];
    int live = standin()->live;
    for (size_t round = 0; round < 20 * (size_t)MANY; round++) {
        size_t i = round < MANY ? round : random_below(MANY);
        ag_type type = random_below(8) ? AG_U8 : AG_TYPE(Aligned);
        uint64_t count = 1 + random_below(type == AG_U8 ? 3000 : 6);
        OK(ag_buffer_destroy(buffers[i]));
        OK(ag_buffer_create_addressable(gpu, type, count, NULL, &buffers[i]));
        bytes[i] = count * ag_type_size(type);
        cr_assert_eq((uintptr_t)ag_address(buffers[i]) % (type == AG_U8 ? 128 : 512), 0);
        /* The stand-in's memory is the host's. The byte past the end is no other buffer's either.
         */
        memset(ag_address(buffers[i]), (int)(i % 251), bytes[i] + 1);
    }
    cr_assert_leq(standin()->live - live, 2, "about 3 MB fit in two slabs");
    for (size_t i = 0; i < MANY; i++) {
        const unsigned char *memory = ag_address(buffers[i]);
        cr_assert(memory[0] == i % 251 && memcmp(memory, memory + 1, bytes[i]) == 0, "%zu", i);
        OK(ag_buffer_destroy(buffers[i]));
    }
    cr_assert_eq(standin()->live - live, 1, "only the first slab stays");
}

/* A graph is the driver's only if its host memory is pinned. */
static bool is_pinned(ag_buffer buffer, char *host, uint64_t bytes) {
    ag_graph graph;
    ag_queue recorder;
    int made = standin()->graphs_made;
    OK(ag_graph_create(gpu, &graph, &recorder));
    OK(ag_queue_read(recorder, buffer, 0, bytes, host));
    OK(ag_graph_replay(graph, default_queue()));
    OK(ag_graph_destroy(graph));
    return standin()->graphs_made > made;
}

Test(multitudes, pinned_blocks_are_found_by_any_byte_and_freed_by_the_first) {
    static char *blocks[MANY];
    ag_buffer buffer = zeros(AG_U8, 64);
    for (size_t i = 0; i < MANY; i++)
        OK(ag_pinned_alloc(gpu, 64, (void **)&blocks[i]));
    cr_assert(!is_pinned(buffer, (char[64]){0}, 64));
    for (size_t i = 0; i < MANY; i++) {
        char *block = blocks[i * 7919 % MANY];
        cr_assert(i % 50 || is_pinned(buffer, block + i % 64, 64 - i % 64));
        FAILS(ag_pinned_free(gpu, block + 1), AG_ERROR_INVALID, "not pinned");
        OK(ag_pinned_free(gpu, block));
        FAILS(ag_pinned_free(gpu, block), AG_ERROR_INVALID, "not pinned");
    }
}

Test(multitudes, pinned_blocks_share_allocations_and_never_meet) {
    static unsigned char *blocks[MANY];
    static size_t bytes[MANY];
    int live = standin()->live;
    for (size_t round = 0; round < 5 * (size_t)MANY; round++) {
        size_t i = round < MANY ? round : random_below(MANY);
        OK(ag_pinned_free(gpu, blocks[i]));
        bytes[i] = (i % 200 ? 256 << random_below(6) : 64 << 10) + random_below(3) - 1;
        OK(ag_pinned_alloc(gpu, bytes[i], (void **)&blocks[i]));
        memset(blocks[i], (int)(i % 251), bytes[i]);
    }
    cr_assert_leq(standin()->live - live, MANY / 32);
    for (size_t i = 0; i < MANY; i++) {
        cr_assert(blocks[i][0] == i % 251 && memcmp(blocks[i], blocks[i] + 1, bytes[i] - 1) == 0,
                  "%zu", i);
        OK(ag_pinned_free(gpu, blocks[i]));
    }
    cr_assert_eq(standin()->live, live);
}

typedef struct {
    uint8_t *to;
} Pointer;
AG_DESCRIBE(Pointer, AG_FIELD(to));

Test(multitudes, adopted_buffers_that_overlap_are_found_until_the_last_is_gone) {
    static ag_buffer views[MANY];
    ag_kernel k =
        kernel_of(AG_PROGRAM(.source = "__global__ void k(Pointer p) {}", AG_TYPES(Pointer)), "k");
    void *memory;
    OK(ag_buffer_native(buffer_of(AG_U8, 10 * (uint64_t)MANY + 25, NULL), &memory, &(uint64_t){0}));
    for (size_t i = 0; i < MANY; i++) {
        OK(ag_buffer_adopt(gpu, AG_U8, 25, memory, 10 * i, &views[i]));
        cr_assert_eq(ag_address(views[i]), (char *)memory + 10 * i);
    }
    for (size_t i = 0; i < MANY; i++) {
        Pointer last = {(uint8_t *)memory + 10 * i + 9}; /* no later view has it */
        OK(AG_LAUNCH(k, ag_items(1), AG_VALUE(Pointer, &last)));
        OK(ag_buffer_destroy(views[i]));
        FAILS(AG_LAUNCH(k, ag_items(1), AG_VALUE(Pointer, &last)), AG_ERROR_ARGUMENT, "no live");
    }
}

static ag_queue queues[MANY];
static unsigned waits[MANY];

/* As another thread might, it destroys some queues while the context waits for them. */
static void note_wait(const void *stream) {
    static bool is_destroying;
    void *native = NULL;
    size_t i = 0;
    while (i < 100 && (!queues[i].id || ag_queue_native(queues[i], &native) || native != stream))
        i++;
    if (is_destroying || i == 100)
        return;
    waits[i]++;
    is_destroying = true;
    if (i % 3 == 0)
        OK(ag_queue_destroy(queues[i]));
    is_destroying = false;
}

Test(multitudes, a_context_waits_once_for_each_queue_even_while_some_go) {
    for (size_t i = 0; i < 100; i++)
        queues[i] = new_queue();
    standin()->on_wait = note_wait;
    OK(ag_context_wait(gpu));
    standin()->on_wait = NULL;
    for (size_t i = 0; i < 100; i++)
        cr_assert_eq(waits[i], 1, "queue %zu", i);
}

Test(multitudes, the_pool_shares_its_fences_among_buffers_and_still_reuses) {
    for (size_t i = 0; i < MANY; i++)
        queues[i] = new_queue();
    for (size_t i = 0; i < 10 * (size_t)MANY; i++)
        OK(ag_buffer_destroy(buffer_of(AG_U8, 1000, NULL)));
    cr_assert_leq(standin()->events_recorded, 100 * MANY);
    cr_assert_gt(pool_info().reuses, 9 * MANY);
}

/* Fields that share memory in pairs, with every third pair left out. */
Test(multitudes, a_mirror_with_a_part_for_each_of_many_fields) {
    static ag_field fields[MANY];
    static int32_t *host[MANY];
    static int32_t values[MANY];
    static const char *except[MANY + 1];
    for (size_t i = 0, left_out = 0; i < MANY; i++) {
        fields[i] = (ag_field){.name = formatted("f%zu", i),
                               .type = AG_POINTER_TO(AG_I32),
                               .offset = 8 * i,
                               .size = 8,
                               .counted_by = "1"};
        host[i] = &values[i / 2 * 2];
        values[i] = (int32_t)i;
        if (i / 2 % 3 == 0)
            except[left_out++] = fields[i].name;
    }
    const ag_struct wide = {.struct_size = sizeof wide,
                            .field_size = sizeof *fields,
                            .name = "Wide",
                            .size = sizeof host,
                            .alignment = 8,
                            .field_count = MANY,
                            .fields = fields};
    ag_buffer mirror;
    OK(ag_mirror_create(gpu, (ag_type)&wide, 1, host, &mirror));
    for (size_t i = 0; i < MANY; i++)
        values[i] = -values[i];
    OK(ag_mirror_push(mirror, host, except));
    memset(values, 0, sizeof values);
    OK(ag_mirror_pull(mirror, host, NULL));
    for (int32_t i = 0; i < MANY; i += 2)
        cr_assert_eq(values[i], i / 2 % 3 ? -i : i);
}

/* ---- The cache ------------------------------------------------------------------------------ */

/* Builds a new program in a process of its own, and tells whether that listed the folder. */
static bool a_miss_lists(void) {
    static int count;
    write_file("k.cu", formatted("__global__ void k(int *x) { *x = %d; }", ++count));
    const char *log =
        SUCCEEDS(
            "LD_LIBRARY_PATH='%s/lib/standin':$LD_LIBRARY_PATH ANYGPU_LOG=debug anygpu build k.cu 2>&1 | grep -e 'listing the' -e ^Built",
            build_folder())
            .out;
    CONTAINS(log, "Built");
    return strstr(log, "listing the cache") != NULL;
}

static ag_cache_info cache_info(void) {
    ag_cache_info info = {sizeof info};
    OK(ag_cache_inspect(&info));
    return info;
}

Test(multitudes, the_cache_is_listed_only_when_it_is_full_or_others_have_changed_it) {
    enter_folder();
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    setenv("ANYGPU_CACHE_SIZE", "1M", 1);
    cr_assert(a_miss_lists() && !a_miss_lists() && !a_miss_lists());
    SUCCEEDS(
        "cd cache && seq -f %%064g.anygpu 200 | xargs truncate -s 10K && touch -d yesterday 000000*");
    cr_assert(a_miss_lists());
    cr_assert(cache_info().bytes <= (1 << 20) / 10 * 9 + 9 && cache_info().bytes > 850000);
    cr_assert(!a_miss_lists() && !a_miss_lists());
    setenv("ANYGPU_CACHE_SIZE", formatted("%llu", (unsigned long long)cache_info().bytes + 100), 1);
    cr_assert(a_miss_lists() && cache_info().bytes < cache_info().max_bytes && !a_miss_lists());
    static const char *const harms[] = {"sed -i 's/tally 1/tally 0/' cache/.tally",
                                        "echo ruin >cache/.tally", "rm cache/.tally"};
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        SUCCEEDS("%s", harms[i]);
        cr_assert(a_miss_lists() && !a_miss_lists(), "%s", harms[i]);
    }
    OK(ag_cache_clear());
    cr_assert_str_empty(SUCCEEDS("ls -A cache").out);
    leave_folder();
}
