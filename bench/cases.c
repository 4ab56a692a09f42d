/* The kernels in bench/kernels, or in $GPUJIT_BENCH_KERNELS, with their shapes and data. Each file
 * has a kernel of its own name, and comments that say how to run it:
 *
 *   // large: GRID BLOCK ARGUMENT...    and likewise `small`
 *   // kernel: NAME<ARGUMENT...>        the instance of a template
 *   // chaotic                          a last bit may change some of its results entirely
 *   // recursive
 *   // opencl                           PoCL can run it, with a few macros
 *
 * An argument is a letter and a number, such as F2^20. The arrays are F for floats, D for doubles
 * (two words each), Z for zeros, N for integers below the number after its %, and R and C for the
 * starts of rows and the columns of a sparse matrix. The numbers are f, i, and I for one that
 * gj_fixed may fix. S gives the bytes of dynamic shared memory. P is a table of pointers to arrays
 * of floats, whose length follows its %. T is a search tree, with that many nodes in each
 * allocation. */
#include "bench.h"

#include <glob.h>

static size_t read_number(const char **at) {
    char *end = NULL;
    size_t number = strtoul(*at, &end, 10);
    if (*end == '^') number = (size_t)1 << strtoul(end + 1, &end, 10);
    *at = end;
    return number;
}

static void read_sizes(const char **at, size_t sizes[3]) {
    sizes[0] = read_number(at);
    for (int axis = 1; axis < 3; axis++) sizes[axis] = **at == ',' ? ++*at, read_number(at) : 1;
}

void read_launch(Case *of, const char *text) {
    read_sizes(&text, of->shape.grid);
    read_sizes(&text, of->shape.block);
    for (size_t count = 0; *text == ' ' && count < MAX_ARGS;) {
        Operand operand = {.kind = text[1]};
        text += 2;
        operand.count = read_number(&text);
        if (*text == '%') text++, operand.modulus = read_number(&text);
        if (operand.kind == 'S')
            of->shape.shared_bytes = operand.count;
        else
            of->operands[count++] = operand;
    }
}

static Case read_case(const char *path, const char *size) {
    char *source = NULL, start[32];
    FILE *file = fopen(path, "r");
    require(file && getdelim(&source, &(size_t){0}, 0, file) > 0 && fclose(file) == 0, path);
    Case of = {.source = source,
               .is_chaotic = strstr(source, "// chaotic") != NULL,
               .is_recursive = strstr(source, "// recursive") != NULL,
               .suits_opencl = strstr(source, "// opencl") != NULL};
    const char *name = strrchr(path, '/') + 1;
    snprintf(of.name, sizeof of.name, "%.*s", (int)strcspn(name, "."), name);
    const char *kernel = strstr(source, "// kernel: ");
    kernel = kernel ? kernel + strlen("// kernel: ") : name;
    snprintf(of.kernel, sizeof of.kernel, "%.*s", (int)strcspn(kernel, ".\n"), kernel);
    snprintf(start, sizeof start, "// %s: ", size);
    require(strstr(source, start), path);
    read_launch(&of, strstr(source, start) + strlen(start));
    return of;
}

static Cases read_matching(const char *pattern, const char *size) {
    glob_t found;
    require(glob(pattern, GLOB_BRACE, NULL, &found) == 0, "finding kernels");
    Cases cases = {calloc(found.gl_pathc, sizeof(Case)), found.gl_pathc};
    for (size_t i = 0; i < cases.count; i++) cases.items[i] = read_case(found.gl_pathv[i], size);
    globfree(&found);
    return cases;
}

Cases read_family(const char *folder, const char *size) {
    char pattern[64];
    snprintf(pattern, sizeof pattern, "bench/%s/*.cu", folder);
    return read_matching(pattern, size);
}

Cases read_cases(const char *size) {
    const char *pattern = getenv("GPUJIT_BENCH_KERNELS");
    return pattern ? read_matching(pattern, size) : read_family("kernels", size);
}

Case case_named(const char *name, const char *size) {
    char path[128];
    snprintf(path, sizeof path, "bench/kernels/%s.cu", name);
    return read_case(strchr(name, '/') ? name : path, size);
}

gj_kernel *compile_case(gj_context *context, const Case *of, gj_compile_options options) {
    gj_kernel *kernel = gj_get_kernel(gj_compile(context, of->source, &options), of->kernel);
    require(kernel, of->name);
    return kernel;
}

/* A sparse matrix has 16 entries in a row, which lie in a band as a mesh's do. */
static void fill_words(uint32_t *words, Operand operand, size_t index) {
    uint64_t state = operand.count + index;
    for (size_t i = 0; i < operand.count; i++) {
        state = state * 6364136223846793005U + 1442695040888963407U;
        float real = (float)(state >> 40) / (1 << 24);
        switch (operand.kind) {
        case 'F': memcpy(&words[i], &real, sizeof real); break;
        case 'D': words[i] = i % 2 ? 0x3FE00000 | (uint32_t)(state >> 44) : 0; break;
        case 'N': words[i] = (uint32_t)((state >> 32) * operand.modulus >> 32); break;
        case 'R': words[i] = (uint32_t)(i * 16); break;
        case 'C':
            words[i] = (uint32_t)(i / 16 + (state >> 52)) % (uint32_t)(operand.count / 16);
            break;
        default: words[i] = 0;
        }
    }
}

