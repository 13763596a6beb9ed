/* Images from the command line, and in the example that filters a picture. */
#include "../../examples/swirl/chart.h"
#include "support/image_model.h"

#include <stdlib.h>

static void enter(void) {
    open_device();
    enter_folder();
}

static void leave(void) {
    leave_folder();
    close_device();
}

TestSuite(pictures, .init = enter, .fini = leave);

/* ---- The example ---------------------------------------------------------------------------- */

enum { HEIGHT = 32, WIDTH = 48, ROW = 5 + 1 + 4 * WIDTH, FIRST_PIXEL = 8 + 25 + 8 + 2 + 5 + 1 };

static ModelImage sharpened_chart(void) {
    ModelImage chart =
        model_random(AG_IMAGE_2D, (PixelFormat){AG_VECTOR(AG_U8, 4), true}, WIDTH, HEIGHT, 1);
    ModelImage sharp =
        model_random(AG_IMAGE_2D, (PixelFormat){AG_VECTOR(AG_F16, 4)}, WIDTH, HEIGHT, 1);
    paint_chart(WIDTH, HEIGHT, chart.bytes);
    for (int i = 0; i < WIDTH * HEIGHT; i++) {
        double sum[4] = {0};
        for (int tap = 0; tap < 9; tap++) {
            const int at[] = {i % WIDTH + tap % 3 - 1, i / WIDTH + tap / 3 - 1};
            double pixel[4];
            model_sample(&chart, (ag_sampler){0}, (float[3]){(float)at[0], (float)at[1]}, pixel);
            for (int c = 0; c < 4; c++)
                sum[c] += pixel[c] * ((tap == 4 ? 3 : 0) - 2.0 / 9);
        }
        model_write(&sharp, i % WIDTH, i / WIDTH, 0, sum);
    }
    return sharp;
}

Test(pictures, the_swirl_is_the_one_that_plain_c_makes) {
    const ag_sampler smooth = {AG_FILTER_LINEAR, AG_EDGE_MIRROR, true};
    require_images();
    SUCCEEDS("swirl swirl.png %d", HEIGHT);
    Text png = read_file("swirl.png");
    ModelImage sharp = sharpened_chart();
    cr_assert_gt(png.length, (size_t)HEIGHT * ROW);
    for (int y = 0; y < HEIGHT; y++)
        for (int x = 0; x < WIDTH; x++) {
            double u = (x + 0.5 - WIDTH / 2.0) / HEIGHT;
            double v = (y + 0.5 - HEIGHT / 2.0) / HEIGHT;
            double angle = atan2(v, u) + 3 * exp(-8 * (u * u + v * v));
            const float at[3] = {(float)(0.5 + hypot(u, v) * cos(angle) * HEIGHT / WIDTH),
                                 (float)(0.5 + hypot(u, v) * sin(angle))};
            double wanted[4];
            model_sample(&sharp, smooth, at, wanted);
            for (int c = 0; c < 4; c++)
                cr_assert_float_eq((unsigned char)png.data[FIRST_PIXEL + y * ROW + 4 * x + c],
                                   255 * fmin(fmax(wanted[c], 0), 1), 4, "at %d, %d", x, y);
        }
}

/* ---- The command ---------------------------------------------------------------------------- */

#define SLOPE "anygpu run k.cl --kernel slope --items 4,1 "

static void write_inputs(void) {
    require_images();
    write_file("k.cl", embedded_find(test_kernels, "sampling.cl"));
    write_npy("row.npy", "'<f4'", "(1, 4)", (float[]){1, 4, 9, 16}, 4 * sizeof(float));
}

