#include <utility>

__device__ int sum() { return 0; }
template <class T, class... Rest> __device__ int sum(T first, Rest... rest) { return first + sum(rest...); }
template <class... T> __device__ auto left(T... x) { return (... - x); }
template <class... T> __device__ auto right(T... x) { return (x - ...); }
template <class... T> __device__ auto from_hundred(T... x) { return (100 - ... - x); }
template <class... T> __device__ bool all(T... x) { return (x && ...); }
template <int... N> __device__ int shifted() { return (1024 >> ... >> N); }
template <class... T> __device__ void bump(T &...x) { (++x, ...); }
template <class... T> __device__ int sizes() { int each[] = {0, int(sizeof(T))...}; return each[sizeof...(T)] + sizeof...(T); }
template <class... T> __device__ int nested(T... x) { return sum(sum(x...) * x...); }
__device__ int kind(int &) { return 1; }
__device__ int kind(int &&) { return 2; }
template <class... T> __device__ int kinds(T &&...x) { return (kind(std::forward<T>(x)) + ... + 0); }

template <class... T> struct Tuple {};
template <class H, class... T> struct Tuple<H, T...> : Tuple<T...> {
    H head;
    __device__ Tuple(H h, T... t) : Tuple<T...>(t...), head(h) {}
};
template <int I, class H, class... T> __device__ auto &get(Tuple<H, T...> &t) {
    if constexpr (I == 0) return t.head;
    else return get<I - 1>(static_cast<Tuple<T...> &>(t));
}
template <class F, class T, size_t... I> __device__ auto apply(F f, T &t, std::index_sequence<I...>) { return f(get<I>(t)...); }
template <class... F> struct Overloaded : F... { using F::operator()...; __device__ Overloaded(F... f) : F(f)... {} };
template <class... F> __device__ Overloaded<F...> overload(F... f) { return {f...}; }
template <class... T> __device__ int captured(T... x) { return [=] { return sum(x...); }() + [&x...] { return sum(x...); }(); }

__global__ void k() {
    int a = 1, b = 2;
    bump(a, b);
    assert(sum(1, 2, 3) == 6 && left(10, 3, 2) == 5 && right(10, 3, 2) == 9 && from_hundred() == 100 && from_hundred(1, 2) == 97);
    assert(all() && all(1, 2) && !all(1, 0) && (shifted<1, 2>() == 128) && a == 2 && b == 3);
    assert((sizes<char, double>() == 10) && sizes<>() == 0 && nested(1, 2) == 9 && kinds(a, 1, b) == 4);
    Tuple<int, float, char> t(1, 2.5f, 'c');
    get<0>(t) = 4;
    assert(get<1>(t) == 2.5f && apply([](auto... x) { return (x + ...); }, t, std::make_index_sequence<3>()) == 105.5f);
    auto either = overload([](int) { return 1; }, [a](float) { return a; });
    assert(either(0) == 1 && either(0.f) == 2 && captured(1, 2) == 6);
}
