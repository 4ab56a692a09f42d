/* GJ_WITHOUT_FRONT leaves out src/front, and GJ_WITHOUT_CPU src/device/cpu. */
#include "parts.h"

#include "device/cpu/run/cpu.h"
#include "front/front.h"

Parts optional_parts(void) {
    Parts parts = {0};
#ifndef GJ_WITHOUT_FRONT
    parts.translate_cuda = translate;
#endif
#ifndef GJ_WITHOUT_CPU
    parts.open_cpu = open_cpu;
    parts.describe_cpu = describe_cpu;
#endif
    return parts;
}
