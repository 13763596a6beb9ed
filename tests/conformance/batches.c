/* When launches are gathered into batches, and that nothing but their speed shows it. */
#include "base/os.h"
#include "cuda/api.h"
#include "support/mixing.h"

#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* No batch ends with a burst of this length, so its last launches are held. */
enum { BURST = 203 };

static void open_for_mixing(void) {
    OPEN_FOR_MIXING();
}

TestSuite(batches, .init = open_for_mixing, .fini = close_device);

static void reopen_with(size_t batch) {
    close_device();
    OK(ag_context_create(AG_CONTEXT(.batch = batch), &gpu));
    OK(ag_context_device(gpu, &device));
}

static void skip_unless_gathering(void) {
    if (!is_gathering_expected())
        cr_skip_test("launches are gathered only on CUDA, with two CPUs or more");
}

static void expect_no_gathering(Pair *pair) {
    ag_batch_info before = batch_info();
    cr_assert_not(before.is_on);
    burst(pair, equal(device->backend, "cuda") ? 1000 : 20);
    check_pair(pair);
    cr_assert_eq(batch_info().commands, before.commands);
}

Test(batches, the_descriptor_or_the_variable_turns_them_off) {
    cr_assert(batch_info().is_on || !is_gathering_expected());
    reopen_with(AG_BATCH_OFF);
    expect_no_gathering(new_pair(false));
    setenv("ANYGPU_BATCH", "0", 1);
    reopen_with(AG_BATCH_ALWAYS);
    expect_no_gathering(new_pair(false));
}

Test(batches, bad_settings_are_refused) {
    ag_context other;
    FAILS(ag_context_create(AG_CONTEXT(.batch = 3), &other), AG_ERROR_INVALID, "batch is 3");
    setenv("ANYGPU_BATCH", "off", 1);
    FAILS(ag_context_create(NULL, &other), AG_ERROR_INVALID, "ANYGPU_BATCH is 'off'");
    FAILS(ag_batch_inspect(gpu, &(ag_batch_info){0}), AG_ERROR_INVALID, "struct_size");
    FAILS(ag_queue_flush((ag_queue){0}), AG_ERROR_HANDLE, "queue");
}

/* ---- With no further call ------------------------------------------------------------------- */

/* The device may be writing the words meanwhile. */
__attribute__((no_sanitize("thread"))) static bool shows(const volatile uint32_t *words,
                                                         const uint32_t *expected) {
    size_t same = 0;
    while (same < MIX_WORDS && words[same] == expected[same])
        same++;
    return same == MIX_WORDS;
}

static bool comes_to_show(const uint32_t *words, const uint32_t *expected) {
    for (double limit = os_seconds() + 20; !shows(words, expected); os_nap(100e-6))
        if (os_seconds() > limit)
            return false;
    return true;
}

Test(batches, the_end_of_a_burst_goes_out_by_itself) {
    skip_unless_gathering();
    Pair *pair = new_pair(true);
    const uint32_t *words[] = {ag_address(pair->buffers[0]), ag_address(pair->buffers[1])};
    for (size_t extra = 0; extra < 70; extra += 3) {
        burst_until_gathered(pair, BURST + extra);
        for (size_t i = 0; i < COUNT_OF(words); i++)
            cr_assert(comes_to_show(words[i], expected_of(pair, i)));
    }
}

Test(batches, so_does_a_read_into_pinned_memory) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    uint32_t *words = NULL;
    ag_queue queue = default_queue();
    OK(ag_pinned_alloc(gpu, MIX_WORDS * sizeof *words, (void **)&words));
    for (int round = 0; round < 8; round++) {
        burst_until_gathered(pair, BURST);
        OK(ag_queue_read(queue, pair->buffers[0], 0, MIX_WORDS, words));
        cr_assert(comes_to_show(words, expected_of(pair, 0)));
    }
}

/* ---- Destruction, faults and processes ------------------------------------------------------ */

Test(batches, a_program_may_go_while_its_launches_are_held) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    for (int round = 0; round < 2; round++) {
        burst_until_gathered(pair, BURST);
        OK(ag_program_destroy(pair->mixers.program));
        cr_assert_eq(batch_info().graphs_kept, 0);
        check_pair(pair);
        pair->mixers = build_mixers();
    }
}

