// The part of the standard library that a device can use.
#include "see.h"

#include <algorithm>
#include <array>
#include <climits>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <functional>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <tuple>
#include <type_traits>
#include <utility>

template <class T> __device__ void see_limits() {
    using Limits = std::numeric_limits<T>;
    SEE(Limits::max()), SEE(Limits::min()), SEE(Limits::lowest()), SEE(Limits::epsilon());
    SEE(+Limits::digits), SEE(+Limits::is_signed), SEE(Limits::infinity());
}

CASE(limits) {
    see_limits<bool>(), see_limits<int8_t>(), see_limits<uint16_t>(), see_limits<int>();
    see_limits<int64_t>(), see_limits<size_t>(), see_limits<float>(), see_limits<double>();
    SEE(INT_MAX), SEE(UINT32_MAX), SEE(LLONG_MIN), SEE(INT64_C(1) << 40), SEE(M_PI), SEE(INFINITY);
}

struct Base {};
struct Derived : Base {
    int x;
};
enum class Small : short { ONE = 1 };

template <class T> __device__ void see_kinds() {
    SEE(std::is_integral_v<T> + 2 * std::is_floating_point<T>::value + 4 * std::is_pointer_v<T> +
        8 * std::is_class_v<T> + 16 * std::is_enum_v<T> + 32 * std::is_signed_v<T> +
        64 * std::is_const_v<T> + 128 * std::is_reference_v<T> + 256 * std::is_array_v<T> +
        512 * std::is_convertible_v<T, double> + 1024 * std::is_trivially_copyable_v<T>);
}

template <class T, std::enable_if_t<std::is_unsigned_v<T>, int> = 0> __device__ int sign_of(T) {
    return 1;
}
template <class T> __device__ std::enable_if_t<!std::is_unsigned<T>::value, int> sign_of(T) {
    return -1;
}

CASE(traits) {
    see_kinds<const char>(), see_kinds<float>(), see_kinds<int *>(), see_kinds<Derived>();
    see_kinds<Small>(), see_kinds<long &>(), see_kinds<int[2]>();
    SEE(sign_of(1u)), SEE(sign_of(1.f)), SEE(+std::is_base_of_v<Base, Derived>);
    SEE(std::common_type_t<char, unsigned, float>(3)), SEE(std::make_unsigned_t<short>(-1));
    SEE(std::underlying_type_t<Small>(Small::ONE)), SEE(std::conditional_t<false, int, double>(1));
    SEE(std::decay_t<const long &>(4)), SEE(std::integral_constant<int, 7>{}());
}

// clang-format off
#define EACH_TEST(DO) \
    DO(is_void) DO(is_null_pointer) DO(is_arithmetic) DO(is_fundamental) DO(is_compound) DO(is_union) \
    DO(is_function) DO(is_object) DO(is_scalar) DO(is_empty) DO(is_pod) DO(is_trivial) DO(is_standard_layout) \
    DO(is_volatile) DO(is_lvalue_reference) DO(is_rvalue_reference) DO(is_default_constructible) \
    DO(is_copy_constructible) DO(is_move_constructible) DO(is_copy_assignable) DO(is_move_assignable) \
    DO(is_trivially_copyable) DO(is_unsigned) DO(is_invocable)
#define EACH_CHANGE(DO) \
    DO(add_const) DO(add_volatile) DO(add_cv) DO(add_pointer) DO(add_lvalue_reference) DO(add_rvalue_reference) \
    DO(remove_const) DO(remove_volatile) DO(remove_cv) DO(remove_pointer) DO(remove_reference) \
    DO(remove_extent) DO(remove_all_extents) DO(decay)
// clang-format on

