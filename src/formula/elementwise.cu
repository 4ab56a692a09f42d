/* The kernels of gj_elementwise. Each #include is one of the user's texts, so that messages point
 * into it. formula.c defines GJ_THREADS and GJ_EACH. GJ_COMMA is empty when there are no
 * parameters. A `return` in the statement ends the work on one element, not the thread. */

__global__ void elementwise(
#include "<params>"
    GJ_COMMA long gj_first, long gj_count) {
    const long i = gj_first + (long)blockIdx.x * GJ_THREADS + threadIdx.x;
    if (i >= gj_count) return;
    do {
#define return goto gj_done
#include "<statement>"
#undef return
    ;} while (0);
gj_done:;
}

/* Takes whole tiles of arrays that do not overlap, so each thread has several reads in flight. */
__global__ __attribute__((gj_disjoint)) void elementwise_tiles(
#include "<params>"
    GJ_COMMA long gj_first, long gj_count) {
#pragma unroll
    for (int gj_k = 0; gj_k < GJ_EACH; gj_k++) {
        const long i = ((long)blockIdx.x * GJ_EACH + gj_k) * GJ_THREADS + threadIdx.x;
        do {
#define return goto gj_done
#include "<statement>"
#undef return
        ;} while (0);
    gj_done:;
    }
}
