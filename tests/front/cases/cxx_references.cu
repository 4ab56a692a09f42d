#include <type_traits>
#include <utility>

__device__ void exchange(int &a, int &b) { int t = a; a = b; b = t; }
__device__ int &larger(int &a, int &b) { return a > b ? a : b; }
__device__ int kind(int &) { return 1; }
__device__ int kind(const int &) { return 2; }
__device__ int kind(int &&) { return 3; }
__device__ int total(const int (&x)[3]) { return x[0] + x[1] + x[2]; }
__device__ void advance(const char *&text) { text++; }
__device__ int twice(int x) { return 2 * x; }
__device__ int apply(int (&f)(int), int x) { return f(x); }
struct Holder { int &value; float weight; };
struct Bits { int low : 4; };
__device__ int global = 5;
__device__ int &global_reference = global;

__global__ void k() {
    int a = 1, b = 2;
    const int c = 3;
    exchange(a, b);
    assert(a == 2 && b == 1);
    larger(a, b) += 5;
    assert(a == 7 && &larger(a, b) == &a);
    assert(kind(a) == 1 && kind(c) == 2 && kind(4) == 3 && kind(std::move(a)) == 3 && kind(a + 1) == 3);
    assert(kind(1.5f) == 3 && kind(a++) == 3 && kind(++a) == 1 && kind(a = 7) == 1 && kind((a, b)) == 1);
    const double &converted = a;
    a = 8;
    assert(converted == 7);
    int &&temporary = a + 1;
    temporary++;
    assert(temporary == 10 && a == 8);
    int x[3] = {1, 2, 3};
    int(&whole)[3] = x;
    whole[1] = 5;
    assert(total(x) == 9 && total({4, 5, 6}) == 15 && sizeof whole == 12);
    const char *text = "ab";
    advance(text);
    assert(*text == 'b' && apply(twice, 4) == 8);
    const Holder holder = {a, 1};
    holder.value = 20;
    assert(a == 20 && sizeof holder == 16);
    float f = 1;
    assert((int &)f == 0x3F800000 && reinterpret_cast<unsigned &>(f) == 0x3F800000 && (const int &)f == 1);
    Bits bits = {3};
    const int &copy = bits.low;
    bits.low = 1;
    assert(copy == 3);
    global_reference++;
    assert(global == 6);
    auto &same = a;
    auto other = same;
    const auto &view = a;
    auto &&any = 3;
    static_assert(std::is_same<decltype(same), int &>::value && std::is_same<decltype(other), int>::value, "");
    static_assert(std::is_same<decltype(view), const int &>::value && std::is_same<decltype(any), int &&>::value, "");
    static_assert(std::is_same<decltype((a)), int &>::value && std::is_same<decltype(holder.weight), float>::value, "");
    decltype(auto) again = (a);
    again = 30;
    assert(same == 30 && other == 20 && view == 30 && any == 3);
}
