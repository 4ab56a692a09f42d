const int n = 1;
struct S {
    static const int n = 4;
    static constexpr float half_n = n / 2.f;
    enum { LANES = 8 };
    enum class Mode { Fast = 3 };
    typedef short Index;
    struct Inner { int a[n]; };
    int values[n];
};
struct Empty {};
struct Holder { Empty e; int x; };

__global__ void k() {
    S s = {};
    assert(S::n == 4 && s.n == 4 && n == 1 && S::half_n == 2 && sizeof(S) == 16);
    assert(S::LANES == 8 && (int)S::Mode::Fast == 3 && sizeof(S::Index) == 2);
    assert(sizeof(S::Inner) == 16 && sizeof(Empty) == 1 && sizeof(Holder) == 8);
    union { int i; float f; };
    f = 1;
    assert(i == 0x3f800000);
}
