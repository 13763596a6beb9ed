// clang-format off
#include <utility>

namespace std {

template <class T> __AG_CONSTEXPR const T &clamp(const T &x, const T &low, const T &high) {
    return x < low ? low : high < x ? high : x;
}

template <class T, class Less> __AG_CONSTEXPR const T &clamp(const T &x, const T &low, const T &high, Less less) {
    return less(x, low) ? low : less(high, x) ? high : x;
}

template <class T> __AG_CONSTEXPR pair<const T &, const T &> minmax(const T &a, const T &b) {
    return b < a ? pair<const T &, const T &>(b, a) : pair<const T &, const T &>(a, b);
}

template <class At, class Less> __AG_CONSTEXPR At min_element(At at, At end, Less less) {
    At best = at;
    for (; at != end; ++at)
        best = less(*at, *best) ? at : best;
    return best;
}

template <class At, class Less> __AG_CONSTEXPR At max_element(At at, At end, Less less) {
    At best = at;
    for (; at != end; ++at)
        best = less(*best, *at) ? at : best;
    return best;
}

template <class At, class T> __AG_CONSTEXPR void fill(At at, At end, const T &value) {
    for (; at != end; ++at)
        *at = value;
}

template <class At, class Count, class T> __AG_CONSTEXPR At fill_n(At at, Count count, const T &value) {
    for (; count > 0; --count, ++at)
        *at = value;
    return at;
}

template <class From, class To> __AG_CONSTEXPR To copy(From from, From end, To to) {
    for (; from != end; ++from, ++to)
        *to = *from;
    return to;
}

template <class From, class Count, class To> __AG_CONSTEXPR To copy_n(From from, Count count, To to) {
    for (; count > 0; --count, ++from, ++to)
        *to = *from;
    return to;
}

struct __less {
    template <class A, class B> __AG_CONSTEXPR bool operator()(const A &a, const B &b) const { return a < b; }
};

template <class At> __AG_CONSTEXPR At min_element(At at, At end) { return std::min_element(at, end, __less()); }
template <class At> __AG_CONSTEXPR At max_element(At at, At end) { return std::max_element(at, end, __less()); }

} // namespace std
