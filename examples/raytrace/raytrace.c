/* Renders a scene of nested structs to a PNG file. */
#include "example.h"
#include "kernel_files.h"
#include "scene.h"
#include "write_png.h"

#include <math.h>

static const char usage[] = "[FILE.png [WIDTH [HEIGHT]]]";

enum { RING = 10, SPHERES = RING + 1 };

/* A mirror ball in a ring of coloured ones. */
static void make_scene(Sphere spheres[SPHERES]) {
    spheres[RING] = (Sphere){{0, 1.2F, 0}, 1.2F, {{0.9F, 0.9F, 0.9F}, 0.85F}};
    for (int i = 0; i < RING; i++) {
        float angle = 6.2831853F * (float)i / RING;
        Vec3 colour = {0.5F + 0.48F * cosf(angle), 0.5F + 0.48F * cosf(angle - 2.1F),
                       0.5F + 0.48F * cosf(angle + 2.1F)};
        spheres[i] = (Sphere){{2.6F * sinf(angle), 0.5F, 2.6F * cosf(angle)}, 0.5F, {colour, 0.1F}};
    }
}

/* Returns the device's time. */
static double render(ag_context gpu, uint32_t width, uint32_t height, uint8_t *rgba) {
    Sphere scene[SPHERES];
    make_scene(scene);
    View view = {{2, 2.8F, 7.5F}, {0, 0.7F, 0}, {-0.6F, 1, 0.5F}, 0.65F, SPHERES, 5};
    ag_buffer pixels;
    ag_buffer spheres;
    ag_program program;
    ag_kernel kernel;
    check(ag_buffer_create(gpu, AG_VECTOR(AG_U8, 4), (uint64_t)width * height, NULL, &pixels));
    check(ag_buffer_create(gpu, AG_TYPE(Sphere), SPHERES, scene, &spheres));
    check(ag_program_build(gpu, AG_PROGRAM(AG_FILES(kernel_files), AG_TYPES(Sphere, View)),
                           &program));
    check(ag_kernel_get(program, "render", &kernel));

    double seconds;
    ag_event start = mark(gpu);
    check(AG_LAUNCH(kernel, AG_GRID(.items = ag_2d(width, height)), pixels, spheres,
                    AG_VALUE(View, &view)));
    check(ag_event_elapsed(start, mark(gpu), &seconds));
    check(ag_buffer_read(pixels, 0, (uint64_t)width * height, rgba));
    return seconds;
}

int main(int argc, char **argv) {
    const char *path = output_argument(argc, argv, "raytrace.png", usage);
    uint32_t width = number_argument(argc, argv, 2, 800, PNG_MAX_SIDE, usage);
    uint32_t height = number_argument(argc, argv, 3, (width * 9 + 15) / 16, PNG_MAX_SIDE, usage);
    uint8_t *rgba = allocate((size_t)width * height, 4);

    ag_context gpu = open_device();
    double seconds = render(gpu, width, height, rgba);
    check(ag_context_destroy(gpu));

    bool written = png_write(path, width, height, rgba);
    if (written)
        printf("Rendered %u x %u in %.3f s, and wrote %s\n", width, height, seconds, path);
    free(rgba);
    return !written;
}
