#include <array>
#include <utility>

template <class F> __device__ void repeat(int n, F f) { for (int i = 0; i < n; i++) f(i); }
struct Scaler {
    int by;
    __device__ int twice() const { return 2 * by; }
    __device__ int scale(int x) { return [=] { return [&] { return by++ * x + twice(); }(); }(); }
    __device__ auto frozen() { return [*this] { return by; }; }
};
__device__ auto adder(int n) { return [n](int x) { return x + n; }; }
__device__ int later = 1;
struct Range {
    struct At { int i; __device__ int operator*() { return i; } __device__ void operator++() { i++; } __device__ bool operator!=(At o) { return i < o.i; } };
    int n;
    __device__ At begin() { return {0}; }
    __device__ At end() { return {n}; }
};
namespace free_range { struct Two { int x[2]; }; __device__ int *begin(Two &t) { return t.x; } __device__ int *end(Two &t) { return t.x + 2; } }
__device__ std::pair<int, float> both() { return {1, 2.5f}; }

__global__ void k() {
    int total = 0, step = 2, row[3] = {1, 2, 3};
    constexpr int fixed = 7;
    repeat(4, [&](int i) { total += i * step; });
    auto copy = [=]() mutable { return ++step + row[0]++; };
    auto mixed = [=, &total](int x) -> float { total = x; return step; };
    step = 100;
    assert(total == 12 && copy() == 4 && copy() == 6 && row[0] == 1 && mixed(5) == 2 && total == 5);
    auto generic = [](const auto &a, auto b) { return a + b + fixed; };
    assert(generic(1, 2) == 10 && generic(1.5, 2) == 10.5 && adder(3)(4) == 7);
    auto counter = [n = step / 50, &r = total]() mutable { return r = n++; };
    assert(counter() == 2 && counter() == 3 && total == 3);
    int (*plain)(int) = [](int x) { return x * x; };
    auto factorial = [](auto self, int n) -> int { return n ? n * self(self, n - 1) : 1; };
    assert(plain(3) == 9 && factorial(factorial, 5) == 120);
    Scaler scaler = {3};
    auto frozen = scaler.frozen();
    assert(scaler.scale(0) == 8 && frozen() == 3);
    auto early = [] { return later; };
    int later = 2;
    assert(early() == 1 && later == 2);
    constexpr auto square = [](int x) { return x * x; };
    static_assert(square(4) == 16, "");

    total = 0;
    for (int &x : row) x *= 2;
    for (auto x : row) total += x;
    for (int x : Range{4}) { if (x == 1) continue; total += x; }
    free_range::Two two = {{10, 20}};
    for (int x : two) total += x;
    for (int x : {100, 200}) total += x;
    assert(total == 347);

    auto [whole, part] = both();
    auto &[x, y, z] = row;
    auto [u, v, w] = row;
    y = 0;
    std::array<float2, 2> points = {{{1, 2}, {3, 4}}};
    for (auto &[px, py] : points) px += py;
    const auto [p, q] = points;
    assert(whole == 1 && part == 2.5f && row[1] == 0 && v == 4 && x + z == u + w && p.x == 3 && q.x == 7);
}
