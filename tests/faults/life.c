/* Fails each allocation and each driver call of a whole program's life in turn. The result is
 * always an error with a message, or else the right values; and nothing leaks. */
#include "base/os.h"
#include "cuda/standin.h"
#include "heap.h"
#include "support/support.h"

#include <malloc.h>
#include <stdlib.h>

typedef struct {
    int32_t count;
    int32_t *values;
} Row;
AG_DESCRIBE(Row, AG_FIELD(count), AG_COUNTED(AG_FIELD(values), count));

static const char *backend;
static long *opencl_calls_to_failure;

static const char source[] =
    "__device__ int step = 2; __global__ void k(Row *row, Row more) { if (!threadIdx.x && !blockIdx.x) row->values[1] += step * *more.values; }";

static ag_status replay_and_copy(ag_context context, ag_kernel kernel, ag_buffer mirror,
                                 ag_buffer buffer) {
    static char large[8 << 20];
    ag_graph graph;
    ag_grid grid = ag_items(1);
    ag_buffer staged;
    ag_queue queue;
    ag_status status;
    Row row = {1, ag_address(buffer)};
    (void)((status = ag_context_queue(context, &queue)) ||
           (status = ag_graph_create(context, &graph, &grid.queue)) ||
           (status = ag_queue_fill(grid.queue, buffer, 0, 1, &(int32_t){0})) ||
           (status = ag_queue_copy_box(grid.queue, buffer, (ag_strides){1, 2}, buffer,
                                       (ag_strides){0}, ag_2d(1, 2))) ||
           (status = AG_LAUNCH(kernel, grid, mirror, AG_VALUE(Row, &row))) ||
           (status = ag_graph_replay(graph, queue)) ||
           (status = AG_SET_ARGS(graph, 2, mirror, AG_VALUE(Row, &row))) ||
           (status = ag_graph_replay(graph, queue)) ||
           (status = ag_buffer_create(context, AG_BYTES, sizeof large, large, &staged)) ||
           (status = ag_buffer_read(staged, 0, sizeof large, large)));
    return status;
}

static ag_status share(ag_context context, ag_queue queue) {
    void *native_context;
    void *native_queue;
    void *memory;
    uint64_t offset;
    ag_context second = {0};
    ag_buffer buffer;
    ag_status status;
    (void)((status = ag_context_native(context, &native_context)) ||
           (status = ag_queue_native(queue, &native_queue)) ||
           (status = ag_buffer_create(context, AG_BYTES, 100000, NULL, &buffer)) ||
           (status = ag_buffer_native(buffer, &memory, &offset)) ||
           (status = ag_context_adopt(AG_CONTEXT(.backend = backend), native_context, native_queue,
                                      &second)) ||
           (status = ag_buffer_adopt(second, AG_I32, 1, memory, offset, &buffer)));
    OK(ag_context_destroy(second));
    return status;
}

static ag_status use_images(ag_context context, ag_queue queue) {
    const ag_region all = {{0}};
    float pixels[4 * 4] = {0};
    ag_image image;
    ag_graph graph;
    ag_queue recorder;
    ag_status status;
    (void)((status = ag_image_create(context, AG_IMAGE(AG_VECTOR(AG_F32, 4), ag_2d(2, 2)), pixels,
                                     &image)) ||
           (status = ag_graph_create(context, &graph, &recorder)) ||
           (status =
                ag_queue_fill_image(recorder, image, (ag_region){{1}}, (float[]){1, 2, 3, 4})) ||
           (status = ag_queue_copy_image(recorder, image, all, image, (ag_region){{1}})) ||
           (status = ag_graph_replay(graph, queue)) || (status = ag_queue_wait(queue)) ||
           (status = ag_image_read(image, pixels)));
    cr_assert(status || pixels[2] == 3);
    return status;
}

