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
