// Forms that few programs use, and that are easy to get wrong in silence.
#include "see.h"

#include <initializer_list>
#include <type_traits>

#include <cstddef>
#include <functional>
#include <tuple>
#include <type_traits>
#include <utility>

struct Anonymous {
    union {
        int first;
        float unused;
    };
    int second;
    union {
        int third = 7;
        float other;
    };
    struct {
        int fourth, fifth;
    };
    __device__ Anonymous()
        : fifth(fourth + 1), fourth(third + 1), third(second + 1), second(2), first(1) {}
};

struct Bits {
    unsigned three : 3;
};

CASE(anonymous_members_and_bit_fields) {
    Anonymous a;
    SEE(a.first), SEE(a.third), SEE(a.fifth);
    Bits b{1};
    SEE((unsigned)b.three - 5), SEE(unsigned{b.three} - 5), SEE(b.three - 5);
}

typedef float __attribute__((aligned(16))) Wide;
typedef int __attribute__((aligned(1))) Loose;
using AlsoWide = Wide;
struct Spread {
    char c;
    AlsoWide w;
};
struct Squeezed {
    char c;
    Loose i;
};

struct __attribute__((packed)) Crushed {
    char c;
    Wide w;
};
struct Borrowed {
    char c;
    alignas(const Wide) char d;
};
struct Explicit {
    int i;
    char c;
    explicit Explicit() = default;
};
struct InPadding : Explicit {
    char d;
};

CASE(typedefs_keep_their_alignment) {
    SEE(sizeof(Crushed)), SEE(sizeof(Borrowed)), SEE(alignof(const Wide)), SEE(sizeof(InPadding));
    Squeezed s{1, hidden(2)};
    SEE(sizeof(Spread)), SEE(sizeof s), SEE(s.i);
}

struct Noisy {
    int n;
    __device__ Noisy(int n) : n(n) {}
    __device__ Noisy(const Noisy &other) : n(SEE(other.n + 100)) {}
    __device__ ~Noisy() {
        SEE(-n);
    }
};

__device__ Noisy named_result(int n) {
    Noisy before(1), result(n), after(3);
    [&] { result.n++; }();
    if (n > 5)
        return result;
    result.n *= 2;
    return result;
}

CASE(a_returned_variable_is_not_copied) {
    SEE(named_result(hidden(4)).n), SEE(named_result(hidden(8)).n);
}

struct Either {
    __device__ int which() {
        return 1;
    }
    __device__ int which() const {
        return 2;
    }
};

CASE(a_choice_keeps_const) {
    const Either fixed{};
    SEE((hidden(true) ? fixed : Either()).which());
}

CASE(objects_end_on_time) {
    Noisy target(1);
    target = Noisy(2);
    SEE(({
        Noisy inner(3);
        inner.n;
    }));
    const int *dangling = &static_cast<const Noisy &>(Noisy(4)).n;
    SEE(dangling != nullptr);
}

struct Tally {
    mutable int uses;
    __device__ constexpr int read() const {
        return uses;
    }
};

template <class T> struct Sized {
    static const int tag;
    __device__ static constexpr int length() {
        return 3;
    }
    T items[length()];
};
template <class T> const int Sized<T>::tag = 1;
template <> const int Sized<char>::tag = 2;

CASE(constants_with_exceptions) {
    constexpr Tally tally{1};
    tally.uses = hidden(2);
    SEE(tally.read());
    SEE(+Sized<char>::tag), SEE(+Sized<int>::tag), SEE(sizeof(Sized<short>));
}

template <class T> struct Outer {
    struct Plain {
        enum { ID = 1 };
    };
    template <class U> struct Generic {
        enum { ID = 1 };
    };
    template <class U> __device__ static int id(U) {
        return 1;
    }
};
template <> struct Outer<int>::Plain {
    enum { ID = 2 };
};
template <> template <class U> struct Outer<int>::Generic {
    enum { ID = 2 + Plain::ID };
};
template <> template <class U> __device__ int Outer<int>::id(U) {
    return 2;
}

CASE(one_instance_has_members_of_its_own) {
    SEE(+Outer<int>::Plain::ID), SEE(+Outer<int>::Generic<char>::ID), SEE(Outer<int>::id(0));
    SEE(+Outer<char>::Plain::ID), SEE(+Outer<char>::Generic<char>::ID), SEE(Outer<char>::id(0));
}

template <int N> __device__ int halvings(int count) {
    if (N == 0)
        return count;
    return halvings<N / 2>(count + 1);
}
template <int N> __device__ int doubled(int x) {
    return N < 3 ? doubled<(N < 3 ? N + 1 : N)>(2 * x) : x;
}

