/* Random kernels, sizes and shapes against a plain model: the same text, run thread by thread on
 * the host with wrapping arithmetic and a test at each access. */
#include "../test.h"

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
                       "(int)((unsigned)%s / 2 + %s)", "(tx < 2 ? %s : %s)", "(%s / bx + %s)",
                       "(%s %% bx + %s)", "(%s - (%s & (bx - 1)))", "(%1$s == 0 ? %2$s : %2$s - 1)",
                       "(%1$s > %2$s ? %2$s : %1$s)"),
                random_index(depth - 1), random_index(depth - 1));
}

/* p is counted in, r is only read, and w gets the same values from every thread. So the order of
 * the threads does not matter. */
static const char *random_use(const char *index, bool only_reads) {
    if (only_reads || below(2))
        return text(ONE_OF("s += AT(int, r, %s);", "s += AT(int, r, %s);",
                           "s += AT(int, r, AT(int, r, %s));",
                           "{ int4 v = AT(int4, r, %s); s += v.x + v.w * v.y; }",
                           "{ int2 v = AT(int2, r + %s, 0); s += v.y; }",
                           "{ Triple t = AT(Triple, r, %s); s += t.c - t.a; }"),
                    index);
    return text(ONE_OF("TOUCH(p, %s);", "TOUCH(p, %s);", "TOUCH(q, %s);",
                       "{ int4 v = {7, 7, 7, 7}; AT(int4, w, %s) = v; }",
                       "{ Triple t = {7, 7, 7}; AT(Triple, w, %s) = t; }"),
                index);
}

/* A flat index is split into a row and a column, and put together again. */
static const char *random_split(bool only_reads) {
    const char *flat = random_index(1);
    const char *guard = ONE_OF("1", "x < n - 1", "x > 0", "y > 0", "y < m", "y < m - 1 && x > 0",
                               "f < n * m", "f >= 0 && f < n * m");
    const char *index = ONE_OF("f + 1", "f - 1", "f + n", "f - n", "y * n + x", "x * m + y",
                               "(y + 1) * n + x", "f - x", "y", "y * n + (x + 1) % n");
    return text("if (n > 0) { int f = %s, y = f / n, x = %s; _Bool ok = %s; if (ok) %s }", flat,
                ONE_OF("f % n", "f - y * n"), guard, random_use(index, only_reads));
}

/* Half of the guards are about the very index that follows. */
static const char *random_access(bool only_reads) {
    if (!below(5)) return random_split(only_reads);
    const char *index = random_index(2), *guarded = below(2) ? index : random_index(1);
    const char *guard = text(ONE_OF("%s < n", "%s <= n", "%s >= 0", "(unsigned)%s < n",
                                    "%s + 1 < m", "%s != 0", "%s == m", "%1$s > 0 && %1$s < n",
                                    "!(%1$s < 0 || %1$s >= n)", "%s < m || tx", "%.0s1"),
                             guarded);
    return text("if (%s) %s", guard, random_use(index, only_reads));
}

static const char *random_loop(void) {
    bool only_reads = below(2);
    const char *body =
        text("%s %s", random_access(only_reads), below(2) ? random_access(only_reads) : "");
    if (!below(6)) /* it may be that only a fault ends it */
        return text(ONE_OF("for (j = 0; j != m; j += 2) { s += AT(int, r, j); %s }",
                           "for (j = i; AT(int, r, j) != n; j++) { %s }",
                           "for (j = tx; j != n; j += 3) { s ^= AT(int2, r, j).y; %s }"),
                    body);
    return text("%s { %s }",
                ONE_OF("for (j = 0; j < m; j++)", "for (j = i; j < n; j += bx * gx)",
                       "for (j = m; j > 0; j /= 2)", "for (j = 0; j < n; j += 4, q += 2)",
                       "for (j = n - 1; j >= tx; j -= 3)", "for (j = 1; j < m; j *= 2, i += ty)",
                       "for (j = 0; j <= m; j++, i += big)", "for (j = tx; j < m; j++, i ^= 1)",
                       "j = m;"),
                body);
}

/* Enough reads to use up the prover. They seldom run, so that what follows them does. */
static const char *random_preamble(void) {
    const char *all = "";
    for (unsigned left = 150 + below(600); left; left--)
        all = text("%s if (big == 3 && s == -%u) s += AT(int, r, i + n * %u + %u);", all, left - 1,
                   left, below(9));
    return all;
}

