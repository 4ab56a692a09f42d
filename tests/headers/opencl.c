/* Compiles only if src/device/opencl/run/runtime.h agrees with the real headers. */
#define _GNU_SOURCE
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "../../src/device/opencl/run/runtime.h"

#define SAME_VALUE(name, value) _Static_assert(OPENCL_##name == CL_##name, #name);
OPENCL_CONSTANTS(SAME_VALUE)

#ifdef CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT
_Static_assert(OPENCL_FLOAT_ATOMICS == CL_DEVICE_SINGLE_FP_ATOMIC_CAPABILITIES_EXT &&
                   OPENCL_DOUBLE_ATOMICS == CL_DEVICE_DOUBLE_FP_ATOMIC_CAPABILITIES_EXT &&
                   OPENCL_ADDS_ANYWHERE ==
                       (CL_DEVICE_GLOBAL_FP_ATOMIC_ADD_EXT | CL_DEVICE_LOCAL_FP_ATOMIC_ADD_EXT),
               "cl_ext_float_atomics");
#endif

#define ASSIGN(result, name, params) .name = cl##name,
const OpenClApi real_opencl = {OPENCL_FUNCTIONS(ASSIGN) OPENCL_OPTIONAL_FUNCTIONS(ASSIGN)};
