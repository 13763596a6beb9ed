/* Runs what the route from OpenCL C to CUDA writes, with no GPU: the host's C++ compiler takes it
 * after tests/kernels/cuda_on_host.h. PoCL runs the OpenCL C itself, and the two must agree. */
#include "host/emitted.h"

#include "host/random_opencl.h"
#include "support/halves.h"

#include <stdlib.h>

static void start(void) {
    setenv("ANYGPU_BACKEND", "opencl", 1);
    setenv("OCL_ICD_VENDORS", pocl_library(), 1);
    setenv("ANYGPU_DEVICE", "cpu", 1);
    open_device();
    enter_folder();
}

static void stop(void) {
    leave_folder();
    close_device();
}

TestSuite(emitted, .init = start, .fini = stop);

void translate_for_host(const ag_program_desc *desc, Translation *translation) {
    const ag_device_info card = {.name = "host", .has_fp64 = true, .max_group_items = 1024};
    cr_assert(!lang_translate(&(LangRequest){desc, &(Target){AG_LANGUAGE_CUDA_C, &card, 32, true}},
                              translation),
              "%s", translation->error);
    cr_assert_str_empty(translation->warnings);
}

void write_emitted(const char *source) {
    write_file("cuda.cpp", source);
    SUCCEEDS(
        "sed -e 's/asm(\"cvt.f32.f16.*/value = from_bits<_Float16>(half);/' -e 's/asm(\"cvt.\" mode.*f32.*/bits = to_half(value, mode); \\\\/'"
        " -e 's/asm(\"cvt.\" mode.*f64.*/bits = to_half(value, mode)/' -e 's/asm(\"sqrt.*/x = sqrtf(x);/' -e 's/^extern __shared__/static/'"
        " -e 's/asm(name.*kind(c))/r = half_ptx(name, a, b, c)/' -e 's/asm(name.*kind(b))/r = half_ptx(name, a, b)/'"
        " -e 's/asm(.*setp.*f16.*/r = half_setp(test, a, b)/' -e 's/asm(.*b64 wide.*/;/'"
        " -e '/^#define __cl_tex(/,/texture/c#define __cl_tex(text, kind) texel = tex<Texel>(text, texture, at)'"
        " -e '/^#define __cl_suld(/,/memory/c#define __cl_suld(text) suld(text, raw, image.surface, {unsigned(x), at.y, at.z})'"
        " -e 's/__cl_local_memory\\[\\]/__cl_local_memory[1]/' cuda.cpp >emitted.cpp");
}

/* Writes emitted.cpp, whose main function runs each kernel. Returns their names. */
static const char *const *write_for_host(const ag_program_desc *desc, unsigned threads,
                                         size_t words) {
    Translation translation;
    translate_for_host(desc, &translation);
    const char **names = ARENA_ARRAY(&scratch, const char *, translation.kernels.count + 1);
    Text text = {.arena = &scratch};
    text_printf(&text, "%s%s\nint main() {\n", embedded_find(test_kernels, "cuda_on_host.h"),
                translation.source);
    for (size_t i = 0; i < translation.kernels.count; i++) {
        names[i] = formatted("%s", translation.kernels.items[i].name);
        text_printf(&text, "launch(%s, %u, %zu);\n", translation.kernels.items[i].expression,
                    threads, words);
    }
    text_add(&text, "}\n");
    lang_free(&translation);
    write_emitted(text.data);
    return names;
}

static const char *line_of(const char *source, size_t word) {
    const char *line = strstr(source, formatted("report[%zu] = hash", word));
    while (line && line[-1] != '\n')
        line--;
    return line   ? formatted("%.*s", (int)strcspn(line, "\n"), line)
           : word ? "the last line that failed"
                  : "the count of checks";
}

/* Returns what emitted.cpp prints, where it takes the card for one of that architecture. */
static char *run_on_host(int architecture) {
    return (char *)SUCCEEDS(
               "c++ -std=c++17 -w -fpermissive -ffp-contract=off -pthread -D__CUDA_ARCH__=%d emitted.cpp -o emitted && ./emitted",
               architecture)
        .out;
}