/* Fresh pages, or ones that are not pinned, would take longer than all the rest. */
static void *host_room(int which) {
    enum { MOST_BYTES = 1 << 28 };
    static gj_context *owner;
    static void *rooms[3];
    if (!owner) owner = gj_open(NULL);
    return rooms[which] ? rooms[which] : (rooms[which] = gj_alloc_host(owner, MOST_BYTES));
}

/* Random data repeats after many words, so that it is made quickly. */
static void fill_array(gj_context *context, char *memory, Operand operand, size_t index) {
    enum { PERIOD = 2000006 };
    Operand part = operand;
    if (strchr("FDN", operand.kind) && part.count > PERIOD) part.count = PERIOD;
    if (operand.kind == 'Z') return;
    fill_words(host_room(0), part, index);
    for (size_t done = 0; done < operand.count; done += part.count)
        require(
            !gj_copy(context, memory + done * 4, host_room(0),
                     4 * (operand.count - done < part.count ? operand.count - done : part.count)),
            "filling an array");
}

Instance open_instance(gj_context *context, const Case *of) {
    Instance instance = {.context = context, .of = of};
    for (size_t i = 0; i < MAX_ARGS && of->operands[i].kind; i = ++instance.count) {
        Operand operand = of->operands[i];
        if (operand.kind == 'f') {
            instance.args[i] = gj_float(instance.values[i].real = (float)operand.count);
        } else if (strchr("PT", operand.kind)) {
            instance.values[i].pointer = (operand.kind == 'P' ? make_rows : make_tree)(
                &instance, operand.count, operand.modulus);
            instance.args[i] = gj_ptr(instance.values[i].pointer);
        } else if (!is_array(operand)) {
            instance.args[i] = gj_int(instance.values[i].integer = (int)operand.count);
        } else {
            void *memory = instance.values[i].pointer = gj_alloc(context, operand.count * 4);
            instance.args[i] = gj_ptr(memory);
            fill_array(context, memory, operand, i);
        }
    }
    size_t bytes = of->operands[0].count * 4;
    instance.before = gj_alloc(context, bytes);
    require(!gj_copy(context, instance.before, instance.values[0].pointer, bytes),
            "keeping an array");
    return instance;
}

void close_instance(Instance *instance) {
    gj_free(instance->context, instance->before);
    while (instance->part_count)
        gj_free(instance->context, instance->parts[--instance->part_count]);
    free(instance->parts);
    for (size_t i = 0; i < instance->count; i++)
        if (is_array(instance->of->operands[i]))
            gj_free(instance->context, instance->values[i].pointer);
}

void launch_and_sync(void *launcher) {
    const Launcher *l = launcher;
    Instance *instance = l->instance;
    require(!gj_launch(l->kernel, instance->of->shape, instance->args, instance->count) &&
                !gj_sync(instance->context),
            instance->of->name);
}

const void *result_of(Instance *instance, void (*run)(void *), void *data, bool is_expected) {
    size_t bytes = instance->of->operands[0].count * 4;
    void *result = host_room(1 + is_expected), *memory = instance->values[0].pointer;
    require(!gj_copy(instance->context, memory, instance->before, bytes), "restoring an array");
    run(data);
    require(!gj_copy(instance->context, result, memory, bytes), instance->of->name);
    return result;
}

static double element_of(char kind, const void *array, size_t i) {
    return kind == 'F'   ? ((const float *)array)[i]
           : kind == 'D' ? ((const double *)array)[i / 2]
                         : (double)((const int *)array)[i];
}

bool are_alike(const Case *of, const void *a, const void *b) {
    Operand operand = of->operands[0];
    double difference = 0, size = 0;
    size_t unlike = 0;
    /* Where every bit is the same, it remains to see that it is not all zeros or NaN. */
    size_t step = memcmp(a, b, operand.count * 4) != 0 || operand.count < 1 << 20 ? 1 : 101;
    for (size_t i = 0; i < operand.count; i += step) {
        double x = element_of(operand.kind, a, i), y = element_of(operand.kind, b, i);
        difference += (x - y) * (x - y);
        size += y * y;
        unlike += !(fabs(x - y) <= 1e-4 * fabs(y));
    }
    return size > 0 && (of->is_chaotic ? unlike < operand.count / 50 : difference <= 1e-9 * size);
}

void require_alike(const Case *of, const void *a, const void *b) {
    require(are_alike(of, a, b), of->name);
}