CASE(constants_end_a_recursion) {
    SEE(halvings<8>(hidden(0))), SEE(doubled<0>(hidden(1)));
    if (hidden(true))
        goto inside;
    if (false) {
    inside:
        SEE(1);
    }
    switch (hidden(2)) {
    case 1: return;
    case 2: SEE(2);
    }
    SEE(3);
}

struct Holder {
    int n = 2;
    __device__ int copy_lambda() {
        Noisy noisy(5);
        auto first = [noisy, this] { return noisy.n + n; };
        auto second = first;
        return second();
    }
};

CASE(lambdas_are_whole_objects) {
    SEE(Holder().copy_lambda());
    auto count = [] {
        static int calls = 0;
        return ++calls;
    };
    int (*pointer)() = count;
    SEE(count()), SEE(pointer());
}

template <class T> constexpr int arity = -1;
template <class R, class... A> constexpr int arity<R(A...)> = sizeof...(A);

__device__ int who() {
    return 1;
}
template <class T> struct Parent {
    __device__ int who() {
        return 2;
    }
};
template <class T> struct Family {
    typedef Parent<T> Base;
    struct Child : Base {
        __device__ int ask() {
            return who();
        }
    };
};

CASE(patterns) {
    SEE(+arity<int(char, long)>), SEE(+arity<void()>), SEE(+arity<int>);
    SEE(Family<int>::Child().ask());
}

struct Open {
    typedef int type;
    __device__ int get();
};
class Closed {
    typedef int type;
    __device__ int get();
    __device__ Closed();
};
struct Secret : private Open {};

template <class T> __device__ int has_type(typename T::type *) {
    return 1;
}
template <class T> __device__ int has_type(...) {
    return 0;
}
template <class T> __device__ int has_get(decltype(std::declval<T>().get()) *) {
    return 1;
}
template <class T> __device__ int has_get(...) {
    return 0;
}
template <class T> __device__ int fits_int(decltype(int{std::declval<T>()}) *) {
    return 1;
}
template <class T> __device__ int fits_int(...) {
    return 0;
}

CASE(slight_faults_rule_templates_out) {
    SEE(has_type<Open>(0)), SEE(has_type<Closed>(0)), SEE(has_get<Open>(0)),
        SEE(has_get<Closed>(0));
    SEE(fits_int<short>(0)), SEE(fits_int<unsigned>(0)), SEE(fits_int<float>(0));
    SEE(+std::is_default_constructible_v<Closed>), SEE(+std::is_convertible_v<Secret *, Open *>);
    int n = 0;
    has_type<int>(++n, 2.0f);
    SEE(n);
}

__device__ constexpr float operator""_km(long double x) {
    return x * 1000;
}
__device__ constexpr int operator""_kib(unsigned long long x) {
    return x * 1024;
}
__device__ constexpr char operator""_last(const char *text, size_t length) {
    return text[length - 1];
}

CASE(rare_syntax) {
    [[maybe_unused]] int n = hidden(2);
    SEE(1.5_km), SEE(2_kib), SEE("abc"_last);
    SEE(n++ ?: 9), SEE(n - 3 ?: 9.5);
    switch (n) {
    case -1 ... 2: SEE(1); break;
    case 3 ... 9: SEE(2);
    }
}

CASE(rare_parts_of_std) {
    SEE(std::negate<>()(1U)), SEE(std::bit_not<char>()(1)), SEE(std::logical_not<>()(2));
    std::tuple<char, double> pair{1, 2};
    SEE(std::get<double>(pair)), SEE(std::apply([](auto... x) { return (x + ...); }, pair));
    SEE(std::to_integer<int>(~(std::byte{3} << 1 | std::byte{1})));
    SEE(+std::is_integral_v<char16_t>), SEE(+std::is_floating_point_v<long double>);
    SEE(+std::is_invocable_r_v<long, int (&)()>), SEE(std::result_of_t<int (&())()>(1));
}

struct Meeting {
    __device__ ~Meeting() {
        __syncthreads();
    }
};

KERNEL(a_return_runs_a_barrier) {
    __shared__ int numbers[96];
    {
        Meeting meeting;
        numbers[threadIdx.x] = threadIdx.x;
        if (threadIdx.x < 64) // A warp can't wait at two barriers at once.
            return;
    }
    SEE(numbers[95 - threadIdx.x]);
}

CASE(a_lambda_copies_only_what_it_uses) {
    Noisy noisy(1);
    SEE([=] { return sizeof(noisy); }());
    SEE([=] {
        int noisy = 2;
        return noisy;
    }());
    SEE([=] {
        int sum = 0;
        for (int noisy = 0; noisy < 3; noisy++) {
            sum += noisy;
        }
        return sum + noisy.n;
    }());
}

template <long N> struct Count {};
template <int N> __device__ int count_of(Count<N>) {
    return N;
}
__device__ int count_of(...) {
    return -1;
}

