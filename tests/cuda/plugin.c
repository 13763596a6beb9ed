/* What the CUDA plugin asks of the driver. */
#include "cuda/api.h"
#include "cuda/standin.h"
#include "lang/lang.h"
#include "support/support.h"

#include <stdlib.h>

static void close_and_count(void) {
    close_device();
    cr_assert(standin()->live == 0 && standin()->pushed == 0, "%d objects and %d pushes remain",
              standin()->live, standin()->pushed);
}

TestSuite(plugin, .init = open_standin, .fini = close_and_count);

#define PARAMETER(launch, index, T) (*(const T *)(const void *)(launch)->values[index])

static void fail_next(const char *function, unsigned result) {
    standin()->failing = function;
    standin()->failure = result;
}

typedef struct {
    char tag;
    double weight;
} Item;
AG_DESCRIBE(Item, AG_FIELD(tag), AG_FIELD(weight));

Test(plugin, a_graph_is_the_drivers_and_new_arguments_do_not_rebuild_it) {
    ag_kernel k = kernel_from("extern \"C\" __global__ void k(int *x, int n) {}");
    ag_buffer x = zeros(AG_I32, 2);
    ag_graph graph;
    ag_grid grid = ag_groups(1, 32);
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    for (int32_t round = 0; round < 3; round++) {
        OK(ag_graph_seek(graph, 0));
        OK(ag_queue_fill(grid.queue, x, 0, 2, &(int32_t){round / 2 + 1}));
        grid.shared_bytes = (uint64_t)round * 60000;
        OK(AG_LAUNCH(k, grid, x, round));
        OK(ag_graph_replay(graph, default_queue()));
        cr_assert_eq(PARAMETER(&standin()->launches[round], 1, int32_t), round);
        cr_assert_eq(standin()->graphs_made, round / 2 + 1);
    }
    OK(AG_SET_ARGS(graph, 1, x, 9));
    OK(ag_graph_replay(graph, default_queue()));
    cr_assert(PARAMETER(&standin()->launches[3], 1, int32_t) == 9 && standin()->graphs_made == 2);
    HOLDS(x, int32_t, 2, 2);
}

/* The count for a graph of a fill and two launches, where only the last can have one. */
static int early_starts(const char *source, uint64_t items) {
    ag_kernel k = kernel_from(source);
    ag_buffer x = zeros(AG_I32, items);
    ag_graph graph;
    ag_grid grid = ag_items(items);
    standin()->early_starts = 0;
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    OK(ag_queue_fill(grid.queue, x, 0, 1, &(int32_t){1}));
    OK(AG_LAUNCH(k, grid, x, x));
    OK(AG_LAUNCH(k, grid, x, x));
    OK(ag_graph_replay(graph, default_queue()));
    return standin()->early_starts;
}

Test(plugin, a_graph_starts_a_kernel_early_only_if_all_its_loads_come_after_its_wait) {
    static const struct {
        int early_starts;
        const char *source;
    } cases[] = {
        {1, "kernel void k(global int *x, global int *y) {}"},
        {1, "kernel void k(global int *x, global const int *y) { x[get_global_id(0)] += *y; }"},
        {1,
         "kernel void k(global int *x, global int *y) { x[get_local_id(0)] = get_local_size(1); }"},
        {1, "__global__ void k(int *x, const int *y) { x[blockIdx.x] += *y; }"},
        {1, "__global__ void j(int *x) { *x = __ldg(x + 1); }\n"
            "__global__ void k(int *x, int *y) { *x = *y; }\n"
            "__global__ void l(int *x) { *x = __ldg(x + 1); }"},
        {0, "kernel void k(global int *restrict x, global const int *restrict y) { *x = *y; }"},
        {0, "constant int t[] = {3, 1, 4, 1, 5};\n"
            "kernel void k(global int *x, global int *y) { *x = t[*y]; }"},
        {0, "__global__ void j(int *x) {}\n__global__ void k(int *x, int *y) { *x = __ldg(y); }"},
        {0, "__constant__ int c; __global__ void k(int *x, int *y) { *x = c; }"},
        {0, "__device__ __noinline__ int f(int *y) { return __ldg(y); }\n"
            "__global__ void k(int *x, int *y) { *x = f(y); }"}};
    enter_folder();
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    /* The second round comes from the cache, and has a grid that no block size divides. */
    for (size_t round = 0; round < 2; round++)
        for (size_t i = 0; i < COUNT_OF(cases); i++)
            cr_expect_eq(early_starts(cases[i].source, round ? 1031 : 1), cases[i].early_starts,
                         "%s", cases[i].source);
    SUCCEEDS("ls cache/*.anygpu");
    leave_folder();
}

