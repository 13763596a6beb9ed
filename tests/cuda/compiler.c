/* A compiler that doesn't suit the card or the driver, and a cache that can't be written. */
#include "cuda/standin.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define RUN "anygpu run k.cu --kernel k --groups 1 --group 1 x=zeros:1"

static void set_up(void) {
    const char *path = getenv("LD_LIBRARY_PATH");
    clear_choice();
    open_target();
    close_device();
    enter_folder();
    setenv("ANYGPU_BACKEND", "cuda", 1);
    setenv("LD_LIBRARY_PATH", formatted("%s/lib/standin:%s", build_folder(), path ? path : "/"), 1);
    write_file(
        "k.cu",
        "#if __CUDA_ARCH__ != 900\n#error not for sm_90\n#endif\n__global__ void k(int *x) {}");
}

TestSuite(compiler, .init = set_up, .fini = leave_folder);

Test(compiler, a_card_that_is_newer_gets_the_cubin_of_its_major_version) {
    SUCCEEDS("STANDIN_SM=97 " RUN);
    EXITS("STANDIN_SM=86 " RUN, 1, "not for sm_90");
}

Test(compiler, a_card_that_it_does_not_know_is_named_with_the_version_and_the_fix) {
    write_file("k.cu", "__global__ void k(int *x) {}");
    EXITS("STANDIN_SM=990 " RUN, 1, "(NVRTC 1", "building for sm_990", "ANYGPU_NVRTC");
}

Test(compiler, one_that_is_newer_than_the_driver_still_gives_a_cubin) {
    SUCCEEDS("STANDIN_VERSION=11080 " RUN);
}

Test(compiler, a_full_cache_costs_a_warning_and_leaves_no_part_of_an_entry) {
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    CONTAINS(SUCCEEDS("trap '' XFSZ; ulimit -f 1; ANYGPU_LOG=warning " RUN).err,
             "can't write to the cache");
    cr_assert_str_empty(SUCCEEDS("find cache -name '*.partial'").out);
    CONTAINS(SUCCEEDS("ANYGPU_LOG=debug " RUN).err, "debug: compiling");
    cr_assert(!strstr(SUCCEEDS("ANYGPU_LOG=debug " RUN).err, "debug: compiling"));
}

Test(compiler, a_read_only_cache_is_read_and_left_as_it_is) {
    enum { NOBODY = 65534 };
    ag_cache_info info = {sizeof info};
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    setenv("ANYGPU_CACHE_DIR", "cache", 1);
    open_device();
    kernel_from("__global__ void k() {}");
    /* Root may write anywhere. */
    bool is_root = geteuid() == 0;
    SUCCEEDS("chmod 755 . && chmod 500 cache%s", is_root ? " && chown -R 65534 cache" : "");
    cr_assert(!is_root || seteuid(NOBODY) == 0);
    cr_assert(access("cache", F_OK) == 0 && !fopen("cache/new", "w"));
    OK(AG_LAUNCH(kernel_from("__global__ void k() {}"), ag_items(1)));
    OK(AG_LAUNCH(kernel_from("__global__ void k(int n) {}"), ag_items(1), 5));
    OK(ag_cache_inspect(&info));
    cr_assert(!is_root || seteuid(0) == 0);
    cr_assert(info.entries == 1 && standin()->launch_count == 2);
    SUCCEEDS("chmod 700 cache");
    close_device();
}

Test(compiler, one_without_its_builtins_says_where_they_belong) {
    const char *findings =
        SUCCEEDS("anygpu doctor | grep -o '/[^ ]*libnvrtc.so[.0-9]*' | head -n 1 | tr -d '\\n'")
            .out;
    SUCCEEDS("mkdir alone && cp '%s' alone/libnvrtc.so", findings);
    write_file("k.cu", "__global__ void k(int *x) {}");
    /* Without its cache, the linker doesn't find a toolkit's. */
    Outcome run = shell(
        "command=$(command -v anygpu); ANYGPU_NVRTC=\"$PWD/alone/libnvrtc.so\" LD_LIBRARY_PATH='%s/lib/standin' "
        "$(ldd \"$command\" | grep -o '/[^ ]*/ld-[^ ]*' | head -n 1) --inhibit-cache \"$command\" build k.cu",
        build_folder());
    if (!run.status)
        cr_skip_test("this NVRTC finds its builtins in the system's folders");
    CONTAINS(run.err, "its builtins library belongs in", "/alone)");
}

Test(compiler, a_driver_that_is_not_wsls_own_is_named_by_its_path) {
    EXITS("STANDIN_VERSION=none WSL_DISTRO_NAME=Debian " RUN, 1,
          "/lib/standin/libcuda.so.1 is not WSL's own", "/usr/lib/wsl/lib first");
}
