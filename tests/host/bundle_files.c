/* A bundle's file, and what the command and the library make of a bad one. */
#include "base/crc32.h"
#include "support/support.h"

enum { HEAD_BYTES = 24 };

static void set_up(void) {
    enter_folder();
    clear_choice();
    open_target();
    write_file("my dir/s.h", "struct S { int *p; unsigned flags : 3; S *next; };\n");
    write_file(
        "k.cu",
        "#include \"my dir/s.h\"\n__device__ float scale[2];\n"
        "extern \"C\" __global__ void k(S s, cudaTextureObject_t t) { *s.p = tex1D<float>(t, 0) * scale[1]; }");
}

static void tear_down(void) {
    close_device();
    leave_folder();
}

TestSuite(bundle_files, .init = set_up, .fini = tear_down);

static ag_status load(const char *bytes, size_t count) {
    ag_program program;
    ag_status status = ag_program_load(gpu, AG_BUNDLE("k.agb", bytes, count), &program);
    ag_program_destroy(program);
    return status;
}

static Text bare_bundle(void) {
    SUCCEEDS("anygpu build k.cu --target sm_90a --no-source --out k.agb");
    close_device();
    open_named_target("sm_90");
    return read_file("k.agb");
}

Test(bundle_files, the_head_is_as_documented_and_a_build_repeats) {
    Text file = bare_bundle();
    cr_assert_arr_eq(file.data, "\x89\x41\x47\x42\r\n\x1a\n\1\0\0\0", 12);
    cr_assert_arr_eq(file.data + 16, &(uint64_t){file.length}, 8);
    SUCCEEDS("tail -c +25 k.agb | gzip | tail -c 8 | cmp -n 4 -i 0:12 - k.agb");
    SUCCEEDS(
        "anygpu build k.cu --target sm_90a --no-source --out again.agb && cmp k.agb again.agb");
}

Test(bundle_files, any_damage_or_truncation_is_refused) {
    Text file = bare_bundle();
    OK(load(file.data, file.length));
    for (size_t at = 0; at < file.length; at += at < 2 * (size_t)HEAD_BYTES ? 1 : 7) {
        FAILS(load(file.data, at), AG_ERROR_FILE, "k.agb", at < 8 ? "'anygpu build" : "truncated");
        file.data[at] ^= 4;
        FAILS(load(file.data, file.length), AG_ERROR_FILE, "k.agb");
        file.data[at] ^= 4;
    }
    FAILS(load(file.data, file.length + 1), AG_ERROR_FILE, "damaged");
    file.data[8] = 2;
    FAILS(load(file.data, file.length), AG_ERROR_FILE, "format version 2", "reads version 1");
    SUCCEEDS("head -c 100 k.agb >cut; : >empty.agb; cp k.cu text.agb");
    EXITS("anygpu run cut --kernel k --items 1", 1, "can't load cut: it is truncated");
    EXITS("anygpu build empty.agb", 1, "empty");
    EXITS("anygpu build text.agb", 1, "no bundle");
    EXITS("anygpu build absent.agb", 1, "can't read absent.agb");
}

/* A sample of what scripts/fuzz does. */
Test(bundle_files, wrong_records_under_a_right_checksum_load_or_are_refused) {
    Text file = bare_bundle();
    const char *code = memmem(file.data, file.length, "\177ELF", 4);
    size_t refused = 0;
    for (char *at = file.data + HEAD_BYTES; at < code; at++) {
        const char old = *at;
        for (const char *change = "\1\2\x10\x7f\x80"; *change; change++) {
            *at = (char)(old ^ *change);
            uint32_t sum = crc32_of(file.data + HEAD_BYTES, file.length - HEAD_BYTES);
            memcpy(file.data + 12, &sum, sizeof sum);
            ag_status status = load(file.data, file.length);
            cr_assert(!status || status == AG_ERROR_FILE || status == AG_ERROR_UNSUPPORTED, "%s",
                      ag_error_message());
            refused += status == AG_ERROR_FILE;
        }
        *at = old;
    }
    cr_assert_gt(refused, 100);
}

Test(bundle_files, the_command_describes_one_as_it_does_the_source) {
    const char *direct = SUCCEEDS("anygpu build k.cu --target sm_90").out;
    EXITS("anygpu build k.cu --target sm_90 --depfile k.d --out k.agb", 0, "Wrote k.agb");
    cr_assert_str_eq(read_file("k.d").data, "k.agb: \\\n  k.cu \\\n  my\\ dir/s.h\n");
    cr_assert_str_eq(
        SUCCEEDS("anygpu build k.agb --target sm_90").out,
        formatted("A bundle of anygpu %s: k.cu with its source; binaries for sm_90, compute_90\n%s",
                  AG_VERSION, direct));
}

Test(bundle_files, an_amd_target_gets_a_linked_code_object_and_the_usual_groups) {
    close_device();
    open_named_target("gfx906");
    if (shell("command -v ld.lld").status)
        LACKS_A_TOOL("this needs lld");
    write_file("k.cl", "kernel void k(global int *x) { *x = 1; }");
    SUCCEEDS("anygpu build k.cl --target gfx906 --no-source --out k.agb");
    Text file = read_file("k.agb");
    const char *elf = memmem(file.data, file.length, "\177ELF", 4);
    cr_assert_arr_eq(elf + 16, "\3\0\xe0\0", 4, "ET_DYN for EM_AMDGPU");
    cr_assert(memmem(file.data, file.length, "group 32,32,1", 13));
    CONTAINS(SUCCEEDS("anygpu build k.agb --target gfx906").out,
             SUCCEEDS("anygpu build k.cl --target gfx906").out);
    EXITS("anygpu build k.cl --target gfx906 --group 64,32 --out k.agb", 0,
          "64 x 32 x 1 is too large");
}

Test(bundle_files, mistakes_are_named) {
    bare_bundle();
    EXITS("anygpu build k.agb --target sm_80", 1, "no binary for sm_80", "sm_90a", "no source");
    EXITS("anygpu build k.agb --target sm_80 --out new.agb", 1, "can't be compiled again");
    EXITS("anygpu run k.agb --kernel k --items 1 -D N=1", 2, "is a bundle");
    EXITS("anygpu build k.cu --group 32,0 --out new.agb", 1, "none of them is 0");
    EXITS("anygpu build k.cu --no-source", 2, "needs --out");
    EXITS("anygpu build k.cu --out ./k.cu", 2, "built from");
    EXITS("anygpu build k.cu --target sm_90 --out absent/k.agb", 1, "can't write absent/k.agb");
    EXITS("anygpu build k.cu --target sm_90 --target z80 --out new.agb", 1, "'z80'");
    EXITS("anygpu build --algorithms k.agb --out new.agb", 1, "no recorded calls");
    EXITS("anygpu build absent.cl --target sm_90 --out new.agb", 1, "can't read absent.cl");
    SUCCEEDS("test ! -e new.agb");
    FAILS(ag_bundle_build(AG_RECIPE(.out = "new.agb"), NULL), AG_ERROR_INVALID, "needs a program");
    FAILS(ag_program_load(gpu, AG_BUNDLE(NULL), &(ag_program){0}), AG_ERROR_INVALID, "a path or");
}
