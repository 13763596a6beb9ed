// Scopes, namespaces, enums and the lookup of names.
#include "see.h"

namespace shape {
enum Kind { Ball, Box, Count };
const int limit = 3;
__device__ int id() {
    return 1;
}
} // namespace shape
namespace light {
enum Kind { Sun, Lamp, Spot, Sky, Count };
const int limit = 4;
__device__ int id() {
    return 2;
}
} // namespace light
namespace outer {
namespace inner {
__device__ int id() {
    return 3;
}
} // namespace inner
inline namespace v2 {
__device__ int version() {
    return 2;
}
} // namespace v2
} // namespace outer
namespace a::b::c {
constexpr int deep = 7;
}
namespace {
__device__ int unnamed() {
    return 8;
}
} // namespace
namespace abbreviated = outer::inner;
const int limit = 5;

CASE(namespaces) {
    SEE(shape::Count + 0), SEE(light::Count + 0), SEE(shape::Kind::Box + 0);
    SEE(shape::id()), SEE(light::id()), SEE(abbreviated::id()), SEE(outer::version()),
        SEE(outer::v2::version());
    SEE(a::b::c::deep), SEE(unnamed()), SEE(limit);
    {
        using light::limit;
        SEE(limit), SEE(::limit);
    }
    {
        using namespace shape;
        SEE(id()), SEE(+Count);
    }
    int limit = 6;
    {
        int limit = ::limit + 10;
        SEE(limit);
    }
    SEE(limit);
}

namespace hiding {
const int depth = 1;
namespace {
const int depth = 2, alone = 3;
}
struct Same {
    char bytes[3];
};
using Same = Same;
} // namespace hiding

CASE(unnamed_namespaces_are_not_inline) {
    SEE(hiding::depth), SEE(hiding::alone), SEE(sizeof(hiding::Same));
}

enum class Colour : unsigned char { Red = 1, Green, Count = 200 };
enum class Size { Red = -4, Count };
enum Big { Large = 0x80000000u };
enum Huge { Vast = 1LL << 40, Next };
enum Small : short { Tiny = 3, Twice = Tiny * 2 };
enum { First = sizeof(Small), Second = First + 'a' };
typedef enum { Off, On } Switch;
__device__ Colour operator|(Colour x, Colour y) {
    return Colour((int)x | (int)y);
}
__device__ Switch &operator++(Switch &s) {
    return s = s == Off ? On : Off;
}

CASE(enums) {
    SEE((int)Colour::Count), SEE((int)Size::Count), SEE(sizeof(Colour)), SEE(sizeof(Huge));
    SEE(Large + 0), SEE(Next + 0), SEE(Twice), SEE(+Second), SEE(-On), SEE(On - 2 < 0);
    SEE((unsigned char)(Colour::Red | Colour::Green)), SEE(Colour::Red < Colour::Green);
    Switch s = Off;
    SEE(+ ++s);
    enum class Colour { Count = 9 };
    SEE(static_cast<int>(Colour::Count)), SEE((int)::Colour{7});
    switch (hidden(Size::Count)) {
    case Size::Red: SEE(1); break;
    case Size::Count: SEE(2); break;
    }
}

typedef int Value;
struct Holder {
    enum Mode { Slow = 4, Fast };
    typedef short Value;
    struct Nested {
        Value x;
        __device__ static int size() {
            return sizeof(Later);
        }
    };
    struct Later {
        char bytes[5];
    };
    static const int count = 11;
    static constexpr float scale = 0.5f;
    __device__ int get() const;
    __device__ static Value cut(int);
};
__device__ int Holder::get() const {
    return count + Fast + sizeof(Value);
}
__device__ Holder::Value Holder::cut(int x) {
    return Value(x);
}

CASE(members) {
    SEE(Holder().get()), SEE(Holder::cut(70000)), SEE(Holder::Nested::size()), SEE(Holder::scale),
        SEE(+Holder::Mode::Fast);
    SEE(sizeof(Value));
    struct Value {
        double x, y;
    };
    SEE(sizeof(Value)), SEE(sizeof(::Value));
    int Holder = 3;
    struct Holder h;
    SEE(Holder + h.count);
}

namespace geometry {
struct Point {
    int x;
    friend __device__ int hidden_friend(Point p) {
        return p.x + 1;
    }
};
__device__ int length(Point p) {
    return 10 * p.x;
}
__device__ Point operator-(Point p) {
    return {-p.x};
}
__device__ float sqrt(Point) {
    return -1;
}
} // namespace geometry
__device__ int length(int x) {
    return x;
}
template <class T> __device__ int late(T x) {
    return found_later(x);
}
namespace geometry {
__device__ int found_later(Point) {
    return 99;
}
} // namespace geometry

CASE(lookup_by_arguments) {
    geometry::Point p = {4};
    SEE(length(p)), SEE(length(3)), SEE((-p).x), SEE(hidden_friend(p)), SEE(late(p)), SEE(sqrt(p)),
        SEE(sqrt(4.0));
}

__device__ int which(double) {
    return 1;
}
__device__ int before() {
    return which(1);
}
__device__ int which(int) {
    return 2;
}
__device__ int declared(int x = 5);
__device__ int uses_declared() {
    return declared();
}
__device__ int declared(int x) {
    return 2 * x;
}

extern __device__ int defined_though_extern = 41;

CASE(an_extern_variable_with_an_initialiser) {
    SEE(defined_though_extern + hidden(1));
}

CASE(order_of_declarations) {
    SEE(before()), SEE(which(1)), SEE(uses_declared());
    int x = 1;
    {
        int y = x, x = y + 1;
        SEE(x);
    }
    for (int x = 5; x < 6; x++)
        SEE(x);
    if (int x = hidden(0))
        SEE(x);
    else
        SEE(x - 1);
    if (int y = 3; y > x)
        SEE(y);
    while (int y = x--)
        SEE(y);
    switch (int y = 2; y + 1) {
    case 3: SEE(y);
    }
}

// OpenCL C and its drivers claim these names.
struct image2d_t {
    int kernel, local;
};
__device__ int dot(int global, int constant) {
    return global * constant;
}

CASE(names_that_opencl_has) {
    image2d_t half = {1, 2};
    int barrier = 3, skip = 4, result = 5, constants = 6, uchar = 7, memory_order_relaxed = 8;
    SEE(half.kernel + half.local + dot(barrier, skip) + result + constants + uchar +
        memory_order_relaxed);
}
