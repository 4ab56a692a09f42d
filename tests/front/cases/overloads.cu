enum Colour { RED };
enum Small : char { ONE = 1 };
__device__ int pointer(const void *) { return 1; }
__device__ int pointer(bool) { return 2; }
__device__ int kind(int) { return 1; }
__device__ int kind(char) { return 2; }
__device__ int kind(bool) { return 3; }
__device__ int kind(Colour) { return 4; }
__device__ int kind(double) { return 5; }
__device__ int constness(int *) { return 1; }
__device__ int constness(const int *) { return 2; }
__device__ int pair(int, double) { return 1; }
__device__ int pair(long, long) { return 2; }
__device__ int late(long) { return 1; }
__device__ int early() { return late(0); }
__device__ int late(int) { return 2; }

__global__ void k() {
    int one = 1;
    const int fixed = 1;
    assert(pointer(&one) == 1 && pointer(one) == 2);
    assert(kind('a') == 2 && kind(one < 2) == 3 && kind(!one) == 3 && kind(one && one) == 3);
    assert(kind(RED) == 4 && kind(+RED) == 1 && kind(ONE) == 2 && kind((short)1) == 1);
    assert(kind(1.f) == 5 && kind(one ? 'a' : 'b') == 2 && kind(one ? 'a' : 1) == 1);
    assert(constness(&one) == 1 && constness(&fixed) == 2);
    assert(pair(1, 1.f) == 1 && pair(1L, 1L) == 2);
    assert(early() == 1 && late(0) == 2);
}
