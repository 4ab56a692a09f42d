/* gpujit inside a CUDA application. They share memory, a stream, cuBLAS and a graph.
 *
 *     cc -I. -I$CUDA/include application.c gpujit.c -L$CUDA/lib64 -lcudart -lcublas */
#include "gpujit.h"

#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 1000 };

static void check(int failed, int line) {
    if (!failed) return;
    printf("line %d failed: %s\n", line, gj_last_error()->message);
    exit(1);
}

#define CHECK(call) check(call, __LINE__)

int main(void) {
    void *theirs = NULL;
    cudaStream_t cuda_stream = NULL;
    cublasHandle_t cublas = NULL;
    CHECK(cudaMalloc(&theirs, N * sizeof(float)) || cudaStreamCreate(&cuda_stream));
    CHECK(cublasCreate(&cublas) || cublasSetStream(cublas, cuda_stream));

    gj_context *gj = gj_open(&(gj_options){.device = "cuda"});
    gj_stream *stream = gj_stream_wrap(gj, cuda_stream);
    float *ours = gj_alloc(gj, N * sizeof(float)), dot = 0;
    int *shift = gj_alloc_host(gj, sizeof *shift);
    gj_kernel *fill = gj_elementwise(gj, "float *x, float *y, const int *shift",
                                     "x[i] = i, y[i + *shift] += 1", NULL);
    CHECK(!stream || !ours || !shift || !fill);

    cudaGraph_t graph = NULL;
    cudaGraphExec_t replay = NULL;
    CHECK(cudaStreamBeginCapture(cuda_stream, cudaStreamCaptureModeGlobal));
    CHECK(gj_map(fill, N, stream, GJ_ARGS(gj_ptr(theirs), gj_ptr(ours), gj_ptr(shift))));
    CHECK(cudaStreamEndCapture(cuda_stream, &graph) ||
          cudaGraphInstantiateWithFlags(&replay, graph, 0));

    for (int i = 0; i < 2; i++) CHECK(cudaGraphLaunch(replay, cuda_stream));
    CHECK(cublasSdot(cublas, N, theirs, 1, ours, 1, &dot) || gj_stream_sync(stream));
    printf("cuBLAS gives %g\n", dot);

    *shift = 1;
    CHECK(cudaGraphLaunch(replay, cuda_stream));
    if (gj_stream_sync(stream)) puts(gj_last_error()->message);
    return gj_close(gj) || cublasDestroy(cublas) || cudaFree(theirs);
}
