/* The parts that gpujit was built with. Only parts.c names them. */
#ifndef GJ_PARTS_H
#define GJ_PARTS_H

#include "device/device.h"
#include "program/unit.h"

typedef struct Parts {
    Translation (*translate_cuda)(Arena *arena, const Unit *unit);
    gj_status (*open_cpu)(Device **device);
    gj_device_info (*describe_cpu)(void);
    gj_status (*open_opencl)(int ordinal, Device **device);
    size_t (*list_opencl)(gj_device_info *infos, size_t capacity);
    Target (*spirv_target)(void);
    const Differentiator *differentiator;
} Parts;

INTERNAL Parts optional_parts(void); /* what is left out is NULL */

#endif