/* Records 11 launches from the graph's start, and counts the new nodes that stand by. */
static int standing_by(ag_kernel kernel, ag_graph graph, ag_queue recorder, uint64_t blocks) {
    ag_grid grid = ag_groups(blocks, 32);
    grid.queue = recorder;
    standin()->standing_by = 0;
    OK(ag_graph_seek(graph, 0));
    for (int i = 0; i < 11; i++)
        OK(AG_LAUNCH(kernel, grid));
    OK(ag_graph_replay(graph, default_queue()));
    return standin()->standing_by;
}

Test(plugin, kernels_stand_by_on_at_most_half_of_the_multiprocessors) {
    static const struct {
        uint64_t blocks;
        int standing_by;
    } cases[] = {{67, 0}, {66, 5}, {1, 10}, {16, 8}};
    ag_kernel k = kernel_from("__global__ void k() {}");
    ag_graph graph;
    ag_queue recorder;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(ag_graph_create(gpu, &graph, &recorder));
        cr_assert_eq(standing_by(k, graph, recorder, cases[i].blocks), cases[i].standing_by);
    }
    /* A smaller grid keeps the graph. A larger one has it made again, once and for all. */
    int made = standin()->graphs_made;
    standing_by(k, graph, recorder, 15);
    cr_assert_eq(standin()->graphs_made, made);
    cr_assert_eq(standing_by(k, graph, recorder, 17), 0);
    standing_by(k, graph, recorder, 1000);
    cr_assert_eq(standin()->graphs_made, made + 1);
}

Test(plugin, a_graph_starts_no_kernel_early_before_sm_90) {
    close_device();
    setenv("STANDIN_SM", "86", 1);
    open_device();
    cr_assert_eq(early_starts("kernel void k(global int *x, global int *y) {}", 1), 0);
    cr_assert_eq(early_starts("__global__ void k(int *x, int *y) {}", 1), 0);
}

Test(plugin, only_a_kernel_that_waits_for_its_grid_is_launched_cooperatively) {
    ag_program program;
    ag_kernel kernels[4];
    ag_status status = ag_program_build(
        gpu,
        AG_PROGRAM(
                .source =
                    "#include <cooperative_groups.h>\nusing namespace cooperative_groups;\n"
                    "__device__ __noinline__ int wait(int n) { this_grid().sync(); return n; } __device__ __noinline__ void outer(int *o) { *o = wait(*o); }\n"
                    "__global__ void k0(int *o) { printf(\"%d\", o[this_grid().thread_rank()]); }\n__global__ void k1(int *o) { this_grid().sync(); }\n"
                    "__global__ void k2(int *o) { this_thread_block().sync(); }\n__global__ void k3(int *o) { outer(o); }"),
        &program);
    if (status && strstr(ag_error_message(), "was not found beside NVRTC"))
        cr_skip_test("this NVRTC has no headers beside it");
    OK(status);
    for (size_t i = 0; i < COUNT_OF(kernels); i++) {
        OK(ag_kernel_get(program, formatted("k%zu", i), &kernels[i]));
        OK(AG_LAUNCH(kernels[i], ag_groups(4, 32), ag_arg_null()));
        cr_assert_eq(standin()->launches[i].is_cooperative, i % 2, "k%zu", i);
    }
    FAILS(AG_LAUNCH(kernels[1], ag_groups(529, 512), ag_arg_null()), AG_ERROR_GRID, "cooperative",
          "528 blocks of 512 threads fit");
    ag_graph graph;
    ag_grid grid = ag_groups(4, 32);
    OK(ag_graph_create(gpu, &graph, &grid.queue));
    OK(AG_LAUNCH(kernels[1], grid, ag_arg_null()));
    OK(ag_graph_replay(graph, default_queue()));
    cr_assert(standin()->launch_count == 5 && standin()->launches[4].is_cooperative);
}

/* A variant is another module, with its own copy of each variable. */
Test(plugin, a_prime_count_gets_no_variant_with_other_variables) {
    static const struct {
        bool has_variant;
        const char *declaration, *variable;
    } cases[] = {
        {true,
         "__device__ const int step = 1; __device__ int &n(int *x) { static const int i = 0; return x[i * step]; }",
         "n(x)"},
        {false, "__device__ int n(0);", "n"},
        {false, "namespace a { static __device__ int m, n[2] = {1, 2}; }", "a::n[0]"},
        {false, "template <class T> __device__ T n;", "n<int>"},
        {false, "struct C { __device__ static int &n() { static int value; return value; } };",
         "C::n()"},
        {false, "__device__ int &n() { static const int *p; static int value; return value; }",
         "n()"},
        {false, "const int one = 1; __device__ int n(one);", "n"},
        {false, "__device__ struct { int n; } s;", "s.n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        OK(AG_LAUNCH(kernel_from(formatted("%s __global__ void k(int *x) { atomicAdd(&%s, *x); }",
                                           cases[i].declaration, cases[i].variable)),
                     ag_items(100003), ag_arg_null()));
        cr_expect_eq(standin()->launches[i].block[0] > 1, cases[i].has_variant, "%s",
                     cases[i].declaration);
    }
}

