/* The cache of compiled programs, from one process to the next. */
#include "base/sha256.h"
#include "support/support.h"

#include <stdlib.h>

static const char run[] = "ANYGPU_LOG=debug anygpu run k.c? --kernel k --items 1 x=zeros:1";

static void set_up(void) {
    enter_folder();
    setenv("ANYGPU_CACHE_SIZE", "", 1);
    setenv("ANYGPU_CACHE_DIR", "my cache", 1);
    write_file("value.h", "#define VALUE 5\n");
    write_file(
        "k.cl",
        "#include \"value.h\"\n#ifndef MORE\n#define MORE 0\n#endif\nkernel void k(global int *x) { *x = VALUE + MORE; }");
}

TestSuite(cache, .init = set_up, .fini = leave_folder);

/* Returns whether it compiled. */
static bool gives(const char *more, int value) {
    Outcome outcome = SUCCEEDS("%s %s", run, more);
    cr_assert_str_eq(outcome.out, formatted("x = [%d]\n", value));
    return strstr(outcome.err, "anygpu debug: compiling") != NULL;
}

Test(cache, a_second_build_is_a_hit_and_any_change_a_miss) {
    cr_assert(gives("", 5) && !gives("", 5) && gives("-D MORE=2", 7));
    write_file("value.h", "#define VALUE 6\n");
    cr_assert(gives("", 6));
    CONTAINS(SUCCEEDS("anygpu cache info").out, "my cache\nEntries: 3\n");
    cr_assert_str_eq(SUCCEEDS("stat -c %%a my* my*/* | uniq").out, "700\n600\n");
    write_file("my cache/notes.txt", "");
    EXITS("anygpu cache clear", 0, "Removed 3 entries");
    cr_assert_str_eq(SUCCEEDS("ls my*").out, "notes.txt\n");
}

Test(cache, a_hit_needs_no_compiler_for_its_macros_or_its_types) {
    SUCCEEDS("rm k.cl");
    write_file(
        "k.cu",
        "#if __CUDA_ARCH__ > 0\n__device__ int v = 9;\n#endif\n__global__ void k(int *x) { *x = v; }");
    cr_assert(gives("", 9));
    Outcome hit = SUCCEEDS("LD_DEBUG=files %s", run);
    cr_assert(equal(hit.out, "x = [9]\n") && !strstr(hit.err, "debug: compiling") &&
              !strstr(hit.err, "libnvrtc.so"));
}

/* These don't depend on the device, and a GPU takes a second to open. */
static void use_the_cpu(void) {
    setenv("ANYGPU_DEVICE", "opencl:cpu", 1);
    if (!strstr(shell("ANYGPU_BACKEND=opencl anygpu devices").out, " cpu "))
        cr_skip_test("there is no CPU device");
}

Test(cache, an_entry_that_is_damaged_or_not_private_is_built_again) {
    static const char *const harms[] = {"printf ruin | dd of=\"$f\" bs=1 seek=300 conv=notrunc",
                                        "sed -i '1s/cache [1-9]/cache 0/' \"$f\"",
                                        "chmod 666 \"$f\""};
    use_the_cpu();
    cr_assert(gives("", 5));
    for (size_t i = 0; i < COUNT_OF(harms); i++) {
        SUCCEEDS("for f in my*/*; do %s; done", harms[i]);
        cr_assert(gives("", 5), "%s", harms[i]);
    }
    setenv("ANYGPU_CACHE_DIR", "value.h/cache", 1);
    cr_assert(gives("", 5));
}

Test(cache, the_entry_that_was_unused_for_longest_makes_room) {
    use_the_cpu();
    cr_assert(gives("", 5));
    setenv("ANYGPU_CACHE_SIZE", SUCCEEDS("printf %%s $(($(cat my*/* | wc -c) * 5 / 2))").out, 1);
    cr_assert(gives("-D MORE=1", 6) && !gives("", 5) && gives("-D MORE=2", 7) && !gives("", 5));
    CONTAINS(SUCCEEDS("anygpu cache info").out, "Entries: 2\n");
    EXITS("ANYGPU_CACHE_SIZE=lots anygpu cache info", 1, "'lots'");
}

Test(cache, its_checksum_is_sha256) {
    char digits[SHA256_DIGITS + 1];
    const char *text = formatted("%0200d", 7);
    Sha256 hash = {0};
    sha256_add(&hash, text, 70);
    sha256_add(&hash, text + 70, 130);
    sha256_finish(&hash, digits);
    CONTAINS(SUCCEEDS("printf %s | sha256sum", text).out, digits);
}
