// Texture and surface objects, which see what is written to their memory later.
#include "expect.h"

__global__ void fetch(cudaTextureObject_t t, float *y) { *y = tex1Dfetch<float>(t, 5); }
__global__ void sample(cudaTextureObject_t t, float *y, float u, float v) { *y = tex2D<float>(t, u, v); }
__global__ void layer(cudaTextureObject_t t, float *y) { *y = tex2DLayered<uchar2>(t, 1, 0, 1).y; }
__global__ void write(cudaSurfaceObject_t s) { surf2Dwrite(40.0f, s, 2 * sizeof(float), 1); }

static float *y;
static float result() { return cudaDeviceSynchronize() ? -1 : *y; }

int main() {
    float texels[2][3] = {{1, 2, 3}, {4, 5, 6}}, *memory;
    cudaChannelFormatDesc format = cudaCreateChannelDesc<float>();
    cudaTextureObject_t t;
    cudaSurfaceObject_t s;
    cudaTextureDesc how = {};
    cudaResourceDesc from = {};
    size_t pitch;
    EXPECT(!cudaMallocManaged(&y, sizeof *y) && !cudaMallocPitch(&memory, &pitch, sizeof *texels, 2));

    from.resType = cudaResourceTypeLinear;
    from.res.linear = {memory, format, sizeof texels};
    OK(cudaCreateTextureObject(&t, &from, &how, 0));
    OK(cudaMemcpy(memory, texels, sizeof texels, cudaMemcpyHostToDevice));
    EXPECT((fetch<<<1, 1>>>(t, y), result()) == 6 && !cudaDestroyTextureObject(t));

    from.resType = cudaResourceTypePitch2D;
    from.res.pitch2D = {memory, format, 3, 2, pitch};
    OK(cudaCreateTextureObject(&t, &from, &how, 0));
    OK(cudaMemcpy2D(memory, pitch, texels, sizeof *texels, sizeof *texels, 2, cudaMemcpyHostToDevice));
    EXPECT((sample<<<1, 1>>>(t, y, 7, 1), result()) == 6 && !cudaFree(memory) && !cudaDestroyTextureObject(t));

    from.resType = cudaResourceTypeArray;
    how.filterMode = cudaFilterModeLinear;
    how.normalizedCoords = 1;
    OK(cudaMallocArray(&from.res.array.array, &format, 3, 2, cudaArraySurfaceLoadStore));
    EXPECT(!cudaCreateTextureObject(&t, &from, &how, 0) && !cudaCreateSurfaceObject(&s, &from));
    OK(cudaMemcpy2DToArray(from.res.array.array, 0, 0, texels, sizeof *texels, sizeof *texels, 2, cudaMemcpyHostToDevice));
    EXPECT((sample<<<1, 1>>>(t, y, 1.5f, 0.5f), result()) == 3.5f);
    write<<<1, 1>>>(s);
    EXPECT((sample<<<1, 1>>>(t, y, 0, 0.75f), result()) == 22);
    OK(cudaMemcpy2DFromArray(texels, sizeof *texels, from.res.array.array, 4, 1, 8, 1, cudaMemcpyDeviceToHost));
    EXPECT(texels[0][0] == 5 && texels[0][1] == 40);
    EXPECT(!cudaDestroyTextureObject(t) && !cudaDestroySurfaceObject(s) && !cudaFreeArray(from.res.array.array));

    uchar2 pairs[2][1][2] = {{{{1, 2}, {3, 4}}}, {{{5, 6}, {7, 200}}}};
    cudaMemcpy3DParms copy = {};
    copy.srcPtr = make_cudaPitchedPtr(pairs, 4, 2, 1);
    copy.extent = make_cudaExtent(2, 1, 2);
    copy.kind = cudaMemcpyHostToDevice;
    format = cudaCreateChannelDesc<uchar2>();
    how = {};
    EXPECT(!cudaMalloc3DArray(&copy.dstArray, &format, copy.extent, cudaArrayLayered) && !cudaMemcpy3D(&copy));
    from.res.array.array = copy.dstArray;
    OK(cudaCreateTextureObject(&t, &from, &how, 0));
    EXPECT((layer<<<1, 1>>>(t, y), result()) == 200);
    puts("done");
}
