#include <anygpu/anygpu.h>
#include <stdio.h>

typedef struct {
    float scale;
    int32_t shift;
} Line;
AG_DESCRIBE(Line, AG_FIELD(scale), AG_FIELD(shift)); /* declares Line for the kernel too */

static const char source[] = "kernel void apply(global float *x, Line line) {\n"
                             "    size_t i = get_global_id(0);\n"
                             "    x[i] = line.scale * x[i] + line.shift;\n"
                             "}\n";

int main(void) {
    float values[4] = {1, 2, 3, 4};
    Line line = {.scale = 10, .shift = 5};
    ag_context gpu;
    ag_buffer x;
    ag_program program;
    ag_kernel apply;

    if (ag_context_create(NULL, &gpu) || /* ANYGPU_BACKEND, else the best device */
        ag_buffer_create(gpu, AG_F32, 4, values, &x) ||
        ag_program_build(gpu, AG_PROGRAM(.source = source, AG_TYPES(Line)), &program) ||
        ag_kernel_get(program, "apply", &apply) ||
        AG_LAUNCH(apply, ag_items(4), x, AG_VALUE(Line, &line)) ||
        ag_buffer_read(x, 0, 4, values)) {
        fprintf(stderr, "%s\n", ag_error_message());
        return 1;
    }
    printf("%g %g %g %g\n", values[0], values[1], values[2], values[3]); /* 15 25 35 45 */
    ag_context_destroy(gpu);
    return 0;
}
