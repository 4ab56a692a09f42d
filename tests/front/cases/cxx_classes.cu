struct Vec {
    float x = 0, y = 0;
    __device__ Vec() {}
    __device__ Vec(float x, float y) : x(x), y(y) {}
    __device__ explicit Vec(float both) : Vec(both, both) {}
    __device__ Vec operator+(const Vec &o) const { return {x + o.x, y + o.y}; }
    __device__ Vec operator-() const { return Vec(-x, -y); }
    __device__ Vec &operator+=(Vec o) { x += o.x, y += o.y; return *this; }
    __device__ float &operator[](int i) { return i ? y : x; }
    __device__ float operator[](int i) const { return i ? y : x; }
    __device__ float length2() const;
    __device__ explicit operator bool() const { return x || y; }
    __device__ static Vec unit() { return Vec(1); }
    friend __device__ Vec operator*(float s, const Vec &v) { return {s * v.x, s * v.y}; }
    friend __device__ bool operator==(const Vec &a, const Vec &b);
};
__device__ float Vec::length2() const { return x * x + this->y * y; }
__device__ bool operator==(const Vec &a, const Vec &b) { return a.x == b.x && a.y == b.y; }

__device__ float3 operator*(float3 a, float s) { return make_float3(a.x * s, a.y * s, a.z * s); }
__device__ void operator+=(float3 &a, float3 b) { a.x += b.x, a.y += b.y, a.z += b.z; }

enum Flags { A = 1, B = 2 };
__device__ Flags operator|(Flags a, Flags b) { return Flags(int(a) + 4 * int(b)); }

class Counter {
    mutable int reads = 0;
    int value;
  public:
    static constexpr int start = 10;
    enum { STEP = 2 };
    struct Inner { int z; __device__ int get() const { return z + STEP; } };
    __device__ Counter(int v = start) : value(v) {}
    __device__ operator int() const { return reads++, value; }
    __device__ Counter &operator++() { value += STEP; return *this; }
    __device__ Counter operator++(int) { Counter old = *this; ++*this; return old; }
    __device__ int operator()(int a, int b = 1) const { return value * a + b; }
    __device__ int seen() const { return reads; }
    __device__ int side() & { return 1; }
    __device__ int side() && { return 2; }
};

struct Pointer {
    Vec *to;
    __device__ Vec *operator->() const { return to; }
    __device__ Vec &operator*() const { return *to; }
};
struct Span { int *data; __device__ operator int *() { return data; } };
struct Self { Self *me; int n; __device__ Self(int n) : me(this), n(n) {} __device__ ~Self() {} };
__device__ Self make_self() { return Self(4); }
struct Later { int a = 2, b = a * 3, c[2] = {b, b + 1}; };
struct Shift { int v; __device__ Shift operator>>(int n) const { return {v >> n}; } __device__ Shift &operator=(int n) { v = n + 1; return *this; } };
union Word { float f; int i; __device__ Word(float f) : f(f) {} };
struct Tagged { union { int i; float f; }; int tag; __device__ Tagged(float x) : f(x), tag(1) {} };

__global__ void k() {
    Vec a(1, 2), b{3, 4}, zero;
    Vec c = a + b;
    assert(c.x == 4 && c[1] == 6 && (-c).y == -6 && zero.length2() == 0 && (2 * a).y == 4);
    c[0] = 9;
    (c += a) += {1, 1};
    assert(c == Vec(11, 9) && !zero && a && Vec::unit().x == 1 && a.unit().y == 1);
    assert((Vec(a) += b).x == 4 && a.x == 1 && a.operator+(b).y == 6 && operator==(a, a));
    Vec many[3] = {{1, 1}, Vec(2)}, grid[2][2];
    assert(many[1].y == 2 && many[2].x == 0 && grid[1][1].y == 0);
    float3 f = make_float3(1, 2, 3);
    f += f * 2;
    assert(f.z == 9 && (A | B) == 9 && (A | 2) == 3);
    Counter n, m = 3;
    int before = n++;
    assert(before == 10 && n + 1 == 13 && n.seen() == 1 && (++m)(2) == 11 && m(1, 2) == 7);
    assert(n.side() == 1 && Counter().side() == 2 && Counter::Inner{1}.get() == 3 && m * 2 == 10);
    switch (m) { case 5: break; default: assert(false); }
    Pointer p = {&a};
    p->x = 7;
    assert((*p).x == 7 && p->length2() == 53);
    int numbers[] = {5, 6};
    Span span = {numbers};
    assert(span[1] == 6 && *span == 5 && *(span + 1) == 6);
    Self self = make_self(), selves[2] = {1, 2};
    assert(self.me == &self && selves[1].me == selves + 1);
    Later later, given = {1};
    assert(later.c[1] == 7 && given.c[0] == 3);
    Shift shift = {64};
    assert((shift >> 2).v == 16 && (shift = 4).v == 5 && (shift = Shift{1}).v == 1);
    assert(Word(1).f == 1 && Tagged(2).f == 2 && (true ? a : Vec(1)).x == 7);
}
