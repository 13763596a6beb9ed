/* The algorithms as an AMD card would get them. */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>

static void set_up(void) {
    clear_choice();
    enter_folder();
    setenv("STANDIN_REAL", pocl_library(), 1);
    setenv("STANDIN_MODE", "gpu waves", 1);
    setenv("ANYGPU_OPENCL_DRIVERS", formatted("%s/lib/amd/libamdocl64.so", build_folder()), 1);
    setenv("ANYGPU_BACKEND", "opencl", 1);
}

TestSuite(algorithms, .init = set_up, .fini = leave_folder);

typedef struct {
    float low[3], high[3];
} Box;
AG_DESCRIBE(Box, AG_FIELD(low), AG_FIELD(high));

/* With no elements, each is built and not run. Returns the log, which has their sources. */
static const char *build_on_the_stand_in(void) {
    static const char join[] =
        "for (int k = 0; k < 3; k++) { a.low[k] = fmin(a.low[k], b.low[k]); a.high[k] = fmax(a.high[k], b.high[k]); } return a;";
    open_device();
    cr_assert(device->sub_group_width == 64 && device->type == AG_DEVICE_GPU);
    ag_buffer x = zeros(AG_F32, 0);
    ag_buffer wide = zeros(AG_I64, 0);
    ag_buffer boxes = zeros(AG_TYPE(Box), 0);
    ag_buffer count = zeros(AG_U64, 1);
    cr_assert_not_null(freopen("log", "w", stderr));
    setenv("ANYGPU_LOG", "debug", 1);
    OK(ag_map(AG_MAP(.code = "x[i] *= 2", AG_WITH(x))));
    OK(ag_reduce(AG_FOLD(.input = x, .output = zeros(AG_F32, 1), .op = AG_SUM)));
    OK(ag_reduce(AG_FOLD(.input = x, .output = count, .op = AG_ARGMIN)));
    OK(ag_reduce(AG_FOLD(.input = boxes, .output = zeros(AG_TYPE(Box), 1), .combine = join,
                         .initial = &(Box){{0}})));
    OK(ag_scan_inclusive(AG_FOLD(.input = x, .output = x, .op = AG_SUM)));
    OK(ag_scan_exclusive(AG_FOLD(.input = boxes, .output = boxes, .op = AG_MAX)));
    OK(ag_select(AG_SELECT(.input = x, .output = x, .count = count, .where = "x > 0")));
    OK(ag_sort(AG_SORT(.keys = x)));
    OK(ag_sort(AG_SORT(.keys = wide, .values = x)));
    OK(ag_sort(AG_SORT(.keys = boxes, .field = "low[2]")));
    unsetenv("ANYGPU_LOG");
    fflush(stderr);
    close_device();
    return read_file("log").data;
}

static size_t check_kernels(const char *target, const char *source) {
    ag_program program;
    const ag_program_info *info;
    OK(ag_program_build(gpu, AG_PROGRAM(.source = source, AG_TYPES(Box)), &program));
    OK(ag_program_inspect(program, &info));
    cr_expect(!strstr(info->log, "<anygpu"), "%s", info->log);
    for (size_t i = 0; i < info->kernel_count; i++) {
        ag_kernel kernel;
        const ag_kernel_info *about;
        OK(ag_kernel_get(program, info->kernel_names[i], &kernel));
        OK(ag_kernel_inspect(kernel, &about));
        cr_expect(about->registers && !about->scratch_bytes && about->local_bytes <= 64 << 10,
                  "%s on %s: %u registers, %zu bytes of scratch, from %.300s", about->name, target,
                  about->registers, (size_t)about->scratch_bytes, source);
    }
    return info->kernel_count;
}

static void check_target(const char *target) {
    static const char mark[] = "the algorithm's source:\n";
    size_t kernels = 0;
    open_named_target(target);
    close_device();
    const char *log = build_on_the_stand_in();
    open_named_target(target);
    while ((log = strstr(log, mark))) {
        log += strlen(mark);
        kernels += check_kernels(
            target, arena_string(&scratch, log, (size_t)(strstr(log, "\nanygpu ") - log)));
    }
    cr_assert_eq(kernels, 22);
    close_device();
}

Test(algorithms, compile_for_gfx906_without_scratch) {
    check_target("gfx906");
}

Test(algorithms, compile_for_gfx90a_without_scratch) {
    check_target("gfx90a");
}
