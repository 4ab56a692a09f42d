// What lets g++ compile a language case.
#include <cassert>
#include <cstdio>
#include <cstdlib>
#include <initializer_list>

#define __global__
#define __device__
#define __host__
#define __shared__ static

struct float2 {
    float x, y;
};
struct float3 {
    float x, y, z;
};
inline float3 make_float3(float x, float y, float z) { return {x, y, z}; }

void k();
int main() { k(); }
