// What a .cu file's kernels and launches become on the host:
//
//   void k(float *x) {
//       struct gj_cc_kernel_tag {};
//       gj_cc_stub<gj_cc_kernel_tag, decltype(x)>(&gj_cc_this_unit, x);
//   }
//   (gj_cc_configure(grid, block), k(x));
#pragma once
#pragma GCC system_header

#include "gj_stubs.h"

#include <type_traits>
#include <typeinfo>

namespace {
extern gj_cc_unit gj_cc_this_unit;
}

// Only kernels have these, but a signature or a constructor's list may name them.
extern const uint3 threadIdx, blockIdx;
extern const dim3 blockDim, gridDim;
const int warpSize = 32;

struct __half;
struct __nv_bfloat16;

struct gj_cc_configure : gj_cc_shape {
    gj_cc_configure(dim3 gj_blocks, dim3 gj_threads, size_t gj_bytes = 0, cudaStream_t gj_queue = 0,
                    const char *gj_path = __builtin_FILE(), int gj_number = __builtin_LINE())
        : gj_cc_shape{gj_blocks, gj_threads, gj_bytes, gj_queue, gj_path, gj_number, 0} {
        gj_cc_begin_launch(this);
    }
    ~gj_cc_configure() { gj_cc_end_launch(this); }
};

template <class gj_T, bool = std::is_enum<gj_T>::value> struct gj_cc_plain {
    typedef gj_T gj_type;
};
template <class gj_T> struct gj_cc_plain<gj_T *__restrict__, false> { typedef gj_T *gj_type; };
template <class gj_T> struct gj_cc_plain<gj_T, true> {
    typedef typename std::underlying_type<gj_T>::type gj_type;
};

template <class gj_P,
          class gj_T = typename gj_cc_plain<typename std::remove_cv<gj_P>::type>::gj_type>
constexpr gj_cc_kind gj_cc_kind_of(gj_P *) {
    return std::is_floating_point<gj_T>::value                                 ? GJ_CC_REAL
           : std::is_signed<gj_T>::value                                       ? GJ_CC_SIGNED
           : std::is_integral<gj_T>::value                                     ? GJ_CC_UNSIGNED
           : std::is_same<gj_T, __half>::value                                 ? GJ_CC_HALF
           : std::is_same<gj_T, __nv_bfloat16>::value                          ? GJ_CC_BFLOAT
           : std::is_function<typename std::remove_pointer<gj_T>::type>::value ? GJ_CC_FUNCTION
           : std::is_scalar<gj_T>::value                                       ? GJ_CC_POINTER
                                                                               : GJ_CC_STRUCT;
}

template <class gj_P> constexpr gj_cc_param gj_cc_param_of() {
    return {std::is_reference<gj_P>::value
                ? GJ_CC_REFERENCE
                : gj_cc_kind_of((typename std::remove_reference<gj_P>::type *)0),
            sizeof(gj_P)};
}

// It reads no argument, since the runtime also calls a stub without any, to learn which kernel an
// address is.
template <class gj_Tag, class... gj_Params, class... gj_Args>
void gj_cc_stub(gj_cc_unit *gj_unit, gj_Args &...gj_args) {
    static gj_cc_kernel gj_kernel = {gj_unit, typeid(gj_Tag).name(), 0};
    static const gj_cc_param gj_params[] = {gj_cc_param_of<gj_Params>()..., {GJ_CC_STRUCT, 0}};
    void *gj_values[] = {(void *)__builtin_addressof(gj_args)..., 0};
    gj_cc_launch(&gj_kernel, gj_params, gj_values);
}
