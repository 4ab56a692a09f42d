#include <type_traits>

template <class T> __device__ T add(T a, T b) { return a + b; }
template <class T> __device__ int which(T) { return 0; }
template <class T> __device__ int which(T *) { return 1; }
template <class T> __device__ int which(const T *) { return 2; }
template <> __device__ int which<char>(char) { return 3; }
__device__ int which(double) { return 4; }
template <class R, class T = int, int N = sizeof(T)> __device__ R scaled(T x = 1) { return R(x) * N; }
template <class T, int N> __device__ constexpr int length(T (&)[N]) { return N; }
template <class T> __device__ T declared_first(T x, int by = 2);
template <class U> __device__ U declared_first(U x, int by) { return x * by; }

template <class T, int N = 2> struct Array {
    T items[N];
    static constexpr int size = N;
    static const int outside;
    using Item = T;
    struct Cursor { T *at; __device__ T get() const; };
    __device__ T sum() const;
    __device__ Item first() const;
    template <class U> __device__ Array<U, N> as() const;
    template <int I> __device__ T &get() { return items[I]; }
    __device__ void never_used() { T::nonsense(); }
    friend __device__ Array operator+(Array a, const Array &b) {
        for (int i = 0; i < N; i++) a.items[i] += b.items[i];
        return a;
    }
};
template <class E, int M> const int Array<E, M>::outside = M + 1;
template <class E, int M> __device__ E Array<E, M>::sum() const { E s = E(); for (E x : items) s += x; return s; }
template <class T, int N> __device__ typename Array<T, N>::Item Array<T, N>::first() const { return items[0]; }
template <class T, int N> __device__ T Array<T, N>::Cursor::get() const { return *at; }
template <class T, int N> template <class U> __device__ Array<U, N> Array<T, N>::as() const {
    Array<U, N> other;
    for (int i = 0; i < N; i++) other.items[i] = U(items[i]);
    return other;
}
template <> __device__ char Array<char, 1>::sum() const { return 'x'; }
template <class T, int N> __device__ int size_of(const Array<T, N> &) { return N * sizeof(T); }
template <class A> __device__ auto second(A &a) -> decltype(a.template get<1>()) { return a.template get<1>(); }
struct Derived : Array<short, 3> {};

template <class T, class U> struct Kind { enum { value = 0 }; };
template <class T> struct Kind<T, T> { enum { value = 1 }; };
template <class T> struct Kind<T *, T *> { enum { value = 2 }; };
template <> struct Kind<int, float> { enum { value = 3 }; };
template <class T, int N> struct Kind<Array<T, N>, T> { enum { value = 10 + N }; __device__ static int f(); };
template <class T, int N> __device__ int Kind<Array<T, N>, T>::f() { return N; }
template <class R, class A> struct Kind<R (*)(A), R> { enum { value = 5 }; };
static_assert(Kind<int, char>::value == 0 && Kind<int, int>::value == 1 && Kind<int *, int *>::value == 2, "");
static_assert(Kind<int, float>::value == 3 && Kind<Array<int, 4>, int>::value == 14 && Kind<int (*)(char), int>::value == 5, "");

template <int N> struct Factorial { static constexpr long value = N * Factorial<N - 1>::value; };
template <> struct Factorial<0> { static constexpr long value = 1; };
template <int N> constexpr int fibonacci = fibonacci<N - 1> + fibonacci<N - 2>;
template <> constexpr int fibonacci<0> = 0;
template <> constexpr int fibonacci<1> = 1;
template <class T> constexpr T pi = T(3.25);
template <class T> using Pair = Array<T, 2>;
template <class T> __device__ T from_pair(Pair<T> p) { return p.items[1]; }
template <template <class, int> class C, class T> __device__ int wrapped() { return sizeof(C<T, 5>); }
template <template <class, int> class C, class T, int N> __device__ int unwrapped(C<T, N>) { return N; }
template <auto V> __device__ auto constant() { return V; }
template <int (*F)(double)> __device__ int through() { return F(0); }
template <bool B, int N = (8 > 2 ? 16 >> 1 : 0)> struct Flag { static const int value = B ? N : -N; };