Test(plugin, nor_does_one_in_opencl_c) {
    static const char *const heads[] = {
        "typedef int T; struct S { int m; }; constant T n = 1; enum { E };", "global int n;",
        "int *constant p = 0; int n[1];"};
    for (size_t i = 0; i < COUNT_OF(heads); i++) {
        OK(AG_LAUNCH(
            kernel_from(formatted(
                "%s kernel void k(global int *x) { *x = get_local_id(0) + sizeof n; }", heads[i])),
            ag_items(100003), ag_arg_null()));
        cr_expect_eq(standin()->launches[i].block[0] > 1, i == 0, "%s", heads[i]);
    }
}

/* An ungrouped variant is told of its extra work-items through the shared bytes. */
Test(plugin, a_recorded_or_traced_launch_reaches_the_driver_as_a_plain_one_does) {
    static const char *const sources[] = {
        "__global__ void k(int *x) { x[blockIdx.x] = 1; }",
        "kernel void k(global int *x) { x[get_global_id(0)] = 1; }"};
    enter_folder();
    for (size_t round = 0; round < 2; round++) {
        for (size_t i = 0; i < COUNT_OF(sources); i++) {
            ag_kernel k = kernel_from(sources[i]);
            ag_graph graph;
            ag_grid grid = ag_items(1031);
            OK(AG_LAUNCH(k, grid, ag_arg_null()));
            OK(ag_graph_create(gpu, &graph, &grid.queue));
            OK(AG_LAUNCH(k, grid, ag_arg_null()));
            OK(ag_graph_replay(graph, default_queue()));
        }
        close_device();
        setenv("ANYGPU_TRACE", "trace.json", 1);
        open_device();
    }
    cr_assert(standin()->launch_count == 8 && standin()->launches[0].shared_bytes > 0);
    for (size_t i = 0; i < 8; i++) {
        const StandinLaunch *got = &standin()->launches[i];
        const StandinLaunch *plain = &standin()->launches[i & 2];
        cr_assert(got->shared_bytes == plain->shared_bytes && got->grid[0] == plain->grid[0] &&
                      got->block[0] == plain->block[0] &&
                      memcmp(got->values, plain->values, sizeof got->values) == 0,
                  "launch %zu", i);
    }
    leave_folder();
}

Test(plugin, a_call_that_finds_no_memory_succeeds_once_the_pool_is_empty) {
    static const char *const calls[] = {"cuMemAlloc_v2", "cuModuleLoadData", "cuLaunchKernel"};
    OK(ag_pool_limit(gpu, 1 << 20));
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        OK(ag_buffer_destroy(buffer_of(AG_BYTES, 1 << 20, NULL)));
        fail_next(calls[i], CUDA_ERROR_OUT_OF_MEMORY);
        OK(AG_LAUNCH(kernel_from("__global__ void k(int *x) {}"), ag_items(1),
                     buffer_of(AG_I32, 1024, NULL)));
        cr_assert(!standin()->failing && !pool_info().idle_bytes &&
                  standin()->launch_count == i + 1);
    }
}

Test(plugin, describes_the_device) {
    cr_assert(device->type == AG_DEVICE_GPU && device->compute_units == 132 &&
              device->sub_group_width == 32);
    cr_assert(device->max_local_bytes == 232448 && device->max_group[2] == 64 &&
              device->max_groups[1] == 65535);
    cr_assert_str_eq(device->pci_address, "0000:1a:00.0");
    cr_assert_str_eq(device->driver, "CUDA 13.0");
}

