/* A collapsing star cluster, as an array of structs. It reports how well energy is conserved. */
#include "bodies.h"
#include "example.h"
#include "kernel_files.h"

#include <math.h>

#define TILE 128
#define QUOTED(x) #x
#define DEFINE(name) #name "=" QUOTED(name)

static const char usage[] = "[BODIES [STEPS]]";
static const float time_step = 0.002F;
static const double tolerated_drift = 1e-3;

/* From -1 to 1. */
static float uniform(uint64_t *state) {
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (float)(*state >> 40) / (1 << 23) - 1;
}

static double square(const float v[3]) {
    return (double)v[0] * v[0] + (double)v[1] * v[1] + (double)v[2] * v[2];
}

/* A slowly turning ball of total mass 1. */
static void make_cluster(Body *bodies, uint32_t count) {
    uint64_t state = 1;
    for (Body *body = bodies; body < bodies + count; body++) {
        do {
            for (int axis = 0; axis < 3; axis++)
                body->position[axis] = uniform(&state);
        } while (square(body->position) > 1);
        body->velocity[0] = -0.5F * body->position[1];
        body->velocity[1] = 0.5F * body->position[0];
        body->mass = 1 / (float)count;
    }
}

static double energy(const Body *bodies, Physics physics) {
    double total = 0;
    for (const Body *a = bodies; a < bodies + physics.count; a++) {
        total += 0.5 * a->mass * square(a->velocity);
        for (const Body *b = bodies; b < a; b++) {
            float offset[3] = {a->position[0] - b->position[0], a->position[1] - b->position[1],
                               a->position[2] - b->position[2]};
            total -= (double)a->mass * b->mass /
                     sqrt(square(offset) + (double)physics.softening * physics.softening);
        }
    }
    return total;
}

static double mean_radius(const Body *bodies, uint32_t count) {
    double sum = 0;
    for (uint32_t i = 0; i < count; i++)
        sum += sqrt(square(bodies[i].position));
    return sum / count;
}

/* Returns the device's time. */
static double simulate(ag_context gpu, Body *host, Physics physics, uint32_t steps) {
    ag_buffer bodies;
    ag_program program;
    ag_kernel kick;
    ag_kernel drift;
    check(ag_buffer_create(gpu, AG_TYPE(Body), physics.count, host, &bodies));
    check(ag_program_build(
        gpu, AG_PROGRAM(AG_FILES(kernel_files), AG_TYPES(Body, Physics), AG_DEFINES(DEFINE(TILE))),
        &program));
    check(ag_kernel_get(program, "kick", &kick));
    check(ag_kernel_get(program, "drift", &drift));

    ag_grid tiles = ag_groups(ag_groups_for(physics.count, TILE), TILE);
    ag_event start = mark(gpu);
    check(AG_LAUNCH(kick, tiles, bodies, AG_VALUE(Physics, &physics), time_step / 2));
    for (uint32_t step = 1; step <= steps; step++) {
        check(AG_LAUNCH(drift, ag_items(physics.count), bodies, time_step));
        check(AG_LAUNCH(kick, tiles, bodies, AG_VALUE(Physics, &physics),
                        step < steps ? time_step : time_step / 2));
    }
    double seconds;
    check(ag_event_elapsed(start, mark(gpu), &seconds));
    check(ag_buffer_read(bodies, 0, physics.count, host));
    return seconds;
}

int main(int argc, char **argv) {
    Physics physics = {number_argument(argc, argv, 1, 2000, 1 << 20, usage), 0.05F};
    uint32_t steps = number_argument(argc, argv, 2, 200, 1 << 30, usage);
    Body *bodies = allocate(physics.count, sizeof(Body));
    make_cluster(bodies, physics.count);
    double energy_before = energy(bodies, physics);
    double radius_before = mean_radius(bodies, physics.count);

    ag_context gpu = open_device();
    double seconds = simulate(gpu, bodies, physics, steps);
    check(ag_context_destroy(gpu));

    double energy_after = energy(bodies, physics);
    double drift = fabs(energy_after / energy_before - 1);
    printf("%u bodies, %u steps, %.3f s\n", physics.count, steps, seconds);
    printf("Mean radius: %.3f to %.3f\n", radius_before, mean_radius(bodies, physics.count));
    printf("Energy: %.6f to %.6f, drift %.1e\n", energy_before, energy_after, drift);
    free(bodies);
    if (drift <= tolerated_drift)
        return 0;
    fprintf(stderr, "The drift is above %g.\n", tolerated_drift);
    return 1;
}