namespace library {
struct Thing {};
__device__ int weigh(Thing, int) {
    return 1;
}
} // namespace library
__device__ int weigh(library::Thing, long) {
    return 2;
}

CASE(near_misses_are_no_candidates) {
    SEE(count_of(Count<3>())), SEE(weigh(library::Thing(), 0));
    __device__ int weigh(library::Thing, long);
    SEE(weigh(library::Thing(), 0));
}

CASE(a_binding_to_a_reference_is_one) {
    int n = 1;
    struct {
        int &referring, plain;
    } both = {n, 2};
    auto [a, b] = both;
    auto [c, d] = std::tuple<int &, int>(n, 3);
    SEE(+std::is_reference_v<decltype(a)>), SEE(+std::is_reference_v<decltype(b)>);
    SEE(+std::is_reference_v<decltype(c)>), SEE(+std::is_reference_v<decltype(d)>), SEE(c + d);
}

struct Whole {
    struct Part;
};
struct Whole::Part {
    int n = 6;
    __device__ int twice() const {
        return 2 * n;
    }
};

struct __attribute__((packed)) Crowded {
    char tag;
    long cells[2][2];
};
__device__ Crowded crowd[2];

CASE(parts_lie_where_they_are_declared) {
    SEE(Whole::Part().twice());
    crowd[hidden(1)].cells[hidden(1)][0] = 1L << 40;
    SEE(crowd[1].cells[1][hidden(0)]);
}

template <class T> struct Boxed {
    T held;
    __device__ Boxed(T x) : held(x) {}
    __device__ Boxed(T *x) : held(*x) {}
    __device__ Boxed(std::initializer_list<T>) {}
    __device__ Boxed(const T *, const T *) {}
    __device__ Boxed(const T &, int) {}
    __device__ Boxed(T &&, int) {}
};
template <class T> Boxed(T) -> Boxed<T>;
Boxed(bool)->Boxed<int>;

CASE(guides_and_constructors_are_ranked) {
    short two[2] = {};
    SEE(sizeof Boxed(true)), SEE(sizeof Boxed('a')), SEE(sizeof Boxed(two + 0));
    SEE(sizeof Boxed{two + 0, two + 1}), SEE(sizeof Boxed(two + 0, two + 1)),
        SEE(sizeof Boxed(two[0], 1));
}

__device__ int constness(int &) {
    return 0;
}
__device__ int constness(const int &) {
    return 1;
}

struct Announced {
    Announced() = default;
    __device__ Announced(const Announced &) {
#ifdef UNDER_NVRTC
        SEE(1);
#else
        SEE(sizeof __func__);
#endif
    }
    __device__ ~Announced() {
#ifdef UNDER_NVRTC
        SEE(2);
#else
        SEE(__func__[0]), SEE(__func__[1]);
#endif
    }
};

CASE(lambdas_copy_only_what_they_mean) {
    int x = 1;
    Announced name;
    SEE([=] {
        const float *name = nullptr;
        return x + !name;
    }());
    SEE([=] {
        Announced *const name = nullptr;
        return x + !name;
    }());
    SEE([=] { return [=]() mutable { return constness(x); }(); }());
    SEE([=] { return (void)&name, constness(x); }());
}

__device__ int whose() {
    return 1;
}

template <class T> struct Nest {
    struct Base {
        __device__ int whose() {
            return 2;
        }
    };
    struct Derived : Base {
        __device__ int ask() {
            return 10 * whose() + this->whose();
        }
    };
};

CASE(a_templates_own_class_is_a_dependent_base) {
    SEE(Nest<int>::Derived().ask());
}

template <class T> __device__ auto can_ask(T *x) -> decltype(x->whose()) {
    return 1;
}
__device__ int can_ask(...) {
    return 0;
}

struct Hidden : private Nest<int>::Base {};
struct Shown : private Nest<int>::Base {
    using Base::whose;
};
struct Fixed {
    const int value;
};
class Undying {
    __device__ ~Undying();
};

CASE(access_and_constants_rule_templates_out) {
    SEE(can_ask((Hidden *)0)), SEE(can_ask((Shown *)0));
    SEE(+std::is_default_constructible_v<Fixed>), SEE(+std::is_default_constructible_v<Undying>);
}

struct Factor {
    int factor = 3;
};

struct MakesLambdas : Factor {
    __device__ void look() const {
        int own = hidden(2);
        auto plain = [=] { return own; };
        auto nested = [=] { return [=] { return own * factor; }(); };
        SEE(sizeof plain), SEE(plain()), SEE(sizeof nested), SEE(nested());
    }
};

CASE(a_lambda_takes_this_only_to_use_it) {
    MakesLambdas().look();
}
