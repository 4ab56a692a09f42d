struct Shape {
    int id;
    __device__ Shape(int id) : id(id) { seen = corners(); }
    __device__ virtual ~Shape() {}
    __device__ virtual int corners() const { return 0; }
    __device__ virtual float area() const = 0;
    __device__ virtual Shape *self() { return this; }
    __device__ float twice() const { return 2 * area(); }
    int seen;
};
struct Named {
    int *ends = nullptr;
    __device__ virtual char letter() const { return 'n'; }
    __device__ virtual ~Named() { if (ends) *ends += 1; }
};
struct Square : Shape {
    float side;
    __device__ Square(float side) : Shape(1), side(side) {}
    __device__ int corners() const override { return 4; }
    __device__ float area() const override { return side * side; }
    __device__ Square *self() override { return this; }
};
struct Tile final : Square, Named {
    using Square::Square;
    __device__ char letter() const override { return 'a' + side; }
    __device__ float area() const override { return Square::area() + 1; }
    __device__ ~Tile() { if (ends) *ends += 10; }
};

struct Left { int l = 1; __device__ int f(int) { return 1; } };
struct Right { int r = 2; __device__ int get() const { return r; } };
struct Both : Left, Right { int b = 3; using Left::f; __device__ int f(float) { return 2; } };
__device__ int pick(Left *) { return 1; }
__device__ int pick(void *) { return 2; }
__device__ int by_value(Right r) { return r.r; }

struct Empty {};
struct AfterEmpty : Empty { int x; };
struct Twice : Empty { Empty e; int x; };
struct Padded { double d; char c; __device__ Padded() : d(0), c(1) {} };
struct InPadding : Padded { char more = 7; };
struct Plain { double d; char c; };
struct AfterPlain : Plain { char more; };
struct LateTable : Left { __device__ virtual void f() {} };
static_assert(sizeof(AfterEmpty) == 4 && sizeof(Twice) == 8 && sizeof(InPadding) == 16 && sizeof(AfterPlain) == 24, "");
static_assert(sizeof(Tile) == 40 && sizeof(LateTable) == 16, "");

struct Ticket {
    int number;
    __device__ Ticket(int *next) : number(++*next) {}
    __device__ Ticket(const Ticket &) : number(-1) {}
};
__device__ int tickets;
struct Queued { Ticket first{&tickets}; };
struct Holder {
    int held;
    __device__ Holder(Ticket ticket, int more = 10) : held(ticket.number + more) {}
};
struct Heir : Queued, Holder { using Holder::Holder; };
struct Seven { int n; __device__ Seven() : n(7) {} };
struct WithCopier : Seven { using Seven::Seven; __device__ WithCopier(const WithCopier &) {} };

__global__ void k() {
    Square square(2);
    Tile tile(3);
    Shape *shapes[] = {&square, &tile};
    Named &named = tile;
    assert(shapes[0]->area() == 4 && shapes[1]->twice() == 20 && shapes[1]->corners() == 4 && square.seen == 0);
    assert(named.letter() == 'd' && named.Named::letter() == 'n' && shapes[1]->self() == &tile);
    assert(static_cast<Tile *>(&named) == &tile && (void *)&named != &tile && static_cast<Tile &>(named).side == 3);
    Square sliced = tile;
    assert(((Shape &)sliced).area() == 9);
    int ends = 0;
    Named *owned = new Tile(1);
    owned->ends = &ends;
    delete owned;
    assert(ends == 11);

    Both both, *none = nullptr;
    Right *right = &both, *no_right = none;
    assert(right->r == 2 && both.get() == 2 && !no_right && right == &both && by_value(both) == 2);
    assert(both.f(1) == 1 && both.f(1.f) == 2 && pick(&both) == 1 && both.Left::l == 1);
    Both listed = {{4}, {5}, 6};
    assert(listed.l == 4 && listed.r == 5 && listed.b == 6);
    InPadding padded;
    (Padded &)padded = Padded();
    assert(padded.more == 7);
    LateTable late;
    assert((char *)&late.l - (char *)&late == 8);
    Heir heir(&tickets); // its arguments come before any of its parts, and are not copied
    assert(heir.held == 11 && heir.first.number == 2 && WithCopier().n == 7);
}