// A number that tells the types below apart.
template <class T> constexpr unsigned code_of = sizeof(T);
template <> constexpr unsigned code_of<void> = 3;
template <class T> constexpr unsigned code_of<T()> = 5;
template <class T> constexpr unsigned code_of<const T> = 7 * code_of<T> + 1;
template <class T> constexpr unsigned code_of<volatile T> = 7 * code_of<T> + 2;
template <class T> constexpr unsigned code_of<const volatile T> = 7 * code_of<T> + 3;
template <class T> constexpr unsigned code_of<T *> = 7 * code_of<T> + 4;
template <class T> constexpr unsigned code_of<T &> = 7 * code_of<T> + 5;
template <class T> constexpr unsigned code_of<T &&> = 7 * code_of<T> + 6;

template <class... T> __device__ void see_all_traits() {
#define TEST(name) SEE(+std::name##_v<T>),
#define CHANGE(name) SEE(+code_of<std::name##_t<T>>),
    ((EACH_TEST(TEST) EACH_CHANGE(CHANGE) SEE(+std::rank_v<T>), SEE(+std::extent_v<T, 1>)), ...);
}

struct Unique {
    int moves = 0;
    Unique() = default;
    __device__ Unique(Unique &&other) : moves(other.moves + 1) {}
    __device__ long operator()() const;
};
union Either {
    int whole;
    float real;
};

CASE(other_traits) {
    see_all_traits<void, std::nullptr_t, const short, volatile int *const, Derived &, Base &&>();
    see_all_traits<Unique, Either, Base, Small, char[2][3], int(), const Derived>();
    SEE(+std::conjunction_v<std::true_type, std::is_void<int>>),
        SEE(+std::negation_v<std::false_type>);
    SEE(+std::disjunction_v<std::false_type, std::is_void<void>>),
        SEE(+std::is_assignable_v<int &, Small>);
    SEE(+std::is_constructible_v<Base, Derived>), SEE(+std::is_invocable_r_v<Small, Unique>);
    SEE(std::invoke_result_t<Unique>(1)), SEE(std::make_signed_t<unsigned char>(-1));
    SEE(sizeof(std::aligned_storage_t<5, 4>)), SEE(std::numeric_limits<float>::round_error());
    SEE(alignof(std::max_align_t)), SEE(alignof(max_align_t));
}

template <class Tuple, size_t... I> __device__ void see_offsets(std::index_sequence<I...>) {
    Tuple tuple;
    SEE(sizeof tuple), SEE(alignof(Tuple));
    (SEE((char *)&std::get<I>(tuple) - (char *)&tuple), ...);
}

template <class... T> __device__ void see_tuple() {
    see_offsets<std::tuple<T...>>(std::index_sequence_for<T...>());
}

// The layout is libstdc++'s, so that a tuple may cross to the host.
CASE(tuples) {
    see_tuple<int>(), see_tuple<char, double, short>(), see_tuple<char, char, int, long>();
    see_tuple<Base, int, std::less<>>(),
        see_tuple<short, std::tuple<char, int>, std::tuple<float>>();
    auto moved = std::make_tuple(Unique(), 1.5);
    auto again = std::move(moved);
    SEE(std::get<Unique>(again).moves), SEE(std::make_pair(1, Unique()).second.moves);
    std::tuple<long, float> wide = std::make_tuple(hidden(1), 2), paired = std::make_pair(1, 3);
    SEE(wide < paired), SEE(wide == paired), SEE(wide >= paired), wide = paired,
                                                                  SEE(wide != paired);
    SEE(std::tuple_size_v<decltype(wide)>), SEE(std::tuple_element_t<1, decltype(wide)>(1));
    int a = 1, b = 2;
    std::tie(a, b) = std::make_tuple(b, a + b), SEE(a), SEE(b);
    std::tuple<int &, const int &> refers(a, b), copy = refers;
    std::get<0>(copy) = 9, SEE(a), SEE(std::apply(std::minus<>(), std::as_const(copy)));
}

