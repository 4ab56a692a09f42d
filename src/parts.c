/* Each GJ_WITHOUT_ switch leaves out the folder of its name. */
#include "parts.h"

#include "device/cpu/run/cpu.h"
#include "device/opencl/run/opencl.h"
#include "front/front.h"
#include "ir/gradient/gradient.h"

Parts optional_parts(void) {
    Parts parts = {0};
#ifndef GJ_WITHOUT_FRONT
    parts.translate_cuda = translate;
#endif
#ifndef GJ_WITHOUT_CPU
    parts.open_cpu = open_cpu;
    parts.describe_cpu = describe_cpu;
#endif
#ifndef GJ_WITHOUT_OPENCL
    parts.open_opencl = open_opencl;
    parts.list_opencl = list_opencl;
    parts.spirv_target = spirv_target;
#endif
#ifndef GJ_WITHOUT_GRADIENT
    parts.differentiator = differentiator();
#endif
    return parts;
}
