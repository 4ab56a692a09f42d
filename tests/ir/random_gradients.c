/* Random kernels without races, against central differences, and against dual numbers under g++. */
#include "gradients.h"

typedef struct Writer {
    FILE *out;
    bool has_blocks; /* it may have barriers and shuffles */
    bool may_return; /* so no more shuffles, which could read a lane that has ended */
    int loops;       /* around here */
} Writer;

static int pick(int count) { return (int)(random_bits() % (unsigned)count); }

static const char *random_index(const Writer *w) {
    const char *forms[] = {"t", "i", "(i * 7 + 3)", "2"};
    return w->loops && pick(2) ? text("(j%d + %s)", pick(w->loops), forms[pick(4)])
                               : forms[pick(4)];
}

static const char *random_term(const Writer *w) {
    switch (pick(10)) {
    case 0: return "a";
    case 1: return text("x[%s %% 200]", random_index(w));
    case 2: return text("small[%s %% 3]", random_index(w));
    case 3: return text("large[%s %% 35]", random_index(w));
    case 4: return "y[i]";
    default: return text("v%d", pick(3));
    }
}

/* It stays small, and so do its derivatives. */
static const char *random_value(const Writer *w) {
    const char *a = random_term(w), *b = random_term(w), *c = random_term(w);
    switch (pick(6)) {
    case 0: return text("sin(%s * %s) * .7", a, b);
    case 1: return text("(%s + %s * %s) * .4", a, b, c);
    case 2: return text("%s / (1 + %s * %s)", a, b, b);
    case 3: return text("(%s < %s ? %s : %s * .9)", a, "0.4321", c, b);
    case 4: return text("sqrt(.2 + %s * %s * .5)", a, a);
    default: return a;
    }
}

static const char *random_condition(const Writer *w, bool is_uniform) {
    const char *index = is_uniform ? (w->loops ? text("(n + j%d)", pick(w->loops)) : "blockIdx.x")
                                   : random_index(w);
    return is_uniform || pick(3) ? text("%s %% %d == %d", index, 2 + pick(3), pick(2))
                                 : text("%s > .5432", random_term(w));
}

static void write_statements(Writer *w, int depth, bool is_uniform, bool may_leave);

static void write_loop(Writer *w, int depth, bool is_uniform) {
    int j = w->loops++, most = !j && !pick(4) ? 36 : 2 + pick(3);
    fprintf(w->out, "for (int j%d = 0; j%d < %s%d; j%d++) {\n", j, j,
            is_uniform ? "n % 2 + " : "t % 3 + ", most - !is_uniform * 2, j);
    write_statements(w, depth + 1 + (most > 9), is_uniform, true);
    fputs("}\n", w->out);
    w->loops--;
}

static void write_meeting(Writer *w) {
    const char *const shuffles[] = {"__shfl_sync(~0U, v%d, t * 3 %% 16)",
                                    "__shfl_xor_sync(~0U, v%d, 5)", "__shfl_up_sync(~0U, v%d, 2)"};
    int v = pick(3), kind = pick(w->may_return ? 3 : 4);
    if (kind == 3) {
        fprintf(w->out, "v%d = .5 * (v%d + %s);\n", v, v, text(shuffles[pick(3)], pick(3)));
        return;
    }
    if (kind == 2)
        fprintf(w->out, "atomicAdd(s + t %% 40, %s * .01);\n", random_value(w));
    else
        fprintf(w->out, "if (t %% 5 != %d) s[t] = %s;\n", pick(7), random_value(w));
    fprintf(w->out, "__syncthreads();\nv%d = sin(v%d * s[(t + %d) %% 48]);\n", v, pick(3),
            pick(48));
    if (!pick(3))
        fprintf(w->out, "for (int m = 0; m < t %% 4; m++) v%d = .5 * v%d * s[m] + .3 * s[t];\n", v,
                v);
    fputs("__syncthreads();\n", w->out);
}

/* A loop with meetings may be left only by all threads together, or by a return. */
static void write_statement(Writer *w, int depth, bool is_uniform, bool may_leave) {
    int kind = pick(depth < 3 ? 14 : 10);
    bool stays_uniform = is_uniform && pick(2);
    if (kind < 2 && is_uniform && w->has_blocks) {
        write_meeting(w);
    } else if (kind == 2) {
        fprintf(w->out, "%s = %s;\n",
                pick(2) ? text("small[%s %% 3]", random_index(w))
                        : text("large[%s %% 35]", random_index(w)),
                random_value(w));
    } else if (kind == 3) {
        fprintf(w->out, pick(2) ? "y[i] = %s;\n" : "y[i + 100] += %s;\n", random_value(w));
    } else if (kind == 4 && may_leave) {
        fprintf(w->out, "if (%s) %s;\n", random_condition(w, is_uniform),
                pick(2) ? "break" : "continue");
    } else if (kind == 5 && w->may_return && !pick(2)) {
        fprintf(w->out, "if (t > 30 && %s) { y[i] = v0 * v1; return; }\n",
                random_condition(w, false));
    } else if (kind >= 12) {
        write_loop(w, depth, stays_uniform);
    } else if (kind >= 10) {
        for (int arm = 0; arm < 2 && (!arm || !stays_uniform || !w->may_return); arm++) {
            fprintf(w->out, arm ? "else {\n" : "if (%s) {\n", random_condition(w, stays_uniform));
            write_statements(w, depth + 1, stays_uniform, may_leave && stays_uniform == is_uniform);
            fputs("}\n", w->out);
        }
    } else {
        fprintf(w->out, "v%d = %s;\n", pick(3), random_value(w));
    }
}