CASE(functors_and_iterators) {
    for (int a = hidden(5), b = 0; b < 7; b += 2 + b / 2) {
        SEE(std::bit_and<>()(a, b)), SEE(std::bit_or<>()(a, b)), SEE(std::bit_xor<int>()(a, b));
        SEE(std::divides<>()(b, 2.f)), SEE(std::modulus<>()(b, a)), SEE(std::equal_to<>()(a, b));
        SEE(std::not_equal_to<>()(a, b)), SEE(std::less_equal<>()(a, b)),
            SEE(std::greater_equal<>()(a, b));
        SEE(std::logical_and<>()(a, b)), SEE(std::logical_or<int>()(0, b));
    }
    std::array<int, 3> row = {hidden(4), 5, 6};
    std::array<double, 0> none;
    SEE(sizeof none), SEE(none.begin() == none.end()), SEE(none.empty());
    SEE(row.front()), SEE(*row.cbegin()), SEE(*std::prev(row.cend())), SEE(row.max_size());
}

CASE(lists_and_raw_strings) {
    auto list = {hidden(1.5f), 2.f, 4.f};
    const auto &names = {"a", "bc"};
    SEE(list.size()), SEE(list.begin()[0]), SEE(list.end()[-1]), SEE(names.begin()[1][1]);
    const char raw[] = R"x(a
)" b)x"
                       u8"	"
                       R"()";
    for (char c : raw)
        SEE(c);
}

template <size_t... I> __device__ int digits(std::index_sequence<I...>) {
    int all = 0;
    return ((all = 10 * all + I + 1), ...);
}

CASE(utilities) {
    int a = hidden(1), b = 2;
    std::swap(a, b), SEE(a), SEE(std::exchange(b, 5)), SEE(b);
    auto pair = std::make_pair(a, 2.5f);
    auto [first, second] = pair;
    SEE(first), SEE(second), SEE(pair < std::make_pair(2, 3.f));
    SEE(digits(std::make_index_sequence<4>()));
    std::tuple<char, double, int> triple('a', 1.5, b);
    std::tie(a, std::ignore, b) = triple;
    SEE(a), SEE(std::get<1>(triple)), SEE(std::plus<int>()(a, b)), SEE(std::less<>()(1, 2.5));
    SEE(std::min(a, b)), SEE(std::max({1.f, 7.f, 3.f})), SEE(std::clamp(a, 0, 10));
}

CASE(arrays) {
    std::array<short, 3> row = {1, 2}, other;
    other.fill(7);
    for (short x : row)
        SEE(x);
    row[2] = other.back();
    SEE(row.size()), SEE(row.data()[2]), SEE(row == other), SEE(std::get<1>(row));
}

CASE(mathematics) {
    SEE(std::sqrt(hidden(16))), SEE(std::sqrt(hidden(2.25f))), SEE(std::abs(hidden(-2.5f)));
    SEE(std::abs(hidden(-3L))), SEE(std::pow(hidden(2.f), 2.0)), SEE(std::fmax(1, hidden(.5f)));
    SEE(std::isinf(hidden(INFINITY))), SEE(std::isnan(hidden(1))), SEE(std::floor(hidden(-1.5)));
}

template <class T, class... Others> constexpr bool is_among = (std::is_same_v<T, Others> || ...);

template <int Choice> struct Outer {
    template <int, int> struct Inner;
    template <int N> struct Inner<0, N> {
        enum { value = N };
    };
    template <int N> struct Inner<1, N> {
        enum { value = -N };
    };
    __device__ Outer(){};
    int value = Inner<Choice, 3>::value;
};

CASE(idioms_of_libraries) {
    SEE(+is_among<int, char, int>), SEE(+is_among<int>);
    SEE(Outer<0>().value), SEE(Outer<1>().value);
}

// As a header does that also serves compilers without CUDA.
#ifndef __align__
#define __align__(n)
#endif
#ifndef __device__
#define __device__
#endif

struct __align__(16) Aligned {
    float x;
};

