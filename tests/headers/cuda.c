/* Compiles only if src/device/cuda/run/driver.h agrees with the real cuda.h. */
#define _GNU_SOURCE
#define __CUDA_API_VERSION_INTERNAL /* which declares the earlier versions of functions too */
#include <cuda.h>

#define CU_STRUCT(ours, theirs) theirs
#include "../../src/device/cuda/run/driver.h"

#define SAME_FIELD(ours, field, theirs, their_field) \
    _Static_assert(sizeof(ours) == sizeof(theirs) && \
                       offsetof(ours, field) == offsetof(theirs, their_field), \
                   #field)
SAME_FIELD(CuAllocationNode, bytes, CUDA_MEM_ALLOC_NODE_PARAMS, bytesize);
SAME_FIELD(CuAllocationNode, address, CUDA_MEM_ALLOC_NODE_PARAMS, dptr);
SAME_FIELD(CuLaunchAttribute, value, CUlaunchAttribute, value.cooperative);
SAME_FIELD(CuLaunchConfig, stream, CUlaunchConfig, hStream);
SAME_FIELD(CuLaunchConfig, attribute_count, CUlaunchConfig, numAttrs);
SAME_FIELD(CuArrayShape, flags, CUDA_ARRAY3D_DESCRIPTOR, Flags);
SAME_FIELD(CuResource, channels, CUDA_RESOURCE_DESC, res.linear.numChannels);
SAME_FIELD(CuResource, sizes[2], CUDA_RESOURCE_DESC, res.pitch2D.pitchInBytes);
SAME_FIELD(CuSampling, flags, CUDA_TEXTURE_DESC, flags);
SAME_FIELD(CuCopy, from.address, CUDA_MEMCPY3D, srcDevice);
SAME_FIELD(CuCopy, to.array, CUDA_MEMCPY3D, dstArray);
SAME_FIELD(CuCopy, size, CUDA_MEMCPY3D, WidthInBytes);

#define SAME_VALUE(ours, theirs, value) _Static_assert((int)(ours) == (int)(theirs), #ours);
DRIVER_CONSTANTS(SAME_VALUE)

#define ASSIGN(name, suffix, params) .name = cu##name##suffix,
const Driver real_driver = {DRIVER_FUNCTIONS(ASSIGN) DRIVER_OPTIONAL_FUNCTIONS(ASSIGN)};
