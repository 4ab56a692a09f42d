/* `bench word` runs the parts whose names contain the word. */
#include "bench.h"

int main(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    setenv("GPUJIT_CACHE_DIR", "", 0);
    setenv("CUDA_CACHE_DISABLE", "1", 1);
    setenv("POCL_KERNEL_CACHE", "0", 1);
    if (argc == 4)
        return (strcmp(argv[1], "grow") ? time_first_compile : time_growth)(argv[2], argv[3]);
    gj_context *gpu = gj_open(&(gj_options){.device = "cuda"});
    if (gpu) enter_gpu();
    printf("GPU: %s\n", gpu ? gj_device_name(gpu) : "none, so its tables are skipped");
    if (strstr("front", word)) bench_front();
    if (gpu && strstr("gpu stack", word)) bench_stack(gpu);
    if (gpu && strstr("gpu compile", word)) bench_compile(gpu);
    if (gpu && strstr("gpu processes", word)) bench_processes(argv[0]);
    if (strstr("programs", word)) bench_programs();
    if (strstr("growth", word)) bench_growth(argv[0]);
    if (strstr("memory", word)) bench_memory();
    if (gpu && strstr("gpu kernels", word)) bench_kernels(gpu);
    if (gpu && strstr("gpu templates", word)) bench_templates(gpu);
    if (gpu && strstr("gpu pointers", word)) bench_pointers(gpu);
    if (gpu && strstr("gpu tensor", word)) bench_tensor(gpu);
    if (gpu && strstr("gpu gradients", word)) bench_gradients(gpu);
    if (gpu && strstr("gpu arrays", word)) bench_arrays(gpu);
    if (gpu && strstr("gpu launches", word)) bench_launches(gpu);
    if (gpu && strstr("gpu calls", word)) bench_calls(gpu);
    if (strstr("cpu", word)) bench_cpu();
    if (strstr("opencl", word)) bench_opencl(gpu);
    if (strstr("sanitizer", word)) bench_sanitizer();
    write_json("build/bench.json", gpu ? gj_device_name(gpu) : "cpu");
    return gj_close(gpu) || has_wrong_results();
}
