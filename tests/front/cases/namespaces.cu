namespace fwd { namespace config { constexpr int tile = 16; } }
namespace bwd::config { constexpr int tile = 32; }
namespace mine { __device__ float sqrtf(float) { return -1; } }
namespace outer {
const int depth = 1;
namespace inner { const int depth = 2; __device__ int own() { return depth; } }
namespace other { __device__ int own() { return depth; } }
inline namespace v2 { const int version = 2; }
__device__ int defined_outside();
}
__device__ int outer::defined_outside() { return depth; }
namespace { const int hidden = 7; }
const int depth = 0;
namespace geometry { struct Point { int x; }; __device__ int norm1(Point p) { return p.x; } }
namespace short_name = outer::inner;

__global__ void k() {
    assert(fwd::config::tile == 16 && bwd::config::tile == 32);
    assert(sqrtf(16.f) == 4 && mine::sqrtf(16.f) == -1);
    assert(outer::inner::own() == 2 && outer::other::own() == 1 && short_name::depth == 2);
    assert(outer::version == 2 && outer::v2::version == 2 && hidden == 7);
    assert(outer::defined_outside() == 1);
    int depth = 5;
    assert(depth == 5 && ::depth == 0);
    assert(norm1(geometry::Point{3}) == 3);
    namespace f = fwd::config;
    assert(f::tile == 16);
    { using namespace bwd::config; assert(tile == 32); }
    { using fwd::config::tile; assert(tile == 16); }
}
