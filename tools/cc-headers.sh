#!/bin/sh
# Fills a folder with the headers that `gpujit cc` gives to the host's compiler: those of
# cli/cc/include, CUDA's other names for them, and two that the kernels' library already has.
set -eu
to=$1
library=src/front/library
rm -rf "$to"
mkdir -p "$to/cooperative_groups" "$to/cuda/std"
cp cli/cc/include/* "$to"

also_named() {
    header=$1
    shift
    for name; do echo "#include <$header>" >"$to/$name"; done
}

also_named cuda_runtime.h cuda.h builtin_types.h channel_descriptor.h cuda_device_runtime_api.h cuda_pipeline.h \
    cuda_pipeline_primitives.h cuda_profiler_api.h cuda_surface_types.h cuda_texture_types.h device_atomic_functions.h \
    device_functions.h device_launch_parameters.h device_types.h host_defines.h math_functions.h surface_types.h \
    sm_20_atomic_functions.h sm_30_intrinsics.h sm_32_intrinsics.h sm_35_intrinsics.h sm_60_atomic_functions.h \
    sm_61_intrinsics.h texture_fetch_functions.h texture_indirect_functions.h texture_types.h vector_functions.h
grep '^#define CUDA_VERSION' $library/cuda_macros.cuh >>"$to/cuda.h"
also_named cuda_fp16.h cuda_bf16.h
also_named curand_kernel.h curand.h
also_named cooperative_groups.h cooperative_groups/memcpy_async.h cooperative_groups/reduce.h cooperative_groups/scan.h

for name in array cassert cfloat climits cmath cstddef cstdint functional limits type_traits utility; do
    printf '#include <%s>\n#include <new>\nnamespace cuda { namespace std { using namespace ::std; } }\n' $name >"$to/cuda/std/$name"
done

{
    printf '#pragma once\n#include <float.h>\n#include <math.h>\n'
    grep '^#define CUDART_' $library/cuda_macros.cuh | grep -v CUDART_VERSION
} >"$to/math_constants.h"

{
    printf '#pragma once\n#pragma GCC system_header\n#include <cuda_runtime.h>\n#include <math.h>\nnamespace {\n'
    cat $library/complex.cuh
    sed -n 's/^#define \([A-Z_]*\).*/#undef \1/p' $library/complex.cuh
    echo '}'
} >"$to/cuComplex.h"
