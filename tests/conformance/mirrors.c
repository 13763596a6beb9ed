#include "support/support.h"

static void open_for_mirrors(void) {
    open_device();
    if (!device->has_addressable_buffers)
        cr_skip_test("the device has no addressable buffers");
}

TestSuite(mirrors, .init = open_for_mirrors, .fini = close_device);

typedef struct {
    int32_t x, y;
} Size;
AG_DESCRIBE(Size, AG_FIELD(x), AG_FIELD(y));

typedef struct {
    Size size;
    float *now, *next;
    const float *gain;
    const char *name; /* is not described */
    int32_t steps;
} World;
AG_DESCRIBE(World, AG_STRUCT(size, Size), AG_COUNTED(AG_FIELD(now), size.x *size.y),
            AG_COUNTED(AG_FIELD(next), size.x *size.y), AG_COUNTED(AG_FIELD(gain), size.x),
            AG_FIELD(steps));

typedef struct Tree {
    int32_t sum;
    uint8_t child_count;
    struct Tree *children, *parent;
} Tree;
AG_DESCRIBE(Tree, AG_FIELD(sum), AG_FIELD(child_count),
            AG_COUNTED(AG_POINTER(children, Tree), child_count),
            AG_COUNTED(AG_POINTER(parent, Tree), 1));

static ag_buffer mirror_of(ag_type type, uint64_t count, const void *host) {
    ag_buffer mirror;
    OK(ag_mirror_create(gpu, type, count, host, &mirror));
    return mirror;
}

static ag_kernel world_kernel(ag_language language, const char *body) {
    return kernel_of(
        in_language(language,
                    AG_PROGRAM(.source = formatted(
                                   "KERNEL void k(GLOBAL World *w) { int i = ITEM; %s }", body),
                               AG_TYPES(World))),
        "k");
}

static const char advance[] =
    "w->next[i] = w->now[i] * w->gain[i % w->size.x]; if (!i) w->steps++;";

Test(mirrors, carry_scalars_and_arrays_that_change_size) {
    enum { MOST = 100000 };
    static float now[MOST];
    static float next[MOST];
    static const float gain[] = {2, 3}; /* in read-only memory */
    EACH_LANGUAGE(language) {
        ag_kernel k = world_kernel(language, advance);
        World world = {{2, 0}, NULL, NULL, gain, "first", 10};
        ag_buffer mirror = mirror_of(AG_TYPE(World), 1, &world);
        static const int32_t heights[] = {2, MOST / 2, 20000, 0, 3};
        for (size_t round = 0; round < COUNT_OF(heights); round++) {
            int32_t count = 2 * heights[round];
            for (int32_t i = 0; i < MOST; i++) {
                now[i] = (float)(i + round);
                next[i] = -1;
            }
            world = (World){{2, heights[round]}, now, next, gain, "first", world.steps};
            OK(ag_mirror_push(mirror, &world, NULL));
            world.name = "second";
            OK(AG_LAUNCH(k, ag_items(count), mirror));
            OK(ag_mirror_pull(mirror, &world, NULL));
            for (int32_t i = 0; i < MOST; i++)
                if (next[i] != (i < count ? now[i] * gain[i % 2] : -1))
                    cr_assert_fail("round %zu, element %d", round, i);
        }
        cr_assert(world.steps == 14 && world.now == now && world.next == next &&
                  equal(world.name, "second"));
        OK(ag_buffer_destroy(mirror));
    }
}

