/* Array algorithms on a struct of our own: a bounding box, a filter and a depth sort. */
#include "example.h"

typedef struct {
    float position[3], depth, life;
    uint32_t id;
} Particle;
AG_DESCRIBE(Particle, AG_FIELD(position), AG_FIELD(depth), AG_FIELD(life), AG_FIELD(id));

typedef struct {
    float low[3], high[3];
} Box;
AG_DESCRIBE(Box, AG_FIELD(low), AG_FIELD(high));

static ag_buffer scatter(ag_context gpu, uint32_t count) {
    ag_buffer all;
    check(ag_buffer_create(gpu, AG_TYPE(Particle), count, NULL, &all));
    check(ag_map(AG_MAP(
            .preamble = "#include <anygpu/philox.h>", AG_WITH(all),
            .code =
                "uint4 r = ag_philox((uint4)((uint)i, 0, 0, 0), (uint2)(1, 2));\n"
                "Particle p = {{ag_uniform(r.x), 2 * ag_uniform(r.y), 4 * ag_uniform(r.z)}, 0, ag_uniform(r.w), i};\n"
                "all[i] = p;")));
    return all;
}

static Box bounding_box(ag_context gpu, ag_buffer particles) {
    ag_buffer result;
    Box box;
    check(ag_buffer_create(gpu, AG_TYPE(Box), 1, NULL, &result));
    check(ag_reduce(AG_FOLD(
            .input = particles, .output = result,
            .map =
                "Box box; for (int k = 0; k < 3; k++) box.low[k] = box.high[k] = x.position[k]; return box;",
            .combine = "for (int k = 0; k < 3; k++) {\n"
                       "    a.low[k] = fmin(a.low[k], b.low[k]);\n"
                       "    a.high[k] = fmax(a.high[k], b.high[k]);\n"
                       "}\n"
                       "return a;")));
    check(ag_buffer_read(result, 0, 1, &box));
    return box;
}

static ag_buffer those_alive(ag_context gpu, ag_buffer particles, uint64_t *count) {
    const float least = 0.75F;
    ag_buffer room;
    ag_buffer selected;
    ag_buffer alive;
    check(ag_buffer_create(gpu, AG_TYPE(Particle), *count, NULL, &room));
    check(ag_buffer_create(gpu, AG_U64, 1, NULL, &selected));
    check(ag_select(AG_SELECT(.input = particles, .output = room, .count = selected,
                              .where = "x.life >= least", AG_WITH(least))));
    check(ag_buffer_read(selected, 0, 1, count));
    check(ag_buffer_slice(room, 0, *count, NULL, &alive));
    return alive;
}

int main(int argc, char **argv) {
    uint64_t count = number_argument(argc, argv, 1, 1000000, 100000000, "[PARTICLES]");
    ag_context gpu = open_device();
    ag_buffer all = scatter(gpu, (uint32_t)count);
    Box box = bounding_box(gpu, all);
    printf("The box is from (%.2f, %.2f, %.2f) to (%.2f, %.2f, %.2f)\n", box.low[0], box.low[1],
           box.low[2], box.high[0], box.high[1], box.high[2]);

    ag_buffer alive = those_alive(gpu, all, &count);
    const float eye = box.high[2] + 1;
    check(
        ag_map(AG_MAP(.code = "alive[i].depth = eye - alive[i].position[2]", AG_WITH(alive, eye))));
    check(ag_sort(AG_SORT(.keys = alive, .field = "depth", .descending = true)));
    printf("%zu are alive\n", (size_t)count);
    for (uint64_t end = 0; end < 2 && count; end++) {
        Particle particle;
        check(ag_buffer_read(alive, end * (count - 1), 1, &particle));
        printf("The %s is number %u, at a depth of %.3f\n", end ? "nearest" : "farthest",
               particle.id, particle.depth);
    }
    check(ag_context_destroy(gpu));
    return 0;
}
