/* Random C programs give the same results as under the host's compiler. They have no undefined
 * behaviour: signed arithmetic goes through unsigned, and indices and divisors are made safe.
 * GPUJIT_TEST_PROGRAMS sets how many there are. */
#include "../test.h"

#include <dlfcn.h>

enum { BATCH = 50 };

static FILE *out;
static int labels;

static unsigned below(unsigned limit) { return random_bits() % limit; }
#define ONE_OF(...) \
    (((const char *[]){__VA_ARGS__})[below(COUNT_OF(((const char *[]){__VA_ARGS__})))])

static const char *integer_type(void) {
    return ONE_OF("char", "signed char", "unsigned char", "short", "unsigned short", "int",
                  "unsigned", "long", "unsigned long", "long long", "unsigned long long", "_Bool");
}

static void put_expression(int depth);

/* Each E in the pattern is an expression, T a type and K a small number. */
static void put(const char *pattern, int depth) {
    for (; *pattern; pattern++) {
        if (*pattern == 'E')
            put_expression(depth - 1);
        else if (*pattern == 'T')
            fputs(integer_type(), out);
        else if (*pattern == 'K')
            fprintf(out, "%u", below(4));
        else
            fputc(*pattern, out);
    }
}

static void put_place(int depth) {
    put(depth > 0 && !below(3) ? ONE_OF("a[(E) & 3][(E) & 1]", "p[(E) & 1]", "s.v[(E) & 3]",
                                        "q[(E) & 1].fK", "(E ? &s : q)->bK")
                               : ONE_OF("xK", "xK", "s.fK", "s.bK", "q->bK", "q[1].fK", "*p",
                                        "u.bytes[K]", "u.word", "K[s.v]"),
        depth);
}

static void put_constant(void) {
    uint64_t value = ((uint64_t)random_bits() << 32 | random_bits()) >> (1 + below(63));
    fprintf(out, ONE_OF("%lu%s", "0x%lx%s", "0%lo%s"), value, ONE_OF("", "", "", "u", "L", "ULL"));
}

static void put_expression(int depth) {
    if (depth <= 0 || !below(8)) {
        below(3) ? put_place(depth) : put_constant();
        return;
    }
    put(ONE_OF("(0u + E + 0ul * E)", "(T)((unsigned long)E - E)", "((unsigned)E * (unsigned)E)",
               "((short)E * (char)E)", "(E / ((E & 14) + 2))", "(E % (-2 - (char)(E & 31)))",
               "(E >> (E & 31))", "((unsigned)E << (E & 31))", "(E & E | E ^ E)", "(~E)", "(!E)",
               "(-(short)E)", "(T)E", "(T)E", "(E < E)", "(E >= E == E)", "(E != E)",
               "(E && E || E)", "(E ? E : E)", "(E ? (T)E : (T)E)", "((void)E, E)",
               "sizeof(+E + (T)0)", "pick(s, E).fK", "(int)((short)E * 0.25f - (char)E)",
               "((double)E > (float)E)", "(long)((int)E / 3.0)", "(&a[K][1] - a[0] + (p < a[2]))",
               "(struct S){.fK = E, .bK = E}.bK", "(T[]){E, [2] = E}[E & 1]"),
        depth);
}

static void put_statement(int depth, bool in_loop);

static void put_block(int depth, bool in_loop) {
    fputs("{", out);
    for (unsigned count = 1 + below(3); count; count--) put_statement(depth - 1, in_loop);
    fputs("}\n", out);
}

static void put_control(int depth, bool in_loop) {
    int label = labels++;
    switch (below(5)) {
    case 0:
        put("if (E)", 3), put_block(depth, in_loop), put("else ", 0), put_block(depth, in_loop);
        break;
    case 1: put("for (int i = 0; i < K + 1; i++, xK ^= i)", 0), put_block(depth, true); break;
    case 2:
        put("{ int n = K; do ", 0), put_block(depth, true), put("while (n-- && E); }", 2);
        break;
    case 3:
        put("switch (E & 7) { case 1:", 3), put_block(depth, in_loop), put("default: ", 0);
        put_block(depth, in_loop), put("break; case 2: case 2 + 3: ", 0), put_block(depth, in_loop),
            put("}", 0);
        break;
    default:
        put("if (E)", 2), fprintf(out, "goto l%d;", label), put_block(depth, in_loop),
            fprintf(out, "l%d:;", label);
    }
}

