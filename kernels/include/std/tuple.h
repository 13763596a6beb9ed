// A tuple has libstdc++'s layout: the last element first, and no room for an empty one.
// clang-format off
#include <utility>

namespace std {

// An element with `After` others after it.
template <size_t After, class T, bool = is_empty_v<T> && !__is_final(T)> struct __slot {
    T __item;
    __AG_CONSTEXPR __slot() : __item() {}
    template <class U> __AG_CONSTEXPR __slot(int, U &&value) : __item(static_cast<U &&>(value)) {}
    __AG_CONSTEXPR T &__get() { return __item; }
    __AG_CONSTEXPR const T &__get() const { return __item; }
};
template <size_t After, class T> struct __slot<After, T, true> : private T {
    __AG_CONSTEXPR __slot() : T() {}
    template <class U> __AG_CONSTEXPR __slot(int, U &&value) : T(static_cast<U &&>(value)) {}
    __AG_CONSTEXPR T &__get() { return *this; }
    __AG_CONSTEXPR const T &__get() const { return *this; }
};

template <class T, class... Rest> struct __slots : __slots<Rest...>, __slot<sizeof...(Rest), T> {
    __AG_CONSTEXPR __slots() {}
    template <class U, class... More> __AG_CONSTEXPR __slots(int, U &&head, More &&...rest)
        : __slots<Rest...>(0, static_cast<More &&>(rest)...), __slot<sizeof...(Rest), T>(0, static_cast<U &&>(head)) {}
};
template <class T> struct __slots<T> : __slot<0, T> {
    __AG_CONSTEXPR __slots() {}
    template <class U> __AG_CONSTEXPR __slots(int, U &&head) : __slot<0, T>(0, static_cast<U &&>(head)) {}
};

// CUDA's own library has the first element first. <anygpu/cuda_tuples.h> asks for that.
template <class Tuple, class = void> struct __runs_forward : false_type {};
template <class Indices, class... T> struct __forward_slots;
template <size_t... I, class... T> struct __forward_slots<index_sequence<I...>, T...> : __slot<sizeof...(T) - 1 - I, T>... {
    __AG_CONSTEXPR __forward_slots() {}
    template <class... U> __AG_CONSTEXPR __forward_slots(int, U &&...values) : __slot<sizeof...(T) - 1 - I, T>(0, static_cast<U &&>(values))... {}
};
template <class... T> using __slots_of = conditional_t<__runs_forward<__slots<T...>>::value, __forward_slots<index_sequence_for<T...>, T...>, __slots<T...>>;

template <class... T> struct tuple;
template <> struct tuple<> {};

template <class... T> struct tuple_size<tuple<T...>> : integral_constant<size_t, sizeof...(T)> {};
template <size_t I, class T, class... Rest> struct tuple_element<I, tuple<T, Rest...>> : tuple_element<I - 1, tuple<Rest...>> {};
template <class T, class... Rest> struct tuple_element<0, tuple<T, Rest...>> { using type = T; };

template <size_t I, class... T> __AG_CONSTEXPR tuple_element_t<I, tuple<T...>> &get(tuple<T...> &t) {
    return static_cast<__slot<sizeof...(T) - 1 - I, tuple_element_t<I, tuple<T...>>> &>(t).__get();
}
template <size_t I, class... T> __AG_CONSTEXPR const tuple_element_t<I, tuple<T...>> &get(const tuple<T...> &t) {
    return static_cast<const __slot<sizeof...(T) - 1 - I, tuple_element_t<I, tuple<T...>>> &>(t).__get();
}
template <size_t I, class... T> __AG_CONSTEXPR tuple_element_t<I, tuple<T...>> &&get(tuple<T...> &&t) {
    return static_cast<tuple_element_t<I, tuple<T...>> &&>(std::get<I>(t));
}

// Whether the elements of the first can be made from those of the second, one by one. That is
// implicit if it is so for each.
template <bool IsImplicit, class Tuple, class Values, class = void> struct __is_made_of : false_type {};
template <bool IsImplicit, class... T, class... U>
struct __is_made_of<IsImplicit, tuple<T...>, tuple<U...>, enable_if_t<sizeof...(T) == sizeof...(U)>>
    : conjunction<bool_constant<(is_constructible_v<T, U> && ...)>, bool_constant<(is_convertible_v<U, T> && ...) == IsImplicit>> {};

template <class... T> struct tuple : __slots_of<T...> {
    template <bool B = true, class = enable_if_t<(is_constructible_v<conditional_t<B, T, void>> && ...)>> __AG_CONSTEXPR tuple() {}
    __AG_CONSTEXPR tuple(const T &...values) : __slots_of<T...>(0, values...) {}
    tuple(const tuple &) = default;
    tuple(tuple &&) = default;
#define __AG_FROM_OTHERS(is_implicit, word) \
    template <class... U, enable_if_t<conjunction_v<bool_constant<!(is_same_v<remove_cvref_t<U>, tuple> && ...)>, __is_made_of<is_implicit, tuple, tuple<U &&...>>>, int> = 0> \
    word __AG_CONSTEXPR tuple(U &&...values) : __slots_of<T...>(0, static_cast<U &&>(values)...) {} \
    template <class... U, enable_if_t<__is_made_of<is_implicit, tuple, tuple<const U &...>>::value, int> = 0> \
    word __AG_CONSTEXPR tuple(const tuple<U...> &other) : tuple(index_sequence_for<T...>(), other, 0) {} \
    template <class... U, enable_if_t<__is_made_of<is_implicit, tuple, tuple<U &&...>>::value, int> = 0> \
    word __AG_CONSTEXPR tuple(tuple<U...> &&other) : tuple(index_sequence_for<T...>(), std::move(other), 0) {} \
    template <class A, class B, enable_if_t<__is_made_of<is_implicit, tuple, tuple<const A &, const B &>>::value, int> = 0> \
    word __AG_CONSTEXPR tuple(const pair<A, B> &other) : __slots_of<T...>(0, other.first, other.second) {} \
    template <class A, class B, enable_if_t<__is_made_of<is_implicit, tuple, tuple<A &&, B &&>>::value, int> = 0> \
    word __AG_CONSTEXPR tuple(pair<A, B> &&other) : __slots_of<T...>(0, static_cast<A &&>(other.first), static_cast<B &&>(other.second)) {}
    __AG_FROM_OTHERS(true, )
    __AG_FROM_OTHERS(false, explicit)
#undef __AG_FROM_OTHERS

    // These assign through the references of a tie.
    __AG_CONSTEXPR tuple &operator=(conditional_t<(is_copy_assignable_v<T> && ...), const tuple &, const __nothing &> other) { return __assign(index_sequence_for<T...>(), other); }
    __AG_CONSTEXPR tuple &operator=(conditional_t<(is_move_assignable_v<T> && ...), tuple &&, __nothing &&> other) { return __assign(index_sequence_for<T...>(), std::move(other)); }
    template <class... U, class = enable_if_t<!is_same_v<tuple, tuple<U...>>>>
    __AG_CONSTEXPR tuple &operator=(const tuple<U...> &other) { return __assign(index_sequence_for<U...>(), other); }
    template <class... U, class = enable_if_t<!is_same_v<tuple, tuple<U...>>>>
    __AG_CONSTEXPR tuple &operator=(tuple<U...> &&other) { return __assign(index_sequence_for<U...>(), std::move(other)); }
    template <class A, class B> __AG_CONSTEXPR tuple &operator=(const pair<A, B> &other) { return __assign(index_sequence<0, 1>(), other); }
    template <class A, class B> __AG_CONSTEXPR tuple &operator=(pair<A, B> &&other) { return __assign(index_sequence<0, 1>(), std::move(other)); }

__AG_CONSTEXPR void swap(tuple &other) { __swap_each(index_sequence_for<T...>(), other); }

  private:
    template <size_t... I> __AG_CONSTEXPR void __swap_each(index_sequence<I...>, tuple &other) {
        (std::__swap(std::get<I>(*this), std::get<I>(other)), ...);
    }
    template <size_t... I, class Other>
    __AG_CONSTEXPR tuple(index_sequence<I...>, Other &&other, int) : __slots_of<T...>(0, std::get<I>(static_cast<Other &&>(other))...) {}
    template <size_t... I, class Other> __AG_CONSTEXPR tuple &__assign(index_sequence<I...>, Other &&other) {
        ((void)(std::get<I>(*this) = std::get<I>(static_cast<Other &&>(other))), ...);
        return *this;
    }
};

template <class T, class... Rest> __AG_CONSTEXPR void swap(tuple<T, Rest...> &a, tuple<T, Rest...> &b) { a.swap(b); }

template <class... T> tuple(T...) -> tuple<T...>;

template <class Wanted, class T, class... Rest> __AG_CONSTEXPR size_t __index_of() {
    if constexpr (is_same_v<Wanted, T>) return 0; else return 1 + __index_of<Wanted, Rest...>();
}
template <class U, class... T> __AG_CONSTEXPR U &get(tuple<T...> &t) { return std::get<__index_of<U, T...>()>(t); }
template <class U, class... T> __AG_CONSTEXPR const U &get(const tuple<T...> &t) { return std::get<__index_of<U, T...>()>(t); }

template <class F, class T, size_t... I> __AG_CONSTEXPR decltype(auto) __apply(F &&f, T &&t, index_sequence<I...>) {
    return std::forward<F>(f)(std::get<I>(std::forward<T>(t))...);
}
template <class F, class T> __AG_CONSTEXPR decltype(auto) apply(F &&f, T &&t) {
    return std::__apply(std::forward<F>(f), std::forward<T>(t), make_index_sequence<tuple_size<remove_cvref_t<T>>::value>());
}

template <class... T> __AG_CONSTEXPR tuple<decay_t<T>...> make_tuple(T &&...values) { return tuple<decay_t<T>...>(static_cast<T &&>(values)...); }
struct __ignoring { template <class T> __AG_CONSTEXPR const __ignoring &operator=(const T &) const { return *this; } };
static constexpr __device__ __ignoring ignore = {};

template <class... T> __AG_CONSTEXPR tuple<T &...> tie(T &...places) { return tuple<T &...>(places...); }

template <class... T> __AG_CONSTEXPR tuple<T &&...> forward_as_tuple(T &&...values) { return tuple<T &&...>(static_cast<T &&>(values)...); }

template <class T> using __indices_of = make_index_sequence<tuple_size<remove_cvref_t<T>>::value>;
template <class A, class B, size_t... I, size_t... J> __AG_CONSTEXPR auto __join(A &&a, B &&b, index_sequence<I...>, index_sequence<J...>) {
    return tuple<tuple_element_t<I, remove_cvref_t<A>>..., tuple_element_t<J, remove_cvref_t<B>>...>(
        get<I>(static_cast<A &&>(a))..., get<J>(static_cast<B &&>(b))...);
}
__AG_CONSTEXPR tuple<> tuple_cat() { return {}; }
template <class A, class... Rest> __AG_CONSTEXPR auto tuple_cat(A &&a, Rest &&...rest) {
    auto others = std::tuple_cat(static_cast<Rest &&>(rest)...);
    return std::__join(static_cast<A &&>(a), std::move(others), __indices_of<A>(), __indices_of<decltype(others)>());
}

// The comparisons of the elements from number I on.
template <size_t I, class A, class B> __AG_CONSTEXPR bool __are_equal(const A &a, const B &b) {
    if constexpr (I == tuple_size<A>::value) return true;
    else return std::get<I>(a) == std::get<I>(b) && std::__are_equal<I + 1>(a, b);
}
template <size_t I, class A, class B> __AG_CONSTEXPR bool __precedes(const A &a, const B &b) {
    if constexpr (I == tuple_size<A>::value) return false;
    else return std::get<I>(a) < std::get<I>(b) || (!(std::get<I>(b) < std::get<I>(a)) && std::__precedes<I + 1>(a, b));
}
template <class... T, class... U> __AG_CONSTEXPR bool operator==(const tuple<T...> &a, const tuple<U...> &b) { return std::__are_equal<0>(a, b); }
template <class... T, class... U> __AG_CONSTEXPR bool operator<(const tuple<T...> &a, const tuple<U...> &b) { return std::__precedes<0>(a, b); }
__AG_COMPARISONS(__AG_TEMPLATE(class... T), tuple<T...>)

} // namespace std
