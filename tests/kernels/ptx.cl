#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

TEST(numbers_and_pointers) {
#ifndef __AMDGCN__ /* Every file here is built for AMD's cards too. */
    int i = get_local_id(0), lane, old;
    asm("mov.u32 %0, %%laneid;" : "=r"(lane));
    float2 v = (float2)(3, one);
    __asm__ volatile("add.f32 %0, %0, %1;" : "+f"(v.y) : "f"(v.x));
    CHECK(lane == i && v.y == 4);

    report[8 + i] = i;
    asm volatile("atom.global.add.s32 %0, [%1], %2;"
                 : "=r"(old)
                 : "l"(report + 8 + i), "r"(5)
                 : "memory");
    CHECK(old == i && report[8 + i] == i + 5);

    local int shared[8];
    asm volatile("st.shared.u32 [%0], %1;" ::"l"(shared + i), "r"(7 * i) : "memory");
    CHECK(shared[i] == 7 * i);
    uint address = (uint)(size_t)(shared + i);
    asm volatile("ld.shared.u32 %0, [%1];" : "=r"(old) : "r"(address) : "memory");
    CHECK(old == 7 * i);

    int own[2] = {3, 4};
    asm volatile("ld.u32 %0, [%1];" : "=r"(old) : "l"(own + one) : "memory");
    CHECK(old == 4);

    half h = 1.5f * one;
    asm("add.f16 %0, %1, %1;" : "=h"(h) : "h"(h));
    CHECK(h == 3);
#endif
}
