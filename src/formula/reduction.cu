/* The kernels of gj_reduction, put together as elementwise.cu is. A block reads a tile in the order
 * that suits memory, then combines neighbours, in a tree that depends on nothing but the length. */

typedef
#include "<type>"
    gj_type;

static_assert(sizeof(gj_type) <= GJ_MAX_BYTES,
              "a reduction's type has at most " GJ_MAX_BYTES_TEXT " bytes");

gj_type gj_identity(void) {
    return
#include "<identity>"
        ;
}

gj_type gj_combine(gj_type a, gj_type b) {
    return
#include "<combine>"
        ;
}

/* The padding keeps threads out of each other's banks. */
__shared__ gj_type gj_tile[GJ_THREADS * GJ_EACH / 32 * 33];
gj_type *gj_slot(unsigned gj_n) { return &gj_tile[gj_n + gj_n / 32]; }

/* Leaves one total for each run of gj_each neighbours. */
void gj_shrink(unsigned gj_threads, unsigned gj_each) {
    gj_type gj_total;
    __syncthreads();
    if (threadIdx.x < gj_threads) {
        gj_total = *gj_slot(threadIdx.x * gj_each);
#pragma unroll
        for (unsigned gj_k = 1; gj_k < gj_each; gj_k++)
            gj_total = gj_combine(gj_total, *gj_slot(threadIdx.x * gj_each + gj_k));
    }
    __syncthreads();
    if (threadIdx.x < gj_threads) *gj_slot(threadIdx.x) = gj_total;
}

void gj_finish(const gj_type *gj_values, gj_type *gj_totals) {
#pragma unroll
    for (unsigned gj_k = 0; gj_k < GJ_EACH; gj_k++)
        *gj_slot(gj_k * GJ_THREADS + threadIdx.x) = gj_values[gj_k];
    gj_shrink(GJ_THREADS, GJ_EACH);
    gj_shrink(16, GJ_THREADS / 16);
    gj_shrink(1, 16);
    if (!threadIdx.x) gj_totals[blockIdx.x] = gj_tile[0];
}

__global__ void reduction(
#include "<params>"
    GJ_COMMA gj_type *gj_totals, long gj_count) {
    gj_type gj_values[GJ_EACH];
    long i; /* here, so that a parameter cannot have this name */
#pragma unroll
    for (int gj_k = 0; gj_k < GJ_EACH; gj_k++) {
        const long i = ((long)blockIdx.x * GJ_EACH + gj_k) * GJ_THREADS + threadIdx.x;
        gj_values[gj_k] = gj_identity();
        if (i < gj_count) gj_values[gj_k] =
#include "<map>"
            ;
    }
    gj_finish(gj_values, gj_totals);
}

/* Later rounds combine the totals of the round before. */
__global__ void reduction_totals(const gj_type *gj_parts, gj_type *gj_totals, long gj_count) {
    gj_type gj_values[GJ_EACH];
#pragma unroll
    for (int gj_k = 0; gj_k < GJ_EACH; gj_k++) {
        const long gj_i = ((long)blockIdx.x * GJ_EACH + gj_k) * GJ_THREADS + threadIdx.x;
        gj_values[gj_k] = gj_identity();
        if (gj_i < gj_count) gj_values[gj_k] = gj_parts[gj_i];
    }
    gj_finish(gj_values, gj_totals);
}
