#include "support/support.h"

#include <stdlib.h>

ag_kernel slow_kernel(void) {
    return kernel_from(
        "kernel void k(global uint *x, int steps) { uint v = *x; for (int i = 0; i < steps; i++) v = v * v + 12345 + i; *x = v; }");
}

uint32_t slow_result(uint32_t v) {
    for (uint32_t i = 0; i < SLOW_STEPS; i++)
        v = v * v + 12345 + i;
    return v;
}

ag_queue new_queue(void) {
    ag_queue queue;
    OK(ag_queue_create(gpu, &queue));
    return queue;
}

ag_queue default_queue(void) {
    ag_queue queue;
    OK(ag_context_queue(gpu, &queue));
    return queue;
}

ag_event event_on(ag_queue queue) {
    ag_event event;
    OK(ag_event_record(queue, &event));
    return event;
}

ag_pool_info pool_info(void) {
    ag_pool_info info = {sizeof info};
    OK(ag_pool_inspect(gpu, &info));
    return info;
}

unsigned char *random_bytes(size_t count) {
    unsigned char *bytes = arena_alloc(&scratch, count + sizeof(uint64_t));
    for (size_t i = 0; i < count; i += sizeof(uint64_t))
        memcpy(bytes + i, &(uint64_t){random_word()}, sizeof(uint64_t));
    return bytes;
}

Sizes edge_sizes(void) {
    bool is_small = getenv("ANYGPU_TEST_SMALL") != NULL;
    Sizes sizes = {5,
                   {0, 1, 2, 31, 97},
                   is_small                        ? 17011
                   : device->type == AG_DEVICE_GPU ? 20000003
                                                   : 400009};
    for (uint64_t edge = 64; edge < sizes.most && edge < 1 << 16; edge *= is_small ? 8 : 2)
        for (uint64_t i = 0; i < (is_small ? 3 : 9); i++)
            sizes.items[sizes.count++] = edge * (uint64_t[]){4, 5, 6}[i / 3] / 4 + i % 3 - 1;
    sizes.items[sizes.count++] = sizes.most;
    for (size_t i = 0; i < sizes.count; i++)
        cr_assert_leq(sizes.items[i], sizes.most);
    return sizes;
}
