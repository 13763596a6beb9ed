// clang-format off
#include <cstddef>

namespace std {

template <class T, T V> struct integral_constant {
    static constexpr T value = V;
    using value_type = T;
    using type = integral_constant;
    __host__ __device__ constexpr operator T() const noexcept { return V; }
    __host__ __device__ constexpr T operator()() const noexcept { return V; }
};
template <bool B> using bool_constant = integral_constant<bool, B>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

// Each trait comes with its short form, name_v or name_t.
#define __AG_VALUE(name) template <class T> inline constexpr auto name##_v = name<T>::value;
#define __AG_TYPE_OF(name) template <class T> using name##_t = typename name<T>::type;
#define __AG_TRAIT(name, ...) \
    template <class T> struct name : bool_constant<(__VA_ARGS__)> {}; \
    __AG_VALUE(name)
#define __AG_RELATION(name, ...) \
    template <class T, class U> struct name : bool_constant<(__VA_ARGS__)> {}; \
    template <class T, class U> inline constexpr bool name##_v = name<T, U>::value;
#define __AG_CHANGE(name, ...) \
    template <class T> struct name { using type = __VA_ARGS__; }; \
    __AG_TYPE_OF(name)

// ---- Logic

template <class...> struct __void_of { using type = void; };
template <class... T> using void_t = typename __void_of<T...>::type;

template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;

template <bool, class T, class F> struct conditional { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;

template <class...> struct conjunction : true_type {};
template <class B> struct conjunction<B> : B {};
template <class B, class C, class... Rest>
struct conjunction<B, C, Rest...> : conditional_t<bool(B::value), conjunction<C, Rest...>, B> {};
template <class... B> inline constexpr bool conjunction_v = conjunction<B...>::value;

template <class...> struct disjunction : false_type {};
template <class B> struct disjunction<B> : B {};
template <class B, class C, class... Rest>
struct disjunction<B, C, Rest...> : conditional_t<bool(B::value), B, disjunction<C, Rest...>> {};
template <class... B> inline constexpr bool disjunction_v = disjunction<B...>::value;

__AG_TRAIT(negation, !bool(T::value))

__AG_RELATION(is_same, false)
template <class T> struct is_same<T, T> : true_type {};

// ---- Qualifiers, references, pointers and arrays

__AG_CHANGE(remove_const, T)
template <class T> struct remove_const<const T> { using type = T; };
__AG_CHANGE(remove_volatile, T)
template <class T> struct remove_volatile<volatile T> { using type = T; };
__AG_CHANGE(remove_cv, remove_const_t<remove_volatile_t<T>>)
__AG_CHANGE(add_const, const T)
__AG_CHANGE(add_volatile, volatile T)
__AG_CHANGE(add_cv, const volatile T)
__AG_TRAIT(is_const, !is_same_v<T, remove_const_t<T>>)
__AG_TRAIT(is_volatile, !is_same_v<T, remove_volatile_t<T>>)

__AG_CHANGE(remove_reference, T)
template <class T> struct remove_reference<T &> { using type = T; };
template <class T> struct remove_reference<T &&> { using type = T; };
__AG_TRAIT(is_reference, !is_same_v<T, remove_reference_t<T>>)
__AG_TRAIT(is_lvalue_reference, false)
template <class T> struct is_lvalue_reference<T &> : true_type {};
__AG_TRAIT(is_rvalue_reference, is_reference_v<T> && !is_lvalue_reference_v<T>)
__AG_CHANGE(remove_cvref, remove_cv_t<remove_reference_t<T>>)

template <class T, class = void> struct __references { using left = T; using right = T; };
template <class T> struct __references<T, void_t<T &>> { using left = T &; using right = T &&; };
__AG_CHANGE(add_lvalue_reference, typename __references<T>::left)
__AG_CHANGE(add_rvalue_reference, typename __references<T>::right)

template <class T> __host__ __device__ add_rvalue_reference_t<T> declval() noexcept;

template <class T, class Plain> struct __pointee : false_type { using target = T; };
template <class T, class U> struct __pointee<T, U *> : true_type { using target = U; };
__AG_TRAIT(is_pointer, __pointee<T, remove_cv_t<T>>::value)
__AG_CHANGE(remove_pointer, typename __pointee<T, remove_cv_t<T>>::target)
__AG_CHANGE(add_pointer, remove_reference_t<T> *)

__AG_CHANGE(remove_extent, T)
template <class T> struct remove_extent<T[]> { using type = T; };
template <class T, size_t N> struct remove_extent<T[N]> { using type = T; };
__AG_CHANGE(remove_all_extents, T)
template <class T> struct remove_all_extents<T[]> : remove_all_extents<T> {};
template <class T, size_t N> struct remove_all_extents<T[N]> : remove_all_extents<T> {};
__AG_TRAIT(is_array, !is_same_v<T, remove_extent_t<T>>)

template <class T> struct rank : integral_constant<size_t, 0> {};
template <class T> struct rank<T[]> : integral_constant<size_t, 1 + rank<T>::value> {};
template <class T, size_t N> struct rank<T[N]> : integral_constant<size_t, 1 + rank<T>::value> {};
__AG_VALUE(rank)

template <class T, unsigned Axis = 0> struct extent : integral_constant<size_t, 0> {};
template <class T, unsigned Axis>
struct extent<T[], Axis> : integral_constant<size_t, (Axis ? extent<T, Axis - 1>::value : 0)> {};
template <class T, size_t N, unsigned Axis>
struct extent<T[N], Axis> : integral_constant<size_t, (Axis ? extent<T, Axis - 1>::value : N)> {};
template <class T, unsigned Axis = 0> inline constexpr size_t extent_v = extent<T, Axis>::value;

// ---- Kinds of type

template <class T, class... Kinds>
inline constexpr bool __any_of = (is_same_v<remove_cv_t<T>, Kinds> || ...);

__AG_TRAIT(is_void, __any_of<T, void>)
__AG_TRAIT(is_null_pointer, __any_of<T, nullptr_t>)
__AG_TRAIT(is_integral, __any_of<T, bool, char, signed char, unsigned char, short, unsigned short,
                                    int, unsigned, long, unsigned long, long long,
                                    unsigned long long, wchar_t, char16_t, char32_t>)
__AG_TRAIT(is_floating_point, __any_of<T, float, double, long double>)
__AG_TRAIT(is_arithmetic, is_integral_v<T> || is_floating_point_v<T>)
__AG_TRAIT(is_fundamental, is_arithmetic_v<T> || is_void_v<T> || is_null_pointer_v<T>)
__AG_TRAIT(is_compound, !is_fundamental_v<T>)
__AG_TRAIT(is_enum, __is_enum(T))
__AG_TRAIT(is_class, __is_class(T))
__AG_TRAIT(is_union, __is_union(T))
__AG_TRAIT(is_function, !is_const_v<const T> && !is_reference_v<T>)
__AG_TRAIT(is_object, !is_function_v<T> && !is_reference_v<T> && !is_void_v<T>)
__AG_TRAIT(is_scalar, is_object_v<T> && !is_array_v<T> && !is_class_v<T> && !is_union_v<T>)
__AG_TRAIT(is_empty, __is_empty(T))
__AG_TRAIT(is_pod, __is_pod(T))
__AG_TRAIT(is_trivial, __is_trivial(T))
__AG_TRAIT(is_trivially_copyable, __is_trivially_copyable(T))
__AG_TRAIT(is_final, __is_final(T))
__AG_TRAIT(is_standard_layout, __is_standard_layout(T))

template <class T, bool = is_arithmetic_v<T>> struct __has_sign : false_type {};
template <class T> struct __has_sign<T, true> : bool_constant<(T(-1) < T(1))> {};
__AG_TRAIT(is_signed, __has_sign<T>::value)
__AG_TRAIT(is_unsigned, is_arithmetic_v<T> && !is_signed_v<T>)

template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
__AG_VALUE(alignment_of)

template <size_t Size, size_t Alignment = 16> struct aligned_storage {
    struct type { alignas(Alignment) unsigned char __bytes[Size]; };
};
template <size_t Size, size_t Alignment = 16>
using aligned_storage_t = typename aligned_storage<Size, Alignment>::type;

// ---- What a type can do

template <class T, class... A> struct is_constructible : bool_constant<__is_constructible(T, A...)> {};
template <class T, class... A> inline constexpr bool is_constructible_v = is_constructible<T, A...>::value;
__AG_RELATION(is_assignable, __is_assignable(T, U))
__AG_RELATION(is_base_of, __is_base_of(T, U))
template <class T, class = void> struct __can_end : false_type {};
template <class T> struct __can_end<T, decltype(declval<T &>().~T())> : true_type {};
__AG_TRAIT(is_destructible, is_reference_v<T> || (__can_end<remove_all_extents_t<T>>::value && (!is_array_v<T> || extent_v<T> > 0)))
__AG_TRAIT(is_trivially_destructible, is_destructible_v<T> && __is_trivially_destructible(T))
__AG_TRAIT(is_trivially_default_constructible, __is_trivially_constructible(T))
__AG_TRAIT(is_default_constructible, is_constructible_v<T>)
__AG_TRAIT(is_copy_constructible, is_constructible_v<T, add_lvalue_reference_t<const T>>)
__AG_TRAIT(is_move_constructible, is_constructible_v<T, add_rvalue_reference_t<T>>)
__AG_TRAIT(is_copy_assignable, is_assignable_v<add_lvalue_reference_t<T>, add_lvalue_reference_t<const T>>)
__AG_TRAIT(is_move_assignable, is_assignable_v<add_lvalue_reference_t<T>, add_rvalue_reference_t<T>>)

template <class T> __host__ __device__ void __accept(T);
template <class T, class U, class = void> struct __converts : false_type {};
template <class T, class U>
struct __converts<T, U, decltype(std::__accept<U>(declval<T>()))> : bool_constant<!is_array_v<U>> {};
__AG_RELATION(is_convertible, (is_void_v<T> && is_void_v<U>) || __converts<T, U>::value)

template <class Void, class F, class... A> struct __call : false_type {};
template <class F, class... A>
struct __call<void_t<decltype(declval<F>()(declval<A>()...))>, F, A...> : true_type {};
template <class F, class... A> struct is_invocable : bool_constant<__call<void, F, A...>::value> {};
template <class F, class... A> inline constexpr bool is_invocable_v = is_invocable<F, A...>::value;

template <bool, class F, class... A> struct __result {};
template <class F, class... A>
struct __result<true, F, A...> { using type = decltype(declval<F>()(declval<A>()...)); };
template <class F, class... A> struct invoke_result : __result<is_invocable_v<F, A...>, F, A...> {};
template <class F, class... A> using invoke_result_t = typename invoke_result<F, A...>::type;

template <class Void, class R, class F, class... A> struct __call_gives : false_type {};
template <class R, class F, class... A> struct __call_gives<void_t<invoke_result_t<F, A...>>, R, F, A...>
    : bool_constant<is_void_v<R> || is_convertible_v<invoke_result_t<F, A...>, R>> {};
template <class R, class F, class... A> struct is_invocable_r : bool_constant<__call_gives<void, R, F, A...>::value> {};
template <class R, class F, class... A> inline constexpr bool is_invocable_r_v = is_invocable_r<R, F, A...>::value;

template <class> struct result_of;
template <class F, class... A> struct result_of<F(A...)> : invoke_result<F, A...> {};
__AG_TYPE_OF(result_of)

// ---- Related types

__AG_CHANGE(decay, conditional_t<is_array_v<remove_reference_t<T>> || is_function_v<remove_reference_t<T>>,
                                 add_pointer_t<remove_extent_t<remove_reference_t<T>>>, remove_cvref_t<T>>)

template <class T, bool = is_enum_v<T>> struct __underlying {};
#ifdef __ANYGPU_CUDA_ON_OPENCL__
template <class T> struct __underlying<T, true> { using type = __underlying_type(T); };
#else
// nvcc makes an enum with no stated type unsigned unless a value is negative, and NVRTC doesn't. But
// that does give a bit-field of one its sign in this way.
template <class T> struct __narrowed { T bits : 8 * sizeof(T) - 1; };
template <class T, class = void> struct __lacks_sign : bool_constant<((long)__narrowed<T>{T(1L << (8 * sizeof(T) - 2))}.bits > 0)> {};
template <class T> struct __lacks_sign<T, void_t<decltype(T{0})>> : false_type {};
template <class T> struct __underlying<T, true> {
    using __stated = __underlying_type(T);
    using type = conditional_t<!conjunction_v<is_signed<__stated>, __lacks_sign<remove_cv_t<T>>>, __stated,
                 conditional_t<sizeof(T) == 1, unsigned char, conditional_t<sizeof(T) == 2, unsigned short,
                 conditional_t<sizeof(T) == 4, unsigned, unsigned long>>>>;
};
#endif
template <class T> struct underlying_type : __underlying<T> {};
__AG_TYPE_OF(underlying_type)

// The one of T's size, with T's qualifiers.
template <class T, class Char, class Short, class Int, class Long, class LongLong> struct __integer_like {
    using plain = conditional_t<__any_of<T, long long, unsigned long long>, LongLong,
                  conditional_t<sizeof(T) == 1, Char,
                  conditional_t<sizeof(T) == 2, Short, conditional_t<sizeof(T) == 4, Int, Long>>>>;
    using fixed = conditional_t<is_const_v<T>, const plain, plain>;
    using type = conditional_t<is_volatile_v<T>, volatile fixed, fixed>;
};
__AG_CHANGE(make_signed, typename __integer_like<T, signed char, short, int, long, long long>::type)
__AG_CHANGE(make_unsigned, typename __integer_like<T, unsigned char, unsigned short, unsigned,
                                                   unsigned long, unsigned long long>::type)

template <class... T> struct common_type {};
template <class... T> using common_type_t = typename common_type<T...>::type;
template <class Void, class T, class U> struct __common {};
template <class T, class U> struct __common<void_t<decltype(true ? declval<T>() : declval<U>())>, T, U> {
    using type = decay_t<decltype(true ? declval<T>() : declval<U>())>;
};
template <class T> struct common_type<T> { using type = decay_t<T>; };
template <class T, class U> struct common_type<T, U> : __common<void, decay_t<T>, decay_t<U>> {};
template <class T, class U, class V, class... Rest>
struct common_type<T, U, V, Rest...> : common_type<common_type_t<T, U>, V, Rest...> {};

} // namespace std
