/* The CUDA runtime's plain structs, which NVRTC has built in, as a kernel's parameters. */
#include "support/support.h"

typedef struct {
    void *ptr;
    size_t pitch, xsize, ysize;
} Pitched;

typedef struct {
    Pitched rows;
    struct {
        size_t width, height, depth;
    } size;
    struct {
        unsigned x, y, z;
    } step;
} Volume;
AG_DESCRIBE(Volume, AG_OPAQUE(rows), AG_OPAQUE(size), AG_OPAQUE(step));

static const char source[] =
    "struct Volume { cudaPitchedPtr rows; cudaExtent size; dim3 step; };\n"
    "__constant__ cudaPitchedPtr kept;\n"
    "__global__ void k(cudaExtent e, cudaPos p, cudaPitchedPtr rows, dim3 d) { *(void **)rows.ptr = kept.ptr; }\n"
    "__global__ void whole(Volume v) {}";

TestSuite(runtime_structs, .init = open_standin, .fini = close_device);

Test(runtime_structs, they_have_fields) {
    const ag_kernel_info *info;
    OK(ag_kernel_inspect(kernel_of(AG_PROGRAM(.source = source), "k"), &info));
    const ag_struct *extent = ag_type_struct(info->params[0]->type);
    const ag_struct *place = ag_type_struct(info->params[1]->type);
    const ag_struct *rows = ag_type_struct(info->params[2]->type);
    cr_assert(extent->field_count == 3 && place->field_count == 3 && rows->field_count == 4);
    cr_assert_str_eq(extent->fields[2].name, "depth");
    cr_assert(extent->fields[2].offset == 16 && extent->fields[2].type == AG_U64);
    cr_assert_str_eq(place->fields[1].name, "y");
    cr_assert(ag_type_target(rows->fields[0].type) == AG_BYTES);
    cr_assert(info->params[3]->type == AG_VECTOR(AG_U32, 3) && info->params[3]->size == 12);
}

Test(runtime_structs, raw_bytes_and_the_applications_own_memory_pass) {
    Volume volume = {{(void *)0x7000000, 512, 100, 2}, {1, 2, 3}, {4, 5, 6}};
    ag_program program;
    ag_kernel k;
    ag_buffer kept;
    OK(ag_program_build(gpu, AG_PROGRAM(.source = source), &program));
    OK(ag_kernel_get(program, "k", &k));
    OK(AG_LAUNCH(k, ag_items(1), ag_arg_bytes(&volume.size, sizeof volume.size),
                 ag_arg_bytes(&volume.size, sizeof volume.size),
                 ag_arg_bytes(&volume.rows, sizeof volume.rows),
                 ag_arg_bytes(&volume.step, sizeof volume.step)));
    cr_assert_arr_eq(standin()->launches[0].values[2], &volume.rows, sizeof volume.rows);
    OK(ag_program_variable(program, "kept", &kept));
    OK(ag_buffer_write(kept, 0, 1, &volume.rows));
    OK(ag_kernel_get(program, "whole", &k));
    OK(AG_LAUNCH(k, ag_items(1), AG_VALUE(Volume, &volume)));
    k = kernel_of(AG_PROGRAM(.source = source, AG_TYPES(Volume)), "whole");
    OK(AG_LAUNCH(k, ag_items(1), AG_VALUE(Volume, &volume)));
    cr_assert_arr_eq(standin()->launches[2].values[0], &volume, offsetof(Volume, step));
}