Test(batches, a_refused_launch_leaves_those_around_it_alone) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    burst_until_gathered(pair, BURST);
    FAILS(AG_LAUNCH(pair->mixers.kernels[0], ag_items(1), pair->buffers[0]), AG_ERROR_ARGUMENT,
          "mix0");
    burst(pair, BURST);
    check_pair(pair);
}

#ifndef ON_STANDIN
Test(batches, a_fault_in_one_loses_the_device_and_names_the_kernel) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    burst_until_gathered(pair, BURST);
    OK(AG_LAUNCH(pair->mixers.kernels[0], ag_groups(MIX_WORDS / 32, 32), ag_arg_null(),
                 pair->buffers[0], MIX_WORDS, 0));
    ag_status status = try_burst(pair, 5000);
    FAILS(status ? status : ag_context_wait(gpu), AG_ERROR_DEVICE_LOST, "ILLEGAL_ADDRESS",
          "since the last wait: mix0");
}

/* The first kernel ends only once the host has made all its calls, or after some seconds. */
Test(batches, no_launch_waits_for_the_device) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    ag_kernel gate = kernel_from(
        "__global__ void k(volatile int *flags) { long long start = clock64(); while (!flags[0] && clock64() - start < 10000000000) {} flags[1] = flags[0]; }");
    ag_buffer flags;
    OK(ag_buffer_create_on_host(gpu, AG_I32, 2, (int32_t[2]){0}, &flags));
    burst(pair, 1);
    for (int round = 0; round < 4; round++) {
        volatile int32_t *opened = ag_address(flags);
        *opened = 0;
        OK(AG_LAUNCH(gate, ag_groups(1, 1), flags));
        burst(pair, 600);
        *opened = 1;
        HOLDS(flags, int32_t, 1, 1);
    }
    cr_assert_gt(batch_info().commands, 0);
    check_pair(pair);
}

/* The work-items that pad a grid end without waiting for the kernel before. */
Test(batches, launches_over_a_padded_grid_keep_their_order) {
    enum { ITEMS = 1031, LAUNCHES = 4000 };
    skip_unless_gathering();
    ag_kernel kernel = kernel_from(
        "kernel void k(global uint *to, global const uint *from, uint s) { uint i = get_global_id(0); to[i] = to[i] * 3 + from[(i + s) % get_global_size(0)] + s; }");
    ag_buffer buffers[] = {zeros(AG_U32, ITEMS), zeros(AG_U32, ITEMS)};
    uint32_t expected[2][ITEMS] = {{0}};
    uint32_t got[ITEMS];
    for (uint32_t s = 0; s < LAUNCHES; s++)
        OK(AG_LAUNCH(kernel, ag_items(ITEMS), buffers[s % 2], buffers[1 - s % 2], s));
    for (uint32_t s = 0; s < LAUNCHES; s++)
        for (uint32_t i = 0; i < ITEMS; i++)
            expected[s % 2][i] = expected[s % 2][i] * 3 + expected[1 - s % 2][(i + s) % ITEMS] + s;
    OK(ag_buffer_read(buffers[1], 0, ITEMS, got));
    cr_assert_arr_eq(got, expected[1], sizeof got);
}

