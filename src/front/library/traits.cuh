// <type_traits> and <limits>.

#in std

template <class T, T v> struct integral_constant {
    static constexpr T value = v;
    using value_type = T;
    using type = integral_constant;
    constexpr operator T() const { return v; }
    constexpr T operator()() const { return v; }
};
template <bool B> using bool_constant = integral_constant<bool, B>;
using true_type = bool_constant<true>;
using false_type = bool_constant<false>;

template <class T> struct type_identity { using type = T; };
template <class...> using void_t = void;
template <bool, class T = void> struct enable_if {};
template <class T> struct enable_if<true, T> { using type = T; };
template <bool B, class T = void> using enable_if_t = typename enable_if<B, T>::type;
template <bool, class T, class> struct conditional { using type = T; };
template <class T, class F> struct conditional<false, T, F> { using type = F; };
template <bool B, class T, class F> using conditional_t = typename conditional<B, T, F>::type;
template <class T> add_rvalue_reference_t<T> declval();

// Changes of a type: the result in general, and where the type has a certain shape.
#define CHANGE(name, ...) template <class T> struct name { using type = __VA_ARGS__; };
#define CHANGE_OF(name, shape, ...) template <class T> struct name<shape> { using type = __VA_ARGS__; };
CHANGE(remove_const, T) CHANGE_OF(remove_const, const T, T)
CHANGE(remove_volatile, T) CHANGE_OF(remove_volatile, volatile T, T)
CHANGE(remove_cv, remove_const_t<remove_volatile_t<T>>)
CHANGE(remove_reference, T) CHANGE_OF(remove_reference, T &, T) CHANGE_OF(remove_reference, T &&, T)
CHANGE(remove_cvref, remove_cv_t<remove_reference_t<T>>)
CHANGE(remove_pointer, T) CHANGE_OF(remove_pointer, T *, T) CHANGE_OF(remove_pointer, T *const, T)
CHANGE_OF(remove_pointer, T *volatile, T) CHANGE_OF(remove_pointer, T *const volatile, T)
CHANGE(remove_extent, T) CHANGE_OF(remove_extent, T[], T)
template <class T, size_t N> struct remove_extent<T[N]> { using type = T; };
CHANGE(remove_all_extents, T) CHANGE_OF(remove_all_extents, T[], remove_all_extents_t<T>)
template <class T, size_t N> struct remove_all_extents<T[N]> { using type = remove_all_extents_t<T>; };
CHANGE(add_const, const T) CHANGE(add_volatile, volatile T) CHANGE(add_cv, const volatile T)
CHANGE(add_pointer, remove_reference_t<T> *)
CHANGE(add_lvalue_reference, T &) CHANGE(add_rvalue_reference, T &&)
template <> struct add_lvalue_reference<void> { using type = void; };
template <> struct add_rvalue_reference<void> { using type = void; };
template <class T> T __gj_by_value(T);
CHANGE(decay, decltype(__gj_by_value(declval<T>())))
template <> struct decay<void> { using type = void; };

template <size_t bytes, class T1, class T2, class T4, class T8, class T16> using __gj_of_size =
    conditional_t<bytes == 1, T1, conditional_t<bytes == 2, T2, conditional_t<bytes == 4, T4, conditional_t<bytes == 8, T8, T16>>>>;
template <class T> constexpr bool __gj_is_long_long =
    is_same_v<remove_cv_t<T>, long long> || is_same_v<remove_cv_t<T>, unsigned long long>;
template <class T, class U> using __gj_as_const_as = conditional_t<is_const_v<T>, const U, U>;
CHANGE(make_signed, __gj_as_const_as<T, __gj_of_size<sizeof(T), signed char, short, int, conditional_t<__gj_is_long_long<T>, long long, long>, __int128>>)
CHANGE(make_unsigned, __gj_as_const_as<T, __gj_of_size<sizeof(T), uint8_t, ushort, unsigned, conditional_t<__gj_is_long_long<T>, unsigned long long, ulong>, unsigned __int128>>)
CHANGE(underlying_type, conditional_t<HAS(UNSIGNED), make_unsigned_t<T>, make_signed_t<T>>)

