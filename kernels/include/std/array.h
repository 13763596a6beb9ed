// clang-format off
#include <utility>

namespace std {

template <class T, size_t N> struct __room { using type = T[N]; };
template <class T> struct __room<T, 0> {
    struct type { __AG_CONSTEXPR operator T *() const noexcept { return nullptr; } };
};

template <class T, size_t N> struct array {
    using value_type = T;
    using size_type = size_t;
    using difference_type = ptrdiff_t;
    using reference = T &;
    using const_reference = const T &;
    using pointer = T *;
    using const_pointer = const T *;
    using iterator = T *;
    using const_iterator = const T *;
    typename __room<T, N>::type __items;

    __AG_CONSTEXPR size_t size() const noexcept { return N; }
    __AG_CONSTEXPR size_t max_size() const noexcept { return N; }
    __AG_CONSTEXPR bool empty() const noexcept { return N == 0; }
    __AG_CONSTEXPR T &operator[](size_t i) { return __items[i]; }
    __AG_CONSTEXPR const T &operator[](size_t i) const { return __items[i]; }
    __AG_CONSTEXPR T &front() { return __items[0]; }
    __AG_CONSTEXPR const T &front() const { return __items[0]; }
    __AG_CONSTEXPR T &back() { return __items[N - 1]; }
    __AG_CONSTEXPR const T &back() const { return __items[N - 1]; }
    __AG_CONSTEXPR T *data() noexcept { return __items; }
    __AG_CONSTEXPR const T *data() const noexcept { return __items; }
    __AG_CONSTEXPR T *begin() noexcept { return __items; }
    __AG_CONSTEXPR const T *begin() const noexcept { return __items; }
    __AG_CONSTEXPR const T *cbegin() const noexcept { return __items; }
    __AG_CONSTEXPR T *end() noexcept { return __items + N; }
    __AG_CONSTEXPR const T *end() const noexcept { return __items + N; }
    __AG_CONSTEXPR const T *cend() const noexcept { return __items + N; }
    __AG_CONSTEXPR void swap(array &other) { std::swap(__items, other.__items); }

    __AG_CONSTEXPR void fill(const T &value) {
        for (size_t i = 0; i != N; i++)
            __items[i] = value;
    }
};

template <class T, size_t N> __AG_CONSTEXPR void swap(array<T, N> &a, array<T, N> &b) { a.swap(b); }

template <class T, class... U> array(T, U...) -> array<T, 1 + sizeof...(U)>;

template <class T, size_t N> __AG_CONSTEXPR bool operator==(const array<T, N> &a, const array<T, N> &b) {
    for (size_t i = 0; i != N; i++)
        if (!(a[i] == b[i]))
            return false;
    return true;
}

template <class T, size_t N> __AG_CONSTEXPR bool operator<(const array<T, N> &a, const array<T, N> &b) {
    for (size_t i = 0; i != N; i++)
        if (a[i] < b[i] || b[i] < a[i])
            return a[i] < b[i];
    return false;
}
__AG_COMPARISONS(__AG_TEMPLATE(class T, size_t N), array<T, N>)

template <class T, size_t N> struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <size_t I, class T, size_t N> struct tuple_element<I, array<T, N>> { using type = T; };
template <size_t I, class T, size_t N> __AG_CONSTEXPR T &get(array<T, N> &a) noexcept { return a[I]; }
template <size_t I, class T, size_t N> __AG_CONSTEXPR const T &get(const array<T, N> &a) noexcept { return a[I]; }
template <size_t I, class T, size_t N> __AG_CONSTEXPR T &&get(array<T, N> &&a) noexcept { return static_cast<T &&>(a[I]); }

} // namespace std