Test(mirrors, fields_that_are_left_out_stay_as_they_are) {
    float now[] = {1, 2};
    float next[] = {0, 0};
    float gain[] = {10, 100};
    World world = {{2, 1}, now, next, gain};
    ag_kernel k = world_kernel(AG_LANGUAGE_OPENCL_C, advance);
    ag_buffer mirror = mirror_of(AG_TYPE(World), 1, &world);
    OK(AG_LAUNCH(k, ag_items(2), mirror));
    now[1] = 3;
    world.gain = (float *)8; /* It is not followed. */
    OK(ag_mirror_push(mirror, &world, AG_EXCEPT("gain", "steps")));
    OK(AG_LAUNCH(k, ag_items(2), mirror));
    now[0] = -1;
    OK(ag_mirror_pull(mirror, &world, AG_EXCEPT("now", "steps")));
    cr_assert(now[0] == -1 && next[0] == 10 && next[1] == 300 && world.steps == 0);
    OK(ag_mirror_pull(mirror, &world, NULL));
    cr_assert(now[0] == 1 && world.steps == 2);

    FAILS(ag_mirror_push(mirror, &world, AG_EXCEPT("gian")), AG_ERROR_NAME, "'gian'",
          "size, now, next, gain, steps");
    float longer[2][3] = {0};
    World wider = {{3, 1}, longer[0], longer[1]};
    FAILS(ag_mirror_push(mirror, &wider, AG_EXCEPT("gain")), AG_ERROR_RANGE, "World.gain",
          "3 elements");
    OK(ag_mirror_pull(mirror, &world, NULL));
    cr_assert(world.size.x == 2 && next[1] == 300);
}

Test(mirrors, a_kernel_may_swap_arrays_and_shorten_them) {
    float now[] = {1, 2};
    float next[] = {3, 4};
    World world = {{1, 2}, now, next};
    ag_buffer mirror = mirror_of(AG_TYPE(World), 1, &world);
    ag_kernel swap =
        world_kernel(AG_LANGUAGE_CUDA_C, "float *old = w->now; w->now = w->next; w->next = old;");
    OK(AG_LAUNCH(swap, ag_items(1), mirror));
    OK(ag_mirror_pull(mirror, &world, AG_EXCEPT("next")));
    cr_assert(world.now == now && now[0] == 3 && now[1] == 4);
    now[0] = 5;
    OK(ag_mirror_push(mirror, &world, AG_EXCEPT("next")));
    OK(AG_LAUNCH(world_kernel(AG_LANGUAGE_OPENCL_C, "w->size.y = 1;"), ag_items(1), mirror));
    OK(ag_mirror_pull(mirror, &world, NULL));
    cr_assert(world.size.y == 1 && now[0] == 5 && next[0] == 1 && next[1] == 4);
}

Test(mirrors, a_pull_writes_nothing_if_an_array_has_outgrown_the_hosts) {
    float now[] = {1, 2};
    float next[] = {3, 4};
    World world = {{1, 2}, now, next};
    ag_buffer mirror = mirror_of(AG_TYPE(World), 1, &world);
    OK(AG_LAUNCH(world_kernel(AG_LANGUAGE_OPENCL_C, "w->now[0] = w->steps = 9;"), ag_items(1),
                 mirror));
    world.size.y = 1;
    FAILS(ag_mirror_pull(mirror, &world, NULL), AG_ERROR_RANGE,
          "World.now counts 2 elements on the device, but only 1");
    world = (World){{1, 2}, now, NULL};
    FAILS(ag_mirror_pull(mirror, &world, NULL), AG_ERROR_RANGE, "World.next is null on the host");
    world.next = now;
    FAILS(ag_mirror_pull(mirror, &world, NULL), AG_ERROR_RANGE, "shares memory");
    cr_assert(now[0] == 1 && world.steps == 0);
}

Test(mirrors, arrays_that_overlap_on_the_host_do_so_on_the_device) {
    float all[] = {1, 2, 3};
    World world = {{1, 2}, all, all + 1};
    ag_buffer mirror = mirror_of(AG_TYPE(World), 1, &world);
    OK(AG_LAUNCH(
        world_kernel(AG_LANGUAGE_OPENCL_C,
                     "w->now[1] = 20; w->steps = w->next - w->now; w->next[1] += w->next[0];"),
        ag_items(1), mirror));
    OK(ag_mirror_pull(mirror, &world, NULL));
    cr_assert(all[1] == 20 && all[2] == 23 && world.steps == 1);
    FAILS(ag_mirror_push(mirror, &world, AG_EXCEPT("now")), AG_ERROR_ARGUMENT,
          "World.next shares memory");
}

