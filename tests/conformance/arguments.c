#include "support/support.h"

#include <math.h>

DEVICE_SUITE(arguments);

Test(arguments, every_scalar_arrives_at_its_limits) {
    ag_kernel kernel = kernel_from(
        "typedef enum { LOW = -2, HIGH } Level;\n"
        "kernel void k(global long *out, char a, uchar b, short c, ushort d, int e, uint f, long g, ulong h,\n"
        "              bool i, const size_t j, long long l, Level m) {\n"
        "    long all[] = {a, b, c, d, e, f, g, h, i, j, l, m};\n"
        "    for (int n = 0; n < 12; n++) out[n] = all[n];\n"
        "}");
    ag_buffer out = zeros(AG_I64, 12);
    OK(AG_LAUNCH(kernel, ag_items(1), out, -128, 255, -32768, 65535, INT32_MIN, UINT32_MAX,
                 INT64_MIN, UINT64_MAX, true, SIZE_MAX - 1, -5LL, -2));
    HOLDS(out, int64_t, -128, 255, -32768, 65535, INT32_MIN, UINT32_MAX, INT64_MIN, -1, 1, -2, -5,
          -2);
}

Test(arguments, numbers_convert_as_in_a_c_call) {
    ag_kernel kernel = kernel_from(
        "kernel void k(global float *out, float a, float b, float c, float d) { out[0] = a; out[1] = b; out[2] = c; out[3] = d; }");
    ag_buffer out = zeros(AG_F32, 4);
    OK(AG_LAUNCH(kernel, ag_items(1), out, 0.1, -7, UINT64_MAX, -HUGE_VAL));
    HOLDS(out, float, 0.1F, -7, 0x1p64F, -INFINITY);
}

Test(arguments, numbers_that_do_not_fit_are_refused) {
    ag_kernel k = kernel_from("kernel void k(char a, uint b, long c, float d, bool e) {}");
    FAILS(AG_LAUNCH(k, ag_items(1), 128, 0, 0, 0, 0), AG_ERROR_ARGUMENT,
          "k: argument 1 'a' expects a value of i8, got the number 128, which doesn't fit");
    FAILS(AG_LAUNCH(k, ag_items(1), -129, 0, 0, 0, 0), AG_ERROR_ARGUMENT, "-129");
    FAILS(AG_LAUNCH(k, ag_items(1), 0, -1, 0, 0, 0), AG_ERROR_ARGUMENT, "argument 2 'b'", "u32");
    FAILS(AG_LAUNCH(k, ag_items(1), 0, UINT64_C(1) << 32, 0, 0, 0), AG_ERROR_ARGUMENT,
          "4294967296");
    FAILS(AG_LAUNCH(k, ag_items(1), 0, 0, UINT64_C(1) << 63, 0, 0), AG_ERROR_ARGUMENT,
          "argument 3");
    FAILS(AG_LAUNCH(k, ag_items(1), 0, 0, 2.0, 0, 0), AG_ERROR_ARGUMENT, "floating-point number 2");
    FAILS(AG_LAUNCH(k, ag_items(1), 0, 0, 0, 1e39, 0), AG_ERROR_ARGUMENT, "argument 4",
          "doesn't fit");
    FAILS(AG_LAUNCH(k, ag_items(1), 0, 0, 0, 0, 2), AG_ERROR_ARGUMENT, "bool");
    OK(AG_LAUNCH(k, ag_items(1), 127, 0, 0, 1e-60, 1));
}

Test(arguments, are_checked_through_typedefs_macros_and_conditionals) {
    ag_kernel k = kernel_of(
        AG_PROGRAM(
                .source =
                    "#if WIDE\ntypedef double real;\n#else\ntypedef float real;\n#endif\n"
                    "typedef __global real *Array;\n"
                    "#define KERNEL(name, ...) __kernel void name(__VA_ARGS__)\n"
                    "KERNEL(advance, int n, const Array mass, local real *tile) { mass[0] = n; }",
                AG_DEFINES("WIDE=0")),
        "advance");
    ag_buffer floats = zeros(AG_F32, 4);
    ag_arg tile = ag_arg_local(4);
    FAILS(AG_LAUNCH(k, ag_items(1), 1, zeros(AG_F64, 4), tile), AG_ERROR_ARGUMENT,
          "advance: argument 2 'mass' expects a buffer of f32, got a buffer of f64");
    FAILS(AG_LAUNCH(k, ag_items(1), 1, floats), AG_ERROR_ARGUMENT,
          "expects 3 arguments (n, mass, tile), got 2; 'tile' is missing");
    FAILS(AG_LAUNCH(k, ag_items(1), 1, floats, tile, 4), AG_ERROR_ARGUMENT, "got 4");
    FAILS(AG_LAUNCH(k, ag_items(1), floats, floats, tile), AG_ERROR_ARGUMENT,
          "'n' expects a value of i32, got a buffer of f32");
    FAILS(AG_LAUNCH(k, ag_items(1), 1, 0, tile), AG_ERROR_ARGUMENT, "got the number 0");
    FAILS(AG_LAUNCH(k, ag_items(1), 1, floats, floats), AG_ERROR_ARGUMENT, "ag_arg_local");
    FAILS(AG_LAUNCH(k, ag_items(1), 1, tile, tile), AG_ERROR_ARGUMENT,
          "got 4 bytes of local memory");
    FAILS(AG_LAUNCH(k, ag_items(0), 1.5, floats, tile), AG_ERROR_ARGUMENT, "'n'");
    FAILS(AG_LAUNCH(k, ag_items(1), (ag_arg){0}, floats, tile), AG_ERROR_ARGUMENT,
          "unknown kind 0");
    OK(AG_LAUNCH(k, ag_items(1), 3, floats, tile));
    HOLDS(floats, float, 3, 0);
}

