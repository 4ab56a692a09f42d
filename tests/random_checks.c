/* Random kernels, sizes and shapes against a plain model: the same text, run thread by thread on
 * the host with wrapping arithmetic and a test at each access. */
#include "test.h"

#include <dlfcn.h>

enum { KERNELS = 30, LAUNCHES = 24, GUARD = 16, LONGEST = 400 };

static unsigned below(unsigned limit) { return random_bits() % limit; }
#define ONE_OF(...) \
    (((const char *[]){__VA_ARGS__})[below(COUNT_OF(((const char *[]){__VA_ARGS__})))])

static const char *random_index(int depth) {
    if (!depth || !below(4))
        return ONE_OF("i", "i", "j", "j", "m", "n", "tx", "ty", "1", "2", "5", "big");
    return text(ONE_OF("(%s + %s)", "(%s + %s)", "(%s - %s)", "(%s * %s)", "(%s * 2 + %s)",
                       "(%s / 3 + %s)", "(%s %% 7 + %s)", "(%s & %s)", "(%s ^ %s)",
                       "((%s >> 1) + %s)", "min(%s, %s)", "max(%s, %s)", "((unsigned char)%s + %s)",
                       "(int)((unsigned)%s / 2 + %s)", "(tx < 2 ? %s : %s)"),
                random_index(depth - 1), random_index(depth - 1));
}

/* Half of the guards are about the very index that follows. */
static const char *random_access(void) {
    const char *index = random_index(2), *guarded = below(2) ? index : random_index(1);
    const char *guard = text(ONE_OF("%s < n", "%s <= n", "%s >= 0", "(unsigned)%s < n",
                                    "%s + 1 < m", "%s != 0", "%s == m", "%1$s > 0 && %1$s < n",
                                    "!(%1$s < 0 || %1$s >= n)", "%s < m || tx", "%.0s1"),
                             guarded);
    return text("if (%s) TOUCH(%s, %s);", guard, ONE_OF("p", "p", "q"), index);
}

static const char *random_kernel(int number) {
    const char *loop =
        ONE_OF("for (j = 0; j < m; j++)", "for (j = i; j < n; j += bx * gx)",
               "for (j = m; j > 0; j /= 2)", "for (j = 0; j < n; j += 4, q += 2)",
               "for (j = n - 1; j >= tx; j -= 3)", "for (j = 1; j < m; j *= 2, i += ty)",
               "for (j = 0; j <= m; j++, i += big)", "for (j = tx; j < m; j++, i ^= 1)", "j = m;");
    return text("KERNEL(k%d) { int i = block * bx + tx, j = 0, *q = p + %s; %s %s { %s } %s }\n",
                number, ONE_OF("0", "m", "i", "-2"), below(2) ? "if (i >= n) return;" : "", loop,
                random_access(), below(2) ? random_access() : "");
}

static const char *const for_device =
    "#define KERNEL(name) __global__ void name(int *p, int n, int m, int big)\n#define TOUCH(at, index) atomicAdd(&at[index], 1)\n"
    "#define tx (int)threadIdx.x\n#define ty (int)threadIdx.y\n#define bx (int)blockDim.x\n#define gx (int)gridDim.x\n#define block (int)blockIdx.x\n";
static const char *const for_host =
    "#define KERNEL(name) void name(int *p, int n, int m, int big, int tx, int ty, int bx, int gx, int block, int length, int *failed)\n"
    "#define TOUCH(at, index) do { long o = at - p + (index); if (o < 0 || o >= length) { *failed = 1; return; } p[o]++; } while (0)\n"
    "static int min(int a, int b) { return a < b ? a : b; } static int max(int a, int b) { return a > b ? a : b; }\n";

typedef void Model(int *, int, int, int, int, int, int, int, int, int, int *);

/* Returns whether there was a fault. */
static bool compare_launch(gj_kernel *kernel, Model *model, int *memory) {
    int expected[GUARD + LONGEST + GUARD] = {0}, got[COUNT_OF(expected)], failed = 0;
    int n = (int)below(24) - 2, m = (int)below(12) - 1, bx = 1 + (int)below(6),
        by = 1 + (int)below(2), gx = 1 + (int)below(4);
    int big = (int[]){0, 1, -1, 3, 1 << 30, INT32_MAX, INT32_MIN, 65536}[below(8)];
    int length = (int[]){LONGEST, LONGEST, n + 2, n + 3, abs(n), abs(m), (int)below(60)}[below(7)];
    OK(gj_copy(device(), memory, expected, sizeof expected));
    for (int t = 0; t < bx * by * gx; t++)
        model(expected + GUARD, n, m, big, t % bx, t / bx % by, bx, gx, t / bx / by, length,
              &failed);
    gj_shape shape = {.grid = {(size_t)gx}, .block = {(size_t)bx, (size_t)by}};
    OK(RUN(kernel, shape, gj_span(memory + GUARD, sizeof(int) * (size_t)length), gj_int(n),
           gj_int(m), gj_int(big)));
    CHECK(gj_sync(device()) == (failed ? GJ_ERROR_EXCEPTION : GJ_OK));
    OK(gj_copy(device(), got, memory, sizeof got));
    CHECK(memcmp(got, expected, sizeof got) == 0);
    return failed;
}

/* A launch runs the code without checks whenever its proof holds, so this tests the proofs too. */
TEST(a_fault_is_reported_exactly_when_there_is_one) {
    const char *wanted = getenv("GPUJIT_TEST_PROGRAMS");
    int *memory = upload(NULL, sizeof(int[GUARD + LONGEST + GUARD])), faults = 0, launches = 0;
    for (int batch = 0; batch * KERNELS < (wanted ? strtol(wanted, NULL, 10) : 90); batch++) {
        const char *kernels[KERNELS], *all = "";
        seed_random(first_seed() + (uint64_t)batch);
        for (int i = 0; i < KERNELS; i++) all = text("%s%s", all, kernels[i] = random_kernel(i));
        const char *path = write_file(text("model%d.c", batch), text("%s%s", for_host, all),
                                      strlen(for_host) + strlen(all));
        CHECK(shell(text("cc -w -fwrapv -shared -fPIC -o %s.so %s", path, path)));
        void *library = dlopen(text("%s.so", path), RTLD_NOW);
        gj_module *module = gj_compile(device(), text("%s%s", for_device, all), NULL);
        CHECK(library && module);
        for (int i = 0; i < KERNELS * LAUNCHES; i++, launches++) {
            note(kernels[i % KERNELS]);
            const char *name = text("k%d", i % KERNELS);
            faults +=
                compare_launch(gj_get_kernel(module, name), (Model *)dlsym(library, name), memory);
        }
        gj_unload(module);
        dlclose(library);
    }
    CHECK(faults > launches / 10 && faults < launches * 9 / 10);
}
