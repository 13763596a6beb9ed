/* Any text translates or is refused, for either backend. */
#include "lang/lang.h"
#include "types/type.h"

#include <stdlib.h>

typedef struct Point {
    int32_t x, y;
    struct Point *next;
} Point;
AG_DESCRIBE(Point, AG_FIELD(x), AG_FIELD(y), AG_POINTER(next, Point));

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    static const ag_language routes[][2] = {{AG_LANGUAGE_OPENCL_C, AG_LANGUAGE_CUDA_C},
                                            {AG_LANGUAGE_OPENCL_C, AG_LANGUAGE_OPENCL_C},
                                            {AG_LANGUAGE_CUDA_C, AG_LANGUAGE_CUDA_C},
                                            {AG_LANGUAGE_CUDA_C, AG_LANGUAGE_OPENCL_C}};
    ag_type point;
    if (type_canonical(AG_TYPE(Point), &point, &(Text){0}))
        abort();
    char *source = strndup((const char *)data, size);
    /* This keeps an #include from wandering over the machine's files. */
    bool names_a_path =
        !source || strstr(source, "\"/") || strstr(source, "</") || strstr(source, "../");
    for (size_t i = 0; i < COUNT_OF(routes) && !names_a_path; i++) {
        if ((routes[i][0] == AG_LANGUAGE_CUDA_C) != (strstr(source, "__global__") != NULL))
            continue;
        ag_program_desc desc = {.source = source,
                                .language = routes[i][0],
                                .types = (ag_type[]){size % 2 ? point : NULL, NULL}};
        ag_device_info device = {.backend = "fuzz",
                                 .type = size % 3 ? AG_DEVICE_GPU : AG_DEVICE_CPU,
                                 .has_fp64 = true,
                                 .max_image_2d = {1, 1},
                                 .has_generic_pointers = size % 5};
        bool is_cuda = routes[i][1] == AG_LANGUAGE_CUDA_C;
        Target target = {routes[i][1], &device, is_cuda || size % 3 ? 32 : 1, is_cuda};
        LangRequest request = {&desc, &target};
        Translation translation;
        ag_status status = lang_translate(&request, &translation);
        if (status ? !*translation.error : !translation.source)
            abort();
        lang_free(&translation);
    }
    free(source);
    return 0;
}