template <class T> __device__ std::enable_if_t<std::is_integral<T>::value, int> sort_of(T) { return 1; }
template <class T> __device__ typename std::enable_if<!std::is_integral<T>::value, int>::type sort_of(T) { return 2; }
template <class T, std::enable_if_t<(sizeof(T) > 4), bool> = true> __device__ bool is_wide(T) { return true; }
template <class T, std::enable_if_t<(sizeof(T) <= 4), bool> = true> __device__ bool is_wide(T) { return false; }
template <class, class = void> struct HasItem : std::false_type {};
template <class T> struct HasItem<T, std::void_t<typename T::Item>> : std::true_type {};
template <class T> __device__ auto has_sum(T x, int) -> decltype(x.sum(), true) { return true; }
template <class T> __device__ bool has_sum(T, ...) { return false; }
static_assert(HasItem<Array<int>>::value && !HasItem<int>::value && !HasItem<float2>::value, "");

template <class Base> struct Chained { __device__ int run() { return static_cast<Base *>(this)->step() + 1; } };
struct Stepper : Chained<Stepper> { __device__ int step() { return 4; } };
__device__ int hidden() { return 1; }
struct HasHidden { __device__ int hidden() { return 2; } };
template <class B> struct Lookup : B { __device__ int both() { return 10 * hidden() + this->hidden(); } };
namespace space { struct Thing {}; }
template <class T> __device__ int found_later(T x) { return describe(x); }
namespace space { __device__ int describe(Thing) { return 9; } }
template <class T> __device__ int next_id() { static int id; return ++id; }
template <class T> __device__ T *scratch() { __shared__ T room[2]; return room; }
template <class T> __device__ int branch(T x) {
    if constexpr (std::is_pointer_v<T>) return *x;
    else if constexpr (sizeof(T) == 1) return -1;
    else return x;
}

__global__ void k() {
    int x = 5, row[7];
    const int *fixed = &x;
    assert(add(1, 2) == 3 && add<float>(1, 2.5) == 3.5f && length(row) == 7 && declared_first(4) == 8);
    assert(which(1) == 0 && which(&x) == 1 && which(fixed) == 2 && which('c') == 3 && which(1.) == 4 && which<>(1.) == 0);
    assert(scaled<float>() == 4 && (scaled<int, char>(3) == 3) && scaled<int>(2.) == 16);
    Array<float, 3> a = {{1.5, 2.5, 3}};
    second(a) += 1;
    assert(a.sum() == 8 && a.as<int>().sum() == 7 && (a + a).first() == 3 && a.outside == 4 && size_of(Derived()) == 6);
    assert((Array<float, 3>::Cursor{a.items}.get() == 1.5f) && (Array<char, 1>{}.sum() == 'x'));
    Array<Array<int>> nested = {{{1, 2}, {3, 4}}};
    assert(from_pair(from_pair(nested)) == 4 && (Kind<Array<int, 6>, int>::f() == 6));
    assert(Factorial<15>::value == 1307674368000 && fibonacci<30> == 832040 && pi<int> == 3 && pi<float> == 3.25f);
    assert((wrapped<Array, short>() == 10) && unwrapped(a) == 3 && sizeof(constant<'a'>()) == 1 && through<which>() == 4);
    assert(Flag<(1 > 2)>::value == -8 && sort_of(1) == 1 && sort_of(1.f) == 2 && is_wide(1.) && !is_wide(1));
    assert(has_sum(a, 0) && !has_sum(x, 0) && Stepper().run() == 5 && Lookup<HasHidden>().both() == 12);
    assert(found_later(space::Thing()) == 9 && next_id<int>() == 1 && next_id<int>() == 2 && next_id<char>() == 1);
    assert((void *)scratch<int>() != scratch<float>() && scratch<int>() == scratch<int>());
    assert(branch(&x) == 5 && branch('c') == -1 && branch(7) == 7);
    int (*pointer)(int, int) = add;
    assert(pointer(2, 2) == 4);
}
