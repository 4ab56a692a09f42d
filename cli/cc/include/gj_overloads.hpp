// The forms of the runtime's calls that only C++ has. Every local name begins with gj_, so that no
// macro of a program meets it.
#pragma once
#pragma GCC system_header

// Allocations into a pointer of any type

template <class gj_T> cudaError_t cudaMalloc(gj_T **gj_to, size_t gj_bytes) {
    return cudaMalloc((void **)gj_to, gj_bytes);
}
template <class gj_T>
cudaError_t cudaMallocAsync(gj_T **gj_to, size_t gj_bytes, cudaStream_t gj_stream) {
    return cudaMallocAsync((void **)gj_to, gj_bytes, gj_stream);
}
template <class gj_T>
cudaError_t cudaMallocManaged(gj_T **gj_to, size_t gj_bytes,
                              unsigned gj_flags = cudaMemAttachGlobal) {
    return cudaMallocManaged((void **)gj_to, gj_bytes, gj_flags);
}
template <class gj_T>
cudaError_t cudaMallocPitch(gj_T **gj_to, size_t *gj_pitch, size_t gj_width, size_t gj_height) {
    return cudaMallocPitch((void **)gj_to, gj_pitch, gj_width, gj_height);
}
template <class gj_T>
cudaError_t cudaMallocHost(gj_T **gj_to, size_t gj_bytes, unsigned gj_flags = 0) {
    return cudaHostAlloc((void **)gj_to, gj_bytes, gj_flags);
}
template <class gj_T> cudaError_t cudaHostAlloc(gj_T **gj_to, size_t gj_bytes, unsigned gj_flags) {
    return cudaHostAlloc((void **)gj_to, gj_bytes, gj_flags);
}
template <class gj_T>
cudaError_t cudaHostGetDevicePointer(gj_T **gj_to, void *gj_host, unsigned gj_flags) {
    return cudaHostGetDevicePointer((void **)gj_to, gj_host, gj_flags);
}

inline cudaError_t cudaEventCreate(cudaEvent_t *gj_event, unsigned gj_flags) {
    return cudaEventCreateWithFlags(gj_event, gj_flags);
}

// As CUDA 13 spells them.
inline int gj_cc_device_at(cudaMemLocation gj_where) {
    return gj_where.type == cudaMemLocationTypeDevice ? gj_where.id : cudaCpuDeviceId;
}
inline cudaError_t cudaMemPrefetchAsync(const void *gj_start, size_t gj_bytes,
                                        cudaMemLocation gj_where, unsigned,
                                        cudaStream_t gj_stream = 0) {
    return cudaMemPrefetchAsync(gj_start, gj_bytes, gj_cc_device_at(gj_where), gj_stream);
}
inline cudaError_t cudaMemAdvise(const void *gj_start, size_t gj_bytes, cudaMemoryAdvise gj_advice,
                                 cudaMemLocation gj_where) {
    return cudaMemAdvise(gj_start, gj_bytes, gj_advice, gj_cc_device_at(gj_where));
}

// A variable in place of its address

#define GJ_ADDRESS(variable) (const void *)__builtin_addressof(variable)
template <class gj_T>
cudaError_t cudaMemcpyToSymbol(const gj_T &gj_to, const void *gj_from, size_t gj_bytes,
                               size_t gj_offset = 0,
                               cudaMemcpyKind gj_kind = cudaMemcpyHostToDevice) {
    return cudaMemcpyToSymbol(GJ_ADDRESS(gj_to), gj_from, gj_bytes, gj_offset, gj_kind);
}
template <class gj_T>
cudaError_t cudaMemcpyFromSymbol(void *gj_to, const gj_T &gj_from, size_t gj_bytes,
                                 size_t gj_offset = 0,
                                 cudaMemcpyKind gj_kind = cudaMemcpyDeviceToHost) {
    return cudaMemcpyFromSymbol(gj_to, GJ_ADDRESS(gj_from), gj_bytes, gj_offset, gj_kind);
}
template <class gj_T>
cudaError_t cudaMemcpyToSymbolAsync(const gj_T &gj_to, const void *gj_from, size_t gj_bytes,
                                    size_t gj_offset = 0,
                                    cudaMemcpyKind gj_kind = cudaMemcpyHostToDevice,
                                    cudaStream_t gj_stream = 0) {
    return cudaMemcpyToSymbolAsync(GJ_ADDRESS(gj_to), gj_from, gj_bytes, gj_offset, gj_kind,
                                   gj_stream);
}
template <class gj_T>
cudaError_t cudaMemcpyFromSymbolAsync(void *gj_to, const gj_T &gj_from, size_t gj_bytes,
                                      size_t gj_offset = 0,
                                      cudaMemcpyKind gj_kind = cudaMemcpyDeviceToHost,
                                      cudaStream_t gj_stream = 0) {
    return cudaMemcpyFromSymbolAsync(gj_to, GJ_ADDRESS(gj_from), gj_bytes, gj_offset, gj_kind,
                                     gj_stream);
}
template <class gj_T> cudaError_t cudaGetSymbolAddress(void **gj_to, const gj_T &gj_of) {
    return cudaGetSymbolAddress(gj_to, GJ_ADDRESS(gj_of));
}
template <class gj_T> cudaError_t cudaGetSymbolSize(size_t *gj_to, const gj_T &gj_of) {
    return cudaGetSymbolSize(gj_to, GJ_ADDRESS(gj_of));
}

