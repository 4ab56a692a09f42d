/* How compiling grows with a kernel: the time and the memory for one that is ten times as large. */
#include "bench.h"

#include <sys/resource.h>

typedef struct Family {
    const char *name, *device;
    const char *start, *each, *end; /* `each` may print its number twice */
    int count;
} Family;

#define ARRAYS \
    "__global__ void k(float *y, const float *x, const int *at, int n) {\n" \
    "    int i = blockIdx.x * blockDim.x + threadIdx.x;\n"

static const Family families[] = {
    {"accesses", NULL, ARRAYS, "y[i + %d * n] = x[i + %d * n];\n", "}", 200},
    {"gathers", NULL, ARRAYS, "y[i + %d * n] = x[at[i + %d * n]];\n", "}", 100},
    {"CPU barriers", "cpu", ARRAYS "__shared__ float s[64]; float v = x[i];\n",
     "s[threadIdx.x] = v + %d; __syncthreads(); v += s[(threadIdx.x + %d) %% 64]; __syncthreads();\n",
     "y[i] = v; }", 20},
    {"table", NULL, "__device__ const float table[] = {", "%d.%df,",
     "};\n" ARRAYS "y[i] = table[at[i]]; }", 100000},
};

static void launch_member(const Family *family, int count) {
    char *source = NULL;
    size_t length = 0, bytes = (size_t)family->count * 10 * 64 * sizeof(float);
    FILE *out = open_memstream(&source, &length);
    fputs(family->start, out);
    for (int i = 0; i < count; i++) fprintf(out, family->each, i, i);
    fputs(family->end, out);
    fclose(out);
    gj_context *context = gj_open(&(gj_options){.device = family->device});
    void *memory = gj_alloc(context, family->count > 1000 ? 256 : bytes);
    double start = now();
    gj_kernel *kernel = gj_get_kernel(gj_compile(context, source, NULL), "k");
    require(!gj_launch(kernel, (gj_shape){.grid = {1}, .block = {64}},
                       GJ_ARGS(gj_ptr(memory), gj_ptr(memory), gj_ptr(memory), gj_int(64))) &&
                !gj_sync(context),
            family->name);
    double seconds = now() - start;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    printf("%g %ld\n", seconds, usage.ru_maxrss);
    free(source);
}

int time_growth(const char *family, const char *count) {
    launch_member(&families[strtol(family, NULL, 10)], (int)strtol(count, NULL, 10));
    return 0;
}

/* Each is in a process of its own, for its peak of memory. */
void bench_growth(const char *program) {
    for (size_t i = 0; i < COUNT_OF(families); i++) {
        double seconds[2], kilobytes[2];
        for (int large = 0; large < 2; large++) {
            char command[512], line[64], *end = NULL;
            snprintf(command, sizeof command, "%s grow %zu %d", program, i,
                     families[i].count * (large ? 10 : 1));
            FILE *child = popen(command, "r");
            require(child && fgets(line, sizeof line, child) && pclose(child) == 0, command);
            seconds[large] = strtod(line, &end);
            kilobytes[large] = strtod(end, NULL);
        }
        report("ten times", families[i].name, seconds[1], "one", seconds[0]);
        printf("%33s the process's memory grows from %.0f to %.0f MB\n", "", kilobytes[0] / 1024,
               kilobytes[1] / 1024);
    }
    report_mean("ten times");
}