Test(mirrors, follow_a_tree_with_links_back_to_its_root) {
    enum { NODES = 40000 };
    static Tree nodes[NODES];
    EACH_LANGUAGE(language) {
        for (int i = 0; i < NODES; i++) {
            int first = 3 * i + 1;
            nodes[i] = (Tree){i, first + 3 <= NODES ? 3 : 0, first < NODES ? &nodes[first] : NULL,
                              i ? &nodes[(i - 1) / 3] : NULL};
        }
        ag_buffer mirror = mirror_of(AG_TYPE(Tree), 1, nodes);
        OK(AG_LAUNCH(
            kernel_of(
                in_language(
                    language,
                    AG_PROGRAM(
                        AG_TYPES(Tree),
                        .source =
                            "KERNEL void k(GLOBAL Tree *t) { while (t->child_count) t = t->children + 2; for (; t->parent; t = t->parent) t->parent->sum = t->sum + 1; }")),
                "k"),
            ag_items(1), mirror));
        OK(ag_mirror_pull(mirror, nodes, NULL));
        /* The last children are 3, 12, 39 and so on, to 29523 at a depth of nine. */
        cr_assert(nodes[0].sum == 29523 + 9 && nodes[12].sum == 29523 + 7 && nodes[13].sum == 13 &&
                  nodes[12].parent == &nodes[3]);
    }
}

typedef struct {
    int64_t length;
    int16_t *values;
    int16_t *shared; /* has no count */
} Line;
AG_DESCRIBE(Line, AG_FIELD(length), AG_COUNTED(AG_FIELD(values), length), AG_FIELD(shared));

Test(mirrors, may_be_an_array_whose_uncounted_pointers_are_the_devices) {
    int16_t first[] = {1, 2, 3};
    int16_t second[] = {4};
    ag_buffer shared;
    ag_buffer mirror;
    OK(ag_buffer_create_addressable(gpu, AG_I16, 1, &(int16_t){100}, &shared));
    Line lines[] = {{3, first, ag_address(shared)}, {0, second}, {1, second, ag_address(shared)}};
    OK(ag_mirror_create(gpu, AG_TYPE(Line), 3, NULL, &mirror));
    HOLDS(mirror, int64_t, 0, 0, 0);
    OK(ag_mirror_push(mirror, lines, NULL));
    OK(AG_LAUNCH(
        kernel_of(
            AG_PROGRAM(
                AG_TYPES(Line),
                .source =
                    "kernel void k(global Line *l) { l += get_global_id(0); for (int i = 0; i < l->length; i++) l->values[i] += *l->shared; }"),
            "k"),
        ag_items(3), mirror));
    OK(ag_mirror_pull(mirror, lines, NULL));
    cr_assert(first[2] == 103 && second[0] == 104 && lines[2].shared == ag_address(shared));

    FAILS(ag_mirror_create(gpu, AG_TYPE(Line), 1, &(Line){1, first, second}, &mirror),
          AG_ERROR_ARGUMENT, "Line.shared", "AG_COUNTED");
    FAILS(ag_mirror_create(gpu, AG_TYPE(Line), 1, &(Line){1, ag_address(shared)}, &mirror),
          AG_ERROR_ARGUMENT, "Line.values", "must be a host pointer");
    FAILS(ag_mirror_create(gpu, AG_TYPE(Line), 1, &(Line){-1, first}, &mirror), AG_ERROR_RANGE,
          "'length'", "negative");
    FAILS(ag_mirror_push(shared, lines, NULL), AG_ERROR_INVALID, "ag_mirror_create");
}

Test(mirrors, the_kernel_must_not_write_what_a_pull_would_skip) {
    FAILS(
        try_build(AG_PROGRAM(
            AG_TYPES(World),
            .source =
                "typedef struct { Size size; float *now, *next, *gain; long name; int steps; } World; kernel void k(global World *w) {}")),
        AG_ERROR_LAYOUT, "World.gain is const f32*");
}