Test(batches, arguments_of_any_size_and_kernels_in_clusters_keep_their_order_and_errors) {
    enum { WORDS = 700, LAUNCHES = 3000 };
    skip_unless_gathering();
    if (strcmp(device->architecture, "sm_9") < 0 && strlen(device->architecture) == 5)
        cr_skip_test("clusters need sm_90");
    const ag_program_desc *desc = AG_PROGRAM(
            .source =
                "struct Large { unsigned words[700]; };\n"
                "__global__ void small(unsigned *x, unsigned s) { *x = *x * 3 + s; }\n"
                "__global__ void large(unsigned *x, Large l) { *x = *x * 3 + l.words[699]; }\n"
                "__global__ void __cluster_dims__(2) paired(unsigned *x, unsigned s) { if (!blockIdx.x) *x = *x * 3 + s; }");
    ag_kernel small = kernel_of(desc, "small");
    ag_kernel large = kernel_of(desc, "large");
    ag_kernel paired = kernel_of(desc, "paired");
    ag_buffer x = zeros(AG_U32, 1);
    uint32_t words[WORDS] = {0};
    uint32_t expected = 0;
    for (uint32_t i = 0; i < LAUNCHES; expected = expected * 3 + i++) {
        words[WORDS - 1] = i;
        OK(i % 50 == 20  ? AG_LAUNCH(large, ag_groups(1, 1), x, ag_arg_bytes(words, sizeof words))
           : i % 50 > 40 ? AG_LAUNCH(paired, ag_groups(2, 1), x, i)
                         : AG_LAUNCH(small, ag_groups(1, 1), x, i));
    }
    FAILS(AG_LAUNCH(paired, ag_groups(3, 1), x, 0), AG_ERROR_DRIVER, "paired");
    HOLDS(x, uint32_t, expected);
}
#endif

static int childs_status;

/* It runs after the library's own handlers, and keeps the test runner's from running twice. */
static void end_child(void) {
    if (childs_status)
        _exit(childs_status);
}

Test(batches, a_forked_child_is_refused_and_its_exit_harms_nothing) {
    skip_unless_gathering();
    cr_assert_eq(atexit(end_child), 0);
    Pair *pair = new_pair(false);
    int status = 0;
    burst_until_gathered(pair, BURST);
    pid_t child = fork();
    if (!child) {
        childs_status = try_burst(pair, 1) == AG_ERROR_FORKED ? 42 : 1;
        exit(0);
    }
    cr_assert_eq(waitpid(child, &status, 0), child);
    cr_assert(WIFEXITED(status) && WEXITSTATUS(status) == 42);
    burst_until_gathered(pair, BURST);
    check_pair(pair);
}

/* ---- Native objects ------------------------------------------------------------------------- */

enum { WAYS_OUT = 5 };

static ag_status reach_out(const Pair *pair, int way, ag_queue queue, ag_event event) {
    void *native = NULL;
    switch (way) {
    case 0: return ag_context_native(gpu, &native);
    case 1: return ag_queue_native(queue, &native);
    case 2: return ag_event_native(event, &native);
    case 3: return ag_kernel_native(pair->mixers.kernels[0], &native);
    default: return ag_buffer_native(pair->buffers[0], &native, &(uint64_t){0});
    }
}

Test(batches, a_native_handle_ends_them) {
    skip_unless_gathering();
    for (int way = 0; way < WAYS_OUT; way++) {
        reopen_with(AG_BATCH_AUTO);
        Pair *pair = new_pair(false);
        ag_queue other = new_queue();
        ag_event event = event_on(other);
        burst_until_gathered(pair, BURST);
        OK(reach_out(pair, way, other, event));
        expect_no_gathering(pair);
    }
}

Test(batches, an_adopted_context_has_them_only_if_it_asks) {
    skip_unless_gathering();
    ag_context owner = gpu;
    void *native = NULL;
    OK(ag_context_native(owner, &native));
    OK(ag_context_adopt(AG_CONTEXT(.backend = "cuda"), native, NULL, &gpu));
    expect_no_gathering(new_pair(false));
    close_device();
    OK(ag_context_adopt(AG_CONTEXT(.backend = "cuda", .batch = AG_BATCH_ALWAYS), native, NULL,
                        &gpu));
    Pair *pair = new_pair(false);
    OK(ag_context_native(gpu, &native));
    burst_until_gathered(pair, BURST);
    check_pair(pair);
    close_device();
    gpu = owner;
}

/* ---- Addresses in native code --------------------------------------------------------------- */

/* The application's own use of the driver, with no handle from the library. */
static struct {
    CUresult (*retain)(CUcontext *context, CUdevice device);
    CUresult (*release)(CUdevice device);
    CUresult (*push)(CUcontext context);
    CUresult (*pop)(CUcontext *context);
    CUresult (*wait)(void);
    CUresult (*read)(void *host, CUdeviceptr address, size_t bytes, CUstream stream);
} own;