template <class... T> struct common_type {};
template <class T> struct common_type<T> : decay<T> {};
template <class A, class B, class... T> struct common_type<A, B, T...>
    : common_type<decltype(false ? declval<A>() : declval<B>()), T...> {};
template <class... T> using common_type_t = typename common_type<T...>::type;
template <class F, class... A> using invoke_result_t = decltype(declval<F>()(declval<A>()...));
template <class F, class... A> struct invoke_result { using type = invoke_result_t<F, A...>; };
template <class> struct result_of;
template <class F, class... A> struct result_of<F(A...)> : invoke_result<F, A...> {};
template <class T> using result_of_t = typename result_of<T>::type;
template <size_t bytes, size_t align = 16> struct aligned_storage { struct alignas(align) type { unsigned char data[bytes]; }; };
template <size_t bytes, size_t align = 16> using aligned_storage_t = typename aligned_storage<bytes, align>::type;

// Questions. The bits are those of meaning/cxx/facts.c.
#define HAS(fact) ((__gj_facts(T) >> fact##_BIT & 1) != 0)
#define INTEGRAL_BIT 0
#define REAL_BIT 1
#define ENUM_BIT 2
#define CLASS_BIT 3
#define UNION_BIT 4
#define FUNCTION_BIT 5
#define UNSIGNED_BIT 6
#define EMPTY_BIT 7
#define DYNAMIC_BIT 8
#define BYTES_BIT 9
#define NO_DESTRUCTOR_BIT 10
#define NO_DEFAULTS_BIT 11
#define TRAIT(name, ...) template <class T> struct name : bool_constant<(__VA_ARGS__)> {};
#define TRUE_OF(name, shape) template <class T> struct name<shape> : true_type {};
template <class, class> struct is_same : false_type {};
template <class T> struct is_same<T, T> : true_type {};
TRAIT(is_void, is_same_v<remove_cv_t<T>, void>) TRAIT(is_null_pointer, is_same_v<remove_cv_t<T>, nullptr_t>)
TRAIT(is_integral, HAS(INTEGRAL)) TRAIT(is_floating_point, HAS(REAL)) TRAIT(is_enum, HAS(ENUM))
TRAIT(is_class, HAS(CLASS)) TRAIT(is_union, HAS(UNION)) TRAIT(is_function, HAS(FUNCTION))
TRAIT(is_array, !is_same_v<T, remove_extent_t<T>>) TRAIT(is_pointer, !is_same_v<T, remove_pointer_t<T>>)
TRAIT(is_lvalue_reference, false) TRUE_OF(is_lvalue_reference, T &)
TRAIT(is_rvalue_reference, false) TRUE_OF(is_rvalue_reference, T &&)
TRAIT(is_reference, is_lvalue_reference_v<T> || is_rvalue_reference_v<T>)
TRAIT(is_const, false) TRUE_OF(is_const, const T) TRAIT(is_volatile, false) TRUE_OF(is_volatile, volatile T)
TRAIT(is_arithmetic, HAS(INTEGRAL) || HAS(REAL)) TRAIT(is_fundamental, is_arithmetic_v<T> || is_void_v<T>)
TRAIT(is_scalar, is_arithmetic_v<T> || HAS(ENUM) || is_pointer_v<T>)
TRAIT(is_object, !HAS(FUNCTION) && !is_reference_v<T> && !is_void_v<T>)
TRAIT(is_signed, is_arithmetic_v<T> && !HAS(UNSIGNED)) TRAIT(is_unsigned, HAS(INTEGRAL) && HAS(UNSIGNED))
TRAIT(is_empty, HAS(EMPTY)) TRAIT(is_polymorphic, HAS(DYNAMIC)) TRAIT(is_trivially_copyable, HAS(BYTES))
TRAIT(is_trivially_destructible, HAS(NO_DESTRUCTOR)) TRAIT(is_trivial, HAS(BYTES) && HAS(NO_DEFAULTS))
TRAIT(is_pod, is_trivial_v<T>) TRAIT(negation, !T::value)
TRAIT(is_default_constructible, is_constructible_v<T>)
TRAIT(is_copy_constructible, is_constructible_v<T, const T &>) TRAIT(is_move_constructible, is_constructible_v<T, T &&>)

