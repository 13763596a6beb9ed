// Literals, conversions, operators and the order of evaluation.
#include "see.h"

CASE(literals) {
    SEE(1), SEE(1u), SEE(1l), SEE(1ul), SEE(1ll), SEE(1ULL), SEE(2147483648), SEE(0x80000000),
        SEE(0x100000000), SEE(0xffffffffffffffff);
    SEE(017), SEE(0b101), SEE(1'000'000), SEE('a'), SEE('\xff'), SEE('\n'), SEE('ab'), SEE(true),
        SEE(-2147483647 - 1), SEE(-9223372036854775807L - 1);
    SEE(0.1f), SEE(0.1), SEE(1e-40f), SEE(5e-324), SEE(0x1.8p3), SEE(.5f), SEE(-0.0f), SEE(1.f / 3),
        SEE((float)0.1), SEE(3.4028235e38f);
    SEE(sizeof "abc"),
        SEE("abc"
            "d"[3]),
        SEE("\101\x42"[hidden(1)]);
}

template <class A, class B> __device__ void mix(A a, B b) {
    a = hidden(a), b = hidden(b);
    SEE(a + b), SEE(a - b), SEE(a * b), SEE(a / b), SEE(a < b), SEE(a == b), SEE(b ? a : b),
        SEE(-a), SEE(!a), SEE((A)b);
    A c = a;
    SEE(c += b), SEE(c /= b), SEE(c = b);
}

template <class A, class B> __device__ void mix_integers(A a, B b) {
    mix(a, b);
    a = hidden(a), b = hidden(b);
    SEE(a % b), SEE(a & b), SEE(a ^ b), SEE(~a), SEE(a >> b), SEE((a & 7) << b);
    SEE(a |= b), SEE(a >>= b);
}

CASE(conversions) {
    mix_integers((char)-100, (unsigned char)3), mix_integers((unsigned short)65535, (short)7),
        mix_integers(-7, 2u);
    mix_integers(-7L, 2u), mix_integers(-7LL, 2ul), mix_integers(4000000000u, 3L),
        mix_integers(true, (signed char)2);
    mix(7, 2.5f), mix(1.5f, 0.25), mix((1LL << 40) + 1, 2.0f), mix(2.5, ~0ull), mix(false, 0.5f);
    SEE((int)hidden(-2.9f)), SEE((unsigned char)hidden(200.7)), SEE((bool)hidden(0.1f)),
        SEE((float)hidden(16777217)), SEE((long long)hidden(-1e15));
    bool b = hidden(256);
    SEE(b), SEE(b + b), SEE(b ^= 2);
}

CASE(increments) {
    unsigned char c = 255;
    short s = -32768;
    float f = 0.5f;
    SEE(c++), SEE(c), SEE(--c), SEE(--s), SEE(f++), SEE(++f);
    int i = 1, j = 2;
    ++ ++i, (i += 2) *= 3, (j = i) += 1, (hidden(true) ? i : j) = 50, (i, j)++;
    SEE(i), SEE(j);
    int a[3] = {1, 2, 0};
    SEE(a[a[2]]++), SEE(a[a[2] + 2] = 1), SEE(a[0]), SEE(2 [a]);
}

__device__ int bump(int &x) {
    return ++x;
}
struct Pair {
    int a, b;
};
struct Sink {
    __device__ Sink &operator<<(int x) {
        SEE(x);
        return *this;
    }
    __device__ Sink &operator+=(int x) {
        return *this << x;
    }
};
struct Three {
    __device__ Three(int a, int b, int c) {
        SEE(100 * a + 10 * b + c);
    }
};
__device__ Sink &noted(Sink &s) {
    SEE(-1);
    return s;
}

CASE(order) {
    int i = 0, a[4] = {};
    a[bump(i)] = bump(i);
    SEE(a[1]), SEE(a[2]);
    i = 0, a[i] += bump(i);
    SEE(a[0]), SEE(a[1]);
    Pair p = {bump(i), bump(i)}, pairs[2] = {};
    SEE(p.a), SEE(p.b);
    i = 0, pairs[i].b = bump(i) + 6;
    SEE(pairs[1].b);
    p = {p.b, p.a};
    SEE(p.a), SEE(p.b);
    Sink s;
    s << bump(i) << i << bump(i);
    noted(s) += SEE(5);
    i = 0, Three{bump(i), bump(i), bump(i)};
    SEE(SEE(1) << SEE(2));
    SEE(SEE(0) && SEE(1)), SEE(SEE(2) || SEE(3)), SEE(SEE(4) && (SEE(0) || SEE(5))),
        SEE(SEE(0)   ? SEE(6)
            : SEE(7) ? SEE(8)
                     : SEE(9));
    hidden(true) ? (void)SEE(10) : (void)SEE(11);
}