CASE(macros_that_nvcc_gives_unasked) {
    SEE(sizeof(Aligned));
#if INT_FAST32_MAX > INT_MAX && INTPTR_MIN < 0 && __LONG_WIDTH__ == 64 && __cpp_capture_star_this
    SEE(UINT_FAST8_MAX), SEE(INT_FAST16_MIN), SEE(INT_LEAST16_MAX), SEE(UINTMAX_MAX),
        SEE(PTRDIFF_MIN);
#endif
#if BYTE_ORDER == BIG_ENDIAN
    SEE(0);
#elif BYTE_ORDER == LITTLE_ENDIAN
    SEE(__FLT_MAX__), SEE(__DBL_EPSILON__), SEE(__LONG_MAX__), SEE(__SIZEOF_DOUBLE__);
#endif
}

__managed__ int managed = 4;

CASE(gnu_spellings) {
    __const__ __signed__ char small = hidden(-3);
    SEE(small), SEE(+std::is_const_v<decltype(small)>), SEE(managed += small), SEE(managed);
#ifdef __CUDACC__
    typeof(1.f * 2) x = 3;
#else
    float x = 3;
#endif
    SEE(__builtin_fmaf(x, 2, hidden(1))), SEE(!__builtin_isnan(x));
}

struct CountsSwaps {
    int swaps;

    friend __device__ void swap(CountsSwaps &a, CountsSwaps &) {
        a.swaps++;
    }
};

CASE(swaps_go_element_by_element) {
    int a = hidden(1), b = 2, c = 3, d = 4;
    auto left = std::tie(a, b), right = std::tie(c, d);
    std::swap(left, right), SEE(a), SEE(b), SEE(c), SEE(d);
    std::pair<CountsSwaps, int> pairs[] = {{{0}, 1}, {{10}, 2}};
    std::swap(pairs[0], pairs[1]), SEE(pairs[0].first.swaps), SEE(pairs[0].second);
    std::array<CountsSwaps, 1> arrays[] = {{{{0}}}, {{{10}}}};
    std::swap(arrays[0], arrays[1]), SEE(arrays[0][0].swaps);
}

template <class T> struct Holding { T part; };
template <class T> union Overlaying {
    T part;
    int other;
};
struct CopiedFromVariables {
    __device__ CopiedFromVariables() {}
    __device__ CopiedFromVariables(CopiedFromVariables &) {}
};
struct NeverMoved {
    NeverMoved() = default;
    NeverMoved(const NeverMoved &) = default;
    NeverMoved(NeverMoved &&) = delete;
};
struct NeverDestroyed {
    ~NeverDestroyed() = delete;
};
class CopiedInPrivate {
    __device__ CopiedInPrivate(const CopiedInPrivate &) {}

public:
    __device__ CopiedInPrivate() {}
};
struct Busy {
    __device__ Busy() {}
    __device__ Busy(const Busy &) {}
};

template <class... T> __device__ void see_constructors() {
    ((SEE(+std::is_default_constructible_v<T>), SEE(+std::is_copy_constructible_v<T>),
      SEE(+std::is_move_constructible_v<T>)),
     ...);
}

struct CopiedByName {
    __device__ explicit CopiedByName(const CopiedByName &) {}
};

CASE(an_explicit_copy_is_no_conversion) {
    SEE(+std::is_copy_constructible_v<CopiedByName>), SEE(+std::is_convertible_v<Busy &, Busy>);
    SEE(+std::is_convertible_v<const CopiedByName &, CopiedByName>);
}

CASE(constructors_that_a_part_deletes) {
    see_constructors<Holding<int &&>, Holding<const int>, Holding<CopiedFromVariables>>();
    see_constructors<NeverMoved, Holding<NeverMoved>, NeverDestroyed, Holding<NeverDestroyed>>();
    see_constructors<Holding<CopiedInPrivate>, Holding<Busy[2]>, Overlaying<Busy>>();
    see_constructors<Overlaying<float>, Holding<Holding<int &&>>>();
}

