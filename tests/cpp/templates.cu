// Templates, constants and lambdas.
#include "see.h"

template <class A, class B> struct Same { static constexpr bool value = false; };
template <class A> struct Same<A, A> { static constexpr bool value = true; };
template <class A, class B> constexpr bool same = Same<A, B>::value;
template <bool, class T = void> struct When {};
template <class T> struct When<true, T> { typedef T type; };
template <bool holds, class T = int> using when = typename When<holds, T>::type;

template <class T> __device__ int pick(T) {
    return 1;
}
template <class T> __device__ int pick(T *) {
    return 2;
}
template <class T> __device__ int pick(const T *) {
    return 3;
}
template <> __device__ int pick<char>(char) {
    return 4;
}
__device__ int pick(long) {
    return 5;
}
template <class T, unsigned N> __device__ unsigned length(T (&)[N]) {
    return N;
}
template <class T> __device__ int category(T &&) {
    return same<T, int &> + 2 * same<T, const int &> + 4 * same<T, int>;
}
template <class R = double, class T> __device__ R as(T x) {
    return x;
}
template <class A, class B> __device__ auto product(A a, B b) -> decltype(a * b) {
    return a * b;
}

CASE(deduction) {
    int i = 0, row[5];
    const int c = 0;
    SEE(pick(1)), SEE(pick(&i)), SEE(pick(&c)), SEE(pick('a')), SEE(pick(1L)), SEE(pick<>(1L)),
        SEE(pick(row)), SEE(pick<int *>(&i));
    SEE(length(row)), SEE(length("abc")), SEE(category(i)), SEE(category(c)), SEE(category(1)),
        SEE(as(1)), SEE(as<short>(1.5)), SEE(product(2, 1.5f));
    auto x = c, *p = &i;
    auto &r = c;
    decltype(auto) e = (i);
    SEE(same<decltype(x), int>), SEE(same<decltype(r), const int &>), SEE(same<decltype(e), int &>),
        SEE(same<decltype(*p), int &>), SEE(same<decltype(i + 1L), long>);
}

template <class T, int N = 2> struct Array {
    T items[N];
    static constexpr int size = N;
    using Item = T;
    __device__ T sum() const;
    template <class U> __device__ Array<U, N> cast() const;
    template <int I> __device__ T &get() {
        static_assert(I < N, "in range");
        return items[I];
    }
    __device__ void never() {
        T::missing();
    }
    friend __device__ T first(const Array &a) {
        return a.items[0];
    }
};
template <class T, int N> __device__ T Array<T, N>::sum() const {
    T s{};
    for (const T &x : items)
        s += x;
    return s;
}
template <class T, int N> template <class U> __device__ Array<U, N> Array<T, N>::cast() const {
    Array<U, N> result;
    for (int i = 0; i < size; i++)
        result.items[i] = U(items[i]);
    return result;
}
template <class T> struct Array<T *, 1> { static constexpr int size = -1; };
template <> struct Array<bool, 8> { static constexpr int size = -8; };
template <> __device__ char Array<char, 2>::sum() const {
    return 'x';
}
template <class A> __device__ typename A::Item second(A &a) {
    return a.template get<1>();
}
template <template <class, int> class C, class T, int N> __device__ int size_of(const C<T, N> &) {
    return N * sizeof(T);
}
template <class T> struct Derived : Array<T, 3> {
    __device__ T last() {
        return this->items[Array<T, 3>::size - 1];
    }
};
template <class T> struct Box {
    T x;
    __device__ Box(T x) : x(x) {}
};
template <class T> struct Couple { T a, b; };
template <class T> __device__ Couple(T, T)->Couple<T>;

CASE(class_templates) {
    Array<float, 3> a = {{1.5f, 2.5f, 3.5f}};
    Array<Array<int, (4 >> 1)>> nested = {1, 2, 3, 4};
    Derived<short> d = {{{7, 8, 9}}};
    SEE(a.sum()), SEE(a.cast<int>().sum()), SEE(second(a)), SEE(first(a)),
        SEE(nested.get<1>().sum()), SEE(size_of(a)), SEE(size_of(d)), SEE(d.last());
    SEE(+Array<int *, 1>::size), SEE(+Array<int *>::size), SEE(+Array<bool, 8>::size),
        SEE(Array<char>{}.sum());
    Box box(2.5);
    SEE(box.x), SEE(Couple{1u, 2u}.b);
}

