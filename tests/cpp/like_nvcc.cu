// Where NVRTC on its own departs from nvcc and the host's compiler. The assertions need no GPU.
#include "see.h"

#include <cmath>
#include <cstddef>
#include <type_traits>

#define HOLDS(...)                  \
    static_assert(__VA_ARGS__, ""); \
    SEE(__VA_ARGS__)

#define ALIGNED(n) __attribute__((aligned(n)))

__device__ constexpr int picked(int) {
    return 1;
}
__device__ constexpr int picked(long) {
    return 2;
}

CASE(null_is_as_wide_as_a_pointer) {
    HOLDS(sizeof(NULL) == sizeof(void *));
    HOLDS(picked(NULL) == 2);
}

enum Plain { PLAIN = 5 };
enum Negative { NEGATIVE = -1 };
enum High { HIGH = 0x80000000 };
enum Wide { WIDE = 0x100000000 };
enum Stated : int { STATED };
enum class Scoped { ONLY };

template <class E, class T> constexpr bool lies_on = std::is_same_v<std::underlying_type_t<E>, T>;

CASE(an_enum_is_unsigned_unless_it_needs_a_sign) {
    HOLDS(lies_on<Plain, unsigned> && lies_on<const Plain, unsigned> && lies_on<High, unsigned>);
    HOLDS(lies_on<Negative, int> && lies_on<Stated, int> && lies_on<Scoped, int>);
    HOLDS(lies_on<Wide, unsigned long>);
    SEE(std::underlying_type_t<Plain>(hidden(PLAIN)) - 6);
}

struct ALIGNED(4) Weak {
    double x;
    char c;
};
typedef struct {
    char c[3], d;
    float4 v;
} ALIGNED(8) WeakAfter;
struct ALIGNED(8) Strong {
    char *first, second;
    Plain third;
};
struct WeakMembers {
    char c;
    ALIGNED(2) int x, y;
    char d;
    double z[2] __attribute__((aligned(2), aligned(4)));
};
struct ALIGNED(4) BothWeak {
    ALIGNED(2) double x = 1;
    char c;
};
template <class T, int N> struct ALIGNED(N) Cell {
    char c;
    T item;
};
struct ALIGNED(64) Line {
    char c;
};
union ALIGNED(16) HoldsLine {
    char c;
    Line line;
};

struct ALIGNED(4) Counted {
    enum { COUNT = 2 };
    double x[COUNT];
};

CASE(an_attribute_only_raises_an_alignment) {
    HOLDS(alignof(Counted) == 8);
    struct ALIGNED(2) Local {
        int x;
    };
    HOLDS(alignof(Weak) == 8 && sizeof(Weak) == 16 && alignof(Local) == 4);
    HOLDS(alignof(WeakAfter) == 16 && offsetof(WeakAfter, d) == 3 && sizeof(Strong) == 16);
    HOLDS(offsetof(WeakMembers, y) == 8 && offsetof(WeakMembers, z) == 16);
    HOLDS(alignof(BothWeak) == 8 && alignof(HoldsLine) == 64);
    HOLDS(alignof(Cell<double, 4>) == 8 && alignof(Cell<char, 4>) == 4);
    Weak two[2] = {{1, 2}, {3, 4}};
    SEE(((char *)two)[hidden(24)]);
}

struct [[gnu::packed]] Tight {
    char c;
    int x;
};
struct [[gnu::packed, gnu::aligned(2)]] Even {
    char c;
    int x;
};
struct Derived : Cell<char, 1> {
    char d;
    int x;
} __attribute__((packed));
#pragma pack(push, 1)
struct Header {
    char kind;
    unsigned length : 30, flags : 10;
    unsigned short low : 9, high : 9;
};
#pragma pack(pop)

CASE(packing_holds_however_it_is_spelled) {
    HOLDS(sizeof(Tight) == 5 && sizeof(Even) == 6 && sizeof(Derived) == 7 && sizeof(Header) == 9);
    Header header = {1, hidden(0x12345678U), 0x2aa, 0x155, 0x0f3};
    for (int i = 0; i < 8; i++)
        SEE(((unsigned char *)&header)[i]);
}

#pragma pack(push, 2)
struct __attribute__((packed)) Doubly {
    char c;
    int x : 30, y : 10;
    char z;
};
#pragma pack(pop)

CASE(a_packed_bit_field_is_aligned_as_the_pragma_allows) {
#ifndef UNDER_NVRTC
    SEE(sizeof(Doubly)), SEE(alignof(Doubly)), SEE(offsetof(Doubly, z));
#endif
}

struct Built {
    __device__ Built(int x = 0) : x(x) {}
    int x;
};
struct BuiltByHost {
    BuiltByHost() = default;
    BuiltByHost(int x) : x(x) {}
    int x;
};
template <class T> struct __attribute__((packed)) Squeezed {
    char before;
    T items[2];
    char after;
    int last;
};
struct __attribute__((packed)) Announced;
struct Announced {
    char c;
    int x;
};
struct Twice {
    char c;
    ALIGNED(16) ALIGNED(8) char x;
};

