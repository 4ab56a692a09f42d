// large: 4096 256 F2^22 F2^22 N33554432%4096 i2^20 i32
// small: 256 256 F2^18 F2^18 N2097152%4096 i2^16 i32
// opencl
__global__ void lennard_jones(float4 *force, const float4 *place, const int *neighbours, int n, int each) {
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n) return;
    float4 own = place[i], sum = make_float4(0, 0, 0, 0);
    for (int k = 0; k < each; k++) {
        float4 other = place[neighbours[k * n + i]];
        float dx = own.x - other.x, dy = own.y - other.y, dz = own.z - other.z, square = dx * dx + dy * dy + dz * dz + 0.3f;
        if (square < 1) {
            float inverse = 1 / square, sixth = inverse * inverse * inverse, pull = inverse * sixth * (1.5f * sixth - 2);
            sum.x += dx * pull, sum.y += dy * pull, sum.z += dz * pull;
        }
    }
    force[i] = sum;
}