Test(arguments, vectors_pass_by_value) {
    ag_kernel k = kernel_from(
        "kernel void k(global float *out, char c, float3 a, long2 b) { vstore3(a, 0, out); out[3] = b.y + c; }");
    ag_buffer out = zeros(AG_F32, 4);
    ag_arg a = ag_arg_value(AG_VECTOR(AG_F32, 3), (float[3]){1, 2, 3});
    ag_arg b = ag_arg_value(AG_VECTOR(AG_I64, 2), (int64_t[]){4, 5});
    OK(AG_LAUNCH(k, ag_items(1), out, 1, a, b));
    HOLDS(out, float, 1, 2, 3, 6);
    FAILS(AG_LAUNCH(k, ag_items(1), out, 1, b, b), AG_ERROR_ARGUMENT,
          "expects a value of f32x3, got a value of i64x2");
    FAILS(AG_LAUNCH(k, ag_items(1), out, 1, 1.0, b), AG_ERROR_ARGUMENT, "f32x3");
}

Test(arguments, scalars_and_bytes_match_a_pointer_to_vectors_when_aligned) {
    ag_kernel k = kernel_from("kernel void k(global float2 *v) { *v = v->yx; }");
    ag_buffer x = buffer_of(AG_F32, 6, (float[]){1, 2, 3, 4, 5, 6});
    ag_buffer slice;
    OK(AG_LAUNCH(k, ag_items(1), x));
    OK(ag_buffer_slice(x, 4, 8, AG_BYTES, &slice));
    OK(AG_LAUNCH(k, ag_items(1), slice));
    HOLDS(x, float, 2, 1, 3, 4, 6, 5);
    OK(ag_buffer_slice(x, 1, 2, NULL, &slice));
    FAILS(AG_LAUNCH(k, ag_items(1), slice), AG_ERROR_ARGUMENT, "starts at byte 4", "multiple of 8");
    FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_VECTOR(AG_F32, 4), 1)), AG_ERROR_ARGUMENT,
          "got a buffer of f32x4");
}

Test(arguments, three_floats_never_meet_float3_with_a_wrong_stride) {
    ag_kernel k = kernel_from("kernel void k(global float3 *v) { v[1].x = 9; }");
    FAILS(AG_LAUNCH(k, ag_items(1), zeros(AG_F32, 12)), AG_ERROR_ARGUMENT, "16 bytes apart", "12");
    ag_buffer padded = zeros(AG_VECTOR(AG_F32, 3), 2);
    OK(AG_LAUNCH(k, ag_items(1), padded));
    HOLDS(padded, float, 0, 0, 0, 0, 9);
}

Test(arguments, slices_start_anywhere_and_overlap) {
    ag_kernel k = kernel_from(
        "kernel void k(global short *to, global const short from[], constant uchar *add) { to[0] = from[1] + add[0]; to[1] = from[1] * 2; }");
    ag_buffer whole = buffer_of(AG_I16, 6, (int16_t[]){0, 1, 2, 3, 4, 5});
    ag_buffer to;
    ag_buffer from;
    ag_buffer add;
    OK(ag_buffer_slice(whole, 3, 3, NULL, &to));
    OK(ag_buffer_slice(whole, 2, 3, NULL, &from));
    OK(ag_buffer_slice(buffer_of(AG_U8, 4, (uint8_t[]){10, 20, 30, 40}), 3, 1, NULL, &add));
    OK(AG_LAUNCH(k, ag_items(1), to, from, add));
    HOLDS(whole, int16_t, 0, 1, 2, 43, 86, 5);
    /* Offsets that change between launches arrive, even by way of a refused or an empty one. */
    FAILS(AG_LAUNCH(k, ag_items(1), whole, whole, 0), AG_ERROR_ARGUMENT, "'add'");
    OK(AG_LAUNCH(k, ag_items(1), whole, whole, add));
    HOLDS(whole, int16_t, 41, 2, 2, 43, 86, 5);
    OK(AG_LAUNCH(k, ag_items(0), from, whole, add));
    OK(AG_LAUNCH(k, ag_items(1), from, whole, add));
    HOLDS(whole, int16_t, 41, 2, 42, 4, 86, 5);
}

Test(arguments, a_pointer_may_be_null_and_void_takes_any_buffer) {
    ag_kernel k = kernel_from(
        "kernel void k(global int *maybe, global void *out) { *(global int *)out += maybe ? *maybe : 1; }");
    ag_buffer out = zeros(AG_U16, 2);
    OK(AG_LAUNCH(k, ag_items(1), buffer_of(AG_I32, 1, &(int32_t){20}), out));
    OK(AG_LAUNCH(k, ag_items(1), ag_arg_null(), out));
    HOLDS(out, int32_t, 21);
}
