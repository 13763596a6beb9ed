/* Usage, plugins, and machines that lack a driver. */
#include "base/machine.h"
#include "base/os.h"
#include "support/support.h"

#include <grp.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void set_up(void) {
    clear_choice();
    enter_folder();
}

TestSuite(machine, .init = set_up, .fini = leave_folder);

Test(machine, wrong_usage_exits_with_2) {
    static const char *const cases[][2] = {
        {"", "usage:"},
        {"launch", "unknown command 'launch'"},
        {"devices --xml", "no option '--xml'"},
        {"devices extra", "'extra'"},
        {"build", "needs a FILE"},
        {"build k.cl -D", "-D needs a value"},
        {"run k.cl --items 4", "--kernel"},
        {"run k.cl --kernel k", "either --items or --groups"},
        {"run k.cl --kernel k --items 1 --groups 1", "either --items or --groups"},
        {"run k.cl --kernel k --items 1,2,3,4", "one to three"},
        {"run k.cl --kernel k --items -1", "'-1'"},
        {"run k.cl --kernel k --items 4x4", "'4x4'"},
        {"run k.cl --kernel k --items 1 stray", "PARAMETER=VALUE"},
        {"run k.cl --kernel k --items 1 --tolerance 1", "is for --all-devices"},
        {"run k.cl --kernel k --items 1 --all-devices --tolerance nan", "'nan'"},
        {"bench --compare", "takes files"},
        {"bench --quick --compare a.json", "measures nothing"},
        {"bench a.json", "need --compare"},
        {"bench --html", "needs a value"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_str_empty(EXITS(formatted("anygpu %s", cases[i][0]), 2, cases[i][1]).out);
    CONTAINS(SUCCEEDS("anygpu run --help").out, "zeros:COUNT");
    cr_assert_str_eq(SUCCEEDS("anygpu --version").out, "anygpu " AG_VERSION "\n");
}

Test(machine, an_unknown_backend_lists_the_real_ones) {
    EXITS("ANYGPU_BACKEND=metal anygpu devices", 1, "unknown backend 'metal'", "cuda, opencl");
    EXITS("ANYGPU_BACKEND=metal first", 1, "'metal' in ANYGPU_BACKEND", "cuda, opencl");
}

Test(machine, with_no_device_each_backend_gives_its_reason) {
    SUCCEEDS("mkdir empty");
    setenv("OCL_ICD_VENDORS", "empty/", 1);
    unsetenv("OCL_ICD_FILENAMES");
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1);
    EXITS("first", 1, "no usable device", "\n  cuda: ", "\n  opencl: ", "shows 0 platforms",
          "OCL_ICD_VENDORS is 'empty/'", "CUDA_VISIBLE_DEVICES is '-1'", "anygpu doctor");
    cr_assert_str_eq(EXITS("anygpu devices --json", 1, "cuda: ", "opencl: ").out, "[]\n");
}

Test(machine, unloadable_drivers_are_reasons_and_no_binary_links_one) {
    write_file("broken/libOpenCL.so.1", "no library");
    write_file("broken/libcuda.so.1", "no library");
    EXITS(
        "LD_LIBRARY_PATH=\"$PWD/broken\" OCL_ICD_FILENAMES= OCL_ICD_VENDORS=\"$PWD/broken/libcuda.so.1\" first",
        1, "cuda: NVIDIA's driver is not installed", "the ICD loader can't be used",
        "libcuda.so.1 from OCL_ICD_VENDORS, doesn't load", "too short");
    setenv("BUILD", build_folder(), 1);
    const char *linked =
        SUCCEEDS("ldd \"$BUILD\"/lib/libanygpu.so \"$BUILD\"/lib/anygpu/*.so \"$BUILD\"/bin/anygpu")
            .out;
    CONTAINS(linked, "libc.so");
    cr_assert(!strstr(linked, "libOpenCL") && !strstr(linked, "libcuda") &&
              !strstr(linked, "libnvrtc"));
}

Test(machine, plugins_come_from_the_path_and_never_from_the_current_folder) {
    setenv("BUILD", build_folder(), 1);
    SUCCEEDS(
        "mkdir bin lib 'else[where]' && cp \"$BUILD\"/bin/anygpu bin && cp \"$BUILD\"/lib/libanygpu.so* lib && cp \"$BUILD\"/lib/anygpu/*opencl.so . && cp *.so else*");
    EXITS("ANYGPU_PLUGIN_PATH=.: bin/anygpu devices", 1, "no backend is installed", "skipped .",
          "/lib/anygpu");
    write_file("else[where]/anygpu-bad.so", "no library");
    setenv("ANYGPU_PLUGIN_PATH",
           formatted("/absent:%s/else[where]", getcwd(arena_alloc(&scratch, PATH_MAX), PATH_MAX)),
           1);
    CONTAINS(SUCCEEDS("bin/anygpu devices").out, "opencl:0");
    EXITS("ANYGPU_BACKEND=bad bin/anygpu devices", 1, "the backends are: opencl\n",
          "anygpu-bad.so didn't load");
}

Test(machine, the_library_prints_only_when_asked) {
    setenv("ANYGPU_DEVICE", "opencl:0", 1);
    cr_assert_null(strstr(SUCCEEDS("ANYGPU_LOG= first").err, "anygpu"));
    cr_assert_null(
        strstr(EXITS("ANYGPU_LOG=INFO first", 0, "anygpu info: opening opencl:0, ").err, "debug"));
    EXITS("ANYGPU_LOG=debug first", 0, "anygpu-opencl.so", "x[i] = line.scale");
}

static Text faults = {.arena = &scratch};

static void note_fault(void *unused, const ag_finding *finding) {
    (void)unused;
    if (finding->fix)
        text_printf(&faults, "%s %s: %s\n", finding->subject, finding->detail, finding->fix);
}

static const char *gpu_vendor(const char *root) {
    text_clear(&faults);
    return machine_survey(root, note_fault, NULL);
}

Test(machine, a_node_that_cannot_be_opened_names_its_real_group) {
    const struct group *group = getgrnam("video");
    if (geteuid() || !group)
        cr_skip_test("only root can give a file to the group video");
    write_file("dev/kfd", "");
    cr_assert(!chown("dev/kfd", 0, group->gr_gid) && !chmod("dev/kfd", 0660) && !chmod(".", 0755) &&
              !chmod("dev", 0755));
    cr_assert(!setgroups(0, NULL) && !setresuid(65534, 65534, 0));
    const char *vendor = gpu_vendor(".");
    cr_assert(!setresuid(0, 0, 0) && equal(vendor, "AMD"));
    CONTAINS(text_string(&faults), "/dev/kfd can't be opened", "sudo usermod -aG video \"$USER\"",
             "without root");
}

Test(machine, gpus_are_seen_without_their_drivers) {
    write_file("sys/bus/pci/devices/0000:00:01.0/vendor", "0x1002\n");
    write_file("sys/bus/pci/devices/0000:00:01.0/class", "0x040300\n"); /* audio */
    write_file("sys/bus/pci/devices/0000:00:02.0/vendor", "0x8086\n");
    write_file("sys/bus/pci/devices/0000:00:02.0/class", "0x030000\n");
    cr_assert_null(gpu_vendor("."));
    write_file("sys/bus/pci/devices/0000:00:01.0/class", "0x030000\n");
    cr_assert_str_eq(gpu_vendor("."), "AMD");
    CONTAINS(text_string(&faults), "0000:00:01.0 AMD GPU", "modprobe amdgpu",
             "/dev/kfd is missing");
    write_file("dev/nvidia3", "");
    cr_assert_str_eq(gpu_vendor("."), "NVIDIA");
}

Test(machine, the_cpu_is_the_default_only_without_a_gpu) {
    const ag_device_info *const *devices;
    size_t count;
    setenv("CUDA_VISIBLE_DEVICES", "-1", 1); /* It hides NVIDIA's OpenCL too. */
    if (ag_backend_devices("opencl", &devices, &count) || devices[0]->type != AG_DEVICE_CPU)
        cr_skip_test("this needs a CPU device, and no GPU that stays visible");
    if (gpu_vendor(""))
        EXITS("first", 1, "GPU, but it can't be used", "ANYGPU_DEVICE=cpu", "cuda: ");
    else
        SUCCEEDS("first");
    SUCCEEDS("ANYGPU_DEVICE=cpu first");
}

Test(machine, the_benchmarks_check_their_results_and_write_json) {
    CONTAINS(SUCCEEDS("baselines --trial >results.json && cat results.json").out,
             "{\"name\": \"launch\", \"backend\": \"opencl\", \"device\": \"",
             "{\"name\": \"triad\"", "\"baseline\": ", "\"ratio\": ", "\"spread\": [");
    /* Each row can be asked for by its name. */
    SUCCEEDS("baselines --list $(grep name results.json | cut -d '\"' -f 4)");
}

Test(machine, a_benchmark_is_chosen_by_its_group_or_by_a_row) {
    cr_assert_str_eq(
        SUCCEEDS("baselines --list struct-launch alloc").out,
        "launch: launch launch-indexed struct-launch pointer-launch launch-loop launch-and-wait "
        "launch-unbatched struct-launch-unbatched\nalloc: alloc\n");
    cr_assert_str_eq(SUCCEEDS("baselines --quick --list | cut -d: -f1").out,
                     "launch\ngraph\ntranslated\ncompile\n");
    cr_assert_str_eq(SUCCEEDS("baselines --trial alloc | grep name | cut -d '\"' -f 4 | uniq").out,
                     "alloc\n");
    EXITS("baselines --trial lunch", 2, "'lunch'", "copies: upload download");
}

Test(machine, outside_text_stays_text_in_json) {
    Text json = {.arena = &scratch};
    text_add_json(&json, "a\"\\\n é \xe9\xff");
    cr_assert_str_eq(json.data, "\"a\\\"\\\\\\u000a é \\u00e9\\u00ff\"");
}
