// large: 16,64 32,8 F2^26 F2^26 I512 I512 I256
// small: 4,16 32,8 F2^21 F2^21 I128 I128 I128
// opencl
// Each thread marches along z.
__global__ void stencil_3d(float *out, const float *in, int nx, int ny, int nz) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    int c = x + y * nx, plane = nx * ny;
    for (int z = 0; z < nz; z++) {
        int west = x == 0 ? c : c - 1, east = x == nx - 1 ? c : c + 1;
        int north = y == 0 ? c : c - nx, south = y == ny - 1 ? c : c + nx;
        int below = z == 0 ? c : c - plane, above = z == nz - 1 ? c : c + plane;
        out[c] = 0.4f * in[c] + 0.1f * (in[west] + in[east] + in[north] + in[south] + in[below] + in[above]);
        c += plane;
    }
}
