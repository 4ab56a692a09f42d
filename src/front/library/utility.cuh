// <utility>, <array>, and a little of <algorithm> and <functional>.

#in std

template <class T> constexpr remove_reference_t<T> &&move(T &&x) { return (remove_reference_t<T> &&)x; }
template <class T> constexpr T &&forward(remove_reference_t<T> &x) { return (T &&)x; }
template <class T> constexpr T &&forward(remove_reference_t<T> &&x) { return (T &&)x; }
template <class T> constexpr const T &as_const(T &x) { return x; }
template <class T> constexpr T *addressof(T &x) { return (T *)&reinterpret_cast<const volatile char &>(x); }
template <class T, class U = T> constexpr T exchange(T &x, U &&with) {
    T old = (T &&)x;
    x = (U &&)with;
    return old;
}
template <class T> constexpr void swap(T &a, T &b) {
    T old = (T &&)a;
    a = (T &&)b;
    b = (T &&)old;
}
template <class T, size_t N> constexpr void swap(T (&a)[N], T (&b)[N]) {
    for (size_t i = 0; i < N; i++) swap(a[i], b[i]);
}

// Numbers of two types are compared as CUDA's own min and max would.
#define LEAST_OR_MOST(name, a_wins) \
    template <class T> constexpr const T &name(const T &a, const T &b) { return a_wins(less<T>()) ? a : b; } \
    template <class T, class F> constexpr const T &name(const T &a, const T &b, F f) { return a_wins(f) ? a : b; } \
    template <class A, class B, enable_if_t<!is_same_v<A, B>, int> = 0> \
    auto name(const A &a, const B &b) -> decltype(__gj_library::name(a, b)) { return __gj_library::name(a, b); } \
    template <class T, size_t N> constexpr T name(const T (&all)[N]) { \
        T best = all[0]; \
        for (const T &next : all) best = name(best, next); \
        return best; \
    }
#define NOT_AFTER(f) !f(b, a)
#define NOT_BEFORE(f) !f(a, b)
LEAST_OR_MOST(min, NOT_AFTER) LEAST_OR_MOST(max, NOT_BEFORE)
template <class T> constexpr const T &clamp(const T &x, const T &least, const T &most) {
    return x < least ? least : most < x ? most : x;
}

#define BYTE(name) enum class name : unsigned char {};
BYTE(byte)

#define OPERATION(name, R, op) \
    template <class T = void> struct name { constexpr R operator()(const T &a, const T &b) const { return a op b; } }; \
    template <> struct name<void> { \
        template <class A, class B> constexpr auto operator()(const A &a, const B &b) const { return a op b; } \
    };
OPERATION(plus, T, +) OPERATION(minus, T, -) OPERATION(multiplies, T, *) OPERATION(divides, T, /)
OPERATION(bit_and, T, &) OPERATION(bit_or, T, |) OPERATION(bit_xor, T, ^) OPERATION(logical_and, bool, &&)
OPERATION(logical_or, bool, ||) OPERATION(less, bool, <) OPERATION(greater, bool, >) OPERATION(equal_to, bool, ==)
OPERATION(less_equal, bool, <=) OPERATION(greater_equal, bool, >=) OPERATION(not_equal_to, bool, !=)

template <class T, T... I> struct integer_sequence {
    using value_type = T;
    static constexpr size_t size() { return sizeof...(I); }
};
template <class T, T... I, T... J> integer_sequence<T, I..., (sizeof...(I) + J)...> __gj_join(integer_sequence<T, I...>, integer_sequence<T, J...>);
template <class T, size_t N> struct __gj_count {
    using type = decltype(__gj_join(typename __gj_count<T, N / 2>::type(), typename __gj_count<T, N - N / 2>::type()));
};
template <class T> struct __gj_count<T, 0> { using type = integer_sequence<T>; };
template <class T> struct __gj_count<T, 1> { using type = integer_sequence<T, 0>; };
template <class T, T N> using make_integer_sequence = typename __gj_count<T, N>::type;
template <size_t... I> using index_sequence = integer_sequence<size_t, I...>;
template <size_t N> using make_index_sequence = make_integer_sequence<size_t, N>;
template <class... T> using index_sequence_for = make_index_sequence<sizeof...(T)>;