static void put_statement(int depth, bool in_loop) {
    unsigned choice = below(10);
    if (choice < 3 && depth > 0) {
        put_control(depth, in_loop);
    } else if (choice == 3) {
        put(in_loop ? ONE_OF("if (E) break;", "if (E) continue;")
                    : ONE_OF("s = pick(q[E & 1], E);", "q[E & 1] = s;", "p = a[E & 3];",
                             "h += u.bytes[K]++;", "h ^= --u.word;"),
            3);
    } else {
        put("h = h * 31 + (", 0), put_place(2);
        put(ONE_OF(" = E", " = E", " += 1ul * E", " -= 1ul * E", " *= 1ul * E", " ^= E", " |= E",
                   " >>= E & 7", " /= 2 + (E & 7)"),
            4);
        put(");\n", 0);
    }
}

static void put_program(int number) {
    fprintf(out, "#define S S%d\n#define pick pick%d\n", number, number);
    put("struct S { T f0; T f1;", 0);
    for (int i = 0; i < 4; i++)
        fprintf(out, "%s b%d : %u; %s", ONE_OF("int", "unsigned"), i, 1 + below(32),
                ONE_OF("", "", "int : 0;", "char : 3;"));
    put("T f2; T v[4]; T f3; };\nstatic struct S pick(struct S s, T n) { s.fK ^= n; s.bK = n; return s; }\n",
        0);
    fprintf(out, "static __attribute__((noinline)) unsigned long program%d(unsigned long h) {\n",
            number);
    put("T x0 = h; T x1 = h >> 8; T x2 = -h; T x3 = K; __typeof__((T)0) a[4][2] = {{K}, h, K, [3][1] = h / 3}, *p = a[K];\n"
        "struct S s = {h, K, h >> K, .v = {K, h}, K}, all[2] = {s, {.bK = h}}, *q = all;\n"
        "union { unsigned word; unsigned char bytes[4]; } u = {h};\n",
        0);
    for (int i = 0; i < 4; i++) put_statement(3, false);
    put("return h + x0 + 3ul * x1 + 5ul * x2 + 7ul * x3 + s.bK + q[1].fK + a[K][1] + u.word + sizeof s; }\n#undef S\n#undef pick\n",
        0);
}

static const char *write_batch(int batch) {
    const char *path = scratch_path(text("random%d.c", batch));
    CHECK((out = fopen(path, "w")));
    for (int i = 0; i < BATCH; i++) put_program(i);
    fputs("#ifdef __CUDACC__\n__global__\n#endif\nvoid run(unsigned long *x) {\n", out);
    for (int i = 0; i < BATCH; i++) fprintf(out, "x[%d] = program%d(x[%d]);\n", i, i, i);
    fputs("}\n", out);
    CHECK(fclose(out) == 0);
    return path;
}

static void run_on_host(const char *path, uint64_t *values) {
    CHECK(shell(text("cc -w -shared -fPIC -ffp-contract=off -o %s.so %s", path, path)));
    void *library = dlopen(text("%s.so", path), RTLD_NOW);
    CHECK(library);
    ((void (*)(uint64_t *))dlsym(library, "run"))(values);
    dlclose(library);
}

TEST_BESIDE(random_programs_agree_with_the_host_s_compiler) {
    for (int batch = 0; batch * BATCH < programs_wanted(100); batch++) {
        uint64_t expected[BATCH], got[BATCH];
        seed_random(first_seed() + (uint64_t)batch);
        const char *path = write_batch(batch);
        for (int i = 0; i < BATCH; i++)
            expected[i] = got[i] = (uint64_t)random_bits() * random_bits();
        run_on_host(path, expected);
        gj_module *module = gj_compile_file(device(), path, NULL);
        OK(RUN(gj_get_kernel(module, "run"), ONE_THREAD, INOUT(got)));
        gj_unload(module);
        for (int i = 0; i < BATCH; i++) {
            note(text("program %d of batch %d", i, batch));
            CHECK(got[i] == expected[i]);
        }
    }
}