template <class T, when<sizeof(T) == 4> = 0> __device__ int by_size(T) {
    return 4;
}
template <class T, when<sizeof(T) != 4> = 0> __device__ int by_size(T) {
    return 0;
}
template <class T> __device__ auto has_sum(T x, int) -> decltype(x.sum(), true) {
    return true;
}
template <class T> __device__ bool has_sum(T, long) {
    return false;
}
template <class...> using Void = void;
template <class T, class = void> struct HasItem {
    enum { value = 0 };
};
template <class T> struct HasItem<T, Void<typename T::Item>> {
    enum { value = 1 };
};
template <class T> __device__ auto halved(T x) {
    if constexpr (same<T, float>)
        return x / 2;
    else if constexpr (HasItem<T>::value)
        return x.sum();
    else
        return x >> 1;
}

CASE(substitution) {
    SEE(by_size(1.f)), SEE(by_size(1.0)), SEE(has_sum(Array<int>{}, 0)), SEE(has_sum(1, 0)),
        SEE(+HasItem<int>::value), SEE(+HasItem<Array<int>>::value);
    SEE(halved(3.f)), SEE(halved(3L)), SEE(halved(Array<int>{3, 4}));
}

__device__ int total() {
    return 0;
}
template <class T, class... Rest> __device__ auto total(T x, Rest... rest) {
    return x + total(rest...);
}
template <class... T> __device__ void folds(T... x) {
    SEE((x - ...)), SEE((... - x)), SEE((100 + ... + (x * 2))), SEE(((x > 0) && ...)),
        SEE(sizeof...(T));
    (SEE(x), ...);
}
template <int... I> struct Indices {};
template <int N, int... I> struct Make : Make<N - 1, N - 1, I...> {};
template <int... I> struct Make<0, I...> { using type = Indices<I...>; };
template <int... I> __device__ int weighted(const int *x, Indices<I...>) {
    int terms[] = {x[I] * I...};
    return total(terms[I]...);
}
template <class... T> struct Tuple {};
template <class H, class... T> struct Tuple<H, T...> : Tuple<T...> {
    H head;
    __device__ Tuple(H h, T... t) : Tuple<T...>(t...), head(h) {}
};
template <int I, class H, class... T> __device__ auto &get(Tuple<H, T...> &t) {
    if constexpr (I == 0)
        return t.head;
    else
        return get<I - 1>(static_cast<Tuple<T...> &>(t));
}
template <class... Bases> struct Overloaded : Bases... { using Bases::operator()...; };
template <class... Bases> __device__ Overloaded<Bases...> overloaded(Bases... b) {
    return {b...};
}

CASE(packs) {
    int x[] = {5, 6, 7, 8};
    SEE(total(1, 2.5f, 'a')), folds(9, 4, 2L), SEE(weighted(x, Make<4>::type()));
    Tuple<int, double, char> t(1, 2.5, 'c');
    get<1>(t) *= 2;
    SEE(get<0>(t)), SEE(get<1>(t)), SEE(get<2>(t)), SEE(sizeof t);
    auto both = overloaded([](int) { return 1; }, [](float) { return 2; });
    SEE(both(1)), SEE(both(1.f));
}

template <int N> struct Factorial { static const long value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static const long value = 1; };
__host__ __device__ constexpr int fibonacci(int n) {
    return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2);
}
__host__ __device__ constexpr unsigned log_of(unsigned n) {
    unsigned bits = 0;
    while (n >>= 1)
        bits++;
    return bits;
}
__host__ __device__ constexpr int letters(const char *s) {
    int n = 0;
    for (; *s; s++)
        switch (*s) {
        case ' ': continue;
        default: n++;
        }
    return n;
}
struct Squares {
    int of[8];
    __host__ __device__ constexpr Squares() : of() {
        for (int i = 0; i < 8; i++)
            of[i] = i * i;
    }
};
__device__ constexpr Squares squares;
template <class T> constexpr T pi = T(3.14159265358979323846);
template <auto V> __device__ auto constant() {
    return V;
}
static_assert(fibonacci(10) == 55 && letters("a b c") == 3 && Squares().of[3] == 9, "constants");

CASE(constants) {
    int sized[log_of(64)];
    constexpr int known = fibonacci(15);
    constexpr float third = 1.f / 3;
    SEE(+Factorial<15>::value), SEE(sizeof sized), SEE(known), SEE(log_of(hidden(1000u))),
        SEE(squares.of[hidden(5)]), SEE(pi<float>), SEE(pi<int>), SEE(third);
    SEE(constant<'a'>()), SEE(constant<known + 1L>()), SEE(letters("x y"));
}

