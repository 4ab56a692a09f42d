// What the CPU refuses.
__global__ void gpu_only(int *out) {
    asm("mov.u32 %0, %%smid;" : "=r"(*out));
    __nvvm_cp_async_wait_all();
}