static const char *random_kernel(int number) {
    const char *start = ONE_OF("0", "m", "i", "-2");
    const char *preamble = number == 0 ? random_preamble() : below(2) ? "if (i >= n) return;" : "";
    const char *loop = random_loop();
    return text(
        "KERNEL(k%d) { int i = block * bx + tx, j = 0, s = 0, *q = p + %s; %s %s %s ADD(s); }\n",
        number, start, preamble, loop, number && below(2) ? "" : random_access(false));
}

#define TRIPLE "typedef struct { int a, b, c; } Triple;\n"
#define PARAMS "int *p, const int *r, int *w, int *sum, int n, int m, int big"

static const char *const for_device = TRIPLE
    "#define KERNEL(name) __global__ void name(" PARAMS ")\n"
    "#define AT(type, at, index) (((type *)(at))[index])\n"
    "#define TOUCH(at, index) atomicAdd(&at[index], 1)\n"
    "#define ADD(s) atomicAdd(sum, s)\n"
    "#define tx (int)threadIdx.x\n#define ty (int)threadIdx.y\n#define bx (int)blockDim.x\n#define gx (int)gridDim.x\n#define block (int)blockIdx.x\n";
static const char *const for_host = TRIPLE
    "typedef struct { _Alignas(8) int x; int y; } int2; typedef struct { _Alignas(16) int x; int y, z, w; } int4;\n"
    "#define KERNEL(name) void name(" PARAMS
    ", int tx, int ty, int bx, int gx, int block, long bytes, int *failed)\n"
    "#define IN(object, type, at, index) (*({ type *e = (type *)(at) + (index); long o = (char *)e - (char *)object;"
    "  if (o < 0 || o + sizeof(type) > bytes || o % _Alignof(type)) { *failed = 1; return; } e; }))\n"
    "#define AT(type, at, index) IN((*#at == 'r' ? r : w), type, at, index)\n"
    "#define TOUCH(at, index) IN(p, int, at, index)++\n"
    "#define ADD(s) *sum += s\n"
    "static int min(int a, int b) { return a < b ? a : b; } static int max(int a, int b) { return a > b ? a : b; }\n";

typedef void Model(int *, const int *, int *, int *, int, int, int, int, int, int, int, int, long,
                   int *);

typedef struct Memory {
    _Alignas(16) int arrays[3][GUARD + LONGEST + GUARD], sum;
} Memory;

/* Returns whether there was a fault. */
static bool compare_launch(gj_kernel *kernel, Model *model, Memory *memory) {
    Memory expected = {0}, got;
    int n = (int)below(24) - 2, m = (int)below(12) - 1, bx = 1 + (int)below(6),
        by = 1 + (int)below(2), gx = 1 + (int)below(4), failed = 0;
    int big = (int[]){0, 1, -1, 3, 1 << 30, INT32_MAX, INT32_MIN, 65536}[below(8)];
    int length = (int[]){LONGEST, LONGEST, n + 2, n + 3, abs(n), abs(m), (int)below(60)}[below(7)];
    size_t bytes = sizeof(int) * (size_t)length;
    for (size_t i = 0; i < COUNT_OF(expected.arrays[1]); i++)
        expected.arrays[1][i] = (int)below(20);
    OK(gj_copy(device(), memory, &expected, sizeof expected));
    for (int t = 0; t < bx * by * gx; t++)
        model(expected.arrays[0] + GUARD, expected.arrays[1] + GUARD, expected.arrays[2] + GUARD,
              &expected.sum, n, m, big, t % bx, t / bx % by, bx, gx, t / bx / by, (long)bytes,
              &failed);
    gj_shape shape = {.grid = {(size_t)gx}, .block = {(size_t)bx, (size_t)by}};
    OK(RUN(kernel, shape, gj_span(memory->arrays[0] + GUARD, bytes),
           gj_span(memory->arrays[1] + GUARD, bytes), gj_span(memory->arrays[2] + GUARD, bytes),
           gj_ptr(&memory->sum), gj_int(n), gj_int(m), gj_int(big)));
    CHECK(gj_sync(device()) == (failed ? GJ_ERROR_EXCEPTION : GJ_OK));
    OK(gj_copy(device(), &got, memory, sizeof got));
    CHECK(memcmp(got.arrays, expected.arrays, sizeof got.arrays) == 0 && got.sum == expected.sum);
    return failed;
}

/* A launch runs the code without checks whenever its proof holds, so this tests the proofs too. */
TEST_BESIDE(a_fault_is_reported_exactly_when_there_is_one) {
    Memory *memory = upload(NULL, sizeof *memory);
    int faults = 0, launches = 0;
    for (int batch = 0; batch * KERNELS < programs_wanted(45); batch++) {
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
