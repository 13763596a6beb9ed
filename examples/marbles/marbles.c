/* Traces rays with a kernel in CUDA C++, whose classes have methods, and writes a PNG file. */
#include "example.h"
#include "kernel_files.h"
#include "table.h"
#include "write_png.h"

static const char usage[] = "[FILE.png [SIDE]]";

static void render(ag_context gpu, uint32_t side, uint8_t *rgba) {
    char count[32];
    snprintf(count, sizeof count, "MARBLES=%d", MARBLES);
    ag_program program;
    check(ag_program_build(
        gpu, AG_PROGRAM(AG_FILES(kernel_files), AG_DEFINES(count), AG_TYPES(Marble, Vector)),
        &program));

    Marble scene[MARBLES];
    for (int i = 0; i < MARBLES; i++)
        scene[i] = marble_at(i);
    ag_buffer marbles;
    check(ag_program_variable(program, "marbles", &marbles));
    check(ag_buffer_write(marbles, 0, MARBLES, scene));

    ag_buffer pixels;
    ag_kernel kernel;
    check(ag_buffer_create(gpu, AG_VECTOR(AG_U8, 4), (uint64_t)side * side, NULL, &pixels));
    check(ag_kernel_get(program, "render", &kernel));
    check(AG_LAUNCH(kernel, AG_GRID(.items = ag_2d(side, side)), pixels, side,
                    AG_VALUE(Vector, &sun)));
    check(ag_buffer_read(pixels, 0, (uint64_t)side * side, rgba));
}

int main(int argc, char **argv) {
    const char *path = output_argument(argc, argv, "marbles.png", usage);
    uint32_t side = number_argument(argc, argv, 2, 800, PNG_MAX_SIDE, usage);
    uint8_t *rgba = allocate((size_t)side * side, 4);

    ag_context gpu = open_device();
    render(gpu, side, rgba);
    check(ag_context_destroy(gpu));

    bool written = png_write(path, side, side, rgba);
    if (written)
        printf("Wrote %s\n", path);
    free(rgba);
    return !written;
}