Test(plugin, passes_cuda_cs_arguments_as_the_cubin_lays_them_out) {
    ag_kernel k = kernel_of(
        AG_PROGRAM(.source =
                       "__global__ void k(short a, float *x, Item item, float3 v, int *none) {}",
                   AG_TYPES(Item)),
        "k");
    ag_buffer slice;
    OK(ag_buffer_slice(zeros(AG_F32, 8), 3, 2, NULL, &slice));
    OK(AG_LAUNCH(k, AG_GRID(.groups = ag_3d(5, 6, 7), .group = ag_2d(8, 4), .shared_bytes = 100),
                 -2, slice, AG_VALUE(Item, &(Item){'t', 2.5}),
                 ag_arg_value(AG_VECTOR(AG_F32, 3), (float[]){1, 2, 3}), ag_arg_null()));
    const StandinLaunch *launch = standin()->launches;
    cr_assert_arr_eq(launch->sizes, ((size_t[]){2, 8, 16, 12, 8, 0}), 6 * sizeof(size_t));
    cr_assert(PARAMETER(launch, 0, int16_t) == -2 &&
              PARAMETER(launch, 1, uintptr_t) == (uintptr_t)standin()->last_allocation + 12);
    cr_assert(PARAMETER(launch, 2, Item).weight == 2.5 && PARAMETER(launch, 3, float) == 1 &&
              PARAMETER(launch, 4, uintptr_t) == 0);
    cr_assert(launch->grid[0] == 5 && launch->grid[2] == 7 && launch->block[1] == 4 &&
              launch->block[2] == 1 && launch->shared_bytes == 100);
}

Test(plugin, gives_opencl_c_its_local_offsets_and_its_grid) {
    ag_kernel k = kernel_from(
        "kernel void k(local char *a, local double16 *b, global int *x) { *x = get_local_id(0); }");
    OK(AG_LAUNCH(k, AG_GRID(.items = ag_1d(960), .offset = ag_1d(7)), ag_arg_local(5),
                 ag_arg_local(100000), zeros(AG_I32, 1)));
    const StandinLaunch *launch = standin()->launches;
    const HiddenGrid *grid = &PARAMETER(launch, 3, HiddenGrid);
    cr_assert(launch->parameter_count == 4 && launch->sizes[3] == sizeof(HiddenGrid));
    cr_assert(PARAMETER(launch, 0, uint32_t) == 0 && PARAMETER(launch, 1, uint32_t) == 128);
    cr_assert(launch->shared_bytes == 100128 && standin()->shared_opt_in == 100128);
    cr_assert(launch->block[0] == 192 && launch->grid[0] == 5 && grid->first_item[0] == 7 &&
              grid->groups[0] == 5 && grid->dims == 1);
}

Test(plugin, rounds_a_prime_count_up_for_a_kernel_that_cannot_tell) {
    OK(AG_LAUNCH(kernel_from("kernel void k(global int *x) { x[get_global_id(0)] = 1; }"),
                 ag_items(1009), ag_arg_null()));
    const StandinLaunch *launch = standin()->launches;
    cr_assert(launch->block[0] == 256 && launch->grid[0] == 4 &&
              PARAMETER(launch, 1, HiddenGrid).items[0] == 1009);
}

Test(plugin, pads_only_the_last_part_of_a_grid) {
    OK(AG_LAUNCH(kernel_from("kernel void k(global int *x) { x[get_global_id(1)] = 1; }"),
                 AG_GRID(.items = ag_2d(1, 65537 * 256 + 3)), ag_arg_null()));
    const HiddenGrid *first = &PARAMETER(&standin()->launches[0], 1, HiddenGrid);
    const HiddenGrid *last = &PARAMETER(&standin()->launches[1], 1, HiddenGrid);
    cr_assert(standin()->launch_count == 2 && standin()->launches[1].grid[1] == 3);
    cr_assert(first->whole_groups >= 1 && last->whole_groups == 0);
    cr_assert(last->edge_group[0] >= 1 && last->edge_group[1] == 2 && last->edge_items[1] == 3);
}

Test(plugin, splits_opencl_c_past_the_grid_limit_and_refuses_cuda_c) {
    ag_grid tall = AG_GRID(.groups = ag_2d(3, 70000), .group = ag_2d(1, 2));
    FAILS(AG_LAUNCH(kernel_from("__global__ void k() {}"), tall), AG_ERROR_GRID, "70000 groups",
          "limit is 65535");
    OK(AG_LAUNCH(kernel_from("kernel void k(global int *x) { *x = get_group_id(1); }"), tall,
                 zeros(AG_I32, 1)));
    const StandinLaunch *second = &standin()->launches[1];
    const HiddenGrid *grid = &PARAMETER(second, 1, HiddenGrid);
    cr_assert(standin()->launch_count == 2 && standin()->launches->grid[1] == 65535 &&
              second->grid[1] == 4465);
    cr_assert(grid->first_group[1] == 65535 && grid->first_item[1] == 131070 &&
              grid->groups[1] == 70000);
}

