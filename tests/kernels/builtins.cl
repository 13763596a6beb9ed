#include "check.h"

#include <anygpu/philox.h>

TEST(math) {
    float x = 0.5f * one, whole;
    int exponent;
    NEAR(sin(x), 0.47942554f);
    NEAR(exp((float2)(x, 1)).y, M_E_F);
    NEAR(atan2pi(x, x), 0.25f);
    NEAR(pow(x, 3), 0.125f);
    NEAR(rootn(-54 * x, 3), -3.0f);
    NEAR(rsqrt(x / 2), 2.0f);
    NEAR(degrees(M_PI_F * x), 90.0f);
    CHECK(fabs(native_sqrt(8 * x) - 2) < 0.01f && fabs(half_recip(x) - 2) < 0.01f);
    CHECK(fract(-x / 2, &whole) == 0.75f && whole == -1 && frexp(24 * x, &exponent) == 0.75f &&
          exponent == 4);
    CHECK(remquo(202 * x, 1.0f, &exponent) == 0 && exponent == 101);
    float4 angles = (float4)(x / 4096, 1e9f, INFINITY, x), cosines;
    NEAR(sin(angles).x, 0x1p-13f);
    NEAR(tan(angles.xyz).x, 0x1p-13f);
    CHECK(sincos(angles, &cosines).x < 0x1.1p-13f && cosines.x > 0.99999f);
    NEAR(pown(x, -2), 4.0f);
    CHECK(round(5 * x) == 3 && rint(5 * x) == 2 && fmax(x, NAN) == x && maxmag(x, -1.0f) == -1);
    CHECK(isnan(powr(-x, 2.0f * one)) && isnan(nan((uint)one)) && mad(x, 4.0f, 1.0f) == 3 &&
          sign(-x) == -1);
    float2 cosine;
    SAME(sincos((float2)(x - x), &cosine) + cosine, (float2)(1));
    SAME(ldexp((float2)(x, 1), 3), (float2)(4, 8));
    SAME(clamp((float3)(-1, x, 2), 0.0f, 1.0f), (float3)(0, x, 1));
    SAME(mix((float2)(0), (float2)(2, 4), x), (float2)(1, 2));
    SAME(step(x, (float2)(0, 1)) + smoothstep(0.0f, 1.0f, x), (float2)(0.5f, 1.5f));
}

TEST(integers) {
    char low = -128 * one;
    CHECK(abs(INT_MIN + (one - 1)) > INT_MAX);
    CHECK(abs((long3)(LONG_MIN + (one - 1))).z > LONG_MAX);
    CHECK(abs_diff(INT_MIN + (one - 1), 0) > INT_MAX && abs_diff(INT_MAX * one, -2) > INT_MAX);
    CHECK(abs(low) == 128 && abs_diff(low, (char)127) == 255 && sizeof(abs(low)) == 1);
    CHECK(add_sat(low, low) == -128 && sub_sat(1u * one, 2u) == 0 &&
          add_sat(LONG_MAX, (long)one) == LONG_MAX);
    CHECK(hadd(INT_MAX * one, INT_MAX - 1) == INT_MAX - 1 && rhadd(one, 2) == 2);
    CHECK(clz((uchar)one) == 7 && clz((long)one) == 63 && clz(one - 1) == 32 && popcount(low) == 1);
    CHECK(rotate((uchar)(0x81 * one), (uchar)9) == 3 && rotate(one, -1) == INT_MIN);
    CHECK(mul_hi(-one, 2) == -1 && mul_hi(ULONG_MAX * one, 4UL) == 3 &&
          mad24(3 * one, -4, 2) == -10);
    CHECK(mad_sat(INT_MAX * one, 2, INT_MIN) == INT_MAX - 1 &&
          mad_sat(INT_MIN * one, 2, 5) == INT_MIN);
    CHECK(upsample((char)-one, (uchar)2) == -254 && min(-one, 1) == -1 &&
          max(1u * one, UINT_MAX) == UINT_MAX);
    SAME(min((int2)(one, 9), 5), (int2)(1, 5));
}

TEST(relations) {
    float2 f = (float2)(NAN, -one);
    CHECK(isnan(f.x) == 1 && isinf(INFINITY * one) == 1 && signbit(f.y) == 1 &&
          !isnormal(FLT_MIN * one / 2));
    SAME(isnan(f), (int2)(-1, 0));
    SAME(isless(f, (float2)(0)), (int2)(0, -1));
    CHECK(any((int2)(one, -1)) && !any((int2)(one)) && !all((int2)(one, -1)) && !all(one));
    CHECK(select(1, 2, one) == 2 && bitselect(0xf0 * one, 0x0f, 0x3c) == 0xcc);
    SAME(select((int2)(1), (int2)(2), (uint2)(one, 1u << 31)), (int2)(1, 2));
}

TEST(geometry) {
    float3 v = (float3)(2, 3, 6) * one;
    CHECK(dot(v, v) == 49 && dot(2.0f * one, 3.0f) == 6);
    NEAR(length(v), 7.0f);
    NEAR(length(v * 1e25f), 7e25f);
    NEAR(distance(v, 2 * v), 7.0f);
    NEAR(normalize(v).z, 6 / 7.0f);
    /* Intel's runtime for CPUs gives NaN, against the specification. */
#if !defined(cl_intel_subgroups) || defined(POCL_DEVICE_ADDRESS_BITS)
    SAME(normalize(v - v), (float3)(0));
#endif
    SAME(cross(v, (float3)(1, 0, 0)), (float3)(0, 6, -3));
}

#ifdef cl_khr_fp64
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
TEST(doubles) {
    double third = one / 3.0;
    CHECK(fabs(sqrt(third) - 0.57735026918962573) < 1e-15 && sizeof(third * 1.0f) == 8);
    double8 bases = (double8)(third, 0, 0, 0, 0, 0, 0, 0);
    NEAR(pow(bases, (double8)2).s0 + pown(bases, (int8)3).s0, 4.0 / 27);
    SAME((double2)(third, 1) < 0.5, (long2)(-1, 0));
    CHECK(convert_float_rtn(third) < third && convert_float_rtp(third) > third);
}
#endif

/* The known answers of the generator's authors, for all zeros and for the digits of pi. */
TEST(philox) {
    uint4 counter = {0, 0, 0, 0}, pi = {0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344};
    uint2 key = {0, 0}, more = {0xa4093822, 0x299f31d0};
    key.x += one - 1;
    CHECK(ag_philox(counter, key).x == 0x6627e8d5 && ag_philox(counter, key).w == 0x9b00dbd8);
    CHECK(ag_philox(pi, more).y == 0x94fdcceb && ag_philox(pi, more).z == 0x5001e420);
    CHECK(ag_uniform(0x80000000u * one) == 0.5f && ag_uniform(-one) < 1);
}
