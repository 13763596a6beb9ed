/* Filters a picture through images and a sampler, and writes a PNG file. */
#include "chart.h"
#include "example.h"
#include "kernel_files.h"
#include "write_png.h"

static const char usage[] = "[FILE.png [HEIGHT]]";

static void filter(ag_context gpu, ag_size size, uint8_t *rgba) {
    ag_program program;
    ag_kernel sharpen;
    ag_kernel swirl;
    check(ag_program_build(gpu, AG_PROGRAM(AG_FILES(kernel_files)), &program));
    check(ag_kernel_get(program, "sharpen", &sharpen));
    check(ag_kernel_get(program, "swirl", &swirl));

    /* Kernels see both as floats. The second keeps what sharpening pushes past black and white. */
    ag_image picture;
    ag_image sharp;
    check(ag_image_create(gpu, AG_IMAGE(AG_VECTOR(AG_U8, 4), size, .is_normalized = true), rgba,
                          &picture));
    check(ag_image_create(gpu, AG_IMAGE(AG_VECTOR(AG_F16, 4), size), NULL, &sharp));

    const ag_sampler smooth = {AG_FILTER_LINEAR, AG_EDGE_MIRROR, .is_normalized = true};
    check(AG_LAUNCH(sharpen, AG_GRID(.items = size), picture, sharp, 2.0));
    check(AG_LAUNCH(swirl, AG_GRID(.items = size), sharp, smooth, picture, 3.0));
    check(ag_image_read(picture, rgba));
}

int main(int argc, char **argv) {
    const char *path = output_argument(argc, argv, "swirl.png", usage);
    uint32_t height = number_argument(argc, argv, 2, 600, PNG_MAX_SIDE / 2, usage);
    uint32_t width = height + height / 2;
    uint8_t *rgba = allocate((size_t)width * height, 4);
    paint_chart(width, height, rgba);

    ag_context gpu = open_device();
    filter(gpu, ag_2d(width, height), rgba);
    check(ag_context_destroy(gpu));

    bool written = png_write(path, width, height, rgba);
    if (written)
        printf("Wrote %s\n", path);
    free(rgba);
    return !written;
}
