/* Each algorithm's kernels, as a card of 64 lanes gets them, leave room for a second wave on each
 * SIMD and need no scratch. A target's compiler tells their registers. */
#include "amd/on_card.h"

#include <stdio.h>
#include <stdlib.h>

TestSuite(occupancy, .init = enter_folder, .fini = leave_folder);

typedef struct {
    float low[3], high[3];
} Box;
AG_DESCRIBE(Box, AG_FIELD(low), AG_FIELD(high));

/* With no elements, each is built and not run. Returns the log, which has their sources. */
static const char *build_on_the_card(void) {
    static const char join[] =
        "for (int k = 0; k < 3; k++) { a.low[k] = fmin(a.low[k], b.low[k]); a.high[k] = fmax(a.high[k], b.high[k]); } return a;";
    open_card();
    if (device->sub_group_width != 64)
        cr_skip_test("this is for cards of 64 lanes");
    ag_buffer x = zeros(AG_F32, 0);
    ag_buffer wide = zeros(AG_I64, 0);
    ag_buffer doubles = zeros(AG_F64, 0);
    ag_buffer bytes = zeros(AG_U8, 0);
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
    OK(ag_scan_inclusive(AG_FOLD(.input = doubles, .output = doubles, .op = AG_SUM)));
    OK(ag_scan_inclusive(AG_FOLD(.input = bytes, .output = bytes, .op = AG_MAX)));
    OK(ag_scan_inclusive(AG_FOLD(.input = x, .output = zeros(AG_U64, 0), .op = AG_ARGMAX)));
    OK(ag_sort(AG_SORT(.keys = bytes, .values = x)));
    OK(ag_sort(AG_SORT(.keys = doubles, .descending = true)));
    OK(ag_sort(AG_SORT(.keys = x, .values = wide)));
    OK(ag_sort(AG_SORT(.keys = x)));
    OK(ag_sort(AG_SORT(.keys = wide, .values = x)));
    OK(ag_sort(AG_SORT(.keys = boxes, .field = "low[2]")));
    OK(ag_reduce(AG_FOLD(.input = x, .output = x, .op = AG_SUM, .keys = wide, .count = count)));
    OK(ag_unique(AG_SELECT(.input = wide, .output = wide, .count = count)));
    OK(ag_histogram(AG_HISTOGRAM(.input = x, .output = zeros(AG_U32, 5000), .highest = 1)));
    OK(ag_gather(AG_MOVE(.input = boxes, .indices = wide, .output = boxes)));
    OK(ag_search(AG_SEARCH(.sorted = x, .wanted = x, .output = wide)));
    OK(ag_random(AG_RANDOM(.output = x, .distribution = AG_NORMAL)));
    unsetenv("ANYGPU_LOG");
    fflush(stderr);
    close_device();
    return read_file("log").data;
}

/* A group of 256 has one wave on each of a compute unit's SIMDs, which share 64 KiB. */
static size_t check_kernels(const char *target, uint32_t simds_registers, const char *source) {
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
        cr_expect(about->registers && about->registers <= simds_registers / 2 &&
                      !about->scratch_bytes && about->local_bytes <= 32 << 10 &&
                      about->required_group[0] == 256,
                  "%s on %s: %u registers, %zu bytes of scratch, %zu of local memory, from %.700s",
                  about->name, target, about->registers, (size_t)about->scratch_bytes,
                  (size_t)about->local_bytes, source);
    }
    return info->kernel_count;
}

static void check_target(const char *target, uint32_t simds_registers, const char *log) {
    static const char mark[] = "the algorithm's source:\n";
    size_t kernels = 0;
    open_named_target(target);
    while ((log = strstr(log, mark))) {
        log += strlen(mark);
        kernels +=
            check_kernels(target, simds_registers,
                          arena_string(&scratch, log, (size_t)(strstr(log, "\nanygpu ") - log)));
    }
    cr_assert_eq(kernels, 53);
    close_device();
}

Test(occupancy, is_two_waves_on_gfx906_and_gfx942) {
    const char *log = build_on_the_card();
    check_target("gfx906", 256, log);
    check_target("gfx942", 512, log);
}
