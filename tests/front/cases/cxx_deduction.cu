#include <array>
#include <utility>
template <class T, int N = 2> struct Box {
    T value;
    __device__ Box(T value) : value(value) {}
    template <class U> __device__ Box(const T &a, U *b) : Box(a + *b) {}
    __device__ Box(const Box &other) : value(other.value + 1) {}
    __device__ ~Box() { value = T(); }
    __device__ Box twice() const { return Box(2 * value); }
};
template <class T> Box(T *) -> Box<T *, 1>;
Box(char)->Box<long>;
template <class... F> struct Either : F... { using F::operator()...; };
template <class... F> Either(F...) -> Either<F...>;
template <class T = short> struct Empty { T x = 3; };
template <class T, int N> __device__ int shape(const Box<T, N> &) { return 10 * sizeof(T) + N; }

constexpr float operator""_twice(long double x) { return 2 * x; }
constexpr unsigned long long operator"" _k(unsigned long long x) { return x << 10; }
float *__device__ second(float *x) { return x + 1; }

__global__ void k() {
    float x[] = {1, 2.5};
    Box a(3);
    Box b{2.5};
    Box c(x);
    Box d('c');
    const Box e = a;
    printf("%d %d %d %d %d\n", shape(a), shape(b), shape(c), shape(d), e.value); // prints: 42 82 81 82 4
    printf("%d %d\n", shape(Box((short)1, x)), Box{4}.twice().value); // prints: 22 8
    Either which{[](int) { return 1; }, [](float) { return 2; }};
    std::array all = {1, 2, 3};
    std::pair both(1, 2.5);
    Empty none{};
    printf("%d %d %g %d\n", which(1) + 10 * which(1.f), (int)all.size(), both.second, (int)sizeof none); // prints: 21 3 2.5 2
    char room[1_k];
    printf("%g %d %g\n", 1.5_twice, (int)sizeof room, *second(x)); // prints: 3 1024 2.5
}
