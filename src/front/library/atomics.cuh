// Atomics and fences. Each atomic has three scopes, and orders nothing else.

#define DEVICE "syncscope(\"device\")"
#define BLOCK "syncscope(\"block\")"
#define SYSTEM ""

#define RMW(T, name, scope, op) T name(T *, T) IR("atomicrmw " #op " ptr $0, #1 $1 " scope " monotonic");
#define ATOMIC(name, scope, op) EACH_INTEGER(RMW, name, scope, op)
#define ATOMIC_ADD(name, scope) ATOMIC(name, scope, add) RMW(float, name, scope, fadd) RMW(double, name, scope, fadd)
#define ATOMIC_EXTREME(name, scope, op) EACH_SIGNED(RMW, name, scope, op) EACH_UNSIGNED(RMW, name, scope, u##op)
#define ATOMIC_EXCHANGE(name, scope) \
    ATOMIC(name, scope, xchg) \
    float name(float *p, float x) { return __int_as_float(name((int *)p, __float_as_int(x))); }
#define SWAP(T, name, scope) \
    T name(T *, T, T) IR("%a = cmpxchg ptr $0, #1 $1, #1 $2 " scope " monotonic monotonic", \
                         "extractvalue {#1, i1} %a, 0");
#define ATOMIC_SWAP(name, scope) EACH_INTEGER(SWAP, name, scope) SWAP(unsigned short, name, scope)

ATOMIC_ADD(atomicAdd, DEVICE) ATOMIC_ADD(atomicAdd_block, BLOCK) ATOMIC_ADD(atomicAdd_system, SYSTEM)
ATOMIC(atomicSub, DEVICE, sub) ATOMIC(atomicSub_block, BLOCK, sub) ATOMIC(atomicSub_system, SYSTEM, sub)
ATOMIC(atomicAnd, DEVICE, and) ATOMIC(atomicAnd_block, BLOCK, and) ATOMIC(atomicAnd_system, SYSTEM, and)
ATOMIC(atomicOr, DEVICE, or) ATOMIC(atomicOr_block, BLOCK, or) ATOMIC(atomicOr_system, SYSTEM, or)
ATOMIC(atomicXor, DEVICE, xor) ATOMIC(atomicXor_block, BLOCK, xor) ATOMIC(atomicXor_system, SYSTEM, xor)
ATOMIC_EXTREME(atomicMin, DEVICE, min) ATOMIC_EXTREME(atomicMin_block, BLOCK, min)
ATOMIC_EXTREME(atomicMin_system, SYSTEM, min)
ATOMIC_EXTREME(atomicMax, DEVICE, max) ATOMIC_EXTREME(atomicMax_block, BLOCK, max)
ATOMIC_EXTREME(atomicMax_system, SYSTEM, max)
ATOMIC_EXCHANGE(atomicExch, DEVICE) ATOMIC_EXCHANGE(atomicExch_block, BLOCK)
ATOMIC_EXCHANGE(atomicExch_system, SYSTEM)
ATOMIC_SWAP(atomicCAS, DEVICE) ATOMIC_SWAP(atomicCAS_block, BLOCK) ATOMIC_SWAP(atomicCAS_system, SYSTEM)

#define WRAPPING(name, as) unsigned name(unsigned *, unsigned) IS("llvm.nvvm.atomic." #as ".p0");
WRAPPING(atomicInc, load.inc.32) WRAPPING(atomicDec, load.dec.32)
WRAPPING(atomicInc_block, inc.gen.i.cta.i32) WRAPPING(atomicDec_block, dec.gen.i.cta.i32)
WRAPPING(atomicInc_system, inc.gen.i.sys.i32) WRAPPING(atomicDec_system, dec.gen.i.sys.i32)

// As in CUDA, the two parts of a pair are added one by one.
WITH(atomicAdd, __half, RMW, DEVICE, fadd)
__nv_bfloat16 atomicAdd(__nv_bfloat16 *p, __nv_bfloat16 x) {
    for (ushort old = 0, seen;; old = seen) {
        __nv_bfloat16 was = __ushort_as_bfloat16(old);
        if ((seen = atomicCAS((ushort *)p, old, __bfloat16_as_ushort(was + x))) == old) return was;
    }
}
#define ADD_PAIR(T, name) T##2 name(T##2 *p, T##2 a) { return {name(&p->x, a.x), name(&p->y, a.y)}; }
FOR(atomicAdd, EACH_NARROW, ADD_PAIR)

BARRIER void __threadfence(void) IS("llvm.nvvm.membar.gl");
BARRIER void __threadfence_block(void) IS("llvm.nvvm.membar.cta");
BARRIER void __threadfence_system(void) IS("llvm.nvvm.membar.sys");
