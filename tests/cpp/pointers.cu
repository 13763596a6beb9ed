// Pointers into each kind of memory, and the variables that are not a thread's own.
#include "see.h"

__device__ int in_global[4] = {1, 2, 3, 4};
__constant__ int in_constant[4] = {5, 6, 7, 8};
__device__ const short table[300] = {9, 10, 11};
struct Settings {
    char mode;
    double gain;
    int taps[2];
};
__device__ Settings settings = {'m', 0.5, {12, 13}};

__device__ int sum(const int *p, int n) {
    int s = 0;
    while (n--)
        s += *p++;
    return s;
}
__device__ const int *second(const int *p) {
    return p + 1;
}
__device__ int next_ticket() {
    static int ticket = 40;
    return ticket++;
}

CASE(each_space) {
    __shared__ int in_shared[4];
    int own[4] = {20, 21, 22, 23};
    for (int i = 0; i < 4; i++)
        in_shared[i] = 30 + i;
    SEE(sum(in_global, 4)), SEE(sum(in_constant, 4)), SEE(sum(in_shared, 4)), SEE(sum(own, 4)),
        SEE(*second(own)), SEE(*second(in_shared));
    SEE(table[hidden(2)]), SEE(table[299]), SEE(settings.gain), SEE(sum(settings.taps, 2)),
        SEE(next_ticket()), SEE(next_ticket());
    static const float weights[] = {0.25f, 0.5f};
    const int primes[20] = {2, 3, 5, 7};
    SEE(weights[hidden(1)]), SEE(sum(primes, 20)), SEE(second(own) - own), SEE(own + 1 < own + 2),
        SEE(own == in_global), SEE(own != in_shared);
}

template <class T> struct Span {
    T *data;
    int count;
    __device__ T &operator[](int i) const {
        return data[i];
    }
    __device__ Span rest() const {
        return {data + 1, count - 1};
    }
};
struct Copier {
    Span<int> to;
    const int *from;
    __device__ void run() {
        for (int i = 0; i < to.count; i++)
            to[i] = from[i];
    }
};
struct Link {
    int value;
    Link *next;
};

CASE(pointers_in_classes) {
    __shared__ int in_shared[4];
    int own[4];
    Copier{{in_shared, 4}, in_constant}.run();
    Copier{Span<int>{own, 4}.rest(), in_shared}.run();
    SEE(own[1]), SEE(own[3]);
    Link c = {3, nullptr}, b = {2, &c}, a = {1, &b};
    for (const Link *link = &a; link; link = link->next)
        SEE(link->value);
    int *rows[2] = {in_shared, in_shared + 2}, **row = rows;
    SEE(row[hidden(1)][1]), SEE(sizeof rows);
    int grid[2][3] = {{1, 2, 3}, {4, 5, 6}}, (*line)[3] = grid;
    SEE((*++line)[1]), SEE(sum(&grid[0][0], 3));
}

CASE(casts) {
    __shared__ float4 room[2];
    float *floats = (float *)room;
    for (int i = 0; i < 8; i++)
        floats[i] = i;
    alignas(16) float own[4];
    *reinterpret_cast<float4 *>(own) = room[1];
    void *anything = own;
    SEE(own[2]), SEE(((unsigned char *)anything)[3]), SEE((size_t)(floats + 1) % 16);
    SEE(*(float *)(((size_t)(floats + 1) + 15) & ~(size_t)15));
    int copy[2];
    memcpy(copy, in_constant, sizeof copy), memset(copy, 1, 2);
    SEE(copy[0]), SEE(copy[1]);
}

CASE(pointers_of_other_qualifiers_meet) {
    int n = 4, *p = &n, **open = &p;
    const int *q = &n, **closed = &q;
    volatile int *v = &n, **shaky = &v;
    SEE(open == closed), SEE(shaky != closed), SEE(**(hidden(true) ? open : closed));
}

union NumberOrPointer {
    long number;
    int *pointer;
};
__device__ NumberOrPointer numbers_beside_pointers[] = {{-4}, {0x39138bc535c641de}};

CASE(a_number_in_a_union_is_no_address) {
    SEE(numbers_beside_pointers[0].number), SEE(numbers_beside_pointers[1].number);
}

__device__ bool are_equal(const int *a, const int *b) {
    return a == b;
}

struct Handle {
    int *target;

    __device__ bool operator==(decltype(nullptr) null) const {
        return target == null;
    }
};

CASE(null_pointers_of_any_space_are_equal) {
    __shared__ int in_shared[2];
    int own[2];
    for (int i = 0; i < 2; i++) {
        int *shared = hidden(i) ? in_shared : nullptr, *local = hidden(i) ? own : nullptr;
        int *none = nullptr;
        SEE(shared == none), SEE(local != none), SEE(shared == local);
        SEE((size_t)shared == 0), SEE((size_t)local == 0);
        SEE(are_equal(shared, nullptr)), SEE(Handle{shared} == nullptr);
    }
    SEE(are_equal(in_shared, nullptr));
}
