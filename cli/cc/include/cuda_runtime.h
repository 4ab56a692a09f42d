/* CUDA's runtime, as `gpujit cc` gives it to the host's compiler. */
#ifndef __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"

#ifdef __cplusplus
#include "gj_overloads.hpp"
#endif
#ifdef __CUDACC__
#include "gj_launch.hpp"
#include "gj_maths.hpp"
#endif

/* Calls that can be mistaken learn where they stand. Each is still a function with an address. */
#define GJ_PLACED(...) gj_cc_result((gj_cc_at(__FILE__, __LINE__), __VA_ARGS__))
#define cudaMalloc(...) GJ_PLACED(cudaMalloc(__VA_ARGS__))
#define cudaMallocAsync(...) GJ_PLACED(cudaMallocAsync(__VA_ARGS__))
#define cudaMallocManaged(...) GJ_PLACED(cudaMallocManaged(__VA_ARGS__))
#define cudaMallocPitch(...) GJ_PLACED(cudaMallocPitch(__VA_ARGS__))
#define cudaMalloc3D(...) GJ_PLACED(cudaMalloc3D(__VA_ARGS__))
#define cudaMallocHost(...) GJ_PLACED(cudaMallocHost(__VA_ARGS__))
#define cudaHostAlloc(...) GJ_PLACED(cudaHostAlloc(__VA_ARGS__))
#define cudaHostRegister(...) GJ_PLACED(cudaHostRegister(__VA_ARGS__))
#define cudaHostUnregister(...) GJ_PLACED(cudaHostUnregister(__VA_ARGS__))
#define cudaHostGetDevicePointer(...) GJ_PLACED(cudaHostGetDevicePointer(__VA_ARGS__))
#define cudaFree(...) GJ_PLACED(cudaFree(__VA_ARGS__))
#define cudaFreeAsync(...) GJ_PLACED(cudaFreeAsync(__VA_ARGS__))
#define cudaFreeHost(...) GJ_PLACED(cudaFreeHost(__VA_ARGS__))
#define cudaMemcpy(...) GJ_PLACED(cudaMemcpy(__VA_ARGS__))
#define cudaMemcpyAsync(...) GJ_PLACED(cudaMemcpyAsync(__VA_ARGS__))
#define cudaMemcpyPeer(...) GJ_PLACED(cudaMemcpyPeer(__VA_ARGS__))
#define cudaMemcpyPeerAsync(...) GJ_PLACED(cudaMemcpyPeerAsync(__VA_ARGS__))
#define cudaMemcpy2D(...) GJ_PLACED(cudaMemcpy2D(__VA_ARGS__))
#define cudaMemcpy2DAsync(...) GJ_PLACED(cudaMemcpy2DAsync(__VA_ARGS__))
#define cudaMemcpy3D(...) GJ_PLACED(cudaMemcpy3D(__VA_ARGS__))
#define cudaMemcpy3DAsync(...) GJ_PLACED(cudaMemcpy3DAsync(__VA_ARGS__))
#define cudaMemset(...) GJ_PLACED(cudaMemset(__VA_ARGS__))
#define cudaMemsetAsync(...) GJ_PLACED(cudaMemsetAsync(__VA_ARGS__))
#define cudaMemset2D(...) GJ_PLACED(cudaMemset2D(__VA_ARGS__))
#define cudaMemset2DAsync(...) GJ_PLACED(cudaMemset2DAsync(__VA_ARGS__))
#define cudaMemset3D(...) GJ_PLACED(cudaMemset3D(__VA_ARGS__))
#define cudaMemcpyToSymbol(...) GJ_PLACED(cudaMemcpyToSymbol(__VA_ARGS__))
#define cudaMemcpyFromSymbol(...) GJ_PLACED(cudaMemcpyFromSymbol(__VA_ARGS__))
#define cudaMemcpyToSymbolAsync(...) GJ_PLACED(cudaMemcpyToSymbolAsync(__VA_ARGS__))
#define cudaMemcpyFromSymbolAsync(...) GJ_PLACED(cudaMemcpyFromSymbolAsync(__VA_ARGS__))
#define cudaGetSymbolAddress(...) GJ_PLACED(cudaGetSymbolAddress(__VA_ARGS__))
#define cudaGetSymbolSize(...) GJ_PLACED(cudaGetSymbolSize(__VA_ARGS__))
#define cudaStreamDestroy(...) GJ_PLACED(cudaStreamDestroy(__VA_ARGS__))
#define cudaStreamSynchronize(...) GJ_PLACED(cudaStreamSynchronize(__VA_ARGS__))
#define cudaStreamQuery(...) GJ_PLACED(cudaStreamQuery(__VA_ARGS__))
#define cudaStreamWaitEvent(...) GJ_PLACED(cudaStreamWaitEvent(__VA_ARGS__))
#define cudaEventDestroy(...) GJ_PLACED(cudaEventDestroy(__VA_ARGS__))
#define cudaEventRecord(...) GJ_PLACED(cudaEventRecord(__VA_ARGS__))
#define cudaEventSynchronize(...) GJ_PLACED(cudaEventSynchronize(__VA_ARGS__))
#define cudaEventQuery(...) GJ_PLACED(cudaEventQuery(__VA_ARGS__))
#define cudaEventElapsedTime(...) GJ_PLACED(cudaEventElapsedTime(__VA_ARGS__))
#define cudaLaunchKernel(...) GJ_PLACED(cudaLaunchKernel(__VA_ARGS__))
#define cudaLaunchCooperativeKernel(...) GJ_PLACED(cudaLaunchCooperativeKernel(__VA_ARGS__))
#define cudaFuncSetAttribute(...) GJ_PLACED(cudaFuncSetAttribute(__VA_ARGS__))
#define cudaMallocArray(...) GJ_PLACED(cudaMallocArray(__VA_ARGS__))
#define cudaMalloc3DArray(...) GJ_PLACED(cudaMalloc3DArray(__VA_ARGS__))
#define cudaFreeArray(...) GJ_PLACED(cudaFreeArray(__VA_ARGS__))
#define cudaMemcpyToArray(...) GJ_PLACED(cudaMemcpyToArray(__VA_ARGS__))
#define cudaMemcpyFromArray(...) GJ_PLACED(cudaMemcpyFromArray(__VA_ARGS__))
#define cudaMemcpy2DToArray(...) GJ_PLACED(cudaMemcpy2DToArray(__VA_ARGS__))
#define cudaMemcpy2DFromArray(...) GJ_PLACED(cudaMemcpy2DFromArray(__VA_ARGS__))
#define cudaCreateTextureObject(...) GJ_PLACED(cudaCreateTextureObject(__VA_ARGS__))
#define cudaCreateSurfaceObject(...) GJ_PLACED(cudaCreateSurfaceObject(__VA_ARGS__))
#define cudaDestroyTextureObject(...) GJ_PLACED(cudaDestroyTextureObject(__VA_ARGS__))
#define cudaDestroySurfaceObject(...) GJ_PLACED(cudaDestroySurfaceObject(__VA_ARGS__))

#endif