static ag_status live_in(ag_context context, int32_t values[2]) {
    Row row = {2, values};
    ag_program program;
    ag_kernel kernel;
    ag_buffer mirror;
    ag_buffer buffer;
    ag_buffer slice;
    ag_queue queue;
    ag_event event;
    ag_status status;
    void *pinned;
    bool failed =
        (status =
             ag_program_build(context, AG_PROGRAM(.source = source, AG_TYPES(Row)), &program)) ||
        (status = ag_kernel_get(program, "k", &kernel)) ||
        (status = ag_mirror_create(context, AG_TYPE(Row), 1, &row, &mirror)) ||
        (status = ag_buffer_create(context, AG_I32, 4, (int32_t[]){1, 2, 3, 4}, &buffer)) ||
        (status = ag_buffer_fill(buffer, 0, 1, &(int32_t){10})) ||
        (status = ag_buffer_copy(buffer, 1, buffer, 0, 3)) ||
        (status = ag_buffer_slice(buffer, 1, 2, NULL, &slice)) ||
        (status = ag_pinned_alloc(context, 64, &pinned)) ||
        (status = AG_LAUNCH(kernel, ag_items(1031), mirror,
                            AG_VALUE(Row, &(Row){1, ag_address(slice)}))) ||
        (status = ag_queue_create(context, &queue)) || (status = ag_event_record(queue, &event)) ||
        (status = ag_queue_await(queue, event)) ||
        (status = replay_and_copy(context, kernel, mirror, buffer)) ||
        (status = share(context, queue)) || (status = use_images(context, queue)) ||
        (status = ag_mirror_pull(mirror, &row, NULL));
    cr_assert(!failed || *ag_error_message());
    return status;
}

static ag_status live(void) {
    int32_t values[] = {0, 100};
    ag_context context;
    ag_status status = ag_context_create(
        AG_CONTEXT(.backend = backend, .device = "stand-in", .copy_threads = 2), &context);
    if (!status)
        status = live_in(context, values);
    OK(ag_context_destroy(context));
    /* The stand-in for CUDA runs no kernel. */
    cr_assert(status || values[1] == (equal(backend, "cuda") ? 100 : 120), "the value is %d",
              values[1]);
    return status;
}

/* Its programs are built beforehand, and have no failures of their own to add. */
static ag_status use_algorithms(void) {
    static int32_t many[20000];
    ag_buffer x = {0};
    ag_buffer sum = {0};
    ag_status status;
    (void)((status = ag_buffer_create(gpu, AG_I32, COUNT_OF(many), many, &x)) ||
           (status = ag_buffer_create(gpu, AG_U64, 1, NULL, &sum)) ||
           (status = ag_map(AG_MAP(.code = "x[i] = -(int)i", AG_WITH(x)))) ||
           (status = ag_sort(AG_SORT(.keys = x))) ||
           (status = ag_scan_exclusive(AG_FOLD(.input = x, .output = x, .op = AG_MAX))) ||
           (status = ag_reduce(AG_FOLD(.input = x, .output = sum, .op = AG_ARGMAX))) ||
           (status = ag_buffer_read(x, 0, 2, many)));
    cr_assert(status || (many[0] == INT32_MIN && many[1] == -19999));
    OK(ag_buffer_destroy(x));
    OK(ag_buffer_destroy(sum));
    return status;
}

static ag_status use_bundle(void) {
    const ag_bundle_desc *bundle = AG_BUNDLE("k.agb", AG_TYPES(Row));
    const ag_bundle_info *info = NULL;
    ag_context context = {0};
    ag_program program;
    ag_kernel kernel;
    ag_buffer x;
    ag_status status;
    (void)((status = ag_bundle_inspect(bundle, &info)) ||
           (status =
                ag_context_create(AG_CONTEXT(.backend = backend, .bundle = bundle), &context)) ||
           (status = ag_program_load(context, bundle, &program)) ||
           (status = ag_kernel_get(program, "k", &kernel)) ||
           (status = AG_LAUNCH(kernel, ag_items(1031), ag_arg_null(), AG_VALUE(Row, &(Row){0}))) ||
           (status = ag_program_load(context, bundle, &program)) ||
           (status = ag_buffer_create(context, AG_I32, 4, (int32_t[4]){0}, &x)) ||
           (status = ag_map(AG_MAP(.code = "x[i] = 1", AG_WITH(x)))));
    ag_bundle_info_free(info);
    OK(ag_context_destroy(context));
    return status;
}

static void fail_each(long *countdown, ag_status (*life)(void)) {
    long failures = 0;
    OK(life());
    heap_watch();
    size_t before = heap_live_blocks();
    for (long n = 1;; n++) {
        *countdown = n;
        failures += life() != AG_OK;
        cr_assert(heap_live_blocks() == before && !standin()->live && !standin()->pushed,
                  "failure %ld leaks", n);
        if (*countdown)
            break;
    }
    *countdown = 0;
    cr_assert_gt(failures, 20, "only %ld calls failed", failures);
}

static void use_cuda(void) {
    open_target();
    close_device();
    enter_folder();
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    backend = "cuda";
}

static void use_opencl(void) {
    const char *driver = formatted("%s/lib/amd/libamdocl64.so", build_folder());
    setenv("STANDIN_REAL", pocl_library(), 1);
    setenv("ANYGPU_OPENCL_DRIVERS", driver, 1);
    cr_assert(os_library_bind(os_library_open(driver, NULL), "standin_calls_to_failure",
                              &opencl_calls_to_failure));
    backend = "opencl";
}

