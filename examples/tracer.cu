// A path tracer: three balls on a floor, under a bright sky. tracer.c runs it.
#include <curand_kernel.h>

__device__ float3 operator+(float3 a, float3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
__device__ float3 operator*(float3 a, float3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
__device__ float3 operator*(float s, float3 a) { return float3{s, s, s} * a; }
__device__ float3 operator-(float3 a, float3 b) { return a + -1 * b; }
__device__ float dot(float3 a, float3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
__device__ float3 unit(float3 a) { return rsqrtf(dot(a, a)) * a; }

struct Ray {
    float3 origin, way;
    __device__ float3 operator()(float distance) const { return origin + distance * way; }
};

struct Ball {
    float3 centre, colour;
    float radius;
    bool is_mirror;

    __device__ float distance_along(const Ray &ray) const {
        float3 to = centre - ray.origin;
        float along = dot(to, ray.way), half_chord = along * along - dot(to, to) + radius * radius;
        return half_chord > 0 ? along - sqrtf(half_chord) : -1;
    }
};

__constant__ Ball scene[] = {{{0, -101, 5}, {.6f, .6f, .6f}, 100},
                             {{-2.1f, 0, 5}, {.9f, .1f, .1f}, 1},
                             {{0, 0, 5}, {.9f, .9f, .9f}, 1, true},
                             {{2.1f, 0, 5}, {.1f, .2f, .9f}, 1}};

template <int Bounces, class Random> __device__ float3 light_from(Ray ray, Random normal) {
    float3 filter = {1, 1, 1};
    for (int bounce = 0; bounce < Bounces; bounce++) {
        const Ball *hit = nullptr;
        float nearest = INFINITY;
        for (const Ball &ball : scene)
            if (float d = ball.distance_along(ray); d > 1e-3f && d < nearest) nearest = d, hit = &ball;
        if (!hit) return filter * float3{.8f, .9f, 1};
        float3 out = unit(ray(nearest) - hit->centre);
        ray = {ray(nearest), hit->is_mirror ? ray.way - 2 * dot(ray.way, out) * out
                                            : unit(out + unit({normal(), normal(), normal()}))};
        filter = filter * hit->colour;
    }
    return {};
}

template <int Bounces> __global__ void trace(uchar3 *pixels, int width, int height, int samples) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x >= width || y >= height) return;
    curandStatePhilox4_32_10_t state;
    curand_init(1, y * width + x, 0, &state);
    float3 sum = {};
    for (int i = 0; i < samples; i++) {
        float3 way = {x + curand_uniform(&state) - width / 2, height / 2 - y - curand_uniform(&state), .7f * width};
        sum = sum + light_from<Bounces>({{}, unit(way)}, [&] { return curand_normal(&state); });
    }
    auto byte = [=](float light) { return (unsigned char)(255 * sqrtf(light / samples)); };
    pixels[y * width + x] = {byte(sum.x), byte(sum.y), byte(sum.z)};
}
