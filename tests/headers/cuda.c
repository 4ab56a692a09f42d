/* Compiles only if src/device/cuda/run/driver.h agrees with the real cuda.h. */
#define _GNU_SOURCE
#define __CUDA_API_VERSION_INTERNAL /* which declares the earlier versions of functions too */
#include <cuda.h>

#define CU_ALLOCATION_NODE CUDA_MEM_ALLOC_NODE_PARAMS
#include "../../src/device/cuda/run/driver.h"

_Static_assert(sizeof(CuAllocationNode) == sizeof(CU_ALLOCATION_NODE), "node");
_Static_assert(offsetof(CuAllocationNode, bytes) == offsetof(CU_ALLOCATION_NODE, bytesize),
               "bytes");
_Static_assert(offsetof(CuAllocationNode, address) == offsetof(CU_ALLOCATION_NODE, dptr),
               "address");

#define SAME_VALUE(ours, theirs, value) _Static_assert((int)(ours) == (int)(theirs), #ours);
DRIVER_CONSTANTS(SAME_VALUE)

#define ASSIGN(name, suffix, params) .name = cu##name##suffix,
const Driver real_driver = {DRIVER_FUNCTIONS(ASSIGN) DRIVER_OPTIONAL_FUNCTIONS(ASSIGN)};
