// Objects that have no plain address, or whose address or bytes are seen in an unusual way.
#include "see.h"

struct Flags {
    unsigned low : 3;
    unsigned : 2;
    unsigned high : 5;
    unsigned whole;
};

CASE(a_store_into_a_choice_of_bit_fields) {
    for (int i = 0; i < 2; i++) {
        Flags f = {1, 2, 3};
        int calls = 0;
        (hidden(i) ? f.low : f.high) = 13;
        SEE(+f.low), SEE(+f.high);
        (calls++ == i ? f.low : f.whole) += 6;
        SEE(+f.low), SEE(f.whole), SEE(calls);
        (calls++, f.high) = 30;
        ++(i ? f.high : calls ? f.low : f.whole);
        SEE((int)((i ? f.high : f.low) = 63));
        SEE(+f.low), SEE(+f.high), SEE(calls);
    }
}

CASE(bindings_of_bit_fields) {
    Flags f = {1, hidden(2U), 3};
    auto &[low, high, whole] = f;
    auto [a, b, c] = f;
    low = 15, high += 31, whole++, a++;
    SEE(+f.low), SEE(+f.high), SEE(f.whole), SEE(+a), SEE(b - 3), SEE(c);
}

struct Scale {
    int by, plus[2];
};

__device__ auto scaler() {
    constexpr Scale scale = {3, {4, 5}};
    return [&](int x) { return x * scale.by + scale.plus[1]; };
}

CASE(a_lambda_outlives_a_constant_that_it_only_reads) {
#ifndef UNDER_NVRTC
    auto scaled = scaler();
    SEE(scaled(hidden(2)));
#endif
}

CASE(a_constant_has_one_address_in_a_lambda_too) {
    const int n = 3;
    constexpr int steps[] = {4, 5, 6};
    const int *outside = &n;
    auto is_n = [&](const int &x) { return &x == outside; };
    SEE([&] {
        int sized[n + steps[1]];
        return [&] { return (&n == outside) + 2 * is_n(n) + 4 * sizeof sized; }();
    }());
    auto index_of = [&](const int &step) { return &step - steps; };
    for (const int &step : steps)
        SEE(index_of(step));
    SEE([=] { return n + steps[hidden(2)]; }());
}

CASE(a_bool_from_a_byte) {
#ifdef __CUDACC__
    unsigned char byte = hidden(2);
#else
    unsigned char byte = 1; // gcc looks at the lowest bit alone.
#endif
    bool flag;
    memcpy(&flag, &byte, 1);
    if (flag)
        SEE(1);
    if (!flag)
        SEE(2);
}

__device__ int twice(int x) {
    return 2 * x;
}
__device__ int squared(int x) noexcept {
    return x * x;
}

struct Operation {
    int (*apply)(int);
    int operand;
};

__device__ int (*changing[])(int) = {twice, &squared, nullptr};
__constant__ Operation listed[] = {{squared, 5}, {twice, 7}};

CASE(tables_of_functions) {
    changing[2] = changing[hidden(1)];
    for (auto function : changing)
        SEE(function(3));
    for (const Operation &operation : listed)
        SEE(operation.apply(operation.operand));
}

struct Series {
    const char *name;
    int *values;
    unsigned count : 4;
    int (*apply)(int);
};

__device__ int ping[3] = {1, 2, 3}, pong[3] = {4, 5, 6};
static __device__ int *const sides[] = {ping, pong + 1, nullptr};
static __device__ const Series all_series[] = {{"up", ping, 3, twice},
                                               {"down", &pong[1], 2, squared}};
static __constant__ const char *const words[][2] = {{"zero", "one"}, {"two", "three"}};

CASE(tables_of_pointers) {
    for (int i = 0; i < 2; i++) {
        sides[i][1] += 10;
        SEE(*sides[hidden(i)]), SEE(sides[i + 1] == nullptr), SEE(words[i][1 - i][2]);
        Series series = all_series[hidden(i)];
        SEE(series.name[1]), SEE(all_series[i].apply(series.values[all_series[i].count - 1]));
    }
    SEE(ping[1]), SEE(pong[2]);
}
