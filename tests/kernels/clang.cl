// What OpenCL C leaves open or doesn't have, as the drivers' compilers all do it.
#include "check.h"

TEST(bools_beside_vectors) {
    bool hit = one;
    int2 position = (int2)(10, 20), step = (int2)(1, 2);
    position += step * hit;
    SAME(position, (int2)(11, 22));
    SAME((int4)(5) + hit, (int4)(6));
    SAME((uchar4)(200) * hit, (uchar4)(200));
    SAME((int4)(hit), (int4)(1));
    SAME((float2)(hit, hit) * hit, (float2)(1));
    SAME(step == hit, (int2)(-1, 0));
    SAME(step << hit, (int2)(2, 4));
    SAME(one ? hit : step, (int2)(1));
    SAME((int4)hit, (int4)(-1));
    int4 all_bits = hit;
    SAME(all_bits, (int4)(-1));
}

TEST(bools_count_no_further) {
    bool seen = false, flags[2] = {true, false};
    volatile bool shaky = true;
    int at = 0;
    CHECK(seen++ == 0 && seen == 1 && ++seen == 1 && seen-- == 1 && seen == 0 && --seen == 1);
    flags[at++]--;
    shaky++;
    CHECK(at == 1 && !flags[0] && shaky == 1);
}

TEST(void_pointers_move_by_bytes) {
    global void *p = report + 4;
    global const void *q = p + 6 * one;
    p += 4;
    p++;
    CHECK((global char *)p - (global char *)report == 21 && q - p == 1 && --q == p && 1 + q > p &&
          q - 21 == report);
}

#pragma push_macro("CHECK")
#undef CHECK
#pragma pop_macro("CHECK")

enum { TWICE = 2 };
constant int thrice = 3;

TEST(unrolling_takes_constants) {
    int sum = 0;
#pragma unroll TWICE
    for (int i = 0; i < 4 * one; i++)
        sum = 3 * sum + i;
#pragma unroll(TWICE * 2)
    for (int i = 0; i < thrice * one; i++)
        sum = 3 * sum + i;
    CHECK(sum == 491);
}

TEST(versions_and_names) {
#if __OPENCL_C_VERSION__ >= CL_VERSION_1_2 && CL_VERSION_2_0 == 200
    int threadIdx = one, blockIdx = 2, blockDim = 3, gridDim = 4, warpSize = 5;
    CHECK(threadIdx + blockIdx * blockDim + gridDim + warpSize == 16);
#endif
    ushort2 wide = (ushort2)(65535 * one);
    SAME(wide * wide, (ushort2)(1));
}

TEST(a_long_long_has_64_bits_however_it_is_spelled) {
    CHECK(sizeof(long unsigned long) == 8 && sizeof(long int long) == 8);
}

TEST(literals_out_of_range_round) {
    CHECK(1e40f * one == INFINITY && -1e400 == -INFINITY && 1e-50f * one == 0);
}

TEST(the_preprocessor_knows_the_machine) {
#if __BYTE_ORDER__ != __ORDER_BIG_ENDIAN__ && __SIZEOF_POINTER__ == 8 && \
    __SIZEOF_LONG__ * __CHAR_BIT__ == 64
    CHECK(__builtin_expect(3 * one, 0) == 3);
#endif
}

#define LARGER(a, b)            \
    ({                          \
        __typeof__(a) x_ = (a); \
        __typeof__(b) y_ = (b); \
        x_ > y_ ? x_ : y_;      \
    })

TEST(statement_expressions) {
    int calls = 0, table[] = {10, 20, 30};
    CHECK(LARGER(calls++, one) == 1 && calls == 1 && table[LARGER(one, 2)] == 30);
    SAME(LARGER((float2)(1, 4), (float2)(3, 2) * one).yx, (float2)(4, 3));
    CHECK(sizeof(({ (char)calls++; })) == 1 && calls == 1);
    int sum = ({
        int total = 0;
        for (int i = 0;; i++) {
            switch (i) {
            case 1: continue;
            case 2: break;
            case 4: goto done;
            }
            total += LARGER(i, one);
        }
    done:
        total * 10;
    });
    CHECK(sum == 60);
    for (int i = 0; i < 5; i++)
        ({
            if (i == 2 * one)
                break;
            sum++;
        });
    CHECK(sum == 62);
}

TEST(signed_lanes_wrap_around) {
    int2 top = INT_MAX * one;
    long2 wide = LONG_MAX * one;
    SAME(top + 1 > top, (int2)(0));
    SAME(convert_long2(top * 2), (long2)(-2));
    SAME(-wide - 2 < 0, (long2)(0));
}

TEST(scalars_take_the_forms_that_there_are) {
    uchar bright = 200 * one;
    short deep = -300 * one;
    long back = -3 * one;
    CHECK(mul24(bright, bright) == 40000 && mad24(deep, deep, deep) == 89700);
    CHECK(mul24(back, 4) == -12 && mad24(-2, 8, (size_t)one) == -15 && mul24(3u, 5u) - 16 > 0);
#ifndef __NV_CL_C_VERSION /* NVIDIA's OpenCL has forms for doubles too. */
    CHECK(sizeof(native_divide(1.0, 3.0f)) == 4 && sizeof(half_sqrt(2.0)) == 4 &&
          sizeof(fast_length(2.0)) == 4);
#endif
}

enum { LOW = -1, HIGH = 0x80000000 };
enum { TOP_BIT = 1UL << 63, ALL_BITS = ~0UL, SMALL = 1UL };
enum { FAR = 1L << 32, FURTHER };