// Whether an expression is valid.
#define VALID(name, ...) \
    template <class, class A, class... B> struct name : false_type {}; \
    template <class A, class... B> struct name<void_t<decltype(__VA_ARGS__)>, A, B...> : true_type {};
template <class T> void __gj_take(T);
VALID(__gj_takes, __gj_take<A>(declval<B>()...)) VALID(__gj_calls, declval<A>()(declval<B>()...))
VALID(__gj_makes, ::new A(declval<B>()...)) VALID(__gj_assigns, (declval<A>() = ... = declval<B>()))
template <class A, class B> struct is_convertible : bool_constant<__gj_takes<void, B, A>::value || (is_void_v<A> && is_void_v<B>)> {};
template <class B, class D> struct is_base_of : bool_constant<is_class_v<B> && is_class_v<D> && is_convertible_v<D *, const volatile B *>> {};
template <class T, class... A> struct is_constructible : __gj_makes<void, T, A...> {};
template <class A, class B> struct is_assignable : __gj_assigns<void, A, B> {};
template <class F, class... A> struct is_invocable : __gj_calls<void, F, A...> {};

template <class... T> struct conjunction : true_type {};
template <class A, class... T> struct conjunction<A, T...> : conditional_t<A::value && sizeof...(T), conjunction<T...>, A> {};
template <class... T> struct disjunction : false_type {};
template <class A, class... T> struct disjunction<A, T...> : conditional_t<!A::value && sizeof...(T), disjunction<T...>, A> {};
template <class T> struct alignment_of : integral_constant<size_t, alignof(T)> {};
template <class T> struct rank : integral_constant<size_t, 0> {};
template <class T, size_t N> struct rank<T[N]> : integral_constant<size_t, rank<T>::value + 1> {};
template <class T, unsigned I = 0> struct extent : integral_constant<size_t, 0> {};
template <class T, size_t N, unsigned I> struct extent<T[N], I> : integral_constant<size_t, I ? extent<T, I - 1>::value : N> {};
template <class T, unsigned I = 0> constexpr size_t extent_v = extent<T, I>::value;

#define VALUE(name, of) template <class... T> constexpr auto name = of<T...>::value;
VALUE(is_same_v, is_same) VALUE(is_void_v, is_void) VALUE(is_null_pointer_v, is_null_pointer)
VALUE(is_integral_v, is_integral) VALUE(is_floating_point_v, is_floating_point)
VALUE(is_enum_v, is_enum) VALUE(is_class_v, is_class) VALUE(is_union_v, is_union)
VALUE(is_function_v, is_function) VALUE(is_array_v, is_array) VALUE(is_pointer_v, is_pointer)
VALUE(is_reference_v, is_reference) VALUE(is_lvalue_reference_v, is_lvalue_reference)
VALUE(is_rvalue_reference_v, is_rvalue_reference) VALUE(is_const_v, is_const)
VALUE(is_volatile_v, is_volatile) VALUE(is_arithmetic_v, is_arithmetic)
VALUE(is_fundamental_v, is_fundamental) VALUE(is_scalar_v, is_scalar) VALUE(is_object_v, is_object)
VALUE(is_signed_v, is_signed) VALUE(is_unsigned_v, is_unsigned) VALUE(is_empty_v, is_empty)
VALUE(is_polymorphic_v, is_polymorphic) VALUE(is_trivially_copyable_v, is_trivially_copyable)
VALUE(is_trivially_destructible_v, is_trivially_destructible) VALUE(is_trivial_v, is_trivial)
VALUE(is_pod_v, is_pod) VALUE(is_convertible_v, is_convertible) VALUE(is_base_of_v, is_base_of)
VALUE(is_constructible_v, is_constructible)
VALUE(is_default_constructible_v, is_default_constructible)
VALUE(is_copy_constructible_v, is_copy_constructible)
VALUE(is_move_constructible_v, is_move_constructible) VALUE(is_assignable_v, is_assignable)
VALUE(is_invocable_v, is_invocable) VALUE(conjunction_v, conjunction)
VALUE(disjunction_v, disjunction) VALUE(negation_v, negation) VALUE(rank_v, rank)
VALUE(alignment_of_v, alignment_of) VALUE(tuple_size_v, tuple_size)
#define TYPE(name, of) template <class T> using name = typename of<T>::type;
TYPE(remove_const_t, remove_const) TYPE(remove_volatile_t, remove_volatile)
TYPE(remove_cv_t, remove_cv) TYPE(remove_reference_t, remove_reference)
TYPE(remove_cvref_t, remove_cvref) TYPE(remove_pointer_t, remove_pointer)
TYPE(remove_extent_t, remove_extent) TYPE(remove_all_extents_t, remove_all_extents)
TYPE(add_const_t, add_const) TYPE(add_volatile_t, add_volatile) TYPE(add_cv_t, add_cv)
TYPE(add_pointer_t, add_pointer) TYPE(add_lvalue_reference_t, add_lvalue_reference)
TYPE(add_rvalue_reference_t, add_rvalue_reference) TYPE(decay_t, decay)
TYPE(make_signed_t, make_signed) TYPE(make_unsigned_t, make_unsigned)
TYPE(underlying_type_t, underlying_type) TYPE(type_identity_t, type_identity)

