// clang-format off
#include <initializer_list>
#include <type_traits>

#define __AG_CONSTEXPR __host__ __device__ constexpr

// The other comparisons of a template, from its == and <.
#define __AG_COMPARISONS(head, ...) \
    head __AG_CONSTEXPR bool operator!=(const __VA_ARGS__ &a, const __VA_ARGS__ &b) { return !(a == b); } \
    head __AG_CONSTEXPR bool operator>(const __VA_ARGS__ &a, const __VA_ARGS__ &b) { return b < a; } \
    head __AG_CONSTEXPR bool operator<=(const __VA_ARGS__ &a, const __VA_ARGS__ &b) { return !(b < a); } \
    head __AG_CONSTEXPR bool operator>=(const __VA_ARGS__ &a, const __VA_ARGS__ &b) { return !(a < b); }
#define __AG_TEMPLATE(...) template <__VA_ARGS__>

namespace std {

#ifdef __ANYGPU_CUDA_ON_OPENCL__ // NVRTC has these built in.
template <class T> __AG_CONSTEXPR remove_reference_t<T> &&move(T &&x) noexcept {
    return static_cast<remove_reference_t<T> &&>(x);
}
template <class T> __AG_CONSTEXPR T &&forward(remove_reference_t<T> &x) noexcept { return static_cast<T &&>(x); }
template <class T> __AG_CONSTEXPR T &&forward(remove_reference_t<T> &&x) noexcept { return static_cast<T &&>(x); }
#endif

template <class T> __AG_CONSTEXPR const T &as_const(T &x) noexcept { return x; }

template <class T> __AG_CONSTEXPR void swap(T &a, T &b) {
    T old = static_cast<T &&>(a);
    a = static_cast<T &&>(b);
    b = static_cast<T &&>(old);
}

template <class T, size_t N> __AG_CONSTEXPR void swap(T (&a)[N], T (&b)[N]) {
    for (size_t i = 0; i < N; i++)
        swap(a[i], b[i]);
}

// With the type's own swap, if it has one.
template <class T> __AG_CONSTEXPR void __swap(T &a, T &b) { swap(a, b); }

template <class T, class U = T> __AG_CONSTEXPR T exchange(T &x, U &&value) {
    T old = static_cast<T &&>(x);
    x = static_cast<U &&>(value);
    return old;
}

// ---- Sequences of numbers

template <class T, T... I> struct integer_sequence {
    using value_type = T;
    static __AG_CONSTEXPR size_t size() noexcept { return sizeof...(I); }
};

// It grows by doubling, so a long one needs no deep nest of templates.
template <class Half, bool IsOdd> struct __doubled;
template <class T, T... I> struct __doubled<integer_sequence<T, I...>, false> {
    using type = integer_sequence<T, I..., T(sizeof...(I) + I)...>;
};
template <class T, T... I> struct __doubled<integer_sequence<T, I...>, true> {
    using type = integer_sequence<T, I..., T(sizeof...(I) + I)..., T(2 * sizeof...(I))>;
};
template <class T, size_t N> struct __counted : __doubled<typename __counted<T, N / 2>::type, N % 2 == 1> {};
template <class T> struct __counted<T, 0> { using type = integer_sequence<T>; };

template <class T, T N> using make_integer_sequence = typename __counted<T, size_t(N)>::type;
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;

// ---- Pairs

// These two take packs, since the toolkit declares them so under NVRTC.
template <class... T> struct tuple_size;
template <size_t I, class... T> struct tuple_element;
template <class T> struct tuple_size<const T> : tuple_size<T> {};
template <class T> inline constexpr size_t tuple_size_v = tuple_size<T>::value;
template <size_t I, class T> using tuple_element_t = typename tuple_element<I, T>::type;
template <size_t I, class T> struct tuple_element<I, const T> { using type = const tuple_element_t<I, T>; };

// The parameter of an assignment that the elements rule out.
struct __nothing { __nothing() = delete; explicit __nothing(const __nothing &) = delete; };

// Whether a pair of A and B has such a constructor from C and D. It is explicit if either element's is.
template <bool IsImplicit, class A, class B, class C, class D, bool = is_constructible_v<A, C> && is_constructible_v<B, D>>
struct __pair_takes : false_type {};
template <bool IsImplicit, class A, class B, class C, class D>
struct __pair_takes<IsImplicit, A, B, C, D, true> : bool_constant<(is_convertible_v<C, A> && is_convertible_v<D, B>) == IsImplicit> {};

template <class A, class B> struct pair {
    using first_type = A;
    using second_type = B;
    A first;
    B second;

    template <class C = A, class = enable_if_t<is_constructible_v<C> && is_constructible_v<conditional_t<true, B, C>>>>
    __AG_CONSTEXPR pair() : first(), second() {}
    __AG_CONSTEXPR pair(const A &a, const B &b) : first(a), second(b) {}
#define __AG_FROM_OTHERS(is_implicit, word) \
    template <class C, class D, enable_if_t<__pair_takes<is_implicit, A, B, C, D>::value, int> = 0> \
    word __AG_CONSTEXPR pair(C &&a, D &&b) : first(static_cast<C &&>(a)), second(static_cast<D &&>(b)) {} \
    template <class C, class D, enable_if_t<__pair_takes<is_implicit, A, B, const C &, const D &>::value, int> = 0> \
    word __AG_CONSTEXPR pair(const pair<C, D> &other) : first(other.first), second(other.second) {} \
    template <class C, class D, enable_if_t<__pair_takes<is_implicit, A, B, C, D>::value, int> = 0> \
    word __AG_CONSTEXPR pair(pair<C, D> &&other) : first(static_cast<C &&>(other.first)), second(static_cast<D &&>(other.second)) {}
    __AG_FROM_OTHERS(true, )
    __AG_FROM_OTHERS(false, explicit)
#undef __AG_FROM_OTHERS
    pair(const pair &) = default;
    pair(pair &&) = default;

    // These assign through references, and keep a pair from being trivially copyable, as libstdc++'s do.
    __AG_CONSTEXPR pair &operator=(conditional_t<is_copy_assignable_v<A> && is_copy_assignable_v<B>, const pair &, const __nothing &> other) {
        first = other.first, second = other.second;
        return *this;
    }
    __AG_CONSTEXPR pair &operator=(conditional_t<is_move_assignable_v<A> && is_move_assignable_v<B>, pair &&, __nothing &&> other) {
        first = static_cast<A &&>(other.first), second = static_cast<B &&>(other.second);
        return *this;
    }
    template <class C, class D, class = enable_if_t<is_assignable_v<A &, const C &> && is_assignable_v<B &, const D &>>>
    __AG_CONSTEXPR pair &operator=(const pair<C, D> &other) {
        first = other.first, second = other.second;
        return *this;
    }
    template <class C, class D, class = enable_if_t<is_assignable_v<A &, C> && is_assignable_v<B &, D>>>
    __AG_CONSTEXPR pair &operator=(pair<C, D> &&other) {
        first = static_cast<C &&>(other.first), second = static_cast<D &&>(other.second);
        return *this;
    }
    __AG_CONSTEXPR void swap(pair &other) { std::__swap(first, other.first), std::__swap(second, other.second); }
};

template <class A, class B> __AG_CONSTEXPR void swap(pair<A, B> &a, pair<A, B> &b) { a.swap(b); }

template <class A, class B> __AG_CONSTEXPR pair<decay_t<A>, decay_t<B>> make_pair(A &&a, B &&b) {
    return pair<decay_t<A>, decay_t<B>>(static_cast<A &&>(a), static_cast<B &&>(b));
}

template <class A, class B> __AG_CONSTEXPR bool operator==(const pair<A, B> &a, const pair<A, B> &b) {
    return a.first == b.first && a.second == b.second;
}
template <class A, class B> __AG_CONSTEXPR bool operator<(const pair<A, B> &a, const pair<A, B> &b) {
    return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
}
__AG_COMPARISONS(__AG_TEMPLATE(class A, class B), pair<A, B>)

template <class A, class B> struct tuple_size<pair<A, B>> : integral_constant<size_t, 2> {};
template <size_t I, class A, class B> struct tuple_element<I, pair<A, B>> { using type = conditional_t<I == 0, A, B>; };

template <size_t I, class A, class B> __AG_CONSTEXPR conditional_t<I == 0, A, B> &get(pair<A, B> &p) {
    if constexpr (I == 0) return p.first; else return p.second;
}
template <size_t I, class A, class B> __AG_CONSTEXPR const conditional_t<I == 0, A, B> &get(const pair<A, B> &p) {
    if constexpr (I == 0) return p.first; else return p.second;
}
template <size_t I, class A, class B> __AG_CONSTEXPR conditional_t<I == 0, A, B> &&get(pair<A, B> &&p) {
    return static_cast<conditional_t<I == 0, A, B> &&>(std::get<I>(p));
}

// ---- Of <algorithm>, those that come unasked

#define __AG_EXTREME(name, beats_a) \
    template <class T> __AG_CONSTEXPR const T &name(const T &a, const T &b) { return beats_a ? b : a; } \
    template <class T> __AG_CONSTEXPR T name(initializer_list<T> all) { \
        T best = *all.begin(); \
        for (const T *at = all.begin(); at != all.end(); at++) \
            best = std::name(best, *at); \
        return best; \
    }
__AG_EXTREME(min, b < a)
__AG_EXTREME(max, a < b)
template <class T, class Less> __AG_CONSTEXPR const T &min(const T &a, const T &b, Less less) { return less(b, a) ? b : a; }
template <class T, class Less> __AG_CONSTEXPR const T &max(const T &a, const T &b, Less less) { return less(a, b) ? b : a; }

} // namespace std