template <class A, class B> struct pair {
    using first_type = A;
    using second_type = B;
    A first;
    B second;
    constexpr pair() : first(), second() {}
    constexpr pair(const A &a, const B &b) : first(a), second(b) {}
    template <class C, class D> constexpr pair(const pair<C, D> &other) : first(other.first), second(other.second) {}
    friend constexpr bool operator==(const pair &a, const pair &b) { return a.first == b.first && a.second == b.second; }
    friend constexpr bool operator!=(const pair &a, const pair &b) { return !(a == b); }
    friend constexpr bool operator>(const pair &a, const pair &b) { return b < a; }
    friend constexpr bool operator<=(const pair &a, const pair &b) { return !(b < a); }
    friend constexpr bool operator>=(const pair &a, const pair &b) { return !(a < b); }
    friend constexpr bool operator<(const pair &a, const pair &b) {
        return a.first < b.first || (!(b.first < a.first) && a.second < b.second);
    }
};
template <class A, class B> constexpr pair<A, B> make_pair(A a, B b) { return {a, b}; }

#define BOTH_WAYS(R, head, ...) constexpr R head { return __VA_ARGS__; } constexpr const R head const { return __VA_ARGS__; }
template <class T, size_t N> struct array {
    using value_type = T;
    using size_type = size_t;
    using reference = T &;
    using const_reference = const T &;
    using iterator = T *;
    using const_iterator = const T *;
    T elements[N ? N : 1];
    BOTH_WAYS(T &, operator[](size_t i), elements[i]) BOTH_WAYS(T &, at(size_t i), assert(i < N), elements[i])
    BOTH_WAYS(T &, front(), elements[0]) BOTH_WAYS(T &, back(), elements[N - 1])
    BOTH_WAYS(T *, data(), elements) BOTH_WAYS(T *, begin(), elements) BOTH_WAYS(T *, end(), elements + N)
    constexpr const T *cbegin() const { return elements; }
    constexpr const T *cend() const { return elements + N; }
    static constexpr size_t size() { return N; }
    static constexpr bool empty() { return !N; }
    constexpr void fill(const T &value) { for (T &element : *this) element = value; }
    friend constexpr bool operator!=(const array &a, const array &b) { return !(a == b); }
    friend constexpr bool operator==(const array &a, const array &b) {
        for (size_t i = 0; i < N; i++)
            if (!(a[i] == b[i])) return false;
        return true;
    }
};
template <class T, class... U> array(T, U...) -> array<T, 1 + sizeof...(U)>;
template <class> struct tuple_size;
template <class T> struct tuple_size<const T> : tuple_size<T> {};
template <class T, size_t N> struct tuple_size<array<T, N>> : integral_constant<size_t, N> {};
template <class A, class B> struct tuple_size<pair<A, B>> : integral_constant<size_t, 2> {};
template <size_t I, class T> constexpr auto get(T &&all) -> decltype((all.elements[I])) { return all.elements[I]; }
template <size_t I, class T, class = decltype(declval<T>().first)> constexpr auto &get(T &&both) {
    if constexpr (I == 0) return both.first;
    else return both.second;
}

#define OF_RANGE(name, R, ...) \
    template <class T, size_t N> constexpr R name(T (&all)[N]) { return __VA_ARGS__; } \
    template <class T> constexpr auto name(T &all) -> decltype(all.name()) { return all.name(); }
OF_RANGE(begin, T *, all) OF_RANGE(end, T *, all + N) OF_RANGE(data, T *, all) OF_RANGE(size, size_t, N)

#in
