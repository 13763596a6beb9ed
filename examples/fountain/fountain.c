/* Bouncing balls whose state, scalars and arrays, is one host struct that a mirror carries to the
 * device and back. More balls join in each second. */
#include "example.h"
#include "kernel_files.h"
#include "state.h"

enum { SECONDS = 4, STEPS_PER_SECOND = 128 };

static void *resize(void *array, size_t count) {
    array = realloc(array, count * sizeof(float));
    if (!array) {
        fprintf(stderr, "out of host memory\n");
        exit(1);
    }
    return array;
}

static void add_balls(State *state, uint32_t more) {
    uint32_t count = state->count + more;
    float *springiness = resize((float *)state->springiness, count);
    state->height = resize(state->height, count);
    state->speed = resize(state->speed, count);
    state->springiness = springiness;
    for (uint32_t i = state->count; i < count; i++) {
        state->height[i] = 0;
        state->speed[i] = (float)(3 + i % 8);
        springiness[i] = 0.5F + (float)(i % 3) / 8;
    }
    state->count = count;
}

int main(int argc, char **argv) {
    uint32_t more = number_argument(argc, argv, 1, 1024, 1 << 24, "[BALLS PER SECOND]");
    ag_context gpu = open_device();
    ag_program program;
    ag_kernel advance;
    check(ag_program_build(gpu, AG_PROGRAM(AG_FILES(kernel_files), AG_TYPES(State)), &program));
    check(ag_kernel_get(program, "advance", &advance));

    State state = {.time_step = 1.0F / STEPS_PER_SECOND, .gravity = 10};
    ag_buffer mirror;
    check(ag_mirror_create(gpu, AG_TYPE(State), 1, &state, &mirror));
    for (int second = 0; second < SECONDS; second++) {
        add_balls(&state, more);
        check(ag_mirror_push(mirror, &state, NULL));
        for (int step = 0; step < STEPS_PER_SECOND; step++)
            check(AG_LAUNCH(advance, ag_items(state.count), mirror));
        check(ag_mirror_pull(mirror, &state, NULL));

        double sum = 0;
        for (uint32_t i = 0; i < state.count; i++)
            sum += state.height[i];
        printf("After %u steps: %u balls, %u bounces, a mean height of %.2f\n", state.steps,
               state.count, state.bounces, sum / state.count);
    }
    free(state.height);
    free(state.speed);
    free((float *)state.springiness);
    check(ag_context_destroy(gpu));
    return 0;
}