// A kernel in place of its address

template <class gj_T>
cudaError_t cudaLaunchKernel(gj_T *gj_kernel, dim3 gj_grid, dim3 gj_block, void **gj_args,
                             size_t gj_shared = 0, cudaStream_t gj_stream = 0) {
    return cudaLaunchKernel((const void *)gj_kernel, gj_grid, gj_block, gj_args, gj_shared,
                            gj_stream);
}
template <class gj_T>
cudaError_t cudaLaunchCooperativeKernel(gj_T *gj_kernel, dim3 gj_grid, dim3 gj_block,
                                        void **gj_args, size_t gj_shared = 0,
                                        cudaStream_t gj_stream = 0) {
    return cudaLaunchCooperativeKernel((const void *)gj_kernel, gj_grid, gj_block, gj_args,
                                       gj_shared, gj_stream);
}
template <class gj_T>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *gj_to, gj_T *gj_kernel) {
    return cudaFuncGetAttributes(gj_to, (const void *)gj_kernel);
}
template <class gj_T>
cudaError_t cudaFuncSetAttribute(gj_T *gj_kernel, cudaFuncAttribute gj_attribute, int gj_value) {
    return cudaFuncSetAttribute((const void *)gj_kernel, gj_attribute, gj_value);
}
template <class gj_T> cudaError_t cudaFuncSetCacheConfig(gj_T *gj_kernel, cudaFuncCache gj_choice) {
    return cudaFuncSetCacheConfig((const void *)gj_kernel, gj_choice);
}
template <class gj_T>
cudaError_t cudaFuncSetSharedMemConfig(gj_T *gj_kernel, cudaSharedMemConfig gj_choice) {
    return cudaFuncSetSharedMemConfig((const void *)gj_kernel, gj_choice);
}
template <class gj_T>
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *gj_to, gj_T gj_kernel,
                                                          int gj_threads, size_t gj_shared) {
    return cudaOccupancyMaxActiveBlocksPerMultiprocessor(gj_to, (const void *)gj_kernel, gj_threads,
                                                         gj_shared);
}

// The largest block among those that put most threads on a multiprocessor.
template <class gj_Bytes, class gj_T>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *gj_grid, int *gj_block,
                                                           gj_T gj_kernel, gj_Bytes gj_shared_for,
                                                           int gj_limit = 0) {
    int gj_processors = 0, gj_most = 0, gj_blocks = 0;
    cudaError_t gj_error =
        cudaDeviceGetAttribute(&gj_processors, cudaDevAttrMultiProcessorCount, 0);
    *gj_grid = *gj_block = 0;
    for (int gj_threads = gj_limit > 0 && gj_limit < 1024 ? gj_limit : 1024;
         gj_threads > 0 && !gj_error; gj_threads = (gj_threads - 1) / 32 * 32) {
        gj_error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(&gj_blocks, gj_kernel, gj_threads,
                                                                 gj_shared_for(gj_threads));
        if (gj_error || gj_blocks * gj_threads <= gj_most) continue;
        gj_most = gj_blocks * gj_threads;
        *gj_grid = gj_blocks * gj_processors;
        *gj_block = gj_threads;
    }
    return gj_error;
}
template <class gj_T>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *gj_grid, int *gj_block, gj_T gj_kernel,
                                               size_t gj_shared = 0, int gj_limit = 0) {
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        gj_grid, gj_block, gj_kernel, [=](int) { return gj_shared; }, gj_limit);
}

// The format of a number, or of a vector of them

template <class gj_T> auto gj_cc_channel(gj_T *, int) -> decltype(gj_T::x);
template <class gj_T> gj_T gj_cc_channel(gj_T *, long);
template <class gj_T> cudaChannelFormatDesc cudaCreateChannelDesc() {
    typedef decltype(gj_cc_channel((gj_T *)0, 0)) gj_C;
    int gj_bits = 8 * sizeof(gj_C), gj_count = sizeof(gj_T) / sizeof(gj_C);
    return cudaCreateChannelDesc(gj_bits, gj_count > 1 ? gj_bits : 0, gj_count > 2 ? gj_bits : 0,
                                 gj_count > 3 ? gj_bits : 0,
                                 (float)gj_C(0.5f) > 0 ? cudaChannelFormatKindFloat
                                 : (float)gj_C(-1) < 0 ? cudaChannelFormatKindSigned
                                                       : cudaChannelFormatKindUnsigned);
}
inline cudaChannelFormatDesc cudaCreateChannelDescHalf() {
    return cudaCreateChannelDesc(16, 0, 0, 0, cudaChannelFormatKindFloat);
}