/* Returns the last kernel's first words. */
static const int32_t *compare(const ag_program_desc *desc, unsigned threads, size_t words) {
    const char *const *name = write_for_host(desc, threads, words);
    char *ours = run_on_host(800);
    int32_t *theirs = ARENA_ARRAY(&scratch, int32_t, words);
    ag_program program;
    OK(ag_program_build(gpu, desc, &program));
    for (; *name; name++) {
        ag_kernel kernel;
        ag_buffer report = zeros(AG_I32, words + 256);
        int32_t *mine = ARENA_ARRAY(&scratch, int32_t, words);
        for (size_t i = 0; i < words; i++)
            mine[i] = (int32_t)strtol(ours, &ours, 10);
        if (ag_kernel_get(program, *name,
                          &kernel)) { /* The file keeps one from native compilers. */
            cr_expect(equal(*name, "compound_literals_are_objects") && mine[0] && !mine[1], "%s",
                      *name);
            continue;
        }
        OK(AG_LAUNCH(kernel, ag_groups(1, threads), report, 1));
        OK(ag_buffer_read(report, 0, words, theirs));
        for (size_t i = 0; i < words; i++)
            cr_expect_eq(mine[i], theirs[i], "%s: we give %d and PoCL %d for %s", *name, mine[i],
                         theirs[i], line_of(desc->source, i));
    }
    return theirs;
}

static void compare_checks(const char *file) {
    const int32_t *report =
        compare(AG_PROGRAM(.path = file, .source = embedded_find(test_kernels, file),
                           .headers = test_headers(), AG_DEFINES("FOR_HOST_CPP")),
                8, 2);
    cr_assert(report[0] > 0 && !report[1]);
}

Test(emitted, c99) {
    compare_checks("c99.cl");
}

Test(emitted, vectors) {
    compare_checks("vectors.cl");
}

Test(emitted, built_in_functions) {
    compare_checks("builtins.cl");
}

Test(emitted, halves) {
    compare_checks("half.cl");
}

/* The older card has no instructions for halves. */
Test(emitted, halves_round_as_a_model_does) {
    enum { ROWS = 5000, WORDS = ROWS * SWEEP_COLUMNS };
    int32_t *words = ARENA_ARRAY(&scratch, int32_t, WORDS);
    write_for_host(half_sweep(ROWS, true), 8, WORDS);
    for (int architecture = 500; architecture <= 800; architecture += 300) {
        char *printed = run_on_host(architecture);
        for (size_t i = 0; i < WORDS; i++)
            words[i] = (int32_t)strtol(printed, &printed, 10);
        check_half_sweep(words, ROWS, true);
    }
}

Test(emitted, functions_of_opencl_c_2) {
    compare_checks("opencl2.cl");
}

/* PoCL 3.1 has none to compare with. */
Test(emitted, generic_pointers) {
    write_for_host(AG_PROGRAM(.path = "generic.cl",
                              .source = embedded_find(test_kernels, "generic.cl"),
                              .headers = test_headers()),
                   8, 2);
    char *printed = run_on_host(800);
    cr_assert_gt(strtol(printed, &printed, 10), 0);
    cr_assert_eq(strtol(printed, NULL, 10), 0, "this line fails:%s", printed);
}

Test(emitted, address_spaces_and_atomics) {
    compare_checks("memory.cl");
}

Test(emitted, extensions_of_the_drivers) {
    compare_checks("clang.cl");
    compare_checks("qualified.cl");
}

Test(emitted, layouts) {
    compare_checks("layouts.cl");
}

Test(emitted, random_programs) {
    enum { LINES = 150 };
    const char *first = getenv("ANYGPU_TEST_SEED");
    random_seed(first ? strtoull(first, NULL, 10) : 2026);
    compare(AG_PROGRAM(.path = "random.cl", .source = random_opencl(LINES), .math = AG_MATH_STRICT,
                       .options = (ag_option[]){{"opencl", "-w"}, {0}}),
            1, LINES);
}
