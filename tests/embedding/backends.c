/* Lists the backends, and uses the first one's first device. */
#include <anygpu/anygpu.h>
#include <stdio.h>

/* The library has one too, which a static link must not clash with. */
int text_add(void);
int text_add(void) {
    return 0;
}

int main(void) {
    int32_t values[] = {1, 2, 3};
    ag_context context;
    ag_buffer x;
    ag_program program;
    ag_kernel kernel;
    for (size_t i = 0; ag_backend_name(i); i++)
        printf("%s ", ag_backend_name(i));
    if (ag_context_create(NULL, &context) || ag_buffer_create(context, AG_I32, 3, values, &x) ||
        ag_program_build(
            context,
            AG_PROGRAM(.source = "kernel void k(global int *x) { x[get_global_id(0)]++; }"),
            &program) ||
        ag_kernel_get(program, "k", &kernel) || AG_LAUNCH(kernel, ag_items(2), x) ||
        ag_buffer_read(x, 0, 3, values)) {
        puts(ag_error_message());
        return 1;
    }
    printf("%d %d %d %s\n", values[0], values[1], values[2],
           ag_status_name(ag_context_native(context, &(void *){0})));
    return (int)ag_context_destroy(context) + text_add();
}