Test(faults, each_allocation_on_cuda, .init = use_cuda, .fini = leave_folder) {
    fail_each(&allocations_to_failure, live);
}

Test(faults, each_driver_call_on_cuda, .init = use_cuda, .fini = leave_folder) {
    fail_each(&standin()->calls_to_failure, live);
}

static ag_status live_checked(void) {
    static const char store[] = "kernel void k(global int *x) { x[0] = 1; }";
    ag_context context;
    ag_program program;
    ag_kernel kernel;
    ag_buffer buffer;
    ag_graph graph;
    ag_queue queue;
    ag_grid grid = ag_groups(1, 1);
    ag_status status;
    (void)((status = ag_context_create(AG_CONTEXT(.backend = backend), &context)) ||
           (status = ag_program_build(context, AG_PROGRAM(.source = store), &program)) ||
           (status = ag_kernel_get(program, "k", &kernel)) ||
           (status = ag_buffer_create_on_host(context, AG_I32, 1, NULL, &buffer)) ||
           (status = AG_LAUNCH(kernel, grid, ag_address(buffer))) ||
           (status = ag_graph_create(context, &graph, &grid.queue)) ||
           (status = AG_LAUNCH(kernel, grid, buffer)) ||
           (status = ag_queue_fill_at(grid.queue, ag_address(buffer), 4, 0)) ||
           (status = ag_context_queue(context, &queue)) ||
           (status = ag_graph_replay(graph, queue)));
    OK(ag_context_destroy(context));
    return status;
}

Test(faults, each_allocation_and_driver_call_of_the_checked_mode, .init = use_cuda,
     .fini = leave_folder) {
    setenv("ANYGPU_CHECK", "1", 1);
    fail_each(&allocations_to_failure, live_checked);
    fail_each(&standin()->calls_to_failure, live_checked);
}

Test(faults, each_allocation_and_driver_call_of_a_bundle, .init = use_cuda, .fini = leave_folder) {
    OK(ag_context_create(AG_CONTEXT(.backend = backend), &gpu));
    ag_buffer x = zeros(AG_I32, 4);
    OK(ag_algorithms_record("calls.agb"));
    OK(ag_map(AG_MAP(.code = "x[i] = 1", AG_WITH(x))));
    OK(ag_algorithms_record(NULL));
    close_device();
    OK(ag_bundle_build(AG_RECIPE(AG_PROGRAM(.source = source, AG_TYPES(Row)),
                                 .algorithms = (const char *[]){"calls.agb", NULL},
                                 AG_TARGETS("sm_90"), .omits_source = true, .out = "k.agb"),
                       NULL));
    fail_each(&allocations_to_failure, use_bundle);
    fail_each(&standin()->calls_to_failure, use_bundle);
}

Test(faults, each_allocation_on_opencl, .init = use_opencl) {
    fail_each(&allocations_to_failure, live);
}

Test(faults, each_driver_call_on_opencl, .init = use_opencl) {
    fail_each(opencl_calls_to_failure, live);
}

Test(faults, each_allocation_and_driver_call_of_the_algorithms, .init = use_opencl) {
    OK(ag_context_create(AG_CONTEXT(.backend = backend, .device = "stand-in"), &gpu));
    OK(ag_pool_limit(gpu, 0));
    fail_each(&allocations_to_failure, use_algorithms);
    fail_each(opencl_calls_to_failure, use_algorithms);
    close_device();
}

Test(faults, a_million_cycles_hold_memory_flat, .init = use_cuda, .fini = leave_folder) {
    size_t early = 0;
    OK(ag_context_create(AG_CONTEXT(.backend = "cuda"), &gpu));
    ag_kernel kernel = kernel_of(AG_PROGRAM(.source = source, AG_TYPES(Row)), "k");
    for (int cycle = 0; cycle < 1000000; cycle++) {
        ag_buffer buffer;
        if (ag_buffer_create(gpu, AG_I32, 1 + cycle % 64, NULL, &buffer) ||
            AG_LAUNCH(kernel, ag_items(1), ag_arg_null(),
                      AG_VALUE(Row, &(Row){1, ag_address(buffer)})) ||
            ag_buffer_destroy(buffer))
            cr_assert_fail("%s", ag_error_message());
        early = cycle == 1000 ? mallinfo2().uordblks : early;
    }
    cr_assert_lt(mallinfo2().uordblks, early + 65536);
    close_device();
}
