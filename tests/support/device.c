#include "base/os.h"
#include "support/support.h"

#include <stdlib.h>

ag_context gpu;
const ag_device_info *device;

const ag_header *test_headers(void) {
    LIST(ag_header) headers = {0};
    for (const EmbeddedFile *file = test_kernels; file->name; file++)
        if (strstr(file->name, ".h"))
            LIST_PUSH(&scratch, headers, (ag_header){file->name, (const char *)file->text});
    LIST_PUSH(&scratch, headers, (ag_header){0});
    return headers.items;
}

/* Tests must not fill the user's cache. Those of the cache turn it on. */
__attribute__((constructor)) static void turn_cache_off(void) {
    setenv("ANYGPU_CACHE_SIZE", "0", 0);
}

void open_device(void) {
    OK(ag_context_create(NULL, &gpu));
    OK(ag_context_device(gpu, &device));
}

void close_device(void) {
    OK(ag_context_destroy(gpu));
}

void open_target(void) {
    open_named_target("sm_90");
}

void open_named_target(const char *target) {
    ag_status status = ag_context_create(AG_CONTEXT(.target = target), &gpu);
    if (status == AG_ERROR_UNSUPPORTED)
        LACKS_A_TOOL("%s", ag_error_message());
    OK(status);
}

void clear_choice(void) {
    unsetenv("ANYGPU_BACKEND");
    unsetenv("ANYGPU_DEVICE");
}

ag_status try_build(const ag_program_desc *desc) {
    return ag_program_build(gpu, desc, &(ag_program){0});
}

ag_kernel kernel_of(const ag_program_desc *desc, const char *name) {
    ag_program program;
    ag_kernel kernel;
    OK(ag_program_build(gpu, desc, &program));
    OK(ag_kernel_get(program, name, &kernel));
    return kernel;
}

ag_kernel kernel_from(const char *source) {
    return kernel_of(AG_PROGRAM(.source = source), "k");
}

ag_program_desc *in_language(ag_language language, const ag_program_desc *desc) {
    static const char *const defines[][5] = {
        [AG_LANGUAGE_OPENCL_C] = {"KERNEL=kernel", "HELPER=", "GLOBAL=global",
                                  "ITEM=get_global_id(0)"},
        [AG_LANGUAGE_CUDA_C] = {"KERNEL=__global__", "HELPER=__device__",
                                "GLOBAL=", "ITEM=(blockIdx.x * blockDim.x + threadIdx.x)"}};
    ag_program_desc *copy = ARENA_NEW(&scratch, ag_program_desc);
    *copy = *desc;
    copy->language = language;
    copy->defines = defines[language];
    return copy;
}

ag_buffer buffer_of(ag_type type, uint64_t count, const void *data) {
    ag_buffer buffer;
    OK(ag_buffer_create(gpu, type, count, data, &buffer));
    return buffer;
}

ag_buffer zeros(ag_type type, uint64_t count) {
    return buffer_of(type, count, arena_alloc(&scratch, count * ag_type_size(type)));
}

bool is_rocm(void) {
    return strstr(device->driver, "(HSA") != NULL;
}

long pocl_version(void) {
    bool is_pocl = starts_with(device->name, "pthread-") || starts_with(device->name, "cpu-");
    return is_pocl ? strtol(device->driver, NULL, 10) : 0;
}

const char *pocl_library(void) {
    Text icd = {.arena = &scratch};
    if (os_read_file("/etc/OpenCL/vendors/pocl.icd", 4096, &icd) || !icd.length)
        LACKS_A_TOOL("this needs PoCL");
    return formatted("%.*s", (int)strcspn(icd.data, "\n"), icd.data);
}