static void write_statements(Writer *w, int depth, bool is_uniform, bool may_leave) {
    for (int count = depth ? 1 + pick(3) : 4 + pick(4); count--;)
        write_statement(w, depth, is_uniform, may_leave);
}

static const char *random_kernel(uint64_t seed, const char *name, bool has_blocks) {
    enum { ROOM = 1 << 16 };
    char *source = scratch(ROOM);
    seed_random(seed);
    Writer w = {fmemopen(source, ROOM, "w"), has_blocks, pick(2), 0};
    fprintf(w.out, "__global__ void %s%s // seed %d\n%s", name, GRADIENT_PARAMS, (int)seed,
            GRADIENT_START);
    fputs(
        "double v0 = x[i], v1 = x[i + 9], v2 = a, small[3] = {a, v0, 1}, large[35] = {v1, .5, a};\n",
        w.out);
    if (has_blocks) fputs("__shared__ double s[48]; s[t] = v1; __syncthreads();\n", w.out);
    write_statements(&w, 0, true, false);
    fputs("y[i] += v0 * v1 + v2 * small[t % 3] + large[t % 35];\n}\n", w.out);
    fclose(w.out);
    return source;
}

TEST_BESIDE(random_gradients_agree_with_differences) {
    need_libdevice();
    for (long i = 0; i < programs_wanted(12); i++) {
        const char *source = random_kernel(first_seed() + (uint64_t)i, "k", true);
        note(source);
        gj_module *module =
            gj_compile(device(), source, &(gj_compile_options){.stack_bytes = 32 << 10});
        compare_with_differences(unless_lacking(gj_get_kernel(module, "k")));
        gj_unload(module);
        release_uploads();
    }
}

TEST_BESIDE(random_gradients_agree_with_dual_numbers) {
    long count = programs_wanted(6);
    const char *kernels = "", *calls = "", *program = scratch_path("duals");
    need_program("g++");
    need_libdevice();
    for (long i = 0; i < count; i++) {
        kernels = text("%s%s", kernels,
                       random_kernel(first_seed() + (uint64_t)i, text("k%ld", i), false));
        calls = text("%s k%ld,", calls, i);
    }
    Point given[2] = {random_point(0.1, 0.9), random_point(-1, 1)}, seed = random_point(-1, 1);
    const char *source = text("%s\n#define KERNELS %s\n", kernels, calls);
    CHECK(shell(
        text("g++ -w -DKERNEL_FILE='\"%s\"' tests/ir/duals.cpp -o '%s' && '%s' <'%s' >'%s.out'",
             write_file("duals.cu", source, strlen(source)), program, program,
             write_file("duals.in", given, sizeof given), program)));
    size_t bytes = 0;
    const char *tangents = slurp(text("%s.out", program), &bytes);
    gj_module *module = gj_compile(device(), kernels, NULL);
    CHECK(module && bytes == (size_t)count * sizeof(Point));
    for (long i = 0; i < count; i++) {
        Point tangent,
            adjoint = adjoint_at(gj_kernel_at(module, (size_t)i), BLOCKS(2, 48), &given[0], &seed);
        memcpy(&tangent, tangents + (size_t)i * sizeof tangent, sizeof tangent);
        note(text("kernel %ld", i));
        double expected = dot_product(&tangent, &seed);
        CHECK(fabs(dot_product(&adjoint, &given[1]) - expected) < 1e-12 * (1 + fabs(expected)));
    }
    gj_unload(module);
}

TEST(random_gradients_on_a_gpu_are_the_cpu_s) {
    need_gpu();
    gj_context *cpu = gj_open(&(gj_options){.device = "cpu"});
    for (long i = 0; i < programs_wanted(12); i++) {
        const char *source = random_kernel(first_seed() + 5000 + (uint64_t)i, "k", true);
        const gj_compile_options options = {.stack_bytes = 32 << 10};
        Point at = random_point(0.1, 0.9), there = random_point(-1, 1);
        Point here = adjoint_at(gj_get_kernel(gj_compile(device(), source, &options), "k"),
                                BLOCKS(2, 48), &at, &there);
        note(source);
        OK(RUN(gj_gradient(gj_get_kernel(gj_compile(cpu, source, &options), "k"), "y, x, a"),
               BLOCKS(2, 48), IN(at.y), IN(at.x), gj_float(at.a), gj_int(POINT_N), INOUT(there.y),
               INOUT(there.x), INOUT(there.a)));
        for (int e = 0; e < POINT_ELEMENTS; e++)
            CHECK(fabs(here.x[e] - there.x[e]) + fabs(here.y[e] - there.y[e]) < 1e-10);
        CHECK(fabs(here.a - there.a) < 1e-9);
    }
    gj_close(cpu);
}