CASE(only_plain_members_are_packed) {
    HOLDS(sizeof(Squeezed<Built>) == 20 && offsetof(Squeezed<Built>, last) == 13);
    HOLDS(sizeof(Squeezed<BuiltByHost>) == 20 && sizeof(Squeezed<Weak>) == 38);
    HOLDS(sizeof(Squeezed<Plain>) == 14 && sizeof(Squeezed<Tight>) == 16);
    HOLDS(sizeof(Announced) == 5 && sizeof(Twice) == 32);
}

struct Fixed {
    const int x;
};
struct ALIGNED(2 * 8) Late {
    int : 8;
    char c;
};

CASE(a_const_member_is_plain_and_an_array_is_as_its_elements) {
    HOLDS(sizeof(Squeezed<Fixed>) == 14 && sizeof(Squeezed<const Weak>) == 38);
    HOLDS(sizeof(Squeezed<Built[2]>) == 28 && sizeof(Squeezed<const Built[2]>) == 28);
}

template <class T> struct ALIGNED(2 * sizeof(T)) Both;
template <class T> struct ALIGNED(2 * sizeof(T)) Both { T x, y; };
__device__ constexpr int aligned(int n) {
    return (n + 3) & -4;
}
struct Rounded {
    int size = (aligned(1));
};

CASE(an_alignment_moves_no_member) {
    HOLDS(alignof(Both<int>) == 8 && Rounded().size == 4);
    HOLDS(sizeof(Late) == 16 && offsetof(Late, c) == 1);
}

struct [[gnu::unused, gnu::packed]] Second {
    char c;
    int x;
};
struct [[gnu::__packed__, gnu::__aligned__(2)]] Underscored {
    char c;
    int x;
};

CASE(packing_holds_anywhere_in_a_list) {
    HOLDS(sizeof(Second) == 5 && sizeof(Underscored) == 6);
}

namespace outer {
struct Named {
    __device__ void method() {
        HOLDS(sizeof __func__ == sizeof "method");
    }
};
} // namespace outer

CASE(a_function_has_its_plain_name) {
    outer::Named().method();
}

CASE(an_integer_makes_fma_a_double) {
    HOLDS(sizeof std::fma(1.f, 2.f, 3) == 8 && sizeof std::fma(1U, 2.f, 3.f) == 8);
    HOLDS(sizeof std::fma(1.f, 2.f, 3.f) == 4);
    SEE(std::fma(hidden(0.1f), 0.1f, 16777217));
}

// nvcc gives an enum's bit-field a sign only if an enumerator needs one, and gcc goes by the type.
#ifdef __CUDACC__
enum class Side { NORTH, EAST, SOUTH, WEST };
#else
enum class Side : unsigned { NORTH, EAST, SOUTH, WEST };
#endif
enum class Turn { LEFT = -1, RIGHT = 1 };

struct Heading {
    Side side : 2;
    Turn turn : 2;
};

CASE(a_bit_field_holds_each_enumerator) {
    constexpr Heading fixed = {Side::WEST, Turn::LEFT};
    HOLDS(fixed.side == Side::WEST && fixed.turn == Turn::LEFT);
    Heading heading = {hidden(Side::SOUTH), hidden(Turn::LEFT)};
    SEE((int)heading.side), SEE((int)heading.turn), SEE(heading.side > Side::EAST);
}

#if defined __USE_FAST_MATH__ || defined __CUDA_FTZ
#error fast math is off
#endif

CASE(the_compiler_describes_its_numbers) {
#if __FLT_RADIX__ == 2 && __SIZE_MAX__ > __UINT32_MAX__ && defined __STDC_IEC_559__
    SEE(__FLT_MANT_DIG__), SEE(__DBL_MANT_DIG__), SEE(__FLT_MAX_EXP__), SEE(__DBL_MAX_EXP__);
    SEE(__FLT_MIN_EXP__), SEE(__DBL_MIN_EXP__), SEE(__FLT_DIG__), SEE(__DBL_DIG__);
    SEE(__FLT_HAS_INFINITY__ && __DBL_HAS_INFINITY__ && __FLT_HAS_QUIET_NAN__);
    SEE(__DBL_HAS_QUIET_NAN__), SEE(__FLT_EVAL_METHOD__), SEE(__SIZEOF_PTRDIFF_T__);
    SEE(__SIZEOF_WCHAR_T__), SEE(__SCHAR_MAX__), SEE(__INT32_MAX__), SEE(__UINT32_MAX__);
    SEE(__INTPTR_MAX__), SEE(__UINTPTR_MAX__), SEE(__PTRDIFF_MAX__), SEE(__SIZE_MAX__);
    SEE(__LONG_LONG_WIDTH__), SEE(__SIZE_WIDTH__);
#endif
}
