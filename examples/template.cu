/* C++, which gpujit's front end does not read. from_clang.c runs its IR, template.ll, made by:
 *
 *     clang -x cuda --cuda-device-only -nocudainc -nocudalib -O1 -Xclang -disable-llvm-passes \
 *         -gline-tables-only -fno-discard-value-names -S -emit-llvm template.cu -o template.ll */
#include <__clang_cuda_builtin_vars.h>

struct Square {
    template <class T> __attribute__((device)) T operator()(T x) const { return x * x; }
};

template <class Function, class T> __attribute__((global)) void apply(T *values) {
    values[threadIdx.x] = Function()(values[threadIdx.x]);
}

template __attribute__((global)) void apply<Square, int>(int *);