struct Traced {
    int how = 0;

    Traced() = default;
    __device__ Traced(const Traced &) : how(1) {}
    __device__ Traced(Traced &&) : how(2) {}
    __device__ void operator=(const Traced &) {
        how = 3;
    }
    __device__ void operator=(Traced &&) {
        how = 4;
    }
};

CASE(pairs_and_tuples_of_other_types_are_moved_from) {
    std::pair<Traced, int> narrow;
    std::pair<Traced, long> copied = narrow, moved = std::move(narrow);
    SEE(copied.first.how), SEE(moved.first.how);
    copied = narrow, moved = std::move(narrow);
    SEE(copied.first.how), SEE(moved.first.how);
    std::tuple<Traced, int> few;
    std::tuple<Traced, long> first = few, second = std::move(few);
    SEE(std::get<0>(first).how), SEE(std::get<0>(second).how);
}

CASE(pairs_assign_through_references) {
    int a = 1, b = 2, c = hidden(3), d = 4;
    std::pair<int &, int &> to(a, b), from(c, d);
    to = from;
    SEE(a), SEE(b);
    to = std::make_pair(5, 6);
    SEE(a), SEE(b), SEE(c);
    SEE(std::is_trivially_copyable_v<std::pair<int, int>>);
    SEE(std::is_trivially_destructible_v<std::pair<int, int>>);
    SEE(std::is_copy_assignable_v<std::pair<const int, int>>);
    SEE(std::is_trivially_default_constructible_v<std::pair<int, int>>);
}

CASE(tuples_join) {
    int x = hidden(1);
    auto all = std::tuple_cat(std::tie(x), std::make_pair('a', 2.5f), std::tuple<>(),
                              std::array<short, 2>{3, 4});
    std::get<0>(all) = 9;
    SEE(x), SEE(std::get<1>(all)), SEE(std::get<2>(all)), SEE(std::get<4>(all));
    SEE(std::tuple_size_v<decltype(all)>);
    std::get<0>(std::forward_as_tuple(x, 1))++;
    SEE(x);
}

CASE(ranges_are_filled_and_copied) {
    int a[6], b[6] = {};
    std::fill(a, a + 6, hidden(2.5));
    SEE(std::fill_n(a + 1, 2, 7) - a), SEE(std::copy(a, a + 4, b + 1) - b);
    SEE(std::copy_n(a + 2, 1, b) - b);
    for (int x : b)
        SEE(x);
}

CASE(a_double_widens_a_complex_power) {
    std::complex<float> z(hidden(1.5f), 0.5f);
    SEE(sizeof pow(z, 2.0)), SEE(sizeof pow(2.0, z)), SEE(sizeof pow(z, 2.f)),
        SEE(sizeof pow(z, 2));
    SEE(sizeof pow(z, std::complex<double>(2))), SEE(sizeof pow(std::complex<double>(2), 2.f));
    SEE(llround(1e12 * pow(z, 0.1).real()));
}

CASE(complex_functions_at_their_edges) {
    using Z = std::complex<double>;
    SEE((int)std::pow(Z(hidden(5), 0), 3).real()), SEE(std::pow(Z(1, hidden(1)), -2).imag());
    SEE(std::exp(Z(hidden(1000), 0)).imag());
    SEE(std::abs(std::pow(std::complex<float>(hidden(30), 40), -30.f)));
    SEE(llround(1e30 * std::atanh(Z(hidden(1e-20), 0)).real()));
    SEE(llround(1e12 * std::atanh(Z(hidden(0.25), -0.125)).imag()));
}

CASE(complex_integers_divide_by_the_norm) {
    std::complex<int> z(hidden(11), 2), w(3, hidden(-4));
    SEE((z / w).real()), SEE((z / w).imag()), SEE((100 / w).imag()), SEE((w /= 2).real());
}

