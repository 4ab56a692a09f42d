/* The kernels in bench/kernels, with their shapes and data. */
#include "bench.h"

enum { ROW_ENTRIES = 16 };

#define LINE(count) \
    { \
        .grid = {(count) / 256, 1, 1}, .block = { 256, 1, 1 } \
    }
#define SQUARE(blocks, width, height) \
    { \
        .grid = {blocks, blocks, 1}, .block = { width, height, 1 } \
    }

size_t get_cases(Case *cases, bool is_small) {
    size_t n = is_small ? 1 << 23 : 1 << 26, side = is_small ? 2048 : 8192,
           m = is_small ? 512 : 2048;
    size_t rows = n / ROW_ENTRIES, bodies = is_small ? 4096 : 65536,
           workers = is_small ? 1 << 13 : 1 << 20;
    Operand grid = {'F', side * side}, matrix = {'F', m * m};
    const Case all[] = {
        {"saxpy", LINE(n), {{'F', n}, {'F', n}, {'f', 2}, {'i', n}}},
        {"stencil", SQUARE(side / 16, 16, 16), {grid, grid, {'i', side}}},
        {"naive_matmul", SQUARE(m / 16, 16, 16), {matrix, matrix, matrix, {'i', m}}},
        {"tiled_matmul", SQUARE(m / 16, 16, 16), {matrix, matrix, matrix, {'i', m}}},
        {"blocked_matmul", SQUARE(m / 64, 16, 16), {matrix, matrix, matrix, {'i', m}}},
        {"transpose", SQUARE(side / 32, 32, 8), {grid, grid, {'i', side}}},
        {"reduction", LINE(workers), {{'F', workers / 256}, {'F', n}, {'i', n}}},
        {"scan", LINE(n), {{'F', n}, {'F', n}, {'i', n}}},
        {"histogram", LINE(workers), {{'Z', 256}, {'F', n / 4}, {'i', n}}},
        {"spmv",
         LINE(rows),
         {{'F', rows}, {'R', rows + 1}, {'C', n}, {'F', n}, {'F', rows}, {'i', rows}}},
        {"nbody", LINE(bodies), {{'F', 4 * bodies}, {'F', 4 * bodies}, {'i', bodies}}},
        {"softmax", LINE(side * 256), {grid, grid, {'i', side}}},
        {"convolution",
         SQUARE(side / 32, 16, 16),
         {grid, grid, {'F', 25}, {'i', side / 2}, {'i', 2}}},
    };
    memcpy(cases, all, sizeof all);
    return COUNT_OF(all);
}

char *case_source(const char *name) {
    char path[128], *source = calloc(1, 1 << 16);
    snprintf(path, sizeof path, "bench/kernels/%s.cu", name);
    FILE *file = fopen(path, "r");
    require(file && fread(source, 1, (1 << 16) - 1, file) && fclose(file) == 0, path);
    return source;
}

gj_kernel *compile_case(gj_context *context, const char *name, bool unchecked, const char *define) {
    char *source = case_source(name);
    gj_compile_options options = {.defines = (const char *[]){define, NULL},
                                  .unchecked = unchecked};
    gj_kernel *kernel = gj_get_kernel(gj_compile(context, source, &options), name);
    require(kernel, name);
    free(source);
    return kernel;
}

/* A sparse matrix's entries lie in a band, as a mesh's do. */
void *operand_contents(Operand operand) {
    void *words = calloc(operand.count, 4);
    if (operand.kind == 'F') fill_random(words, operand.count);
    for (size_t i = 0; i < operand.count && operand.kind == 'R'; i++)
        ((int *)words)[i] = (int)(i * ROW_ENTRIES);
    for (size_t i = 0; i < operand.count && operand.kind == 'C'; i++)
        ((int *)words)[i] =
            (int)((i / ROW_ENTRIES + i * 2654435761U % 4093) % (operand.count / ROW_ENTRIES));
    return words;
}

static void fill_operand(Instance *instance, size_t index) {
    Operand operand = instance->of->operands[index];
    void *contents = operand_contents(operand);
    require(
        !gj_copy(instance->context, instance->values[index].pointer, contents, operand.count * 4),
        "filling an array");
    free(contents);
}

Instance open_instance(gj_context *context, const Case *of) {
    Instance instance = {.context = context, .of = of};
    for (size_t i = 0; i < MAX_ARGS && of->operands[i].kind; i = ++instance.count) {
        Operand operand = of->operands[i];
        if (operand.kind == 'i') {
            instance.args[i] = gj_int(instance.values[i].integer = (int)operand.count);
        } else if (operand.kind == 'f') {
            instance.args[i] = gj_float(instance.values[i].real = (float)operand.count);
        } else {
            instance.args[i] =
                gj_ptr(instance.values[i].pointer = gj_alloc(context, operand.count * 4));
            fill_operand(&instance, i);
        }
    }
    return instance;
}

void close_instance(Instance *instance) {
    for (size_t i = 0; i < instance->count; i++)
        if (instance->of->operands[i].kind < 'a')
            gj_free(instance->context, instance->values[i].pointer);
}

float *result_of(Instance *instance, void (*run)(void *), void *data) {
    size_t bytes = instance->of->operands[0].count * 4;
    float *result = malloc(bytes);
    fill_operand(instance, 0);
    run(data);
    require(!gj_copy(instance->context, result, instance->values[0].pointer, bytes),
            instance->of->name);
    return result;
}

void require_alike(const Case *of, const float *a, const float *b) {
    double difference = 0, size = 0;
    for (size_t i = 0; i < of->operands[0].count; i++) {
        double x = of->operands[0].kind == 'Z' ? (double)((const int *)a)[i] : a[i],
               y = of->operands[0].kind == 'Z' ? (double)((const int *)b)[i] : b[i];
        difference += (x - y) * (x - y), size += y * y;
    }
    require(size > 0 && difference <= 1e-9 * size, of->name);
}