struct Bits {
    unsigned low : 3;
    int middle : 7;
    bool flag : 1;
    unsigned : 0;
    unsigned long long wide : 40;
    char last : 2;
};
#pragma pack(push, 1)
struct Tight {
    char c;
    int i;
    double d;
    short s[2];
    unsigned a : 5, b : 30;
};
#pragma pack(pop)
struct __attribute__((packed)) Packed {
    char c;
    long long x;
    float *p;
};
struct alignas(32) Wide {
    char c;
    alignas(8) short s;
};
union Pun {
    float f;
    unsigned u;
    unsigned char bytes[4];
    struct {
        unsigned short low, high;
    };
};

CASE(layouts) {
    Bits b = {9 & 7, -3, true, 1ull << 39, 1};
    SEE(sizeof b), SEE(b.low - 2), SEE(b.middle), SEE(b.low += 15), SEE(b.middle = hidden(100)),
        SEE(b.wide++ + 0ull), SEE(b.wide + 0ull), SEE(++b.last), SEE(b.flag);
    Tight t[2] = {{1, 2, 3, {4, 5}, 6, 7}, {8, 9, 10, {11, 12}, 13, 1 << 29}};
    SEE(sizeof t), SEE(t[hidden(1)].d), SEE(t[1].s[hidden(1)]), SEE(t[1].b + 0), SEE(t[0].i += 4);
    float f = 2;
    Packed p = {1, -5, &f};
    SEE(sizeof p), SEE(p.x * *p.p), SEE(sizeof(Wide)), SEE(alignof(Wide)),
        SEE(__builtin_offsetof(Wide, s));
    Pun u = {hidden(1.5f)};
    SEE(u.u), SEE(u.bytes[3]), SEE(u.high);
    union {
        int whole;
        char part;
    };
    whole = 0x1234;
    SEE(part), SEE(*(unsigned *)&f), SEE(reinterpret_cast<int &>(f));
}

__device__ int classify(int x) {
    switch (x) {
    case 0: return 10;
    default: x += 100; [[fallthrough]];
    case 1: {
        x++;
        break;
    }
    case 2:
    case 3:
        for (;;)
            if (++x > 5)
                break;
            else
                continue;
    }
    return x;
}

CASE(statements) {
    for (int i = 0; i < 5; i++)
        SEE(classify(i));
    int n = 0;
again:
    do {
        if (++n == 2)
            continue;
        SEE(n);
    } while (n < 3);
    if (n < 5)
        goto again;
    for (int i = 0; i < 3; i++)
        for (int j = 0; j < 3; j++)
            if (i + j == 3)
                goto done;
            else
                SEE(j);
done:
    for (int i = 0; i < 7; i++)
        if (i == 0)
            SEE(0);
        else if (SEE(i) == 1)
            SEE(1);
        else if (i == 2)
            SEE(2);
        else if (i == 3)
            SEE(3);
        else if (i == 4)
            SEE(4);
        else if (i == 5)
            continue;
        else
            SEE(9);
    int count = hidden(6), sum = 0;
    switch (count % 4) {
    case 0: do { sum++;
        case 3: sum++;
        case 2: sum++;
        case 1: sum++;
        } while ((count -= 4) > 0);
    }
    SEE(sum), SEE(({
        int t = sum * 2;
        t + 1;
    }));
#pragma unroll 2
    for (int x : {3, 1, 2})
        SEE(x);
}

__device__ short minus_seven = -7;

CASE(a_widened_negative_number_over_a_constant) {
    SEE((size_t)minus_seven / 3), SEE((size_t)minus_seven % 10), SEE((size_t)minus_seven / 8);
    SEE((unsigned)minus_seven / 3), SEE((unsigned)minus_seven % 10), SEE(hidden(~0ULL) / 3);
}
