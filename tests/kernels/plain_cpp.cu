// The C++ that C-like kernels often have.
#include "check.h"

#include <assert.h>
#include <string>
#include <vector>

struct Options {
    std::string path;
    std::vector<int> sizes;
};

struct Grid {
    int width;
    std::string describe() const {
        return std::to_string(width);
    }
};

const float GAIN = 1.25;
const float LOSS = 1 / -GAIN;

namespace shapes {
enum class Kind : unsigned char { ROUND, SQUARE = 7 };
using Real = float;
namespace inner {
const int SIDES = 4;
}
__device__ Real area(Real side, Kind kind = Kind::SQUARE) {
    return kind == Kind::SQUARE ? side * side : 3 * side * side;
}
} // namespace shapes

__device__ float3 operator+(float3 a, float3 b) {
    return {a.x + b.x, a.y + b.y, a.z + b.z};
}
__device__ float3 operator*(float s, const float3 &a) {
    return float3{s * a.x, s * a.y, s * a.z};
}
__device__ float3 operator-(float3 a) {
    return -1 * a;
}
__device__ float3 &operator+=(float3 &a, float3 b) {
    a = a + b;
    return a;
}
__device__ int &cell(int *cells, Grid grid, int x, int y) {
    return cells[y * grid.width + x];
}

TEST(namespaces_and_aliases) {
    using namespace shapes;
    auto side = Real(2 * one);
    const auto *self = &side;
    int SIDES = 9;
    CHECK(area(*self) == 4 && shapes::area(side, Kind::ROUND) == 12 && sizeof side == 4);
    CHECK(inner::SIDES == 4 && SIDES == 9 && sizeof(Kind) == 1 && (int)Kind::SQUARE == 7);
    CHECK(LOSS * one == -0.8f);
    assert(one == 1);
}

TEST(operators_and_references) {
    float3 v = {1, 2, 3}, w{};
    (w += v) += 2.0f * one * v;
    CHECK((-w + v).z == -6 && w.x == 3);
    int cells[6] = {};
    cell(cells, Grid{3}, one, 1) = 5;
    cell(cells, Grid{3}, 1, one)++;
    CHECK(cells[4] == 6 && cells[3] == 0);
}

struct Tight {
    char c;
    int i;
} __attribute__((packed));
typedef struct {
    char c;
} __attribute__((aligned(32))) Roomy;
typedef struct {
    char c;
} Odd __attribute__((aligned(16)));

TEST(bytes) {
    CHECK(sizeof(Tight) == 5 && sizeof(Roomy) == 32 && sizeof(Odd) == 1);
    short words[3];
    float x = one;
    unsigned bits;
    memset(words, 1, sizeof words);
    memcpy(&bits, &x, sizeof bits);
    CHECK(words[2] == 257 && bits == 0x3f800000 &&
          __byte_perm(0x33221100 * one, 0x77665544, 0x4062) == 0x44006622);
}
