/* The choice of a device, on a machine that has the stand-in's two cards and some OpenCL device. */
#include "cuda/api.h"
#include "cuda/standin.h"
#include "support/support.h"

#include <stdlib.h>

static void set_up(void) {
    clear_choice();
    open_target();
    close_device();
}

TestSuite(selection, .init = set_up);

static const char *chosen(const ag_context_desc *desc) {
    OK(ag_context_create(desc, &gpu));
    OK(ag_context_device(gpu, &device));
    const char *name = formatted("%s:%u", device->backend, device->index);
    close_device();
    return name;
}

static const char *chosen_with(const char *backend, const char *wanted,
                               const ag_context_desc *desc) {
    setenv("ANYGPU_BACKEND", backend, 1);
    setenv("ANYGPU_DEVICE", wanted, 1);
    return chosen(desc);
}

Test(selection, the_default_is_a_cuda_gpu_and_starts_no_opencl) {
    cr_assert_str_eq(chosen(NULL), "cuda:0");
    enter_folder();
    EXITS("grep -q libOpenCL /proc/$PPID/maps", 1, "");
    cr_assert_str_eq(chosen(AG_CONTEXT(.backend = "opencl", .device = "0")), "opencl:0");
    SUCCEEDS("grep -q libOpenCL /proc/$PPID/maps");
    leave_folder();
}

Test(selection, the_environment_chooses) {
    cr_assert_str_eq(chosen_with("", "", NULL), "cuda:0");
    cr_assert_str_eq(chosen_with("", "1", NULL), "cuda:1");
    cr_assert_eq(standin()->opened_device, 1);
    cr_assert_str_eq(chosen_with("OpenCL", "0", NULL), "opencl:0");
    cr_assert_str_eq(chosen_with("", "opencl:0", NULL), "opencl:0");
    cr_assert_str_eq(chosen_with("CUDA", "cuda:beta", NULL), "cuda:1");
    cr_assert_str_eq(chosen_with("", "GPU", NULL), "cuda:0");
    cr_assert_str_eq(chosen_with("", "nvidia corp", NULL), "cuda:0");
}

Test(selection, local_rank_goes_round_the_gpus) {
    cr_assert_str_eq(chosen_with("", "local-rank", NULL), "cuda:0");
    setenv("SLURM_LOCALID", "3", 1);
    cr_assert_str_eq(chosen(NULL), "cuda:1");
    setenv("OMPI_COMM_WORLD_LOCAL_RANK", "2", 1);
    cr_assert_str_eq(chosen(NULL), "cuda:0");
}

Test(selection, code_wins_over_the_environment) {
    cr_assert_str_eq(chosen_with("opencl", "opencl:0", AG_CONTEXT(.backend = "cuda")), "cuda:0");
    cr_assert_str_eq(chosen_with("opencl", "0", AG_CONTEXT(.device = "cuda:1")), "cuda:1");
    cr_assert_str_eq(chosen_with("nonsense", "1", AG_CONTEXT(.backend = "cuda")), "cuda:1");
}

Test(selection, what_matches_nothing_lists_what_there_is) {
    FAILS(ag_context_create(AG_CONTEXT(.device = "2"), &gpu), AG_ERROR_NO_DEVICE, "'2'",
          "cuda:1 is Stand-in", "opencl:0 is");
    FAILS(ag_context_create(AG_CONTEXT(.backend = "cuda", .device = "cpu"), &gpu),
          AG_ERROR_NO_DEVICE, "'cpu'");
    FAILS(ag_context_create(AG_CONTEXT(.device = "vulkan:0"), &gpu), AG_ERROR_BACKEND, "'vulkan'",
          "cuda, opencl");
    FAILS(ag_context_create(AG_CONTEXT(.backend = "cuda", .device = "opencl:0"), &gpu),
          AG_ERROR_INVALID, "cuda", "opencl");
}

Test(selection, a_forced_backend_never_falls_back) {
    standin()->failing = "cuInit";
    standin()->failure = CUDA_ERROR_NO_DEVICE;
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    setenv("ANYGPU_BACKEND", "cuda", 1);
    FAILS(ag_context_create(NULL, &gpu), AG_ERROR_NO_DEVICE, "cuda: the driver doesn't start",
          "CUDA_VISIBLE_DEVICES is '-1'");
    cr_assert_null(strstr(ag_error_message(), "opencl"));
}

Test(selection, the_command_lists_cards_as_json_and_a_card_without_nvrtc_yields) {
    enter_folder();
    setenv("LD_LIBRARY_PATH",
           formatted("%s/lib/standin:%s", build_folder(),
                     getenv("LD_LIBRARY_PATH") ? getenv("LD_LIBRARY_PATH") : "/"),
           1);
    CONTAINS(
        SUCCEEDS("anygpu devices --json").out,
        "{\"backend\": \"cuda\", \"index\": 1, \"name\": \"Stand-in \\\"Beta\\\"\", \"vendor\": \"NVIDIA Corporation\", \"type\": \"gpu\"",
        "\"architecture\": \"sm_90\", \"clock_hertz\": 1980000000", "\"backend\": \"opencl\"");
    Outcome listing = EXITS("ANYGPU_NVRTC=/absent.so anygpu devices", 0,
                            "Stand-in Alpha is present, but ANYGPU_NVRTC is '/absent.so'");
    cr_assert(starts_with(listing.out, "opencl:0"));
    leave_folder();
}
