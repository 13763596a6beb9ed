#include "check.h"

typedef struct {
    int x, y;
} Point;
typedef struct Shape {
    char name[4];
    Point corners[2];
    union {
        int whole;
        uchar bytes[4];
    };
    struct Inner {
        short depth;
    } inner;
    const int fixed;
} Shape;
enum Colour { RED, GREEN = 5, BLUE };

constant int primes[] = {2, 3, 5, 7};
constant Point table[3] = {[2] = {.y = 9}, [0].x = 4};
constant int LENGTH = 3;
constant char greeting[] = "hi\n"
                           "\x41";

int dim3(int template) {
    return template + 1;
}
static inline int make_float4(int threadIdx) {
    return 2 * threadIdx;
}
int later(int);
__attribute__((overloadable)) int kind(int x) {
    return 1;
}
__attribute__((overloadable)) int kind(float x) {
    return 2;
}
__attribute__((overloadable)) int kind(float2 x) {
    return 3;
}
Point shifted(Point p, int by) {
    p.x += by;
    return p;
}
int sum(const int values[], int count) {
    return count > 1 ? values[0] + values[1] : values[0];
}

TEST(names) {
    int new = one, class = 2, this = 3, operator= 4, blockIdx = 5, and = 6;
    CHECK(new + class + this + operator+ blockIdx + and == 21);
    CHECK(dim3(one) == 2 && make_float4(one) == 2 && later(one) == -1);
    CHECK(kind(one) == 1 && kind(one < 2) == 1 && kind(1.0f) == 2 && kind((float2)(1)) == 3);
    struct Inner inner = {3};
    CHECK(inner.depth == 3);
    {
        typedef float Point;
        Point length = 2.5f;
        CHECK(length == 2.5f);
    }
}

int later(int x) {
    return -x;
}

TEST(initialisers) {
    Shape s = {"abc", 1, 2, {.y = 4}, .inner.depth = 6, 7};
    CHECK(s.name[2] == 'c' && !s.name[3] && s.corners[0].y == 2 && s.corners[1].x == 0 &&
          s.corners[1].y == 4);
    CHECK(s.whole == 0 && s.inner.depth == 6 && s.fixed == 7);
    Shape t = {.bytes = {1, 2}};
    CHECK(t.whole == 0x201);
    int sparse[] = {[4] = one, 8, [1] = 2};
    CHECK(sizeof sparse == 24 && sparse[0] == 0 && sparse[1] == 2 && sparse[4] == 1 &&
          sparse[5] == 8);
    float narrowed[LENGTH] = {one, 3000000000u};
    CHECK(narrowed[0] == 1 && narrowed[1] == 3e9f && narrowed[2] == 0);
    CHECK(table[2 * one].y == 9 && table[one - 1].x == 4 && primes[3 * one] == 7);
    CHECK(sizeof greeting == 5 && greeting[2 * one] == 10 && greeting[3] == 'A');
    CHECK(shifted((Point){.y = 2}, one).x == 1);
    union {
        uint u;
        float f;
    } pun = {.f = one};
    CHECK(pun.u == 0x3f800000);
    volatile Point watched = shifted(table[0], one);
    watched = shifted(watched, 10);
    CHECK(watched.x == 15);
}

TEST(types) {
    enum Colour colour = one + 4;
    colour++;
    CHECK(colour == BLUE && sizeof('a') == 4 && sizeof(one < 2) == 4 && sizeof(Shape) == 32);
    char c = 200 * one;
    CHECK(c == -56 && sizeof(long) == 8 && -one < 0L && -one > 0u);
    CHECK((1LL << (40 * one)) == 0x10000000000 && sizeof(unsigned long long) == 8);
    CHECK(one << (33 * one) == 2 && (ulong)one << (65 * one) == 2 && -8 >> (33 * one) == -4 &&
          one << 34 == 4);
    uchar small = one;
    small <<= 33 * one;
    CHECK(small == 2 && - -one == 1 && -7 / (2 * one) == -3);
}

TEST(pointers) {
    int values[2] = {one, 2}, *restrict first = values;
    void *anything = values;
    int *again = anything;
    int(*row)[2] = &values;
    CHECK(again == first && (*row)[1] == 2 && 1 [values] == 2 && sum(values, 2) == 3);
    CHECK((one ? again : 0) == anything && &values[1] - values == 1 && !(char)((size_t)again & 3));
}

TEST(control) {
    int total = 0;
    for (int i = 0, *unused = 0; i < 3; i++) {
        int i = 10;
        total += i;
    }
#pragma unroll 2
    for (int i = 0; i < 4 * one; i++)
        if (i == 1)
            continue;
        else if (i == 2)
            total += 100;
        else
            total++;
    switch ((uint)-one) {
#ifndef FOR_HOST_CPP // whose compilers, unlike NVRTC, let no jump pass an initialiser
    case 0:; int skipped = 5; total += skipped;
#endif
    case -1: total += 1000;
    default: break;
    }
    if (one)
        goto end;
#ifndef FOR_HOST_CPP
    int never = 1;
#else
    int never;
#endif
    total = never;
end:
    do
        total *= 2;
    while (0);
    CHECK(total == 2264);
}

TEST(called) {
    report[2 + get_local_id(0)] = one;
    CHECK(one > 0);
}

TEST(calls_a_kernel) {
    called(report, 5);
    CHECK(report[2 + get_local_id(0)] == 5);
}

#ifndef __clang__ /* which refuses these in OpenCL C */
int sum_of(const int *values, int count) {
    return count ? values[0] + (count > 1 ? values[count - 1] : 0) : 0;
}

TEST(compound_literals_are_objects) {
    int *own = &(int){one};
    char room[(int)(2.5f * 2)];
    ++*own;
    CHECK(*own == 2 && sum_of((int[]){one, 5, 7}, 3) == 8 && sizeof room == 5);
}
#endif

typedef struct {
    int low, high;
} Bounds;

TEST(a_goto_may_pass_initialisers) {
    int sum = 0;
    for (int i = 0; i < 3; i++) {
        if (i == one)
            goto next;
        int4 unset, lanes = (int4)(i, 2, 3, 4);
        const Bounds bounds = {.high = lanes.x + 10};
        volatile int2 pairs[2] = {(int2)(one, 2)};
        unset.y = 100;
        sum += bounds.low + bounds.high + unset.y + pairs[0].y + pairs[1].x;
    next:
        sum *= 2;
    }
    CHECK(sum == 1124);
}