static void enter_driver(void) {
    void *library = os_library_open("libcuda.so.1", NULL);
    CUcontext context = NULL;
    cr_assert(os_library_bind(library, "cuDevicePrimaryCtxRetain", &own.retain) &&
              os_library_bind(library, "cuDevicePrimaryCtxRelease_v2", &own.release) &&
              os_library_bind(library, "cuCtxPushCurrent_v2", &own.push) &&
              os_library_bind(library, "cuCtxPopCurrent_v2", &own.pop) &&
              os_library_bind(library, "cuCtxSynchronize", &own.wait) &&
              os_library_bind(library, "cuMemcpyDtoHAsync_v2", &own.read));
    cr_assert(!own.retain(&context, (CUdevice)device->index) && !own.push(context));
}

static void leave_driver(void) {
    cr_assert(!own.pop(&(CUcontext){NULL}) && !own.release((CUdevice)device->index));
}

/* `address` is that of the first buffer. */
static void check_natively(Pair *pair, const void *address) {
    CUstream legacy_stream = (CUstream)1;
    uint32_t got[MIX_WORDS];
    enter_driver();
    cr_assert(!own.wait() && !own.read(got, (uintptr_t)address, sizeof got, legacy_stream) &&
              !own.wait());
    leave_driver();
    cr_assert_arr_eq(got, expected_of(pair, 0), sizeof got);
}

Test(batches, an_address_that_never_comes_back_pauses_them_while_its_buffer_lives) {
    skip_unless_gathering();
    for (int round = 0; round < 4; round++) {
        Pair *pair = new_pair(false);
        burst_until_gathered(pair, BURST);
        const void *address = ag_address(pair->buffers[0]);
        check_natively(pair, address);
        expect_no_gathering(pair);
        OK(ag_buffer_destroy(pair->buffers[0]));
    }
}

Test(batches, an_address_for_the_librarys_own_kernels_keeps_them) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    for (size_t i = 0; i < COUNT_OF(pair->buffers); i++) {
        OK(AG_LAUNCH(pair->mixers.kernels[0], ag_groups(1, 32), ag_address(pair->buffers[i]),
                     ag_arg_null(), 0, 0));
        cr_assert(batch_info().is_on && ag_address(pair->buffers[i]) && batch_info().is_on);
    }
    burst_until_gathered(pair, BURST);
    check_pair(pair);
}

/* An address that the library has seen again. */
static const void *explained_address(const Pair *pair) {
    const void *address = ag_address(pair->buffers[0]);
    OK(ag_address_read(gpu, address, sizeof(uint32_t), &(uint32_t){0}));
    return address;
}

Test(batches, but_not_in_a_thread_that_calls_the_driver_or_once_such_a_thread_took_it) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    const void *address = explained_address(pair);
    burst_until_gathered(pair, BURST);
    enter_driver();
    burst(pair, 1);
    check_natively(pair, address);
    expect_no_gathering(pair);
    leave_driver();
    burst_until_gathered(pair, BURST);
    enter_driver();
    check_natively(pair, explained_address(pair));
    leave_driver();
    expect_no_gathering(pair);
}

Test(batches, a_thread_that_calls_the_driver_has_them_with_no_address_or_if_it_asks) {
    skip_unless_gathering();
    enter_driver();
    burst_until_gathered(new_pair(false), BURST);
    reopen_with(AG_BATCH_ALWAYS);
    Pair *pair = new_pair(false);
    const void *address = ag_address(pair->buffers[0]);
    burst_until_gathered(pair, BURST);
    OK(ag_queue_flush(default_queue()));
    check_natively(pair, address);
    leave_driver();
}

Test(batches, the_applications_own_wait_covers_a_read_into_pinned_memory) {
    enum { STEPS = 60 };
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    uint32_t *words = NULL;
    OK(ag_pinned_alloc(gpu, MIX_WORDS * sizeof *words, (void **)&words));
    enter_driver();
    for (int round = 0; round < 40; round++) {
        for (int step = 0; step < STEPS + round; step++) {
            burst(pair, 4);
            OK(ag_queue_read(default_queue(), pair->buffers[0], 0, MIX_WORDS, words));
        }
        cr_assert(!own.wait());
        uint32_t last = words[MIX_WORDS - 1]; /* at once, since the model takes a while */
        cr_assert_eq(last, expected_of(pair, 0)[MIX_WORDS - 1]);
    }
    leave_driver();
}

