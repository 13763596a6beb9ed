/* A compiler that doesn't suit the card or the driver, and a cache that can't be written. */
#include "support/support.h"

#include <stdlib.h>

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