template <class F> __device__ int call_twice(F f) {
    f(1);
    return f(2);
}
struct Scaler {
    int k;
    __device__ int apply(int x) {
        return [this, x] { return k++ * x; }() + [=] { return k; }() + [*this] { return k; }();
    }
};

CASE(lambdas) {
    int a = 1, b = 2, row[2] = {3, 4};
    const int fixed = 5;
    auto by_value = [=](int x) mutable { return a += x + b + row[1]; };
    auto by_reference = [&](int x) { return b += x; };
    SEE(call_twice(by_value)), SEE(by_value(0)), SEE(call_twice(by_reference)), SEE(a), SEE(b);
    SEE([c = a * 2, &d = b] { return d = c + fixed; }()), SEE(b);
    auto generic = [](auto x, auto &&...rest) { return x * sizeof...(rest); };
    SEE(generic(1.5, 1, 2)), SEE(generic(2u, a));
    SEE([&](int x) { return [&, x](int y) -> float { return a + x + y; }; }(10)(100));
    int (*plain)(int) = [](int x) { return -x; };
    Scaler s = {3};
    SEE(plain(4)), SEE(s.apply(2));
}

template <unsigned char N> __device__ int fitting(int) {
    return 1;
}
template <long N> __device__ int fitting(long) {
    return 2;
}

CASE(an_argument_that_does_not_fit_rules_a_template_out) {
    SEE(fitting<255>(0)), SEE(fitting<256>(0)), SEE(fitting<-1>(0)), SEE(fitting<7UL>(0));
}

namespace later {
struct Tag {};
__device__ int chosen(Tag, long) {
    return 1;
}
template <class T> __device__ void choose(T given, const Tag &fixed) {
    Tag own;
    T first, second;
    auto deduced = given;
    SEE(chosen(Tag(), 0)), SEE(chosen(own, 0)), SEE(chosen(fixed, 0));
    SEE(chosen(T(), 0)), SEE(chosen(given, 0)), SEE(chosen(second, 0)), SEE(chosen(deduced, 0));
}
__device__ int chosen(Tag, int) {
    return 2;
}
} // namespace later

CASE(only_a_dependent_call_sees_later_overloads) {
    later::choose(later::Tag(), {});
}

template <int N> struct Leaf { int value = N; };

struct Leaves : Leaf<1>, Leaf<2> {
    __device__ int both() const {
        return 10 * Leaf<1>::value + Leaf<2>::value;
    }
};

CASE(bases_from_one_template) {
    Leaves leaves;
    SEE(leaves.both()), SEE(leaves.Leaf<2>::value);
}

template <class From, class To>
__device__ auto casts(int) -> decltype((void)static_cast<To>(((From(*)())0)()), true) {
    return true;
}
template <class From, class To> __device__ bool casts(long) {
    return false;
}

CASE(a_static_cast_keeps_const) {
    SEE(casts<const int &, int &>(0)), SEE(casts<int &, const int &>(0));
    SEE(casts<const Leaves *, Leaf<1> *>(0)), SEE(casts<const Leaf<1> &, const Leaves &>(0));
}

template <class T, long N> __device__ auto holds_in_braces(int) -> decltype(T{N}, 1) {
    return 1;
}
template <class T, long N> __device__ int holds_in_braces(...) {
    return 0;
}
template <class T> __device__ auto holds_minus_one(int) -> decltype(T{-1}, 1) {
    return 1;
}
template <class T> __device__ int holds_minus_one(...) {
    return 0;
}
template <class T> __device__ auto reinterprets(T x) -> decltype(reinterpret_cast<long>(x), 1) {
    return 1;
}
__device__ int reinterprets(...) {
    return 0;
}

CASE(a_lossy_constant_or_a_false_cast_rules_a_template_out) {
    SEE(holds_in_braces<char, 100>(0)), SEE(holds_in_braces<char, 300>(0));
    SEE(holds_in_braces<unsigned long, -1>(0)), SEE(holds_in_braces<short, -1>(0));
    SEE(holds_in_braces<float, 16777216>(0)), SEE(holds_minus_one<unsigned>(0));
    SEE(reinterprets(1.f)), SEE(reinterprets(1)), SEE(reinterprets(1L)), SEE(reinterprets("a"));
}
