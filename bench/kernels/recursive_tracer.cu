// large: 64,64 16,16 F2^20 i1024 i8
// small: 8,8 16,16 F2^14 i128 i4
// chaotic
// recursive
typedef struct { float3 centre; float radius, shine; } Sphere;

__constant__ Sphere spheres[] = {{{0, -100.5f, -1}, 100, 0.5f}, {{0, 0, -1.2f}, 0.5f, 0.7f}, {{-1, 0, -1}, 0.5f, 0.9f},
                                 {{1, 0, -1}, 0.5f, 0.3f},      {{0, 1, -2}, 0.6f, 0.8f}};

__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 along(float3 a, float t, float3 b) { return make_float3(a.x + t * b.x, a.y + t * b.y, a.z + t * b.z); }
__device__ float3 unit(float3 a) { return along(make_float3(0, 0, 0), rsqrtf(dot(a, a)), a); }
__device__ float uniform(unsigned *seed) { return ((*seed = *seed * 1664525u + 1013904223u) >> 8) * 0x1p-23f - 1; }

// Moves the ray to what it hits and scatters it. Returns that sphere's shine, or 0.
__device__ float bounce(float3 *from, float3 *way, unsigned *seed) {
    float nearest = 1e30f;
    int hit = -1;
    for (int i = 0; i < 5; i++) {
        float3 apart = along(*from, -1, spheres[i].centre);
        float b = dot(apart, *way), square = b * b - dot(apart, apart) + spheres[i].radius * spheres[i].radius;
        float t = square > 0 ? -b - sqrtf(square) : -1;
        if (t > 0.001f && t < nearest) nearest = t, hit = i;
    }
    if (hit < 0) return 0;
    *from = along(*from, nearest, *way);
    float x = uniform(seed), y = uniform(seed), z = uniform(seed);
    *way = unit(along(unit(along(*from, -1, spheres[hit].centre)), 0.5f, make_float3(x, y, z)));
    return spheres[hit].shine;
}

// The ray goes by its address: what NVRTC 13.0 makes of this with vectors by value never ends.
__device__ float trace(float3 *from, float3 *way, int depth, unsigned *seed) {
    float shine = depth ? bounce(from, way, seed) : 0;
    return shine > 0 ? 0.01f + shine * trace(from, way, depth - 1, seed) : way->y + 1;
}

__global__ void recursive_tracer(float *image, int n, int samples) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    float sum = 0;
    for (int s = 0; s < samples; s++) {
        unsigned seed = (y * n + x) * 7919 + s;
        float3 from = {0, 0, 0.5f}, way = unit(make_float3(2.0f * x / n - 1, 1 - 2.0f * y / n, -1));
        sum += trace(&from, &way, 5, &seed);
    }
    image[y * n + x] = sum / samples;
}
