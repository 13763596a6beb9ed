/* Runs the kernels of tests/kernels/, each of which checks its own results. A language's native
 * compiler shows that the expectations are right, and the other backend that translation keeps
 * them. */
#include "support/support.h"

DEVICE_SUITE(language);

static void run_checks(const char *file) {
    ag_program program;
    const ag_program_info *info;
    OK(ag_program_build(gpu,
                        AG_PROGRAM(.path = file, .source = embedded_find(test_kernels, file),
                                   AG_HEADERS({"check.h", embedded_find(test_kernels, "check.h")})),
                        &program));
    OK(ag_program_inspect(program, &info));
    cr_assert_gt(info->kernel_count, 0);
    for (size_t i = 0; i < info->kernel_count; i++) {
        ag_kernel kernel;
        int32_t report[2]; /* checks made, and the last line that failed */
        ag_buffer buffer = zeros(AG_I32, 256);
        OK(ag_kernel_get(program, info->kernel_names[i], &kernel));
        OK(AG_LAUNCH(kernel, ag_groups(1, 8), buffer, 1));
        OK(ag_buffer_read(buffer, 0, 2, report));
        cr_expect(report[0] > 0 && !report[1], "%s:%d fails in %s, after %d checks", file,
                  report[1], info->kernel_names[i], report[0]);
    }
}

Test(language, c99_that_is_not_cpp) {
    run_checks("c99.cl");
}

Test(language, cuda_c) {
    run_checks("textbook.cu");
}

Test(language, vectors) {
    run_checks("vectors.cl");
}

Test(language, built_in_functions) {
    run_checks("builtins.cl");
}

Test(language, address_spaces_and_atomics) {
    run_checks("memory.cl");
}
