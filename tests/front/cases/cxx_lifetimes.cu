#include <new>
#include <utility>

__device__ char events[200];
__device__ int event_count;
__device__ void note(char c) { events[event_count++] = c; }
__device__ bool saw(const char *expected) {
    int i = 0, count = event_count;
    for (event_count = 0; i < count && expected[i] == events[i];) i++;
    return i == count && !expected[i];
}

// A small letter as it begins, and a capital as it ends.
struct Loud {
    char c;
    __device__ Loud(char c = 'z') : c(c) { note(c); }
    __device__ Loud(const Loud &o) : c(o.c) { note('+'); }
    __device__ Loud(Loud &&o) : c(o.c) { note('>'); }
    __device__ Loud &operator=(const Loud &o) { c = o.c; note('='); return *this; }
    __device__ Loud &operator=(Loud &&o) { c = o.c; note('<'); return *this; }
    __device__ ~Loud() { note(c - 32); }
    __device__ int one() const { return 1; }
};
struct Parts : Loud { Loud first{'f'}, more[2]; int n = 3; };
struct Ordered {
    Loud a, b;
    __device__ Ordered() : b('b'), a('a') { note('.'); }
    __device__ ~Ordered() { note('!'); }
};
__device__ Loud make(char c) { return Loud(c); }
__device__ int take(Loud x) { note('.'); return x.c; }
__device__ int leave(int how) {
    Loud a('a');
    for (int i = 0; i < 2; i++) {
        Loud b('b');
        if (how == 0) continue;
        if (how == 1) break;
        if (how == 2) return Loud('t').one();
        goto out;
    }
    note('.');
out:
    return 0;
}

__global__ void k() {
    { Loud a('a'), b = make('b'); }
    assert(saw("abBA"));
    make('a').one(), note('.');
    assert(saw("a.A"));
    { const Loud &kept = make('a'); const char &part = Loud('b').c; note('.'); }
    assert(saw("ab.BA"));
    { Loud a('a'); take(a); take(make('b')); take(std::move(a)); }
    assert(saw("a+.Ab.B>.AA"));
    bool no = event_count;
    no && make('a').one();
    (no ? make('b') : make('c')).one();
    assert(saw("cC"));
    leave(0), leave(1);
    assert(saw("abBbB.AabB.A"));
    leave(2), leave(3);
    assert(saw("abtTBAabBA"));
    { Ordered o; }
    assert(saw("ab.!BA"));
    { Parts p; Parts q = p; Parts r = std::move(p); q = r; q = std::move(r); event_count += 0; note('.'); }
    assert(saw("zfzz++++>>>>====<<<<.ZZFZZZFZZZFZ"));
    { Loud row[3] = {'a', 'b'}; }
    assert(saw("abzZBA"));
    if (Loud a('a'); a.one()) note('.');
    for (Loud a('a'); a.c == 'a'; a.c++) note('.');
    assert(saw("a.Aa.B"));
    switch (event_count) { case 0: { Loud a('a'); break; } }
    while (make('w').one() < event_count - 100) {}
    assert(saw("aAwW"));

    Loud *one = new Loud('a'), *three = new Loud[3]{'b'}, *none = nullptr;
    delete one;
    delete[] three;
    delete none;
    assert(saw("abzzAZZB"));
    alignas(Loud) char room[sizeof(Loud)];
    Loud *placed = new (room) Loud('p');
    placed->~Loud();
    assert(saw("pP"));
    int *zeros = new int[4](), *five = new int(5);
    assert(zeros[3] == 0 && *five == 5);
    delete[] zeros;
    delete five;
}
