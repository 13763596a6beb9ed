/* Its handler is registered before the driver's, and so runs after the driver has shut down. */
#include <anygpu/anygpu.h>
#include <stdlib.h>

static ag_context context;
static ag_buffer buffers[2];
static ag_program program;

static void free_all(void) {
    ag_buffer_destroy(buffers[0]);
    ag_program_destroy(program);
    ag_context_destroy(context);
}

int main(void) {
    ag_kernel kernel;
    return atexit(free_all) || ag_context_create(NULL, &context) ||
           ag_buffer_create(context, AG_I32, 1, NULL, &buffers[0]) ||
           ag_buffer_create(context, AG_I32, 1, NULL, &buffers[1]) ||
           ag_program_build(context,
                            AG_PROGRAM(.source = "kernel void k(global int *x) { *x = 1; }"),
                            &program) ||
           ag_kernel_get(program, "k", &kernel) || AG_LAUNCH(kernel, ag_items(1), buffers[0]) ||
           ag_context_wait(context);
}