#ifndef ON_STANDIN
Test(batches, their_graphs_leave_a_capture_of_the_applications_whole) {
    enum { GLOBAL_MODE = 0 };
    skip_unless_gathering();
    CUresult (*begin)(CUstream stream, unsigned mode) = NULL;
    CUresult (*end)(CUstream stream, CUgraph * graph) = NULL;
    CUresult (*create)(CUstream * stream, unsigned flags) = NULL;
    void *library = os_library_open("libcuda.so.1", NULL);
    cr_assert(os_library_bind(library, "cuStreamBeginCapture_v2", &begin) &&
              os_library_bind(library, "cuStreamEndCapture", &end) &&
              os_library_bind(library, "cuStreamCreate", &create));
    Pair *pair = new_pair(false);
    CUstream stream = NULL;
    burst(pair, 1);
    enter_driver();
    cr_assert(!create(&stream, CU_STREAM_NON_BLOCKING) && !begin(stream, GLOBAL_MODE));
    for (int round = 0; round < 100 && !batch_info().commands; round++)
        burst(pair, BURST);
    cr_assert_eq(end(stream, &(CUgraph){NULL}), CUDA_SUCCESS);
    leave_driver();
    cr_assert_gt(batch_info().commands, 0);
    check_pair(pair);
}
#endif

/* ---- What they cost ------------------------------------------------------------------------- */

static bool add_if_ours(const char *folder, void *found) {
    Text name = {.arena = &scratch};
    bool is_ours = !os_read_file(formatted("%s/comm", folder), 64, &name) &&
                   equal(text_string(&name), "anygpu-batch\n");
    if (is_ours)
        *(const char **)found = formatted("%s", folder);
    return is_ours;
}

/* The thread's folder in /proc, or null. */
static const char *find_thread(void) {
    const char *folder = NULL;
    os_find("/proc/self/task", "*", add_if_ours, (void *)&folder);
    return folder;
}

/* Its state and its counts of context switches. */
static const char *activity_of(const char *thread) {
    const char *status = read_file(formatted("%s/status", thread)).data;
    const char *switches = strstr(status, "voluntary_ctxt");
    return formatted("%.8s %s", strstr(status, "State:"), switches ? switches : "");
}

Test(batches, their_thread_starts_on_first_need_sleeps_when_idle_and_ends_with_the_context) {
    skip_unless_gathering();
    Pair *pair = new_pair(false);
    for (int i = 0; i < 200; i++) {
        burst(pair, 1);
        OK(ag_context_wait(gpu));
    }
    cr_assert(!find_thread() && !batch_info().graphs_made);
    burst_until_gathered(pair, BURST);
    const char *thread = find_thread();
    cr_assert_not_null(thread);
    bool sleeps = false;
    for (int tries = 0; tries < 100 && !sleeps; tries++) {
        const char *before = activity_of(thread);
        os_nap(0.2);
        sleeps = starts_with(before, "State:\tS") && equal(before, activity_of(thread));
    }
    cr_assert(sleeps);
    burst_until_gathered(pair, BURST);
    check_pair(pair);
    reopen_with(AG_BATCH_AUTO);
    for (int tries = 0; tries < 100 && find_thread(); tries++)
        os_nap(0.01);
    cr_assert_null(find_thread());
}

/* Each size of group needs graphs of its own. */
Test(batches, the_cache_of_graphs_is_bounded) {
    enum { MOST_KEPT = 128 };
    skip_unless_gathering();
    ag_kernel kernel = kernel_from("kernel void k() {}");
    double limit = os_seconds() + 120;
    for (uint64_t round = 0; batch_info().graphs_made < MOST_KEPT + 20; round++) {
        ag_grid grid = ag_groups(1, 1 + round % 512);
        for (int i = 0; i < 1500; i++)
            OK(AG_LAUNCH(kernel, grid));
        OK(ag_context_wait(gpu));
        cr_assert_leq(batch_info().graphs_kept, MOST_KEPT);
        cr_assert_lt(os_seconds(), limit);
    }
}