TEST(large_enumerators_have_their_enums_type) {
    CHECK(sizeof(HIGH) == 8 && -HIGH < 0);
    CHECK(TOP_BIT >> 63 == 1 && ALL_BITS > 0 && sizeof(ALL_BITS) == 8);
#if !defined(__clang_major__) || \
    __clang_major__ < 20 /* Later ones follow C23, and widen these too. */
    CHECK(sizeof(LOW) == 4 && SMALL - 2 < 0);
#endif
    CHECK(FAR - FURTHER > 0);
}

#ifndef __AMDGCN__ /* where a plain clang lets an overload hide the built-in ones */
float __attribute__((overloadable)) min(float a, float b, float c) {
    return min(a, min(b, c));
}

double __attribute__((overloadable)) popcount(double x) {
    return -x;
}

typedef struct {
    int n;
} Tally;

Tally __attribute__((overloadable)) max(Tally a, Tally b) {
    return a.n > b.n ? a : b;
}

TEST(overloads_stand_beside_built_ins) {
    SAME(max((int2)(1, 5), 3), (int2)(3, max((Tally){4}, (Tally){5}).n));
    CHECK(min(3.0f, 2.0f * one, 4.0f) == 2 && popcount(7 * one) == 3 && popcount(7.0) == -7);
}
#endif

#ifndef __NV_CL_C_VERSION /* NVIDIA's OpenCL refuses these. */
constant float half_turn = 3.25f, turn = 2 * half_turn, thirds = (turn) / 3;
constant float4 corner = (float4)(half_turn, -turn, 1, 2), corners[] = {corner, corner *turn};
constant int whole = (half_turn > 3 ? turn : 0) * 2;

TEST(constants_start_from_other_constants) {
    const double scale = 0.5;
    constant float scaled[] = {scale, turn * scale};
    CHECK(turn == 6.5f && thirds == 6.5f / 3 && whole == 13 && scaled[one] == 3.25f);
    SAME(corners[one], (float4)(21.125f, -42.25f, 6.5f, 13));
}

constant int4 shifted = (int4)(-1, -2, 3, 1 << 30) << 2;
constant char2 narrow_shifted = (char2)(-3, 100) << (char2)(9, 1);
constant long2 wide_shifted = (long2)(-3, 3) << 62, halved = (long2)(-8, 9) >> 1;

TEST(a_constant_may_shift_a_negative_vector) {
    SAME(shifted, (int4)(-4, -8, 12, 0));
    SAME(narrow_shifted, (char2)(-6, -56));
    SAME(wide_shifted, (long2)(1L << 62, -(1L << 62)));
    SAME(halved, (long2)(-4, 4));
}

extern constant int defined_later[];

TEST(a_constant_may_be_used_before_its_definition) {
    float also_later = 1;
    {
        extern constant float also_later;
        CHECK(defined_later[one] == 6 && also_later == 2.5f);
    }
}

constant int defined_later[] = {5, 6};
constant float also_later = 2.5f;

extern constant int sized_earlier[3];
constant int sized_earlier[] = {1, 2};

TEST(an_array_keeps_the_length_that_it_was_declared_with) {
    CHECK(sizeof sized_earlier == 12 && sized_earlier[one + 1] == 0);
}

TEST(halves_may_be_kept_as_shorts) {
    ushort stored[2] = {0x3c00};
#pragma clang diagnostic ignored "-Wincompatible-pointer-types"
    vstore_half(2 * vload_half(0, stored), one, (void *)stored);
    CHECK(stored[1] == 0x4000);
}
#endif

constant float not_numbers[] = {0.0f / 0, -(0.0f / 0)};
constant double wide_not_numbers[] = {0.0 / 0, -(0.0 / 0)};

TEST(nan_is_positive) {
    CHECK(!signbit(NAN) && signbit(-NAN) && !signbit((double)NAN) && isnan(NAN));
    CHECK(as_int(one ? NAN : 1) > 0 && as_int(one ? -NAN : 1) < 0);
    CHECK(as_int(not_numbers[one - 1]) > 0 && as_int(not_numbers[one]) < 0);
    CHECK(as_long(wide_not_numbers[one - 1]) > 0 && as_long(wide_not_numbers[one]) < 0);
}

int never_defined(int x);

static int never_reached(int x) {
    return never_defined(x);
}

TEST(what_real_programs_get_away_with) {
    bool yes = one;
    CHECK(convert_int(yes) == 1 && convert_float(yes) == 1 && __FUNCTION__[one] == 'h');
}

TEST(a_local_struct_of_bytes_may_be_read_as_words) {
    local char odd[3];
    local struct { uchar bytes[8]; } block;
    int i = get_local_id(0);
    block.bytes[i] = i;
    if (i < 3)
        odd[i] = 5;
    barrier(CLK_LOCAL_MEM_FENCE);
    CHECK(((local uint *)&block)[one] == 0x07060504 && odd[one] == 5);
}

#ifndef FOR_HOST_CPP /* Unlike NVRTC, g++ works out the last argument first. */
static int count_up(int *count) {
    return ++*count;
}

TEST(a_value_for_lanes_comes_before_their_place) {
    int count = one - 1;
    int4 v[3] = {(int4)(0), (int4)(0), (int4)(0)};
    v[count_up(&count)].xy = (int2)(count_up(&count) * 10);
    SAME(v[2], (int4)(10, 10, 0, 0));
    SAME(v[1], (int4)(0));
}
#endif

TEST(a_union_starts_as_zero_beyond_its_first_member) {
    for (int i = 0; i < 2 * one; i++) {
        union {
            uchar first;
            uint words[4];
        } u = {0};
        CHECK(u.words[0] == 0 && u.words[3 * one] == 0);
        u.words[0] = u.words[3 * one] = ~0u;
    }
}