Test(pictures, a_written_image_comes_back_with_its_dtype_and_shape) {
    write_inputs();
    CONTAINS(SUCCEEDS(SLOPE "in=row.npy left=border out=zeros:4x1,f32").out, "out = [4, 8, 12, 7]");
    const uint8_t rgb[] = {0, 0, 0, 10, 20, 30, 50, 50, 50, 255, 0, 60};
    const uint8_t slopes[] = {10, 20, 30, 50, 50, 50, 245, 0, 30, 205, 0, 10};
    write_npy("a,b.npy", "'|u1'", "(1, 4, 3)", rgb, sizeof rgb);
    SUCCEEDS(SLOPE "in=a,b.npy left=nearest,clamp out=a,b.npy --out results");
    Text out = read_file("results/out.npy");
    CONTAINS(out.data + 10, "'|u1'", "(1, 4, 3");
    cr_assert_arr_eq(out.data + out.length - sizeof slopes, slopes, sizeof slopes);
    EXITS("test -e results/in.npy", 1, NULL);
    CONTAINS(SUCCEEDS("anygpu build k.cl").out,
             "slope(read_only 2d image in, sampler left, write_only 2d image out)");
}

Test(pictures, a_texture_takes_its_sampler_from_the_value) {
    write_inputs();
    write_file(
        "k.cu",
        "struct Source { cudaTextureObject_t texture; };\n"
        "__global__ void k(cudaTextureObject_t plain, Source s, cudaSurfaceObject_t out) {\n"
        "    float x = threadIdx.x + 1;\n"
        "    float sum = tex2D<float>(plain, x, 0) + 100 * tex2D<float>(s.texture, x, 0.5f);\n"
        "    surf2Dwrite(sum, out, 4 * threadIdx.x, 0);\n"
        "}\n");
    CONTAINS(
        SUCCEEDS(
            "anygpu run k.cu --kernel k --groups 1 --group 4 plain=row.npy "
            "s.texture=row.npy,texture,linear,border out=zeros:4x1,f32 --all-devices --out all")
            .out,
        "median");
    EXITS(
        "anygpu run k.cu --kernel k --groups 1 --group 4 plain=row.npy s.texture=row.npy out=zeros:4x1,f32",
        1, "'s.texture'", "add ',texture' or ',surface'");
    Text out = read_file("all/out.npy");
    cr_assert_arr_eq(out.data + out.length - 4 * sizeof(float), ((float[]){254, 659, 1266, 816}),
                     4 * sizeof(float));
}

Test(pictures, a_texture_with_other_channels_than_the_kernel_reads_warns) {
    write_inputs();
    write_file("k.cu", "__global__ void k(cudaTextureObject_t t, float *out) {\n"
                       "    *out = tex2D<float4>(t, 0, 0).y;\n"
                       "}\n");
    EXITS("anygpu run k.cu --kernel k --items 1 t=row.npy out=zeros:1", 0, "warning",
          "pixels of 1 channel");
    CONTAINS(
        SUCCEEDS(
            "anygpu run k.cu --kernel k --items 1 t=zeros:1x1 out=zeros:1 2>&1 | grep -c warning || true")
            .out,
        "0");
}

Test(pictures, a_value_that_is_no_image_is_refused_with_the_reason) {
    write_inputs();
    write_npy("wide.npy", "'<f8'", "(1, 1)", (double[]){1}, sizeof(double));
    write_npy("flat.npy", "'<f4'", "(1,)", (float[]){1}, sizeof(float));
    EXITS(SLOPE "in=wide.npy left=clamp out=row.npy", 1, "'in'", "float32", "convert wide.npy");
    EXITS(SLOPE "in=flat.npy left=clamp out=row.npy", 1, "'in' is a 2d image", "2 axes",
          "shape (1)");
    EXITS(SLOPE "in=row.npy left=smooth out=row.npy", 1, "'left' expects a sampler", "'smooth'");
    EXITS(SLOPE "in=row.npy left=clamp out=zeros:4", 1, "'out' is a 2d image", "WxH, and not '4'");
    EXITS(SLOPE "in=row.npy,lineer left=clamp out=row.npy", 1, "'in'", "unknown word 'lineer'");
    EXITS(SLOPE "in=row.npy,linear left=clamp out=row.npy", 1, "'in' is no texture");
}
