/* examples/matmul.cu, beside the same source built by nvcc, and beside cuBLAS. */
#include "bench.h"

enum { SIDE = 4096, PRODUCTS = 5 };

typedef struct Product {
    Instance *instance;
    gj_kernel *kernel; /* or */
    void *function;    /* or */
    void *cublas, *handle;
} Product;

/* cuBLAS stores by column, so it is asked for B * A. */
static void multiply_with_cublas(const Product *p) {
    enum { OF_FLOAT = 0, OF_HALF = 2, COMPUTE_FLOAT = 68, ANY_ALGORITHM = -1 };
    const float one = 1, zero = 0;
    const Instance *in = p->instance;
    require(!CALL_IN(p->cublas, int, "cublasGemmEx")(
                p->handle, 0, 0, SIDE, SIDE, SIDE, &one, in->values[2].pointer, OF_HALF, SIDE,
                in->values[1].pointer, OF_HALF, SIDE, &zero, in->values[0].pointer, OF_FLOAT, SIDE,
                COMPUTE_FLOAT, ANY_ALGORITHM),
            "cublasGemmEx");
}

static void multiply(void *data) {
    const Product *p = data;
    Instance *in = p->instance;
    for (int i = 0; i < PRODUCTS; i++) {
        if (p->kernel) require(!gj_launch(p->kernel, in->of->shape, in->args, in->count), "matmul");
        if (p->function) bare_launch(p->function, &in->of->shape, in);
        if (p->cublas) multiply_with_cublas(p);
    }
    bare_sync();
}

static Product open_cublas(Instance *instance) {
    Product product = {instance, .cublas = open_toolkit_library("cublas")};
    require(!product.cublas || !CALL_IN(product.cublas, int, "cublasCreate_v2")(&product.handle),
            "cublasCreate");
    return product;
}

void bench_tensor(gj_context *gpu) {
    const size_t count = (size_t)SIDE * SIDE;
    const Case of = {.name = "matmul",
                     .shape = {.grid = {SIDE / 128, SIDE / 128, 1}, .block = {256, 1, 1}},
                     .operands = {{'F', .count = count},
                                  {'Z', .count = count / 2},
                                  {'Z', .count = count / 2},
                                  {'i', .count = SIDE}}};
    Instance instance = open_instance(gpu, &of);
    gj_kernel *fill =
        gj_elementwise(gpu, "half *a, half *b", "a[i] = sinf(i), b[i] = cosf(i * 0.37f)", NULL);
    require(!gj_map(fill, count, NULL, instance.args + 1, 2), "filling the matrices");
    Product products[] = {
        {&instance,
         .kernel = gj_get_kernel(gj_compile_file(gpu, "examples/matmul.cu", NULL), NULL)},
        {&instance, .function = has_nvcc() ? nvcc_kernel("examples", "matmul") : NULL},
        open_cublas(&instance)};
    require(products[0].kernel, "matmul");
    const void *expected = result_of(&instance, multiply, &products[0], true);
    for (size_t i = 1; i < COUNT_OF(products); i++) {
        const char *peer = i == 1 ? "nvcc" : "cuBLAS";
        if (!products[i].function && !products[i].cublas) {
            skip_table("tensor cores", peer);
            continue;
        }
        const float *result = result_of(&instance, multiply, &products[i], false);
        require_alike(&of, result, expected);
        Timed times[] = {{multiply, &products[0], 0}, {multiply, &products[i], 0}};
        time_together(times, 2, 21);
        report(i == 1 ? "tensor cores" : "tensor, cuBLAS", "matmul 4096",
               times[0].seconds / PRODUCTS, peer, times[1].seconds / PRODUCTS);
    }
    close_instance(&instance);
}
