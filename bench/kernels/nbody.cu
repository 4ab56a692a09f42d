// large: 256 256 F2^18 F2^18 i65536
// small: 16 256 F2^14 F2^14 i4096
// opencl
__global__ void nbody(float4 *pull, const float4 *bodies, int n) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 own = bodies[i];
    float x = 0, y = 0, z = 0;
    for (int j = 0; j < n; j++) {
        float4 other = bodies[j];
        float dx = other.x - own.x, dy = other.y - own.y, dz = other.z - own.z;
        float inverse = rsqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
        float strength = other.w * inverse * inverse * inverse;
        x += dx * strength, y += dy * strength, z += dz * strength;
    }
    pull[i] = make_float4(x, y, z, 0);
}