CASE(gnu_names_of_math_functions) {
    float x = hidden(-2.5f);
    SEE(__builtin_fmaxf(x, 1)), SEE(__builtin_fmin(x, 1)), SEE(__builtin_floorf(x));
    SEE(__builtin_ceil(x)), SEE(__builtin_roundf(x)), SEE(__builtin_copysignf(3, x));
    SEE(__builtin_fmodf(x, 2)), SEE(__builtin_isfinite(x)), SEE(__builtin_abs(hidden(-3)));
    SEE(__builtin_fma(x, x, x)), SEE(__builtin_signbit(x) != 0), SEE(__builtin_isinf(x));
}

class EndsInPrivate {
    ~EndsInPrivate() = default;
};
struct NeedsValue {
    __device__ NeedsValue(int) {}
};

__device__ int pair_taken(std::pair<int, int>) {
    return 1;
}
__device__ int pair_taken(std::pair<const char *, int>) {
    return 2;
}

CASE(pairs_and_tuples_can_do_only_what_their_elements_can) {
    SEE(pair_taken(std::make_pair(1L, 2)));
    SEE(std::is_convertible_v<std::pair<int *, int>, std::pair<int, int>>);
    SEE(std::is_default_constructible_v<std::pair<int, NeedsValue>>);
    SEE(std::is_default_constructible_v<std::tuple<int, NeedsValue>>);
    SEE(std::is_copy_assignable_v<std::tuple<const int>>);
    SEE(std::is_copy_assignable_v<std::tuple<int &>>);
    SEE(std::is_trivially_destructible_v<NeverDestroyed>), SEE(std::is_destructible_v<int[]>);
    SEE(std::is_destructible_v<EndsInPrivate>), SEE(std::is_destructible_v<NeedsValue[2]>);
    SEE(std::is_destructible_v<void>), SEE(std::is_trivially_destructible_v<const int &>);
}

struct Stated {
    __device__ explicit Stated(int x) : x(x) {}
    int x;
};

template <template <class...> class Group> struct Taker {
    static __device__ int take(Group<Stated, int>) {
        return 1;
    }
    static __device__ int take(Group<long, long>) {
        return 2;
    }

    static __device__ void check() {
        Group<int, int> numbers(hidden(3), 4);
        SEE(take(std::make_pair(1, 2))), SEE(take(numbers)), SEE(take(Group<Stated, long>(5, 6)));
        SEE(std::is_convertible_v<Group<int, int>, Group<Stated, int>>);
        SEE(std::is_convertible_v<Group<int, int> &, Group<int, Stated>>);
        SEE(std::is_convertible_v<Group<int, int> &, Group<NeedsValue, long>>);
        SEE(std::get<0>(Group<Stated, int>(numbers)).x);
        SEE(std::get<1>(Group<int, Stated>(std::move(numbers))).x);
    }
};

CASE(pairs_and_tuples_are_as_explicit_as_their_elements) {
    Taker<std::pair>::check(), Taker<std::tuple>::check();
    SEE(std::is_convertible_v<int, std::tuple<Stated>>);
    SEE(std::is_constructible_v<std::tuple<Stated>, int>);
    SEE(std::is_convertible_v<int, std::tuple<NeedsValue>>);
}

struct Moved {
    int moves = 0;
    Moved() = default;
    Moved(const Moved &) = default;
    __device__ Moved(Moved &&other) : moves(other.moves + 1) {}
    Moved &operator=(const Moved &) = default;
    __device__ Moved &operator=(Moved &&other) {
        moves = other.moves + 10;
        return *this;
    }
};

CASE(a_tuple_moves_from_a_pair) {
    std::pair<Moved, Moved> pair;
    std::tuple<Moved, Moved> copied(pair), moved(std::move(pair));
    SEE(std::get<0>(copied).moves), SEE(std::get<1>(moved).moves);
    copied = std::move(pair);
    SEE(std::get<0>(copied).moves);
}