template <class T> struct numeric_limits {
    static_assert(is_integral_v<T>, "numeric_limits knows only the built-in numbers");
    static constexpr bool is_specialized = true, is_signed = is_signed_v<T>, is_integer = true, is_exact = true;
    static constexpr bool has_infinity = false, has_quiet_NaN = false, is_iec559 = false, is_bounded = true;
    static constexpr int digits = is_same_v<remove_cv_t<T>, bool> ? 1 : 8 * sizeof(T) - is_signed;
    static constexpr int digits10 = digits * 30103 / 100000, radix = 2;
    static constexpr T max() { return ~(unsigned __int128)0 >> (128 - digits); }
    static constexpr T min() { return is_signed ? -max() - 1 : 0; }
    static constexpr T lowest() { return min(); }
    static constexpr T epsilon() { return 0; }
    static constexpr T infinity() { return 0; }
    static constexpr T quiet_NaN() { return 0; }
    static constexpr T denorm_min() { return 0; }
};
template <class T> struct numeric_limits<const T> : numeric_limits<T> {};
#define REAL_LIMITS(name, T, bits, exponent, least, most, step) \
    template <> struct name<T> { \
        static constexpr bool is_specialized = true, is_signed = true, is_integer = false, is_exact = false; \
        static constexpr bool has_infinity = true, has_quiet_NaN = true, is_iec559 = true, is_bounded = true; \
        static constexpr int digits = bits, digits10 = (bits - 1) * 30103 / 100000, radix = 2; \
        static constexpr int max_digits10 = 2 + bits * 30103 / 100000, max_exponent = exponent, min_exponent = 3 - exponent; \
        static constexpr T max() { return most; } \
        static constexpr T min() { return least; } \
        static constexpr T lowest() { return -most; } \
        static constexpr T epsilon() { return step; } \
        static constexpr T round_error() { return 0.5; } \
        static constexpr T infinity() { return 1. / 0.; } \
        static constexpr T quiet_NaN() { return 0. / 0.; } \
        static constexpr T denorm_min() { return least * step; } \
    };
REAL_LIMITS(numeric_limits, float, 24, 128, 0x1p-126, 0x1.fffffep127, 0x1p-23)
REAL_LIMITS(numeric_limits, double, 53, 1024, 0x1p-1022, 0x1.fffffffffffffp1023, 0x1p-52)
REAL_LIMITS(numeric_limits, __half, 11, 16, 0x1p-14, 65504., 0x1p-10)
REAL_LIMITS(numeric_limits, __nv_bfloat16, 8, 128, 0x1p-126, 0x1.fep127, 0x1p-7)

#in