Test(plugin, refuses_a_group_past_the_kernels_own_limit) {
    ag_kernel k = kernel_from("kernel void k() {}");
    FAILS(AG_LAUNCH(k, ag_groups(1, 1024)), AG_ERROR_GRID, "limit is 768");
    OK(AG_LAUNCH(k, ag_groups(0, 768)));
    cr_assert_eq(standin()->launch_count, 0);
}

Test(plugin, makes_the_context_current_for_a_driver_that_needs_it) {
    ag_kernel k = kernel_from("kernel void k() {}");
    OK(AG_LAUNCH(k, ag_items(1)));
    standin()->is_old_driver = true;
    OK(AG_LAUNCH(k, ag_items(1)));
    cr_assert(standin()->launch_count == 2 && !standin()->launches[0].had_context &&
              standin()->launches[1].had_context);
}

Test(plugin, queues_are_streams_and_events_give_seconds) {
    ag_kernel k = kernel_from("kernel void k() {}");
    ag_queue queue;
    ag_event start;
    ag_event end;
    double seconds;
    bool complete = true;
    OK(ag_queue_create(gpu, &queue));
    OK(ag_event_record(queue, &start));
    OK(AG_LAUNCH(k, AG_GRID(.items = ag_1d(1), .queue = queue)));
    OK(AG_LAUNCH(k, ag_items(1)));
    OK(ag_event_record(queue, &end));
    OK(ag_queue_await(queue, start));
    fail_next("cuEventQuery", CUDA_ERROR_NOT_READY);
    OK(ag_event_poll(end, &complete));
    OK(ag_event_elapsed(start, end, &seconds));
    cr_assert(!complete && seconds == 0.002 &&
              standin()->launches[0].stream != standin()->launches[1].stream);
}

Test(plugin, a_fault_is_kept_and_the_context_can_still_be_destroyed) {
    const char *source = "kernel void earlier() {} kernel void guilty() {}";
    ag_kernel guilty = kernel_of(AG_PROGRAM(.source = source), "guilty");
    OK(AG_LAUNCH(kernel_of(AG_PROGRAM(.source = source), "earlier"), ag_items(1)));
    ag_buffer buffer = zeros(AG_I32, 1);
    OK(AG_LAUNCH(guilty, ag_items(1)));
    fail_next("cuStreamSynchronize", CUDA_ERROR_ILLEGAL_ADDRESS);
    FAILS(ag_buffer_read(buffer, 0, 1, &(int32_t){0}), AG_ERROR_DEVICE_LOST,
          "CUDA_ERROR_ILLEGAL_ADDRESS");
    FAILS(AG_LAUNCH(guilty, ag_items(1)), AG_ERROR_DEVICE_LOST, "CUDA_ERROR_ILLEGAL_ADDRESS",
          "since the last wait: guilty");
    cr_assert(!strstr(ag_error_message(), "earlier") && standin()->launch_count == 2);
}

static ag_status whole_program(void) {
    ag_context context;
    ag_buffer buffer;
    ag_program program;
    ag_kernel k;
    ag_queue queue;
    ag_event event;
    void *pinned;
    ag_status status = ag_context_create(NULL, &context);
    status = status ? status : ag_buffer_create(context, AG_I32, 1, &(int32_t){1}, &buffer);
    status = status ? status : ag_pinned_alloc(context, 4, &pinned);
    status =
        status ? status
               : ag_program_build(context, AG_PROGRAM(.source = "kernel void k(global int *x) {}"),
                                  &program);
    status = status ? status : ag_kernel_get(program, "k", &k);
    status = status ? status : AG_LAUNCH(k, ag_items(1), buffer);
    status = status ? status : ag_context_queue(context, &queue);
    status = status ? status : ag_event_record(queue, &event);
    OK(ag_context_destroy(context));
    return status;
}

Test(plugin, a_failed_driver_call_is_named_and_leaks_nothing) {
    static const char *const calls[] = {"cuDevicePrimaryCtxRetain",
                                        "cuStreamCreate",
                                        "cuMemAlloc_v2",
                                        "cuMemcpyHtoDAsync_v2",
                                        "cuMemHostAlloc",
                                        "cuModuleLoadData",
                                        "cuModuleGetFunction",
                                        "cuFuncGetAttribute",
                                        "cuLaunchKernel",
                                        "cuEventCreate",
                                        "cuEventRecord"};
    int live = standin()->live;
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        fail_next(calls[i], 999);
        FAILS(whole_program(), AG_ERROR_DRIVER, formatted("%.10s", calls[i]), "as the test asked");
        cr_assert_eq(standin()->live, live, "after %s", calls[i]);
    }
    OK(whole_program());
}
