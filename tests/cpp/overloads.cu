// Overloads, references and conversions between classes.
#include "see.h"

enum Plain { Zero };
enum Narrow : unsigned char { One = 1 };
__device__ int f(bool) {
    return 1;
}
__device__ int f(int) {
    return 2;
}
__device__ int f(long long) {
    return 3;
}
__device__ int f(long) {
    return 4;
}
__device__ int f(double) {
    return 5;
}
__device__ int f(Plain) {
    return 6;
}
__device__ int f(unsigned char) {
    return 7;
}
__device__ int f(const void *) {
    return 8;
}
__device__ int f(const int *) {
    return 9;
}
__device__ int f(decltype(nullptr)) {
    return 10;
}

CASE(ranks) {
    int i = 0;
    float x = 0;
    SEE(f(true)), SEE(f('a')), SEE(f((short)1)), SEE(f(1LL)), SEE(f(1L)), SEE(f(1.f)), SEE(f(Zero)),
        SEE(f(+Zero)), SEE(f(One));
    SEE(f(&i)), SEE(f(&x)), SEE(f("s")), SEE(f(nullptr)), SEE(f(i < 1)), SEE(f(i ? 'a' : 'b')),
        SEE(f({1L}));
}

__device__ int g(int &) {
    return 1;
}
__device__ int g(const int &) {
    return 2;
}
__device__ int g(int &&) {
    return 3;
}
__device__ int h(int (&)[3]) {
    return 3;
}
__device__ int h(int (&)[4]) {
    return 4;
}
__device__ int &larger(int &a, int &b) {
    return a > b ? a : b;
}
__device__ void swap_pointers(int *&a, int *&b) {
    int *t = a;
    a = b;
    b = t;
}

CASE(references) {
    int i = 1, j = 2, three[3], four[4];
    const int c = 3;
    short s = 4;
    SEE(g(i)), SEE(g(c)), SEE(g(1)), SEE(g(s)), SEE(g(i++)), SEE(g(++i)), SEE(g(i ? i : j)),
        SEE(g(i ? i : c)), SEE(g(i ? i : 1)), SEE(g((int &&)i));
    SEE(h(three)), SEE(h(four));
    larger(i, j) = 9;
    int &r = hidden(false) ? i : j;
    r += 10;
    const int &copy = s, &same = i;
    int &&temporary = i + 1;
    s = 0, i++, temporary++;
    SEE(i), SEE(j), SEE(copy), SEE(same), SEE(temporary);
    int *p = &i, *q = &j;
    swap_pointers(p, q);
    SEE(*p), SEE(p == &j), SEE(sizeof r);
}

struct Base {
    int b = 1;
};
struct Middle : Base {
    int m = 2;
};
struct Last : Middle {};
__device__ int nearest(const Base &) {
    return 1;
}
__device__ int nearest(const Middle &) {
    return 2;
}
__device__ int nearest(Base *) {
    return 3;
}
__device__ int nearest(void *) {
    return 4;
}
struct Metres {
    float v;
    __device__ Metres(float v) : v(v) {}
    __device__ operator float() const {
        return v;
    }
};
struct Count {
    int n;
    __device__ explicit Count(int n) : n(n) {}
    __device__ explicit operator bool() const {
        return n > 2;
    }
};
struct Either {
    __device__ operator int() const {
        return 1;
    }
    __device__ operator double() const {
        return 2.5;
    }
};
struct Cell {
    int x;
    __device__ operator int &() {
        return x;
    }
};
__device__ int takes(Metres) {
    return 1;
}
__device__ int takes(Count) {
    return 2;
}
__device__ int prefers(Metres) {
    return 1;
}
__device__ int prefers(long) {
    return 2;
}
struct Access {
    __device__ int get() & {
        return 1;
    }
    __device__ int get() const & {
        return 2;
    }
    __device__ int get() && {
        return 3;
    }
};

CASE(user_conversions) {
    Last last;
    SEE(nearest(last)), SEE(nearest(&last)), SEE(takes(1)), SEE(takes(Count(1))), SEE(prefers(1.f));
    Metres m = 2;
    SEE(m * 2), SEE(m + m), SEE(m < 3), SEE(-m), SEE(1.0 / m), SEE(hidden(true) ? m.v : 0);
    SEE(Count(3) ? 1 : 0), SEE(!Count(1)), SEE(Count(3) && Count(0));
    int i = Either();
    double d = Either();
    SEE(i), SEE(d), SEE((int)Either());
    Cell cell = {5};
    int &inside = cell;
    inside++, i += cell;
    SEE(cell.x), SEE(i);
    Access a;
    const Access b = {};
    SEE(a.get()), SEE(b.get()), SEE(Access().get());
}

