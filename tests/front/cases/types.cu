#ifndef __cplusplus
typedef int bool;
#endif
struct Flags { bool a, b; };
#if defined(__GNUC__)
#define ALIGN(n) __attribute__((aligned(n)))
#endif
struct ALIGN(8) Aligned { int a; };
#if __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__ || __SIZEOF_POINTER__ != 8 || !defined(__linux__)
#error this is not the platform that nvcc describes
#endif

__global__ void k() {
    volatile int one = 1;
    volatile float a = 1.1f;
    dim3 flat = {4}, plane = {4, 2};
    auto less = one < 2;
    less += 5;
    assert(flat.y == 1 && flat.z == 1 && plane.x * plane.y * plane.z == 8);
    assert(less == 1 && sizeof('a') == 1 && sizeof(!one) == 1);
    assert(sizeof(Flags) == 2 && sizeof(Aligned) == 8);
    assert(sizeof(pow(a, 2)) == 8 && sizeof(pow(a, a)) == 4 && sizeof(fmax(a, 0)) == 8);
    printf("%.9f\n", pow(a, 2)); // prints: 1.210000052
}