struct Vec {
    int e[2];
    __device__ int &operator[](int i) {
        return e[i];
    }
    __device__ int operator[](int i) const {
        return e[i] + 1000;
    }
    __device__ int operator()(int a, int b = 10) const {
        return e[0] * a + b;
    }
    __device__ Vec operator-() const {
        return {{-e[0], -e[1]}};
    }
    __device__ Vec &operator++() {
        e[0]++;
        return *this;
    }
    __device__ Vec operator++(int) {
        Vec old = *this;
        e[1]++;
        return old;
    }
    __device__ Vec &operator*=(int k) {
        e[0] *= k, e[1] *= k;
        return *this;
    }
    __device__ bool operator==(const Vec &o) const {
        return e[0] == o.e[0];
    }
    __device__ int operator>>(int n) const {
        return e[0] >> n;
    }
    __device__ int operator,(int n) const {
        return n + 1;
    }
    __device__ int operator&() const {
        return 77;
    }
};
__device__ Vec operator+(Vec a, const Vec &b) {
    a[0] += b.e[0], a[1] += b.e[1];
    return a;
}
__device__ Vec operator*(int k, Vec v) {
    return v *= k;
}
struct Handle {
    Base *p;
    __device__ Base *operator->() const {
        return p;
    }
    __device__ Base &operator*() const {
        return *p;
    }
};

CASE(operators) {
    Vec v = {1, 2};
    const Vec w = -v + 3 * v;
    SEE(w[0]), SEE(v[1]), SEE(v(2)), SEE((++v)[0]), SEE((v++)[1]), SEE(v[1]), SEE(v == w),
        SEE(v >> 1), SEE((v, 4)), SEE(&v), SEE(v.operator()(1, 1));
    Base base;
    Handle handle = {&base};
    handle->b += 5;
    SEE((*handle).b), SEE(operator+(v, v).e[0]);
}

__device__ int add(int a, int b) {
    return a + b;
}
__device__ int multiply(int a, int b) {
    return a * b;
}
__device__ float add(float a, float b) {
    return a - b;
}
typedef int (*Operation)(int, int);
__device__ Operation stored = multiply;
__device__ int apply(Operation op, int x) {
    return op(x, 3);
}
template <int (*op)(int, int)> __device__ int fixed(int x) {
    return op(x, 4);
}
template <class F> __device__ int any(F op) {
    return (*op)(5, 6);
}

CASE(pointers_to_functions) {
    Operation table[] = {add, &multiply};
    SEE(apply(add, 2)), SEE(table[hidden(1)](2, 5)), SEE(stored(3, 3)), SEE(fixed<add>(1)),
        SEE(any(multiply)), SEE(table[1] == stored);
}

__device__ int braced(int &) {
    return 1;
}
__device__ int braced(const int &) {
    return 2;
}

CASE(one_value_in_braces_binds_as_itself) {
    int open = 0;
    const int closed = 0;
    struct {
        unsigned bits : 3;
    } field = {1};
    SEE(braced({open})), SEE(braced({closed})), SEE(braced({1})), SEE(-(++open, field.bits));
    SEE(-(unsigned)field.bits), SEE(-unsigned{field.bits});
}

__device__ int with_null(long, int *) {
    return 1;
}
__device__ int with_null(int, const int *) {
    return 2;
}

CASE(null_suits_all_pointers_alike) {
    SEE(with_null(1, nullptr)), SEE(with_null(1, 0));
}

namespace flags {
enum Flag { FIRST = 1, SECOND = 2 };
template <class T> __device__ bool operator>(T, T) {
    return true;
}
template <class T> __device__ int operator|(T, T) {
    return 7;
}
__device__ bool operator<(Flag, Flag) {
    return false;
}
} // namespace flags

CASE(comparing_enums_beats_only_a_template) {
    SEE(flags::FIRST > flags::SECOND), SEE(flags::FIRST < flags::SECOND);
    SEE(flags::FIRST | flags::SECOND);
}

template <class T> __device__ T negated(T x) {
    return -x;
}

CASE(a_function_as_a_plain_address) {
    void *address = (void *)negated<int>;
    SEE(((int (*)(int))address)(hidden(3)));
}

struct Picky {
    int how;

    __device__ Picky(double) : how(1) {}
    __device__ explicit Picky(float) : how(2) {}
};

CASE(a_references_temporary_is_made_implicitly) {
    const Picky &bound(1.f);
    SEE(bound.how), SEE(static_cast<const Picky &>(1.f).how), SEE(Picky(1.f).how);
}
